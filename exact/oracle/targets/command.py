"""A program as a target: it reads one JSON object a line and answers one number a line.

Nothing ties an answer to its question but their order, so a batch counts only if the numbers of
lines agree. Any other is split, until the case that is to blame stands alone.
"""

import json
import os
import re
import shlex
import time
from collections.abc import Sequence
from itertools import chain

from exact.base.errors import InputError
from exact.base.processes import Child, ChildEnded, ChildTimeout
from exact.base.text import brief
from exact.oracle.targets.function_server import flatten
from exact.oracle.targets.target import (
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

_LINGER = 0.5

_Answer = list[Outcome]
"""The numbers of one line."""


class Command(Target):
    """A command line. Text is split as a shell would split it, but no shell runs."""

    def __init__(self, command: str | Sequence[str], calling: Calling | None = None) -> None:
        super().__init__(calling or Calling())
        if isinstance(command, str) and os.name == "nt":
            command = command.replace("\\", "\\\\")  # there it separates folders
        try:
            self.words = shlex.split(command) if isinstance(command, str) else [*map(str, command)]
        except ValueError as error:
            raise InputError(f"the command cannot be split into words: {error}") from None
        if not self.words:
            raise InputError("the command is empty")
        if self.calling.arrays or self.calling.vectorised:
            raise InputError("only a Python function takes arrays")
        self.label = shlex.join(self.words)
        self._converses = True

    def ask(self, cases: Sequence[Case]) -> list[Outcome]:
        lines = [json.dumps(self._arguments(case)) + "\n" for case in cases]
        if len(lines) == 1 and (quick := self._converse(lines[0])):
            return quick
        found: list[_Answer] = []
        sizes = [len(lines)] if lines else []
        while sizes and self._losses < LOSSES:
            size = sizes.pop()
            answers, stop = self._run(lines[len(found) :][:size])
            numbers = [*filter(_is_numeric, answers)]
            if len(numbers) == size:
                found += numbers
            elif len(answers) == size and stop is None:
                found += answers
            elif size == 1:
                silent = Failure("answer", f"printed {len(numbers)} answers for one line of input")
                found.append([self._lost(stop or silent)] * self.width)
            else:
                # A program that buffers its output may have gone further than it shows.
                done = len(numbers) if stop and len(numbers) < size else size // 2
                rest = size - done - 1
                later = [rest] if done else [rest - rest // 2, rest // 2]
                sizes += filter(None, [*later, 1, done])
                self._hung |= stop is not None and stop.kind == "hang"
        skipped = [SKIPPED] * ((len(lines) - len(found)) * self.width)
        return [*chain.from_iterable(found), *skipped]

    def _run(self, lines: list[str]) -> tuple[list[_Answer], Failure | None]:
        """All that one process answers, and how it ended if that was badly."""
        child = self._start(self.words)
        child.send("".join(lines).encode(), last=True)
        answers: list[_Answer] = []
        since, numbers = time.monotonic(), 0
        deadline = since + self._patience()
        try:
            while numbers <= len(lines) and len(answers) < 100 * len(lines):
                arrived = [self._read(x) for x in _lines(child, deadline) if x.strip()]
                answers += arrived
                if new := sum(map(_is_numeric, arrived)):
                    self._answered(since)
                    since, numbers = time.monotonic(), numbers + new
                    deadline = since + (self._patience() if numbers < len(lines) else _LINGER)
            return answers, Failure("answer", "printed far more lines than it was sent")
        except (ChildEnded, ChildTimeout):
            return answers, None if child.status == 0 else self._stopped(child)
        finally:
            self.close()

    def _converse(self, line: str) -> _Answer | None:
        """One answer from a process that is kept, for as long as the program answers that way."""
        if not self._converses or self._warm_up is None:
            return None
        child = self._child or self._start(self.words)
        child.send(line.encode())
        try:
            answers = [*map(self._read, child.readlines(3 * self._warm_up + 0.25))]
            if len(answers) == 1 and _is_numeric(answers[0]):
                return answers[0]
        except (ChildEnded, ChildTimeout):
            self._converses = child.status is not None
        self.close()
        return None

    def _read(self, data: bytes) -> _Answer:
        """Several numbers may be a JSON array, or stand between spaces or commas."""
        line, wanted = data.decode(errors="replace").strip(), f"is not {self.width} numbers"
        if (pick := self.calling.pick) is not None:
            try:
                picked = flatten(json.loads(line)[pick], list(self.shape))
                return [*map(as_outcome, picked)]
            except (ValueError, LookupError, TypeError, RecursionError):
                wanted = f"has no element {pick}" + f" of {self.width} numbers" * bool(self.shape)
        elif not self.shape:
            return [read_outcome(line)]
        elif len(words := re.findall(r"[^][,\s]+", line)) == self.width:
            return [*map(read_outcome, words)]
        return [Failure("answer", f"answered {brief(line)!r}, which {wanted}")] * self.width


def _lines(child: Child, deadline: float) -> list[bytes]:
    """The lines that have arrived. The very last needs no line break."""
    if (seconds := deadline - time.monotonic()) < -_LINGER:
        raise ChildTimeout("it prints, but no answer")
    try:
        return child.readlines(seconds)
    except ChildEnded:
        if rest := child.read_to_end():
            return [rest]
        raise


def _is_numeric(answer: _Answer) -> bool:
    """NaN counts: it is an answer, and no stray print."""
    return not any(isinstance(x, Failure) and x.kind == "answer" for x in answer)
