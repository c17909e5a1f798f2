"""A table of candidates, as people save or type it, read into columns of exact text."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from exact.cli.numerals import decimal_mark, is_numeric, standard
from exact.errors import InputError, suggestion
from exact.terms.printer import brief

COLUMNS = ("name", "risk", "size", "weight", "n", "penalty", "true_risk")
COUNTS = ("size", "n")
_ALIASES = dict.fromkeys(("candidate", "model", "scale"), "name")
_ALIASES |= {"empirical_risk": "risk", "population_risk": "true_risk"}
_KNOWN = {
    word.replace("_", ""): column
    for word, column in (dict(zip(COLUMNS, COLUMNS, strict=True)) | _ALIASES).items()
}
_RECOMPUTED = ("penalizedcriterion", "penalisedcriterion", "penalizedscore", "penalisedscore")
_INDEX = re.compile(r"|index|unnamed:\d+")
_RULE = re.compile(r"|:?-+:?|```\w*")
_MISSING = ("", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null")

_Row = tuple[int, list[str]]
_Splitter = Callable[[list[str]], Iterator[_Row]]


@dataclass
class Table:
    """The cells by column, the line of the file for each row, and what was left aside."""

    source: str
    columns: dict[str, list[str]] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def refuse(self, index: int, column: str, reason: object) -> InputError:
        return InputError(f"{self.source}: row {self.lines[index]}, column {column}: {reason}")


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading).casefold()


def _delimited(delimiter: str) -> _Splitter:
    def split(lines: list[str]) -> Iterator[_Row]:
        # Without `strict`, a quotation mark left open would swallow the rows after it.
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        start = 1
        try:
            for cells in reader:
                yield start, [cell.strip() for cell in cells]
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"row {start}: check its quotation marks ({error})") from None

    return split


def _spaced(gap: str) -> _Splitter:
    return lambda lines: enumerate((re.split(gap, line.strip()) for line in lines), 1)


_SPLITTERS = [*map(_delimited, "\t;,|"), _spaced(r"\s{2,}"), _spaced(r"\s+")]


def _find_header(lines: list[str]) -> tuple[int, _Splitter]:
    """The index of the line that names the columns, and the way to split it.

    A title may use the same words, so a line with both required columns is preferred, and a line
    split at single spaces counts only if each of its words is a column.
    """
    partial, most = None, 0
    for at, line in enumerate(lines):
        for split in _SPLITTERS:
            try:
                [(_, cells)] = split([line])
            except InputError:
                continue
            found = [_KNOWN.get(_key(cell)) for cell in cells]
            if len(cells) < 2 or (split is _SPLITTERS[-1] and not all(found)):
                continue
            if {"name", "risk"} <= set(found):
                return at, split
            if (known := sum(map(bool, found))) > most:
                partial, most = (at, split), known
    if not partial:
        raise InputError("found no header row: one that names the columns name and risk")
    return partial


def read_table(source: str, content: bytes, ignored: Collection[str] = ()) -> Table:
    """Rows are numbered as the lines of the file. Columns headed as in `ignored` are left out."""
    table = Table(source)
    try:
        _fill(table, content.decode("utf-8-sig"), {*map(_key, ignored)})
    except UnicodeDecodeError:
        raise InputError(f"{source}: this is not UTF-8 text; save it as CSV UTF-8") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    _check_names(table)
    numeric = {column: cells for column, cells in table.columns.items() if column != "name"}
    mark = decimal_mark(cell for cells in numeric.values() for cell in cells)
    for column, cells in numeric.items():
        for index, cell in enumerate(cells):
            try:
                if cell.casefold() in _MISSING:
                    raise InputError(f"the value is missing{cell and f' ({cell})'}")
                cells[index] = standard(cell, mark, whole=column in COUNTS)
            except InputError as error:
                raise table.refuse(index, column, error) from None
    return table


def _fill(table: Table, text: str, ignored: set[str]) -> None:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    lines = io.StringIO(text, newline=None).readlines()
    at, split = _find_header(lines)
    every = split([""] * at + lines[at:])
    (_, header), *rows = (row for row in every if not all(map(_RULE.fullmatch, row[1])))
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"row {line} has {len(cells)} cells, but the header has {len(header)}; "
                "put a cell in quotation marks if it holds the separator, as a decimal comma may"
            )
        cells += [""] * (len(header) - len(cells))
        table.lines.append(line)
    if not rows:
        raise InputError("there is no candidate below the header")
    named = any(_KNOWN.get(_key(heading)) == "name" for heading in header)
    for place, heading in enumerate(header):
        key, cells = _key(heading), [row[place] for _, row in rows]
        leading = all(_INDEX.fullmatch(_key(before)) for before in header[: place + 1])
        if key in ignored or not (key or any(cells)):
            continue
        if column := _KNOWN.get(key) or (leading and not named and "name"):
            if column in table.columns:
                raise InputError(f"two columns give {column}; remove one or use --ignore")
            table.columns[column] = cells
        elif not (leading and all(map(str.isdigit, cells))):
            table.notes.append(_unused(heading or f"number {place + 1}", cells))
    if missing := [column for column in COLUMNS[:2] if column not in table.columns]:
        raise InputError(f"row {at + 1} has no column {missing[0]}: {brief(lines[at].strip())}")
    _skip_title(table, lines[:at], split, len(header))


def _unused(heading: str, cells: list[str]) -> str:
    """The note for a column that cannot have been meant as input. Any other is refused."""
    if _key(heading) in _RECOMPUTED:
        return f"the column {heading} is not read: scores are computed"
    hint = suggestion(heading.casefold(), COLUMNS)
    if any(map(is_numeric, cells)):
        raise InputError(
            f"unknown column {brief(heading)}{hint or '.'} The columns are {', '.join(COLUMNS)}; "
            "--ignore COLUMN leaves one out"
        )
    return f"the column {brief(heading)} is not read{hint}"


def _skip_title(table: Table, lines: list[str], split: _Splitter, width: int) -> None:
    for number, line in enumerate(lines, 1):
        [(_, cells)] = split([line.replace('"', "")])
        if len(cells) == width and sum(map(is_numeric, cells)) >= len(table.columns) - 1:
            raise InputError(f"row {number} looks like a candidate, but stands above the header")
        if any(cells):
            table.notes.append(f"row {number} is taken for a title: {brief(line.strip())}")


def _check_names(table: Table) -> None:
    first: dict[str, int] = {}
    for index, name in enumerate(table.columns["name"]):
        if not name:
            raise table.refuse(index, "name", "the name is missing")
        if first.setdefault(name, index) != index:
            reason = f"{brief(name)} is also the name in row {table.lines[first[name]]}"
            raise table.refuse(index, "name", reason)
    if index and _key(name) in ("total", "totals", "grandtotal"):
        raise table.refuse(index, "name", f"{name} looks like a summary; remove or rename the row")
