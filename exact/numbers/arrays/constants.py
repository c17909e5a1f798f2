"""Logarithms, powers of two and log-factorials, computed by Arb on first use. Trusted."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from flint import arb

from exact.numbers.arrays.doubles import Double, two_sum
from exact.numbers.balls import at_precision

BITS = 11
SIZE = 2**BITS
PRECISION = 192

_TOLERANCE = arb((1, -105))


def split(x: arb) -> tuple[float, float]:
    """Two doubles whose sum is near the midpoint."""
    hi = float(x.mid())
    return hi, float((x - hi).mid())


def _double(compute: Callable[[], arb]) -> Double:
    """Two doubles whose sum is within 2u^2 of a number, relatively."""

    def attempt() -> Double | None:
        hi, lo = split(x := compute())
        return (hi, lo) if abs(x - hi - lo) <= abs(x) * _TOLERANCE else None

    # An attempt fails only if another thread sets Arb's precision in the middle of it.
    while (found := at_precision(PRECISION, attempt)) is None:
        pass
    return found


def table(entry: Callable[[int], arb], count: int) -> Double:
    """The first so many entries as double-doubles, each within 2u^2, relatively."""
    return two_sum(*np.array([_double(partial(entry, j)) for j in range(count)]).T)


@cache
def logarithms() -> Double:
    """log(1 + j/SIZE) for 0 <= j <= SIZE. The first is exactly 0 and the last is log(2)."""
    return table(lambda j: arb(1 + j / SIZE).log(), SIZE + 1)


@cache
def powers() -> Double:
    """2^(j/SIZE) for 0 <= j < SIZE. The first is exactly 1."""
    return table(lambda j: (arb.const_log2() * j / SIZE).exp(), SIZE)


@cache
def log_factorials() -> Double:
    """log(j!) for 0 <= j <= SIZE. The first two are exactly 0."""
    return table(lambda j: arb.fac_ui(j).log(), SIZE + 1)


@cache
def stirling_errors() -> Double:
    """log(gamma(j)) less Stirling's formula, for 0 < j <= SIZE. The first entry is 0."""

    def error(j: int) -> arb:
        x = arb(j)
        return x.lgamma() - (x - 0.5) * x.log() + x - (2 * arb.pi()).log() / 2 if j else x

    return table(error, SIZE + 1)


LOG_2 = _double(arb.const_log2)
LOG_ROOT_TAU = _double(lambda: (2 * arb.pi()).log() / 2)
NORMAL_PEAK = _double(lambda: (2 * arb.pi()).rsqrt())
