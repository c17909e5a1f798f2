"""The penalty that `exact coverage` is given, as a formula or as code under test."""

from typing import Any

from exact.base.errors import InputError
from exact.base.text import brief
from exact.bounds.user_formulas import formula
from exact.oracle.coverage import asking, claim
from exact.oracle.targets import Failure, Target


def from_formula(text: str, known: dict[str, Any]) -> Any:
    quantity = formula(text)
    for name in quantity.parameters:
        if name not in known:
            raise InputError(f"a penalty is a formula in n, alpha and size, not in {brief(name)}")
    return quantity(**{name: known[name] for name in quantity.parameters})


def from_target(target: Target, known: dict[str, Any]) -> str | int | Failure:
    """Its answer as an exact number, with rounding granted, or why there is none."""
    case: dict[str, Any] = {x: claim.read_count(known[x], x, 10**300) for x in ("n", "size")}
    case["alpha"] = float(known["alpha"])
    target.accept([], ["n", "alpha", "size"], ["size"] if case["size"] == 1 else [])
    ends, failures, varies = asking.tabulate(
        target, 1, lambda places: [case] * len(places), "upper"
    )
    if varies is not None:
        raise InputError(f"the answers of {target.label} vary, so it is no penalty to certify")
    if failures:
        return failures[0]
    if (answer := float(ends[1, 0])) < 0:
        return Failure("answer", f"returned {answer}, which is negative")
    # A penalty of 1 already allows every risk, and this one may be infinite.
    return 1 if answer >= 1 else float(claim.outwards(answer, 1)).hex()
