"""P(Bin(n, q) <= k) for 0 <= k < n, as a function of the log-odds x of q. Trusted.

The smaller tail is computed, as a multiple of the density. A short one is a truncated sum. A long
one is the incomplete beta integral, by a Taylor series whose length does not grow with n.
"""

import math
from functools import lru_cache
from itertools import count
from typing import Any

from flint import arb, ctx, fmpz

from exact.base import limits
from exact.base.errors import LimitError
from exact.numbers.balls import Unsettled, at_precision
from exact.numbers.special import guesses
from exact.numbers.special.roots import EITHER_WAY, ONE, ZERO, magnitude

_TERMS_PER_BIT = 30
_SHORT = 12
_LONG = 1_000
"""From so many bits, FLINT's integers are quicker than Python's."""


def density(k: int, n: int, x: arb) -> arb:
    """Minus the derivative of the tail: (n - k)*C(n, k)*q^(k + 1)*(1 - q)^(n - k)."""
    linear, falling = (x * (k - n), -x) if x > ZERO else (x * (k + 1), x)
    return (log_factor(k, n, ctx.prec) + linear - falling.exp().log1p() * (n + 1)).exp()


@lru_cache(maxsize=16)
def log_factor(k: int, n: int, precision: int) -> arb:
    """log((n - k)*C(n, k)), at the current precision."""
    few = min(k, n - k)
    afford(min(few, precision) // 8)  # either way takes about as long as so many terms of a sum
    if few < precision:
        return arb((n - k) * math.comb(n, few)).log()
    return arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k).lgamma()


def tail(k: int, n: int, x: arb, at_x: arb, bits: int) -> arb:
    """The tail at an exact x, where the density is `at_x`, to about so many bits."""
    # Either way is sound. The larger tail is taken only if it is short and there are bits to spare.
    if float(x) >= math.log((k + 1) / (n - k)):
        if n - k > min(k, bits) or at_x.rel_accuracy_bits() + magnitude(at_x) < bits + 4:
            return at_x * _over_density(k, n, x, bits)
        bits = ctx.prec
    return ONE - at_x * _over_density(n - k - 1, n, x.neg(exact=True), bits)


