"""The whole numbers at which the oracle bound of the rate example may have a local minimum.

At scale j, j times the derivative of the bound is push/penalty - pull, where push and penalty never
fall, pull is a multiple of j^-a, and all are positive. So the values at the ends of an interval
enclose the slope on it. Intervals are cut until the sign of the slope is known on each.
"""

from collections.abc import Callable, Iterator
from functools import cache
from math import isqrt
from typing import NamedTuple

from flint import arb

from exact.base.errors import UndecidedError
from exact.numbers.balls import at_precision, ball_sign

_MOST_INTERVALS = 100_000


class SlopeTerms(NamedTuple):
    """Enclosures at one scale."""

    push: arb
    penalty: arb
    pull: arb
    bend: arb
    """At most j times the derivative of push. It never falls."""


def local_minima(terms_at: Callable[[int], SlopeTerms], a: arb, last: int) -> Iterator[int]:
    """Yield in order the scales up to `last` that are not shown to lose to a neighbour."""
    terms_at, waiting, before = cache(terms_at), [(1, last, 0)], -1
    for _ in range(_MOST_INTERVALS):
        if not waiting:
            yield from [last] * (before <= 0)
            return
        low, high, depth = waiting.pop()
        bits, ends = 128 + high.bit_length(), (terms_at(low), terms_at(high))
        crosses_once = at_precision(bits, _crosses_once, *ends, a)
        sign = at_precision(bits, _trend, *ends, crosses_once)
        if sign or high == low + 1:
            if before <= 0 <= sign:
                yield low
            before = sign
            continue
        middle = isqrt(low * high) if high > 4 * low else (low + high) // 2
        # Any cut is sound. Every third one halves the interval, in case the secants are slow.
        if crosses_once and depth % 3:
            middle = at_precision(bits, _secant, low, high, *ends) or middle
        waiting += [(middle, high, depth + 1), (low, middle, depth + 1)]
    raise UndecidedError(f"undecided: {_MOST_INTERVALS:,} intervals do not isolate the best scale")


def _crosses_once(low: SlopeTerms, high: SlopeTerms, a: arb) -> bool:
    """Whether push/(penalty*pull) surely rises on the interval, so the slope turns at most once.

    Its logarithmic derivative in log(j) is at least bend/push - push/(2*penalty^2) + a.
    """
    return bool(low.bend / high.push + a > high.push / (2 * low.penalty**2))


def _trend(low: SlopeTerms, high: SlopeTerms, crosses_once: bool) -> int:
    """Return 1 if the bound surely rises on the interval, -1 if it surely falls, and else 0."""
    for sign, near, far in ((1, low, high), (-1, high, low)):
        if ball_sign(near.push / (near if crosses_once else far).penalty - near.pull) == sign:
            return sign
    return 0


def _secant(low: int, high: int, *ends: SlopeTerms) -> int | None:
    """Guess where the slope turns, from a straight line on logarithmic axes."""
    below, above = ((end.push / (end.penalty * end.pull)).log() for end in ends)
    guess = low * (arb(high) / low) ** (below / (below - above))
    whole = guess.mid().floor().unique_fmpz() if guess.is_finite() else None
    return None if whole is None else min(max(int(whole), low + 1), high - 1)
