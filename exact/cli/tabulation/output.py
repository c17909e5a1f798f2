"""A table of values as CSV or JSON. Nothing is written until every row has its result."""

import json
import math
import re
from collections.abc import Callable, Collection, Mapping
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


def tabulate(
    quantity: Quantity,
    given: Mapping[str, str],
    file: BinaryIO | None,
    keep: Collection[str],
    style: Style,
    *,
    as_json: bool,
) -> str:
    axes = [table_axis(file, quantity, given, keep)] if file else []
    axes += [listed_axis(name, text) for name, text in given.items()]
    check_rows(count := math.prod(axis.length for axis in axes))
    digits = style.digits if style.places is None else style.places
    if count * min(digits, limits.DIGITS) > limits.TABULATED_DIGITS:
        raise LimitError(f"a table may have {limits.TABULATED_DIGITS:,} digits")
    values = results(quantity, axes, style)
    for note in (note for axis in axes if axis.table for note in axis.table.notes):
        click.echo(f"exact: note: {note}", err=True)
    headings = _headings(axes)
    if as_json:
        keys = [f"{json.dumps(heading)}: " for heading in headings]
        starts = _starts(axes, keys, json.dumps, ", ")
        rows = (f'  {{{x}{keys[-1]}"{value}"}}' for x, value in zip(starts, values, strict=True))
        return "[\n" + ",\n".join(rows) + "\n]\n"
    starts = _starts(axes, [""] * len(headings), _cell, ",")
    return "\n".join([",".join(map(_cell, headings)), *map(str.__add__, starts, values), ""])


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


def _starts(axes: list[Axis], keys: list[str], write: Callable[[str], str], end: str) -> list[str]:
    """Each row up to its result. A cell is written once, however many rows repeat it."""
    labels, parts = iter(keys), []
    for axis in axes:
        pairs = zip(_columns(axis), labels, strict=False)
        columns = [[f"{key}{write(cell)}{end}" for cell in cells] for (_, cells), key in pairs]
        parts.append(map("".join, zip(*columns, strict=True)))
    return [*map("".join, product(*parts))]


def _cell(text: str) -> str:
    """A spreadsheet shows what follows an apostrophe as text, and does not run it."""
    text = f"'{text}" if _SPREADSHEET_FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
