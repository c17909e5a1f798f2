"""The exact sum of the weights, which the union bound needs to be at most 1."""

import math
from collections import Counter
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.numbers.balls import at_precision
from exact.numbers.reading import as_printed, to_fmpq
from exact.numbers.value import Value, as_value
from exact.selection.columns import BLOCK, FEW, Column, Exact, blocks, exactly

TOLERANCE = fmpq(1, 10**12)
"""Weights that sum to more than 1 by at most this are taken to have been rounded."""

_MOST = 1 + TOLERANCE
_MOST_SPELLINGS = 1_000


def divisor(weights: Column, count: int) -> Exact | None:
    """The sum of positive weights if it has to be divided out, or None if it is at most 1."""
    top = weights.ends[1]
    summable = weights.plain and not weights.shared and weights[top] <= 1
    if summable and math.fsum([*weights.cells, -1]) <= 0:  # one rounding, which keeps the sign
        return None
    if exactly(weights[top]) > _MOST:
        raise weights.refuse(top, "a weight is a share of 1, and this one is more than 1")
    # Many different denominators make the exact sum long, and most sums are plainly below 1.
    long = isinstance(weights.cells, list) and len(weights.cells) > FEW
    if long and at_precision(128, _surely_below_one, [*map(exactly, weights.cells)]):
        return None
    total = _total(weights, count)
    if total > _MOST:
        shown = as_value(total).digits(15, round="up").normalize()
        raise InputError(
            f"the weights may sum to at most 1, but they sum to {shown:f}; "
            "round them down, or write them as fractions such as 1/3"
        )
    return total if total > 1 else None


def divisor_in_both_readings(weights: Column, count: int) -> Value | None:
    """The divisor, as a value that becomes that of the decimals if floats are read as those.

    So digits that depend on the reading are refused, as they are for any float. It is None if both
    readings have one divisor. With too many different floats to write out, the sum of the decimals
    is taken to be as high as it can be.
    """
    tally = _floats(weights, count)
    slips = {x: to_fmpq(printed) - to_fmpq(x) for x in tally if (printed := as_printed(x)) is not x}
    if not slips:
        return None
    total = _total(weights, count)
    if isinstance(weights.cells, np.ndarray) and sum(tally.values()) < count:
        change = total * to_fmpq(float(np.finfo(weights.cells.dtype).epsneg))
    else:
        change = sum((slip * tally[x] for x, slip in slips.items()), fmpq(0))
    binary, decimal = max(total, fmpq(1)), max(total + change, fmpq(1))
    if binary == decimal:
        return None
    # This is 0 where the float means its binary value, and 1 where it means its decimal.
    switch: Value = (as_value(x := max(slips)) - to_fmpq(x)) / slips[x]
    return switch * (decimal - binary) + binary


def _floats(weights: Column, count: int) -> dict[float, int]:
    """How often each float occurs, or only some of them if an array has too many kinds."""
    if isinstance(weights.cells, list):
        found = Counter(x for x in weights.cells if isinstance(x, float))
        return {x: times * count // len(weights.cells) for x, times in found.items()}
    for cells in (weights.cells[:BLOCK], weights.cells):
        distinct, repeats = np.unique(cells, return_counts=True)
        if len(distinct) > _MOST_SPELLINGS:
            distinct = distinct[:: len(distinct) // 16]
            repeats = np.ones(len(distinct), int)
            break
    floats = Column(weights.name, distinct)
    return {x: int(k) for i, k in enumerate(repeats) if isinstance(x := floats[i], float)}


def _total(weights: Column, count: int) -> Exact:
    if weights.shared:
        return exactly(weights[0]) * count
    if isinstance(weights.cells, np.ndarray):
        return sum((_block_sum(weights.cells[block]) for block in blocks(count)), fmpq(0))
    terms = [*map(exactly, weights.cells)]
    while len(terms) > FEW:  # adding in pairs keeps most operands short
        terms = [sum(terms[i + 1 : i + 2], terms[i]) for i in range(0, len(terms), 2)]
    return sum(terms[1:], terms[0])


def _surely_below_one(terms: list[Exact]) -> bool:
    balls = (arb(x) if isinstance(x, fmpq) else x.ball(128) for x in terms)
    return bool(sum((arb(1) if ball is None else ball for ball in balls), arb(0)) < 1)


def _block_sum(block: NDArray[Any]) -> fmpq:
    """The exact sum of at most BLOCK positive floats below 2."""
    rest, total = np.asarray(block, np.float64), fmpq(0)
    room = BLOCK.bit_length()
    # Throughout, each element of `rest` is a multiple of 2^grain and at most 2^top in magnitude.
    top, grain = math.frexp(rest.max())[1], max(math.frexp(rest.min())[1] - 53, -1074)
    while top + room > grain + 53:
        # With s = 2^(top + room), x + s rounds x to a multiple of s/2^53, taking s away again is
        # exact (Sterbenz), and so is the remainder, which is the error of one addition. The parts
        # sum to less than s in magnitude, so they add up without rounding, in any order.
        shift = math.ldexp(1, top + room)
        parts = rest + shift
        parts -= shift
        total += to_fmpq(float(parts.sum()))
        rest, top = np.subtract(rest, parts, out=parts), top + room - 53
    return total + to_fmpq(float(rest.sum()))  # each partial sum now fits in 53 bits
