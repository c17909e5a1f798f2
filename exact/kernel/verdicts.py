"""What each verdict means, as the check that its evidence must pass. Trusted.

Each check raises `RuleError` unless the verdict is established.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from exact.errors import ExactError
from exact.kernel.binders import body_at, choices, closed, indices_of, opened
from exact.kernel.certificate import (
    Certificate,
    Fact,
    Problem,
    Proof,
    RuleError,
    is_tuple_of,
    refusing,
)
from exact.kernel.rules import check
from exact.numbers.settle import holds, settle
from exact.terms.domain import Condition, conditions, unfold
from exact.terms.term import FALSE, Term, substitute, unknowns

Point = Mapping[Term, Term]
"""A closed term for each variable and family member. Different index names are different indices,
and they are all the indices there are."""


@lru_cache(maxsize=2**14)
def hypotheses(assumption: Term) -> tuple[Term, ...]:
    """What an assumption gives: it holds only where it is defined, so its conditions come too."""
    bound, body = opened(assumption)
    statements = [*(condition.statement for condition in conditions(body)), body]
    return tuple(closed(bound, unfold(statement)) for statement in statements)


def obligations(claim: Term) -> list[Term]:
    """The conditions of a step, as `Certificate.defined` must prove them."""
    return list(dict.fromkeys(unfold(condition.statement) for condition in conditions(claim)))


@refusing()
def check_proved(problem: Problem, certificate: Certificate) -> set[int]:
    """The step is defined wherever the assumptions hold, and true. Returns the ones it used."""
    if not isinstance(certificate, Certificate) or not is_tuple_of(Proof, certificate.defined):
        raise RuleError("the evidence is not a certificate")
    *defined, true = check(*certificate.defined, certificate.true)
    needed = obligations(problem.claim)
    if [fact.claim for fact in defined] != needed or true.claim is not unfold(problem.claim):
        raise RuleError("the certificate is about another step")
    used = _sources(true, problem.assumptions, problem.usable, needed)
    everything = range(len(problem.assumptions))
    for place, fact in enumerate(defined):
        used |= _sources(fact, problem.assumptions, everything, needed[:place])
    return used


@refusing()
def check_vacuous(assumptions: Sequence[Term], proof: Proof) -> set[int]:
    """No point meets the assumptions. Returns the ones that clash."""
    [fact] = check(proof)
    if fact.claim is not FALSE:
        raise RuleError("the proof ends in no contradiction")
    return _sources(fact, assumptions, range(len(assumptions)), ())


def _sources(
    fact: Fact, assumptions: Sequence[Term], allowed: Iterable[int], known: Sequence[Term]
) -> set[int]:
    left, used = fact.supposed.difference(known), set()
    for place in allowed:
        if left and not left.isdisjoint(given := hypotheses(assumptions[place])):
            left = left.difference(given)
            used.add(place)
    if left:
        raise RuleError(f"the proof supposes {min(map(str, left))}, which it may not use")
    return used


def instances(assumptions: Sequence[Term], indices: Sequence[Term]) -> list[Term]:
    """The assumptions with each `forall` written out over `indices`."""
    return [body_at(a, choice) for a in assumptions for choice in choices(a, indices)]


@refusing()
def check_meets(problem: Problem, chosen: Iterable[int], point: Point) -> None:
    """The chosen assumptions are defined and true at the point."""
    if not isinstance(point, Mapping) or not is_tuple_of(Term, tuple(point.values())):
        raise RuleError("the evidence is not a point")
    indices = indices_of(*problem.assumptions, problem.claim)
    for statement in instances([problem.assumptions[place] for place in chosen], indices):
        if _first_failure(statement, point) or not _true_at(statement, point):
            raise RuleError(f"the point does not meet {statement}")


@refusing()
def check_undefined(problem: Problem, point: Point) -> Condition:
    """The point meets all assumptions and a term of the step has no value. Returns the reason."""
    check_meets(problem, range(len(problem.assumptions)), point)
    if failure := _first_failure(problem.claim, point):
        return failure
    raise RuleError("the step is defined at the point")


@refusing()
def check_refuted(problem: Problem, point: Point) -> None:
    """The point meets the usable assumptions, and the step is defined and false there."""
    check_meets(problem, problem.usable, point)
    if _first_failure(problem.claim, point) or _true_at(problem.claim, point):
        raise RuleError("the step is not false at the point")


def _first_failure(statement: Term, point: Point) -> Condition | None:
    # Conditions are taken before the values go in: a whole value must not make a real exponent
    # count as an integer one.
    return next((c for c in conditions(statement) if not _true_at(c.statement, point)), None)


def _true_at(statement: Term, point: Point) -> bool:
    try:
        values = {name: point[name] for name in unknowns(statement) if name in point}
        # Settling shows that a value is closed and defined, and gives a whole one its sort.
        for name, value in values.items():
            if settle(value).sort not in (name.sort, "int"):
                raise RuleError(f"{name} is given no value of type {name.sort}")
        return holds(substitute(statement, values))
    except ExactError as error:
        raise RuleError(f"cannot tell whether {statement} at the point: {error}") from None
