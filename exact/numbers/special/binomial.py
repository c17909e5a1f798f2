"""Balls of the binomial distribution function and of the Clopper-Pearson limits. Trusted.

The limits are solved for the log-odds x, in which the logarithm of the tail is concave, so that
Newton's method converges from anywhere.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import NormalDist

from flint import arb, ctx

from exact.base import limits
from exact.base.errors import LimitError
from exact.numbers.balls import Unsettled, at_precision
from exact.numbers.special import divergence, guesses
from exact.numbers.special.roots import HALF, ONE, ZERO, across, magnitude, rising_root
from exact.numbers.special.tails import afford, density, tail, terms_needed

_GUARD = 24
_MANY_BITS = 10_000
_NORMAL = NormalDist()


def _counts(k: arb, n: arb) -> tuple[int, int]:
    if n > limits.BINOMIAL_TRIALS:
        raise LimitError(f"a binomial quantity needs n <= {limits.BINOMIAL_TRIALS:,}")
    if not (k.is_integer() and n.is_integer() and ZERO <= k <= n and n >= ONE):
        raise Unsettled
    return int(k.fmpz()), int(n.fmpz())


def _extra_bits(n: int, scale: int) -> int:
    """What is lost in the logarithm of the density, for odds of about 2^scale."""
    log_odds = abs(scale).bit_length()
    if log_odds > limits.EXP_ARGUMENT_BITS:
        raise Unsettled
    return _GUARD + n.bit_length() + log_odds


def _is_narrow(x: arb, n: int) -> bool:
    return bool(x.is_exact() or x.rad() * (n << 16) < x * (ONE - x))


def binomial_cdf(k: arb, n: arb, p: arb) -> arb:
    counts = _counts(k, n)
    if not ZERO <= p <= ONE:
        raise Unsettled
    cdf = partial(_cdf, *counts)
    return cdf(p) if _is_narrow(p, counts[1]) else across(cdf, p)


def _cdf(k: int, n: int, p: arb) -> arb:
    if k == n or p.is_zero():
        return ONE
    if p == ONE:
        return ZERO
    bits = ctx.prec

    def compute() -> arb:
        afford(0)
        ball = (p / (ONE - p)).log()
        x = ball.mid()
        return tail(k, n, x, density(k, n, x), bits) - density(k, n, ball) * (ball - x)

    return at_precision(bits + _extra_bits(n, magnitude(p * (ONE - p))), compute)


def binomial_upper(k: arb, n: arb, alpha: arb) -> arb:
    return _limit(1, *_counts(k, n), alpha)


def binomial_lower(k: arb, n: arb, alpha: arb) -> arb:
    successes, trials = _counts(k, n)
    return _limit(-1, trials - successes, trials, alpha)


def _limit(side: int, k: int, n: int, alpha: arb) -> arb:
    """The q at which the tail is alpha, or 1 - q if `side` is negative."""
    if not ZERO < alpha < ONE:
        raise Unsettled
    if k == n:
        return ONE if side > 0 else ZERO
    bits = ctx.prec

    def solve(alpha: arb) -> arb:
        if not ZERO < alpha < ONE:
            raise Unsettled
        # The other tail at -x is 1 - alpha. The equation is steepest for the smaller one.
        if alpha > HALF:
            x = -_log_odds(n - k - 1, n, ONE - alpha, bits)
        else:
            x = _log_odds(k, n, alpha, bits)
        return ONE / (ONE + (-side * x).exp())

    # A few more bits let `tail` take the shorter sum.
    scale = magnitude(alpha * (ONE - alpha))
    precision = bits + _extra_bits(n, scale) + min(-scale, 40) + _GUARD
    if _is_narrow(alpha, 1 << 16):
        return at_precision(precision, solve, alpha)
    return at_precision(precision, across, solve, alpha)


def _log_odds(k: int, n: int, alpha: arb, bits: int) -> arb:
    afford(0)
    log_alpha, lost = alpha.log(), ctx.prec - bits
    if k == 0:  # the tail is (1 - q)^n
        log_rest = log_alpha / n
        return (-log_rest.expm1()).log() - log_rest
    guess = _guess(k, n, -log_alpha)
    if bits > _MANY_BITS:  # the last step is the dearest, so refuse it before taking the others
        count = terms_needed(k, n, float((-guess).exp()), bits)
        afford(bits if count is None else count)

    def equation(x: arb) -> tuple[arb, Callable[[arb], arb]]:
        at_x = density(k, n, x)
        value = tail(k, n, x, at_x, ctx.prec - lost + 8)

        def slope(ball: arb) -> arb:
            if ball is x:
                return at_x / value
            falling = density(k, n, ball)
            return falling / (value - falling * (ball - x))

        return log_alpha - value.log(), slope

    return rising_root(equation, guess, bits)


def _guess(k: int, n: int, surprise: arb) -> arb:
    """The density is a multiple of exp(-(n + 1)*binary_kl(mode, q)): treat it as a normal one."""
    height = float(surprise)
    if height < 700:
        level = arb((_NORMAL.inv_cdf(math.exp(-height)) ** 2 / 2 + 1e-24) / (n + 1))
    else:
        level = (arb(guesses.half_square(math, height)) if height < 1e6 else surprise) / (n + 1)
    start = divergence.guess(1 if 2 * k < n else -1, arb(min(k + 1, n - k) / (n + 1)), level)
    start += math.log((k + 1) / (n - k)) + guesses.skew(k, n)
    x = first = float(start)
    if (terms := terms_needed(k, n, math.exp(-x), 40)) is not None:
        with suppress(ArithmeticError, ValueError):  # past the range of floats
            x = guesses.refined(k, n, height, terms, x)
    return arb(x) if 0 < abs(x - first) < 2 else start
