"""One exact number for each candidate, held so that a million of them stay cheap."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exact.base.containers import first_masked, unwrapped
from exact.base.errors import InputError
from exact.numbers.arrays.operands import machine_array
from exact.numbers.reading import Rational, to_fmpq
from exact.numbers.value import Value, as_number

Number = Rational | Value
Exact = fmpq | Value
Indices = NDArray[np.intp]

_PLAIN = {int, float}

FEW = 48
"""Up to this many numbers, a Python loop is quicker than NumPy."""

BLOCK = 2**15
"""Elements handled at a time, so that intermediate arrays stay in the cache."""


class CandidateError(InputError):
    """One candidate's number cannot be used. `index` counts from 0."""

    def __init__(self, parameter: str, index: int, reason: str) -> None:
        super().__init__(parameter, index, reason)
        self.parameter, self.index, self.reason = parameter, index, reason

    def __str__(self) -> str:
        return f"{self.parameter} at index {self.index}: {self.reason}"


def blocks(count: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, count, BLOCK)]


def exactly(x: Number) -> Exact:
    """`x` in a type whose arithmetic and comparisons do not round."""
    return x if isinstance(x, (fmpq, Value)) else to_fmpq(x)


def comparable(numbers: list[Number]) -> list[Any]:
    """The numbers in types that compare exactly with each other, as ints and floats already do."""
    return numbers if _PLAIN.issuperset(map(type, numbers)) else [*map(exactly, numbers)]


