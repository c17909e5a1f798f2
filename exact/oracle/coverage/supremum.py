"""The greatest miss probability over all true risks in [0, 1], enclosed. Trusted.

The ends of the intervals cut [0, 1] into cells, in each of which the same counts miss. At a cut no
more counts miss than just beside it, so the supremum is the greatest maximum over a closed cell.
A cell is split for as long as its inside may exceed the best value that has been seen.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from exact.oracle.coverage.miss_probability import DEEPEST, Approach, Floats, Intervals, enclose

_SIDES: tuple[Approach, ...] = ("above", "below")
_PARTS = 8
_CELLS = 2**16
_SPLITS = 50_000
"""Only a maximum that is flat over a long stretch uses these up. Its enclosure is then wider."""


class Worst(NamedTuple):
    """The miss probability is at least `low` at or next to `risk`, and nowhere above `high`."""

    low: float
    high: float
    risk: float
    approach: Approach


def jumps(intervals: Intervals) -> Floats:
    """The ends that lie in [0, 1], in order."""
    ends = np.concatenate(intervals)
    return np.unique(ends[(ends >= 0) & (ends <= 1)]) + 0.0  # without -0.0


def supremum(intervals: Intervals) -> Worst:
    if intervals.lower.max() <= 0 and intervals.upper.min() >= 1:
        return Worst(0.0, 0.0, 0.0, "at")
    worst = _search(intervals, 1e-28)
    return worst if worst.low > 1e-14 else _search(intervals, DEEPEST)


def _search(intervals: Intervals, depth: float) -> Worst:
    n = intervals.n
    grid = np.arange(math.isqrt(n // 2) + 1) ** 2 / n
    risks = np.unique(np.concatenate([jumps(intervals), grid, 1 - grid, [0.5]]))
    highs, best = _evaluated(intervals, risks, depth)
    splits = _SPLITS
    while True:
        ceilings = _ceilings(intervals, risks, highs)
        cells = np.flatnonzero(ceilings > max(highs.max() * (1 + 2.0**-43), depth))
        cells = cells[np.argsort(-ceilings[cells])[:splits]]
        inner = np.linspace(risks[cells], risks[cells + 1], _PARTS + 1)[1:-1]
        if not len(new := np.unique(inner[(risks[cells] < inner) & (inner < risks[cells + 1])])):
            break
        splits -= len(cells)
        more, rival = _evaluated(intervals, new, depth)
        places, best = np.searchsorted(risks, new), max(best, rival)
        highs, risks = np.insert(highs, places, more, axis=1), np.insert(risks, places, new)
    _, risk, low, approach = best
    return Worst(low, float(ceilings.max()), -risk, simplest(intervals, -risk, approach))


def simplest(intervals: Intervals, risk: float, approach: Approach) -> Approach:
    """A limit is the value at the risk itself if no interval ends there."""
    same = (intervals.missed(risk, approach) == intervals.missed(risk, "at")).all()
    return "at" if same else approach


def _evaluated(
    intervals: Intervals, risks: Floats, depth: float
) -> tuple[Floats, tuple[float, float, float, Approach]]:
    """The upper ends by side and risk, and the best point: estimate, -risk, lower end and side."""
    highs, points = np.empty((2, len(risks))), []
    for start in range(0, len(risks), _CELLS):
        part = risks[start : start + _CELLS]
        values = enclose(intervals, part, _SIDES, depth)
        values[:, 0, part == 1] = values[:, 1, part == 0] = 0  # No risk is above 1 or below 0.
        highs[:, start : start + _CELLS] = values[2]
        at, side = divmod(int(values[1].T.argmax()), 2)
        low, estimate = values[:2, side, at].tolist()
        points.append((estimate, -float(part[at]), low, _SIDES[side]))
    return highs, max(points)


def _ceilings(intervals: Intervals, risks: Floats, highs: Floats) -> Floats:
    ceilings = np.empty(len(risks) - 1)
    for start in range(0, len(ceilings), _CELLS):
        part = slice(start, start + _CELLS)
        a, b = risks[:-1][part], risks[1:][part]
        first, last = (intervals.of(k).missed(a, "above") for k in (0, intervals.n))
        ends = highs[0, :-1][part], highs[1, 1:][part]
        ceilings[part] = cell_ceilings(intervals.n, a, b, ends, first, last)
    return ceilings


def cell_ceilings(
    n: int, a: Floats, b: Floats, ends: tuple[Floats, Floats], first: Any, last: Any
) -> Floats:
    """For each cell [a, b], a bound on the probability of an event of n trials, from its `ends`.

    `first` and `last` say whether the event holds with no error, and with n errors.

    In the log-odds x, the logarithm of that probability is a convex function less n*log(1 + e^x),
    so its second derivative is at least -n*b*(1 - a). As log(y)^2 <= (y - 1)^2/y, at the share t
    of the way it lies at most bend*t*(1 - t) above its chord.
    """
    higher = np.maximum(*ends)
    with np.errstate(all="ignore"):
        bend = n / 2 * ((b - a) / a) * ((b - a) / (1 - b)) + 2.0**-60
        fall = 1 - np.minimum(*ends) / higher  # at most the fall of the chord
        excess = np.maximum(bend - fall, 0) ** 2 / (4 * bend)
        # exp(e) <= 1/(1 - e). An infinite bend gives NaN, which fails the comparison.
        ceilings = np.where(excess < 0.5, higher / (1 - excess), 1)
    # Up to 1/n the probability of each count but 0 rises, and likewise towards 1.
    rising = (n * b <= 1) & ~first
    falling = (n * (1 - a) <= 1) & ~last
    ceilings = np.where(rising | falling, higher, ceilings)
    return np.minimum(ceilings * (1 + 2.0**-46), 1)  # for the roundings above
