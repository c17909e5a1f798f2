"""A Python function as a target. It runs in a child process, served by `runner.py`."""

import json
import os
import sys
import time
from collections.abc import Callable, Collection, Sequence
from typing import Any

from exact.base.errors import InputError, suggestion
from exact.base.text import brief, quoted
from exact.oracle.targets import runner
from exact.oracle.targets.base import (
    LOSSES,
    SKIPPED,
    Calling,
    Case,
    Failure,
    Outcome,
    Target,
    as_outcome,
)
from exact.oracle.targets.child import Child, Stopped

_IMPORT_SECONDS = 60
_AHEAD = 256

_Call = tuple[dict[str, Any], int | None]
"""The arguments, and how many cases they stand for if they are gathered into arrays."""


class Function(Target):
    """A callable, or "MODULE:NAME" or "FILE.py:NAME", which `interpreter` imports if given."""

    def __init__(
        self,
        function: Callable[..., Any] | str,
        calling: Calling | None = None,
        interpreter: str | None = None,
    ) -> None:
        super().__init__(calling or Calling())
        self.function, self.interpreter = function, interpreter
        self._child: Child | None = None
        self._program: Sequence[str] | Callable[[], None]
        if isinstance(function, str):
            if not all(function.rpartition(":")):
                raise InputError(f"expected MODULE:NAME or FILE.py:NAME, found {brief(function)}")
            self.label = function
            self._program = [interpreter or sys.executable, runner.__file__, function]
        elif interpreter:
            raise InputError('with an interpreter, name the function as text: "MODULE:NAME"')
        else:
            self.label = getattr(function, "__name__", None) or quoted(function)
            self._program = lambda: runner.serve(lambda: function)

    def close(self) -> None:
        if self._child:
            self._child.end()
        self._child = None

    def _start(self) -> Child:
        self._child = Child(self._program)
        try:
            line = self._child.read(time.monotonic() + max(_IMPORT_SECONDS, self.calling.timeout))
            # A start-up script of the environment may print before the runner takes over.
            while not line.startswith('{"'):
                line = self._child.read(time.monotonic() + 1)
            self._greeting = greeting = json.loads(line)
        except Stopped as stop:
            greeting = {"error": f"its interpreter {stop.failure.message}"}
        if name := greeting.get("missing"):
            greeting = {"error": f"there is no {name}{suggestion(name, greeting['known'])}"}
        if error := greeting.get("error"):
            elsewhere = error.startswith("ModuleNotFound") and not self.interpreter
            hint = "; if it is in another environment, use --interpreter (in Python, interpreter=)"
            raise InputError(f"{self.label} cannot be loaded: {error}{hint if elsewhere else ''}")
        return self._child

    def _signature(self) -> tuple[Collection[str] | None, Sequence[str]]:
        if not self._child:
            self._start()
        named, given = self._greeting["named"], [*self.calling.names, *self.calling.fixed]
        places = sorted(int(name) for name in given if name.isdecimal())
        if places != list(range(len(places))):
            raise InputError("positions are numbered from 0, without a gap")
        for name in given:
            if not (name in named or name.isdecimal() or self._greeting["open"]):
                hint = suggestion(name, named) or f"; it has {', '.join(named) or 'none'}"
                raise InputError(f"{self.label} has no parameter {brief(name)}{hint}")
        placed = self._greeting["positional"][: len(places)]
        needed = [name for name in self._greeting["needed"] if name not in placed]
        silent = self._greeting["open"] and not named and not places
        return None if silent else [name for name in named if name not in placed], needed

    def ask(self, cases: Sequence[Case]) -> list[Outcome]:
        if not cases:
            return []
        calling, rows = self.calling, [self._arguments(case) for case in cases]
        arrays = [t for t, o in self.keywords.items() if calling.vectorised or o in calling.arrays]
        gathered = [name for name in arrays if not isinstance(rows[0][name], list | tuple)]
        if calling.vectorised and len(gathered) < len(arrays):
            # One call has one list of candidates or observations, so its other arguments are plain.
            arrays, gathered = [name for name in arrays if name not in gathered], []
        groups: dict[object, list[int]] = {}
        for at, row in enumerate(rows):
            shared = (
                repr([x for name, x in row.items() if name not in gathered]) if gathered else at
            )
            groups.setdefault(shared, []).append(at)

        def call(group: list[int]) -> _Call:
            arguments = {**calling.fixed, **rows[group[0]]}
            for name in gathered:
                arguments[name] = [rows[at][name] for at in group]
            return arguments, len(group) if gathered else None

        outcomes: dict[int, Outcome] = {}
        waiting = list(groups.values())
        while waiting:
            batch = waiting[:_AHEAD]
            replies = self._exchange([*map(call, batch)], arrays)
            del waiting[: len(replies)]
            for group, reply in zip(batch, replies, strict=False):
                if not isinstance(reply, Failure):
                    outcomes.update(zip(group, reply, strict=True))
                elif len(group) == 1 or reply is SKIPPED:
                    outcomes.update(dict.fromkeys(group, reply))
                else:
                    waiting += [group[: len(group) // 2], group[len(group) // 2 :]]
        return [outcomes[at] for at in range(len(cases))]

    def _exchange(self, calls: list[_Call], arrays: list[str]) -> list[list[Outcome] | Failure]:
        """The replies, up to and including the first call that loses the process."""
        if self._losses >= LOSSES:
            return [SKIPPED] * len(calls)
        child = self._child or self._start()
        # A line is read in the time allowed to its first call, so calls with lists go one a line.
        long = any(isinstance(x, list | tuple) for x in calls[0][0].values())
        shared = {"arrays": arrays, "pick": self.calling.pick}
        lines = [[call] for call in calls] if long else [calls]
        child.send([json.dumps({**shared, "calls": line}) for line in lines])
        replies: list[list[Outcome] | Failure] = []
        for _ in calls:
            start = time.monotonic()
            try:
                line = child.read(start + self._patience())
            except Stopped as stop:
                self.close()
                return [*replies, self._lost(stop.failure)]
            self._slowest = max(self._slowest, time.monotonic() - start)
            if not line.startswith("{"):
                replies.append([as_outcome(float(line))])
            elif "error" in (reply := json.loads(line)):
                replies.append(Failure("exception", f"raised {reply['error']}"))
            else:
                replies.append([_outcome(result) for result in reply["results"]])
        return replies


def _outcome(result: object) -> Outcome:
    if not isinstance(result, str):
        return as_outcome(result)
    hint = "; --pick (in Python, pick=) chooses one element" if "," in result else ""
    return Failure("answer", f"returned {brief(result)}, which is not a number{hint}")


def as_target(target: Target | Callable[..., Any] | str, **calling: Any) -> Target:
    """A target as it is, or a `Function`. The keywords are `interpreter` and those of `Calling`."""
    known = ["interpreter", *Calling.__dataclass_fields__]
    for name in calling:
        if name not in known:
            raise InputError(f"there is no option {name}{suggestion(name, known)}")
    if isinstance(target, Target):
        if calling:
            raise InputError(f"give {min(calling)} to the target when you make it")
        return target
    if not (callable(target) or isinstance(target, str)):
        raise InputError(f'needed a function or "MODULE:NAME", got {quoted(target)}')
    interpreter = calling.pop("interpreter", None)
    if not isinstance(interpreter, str | os.PathLike | None):
        raise InputError(f"interpreter is the path of a Python, not {quoted(interpreter)}")
    return Function(target, Calling(**calling), os.fspath(interpreter or "") or None)
