"""Arrays and lists as callers give them, read exactly."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import ExactError, InputError
from exact.numbers.arrays import careful
from exact.numbers.arrays.careful import Ball
from exact.numbers.arrays.pairs import SHORT
from exact.numbers.arrays.passes import Extent
from exact.numbers.reading import Rational, read
from exact.numbers.settle import settle
from exact.numbers.value import Value
from exact.terms.term import Term

_MAX_DIMENSIONS = 32
_SHORT_DECIMAL = re.compile(r"-?(?:0\.[0-9]{1,19}|(?=.{,20}$)[0-9]+\.(?![0-9]{3}$)[0-9]+)")
"""It has at most 19 digits, and its point cannot be a thousands mark."""
_FRACTIONS = re.compile(r"(?:-?0\.[0-9]{1,19},)*+")
"""The commonest of those, so that one match serves a whole column."""
_INTEGERS, _FLOATS = {int, np.int64}, {float, np.float64}

_SAMPLED = np.arange(1_000) * (math.sqrt(5) - 1) / 2 % 1
"""Shares of the way through an array. The golden ratio keeps them out of step with any grid."""

_LOWS, _HIGHS = (2, 1, 2.0**-64, 0, -SHORT), (1, SHORT, 2.0**64)
"""There are few, since a formula is compiled anew for each extent."""


class InputArray(NamedTuple):
    """One input. Numbers that no NumPy type holds are `listed` once, and `entries` points there."""

    entries: NDArray[Any]
    listed: Sequence[Any] = ()
    enclosures: Ball | None = None

    def flat(self, shape: tuple[int, ...]) -> "InputArray":
        """Broadcast to a shape, then laid out in one line."""
        same = self.entries.shape == shape
        entries = self.entries if same else np.broadcast_to(self.entries, shape)
        return InputArray(entries.reshape(-1), self.listed, self.enclosures)

    def extent(self) -> Extent:
        """Whether all are integers, and round bounds on a sample of the entries that are not 0."""
        sample = self.entries
        if self.listed:
            return Extent(all(type(x) is int for x in self.listed))
        if len(sample) > len(_SAMPLED):
            sample = sample[(_SAMPLED * len(sample)).astype(np.intp)]
        whole, sample = sample.dtype.kind != "f", sample[sample != 0]
        if not len(sample):
            return Extent(whole)
        least, most = sample[sample.argmin()].item(), sample[sample.argmax()].item()
        low = next((edge for edge in _LOWS if edge <= least), -math.inf)
        return Extent(whole, low, next((edge for edge in _HIGHS if most <= edge), math.inf))

    def number(self, entry: Any) -> Any:
        """What an entry stands for, as the scalar path reads it."""
        return self.listed[entry] if self.listed else entry

    def balls(self, places: NDArray[np.intp]) -> Ball:
        entries = self.entries[places]
        if self.enclosures is None:
            return careful.exactly(entries)
        return Ball._make(part[entries] for part in self.enclosures)


def located(error: ExactError, place: int, shape: tuple[int, ...]) -> ExactError:
    """The same error, with the index of the element that caused it."""
    error.position = tuple(map(int, np.unravel_index(place, shape)))
    return error


def read_number(given: Any, name: str) -> Rational | Term:
    return given.term if isinstance(given, Value) else read(given, name)


def is_array(given: Any) -> bool:
    """Whether `given` is a container, and not one number."""
    if isinstance(given, (str, int, float, np.generic, bytes, bytearray)):
        return False
    return hasattr(given, "__array__") or isinstance(given, Sequence)


def read_column(given: Any, name: str) -> InputArray:
    """The elements of a container. NaN and the infinities are found later, with the domain."""
    _refuse_lossy(given, name, 0)
    try:
        # Left to choose a type for a list, NumPy would round big integers and accept booleans.
        array = np.array(given, object) if isinstance(given, Sequence) else np.asarray(given)
    except ValueError:
        raise InputError(f"{name}: needed rows of equal length") from None
    if (machine := machine_array(array)) is not None:
        return InputArray(machine)
    return _listed(array.ravel().tolist(), array.shape, name)


def machine_array(given: list[Any] | NDArray[Any]) -> NDArray[Any] | None:
    """The same numbers as machine integers or floats of at most 64 bits, if they are such."""
    if isinstance(given, np.ndarray) and given.dtype.kind != "O":
        return given if given.dtype.kind in "iuf" and given.itemsize <= 8 else None
    kinds = set(map(type, given.ravel().tolist() if isinstance(given, np.ndarray) else given))
    with suppress(OverflowError):
        if kinds <= _INTEGERS:
            return np.array(given, np.int64)
        if kinds <= _INTEGERS | _FLOATS:
            floats = np.array(given, np.float64)
            # An integer that converts to less than 2^53 has converted exactly.
            if kinds <= _FLOATS or np.abs(floats).max() < 2**53:
                return floats
    return None


def _refuse_lossy(given: Any, name: str, depth: int) -> None:
    """Refuse what would silently turn into plain numbers on the way into an array."""
    if isinstance(given, np.ndarray):
        if type(given) is not np.ndarray and isinstance(given, np.ma.MaskedArray):
            raise InputError(f"{name}: needed a plain array, got a masked one; fill or compress it")
        if given.dtype.kind not in "iufOUT":
            raise InputError(f"{name}: needed real numbers, got an array of {given.dtype}")
    elif not isinstance(given, Sequence):
        _refuse_lossy(np.asanyarray(given), name, depth)
    elif depth >= _MAX_DIMENSIONS:
        raise InputError(f"{name}: a list may nest {_MAX_DIMENSIONS} levels deep")
    elif not set(map(type, given)) <= {int, float, str}:
        for item in filter(is_array, given):
            _refuse_lossy(item, name, depth + 1)


def _listed(items: list[Any], shape: tuple[int, ...], name: str) -> InputArray:
    # Other types may be unhashable, or equal to a number without being one.
    keys = [x if type(x) in (str, int, float) else (id(x),) for x in items]
    codes = dict(zip(dict.fromkeys(keys), count()))
    entries = np.fromiter(map(codes.__getitem__, keys), np.intp, len(keys))
    # The codes rise by one at the first place of each.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(entries), prepend=-1)).tolist()
    listed = [*map(items.__getitem__, firsts)]
    short = _are_short_decimals(listed)
    order, numbers = np.argsort(short, kind="stable"), []
    for code in order[: short.count(False)].tolist():
        if isinstance(item := listed[code], np.ndarray) and item.ndim == 0:
            listed[code] = item[()]
        try:
            numbers.append(_element(listed[code], name))
        except ExactError as error:
            raise located(error, firsts[code], shape) from None
    decimals = [*compress(listed, short)]
    parts = [careful.enclose(numbers)] if numbers or not decimals else []
    parts += [_enclose_decimals(decimals)] if decimals else []
    back = order.argsort(kind="stable")
    balls = Ball._make(np.concatenate(part)[back] for part in zip(*parts, strict=True))
    return InputArray(entries.reshape(shape), listed, balls)


def _are_short_decimals(items: list[Any]) -> list[bool]:
    if {*map(type, items)} == {str}:
        text = ",".join(items) + ","
        if _FRACTIONS.fullmatch(text) and text.count(",") == len(items):
            return [True] * len(items)
    return [type(x) is str and _SHORT_DECIMAL.fullmatch(x) is not None for x in items]


def _element(item: Any, name: str) -> Rational | Term:
    if is_array(item):
        raise InputError(f"{name}: needed rows of equal length, with a number in each place")
    number = read_number(item, name)
    return settle(number) if isinstance(number, Term) else number


def _enclose_decimals(texts: list[str]) -> Ball:
    """Each is a quotient of two numbers that 64 bits hold, which is much quicker than Arb."""
    text = " ".join(texts)
    digits = np.fromstring(text.replace(".", "").replace("-", ""), np.uint64, sep=" ")
    codes = np.frombuffer(f"{text} ".encode(), np.uint8)
    ends, points = (np.flatnonzero(codes == ord(mark)) for mark in " .")
    places = (ends - points - 1).astype(np.uint64)
    sizes = careful.divide(careful.exactly(digits), careful.exactly(10**places))
    if "-" not in text:
        return sizes
    negative = codes[np.concatenate([[0], ends[:-1] + 1])] == ord("-")
    return careful.choose(negative, careful.negate(sizes), sizes)
