"""A table of values as CSV or JSON. Nothing is written until every row has its result."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import BinaryIO

import click

from exact.base import limits
from exact.base.errors import LimitError
from exact.bounds.quantity import Quantity
from exact.cli.tabulation.cells import results
from exact.cli.tabulation.inputs import Axis, check_rows, listed_axis, table_axis
from exact.cli.tabulation.style import Style

_SPREADSHEET_FORMULA = re.compile(r"[=@]|[-+](?![\d.,/%eE+-]*$)")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')

_BLOCK = 2**15
"""Rows that are worked on at once. Of the others, only the finished text is held."""


def tabulate(
    quantity: Quantity,
    given: Mapping[str, str],
    file: BinaryIO | None,
    keep: Collection[str],
    style: Style,
    *,
    as_json: bool,
) -> list[str]:
    """The text of the table, in pieces."""
    axes = [table_axis(file, quantity, given, keep)] if file else []
    axes += [listed_axis(name, text) for name, text in given.items()]
    check_rows(count := math.prod(axis.length for axis in axes))
    digits = style.digits if style.places is None else style.places
    if count * min(digits, limits.DIGITS) > limits.TABULATED_DIGITS:
        raise LimitError(f"a table may have {limits.TABULATED_DIGITS:,} digits")
    headings, pieces = _headings(axes), []
    keys = [f"{json.dumps(heading)}: " for heading in headings]
    for block in _blocks([range(axis.length) for axis in axes]):
        values, parts = results(quantity, axes, block, style), [*map(Axis.part, axes, block)]
        if as_json:
            rows = zip(_starts(parts, keys, partial(map, json.dumps), ", "), values, strict=True)
            text = ",\n".join(f'  {{{x}{keys[-1]}"{value}"}}' for x, value in rows)
        else:
            text = "\n".join(
                map(str.__add__, _starts(parts, [""] * len(keys), _cells, ","), values)
            )
        pieces += [",\n" if as_json else "\n", text]
    for note in (note for axis in axes if axis.table for note in axis.table.notes):
        click.echo(f"exact: note: {note}", err=True)
    if as_json:
        return ["[\n", *pieces[1:], "\n]\n"]
    return [",".join(_cells(headings)), *pieces, "\n"]


def _blocks(grid: list[range]) -> Iterator[list[range]]:
    """The grid in order, cut into grids of at most `_BLOCK` rows."""
    if math.prod(map(len, grid)) <= _BLOCK:
        yield grid
        return
    place, rows = next((place, rows) for place, rows in enumerate(grid) if len(rows) > 1)
    for half in rows[: len(rows) // 2], rows[len(rows) // 2 :]:
        yield from _blocks([*grid[:place], half, *grid[place + 1 :]])


def _columns(axis: Axis) -> list[tuple[str, list[str]]]:
    return [*axis.copied, *axis.inputs.items()]


def _headings(axes: list[Axis]) -> list[str]:
    """All differ. An input keeps its name, and after that the result keeps `value`."""
    taken = {name for axis in axes for name in axis.inputs}

    def fresh(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    result = fresh("value")
    groups = ([*(fresh(x or "index") for x, _ in axis.copied), *axis.inputs] for axis in axes)
    return [*(name for group in groups for name in group), result]


def _starts(
    axes: list[Axis], keys: list[str], write: Callable[[list[str]], Iterable[str]], end: str
) -> list[str]:
    """Each row up to its result. A cell is written once, however many rows repeat it."""
    labels, parts = iter(keys), []
    for axis in axes:
        pairs = zip(_columns(axis), labels, strict=False)
        columns = [[f"{key}{text}{end}" for text in write(cells)] for (_, cells), key in pairs]
        parts.append(map("".join, zip(*columns, strict=True)))
    return [*map("".join, product(*parts))]


def _cells(texts: list[str]) -> Iterable[str]:
    return texts if "".join(texts).replace(".", "").isalnum() else map(_cell, texts)


def _cell(text: str) -> str:
    """A spreadsheet shows what follows an apostrophe as text, and does not run it."""
    text = f"'{text}" if _SPREADSHEET_FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
