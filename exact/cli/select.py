"""`exact select`: penalised selection from a table of candidates or of losses."""

import json
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, BinaryIO

import click

from exact.base.errors import InputError, suggestion
from exact.base.text import brief
from exact.cli.outputs import Writing
from exact.cli.pictures import draw, plot_option
from exact.cli.select_report import TRIVIAL, Outcome, as_text, report
from exact.cli.settings import read_settings
from exact.display.labels import scaled, visible
from exact.numbers.value import as_value
from exact.selection.columns import CandidateError
from exact.selection.guarantees import method_named
from exact.selection.losses import LossSelection
from exact.selection.scales import Scales
from exact.selection.selector import select
from exact.selection.tally import Tally, checked_range
from exact.tables import Table, summary
from exact.tables.loss_files import LossReader
from exact.tables.numerals import standard

_SETTINGS = ("n", "alpha", "loss_range", "eta")
_ARGUMENTS = {"risk": "risks", "size": "sizes", "weight": "weights", "penalty": "penalties"}
_ARGUMENTS |= {"true_risk": "true_risks", "variance": "variances"}


@dataclass
class _Request:
    """What the command line asks for, and the notes that answering it gives rise to."""

    settings: dict[str, str]
    bound: str | None
    higher_is_better: bool
    scales: dict[str, str]
    weights: dict[str, str]
    ignore: tuple[str, ...]
    notes: list[str] = field(default_factory=list)

    def members(self, names: list[str]) -> dict[str, list[str]] | None:
        """What `--scale` says. A word that is neither a name nor a match is refused by `Scales`."""
        known = set(names)

        def matches(word: str) -> list[str]:
            return [word] if word in known else [x for x in names if fnmatchcase(x, word)] or [word]

        return {
            label: [name for word in words.split(",") for name in matches(word.strip())]
            for label, words in self.scales.items()
        } or None


