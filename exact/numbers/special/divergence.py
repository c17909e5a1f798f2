"""Balls of the binary Kullback-Leibler divergence and of its two inverses. Trusted.

The inverses are solved for y, the log-odds of q minus those of p. In that variable

    binary_kl(p, q) = log(1 + p*expm1(y)) - p*y,

which is convex, so Newton's method converges from anywhere on the side of the wanted root. An
absolute error in y is a relative one in both q and 1 - q.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flint import arb, ctx

from exact.base import limits
from exact.numbers.balls import Unsettled, at_precision
from exact.numbers.special.roots import EITHER_WAY, HALF, ONE, ZERO, across, magnitude, rising_root

_GUARD = 24
_NARROW = 40
_FAR = limits.EXP_ARGUMENT_BITS


def binary_kl(p: arb, q: arb) -> arb:
    if p.is_zero() and ZERO <= q < ONE:
        return -(-q).log1p()
    if p == ONE and ZERO < q <= ONE:
        return -q.log()
    if not (ZERO < p < ONE and ZERO < q < ONE):
        raise Unsettled
    return at_precision(ctx.prec + _GUARD, _divergence, p, q)


def _divergence(p: arb, q: arb) -> arb:
    gap = p - q
    return _weighted_log(p, q, gap) + _weighted_log(ONE - p, ONE - q, -gap)


def _weighted_log(p: arb, q: arb, gap: arb) -> arb:
    """p*log(p/q), without the cancellation in a logarithm near 1."""
    excess = gap / q
    return p * (excess.log1p() if abs(excess) < HALF else (p / q).log())


def kl_upper(risk: arb, level: arb) -> arb:
    return _inverse(1, risk, level)


def kl_lower(risk: arb, level: arb) -> arb:
    return _inverse(-1, risk, level)


def _inverse(side: int, risk: arb, level: arb) -> arb:
    if not (ZERO <= risk <= ONE and level >= ZERO):
        raise Unsettled
    if min(risk.rel_accuracy_bits(), level.rel_accuracy_bits()) > _NARROW:
        with suppress(Unsettled):
            return _narrow(side, risk, level)
    # Either inverse rises with the risk and with side*level.
    return across(lambda p, signed: _narrow(side, p, abs(signed)), risk, side * level)


def _narrow(side: int, p: arb, level: arb) -> arb:
    if level.is_zero() or p == (ONE if side > 0 else ZERO):
        return p
    if p.is_zero():
        return -(-level).expm1()
    if p == ONE:
        return (-level).exp()
    if not (ZERO < p < ONE and level > ZERO):
        raise Unsettled
    bits, rest = ctx.prec, ONE - p
    scale = magnitude(level / (p if p < HALF else rest))
    if scale < -2 * bits:
        # The divergence is at least (q - p)^2/(2*max(p, q)).
        return p + ((2 * p * level).sqrt() + 2 * level) * EITHER_WAY
    # |y| is about level/(the distance from p to the end that q moves away from).
    size = magnitude(level / (rest if side > 0 else p))
    if size > _FAR:
        # q is within exp(-level/that distance) of its end, and 2^(-2^4000) is more than that.
        return (ONE if side > 0 else ZERO) + arb((1, -(2**4000))) * EITHER_WAY
    extra = _GUARD + max(size, 0) + (scale.bit_length() if scale > 0 else -scale // 2)
    return at_precision(bits + extra, _solve, side, p, level, bits)


def _solve(side: int, p: arb, level: arb, bits: int) -> arb:
    rest = ONE - p
    # Exchanging p with 1 - p negates y. The equation cancels least at the smaller of the two.
    small, direction = (p, side) if p < HALF else (rest, -side)
    equation = partial(_rising if direction > 0 else _falling, small, level)
    distance = rising_root(equation, guess(direction, small, level), bits)
    return p / (p + rest * (-distance if side > 0 else distance).exp())


def _rising(p: arb, level: arb, y: arb) -> tuple[arb, Callable[[arb], arb]]:
    def slope(ball: arb) -> arb:
        return (ONE - p) / (ONE + ONE / (p * ball.expm1()))

    return (p * y.expm1()).log1p() - p * y - level, slope


def _falling(p: arb, level: arb, distance: arb) -> tuple[arb, Callable[[arb], arb]]:
    value, slope = _rising(p, level, -distance)
    return value, lambda ball: -slope(-ball)


def guess(side: int, p: arb, level: arb) -> arb:
    """Roughly |y| at the root on one side, for p up to about 1/2. Nothing rests on it."""
    small, height = float(p), float(level)
    if not (small > 1e-100 and 1e-100 < height < 100):
        scaled = level / (p * (ONE - p))
        root = (2 * scaled).sqrt()
        return (scaled + root).log1p() + level / (ONE - p) if side > 0 else root + level / p
    ratio = height / (small * (1 - small))
    near = math.sqrt(2 * ratio)
    if near < 1e-5:
        return arb(near * (1 - side * near * (1 - 2 * small) / 6))
    y = math.log1p(ratio + near) + height / (1 - small) if side > 0 else -near - height / small
    for _ in range(12):
        grown = small * math.expm1(y)
        step = (math.log1p(grown) - small * y - height) * (1 + grown) / (grown * (1 - small))
        y -= step
        if abs(step) < 1e-8 * abs(y):
            break
    return arb(abs(y))
