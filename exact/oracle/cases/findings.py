"""What one case showed, and the tolerance by which it was judged."""

import hashlib
import json
import math
from array import array
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from exact.base.errors import InputError
from exact.base.text import quoted
from exact.oracle.targets import Case, Failure, Outcome

End = Literal["lower", "upper"]
Kind = Literal["pass", "noise", "conservative", "unsafe", "error", "skipped"]
FAULTS: tuple[Kind, ...] = ("unsafe", "error", "conservative")
"""The gravest first."""


@dataclass(frozen=True)
class Tolerance:
    """An output may be off by the largest of the three. With `ulps`, noise gets no allowance."""

    rtol: float = 1e-9
    atol: float = 0.0
    ulps: float | None = None

    def __post_init__(self) -> None:
        for name, x in vars(self).items():
            if x is not None and not 0 <= x < math.inf:
                raise InputError(f"{name} is a finite number that is at least 0, not {quoted(x)}")

    def allowance(self, value: float) -> float:
        if math.isinf(value):
            return 0.0
        return max(self.rtol * abs(value), self.atol, (self.ulps or 0) * math.ulp(value))

    def admits(self, got: float, low: float, high: float) -> bool:
        """Whether `got` is close enough to some number from `low` to `high`."""
        return low - self.allowance(low) <= got <= high + self.allowance(high)

    def __str__(self) -> str:
        parts = [f"{x:g} {w}" for x, w in ((self.rtol, "relative"), (self.atol, "absolute")) if x]
        parts += [] if self.ulps is None else [f"{self.ulps:g} ulps"]
        return " or ".join(parts) or "0"


class Finding(NamedTuple):
    """One case. For a selector, `expected` and `got` are indices and `error` is in the score."""

    tier: str
    inputs: Case
    expected: int | float
    """The true value, correctly rounded to a float."""
    got: Outcome
    kind: Kind
    """`noise` is outside the tolerance, but within what rounding does to the formula itself."""
    error: float | None = None
    """(got - expected)/|expected|, infinite where only `expected` is 0; None without a number."""
    ordinary: bool = True
    """False for a case that is reported apart."""
    end: End | None = None
    """Of an interval, which has one finding for each."""

    @property
    def id(self) -> str:
        return case_id(self.inputs) + (f"-{self.end}" if self.end else "")

    @property
    def side(self) -> Literal["above", "below"] | None:
        return None if not self.error else "above" if self.error > 0 else "below"

    @property
    def is_choice(self) -> bool:
        return isinstance(self.inputs.get("risks"), list)

    @property
    def faulty(self) -> bool:
        return self.kind in FAULTS

    def to_json(self) -> dict[str, Any]:
        failed = isinstance(self.got, Failure)
        return {
            "id": self.id,
            "tier": self.tier,
            "inputs": {name: as_text(x) for name, x in self.inputs.items()},
            "expected": as_text(self.expected),
            "got": None if failed else as_text(self.got),
            "failure": self.got.message if isinstance(self.got, Failure) else None,
            "kind": self.kind,
            "side": self.side,
            "relative_error": None if self.error is None else f"{self.error:.3g}",
            "ordinary": self.ordinary,
        } | ({"end": self.end} if self.end else {})


def failed(tier: str, case: Case, expected: int | float, failure: Failure) -> Finding:
    kind: Kind = "skipped" if failure.kind == "skipped" else "error"
    return Finding(tier, case, expected, failure, kind)


def relative_error(got: float, expected: float) -> float:
    if got == expected:
        return 0.0
    if expected == 0 or math.isinf(expected):
        return math.inf if got > expected else -math.inf
    return (got - expected) / abs(expected)


def to_float32(x: float) -> float:
    return float(array("f", [x])[0])


def as_text(x: Any) -> Any:
    return [repr(item) for item in x] if isinstance(x, list) else repr(x)


def case_id(case: Case) -> str:
    """It depends on the inputs alone, so it is the same in every release."""
    return hashlib.sha256(json.dumps(dict(case), sort_keys=True).encode()).hexdigest()[:16]
