"""Sentences put to Coq. A goal is replayed once Coq has accepted it and listed its axioms."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from exact.audit.coq.axioms import check_axioms
from exact.audit.coq.outcome import Outcome
from exact.audit.coq.programs import Ended, Exhausted, Programs, Rejected, Session
from exact.audit.coq.sentences import Sentence, in_order

_WORTH_A_PROCESS = 300_000
"""Characters that take about as long to check as it takes to load the theory and list axioms."""


class Checked(NamedTuple):
    outcomes: dict[Sentence, Outcome]
    axioms: set[str]


def failed(error: Rejected | Exhausted, where: str = "") -> Outcome:
    return Outcome("rejected" if isinstance(error, Rejected) else "unfinished", f"{where}{error}")


def shares(goals: Sequence[Sentence], most: int) -> list[list[Sentence]]:
    """Runs of about equal length. Neighbours stay together, since they share most lemmas."""
    seen: set[Sentence] = set()
    length, starts = 0, []
    for goal in goals:
        starts.append(length)
        seen.update(new := list(in_order([goal], seen)))
        length += sum(len(sentence.statement) + len(sentence.proof) for sentence in new)
    count = min(most, 1 + length // _WORTH_A_PROCESS)
    runs: dict[int, list[Sentence]] = {}
    for goal, start in zip(goals, starts, strict=True):
        runs.setdefault(start * count // length, []).append(goal)
    return list(runs.values())


class Checker(NamedTuple):
    programs: Programs
    theory: Path
    preamble: Sequence[str]
    timeout: float
    advance: Callable[[Sentence], None]

    def check(self, goals: Sequence[Sentence]) -> Checked:
        failures: dict[Sentence, Outcome] = {}
        try:
            while (axioms := self._attempt(goals, failures)) is None:
                pass
        except (Rejected, Exhausted) as error:
            return Checked({goal: failures.get(goal, failed(error)) for goal in goals}, set())
        return Checked({goal: failures.get(goal, Outcome("replayed")) for goal in goals}, axioms)

    def _attempt(
        self, goals: Sequence[Sentence], failures: dict[Sentence, Outcome]
    ) -> set[str] | None:
        """The axioms of the goals that did not fail, or None if a sentence ended the process."""
        with self.programs.session(self.theory) as coq:
            for line in self.preamble:
                coq.ask(line)
            accepted: set[Sentence] = set()
            for goal in goals:
                if goal not in failures and not self._prove(coq, goal, accepted, failures):
                    return None
                self.advance(goal)
            return check_axioms(coq, [goal.name for goal in goals if goal not in failures])

    def _prove(
        self,
        coq: Session,
        goal: Sentence,
        accepted: set[Sentence],
        failures: dict[Sentence, Outcome],
    ) -> bool:
        """Returns whether the process is still there."""
        for sentence in in_order([goal], accepted):
            if sentence in failures:
                failures[goal] = failures[sentence]
                break
            try:
                coq.define(sentence.name, str(sentence), self.timeout)
            except (Rejected, Exhausted) as error:
                failures[goal] = failures[sentence] = failed(error, f"{sentence.name}: ")
                return not isinstance(error, Ended)
            accepted.add(sentence)
        return True
