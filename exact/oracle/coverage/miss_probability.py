"""The probability that the interval for a count k ~ Bin(n, p) misses p, enclosed. Trusted.

Only IEEE + - * / are relied on. The binomial weights come from their ratios and are divided by
their sum, so every sum has terms of one sign and its relative error can be counted in roundings.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Approach = Literal["at", "above", "below"]
"""The risk itself, or the limit towards it from one side."""

DEEPEST = 1e-250
"""Smaller probabilities are not resolved."""

_UNDERFLOW = 1e-305
"""More than all that underflow can change in a sum of weights, each of which is below 2."""

_POINTS = 192
_MISSED_IF = {
    "at": (np.greater, np.less),
    "above": (np.greater, np.less_equal),
    "below": (np.greater_equal, np.less),
}


class Intervals(NamedTuple):
    """A closed interval for each count from 0 to n. It may be empty or reach beyond [0, 1]."""

    lower: Floats
    upper: Floats

    @property
    def n(self) -> int:
        return len(self.upper) - 1

    def missed(self, risk: float | Floats, approach: Approach) -> NDArray[np.bool_]:
        too_high, too_low = _MISSED_IF[approach]
        return np.logical_or(too_high(self.lower, risk), too_low(self.upper, risk))

    def of(self, counts: int | slice | NDArray[np.intp]) -> "Intervals":
        return Intervals(self.lower[counts], self.upper[counts])


def enclose(
    intervals: Intervals, risks: Floats, approaches: Sequence[Approach], depth: float
) -> Floats:
    """For sorted risks, an array by (lower end, estimate, upper end), approach and risk.

    Weights below about `depth` are bounded instead of added up.
    """
    out = np.empty((3, len(approaches), len(risks)))
    # Above 1/2, count the successes instead: 1 - risk is then exact.
    mirrored, chances = risks > 0.5, np.minimum(risks, 1 - risks)
    bands = np.maximum(np.ceil(np.sqrt(intervals.n * chances)), 1)
    cuts = np.flatnonzero(np.diff(np.where(mirrored, -bands, bands), prepend=0, append=0)).tolist()
    with np.errstate(under="ignore"):
        for first, end in pairwise(cuts):
            band = _Band(intervals.n, int(bands[first]), depth)
            near = intervals.of(slice(None, None, -1 if mirrored[first] else 1)).of(band.counts)
            for start in range(first, end, _POINTS):
                part = slice(start, min(start + _POINTS, end))
                out[:, :, part] = band.enclose(near, risks[part], chances[part], approaches)
    return np.clip(out, 0, 1, out=out)


class _Band:
    """The chances with (index - 1)^2 <= n*chance <= index^2: two or three standard deviations.

    The weight of the count `counts.start + d` is `weights[d]*r^d`, where r is the odds of the
    chance over `odds`. With d = width*i + j, the powers for all d take two short tables.
    """

    def __init__(self, n: int, index: int, depth: float) -> None:
        top = min(index**2 / n, 0.5)
        # Any reach is sound, provided that the mode of each chance is among the counts.
        surprise = math.log(n / depth)
        reach = int(math.sqrt(2 * n * top * (1 - top) * surprise) + surprise / 2) + 2
        mode = int((n + 1) * top)
        first, last = max((index - 1) ** 2 - reach, 0), min(mode + reach, n)
        self.counts, self.odds = slice(first, last + 1), top / (1 - top)
        self.left_out = np.array([first, n - last])
        k = np.arange(first, last, dtype=float)
        ratios = (n - k) / (k + 1) * self.odds
        falling = np.cumprod(1 / ratios[: mode - first][::-1])[::-1]
        self.weights = np.concatenate([falling, [1], np.cumprod(ratios[mode - first :])])
        self.width = math.isqrt(len(self.weights)) + 1

    def enclose(
        self, near: Intervals, risks: Floats, chances: Floats, approaches: Sequence[Approach]
    ) -> Floats:
        size, width = len(self.weights), self.width
        ratio = chances / (1 - chances) / self.odds
        small = np.vander(ratio, width, increasing=True)
        large = np.vander(small[:, -1] * ratio, width, increasing=True)

        def weights_at(places: NDArray[np.intp]) -> Floats:
            powers = large[:, places // width] * small[:, places % width]
            return np.asarray(powers * self.weights[places])

        always = (near.upper < risks[0]) | (near.lower > risks[-1])
        sometimes = np.flatnonzero(~always & ((near.upper <= risks[-1]) | (near.lower >= risks[0])))
        table = np.zeros((2, width * width))
        table[0, :size], table[1, :size] = self.weights, self.weights * always
        # Not `@`: BLAS starts threads, which take ten times as long on a busy machine.
        rows = np.einsum("pj,sij->psi", small, table.reshape(2, width, width))
        total, common = np.einsum("psi,pi->sp", rows, large)
        weights, changing = weights_at(sometimes), near.of(sometimes)
        masks = (changing.missed(risks[:, None], approach) for approach in approaches)
        missed = common + np.array([np.einsum("pk,pk->p", weights, mask) for mask in masks])
        # Weights fall away from the mode, so none that is left out exceeds the one at its edge.
        rest = 2 * weights_at(np.array([0, size - 1])) @ self.left_out + _UNDERFLOW
        # For each step of d: 4 roundings in a weight, 4 in a power, 1 in a sum. There are two sums.
        error = (20 * size + 100) * 2.0**-53
        low = (missed - _UNDERFLOW) / (total + rest) * (1 - error)
        high = (missed + rest) / (total - _UNDERFLOW) * (1 + error)
        return np.array([low, missed / total, high])
