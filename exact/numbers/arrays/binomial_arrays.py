"""The binomial distribution function and its limits, in the careful arithmetic. Trusted.

As for one value, the smaller tail is the density times a truncated sum. Nothing is known of an
element whose sum is long, since the scalar path has a quicker way.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from exact.numbers.arrays import constants
from exact.numbers.arrays.binomial_sums import guess_log_odds, lengths
from exact.numbers.arrays.careful import (
    ONE,
    STEP,
    ZERO,
    Ball,
    add,
    ball,
    choose,
    divide,
    exactly,
    multiply,
    negate,
    subtract,
)
from exact.numbers.arrays.doubles import Flags, Floats, plus, times, two_product
from exact.numbers.arrays.elementary import exp, log
from exact.numbers.arrays.newton import newton_step

_LOG_ROOT_TAU = ball(tuple(np.array(constants.LOG_ROOT_TAU)[:, None]), STEP / 16)
_STRIDE = 8


def _counts(k: Ball, n: Ball, x: Ball) -> tuple[Floats, Floats, Flags]:
    """k and n as doubles, and where that is exact. Elsewhere they are 0 and 1."""
    (a, b, r), (c, d, s) = k.in_units(0), n.in_units(0)
    known = (b == 0) & (r == 0) & (d == 0) & (s == 0) & (x.radius >= 0)
    # Below 2^49, the sums and small multiples of counts in this module are exact.
    known &= (a == np.rint(a)) & (c == np.rint(c)) & (a >= 0) & (a <= c) & (c >= 1) & (c < 2.0**49)
    return np.where(known, a, 0), np.where(known, c, 1), known


def _log_factorial(x: Floats) -> Ball:
    index = np.minimum(x, constants.SIZE).astype(np.int64)
    hi, lo = (part[index] for part in constants.log_factorials())
    small = ball((hi, lo), hi * (STEP / 16))
    if x.max() <= constants.SIZE:
        return small
    # Stirling's series is off by less than the first term left out. For x > 2^11 that is
    # 1/(1680*x^7) < 2^-46|rest|, and the roundings in `rest` cost 7u|rest|.
    rest = (1 / (1260 * x * x) - 1 / 360) / (x * x * x)
    whole = exactly(x)
    series = add(divide(ONE, exactly(12 * x)), ball((rest, 0 * x), np.abs(rest) * 2.0**-45))
    large = subtract(multiply(exactly(x + 0.5), log(whole)), whole)
    return choose(x <= constants.SIZE, small, add(large, add(series, _LOG_ROOT_TAU)))


def _log_factor(k: Floats, n: Floats) -> Ball:
    """log((n - k)*C(n, k)), for k < n."""
    return subtract(_log_factorial(n), add(_log_factorial(k), _log_factorial(n - k - 1)))


def _density(log_factor: Ball, k: Floats, n: Floats, q: Ball, rest: Ball) -> Ball:
    """Minus q*rest times the derivative in q of P(Bin(n, q) <= k), where `rest` is 1 - q."""
    powers = add(multiply(exactly(k + 1), log(q)), multiply(exactly(n - k), log(rest)))
    return exp(add(log_factor, powers))


def _ratio_sum(k: Floats, n: Floats, odds: Ball, wanted: Flags) -> Ball:
    """The sum over j <= k of P(j)/P(k). P(j - 1)/P(j) is odds*j/(n + 1 - j) and falls with j."""
    hi, lo, radius = odds.in_units(0)
    drift = radius / hi
    # So every ratio is below 1: nothing overflows, and an underflow is nothing beside the sum.
    wanted = wanted & (hi > 0) & (drift < 2.0**-50) & (hi * k < (n + 1 - k) * (1 - 2.0**-30))
    places = np.flatnonzero(wanted & (lengths(k + 1, n - k, np.where(wanted, hi, np.nan), 86) > 0))
    found = np.full((3, len(k)), np.nan)
    one, zero = np.ones_like(hi), np.zeros_like(hi)
    state = np.array([k, n + 1 - k, hi, lo, one, zero, one, zero])[:, places]
    count = 0
    while len(places):
        above, below, hi, lo = state[:4]
        term, total = (state[4], state[5]), (state[6], state[7])
        for _ in range(_STRIDE):
            # The remainder of a rounded quotient is exact, so the fraction is good to u^2. With
            # two products and a sum of positive numbers a term costs 24u^2, less than STEP.
            fraction = above / below
            product, lost = two_product(fraction, below)
            term = times(term, times((hi, lo), (fraction, ((above - product) - lost) / below)))
            total = plus(total, term)
            above, below = above - 1, below + 1  # past j = 0, each term is exactly 0
        count += _STRIDE
        # A geometric series bounds the terms left out. Its ratio is below 1 - 2^-31 and is good to
        # 2^-49, so the 2 covers every error in the bound.
        left_out = 2 * np.abs(term[0]) / (1 - hi * np.maximum(above, 0) / below)
        done = left_out < 2.0**-86
        # A term holds at most `count` factors of the odds, and (1 + d)^c < 1 + 2*c*d if c*d < 1.
        error = total[0] * count * (STEP + 2 * drift[places]) + left_out
        found[:, places[done]] = np.array([*total, error])[:, done]
        state, places = np.array([above, below, hi, lo, *term, *total])[:, ~done], places[~done]
    return ball((found[0], found[1]), found[2])


def _tail(k: Floats, n: Floats, q: Ball, rest: Ball, density: Ball, wanted: Flags) -> Ball:
    """P(Bin(n, q) <= k) for k < n and 0 < q < 1."""
    # Either way is sound: the other tail is P(Bin(n, rest) <= n - k - 1), with the same density.
    flip = q.roughly() * (n - k) < rest.roughly() * (k + 1)
    k, q, rest = np.where(flip, n - k - 1, k), choose(flip, rest, q), choose(flip, q, rest)
    mass = divide(density, multiply(exactly(n - k), q))
    tail = multiply(mass, _ratio_sum(k, n, divide(rest, q), wanted))
    return choose(flip, subtract(ONE, tail), tail)


def _cdf(successes: Ball, trials: Ball, p: Ball) -> Ball:
    k, n, known = _counts(successes, trials, p)
    certain, rest = (k == n) | p.is_zero(), subtract(ONE, p)
    k = np.minimum(k, n - 1)
    tail = _tail(k, n, p, rest, _density(_log_factor(k, n), k, n, p, rest), known & ~certain)
    return choose(certain, ONE, choose(rest.is_zero(), ZERO, tail)).only(known)


def _limit(side: int, successes: Ball, trials: Ball, alpha: Ball) -> Ball:
    """The upper limit, or if `side` is negative the lower: 1 minus the upper limit of n - k."""
    k, n, known = _counts(successes, trials, alpha)
    k = k if side > 0 else n - k
    at_end, k = k == n, np.minimum(k, n - 1)
    log_factor = _log_factor(k, n)
    x = guess_log_odds(50, k + 1, n - k, alpha.roughly())
    guess = exactly(1 / (1 + np.exp(-side * x)))

    def sides(limit: Ball) -> tuple[Ball, Ball]:
        return (limit, subtract(ONE, limit)) if side > 0 else (subtract(ONE, limit), limit)

    def run(limit: Ball) -> Ball:
        at_limit = density if limit is guess else _density(log_factor, k, n, *sides(limit))
        found = divide(multiply(*sides(limit)), at_limit)
        return negate(found) if side > 0 else found

    density = _density(log_factor, k, n, *sides(guess))
    tail = _tail(k, n, *sides(guess), density, known & ~at_end)
    # The tail is strictly monotone, so any root is the limit.
    root = newton_step(guess, subtract(tail, alpha), run)
    return choose(at_end, ONE if side > 0 else ZERO, root).only(known)


CAREFUL: dict[str, Callable[..., Ball]] = {
    "binomial_cdf": _cdf,
    "binomial_upper": partial(_limit, 1),
    "binomial_lower": partial(_limit, -1),
}
"""The caller checks the domain."""