def _over_density(k: int, n: int, x: arb, bits: int) -> arb:
    odds_against = (-x).exp()
    terms = terms_needed(k, n, float(odds_against), bits)
    if terms is None:
        # The terms of the series grow to about 2^(1.3*bits) times its sum.
        return at_precision(ctx.prec + 3 * bits // 2, _integral, k, n - k - 1, x, bits)
    afford(terms)
    return _ratio_sum(k, n, odds_against, bits) * (ONE + odds_against) / (n - k)


def _ratio_sum(k: int, n: int, odds: arb, bits: int) -> arb:
    """The sum over j <= k of P(j)/P(k), where P(j - 1)/P(j) is odds*j/(n + 1 - j).

    Unless it is short, it is summed in whole multiples of 2^-places, at the midpoint of the odds.
    """
    if k <= _SHORT:
        ball = ONE
        for j in range(1, k + 1):
            ball = ball * odds * j / (n + 1 - j) + ONE
        return ball
    # The ratios fall with j, so a geometric series bounds the terms from any one on.
    if (accuracy := min(odds.rel_accuracy_bits(), ctx.prec)) < 20 + k.bit_length():
        if not (first := odds.abs_upper() * k / (n - k + 1)) < ONE:
            raise Unsettled
        return ONE.union(ONE / (ONE - first))
    places, whole = bits + 2 * k.bit_length() + 8, int if bits < _LONG else fmpz
    mantissa, exponent = odds.mid().man_exp()
    factor: Any = whole(mantissa << exponent if exponent > 0 else mantissa)
    # Past that shift, the first term is 0 either way.
    shift = min(max(-int(exponent), 0), factor.bit_length() + places + 64)
    term = total = whole(1) << places
    negligible, below = term >> bits + k.bit_length() // 2 + 2, n - k
    for below, above in zip(range(n - k + 1, n + 1), count(factor * k, -factor)):
        term = (term * above >> shift) // below
        total += term
        if term < negligible:
            break
    # A term is at least the lesser of the first and any later one. So each floor costs a later term
    # at most one unit, or that share of itself if it is above 1.
    terms = below - (n - k)
    error = terms * (terms + (total >> places) + 1)
    # The factor covers the radius of the odds and the roundings.
    if (ratio := float(odds) * (n - below) / (below + 1) * (1 + 2.0**-18)) >= 1:
        raise Unsettled
    if below < n:
        error += (term + terms) * math.ceil(1 / (1 - ratio))
    # A term holds at most `terms` factors of the odds, and (1 + d)^c < 1 + 2*c*d if c*d < 1.
    error += (2 * terms * (total + error) >> accuracy) + 1
    return arb((total, -places), (error, -places))


def terms_needed(k: int, n: int, odds_against: float, bits: int) -> int | None:
    """About how many terms count, or None if the integral is quicker. Nothing rests on it."""
    if k <= 24 or odds_against < 1e-250:
        return min(k, max(24, bits // 800 + 1))
    terms = min(k, int(guesses.terms(math, k + 1, n - k, odds_against, bits)))
    return terms if terms <= _TERMS_PER_BIT * bits else None


def _integral(k: int, m: int, x: arb, bits: int) -> arb:
    """The integral of t^k*(1 - t)^m from q to 1, over q^(k + 1)*(1 - q)^(m + 1).

    With t = q + h*q*(1 - q)*u, that is h times the integral of g(u) = (1 + a*u)^k*(1 - b*u)^m.
    """
    q, rest = ONE / (ONE + (-x).exp()), ONE / (ONE + x.exp())
    # Any h is sound. This one makes g(1) about 2^-bits.
    drift, spread, fall = m * q - k * rest, k * rest * rest + m * q * q, 0.8 * bits
    h = (2 * fall / (drift + (drift * drift + 2 * fall * spread).sqrt())).mid()
    a, b, s = h * rest, h * q, h * drift
    decay = m * b / (ONE - b) - k * a / (ONE + a)
    if not (h > ZERO and 2 * a < ONE and 2 * b < ONE and decay > ZERO):
        raise Unsettled
    # g is log-concave, so beyond u = 1 it lies under the exponential that touches it there.
    beyond = (k * a.log1p() + m * (-b).log1p()).exp() / decay
    # |log(1 + z) - z| <= |z|^2/(2*(1 - |z|)) gives |g| <= exp(height) on |u| = 2. By Cauchy's
    # estimate, the coefficients from `terms` on add up to at most exp(height)*2^(1 - terms).
    height = 2 * (abs(s) + k * a * a / (ONE - 2 * a) + m * b * b / (ONE - 2 * b))
    terms = int(1.45 * float(height)) + bits + 8
    afford(terms)
    # Compare coefficients in (1 + a*u)*(1 - b*u)*g' = -(s + (k + m)*a*b*u)*g.
    skew, product = b - a, a * b
    first, second = -s, -product * (k + m + 1)
    before, coefficient, total = ZERO, ONE, ZERO
    for j in range(1, terms + 1):
        total += coefficient / j
        before, coefficient = coefficient, (first * coefficient + second * before) / j
        first, second = first + skew, second + product
    return h * (total + (beyond + height.exp() * arb((1, 1 - terms))) * EITHER_WAY)


def afford(terms: int) -> None:
    """Refuse so many terms at the current precision, if that is past a limit."""
    if ctx.prec > limits.BINOMIAL_BITS:
        raise LimitError(
            f"a binomial tail may have {limits.BINOMIAL_BITS:,} bits; ask for fewer digits"
        )
    if terms * ctx.prec > limits.BINOMIAL_WORK:
        raise LimitError(
            f"this binomial tail needs {terms:,} terms of {ctx.prec:,} bits, and their product may "
            f"be {limits.BINOMIAL_WORK:,}; ask for fewer digits"
        )
