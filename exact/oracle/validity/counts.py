"""A bound that is a function of the number of errors, judged over every count and true risk."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import cached_property
from typing import Any, get_args

import numpy as np

from exact.base import limits
from exact.base.errors import DomainError, InputError
from exact.base.showing import ShownAsPicture
from exact.base.text import quoted
from exact.numbers.value import Value
from exact.oracle.targets import Failure
from exact.oracle.validity import claims
from exact.oracle.validity.claims import Side, Verdict
from exact.oracle.validity.misses import DEEPEST, Approach, Floats, Intervals, enclose
from exact.oracle.validity.supremum import Worst, jumps, supremum

_WHERE = {"at": "at a true risk of", "above": "just above the true risk"}
_WHERE["below"] = "just below the true risk"


@dataclass(frozen=True, eq=False)
class Coverage(ShownAsPicture):
    """The result of `coverage`. A count in `failures` has no bound, and misses every risk."""

    label: str
    n: int
    alpha: Value
    side: Side
    intervals: Intervals
    failures: Mapping[int, Failure]
    _worst: Worst

    @cached_property
    def verdict(self) -> Verdict:
        if self.failures:
            return "error"
        return "pass" if self._passes_as_it_is else self._with_rounding_granted()

    @property
    def _passes_as_it_is(self) -> bool:
        return claims.judge(*self.enclosure, self.alpha) == "pass"

    def _with_rounding_granted(self) -> Verdict:
        lower, upper = map(claims.outwards, self.intervals, (-np.inf, np.inf))
        # A valid bound reaches 0 at k = 0 and 1 at k = n, and no rounding takes it back from there.
        lower[0], upper[-1] = self.intervals.lower[0], self.intervals.upper[-1]
        wider = Intervals(lower, upper)
        # Most faults still show where the worst risk has moved to, which saves a second search.
        moved = claims.outwards(self.at_risk, np.array([0.0, 1.0]))
        shown = enclose(wider, np.nextafter(moved, [0, 1]), ["at"], DEEPEST)[0].max()
        if claims.allowed(self.alpha) < float(shown):
            return "unsafe"
        worst = supremum(wider)
        return claims.judge(worst.low, worst.high, self.alpha)

    @property
    def enclosure(self) -> tuple[float, float]:
        """Two numbers between which the supremum of the miss probability is certain to lie."""
        return self._worst.low, self._worst.high

    @property
    def worst_miss(self) -> float:
        """The supremum, to the digits that the enclosure settles. Failing any, a bound on it."""
        return float(_settled(*self.enclosure))

    @property
    def at_risk(self) -> float:
        """A true risk at which, or next to which, the miss probability is within the enclosure."""
        return self._worst.risk

    @property
    def approach(self) -> Approach:
        """The side from which that is a limit, or "at" if it holds at `at_risk` itself."""
        return self._worst.approach

    @property
    def jumps(self) -> Floats:
        """The true risks, in order, at which the miss probability may jump."""
        return jumps(self.intervals)

    def miss(self, true_risk: Any, approach: Approach = "at") -> Any:
        """The miss probability at a float or an array of them, or its limit from one side.

        It is within 1e-10, relative, wherever it exceeds 1e-230.
        """
        if approach not in get_args(Approach):
            raise InputError(f"approach is at, above or below, not {quoted(approach)}")
        try:
            risks = np.asarray(true_risk, float)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"needed floats as true risks, got {quoted(true_risk)}") from None
        if not ((risks >= 0) & (risks <= 1)).all():
            raise DomainError("a true risk lies in [0, 1]")
        distinct, places = np.unique(risks, return_inverse=True)
        return enclose(self.intervals, distinct, [approach], DEEPEST)[1, 0][places]

    def to_json(self) -> dict[str, Any]:
        low, high = self.enclosure
        return {
            "verdict": self.verdict,
            "worst_miss": f"{_settled(low, high):g}",
            "at_risk": repr(self.at_risk),
            "approach": self.approach,
            "enclosure": [_rounded(low, ROUND_FLOOR), _rounded(high, ROUND_CEILING)],
            "n": str(self.n),
            "alpha": claims.shown(self.alpha),
            "side": self.side,
            "failures": [{"k": str(k), **why._asdict()} for k, why in self.failures.items()],
        }

    def __str__(self) -> str:
        low, high = self.enclosure
        chance = f"{'less than ' * (_agreed(low, high) is None)}{_settled(low, high):g}"
        lines = [
            f"{self.verdict}: {self.label} as the {claims.BOUND[self.side]} "
            f"at n = {self.n}, alpha = {claims.shown(self.alpha)}",
            f"  worst miss probability: {chance}"
            + (f", {_WHERE[self.approach]} {self.at_risk!r}" if low else ""),
        ]
        if self.verdict == "unsafe":
            missed = self.intervals.missed(self.at_risk, self.approach)
            lines.append(f"  there it misses if k is {_runs(np.flatnonzero(missed))}")
        elif self.verdict == "unknown":
            lines.append("  that is too close to alpha*(1 + 1e-9) to tell which is greater")
        elif self.verdict == "pass" and not self._passes_as_it_is:
            lines.append(f"  the excess is rounding: it passes if moved out by {claims.ULPS} ulps")
        elif self.failures:
            k, why = next(iter(self.failures.items()))
            lines.append(f"  no answer, which counts as a miss, if k is {_runs([*self.failures])}")
            lines.append(f"  at k = {k}: {why.message}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Coverage {self.verdict}: {self.worst_miss!r} at risk {self.at_risk!r}>"


def coverage(bound: Any, n: Any, alpha: Any, *, side: Side = "upper", **calling: Any) -> Coverage:
    """The greatest probability, over all true risks, that `bound(k, n, alpha)` misses the risk.

    k is the number of errors in n independent trials. `side` says whether the function gives an
    upper bound, a lower one, or "both" as a pair. It passes if that probability is at most
    alpha*(1 + 1e-9), or would be with each bound 4 units in its last place further out. The other
    keywords say how to call it, as for `check`.

    >>> coverage(lambda k, n: (k + 1) / n, n=2, alpha="0.05")
    <Coverage unsafe: 0.25 at risk 0.5>
    """
    n = claims.read_count(n, "n", limits.COVERAGE_TRIALS)
    alpha = claims.read_level(alpha, "alpha")
    level = float(alpha)
    with claims.running(bound, "k", side, calling) as target:
        cases = [{"k": k, "n": n, "alpha": level} for k in range(n + 1)]
        intervals, failures = claims.ask(target, cases, side)
    return Coverage(target.label, n, alpha, side, intervals, failures, supremum(intervals))


def _agreed(low: float, high: float) -> Decimal | None:
    """The most digits to which both ends round alike, if there are any."""
    for digits in range(15, 0, -1):
        if (text := f"{low:.{digits - 1}e}") == f"{high:.{digits - 1}e}":
            return Decimal(text) if high else Decimal(0)
    return None


def _settled(low: float, high: float) -> Decimal:
    """The agreed digits. Failing any, the upper end, rounded up."""
    agreed = _agreed(low, high)
    return Decimal(_rounded(high, ROUND_CEILING, 1)) if agreed is None else agreed


def _rounded(x: float, rounding: str, digits: int = 15) -> str:
    return f"{Context(digits, rounding, traps=[]).create_decimal_from_float(x):g}"


def _runs(counts: Any) -> str:
    runs = np.split(counts, np.flatnonzero(np.diff(counts) > 1) + 1)
    texts = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:6]]
    return ", ".join(texts) + (", ..." if len(runs) > 6 else "")
