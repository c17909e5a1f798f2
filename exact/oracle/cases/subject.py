"""What a check needs of the thing that is checked, be it a quantity or the selector."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from exact.base.errors import ExactError, InputError, suggestion
from exact.base.text import brief
from exact.oracle.cases.findings import End, Finding, Tolerance
from exact.oracle.cases.input_ranges import InputRange
from exact.oracle.cases.variants import Variant
from exact.oracle.targets import Case, Outcome

TIERS = (
    "examples",
    "endpoints",
    "sample",
    "sweeps",
    "counts",
    "hard-roundings",
    "near-ties",
    "extremes",
)

RANGE = "NAME=LOW..HIGH (in Python, ranges={NAME: (LOW, HIGH)})"

Fit = Callable[[Finding], bool | None]
"""Whether a variant gives a finding's output; None where the variant is not defined and
the output is what a guard would return."""


@dataclass(frozen=True)
class Settings:
    """The user's choices that bear on the cases and their right answers."""

    ranges: Mapping[str, Any] = field(default_factory=dict)
    convention: Mapping[str, str] = field(default_factory=dict)
    tolerance: Tolerance = field(default_factory=Tolerance)
    integers: Sequence[str] = ()
    safe_side: Literal["up", "down"] | None = None


class Subject(ABC):
    """A case has a value for each of `varied`: the parameters that the target takes."""

    name: str
    settings: Settings
    varied: dict[str, InputRange]
    safe_side: Literal["up", "down"] | None = None
    end: End | None = None
    is_formula = False
    """Whether it is a user's own."""
    lists: Collection[str] = ()
    """The parameters that have a value for each candidate."""

    def cases(self) -> list[tuple[str, Case]]:
        """Each admissible case once, with the first tier that has it. Refuses if there is none."""
        found: dict[str, tuple[str, Case]] = {}
        for tier in TIERS:
            for case in self._tier(tier):
                within = tier == "extremes" or self.in_range(case)
                if within and repr(case) not in found and self.admits(case):
                    found[repr(case)] = tier, case
        if all(tier == "extremes" for tier, _ in found.values()):
            raise InputError(f"no case is in the domain{self._reason()}; give ranges as {RANGE}")
        return list(found.values())

    def _reason(self) -> str:
        try:
            if not self.lists:
                self.expected({name: span.usual[0] for name, span in self.varied.items()})
        except ExactError as error:
            return f" ({error})"
        return ""

    @abstractmethod
    def _tier(self, tier: str) -> Iterable[Case]:
        """The cases that a tier proposes."""

    def in_range(self, case: Case, names: Iterable[str] | None = None) -> bool:
        return all(
            x in self.varied[name]
            for name in (self.varied if names is None else names)
            for x in (case[name] if isinstance(case[name], list) else [case[name]])
        )

    def typed(self, name: str, given: Any) -> Any:
        """A recorded input as a target would have been given it."""
        span, listed = self.varied[name], isinstance(given, list)
        if listed != (name in self.lists):
            raise InputError(f"{name} is {'one number' if listed else 'a list such as [0.1, 0.2]'}")
        xs = given if listed else [given]
        if span.whole and any(x != int(x) for x in xs):
            raise InputError(f"{name} needs a whole number, not {given}")
        return [*map(span.cast, xs)] if listed else span.cast(given)

    def admits(self, case: Case) -> bool:
        """Whether there is a right answer."""
        try:
            self.expected(case)
        except (InputError, ArithmeticError):
            return False
        return True

    @abstractmethod
    def expected(self, case: Case) -> int | float:
        """The right answer. Raises where there is none."""

    @abstractmethod
    def judge(self, tier: str, case: Case, got: Outcome) -> Finding: ...

    @abstractmethod
    def not_varied(self) -> dict[str, Any]:
        """The parameters that the target does not take, with the values that it is judged at."""

    @abstractmethod
    def under(self, convention: Mapping[str, str]) -> Self:
        """The same with another convention."""

    def other_readings(self) -> Iterator[tuple[Self, str]]:
        """The same with inputs read in another way that is as right, and a note that says so."""
        yield from ()

    @abstractmethod
    def variants(self, theirs: Mapping[str, str]) -> tuple[list[Variant], Iterable[Variant]]:
        """The common mistakes and the rare ones, for a target that declares these names."""

    @abstractmethod
    def fit(self, variant: Variant, slack: float = 0) -> Fit:
        """A number may be further off by `slack`."""

    @abstractmethod
    def strategy(self) -> Any:
        """A Hypothesis strategy for cases, which need not all be admissible."""

    @abstractmethod
    def ladders(self, case: Case) -> tuple[list[Sequence[Any]], Callable[[list[Any]], Case]]:
        """Sequences that run from simple to what `case` has, and how one of each makes a case."""

    def complexity(self, case: Case) -> tuple[int, ...]:
        """Orders cases: by the length of their lists, their counts, then their other numbers."""
        length = counts = rest = 0
        for name, span in self.varied.items():
            xs = case[name] if isinstance(case[name], list) else [case[name]]
            length += len(xs)
            for x in xs:
                counts += abs(x) if span.whole and name != "sides" else 0
                rest += span.usual.index(x) if x in span.usual else 5 + len(repr(x))
        return length, counts, rest


def refuse_unknown(names: Iterable[str], known: Sequence[str], owner: str) -> None:
    for name in names:
        if name not in known:
            hint = suggestion(name, known, otherwise="it has")
            raise InputError(f"{owner} has no parameter {brief(name)}{hint}")
