"""`exact coverage`: whether a bound holds as often as it says."""

import json
from typing import TYPE_CHECKING, Any

import click

from exact.base.errors import InputError, suggestion
from exact.base.text import brief
from exact.bounds.formulas import formula
from exact.cli.outputs import Writing
from exact.cli.pictures import draw, plot_option
from exact.cli.settings import read_settings
from exact.cli.targets import target_options
from exact.oracle.targets import Failure, Target

if TYPE_CHECKING:
    from exact.oracle.validity.api import Coverage, Simulation, SimultaneousMiss

_FURTHER = {
    "a bound on a count": (),
    "--sample": ("true_risk", "trials", "confidence", "seed"),
    "--penalty": ("penalty", "size", "true_risk"),
}


@click.command("coverage", cls=Writing)
@click.argument("settings", nargs=-1, metavar="n=N alpha=A [NAME=VALUE]...")
@click.option(
    "--side",
    type=click.Choice(["upper", "lower", "both"]),
    help="Both: it returns (lower, upper). [default: upper; for a penalty, both]",
)
@click.option("--sample", is_flag=True, help="It is f(sample, n, alpha): simulate.")
@click.option("--penalty", is_flag=True, help="It is a penalty f(n, alpha, size).")
@click.option("--json", "as_json", is_flag=True, help="Write the result as JSON.")
@plot_option
@target_options
def command(
    settings: tuple[str, ...],
    side: str | None,
    sample: bool,
    penalty: bool,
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
      exact coverage "penalty=sqrt(log(2/alpha)/(2*n))" n=100 alpha=0.05 size=20
      exact coverage --python bounds.py:student --sample n=50 alpha=0.05
    """
    from exact.oracle.validity import api, claims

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
    result: Coverage | Simulation | SimultaneousMiss
    if penalty:
        known = {"n": given["n"], "alpha": given["alpha"], "size": given.pop("size", 1)}
        amount = _asked(target, known, as_json) if target else _written(given.pop("penalty"), known)
        result = api.simultaneous_miss(amount, sizes=known["size"], **given)
    else:
        result = (api.simulate_coverage if sample else api.coverage)(target, **given)
    click.echo(json.dumps(result.to_json(), indent=2) if as_json else str(result))
    draw(result.plot, plot)
    raise click.exceptions.Exit(claims.STATUS[result.verdict])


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


def _written(text: str, known: dict[str, Any]) -> Any:
    quantity = formula(text)
    for name in quantity.parameters:
        if name not in known:
            raise InputError(f"a penalty is a formula in n, alpha and size, not in {brief(name)}")
    return quantity(**{name: known[name] for name in quantity.parameters})


def _asked(target: Target, known: dict[str, Any], as_json: bool) -> str | int:
    """The target's answer, with rounding granted. Without a usable one, reports that and exits."""
    from exact.oracle.validity.claims import STATUS, outwards, read_count, read_level

    case: dict[str, Any] = {name: read_count(known[name], name, 10**300) for name in ("n", "size")}
    case["alpha"] = float(read_level(known["alpha"], "alpha"))
    target.accept([], ["n", "alpha", "size"])
    [answer] = target.ask([case])
    if not isinstance(answer, Failure):
        if answer >= 0:
            # A penalty of 1 already allows every risk, and this one may be infinite.
            return 1 if answer >= 1 else float(outwards(float(answer), 1)).hex()
        answer = Failure("answer", f"returned {brief(answer)}, which is negative")
    fields = {"verdict": "error", "worst_miss": None, "at_risk": None}
    report = json.dumps({**fields, "failures": [answer._asdict()]}, indent=2)
    click.echo(report if as_json else f"error: {target.label} {answer.message}")
    raise click.exceptions.Exit(STATUS["error"])
