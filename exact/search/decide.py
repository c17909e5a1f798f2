"""One step in, evidence out: the order in which the searches are tried."""

from collections.abc import Sequence
from math import inf

import numpy as np

from exact.kernel.certificate import Problem
from exact.kernel.verdicts import Point
from exact.search.deadline import Deadline, OutOfTime
from exact.search.evidence import Contradiction, FalseAt, Found, Known, UndefinedAt
from exact.search.points.witness import find_counterexample, find_instance, find_undefined
from exact.search.prover.strategy import Prover

# Each round: the effort of the search for points, then the depth and the work of that for proofs.
_ROUNDS = (
    (0, 1, 300),
    (None, 2, 400),
    (None, 3, 600),
    (1, 4, 1000),
    (2, 5, 2000),
    (None, 6, 4000),
    (None, 8, inf),
)


@np.errstate(all="ignore")
def find_evidence(problem: Problem, seconds: float, known: Sequence[Known] = ()) -> Found:
    """Evidence for the verdict of highest precedence that can be found in time."""
    deadline = Deadline(seconds)
    prover = Prover(problem, deadline, known)
    instance: Point | None = None
    best: Found = Found(None, None)
    try:
        for effort, depth, work in _ROUNDS:
            if instance is None and effort is not None:
                instance = find_instance(problem, effort, deadline)
            if instance is None and (clash := prover.contradiction(depth, work)):
                return Found(Contradiction(clash), None)
            evidence = best.evidence
            defined = prover.is_defined(depth, work)
            if effort is not None:
                if not defined and (point := find_undefined(problem, effort, deadline)) is not None:
                    return Found(UndefinedAt(point), point)
                if (
                    not evidence
                    and (point := find_counterexample(problem, effort, deadline)) is not None
                ):
                    evidence = FalseAt(point)
            best = Found(evidence or prover.certificate(depth, work), instance)
            if best.evidence and ((defined and instance is not None) or effort == 2):
                break
    except OutOfTime:
        pass
    return Found(best.evidence, instance)
