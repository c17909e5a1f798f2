"""Rows that carry an id, gathered into one observation for each id by exact averaging."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.text import brief
from exact.selection.columns import Exact
from exact.selection.loss_blocks import LossBlock

_CELLS, _PASSES = 2**19, 32
"""The averages are made so many at a time, or more if that would take more passes."""


class ValueCodes:
    """Numbers the distinct values of some columns from 0, in the order in which they appear."""

    def __init__(self) -> None:
        self._codes: defaultdict[Hashable, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._codes)

    def codes(self, columns: Sequence[Sequence[Hashable]]) -> NDArray[np.unsignedinteger]:
        values = zip(*columns, strict=True) if columns[1:] else columns[0]
        found = np.fromiter(map(self._codes.__getitem__, values), np.uint32, len(columns[0]))
        return found.astype(np.min_scalar_type(len(self._codes)))

    def values(self) -> list[Hashable]:
        """Return the values in order. Those of several columns are joined by commas."""
        return [", ".join(map(str, x)) if isinstance(x, tuple) else x for x in self._codes]


class _Stored(NamedTuple):
    ids: NDArray[Any]
    first: Any
    """The candidate of the first column of the block: one number, or one for each row."""
    block: LossBlock


class Repeats:
    """Keeps every loss, in about as many bytes as it has digits, until all the rows are known."""

    def __init__(self, top: Exact) -> None:
        self._top = top
        self._stored: list[_Stored] = []
        self.rows = 0

    def add(self, ids: NDArray[Any], names: NDArray[Any] | None, losses: list[LossBlock]) -> None:
        """Add rows with a loss for each candidate, or with `names` for one candidate each."""
        column = 0
        self.rows += len(ids)
        for block in map(LossBlock.whole, losses):
            small = block._replace(digits=_narrowed(block.digits), slots=_narrowed(block.slots))
            self._stored.append(_Stored(ids, column if names is None else names, small))
            column += block.digits.shape[1]

    def check_complete(self, ids: ValueCodes, names: Sequence[Hashable]) -> None:
        """Refuse a long table in which some candidate lacks some id."""
        width, seen = len(names), np.zeros(min(len(ids) * len(names), self.rows + 1), bool)
        for stored in self._stored:
            cells = stored.ids.astype(np.int64) * width + stored.first
            seen[cells[cells < len(seen)]] = True
        if not seen.all():
            example, candidate = divmod(int(seen.argmin()), width)
            raise InputError(
                f"{brief(names[candidate])} has no result for the id "
                f"{brief(ids.values()[example])}, and every candidate needs every id. Add its "
                "result, or the worst possible one: to drop the id could bias the sample"
            )

    def averages(self, ids: int, width: int) -> Iterator[LossBlock]:
        """Yield the mean loss of each id and candidate, with a row for each id."""
        parts = ((x.block.base, powers) for x in self._stored for _, powers in x.block.parts())
        denominator = math.lcm(*{base ** -min(*powers, 0) for base, powers in parts})
        step = max(_CELLS // width, -(-ids // _PASSES), 1)
        for start in range(0, ids, step):
            block = self._averages(range(start, min(start + step, ids)), width, denominator)
            for at in range(0, len(block.digits), _CELLS):
                yield block._replace(digits=block.digits[at : at + _CELLS])

    def _averages(self, ids: range, width: int, denominator: int) -> LossBlock:
        counts, pieces = np.zeros(len(ids) * width, np.int64), []
        for stored in self._stored:
            if len(rows := np.flatnonzero((stored.ids >= ids.start) & (stored.ids < ids.stop))):
                first = stored.first[rows] if np.ndim(stored.first) else stored.first
                starts = (stored.ids[rows].astype(np.int64) - ids.start) * width + first
                cells = starts[:, np.newaxis] + np.arange(stored.block.digits.shape[1])
                np.add.at(counts, cells.ravel(), 1)
                pieces.append((stored.block, rows, cells.ravel()))
        common = math.lcm(*np.flatnonzero(np.bincount(counts)).tolist())
        fits = max(self._top, 1) * denominator * common < 2**63
        fits = fits and not any(block.others for block, _, _ in pieces)
        totals = np.zeros(len(counts), np.uint64 if fits else object)
        for block, rows, cells in pieces:
            np.add.at(totals, cells, _numerators(block, rows, denominator, totals.dtype).ravel())
        if common > 1:
            totals *= common // counts.astype(totals.dtype)
        return LossBlock(totals.reshape(-1, width), denominator * common, [-1])


def _numerators(block: LossBlock, rows: NDArray[Any], denominator: int, kind: Any) -> NDArray[Any]:
    """Return the losses in these increasing rows, times the denominator."""
    found: Any = 0
    slots = block.slots[rows] if np.ndim(block.slots) else block.slots
    for part, powers in block.parts():
        factors = [int(fmpq(block.base) ** power * denominator) for power in powers]
        if kind == np.uint64:  # a factor that is capped here has the digits 0
            factors = [min(factor, 2**63) for factor in factors]
        found += part[rows].astype(kind) * np.array(factors, kind)[slots]
    places = dict(zip(rows.tolist(), count(), strict=False)) if block.others else {}
    for row, column, loss in block.others:
        if row in places:
            found[places[row], column] = loss * denominator
    return np.asarray(found)


def _narrowed(numbers: Any) -> Any:
    return numbers.astype(np.min_scalar_type(numbers.max())) if np.ndim(numbers) else numbers
