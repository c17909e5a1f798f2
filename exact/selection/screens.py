"""Rigorous bounds on one term at many candidates, which rule most of them out at array speed."""

import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np
from flint import arb

from exact.bounds.definition import Definition
from exact.bounds.quantity import Quantity
from exact.numbers.arrays.doubles import Floats
from exact.numbers.value import Value
from exact.selection.columns import Column, Indices, blocks
from exact.terms.domain import conditions, unfold
from exact.terms.term import ONE, Term, unknowns, variable

_SLACK = 2.0**-40


def _log_from_below(x: Any) -> Any:
    """At most log(x), for x >= 1 and up to rounding, and within 0.06 of it.

    The bits of 2^e*(1 + f), less those of 1, are the integer (e + f)*2^52, and f <= log2(1 + f).
    """
    return (x.view(np.int64) - (1023 << 52)) * (0.6931471805599453 / 2**52)


_ROUGH: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "sqrt": np.sqrt,
    "log": _log_from_below,
}


def contenders(
    term: Term, columns: Mapping[Term, Column], count: int, ball: Callable[[int], arb]
) -> tuple[Indices, int]:
    """The candidates whose value may be the least, and the likeliest. `ball` encloses a value."""
    body, kept = unfold(term), []
    least, likeliest, top = inf, 0, inf
    for block in blocks(count):
        floors = _floors(body, columns, block, min(block.stop, count) - block.start)
        if floors[place := int(floors.argmin())] < least:
            least, likeliest = floors[place], block.start + place
            top = min(top, _ceiling(ball(likeliest)))
        if floors[place] <= top:
            kept.append((block.start, floors))
    rows = [start + np.flatnonzero(floors <= top) for start, floors in kept]
    return np.concatenate(rows), likeliest


def _floors(body: Term, columns: Mapping[Term, Column], block: slice, count: int) -> Floats:
    """For each candidate, a float that is at most (1 + 2^-41) times its value.

    The term combines non-negative numbers by + * / sqrt, and logarithms of numbers above 2, none
    of them in a divisor. So it rises with each logarithm, and no step magnifies a relative error:
    each input and each of its few operations adds at most 2^-52. Its only difference is n - 1 for
    n >= 2, which at most doubles the error of n. All this fails on overflow or underflow, where
    the floor stays at 0.
    """
    if all(column.floats is not None for column in columns.values()):
        with np.errstate(all="raise"), suppress(FloatingPointError):
            return np.broadcast_to(_roughly(body, columns, block), count)
    return np.zeros(count)


def _roughly(node: Term, columns: Mapping[Term, Column], block: slice) -> Any:
    if node.op == "num":
        return np.float64(int(node.value))
    if node.op == "var":
        cells: Any = columns[node].floats
        return cells[0] if len(cells) == 1 else np.asarray(cells[block], np.float64)
    if node.op in "*/" and node.args[1] is ONE:
        return _roughly(node.args[0], columns, block)
    if node.op == "*" and node.args[0] is ONE:
        return _roughly(node.args[1], columns, block)
    return _ROUGH[node.op](*[_roughly(arg, columns, block) for arg in node.args])


def _ceiling(ball: arb) -> float:
    """A float above the floor of every value that is at most some point of the ball."""
    return max(float(ball.upper()), 2.0**-1000) * (1 + _SLACK)


ZOOMS = (7, 36)
"""Bits gained over a float64: first as many as the array path gives quickly, then most it has."""

_ORIGIN = variable("origin")


@lru_cache(maxsize=64)
def _offset(term: Term) -> Quantity:
    body = unfold(term) - _ORIGIN
    domain = tuple(condition.statement for condition in conditions(body))
    return Quantity(Definition("the offset", tuple(unknowns(body)), {}, domain, body), ())


def magnified(
    term: Term, columns: Mapping[Term, Column], rows: Indices, focus: Value, zoom: int
) -> tuple[Floats, float]:
    """The images of the values at `rows`, and of `focus`, under one map that never decreases.

    So a lesser image proves a lesser value. The map takes away an origin and rounds correctly.
    Any origin is sound; one just short of `focus` tells values near it apart by `zoom` more bits.
    """
    origin = min(float(focus), sys.float_info.max) * (1 - 2.0**-zoom)
    inputs = {x.value: column.at(rows) for x, column in columns.items()}
    return _offset(term).float64(**inputs, origin=origin), float(focus - origin)
