"""`exact check`: test an implementation against the reference."""

import json
import sys
from typing import Any, BinaryIO

import click

from exact.base.errors import InputError
from exact.cli.outputs import OUTPUT
from exact.cli.pictures import draw, plot_option
from exact.cli.settings import read_settings
from exact.cli.targets import Testing, calling_of, convention_option, target_options
from exact.oracle.cases.lookup import Specification
from exact.oracle.check.checker import check
from exact.oracle.targets import Target


@click.command("check", cls=Testing)
@click.argument("name", metavar="QUANTITY-or-FORMULA")
@click.argument("ranges", nargs=-1, metavar="[NAME=LOW..HIGH | NAME=VALUE]...")
@target_options
@click.option(
    "--recorded", type=click.File("rb"), help="A table of inputs with a column named output."
)
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column of it that is no input.")
@convention_option
@click.option("--rtol", type=float, help="Relative tolerance. [default: 1e-9]")
@click.option("--atol", default=0.0, help="Absolute tolerance.")
@click.option("--ulps", type=float, help="Tolerance in floats from the correctly rounded one.")
@click.option("--allow-conservative", is_flag=True, help="Pass errors on the safe side.")
@click.option("--extremes", is_flag=True, help="Fail on faults beyond the ordinary region too.")
@click.option("--baseline", metavar="FILE", help="Fail only on faults that are not in this file.")
@click.option("--save-baseline", type=OUTPUT, metavar="FILE", help="Accept the present faults.")
@click.option("--domain", multiple=True, help='Of a formula, such as "t >= 1".')
@click.option("--integer", "integers", multiple=True, metavar="NAME", help="Of a formula.")
@click.option("--safe-side", type=click.Choice(["up", "down"]), help="Of a formula.")
@click.option("--all", "every_fault", is_flag=True, help="List every faulty case.")
@click.option("--json", "as_json", is_flag=True, help="Write the report as JSON.")
@plot_option
def command(
    name: str,
    ranges: tuple[str, ...],
    target: Target | None,
    recorded: BinaryIO | None,
    ignore: tuple[str, ...],
    convention: tuple[str, ...],
    save_baseline: str | None,
    every_fault: bool,
    as_json: bool,
    plot: str | None,
    **options: Any,
) -> None:
    """Test an implementation of a quantity, a formula, binomial_interval or select.

    The verdict is pass, conservative, unsafe, other convention or error. The report has the
    smallest faulty input, the likely cause and a test to paste.

    \b
    Examples:
      exact check penalty --python bounds.py:radius --map delta=alpha
      exact check binomial_interval --python scipy.stats \\
          --call "binomtest(k, n).proportion_ci(1 - alpha)"
      exact check binomial_cdf n=1..10000 --command "node cdf.js"
      exact check "sqrt(2*log(t)/n)" --safe-side up --recorded outputs.csv
    """
    if (target is None) == (recorded is None):
        raise InputError("give one of --python, --command and --recorded")
    if recorded is not None:
        from exact.cli.records import read_record

        calling = calling_of(click.get_current_context().params)
        target = read_record(recorded, Specification(name), calling, ignore)
    elif ignore:
        raise InputError("--ignore goes with --recorded")
    assert target is not None
    report = check(
        name,
        target,
        ranges=read_settings(ranges),
        convention=read_settings(convention),
        **options,
    )
    if as_json:
        click.echo(json.dumps(report.to_json(every_fault), indent=2))
    else:
        click.echo(report.text(every_fault))
    if save_baseline is not None:
        report.save_baseline(save_baseline)
        click.echo(f"exact: the present faults are accepted in {save_baseline}", err=True)
    draw(report.plot, plot)
    sys.exit(0 if report or save_baseline is not None else 1)
