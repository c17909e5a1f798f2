"""A Python function as a target. It runs in a fresh interpreter, in `function_server.py`."""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from exact.base.errors import InputError, suggestion
from exact.base.processes import Child, ChildEnded, ChildTimeout
from exact.base.text import brief, quoted
from exact.oracle.targets import function_server
from exact.oracle.targets.target import (
    LOSSES,
    SKIPPED,
    Calling,
    Case,
    Failure,
    Outcome,
    Signature,
    Target,
    as_outcome,
)

_IMPORT_SECONDS = 60
_AHEAD = 2048

_Call = tuple[dict[str, Any], int | None]
"""The arguments, and how many cases they stand for if they are gathered into arrays."""


class Function(Target):
    """A callable, or "MODULE:NAME" or "FILE.py:NAME", which `interpreter` imports if given.

    With `call`, an expression in our parameters, `function` is the module or file of its names.
    """

    def __init__(
        self,
        function: Callable[..., Any] | str,
        calling: Calling | None = None,
        interpreter: str | None = None,
        call: str | None = None,
    ) -> None:
        super().__init__(calling or Calling())
        self.function, self.interpreter, self.call = function, interpreter, call
        self._loader: tuple[str, Sequence[Any]]
        if not isinstance(call, str | None):
            raise InputError(f"call is a Python expression as text, not {quoted(call)}")
        if not isinstance(function, str):
            if interpreter or call is not None:
                raise InputError("with an interpreter or a call, name the module or file as text")
            from exact.oracle.targets.pickling import pickled

            self.label = getattr(function, "__name__", None) or quoted(function)
            self._loader = "load_pickled", pickled(function, self.label)
        elif call is not None:
            if ":" in function and not function.endswith(".py"):
                raise InputError(f"--call needs a MODULE or FILE.py alone, not {brief(function)}")
            self.label, self._loader = call, ("load_expression", (function, call))
        else:
            source, _, name = function.rpartition(":")
            if not (source and name) or name.endswith(".py"):
                raise InputError(
                    f"expected MODULE:NAME or FILE.py:NAME, found {brief(function)}; "
                    "or give an expression with --call (in Python, call=)"
                )
            self.label, self._loader = function, ("load_named", (source, name))

    def _load(self) -> Child:
        child = self._start([self.interpreter or sys.executable, function_server.__file__])
        child.send(json.dumps(self._loader).encode() + b"\n")
        deadline = time.monotonic() + max(_IMPORT_SECONDS, self.calling.timeout)
        try:
            # A start-up script of the environment may print before the server takes over.
            while not (line := child.readline(deadline - time.monotonic())).startswith(b'{"'):
                pass
            self._greeting = greeting = json.loads(line)
        except (ChildEnded, ChildTimeout):
            greeting = {"error": f"its interpreter {self._stopped(child).message}"}
        if name := greeting.get("missing"):
            greeting = {"error": f"there is no {name}{suggestion(name, greeting['known'])}"}
        if error := greeting.get("error"):
            self.close()
            if callable(self.function):
                error += '; put it in a file and name it as "FILE.py:NAME"'
            elif greeting.get("kind") == "ModuleNotFoundError" and not self.interpreter:
                error += "; if it is in another environment, use --interpreter"
                error += " (in Python, interpreter=)"
            raise InputError(f"{self.label} cannot be loaded: {error}")
        return child

    def _signature(self) -> Signature:
        if not self._child:
            self._load()
        named, needed, numeric, positional = (
            self._greeting.get(kind, []) for kind in ("named", "needed", "numeric", "positional")
        )
        takes_any, places = self._greeting.get("open"), self._places()
        if places != [*map(str, range(len(places)))]:
            raise InputError("positions are numbered from 0, without a gap")
        if places and self.call:
            raise InputError("an expression has names and no positions")
        for name in [*self.calling.names, *self.calling.fixed]:
            if not (name in named or name in places or takes_any):
                hint = suggestion(name, named) or f"; it has {', '.join(named) or 'none'}"
                raise InputError(f"{self.label} has no parameter {brief(name)}{hint}")
        if takes_any and not named and not places:
            return Signature()
        placed = positional[: len(places)]
        return Signature(*([x for x in xs if x not in placed] for xs in (named, needed, numeric)))

    def _remedy(self, theirs: str, spare: Sequence[str]) -> str:
        if self.call is None:
            return super()._remedy(theirs, spare)
        hint = suggestion(theirs, [*spare, *self._greeting["known"]])
        return f" or the names of {self.function}{hint}"

    def module_names(self) -> list[str]:
        """The names of its module that an expression uses."""
        given = {*self.keywords, *self.calling.fixed}
        return [name for name in self._greeting["members"] if name not in given]

    def _places(self) -> list[str]:
        given = [*self.calling.names, *self.calling.fixed]
        return sorted(filter(str.isdecimal, given), key=int)

    def array_names(self, arguments: Case) -> tuple[list[str], list[str]]:
        """The arguments that arrive as arrays, and those of them that gather many cases."""
        calling = self.calling
        arrays = [t for t, o in self.keywords.items() if calling.vectorised or o in calling.arrays]
        lists = [name for name in arrays if isinstance(arguments[name], list | tuple)]
        if calling.vectorised and lists:
            # One call has one list of candidates or observations, so its other arguments are plain.
            return lists, []
        return arrays, [name for name in arrays if name not in lists]

    def ask(self, cases: Sequence[Case]) -> list[Outcome]:
        if not cases:
            return []
        rows = [self._arguments(case) for case in cases]
        arrays, gathered = self.array_names(rows[0])
        if gathered:
            return self._ask_gathered(rows, arrays, gathered)
        outcomes: list[Outcome] = []
        while (done := len(outcomes) // self.width) < len(rows):
            for reply in self._exchange([(x, None) for x in rows[done : done + _AHEAD]], arrays):
                outcomes += [reply] * self.width if isinstance(reply, Failure) else reply
        return outcomes

    def _ask_gathered(
        self, rows: list[dict[str, Any]], arrays: list[str], gathered: list[str]
    ) -> list[Outcome]:
        """Cases that share their other arguments make one call, which is halved while it fails."""
        groups: dict[str, list[int]] = {}
        for at, row in enumerate(rows):
            shared = repr([x for name, x in row.items() if name not in gathered])
            groups.setdefault(shared, []).append(at)

        def call(group: list[int]) -> _Call:
            columns = {name: [rows[at][name] for at in group] for name in gathered}
            return {**rows[group[0]], **columns}, len(group)

        width = self.width
        outcomes: list[Outcome] = [SKIPPED] * (len(rows) * width)
        waiting = list(groups.values())
        while waiting:
            batch = waiting[:_AHEAD]
            replies = self._exchange([*map(call, batch)], arrays)
            del waiting[: len(replies)]
            for group, reply in zip(batch, replies, strict=False):
                if isinstance(reply, Failure) and len(group) > 1 and reply is not SKIPPED:
                    waiting += [group[: len(group) // 2], group[len(group) // 2 :]]
                    continue
                places = (at * width + part for at in group for part in range(width))
                found = repeat(reply) if isinstance(reply, Failure) else reply
                for place, outcome in zip(places, found, strict=False):
                    outcomes[place] = outcome
        return outcomes

    def _exchange(self, calls: list[_Call], arrays: list[str]) -> list[list[Outcome] | Failure]:
        """The replies, up to and including the first call that loses the process."""
        if self._losses >= LOSSES:
            return [SKIPPED] * len(calls)
        child = self._child or self._load()
        shared = {"arrays": arrays, "places": self._places(), "shape": self.shape}
        # A line is read in the time allowed to its first call, so calls with lists go one a line.
        long = any(isinstance(x, list | tuple) for x in calls[0][0].values())
        lines = [[call] for call in calls] if long else [calls]
        requests = (json.dumps({**shared, "pick": self.calling.pick, "calls": x}) for x in lines)
        child.send("".join(f"{request}\n" for request in requests).encode())
        replies: list[list[Outcome] | Failure] = []
        while len(replies) < len(calls):
            since = time.monotonic()
            try:
                arrived = [*map(self._reply, child.readlines(self._patience()))]
            except (ChildEnded, ChildTimeout):
                return [*replies, self._lost(self._stopped(child))]
            if not all(isinstance(reply, Failure) for reply in arrived):
                self._answered(since)
            replies += arrived
        return replies

    def _reply(self, line: bytes) -> list[Outcome] | Failure:
        if not line.startswith((b"[", b"{")):
            return [as_outcome(float(line))]
        if isinstance(reply := json.loads(line), list):
            return [self._unusable(x) if isinstance(x, str) else as_outcome(x) for x in reply]
        if "error" in reply:
            return Failure("exception", f"raised {reply['error']}")
        wanted = (
            " by ".join(map(str, self.shape)) + " numbers" if self.shape else "one for each input"
        )
        return self._unusable(reply["misshapen"], wanted)

    def _unusable(self, result: str, wanted: str = "a number") -> Failure:
        hint = "; --pick (in Python, pick=) chooses one element" if "," in result else ""
        return Failure("answer", f"returned {brief(result)}, which is not {wanted}{hint}")


def as_target(target: Target | Callable[..., Any] | str, **calling: Any) -> Target:
    """A target as it is, or a `Function`. Keywords: `interpreter`, `call` and `Calling`'s."""
    known = ["interpreter", "call", *Calling.__dataclass_fields__]
    for name in calling:
        if name not in known:
            raise InputError(f"there is no option {name}{suggestion(name, known)}")
    if isinstance(target, Target):
        if calling:
            raise InputError(f"give {min(calling)} to the target when you make it")
        return target
    if not (callable(target) or isinstance(target, str)):
        raise InputError(f'needed a function or "MODULE:NAME", got {quoted(target)}')
    interpreter, call = calling.pop("interpreter", None), calling.pop("call", None)
    if not isinstance(interpreter, str | os.PathLike | None):
        raise InputError(f"interpreter is the path of a Python, not {quoted(interpreter)}")
    return Function(target, Calling(**calling), os.fspath(interpreter or "") or None, call)
