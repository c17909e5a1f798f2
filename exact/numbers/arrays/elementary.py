"""Logarithms, exponentials and powers of careful balls, under the same contract. Trusted.

The logarithm of an exact number is good to 2^-83, relatively, however near to 1 that number is.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from exact.numbers.arrays import careful, constants
from exact.numbers.arrays.careful import STEP, Ball, add, ball, choose, divide, exactly, multiply
from exact.numbers.arrays.doubles import Double, horner, plus, times, two_product, two_sum

WHOLE_POWER_LIMIT = 2_048
"""Whole powers up to this are repeated products, which keep exact results exact."""

_LOG_2 = ball(tuple(np.array(constants.LOG_2)[:, None]), STEP / 16)
_FAR = 36
_UNDERFLOW = Ball(np.zeros(1), np.zeros(1), np.ones(1), np.array([-(2**_FAR)]))
"""Holds exp(x) for all x <= -2^_FAR."""


def _coefficients(denominators: Sequence[int]) -> list[Double]:
    return [(1 / d, float(Fraction(1, d) - Fraction(1 / d))) for d in denominators]


_LOG_SERIES = _coefficients([k if k % 2 else -k for k in range(1, 9)])
_EXP_SERIES = _coefficients([math.factorial(k) for k in range(1, 8)])


def _series(z: Double, coefficients: Sequence[Double]) -> Double:
    """log(1 + z) or exp(z) - 1 within 2^-87|z|, for |z| < 1.01*2^-12.

    The terms from z^4 on are summed in plain doubles, at a cost of 2u|z|^4 < 2^-87.9|z|. Those
    left out and the double-double steps cost less than 2^-98|z|.
    """
    total: Double = z[0] * horner(z[0], [hi for hi, _ in coefficients[3:]]), 0.0
    for coefficient in reversed(coefficients[:3]):
        total = times(plus(coefficient, total), z)
    return total


def _reduced_log(x: Ball) -> tuple[Ball, Ball]:
    """A whole k and log(x) - k*log(2). Near x = 1, k is 0 and no table entry is used."""
    # r = (1 + j/SIZE)/2 is within 2^-13 of 1/hi, so z = r*(hi + lo) - 1 is within 2^-12 of 0.
    steps = np.rint(2 * constants.SIZE / x.hi)
    r, j = steps / (2 * constants.SIZE), steps.astype(np.int64) & (constants.SIZE - 1)
    # Where j is 0, r is 1 or 1/2 and z is exact. Elsewhere z, the table and the sum cost 10u^2.
    product, rest = two_product(x.hi, r)
    z = two_sum(product - 1, rest + x.lo * r)
    hi, lo = constants.logarithms()
    middle = plus(_series(z, _LOG_SERIES), (-hi[j], -lo[j]))
    # |log(a) - log(b)| <= |a - b|/min(a, b).
    radius = x.radius / (x.hi - x.radius) + 2.0**-86 * np.abs(z[0]) + STEP * (j != 0)
    return exactly(x.exponent + (r < 1)), ball(middle, radius).only(x.sign() > 0)


def log(x: Ball) -> Ball:
    k, rest = _reduced_log(x)
    return add(multiply(k, _LOG_2), rest)


def log2(x: Ball) -> Ball:
    k, rest = _reduced_log(x)
    return add(k, divide(rest, _LOG_2))


def exp(x: Ball) -> Ball:
    # exp(x) = 2^(k/SIZE)*exp(w). With |hi| < 2^50, |lo| <= 1/8 and so |w| < 2^-12.
    hi, lo, radius = divide(x, _LOG_2).in_units(-constants.BITS)
    k = np.rint(hi)
    w = times(two_sum(hi - k, lo), tuple(part / constants.SIZE for part in constants.LOG_2))
    whole = k.astype(np.int64)
    entry = tuple(part[whole & (constants.SIZE - 1)] for part in constants.powers())
    middle = times(entry, plus((1.0, 0.0), _series(w, _EXP_SERIES)))
    # The result is below 2. The series costs 2^-98 of that and the other steps 2^-101. A change of
    # at most 1 in hi moves it by less than 2^-10 as much.
    result = ball(middle, 2.0**-10 * radius + 2.0**-97 * ~x.is_zero(), whole >> constants.BITS)
    result = result.only((np.abs(hi) < 2.0**50) & (radius <= 1))
    return choose((x.exponent > _FAR) & (x.sign() < 0), _UNDERFLOW, result)


def power(x: Ball, y: Ball) -> Ball:
    """x^y for x > 0, for x = 0 < y, and for small whole y."""
    result = choose(x.is_zero() & (y.sign() > 0), careful.ZERO, exp(multiply(y, log(x))))
    count, rest, radius = y.in_units(0)
    whole = (rest == 0) & (radius == 0) & (count == np.rint(count))
    whole &= np.abs(count) <= WHOLE_POWER_LIMIT
    if not whole.any():
        return result
    bits = np.where(whole, np.abs(count), 0).astype(np.int64)
    product, square = careful.ONE.only(x.radius >= 0), x
    while bits.any():
        product = choose(bits & 1 == 1, multiply(product, square), product)
        square, bits = multiply(square, square), bits >> 1
    return choose(whole, choose(count < 0, divide(careful.ONE, product), product), result)


OPERATIONS: dict[str, Callable[..., Ball]] = {
    "+": add,
    "-": careful.subtract,
    "*": multiply,
    "/": divide,
    "^": power,
    "neg": careful.negate,
    "abs": careful.absolute,
    "sqrt": careful.sqrt,
    "log": log,
    "log2": log2,
    "exp": exp,
    "min": careful.minimum,
    "max": careful.maximum,
    "ceil": careful.ceil,
    "floor": careful.floor,
}
