"""`exact select`: penalised selection from a table of candidates or of losses."""

import shlex
from collections.abc import Iterator
from typing import Any, BinaryIO

import click

from exact.base.errors import InputError
from exact.base.text import brief
from exact.cli.collector import seldom_collecting
from exact.cli.outputs import Writing
from exact.cli.pictures import draw, plot_option
from exact.cli.settings import read_settings, refuse_unknown_settings
from exact.display import selection_report
from exact.display.labels import visible
from exact.tables.advice import Reading, UnclearTableError
from exact.tables.numerals import standard
from exact.tables.request import Request
from exact.tables.selecting import answer_losses, answer_table

_SETTINGS = ("n", "alpha", "loss_range", "eta")
_OF_A_READING = ("losses", "higher_is_better", "columns", "ignore")


@click.command("select", cls=Writing)
@click.argument("file", metavar="TABLE", type=click.File("rb"))
@click.argument("settings", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--losses", is_flag=True, help="The rows are examples, and not candidates.")
@click.option(
    "--map", "columns", multiple=True, metavar="THEIRS=OURS", help="Give columns their role."
)
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave out a column.")
@click.option("--higher-is-better", is_flag=True, help="The table holds accuracies or scores.")
@click.option("--bound", metavar="NAME", help="hoeffding (default), kl, binomial or bernstein.")
@click.option("--plausible", is_flag=True, help="List the candidates that may be the best.")
@click.option("--anytime", is_flag=True, help="Give a bound that holds at all n at once.")
@click.option(
    "--scale", multiple=True, metavar="NAME=A,B", help="Group candidates; * matches any text."
)
@click.option("--weight", multiple=True, metavar="NAME=W", help="A scale's share of alpha.")
@click.option(
    "--header/--no-header", default=None, help="Whether a first row of numbers names the losses."
)
@click.option(
    "--top", type=click.IntRange(0), default=10, help="Candidates to show as text. [default: 10]"
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON, with numbers as strings.")
@click.option(
    "--digits", type=click.IntRange(1), help="Significant digits. [default: 6, or 20 in JSON]"
)
@plot_option
@seldom_collecting()
def command(
    file: BinaryIO,
    losses: bool,
    top: int,
    as_json: bool,
    digits: int | None,
    plot: str | None,
    **options: Any,
) -> None:
    """Select the candidate with the least risk + penalty, and bound its true risk.

    TABLE is CSV, TSV, JSON Lines or .npy, or - for standard input. It has the columns name and
    risk (or errors, or accuracy), and may have size, weight, n, scale, variance, penalty and
    true_risk. With --losses it has the loss of each candidate on each example, and the roles are
    id, name, loss, accuracy, label and prediction. --map gives a role to a heading or a wildcard.
    The settings are n, alpha, loss_range and eta. Bounds are rounded to their safe side.

    \b
    Examples:
      exact select scales.csv n=100 alpha=0.1
      exact select runs.csv n=5000 alpha=0.05 --map run=name --map test_acc=accuracy
      exact select losses.csv --losses alpha=0.05 --bound kl --plausible
      exact select log.jsonl --losses alpha=0.05 --map id=id --map 'scores.*=accuracy'
    """
    request = _request(**options)
    if not losses and (request.header is not None or request.plausible):
        raise InputError("--header, --no-header and --plausible go with --losses")
    try:
        choice = (answer_losses if losses else answer_table)(file, request)
    except UnclearTableError as error:
        commands = [shlex.join(_command(file, request, x)) for x in error.readings]
        raise InputError("\n".join(map(visible, error.lines(commands)))) from None
    except InputError as error:
        raise InputError(visible(str(error))) from None
    for note in selection_report.notes(choice, as_json=as_json):
        click.echo(f"exact: note: {visible(note)}", err=True)
    if as_json:
        click.echo(selection_report.as_json(choice, digits or 20))
    else:
        click.echo(selection_report.as_text(choice, digits or 6, top))
    draw(choice.plot, plot)


def _request(
    settings: tuple[str, ...],
    columns: tuple[str, ...],
    scale: tuple[str, ...],
    weight: tuple[str, ...],
    **options: Any,
) -> Request:
    given = read_settings(settings)
    refuse_unknown_settings(given, _SETTINGS)
    members = _pairs(scale, "--scale").items()
    weights = _pairs(weight, "--weight").items()
    return Request(
        {name: _number(name, text) for name, text in given.items()},
        columns=_mapping(columns),
        scales={label: [*map(str.strip, words.split(","))] for label, words in members} or None,
        weights={label: _number(label, text) for label, text in weights} or None,
        **options,
    )


def _mapping(words: tuple[str, ...]) -> dict[str, str]:
    """A heading may hold an equals sign, so each word is cut at its last."""
    found: dict[str, str] = {}
    for word in words:
        theirs, _, ours = (part.strip() for part in word.rpartition("="))
        if not (theirs and ours) or found.setdefault(theirs, ours) != ours:
            raise InputError(f"--map takes THEIRS=OURS once for a column, found {brief(word)!r}")
    return found


def _pairs(words: tuple[str, ...], option: str) -> dict[str, str]:
    try:
        return read_settings(words)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def _number(name: str, text: str) -> str:
    try:
        return standard(text, None, whole=name == "n")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _command(file: BinaryIO, request: Request, reading: Reading) -> Iterator[str]:
    """Yield the words of the present command, with its columns read in another way."""
    name = getattr(file, "name", "<stdin>")
    yield from ("exact", "select", "-" if name == "<stdin>" else name)
    yield from (f"{name}={x}" for name, x in {**request.settings, **reading.settings}.items())
    yield from ["--losses"] * reading.losses
    for theirs, ours in reading.columns.items():
        yield from ("--map", f"{theirs}={ours}")
    for title in reading.ignore:
        yield from ("--ignore", title)
    context = click.get_current_context()
    for option in (x for x in command.params if isinstance(x, click.Option)):
        name, value = str(option.name), context.params[str(option.name)]
        source = context.get_parameter_source(name)
        if name in _OF_A_READING or source is not click.core.ParameterSource.COMMANDLINE:
            continue
        if option.is_flag:
            yield (option.opts if value else option.secondary_opts)[0]
        for item in [] if option.is_flag else value if option.multiple else [value]:
            yield from (option.opts[0], str(item))
