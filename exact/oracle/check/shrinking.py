"""Hypothesis proposes further cases, and shrinks a faulty one."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, configuration, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample, Unsatisfiable

from exact.oracle.cases.findings import Finding
from exact.oracle.cases.subject import Subject
from exact.oracle.targets import Case, Target

_EXAMPLES = 150
_SHRINK_CALLS, _SHRINK_SECONDS = 300, 5.0


@contextmanager
def _no_files_left() -> Iterator[None]:
    """Hypothesis would leave a cache in the user's working directory."""
    home = configuration.storage_directory(intent_to_write=False)
    with TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(getattr(home, "path", home))  # type: ignore[arg-type]


def _find(strategy: Any, wanted: Callable[[Any], bool]) -> None:
    chosen = settings(
        max_examples=_EXAMPLES,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with _no_files_left(), suppress(NoSuchExample, Unsatisfiable):
        find(strategy, wanted, settings=chosen, random=Random(0))


def proposals(subject: Subject) -> list[Case]:
    """They are gathered first, so that a program is started once for all of them."""
    found: dict[str, Case] = {}

    def note(case: Case) -> bool:
        ordered = {name: case[name] for name in subject.varied}
        found[repr(ordered)] = ordered
        return False

    _find(subject.strategy(), note)
    return [case for case in found.values() if subject.in_range(case) and subject.admits(case)]


def shrunk(subject: Subject, target: Target, start: Finding, least_error: float) -> Finding:
    """The simplest case that is found to have the same kind of fault."""
    ladders, assemble = subject.ladders(start.inputs)
    seen: dict[str, Finding | None] = {repr(start.inputs): start}
    deadline, started = time.monotonic() + _SHRINK_SECONDS, False

    def is_alike(places: tuple[int, ...]) -> bool:
        nonlocal started
        case = assemble([ladder[at] for ladder, at in zip(ladders, places, strict=True)])
        # Hypothesis shrinks only what it has drawn, so nothing is asked until it draws `start`.
        started |= case == start.inputs
        if started and repr(case) not in seen and len(seen) < _SHRINK_CALLS:
            seen[repr(case)] = None
            if time.monotonic() < deadline and subject.in_range(case) and subject.admits(case):
                found = subject.judge("shrunk", case, target.ask([case])[start.end == "upper"])
                alike = found.kind == start.kind and found.ordinary
                alike &= abs(found.error or 0) >= least_error
                seen[repr(case)] = found if alike else None
        return seen.get(repr(case)) is not None

    _find(st.tuples(*(_place(len(ladder) - 1) for ladder in ladders)), is_alike)
    return min(filter(None, seen.values()), key=lambda found: subject.complexity(found.inputs))


def _place(last: int) -> Any:
    """Shrinks towards 0, while most draws give the last place."""
    return st.integers(0, 4 * last + 60).map(lambda at: min(at, last))
