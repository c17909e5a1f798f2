"""Exact means and variances of columns of losses, checked and added up a block at a time."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.text import brief
from exact.bounds.catalogue import penalty
from exact.numbers.arrays.operands import machine_array
from exact.numbers.value import Value, as_number, describe
from exact.selection.columns import BLOCK, Exact, exactly

Words = NDArray[np.uint64]

_LIMB = 22
_ROWS = 2**19
"""A product of two limbs is below 2^44, so twice this many of them add up in 64 bits."""
_NONE = 2**64 - 1
_SLICE = 53 - (BLOCK - 1).bit_length()
"""A block's whole numbers of so many bits add up in floats without rounding."""

TAIL_DIGITS = 19


class _Unit(NamedTuple):
    """2^shift*base^power, in the sum of the losses (degree 1) or of their squares."""

    degree: int
    shift: int
    base: int
    power: int
    kind: int = 0
    """Keeps apart terms of the same unit, so that a row adds at most one to each total."""


class LossError(InputError):
    """One loss cannot be used. `row` counts from 0, and `column` is the candidate's name."""

    def __init__(self, row: int, column: Hashable, reason: str) -> None:
        super().__init__(row, column, reason)
        self.row, self.column, self.reason = row, column, reason

    def __str__(self) -> str:
        return f"row {self.row} (from 0), column {brief(str(self.column))}: {self.reason}"


def checked_range(loss_range: Any, alpha: Any) -> Exact:
    """The greatest loss allowed. Bad settings are refused here, before a long table is read."""
    penalty(n=1, alpha=alpha, loss_range=loss_range)
    return exactly(as_number(loss_range, "loss_range"))


