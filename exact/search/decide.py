"""One step in, evidence out: the order in which the searches are tried."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf

import numpy as np

from exact.errors import LimitError
from exact.kernel.certificate import Problem
from exact.kernel.verdicts import Point
from exact.search.deadline import Deadline, OutOfTime
from exact.search.evidence import Contradiction, FalseAt, Found, Known, UndefinedAt
from exact.search.points.witness import EFFORTS, find_counterexample, find_instance, find_undefined
from exact.search.prover.strategy import Prover

# Each round: the effort of the search for points, then the depth and the work of that for proofs.
# They are counted, not timed, so that a step meets the same searches on any machine.
_ROUNDS = (
    (0, 1, 300),
    (None, 2, 400),
    (1, 3, 700),
    (2, 4, 1000),
    (None, 5, 2000),
    (None, 6, 4000),
    (None, 8, inf),
)


@np.errstate(all="ignore")
def find_evidence(problem: Problem, seconds: float, known: Sequence[Known] = ()) -> Found:
    """Evidence for the verdict of highest precedence that can be found in time."""
    deadline = Deadline(seconds)
    prover, found = Prover(problem, deadline, known), Found(None, None)

    def point(find: Callable[[Problem, int, Deadline], Point | None]) -> Point | None:
        with suppress(LimitError):
            return None if effort is None else find(problem, effort, deadline)
        return None

    with suppress(OutOfTime):
        for effort, depth, work in _ROUNDS:
            if found.instance is None:
                found = Found(found.evidence, point(find_instance))
            if found.instance is None and (clash := prover.contradiction(depth, work)):
                return Found(Contradiction(clash), None)
            if not found.evidence and (witness := point(find_counterexample)) is not None:
                found = Found(FalseAt(witness), found.instance)
            defined = prover.is_defined(depth, work)
            if not defined and (witness := point(find_undefined)) is not None:
                return Found(UndefinedAt(witness), witness)
            if defined and not found.evidence:
                found = Found(prover.certificate(depth, work), found.instance)
            # With evidence in hand, go on only while a verdict that outranks it is still open.
            outranked = not defined or found.instance is None
            if found.evidence and (not outranked or effort == EFFORTS[-1]):
                break
    return found
