"""Many points at once, in floats or in balls: their values, and the statements that they meet."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exact.numbers.balls import OPERATIONS, at_precision
from exact.search.counterexamples.connected import normal
from exact.search.floats import Floats, evaluate, missing, noise, operation
from exact.terms.term import FALSE, RELATIONS, TRUE, Term

Array = NDArray[Any]
Mask = NDArray[np.bool_]
STRICT = ("<", ">", "!=")
_BITS = 1024
_CONSTANT_SLACKS = {TRUE: np.inf, FALSE: -np.inf}


class Rough:
    """Points in floats. Call its methods with NumPy's warnings off."""

    dtype: type = float

    def __init__(self, values: Mapping[Term, Array]) -> None:
        self.values = dict(values)
        self._errors: dict[Term, Floats] = {}
        self._slacks: dict[Term, tuple[Floats, Floats]] = {}

    def value(self, term: Term) -> Array:
        return evaluate(term, self.values)

    def between(self, a: Array, b: Array, t: Floats, same: Mask, whole: bool) -> Array:
        value = a + t * np.where(same, 1, b - a)
        return np.asarray((value + 0.5) // 1 if whole else value)

    def gap(self, left: Term, right: Term) -> tuple[Floats, Floats]:
        """The difference of two terms, and its error."""
        gap = self.value(left) - self.value(right)
        return gap, noise(left, self.values, self._errors) + noise(right, self.values, self._errors)

    def slack(self, statement: Term) -> tuple[Floats, Floats]:
        """By how much a statement holds, negative where it fails, and the error of that.

        It is NaN for a statement that is not about numbers, which no point then meets.
        """
        if statement not in self._slacks:
            self._slacks[statement] = self._slack(statement)
        return self._slacks[statement]

    def _slack(self, statement: Term) -> tuple[Floats, Floats]:
        op = statement.op
        if op == "not" and normal(statement) is not statement:
            return self.slack(normal(statement))
        if op in RELATIONS:
            left, right = statement.args
            gap, error = self.gap(right, left) if "<" in op else self.gap(left, right)
            return -abs(gap) if op == "=" else abs(gap) if op == "!=" else gap, error
        if op not in ("and", "or") or not statement.args:
            return np.asarray(_CONSTANT_SLACKS.get(statement, np.nan)), np.asarray(0.0)
        # The operand that decides gives both numbers.
        both = np.broadcast_arrays(*(x for part in statement.args for x in self.slack(part)))
        slacks, errors = np.nan_to_num(both[::2], nan=-np.inf), np.array(both[1::2])
        pick = (slacks.argmax if op == "or" else slacks.argmin)(axis=0, keepdims=True)
        return np.take_along_axis(slacks, pick, 0)[0], np.take_along_axis(errors, pick, 0)[0]

    def meets(self, statements: Iterable[Term], loosely: bool = False) -> Mask:
        """Where all hold, if sides that differ by less than the error are equal.

        `loosely` lets pass whatever fails by very little, as near a point where two sides touch.
        """
        met = np.asarray(True)
        for statement in statements:
            if statement.op == "or":
                holds = np.asarray(sum(self.meets([part], loosely) for part in statement.args) > 0)
            elif statement.op == "and":
                holds = self.meets(statement.args, loosely)
            elif statement.op == "not" and normal(statement) is not statement:
                holds = self.meets([normal(statement)], loosely)
            else:
                slack, error = self.slack(statement)
                if loosely:
                    holds = slack >= -1e8 * error
                else:
                    holds = slack > error if statement.op in STRICT else slack >= -error
                holds &= error < np.inf
            met = met & holds
        return met


def _whole(rounded: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """A narrow ball around a whole number is most often that number."""
    return lambda x: (x.mid() + 0.5).mid().floor() if x.contains_integer() else rounded(x)


def _as_float(gap: arb) -> float:
    """Zero only if the ball holds zero, however small it is."""
    if gap.contains(0):
        return 0.0 if gap.is_finite() else np.nan
    return float(gap) or (5e-324 if gap > 0 else -5e-324)


def _switched(switch: arb, value: arb) -> arb:
    return arb(0) if switch.is_zero() else value


_BALLS: dict[str, Callable[..., arb]] = {
    **OPERATIONS,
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
            if node.op == "indicator":
                self.values[node] = _each(arb, self.meets(node.args).astype(int).astype(object))
            elif node.op == "*" and node.args[0].op == "indicator":
                self.values[node] = _each(_switched, *(self.values[x] for x in node.args))
            elif node.sort == "statement":
                continue
            elif node.symbol.numerics or node.op in ("factorial", "choose"):
                args = [_each(float, self.values[x]).astype(float) for x in node.args]
                self.values[node] = _each(lambda x: arb(x, abs(x) * 1e-12), operation(node, args))
            elif node.args:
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
        return _each(_as_float, self.value(left - right)).astype(float), np.asarray(0.0)
