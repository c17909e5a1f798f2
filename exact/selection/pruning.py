"""Whole groups of candidates ruled out at once, for formulas that are costly but monotone.

A formula that moves one way with each column lies, on any group of rows, between its values at two
corners of the group's box. Only the order of the entries is used, so nothing is rounded here.
"""

import heapq
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exact.numbers.balls import ball_sign
from exact.selection.columns import Indices

_MOST_SPLITS = 2_000
"""Past this many, the candidates are too nearly level for boxes to pay."""

_WORTH_A_SPLIT = 256
"""The array path takes so many rows in about the time that the balls for one split take."""

Corner = Mapping[str, int]
"""For each column that varies, the row that its entry is taken from."""

Enclose = Callable[[Corner], arb]


class Box:
    """`keys` order the entries of `rows` so that the formula never falls as a key rises."""

    def __init__(self, rows: Indices, keys: Mapping[str, NDArray[Any]]) -> None:
        self.rows, self._keys = rows, keys
        ends = {name: (key.argmin(), key.argmax()) for name, key in keys.items()}
        self.low = {name: int(rows[least]) for name, (least, _) in ends.items()}
        self.high = {name: int(rows[most]) for name, (_, most) in ends.items()}
        self.varying = [name for name in keys if self.low[name] != self.high[name]]

    def halves(self, enclose: Enclose) -> Iterator["Box"]:
        """Cut near the median of the column that moves the formula most. Neither half is empty."""
        name = max(self.varying, key=lambda x: enclose({**self.low, x: self.high[x]}).mid())
        key = self._keys[name]
        sample = np.sort(key[:: 1 + len(key) // 64])
        below = key < (middle := sample[len(sample) // 2])
        if not below.any():
            below = key == middle
        for places in (np.flatnonzero(below), np.flatnonzero(~below)):
            keys = {name: key[places] for name, key in self._keys.items()}
            yield Box(self.rows[places], keys)


def contenders(whole: Box, enclose: Enclose) -> Indices:
    """Increasing rows among which are all those with the least value."""

    def entry(box: Box) -> tuple[arb, int, Box]:
        return enclose(box.low).lower(), int(box.rows[0]), box

    waiting, kept, splits, best = [entry(whole)], [], 0, arb("inf")
    while waiting and not waiting[0][0] > best:
        box = heapq.heappop(waiting)[2]
        if box.varying and splits < _MOST_SPLITS:
            splits += 1
            for half in box.halves(enclose):
                heapq.heappush(waiting, entry(half))
        else:
            kept.append(box.rows)
            best = min(best, enclose(dict.fromkeys(box.low, int(box.rows[0]))).upper())
    return np.sort(np.concatenate(kept))


def plain_signs(whole: Box, enclose: Enclose) -> NDArray[np.int8]:
    """For each row the sign of the formula, or 0 if the boxes do not show it."""
    signs, waiting, splits = np.zeros(len(whole.rows), np.int8), deque([whole]), 0
    while waiting:
        box = waiting.popleft()
        if ball_sign(enclose(box.low)) == 1:
            signs[box.rows] = 1
        elif ball_sign(enclose(box.high)) == -1:
            signs[box.rows] = -1
        elif box.varying and splits < _MOST_SPLITS and len(box.rows) > _WORTH_A_SPLIT:
            splits += 1
            waiting.extend(box.halves(enclose))
    return signs
