"""The right values of a quantity, under the ranges and conventions of a check."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from typing import Any, Self

from exact.base.errors import InputError
from exact.bounds.catalogue import QUANTITIES
from exact.bounds.quantity import Quantity
from exact.bounds.user_formulas import formula
from exact.numbers.value import Value
from exact.oracle.cases.findings import End
from exact.oracle.cases.input_ranges import ANY, COUNT, PARTICULAR, SIGNED, VOCABULARY, InputRange
from exact.oracle.cases.noise import Exact
from exact.oracle.cases.subject import Settings, Subject, refuse_unknown
from exact.oracle.targets import Case
from exact.terms.domain import unfold
from exact.terms.term import ZERO, Term, substitute, subterms

INTERVAL = "binomial_interval"

_Reading = Callable[[float, int], Fraction]
_OTHER_READINGS: dict[str, _Reading] = {
    "the exact binary value": lambda share, n: Fraction(share),
    "the printed digits": lambda share, n: Fraction(repr(share)),
}


def as_fraction(share: float, n: int) -> Fraction:
    """The k/n to which the float is nearest, or else the float itself."""
    meant = Fraction(round(Fraction(share) * n), n or 1)
    return meant if float(meant) == share else Fraction(share)


class Reference(Subject):
    """`names` are the parameters that vary; the others keep their defaults or are pinned.

    With an `end`, the quantity is that end of the Clopper-Pearson interval.
    """

    def __init__(
        self, quantity: Quantity, names: Sequence[str], settings: Settings, end: End | None = None
    ) -> None:
        self.quantity, self.settings, self.end = quantity, settings, end
        built_in = quantity.name in QUANTITIES
        self.name = quantity.name if built_in else str(quantity.definition.body)
        self.safe_side = settings.safe_side or quantity.safe_side
        if end:
            built_in, self.name, self.safe_side = True, INTERVAL, "up" if end == "upper" else "down"
        self.is_formula = not built_in
        self.parameters = parameters = quantity.parameters
        given = [*settings.ranges, *settings.convention, *settings.integers]
        refuse_unknown(given, list(parameters), self.name if built_in else quantity.name)
        if built_in and settings.integers:
            raise InputError(f"{self.name} has its own types; only a formula is told of integers")
        self.varied = {name: self._input_range(name) for name in names}
        self._fixed: dict[str, Exact] = {
            p.value: int(default.value) for p, default in quantity.definition.defaults.items()
        }
        for name in [name for name in settings.ranges if name not in names]:
            span = self._input_range(name)
            if span.low != span.high:
                raise InputError(f"the target does not take {name}, so give it one value")
            self._fixed[name] = span.low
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
        self._reading: _Reading = as_fraction
        self._expected: dict[tuple[Any, ...], float] = {}

    def _input_range(self, name: str) -> InputRange:
        span = PARTICULAR.get((self.name, name)) or VOCABULARY.get(name, ANY)
        if not span.whole and (
            name in self.settings.integers or self.parameters[name].sort == "int"
        ):
            span = COUNT
        elif span is ANY and self._sign_matters(self.parameters[name]):
            span = SIGNED
        ranges = self.settings.ranges
        return span.narrowed(name, ranges[name]) if name in ranges else span

    def _sign_matters(self, x: Term) -> bool:
        """Whether the formula is plainly meant for a negative x too, as abs(x) or max(x, 0) is."""
        return any(
            node.op in ("abs", "min", "max", "normal_cdf") and {*node.args} - {ZERO} == {x}
            for node in subterms(self.quantity.definition.body)
        )

    def _counts(self) -> Iterator[tuple[Term, tuple[str, str]]]:
        for node in subterms(self.term):
            match node:
                case Term("ceil" | "floor", (Term("*", (Term("var") as x, Term("var") as y)),)):
                    for n, share in ((x.value, y.value), (y.value, x.value)):
                        whole = [self.varied[z].whole for z in (n, share) if z in self.varied]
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

    def not_varied(self) -> dict[str, Any]:
        return dict(self._fixed)

    def under(self, convention: Mapping[str, str]) -> Self:
        settings = replace(self.settings, convention={**self.settings.convention, **convention})
        return type(self)(self.quantity, list(self.varied), settings, self.end)

    def other_readings(self) -> Iterator[tuple[Self, str]]:
        for name, reading in _OTHER_READINGS.items() if self.counts else ():
            other = copy(self)
            other._reading, other._expected = reading, {}
            yield other, f"It counts from {name} of a float, also where that was meant as k/n."

    def known(self, case: Case) -> dict[Term, Exact]:
        return {self.parameters[name]: x for name, x in {**self._fixed, **case}.items()}
