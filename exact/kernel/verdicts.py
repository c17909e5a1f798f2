"""What each verdict means, as the check that its evidence must pass. Trusted.

Each check raises `RuleError` unless the verdict is established.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from exact.kernel.certificate import (
    Certificate,
    Denial,
    Fact,
    Problem,
    Proof,
    RuleError,
    is_tuple_of,
    refusing,
)
from exact.kernel.models import Model
from exact.kernel.rules import check
from exact.kernel.witness import Point
from exact.terms.domain import Condition, conditions, unfold
from exact.terms.term import FALSE, Term, negation


@lru_cache(maxsize=2**14)
def hypotheses(assumption: Term) -> tuple[Term, ...]:
    """What an assumption gives: it holds only where it is defined, so its conditions come too."""
    statements = [*(condition.statement for condition in conditions(assumption)), assumption]
    return tuple(map(unfold, statements))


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


@refusing()
def check_meets(problem: Problem, chosen: Iterable[int], point: Point) -> Model:
    """The chosen assumptions are defined and true at the point."""
    model = Model(problem, point)
    for statement in (problem.assumptions[place] for place in chosen):
        if _first_failure(statement, model) or not model.holds(statement):
            raise RuleError(f"the point does not meet {statement}")
    return model


@refusing()
def check_undefined(problem: Problem, point: Point) -> Condition:
    """The point meets all assumptions and a term of the step has no value. Returns the reason."""
    model = check_meets(problem, range(len(problem.assumptions)), point)
    if failure := _first_failure(problem.claim, model):
        return failure
    raise RuleError("the step is defined at the point")


@refusing()
def check_refuted(problem: Problem, evidence: Point | Denial) -> None:
    """A point meets the usable assumptions, and the step is defined and false there."""
    if isinstance(evidence, Denial):
        check_meets(problem, range(len(problem.assumptions)), evidence.point)
        check_proved(replace(problem, claim=negation(problem.claim)), evidence.certificate)
        return
    model = check_meets(problem, problem.usable, evidence)
    if _first_failure(problem.claim, model) or model.holds(problem.claim):
        raise RuleError("the step is not false at the point")


def _first_failure(statement: Term, model: Model) -> Condition | None:
    # Conditions are taken before the values go in: a whole value must not make a real exponent
    # count as an integer one.
    return next((c for c in conditions(statement) if not model.holds(c.statement)), None)
