"""The quick arithmetic: pairs of doubles, good to about 70 bits, recorded on a tape. Trusted.

A pair stands for v = hi + lo. Most `hi` are cut to 26 bits, so that a product of two is exact in
one multiplication. With T = 2^-23, these hold at each element that meets every guard on the tape:

- |lo| <= T|v|. If `short`, then hi has 26 bits and |lo| <= T|v|/3.
- `near` is within 3.03u of v, relatively.
- |v| lies between `least` and `most`, up to rounding, and these lie within 2^-900 and 2^900. So
  nothing overflows, v is not 0, and an underflow in a low part is too small to count.
- If error*gain <= 2^-50, the true value is within 1.01*error*gain*|v| of v.

`error` is known when the tape is recorded, and costs nothing to run. `gain >= 1` is the
ill-conditioning of each element, and is a constant unless a sum, log or exp can amplify errors.
An operation adds the errors of its operands and `STEP` for its own roundings, and multiplies the
greatest gain by its condition number. So error*gain never falls along a computation, and a small
one at the end shows that all were small. That keeps second-order terms and the roundings of the
bound itself below a factor 1 + 2^-40 for each operation, which the 1.01 covers.

Coq proves these bounds from what each operation records, in `proofs/arrays/`. After any change
here, run `prove.py` there.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from exact.numbers.arrays import constants
from exact.numbers.arrays.careful import Ball
from exact.numbers.arrays.doubles import Double, fast_two_sum, horner, two_sum
from exact.numbers.arrays.tape import Node, Tape, Unsuitable, maximum
from exact.numbers.rounding import Mode

STEP = 2.0**-73
"""8uT: more than the roundings of any one operation below."""

SHORT = 2**26
"""Whole numbers up to this are short as they are."""

LARGE_FOR_LOG = 1.9
"""Above this, a logarithm needs no test for cancellation."""

_RANGE, _INPUT_RANGE = 2.0**900, 2.0**250


class Pair(NamedTuple):
    hi: Node
    lo: Node
    near: Node
    gain: Node
    error: float
    least: float
    most: float
    positive: bool
    """Whether v is known to be positive."""
    short: bool = False
    factors: tuple[Pair, Pair] | None = None
    """Another pair and a positive constant, if the true value is known as their product."""

    @property
    def tape(self) -> Tape:
        return self.hi.tape

    @property
    def size(self) -> Node:
        return self.near if self.positive else abs(self.near)

    @property
    def exact(self) -> bool:
        """Whether `hi` is the true value."""
        return self.error == 0

    @property
    def is_positive_constant(self) -> bool:
        return self.near.value > 0 and self.gain.value == 1


def _within(x: Pair, least: float, most: float) -> Pair:
    """Guard the side of the range that is not known to hold."""
    if x.least < least:
        x.tape.guard(x.size, low=least)
    if x.most > most:
        x.tape.guard(x.size, high=most)
    least, most = max(x.least, least), min(x.most, most)
    if least > most:
        raise Unsuitable
    return x._replace(least=least, most=most)


def _result(
    parts: Double,
    operands: tuple[Pair, ...],
    least: float,
    most: float,
    positive: bool,
    *,
    short: bool = False,
    condition: Node | float = 1.0,
    near: Node | None = None,
) -> Pair:
    """The result of one operation. One that overflowed or underflowed fails the range guard."""
    (hi, lo), gain, other = parts, operands[0].gain, operands[-1].gain
    if gain is not other and other.value != 1:
        gain = other if gain.value == 1 else hi.tape.apply(maximum, gain, other)
    error = sum(x.error for x in operands) + STEP
    pair = Pair(hi, lo, near or hi + lo, gain * condition, error, least, most, positive, short)
    return _within(pair, 1 / _RANGE, _RANGE)


def exactly(x: Node, least: float, most: float, positive: bool) -> Pair:
    """A double whose size the caller has guarded."""
    return Pair(x, x.tape.constant(0), x, x.tape.constant(1), 0, least, most, positive)


def column(tape: Tape, low: float, high: float, *, whole: bool = False) -> Pair:
    """The next input. Elements that are not in [low, high] are left undecided."""
    x = tape.input()
    tape.guard(x, low, high)
    pair = exactly(x, max(low, -high, 0), max(high, -low), low >= 0)
    return _within(
        pair._replace(short=whole and pair.most <= SHORT), 1 / _INPUT_RANGE, _INPUT_RANGE
    )


def constant(tape: Tape, ball: Ball) -> Pair:
    """A ball of one element."""
    hi, lo, radius, exponent = (part.item() for part in ball)
    if not (abs(exponent) < 899 and radius < STEP / 2):
        raise Unsuitable
    hi, lo = math.ldexp(hi, int(exponent)), math.ldexp(lo, int(exponent))
    pair = exactly(tape.constant(hi), abs(hi), abs(hi), hi > 0)
    return pair if ball.is_double() else pair._replace(lo=tape.constant(lo), error=STEP)


def _head(x: Node) -> Node:
    """The first 26 bits of x, which are within 2^-25 = T/4 of it."""
    return x & -(2**27)


def shortened(x: Pair) -> Double:
    """The parts of a short pair within uT/3 of x. The difference is exact (Sterbenz)."""
    if x.short:
        return x.hi, x.lo
    head = _head(x.near)
    return head, (x.hi - head) + x.lo


def _power_of_two(x: Pair) -> float | None:
    return x.hi.value if x.exact and abs(math.frexp(x.hi.value)[0]) == 0.5 else None


def _scaled(x: Pair, power: float) -> Pair:
    """x times plus or minus a power of two, which adds no error."""
    hi, lo, near = x.hi * power, x.lo * power, x.near * power
    least, most, positive = x.least * abs(power), x.most * abs(power), x.positive and power > 0
    pair = Pair(hi, lo, near, x.gain, x.error, least, most, positive, x.short)
    return _within(pair, 1 / _RANGE, _RANGE)


def negate(x: Pair) -> Pair:
    return _scaled(x, -1.0)


def absolute(x: Pair) -> Pair:
    if x.positive:
        return x
    flip = x.near & -(2**63)
    lo = x.lo if x.exact else x.lo ^ flip
    return x._replace(hi=abs(x.hi), lo=lo, near=abs(x.near), positive=True, factors=None)


def add(x: Pair, y: Pair) -> Pair:
    # With S = |x| + |y|, the two sums of low parts cost 1.01uTS each, and the last step 2.1uTS.
    total, rest = two_sum(x.hi, y.hi)
    hi, lo = fast_two_sum(total, rest + (x.lo + y.lo))
    if x.positive and y.positive:
        return _result((hi, lo), (x, y), x.least + y.least, x.most + y.most, True)
    condition = x.tape.apply(maximum, (x.size + y.size) / abs(hi + lo), 1)
    return _result((hi, lo), (x, y), 0, x.most + y.most, False, condition=condition)


def subtract(x: Pair, y: Pair) -> Pair:
    return add(x, negate(y))


def multiply(x: Pair, y: Pair) -> Pair:
    for factor, other in ((x, y), (y, x)):
        if power := _power_of_two(factor):
            return _scaled(other, power)
    # a*c is exact. In units of uT/3, each shortening and each product costs 1, `near` costs 3 and
    # the sum 2.
    (a, b), (c, d) = shortened(x), shortened(y)
    positive = x is y or (x.positive and y.positive)
    parts = a * c, a * d + b * y.near
    return _result(parts, (x, y), x.least * y.least, x.most * y.most, positive)


def divide(x: Pair, y: Pair) -> Pair:
    if power := _power_of_two(y):
        return _scaled(x, 1 / power)
    # x/y = q + (x - q*y)/y. q*c is exact, and so close to x.hi that their difference is too. In
    # units of uT/3 the shortening costs 1, the remainder 2 + 1 + 1 and its division 4.
    c, d = shortened(y)
    ratio = x.near / y.near
    q = _head(ratio)
    remainder = ((x.hi - q * c) + x.lo) - q * d
    least, most, positive = x.least / y.most, x.most / y.least, x.positive and y.positive
    # With an exact divisor and a `near` that is one rounding from x, `ratio` is two from x/y.
    near = ratio if y.exact and x.near is x.hi + x.lo else None
    return _result((q, remainder / y.near), (x, y), least, most, positive, short=True, near=near)


def _whole(x: Node, least: float, most: float, positive: bool) -> Pair:
    return _within(exactly(x, least, most, positive)._replace(short=most <= SHORT), 1, _RANGE)


def add_whole(x: Pair, y: Pair) -> Pair:
    """A sum of whole numbers, which is exact while they are exact and small."""
    most = x.most + y.most
    if not (x.exact and y.exact and most <= 2.0**52):
        return add(x, y)
    return _whole(x.hi + y.hi, 0, most, x.positive and (y.positive or x.least > 1.5 * y.most))


def multiply_whole(x: Pair, y: Pair) -> Pair:
    """A product of whole numbers. One with a power of two is exact as it is, and stays short."""
    most = x.most * y.most
    if not (x.exact and y.exact and most <= 2.0**52) or _power_of_two(x) or _power_of_two(y):
        return OPERATIONS["*"](x, y)
    return _whole(x.hi * y.hi, x.least * y.least, most, x.positive and y.positive)


def _noting_factors(operation: Callable[[Pair, Pair], Pair]) -> Callable[[Pair, Pair], Pair]:
    """A product or quotient that remembers a positive constant factor, for `log` to use."""

    def noted(x: Pair, y: Pair) -> Pair:
        result = operation(x, y)
        if operation is multiply and x.is_positive_constant:
            x, y = y, x
        if y.is_positive_constant:
            varying, fixed = x.factors or (x, exactly(x.tape.constant(1), 1, 1, True))
            return result._replace(factors=(varying, operation(fixed, y)))
        if x.factors:
            return result._replace(factors=(operation(x.factors[0], y), x.factors[1]))
        return result

    return noted


def sqrt(x: Pair) -> Pair:
    # sqrt(x) = s + (x - s^2)/(s + sqrt(x)). The square and the first difference are exact, so the
    # low part, which is below T/3, is good to 6u.
    require_sign(x, 1)
    root = x.tape.apply(np.sqrt, x.near)
    s = _head(root)
    parts = s, ((x.hi - s * s) + x.lo) / (s + root)
    return _result(parts, (x,), math.sqrt(x.least), math.sqrt(x.most), True, short=True)


def _on_grid(x: Double, bits: int, rint: Callable[[Any], Any] = np.rint) -> Double:
    """A multiple of 2^-bits, and the rest rounded to a double."""
    head = rint(x[0] * 2.0**bits) / 2.0**bits
    return head, (x[0] - head) + x[1]


_LOG_2 = tuple(map(float, _on_grid(constants.LOG_2, 41)))


@cache
def _log_table() -> Double:
    """1023*log(2) - log(1 + j/SIZE), as a multiple of 2^-41 and a rest below 2^-31."""
    hi, lo = _on_grid(constants.logarithms(), 41)
    return 1023 * _LOG_2[0] - hi, 1023 * _LOG_2[1] - lo


def _log_parts(x: Pair, offset: Double | None = None) -> Double:
    """log(x) + offset, as a multiple of 2^-41 and a rest below 0.6T. |offset| is at most 624."""
    tape, (a, b), cut = x.tape, shortened(x), 52 - constants.BITS
    # r = 2^(e - 1023)*(1 + j/SIZE) has 12 bits, and w = r*x - 1 has |w| < 1.001*2^-12.
    r = ((1 + 2.0**-12) / a) & -(2**cut)
    j = (r >> cut) & (constants.SIZE - 1)
    e = ((r >> 52) | 0x433 << 52) - 2.0**52  # those bits spell the double 2^52 + e
    table = [*map(tape.constant, _log_table())]
    if offset:  # it is a constant, so these sums are made once
        moves = _on_grid(two_sum(*offset), 41, partial(tape.apply, np.rint))
        table = [part + move for part, move in zip(table, moves, strict=True)]
    head, tail = (tape.look_up(part, j) for part in table)
    # log(x) = log(1 + w) - log(r). r*a has 38 bits, so each term of `hi` is a multiple of 2^-41
    # below 2^11, and `hi` is exact.
    z, rest = r * a - 1, r * b
    hi = (head - e * _LOG_2[0]) + z
    # Absolute errors in units of 2^-78: the series is cut at w^6/6 (11) and rounded (6); the
    # shortening, `rest` and the sums cost 7, and the tables 1. STEP is 32.
    w = z + rest
    return hi, ((tail - e * _LOG_2[1]) + rest) + w * w * horner(w, (-1 / 2, 1 / 3, -1 / 4, 1 / 5))


def log(x: Pair) -> Pair:
    require_sign(x, 1)
    if x.factors:
        # The logarithm of the constant goes into the table, and the product is never formed.
        varying, fixed = x.factors
        hi, lo = _log_parts(varying, _log_parts(fixed))
        x = x._replace(error=varying.error + fixed.error + STEP)
    else:
        hi, lo = _log_parts(x)
    if x.least > LARGE_FOR_LOG:
        # Here log(x) > 0.64, so lo is small enough as it is.
        return _result((hi, lo), (x,), 0.64, 624, True, condition=2.0)
    hi, lo = fast_two_sum(hi, lo)  # costs at most 5*2^-78
    return _result((hi, lo), (x,), 0, 624, False, condition=1 + 1 / abs(hi + lo))


def log2(x: Pair) -> Pair:
    hi, lo = map(x.tape.constant, constants.LOG_2)
    return divide(log(x), exactly(hi, 0.69, 0.7, True)._replace(lo=lo, error=STEP))


@cache
def _exp_table() -> Double:
    return _on_grid(constants.powers(), 25)


def exp(x: Pair) -> Pair:
    tape = x.tape
    tape.guard(x.near, -620, 620)
    # The sum rounds to a whole number, and leaves k + 1023*SIZE in its low bits.
    shift = 1.5 * 2.0**52 + 1023 * constants.SIZE
    shifted = x.near * (constants.SIZE / constants.LOG_2[0]) + shift
    k, j = shifted - shift, shifted & (constants.SIZE - 1)
    scale = (shifted >> constants.BITS) << 52
    # exp(x) = 2^(k/SIZE)*exp(w), where w = z + rest and |w| < 2^-12.5. k has 21 bits and `unit`
    # has 31, so their product is exact. So is z: unless k is 0, it is a multiple of ulp(x.hi) that
    # is no larger than x.hi, but for a rounding that cannot take it to the next power of two.
    unit, unit_rest = (float(part) / constants.SIZE for part in _on_grid(constants.LOG_2, 31))
    z, rest = x.hi - k * unit, x.lo - k * unit_rest
    w = z + rest
    # exp(w) as a short pair a + b. The sums of low parts cost (2.1|x| + 1)uT, the series uT, and
    # the product with the table 3uT.
    a = (w + (1 + 2.0**27)) - 2.0**27
    b = ((z - (a - 1)) + rest) + w * w * horner(w, (1 / 2, 1 / 6, 1 / 24, 1 / 120))
    c, d = (tape.look_up(tape.constant(part), j) for part in _exp_table())
    parts = a * c * scale, (a * d + b * (c + d)) * scale
    return _result(parts, (x,), 2.0**-895, 2.0**895, True, condition=1 + x.size)


def require_vanishing(factor: Pair, x: Pair) -> None:
    """Leave undecided each element at which 0 < factor*exp(x) < 2^-1076 is not certain."""
    require_sign(factor, 1)
    require_sign(x, -1)
    # The factor is below 2^(bits + 1), log(2) < 0.7 and 1077*log(2) < 747.
    bits = max(math.frexp(factor.most)[1], 0)
    x.tape.guard(x.near, high=-747 - 0.7 * bits)


def power(x: Pair, y: Pair) -> Pair:
    return exp(multiply(y, log(x)))


def _choose(x: Pair, y: Pair, first: Pair, second: Pair) -> Pair:
    """`first` where x < y, else `second`. It errs only where they are within 5uT of each other."""
    return select(((x.hi - y.hi) + (x.lo - y.lo)) >> 63, first, second)


def pick(mask: Node, x: Node, y: Node) -> Node:
    """x where all bits of the mask are set, and y where none is."""
    return y ^ ((x ^ y) & mask)


def select(mask: Node, x: Pair, y: Pair) -> Pair:
    parts = pick(mask, x.hi, y.hi), pick(mask, x.lo, y.lo)
    least, most = min(x.least, y.least), max(x.most, y.most)
    return _result(parts, (x, y), least, most, x.positive and y.positive)


def _to_whole(x: Pair, rounding: np.ufunc) -> Pair:
    if not x.exact:
        # The true value is within 2^-49 of `near`, so no whole number lies between them.
        x.tape.guard(x.gain * x.error, high=2.0**-50)
        x.tape.guard(abs(x.near - x.tape.apply(np.rint, x.near)) - x.size * 2.0**-48, low=0)
    whole = exactly(x.tape.apply(rounding, x.near), 0, x.most + 1, x.positive)
    return _within(whole, 1, _RANGE)


def require_sign(x: Pair, sign: int) -> None:
    """Leave undecided each element that is not certainly of this sign; 0 allows either."""
    x.tape.guard(x.gain * x.error, high=2.0**-50)
    if sign < 0:
        x.tape.guard(x.near, high=0)
    elif sign > 0 and not x.positive:
        x.tape.guard(x.near, low=0)


def doubt(x: Pair) -> Node:
    """A bound on the absolute error of x, with STEP of its size to spare for a sum."""
    require_sign(x, 0)
    return x.size * (x.gain * (1.01 * x.error) + STEP)


def as_given(x: Pair) -> Pair:
    """The number that the parts of x add up to. Its distance from the true x is a doubt apart."""
    return x._replace(gain=x.tape.constant(1), error=STEP, factors=None)


def with_doubt(x: Pair, bound: Node) -> Pair:
    """The same parts, for a true value that is within `bound` of their sum."""
    unit = 2.0**-66  # beside this error, the STEPs of later operations hardly count
    return x._replace(gain=x.tape.apply(maximum, bound * (1.01 / unit) / x.size, 1), error=unit)


def complement(x: Pair) -> Pair:
    """1 - x. An element is left undecided unless 0 < x < 1."""
    require_sign(x, 1)
    one = x.tape.constant(1)
    if not x.exact:
        rest = subtract(exactly(one, 1, 1, True), x)
        require_sign(rest, 1)
        return rest._replace(positive=True)
    # The sum is error-free. An error of 0 would claim that `hi` alone is the value.
    hi, lo = fast_two_sum(one, -x.hi)
    x.tape.guard(hi, low=2.0**-53)
    return Pair(hi, lo, hi, one, STEP / 64, 2.0**-53, 1, True)


def rounded(x: Pair, mode: Mode) -> Node:
    """The correctly rounded value. Either test passes only if error*gain < 2^-52."""
    if x.exact:
        return x.hi
    # The extra STEP covers the rounding of lo + reach and of lo - reach.
    reach = (x.hi if x.positive else abs(x.hi)) * (x.gain * (1.02 * x.error + STEP))
    if mode == "nearest":
        # Rounding is monotone, so what lies between two ends that round alike does too.
        below = x.hi + (x.lo - reach)
        x.tape.guard((x.hi + (x.lo + reach)) - below, high=0)
        return below
    # If the true value is on the same side of `near` as v is, the next double is beyond it.
    near, rest = fast_two_sum(x.hi, x.lo)
    x.tape.guard(reach - abs(rest), high=-math.ulp(0))
    # 1.25u|near| is between 0.6 and 1.25 of the gap on either side, so the sum is a neighbour.
    step = abs(near) * (1.25 * 2.0**-53)
    result: Node = near + (step & (-rest >> 63)) if mode == "up" else near - (step & (rest >> 63))
    return result


OPERATIONS: dict[str, Callable[..., Pair]] = {
    "+": add,
    "-": subtract,
    "*": _noting_factors(multiply),
    "/": _noting_factors(divide),
    "int +": add_whole,
    "int -": lambda x, y: add_whole(x, negate(y)),
    "int *": multiply_whole,
    "^": power,
    "neg": negate,
    "abs": absolute,
    "sqrt": sqrt,
    "log": log,
    "log2": log2,
    "exp": exp,
    "min": lambda x, y: _choose(x, y, x, y),
    "max": lambda x, y: _choose(x, y, y, x),
    "ceil": lambda x: _to_whole(x, np.ceil),
    "floor": lambda x: _to_whole(x, np.floor),
}
"""By the name of an operation, or by that and the sort of its result."""
