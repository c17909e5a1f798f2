"""`exact value`: one correctly rounded number, or a table of them."""

from typing import BinaryIO, get_args

import click

from exact.base.errors import InputError, suggestion
from exact.bounds.catalogue import QUANTITIES
from exact.bounds.user_formulas import formula
from exact.cli.collector import seldom_collecting
from exact.cli.settings import read_settings
from exact.cli.tabulation.style import Style, is_range, items
from exact.numbers.rounding import Mode

_DEFAULT_DIGITS = 20


# Unknown options pass as arguments so that a formula may start with a minus sign.
@click.command(
    "value",
    context_settings={"ignore_unknown_options": True},
    epilog=f"The quantities are {', '.join(QUANTITIES)}.",
)
@click.argument("name", metavar="QUANTITY-or-FORMULA")
@click.argument("settings", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--digits", type=int, help=f"Significant digits. [default: {_DEFAULT_DIGITS}]")
@click.option("--places", type=int, help="Places after the decimal point.")
@click.option("--float", "width", type=click.Choice(["64", "32"]), help="An IEEE 754 float.")
@click.option("--round", "mode", type=click.Choice(get_args(Mode)), default="nearest")
@click.option("--hex", "as_hex", is_flag=True, help="Write the float in hexadecimal.")
@click.option("--table", type=click.File("rb"), help="A table of inputs; - for standard input.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Copy a column that is no input.")
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV, even for a single value.")
@click.option("--json", "as_json", is_flag=True, help="Write a table as JSON.")
@click.option("--latex", is_flag=True, help="Print the formula as LaTeX.")
def command(
    name: str,
    settings: tuple[str, ...],
    digits: int | None,
    places: int | None,
    width: str | None,
    mode: Mode,
    as_hex: bool,
    table: BinaryIO | None,
    keep: tuple[str, ...],
    as_csv: bool,
    as_json: bool,
    latex: bool,
) -> None:
    """Print a quantity or a formula, correctly rounded.

    Values are exact: 0.1, 1/3, 1e-400, 2^-5000, 0x1.8p-3. Lists such as 10,20,50 and ranges such
    as 0.1..0.5:0.1 (START..STOP:STEP) or 10..1e6:x10 give a table with a row for each combination.

    \b
    Examples:
      exact value penalty n=100 alpha=0.1 weight=1/2 --digits 40
      exact value "sqrt(2*log(t)/n)" t=10 n=50 --float 64 --round up
      exact value penalty n=10..1e6:x10 alpha=0.05,0.01 --places 4
      exact value binomial_upper --table counts.csv alpha=0.05 --json
    """
    for word in (name, *settings):
        if word.startswith("--"):
            options = [option for parameter in command.params for option in parameter.opts]
            if word in options:
                raise InputError(f"put {word} before '--'")
            raise InputError(f"there is no option {word}{suggestion(word, options)}")
    if as_hex:
        width = width or "64"
    if sum(option is not None for option in (digits, places, width)) > 1:
        raise InputError("give only one of --digits, --places and --float")
    if as_csv and as_json:
        raise InputError("give only one of --csv and --json")
    if keep and not table:
        raise InputError("--keep goes with --table")
    given = read_settings(settings)
    if name.isidentifier() and name not in (*QUANTITIES, *given, "pi"):
        hint = suggestion(name, QUANTITIES, otherwise="the quantities are")
        raise InputError(f"there is no quantity {name}{hint}")
    quantity = QUANTITIES.get(name) or formula(name)
    if latex:
        if given or table or as_csv or as_json:
            raise InputError("--latex prints the formula alone: give no values and no table")
        click.echo(quantity.to_latex())
        return
    if digits is None and places is None and quantity.definition.body.sort == "int":
        places = 0
    style = Style(_DEFAULT_DIGITS if digits is None else digits, places, width, mode, as_hex)
    if table or as_csv or as_json or any(len(items(x)) > 1 or is_range(x) for x in given.values()):
        with seldom_collecting():
            from exact.cli.tabulation.output import tabulate

            for piece in tabulate(quantity, given, table, keep, style, as_json=as_json):
                click.echo(piece, nl=False)
    else:
        click.echo(style.write(quantity(**given)))
