"""The probability that a bound misses at some sample size of one stream, enclosed. Trusted.

The intervals are those for k = 0, ..., m at m = 1, ..., n in turn. A stream is a path through these
pairs, and its probability is carried forward until it meets a pair that misses. Only IEEE + - * are
relied on, and every sum has terms of one sign.
"""

import math
from typing import Any

import numpy as np

from exact.oracle.coverage.miss_probability import DEEPEST, Approach, Floats, Intervals
from exact.oracle.coverage.supremum import Worst, cell_ceilings, jumps, simplest

_TOGETHER = 256
"""Risks that are carried forward at once."""

_FIRST_CELLS, _SPLIT_AT_ONCE, _TRIED = 128, 128, 4
_SETTLED_WORK, _UNSETTLED_WORK = 2 * 10**7, 5 * 10**8
"""Cells times n^1.5 that may be spent on more digits, and on a verdict that is still open."""


def first_place(m: Any) -> Any:
    """Where the intervals for the sample size m start."""
    return m * (m + 1) // 2 - 1


def extreme_places(n: int) -> tuple[Any, Any]:
    """Those of k = 0, and those of k = m."""
    sizes = np.arange(1, n + 1)
    return first_place(sizes), first_place(sizes) + sizes


def counts_at(places: Any) -> list[tuple[int, int]]:
    """The k and the m at each place. The root is exact where it is whole."""
    sizes = (np.sqrt(8 * places + 9).astype(int) - 1) // 2
    return list(zip((places - first_place(sizes)).tolist(), sizes.tolist(), strict=True))


def _longest(intervals: Intervals) -> int:
    return counts_at(np.array([len(intervals.upper) - 1]))[0][1]


def enclose(intervals: Intervals, risks: Floats, approach: Approach, depth: float) -> Floats:
    """For sorted risks, an array by (lower end, estimate, upper end) and risk."""
    floor = np.nextafter(risks, 2) if approach == "above" else risks
    ceiling = np.nextafter(risks, -1) if approach == "below" else risks
    return _chances(intervals, risks, floor, ceiling, depth)


def _chances(
    intervals: Intervals, risks: Floats, floor: Floats, ceiling: Floats, depth: float
) -> Floats:
    """At each risk, the chance to meet an upper end below `floor` or a lower end above `ceiling`.

    Counts at the edge with a probability below `depth` are dropped, and added to the upper end.
    """
    n, (met, dropped) = _longest(intervals), np.zeros((2, len(risks)))
    with np.errstate(under="ignore"):
        for start in range(0, len(risks), _TOGETHER):
            part = slice(start, start + _TOGETHER)
            met[part], dropped[part] = _carry(
                intervals, n, risks[part], floor[part], ceiling[part], depth
            )
    # A step rounds 1 - risk, a product and a sum. A total has at most 2*n further roundings.
    error, underflow = (6 * n + 20) * 2.0**-53, 1e-300
    low, high = (met - underflow) * (1 - error), (met + dropped + underflow) * (1 + error)
    return np.clip([low, met, high], 0, 1)


def _carry(
    intervals: Intervals, n: int, risks: Floats, floor: Floats, ceiling: Floats, depth: float
) -> tuple[Floats, Floats]:
    chances = np.zeros((n + 1, len(risks)))
    chances[0], first, end = 1, 0, 1
    met, dropped = np.zeros((2, len(risks)))
    right, highest, lowest = 1 - risks, floor.max(), ceiling.min()
    for m in range(1, n + 1):
        erring = chances[first:end] * risks
        chances[first:end] *= right
        end += 1
        chances[first + 1 : end] += erring
        live = chances[first:end]
        lower, upper = intervals.of(slice(first_place(m) + first, first_place(m) + end))
        if len(rows := np.flatnonzero((upper < highest) | (lower > lowest))):
            missing = (upper[rows, None] < floor) | (lower[rows, None] > ceiling)
            met += (live[rows] * missing).sum(axis=0)
            live[rows] *= ~missing
        if m % 8 == 0:
            if not len(kept := np.flatnonzero(live.max(axis=1) >= depth)):
                return met, dropped + live.sum(axis=0)
            for edge in (live[: kept[0]], live[kept[-1] + 1 :]):
                dropped += edge.sum(axis=0)
                edge[:] = 0
            first, end = first + kept[0], first + kept[-1] + 1
    return met, dropped


