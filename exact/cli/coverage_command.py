"""`exact coverage`: whether a bound holds as often as it says."""

import json
from typing import Any

import click

from exact.base.errors import InputError, suggestion
from exact.base.text import brief
from exact.cli.pictures import draw, plot_option
from exact.cli.settings import read_settings
from exact.cli.targets import Testing, convention_option, target_options
from exact.oracle.targets import Failure, Target

_FURTHER = {
    "a bound on a count": (),
    "--sample": ("true_risk", "trials", "confidence", "seed"),
    "--penalty": ("penalty", "size", "true_risk"),
}


@click.command("coverage", cls=Testing)
@click.argument("settings", nargs=-1, metavar="n=N alpha=A [NAME=VALUE]...")
@click.option(
    "--side",
    type=click.Choice(["upper", "lower", "both"]),
    help="Both: it returns (lower, upper). [default: upper; for a penalty, both]",
)
@click.option("--sample", is_flag=True, help="It is f(sample, n, alpha): simulate.")
@click.option("--penalty", is_flag=True, help="It is a penalty f(n, alpha, size).")
@click.option("--independent", is_flag=True, help="The candidates of a penalty are independent.")
@click.option("--anytime", is_flag=True, help="A miss at any n up to N of one stream counts.")
@convention_option
@click.option("--json", "as_json", is_flag=True, help="Write the result as JSON.")
@plot_option
@target_options
def command(
    settings: tuple[str, ...],
    side: str | None,
    sample: bool,
    penalty: bool,
    independent: bool,
    anytime: bool,
    convention: tuple[str, ...],
    as_json: bool,
    plot: str | None,
    target: Target | None,
) -> None:
    """Find how often a confidence bound misses the true risk.

    For an upper bound f(k, n, alpha) on the risk after k errors in n trials, this is the certified
    worst case over all true risks. It passes if that is at most alpha*(1 + 1e-9). A function's
    answers are granted 4 units in their last place.

    For a penalty, given as penalty=FORMULA or as a function, it is the exact probability that any
    of size=M independent candidates strays beyond it, at true_risk=R or in the worst case.

    --sample also takes true_risk=R, trials=1000, confidence=0.999 and seed=0.

    \b
    Examples:
      exact coverage --python bounds.py:wilson n=100 alpha=0.05
      exact coverage --python bounds.py:stitched --anytime n=1000 alpha=0.05
      exact coverage "penalty=sqrt(log(2/alpha)/(2*n))" n=100 alpha=0.05 size=20
      exact coverage --python bounds.py:student --sample n=50 alpha=0.05
    """
    from exact.oracle.coverage import claim, count_bounds, simulation

    given: dict[str, Any] = read_settings(settings)
    penalty = penalty or "penalty" in given
    if sample and penalty:
        raise InputError("a function takes a sample or is a penalty, not both")
    _check_names(given, "--sample" if sample else "--penalty" if penalty else "a bound on a count")
    if (target is None) != ("penalty" in given):
        raise InputError("give one of --python, --command and penalty=FORMULA")
    if side:
        given["side"] = side
    if "true_risk" in given:
        given["true_risks"] = given.pop("true_risk")
    if (anytime and penalty) or (independent and not penalty):
        raise InputError("--independent goes with a penalty, and --anytime with a bound")
    given["convention"] = read_settings(convention)
    if penalty:
        result = _simultaneous(target, given | {"independent": independent}, as_json)
    else:
        test: Any = simulation.simulate_coverage if sample else count_bounds.coverage
        result = test(target, anytime=anytime, **given)
    click.echo(json.dumps(result.to_json(), indent=2) if as_json else str(result))
    draw(result.plot, plot)
    raise click.exceptions.Exit(claim.STATUS[result.verdict])


def _check_names(given: dict[str, Any], kind: str) -> None:
    known = ["n", "alpha", *_FURTHER[kind]]
    for name in given:
        if name not in known:
            others = [other for other, names in _FURTHER.items() if name in names]
            hint = f"; it goes with {' or '.join(others)}" if others else suggestion(name, known)
            raise InputError(f"{kind} takes {', '.join(known)}, and no {brief(name)}{hint}")
    for name, example in (("n", 100), ("alpha", 0.05)):
        if name not in given:
            raise InputError(f"coverage needs {name}, as in {name}={example}")


def _simultaneous(target: Target | None, given: dict[str, Any], as_json: bool) -> Any:
    """If the target has no usable answer, reports that and exits."""
    from exact.oracle.coverage import claim, penalties, simultaneous

    alpha = claim.read_levels(given["alpha"], given["convention"])[1]
    known = {"n": given["n"], "alpha": alpha, "size": given.pop("size", 1)}
    if target is None:
        amount = penalties.from_formula(given.pop("penalty"), known)
    elif isinstance(amount := penalties.from_target(target, known), Failure):
        fields = {"verdict": "error", "worst_miss": None, "at_risk": None}
        report = json.dumps({**fields, "failures": [amount._asdict()]}, indent=2)
        click.echo(report if as_json else f"error: {target.label} {amount.message}")
        raise click.exceptions.Exit(claim.STATUS["error"])
    return simultaneous.simultaneous_miss(amount, sizes=known["size"], **given)
