"""Saved evidence checked again by the kernel alone. No search code is imported."""

import pickle
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple

from exact.audit import grading
from exact.audit.evidence.saved import SavedStep, SavedTheorem, loads
from exact.audit.explain.outcomes import in_words
from exact.base import arguments, limits
from exact.base.errors import ExactError, InputError, LimitError
from exact.base.files import Location, read_text
from exact.base.processes import ChildEnded, ChildTimeout, python_child
from exact.base.text import brief, printable
from exact.kernel.certificate import Denial
from exact.kernel.models import Model
from exact.syntax.blocks import BLOCKS
from exact.terms.sorts import parts
from exact.terms.term import subterms


class Rechecked(NamedTuple):
    theorem: SavedTheorem
    objections: list[str | None]
    """For each step, why the kernel rejects its evidence, or None."""
    is_trusting: bool
    """Whether a proof rests on a step that is taken on trust."""
    can_be_met: bool
    """Whether the file has a point that the kernel finds to meet the assumptions."""

    @property
    def verdict(self) -> grading.Verdict | None:
        """None if any evidence is rejected."""
        if any(self.objections):
            return None
        verdict = grading.overall(step.verdict for step in self.theorem.steps)
        return "given" if verdict == "proved" and self.is_trusting else verdict

    @property
    def status(self) -> int:
        if self.verdict is None:
            return grading.FAILED
        # Versions 1 and 2 had no place for such a point, and keep the status that they had.
        is_met = self.can_be_met or self.theorem.version < 3
        founded = is_met if self.verdict == "proved" else not self.theorem.given
        return grading.status(self.verdict, self.theorem.counterexample, founded=founded)

    def shown(self) -> "Shown":
        heading = f"{BLOCKS[self.theorem.counterexample]} {self.theorem.name}"
        rejected = sum(map(bool, self.objections))
        return Shown(heading, self.verdict, self.status, list(self.lines()), rejected)

    def lines(self) -> Iterator[str]:
        """The statements, printed from the very terms that the kernel was given."""
        steps = self.theorem.steps
        assumptions = steps[0].problem.assumptions
        statements = *assumptions, *(step.problem.claim for step in steps)
        types: dict[tuple[str, str], dict[str, None]] = {}
        for node in subterms(*statements):
            if node.op in ("var", "at") and node.sort != "outcome":
                *takes, result = map(str, parts((node.function or node).sort))
                places = [sort for sort in takes if sort != "outcome"]
                word = "let" if places == takes else "random"
                kind = f"{', '.join(places)} -> {result}" if places else result
                types.setdefault((word, kind), {})[node.value] = None
        for (word, kind), names in sorted(types.items(), key=lambda item: "->" in item[0][1]):
            yield f"{word} {', '.join(names)} : {kind}"
        for place, statement in enumerate(assumptions):
            word = "given" if place in self.theorem.given else "assume"
            yield f"{word} ({place + 1}) {statement}"
        for step, objection in zip(steps, self.objections, strict=True):
            usable = ", ".join(f"({place + 1})" for place in step.problem.usable) or "nothing"
            restricted = len(set(step.problem.usable)) < len(assumptions)
            by = f" by {usable}" if restricted and step.verdict != "given" else ""
            verdict = "rejected" if objection else step.verdict
            yield f"line {step.line}: {verdict}: {step.problem.claim}{by}"
            if objection:
                yield f"  {objection}"
            else:
                # Names inside the evidence are arbitrary, and must not forge a line of output.
                yield from (f"  {printable(line, '?')}" for line in _evidence(step))
        if self.verdict == "proved" and not self.can_be_met:
            yield "note: the file does not show that the assumptions can be met"


def _evidence(step: SavedStep) -> Iterator[str]:
    if isinstance(point := step.evidence, Denial):
        yield "its opposite is proved, and this point meets the assumptions"
        point = point.point
    if isinstance(point, Mapping):
        values = ", ".join(f"{name} = {brief(point[name])}" for name in point)
        yield from in_words(Model(step.problem, point)) or [f"at {values}"] * bool(values)


def recheck(path: Location) -> list[Rechecked]:
    """Raises `InputError` if the file is malformed."""
    return _rechecked(read_text(path, limits.SAVED_BYTES), str(path))


class Shown(NamedTuple):
    """A rechecked block as plain data."""

    heading: str
    verdict: grading.Verdict | None
    status: int
    lines: list[str]
    rejected: int


def recheck_within(path: Location, seconds: float | None = None) -> list[Shown]:
    """Recheck in a child process, which is stopped after `seconds`, or a time for the file's size.

    The kernel limits each inference and each point, but a small file can hold many hard ones.
    """
    text = read_text(path, limits.SAVED_BYTES)
    if seconds is None:
        seconds = limits.RECHECK_SECONDS + len(text) / limits.RECHECK_BYTES_A_SECOND
    with python_child(serve) as child:
        child.send(pickle.dumps((text, str(path))), last=True)
        try:
            size = int.from_bytes(child.read(8, arguments.seconds(seconds)))
            reply: list[Shown] | InputError = pickle.loads(child.read(size))
        except ChildTimeout:
            fault = f"it was not checked within {seconds:.3g} seconds: allow more with --timeout"
            raise LimitError(f"{path}: {fault}") from None
        except ChildEnded as error:
            raise LimitError(f"{path}: it could not be checked: {error}") from None
    if isinstance(reply, InputError):
        raise reply
    return reply


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """The child of `recheck_within`."""
    try:
        data = pickle.dumps([result.shown() for result in _rechecked(*pickle.load(requests))])
    except InputError as error:
        data = pickle.dumps(error)
    replies.write(len(data).to_bytes(8) + data)
    replies.flush()


def _rechecked(text: str, name: str) -> list[Rechecked]:
    return [*map(_block, loads(text, name))]


def _block(theorem: SavedTheorem) -> Rechecked:
    objections, used = list[str | None](), set[int]()
    for step in theorem.steps:
        try:
            used.update(grading.confirm(step.problem, step.verdict, step.evidence)[0])
            objections.append(None)
        except ExactError as error:
            reason = printable(brief(error, 200), "?")
            objections.append(f"saved as {step.verdict}, but {reason}")
    can_be_met = grading.is_instance(theorem.steps[0].problem.assumptions, theorem.instance)
    return Rechecked(theorem, objections, not used.isdisjoint(theorem.given), can_be_met)
