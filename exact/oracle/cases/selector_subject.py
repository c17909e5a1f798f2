"""The selector as the subject of a check: a choice is right if its score is about the least."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any, Self

from exact.base.errors import DomainError, InputError
from exact.bounds.user_formulas import formula
from exact.oracle.cases import variants
from exact.oracle.cases.findings import Finding, failed, relative_error
from exact.oracle.cases.input_ranges import VOCABULARY, InputRange, one_of
from exact.oracle.cases.quantity_subject import QuantitySubject
from exact.oracle.cases.subject import Fit, Settings, Subject, refuse_unknown
from exact.oracle.cases.variants import Variant
from exact.oracle.targets import Case, Failure, Outcome
from exact.terms.term import ONE

REQUIRED, OPTIONAL = ("risks", "n", "alpha"), ("sizes", "weights")
_LISTS = {"risks": "risk", "sizes": "size", "weights": "weight"}
_SCORE = formula(
    "risk + penalty(n=n, alpha=alpha, size=size, weight=weight, sides=sides)", "0 <= risk <= 1"
)
_SCORE_NAMES = ("risk", "n", "alpha", "size", "weight")
_EXAMPLES = [
    ([0.32, 0.28, 0.27], 100, 0.1, [1, 2, 4], [0.5, 0.3, 0.2]),
    ([0.32, 0.2], 100, 0.05, [1, 1], [0.5, 0.25]),
]


class SelectorSubject(Subject):
    """`f(risks, n, alpha, sizes, weights) -> index`. By default, size 1 and equal weights."""

    name, lists = "select", _LISTS

    def __init__(self, names: Sequence[str], settings: Settings) -> None:
        self.settings = settings
        refuse_unknown(settings.ranges, names, "this selector")
        refuse_unknown(settings.convention, ["sides", "alpha", "first"], "a convention of select")
        if settings.integers or settings.safe_side:
            raise InputError("a selector has its own types, and no safe side")
        self.varied = {name: self._input_range(name) for name in names}
        convention = dict(settings.convention)
        if (first := convention.pop("first", "0")) not in ("0", "1"):
            raise InputError(f"the first index is 0 or 1, not {first}")
        self._first = int(first)
        self.score = QuantitySubject(_SCORE, _SCORE_NAMES, Settings({"sides": 2}, convention))

    def _input_range(self, name: str) -> InputRange:
        span, ranges = VOCABULARY[_LISTS.get(name, name)], self.settings.ranges
        span = replace(span, low=0.0, high=1.0) if name == "risks" else span
        return span.narrowed(name, ranges[name]) if name in ranges else span

    def candidates(self, case: Case) -> list[Case]:
        lists = [case[name] for name in _LISTS if name in case]
        if not all(len(xs) == len(lists[0]) > 0 for xs in lists):
            raise DomainError("risks, sizes and weights are lists of one length")
        count = len(case["risks"])
        if sum(map(Fraction, case.get("weights", []))) > 1 + 1e-12:
            raise DomainError("the weights sum to more than 1")
        sizes = case.get("sizes", [1] * count)
        weights = case.get("weights", [Fraction(1, count)] * count)
        return [
            dict(zip(_SCORE_NAMES, (risk, case["n"], case["alpha"], size, weight), strict=True))
            for risk, size, weight in zip(case["risks"], sizes, weights, strict=True)
        ]

    def admits(self, case: Case) -> bool:
        """Only a record may have weights that pass 1 by rounding, for which a target may test."""
        weights = case.get("weights", [])
        return max(sum(weights), sum(map(Fraction, weights))) <= 1 and super().admits(case)

    def scores(self, case: Case) -> list[float]:
        return [self.score.expected(candidate) for candidate in self.candidates(case)]

    def expected(self, case: Case) -> int:
        scores = self.scores(case)
        return scores.index(min(scores)) + self._first

    def judge(self, tier: str, case: Case, got: Outcome) -> Finding:
        scores, expected, ordinary = self.scores(case), self.expected(case), tier != "extremes"
        if isinstance(got, Failure):
            return failed(tier, case, expected, got)._replace(ordinary=ordinary)
        if got - self._first not in range(len(scores)):
            return Finding(tier, case, expected, got, "error", None, ordinary)
        least, chosen = min(scores), scores[int(got) - self._first]
        right = self.settings.tolerance.admits(chosen, least, least)
        error = relative_error(chosen, least)
        return Finding(tier, case, expected, got, "pass" if right else "unsafe", error, ordinary)

    def not_varied(self) -> dict[str, Any]:
        usual = {"sizes": 1, "weights": "equal"}
        return {name: x for name, x in usual.items() if name not in self.varied}

    def under(self, convention: Mapping[str, str]) -> Self:
        settings = replace(self.settings, convention={**self.settings.convention, **convention})
        return type(self)(list(self.varied), settings)

    def variants(self, theirs: Mapping[str, str]) -> tuple[list[Variant], Iterable[Variant]]:
        term, parameters, varied = self.score.term, self.score.parameters, self.score.varied
        risk, penalty = term.args
        defaults = {parameters["size"]: ONE, parameters["weight"]: ONE}
        common = [
            Variant("counts-from-one", "it counts from 1", convention={"first": "1"}),
            Variant("penalty-left-out", "the penalty is left out", {term: risk}),
            Variant("maximises", "it takes the greatest score", {term: -term}),
            Variant("wrong-sign", "the penalty is subtracted", {term: risk - penalty}),
            Variant("constant-factor", "the penalty is doubled", {term: risk + 2 * penalty}),
            Variant("constant-factor", "the penalty is halved", {term: risk + penalty / 2}),
            *variants.common(term, parameters, defaults, varied, theirs),
        ]
        if "weights" in self.varied:
            common += [
                Variant("weight-left-out", "weight is left out for equal shares", misread=_equal),
                Variant("weights-normalised", "weights are scaled to sum to 1", misread=_scaled),
            ]
        return common, variants.rare(term, parameters, {})

    def fit(self, variant: Variant, slack: float = 0) -> Fit:
        at = self.score.ranges(replace(variant, misread=dict))
        first = self._first

        def fits(finding: Finding) -> bool | None:
            got: Any = finding.got
            ranges: list[Any] = [
                at(candidate) for candidate in self.candidates(variant.misread(finding.inputs))
            ]
            if got - first not in range(len(ranges)):
                return False
            if None in ranges:
                return None
            least = min(high for _, high in ranges)
            return bool(
                ranges[int(got) - first][0] <= least + self.settings.tolerance.allowance(least)
            )

        return fits

    def _case(self, *values: Any) -> Case:
        whole = dict(zip((*REQUIRED, *OPTIONAL), values, strict=True))
        return {name: whole[name] for name in self.varied}

    def _drawn(self, random: Random, count: int = 0, **fixed: Any) -> Case:
        count = count or one_of(random, (2, 2, 3, 3, 4, 5, 8))
        varied = {name: self._input_range(name) for name in (*REQUIRED, *OPTIONAL)}
        risks, sizes, weights = ([varied[x].draw(random) for _ in range(count)] for x in _LISTS)
        if sum(map(Fraction, weights)) > 1:
            weights = [max(weight / 2 ** count.bit_length(), 2.0**-60) for weight in weights]
        case = self._case(
            risks, varied["n"].draw(random), varied["alpha"].draw(random), sizes, weights
        )
        return {**case, **{name: x for name, x in fixed.items() if name in case}}

    def _close(self, case: Case, gap: float, random: Random) -> Case:
        """With risks that bring the scores within `gap`, so that the penalties decide."""
        bare = {**case, "risks": [0.0] * len(case["risks"])}
        if not self.admits(bare):
            return case
        penalties = self.scores(bare)
        level = min(max(penalties), min(penalties) + 0.9) + max(self.varied["risks"].low, 0.01)
        places = 2 + len(str(round(1 / gap))) if gap else 20
        risks = [level - x + gap * random.random() for x in penalties]
        return {**case, "risks": [round(min(max(x, 0.0), 1.0), places) for x in risks]}

    def _tier(self, tier: str) -> Iterator[Case]:
        random, varied = Random(tier), self.varied
        if tier == "examples":
            yield from (self._case(*example) for example in _EXAMPLES)
        elif tier == "endpoints":
            yield from (self._drawn(random, 1) for _ in range(4))
            for risks in ([0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0, 0.0]):
                yield from (self._drawn(random, len(risks), risks=risks) for _ in range(4))
        elif tier == "sample":
            yield from (self._drawn(random) for _ in range(150))
            yield from (self._close(self._drawn(random, 100), 0.01, random) for _ in range(3))
        elif tier == "sweeps":
            for n in [*range(1, 41), *varied["n"].round_numbers()]:
                yield self._close(
                    self._drawn(random, n=n, alpha=varied["alpha"].usual[0]), 0.01, random
                )
        elif tier == "near-ties":
            for gap in (0, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-12) * 25:
                yield self._close(self._drawn(random), gap, random)
        for name, span in varied.items() if tier in ("endpoints", "extremes") else ():
            for x in span.extremes if tier == "extremes" else span.endpoints():
                case = self._drawn(random, 2)
                far = [x, case[name][1]] if name in _LISTS else x
                yield self._close({**case, name: far}, 0.001, random)

    def strategy(self) -> Any:
        from hypothesis import strategies as st

        def problem(count: int) -> Any:
            parts = {name: span.strategy() for name, span in self.varied.items()}
            if "weights" in parts:
                parts["weights"] = parts["weights"].map(lambda x: min(x, 1 / count))
            for name in _LISTS.keys() & parts.keys():
                parts[name] = st.lists(parts[name], min_size=count, max_size=count)
            return st.fixed_dictionaries(parts)

        return st.one_of([problem(count) for count in (2, 3, 5)])

    def ladders(self, case: Case) -> tuple[list[Sequence[Any]], Callable[[list[Any]], Case]]:
        count = len(case["risks"])
        flat = [(x, y) for x in self.varied for y in (case[x] if x in _LISTS else [case[x]])]

        def assemble(values: list[Any]) -> Case:
            kept, rest = values[:count], iter(values[count:])
            return {
                name: [x for keep, x in zip(kept, rest, strict=False) if keep]
                if name in _LISTS
                else next(rest)
                for name in self.varied
            }

        return [*[(False, True)] * count, *(self.varied[x].simpler(y) for x, y in flat)], assemble


def _equal(case: Case) -> Case:
    return {name: x for name, x in case.items() if name != "weights"}


def _scaled(case: Case) -> Case:
    total = sum(map(Fraction, case["weights"]))
    return {**case, "weights": [Fraction(weight) / total for weight in case["weights"]]}