class Column:
    """The values of one parameter: a private copy, since results are computed on demand.

    `count` is None if one number was given for all. `cells` has a single element if all are alike.
    `ends` are the indices of a least and of a greatest element.
    """

    cells: list[Number] | NDArray[Any]
    plain = False
    """Whether `cells` is a list of the ints and floats of a sequence."""
    short_rationals = False
    """Whether it is a list of `fmpq` that are far from any limit, as tables give."""

    def __init__(self, name: str, given: Any) -> None:
        self.name, self.count, self.ends = name, None, (0, 0)
        if not isinstance(given, (str, int, float, fmpq)):
            given = _flat(name, given)
        if not isinstance(given, (list, np.ndarray)):
            self.cells = [_number(given, name)]
            return
        self.count = len(given)
        array = machine_array(given) if self.count > FEW else None
        if array is None:
            if isinstance(given, np.ndarray) and given.dtype in (np.float64, np.int64):
                given = given.tolist()
            kinds = set(map(type, given))
            self.plain = kinds <= _PLAIN and all(x - x == 0 for x in given)
            self.short_rationals = kinds == {fmpq} and max(map(fmpq.height_bits, given)) < 1_000
            ready = self.plain or self.short_rationals
            self.cells = [*given] if ready else [*map(self._cell, given, range(self.count))]
            if self.count > 1:
                order: list[Any] = self.cells if ready else comparable(self.cells)
                self.ends = order.index(min(order)), order.index(max(order))
            return
        # Both searches stop at a NaN, and an infinity is an end: reading the ends checks all.
        self.ends = int(array.argmin()), int(array.argmax())
        least, most = (self._cell(array[index], index) for index in self.ends)
        self.cells = [least] if least == most else array.copy()

    def _cell(self, x: Any, index: int) -> Number:
        try:
            if isinstance(number := _number(x, self.name), Value):
                number.ball(64)  # one that is past a limit is refused here, with its place
            return number
        except InputError as error:
            raise self.refuse(index, error.reason) from None

    @property
    def shared(self) -> bool:
        return len(self.cells) == 1

    @property
    def compares_quickly(self) -> bool:
        return self.short_rationals or isinstance(self.cells, np.ndarray)

    def places_of_least(self) -> Indices:
        """The indices of all the least elements, if the column `compares_quickly`."""
        least = self.cells[self.ends[0]]
        if isinstance(self.cells, np.ndarray):
            return np.flatnonzero(self.cells == least)
        return np.flatnonzero([x == least for x in self.cells])

    def __getitem__(self, index: int) -> Number:
        if isinstance(self.cells, list):
            return self.cells[0 if len(self.cells) == 1 else index]
        return _number(self.cells[index], self.name)

    @cached_property
    def floats(self) -> NDArray[Any] | None:
        """`cells` in a form that is within 2^-52, relatively, as float64. None if there is none."""
        if isinstance(self.cells, np.ndarray):
            return self.cells
        found = [nearest(x) for x in self.cells]
        return None if None in found else np.array(found)

    @cached_property
    def keys(self) -> NDArray[Any]:
        """For each of `cells`, a machine number that only equal cells share."""
        if isinstance(self.cells, np.ndarray):
            return self.cells
        seen: dict[object, int] = {}
        return np.array([seen.setdefault(_identity(x), len(seen)) for x in self.cells])

    @cached_property
    def ranks(self) -> NDArray[np.int64]:
        """For each of `cells`, an integer that orders it exactly. No cell may be negative."""
        if isinstance(self.cells, np.ndarray):
            if self.cells.dtype.kind == "f":  # the bits of a float order it
                return np.asarray(np.abs(self.cells), np.float64).view(np.int64)
            if self[self.ends[1]] < 2**63:
                return self.cells.astype(np.int64)
        _, firsts, kinds = np.unique(self.keys, return_index=True, return_inverse=True)
        distinct = comparable([self[index] for index in firsts])
        order = sorted(range(len(distinct)), key=distinct.__getitem__)
        return np.asarray(np.argsort(order)[kinds], np.int64)

    def at(self, rows: Indices) -> Any:
        """The numbers at these increasing indices, in a form that broadcasts."""
        if isinstance(self.cells, list):
            return self.cells[0] if self.shared else [self.cells[row] for row in rows]
        return self.cells if len(rows) == self.count else self.cells[rows]

    def alike(self, rows: Indices) -> bool:
        if self.shared:
            return True
        first = self.keys[rows[0]]
        return bool(self.keys[rows[-1]] == first and (self.keys[rows] == first).all())

    def first_fraction(self) -> int | None:
        """The index of the first number that is not whole."""
        if isinstance(self.cells, list):
            flags = [*map(_whole, self.cells)]
            return None if all(flags) else flags.index(False)
        if self.cells.dtype.kind != "f" or (whole := np.floor(self.cells) == self.cells).all():
            return None
        return int(whole.argmin())

    def refuse(self, index: int, reason: str) -> InputError:
        if self.count is None:
            return InputError(reason)
        return CandidateError(self.name, index, reason)


def _number(given: Any, name: str) -> Number:
    plain = type(given) is int or (type(given) is float and math.isfinite(given))
    return given if plain else as_number(given, name)


def nearest(x: Number) -> float | None:
    """Return the nearest float, unless it is further than 2^-52 from the number, relatively."""
    try:
        found = int(x.p) / int(x.q) if isinstance(x, fmpq) else float(x)
    except OverflowError:
        return None
    return found if 2.0**-1022 <= found < math.inf or x == 0 else None


def _identity(x: Number) -> object:
    if isinstance(x, fmpq):
        return int(x.p), int(x.q)
    return x.term if isinstance(x, Value) else x


def _whole(x: Number) -> bool:
    return type(x) is int or (x == int(x) if isinstance(x, Value) else to_fmpq(x).q == 1)


def _flat(name: str, given: Any) -> Any:
    """Return a list, an array of one dimension, or else what may be one number."""
    if type(given) is np.ndarray and given.ndim == 1:
        return given
    elements = unwrapped(given, name)
    if not isinstance(elements, np.ndarray):
        return elements
    if elements.ndim > 1:
        found = f"got shape {elements.shape}"
        raise InputError(f"{name}: needed one number for each candidate, {found}")
    if (masked := first_masked(elements)) is not None:
        raise CandidateError(name, masked[0] if masked else 0, "the value is masked")
    return np.asarray(elements) if elements.ndim else elements[()]
