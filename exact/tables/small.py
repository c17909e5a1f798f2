"""A small table, read whole into named columns of text or of exact numbers."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import BinaryIO

from exact.base.errors import InputError, suggestion
from exact.base.text import brief
from exact.selection.headings import is_index, key
from exact.tables import npy
from exact.tables.numerals import decimal_mark, standard_cell
from exact.tables.sheet import Sheet, opened


@dataclass
class Table:
    """The cells of each column as text, the line of the file for each row, and notes to show."""

    source: str
    columns: dict[str, list[str]]
    """By the name that was asked for. The others are in `others`."""
    others: list[tuple[str, list[str]]]
    """Heading and cells of each column that was not asked for. An index has the heading ""."""
    lines: list[int]
    notes: list[str]
    headings: dict[str, str]
    """For each of `columns`, its heading in the file."""
    text_columns: Collection[str] = ()
    semicolons: bool = False
    """Whether the separator is that of the places where a point may separate thousands."""

    def refuse(self, index: int, column: str, reason: object) -> InputError:
        return InputError(f"{self.source}: row {self.lines[index]}, column {column}: {reason}")

    def numbers(self, column: str, *, whole: bool = False) -> list[str]:
        """The column as text that the library reads exactly. Pass `whole` for a count."""
        percent = "%" in self.headings[column]
        whole = whole or (self.semicolons and self._mark is None)
        numbers = []
        for index, cell in enumerate(self.columns[column]):
            try:
                number = standard_cell(cell, self._mark, whole=whole)
            except InputError as error:
                raise self.refuse(index, column, error) from None
            numbers.append(f"({number})/100" if percent and "%" not in cell else number)
        return numbers

    @cached_property
    def _mark(self) -> str | None:
        numeric = (cells for name, cells in self.columns.items() if name not in self.text_columns)
        return decimal_mark(cell for cells in numeric for cell in cells)


def read_table(
    file: BinaryIO,
    names: Iterable[str],
    *,
    aliases: Mapping[str, str] | None = None,
    needed: Collection[str] = (),
    text_columns: Collection[str] = (),
    ignored: Collection[str] = (),
) -> Table:
    """Read CSV, TSV, JSON Lines or a .npy record array, and pick out the columns in `names`.

    Headings match whatever their case and spaces, or through `aliases`. `needed` helps to tell the
    header from a title; the caller checks that its columns are there, and decides about `others`.
    """
    exactly = {name: name for name in names} | dict(aliases or {})
    known = {key(word): name for word, name in exactly.items()}
    with opened(file) as stream:
        if npy.is_npy(stream):
            header, rows = npy.records(stream)
            notes, semicolons = [], False
        else:
            sheet = Sheet(stream, known, needed)
            header, rows, notes = sheet.header, sheet.every_row(), sheet.notes
            semicolons = sheet.delimiter == ";"
        lines = [line for line, _ in rows]
        source, indices = getattr(file, "name", "<stdin>"), leading_indices(header)
        table = Table(source, {}, [], lines, notes, {}, text_columns, semicolons)
        for place in kept(header, ignored, notes):
            heading, cells = header[place], [row[place] for _, row in rows]
            if name := exactly.get(heading) or known.get(key(heading)):
                if name in table.columns:
                    raise InputError(f"two columns give {name}; remove one or use --ignore")
                table.columns[name], table.headings[name] = cells, heading
            elif heading or any(cells):
                shown = "" if place < indices else heading or f"number {place + 1}"
                table.others.append((shown, cells))
    return table


def leading_indices(header: list[str]) -> int:
    """How many of the first columns are headed as pandas heads an index."""
    return len(list(takewhile(is_index, header)))


def kept(header: list[str], ignored: Collection[str], notes: list[str]) -> list[int]:
    """The places of the columns that `ignored` does not name."""
    keys, dropped = [*map(key, header)], set()
    for word in ignored:
        among, wanted = (header, word) if word in header else (keys, key(word))
        dropped |= {place for place, heading in enumerate(among) if heading == wanted}
        if wanted not in among:
            notes.append(f"there is no column {brief(word)} to ignore{suggestion(word, header)}")
    return [place for place in range(len(header)) if place not in dropped]
