"""A quantity as the subject of a check: its right values, and the judgement of an output."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, Self

from exact.base.errors import InputError
from exact.bounds.catalogue import QUANTITIES
from exact.bounds.formulas import formula
from exact.bounds.quantity import Quantity
from exact.numbers.value import Value
from exact.oracle import tiers, variants
from exact.oracle.findings import Finding, Kind, failed, relative_error
from exact.oracle.noise import DOUBLE, Exact, Noisy
from exact.oracle.ranges import ANY, COUNT, PARTICULAR, VOCABULARY, Scale
from exact.oracle.subject import Fit, Settings, Subject, refuse_unknown
from exact.oracle.targets import Case, Failure, Outcome
from exact.oracle.variants import Variant
from exact.terms.domain import unfold
from exact.terms.term import Term, substitute, subterms

_SMALLEST = {"kl_lower": 1e-6}
_UNDERFLOW = 1e-280
"""An output and a true value that are both smaller than this are reported apart."""

_LARGEST_COUNT = 10**6
"""Above this n, a float that is k/n but for rounding may count as k or as its neighbour."""

_Reading = Callable[[float, int], Fraction]
_OTHER_READINGS: dict[str, _Reading] = {
    "the exact binary value": lambda share, n: Fraction(share),
    "the printed digits": lambda share, n: Fraction(repr(share)),
}


def _as_fraction(share: float, n: int) -> Fraction:
    """The k/n to which the float is nearest, or else the float itself."""
    meant = Fraction(round(Fraction(share) * n), n or 1)
    return meant if float(meant) == share else Fraction(share)


class Values(Subject):
    """`names` are the parameters that vary; the others keep their defaults or are pinned."""

    def __init__(self, quantity: Quantity, names: Sequence[str], settings: Settings) -> None:
        self.quantity, self.settings = quantity, settings
        built_in = quantity.name in QUANTITIES
        self.name = quantity.name if built_in else str(quantity.definition.body)
        self.safe_side = settings.safe_side or quantity.safe_side
        self.parameters = parameters = quantity.parameters
        given = [*settings.ranges, *settings.convention, *settings.integers]
        refuse_unknown(given, list(parameters), quantity.name)
        if built_in and settings.integers:
            raise InputError(f"{self.name} has its own types; only a formula is told of integers")
        self.scales = {name: self._scale(name) for name in names}
        self._fixed: dict[str, Exact] = {
            p.value: int(default.value) for p, default in quantity.definition.defaults.items()
        }
        for name in [name for name in settings.ranges if name not in names]:
            scale = self._scale(name)
            if scale.low != scale.high:
                raise InputError(f"the target does not take {name}, so give it one value")
            self._fixed[name] = scale.low
        self._fixed = {name: x for name, x in self._fixed.items() if name not in names}
        self._conventions = {name: formula(text) for name, text in settings.convention.items()}
        changes = {}
        for name, rule in self._conventions.items():
            refuse_unknown(rule.parameters, [*names, *self._fixed], "the target")
            typed = {x: parameters[other] for other, x in rule.parameters.items()}
            changes[parameters[name]] = substitute(rule.definition.body, typed)
        self.term = unfold(substitute(quantity.definition.body, changes))
        self.counts = dict(self._counts())
        """Each product under a ceiling or a floor, with the names of its count and its share."""
        self._reading: _Reading = _as_fraction
        self._noisy = Noisy(self.term)
        self._expected: dict[tuple[Any, ...], float] = {}

    def _scale(self, name: str) -> Scale:
        scale = PARTICULAR.get((self.name, name)) or VOCABULARY.get(name, ANY)
        if not scale.whole and (
            name in self.settings.integers or self.parameters[name].sort == "int"
        ):
            scale = COUNT
        ranges = self.settings.ranges
        return scale.narrowed(name, ranges[name]) if name in ranges else scale

    def _counts(self) -> Iterator[tuple[Term, tuple[str, str]]]:
        for node in subterms(self.term):
            match node:
                case Term("ceil" | "floor", (Term("*", (Term("var") as x, Term("var") as y)),)):
                    for n, share in ((x.value, y.value), (y.value, x.value)):
                        whole = [self.scales[z].whole for z in (n, share) if z in self.scales]
                        if whole == [True, False]:
                            yield node.args[0], (n, share)

    def fractions(self, case: Case) -> dict[str, Fraction]:
        """The floats that stand for another number, where the formula makes a count of them."""
        found = {}
        for n, share in self.counts.values():
            if (meant := self._reading(case[share], case[n])) != case[share]:
                found[share] = meant
        return found

    def arguments(self, case: Case) -> dict[str, Any]:
        """The exact input for each parameter. A float is a fraction, so it has one reading."""
        plain = {name: Fraction(x) if isinstance(x, float) else x for name, x in case.items()}
        return self._arguments(plain | self.fractions(case))

    def _arguments(self, case: Case) -> dict[str, Any]:
        given = {**self._fixed, **case}
        return given | {
            name: rule.at(tuple(rule.parameters), [given[other] for other in rule.parameters])
            for name, rule in self._conventions.items()
        }

    def value(self, case: Case) -> Value:
        given = self._arguments({**case, **self.fractions(case)})
        return self.quantity.at(tuple(given), [*given.values()])

    def expected(self, case: Case) -> int | float:
        key = tuple(case.values())
        if key not in self._expected:
            nearest = float(self.value(case))
            whole = self.term.sort == "int" and abs(nearest) < 2**53
            self._expected[key] = int(nearest) if whole else nearest
        return self._expected[key]

    def known(self, case: Case) -> dict[Term, Exact]:
        return {self.parameters[name]: x for name, x in {**self._fixed, **case}.items()}

    def judge(self, tier: str, case: Case, got: Outcome) -> Finding:
        expected, tolerance = self.expected(case), self.settings.tolerance
        ordinary = tier != "extremes" and math.isfinite(expected)
        if not isinstance(got, Failure) and math.isinf(got) and math.isfinite(expected):
            got = Failure("answer", "returned infinity")
        if isinstance(got, Failure):
            return failed(tier, case, expected, got)._replace(ordinary=ordinary)
        error = relative_error(got, expected)
        kind: Kind = "unsafe"
        if tolerance.admits(got, expected, expected):
            kind = "pass"
        elif tolerance.ulps is None and self.is_noise(case, got):
            kind = "noise"
        elif self.safe_side == ("up" if got > expected else "down"):
            kind = "conservative"
        smallest = _SMALLEST.get(self.name, _UNDERFLOW)
        ordinary &= kind == "pass" or max(abs(got), abs(expected)) >= smallest
        return Finding(tier, case, expected, got, kind, error, ordinary)

    def is_noise(self, case: Case, got: float) -> bool:
        known = self.known(case)
        for product, (n, share) in self.counts.items():
            if (
                case[n] <= _LARGEST_COUNT
                and (case[n] * _as_fraction(case[share], case[n])) % 1 == 0
            ):
                known[product] = case[n] * self._reading(case[share], case[n])
        noise = self._noisy.range(known)
        return noise is not None and self.settings.tolerance.admits(got, *noise)

    def under(self, convention: Mapping[str, str]) -> Self:
        settings = replace(self.settings, convention={**self.settings.convention, **convention})
        return type(self)(self.quantity, list(self.scales), settings)

    def other_readings(self) -> Iterator[tuple[Self, str]]:
        for name, reading in _OTHER_READINGS.items() if self.counts else ():
            other = copy(self)
            other._reading, other._expected = reading, {}
            yield other, f"It counts from {name} of a float, also where that was meant as k/n."

    def variants(self, theirs: Mapping[str, str]) -> tuple[list[Variant], Iterable[Variant]]:
        term, parameters, scales = self.term, self.parameters, self.scales
        defaults = self.quantity.definition.defaults
        common = [
            replace(variant, convention={})
            if variant.convention.keys() & self._conventions.keys()
            else variant
            for variant in variants.common(term, parameters, defaults, scales, theirs)
        ]
        if self.counts:
            products = " and ".join(map(str, self.counts))
            text = (
                f"the count is rounded in floats: {products} misses the whole number it stands for"
            )
            common.insert(0, Variant("count-in-floats", text))
        return common, variants.rare(term, parameters, scales)

    def ranges(
        self, variant: Variant, unit: float = DOUBLE, *, guarded: bool = False
    ) -> Callable[[Case], Any]:
        """What a variant may give at a case, or None. Only its own variant pins a count down."""
        noisy = Noisy(variant.of(self.term), unit, guarded=guarded)
        counts = self.counts if variant.fault == "count-in-floats" else {}

        def at(case: Case) -> tuple[float, float] | None:
            known = self.known(variant.misread(case))
            known |= {product: case[n] * case[share] for product, (n, share) in counts.items()}
            return noisy.range(known)

        return at

    def fit(self, variant: Variant, unit: float = DOUBLE) -> Fit:
        at, tolerance = self.ranges(variant, unit), self.settings.tolerance
        guarded = cache(lambda: self.ranges(variant, unit, guarded=True))

        def fits(finding: Finding) -> bool | None:
            got: Any = finding.got
            if finding.kind == "pass" and got == finding.expected and got in (0, 1):
                return True  # Code often answers an endpoint before it comes to the formula.
            if (noise := at(finding.inputs)) is None:
                if got in (0, 1) or not finding.faulty:
                    return None
                noise = guarded()(finding.inputs)
                return None if noise and tolerance.admits(got, *noise) else False
            tiny = max(abs(got), *map(abs, noise)) < _SMALLEST.get(self.name, _UNDERFLOW)
            return tiny or tolerance.admits(got, *noise)

        return fits

    def _tier(self, tier: str) -> Iterable[Case]:
        return tiers.cases(tier, self)

    def strategy(self) -> Any:
        from hypothesis import strategies as st

        from exact.oracle.search import numbers

        free = st.fixed_dictionaries({name: numbers(scale) for name, scale in self.scales.items()})
        return free.map(tiers.folded)

    def ladders(self, case: Case) -> tuple[list[Sequence[Any]], Callable[[list[Any]], Case]]:
        ladders = [scale.simpler(case[name]) for name, scale in self.scales.items()]
        return ladders, lambda values: dict(zip(self.scales, values, strict=True))
