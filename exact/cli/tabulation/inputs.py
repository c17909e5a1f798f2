"""The axes of a table: the rows of a file of inputs, and each list or range of values."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import BinaryIO, NamedTuple

from flint import arb, fmpq

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.text import brief
from exact.bounds.quantity import Quantity
from exact.cli.tabulation.style import is_range, items
from exact.numbers.reading import read, to_fmpq
from exact.tables import Table
from exact.tables.parameter_tables import read_parameters
from exact.terms.literals import write_rational
from exact.terms.term import Term

_RANGE = re.compile(r"([^:]+?)\.\.([^:]+)(?::(x?)([^:]+))?")
_LEADING_ZERO = re.compile(r"0\d")


class Axis(NamedTuple):
    """Columns that vary together. `copied` ones are shown and not read."""

    inputs: dict[str, list[str]]
    copied: list[tuple[str, list[str]]]
    table: Table | None = None

    @property
    def length(self) -> int:
        return len(next(iter(self.inputs.values())))

    def part(self, rows: range) -> "Axis":
        cut = slice(rows.start, rows.stop)
        inputs = {name: cells[cut] for name, cells in self.inputs.items()}
        return Axis(inputs, [(heading, cells[cut]) for heading, cells in self.copied])


def check_rows(count: int) -> None:
    if count > limits.TABULATED_ROWS:
        raise LimitError(f"a table may have {limits.TABULATED_ROWS:,} rows, not {brief(count)}")


def listed_axis(name: str, text: str) -> Axis:
    """The values that a setting lists.

    >>> listed_axis("t", "0.1..0.3:0.1,1..100:x10").inputs
    {'t': ['0.1', '0.2', '0.3', '1', '10', '100']}
    """
    values: list[str] = []
    for place, item in enumerate(items(text)):
        if place and _LEADING_ZERO.match(item):
            raise InputError(
                f"{name}: a comma separates the values of a list, and {brief(text)} does not look "
                "like one; write a number with a decimal point and without separators"
            )
        if is_range(item):
            values += map(write_rational, _range(name, item))
        else:
            read(item, name)
            values.append(item)
        check_rows(len(values))
    return Axis({name: values}, [])


def _range(name: str, text: str) -> Iterator[fmpq]:
    if "..." in text or not (match := _RANGE.fullmatch(text)):
        raise InputError(f"{name}: a range is START..STOP, START..STOP:STEP or START..STOP:xFACTOR")
    start, stop, step = (_rational(name, x or "1") for x in match.group(1, 2, 4))
    geometric = bool(match[3])
    if geometric and min(start, stop, step) <= 0:
        raise InputError(f"{name}: a range with a factor needs positive numbers")
    direction = step - 1 if geometric else step
    if not direction or (stop - start) * direction < 0:
        raise InputError(f"{name}: the range {brief(text)} does not lead from START to STOP")
    if not geometric:
        count = int(((stop - start) / step).floor()) + 1
        check_rows(count)
        if count == 1 and start != stop:
            raise InputError(f"{name}: no step fits in {brief(text)}; write START..STOP:STEP")
        longest = sum(x.height_bits() for x in (start, stop, step))
        if count * 2 * longest <= limits.RANGE_BITS:
            return (start + step * place for place in range(count))
    bits, end, sense = 0, arb(stop), 1 if direction > 0 else -1

    def members(x: fmpq) -> Iterator[fmpq]:
        # An exact comparison with a long STOP is dear, so it waits until a ball cannot tell.
        while (end - x) * sense > 0 or (stop - x) * sense >= 0:
            yield x
            x = x * step if geometric else x + step

    # Writing long numbers takes far longer than counting their bits, so that comes first.
    for x in members(start):
        if (bits := bits + x.height_bits()) > limits.RANGE_BITS:
            raise LimitError(f"{name}: the range {brief(text)} has too many long numbers")
    return members(start)


def _rational(name: str, text: str) -> fmpq:
    number = read(text, name)
    if isinstance(number, Term):
        raise InputError(f"{name}: a range is of rational numbers, and {brief(text)} is not one")
    return to_fmpq(number)


def table_axis(
    file: BinaryIO, quantity: Quantity, given: Mapping[str, str], keep: Collection[str]
) -> Axis:
    table, inputs = read_parameters(file, quantity, given, keep)
    return Axis(inputs, table.others, table)
