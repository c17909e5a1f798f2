"""A binomial tail in units of its largest term, summed over a block of elements. Trusted.

With a = k + 1 and b = n - k, the sum over j <= k of P(j)/P(k) is S(0), where
S(j) = 1 + r(j)*S(j + 1) and r(j) = odds*(k - j)/(b + 1 + j). The ratios fall with j, and so does S.
So if each step errs by e, relatively, then S(0) errs by at most e*S(0), relatively. A relative
error e in the odds does no more. At j = k the ratio is exactly 0, which wipes out any steps beyond.

Elements are sorted by the length of their sums, so that each step works on one slice in place.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from exact.numbers.arrays import constants
from exact.numbers.arrays.divergence_arrays import drop
from exact.numbers.arrays.doubles import Floats
from exact.numbers.special import guesses

_WORTH_A_TERM = 64
"""One more term for fewer elements than this takes longer than it would on the scalar path."""

_HEAD = -(2**27)
"""The mask that keeps the first 26 bits of a double."""


def lengths(a: Floats, b: Floats, odds: Floats, bits: int) -> Floats:
    """About how many terms give so many bits; NaN where that is too many. Nothing rests on it."""
    needed: Floats = guesses.terms(np, a, b, odds, bits)
    needed[~(needed >= 3)] = np.nan
    if not needed.max() <= 64:
        place = max(len(a) - _WORTH_A_TERM, 0)
        shared = np.partition(np.nan_to_num(needed), place)[place]
        needed[needed > np.clip(1.25 * shared, 64, max(64, 2 * len(a)))] = np.nan
    return needed


def _steps(counts: Any, *arrays: Floats) -> Iterator[list[Floats]]:
    """For each step, the end of each array that takes it. The counts are in rising order."""
    for start in np.searchsorted(counts, np.arange(counts[-1], 0, -1)).tolist():
        yield [x[start:] for x in arrays]


def ratio_sum(
    bits: int, share: float, a: Floats, b: Floats, hi: Floats, lo: Floats
) -> tuple[Floats, Floats, Floats]:
    """S(0) at the odds hi + lo as a short pair, and a bound on the error that its STEPs leave out.

    `hi` has 26 bits, and a and b are whole and at most 2^25. The first terms, a `share` of all, are
    summed in pairs at a cost of STEP/2 each, and the rest in doubles. With no share, any counts and
    odds will do. The bound is NaN where the sum is too long.
    """
    needed = lengths(a, b, hi + lo, bits)
    count = np.nan_to_num(needed).clip(0, 2**15 - 1).astype(np.int16)
    order = count.argsort(kind="stable")
    count = count[order].astype(np.float64)
    head = np.ceil(count * share)
    above, below, hi, lo = a[order] - 1 - count, b[order] + 1 + count, hi[order], lo[order]
    odds = hi + lo
    # A geometric series bounds what is left out. Its ratio is good to 3u, which the 2 covers.
    last = odds * np.maximum(above, 0) / below
    left_out = np.where(last < 1 - 2.0**-30, 2 / (1 - last), np.nan)
    total, weight, work = np.ones_like(hi), np.ones_like(hi), np.empty((5, len(hi)))
    for i, j, w, s, t, r in _steps(count - head, above, below, odds, total, left_out, work[0]):
        i += 1
        j -= 1
        np.divide(i, j, r)
        r *= w
        t *= r
        s *= r
        s += 1
    # Each of those steps cost 5u, with the rounding of the odds.
    error = np.abs(left_out) + 6 * 2.0**-53 * total * total
    short = (total.view(np.int64) & _HEAD).view(np.float64)
    rest = total - short
    state = above, below, hi, lo, total, short, rest, weight, *work
    for i, j, wh, wl, s, sh, sl, t, r, rh, rl, x, y in _steps(head, *state):
        i += 1
        j -= 1
        # The ratio as rh + rl. Both products with a head are exact, and so is their difference.
        # In units of uT, the low product costs 1/3, and the sum and the quotient 1/4 each.
        np.multiply(i, wh, x)
        np.multiply(i, wl, y)
        np.add(x, y, r)
        r /= j
        t *= r
        np.bitwise_and(r.view(np.int64), _HEAD, rh.view(np.int64))
        x -= np.multiply(rh, j, rl)
        x += y
        np.divide(x, j, rl)
        # Its product with S as x + rl, where x is exact. The low part costs 3/2.
        np.multiply(rh, sh, x)
        rl *= s
        rl += np.multiply(rh, sl, y)
        # Adding 1. The difference from the new head is exact, and the two sums after it cost 1.
        np.add(x, rl, s)
        s += 1
        np.bitwise_and(s.view(np.int64), _HEAD, sh.view(np.int64))
        np.subtract(1, sh, sl)
        sl += x
        sl += rl
    found = np.empty((3, len(hi)))
    found[0, order], found[1, order], found[2, order] = short, rest, 1.01 * np.abs(weight) * error
    found[2, np.isnan(needed)] = np.nan
    return found[0], found[1], found[2]


def stirling_error(x: Floats) -> tuple[Floats, Floats]:
    """log(gamma(x)) less Stirling's formula for a whole x >= 1, as two doubles within 2^-66."""
    small = x <= constants.SIZE
    place = np.where(small, x, 0).astype(np.int64)
    hi, lo = (part.take(place, mode="clip") for part in constants.stirling_errors())
    if not small.all():
        # The series is off by less than 1/(1680*x^7), and the first term, below 2^-14, by u of it.
        hi = np.where(small, hi, 1 / (12 * x))
        lo = np.where(small, lo, (1 / (1260 * x * x) - 1 / 360) / (x * x * x))
    return hi, lo


def guess_log_odds(bits: int, a: Floats, b: Floats, alpha: Floats) -> Floats:
    """The log-odds at which the tail is alpha, to about so many bits. Nothing rests on it."""
    flip = alpha > 0.5
    a, b, n = np.where(flip, b, a), np.where(flip, a, b), a + b
    surprise = -np.log(np.minimum(alpha, 1 - alpha))
    t = drop(b / n, a / n, guesses.half_square(np, surprise) / n)
    x = np.log(a / b - np.expm1(-t)) + t + guesses.skew(a - 1, n - 1)
    scale = surprise + np.log(a / (2 * np.pi * b * n)) / 2
    scale += stirling_error(n)[0] - stirling_error(a)[0] - stirling_error(b)[0]
    rows: Any = slice(None)
    for _ in range(4):
        i, j, odds = a[rows], b[rows], np.exp(-x[rows])
        hi, lo, error = ratio_sum(bits, 0, i, j, odds, 0 * odds)
        span, mode = (hi + lo + 0 * error) * (1 + odds), (i + j) / (1 + odds)
        excess = scale[rows] + i * np.log(mode / i) + j * np.log(mode * odds / j) + np.log(span)
        x[rows] += guesses.halley_step(excess, span / j, i - mode)
        # Halley's method cubes the error.
        rows = np.arange(len(x))[rows][np.abs(excess) > 2.0 ** (1.5 - bits / 3)]
        if not len(rows):
            break
    log_odds: Floats = np.where(flip, -x, x)
    return log_odds
