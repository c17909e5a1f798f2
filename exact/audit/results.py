"""What an audit found, as Python values and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from exact.audit import verdicts
from exact.audit.causes import CAUSES
from exact.audit.saved import SavedStep, SavedTheorem, dumps
from exact.audit.theorems import Step, Theorem
from exact.audit.verdicts import Evidence, Verdict
from exact.audit.workers import unpack
from exact.base.files import Location, write_text
from exact.base.showing import ShownAsHtml, ShownAsPage
from exact.syntax.blocks import Assumption
from exact.terms.domain import Condition
from exact.terms.term import Term


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A verdict that the kernel has accepted, with what explains it."""

    verdict: Verdict = "unknown"
    seconds: float = 0.0
    packed_evidence: bytes | None = field(default=None, repr=False)
    witness: dict[str, str] | None = None
    values: tuple[str, ...] = ()
    """Both sides, at the witness if there is one; for an undefined step, those of the condition."""
    rests_on: tuple[int, ...] = ()
    """The assumptions that a proved step used, or that clash."""
    theorems: tuple[str, ...] = ()
    """The theorems that a proved step applied."""
    failure: Condition | None = None
    uncited: tuple[int, ...] = ()
    """The assumptions, not cited, with which a refuted step is proved."""
    repair: str | None = None
    """A step like the refuted one that is proved."""
    causes: tuple[str, ...] = ()
    """The mistakes that a refuted or unknown step makes, as keys of `CAUSES`."""
    model: tuple[str, ...] = ()
    """The witness in words, if it has outcomes."""
    probabilities: tuple[tuple[Term, str], ...] = ()
    """Those of the claim, each with its exact value at the witness."""
    denied: bool = False
    """Whether the step is refuted by a proof of its opposite, and so has no witness."""
    open_condition: Term | None = None
    """What an unknown step needs in order to be defined, and was not proved."""
    satisfiable: bool = False
    """Whether a point is known to meet all the assumptions."""
    notes: tuple[str, ...] = ()

    @property
    def evidence(self) -> Evidence:
        """The certificate, the contradiction or the point."""
        evidence: Evidence = unpack(self.packed_evidence) if self.packed_evidence else None
        return evidence


@dataclass(frozen=True, kw_only=True)
class StepResult(Finding):
    step: Step


@dataclass(frozen=True, repr=False)
class TheoremResult(ShownAsHtml):
    """The verdicts of one block. It is true only if the block passed."""

    theorem: Theorem
    steps: tuple[StepResult, ...]
    conclusions: tuple[str, ...]
    """What each proved chain of several links shows."""

    @property
    def name(self) -> str:
        return self.theorem.name

    @property
    def verdict(self) -> Verdict:
        verdict = verdicts.overall(step.verdict for step in self.steps)
        return "given" if verdict == "proved" and self.theorem.given else verdict

    @property
    def status(self) -> int:
        return verdicts.status(self.verdict, self.theorem.counterexample)

    @property
    def witness(self) -> dict[str, str] | None:
        """The point behind the verdict, if it is `refuted` or `undefined`."""
        return next((step.witness for step in self.steps if step.verdict == self.verdict), None)

    @property
    def unused(self) -> list[Assumption]:
        """The assumptions that no step of a proved block needed."""
        used = {place for step in self.steps for place in step.rests_on}
        idle = [a for place, a in enumerate(self.theorem.assumptions) if place not in used]
        return written(idle) if self.verdict == "proved" else []

    @property
    def notes(self) -> list[str]:
        notes = [
            f"line {step.line} goes on from the printed digits, not from the value they round"
            for chain in self.theorem.chains
            for before, step in pairwise(chain)
            if before.problem.claim.op == "~"
        ]
        if self.verdict == "proved" and not any(step.satisfiable for step in self.steps):
            notes.append("no point that meets the assumptions was found, so they may contradict")
        return notes

    def assumptions(self, places: tuple[int, ...]) -> list[Assumption]:
        return [self.theorem.assumptions[place] for place in places]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.theorem.kind,
            "file": self.theorem.source.name,
            "line": str(self.theorem.line),
            "verdict": self.verdict,
            "passed": bool(self),
            "steps": [self._step_json(step) for step in self.steps],
            "conclusions": list(self.conclusions),
            "unused": _listed(self.unused),
            "notes": self.notes,
        }

    def _step_json(self, result: StepResult) -> dict[str, Any]:
        origin = result.step.origin
        rests_on, failure = _listed(self.assumptions(result.rests_on)), result.failure
        details = {
            "source": origin and {"file": origin.file, "line": str(origin.line)},
            "values": list(result.values),
            "clashing" if result.verdict == "vacuous" else "used": rests_on,
            "theorems": list(result.theorems),
            "subterm": failure and self.theorem.spelled(failure.subterm),
            "condition": failure and self.theorem.spelled(failure.statement),
            "uncited": _listed(self.assumptions(result.uncited)),
            "repair": result.repair,
            "cause": result.causes and result.causes[0],
            "causes": [{"name": name, "text": CAUSES[name]} for name in result.causes],
            "model": list(result.model),
            "probabilities": {self.theorem.spelled(p): exact for p, exact in result.probabilities},
            "denied": result.denied,
            "open_condition": result.open_condition and self.theorem.spelled(result.open_condition),
            "notes": list(result.notes),
        }
        return {
            "line": str(result.step.line),
            "claim": result.step.text,
            "verdict": result.verdict,
            "witness": result.witness,
            "seconds": f"{result.seconds:.6f}",
        } | {key: detail for key, detail in details.items() if detail}

    def __bool__(self) -> bool:
        return self.status == verdicts.PASSED

    def __str__(self) -> str:
        from exact.audit.report import describe

        return describe(self)

    def __repr__(self) -> str:
        return f"<{self.theorem.kind} {self.name}: {self.verdict}>"


def written(assumptions: list[Assumption]) -> list[Assumption]:
    """Without those that a `random` declaration brings with it."""
    return [a for a in assumptions if a.kind != "random"]


def _listed(assumptions: list[Assumption]) -> list[dict[str, str | None]]:
    return [{"line": str(a.line), "label": a.label, "text": a.text} for a in assumptions]


@dataclass(frozen=True)
class Audit(ShownAsPage):
    """The blocks of an audit, in the order of their files. It is true only if all passed."""

    theorems: tuple[TheoremResult, ...]

    @property
    def status(self) -> int:
        """0 if every block passed, 1 if any failed, and 3 if some are only undecided."""
        return verdicts.worst(theorem.status for theorem in self)

    def to_json(self) -> dict[str, Any]:
        return {"theorems": [theorem.to_json() for theorem in self]}

    def save(self, path: Location) -> None:
        """Write the statements and their evidence, for `exact recheck`."""
        saved = [
            SavedTheorem(
                block.name,
                block.theorem.counterexample,
                [
                    SavedStep(s.step.line, s.step.problem, s.verdict, s.evidence)
                    for s in block.steps
                ],
            )
            for block in self
        ]
        write_text(path, dumps(saved))

    def __iter__(self) -> Iterator[TheoremResult]:
        return iter(self.theorems)

    def __getitem__(self, name: str) -> TheoremResult:
        """The last block of this name."""
        return {theorem.name: theorem for theorem in self}[name]

    def __bool__(self) -> bool:
        return self.status == verdicts.PASSED

    def __str__(self) -> str:
        from exact.audit.report import summary

        return "\n\n".join([*map(str, self), summary(self)])
