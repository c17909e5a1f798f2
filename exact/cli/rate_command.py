"""`exact rate`: the best scale and the best rate when risk falls and size grows as powers."""

import json

import click
from flint import fmpz

from exact.base.errors import InputError
from exact.cli.outputs import Writing
from exact.cli.pictures import draw, plot_option
from exact.cli.settings import read_settings, refuse_unknown_settings
from exact.display.labels import rounded
from exact.numbers.value import as_value
from exact.selection.rate_example import best_scale

_NEEDED = ("n", "alpha", "A", "a", "c")
_SETTINGS = (*_NEEDED, "b", "eta", "weights", "ratio")


@click.command("rate", cls=Writing)
@click.argument("settings", nargs=-1, metavar="n=N alpha=ALPHA A=A a=a c=c [NAME=VALUE]...")
@click.option("--json", "as_json", is_flag=True, help="Write JSON, with numbers as strings.")
@plot_option
def command(settings: tuple[str, ...], as_json: bool, plot: str | None) -> None:
    """Find the scale with the least oracle bound, and how fast that bound falls with n.

    Scale j has a best risk of at most A*j^-a and a log size of at most c*j^b. The other settings
    are b=1, eta=0, weights=geometric (or telescoping or inverse_square) and ratio=1/2. The stated
    scale is the one that balances the risk against the square of the penalty.

    \b
    Example:
      exact rate n=1e12 alpha=0.05 A=1 a=2 c=1 --plot rates.png
    """
    given = read_settings(settings)
    refuse_unknown_settings(given, _SETTINGS)
    if missing := [name for name in _NEEDED if name not in given]:
        raise InputError(f"rate needs {', '.join(missing)}, as in n=1e6 alpha=0.05 A=1 a=2 c=1")
    best = best_scale(**given)
    rate = best.rate()
    stated, digits = best.stated_scale(rate), 20 if as_json else 6
    found = {
        name: {
            "scale": str(fmpz(j)),
            "bound": rounded(best.bound_at(j), "up", digits),
            "exponent": str(x),
        }
        for name, j, x in (
            ("best", best.scale, rate.exponent),
            ("stated", stated, rate.stated_exponent),
        )
    }
    subject = "whose excess over eta" if as_value(best.inputs["eta"]) else "which"
    line = "{} scale: {scale}, with the bound {bound}, {} falls as n^-({exponent})"
    lines = (line.format(name, subject, **row) for name, row in found.items())
    click.echo(json.dumps(found, indent=2) if as_json else "\n".join(lines))
    draw(best.plot, plot)
