"""What an audit found, as Python values and as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from exact.audit import grading
from exact.audit.evidence.saved import SavedStep, SavedTheorem, dumps
from exact.audit.explain.causes import CAUSES
from exact.audit.explain.outcomes import named_values
from exact.audit.grading import Evidence, Verdict
from exact.audit.theorems import Step, Theorem
from exact.base.files import Location, write_text
from exact.base.showing import ShownAsHtml, ShownAsPage, ShownAsReport
from exact.kernel.certificate import Denial
from exact.kernel.witness import Point
from exact.syntax.blocks import Assumption, Origin
from exact.terms.domain import Condition
from exact.terms.term import Term

MAY_CONTRADICT = (
    "no point that meets the assumptions was found. They may contradict each other, and then "
    "anything follows from them: check them, or leave out those that are not needed"
)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A verdict that the kernel has accepted, with what explains it."""

    verdict: Verdict = "unknown"
    seconds: float = 0.0
    evidence: Evidence = field(default=None, repr=False)
    """The certificate, the contradiction or the point."""
    values: tuple[str, ...] = ()
    """Both sides, at the witness if there is one; for an undefined step, those of the condition."""
    rests_on: tuple[int, ...] = ()
    """The assumptions that a proved step used, or that clash."""
    theorems: tuple[str, ...] = ()
    """The theorems that a proved step applied."""
    built_on: tuple[Step, ...] = field(default=(), repr=False)
    """The earlier steps that it used."""
    says_nothing: Term | None = None
    """For a proved bound on a probability, what makes it true of every event."""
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
    stopped: Literal["time", "methods"] | None = None
    """What ran out in the search for an unknown step."""
    open_goal: Term | None = None
    """The smallest part of an unknown step that stayed unproved, if that is not the whole."""
    doubts: tuple[str, ...] = ()
    """Why the point at which an unknown step fails may be no counterexample to what is meant."""
    open_condition: Term | None = None
    """What an unknown step needs in order to be defined, and was not proved."""
    offered_instance: Point | None = field(default=None, repr=False)
    """Unchecked: a point that the search says meets all the assumptions."""
    notes: tuple[str, ...] = ()

    @property
    def point(self) -> Point | None:
        return self.evidence if isinstance(self.evidence, Mapping) else None

    @property
    def witness(self) -> dict[str, str] | None:
        """The point as text."""
        return None if self.point is None else named_values(self.point)

    @property
    def denied(self) -> bool:
        """Whether a proof of its opposite stands against the step, which then has no witness."""
        return isinstance(self.evidence, Denial)


@dataclass(frozen=True, kw_only=True)
class StepResult(Decision):
    step: Step


