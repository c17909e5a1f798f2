"""Exact means and variances of columns of losses, added up a block at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.selection.columns import BLOCK
from exact.selection.loss_blocks import TAIL_DIGITS, LossBlock, LossRange, Words
from exact.selection.plausible import Distances

_LIMB = 22
_ROWS = 2**19
"""A product of two limbs is below 2^44, so twice this many of them add up in 64 bits."""
_SLICE = 53 - (BLOCK - 1).bit_length()
"""A block's whole numbers of so many bits add up in floats without rounding."""


class _SumUnit(NamedTuple):
    """2^shift*base^power, in the sum of the losses (degree 1) or of their squares."""

    degree: int
    shift: int
    base: int
    power: int
    kind: int = 0
    """Keeps apart terms of the same unit, so that a row adds at most one to each total."""


class LossTally:
    """Running sums for `width` candidates: of losses, and if asked of `squares` and of `pairs`."""

    def __init__(
        self, width: int, allowed: LossRange, *, squares: bool = False, pairs: bool = False
    ) -> None:
        self.allowed, self.n = allowed, 0
        self.only_ends = True
        """Whether each loss so far is 0 or the greatest allowed."""
        self.distances = Distances(width) if pairs else None
        self._squares = squares
        self._sums = {degree: [fmpq(0)] * width for degree in (1, 2)}
        self._pending: dict[tuple[_SumUnit, int, int], Words] = {}
        self._pending_rows = 0

    def means(self) -> list[fmpq]:
        self._flush()
        return [total / self.n for total in self._sums[1]]

    def variances(self) -> list[fmpq] | None:
        """The unbiased variances, if squares were summed."""
        if not self._squares:
            return None
        if self.n < 2:
            raise InputError("the bernstein bound needs at least 2 observations")
        pairs = zip(self.means(), self._sums[2], strict=True)
        return [(squares - self.n * mean**2) / (self.n - 1) for mean, squares in pairs]

    def add(self, blocks: Sequence[LossBlock]) -> None:
        """Add at most 2^19 observations, whose losses are in blocks that stand side by side."""
        rows, column = len(blocks[0].digits), 0
        if self._pending_rows > _ROWS:
            self._flush()
        self._pending_rows += rows
        self.n += rows
        for block in blocks:
            self.only_ends = self.only_ends and self.allowed.only_ends(block)
            if block.digits.dtype == object:
                self._add_objects(block, column)
            elif not self._add_sliced(block.digits, column):
                self._add_digits(block.whole(), column)
            for _, place, loss in block.others:
                self._sums[1][column + place] += loss
                self._sums[2][column + place] += loss**2 if self._squares else 0
            column += block.digits.shape[1]
        if self.distances:
            self.distances.add(np.hstack([block.shares(self.allowed.top) for block in blocks]))

    def _add_objects(self, block: LossBlock, column: int) -> None:
        unit = fmpq(block.base) ** block.powers[0]
        for place, digits in enumerate(block.digits.T, column):
            self._sums[1][place] += unit * digits.sum()
            self._sums[2][place] += unit**2 * digits.dot(digits) if self._squares else 0

    def _add_digits(self, block: LossBlock, column: int) -> None:
        width = block.digits.shape[1]
        bins = (block.slots * width + np.arange(width)).ravel()
        for kind, (degree, shift, drop, terms) in enumerate(self._terms(block)):
            if len(block.powers) == 1:
                totals = np.einsum("ij->j", terms)[np.newaxis]
            else:
                totals = np.zeros((len(block.powers), width), np.uint64)
                np.add.at(totals.ravel(), bins, terms.ravel())
            for power, total in zip(block.powers, totals, strict=True):
                unit = _SumUnit(degree, shift, block.base, degree * power - drop, kind)
                self._hold(total, column, unit)

    def _terms(self, block: LossBlock) -> Iterator[tuple[int, int, int, Words]]:
        """Arrays that, each times 2^shift/base^drop, add up to the numbers or to their squares."""
        limbs: list[tuple[int, int, Words]] = []
        for place, part in enumerate((block.digits, *block.tails)):
            shifts = range(0, int(part.max()).bit_length(), _LIMB)
            for shift in shifts:
                limb = part >> shift & 2**_LIMB - 1 if shifts[1:] else part
                limbs.append((shift, drop := place * TAIL_DIGITS, limb))
                yield 1, shift, drop, limb
                for its_shift, its_drop, other in limbs if self._squares else ():
                    yield 2, shift + its_shift + (other is not limb), drop + its_drop, limb * other

    def _add_sliced(self, floats: NDArray[Any], column: int) -> bool:
        """The quick way to the sums alone of floats, `_SLICE` bits at a time. False if not apt."""
        if self._squares or floats.dtype.kind != "f" or len(floats) > BLOCK:
            return False
        if (power := int(floats.max()).bit_length() - _SLICE) > 0:
            return False
        # Scaling up by a power of two is exact, and so is taking away the whole part.
        rest = floats * 2.0**-power
        while True:
            whole = np.floor(rest)
            self._hold(
                np.einsum("ij->j", whole).astype(np.uint64), column, _SumUnit(1, 0, 2, power)
            )
            rest -= whole
            if not rest.max():
                return True
            rest *= 2.0**_SLICE
            power -= _SLICE

    def _hold(self, totals: Words, column: int, unit: _SumUnit) -> None:
        """Keep a total for each column from this one on."""
        where = unit, column, len(totals)
        self._pending[where] = self._pending.get(where, 0) + totals

    def _flush(self) -> None:
        for ((degree, shift, base, power, _), column, _), totals in self._pending.items():
            unit = fmpq(base) ** power * 2**shift
            for place in np.flatnonzero(totals).tolist():
                self._sums[degree][column + place] += unit * int(totals[place])
        self._pending, self._pending_rows = {}, 0