def supremum(intervals: Intervals, allowed: float) -> Worst:
    """The greatest miss probability over all true risks, at least so as to compare it to `allowed`.

    Every pair that misses some risk in a cell [a, b] has an upper end below b or a lower one above
    a. To meet such a pair is an event of n trials, so `cell_ceilings` bounds it throughout the
    cell. The cells with the highest ceilings are split, at an end of an interval if they hold one.
    """
    if intervals.lower.max() <= 0 and intervals.upper.min() >= 1:
        return Worst(0.0, 0.0, 0.0, "at")
    n, cuts, depth = _longest(intervals), jumps(intervals), max(allowed * 1e-18, DEEPEST)
    # The standard deviation is even in the angle.
    grid = np.sin(np.linspace(0, math.pi / 2, _FIRST_CELLS + 1)[1:-1]) ** 2
    new = np.array([[0, *grid], [*grid, 1]])
    cells, best, work = np.empty((3, 0)), Worst(0.0, 1.0, 0.0, "at"), 0.0
    while new.size:
        ceilings = _ceilings(intervals, n, new[0], new[1], depth)
        highest = new[:, np.sort(np.argsort(-ceilings)[:_TRIED])]
        best = max(
            best,
            _best_at_ends(intervals, highest[0], highest[1], depth),
            key=lambda worst: worst.low,
        )
        cells = np.hstack([cells, [*new, ceilings]])
        work += max(new.shape[1], _SPLIT_AT_ONCE) * max(n, 50) ** 1.5
        a, b, ceilings = cells
        settled = not best.low <= allowed < ceilings.max()
        if work > (_SETTLED_WORK if settled else _UNSETTLED_WORK):
            break
        middles = _middles(cuts, a, b)
        goal = max(best.low * (1 + 1e-10), n * n * depth) if settled else allowed
        open_cells = np.flatnonzero((ceilings > goal) & (a < middles) & (middles < b))
        split = open_cells[np.argsort(-ceilings[open_cells])[:_SPLIT_AT_ONCE]]
        new = np.sort([[*a[split], *middles[split]], [*middles[split], *b[split]]])
        cells = np.delete(cells, split, axis=1)
    return best._replace(high=float(cells[2].max()))


def _ceilings(intervals: Intervals, n: int, a: Floats, b: Floats, depth: float) -> Floats:
    ends = np.stack([a, b], axis=1).ravel()
    highs = _chances(intervals, ends, b.repeat(2), a.repeat(2), depth)[2]
    first, last = (
        (intervals.upper[places].min() < b) | (intervals.lower[places].max() > a)
        for places in extreme_places(n)
    )
    return cell_ceilings(n, a, b, (highs[::2], highs[1::2]), first, last)


def _best_at_ends(intervals: Intervals, a: Floats, b: Floats, depth: float) -> Worst:
    """The greatest miss probability just above an `a` or just below a `b`."""
    floor, ceiling = np.append(np.nextafter(a, 2), b), np.append(a, np.nextafter(b, -1))
    lows = _chances(intervals, risks := np.append(a, b), floor, ceiling, depth)[0]
    at = int(lows.argmax())
    risk = float(risks[at])
    approach: Approach = "above" if at < len(a) else "below"
    return Worst(float(lows[at]), 1.0, risk, simplest(intervals, risk, approach))


def _middles(cuts: Floats, a: Floats, b: Floats) -> Floats:
    """In each cell the middle one of the cuts inside, or failing any, the midpoint."""
    first, end = np.searchsorted(cuts, a, "right"), np.searchsorted(cuts, b, "left")
    return np.where(first < end, np.append(cuts, 1)[(first + end) // 2], (a + b) / 2)