class Tally:
    """Running sums for each candidate, with the checks that `bound` needs. The caller sets `n`."""

    def __init__(self, names: Sequence[Hashable], top: Exact, bound: str) -> None:
        self.names, self.top, self.n = list(names), top, 0
        self._binary, self._squares = bound == "binomial", bound == "bernstein"
        self._sums = {power: [fmpq(0)] * len(names) for power in (1, 2)}
        self._pending: dict[tuple[_Unit, int, int], Words] = {}
        self._pending_rows = 0
        self._limits = cache(self._limits_at)

    def means(self) -> list[fmpq]:
        self._flush()
        return [total / self.n for total in self._sums[1]]

    def variances(self) -> list[fmpq] | None:
        """The unbiased variances, if the bound needs them."""
        if not self._squares:
            return None
        if self.n < 2:
            raise InputError("the bernstein bound needs at least 2 observations")
        pairs = zip(self.means(), self._sums[2], strict=True)
        return [(squares - self.n * mean**2) / (self.n - 1) for mean, squares in pairs]

    def add(self, given: Any, row: int, column: int, count: int = 1) -> None:
        """Add one loss `count` times. Every refusal of a loss is made here."""
        try:
            loss = self._checked(given)
        except InputError as error:
            raise LossError(row, self.names[column], error.reason) from None
        self._sums[1][column] += count * loss
        if self._squares:
            self._sums[2][column] += count * loss**2

    def add_array(self, array: NDArray[Any], row: int = 0, column: int = 0) -> None:
        """Add a rectangle of losses whose first is at this row and column."""
        step = max(BLOCK // array.shape[1], 16)
        for start in range(0, len(array), step):
            block = array[start : start + step]
            machine = machine_array(block.astype(np.uint8) if block.dtype == bool else block)
            if machine is None:
                self._add_objects(block, row + start, column)
                continue
            if self._add_sliced(machine, column):
                continue
            for down, across in np.argwhere(self._add_machine(machine, column)).tolist():
                self.add(machine[down, across].item(), row + start + down, column + across)

    def add_scaled(
        self,
        digits: Words,
        base: int,
        powers: Any,
        plain: NDArray[np.bool_],
        column: int = 0,
        tails: Sequence[Words] = (),
    ) -> NDArray[np.bool_]:
        """Add `digits * base^powers` where `plain` and allowed; return a mask of what is left.

        The arrays have at most 2^19 rows. `powers` may be one integer for all. Each of `tails` has
        the next `TAIL_DIGITS` digits of each number.
        """
        least = int(np.min(powers))
        if (span := int(np.max(powers)) - least + 1) == 1:
            present, slots = [least], 0
        else:
            seen = np.zeros(span, bool)
            seen[offsets := powers - least] = True
            present, slots = (np.flatnonzero(seen) + least).tolist(), (seen.cumsum() - 1)[offsets]
        most, top = np.array([self._limits(base, power) for power in present], np.uint64).T
        allowed = (digits == 0) | (digits == top[slots]) if self._binary else digits <= most[slots]
        for tail in tails:
            allowed &= (tail == 0) | (not self._binary and digits < most[slots])
        left: NDArray[np.bool_] = ~(plain & allowed & (digits != _NONE))
        parts = [part * ~left for part in (digits, *tails)] if left.any() else [digits, *tails]
        self._make_room(len(digits))
        width = digits.shape[1]
        bins = (slots * width + np.arange(width)).ravel()
        for kind, (degree, shift, drop, terms) in enumerate(self._terms(parts)):
            if len(present) == 1:
                totals = terms.sum(axis=0, keepdims=True)
            else:
                totals = np.zeros((len(present), width), np.uint64)
                np.add.at(totals.ravel(), bins, terms.ravel())
            for power, total in zip(present, totals, strict=True):
                self._hold(total, column, _Unit(degree, shift, base, degree * power - drop, kind))
        return left

    def _terms(self, parts: list[Words]) -> Iterator[tuple[int, int, int, Words]]:
        """Arrays that, each times 2^shift/base^drop, add up to the numbers or to their squares."""
        limbs: list[tuple[int, int, Words]] = []
        for place, part in enumerate(parts):
            shifts = range(0, int(part.max()).bit_length(), _LIMB)
            for shift in shifts:
                limb = part >> shift & 2**_LIMB - 1 if shifts[1:] else part
                limbs.append((shift, drop := place * TAIL_DIGITS, limb))
                yield 1, shift, drop, limb
                for its_shift, its_drop, other in limbs if self._squares else ():
                    yield 2, shift + its_shift + (other is not limb), drop + its_drop, limb * other

    def _make_room(self, rows: int) -> None:
        if self._pending_rows > _ROWS:
            self._flush()
        self._pending_rows += rows

    def _hold(self, totals: Words, column: int, unit: _Unit) -> None:
        """Keep a total for each column from this one on."""
        where = unit, column, len(totals)
        self._pending[where] = self._pending.get(where, 0) + totals

    def _flush(self) -> None:
        for ((degree, shift, base, power, _), column, _), totals in self._pending.items():
            unit = fmpq(base) ** power * 2**shift
            for place in np.flatnonzero(totals).tolist():
                self._sums[degree][column + place] += unit * int(totals[place])
        self._pending, self._pending_rows = {}, 0

    def _limits_at(self, base: int, power: int) -> tuple[int, int]:
        """In units of base^power: the greatest loss in range, and the range itself, or else 0."""
        scaled = self.top / fmpq(base) ** power
        if scaled >= _NONE:
            return _NONE, 0
        return int(scaled), int(scaled) if scaled == int(scaled) else 0

    def _add_sliced(self, block: NDArray[Any], column: int) -> bool:
        """The quick way to the sums alone, if every loss is allowed: `_SLICE` bits at a time."""
        if self._squares:
            return False
        rest = block.astype(np.float64)
        most = float(rest.max())
        if not (rest.min() >= 0 and most < 2**_SLICE and exactly(most) <= self.top):
            return False
        if self._binary and (exactly(most) != self.top or ((rest != 0) & (rest != most)).any()):
            return False
        self._make_room(len(block))
        power = int(most).bit_length() - _SLICE
        # Scaling up by a power of two is exact, and so is taking away the whole part.
        rest *= 2.0**-power
        while True:
            whole = np.floor(rest)
            self._hold(np.einsum("ij->j", whole).astype(np.uint64), column, _Unit(1, 0, 2, power))
            rest -= whole
            if not rest.max():
                return True
            rest *= 2.0**_SLICE
            power -= _SLICE

    def _add_machine(self, block: NDArray[Any], column: int) -> NDArray[np.bool_]:
        if block.dtype.kind != "f":
            return self.add_scaled(block.astype(np.uint64), 2, 0, block >= 0, column)
        plain = np.isfinite(block) & (block >= 0)
        fractions, powers = np.frexp(np.where(plain, block, 0).astype(np.float64, copy=False))
        digits = (fractions * 2.0**53).astype(np.int64).view(np.uint64)
        return self.add_scaled(digits, 2, powers.astype(np.intp) - 53, plain, column)

    def _add_objects(self, block: NDArray[Any], row: int, column: int) -> None:
        if block.dtype.kind not in "OUTf":
            raise LossError(row, self.names[column], f"needed numbers, got {block.dtype}")
        for down, cells in enumerate(block.tolist(), row):
            for across, cell in enumerate(cells, column):
                self.add(cell, down, across)

    def _checked(self, given: Any) -> fmpq:
        if given is None or (isinstance(given, float) and given != given):
            raise InputError(f"the value is missing ({given})")
        number = int(given) if isinstance(given, bool | np.bool_) else as_number(given, "loss")
        if isinstance(loss := exactly(number), Value):
            raise InputError(f"needed a rational number, found {describe(loss)}")
        top = self.top
        if not 0 <= loss <= top:
            raise InputError(
                f"needed a value from 0 to loss_range = {describe(top)}, found {describe(number)}"
            )
        if self._binary and loss != 0 and loss != top:
            raise InputError(
                f"the binomial bound needs each loss to be 0 or {describe(top)}, found "
                f"{describe(number)}; the kl bound holds for any loss in the range"
            )
        return loss
