"""The result of a check, as data, as JSON and as text."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from exact.base.files import Location
from exact.base.showing import ShownAsPicture
from exact.oracle.cases.findings import FAULTS, Finding, Kind
from exact.oracle.cases.subject import Settings
from exact.oracle.check import baseline
from exact.oracle.check.fitting import Diagnosis
from exact.oracle.outline import Entry, Outline, convention_options
from exact.oracle.targets import Failure


@dataclass(frozen=True, repr=False)
class Report(ShownAsPicture):
    """It is true if the check passed. `str` gives the report that the command prints."""

    quantity: str
    target: str
    settings: Settings
    safe_side: Literal["up", "down"] | None
    verdict: Kind | Literal["other convention"]
    cause: Diagnosis | None
    """What explains every output."""
    mostly: Diagnosis | None
    """Failing that, what explains most."""
    convention: dict[str, str]
    """The one that was declared, with what the outputs were found to follow."""
    findings: tuple[Finding, ...]
    """Every case that was asked, with its inputs, signed error and side."""
    faults: tuple[Finding, ...]
    """The faulty ones that are neither reported apart nor accepted by a baseline."""
    smallest: Mapping[Kind, Finding]
    """The simplest case with each kind of fault, the gravest kind first."""
    passed: bool
    baselined: bool
    not_varied: Mapping[str, Any]
    """The parameters that had one value throughout."""
    tried: Mapping[str, tuple[Any, Any]]
    """For a user's formula, the least and the greatest ordinary value of each other parameter."""
    notes: tuple[str, ...]
    test: str
    """Python source to paste into a test suite."""

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Report {self.verdict}: {self.target} as {self.quantity}>"

    @property
    def diagnosis(self) -> str | None:
        return self.cause.text if self.cause else None

    @property
    def counterexample(self) -> Finding | None:
        return next(iter(self.smallest.values()), None)

    @property
    def worst(self) -> Finding | None:
        """The largest relative error among the faults of the counterexample's kind."""
        alike = [f for f in self.faults if f.kind == next(iter(self.smallest)) and f.error]
        return max(alike, key=lambda f: abs(f.error or 0), default=None)

    @property
    def apart(self) -> list[Finding]:
        """The faulty cases beyond the ordinary region."""
        return [f for f in self.findings if f.faulty and not f.ordinary]

    def save_baseline(self, path: Location) -> None:
        """Accept every present fault, for a later check with `baseline=path`."""
        fixed = (f for f in self.findings if f.faulty and f.tier != "search")
        baseline.write(path, self.quantity, self.settings.convention, fixed)

    def to_json(self, every_fault: bool = False) -> dict[str, Any]:
        def written(finding: Finding | None) -> dict[str, Any] | None:
            return finding.to_json() if finding else None

        return {
            "verdict": self.verdict,
            "diagnosis": self.diagnosis,
            "counterexample": written(self.counterexample),
            "passed": self.passed,
            "fault": self.cause.fault if self.cause else None,
            "mostly": self.mostly and {"fault": self.mostly.fault, "diagnosis": self.mostly.text},
            "convention": self.convention,
            "not_varied": {name: str(x) for name, x in self.not_varied.items()},
            "quantity": self.quantity,
            "target": self.target,
            "tolerance": str(self.settings.tolerance),
            "smallest": {kind: written(finding) for kind, finding in self.smallest.items()},
            "worst": written(self.worst),
            "cases": self._tally(ordinary=True),
            "apart": {
                "cases": self._tally(ordinary=False),
                "example": written(next(iter(self.apart), None)),
            },
            "notes": list(self.notes),
            "test": self.test,
        } | ({"faults": [written(f) for f in self._listed()]} if every_fault else {})

    def _listed(self) -> list[Finding]:
        return [*(f for f in self.faults if f.ordinary), *self.apart]

    def _tally(self, ordinary: bool) -> dict[str, str]:
        counts = Counter(f.kind for f in self.findings if f.ordinary == ordinary)
        kinds = ("pass", "noise", *FAULTS, "skipped")
        return {kind: str(counts[kind]) for kind in kinds if counts[kind]}

    def __str__(self) -> str:
        return self.text()

    def text(self, every_fault: bool = False) -> str:
        return f"{self.outline(every_fault)}\n\nA test to paste:\n\n{self.test}"

    def outline(self, every_fault: bool = False) -> Outline:
        entries = [*self._about(), *self._cases()]
        for finding in self._listed() if every_fault else ():
            entries.append(_shown(finding.kind + ("" if finding.ordinary else ", apart"), finding))
        return Outline(self.verdict, f"{self.target} as {self.quantity}", entries)

    def _about(self) -> Iterator[Entry]:
        yield Entry("cases", f"{_counts(self._tally(True))} (tolerance {self.settings.tolerance})")
        if self.passed and self.tried:
            yield Entry("tried", " ".join(f"{x}={a:g}..{b:g}" for x, (a, b) in self.tried.items()))
        if self.passed and self.not_varied:
            yield Entry("not varied", " ".join(f"{x}={y}" for x, y in self.not_varied.items()))
        if self.settings.convention:
            yield Entry("judged with", convention_options(self.settings.convention))
        if self.baselined:
            yield Entry("new since the baseline", str(len(self.faults) or "none"))
        if self.cause:
            yield Entry("diagnosis", self.cause.text)
        elif self.mostly:
            yield Entry("diagnosis, for most outputs", self.mostly.text)
        elif self.faults:
            yield Entry("diagnosis", "no known cause explains every output")
        if self.convention != self.settings.convention:
            right = self.verdict == "other convention"
            name = "every number is right with" if right else "its convention"
            yield Entry(name, convention_options(self.convention))

    def _cases(self) -> Iterator[Entry]:
        yield from (_shown(f"smallest {kind} case", f) for kind, f in self.smallest.items())
        worst, first = self.worst, self.counterexample
        details = self.verdict != "other convention"
        if details and worst and first and abs(worst.error or 0) > 2 * abs(first.error or 0):
            yield _shown("largest error", worst)
        yield from (Entry(None, note) for note in self.notes)
        if details and self.apart:
            yield Entry("beyond the ordinary region", _counts(self._tally(False)))
            yield _shown("such as", self.apart[0])


def _counts(tally: Mapping[str, str]) -> str:
    words = {"noise": "within rounding noise"}
    return ", ".join(f"{count} {words.get(kind, kind)}" for kind, count in tally.items())


def _shown(title: str, finding: Finding) -> Entry:
    inputs = " ".join(f"{name}={x!r}" for name, x in finding.inputs.items())
    if isinstance(finding.got, Failure):
        said = finding.got.message
    elif finding.error is None:
        said = f"got {finding.got!r}, which is no index"
    elif finding.is_choice:
        said = f"got {finding.got!r}, whose score is {finding.error:.3g} too high, relative"
    else:
        said = f"got {finding.got!r}, relative error {finding.error:+.3g}"
    end = f"{finding.end} end: " if finding.end else ""
    return Entry(title, inputs, [f"{end}expected {finding.expected!r}; {said}"])
