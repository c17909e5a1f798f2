"""What a search hands to the kernel."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from exact.kernel.binders import free_variables
from exact.kernel.certificate import Certificate, Problem, Proof
from exact.kernel.verdicts import Point
from exact.terms.term import ZERO, Term, apply, member


class Contradiction(NamedTuple):
    """For `check_vacuous`."""

    proof: Proof


class UndefinedAt(NamedTuple):
    """For `check_undefined`."""

    point: Point


class FalseAt(NamedTuple):
    """For `check_refuted`."""

    point: Point


class Found(NamedTuple):
    evidence: Certificate | Contradiction | UndefinedAt | FalseAt | None
    instance: Point | None
    """A point that meets all the assumptions, for `check_meets`, if one was found."""


class Known(NamedTuple):
    """An earlier theorem that a search may apply by matching its conclusion."""

    claim: Term
    """The conclusion, with abbreviations written out."""
    proof: Callable[[], Proof | None]
    """Gives a proof of `claim` that supposes the theorem's hypotheses. Called only on a match."""
    cited: bool = True
    """Whether the step names it. The others are tried only when the step proves hard."""


def whole_block(problem: Problem) -> Problem:
    """The assumptions, with no more of the claim than its indices, so that steps can share it."""
    members = [
        member("", index) for index in free_variables(problem.claim) if index.sort == "index"
    ]
    claim = apply("=", reduce(Term.__add__, sorted(members, key=str), ZERO), ZERO)
    return Problem(problem.assumptions, tuple(range(len(problem.assumptions))), claim)
