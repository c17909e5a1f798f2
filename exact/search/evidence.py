"""What a search hands to the kernel."""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Literal, NamedTuple

from exact.kernel.certificate import Certificate, Denial, Problem, Proof
from exact.kernel.quantifiers import free_variables, opened
from exact.kernel.rules import disjuncts
from exact.kernel.witness import Point
from exact.terms.term import RELATIONS, ZERO, Term, apply, is_elementary, member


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
    evidence: Certificate | Contradiction | UndefinedAt | FalseAt | Denial | None
    instance: Point | None
    """A point that meets all the assumptions, for `check_meets`, if one was found."""
    open_condition: Term | None = None
    """The first condition of the step, such as the convergence of a sum, that was not proved."""
    stopped: Literal["time", "methods"] | None = None
    """What ran out, if there is no evidence."""
    open_goal: Term | None = None
    """The smallest part of the step that stayed unproved, with abbreviations written out."""


class Known(NamedTuple):
    """An earlier theorem that a search may apply by matching its conclusion."""

    claim: Term
    """The conclusion, with abbreviations written out."""
    proof: Callable[[], Proof | None]
    """Gives a proof of `claim` that supposes the theorem's hypotheses. Called only on a match."""
    cited: bool = True
    """Whether the step names it. The others are tried only when the step proves hard."""
    hypotheses: tuple[Term, ...] = ()
    """Its assumptions, written out. They spare loading the proof of a theorem that cannot apply."""
    name: str = ""


def whole_block(problem: Problem) -> Problem:
    """The assumptions, with no more of the claim than its indices, so that steps can share it."""
    members = [
        member("", index) for index in free_variables(problem.claim) if index.sort == "index"
    ]
    claim = apply("=", reduce(Term.__add__, sorted(members, key=str), ZERO), ZERO)
    return Problem(problem.assumptions, tuple(range(len(problem.assumptions))), claim)


@lru_cache(maxsize=2**14)
def is_plain(statement: Term) -> bool:
    """Whether it is an elementary relation, under `forall` over indices at most."""
    names, body = opened(statement)
    related = all(part.op in (*RELATIONS, "~") and is_elementary(part) for part in disjuncts(body))
    return related and all(name.sort == "index" for name in names)


def is_plain_step(problem: Problem) -> bool:
    """Whether it is arithmetic once each assumed `forall` is taken at the indices named."""
    bodies = (problem.claim, *(opened(given)[1] for given in problem.assumptions if given.scopes))
    return not any(body.scopes for body in bodies) and all(
        map(is_plain, (problem.claim, *problem.assumptions))
    )
