"""What the tests of validity share: the claim that is made, its inputs, and the verdicts."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from exact.base.arguments import by_name
from exact.base.errors import DomainError, InputError, LimitError
from exact.base.showing import ShownAsPicture
from exact.base.text import quoted
from exact.bounds.user_formulas import formula
from exact.numbers.arrays.operands import is_array
from exact.numbers.value import Value, as_number, as_value, describe
from exact.oracle.outline import Outline

Side = Literal["upper", "lower", "both"]
Validity = Literal["pass", "unsafe", "error", "unknown"]

STATUS = {"pass": 0, "unsafe": 1, "error": 1, "unknown": 3}
_BOUND = {"upper": "upper bound", "lower": "lower bound", "both": "interval"}

ULPS = 4
"""A bound that comes as a float is granted so many units in its last place."""


@dataclass(frozen=True, eq=False, repr=False)
class Claim(ShownAsPicture):
    """That a bound misses with probability at most `alpha`. Each result adds its verdict."""

    label: str
    n: int
    alpha: Value
    given_alpha: Value
    """What the code was given, which differs under a convention."""
    side: Side
    anytime: bool
    """Whether a miss at any sample size up to `n` counts."""

    def outline(self) -> Outline:
        raise NotImplementedError

    def __str__(self) -> str:
        return str(self.outline())

    def _title(self, subject: str = "") -> str:
        subject = subject or f"{self.label} as the {_BOUND[self.side]}"
        when = f"every n up to {self.n} at once" if self.anytime else f"n = {self.n}"
        fields = self._fields()
        given = f" (it is given {fields['given_alpha']})" * (self.given_alpha is not self.alpha)
        return f"{subject} at {when}, alpha = {fields['alpha']}{given}"

    def _fields(self) -> dict[str, Any]:
        levels = {"alpha": self.alpha, "given_alpha": self.given_alpha}
        plain = self.given_alpha is self.alpha
        texts = {name: shown(x if plain else float(x)) for name, x in levels.items()}
        return {"n": str(self.n), **texts, "side": self.side, "anytime": self.anytime}


def read_levels(alpha: Any, convention: Any) -> tuple[Value, Value]:
    """The miss probability that is claimed, and the `alpha` that the code is given."""
    given, rules = read_level(alpha, "alpha"), by_name("convention", convention)
    if not rules:
        return given, given
    rule = formula(str(rules.pop("alpha", "alpha")))
    if rules or list(rule.parameters) != ["alpha"]:
        raise InputError(
            f"a convention here gives alpha by a formula in alpha, not {quoted(convention)}; "
            "--side and --call (in Python, side= and call=) say the rest"
        )
    # Code that takes a confidence level is never meant to get one below a half.
    if given < "1/2" and rule(alpha=1 - given) < rule(alpha=given):
        given = 1 - given
    return read_level(rule(alpha=given), "alpha under the convention"), given


def outwards(bound: Any, towards: Any) -> Any:
    """Floats, moved by what they are granted."""
    with np.errstate(all="ignore"):
        for _ in range(ULPS):
            bound = np.nextafter(bound, towards)
    return bound


def allowed(alpha: Value) -> Value:
    """The greatest miss probability that passes."""
    return alpha * "1.000000001"


def judge(low: Value | float, high: Value | float, alpha: Value) -> Validity:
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
