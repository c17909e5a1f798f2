"""What every kind of target shares: how it is called, what it answers, and its allowances."""

import json
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from exact.base.arguments import by_name, plain, seconds, switch, words
from exact.base.errors import InputError, suggestion
from exact.base.text import brief, quoted

Case = Mapping[str, Any]
"""Our name for each argument, with an int, a float or a list of them."""

LOSSES = 30
"""Processes that may crash or hang before the remaining cases are skipped."""

_TIMEOUTS = 4
"""Hangs may cost this many full timeouts in all."""


class Failure(NamedTuple):
    """Why a case has no number. A `skipped` one was never tried."""

    kind: Literal["exception", "nan", "answer", "crash", "hang", "skipped"]
    message: str


Outcome = int | float | Failure

SKIPPED = Failure("skipped", "not tried after too many crashes or hangs")


@dataclass(frozen=True)
class Calling:
    """How our arguments become the target's.

    `names` maps a name of the target's to ours; 0, 1, ... stand for positions. `fixed` holds
    further arguments of the target's. `pick` chooses one element of a result. The parameters in
    `arrays`, or all if `vectorised`, arrive as NumPy arrays. `timeout` is in seconds for one case.
    """

    names: Mapping[str, str] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    pick: int | str | None = None
    arrays: Collection[str] = ()
    vectorised: bool = False
    timeout: float = 5.0

    def __post_init__(self) -> None:
        vars(self).update(
            names=by_name("names", self.names),
            fixed=by_name("fixed", self.fixed),
            pick=plain(self.pick),
            arrays=words("arrays", self.arrays),
            vectorised=switch("vectorised", self.vectorised),
            timeout=seconds(self.timeout),
        )
        if not all(isinstance(ours, str) for ours in self.names.values()):
            raise InputError(f"each value of names is a parameter's name: {quoted(self.names)}")
        if not isinstance(self.pick, int | str | None):
            raise InputError(f"pick is an index or a key, not {quoted(self.pick)}")
        try:
            json.dumps(self.fixed)
        except (TypeError, ValueError, RecursionError):
            raise InputError(
                f"fixed holds what JSON can, not {quoted(self.fixed)}; "
                "bind other arguments with functools.partial"
            ) from None
        if twice := set(self.names) & set(self.fixed):
            raise InputError(f"{brief(min(twice))} is both mapped and fixed; choose one")


class Target(ABC):
    """Use it as a context manager: call `accept` once, then `ask` as often as needed."""

    label: str
    """The target as a report names it."""

    declares_names = True
    """False if it is sent every parameter because it cannot say which it takes."""

    def __init__(self, calling: Calling) -> None:
        self.calling = calling
        self.keywords: dict[str, str] = {}
        self._losses, self._hung, self._slowest, self._waited = 0, False, 0.0, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:  # noqa: B027
        """End every process that this started."""

    def accept(self, required: Sequence[str], optional: Sequence[str] = ()) -> tuple[str, ...]:
        """Those of our parameters that the target takes. Refuses one that cannot be called."""
        ours, mapped = [*required, *optional], self.calling.names
        for name in (*mapped.values(), *self.calling.arrays):
            if name not in ours:
                hint = suggestion(name, ours, otherwise="they are")
                raise InputError(f"{brief(name)} is not a parameter here{hint}")
        named, needed = self._signature()
        self.declares_names = named is not None
        taken = {*mapped, *mapped.values(), *self.calling.fixed}
        same = [x for x in ours if x not in taken and (named is None or x in named)]
        self.keywords = {**mapped, **{name: name for name in same}}
        spare = [name for name in ours if name not in self.keywords.values()]
        for name in needed:
            if name not in self.keywords and name not in self.calling.fixed:
                meant = spare[0] if spare else "OURS"
                raise InputError(
                    f"{self.label} needs {name}, which is not among {', '.join(ours)}; use "
                    f"--map {name}={meant} or --fix {name}=VALUE "
                    f"(in Python, names={{{name!r}: {meant!r}}} or fixed={{{name!r}: VALUE}})"
                )
        if missing := [name for name in required if name in spare]:
            raise InputError(
                f"{self.label} has no parameter {missing[0]}; "
                f"if it has another name or a position for it, use --map THEIRS={missing[0]} "
                f"(in Python, names={{THEIRS: {missing[0]!r}}})"
            )
        return tuple(name for name in ours if name not in spare)

    @abstractmethod
    def ask(self, cases: Sequence[Case]) -> list[Outcome]:
        """One outcome for each case. Arguments that the target does not take are left out."""

    def hurry(self) -> None:
        """From now on, wait no longer than after a hang."""
        self._hung = True

    def _signature(self) -> tuple[Collection[str] | None, Sequence[str]]:
        """The names that it takes, or None if it does not say, and those that it needs."""
        return None, ()

    def _arguments(self, case: Case) -> dict[str, Any]:
        return {theirs: case[ours] for theirs, ours in self.keywords.items()}

    def _patience(self) -> float:
        """After one hang, a case gets 50 times the slowest answer, so that many cost little."""
        timeout = self.calling.timeout
        return min(timeout, max(0.25, 50 * self._slowest)) if self._hung else timeout

    def _lost(self, failure: Failure) -> Failure:
        self._losses += 1
        if failure.kind == "hang":
            self._waited, self._hung = self._waited + self._patience(), True
            if self._waited >= _TIMEOUTS * max(self.calling.timeout, 5):
                self._losses = LOSSES
        return failure


def as_outcome(answer: object) -> Outcome:
    if isinstance(answer, float) and math.isnan(answer):
        return Failure("nan", "returned NaN")
    if isinstance(answer, bool) or not isinstance(answer, int | float):
        return Failure("answer", f"answered {brief(repr(answer))}, which is not a number")
    if abs(answer) > sys.float_info.max:
        return math.inf if answer > 0 else -math.inf
    return answer


def read_outcome(text: str) -> Outcome:
    """A number as Python, C, R or JavaScript prints one."""
    for read in (int, float, float.fromhex if "0x" in text.lower() else float):
        try:
            return as_outcome(read(text.strip().strip('"')))
        except (ValueError, OverflowError):
            continue
    return as_outcome(text.strip())
