"""The candidates that may be the best: those that no rival beats on the same observations.

A candidate is tested against each of its rivals, by the differences of their losses. The best one
is put out only if one of its own tests errs (`best_is_plausible`). Floats choose which tests to
try, and each rejection is then certified.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exact.base import limits
from exact.base.errors import LimitError
from exact.bounds.catalogue import binomial_cdf
from exact.numbers.balls import at_precision
from exact.numbers.value import Value, as_value
from exact.selection.columns import Exact
from exact.selection.family import enclosure

_GRID = 2**16
_BUFFER = 2**11
"""Rows that are multiplied at once. Their products sum to under 2^53, so floats hold them."""
_BITS = 128


class Distances:
    """For each two candidates, the sum of the squared differences of their losses on a grid."""

    def __init__(self, width: int) -> None:
        if width > limits.PAIRED_CANDIDATES:
            most = f"{limits.PAIRED_CANDIDATES:,}"
            raise LimitError(f"a plausible set is found among at most {most} candidates")
        self._products = np.zeros((width, width), np.int64)
        self._buffer, self._filled = np.empty((_BUFFER, width)), 0

    def add(self, shares: NDArray[np.float64]) -> None:
        """Add rows of losses in [0, 1]. Each is rounded to a multiple of 1/_GRID."""
        while len(shares):
            taken, shares = np.split(shares, [_BUFFER - self._filled])
            np.rint(taken * _GRID, out=self._buffer[self._filled : self._filled + len(taken)])
            self._filled += len(taken)
            if self._filled == _BUFFER:
                self._flush()

    def squared(self) -> NDArray[np.int64]:
        """Return the matrix of the sums, in units of 1/_GRID^2."""
        self._flush()
        own = self._products.diagonal()
        return np.asarray((own[:, np.newaxis] - self._products) + (own - self._products))

    def _flush(self) -> None:
        rows, self._filled = self._buffer[: self._filled], 0
        self._products += (rows.T @ rows).astype(np.int64)


def unbeaten_by_signs(totals: Sequence[Exact], distances: Distances, level: Value) -> list[int]:
    """Return the candidates that pass each one-sided sign test. The losses are 0 or 1.

    `totals` are the sums of the losses. Where two candidates differ, the one that is no worse has
    the loss with a chance of at most 1/2, so its count of such losses is tested as a binomial.
    """
    errors, differing = np.array([*map(int, totals)]), distances.squared() // _GRID**2
    least_score = -NormalDist().inv_cdf(min(max(float(level), 1e-300), 0.5)) - 1e-6

    def beaten(candidate: int) -> bool:
        trials = differing[candidate]
        wins = (trials - (errors[candidate] - errors)) // 2
        # The p-value is at least the normal tail at this score (Zubkov and Serov, 2013).
        deviance = sum(k * np.log(2 * k.clip(1) / trials.clip(1)) for k in (wins, trials - wins))
        scores = np.sqrt(2 * np.abs(deviance))
        rivals = np.flatnonzero((2 * wins < trials) & (scores >= least_score))
        rivals = rivals[np.argsort(-scores[rivals])]
        return any(binomial_cdf(int(wins[i]), int(trials[i]), "1/2") <= level for i in rivals)

    return [candidate for candidate in range(len(totals)) if not beaten(candidate)]


def unbeaten_by_betting(
    totals: Sequence[Exact], distances: Distances, n: int, level: Value
) -> list[int]:
    """Return the candidates against which no bet wins. The losses lie in [0, 1].

    A capital of 1 is spread over a few stakes s, and each part is multiplied by 1 + s*d for each
    difference d. If the candidate is no worse, the expected capital is at most 1, so by Markov's
    inequality it reaches 1/level with a chance of at most `level`. It is bounded from below by the
    sum of the differences and the sum of their squares. Proved in: betting_level.
    """
    surprise = -float(at_precision(_BITS, lambda: enclosure(level).log()))
    # A stake below sqrt(surprise/n) is never the best one.
    halvings = max(int(math.log2(n / surprise) / 2), 1)
    stakes = np.array([7 / 8, *(2.0**-k for k in range(1, halvings + 1))])[:, np.newaxis]
    sums, squared = np.array([*map(float, totals)]), distances.squared()
    # Rounding moved each difference by under 2 steps of the grid, so their norm by under this.
    slack = 2 * (math.isqrt(n) + 1)

    def wins(gain: Value, steps: int) -> bool:
        square = ((arb(steps).sqrt() + slack) / _GRID) ** 2
        balls = map(arb, stakes.ravel().tolist())
        parts = [(s * enclosure(gain) + (s + (1 - s).log()) * square).exp() for s in balls]
        return bool(sum(parts) * enclosure(level) >= len(parts))  # true only if certain

    def beaten(candidate: int) -> bool:
        squares = ((np.sqrt(squared[candidate]) + slack) / _GRID) ** 2
        growth = stakes * (sums[candidate] - sums) + (stakes + np.log1p(-stakes)) * squares
        rival = int(np.logaddexp.reduce(growth).argmax())
        gain = as_value(totals[candidate] - totals[rival])
        return at_precision(_BITS, wins, gain, int(squared[candidate, rival]))

    return [candidate for candidate in range(len(totals)) if not beaten(candidate)]
