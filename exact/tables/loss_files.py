"""A table with a column for each candidate and a row for each observation, read as a stream."""

import io
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from exact.base.errors import InputError
from exact.base.text import brief
from exact.selection import headings
from exact.selection.columns import Exact
from exact.selection.headings import SAMPLE, ColumnError, counts_up, is_index
from exact.selection.tally import LossError, Tally
from exact.tables import npy, numerals
from exact.tables.decimals import Decimals, read_decimals
from exact.tables.layout import Row, is_summary
from exact.tables.sheet import Sheet, opened
from exact.tables.small import kept, leading_indices

_CELLS = 2**14
"""Cells in a block: few enough for its arrays to stay in the cache."""
_NAMES = ("", "model", "candidate", "method", "algorithm", "estimator", "classifier", "predictor")


@dataclass
class LossReader:
    """`start` makes an empty tally for the candidates found, whose losses are at most `top`."""

    start: Callable[[list[str]], Tally]
    top: Exact
    ignored: Collection[str]
    headed: bool | None
    notes: list[str]

    def read(self, file: BinaryIO) -> Tally:
        with opened(file) as stream:
            try:
                return self._array(stream) if npy.is_npy(stream) else self._text(stream)
            except ColumnError as error:
                raise InputError(f"{error} with --ignore") from None
            except LossError as error:
                column = brief(error.column)
                raise InputError(f"row {error.row}, column {column}: {error.reason}") from None

    def _kept(self, header: list[str]) -> list[int]:
        places = kept(header, self.ignored, self.notes)
        headings.refuse_cross_validation(header[place] for place in places)
        return places

    def _array(self, stream: io.BufferedReader) -> Tally:
        array = npy.Array(stream)
        places = [place for place in self._kept(array.header) if not is_index(array.header[place])]
        headings.check_names(names := [array.header[place] for place in places])
        tally, columns = self.start(names), {place: column for column, place in enumerate(places)}
        tally.n = len(array)
        for row, place, block in array.blocks():
            if block.shape[1] > 1:
                tally.add_array(block[:, places] if self.ignored else block, row + 1)
            elif place in columns:
                tally.add_array(block, row + 1, columns[place])
        return tally

    def _text(self, stream: io.BufferedReader) -> Tally:
        sheet = Sheet(stream, headed=self.headed)
        self.notes += sheet.notes
        header, where = sheet.header, f"row {sheet.header_line}"
        in_range = len(header) > 2 and counts_up(header) and int(header[-1]) <= self.top
        if sheet.doubtful or (in_range and self.headed is None and sheet.delimiter):
            raise InputError(
                f"{where} holds numbers, which may be names or losses; add --header or --no-header"
            )
        places, indices = self._kept(header), leading_indices(header)
        if not sheet.head:
            raise InputError("there is no observation below the header")
        found: dict[str, int] = {}
        for place in places:
            name, cells = header[place], [cells[place] for _, cells in sheet.head[:SAMPLE]]
            wanted = self._holds_losses(name, place, cells, leading=place < indices)
            if wanted and (first := found.setdefault(name, place)) != place:
                reason = f"{brief(name)} is also the name of column {first + 1}"
                raise InputError(f"{where}, column {place + 1}: {reason}")
        headings.check_names(list(found))
        tally = self.start(list(found))
        _Text(sheet, list(found.values()), tally).read()
        if sheet.first_gap and len(header) == 1:
            raise LossError(sheet.first_gap, header[0], "the value is missing")
        if sheet.first_gap:
            self.notes.append(
                f"empty rows are not observations; the first is row {sheet.first_gap}"
            )
        return tally

    def _holds_losses(self, name: str, place: int, cells: list[str], *, leading: bool) -> bool:
        """To judge by the heading and the first cells."""
        shown, filled = name or f"number {place + 1}", [*filter(None, cells)]
        if is_index(name) and not filled:
            return False
        values = (numerals.is_value(x, or_missing=True) for x in filled)
        text = bool(filled) and not any(values) and not all(map(numerals.is_spoilt, filled))
        if text and name and headings.key(name).removesuffix("name") in _NAMES:
            raise ColumnError(name, "names candidates, but --losses needs a column for each")
        if not (name or leading or text or counts_up(cells)):
            raise ColumnError(shown, "has no name")
        counter = len(cells) >= 10 and counts_up(cells)
        if (
            text
            or headings.labels_rows(name, cells, self.top)
            or (counter and int(cells[-1]) > self.top)
        ):
            if not leading:
                reason = "holds text" if text else "labels the rows"
                self.notes.append(f"the column {brief(shown)} is not read: it {reason}")
            return False
        if counter:
            raise ColumnError(shown, "may label the rows or hold losses")
        return True


