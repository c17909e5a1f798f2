"""The range of results that rounding alone can give when a formula is computed as written.

Each operation is taken at the ends of its arguments' ranges, and around 0 where a range holds it:
that is where `abs`, a power, a quotient or a logarithm turns or breaks. The result is widened by a
few units in the last place. This is an allowance and not an enclosure: it only ever excuses an
output. A reference value never comes from here.
"""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any

from flint import arb, fmpq

from exact.base.errors import ExactError
from exact.numbers.balls import OPERATIONS, Unsettled, at_precision, special_function
from exact.terms.domain import unfold
from exact.terms.term import SIGNATURE, Term, number, subterms

Exact = int | float | Fraction
_Corners = tuple[arb, ...]

DOUBLE, SINGLE = 2.0**-50, 2.0**-21
"""Eight times the unit roundoff, which leaves room for another order of the operations."""

_STEP_SLACK = 1e-9
"""Code may snap a number this close to a whole one before it takes the ceiling or the floor."""

_ZERO, _ONE = arb(0), arb(1)
_TWO = number(2)
_AROUND_ZERO = (-arb(5e-324), _ZERO, arb(5e-324))
_KEEP_EXACT = ("neg", "abs", "min", "max", "ceil", "floor")
_FUNCTIONS: dict[str, Callable[..., arb]] = {
    **OPERATIONS,
    "^": operator.pow,
    "log2": lambda x: x.log_base(2),  # exact at a power of 2, as it is in floats
    "pi": arb.pi,
    **{op: special_function(op) for op, symbol in SIGNATURE.items() if symbol.numerics},
}


class Noisy:
    """A term, ready to be evaluated with rounding noise of a relative size `unit`.

    If it is `guarded`, the root of a negative number is 0.
    """

    def __init__(self, term: Term, unit: float = DOUBLE, *, guarded: bool = False) -> None:
        self._nodes, self._unit, self._guarded = list(subterms(unfold(term))), unit, guarded
        self._has_steps = any(node.op in ("ceil", "floor") for node in self._nodes)

    def range(self, known: Mapping[Term, Exact]) -> tuple[float, float] | None:
        """The least and the greatest result, or None where the term is not defined.

        `known` has a value for each variable, and may have one for any other subterm.
        """
        found = at_precision(72, self._corners, known)
        return found and (float(found[self._nodes[-1]][0]), float(found[self._nodes[-1]][-1]))

    def values(self, known: Mapping[Term, Exact]) -> dict[Term, float] | None:
        """The middle of the range of each subterm."""
        found = at_precision(72, self._corners, known)
        return found and {node: float(ends[0] + ends[-1]) / 2 for node, ends in found.items()}

    def _corners(self, known: Mapping[Term, Exact]) -> Any:
        found: dict[Term, _Corners] = {}
        for node in self._nodes:
            if node in known:
                x = known[node]
                # A count times a float has at most 120 bits, which a fraction must keep.
                corners: _Corners = (at_precision(128, _ball, x).mid(),)
            elif node.op == "num":
                ball = arb(node.value)  # a literal such as 0.1 is rounded too
                corners = (ball,) if _is_float(ball) else _widened((ball,), self._unit / 8)
            elif not (corners := self._apply(node, [found[arg] for arg in node.args])):
                return None
            found[node] = corners
        return found

    def _apply(self, node: Term, args: list[_Corners]) -> _Corners:
        op, unit = node.op, self._unit
        if op in ("ceil", "floor") and len(args[0]) > 1:
            args = [_widened(args[0], _STEP_SLACK)]
        elif op == "sqrt" and args[0][0] < _ZERO and (self._guarded or args[0][-1] >= _ZERO):
            args = [(_ZERO, max(_ZERO, args[0][-1]))]
        elif op in ("kl_upper", "kl_lower") and args[1][-1] >= _ZERO:
            # A solver sees the divergence, whose two terms cancel, to an absolute precision.
            low, high = _widened(args[1], unit, unit)
            args[1] = (max(low, _ZERO), high)
        elif op == "binomial_cdf" and args[2][0] > _ZERO and args[2][-1] < _ONE:
            # The sum has powers of 1 - p, which is rounded.
            low, high = _widened(args[2], unit, unit / 4)
            args[2] = (max(low, _ZERO), min(high, _ONE))
        results = []
        for corner in product(*map(_tried, args)):
            with suppress(Unsettled, ExactError):
                if (result := _FUNCTIONS[op](*corner)).is_finite():
                    results.append(result)
        if not results:
            return ()
        if len(results) == 1 and (op in _KEEP_EXACT or self._is_unrounded(node, results[0])):
            return (results[0].mid(),)
        middles = [result.mid() for result in results]
        low, high = min(middles), max(middles)
        # A count that may be either of two whole numbers is still whole after adding to it.
        if op in _KEEP_EXACT or (node.sort == "int" and all(map(_is_float, results))):
            return (low,) if low == high else (low, high)
        absolute = {"binary_kl": unit, "binomial_upper": unit / 4, "kl_lower": unit / 4}.get(op, 0)
        if op == "binomial_lower":
            absolute = unit / 4 * min(1.0, float(args[1][-1] * high))
        return _widened((low, high), unit, absolute)

    def _is_unrounded(self, node: Term, x: arb) -> bool:
        """Another order of operations may round what is exact here, unless a step depends on it."""
        doubling = node.op in ("*", "/") and node.args[node.op == "/"] is _TWO
        return _is_float(x) and (self._has_steps or doubling or x.is_integer())


def _tried(corners: _Corners) -> _Corners:
    low, high = corners[0], corners[-1]
    if len(corners) == 1 or low > _ZERO or high < _ZERO:
        return corners
    return (*corners, *(x for x in _AROUND_ZERO if low < x < high))


def _ball(x: Exact) -> arb:
    return arb(fmpq(x.numerator, x.denominator) if isinstance(x, Fraction) else x)


def _is_float(x: arb) -> bool:
    return bool(x.is_exact() and math.isfinite(nearest := float(x)) and x == nearest)


def _widened(corners: _Corners, relative: float, absolute: float = 0) -> tuple[arb, arb]:
    low, high = corners[0], corners[-1]
    return (
        (low - abs(low) * relative - absolute).mid(),
        (high + abs(high) * relative + absolute).mid(),
    )