@click.command("select", cls=Writing)
@click.argument("file", metavar="TABLE", type=click.File("rb"))
@click.argument("settings", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--losses", is_flag=True, help="A column for each candidate, a row for each example.")
@click.option("--bound", metavar="NAME", help="hoeffding (default), kl, binomial or bernstein.")
@click.option("--higher-is-better", is_flag=True, help="The table holds accuracies or scores.")
@click.option(
    "--scale", multiple=True, metavar="NAME=A,B", help="Group candidates; * matches any text."
)
@click.option("--weight", multiple=True, metavar="NAME=W", help="A scale's share of alpha.")
@click.option(
    "--header/--no-header", default=None, help="Whether a first row of numbers names the losses."
)
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave out a column.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON, with numbers as strings.")
@click.option(
    "--digits", type=click.IntRange(1), help="Significant digits. [default: 6, or 20 in JSON]"
)
@plot_option
def command(
    file: BinaryIO,
    settings: tuple[str, ...],
    losses: bool,
    bound: str | None,
    higher_is_better: bool,
    scale: tuple[str, ...],
    weight: tuple[str, ...],
    header: bool | None,
    ignore: tuple[str, ...],
    as_json: bool,
    digits: int | None,
    plot: str | None,
) -> None:
    """Select the candidate with the least risk + penalty, and bound its true risk.

    TABLE is CSV, TSV, JSON Lines or .npy, or - for standard input. It has the columns name and
    risk (or errors, or accuracy), and may have size, weight, n, scale, variance, penalty and
    true_risk. With --losses it has the loss of each candidate on each example. The settings are
    n, alpha, loss_range and eta. Input is exact, and bounds are rounded to their safe side.

    \b
    Examples:
      exact select scales.csv n=100 alpha=0.1
      exact select losses.csv --losses alpha=0.05 --bound kl
      exact select losses.csv --losses alpha=0.05 --scale 'trees=tree*' --scale 'rest=svm,knn'
    """
    method_named(bound)
    if header is not None and not losses:
        raise InputError("--header and --no-header go with --losses")
    weights = {name: _number(name, text) for name, text in _pairs(weight, "--weight").items()}
    scales = _pairs(scale, "--scale")
    request = _Request(_settings(settings), bound, higher_is_better, scales, weights, ignore)
    try:
        outcome = _from_losses(file, request, header) if losses else _from_summary(file, request)
    except InputError as error:
        raise InputError(visible(str(error))) from None
    if outcome.choice.rescaled:
        request.notes.append("the weights sum to just over 1, so they were divided by their sum")
    if outcome.choice.trivial and as_json:
        request.notes.append(TRIVIAL)
    digits = (20 if as_json else 6) if digits is None else digits
    found = report(outcome, digits, request.settings, higher_is_better=higher_is_better)
    for note in request.notes:
        click.echo(f"exact: note: {visible(note)}", err=True)
    click.echo(json.dumps(found, indent=2) if as_json else "\n".join(as_text(found)))
    names = map(scaled, outcome.names, outcome.scales or outcome.names)
    draw(outcome.choice.plot, plot, names=names)


def _pairs(words: tuple[str, ...], option: str) -> dict[str, str]:
    try:
        return read_settings(words)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def _number(name: str, text: str, *, whole: bool = False) -> str:
    try:
        return standard(text, None, whole=whole)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _settings(words: tuple[str, ...]) -> dict[str, str]:
    given = read_settings(words)
    for name in given:
        if name not in _SETTINGS:
            hint = suggestion(name.casefold(), _SETTINGS, otherwise="there are")
            raise InputError(f"there is no setting {brief(name)}{hint}")
    return {name: _number(name, text, whole=name == "n") for name, text in given.items()}


def _from_losses(file: BinaryIO, request: _Request, headed: bool | None) -> Outcome:
    settings, bound = request.settings, request.bound or "hoeffding"
    if "alpha" not in settings:
        raise InputError("select needs alpha=VALUE after the table")
    top = checked_range(settings.get("loss_range", 1), settings["alpha"])
    groupings = []

    def start(names: list[str]) -> Tally:
        groupings.append(Scales(names, request.members(names), request.weights or None))
        return Tally(names, top, bound)

    tally = LossReader(start, top, request.ignore, headed, request.notes).read(file)
    if "n" in settings and as_value(settings["n"], "n") != tally.n:
        raise InputError(f"the table has {tally.n:,} observations, but n={brief(settings['n'])}")
    found = LossSelection(
        tally,
        groupings[0],
        higher_is_better=request.higher_is_better,
        alpha=settings["alpha"],
        bound=bound,
        eta=settings.get("eta"),
    )
    labels = groupings[0].labels if request.scales else None
    return Outcome(found.selection, groupings[0].spread(tally.names), labels, n=tally.n)


def _from_summary(file: BinaryIO, request: _Request) -> Outcome:
    table = summary.read_summary(file, request.ignore)
    request.notes += table.notes
    given = summary.numbers(table, request.settings, higher_is_better=request.higher_is_better)
    scales = _group(table, given, request)
    _leave_out_unused(table, given, request)
    names, rows = table.columns["name"], range(len(table.lines))
    if scales:
        lists = {name: x for name, x in given.items() if isinstance(x, list)}
        given |= {name: scales.spread(x) for name, x in lists.items()}
        given |= {} if "penalty" in given else {"weight": scales.weights}
    indices = scales.candidates if scales else rows
    try:
        choice = select(**{_ARGUMENTS.get(x, x): given[x] for x in given}, bound=request.bound)
    except CandidateError as error:
        raise table.refuse(indices[error.index], error.parameter, error.reason) from None
    labels = scales.labels if scales and scales.grouped else None
    return Outcome(choice, [names[i] for i in indices], labels, true_risks="true_risk" in given)


def _group(table: Table, given: dict[str, Any], request: _Request) -> Scales | None:
    """The scales, if the table or the options state any. They take over sizes and weights."""
    names, labels = table.columns["name"], table.columns.get("scale")
    for option, used, columns in (
        ("--scale", request.scales, ("scale", "size", "weight")),
        ("--weight", request.weights, ("weight", "penalty")),
    ):
        if used and (both := [column for column in columns if column in table.columns]):
            raise InputError(f"{option} leaves no use for the column {both[0]}; give only one")
    weights: dict[str, Any] = request.weights
    if labels is None:
        stated = request.scales or weights
        return Scales(names, request.members(names), weights or None) if stated else None
    if "weight" in given:
        weights = summary.scale_weights(table, given, labels)
    if "size" in given:
        counts = Counter(labels)
        given["size"] = summary.row_sizes(table, given["size"], [counts[x] for x in labels])
    return Scales(names, labels, weights or None)


def _leave_out_unused(table: Table, given: dict[str, Any], request: _Request) -> None:
    notes = request.notes
    if request.bound != "bernstein" and given.pop("variance", None):
        notes.append("the column variance is not read: only --bound bernstein uses it")
    if "penalty" in given:
        if unused := [name for name in ("n", "alpha", "weight") if given.pop(name, None)]:
            notes.append(f"the penalties are given, which leaves out {', '.join(unused)}")
    elif missing := [name for name in ("n", "alpha") if name not in given]:
        raise InputError(f"select needs {missing[0]}=VALUE after the table, or a column penalty")
    elif "n" in request.settings and "n" in table.columns:
        notes.append(f"the column n is used, and n={brief(request.settings['n'])} is not")
