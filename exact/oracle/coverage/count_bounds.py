"""A bound that is a function of the number of errors, judged over every count and true risk."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import cached_property
from typing import Any, get_args

import numpy as np

from exact.base import limits
from exact.base.arguments import switch
from exact.base.errors import DomainError, InputError
from exact.base.text import quoted
from exact.oracle.coverage import anytime as streams
from exact.oracle.coverage import asking, claim
from exact.oracle.coverage.claim import Claim, Side, Validity
from exact.oracle.coverage.miss_probability import DEEPEST, Approach, Floats, Intervals, enclose
from exact.oracle.coverage.supremum import Worst, jumps, supremum
from exact.oracle.outline import Entry, Outline
from exact.oracle.targets import Case, Failure

_WHERE = {
    "at": "at a true risk of",
    "above": "just above the true risk",
    "below": "just below the true risk",
}


@dataclass(frozen=True, eq=False, repr=False)
class Coverage(Claim):
    """The result of `coverage`. A count in `failures` has no bound, and misses every risk.

    If it is `anytime`, `intervals` runs through the counts of n = 1, 2, ... in turn, and a count
    in `failures` or `varies` is a pair (k, n).
    """

    intervals: Intervals
    failures: Mapping[Any, Failure]
    varies: Any
    """A count at which the code gave different answers, or None."""

    @cached_property
    def _worst(self) -> Worst:
        return self._supremum(self.intervals)

    def _supremum(self, intervals: Intervals) -> Worst:
        if self.anytime:
            return streams.supremum(intervals, float(claim.allowed(self.alpha)))
        return supremum(intervals)

    def _enclose(self, intervals: Intervals, risks: Floats, approach: Approach) -> Floats:
        if self.anytime:
            return streams.enclose(intervals, risks, approach, DEEPEST)
        return enclose(intervals, risks, [approach], DEEPEST)[:, 0]

    @cached_property
    def verdict(self) -> Validity:
        if self.failures:
            return "error"
        if self.varies is not None:
            return "unknown"
        return "pass" if self._passes_as_it_is else self._with_rounding_granted()

    @property
    def _passes_as_it_is(self) -> bool:
        return claim.judge(*self.enclosure, self.alpha) == "pass"

    def _with_rounding_granted(self) -> Validity:
        lower, upper = map(claim.outwards, self.intervals, (-np.inf, np.inf))
        # A valid bound reaches 0 at k = 0 and 1 at k = n, and no rounding takes it back from there.
        none, every = streams.extreme_places(self.n) if self.anytime else (0, -1)
        lower[none], upper[every] = self.intervals.lower[none], self.intervals.upper[every]
        wider = Intervals(lower, upper)
        # Most faults still show where the worst risk has moved to, which saves a second search.
        moved = claim.outwards(self.at_risk, np.array([0.0, 1.0]))
        shown = self._enclose(wider, np.nextafter(moved, [0, 1]), "at")[0].max()
        if claim.allowed(self.alpha) < float(shown):
            return "unsafe"
        worst = self._supremum(wider)
        return claim.judge(worst.low, worst.high, self.alpha)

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
        return self._enclose(self.intervals, distinct, approach)[1][places]

    def to_json(self) -> dict[str, Any]:
        low, high = self.enclosure
        return {
            "verdict": self.verdict,
            "worst_miss": f"{_settled(low, high):g}",
            "at_risk": repr(self.at_risk),
            "approach": self.approach,
            "enclosure": [_rounded(low, ROUND_FLOOR), _rounded(high, ROUND_CEILING)],
            **self._fields(),
            "failures": [self._place(k) | why._asdict() for k, why in self.failures.items()],
            "varies": None if self.varies is None else self._place(self.varies),
        }

    def _place(self, count: Any) -> dict[str, str]:
        return {"k": str(count[0]), "n": str(count[1])} if self.anytime else {"k": str(count)}

    def _at(self, count: Any) -> str:
        return "at " + ", ".join(f"{name} = {x}" for name, x in self._place(count).items())

    def outline(self) -> Outline:
        return Outline(self.verdict, self._title(), [*self._entries()])

    def _entries(self) -> Iterator[Entry]:
        if self.varies is not None:
            yield Entry(None, f"its answers vary from call to call, as {self._at(self.varies)}")
            yield Entry(
                None,
                "so nothing can be certified; to simulate it, give it k = round(sum(sample)) "
                "with --sample (in Python, simulate_coverage)",
            )
            return
        low, high = self.enclosure
        chance = f"{'less than ' * (_agreed(low, high) is None)}{_settled(low, high):g}"
        if self.anytime and high > low * (1 + 1e-6) > 0:
            chance = f"from {_rounded(low, ROUND_FLOOR, 4)} to {_rounded(high, ROUND_CEILING, 4)}"
        where = f", {_WHERE[self.approach]} {self.at_risk!r}" if low else ""
        yield Entry("worst miss probability", chance + where)
        if self.verdict == "unsafe" and not self.anytime:
            missed = self.intervals.missed(self.at_risk, self.approach)
            yield Entry(None, f"there it misses if k is {_runs(np.flatnonzero(missed))}")
        elif self.verdict == "unknown":
            yield Entry(None, "that is too close to alpha*(1 + 1e-9) to tell which is greater")
        elif self.verdict == "pass" and not self._passes_as_it_is:
            yield Entry(
                None, f"the excess is rounding: it passes if moved out by {claim.ULPS} ulps"
            )
        elif self.failures:
            counts = [*self.failures]
            which = f"in {len(counts):,} cases" if self.anytime else f"if k is {_runs(counts)}"
            yield Entry(None, f"no answer, which counts as a miss, {which}")
            yield Entry(self._at(counts[0]), self.failures[counts[0]].message)

    def __repr__(self) -> str:
        return f"<Coverage {self.verdict}: {self.worst_miss!r} at risk {self.at_risk!r}>"


def coverage(
    bound: Any,
    n: Any,
    alpha: Any,
    *,
    side: Side = "upper",
    anytime: bool = False,
    convention: Mapping[str, str] | None = None,
    **calling: Any,
) -> Coverage:
    """The greatest probability, over all true risks, that `bound(k, n, alpha)` misses the risk.

    k is the number of errors in n independent trials. `side` says whether the function gives an
    upper bound, a lower one, or "both" as a pair. It passes if that probability is at most
    alpha*(1 + 1e-9), or would be with each bound 4 units in its last place further out. With
    `anytime`, a miss is one at any sample size from 1 to n of one stream. `convention` says what
    the code means by alpha, and the other keywords how to call it, as for `check`.

    >>> coverage(lambda k, n: (k + 1) / n, n=2, alpha="0.05")
    <Coverage unsafe: 0.25 at risk 0.5>
    """
    claim.check_side(side)
    anytime = switch("anytime", anytime)
    n = claim.read_count(n, "n", limits.ANYTIME_TRIALS if anytime else limits.COVERAGE_TRIALS)
    alpha, given = claim.read_levels(alpha, convention)
    level = float(given)

    def cases(places: Any) -> list[Case]:
        counts = streams.counts_at(places) if anytime else ((k, n) for k in places.tolist())
        return [{"k": k, "n": size, "alpha": level} for k, size in counts]

    def named(places: list[int]) -> list[Any]:
        return streams.counts_at(np.array(places, int)) if anytime else places

    with asking.running(bound, side, calling, "k") as target:
        if anytime and "n" not in target.keywords.values():
            raise InputError(f"{target.label} must take n, since the sample grows")
        count = streams.first_place(n + 1) if anytime else n + 1
        ends, failed, varying = asking.tabulate(target, count, cases, side)
    failures = dict(zip(named([*failed]), failed.values(), strict=True))
    varies = None if varying is None else named([varying])[0]
    return Coverage(
        target.label, n, alpha, given, side, anytime, Intervals(*ends), failures, varies
    )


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
