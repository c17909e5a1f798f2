"""Terms evaluated by mpmath: a second opinion that shares no arithmetic with the Arb path.

It is careful and not rigorous. Two numbers that agree to nearly the working precision count as
equal, so that `ceil(100*(7/100))` is 7.
"""

import operator
import threading
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

import mpmath

from exact.base.errors import DomainError
from exact.numbers import second_opinion_special as special
from exact.terms.quantities import parameter
from exact.terms.term import RELATIONS, Term, fold, subterms

_SPARE_DIGITS = 30
_caches = threading.Lock()
"""All mpmath contexts share tables of constants, which two threads may not extend at once."""

_PLAIN: dict[str, Callable[..., Any]] = {
    "*": operator.mul,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
}


def evaluate(term: Term, values: Mapping[Any, Any] | None = None, digits: int = 50) -> Any:
    """The value of a term as an `mpf` that is good to about so many significant digits.

    `values` gives each variable, or its name, an exact number: an int, a float or a fraction.
    Raises `DomainError` where the term is not defined. The caller's mpmath is left alone.

    >>> from exact import kl_upper
    >>> str(evaluate(kl_upper.definition.body, {"risk": 0.5, "level": 0.25}, 12))[:14]
    '0.813635672511'
    """
    values = values or {}
    exact = [*values.values(), *(node.value for node in subterms(term) if node.op == "num")]
    # Numbers of b bits can lie 2^(-2b) apart, and a divergence squares a distance.
    bits = max((abs(part).bit_length() for x in exact for part in _ratio(x)), default=0)
    mp = mpmath.mp.clone()
    mp.dps = digits + 2 * _SPARE_DIGITS + bits * 2 // 3
    with _caches:
        return Evaluator(mp).value(term, values)


def _ratio(x: Any) -> tuple[int, ...]:
    if hasattr(x, "numerator"):
        return int(x.numerator), int(x.denominator)
    return x.as_integer_ratio() if isinstance(x, float | Decimal) else ()


def _need(condition: object, node: Term) -> None:
    if not condition:
        raise DomainError(f"{node.op} is not defined")


class Evaluator:
    """Works at the precision of an mpmath context. `calls` replaces quantities, by name."""

    def __init__(self, mp: Any, calls: Mapping[str, Callable[..., Any]] | None = None) -> None:
        self.mp, self.calls = mp, calls or {}
        self.noise = mp.mpf(10) ** (_SPARE_DIGITS - mp.dps)

    def real(self, x: Any) -> Any:
        ratio = _ratio(x)
        return self.mp.mpf(ratio[0]) / ratio[1] if ratio else self.mp.mpf(x)

    def snap(self, x: Any) -> Any:
        """The whole number that x cannot be told from, or else x."""
        whole = self.mp.nint(x)
        return whole if abs(x - whole) <= self.noise * abs(x) else x

    def value(self, term: Term, point: Mapping[Any, Any] | None = None) -> Any:
        return fold(term, partial(self._node, point or {}))

    def holds(self, statement: Term, point: Mapping[Any, Any] | None = None) -> bool:
        """Whether a relation, a `~` or a disjunction is true."""
        if statement.op == "or":
            return any(self.holds(part, point) for part in statement.args)
        left, right = (self.value(side, point) for side in statement.args)
        if statement.op == "~":
            half = self.mp.mpf(10) ** Decimal(statement.value).as_tuple().exponent / 2
            return bool(self._sum(abs(left - right), -half) <= 0)
        return self.mp.sign(self._sum(left, -right)) in RELATIONS[statement.op]

    def _sum(self, x: Any, y: Any) -> Any:
        return self.mp.zero if abs(x + y) <= self.noise * abs(x) else x + y

    def _node(self, point: Mapping[Any, Any], node: Term, args: list[Any]) -> Any:
        mp = self.mp
        match node.op, args:
            case "var", _ if node.sort == "index":
                return None
            case "var" | "at", _:
                return self.real(point[node] if node in point else point[node.value])
            case "num", _:
                return self.real(node.value)
            case "pi", _:
                return +mp.pi
            case op, _ if op in self.calls:
                return self.calls[op](*args)
            case _ if definition := node.symbol.definition:
                names = [*map(parameter, node.symbol.parameters)]
                point = dict(zip(names, args, strict=True))
                _need(all(mp.isint(self.snap(point[p])) for p in names if p.sort == "int"), node)
                _need(all(self.holds(rule, point) for rule in node.symbol.domain(*names)), node)
                return self.value(definition(*names), point)
            case "+" | "-", [x, y]:
                return self._sum(x, y if node.op == "+" else -y)
            case "/", [x, y]:
                _need(y != 0, node)
                return x / y
            case "^", [x, y]:
                whole = node.args[1].sort == "int"
                _need(x != 0 or y >= 0 if whole else x > 0 or x == 0 < y, node)
                return x**y
            case "sqrt", [x]:
                _need(x >= 0, node)
                return mp.sqrt(x)
            case "exp", [x]:
                return mp.exp(x)
            case "log" | "log2", [x]:
                _need(x > 0, node)
                return mp.zero if self.snap(x) == 1 else mp.log(x, 2 if node.op == "log2" else None)
            case "factorial" | "choose", _:
                n, *k = counts = [*map(self.snap, args)]
                _need(n >= 0 and all(map(mp.isint, counts)), node)
                return mp.binomial(n, *k) if k else mp.factorial(n)
            case "ceil" | "floor", [x]:
                return getattr(mp, node.op)(self.snap(x))
            case op, _ if node.symbol.numerics:
                found = getattr(special, op)(mp, *map(self.snap, args))
                _need(found is not None, node)
                return found
        return _PLAIN[node.op](*args)
