"""Rectangles of losses, held exactly in arrays, and the check that each loss is in range."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exact.base.containers import first_masked
from exact.base.errors import InputError
from exact.numbers.arrays.operands import machine_array
from exact.numbers.value import Value, as_number, describe
from exact.selection.columns import Exact, exactly

Words = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Refusal = Callable[[int, int, str], InputError]
"""Makes the error for the cell at a row and column of a block, from the reason."""

TAIL_DIGITS = 19
_TOO_LARGE = 2**64 - 1


class LossBlock(NamedTuple):
    """A row for each observation. A loss is `digits * base^powers[slots]`, plus what the rest add.

    `digits` are unsigned integers, or exact numbers as objects, or floats with the power 0.
    """

    digits: NDArray[Any]
    base: int = 2
    powers: Sequence[int] = (0,)
    slots: Any = 0
    tails: Sequence[Words] = ()
    """Each has the next `TAIL_DIGITS` digits of each loss."""
    others: Sequence[tuple[int, int, fmpq]] = ()
    """The row, the column and the value of each loss that does not fit. Its digits are 0."""

    def parts(self) -> Iterator[tuple[NDArray[Any], list[int]]]:
        """Yield the digits and each tail, with the power of each slot."""
        for place, part in enumerate((self.digits, *self.tails)):
            yield part, [power - place * TAIL_DIGITS for power in self.powers]

    def whole(self) -> "LossBlock":
        """Return the same losses with integers for digits."""
        if self.digits.dtype.kind != "f":
            return self
        fractions, powers = np.frexp(self.digits)
        digits = (fractions * 2.0**53).astype(np.int64).view(np.uint64)
        return LossBlock(digits, 2, *slotted(powers.astype(np.intp) - 53), others=self.others)

    def shares(self, top: Exact) -> NDArray[np.float64]:
        """Return each loss over `top`, to within 2^-40."""
        found = np.zeros(self.digits.shape)
        for part, powers in self.parts():
            units = [fmpq(self.base) ** power / top for power in powers]
            if part.dtype.kind in "Of" and not fmpq(1, 2**900) < units[0] < 2**900:
                exact = np.frompyfunc(exactly, 1, 1)(part.astype(object)) * units[0]
                found += exact.astype(np.float64)
            else:  # a unit that is capped here has the digits 0
                scales = np.array([float(min(unit, 2**900)) for unit in units])
                found += part.astype(np.float64, copy=False) * scales[self.slots]
        for row, column, loss in self.others:
            found[row, column] = float(loss / top)
        return found


def slotted(powers: Any) -> tuple[list[int], Any]:
    """Return the distinct powers, and for each element the place of its own among them."""
    least = int(np.min(powers))
    if (span := int(np.max(powers)) - least + 1) == 1:
        return [least], 0
    seen = np.zeros(span, bool)
    seen[offsets := powers - least] = True
    return (np.flatnonzero(seen) + least).tolist(), (seen.cumsum() - 1)[offsets]


class LossRange:
    """The losses that are allowed: those from 0 to `top`, or if `ends_only` just these two."""

    def __init__(self, top: Exact, *, ends_only: bool = False) -> None:
        self.top, self.ends_only = top, ends_only
        self._limits = cache(self._limits_at)

    def checked(self, given: Any) -> fmpq:
        """Return one loss exactly. Every refusal of a loss is made here."""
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
        if self.ends_only and loss != 0 and loss != top:
            raise InputError(
                f"the binomial bound needs each loss to be 0 or {describe(top)}, found "
                f"{describe(number)}; the kl bound holds for any loss in the range"
            )
        return loss

    def sift(self, block: LossBlock, known: Mask) -> tuple[LossBlock, Mask]:
        """Keep the losses that are `known` and plainly allowed, and mark the rest for `checked`."""
        digits = block.digits
        if self.ends_only:
            allowed = self._at_an_end(block)
        else:
            most = self._limit_of_each(block, 0)
            allowed = digits <= most
            for tail in block.tails:
                allowed &= (tail == 0) | (digits < most)
        left: Mask = ~(known & allowed & (digits != _TOO_LARGE))
        if not left.any():
            return block, left
        return block._replace(digits=digits * ~left, tails=[x * ~left for x in block.tails]), left

    def of_array(self, array: NDArray[Any], refuse: Refusal) -> LossBlock:
        """Check a matrix of numbers of any type."""
        if masked := first_masked(array):
            raise refuse(masked[0], masked[1], "the value is masked")
        array = np.asarray(array)
        machine = machine_array(array.astype(np.uint8) if array.dtype == bool else array)
        if machine is None:
            if array.dtype.kind not in "OUTf":
                raise refuse(0, 0, f"needed numbers, got {array.dtype}")
            block, left = LossBlock(np.zeros(array.shape, np.uint64)), np.ones(array.shape, bool)
        elif machine.dtype.kind != "f":
            block = LossBlock(machine.astype(np.uint64))
            if self._plainly_allowed(machine, block):
                return block
            block, left = self.sift(block, machine >= 0)
        else:
            block = LossBlock(floats := machine.astype(np.float64, copy=False))
            if self._plainly_allowed(floats, block):
                return block
            known = np.isfinite(floats) & (floats >= 0)
            block, left = self.sift(LossBlock(np.where(known, floats, 0)).whole(), known)
        others = []
        for row, column in np.argwhere(left).tolist():
            try:
                others.append((row, column, self.checked(array.item(row, column))))
            except InputError as error:
                raise refuse(row, column, error.reason) from None
        return block._replace(others=others)

    def only_ends(self, block: LossBlock) -> bool:
        """Whether each loss of a checked block is 0 or `top`."""
        if any(loss != 0 and loss != self.top for _, _, loss in block.others):
            return False
        digits = block.digits
        if digits.dtype.kind == "u":
            in_whole_ranges = self.top == 1 and list(block.powers) == [0] and not block.tails
            return in_whole_ranges or bool(self._at_an_end(block).all())
        most = digits.item(int(digits.argmax()))
        if most != 0 and exactly(most) * fmpq(block.base) ** block.powers[0] != self.top:
            return False
        return bool(((digits == 0) | (digits == most)).all())

    def _plainly_allowed(self, array: NDArray[Any], block: LossBlock) -> bool:
        most = array.max().item()
        in_range = array.min() >= 0 and most < np.inf and exactly(most) <= self.top
        return bool(in_range and (not self.ends_only or self.only_ends(block)))

    def _at_an_end(self, block: LossBlock) -> Mask:
        found: Mask = (block.digits == 0) | (block.digits == self._limit_of_each(block, 1))
        for tail in block.tails:
            found &= tail == 0
        return found

    def _limit_of_each(self, block: LossBlock, which: int) -> Any:
        limits = [self._limits(block.base, power)[which] for power in block.powers]
        return np.array(limits, np.uint64)[block.slots]

    def _limits_at(self, base: int, power: int) -> tuple[int, int]:
        """In units of base^power: the greatest loss in range, and the range itself, or else 0."""
        scaled = self.top / fmpq(base) ** power
        if scaled >= _TOO_LARGE:
            return _TOO_LARGE, 0
        return int(scaled), int(scaled) if scaled == int(scaled) else 0
