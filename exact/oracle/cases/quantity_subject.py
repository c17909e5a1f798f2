"""A quantity as the subject of a check: the judgement of an output, and of a variant."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from exact.oracle.cases import tiers, variants
from exact.oracle.cases.findings import Finding, Kind, failed, relative_error
from exact.oracle.cases.noise import DOUBLE, Noisy
from exact.oracle.cases.reference import Reference, as_fraction
from exact.oracle.cases.subject import Fit
from exact.oracle.cases.variants import PLAIN, Variant
from exact.oracle.targets import Case, Failure, Outcome
from exact.terms.term import subterms

_UNDERFLOW = 1e-280
"""An output and a true value that are both smaller than this are reported apart."""

_INVERSES = ("kl_upper", "kl_lower", "binomial_upper", "binomial_lower")

_LARGEST_COUNT = 10**6
"""Above this n, a float that is k/n but for rounding may count as k or as its neighbour."""

_Range = tuple[float, float] | None


class QuantitySubject(Reference):
    @cached_property
    def _ranges(self) -> dict[object, dict[tuple[Any, ...], _Range]]:
        """For each variant, what it may give at each case so far."""
        return {}

    @cached_property
    def _noisy(self) -> Noisy:
        return Noisy(self.term)

    @cached_property
    def _as_written(self) -> Callable[[Case], _Range]:
        return self.ranges(PLAIN)

    @property
    def is_solved(self) -> bool:
        """Whether an implementation needs a root finder."""
        return any(node.op in _INVERSES for node in subterms(self.term))

    def judge(self, tier: str, case: Case, got: Outcome) -> Finding:
        expected, tolerance = self.expected(case), self.settings.tolerance
        ordinary = tier == "recorded" or (tier != "extremes" and math.isfinite(expected))
        if not isinstance(got, Failure) and math.isinf(got) and math.isfinite(expected):
            got = Failure("answer", "returned infinity")
        if isinstance(got, Failure):
            return failed(tier, case, expected, got)._replace(ordinary=ordinary, end=self.end)
        error = relative_error(got, expected)
        kind: Kind = "unsafe"
        if tolerance.admits(got, expected, expected):
            kind = "pass"
        elif tolerance.ulps is None and self.is_noise(case, got):
            kind = "noise"
        elif self.safe_side == ("up" if got > expected else "down"):
            kind = "conservative"
        if kind != "pass" and tier != "recorded":
            ordinary &= max(abs(got), abs(expected)) >= _UNDERFLOW
        return Finding(tier, case, expected, got, kind, error, ordinary, self.end)

    def is_noise(self, case: Case, got: float) -> bool:
        known = self.known(case)
        for product, (n, share) in self.counts.items():
            if case[n] <= _LARGEST_COUNT and (case[n] * as_fraction(case[share], case[n])) % 1 == 0:
                known[product] = case[n] * self._reading(case[share], case[n])
        noise = self._noisy.range(known) if self.counts else self._as_written(case)
        return noise is not None and self.settings.tolerance.admits(got, *noise)

    def variants(self, theirs: Mapping[str, str]) -> tuple[list[Variant], Iterable[Variant]]:
        term, parameters, varied = self.term, self.parameters, self.varied
        defaults = self.quantity.definition.defaults
        common = [*variants.common(term, parameters, defaults, varied, theirs, self.end is None)]
        if self.counts:
            products = " and ".join(map(str, self.counts))
            text = (
                f"the count is rounded in floats: {products} misses the whole number it stands for"
            )
            common.insert(0, Variant("count-in-floats", text))
        return common, variants.rare(term, parameters, varied)

    def ranges(
        self, variant: Variant, unit: float = DOUBLE, *, guarded: bool = False
    ) -> Callable[[Case], _Range]:
        """What a variant may give at a case, or None. Only its own variant pins a count down."""
        noisy = Noisy(term := variant.of(self.term), unit, guarded=guarded)
        counts = self.counts if variant.fault == "count-in-floats" else {}
        found = self._ranges.setdefault((term, variant.misread, bool(counts), unit, guarded), {})

        def at(case: Case) -> _Range:
            if (key := tuple(case.values())) not in found:
                known = self.known(variant.misread(case))
                known |= {product: case[n] * case[share] for product, (n, share) in counts.items()}
                found[key] = noisy.range(known)
            return found[key]

        return at

    def fit(self, variant: Variant, slack: float = 0) -> Fit:
        at, tolerance = self.ranges(variant), self.settings.tolerance
        guarded = cache(lambda: self.ranges(variant, guarded=True))

        def fits(finding: Finding) -> bool | None:
            got: Any = finding.got
            if finding.kind == "pass" and got == finding.expected and got in (0, 1):
                return True  # Code often answers an endpoint before it comes to the formula.
            if (noise := at(finding.inputs)) is None:
                if got in (0, 1) or not finding.faulty or abs(got - finding.expected) <= slack:
                    return None
                noise = guarded()(finding.inputs)
                return None if noise and tolerance.admits(got, *noise) else False
            low, high = noise
            tiny = max(abs(got), abs(low), abs(high)) < _UNDERFLOW
            return tiny or tolerance.admits(got, low - slack, high + slack)

        return fits

    def _tier(self, tier: str) -> Iterable[Case]:
        return tiers.cases(tier, self)

    def strategy(self) -> Any:
        from hypothesis import strategies as st

        free = st.fixed_dictionaries({name: span.strategy() for name, span in self.varied.items()})
        return free.map(tiers.folded)

    def ladders(self, case: Case) -> tuple[list[Sequence[Any]], Callable[[list[Any]], Case]]:
        ladders = [span.simpler(case[name]) for name, span in self.varied.items()]
        return ladders, lambda values: dict(zip(self.varied, values, strict=True))
