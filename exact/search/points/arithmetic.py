"""Many points at once, in floats or in balls: their values, and the statements that they meet."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exact.numbers.balls import OPERATIONS, at_precision
from exact.search.floats import Floats, evaluate, missing, noise
from exact.terms.term import Term

Array = NDArray[Any]
Mask = NDArray[np.bool_]
STRICT = ("<", ">", "!=")
_BITS = 512


class Rough:
    """Points in floats. Call its methods with NumPy's warnings off."""

    dtype: type = float

    def __init__(self, values: Mapping[Term, Array]) -> None:
        self.values = dict(values)
        self._errors: dict[Term, Floats] = {}

    def value(self, term: Term) -> Array:
        return evaluate(term, self.values)

    def between(self, a: Array, b: Array, t: Floats, same: Mask, whole: bool) -> Array:
        value = a + t * np.where(same, 1, b - a)
        return np.asarray((value + 0.5) // 1 if whole else value)

    def gap(self, left: Term, right: Term) -> tuple[Floats, Floats]:
        """The difference of two terms, and its error."""
        gap = self.value(left) - self.value(right)
        return gap, noise(left, self.values, self._errors) + noise(right, self.values, self._errors)

    def slack(self, relation: Term) -> tuple[Floats, Floats]:
        """By how much a relation holds, negative where it fails, and the error of that."""
        gap, error = self.gap(*relation.args[:: -1 if "<" in relation.op else 1])
        return {"=": -abs(gap), "!=": abs(gap)}.get(relation.op, gap), error

    def meets(self, statements: Iterable[Term], give: float = 1) -> Mask:
        """Where all hold, if sides that differ by less than `give` times the error are equal."""
        met = np.asarray(True)
        for statement in statements:
            if statement.op == "or":
                holds = sum(self.meets([part], give) for part in statement.args) > 0
            else:
                slack, error = self.slack(statement)
                holds = slack > error if statement.op in STRICT else slack >= -give * error
                holds &= error < np.inf
            met = met & holds
        return met


def _whole(rounded: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """A narrow ball around a whole number is most often that number."""
    return lambda x: (x.mid() + 0.5).mid().floor() if x.contains_integer() else rounded(x)


def _as_floats(gap: arb) -> tuple[float, float]:
    if not gap.is_finite():
        return np.nan, np.nan
    if gap.contains(0):
        return 0.0, float(gap.rad())
    size = min(max(abs(float(gap)), 1e-300), 1e300)
    return size if gap > 0 else -size, min(float(gap.rad()), size / 2)


_BALLS = OPERATIONS | {
    "^": lambda x, y: arb(0) if x.contains(0) and y > 0 else x**y,
    "exp": arb.exp,
    "sqrt": lambda x: arb(0) if x.is_finite() and x.contains(0) else x.sqrt(),
    "ceil": _whole(arb.ceil),
    "floor": _whole(arb.floor),
}


def _each(function: Callable[..., Any], *args: Any) -> Array:
    return np.asarray(at_precision(_BITS, np.frompyfunc(function, len(args), 1), *args), object)


class Fine(Rough):
    """Points in balls, for what floats cannot see. A hundred times slower."""

    dtype = object

    def value(self, term: Term) -> Array:
        for node in () if term in self.values else missing(term, self.values):
            if node.args:
                self.values[node] = _each(_BALLS[node.op], *(self.values[x] for x in node.args))
            else:
                ball = at_precision(
                    _BITS, arb.pi if node.op == "pi" else lambda v=node.value: arb(v)
                )
                self.values[node] = np.asarray(ball, object)
        return self.values[term]

    def between(self, a: Array, b: Array, t: Floats, same: Mask, whole: bool) -> Array:
        value = _each(lambda a, b, t, same: a + (t if same else t * (b - a)), a, b, t, same)
        return _each(lambda x: (x + 0.5).mid().floor(), value) if whole else value

    def gap(self, left: Term, right: Term) -> tuple[Floats, Floats]:
        gap, error = np.frompyfunc(_as_floats, 1, 2)(self.value(left - right))
        return np.asarray(gap, float), np.asarray(error, float)