@dataclass(frozen=True, repr=False)
class TheoremResult(ShownAsReport, ShownAsHtml):
    """The verdicts of one block. It is true only if the block passed."""

    theorem: Theorem
    steps: tuple[StepResult, ...]
    conclusions: tuple[str, ...]
    """What each proved chain of several links shows."""
    instance: Point | None = None
    """A point that meets the assumptions, which the kernel has checked."""

    @property
    def name(self) -> str:
        return self.theorem.name

    @property
    def verdict(self) -> Verdict:
        verdict = grading.overall(step.verdict for step in self.steps)
        return "given" if verdict == "proved" and self.given else verdict

    @property
    def status(self) -> int:
        proved = self.verdict == "proved"
        founded = self.instance is not None if proved else not self.theorem.given
        return grading.status(self.verdict, self.theorem.counterexample, founded=founded)

    @property
    def given(self) -> list[tuple[Assumption, list[StepResult]]]:
        """Each step that the block takes on trust, with the proved steps that rest on it.

        One that comes with a cited theorem counts only if something rests on it.
        """
        found = (
            (assumption, [step for step in self.steps if place in step.rests_on])
            for place, assumption in enumerate(self.theorem.assumptions)
            if assumption.kind == "given"
        )
        trusted = [(given, users) for given, users in found if users or not given.theorem]
        return [] if self.theorem.is_placeholder else trusted

    @property
    def witness(self) -> dict[str, str] | None:
        """The point behind the verdict, if it is `refuted` or `undefined`."""
        return next((step.witness for step in self.steps if step.verdict == self.verdict), None)

    @property
    def unused(self) -> list[Assumption]:
        """The assumptions that no step of a proved block needed."""
        used = {place for step in self.steps for place in step.rests_on}
        idle = [a for place, a in enumerate(self.theorem.assumptions) if place not in used]
        idle = [assumption for assumption in idle if not assumption.theorem]
        return written(idle) if self.verdict == "proved" else []

    @property
    def notes(self) -> list[str]:
        if self.theorem.is_placeholder:
            return [f"the statement was not read in full: {x.text}" for x in self.theorem.unread]
        guessed = [
            f"guessed{f' from {origin.name}' if origin else ''}: {text}"
            for text, origin in self.theorem.guesses
        ]
        return [MAY_CONTRADICT] * (self.verdict == "proved" and self.instance is None) + guessed

    def assumptions(self, places: tuple[int, ...]) -> list[Assumption]:
        return [self.theorem.assumptions[place] for place in places]

    def to_json(self) -> dict[str, Any]:
        from_paper = {"title": self.theorem.title, "source": _source(self.theorem.origin)}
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
            "given": [_given_json(*pair) for pair in self.given],
            "notes": self.notes,
        } | {key: detail for key, detail in from_paper.items() if detail}

    def _step_json(self, result: StepResult) -> dict[str, Any]:
        rests_on, failure = _listed(self.assumptions(result.rests_on)), result.failure
        details = {
            "source": _source(result.step.origin),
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
            "label": result.step.label,
            "built_on": [str(step.line) for step in result.built_on],
            "says_nothing": result.says_nothing and self.theorem.spelled(result.says_nothing),
            "stopped": result.stopped,
            "open_goal": result.open_goal and self.theorem.spelled(result.open_goal),
            "doubts": list(result.doubts),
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
        return self.status == grading.PASSED

    def __repr__(self) -> str:
        return f"<{self.theorem.kind} {self.name}: {self.verdict}>"


def written(assumptions: list[Assumption]) -> list[Assumption]:
    """Without those that a `random` declaration brings with it."""
    return [a for a in assumptions if a.kind != "random"]


def _source(origin: Origin | None) -> dict[str, str] | None:
    return {"file": origin.file, "line": str(origin.line)} if origin else None


def _given_json(given: Assumption, users: list[StepResult]) -> dict[str, Any]:
    details = {"source": _source(given.origin), "theorem": given.theorem}
    lines = {"used_by": [str(found.step.line) for found in users]}
    return _listed([given])[0] | lines | {key: x for key, x in details.items() if x}


def _listed(assumptions: list[Assumption]) -> list[dict[str, str | None]]:
    return [{"line": str(a.line), "label": a.label, "text": a.text} for a in assumptions]


def _saved(block: TheoremResult) -> Iterator[SavedTheorem]:
    """The step that an assumption is defined has assumptions of its own, so it is saved apart."""
    theorem = block.theorem
    for assumptions, results in groupby(block.steps, lambda x: x.step.problem.assumptions):
        steps = [
            SavedStep(x.step.line, x.step.problem, x.verdict, None if x.doubts else x.evidence)
            for x in results
        ]
        saved = SavedTheorem(theorem.name, theorem.counterexample, steps)
        if assumptions is theorem.steps[0].problem.assumptions:
            given = tuple(i for i, a in enumerate(theorem.assumptions) if a.kind == "given")
            saved = saved._replace(given=given, instance=block.instance)
        yield saved


@dataclass(frozen=True)
class Audit(ShownAsReport, ShownAsPage):
    """The blocks of an audit, in the order of their files. It is true only if all passed."""

    theorems: tuple[TheoremResult, ...]

    @property
    def status(self) -> int:
        """0 if every block passed, 1 if any failed, and 3 if some are only undecided."""
        return grading.worst(theorem.status for theorem in self)

    def to_json(self) -> dict[str, Any]:
        partial = {x.theorem.title or x.name for x in self if x.theorem.is_placeholder}
        marks = {title: {"read_in_full": False} for title in partial}
        return {"theorems": [x.to_json() | marks.get(x.theorem.title or x.name, {}) for x in self]}

    def save(self, path: Location) -> None:
        """Write the statements and their evidence, for `exact recheck`."""
        write_text(path, dumps(part for block in self for part in _saved(block)))

    def __iter__(self) -> Iterator[TheoremResult]:
        return iter(self.theorems)

    def __getitem__(self, name: str) -> TheoremResult:
        """The last block of this name."""
        return {theorem.name: theorem for theorem in self}[name]

    def __bool__(self) -> bool:
        return self.status == grading.PASSED
