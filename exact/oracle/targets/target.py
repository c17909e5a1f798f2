"""What every kind of target shares: how it is called, what it answers, and its allowances."""

import json
import math
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple, Self

from exact.base.arguments import by_name, plain, seconds, switch, words
from exact.base.errors import InputError, suggestion
from exact.base.processes import Child
from exact.base.text import brief, quoted

Case = Mapping[str, Any]
"""Our name for each argument, with an int, a float or a list of them."""

LOSSES = 30
"""Processes that may crash or hang before the remaining cases are skipped."""

_TIMEOUTS = 4
"""Hangs may cost this many full timeouts in all."""

_WARM_UP, _LEAST_WARM_UP = 12, 10.0
"""Further timeouts, and the least seconds, that a first answer may take: it may compile or load."""

_USUAL_NAMES = {
    "alpha": ("delta", "a", "level", "significance", "confidence", "conf"),
    "size": ("m", "k", "count", "card", "num_models", "n_models", "hypotheses"),
    "weight": ("w", "pi", "prior"),
    "loss_range": ("b", "r", "c", "range", "width", "scale", "bound"),
    "n": ("m", "nobs", "trials", "samples", "total"),
    "k": ("x", "count", "errors", "successes"),
}
"""What others call our parameters. These only go into advice."""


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


class Signature(NamedTuple):
    """The parameters of a target."""

    named: Collection[str] | None = None
    """None if it does not say which it takes."""
    needed: Sequence[str] = ()
    numeric: Sequence[str] = ()
    """Those that have a default which may be a number."""


class Target(ABC):
    """Use it as a context manager: call `accept` once, then `ask` as often as needed."""

    label: str
    """The target as a report names it."""

    declares_names = True
    """False if it is sent every parameter because it cannot say which it takes."""

    shape: tuple[int, ...] = ()
    """Of one answer: () for a number and (2,) for a pair. Set it before `accept`."""

    def __init__(self, calling: Calling) -> None:
        self.calling = calling
        self.keywords: dict[str, str] = {}
        self._child: Child | None = None
        self._losses, self._hung, self._slowest, self._waited = 0, False, 0.0, 0.0
        self._warm = False
        self._warm_up: float | None = None
        """Seconds that the first number of a process has taken."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End every process that this started. The next question starts a new one."""
        if self._child:
            self._child.end()
        self._child = None

    @property
    def width(self) -> int:
        """The numbers in one answer."""
        return math.prod(self.shape)

    def accept(
        self, required: Sequence[str], optional: Sequence[str] = (), implied: Sequence[str] = ()
    ) -> tuple[str, ...]:
        """Those of our parameters that the target takes. Refuses one that cannot be called.

        `implied` are those of `optional` that it can do without, as the length of a sample.
        """
        ours, mapped = [*required, *optional], self.calling.names
        for name in (*mapped.values(), *self.calling.arrays):
            if name not in ours:
                hint = suggestion(name, ours, otherwise="they are")
                raise InputError(f"{brief(name)} is not a parameter here{hint}")
        named, needed, numeric = self._signature()
        self.declares_names = named is not None
        taken = {*mapped, *mapped.values(), *self.calling.fixed}
        same = [x for x in ours if x not in taken and (named is None or x in named)]
        self.keywords = {**mapped, **{name: name for name in same}}
        spare = [name for name in ours if name not in self.keywords.values()]
        given = {*self.keywords, *self.calling.fixed}
        if lacking := [name for name in needed if name not in given]:
            raise InputError(
                f"{self.label} needs {lacking[0]}, which is not among {', '.join(ours)}"
                f"{self._remedy(lacking[0], spare)}"
            )
        unused = [name for name in spare if name not in implied]
        if unused and (idle := [name for name in numeric if name not in given]):
            # Such a parameter is likely one of ours, and a fault in it would go unseen.
            raise InputError(
                f"{self.label} has {', '.join(idle)}, which we do not set, and lacks our "
                f"{', '.join(unused)}{self._remedy(idle[0], unused)}"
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
        """`width` outcomes for each case in turn. Arguments that it does not take are left out."""

    def hurry(self) -> None:
        """From now on, wait no longer than after a hang."""
        self._hung = True

    def _signature(self) -> Signature:
        return Signature()

    def _remedy(self, theirs: str, spare: Sequence[str]) -> str:
        ours = likely_meaning(theirs, spare)
        return (
            f"; if {theirs} is {ours}, use --map {theirs}={ours}, and if it is none of ours, "
            f"--fix {theirs}=VALUE "
            f"(in Python, names={{{theirs!r}: {ours!r}}} or fixed={{{theirs!r}: VALUE}})"
        )

    def _arguments(self, case: Case) -> dict[str, Any]:
        arguments = dict(self.calling.fixed)
        for theirs, ours in self.keywords.items():
            arguments[theirs] = case[ours]
        return arguments

    def _start(self, command: Sequence[str]) -> Child:
        self.close()
        environment = {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        try:
            self._child = Child(command, environment=environment)
        except OSError as error:
            raise InputError(f"{command[0]}: cannot be run: {error.strerror}") from None
        self._warm = False
        return self._child

    def _patience(self) -> float:
        """Seconds for the next answer.

        After one hang that is 50 times the slowest answer, so that many hangs cost little.
        """
        timeout = self.calling.timeout
        usual = min(timeout, max(0.25, 50 * self._slowest)) if self._hung else timeout
        if self._warm:
            return usual
        if self._warm_up is None:
            return usual + max(_WARM_UP * timeout, _LEAST_WARM_UP)
        return usual + 3 * self._warm_up

    def _answered(self, since: float) -> None:
        """Note how long a number took, from a time of `time.monotonic`."""
        waited = time.monotonic() - since
        if self._warm:
            self._slowest = max(self._slowest, waited)
        else:
            self._warm, self._warm_up = True, max(self._warm_up or 0, waited)

    def _stopped(self, child: Child) -> Failure:
        """Why the child gave no answer. It is ended."""
        status = child.status
        self.close()
        if status is None:
            self._warm_up = self._warm_up or 0.1
            return Failure("hang", "gave no answer in time")
        how = f"signal {-status}" if status < 0 else f"exit status {status}"
        lines = child.errors().strip().splitlines()
        said = [line for line in lines if "error" in line.lower()] or lines
        words = f": {brief(said[-1].strip(), 200)}" if said else ""
        return Failure("crash", f"ended with {how}{words}")

    def _lost(self, failure: Failure) -> Failure:
        self._losses += 1
        if failure.kind == "hang":
            self._waited, self._hung = self._waited + self._patience(), True
            if self._waited >= _TIMEOUTS * max(self.calling.timeout, 5):
                self._losses = LOSSES
        return failure


def likely_meaning(theirs: str, ours: Sequence[str]) -> str:
    """The one of our names that a target's name most likely stands for."""
    word = theirs.lower()
    usual = [name for name in ours if word in (name, *_USUAL_NAMES.get(name, ()))]
    return next(iter([*usual, *get_close_matches(word, ours), *ours]), "OURS")


def as_outcome(answer: object) -> Outcome:
    if isinstance(answer, float):
        return Failure("nan", "returned NaN") if math.isnan(answer) else answer
    if isinstance(answer, bool) or not isinstance(answer, int):
        return Failure("answer", f"answered {quoted(answer)}, which is not a number")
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
