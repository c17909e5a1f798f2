"""Proves a relation at one outcome, where each expectation is just a number."""

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.logic import derived, sums
from exact.search.logic.relevance import ATOMS, COMPOUND, atoms
from exact.search.logic.scope import Scope
from exact.terms.term import FALSE, ONE, ZERO, Term, fold, negation, rebuild, subterms

METHOD = "at an outcome"
"""While this is in use, no method looks into an expectation."""


def at_an_outcome(scope: Scope, claim: Term, outcome: Term) -> Proof | None:
    if METHOD in scope.search.methods_in_use:
        return _by_indicators(scope, claim, outcome)
    with scope.search.using(METHOD):
        return _by_indicators(scope, claim, outcome)


def _by_indicators(scope: Scope, claim: Term, outcome: Term) -> Proof | None:
    """Take each case of the events whose indicators it holds."""
    scope.notice(claim)
    if proof := scope.calculate(claim) or (scope.supposed and scope.calculate(FALSE)):
        return by.weaken(claim, proof)
    random = [x for x in atoms(claim) if x.op in COMPOUND and outcome in subterms(x)]
    expansions = [part for x in random if x.op == "sum" for part in sums.expansion(scope, x)]
    if expansions and (proof := scope.calculate(claim, expansions)):
        return proof
    if not (node := next((x for x in random if x.op == "indicator"), None)):
        return scope.prove(claim) if random or scope.supposed or scope.search.depth > 2 else None
    [event], branches = node.args, []
    for case, value, row in (event, ONE, "true"), (negation(event), ZERO, "false"):
        inner, simpler = scope.assuming(case), with_atoms(claim, {node: value})
        equation = by.lemma(f"indicator_of_{row}", (event,), by.suppose(case))
        proof = _by_indicators(inner, simpler, outcome)
        if not (proof := proof and inner.calculate(claim, [proof, equation])):
            return None
        branches.append(proof)
    return derived.either_way(event, claim, *branches)


def with_atoms(term: Term, values: dict[Term, Term]) -> Term:
    """Replace parts of a term, but none that stands inside an atom."""

    def image(node: Term, args: list[Term]) -> Term:
        return values.get(node) or (rebuild(node, args) if args else node)

    return fold(term, image, whole=ATOMS)
