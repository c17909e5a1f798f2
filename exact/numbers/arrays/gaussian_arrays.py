"""The normal distribution function and its inverse, in both arithmetics. Trusted.

For t >= 0 the upper tail is exp(-t^2/2)*m(t), where m(t) is the integral over s > 0 of
exp(-t*s - s^2/2)/sqrt(2*pi). The j-th derivative of m is m times a j-th moment of s. That weight is
log-concave, so the moment is at most j!*mean^j, and its mean is below min(0.8, 1/t) <= 1.8/(t + 1).

m is a Taylor series around the centre of a cell, and a cell reaches 2^-9*(t + 1) to each side. So
term j of the series, or a remainder in its place, is below 1.01*m*R^j with R = 1.81*2^-9.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from flint import arb

from exact.numbers.arrays import careful, constants, elementary, pairs
from exact.numbers.arrays.careful import ONE, Ball, add, ball, choose, divide, multiply, negate
from exact.numbers.arrays.doubles import Floats, fast_two_sum, horner, two_sum
from exact.numbers.arrays.newton import newton_step
from exact.numbers.arrays.pairs import STEP, Pair
from exact.numbers.arrays.tape import Node
from exact.numbers.special import guesses

_CUT, _CELLS, _LAST = 44, 6 * 256, 62
"""The bits of 2*(t + 1) above `_CUT` name its cell, and the cells reach past t = `_LAST`."""

_TERMS = 10
_PEAK = ball(tuple(np.array(constants.NORMAL_PEAK)[:, None]), 2.0**-104)
_MINUS_HALF = careful.exactly(np.array([-0.5]))


def _cell(bits: Any) -> tuple[Any, Any]:
    """From the bits of 2*(t + 1), the index of its cell and the same bits for its centre."""
    return (bits >> _CUT) & 2047, (bits & -(2**_CUT)) | 2 ** (_CUT - 1)


def _located(t: Floats) -> tuple[Any, Floats]:
    """The index and the centre of the cell. What lies in none is given some cell."""
    index, centre = _cell((2 * np.fmin(np.fmax(t, 0), _LAST) + 2).view(np.int64))
    return index, centre.view(np.float64) / 2 - 1


@cache
def _coefficients() -> list[Ball]:
    """From m' = t*m - 1/sqrt(2*pi). In a term of the series, a radius is below 2^-90*m."""
    place = np.arange(_CELLS)
    centres = np.ldexp(1 + (place % 256 + 0.5) / 256, place // 256) - 1

    def at_centre(j: int) -> arb:
        t = arb(centres[j])
        return (t * t / 2).exp() * (t / arb(2).sqrt()).erfc() / 2

    hi, lo = constants.table(at_centre, _CELLS)
    found, t = [negate(_PEAK), ball((hi, lo), hi * 2.0**-104)], careful.exactly(centres)
    for j in range(1, _TERMS):
        total = add(multiply(t, found[-1]), found[-2])
        found.append(divide(total, careful.exactly(np.array([j]))))
    return found[1:]


@cache
def _doubles() -> list[tuple[Floats, Floats]]:
    return [c.in_units(0)[:2] for c in _coefficients()]


def _guess(p: Floats) -> list[Floats]:
    """The t at which the tail is p <= 1/2, by Halley's method. Nothing rests on it."""
    surprise = -np.log(p)
    t = np.sqrt(2 * guesses.half_square(np, surprise))
    for terms in 4, 7:
        index, centre = _located(t)
        m = horner(t - centre, [hi.take(index) for hi, _ in _doubles()[:terms]])
        t += guesses.halley_step(surprise - t * t / 2 + np.log(m), m * math.sqrt(math.tau), -t)
    return [t]


def _quick_tail(t: Pair) -> tuple[Pair, Node, Pair]:
    """The tail at t > 0 as it is given, a bound on its absolute error, and exp(-t^2/2)."""
    tape = t.tape
    tape.guard(t.near, high=_LAST)
    index, centre = _cell(2 * t.near + 2)
    (m, m_rest), (slope, slope_rest), *others = _doubles()[:8]
    slope_head = (slope.view(np.int64) & -(2**27)).view(np.float64)
    tables = m, m_rest, slope_head, (slope - slope_head) + slope_rest, *(hi for hi, _ in others)
    c, c_rest, d, d_rest, *higher = (tape.look_up(tape.constant(x), index) for x in tables)
    gap, lost = two_sum(t.hi, 1 - centre * 0.5)
    head, rest = gap & -(2**27), lost + t.lo
    h = gap + rest
    # d*head is exact. Relative to m, the series is cut at 1.01*R^8 < 2^-65, its terms from the
    # square on cost 9u*R^2 < 2^-66, and the other low parts a few uT.
    total, carry = fast_two_sum(c, d * head)
    low = c_rest + (d * ((gap - head) + rest) + d_rest * h)
    hi, lo = fast_two_sum(total, (carry + low) + h * h * horner(h, higher))
    # A relative error in t moves m by less, since t*mean < 1.
    factor = Pair(hi, lo, hi, t.gain, t.error + STEP, 2.0**-8, 0.51, True)
    minus_half = pairs.exactly(tape.constant(-0.5), 0.5, 0.5, False)
    bell = pairs.exp(pairs.multiply(pairs.multiply(t, t), minus_half))
    tail = pairs.multiply(bell, factor)
    return pairs.as_given(tail), pairs.doubt(tail) + tail.near * 2.0**-64, bell


def _quick_cdf(x: Pair) -> Pair:
    tail, doubt, _ = _quick_tail(pairs.absolute(x))
    # The tail is at most 1/2, so taking it from 1 costs less than 2*STEP of what is left.
    chosen = pairs.select(x.near >> 63, tail, pairs.complement(tail))
    return pairs.with_doubt(chosen, doubt + 2 * STEP * chosen.near)


def _quick_quantile(p: Pair) -> Pair:
    tape, lower = p.tape, (p.near - 0.5) >> 63
    small = pairs.select(lower, p._replace(positive=True), pairs.complement(p))
    [t] = tape.call(_guess, (small.near,), 1)
    tape.guard(t, 2.0**-200, _LAST)
    tail, doubt, bell = _quick_tail(pairs.exactly(t, 2.0**-200, _LAST, True))
    # One interval Newton step. The excess costs 2u of itself and less than STEP of each side.
    run = math.sqrt(math.tau) / bell.near
    step = ((tail.hi - small.hi) + (tail.lo - small.lo)) * run
    blur = (doubt + pairs.doubt(small)) * run
    reach = abs(step) + blur
    # Within 2*reach of t, the logarithm of the density moves by at most 2*reach*(t + 1), and the
    # 2^-48 covers the error of `run`. So a small reach puts the root in that region.
    tape.guard(reach / t, high=2.0**-36)
    bend = 2.1 * reach * (t + 1) + 2.0**-48
    hi, lo = fast_two_sum(t, step)
    sign = lower & -(2**63)
    root = Pair(hi ^ sign, lo ^ sign, hi ^ sign, tape.constant(1), STEP, 2.0**-201, 64, False)
    return pairs.with_doubt(root, blur + reach * bend)


def _bell(t: Ball) -> Ball:
    return elementary.exp(multiply(multiply(t, t), _MINUS_HALF))


def _careful_tail(t: Ball) -> Ball:
    index, centre = _located(t.roughly())
    h = careful.subtract(t, careful.exactly(centre))
    *series, total = (Ball._make(part[index] for part in c) for c in _coefficients())
    for coefficient in reversed(series):
        total = add(multiply(total, h), coefficient)
    zero, (gap, _, radius) = np.zeros_like(centre), h.in_units(0)
    remainder = ball((zero, zero), series[0].hi * 2.0**-81, series[0].exponent)
    inside = np.abs(gap) + radius <= np.ldexp(1.0005, (index >> 8) - 9)
    return multiply(_bell(t), add(total, remainder)).only(inside)


def _careful_cdf(x: Ball) -> Ball:
    tail = _careful_tail(choose(x.hi < 0, negate(x), x))
    return choose(x.hi < 0, tail, careful.subtract(ONE, tail))


def _careful_quantile(p: Ball) -> Ball:
    lower = p.roughly() < 0.5
    small = choose(lower, p, careful.subtract(ONE, p))
    t = careful.exactly(*_guess(small.roughly()))
    excess = careful.subtract(small, _careful_tail(t))
    root = newton_step(t, excess, lambda x: divide(ONE, multiply(_PEAK, _bell(x))), anywhere=True)
    return choose(lower, negate(root), root)


QUICK: dict[str, Callable[..., Pair]] = {
    "normal_cdf": _quick_cdf,
    "normal_quantile": _quick_quantile,
}
CAREFUL: dict[str, Callable[..., Ball]] = {
    "normal_cdf": _careful_cdf,
    "normal_quantile": _careful_quantile,
}
"""The caller checks the domain."""
