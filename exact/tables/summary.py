"""A table with a row for each candidate, as the arguments of `select`."""

from collections.abc import Collection
from typing import Any, BinaryIO

from exact.base.errors import InputError, suggestion
from exact.base.text import brief
from exact.numbers.value import as_number, describe
from exact.selection.columns import Exact, exactly
from exact.selection.headings import key, refuse_cross_validation
from exact.tables.layout import is_summary
from exact.tables.numerals import PERCENT_OF_100, is_numeric
from exact.tables.small import Table, read_table

_RISKS = ("risk", "errors", "accuracy")
_COLUMNS = ("name", *_RISKS, "size", "weight", "n", "penalty", "true_risk", "variance", "scale")
_COUNTS = ("size", "n", "errors")
_TEXT = ("name", "scale")
_ALIASES = dict.fromkeys(("candidate", "model"), "name")
_ALIASES |= dict.fromkeys(("empirical_risk", "error_rate", "mean_loss"), "risk")
_ALIASES |= dict.fromkeys(("error_count", "n_errors", "mistakes"), "errors")
_ALIASES |= {"population_risk": "true_risk"}
_RECOMPUTED = ("penalizedcriterion", "penalisedcriterion", "penalizedscore", "penalisedscore")


def read_summary(file: BinaryIO, ignored: Collection[str]) -> Table:
    """A table with distinct names, and with one column of risks, errors or accuracies."""
    table = read_table(
        file,
        _COLUMNS,
        aliases=_ALIASES,
        needed=("name", "risk"),
        text_columns=_TEXT,
        ignored=ignored,
    )
    try:
        _check_columns(table)
    except InputError as error:
        raise InputError(f"{table.source}: {error}") from None
    _check_names(table)
    return table


def _check_columns(table: Table) -> None:
    columns = table.columns
    refuse_cross_validation(heading for heading, _ in table.others)
    if not table.lines:
        raise InputError("there is no candidate below the header")
    if "name" not in columns and "scale" in columns:
        columns["name"] = columns.pop("scale")
    for name in ("errors", "accuracy", "variance"):
        if "risk" in columns and name in columns and not any(map(is_numeric, columns[name])):
            table.others.append((table.headings[name], columns.pop(name)))
    risks = [name for name in _RISKS if name in columns]
    if not risks and "name" not in columns:
        raise InputError(
            "found no header row that names the columns name and risk; "
            "if each column holds the losses of a candidate, add --losses"
        )
    # Of two indices, the later is the one that the table had before it was saved again.
    for heading, cells in reversed(table.others):
        if not heading and "name" not in columns:
            columns["name"] = cells
        elif heading or not all(map(str.isdigit, cells)):
            table.notes.append(_unused(heading or "without a heading", cells))
    if not risks or "name" not in columns:
        raise InputError(f"the header has no column {'name' if risks else 'risk'}")
    if len(risks) > 1:
        raise InputError(f"{risks[0]} and {risks[1]} both give the risk; leave one out: --ignore")


def _unused(heading: str, cells: list[str]) -> str:
    """The note for a column that cannot have been meant as input. Any other is refused."""
    if key(heading) in _RECOMPUTED:
        return f"the column {heading} is not read: scores are computed"
    hint = suggestion(heading.casefold(), _COLUMNS)
    if any(map(is_numeric, cells)):
        raise InputError(
            f"unknown column {brief(heading)}{hint or '.'} The columns are {', '.join(_COLUMNS)}; "
            "--ignore COLUMN leaves one out"
        )
    return f"the column {brief(heading)} is not read{hint}"


def _check_names(table: Table) -> None:
    first: dict[str, int] = {}
    for column in _TEXT:
        if "" in (cells := table.columns.get(column, [])):
            raise table.refuse(cells.index(""), column, f"the {column} is missing")
    for index, name in enumerate(table.columns["name"]):
        if first.setdefault(name, index) != index:
            reason = f"{brief(name)} is also the name in row {table.lines[first[name]]}"
            raise table.refuse(index, "name", reason)
    if index and is_summary(name, means=False):
        raise table.refuse(index, "name", f"{name} looks like a summary; remove or rename the row")


def numbers(table: Table, settings: dict[str, str], *, higher_is_better: bool) -> dict[str, Any]:
    """The settings and the columns of numbers, with errors or accuracies turned into risks."""
    given: dict[str, Any] = dict(settings)
    for name in table.columns:
        if name not in _TEXT:
            given[name] = table.numbers(name, whole=name in _COUNTS)
    if higher_is_better != ("accuracy" in given):
        raise InputError(
            f"{table.source}: a column accuracy and --higher-is-better go together, "
            "and a column risk or errors goes without"
        )
    top = exactly(as_number(given.get("loss_range", 1), "loss_range"))
    for name in {"risk", "accuracy"} & given.keys() if top == 100 else ():
        for index, cell in enumerate(table.columns[name]):
            if "%" in cell + table.headings[name]:
                raise table.refuse(index, name, PERCENT_OF_100)
    if "accuracy" in given:
        scores = _exact(table, "accuracy", given.pop("accuracy"))
        for index, score in enumerate(scores):
            if not 0 <= score <= top:
                reason = f"needed a value from 0 to {describe(top)}, found {describe(score)}"
                raise table.refuse(index, "accuracy", f"{reason}; a percentage needs its sign")
        given["risk"] = [top - score for score in scores]
    if "errors" in given:
        if "n" not in given or top != 1:
            raise InputError("a column errors needs n, as a column or n=VALUE, and loss_range=1")
        counts = _exact(table, "errors", given.pop("errors"))
        shared = "n" not in table.columns and [exactly(as_number(given["n"], "n"))] * len(counts)
        pairs = list(zip(counts, shared or _exact(table, "n", given["n"]), strict=True))
        for index, (count, n) in enumerate(pairs):
            if not (0 <= count <= n and n > 0 and count == int(count)):
                reason = f"needed a whole number from 0 to n = {describe(n)}"
                raise table.refuse(index, "errors", f"{reason}, found {describe(count)}")
        given["risk"] = [count / n for count, n in pairs]
    return given


def scale_weights(table: Table, given: dict[str, Any], labels: list[str]) -> dict[str, Exact]:
    """Take the column weight out of `given`. The rows of a scale all give that scale's weight."""
    weights: dict[str, Exact] = {}
    for index, weight in enumerate(_exact(table, "weight", given.pop("weight"))):
        if weights.setdefault(label := labels[index], weight) != weight:
            row = table.lines[labels.index(label)]
            reason = f"the scale {brief(label)} has one weight, but row {row} gives another"
            raise table.refuse(index, "weight", reason)
    return weights


def row_sizes(table: Table, sizes: list[str], counts: list[int]) -> list[Any]:
    """A scale of several rows lists its members, so a size may only repeat their number."""
    for index, size in enumerate(_exact(table, "size", sizes)):
        if counts[index] > 1 and size not in (1, counts[index]):
            reason = f"the scale has {counts[index]} rows; list all its members, or only its best"
            raise table.refuse(index, "size", reason)
    return [size if count == 1 else 1 for size, count in zip(sizes, counts, strict=True)]


def _exact(table: Table, column: str, cells: list[str]) -> list[Exact]:
    values = []
    for index, cell in enumerate(cells):
        try:
            values.append(exactly(as_number(cell, column)))
        except InputError as error:
            raise table.refuse(index, column, error.reason) from None
    return values
