"""The result of a check, as data, as JSON and as text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from shlex import quote
from typing import Any, Literal

from exact.base.files import Location
from exact.base.showing import ShownAsPicture
from exact.oracle import baseline
from exact.oracle.diagnosis import Diagnosis
from exact.oracle.findings import FAULTS, Finding, Kind
from exact.oracle.subject import Settings
from exact.oracle.targets import Failure

Verdict = Literal["pass", "conservative", "unsafe", "other convention", "error"]


@dataclass(frozen=True, repr=False)
class Report(ShownAsPicture):
    """It is true if the check passed. `str` gives the report that the command prints."""

    quantity: str
    target: str
    settings: Settings
    safe_side: Literal["up", "down"] | None
    verdict: Verdict
    cause: Diagnosis | None
    findings: tuple[Finding, ...]
    """Every case that was asked, with its inputs, signed error and side."""
    faults: tuple[Finding, ...]
    """The faulty ones that are neither reported apart nor accepted by a baseline."""
    smallest: Mapping[Kind, Finding]
    """The simplest case with each kind of fault, the gravest kind first."""
    passed: bool
    baselined: bool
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
    def convention(self) -> dict[str, str]:
        """The convention under which the outputs are right, or else by which they were judged."""
        return {**self.settings.convention, **(self.cause.convention if self.cause else {})}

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
        baseline.write(path, self.quantity, fixed)

    def to_json(self, every_fault: bool = False) -> dict[str, Any]:
        def written(finding: Finding | None) -> dict[str, Any] | None:
            return finding.to_json() if finding else None

        return {
            "verdict": self.verdict,
            "diagnosis": self.diagnosis,
            "counterexample": written(self.counterexample),
            "passed": self.passed,
            "fault": self.cause.fault if self.cause else None,
            "convention": self.convention,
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
        lines = [f"{self.verdict}: {self.target} as {self.quantity}"]
        lines.append(f"  cases: {_counts(self._tally(True))} (tolerance {self.settings.tolerance})")
        if self.settings.convention:
            lines.append(f"  judged with: {options(self.settings.convention)}")
        if self.baselined:
            lines.append(f"  new since the baseline: {len(self.faults) or 'none'}")
        if self.cause:
            lines.append(f"  diagnosis: {self.cause.text}")
            if self.cause.convention:
                lines.append(f"  every number is right with: {options(self.convention)}")
        elif self.faults:
            lines.append("  diagnosis: no known cause explains every output")
        for kind, finding in self.smallest.items():
            lines += _shown(f"smallest {kind} case", finding)
        worst, first = self.worst, self.counterexample
        details = self.verdict != "other convention"
        if details and worst and first and abs(worst.error or 0) > 2 * abs(first.error or 0):
            lines += _shown("largest error", worst)
        lines += [f"  {note}" for note in self._notes()]
        if details and self.apart:
            lines.append(f"  beyond the ordinary region: {_counts(self._tally(False))}")
            lines += _shown("such as", self.apart[0])
        for finding in self._listed() if every_fault else ():
            lines += _shown(finding.kind + ("" if finding.ordinary else ", apart"), finding)
        return "\n".join([*lines, "", "A test to paste:", "", self.test])

    def _notes(self) -> Sequence[str]:
        notes = list(self.notes)
        if "unsafe" in self.smallest and not self.safe_side and self.quantity != "select":
            notes.append(
                "It has no safe side, so any mismatch is unsafe; "
                "--safe-side (in Python, safe_side=) gives it one."
            )
        if self.diagnosis == "clamping: the output is kept at most 1":
            notes.append(
                "If 1 is a valid bound anyway, check it against a formula with min(1, ...)."
            )
        if any(f.kind == "skipped" and f.ordinary for f in self.findings):
            notes.append(
                "Cases were skipped after too many crashes or hangs; "
                "try n=1..10000 (in Python, ranges={'n': (1, 10000)})."
            )
        return notes


def _counts(tally: Mapping[str, str]) -> str:
    words = {"noise": "within rounding noise"}
    return ", ".join(f"{count} {words.get(kind, kind)}" for kind, count in tally.items())


def options(convention: Mapping[str, str]) -> str:
    flags = " ".join(f"--convention {quote(f'{name}={x}')}" for name, x in convention.items())
    return f"{flags} (in Python, convention={dict(convention)})"


def _shown(title: str, finding: Finding) -> list[str]:
    inputs = " ".join(f"{name}={x!r}" for name, x in finding.inputs.items())
    if isinstance(finding.got, Failure):
        said = finding.got.message
    elif finding.error is None:
        said = f"got {finding.got!r}, which is no index"
    elif finding.is_choice:
        said = f"got {finding.got!r}, whose score is {finding.error:.3g} too high, relative"
    else:
        said = f"got {finding.got!r}, relative error {finding.error:+.3g}"
    return [f"  {title}: {inputs}", f"    expected {finding.expected!r}; {said}"]
