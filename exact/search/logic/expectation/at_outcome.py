"""Proves a relation at one outcome, where each expectation is just a number."""

from itertools import takewhile

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.logic import derived, ranges, sums
from exact.search.logic.relevance import ATOMS, COMPOUND, atoms
from exact.search.logic.scope import Scope
from exact.terms.binders import args_at, function
from exact.terms.term import (
    FALSE,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    fold,
    negation,
    rebuild,
    substitute,
    subterms,
)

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
    if proof := _by_values(scope, claim):
        return proof
    random = [x for x in atoms(claim) if x.op in COMPOUND and outcome in subterms(x)]
    expansions = [part for x in random if x.op == "sum" for part in sums.expansion(scope, x)]
    expansions += filter(None, (_as_a_sum(scope, x) for x in random if x.op == "count"))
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


def _as_a_sum(scope: Scope, count: Term) -> Proof | None:
    """That a count within a range is the sum of the indicators."""
    [condition] = args_at(count, name := derived.local(count))
    if condition.op != "and" or len(condition.args) != 2:
        return None
    within, counted = (function([name], part) for part in condition.args)
    return scope.theorem("count_eq_sum_indicator", H=within, A=counted)


def _by_values(scope: Scope, claim: Term) -> Proof | None:
    """Put in each of the values to which an atom is known to be confined."""
    for options in (x for x in scope.relations if x.claim.op == "or" and x.claim is not FALSE):
        cases = options.claim.args
        if not all(case.op == "=" and case.args[0] is cases[0].args[0] for case in cases):
            continue
        if (atom := cases[0].args[0]) in atoms(claim):
            found = [*takewhile(bool, (_at_a_value(scope, claim, atom, x) for x in cases))]
            if len(found) == len(cases):
                return derived.cases(options, claim, [*filter(None, found)])
    return None


def _at_a_value(scope: Scope, claim: Term, atom: Term, case: Term) -> Proof | None:
    inner, equations = scope.assuming(case), list[Proof]()
    for part in atoms(claim, whole=True):
        if part.op == "indicator":
            [event] = part.args
            for row, statement in ("true", event), ("false", derived.opposite(event)):
                if statement.op in RELATIONS and inner.evident(statement):
                    equations += filter(None, [inner.rule(f"indicator_of_{row}", event)])
        elif part is not atom and atom in subterms(part):
            value = apply("=", part, substitute(part, {atom: case.args[1]}))
            equations.append(Proof("rewrite", value, (by.suppose(case),)))
    return inner.calculate(claim, equations)


def with_atoms(term: Term, values: dict[Term, Term]) -> Term:
    """Replace parts of a term, but none that stands inside an atom."""

    def image(node: Term, args: list[Term]) -> Term:
        return values.get(node) or (rebuild(node, args) if args else node)

    return fold(term, image, whole=ATOMS)


def relate_sums(scope: Scope, *probabilities: Term) -> None:
    """Learn what linearity says of the random sums in these events, before they are compared."""
    inner, outcome = scope.inside("outcome")
    events = (args_at(probability, outcome)[0] for probability in probabilities)
    totals = (x for event in events if event.op in RELATIONS for x in atoms(event) if x.op == "sum")
    for total in dict.fromkeys(x for x in totals if outcome in subterms(x)):
        inner.learn(*sums.expansion(inner, total))
        low, high = ranges.ends(total)
        size = scope.rule("sum_range_const", low, high, ONE) if low and high else None
        inner.learn(*filter(None, [size]))
