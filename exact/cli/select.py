"""`exact select`: penalised selection from a table of candidates."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import click

from exact.cli.numerals import standard
from exact.cli.settings import read_settings
from exact.cli.table import COUNTS, Table, read_table
from exact.errors import InputError, suggestion
from exact.numbers.rounding import Mode
from exact.numbers.value import Value
from exact.selection.columns import CandidateError
from exact.selection.selector import Selection, select
from exact.terms.printer import brief

_SETTINGS = ("n", "alpha", "loss_range", "eta")
_ARGUMENTS = {"risk": "risks", "size": "sizes", "weight": "weights", "penalty": "penalties"}
_ARGUMENTS |= {"true_risk": "true_risks"}
_EVENT = {
    True: "holds",
    False: "fails, so the bounds need not hold",
    None: "not known, since a size exceeds 1; no row contradicts it",
}


@click.command("select")
@click.argument("file", metavar="TABLE", type=click.File("rb"))
@click.argument("settings", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--json", "as_json", is_flag=True, help="Write JSON, with numbers as strings.")
@click.option("--digits", type=int, help="Significant digits. [default: 6, or 20 in JSON]")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave out a column.")
def command(
    file: BinaryIO,
    settings: tuple[str, ...],
    as_json: bool,
    digits: int | None,
    ignore: tuple[str, ...],
) -> None:
    """Select the candidate with the least risk + penalty, and bound its true risk.

    TABLE is a file, or - for standard input. It has the columns name and risk, and may have size,
    weight, n, penalty and true_risk. The settings are n, alpha, loss_range and eta. Input is
    exact, and every computed number is rounded up.

    \b
    Example:
      exact select scales.csv n=100 alpha=0.1
    """
    given = _settings(settings)
    table = read_table(getattr(file, "name", "<stdin>"), file.read(), ignore)
    try:
        choice = select(**_arguments(table, given))
    except CandidateError as error:
        raise table.refuse(error.index, error.parameter, error.reason) from None
    if choice.rescaled:
        table.notes.append("the weights sum to just over 1, so they were divided by their sum")
    if choice.trivial:
        table.notes.append("the bound is no better than the range of the loss")
    for note in table.notes:
        click.echo(f"exact: note: {note}", err=True)
    digits = (20 if as_json else 6) if digits is None else digits
    report = _report(choice, table, digits, slack="eta" in given)
    click.echo(json.dumps(report, indent=2) if as_json else "\n".join(_text(report)))


def _settings(words: tuple[str, ...]) -> dict[str, str]:
    given = read_settings(words)
    for name, text in given.items():
        if name not in _SETTINGS:
            hint = suggestion(name.casefold(), _SETTINGS) or f"; there are {', '.join(_SETTINGS)}"
            raise InputError(f"there is no setting {brief(name)}{hint}")
        try:
            given[name] = standard(text, None, whole=name in COUNTS)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return given


def _arguments(table: Table, settings: dict[str, str]) -> dict[str, Any]:
    """The table's columns, and the settings that it leaves open."""
    given: dict[str, Any] = settings | table.columns
    del given["name"]
    if "penalty" in given:
        if unused := [name for name in ("n", "alpha", "weight") if given.pop(name, None)]:
            table.notes.append(f"the penalties are given, which leaves out {', '.join(unused)}")
    elif missing := [name for name in ("n", "alpha") if name not in given]:
        raise InputError(f"select needs {missing[0]}=VALUE after the table, or a column penalty")
    elif "n" in settings and "n" in table.columns:
        table.notes.append(f"the column n is used, and n={brief(settings['n'])} is not")
    return {_ARGUMENTS.get(name, name): value for name, value in given.items()}


def _report(choice: Selection, table: Table, digits: int, *, slack: bool) -> dict[str, Any]:
    names, risks = table.columns["name"], choice.risks

    def shown(value: Value, mode: Mode = "up") -> str:
        mantissa, e, exponent = f"{value.digits(digits, mode):g}".partition("e")
        return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent

    report: dict[str, Any] = {
        "selected": names[choice.index],
        "minimizers": [names[index] for index in choice.minimizers],
        "bound": shown(choice.bound),
        "weights_rescaled": choice.rescaled,
    }
    columns = {"penalty": choice.penalties, "score": choice.scores}
    if slack:
        report["admissible"] = [names[index] for index in choice.admissible]
        report["admissible_bound"] = shown(choice.admissible_bound)
    if "true_risk" in table.columns:
        columns["oracle_bound"] = choice.oracle_bounds
        report["event_holds"] = choice.event_holds
        report["violations"] = [names[index] for index in choice.violations]
        report["oracle"] = names[choice.oracle_index]
        report["oracle_bound"] = shown(choice.oracle_bound)
    report["candidates"] = [
        {"name": name, "risk": shown(risks[index], "nearest")}
        | {key: shown(values[index]) for key, values in columns.items()}
        for index, name in enumerate(names)
    ]
    return report


def _text(report: dict[str, Any]) -> Iterator[str]:
    candidates = report["candidates"]
    rows = [list(candidates[0]), *(list(row.values()) for row in candidates)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    yield ""
    yield f"selected: {report['selected']}"
    if len(report["minimizers"]) > 1:
        yield f"tied exactly: {', '.join(report['minimizers'])}"
    yield f"bound on its true risk: {report['bound']}"
    if "admissible" in report:
        yield f"within eta: {', '.join(report['admissible'])}"
        yield f"bound on the true risk of each: {report['admissible_bound']}"
    if "oracle" in report:
        yield f"least oracle bound: {report['oracle_bound']}, from {report['oracle']}"
        yield f"simultaneous event: {_EVENT[report['event_holds']]}"
        if report["violations"]:
            yield f"outside their penalty: {', '.join(report['violations'])}"
