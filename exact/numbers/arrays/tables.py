"""Logarithms and powers of two at 2,048 points, computed by Arb on first use. Trusted."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
from flint import arb

from exact.numbers.arrays.doubles import Double, two_sum
from exact.numbers.balls import at_precision

BITS = 11
SIZE = 2**BITS
PRECISION = 192


def split(x: arb) -> tuple[float, float]:
    """Two doubles whose sum is within 2u^2 of the midpoint, relatively. Needs `PRECISION`."""
    hi = float(x.mid())
    return hi, float((x - hi).mid())


def _table(entries: Callable[[], Iterable[arb]]) -> Double:
    rows = at_precision(PRECISION, lambda: [*map(split, entries())])
    return two_sum(*np.array(rows).T)


@cache
def logarithms() -> Double:
    """log(1 + j/SIZE) for 0 <= j <= SIZE. The first is exactly 0 and the last is log(2)."""
    return _table(lambda: (arb(1 + j / SIZE).log() for j in range(SIZE + 1)))


@cache
def powers() -> Double:
    """2^(j/SIZE) for 0 <= j < SIZE. The first is exactly 1."""
    return _table(lambda: ((arb.const_log2() * j / SIZE).exp() for j in range(SIZE)))


LOG_2: Double = at_precision(PRECISION, lambda: split(arb.const_log2()))
