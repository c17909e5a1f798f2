"""Where the header of a text table stands, and what separates its cells."""

import csv
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from exact.base.errors import InputError
from exact.base.text import brief
from exact.tables.column_names import counts_up, is_index, key
from exact.tables.numerals import is_value

Row = tuple[int, list[str]]
"""The line of the file on which a row starts, and its cells."""

_RULE = re.compile(r"|:?-+:?|```\w*|sep=.?")
_NOT_PLAIN = re.compile(r'[^\S\n]|"')
_MAY_BE_BLANK = re.compile(r"\n(?:[:`,\n]|-(?![0-9])|sep=)")
_TOTALS = {"total", "totals", "grandtotal"}
_DECIMAL_COMMAS = re.compile(r"[^,\n]+(?!(\n0,[01])+$)(\n(0,\d+|[01]))+")
_SAMPLE = 50
_TITLE_LINES = 200
_COMMENT = re.compile(r"\s*(#|//|```|$)")


def is_blank(cells: list[str]) -> bool:
    """Whether this is an empty row or a drawn line. A `-` in every cell is missing values."""
    return all(map(_RULE.fullmatch, cells)) and {*cells} != {"-"}


def is_plain(text: str, delimiter: str) -> bool:
    """Whether these lines have no quotation marks or padding, and none starts as a blank row does.

    >>> [is_plain(text, ",") for text in ("a,1\\nb,2", "a, 1", "a,1\\n\\nb,2", "a,1\\n--,--")]
    [True, False, False, False]
    """
    bare = text.replace(delimiter, ",")
    return not (_NOT_PLAIN.search(bare) or _MAY_BE_BLANK.search(f"\n{bare}\n"))


def is_total(label: str) -> bool:
    """Whether a row with this label sums up the others. A candidate may be called `mean`."""
    return label.strip(" :").casefold().replace(" ", "") in _TOTALS


@dataclass(frozen=True)
class Separator:
    """A character between cells that may be quoted, or with `gap` a run of spaces like that."""

    mark: str
    gap: str | None = None

    def split(self, lines: Iterable[str], start: int) -> Iterator[Row]:
        """Takes no line from `lines` before it is needed."""
        if self.gap:
            cell = re.compile(rf'"([^"]*)"(?={self.gap}|$)|(\S.*?)(?={self.gap}|$)')
            for number, line in enumerate(lines, start):
                if self.gap != WIDE_GAP and '"' not in line:
                    yield number, line.split()
                else:
                    yield number, [quoted or plain for quoted, plain in cell.findall(line.strip())]
            return
        # Without `strict`, a quotation mark left open would swallow the rows after it.
        reader = csv.reader(lines, delimiter=self.mark, skipinitialspace=True, strict=True)
        number = start
        try:
            for cells in reader:
                yield number, [*map(str.strip, cells)]
                number = start + reader.line_num
        except csv.Error as error:
            raise InputError(f"row {number}: check its quotation marks ({error})") from None

    def cells(self, line: str) -> list[str]:
        with suppress(InputError):
            return next(self.split([line], 1))[1]
        return []

    def records(self, lines: list[str]) -> Iterator[Row]:
        """The rows that are not blank, counted from 0. A line that cannot be split is one cell."""
        at = 0
        while at < len(lines):
            start, places = at, iter(range(at, len(lines)))
            try:
                _, cells = next(self.split(map(lines.__getitem__, places), 1))
                at = next(places, len(lines))
            except InputError:
                cells, at = [lines[at]], at + 1
            if not is_blank(cells):
                yield start, cells


WIDE_GAP = r"\s{2,}"
_SEPARATORS = [*map(Separator, "\t;,|"), Separator(" ", WIDE_GAP), Separator(" ", r"\s+")]


def header_by_words(
    lines: list[str], known: Mapping[str, str], needed: Collection[str], *, only_whole: bool = False
) -> tuple[int, Separator] | None:
    """The index of the line that names the most `known` columns, and the way to split it.

    A title may use the same words, so a line with all `needed` columns is preferred, and a line
    split at single spaces counts only if each of its words is a column.
    """
    partial, most = None, 0
    for at, line in enumerate(lines[:_TITLE_LINES] if known else ()):
        for separator in _SEPARATORS:
            found = [known.get(key(cell)) for cell in separator.cells(line)]
            if len(found) < 2 or (separator is _SEPARATORS[-1] and not all(found)):
                continue
            if needed and set(needed) <= set(found):
                return at, separator
            if (count := sum(map(bool, found))) > most:
                partial, most = (at, separator), count
    return None if only_whole else partial


