"""A target's answers, judged under one convention."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exact.oracle.cases.findings import FAULTS, Finding, Kind
from exact.oracle.cases.subject import Subject
from exact.oracle.targets import Case, Failure, Outcome


class Answers(NamedTuple):
    """A case with its outcome, or with one for each end of an interval."""

    tier: str
    case: Case
    outcomes: Sequence[Outcome]


class Judgement:
    """There is one subject for each outcome of a case. With `extremes`, every case is ordinary.

    `crossed` counts the intervals whose ends are in the wrong order, which no tolerance excuses.
    """

    def __init__(
        self, subjects: Sequence[Subject], answers: Sequence[Answers], extremes: bool
    ) -> None:
        self.subjects, self.answers, self.extremes = subjects, answers, extremes
        self.findings: list[Finding] = []
        self.crossed = 0
        for tier, case, outcomes in answers:
            if not all(subject.admits(case) for subject in subjects):
                continue
            found = [s.judge(tier, case, got) for s, got in zip(subjects, outcomes, strict=True)]
            found = [f._replace(ordinary=True) for f in found] if extremes else found
            numbers: list[Any] = [got for got in outcomes if not isinstance(got, Failure)]
            if numbers != sorted(numbers):
                self.crossed += found[0].ordinary
                if not any(f.kind == "unsafe" for f in found):
                    found[0] = found[0]._replace(kind="unsafe")
            self.findings += found
        self.faults = [f for f in self.findings if f.ordinary and f.faulty]

    @property
    def convention(self) -> dict[str, str]:
        return dict(self.subjects[0].settings.convention)

    @property
    def gravest(self) -> Kind:
        kinds = {"error" if f.kind == "skipped" else f.kind for f in self.findings if f.ordinary}
        return next((kind for kind in FAULTS if kind in kinds), "pass")

    @property
    def has_wrong_numbers(self) -> bool:
        return any(not isinstance(f.got, Failure) for f in self.faults)

    @property
    def usual_error(self) -> float:
        """The median relative error of the numbers."""
        numbers = [f for f in self.findings if not isinstance(f.got, Failure)]
        errors = [math.inf if f.error is None else abs(f.error) for f in numbers]
        return statistics.median(errors or [math.inf])

    def subject_of(self, finding: Finding) -> Subject:
        return self.subjects[finding.end == "upper"]

    def findings_of(self, subject: Subject) -> list[Finding]:
        return [f for f in self.findings if f.ordinary and f.end == subject.end]

    def under(self, convention: Mapping[str, str]) -> "Judgement":
        return Judgement([s.under(convention) for s in self.subjects], self.answers, self.extremes)

    def thinned(self, count: int) -> "Judgement":
        """The same for about so many ordinary cases, evenly spread."""
        ordinary = [answers for answers in self.answers if answers.tier != "extremes"]
        return Judgement(self.subjects, ordinary[:: len(ordinary) // count + 1], self.extremes)
