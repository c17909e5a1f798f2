"""What the three tests share: the claim that is made, how a bound is asked, and the verdicts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from exact.base.errors import DomainError, InputError, LimitError
from exact.base.text import quoted
from exact.numbers.arrays.operands import is_array
from exact.numbers.value import Value, as_number, as_value, describe
from exact.oracle.targets import Case, Failure, Target, as_target
from exact.oracle.validity.misses import Intervals

Side = Literal["upper", "lower", "both"]
Verdict = Literal["pass", "unsafe", "error", "unknown"]

BOUND = {"upper": "upper bound", "lower": "lower bound", "both": "interval"}
STATUS = {"pass": 0, "unsafe": 1, "error": 1, "unknown": 3}

ULPS = 4
"""A bound that comes as a float is granted so many units in its last place."""


def outwards(bound: Any, towards: Any) -> Any:
    """Floats, moved by what they are granted."""
    with np.errstate(all="ignore"):
        for _ in range(ULPS):
            bound = np.nextafter(bound, towards)
    return bound


def allowed(alpha: Value) -> Value:
    """The greatest miss probability that passes."""
    return alpha * "1.000000001"


def judge(low: Value | float, high: Value | float, alpha: Value) -> Verdict:
    limit = allowed(alpha)
    return "unsafe" if limit < low else "pass" if limit >= high else "unknown"


def shown(given: Any) -> str:
    return describe(as_number(given, "a number"))


def listed(given: Any) -> list[Any]:
    return list(given) if is_array(given) and getattr(given, "ndim", None) != 0 else [given]


def read_count(given: Any, name: str, most: int | None = None, least: int = 1) -> int:
    value = as_value(given, name)
    if most is not None and value > most:
        raise LimitError(f"{name} may be at most {most:,} here, not {shown(given)}")
    if value < least or value != int(value):
        raise DomainError(f"{name} is a whole number from {least}, not {shown(given)}")
    return int(value)


def read_level(given: Any, name: str) -> Value:
    value = as_value(given, name)
    if not 0 < float(value) < 1:
        raise DomainError(f"needed 0 < {name} < 1, also as a float, but {name} = {shown(given)}")
    return value


def read_risk(given: Any, name: str = "true_risk") -> Value:
    value = as_value(given, name)
    if not 0 <= value <= 1:
        raise DomainError(f"needed 0 <= {name} <= 1, but {name} = {shown(given)}")
    return value


def check_side(side: object) -> None:
    if not isinstance(side, str) or side not in get_args(Side):
        raise InputError(f"side is one of {', '.join(get_args(Side))}, not {quoted(side)}")


@contextmanager
def running(bound: Any, main: str, side: Side, calling: dict[str, Any]) -> Iterator[Target]:
    """The bound as a target that takes `main`. One that the caller made is left open."""
    check_side(side)
    target = as_target(bound, **calling)
    if side == "both" and target.calling.pick is not None:
        raise InputError("an interval is a pair (lower, upper): there is nothing to pick")
    with nullcontext() if target is bound else target:
        target.accept([main], ["n", "alpha"])
        yield target


def ask(target: Target, cases: Sequence[Case], side: Side) -> tuple[Intervals, dict[int, Failure]]:
    """The interval for each case, and why some have none. Those get an empty one."""
    ends = np.repeat([[-np.inf], [np.inf]], len(cases), axis=1)
    failures: dict[int, Failure] = {}
    calling = target.calling
    try:
        for end in {"lower": [0], "upper": [1], "both": [0, 1]}[side]:
            target.calling = replace(calling, pick=end) if side == "both" else calling
            for place, outcome in enumerate(target.ask(cases)):
                if isinstance(outcome, Failure):
                    failures.setdefault(place, outcome)
                else:
                    huge = abs(outcome) > 1e308  # An integer may be beyond any float.
                    ends[end, place] = (np.inf if outcome > 0 else -np.inf) if huge else outcome
    finally:
        target.calling = calling
    ends[1, list(failures)] = -np.inf
    return Intervals(*ends), dict(sorted(failures.items()))
