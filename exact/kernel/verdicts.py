"""The verdicts that rest on a proof, `proved` and `vacuous`, as checks of its evidence. Trusted.

Each check raises `RuleError` unless the verdict is established.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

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
from exact.terms.domain import conditions, unfold
from exact.terms.term import FALSE, Term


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
