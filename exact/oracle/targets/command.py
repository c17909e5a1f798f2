"""A program as a target: it reads one JSON object a line and answers one number a line.

Nothing ties an answer to its question but their order, so a batch counts only if the numbers of
lines agree. Any other is split, until the case that is to blame stands alone.
"""

import json
import shlex
import time
from collections.abc import Sequence

from exact.base.errors import InputError
from exact.base.text import brief
from exact.oracle.targets.base import (
    LOSSES,
    SKIPPED,
    Calling,
    Case,
    Failure,
    Outcome,
    Target,
    as_outcome,
    read_outcome,
)
from exact.oracle.targets.child import Child, Stopped

_START_SECONDS = 10
_LINGER = 0.5


class Command(Target):
    """A command line. Text is split as a shell would split it, but no shell runs."""

    def __init__(self, command: str | Sequence[str], calling: Calling | None = None) -> None:
        super().__init__(calling or Calling())
        try:
            self.words = shlex.split(command) if isinstance(command, str) else [*map(str, command)]
        except ValueError as error:
            raise InputError(f"the command cannot be split into words: {error}") from None
        if not self.words:
            raise InputError("the command is empty")
        if self.calling.arrays or self.calling.vectorised:
            raise InputError("only a Python function takes arrays")
        self.label = shlex.join(self.words)
        self._child: Child | None = None
        self._start_up: float | None = None
        self._converses = True

    def close(self) -> None:
        if self._child:
            self._child.end()
        self._child = None

    def ask(self, cases: Sequence[Case]) -> list[Outcome]:
        lines = [json.dumps({**self.calling.fixed, **self._arguments(case)}) for case in cases]
        if len(lines) == 1 and (quick := self._converse(lines[0])) is not None:
            return [quick]
        outcomes: list[Outcome] = []
        sizes = [len(lines)] if lines else []
        while sizes and self._losses < LOSSES:
            size = sizes.pop()
            answers, stop = self._run(lines[len(outcomes) :][:size])
            numbers = [x for x in answers if not (isinstance(x, Failure) and x.kind == "answer")]
            if len(numbers) == size:
                outcomes += numbers
            elif len(answers) == size and stop is None:
                outcomes += answers
            elif size == 1:
                silent = Failure("answer", f"printed {len(numbers)} numbers for one line of input")
                outcomes.append(self._lost(stop or silent))
            else:
                # A program that buffers its output may have gone further than it shows.
                done = len(numbers) if stop and len(numbers) < size else size // 2
                rest = size - done - 1
                later = [rest] if done else [rest - rest // 2, rest // 2]
                sizes += filter(None, [*later, 1, done])
                self._hung |= stop is not None and stop.kind == "hang"
        return outcomes + [SKIPPED] * (len(lines) - len(outcomes))

    def _run(self, lines: list[str]) -> tuple[list[Outcome], Failure | None]:
        """All that one process answers, and how it ended if that was badly."""
        self.close()
        self._child = child = Child(self.words)
        child.send(lines, last=True)
        answers: list[Outcome] = []
        since, numbers = time.monotonic(), 0
        start_up = _START_SECONDS if self._start_up is None else 3 * self._start_up
        deadline = since + start_up + self._patience()
        try:
            while numbers <= len(lines) and len(answers) < 100 * len(lines):
                if not (line := child.read(deadline)).strip():
                    continue
                answers.append(answer := self._read(line))
                if not (isinstance(answer, Failure) and answer.kind == "answer"):
                    waited, since = time.monotonic() - since, time.monotonic()
                    if numbers:
                        self._slowest = max(self._slowest, waited)
                    else:
                        self._start_up = max(self._start_up or 0, waited)
                    numbers += 1
                    deadline = since + (self._patience() if numbers < len(lines) else _LINGER)
            return answers, Failure("answer", "printed far more lines than it was sent")
        except Stopped as stop:
            if self._start_up is None and stop.failure.kind == "hang":
                self._start_up = 0.1
            return answers, None if child.status == 0 else stop.failure
        finally:
            self.close()

    def _converse(self, line: str) -> Outcome | None:
        """One answer from a process that is kept, for as long as the program answers that way."""
        if not self._converses or self._start_up is None:
            return None
        self._child = self._child or Child(self.words)
        self._child.send([line])
        try:
            answer = self._read(self._child.read(time.monotonic() + 3 * self._start_up + 0.25))
            if not isinstance(answer, Failure) or answer.kind == "nan":
                return answer
        except Stopped as stop:
            self._converses = stop.failure.kind != "hang"
        self.close()
        return None

    def _read(self, line: str) -> Outcome:
        if (pick := self.calling.pick) is None:
            return read_outcome(line)
        try:
            return as_outcome(json.loads(line)[pick])
        except (ValueError, LookupError, TypeError, RecursionError):
            return Failure("answer", f"answered {brief(line)!r}, which has no element {pick}")
