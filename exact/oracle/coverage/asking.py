"""Asks the code under test for its intervals."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from exact.oracle.coverage.claim import Side, outwards
from exact.oracle.coverage.miss_probability import Floats
from exact.oracle.targets import Case, Failure, Target, as_target

_BATCH = 2**15
_ASKED_AGAIN, _MOST_REPEATS = 2_000, 8


@contextmanager
def running(
    bound: Any, side: Side, calling: dict[str, Any], main: str, implied: Sequence[str] = ()
) -> Iterator[Target]:
    """The bound as a target that takes `main`. One that the caller made is left open."""
    target = as_target(bound, **calling)
    target.shape = (2,) if side == "both" else ()
    with nullcontext() if target is bound else target:
        target.accept([main], ["n", "alpha"], implied)
        yield target


def ask(target: Target, cases: Sequence[Case], side: Side) -> tuple[Floats, dict[int, Failure]]:
    """An array by (lower end, upper end), case and place in a sequence, and why some have none.

    A case without an answer gets empty intervals.
    """
    outcomes = target.ask(cases)
    failures: dict[int, Failure] = {}
    for place in [place for place, x in enumerate(outcomes) if isinstance(x, Failure)]:
        failure: Any = outcomes[place]
        failures.setdefault(place // target.width, failure)
        outcomes[place] = 0
    answers = np.array(outcomes, float).reshape(len(cases), 2 if side == "both" else 1, -1)
    ends = np.empty((2, len(cases), answers.shape[2]))
    ends[0] = -np.inf if side == "upper" else answers[:, 0]
    ends[1] = np.inf if side == "lower" else answers[:, -1]
    ends[1, list(failures)] = -np.inf
    return ends, failures


def tabulate(
    target: Target, count: int, cases: Callable[[Any], list[Case]], side: Side
) -> tuple[Floats, dict[int, Failure], int | None]:
    """Both ends for so many cases, the failures, and the first case whose answers vary, if any.

    `cases` gives the cases at an array of places.
    """
    ends = np.empty((2, count))
    failures: dict[int, Failure] = {}
    for start in range(0, count, _BATCH):
        places = np.arange(start, min(start + _BATCH, count))
        found, failed = ask(target, cases(places), side)
        ends[:, places] = found[..., 0]
        failures |= {start + place: why for place, why in failed.items()}
    if failures:
        return ends, failures, None
    # A new process and another order show chance that is drawn once, or that has a fixed seed.
    target.close()
    places = np.unique(np.linspace(0, count - 1, _ASKED_AGAIN).round().astype(int))[::-1]
    places = np.tile(places, min(256 // len(places) + 1, _MOST_REPEATS))
    again, first = ask(target, cases(places), side)[0][..., 0], ends[:, places]
    varying = ((again < outwards(first, -np.inf)) | (again > outwards(first, np.inf))).any(axis=0)
    return ends, failures, int(places[varying].min()) if varying.any() else None
