"""The careful arithmetic: double-double balls with an exponent of their own. Trusted.

The contract, for each element: the true value lies in (hi + lo +- radius)*2^exponent. A radius
of 0 means that the value is exact. A radius of NaN means that nothing is known, not even that the
value is defined, and it spreads to every result. Call these under `np.errstate(all="ignore")`.

Each ball is scaled so that max(|hi|, radius) is about 1 to 2, unless it is exactly 0. So nothing
overflows, and the rounding error of an operation has a constant bound. An exact ball has no part
between 0 and `_TINY` and any other has a radius of at least `_TINY`, so an underflow happens only
beside a radius whose inflation covers it many times over.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exact.numbers.arrays import constants
from exact.numbers.arrays.doubles import (
    Double,
    Flags,
    Floats,
    Integers,
    quotient,
    square_root,
    times,
    two_sum,
)
from exact.numbers.balls import at_precision
from exact.numbers.reading import Rational
from exact.numbers.rounding import Mode
from exact.numbers.signs import enclosures, sign
from exact.terms.term import Term

STEP = 2.0**-100
"""64u^2: more than the roundings of a product, quotient or root of numbers below 2."""

_INFLATE = 1 + 2.0**-40
"""Covers the roundings in a formula for a radius, and the use of hi for hi + lo in it."""

_TINY = 2.0**-400
_EXPONENT_LIMIT = 2**40
_EXPONENT_OF_ZERO = -(2**50)


class Ball(NamedTuple):
    """Four arrays of one length. A ball of one element broadcasts."""

    hi: Floats
    lo: Floats
    radius: Floats
    exponent: Integers

    def is_zero(self) -> Flags:
        return np.equal(self.hi, 0) & np.equal(self.radius, 0)

    def is_double(self) -> Flags:
        """Where the value is exactly hi*2^exponent."""
        return np.equal(self.lo, 0) & np.equal(self.radius, 0)

    def sign(self) -> Floats:
        """-1, 0 or 1, and NaN where that is not certain."""
        return np.where(np.abs(self.hi) >= 2 * self.radius, np.sign(self.hi), np.nan)

    def roughly(self) -> Floats:
        """A double near the midpoint, for a guess."""
        near: Floats = np.ldexp(self.hi, self.exponent.clip(-2_000, 2_000))
        return near

    def only(self, known: Flags) -> Ball:
        """This ball where `known` holds, and nothing known elsewhere."""
        return self._replace(radius=np.where(known, self.radius, np.nan))

    def in_units(self, exponent: Integers | int) -> tuple[Floats, Floats, Floats]:
        """hi, lo and radius as multiples of 2^exponent. Nothing is known past 2^400 of those."""
        shift = self.exponent - exponent
        scale = _power_of_two(np.maximum(shift, -400))
        radius = self.radius * scale
        if shift.min() < -400:
            # The true value and the one that stands in for it are both below 5*_TINY.
            radius += 10 * _TINY * ((shift < -400) & ~self.is_zero())
        if shift.max() > 400:
            radius[shift > 400] = np.nan
        return self.hi * scale, self.lo * scale, radius


def _power_of_two(exponent: Integers) -> Floats:
    """Exact from -1022 to 1023."""
    return ((exponent + 1023) << 52).view(np.float64)


def ball(middle: Double, radius: Any, exponent: Any = 0) -> Ball:
    """Scale a double-double and its radius. The greater of them is 0 or a normal number."""
    hi, lo = middle
    size = np.maximum(np.abs(hi), radius)
    shift = (size.view(np.int64) >> 52) - 1023
    scale, zero = _power_of_two(-shift), size == 0
    exponent = exponent + shift
    known = (size < 2.0**1000) & (np.abs(exponent) < _EXPONENT_LIMIT) | zero
    blurred = (radius != 0) | ((lo != 0) & (np.abs(lo) < 2 * _TINY * size))
    radius = radius * scale * _INFLATE + _TINY * blurred
    radius[~known], exponent[zero] = np.nan, _EXPONENT_OF_ZERO
    return Ball(hi * scale, lo * scale, radius, exponent)


def exactly(values: NDArray[Any]) -> Ball:
    """Integers or floats of at most 64 bits. Nothing is known of an infinity or a NaN."""
    if values.dtype.kind == "f":
        mantissa, exponent = np.frexp(values.astype(np.float64))
        return ball((mantissa, np.zeros(len(values))), 0.0, exponent)
    wide = values.astype(np.uint64 if values.dtype.kind == "u" else np.int64)
    return ball(two_sum((wide >> 32) * 2.0**32, (wide & 0xFFFFFFFF) * 1.0), 0.0)


ZERO, ONE = exactly(np.zeros(1)), exactly(np.ones(1))


def enclose(numbers: Iterable[Rational | Term]) -> Ball:
    """Rationals and settled terms."""
    rows = at_precision(constants.PRECISION, lambda: [_parts(_arb(x)) for x in numbers])
    hi, lo, radius, exponent = np.array(rows).reshape(-1, 4).T
    return ball(two_sum(hi, lo), radius, exponent.astype(np.int64))


def _arb(x: Rational | Term) -> arb:
    if not isinstance(x, Term):
        return arb(x)
    if x.op == "num":
        return arb(x.value)
    if sign(x) == 0:
        return arb(0)
    found = (b for b, _ in enclosures(x, constants.PRECISION) if b.rel_accuracy_bits() > 120)
    return next(found, arb("nan"))


def _parts(x: arb) -> tuple[float, float, float, int]:
    if x.is_finite():
        mantissa, power = x.mid().man_exp()
        if abs(exponent := int(power) + mantissa.bit_length()) < _EXPONENT_LIMIT:
            x *= arb(2) ** -exponent
            hi, lo = constants.split(x)
            rest = x - hi - lo
            return hi, lo, 0 if rest.is_zero() else float(rest.abs_upper()) + _TINY, exponent
    return 0, 0, math.nan, 0


def choose(condition: Flags, x: Ball, y: Ball) -> Ball:
    """x where the condition holds, else y."""
    return Ball._make(np.where(condition, a, b) for a, b in zip(x, y, strict=True))


def negate(x: Ball) -> Ball:
    return x._replace(hi=-x.hi, lo=-x.lo)


def absolute(x: Ball) -> Ball:
    return x._replace(hi=np.abs(x.hi), lo=x.lo * np.copysign(1, x.hi))


def add(x: Ball, y: Ball) -> Ball:
    exponent = np.maximum(x.exponent, y.exponent)
    (a, b, r), (c, d, s) = x.in_units(exponent), y.in_units(exponent)
    # Every sum is error-free, so the radius gains just what two doubles cannot hold.
    (hi, carry), (low, lost) = two_sum(a, c), two_sum(b, d)
    lo, also_lost = two_sum(carry, low)
    return ball(two_sum(hi, lo), (r + s) + (np.abs(lost) + np.abs(also_lost)), exponent)


def subtract(x: Ball, y: Ball) -> Ball:
    return add(x, negate(y))


def _is_trivial(x: Ball) -> Flags:
    """Where the midpoint is 0 or a power of two, so that a product with it is exact."""
    return np.equal(x.lo, 0) & np.equal(x.hi, np.sign(x.hi))


def multiply(x: Ball, y: Ball) -> Ball:
    exact = ((x.lo == 0) & (y.lo == 0)) | _is_trivial(x) | _is_trivial(y)
    radius = np.abs(x.hi) * y.radius + (np.abs(y.hi) + y.radius) * x.radius + STEP * ~exact
    return ball(times(x[:2], y[:2]), radius, x.exponent + y.exponent)


def divide(x: Ball, y: Ball) -> Ball:
    middle, remainder = quotient(x[:2], y[:2])
    exact = ((remainder == 0) & (x.lo == 0) & (y.lo == 0)) | (x.hi == 0) | _is_trivial(y)
    radius = (x.radius + np.abs(middle[0]) * y.radius) / (np.abs(y.hi) - y.radius) + STEP * ~exact
    return ball(middle, radius, x.exponent - y.exponent).only(np.abs(y.hi) > 2 * y.radius)


def sqrt(x: Ball) -> Ball:
    hi, lo, radius = x.in_units(x.exponent & ~1)
    middle, remainder = square_root((hi, lo))
    # |sqrt(a) - sqrt(b)| <= |a - b|/sqrt(b).
    radius = radius / np.maximum(middle[0], 1) + STEP * ((remainder != 0) | (lo != 0))
    return ball(middle, radius, x.exponent >> 1).only(x.sign() >= 0)


def compare(x: Ball, y: Ball) -> Floats:
    """The sign of x - y, and NaN where that is not certain."""
    if y.is_zero().all():
        return np.broadcast_to(x.sign(), np.broadcast(x.hi, y.hi).shape)
    if x.is_double().all() and y.is_double().all():
        return np.sign(x.hi * _power_of_two((x.exponent - y.exponent).clip(-1, 1)) - y.hi)
    return subtract(x, y).sign()


def minimum(x: Ball, y: Ball) -> Ball:
    gap = subtract(x, y)
    chosen, unsure = choose(gap.hi < 0, x, y), np.isnan(gap.sign())
    if not unsure.any():
        return chosen
    # A wrong choice is off by the true gap.
    zero = np.zeros_like(gap.hi)
    return add(chosen, ball((zero, zero), (np.abs(gap.hi) + gap.radius) * unsure, gap.exponent))


def maximum(x: Ball, y: Ball) -> Ball:
    return negate(minimum(negate(x), negate(y)))


def floor(x: Ball) -> Ball:
    # Below 2^-10 only the sign matters, so the exponent may be raised.
    hi, lo, radius = x._replace(exponent=np.maximum(x.exponent, -10)).in_units(0)
    # If hi is not whole, it is at least an ulp from any whole number, and lo is at most half that.
    offset = hi - np.rint(hi)
    clearance = np.abs(np.where(offset == 0, lo - np.rint(lo), offset)) / 2
    middle = two_sum(np.floor(hi), np.floor(lo) * (offset == 0))
    small = ball(middle, np.where((radius == 0) | (radius < clearance), 0, radius + 1))
    # Above 2^200 a double is whole, and a change of 1 is a tiny part of any other value.
    large = ball(x[:2], x.radius + 2.0**-200 * ~x.is_double(), x.exponent)
    return choose(x.exponent > 200, large, small)


def ceil(x: Ball) -> Ball:
    return negate(floor(negate(x)))


def rounded(x: Ball, mode: Mode, sign: Floats) -> Floats:
    """The correctly rounded double, or NaN where it is open. `sign` is that of the true value."""
    small = (x.exponent < -1022) & (sign != 0)
    # Just below the least normal number, the doubles are not twice as dense as above it.
    known = ~np.isnan(sign + x.radius) & ~(
        (x.exponent == -1022) & (np.abs(x.hi) == 1) & (x.lo != 0)
    )
    offset = np.where(small, sign * sys.float_info.min, 0)
    if small.any():
        # All that is below 2^-1077 rounds alike. The offset moves a subnormal to where doubles have
        # the same spacing and parity.
        x = choose(x.exponent < -1080, ball((sign, 0 * sign), 0.0, -1080), x)
        x = add(x, exactly(offset))
    if mode == "nearest":
        # Rounding is monotone. The extra reach covers the rounding of lo + reach and lo - reach.
        reach = x.radius * _INFLATE + 2.0**-104
        clear, mantissa = x.hi + (x.lo + reach) == x.hi + (x.lo - reach), x.hi
    else:
        # The ball lies between hi and its neighbour on the side of lo.
        towards = math.inf if mode == "up" else -math.inf
        clear = x.radius < np.abs(x.lo)
        mantissa = np.where(x.lo * towards > 0, np.nextafter(x.hi, towards), x.hi)
    # The first product is exact, and so is the second unless it overflows.
    exponent = x.exponent.clip(-1022, 1030)
    result = mantissa * _power_of_two(exponent >> 1) * _power_of_two((exponent + 1) >> 1) - offset
    if mode == "up":
        result = np.maximum(result, -sys.float_info.max)
    if mode == "down":
        result = np.minimum(result, sys.float_info.max)
    result = np.copysign(result, sign + 0.0)  # an exact zero is +0
    return np.where(known & (clear | (x.radius == 0)), result, np.nan)
