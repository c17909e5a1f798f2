"""Losses in a text file, read as a stream: plain decimals in bulk, and other cells one by one."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from operator import itemgetter

import numpy as np
from flint import fmpq

from exact.base.errors import InputError
from exact.selection.loss_blocks import LossBlock, LossRange, slotted
from exact.tables import numerals
from exact.tables.column_names import counts_up
from exact.tables.decimals import Decimals, read_decimals
from exact.tables.layout import Row, is_blank
from exact.tables.loss_source import Batch, LossSource
from exact.tables.request import Request
from exact.tables.roles import SAMPLE, Preview
from exact.tables.sheet import Sheet

_Cell = Callable[[int, int], str]
"""Gives the text at a row of a block and a column of its losses."""

_CELLS = 2**14
"""Cells in a block: few enough for its arrays to stay in the cache."""


class TextLosses(LossSource):
    def __init__(
        self, stream: io.BufferedReader, request: Request, allowed: LossRange, notes: list[str]
    ) -> None:
        sheet = Sheet(stream, headed=request.header, wanted=request.columns)
        self._sheet, self._notes, self.header = sheet, notes, sheet.header
        notes += sheet.notes
        header, unsaid = sheet.header, request.header is None and sheet.delimiter
        in_range = len(header) > 2 and counts_up(header) and int(header[-1]) <= allowed.top
        if sheet.doubtful or (in_range and unsaid):
            raise InputError(
                f"row {sheet.header_line} holds numbers, which may be names or losses; "
                "add --header or --no-header"
            )
        if not sheet.head:
            raise InputError("there is no observation below the header")
        samples = zip(*(cells for _, cells in sheet.head[:SAMPLE]), strict=True)
        self.preview = Preview(header, list(samples))

    def longer_preview(self) -> Preview:
        columns = zip(*(cells for _, cells in self._sheet.head), strict=True)
        return Preview(self._sheet.header, list(columns))

    def batches(self, losses: list[int], others: list[int], allowed: LossRange) -> Iterator[Batch]:
        sheet, samples = self._sheet, self.preview.samples
        self._losses, self._others, self._allowed = losses, others, allowed
        self._mark = numerals.decimal_mark({cell for place in losses for cell in samples[place]})
        self._may_group = allowed.top >= 1000 and sheet.delimiter in (";", "\t")
        """Whether 1.234 may be a loss of 1234, until some cell shows the decimal mark."""
        self._loss = lru_cache(maxsize=2**12)(self._read_loss)
        for line, cells in sheet.head[:SAMPLE] if allowed.top == 100 else ():
            for place in (place for place in losses if cells[place].endswith("%")):
                raise self.refuse(line, place, numerals.PERCENT_OF_100)
        yield self._from_rows(sheet.head)
        line = max(sum(map(len, row)) + len(row) for _, row in sheet.head[:SAMPLE])
        # Once glibc has freed this much at a time, it keeps the memory of one block for the next.
        np.empty(2**24, np.uint8)
        size = min(line * max(_CELLS // len(self.header), 16), 2**19)
        for block in sheet.blocks(size):
            if batch := self._from_lines(block):
                sheet.line += len(batch.rows)
                yield batch
            elif rows := sheet.rows(block):
                yield self._from_rows(rows)
        if sheet.first_gap and len(self.header) == 1:
            raise self.refuse(sheet.first_gap, 0, "the value is missing")
        if sheet.first_gap:
            note = f"empty rows are not observations; the first is row {sheet.first_gap}"
            self._notes.append(note)

    def _from_lines(self, block: str) -> Batch | None:
        """The quick way, for lines that are each one full row. Returns None for any others."""
        delimiter, width = self._sheet.delimiter, len(self.header)
        if not (delimiter and block.endswith("\n")):
            return None
        text = _unquoted(block, delimiter)
        if '"' not in text and " " in text:
            text = text.replace(f"{delimiter} ", delimiter)
        if '"' not in text and 2 * len(self._losses) > width:
            return self._from_wide_lines(text, delimiter)
        if (column := _cut(text, delimiter, width)) is None:
            return None
        rows = range(self._sheet.line, self._sheet.line + text.count("\n"))
        losses = [column(place) for place in self._losses]
        cells = _stripped({place: column(place) for place in self._others}, text)
        if not losses:
            blank = any(is_blank([cell]) for cell in {*cells[self._others[-1]]})
            return None if blank else Batch(rows, [], cells)
        return self._batch(rows, self._joined(losses), lambda row, at: losses[at][row], cells)

    def _from_wide_lines(self, text: str, delimiter: str) -> Batch | None:
        """Read every cell as a number, and cut only as far into each line as the others lie."""
        if (found := self._decimals(text, delimiter, len(self.header))) is None:
            return None
        places, lines = self._losses, cache(lambda: text.split("\n")[:-1])
        cuts = max(self._others, default=-1) + 1
        starts = [line.split(delimiter, cuts) for line in lines()] if cuts else []
        cells = _stripped(
            {place: [start[place] for start in starts] for place in self._others}, text
        )
        found = found.columns(places) if len(places) < len(self.header) else found
        rows = range(self._sheet.line, self._sheet.line + len(found.digits))
        record = cache(lambda row: lines()[row].split(delimiter))
        return self._batch(rows, found, lambda row, at: record(row)[places[at]], cells)

    def _batch(
        self, rows: range, found: Decimals, cell: _Cell, others: dict[int, list[str]]
    ) -> Batch | None:
        # A row without a plain number may be an empty one, or a drawn line.
        if not found.plain.all() and not found.plain.any(axis=1).all():
            return None
        return Batch(rows, [self._checked(found, rows, cell)], others)

    def _from_rows(self, rows: list[Row]) -> Batch:
        lines, records = zip(*rows, strict=True)
        columns = list(zip(*records, strict=True))
        batch = Batch(lines, [], {place: list(columns[place]) for place in self._others})
        if losses := [columns[place] for place in self._losses]:
            block = self._checked(self._joined(losses), lines, lambda row, at: losses[at][row])
            batch.losses.append(block)
        return batch

    def _joined(self, columns: Sequence[Sequence[str]]) -> Decimals:
        shape = len(columns[0]), len(columns)
        lines = map("\t".join, zip(*columns, strict=True)) if columns[1:] else columns[0]
        found = self._decimals("\n".join(lines) + "\n", "\t", len(columns))
        if found is None or found.digits.shape != shape:
            return Decimals(np.zeros(shape, np.uint64), 0, np.zeros(shape, bool))
        return found

    def _decimals(self, text: str, delimiter: str, width: int) -> Decimals | None:
        mark = self._mark or (delimiter if self._may_group else ".")
        return read_decimals(text, delimiter, mark, width)

    def _checked(self, found: Decimals, lines: Sequence[int], cell: _Cell) -> LossBlock:
        """Check the plain decimals in bulk, then read the other cells in the order of the file."""
        block = LossBlock(found.digits, 10, *slotted(found.powers), found.tails)
        block, left = self._allowed.sift(block, found.plain)
        if not left.any():
            return block
        texts = {(row, at): cell(row, at).strip() for row, at in np.argwhere(left).tolist()}
        self._mark = self._mark or numerals.decimal_mark(set(texts.values()))
        others = []
        for (row, column), text in texts.items():
            try:
                others.append((row, column, self._loss(text, self._mark)))
            except InputError as error:
                raise self.refuse(lines[row], self._losses[column], error.reason) from None
        return block._replace(others=others)

    def _read_loss(self, text: str, mark: str | None) -> fmpq:
        truth, unsure = numerals.TRUTHS.get(text.casefold()), self._may_group and mark is None
        return self._allowed.checked(truth or numerals.standard_cell(text, mark, whole=unsure))


def _cut(text: str, delimiter: str, width: int) -> Callable[[int], list[str]] | None:
    """Return what gives the column at a place, if each line has `width` cells."""
    count = text.count("\n")
    if '"' not in text:
        flat = text.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)[:-1]
        whole = len(flat) == count * (width + 1) and {*flat[width :: width + 1]} == {"\n"}
        return (lambda place: flat[place :: width + 1]) if whole else None
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        records = [] if delimiter == " " else list(reader)
    except csv.Error:
        return None
    whole = len(records) == count and {*map(len, records)} == {width}
    return (lambda place: [*map(itemgetter(place), records)]) if whole else None


def _stripped(cells: dict[int, list[str]], text: str) -> dict[int, list[str]]:
    if text.isascii() and " " not in text and "\t" not in text:
        return cells
    return {place: [*map(str.strip, column)] for place, column in cells.items()}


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
