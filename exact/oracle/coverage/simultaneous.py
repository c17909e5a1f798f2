"""The probability that some candidate's empirical risk strays beyond its penalty."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from exact.base import limits
from exact.base.arguments import switch
from exact.base.errors import DomainError, InputError, LimitError
from exact.bounds.quantity import Quantity
from exact.bounds.user_formulas import formula
from exact.numbers.value import Value, as_value
from exact.oracle.coverage import claim
from exact.oracle.coverage.claim import Claim, Side, Validity
from exact.oracle.coverage.miss_probability import Intervals
from exact.oracle.coverage.supremum import supremum
from exact.oracle.outline import Entry, Outline

_MARGIN = 2.0**-50
"""More than the rounding error of k/n + penalty in floats, for a penalty up to 1."""

_EVENTS = {
    "both": "|empirical risk - true risk|",
    "upper": "true risk - empirical risk",
    "lower": "empirical risk - true risk",
}


@dataclass(frozen=True, eq=False, repr=False)
class SimultaneousMiss(Claim):
    """The result of `simultaneous_miss`. The lists have one entry for each group of candidates."""

    verdict: Validity
    independent: bool
    """Whether the verdict takes the candidates to be independent."""
    sizes: list[int]
    true_risks: list[Value]
    searched: bool
    """Whether the true risks are the worst that were found, and the verdict covers all others."""
    misses: list[Value]
    """The probability that one candidate of the group strays."""
    probability: Value
    """That any candidate strays, if the candidates are independent."""
    union_bound: Value
    """What that cannot exceed at these true risks, however the candidates depend on each other."""
    penalties: list[Value]

    def to_json(self) -> dict[str, Any]:
        groups = [
            {"size": claim.shown(size), "true_risk": repr(float(risk)), "miss": _digits(miss)}
            for size, risk, miss in zip(self.sizes, self.true_risks, self.misses, strict=True)
        ]
        union_bound = f"{self.union_bound.digits(10, 'up'):g}"
        # So small a difference from 1 takes too many bits, and the union bound is as near.
        tiny = self.union_bound < "1e-1000"
        return {
            "verdict": self.verdict,
            "worst_miss": union_bound if tiny else _digits(self.probability),
            "at_risk": groups[0]["true_risk"],
            "union_bound": union_bound,
            **self._fields(),
            "independent": self.independent,
            "groups": groups,
        }

    def outline(self) -> Outline:
        fields = self.to_json()
        lines = [
            f"fails with probability {fields['worst_miss']} if the candidates are independent",
            f"and with at most {fields['union_bound']} under any dependence",
        ]
        risk = "the worst true risk found," if self.searched else "a true risk of"
        entries = [Entry(None, line) for line in lines] + [
            Entry(
                f"{group['size']} with 0/1 losses at {risk} {group['true_risk']}",
                f"each strays with probability {group['miss']}",
            )
            for group in fields["groups"]
        ]
        if self.verdict == "unknown":
            advice = "another true risk may exceed alpha; give true risks to settle this"
            if not self.independent and self.union_bound > claim.allowed(self.alpha):
                advice = (
                    "dependent candidates may exceed alpha; if yours are independent, "
                    "say so with --independent (in Python, independent=True)"
                )
            entries.append(Entry(None, advice))
        which = "independent candidates" if self.independent else "candidates"
        title = self._title(f"{_EVENTS[self.side]} <= penalty for all {which}")
        return Outline(self.verdict, title, entries)

    def __repr__(self) -> str:
        return f"<SimultaneousMiss {self.verdict}: {self.probability!r}>"


def simultaneous_miss(
    penalties: Any,
    n: Any,
    alpha: Any,
    sizes: Any = 1,
    true_risks: Any = None,
    *,
    side: Side = "both",
    independent: bool = False,
    convention: Mapping[str, str] | None = None,
) -> SimultaneousMiss:
    """The exact probability that some empirical risk is further than its penalty from the true one.

    Losses are 0 or 1, and independent across observations and across candidates. A group has
    `size` candidates with the same penalty and true risk. `penalties`, `sizes` and `true_risks`
    take one number for all groups or one for each. Without true risks the verdict covers them all.
    With side="upper" only a true risk above the empirical risk plus the penalty is a miss.
    It passes only if it would under any dependence, unless the candidates are `independent`.

    >>> found = simultaneous_miss("0.25", n=2, alpha="0.1", sizes=3, true_risks="0.5")
    >>> found.verdict, found.probability.digits(3)
    ('unsafe', Decimal('0.875'))
    """
    claim.check_side(side)
    searched = true_risks is None
    n = claim.read_count(n, "n", limits.COVERAGE_TRIALS if searched else limits.BINOMIAL_TRIALS)
    alpha, given_alpha = claim.read_levels(alpha, convention)
    independent = switch("independent", independent)
    counts, risks, misses, ceilings = [], [], [], []
    groups = _groups(penalties, sizes, true_risks)
    for penalty, size, given in groups:
        if searched:
            given, ceiling = _worst_case(n, penalty, side)
            ceilings.append(ceiling)
        risk = claim.read_risk(given)
        tails = {"upper": [risk], "lower": [1 - risk], "both": [risk, 1 - risk]}[side]
        misses.append(_paired(operator.add, [_tail()(n=n, p=p, t=penalty) for p in tails]))
        counts.append(size)
        risks.append(risk)
    probability = _any_of(misses, counts)
    ceiling = (_any_of if independent else _union_bound)(ceilings if searched else misses, counts)
    return SimultaneousMiss(
        "the penalty",
        n,
        alpha,
        given_alpha,
        side,
        anytime=False,
        verdict=claim.judge(probability, ceiling, alpha),
        independent=independent,
        sizes=counts,
        true_risks=risks,
        searched=searched,
        misses=misses,
        probability=probability,
        union_bound=_union_bound(misses, counts),
        penalties=[penalty for penalty, _, _ in groups],
    )


def _groups(penalties: Any, sizes: Any, true_risks: Any) -> list[tuple[Value, int, Any]]:
    """Penalty, size and true risk of each group, with equal groups merged."""
    columns = [claim.listed(given) for given in (penalties, sizes, true_risks)]
    lengths = {len(column) for column in columns} - {1} or {1}
    if len(lengths) > 1 or not (count := lengths.pop()):
        raise InputError("penalties, sizes and true_risks take one number, or equally many")
    groups: dict[object, tuple[Value, Any]] = {}
    members: Counter[object] = Counter()
    for given, size, risk in zip(*(x * (count // len(x)) for x in columns), strict=True):
        penalty = as_value(given, "penalty")
        key = penalty.term, true_risks is None or as_value(risk, "true_risk").term
        if key not in groups and penalty < 0:
            raise DomainError(f"needed penalty >= 0, but penalty = {claim.shown(given)}")
        groups[key] = penalty, risk
        members[key] += claim.read_count(size, "size")
        if len(groups) > limits.COVERAGE_GROUPS:
            raise LimitError(f"there may be {limits.COVERAGE_GROUPS} groups that differ")
    return [(penalty, members[key], risk) for key, (penalty, risk) in groups.items()]


@cache
def _tail() -> Quantity:
    """P(k/n < p - t). So many counts are below n*(p - t), and there may be none."""
    below = "max(ceil(n*(p - t)), 0)"
    return formula(f"min({below}, 1)*binomial_cdf(max({below} - 1, 0), n, p)")


def _worst_case(n: int, penalty: Value, side: Side) -> tuple[Value, Value]:
    """A true risk that is nearly the worst for one candidate, and a ceiling for all risks.

    The counts that miss form two tails, so the supremum is a limit just beyond an end of an
    interval: by symmetry, an upper end. Wider intervals give a risk that is truly beyond such an
    end, and narrower ones miss whatever the true ones miss there.
    """
    if penalty >= 1:
        return as_value("1/2"), as_value(0)
    risks, reach = np.arange(n + 1) / n, float(penalty)
    down = reach if side == "both" else math.inf
    wide = Intervals(risks - down - _MARGIN, risks + reach + _MARGIN)
    lower, upper = risks - down + _MARGIN, risks + reach - _MARGIN
    # The intervals of counts this far apart overlap, if only in a point. Keep it so.
    apart = math.floor(2 * n * penalty)
    lower[apart:] = np.minimum(lower[apart:], upper[: len(lower[apart:])])
    worst = supremum(wide)
    risk = as_value(float(worst.risk if worst.low else min(wide.upper[0], 1)).hex())
    ceiling = as_value(supremum(Intervals(lower, upper)).high.hex())
    return 1 - risk if side == "lower" else risk, ceiling


def _any_of(misses: Sequence[Value], sizes: Sequence[int]) -> Value:
    holding = [(1 - miss) ** size for miss, size in zip(misses, sizes, strict=True)]
    return 1 - _paired(operator.mul, holding)


def _union_bound(misses: Sequence[Value], sizes: Sequence[int]) -> Value:
    return min(_paired(operator.add, [*map(operator.mul, misses, sizes)]), as_value(1))


def _paired(combine: Callable[[Value, Value], Value], values: Sequence[Value]) -> Value:
    """A sum or a product as a balanced tree, which stays within the limit on depth."""
    if not (half := len(values) // 2):
        return values[0]
    return combine(_paired(combine, values[:half]), _paired(combine, values[half:]))


def _digits(value: Value) -> str:
    return f"{value.digits(10):g}"
