"""A text table as a header and a stream of rows. Every kind of table is read through this."""

import csv
import io
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.text import brief
from exact.tables import layout
from exact.tables.column_names import counts_up, key
from exact.tables.layout import Row
from exact.tables.numerals import is_value

_HEAD = 2**18
_HEAD_LINES = 64
_NOT_TEXT = "this is not UTF-8 text; save it as CSV UTF-8"


@contextmanager
def opened(file: Any) -> Iterator[io.BufferedReader]:
    """Open a path, or let a binary file peek. Errors that are raised meanwhile get its name."""
    is_path = isinstance(file, str | os.PathLike)
    source = os.fspath(file) if is_path else getattr(file, "name", "<stdin>")
    try:
        with open(file, "rb") if is_path else io.BufferedReader(file) as stream:
            yield stream
    except UnicodeDecodeError:
        raise InputError(f"{source}: {_NOT_TEXT}") from None
    except OSError as error:
        raise InputError(f"{source}: cannot be read: {error.strerror}") from None
    except InputError as error:
        error.argument = f"{source}: {error.argument}" if error.argument else source
        raise


class Sheet:
    """`header` and the first rows, `head`, are read at once; `blocks` and `rows` give the rest.

    The header is found by the `known` words if there are any, else by the shape of the table.
    `headed` says whether there is one, for tables whose first row holds numbers. `wanted` are the
    headings or wildcards that the user has mapped.
    """

    def __init__(
        self,
        file: io.BufferedReader,
        known: Mapping[str, str] | None = None,
        needed: Collection[str] = (),
        headed: bool | None = None,
        wanted: Collection[str] = (),
    ) -> None:
        csv.field_size_limit(max(limits.TABLE_LINE, csv.field_size_limit()))
        self._text = io.TextIOWrapper(file, "utf-8-sig")
        self.notes: list[str] = []
        self.line = 1
        """The line of the file that comes next."""
        self.delimiter: str | None = None
        """The character between cells, unless it takes several spaces or the file is JSON."""
        self.header: list[str] = []
        self.header_line = 1
        self.doubtful = False
        """Whether the header may just as well be a row of values."""
        self.first_gap: int | None = None
        """The first empty or drawn line that was passed over between the header and a later row."""
        self._gap: int | None = None
        self._spaced = False
        first = self.block(_HEAD) + "".join(self._line() for _ in range(_HEAD_LINES))
        lines = io.StringIO(first).readlines()
        if not first.strip():
            raise InputError("the file is empty, so it has no header")
        if "\0" in lines[0]:
            raise InputError(_NOT_TEXT)
        self._json = layout.is_json(lines)
        if self._json:
            records = (layout.json_record(line, at) for at, line in enumerate(lines, 1))
            self.header = list({name: None for record in records for name in record})
            self._split = layout.json_rows(
                self.header, lambda name: not wanted or any(fnmatchcase(name, x) for x in wanted)
            )
            self.head = self.rows(first)
            return
        mapped = {key(word): word for word in wanted if "*" not in word}
        by_words = layout.header_by_words(lines, mapped, mapped.values(), only_whole=True)
        by_words = by_words or layout.header_by_words(lines, known or {}, needed)
        at, separator = by_words or layout.header_by_shape(lines)
        self._split, self.line, self.header_line = separator.split, at + 1, at + 1
        self._spaced = bool(separator.gap)
        self.delimiter = None if separator.gap == layout.WIDE_GAP else separator.mark
        rows = list(self._filled("".join(lines[at:])))
        self.header_line, self.header = rows[0]
        if headed is False:
            self.header = [str(place) for place in range(len(self.header))]
        else:
            del rows[0]
            if not known:
                self._drop_comment_sign(rows)
            self._name_row_labels(rows)
            self.doubtful = headed is None and layout.may_be_data(self.header, rows)
        self.head = self._squared(rows)
        for number, line in enumerate(lines[:at], 1):
            self._skip_title(number, line, separator.cells(line.replace('"', "")))

    def block(self, size: int) -> str:
        """Whole lines of about `size` characters. Pass them to `rows`, or advance `line`."""
        return self._text.read(size) + self._line()

    def rows(self, block: str) -> list[Row]:
        """The rows that start in `block`, without the empty ones, each as wide as the header."""
        return self._squared(list(self._filled(block)))

    def blocks(self, size: int) -> Iterator[str]:
        """Yield the rest of the file as `block` cuts it, then close it."""
        with self._text:
            yield from iter(lambda: self.block(size), "")

    def every_row(self) -> list[Row]:
        return [*self.head, *(row for block in self.blocks(_HEAD) for row in self.rows(block))]

    def _line(self) -> str:
        line = self._text.readline(limits.TABLE_LINE)
        if len(line) == limits.TABLE_LINE:
            raise LimitError(f"a line may have {limits.TABLE_LINE:,} characters")
        return line

    def _filled(self, block: str) -> Iterable[Row]:
        """Return the rows that are not blank, in bulk if no cell needs a second look."""
        text = block.removesuffix("\n")
        if self._spaced or not self.delimiter or not layout.is_plain(text, self.delimiter):
            return self._one_by_one(block)
        rows = [*enumerate((line.split(self.delimiter) for line in text.split("\n")), self.line)]
        self.line, self.first_gap = self.line + len(rows), self.first_gap or self._gap
        return rows

    def _one_by_one(self, block: str) -> Iterator[Row]:
        lines = io.StringIO(block).readlines()
        end = self.line + len(lines)

        def feed() -> Iterator[str]:
            """Goes on past the block, for a quoted cell that does."""
            for source in (lines, iter(self._line, "")):
                for line in source:
                    self.line += 1
                    yield line

        for row in self._split(feed(), self.line):
            line, cells = row
            if cells and (self._json or not layout.is_blank(cells)):
                self.first_gap = self.first_gap or self._gap
                yield row
            elif not self._json and (line > self.header_line + 1 or not any(cells)):
                self._gap = self._gap or line
            if self.line >= end:
                break

    def _squared(self, rows: list[Row]) -> list[Row]:
        width = len(self.header)
        for line, cells in (row for row in rows if len(row[1]) != width):
            if any(cells[width:]):
                raise InputError(
                    f"row {line} has {len(cells)} cells, but the header has {width}; put a cell "
                    "in quotation marks if it holds the separator, as a decimal comma may"
                )
            if self._spaced and len(cells) < width:
                raise InputError(
                    f"row {line} has {len(cells)} cells, but the header has {width}, and spaces "
                    "do not show which is missing"
                )
            cells[width:] = [""] * (width - len(cells))
        return rows

    def _drop_comment_sign(self, rows: list[Row]) -> None:
        """`numpy.savetxt` starts the header with a `#` and a space."""
        if self._spaced and self.header[0] == "#" and rows and len(rows[0][1]) < len(self.header):
            del self.header[0]
        elif self.header[0].startswith("# "):
            self.header[0] = self.header[0][2:]

    def _name_row_labels(self, rows: list[Row]) -> None:
        """R, and a printed data frame, number the rows without a heading for the numbers."""
        longer = all(len(cells) == len(self.header) + 1 and cells[-1] for _, cells in rows)
        if len(rows) > 2 and longer and counts_up([cells[0] for _, cells in rows]):
            self.header.insert(0, "")

    def _skip_title(self, number: int, line: str, cells: list[str]) -> None:
        usual = sum(map(is_value, self.head[0][1])) if self.head else 0
        if len(cells) == len(self.header) and sum(map(is_value, cells)) >= max(usual - 1, 1):
            raise InputError(f"row {number} looks like data, but stands above the header")
        if not layout.is_blank(cells):
            self.notes.append(f"row {number} is taken for a title: {brief(line.strip())}")
