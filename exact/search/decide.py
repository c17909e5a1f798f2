"""The entry to the search: `find_evidence` alternates between looking for points and for proofs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from math import inf
from typing import Literal

import numpy as np

from exact.base.errors import LimitError
from exact.kernel.certificate import Certificate, Problem
from exact.kernel.quantifiers import free_variables
from exact.kernel.witness import Point
from exact.search.counterexamples import finite_models as models
from exact.search.counterexamples import points as points
from exact.search.counterexamples.grids import alternates
from exact.search.deadline import Deadline, OutOfTime
from exact.search.evidence import (
    Contradiction,
    FalseAt,
    Found,
    Known,
    UndefinedAt,
    is_plain_step,
    whole_block,
)
from exact.search.logic.dispatch import LogicProver
from exact.search.prover import Prover
from exact.terms.term import Term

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
_EARLY_EFFORTS = (0, 1, 2)
"""With binders a proof that fails costs more than the points do, so they come a round sooner."""


_MANY = 24
"""Past this many assumptions, reading them all for each step would cost more than most steps."""


@np.errstate(all="ignore")
def find_evidence(
    problem: Problem,
    seconds: float,
    known: Sequence[Known] = (),
    rounds: int = len(_ROUNDS),
    proof_only: bool = False,
) -> Found:
    """Evidence for the verdict of highest precedence that can be found in time.

    With few `rounds` and ample time, the result does not depend on the speed of the machine.
    With `proof_only` no point is sought, as when earlier steps have been added to the assumptions.
    """
    deadline, found = Deadline(seconds), None
    with suppress(OutOfTime):
        many = len(problem.assumptions) > _MANY and is_plain_step(problem)
        found = _from_nearby(problem, deadline) if many else None
    if proof_only:
        return found or _proved(Prover(problem, deadline, known), rounds)
    found = found or _in_rounds(problem, deadline, known, rounds)
    if not isinstance(found.evidence, Certificate) or found.instance is not None:
        return found
    # What is left is whether the assumptions can be met, which the steps of a block share.
    if not (shared := _shared(block := whole_block(problem), rounds)):
        shared.append(_in_rounds(block, deadline, (), rounds, shared=True))
    evidence, instance = shared[0].evidence, shared[0].instance
    return Found(evidence if isinstance(evidence, Contradiction) else found.evidence, instance)


def _proved(prover: Prover, rounds: int) -> Found:
    with suppress(OutOfTime):
        for _, depth, work in _ROUNDS[:rounds]:
            if prover.is_defined(depth, work) and (certificate := prover.certificate(depth, work)):
                return Found(certificate, None)
    return Found(None, None)


def _in_rounds(
    problem: Problem, deadline: Deadline, known: Sequence[Known], rounds: int, shared: bool = False
) -> Found:
    plain, found = is_plain_step(problem), Found(None, None)
    prover = Prover(problem, deadline, known)
    finder = points if plain else models

    postponed: list[Term] = []

    def point(find: Callable[..., Point | None], proving: bool = True) -> Point | None:
        closed = partial(_closed, deadline, known, depth + 2, work) if proving else postponed.append
        more = () if plain else (closed,)
        with suppress(LimitError):
            return None if effort is None else find(problem, effort, deadline, *more)
        return None

    stopped: Literal["time", "methods"] = "methods"
    try:
        for number, (effort, depth, work) in enumerate(_ROUNDS[:rounds]):
            if not plain:
                effort = number if number in _EARLY_EFFORTS else None
            if found.instance is None:
                found = Found(found.evidence, point(finder.find_instance))
            if found.instance is None and (clash := prover.contradiction(depth, work)):
                return Found(Contradiction(clash), None)
            # Floats often misjudge a rate, so at first its own proof is tried before a point's.
            proving = number > 0 or not alternates(prover.claim)
            postponed.clear()
            if (
                not found.evidence
                and (witness := point(finder.find_counterexample, proving)) is not None
            ):
                found = Found(FalseAt(witness), found.instance)
            defined = prover.is_defined(depth, work)
            if not defined and (witness := point(finder.find_undefined)) is not None:
                return Found(UndefinedAt(witness), witness)
            if defined and not found.evidence:
                found = Found(prover.certificate(depth, work), found.instance)
            waited = postponed and not found.evidence
            if waited and (witness := point(finder.find_counterexample)) is not None:
                found = Found(FalseAt(witness), found.instance)
            if defined and not found.evidence:
                found = Found(prover.denial(depth, work, found.instance), found.instance)
            if isinstance(found.evidence, Certificate) and not shared:
                break
            # With evidence in hand, go on only while a verdict that outranks it is still open.
            outranked = not defined or found.instance is None
            if found.evidence and (not outranked or effort == points.EFFORTS[-1]):
                break
    except OutOfTime:
        stopped = "time"
    found = found._replace(open_condition=prover.open_condition())
    return (
        found if found.evidence else found._replace(stopped=stopped, open_goal=prover.open_goal())
    )


def _closed(
    deadline: Deadline, known: Sequence[Known], depth: int, work: float, statement: Term
) -> Certificate | None:
    """For what a point leaves of a statement about infinitely many values."""
    if alternates(statement):
        # A rate that is written out is not defined at its early places, and need not be.
        proof = LogicProver((), statement, deadline, known).prove(statement, depth, work)
        return Certificate((), proof) if proof else None
    prover = Prover(Problem((), (), statement), deadline, known)
    for limits in ((1, 300), (depth, work)):
        if prover.is_defined(*limits) and (certificate := prover.certificate(*limits)):
            return certificate
    return None


@lru_cache(maxsize=4)
def _shared(block: Problem, rounds: int) -> list[Found]:
    return []


@lru_cache(maxsize=2**14)
def _variables(statement: Term) -> frozenset[Term]:
    return frozenset(free_variables(statement))


def _from_nearby(problem: Problem, deadline: Deadline) -> Found | None:
    """A quick try with only the assumptions that speak of the step's variables and no others."""
    own, usable = _variables(problem.claim), set(problem.usable)
    near = [i for i, given in enumerate(problem.assumptions) if _variables(given) <= own]
    places = tuple(place for place, i in enumerate(near) if i in usable)
    smaller = Problem(tuple(problem.assumptions[i] for i in near), places, problem.claim)
    prover, (_, depth, work) = Prover(smaller, deadline, ()), _ROUNDS[0]
    certificate = prover.certificate(depth, work) if prover.is_defined(depth, work) else None
    return Found(certificate, None) if certificate else None
