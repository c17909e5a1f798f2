"""Searches that make one kind of evidence alone. A child process imports them by name."""

from exact.kernel.verdicts import obligations
from exact.search.counterexamples.finite_models import find_counterexample, find_undefined
from exact.search.deadline import Deadline
from exact.search.evidence import FalseAt, Found, UndefinedAt


def no_proof(statement):
    return None


def points(problem, seconds, known, rounds=None):
    for effort in range(2):
        if (point := find_undefined(problem, effort, Deadline(seconds), no_proof)) is not None:
            return Found(UndefinedAt(point), point)
        if (point := find_counterexample(problem, effort, Deadline(seconds), no_proof)) is not None:
            return Found(FalseAt(point), None)
    return Found(None, None)


def stops_at_the_last_condition(problem, seconds, known, rounds=None):
    return Found(None, None, obligations(problem.claim)[-1])