class _Text:
    """Adds the rows of a sheet to a tally: plain decimals in bulk, and other cells one by one."""

    def __init__(self, sheet: Sheet, places: list[int], tally: Tally) -> None:
        self._sheet, self._places, self._tally = sheet, places, tally
        self._mark = numerals.decimal_mark(
            {row[place] for _, row in sheet.head[:SAMPLE] for place in places}
        )
        self._may_group = tally.top >= 1000 and sheet.delimiter in (";", "\t")
        """Whether 1.234 may be a loss of 1234, until some cell shows the decimal mark."""
        self._others = sorted(set(range(len(sheet.header))) - set(places))

    def read(self) -> None:
        sheet = self._sheet
        for line, cells in sheet.head[:SAMPLE] if self._tally.top == 100 else ():
            for place in (place for place in self._places if cells[place].endswith("%")):
                raise LossError(line, sheet.header[place], numerals.PERCENT_OF_100)
        self._add_rows(sheet.head)
        line = max(sum(map(len, row)) + len(row) for _, row in sheet.head[:SAMPLE])
        # Once glibc has freed this much at a time, it keeps the memory of one block for the next.
        np.empty(2**24, np.uint8)
        size = min(line * max(_CELLS // len(sheet.header), 16), 2**19)
        while block := sheet.block(size):
            if not self._add_lines(block):
                self._add_rows(sheet.rows(block))

    def _add_lines(self, block: str) -> bool:
        """The quick way, for lines that need no more than cutting at the delimiter."""
        sheet = self._sheet
        delimiter = sheet.delimiter
        if not delimiter or not block.endswith("\n"):
            return False
        block = _unquoted(block, delimiter)
        text = block.replace(f"{delimiter} ", delimiter) if " " in block else block
        found = self._decimals(text, delimiter, len(sheet.header)) if '"' not in text else None
        if found is None:
            return False
        digits, powers, plain, *tails = map(self._chosen, (*found[:3], *found.tails))
        # A row without a plain number may be an empty one, or a drawn line.
        if not plain.all() and not plain.any(axis=1).all():
            return False
        if self._others and not found.plain[:, self._others].all():
            self._refuse_summaries(text)
        left = self._tally.add_scaled(digits, 10, powers, plain, tails=tails)
        if left.any():
            lines = text.split("\n")
            self._add_left(left, lambda at: (sheet.line + at, lines[at].split(delimiter)))
        sheet.line += len(digits)
        self._tally.n += len(digits)
        return True

    def _decimals(self, text: str, delimiter: str, width: int) -> Decimals | None:
        mark = self._mark or (delimiter if self._may_group else ".")
        return read_decimals(text, delimiter, mark, width)

    def _chosen(self, array: np.ndarray) -> np.ndarray:
        return array.take(self._places, axis=1) if self._others and np.ndim(array) else array

    def _add_rows(self, rows: list[Row]) -> None:
        if not rows:
            return
        for line, cells in rows:
            self._refuse_summary(line, cells)
        places = self._places
        chosen = (map(cells.__getitem__, places) if self._others else cells for _, cells in rows)
        text = "\n".join(map("\t".join, chosen)) + "\n"
        found = self._decimals(text, "\t", len(places))
        if found is None or len(found.digits) != len(rows):
            left = np.ones((len(rows), len(places)), bool)
        else:
            digits, powers, plain, tails = found
            left = self._tally.add_scaled(digits, 10, powers, plain, tails=tails)
        self._add_left(left, rows.__getitem__)
        self._tally.n += len(rows)

    def _add_left(self, left: np.ndarray, row: Callable[[int], Row]) -> None:
        """Each distinct cell of a column is read once, in the order of the file."""
        counts: Counter[tuple[int, str]] = Counter()
        lines: dict[tuple[int, str], int] = {}
        for at in np.flatnonzero(left.any(axis=1)).tolist():
            line, cells = row(at)
            for column in np.flatnonzero(left[at]).tolist():
                counts[cell := (column, cells[self._places[column]])] += 1
                lines.setdefault(cell, line)
        self._mark = self._mark or numerals.decimal_mark(text.strip() for _, text in lines)
        for (column, text), line in lines.items():
            try:
                number = self._number(text.strip())
            except InputError as error:
                raise LossError(line, self._tally.names[column], str(error)) from None
            self._tally.add(number, line, column, counts[column, text])

    def _number(self, text: str) -> str:
        unsure = self._may_group and self._mark is None
        truth = numerals.TRUTHS.get(text.casefold())
        return truth or numerals.standard_cell(text, self._mark, whole=unsure)

    def _refuse_summaries(self, block: str) -> None:
        for line, text in enumerate(block.split("\n")[:-1], self._sheet.line):
            self._refuse_summary(line, text.split(self._sheet.delimiter, self._others[0] + 1))

    def _refuse_summary(self, line: int, cells: list[str]) -> None:
        if self._others and is_summary(label := cells[self._others[0]], means=True):
            raise InputError(f"row {line}: {label} looks like a summary; remove or rename the row")


def _unquoted(block: str, delimiter: str) -> str:
    """Without quotation marks, if each pair of them just encloses a cell that needs none."""
    if '"' not in block:
        return block
    parts = block.split('"')
    inside, pairs = "".join(parts[1::2]), len(parts) // 2
    if len(parts) % 2 == 0 or delimiter in inside or "\n" in inside:
        return block
    # No edge lies within a pair, so a mark after an edge opens one and a mark before it closes one.
    edges = "\n" + block.replace(delimiter, "\n")
    return "".join(parts) if edges.count('\n"') == pairs == edges.count('"\n') else block