def header_by_shape(lines: list[str]) -> tuple[int, Separator]:
    """The index of the first line that is as full as the rows of values, and their separator."""
    samples = {x: list(islice(x.records(lines), _SAMPLE)) for x in _SEPARATORS}
    shares = {
        x: sum(len(cells) > 1 and any(map(is_value, cells)) for _, cells in rows) / (len(rows) or 1)
        for x, rows in samples.items()
    }
    if not any(shares.values()):  # predicted classes may all be words
        shares = {x: _cuts_alike(rows) and not x.gap for x, rows in samples.items()}
    # Decimal commas split rows too, so the first separator that fits most of them is taken.
    most = max(shares.values())
    separator = next((x for x, share in shares.items() if 2 * share > most), _SEPARATORS[0])
    # One column of decimal commas has a heading without a comma, and every comma follows a 0.
    whole_lines = [",".join(cells) for _, cells in samples[separator]]
    if separator.mark == "," and _DECIMAL_COMMAS.fullmatch("\n".join(whole_lines)):
        separator = _SEPARATORS[0]
    rows = samples[separator]
    values = sorted(filter(None, (sum(map(is_value, cells)) for _, cells in rows)))
    width = values[len(values) // 2] if values else 1
    for (at, cells), (_, below) in pairwise([*rows, (0, [])]):
        filled, valued = sum(map(bool, cells)), any(map(is_value, cells))
        # A header may leave an index unnamed, and a row may lack values; a title has one cell.
        after_index = len(cells) == 2 and not cells[0]
        if valued or ((filled >= min(width, 2) or after_index) and not _replaces(below, cells)):
            return at, separator
    raise InputError("found no header row: one that names the columns")


def _cuts_alike(rows: list[Row]) -> bool:
    widths = {len(cells) for _, cells in rows[len(rows) // 2 :]}
    return len(widths) == 1 and widths != {1}


def _replaces(below: list[str], cells: list[str]) -> bool:
    """Whether `below` is the header, as it has no value and names more columns than `cells`."""
    return not any(map(is_value, below)) and sum(map(bool, below)) > sum(map(bool, cells))


def may_be_data(header: list[str], rows: list[Row]) -> bool:
    """Whether the first row has values wherever the next has, and no sign of being a header."""
    if len(header) > 2 and counts_up(header):
        return False
    numbered = len(rows) > 2 and counts_up([cells[0] for _, cells in rows])
    if is_index(header[0]) and (header[0] or numbered or counts_up(header[1:])):
        return False
    below = rows[0][1] if rows else header
    above = [name for name, cell in zip(header, below, strict=False) if is_value(cell)]
    return any(map(is_value, above)) and all(is_value(name, or_missing=True) for name in above)


def is_json(lines: list[str]) -> bool:
    first = next((line for line in lines if not _COMMENT.match(line)), "")
    return bool(re.match(r'\s*(\[\s*$|(\[\s*)?\{\s*("|$))', first))


def json_rows(
    header: list[str], matters: Callable[[str], bool]
) -> Callable[[Iterable[str], int], Iterator[Row]]:
    """Splits JSON Lines. A line without a record has no cells. No late key may matter."""

    def split(lines: Iterable[str], start: int) -> Iterator[Row]:
        for number, line in enumerate(lines, start):
            record = json_record(line, number)
            cells = [] if _COMMENT.match(line) else [record.pop(name, "") for name in header]
            for name in filter(matters, record):
                raise InputError(f"row {number}, column {brief(name)}: the first rows lack it")
            yield number, cells

    return split


def json_record(line: str, number: int) -> dict[str, str]:
    """One line of JSON Lines, with each value as written, and paths such as `a.b` as keys."""
    try:
        pairs = () if _COMMENT.match(line) else _JSON.decode(line)
    except (ValueError, RecursionError) as error:
        pairs = getattr(error, "msg", "it nests too deeply")
    if not isinstance(pairs, tuple):
        reason = f" ({pairs})" if line.lstrip().startswith("{") else ""
        if number == 1 and line.lstrip().startswith("["):
            reason = "; for an array of records, use jq -c '.[]'"
        raise InputError(f"row {number}: JSON Lines needs one whole object on each line{reason}")
    record: dict[str, str] = {}
    waiting = [*pairs[::-1]]
    while waiting:
        name, x = waiting.pop()
        if isinstance(x, tuple):
            waiting += [(f"{name}.{inner}", y) for inner, y in x[::-1]]
        elif name in record:
            raise InputError(f"row {number}, column {brief(name)}: it is given twice")
        else:
            record[name] = x.strip() if isinstance(x, str) else _json_text(x)
    return record


def _json_text(x: Any) -> str:
    if isinstance(x, list):
        return "[...]"
    return "" if x is None else "true" if x else "false"


_JSON = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=tuple
)
