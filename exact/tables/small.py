"""A small table, read whole into named columns of text or of exact numbers."""

import io
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, BinaryIO

from exact.base.containers import Frame, read_frame
from exact.base.errors import InputError
from exact.numbers.value import as_number
from exact.selection.columns import Exact, exactly
from exact.tables import npy
from exact.tables.column_names import key
from exact.tables.numerals import all_plain, cells_of, decimal_mark, plain_number, standard_cells
from exact.tables.roles import ColumnsError, Preview
from exact.tables.sheet import Sheet, opened


class WholeTable(Preview):
    """Every cell of every column as text, before the columns have roles."""

    lines: Sequence[int]
    """The number by which each row goes in a message."""
    notes: list[str]
    semicolons = False
    """Whether the separator is that of the places where a point may separate thousands."""
    frame: Frame | None = None

    @classmethod
    def of_file(
        cls,
        stream: io.BufferedReader,
        known: Mapping[str, str],
        needed: Collection[str],
        wanted: Collection[str] = (),
    ) -> "WholeTable":
        """Read text or a .npy record array. The other arguments are those of `Sheet`."""
        if npy.is_npy(stream):
            return cls._of_frame(npy.records(stream), 1)
        sheet = Sheet(stream, known, needed, wanted=wanted)
        rows = sheet.every_row()
        places = range(len(sheet.header))
        table = cls(sheet.header, [[cells[place] for _, cells in rows] for place in places])
        table.lines, table.notes = [line for line, _ in rows], sheet.notes
        table.semicolons = sheet.delimiter == ";"
        return table

    @classmethod
    def of_container(cls, given: Any) -> "WholeTable":
        frame = read_frame(getattr(given, "cv_results_", given), "table")
        return cls._of_frame(frame if frame.labels is None else frame.with_labels(), 0)

    @classmethod
    def _of_frame(cls, frame: Frame, start: int) -> "WholeTable":
        columns = [[*map(_text, cells_of(frame.column(at)))] for at in range(len(frame.header))]
        table = cls([*map(str, frame.header)], columns, frame.levels or None)
        table.lines, table.notes = range(start, start + len(columns[0]) if columns else 0), []
        table.frame = frame
        return table

    def names(self, places: Sequence[int]) -> list[Hashable]:
        """Return the cells of one column as they were given, or of several joined by commas."""
        if len(places) == 1:
            [place] = places
            return cells_of(self.frame.column(place)) if self.frame else list(self.samples[place])
        columns = (self.samples[place] for place in places)
        return [", ".join(filter(None, cells)) for cells in zip(*columns, strict=True)]

    def places_of(
        self, known: Mapping[str, str], ignored: Collection[int], exactly: Collection[str] = ()
    ) -> dict[str, int]:
        """Return the place of each column whose heading is one of `exactly`, or has a known key."""
        found: dict[str, int] = {}
        for place, heading in enumerate(self.header):
            name = heading if heading in exactly else known.get(key(heading))
            if name and place not in ignored and found.setdefault(name, place) != place:
                raise ColumnsError(f"two columns give {name}")
        return found

    def picked(self, places: Mapping[str, int], text_columns: Collection[str] = ()) -> "Table":
        columns = {name: list(self.samples[place]) for name, place in places.items()}
        headings = {name: self.titles[place] for name, place in places.items()}
        return Table(columns, headings, self.lines, self.notes, text_columns, self.semicolons)


def _text(cell: Any) -> str:
    """A float is written so that it reads back as its binary value."""
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else cell.hex()
    return str(cell)


@dataclass
class Table:
    """The cells of each column as text, the line of the file for each row, and notes to show."""

    columns: dict[str, list[str]]
    """By the name that was asked for. The others are in `others`."""
    headings: dict[str, str]
    """For each of `columns`, its heading in the file."""
    lines: Sequence[int]
    notes: list[str]
    text_columns: Collection[str] = ()
    semicolons: bool = False
    source: str = ""
    """The name of the file, unless the caller adds that to errors."""
    others: list[tuple[str, list[str]]] = field(default_factory=list)
    """Heading and cells of each column that was not asked for. An index has the heading ""."""

    def refuse(self, index: int, column: str, reason: object) -> InputError:
        heading = self.headings.get(column, column)
        error = InputError(f"row {self.lines[index]}, column {heading}: {reason}")
        error.argument = self.source
        return error

    def numbers(self, column: str, *, whole: bool = False) -> list[str]:
        """The column as text that the library reads exactly. Pass `whole` for a count."""
        cells = numbers = self.columns[column]
        try:
            if not all_plain(cells):
                whole = whole or (self.semicolons and self._mark is None)
                numbers = standard_cells(cells, self._mark, whole=whole)
        except InputError as error:
            raise self.refuse(error.position[0], column, error.reason) from None
        if "%" not in self.headings[column]:
            return numbers
        return [x if "%" in cell else f"({x})/100" for x, cell in zip(numbers, cells, strict=True)]

    def exact(self, column: str, *, whole: bool = False) -> list[Exact]:
        """The column as exact numbers."""
        if "%" not in self.headings[column] and all_plain(cells := self.columns[column]):
            return [*map(plain_number, cells)]
        values = []
        for index, text in enumerate(self.numbers(column, whole=whole)):
            try:
                values.append(exactly(as_number(text, column)))
            except InputError as error:
                raise self.refuse(index, column, error.reason) from None
        return values

    @cached_property
    def _mark(self) -> str | None:
        numeric = (cells for name, cells in self.columns.items() if name not in self.text_columns)
        return decimal_mark(set().union(*numeric))


def read_table(file: BinaryIO, names: Iterable[str], *, needed: Collection[str] = ()) -> Table:
    """Read CSV, TSV, JSON Lines or a .npy record array, and pick out the columns in `names`.

    Headings match whatever their case and spaces. `needed` helps to tell the header from a title;
    the caller checks that its columns are there, and decides about `others`.
    """
    names = list(names)
    known = {key(name): name for name in names}
    with opened(file) as stream:
        whole = WholeTable.of_file(stream, known, needed)
        places = whole.places_of(known, (), names)
    table = whole.picked(places)
    table.source = getattr(file, "name", "<stdin>")
    for place in (place for place in whole.places if place not in places.values()):
        heading = "" if place < whole.indices else whole.header[place] or f"number {place + 1}"
        table.others.append((heading, list(whole.samples[place])))
    return table
