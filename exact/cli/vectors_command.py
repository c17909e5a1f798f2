"""`exact vectors`: write test vectors."""

import click

from exact.base.errors import InputError
from exact.base.files import write_text
from exact.cli.outputs import OUTPUT
from exact.cli.settings import read_settings
from exact.cli.targets import Testing
from exact.oracle.cases.subject import TIERS
from exact.oracle.vectors.vector_files import DIGITS, schema, vectors


@click.command("vectors", cls=Testing)
@click.argument("name", metavar="QUANTITY-or-FORMULA", required=False)
@click.argument("ranges", nargs=-1, metavar="[NAME=LOW..HIGH | NAME=VALUE]...")
@click.option("--tier", "tiers", multiple=True, metavar="TIER", help=f"Of {', '.join(TIERS)}.")
@click.option("--digits", default=DIGITS, show_default=True, help="Of each decimal value.")
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV in place of JSON.")
@click.option("--output", "-o", type=OUTPUT, metavar="FILE", help="Write to a file.")
@click.option("--domain", multiple=True, help='Of a formula, such as "t >= 1".')
@click.option("--integer", "integers", multiple=True, metavar="NAME", help="Of a formula.")
@click.option("--schema", "only_schema", is_flag=True, help="Write the JSON Schema instead.")
def command(
    name: str | None,
    ranges: tuple[str, ...],
    tiers: tuple[str, ...],
    digits: int,
    as_csv: bool,
    output: str | None,
    domain: tuple[str, ...],
    integers: tuple[str, ...],
    only_schema: bool,
) -> None:
    """Write the cases of `exact check` with their values rounded nearest, down and up.

    \b
    Examples:
      exact vectors penalty -o penalty.json
      exact vectors binomial_upper n=1..1000 --tier endpoints --csv
    """
    if only_schema:
        text = schema()
    elif name is None:
        raise InputError("name a quantity or a formula, as in: exact vectors penalty")
    else:
        found = vectors(
            name,
            domain=domain,
            ranges=read_settings(ranges),
            tiers=tiers or TIERS,
            digits=digits,
            integers=integers,
        )
        text = found.csv() if as_csv else found.json()
    if output is None:
        click.echo(text, nl=False)
    else:
        write_text(output, text)
