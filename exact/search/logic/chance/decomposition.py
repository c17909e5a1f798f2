"""Relations between probabilities that hold because of how their events are made of each other."""

from collections.abc import Iterator

from exact.kernel.certificate import Proof
from exact.search.logic import derived, events
from exact.search.logic.chance.exclusion import impossible
from exact.search.logic.chance.parameters import is_finite, size
from exact.search.logic.chance.tail_bounds import within
from exact.search.logic.chance.unions import over_range
from exact.search.logic.connectives import supposing
from exact.search.logic.expectation.independence import product_rule
from exact.search.logic.expectation.pointwise import by_tangent
from exact.search.logic.monomials import canonical, pieces
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.search.retrieval import conjuncts_of
from exact.terms.binders import args_at, bind, function, guarded_at
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    TRUE,
    Term,
    apply,
    both,
    negation,
    substitute,
    subterms,
)

_MOST_EVENTS = 6


def termwise(scope: Scope, goal: Term) -> Attempts:
    """`P(A) <= sum(k: g[k])`, since A implies one of some events that `g` bounds one by one."""
    match needs(goal) if goal.op in ("<=", ">=") else []:
        case [(Term("P") as chance, True), (Term("sum") as node, False)] | [
            (Term("sum") as node, False),
            (Term("P") as chance, True),
        ] if asked := threshold(goal, chance):
            factors = [c for c, part in pieces(asked, node) if part is node]
            for facts in _over(scope, chance, node, *factors) if factors else ():
                yield scope.calculate(goal, facts)


def _over(scope: Scope, chance: Term, node: Term, factor: Term) -> Iterator[list[Proof]]:
    inner, name, each = scope.under(node)
    guard, bound = args_at(node, name)[0], each if factor is ONE else factor * each
    at, outcome = scope.inside("outcome")
    [event] = args_at(chance, outcome)
    for part in _parts(event, outcome, name, each):
        cover = bind("exists", name, both(guard, part))
        if not inner.prove(apply("<=", bind("P", outcome, part), bound)):
            continue
        if part.op == "and" and part.args[1] is event:
            reached = supposing(at, event, cover)
        else:
            clash = impossible(at.assuming(negation(cover)), event)
            reached = clash and derived.affirmed(cover, clash)
        if reached:
            terms = node.args[0], function([name, outcome], part), function([name], bound)
            union = scope.rule("union_bound", *terms)
            same = union and scope.prove(apply("<=", union.claim.args[1], factor * node))
            link = events.implied(chance, cover, outcome, reached)
            yield from [[link, union, same]] if union and same else []


def _parts(event: Term, outcome: Term, name: Term, bound: Term) -> Iterator[Term]:
    """The event whose probability is the bound, a case of an `exists`, or a value of a choice."""
    if bound.op == "P":
        yield args_at(bound, outcome)[0]
    elif event.op == "exists" and event.value == name.sort:
        yield guarded_at(event, name)[1]
    else:
        chosen = (t for t in subterms(event) if t.op == "at" and t.args[-1] is outcome)
        for choice in (t for t in chosen if t.sort == name.sort and not t.loose):
            yield both(apply("=" if name.sort == "int" else "same", choice, name), event)


def equal_shares(scope: Scope, goal: Term) -> Attempts:
    """A bound on a finite union, if each member keeps to an equal share of it."""
    match needs(goal, ("P",)) if goal.op in ("<=", ">=") else []:
        case [(chance, True)] if (node := chance.bodies[0]).op == "exists":
            inner, name = scope.inside(node.value)
            [event] = args_at(chance, outcome := derived.local(chance))
            (guard, body), asked = guarded_at(event, name), threshold(goal, chance)
            if asked and outcome not in subterms(guard) and is_finite(scope, name, guard):
                share = canonical(asked / size(scope, name, guard))
                claim = apply("<=", bind("P", outcome, body), share)
                each = scope.search.aside(lambda: inner.assuming(guard).prove(claim))
                union = events.through(scope, chance, each and over_range(scope, name, guard, each))
                yield union and scope.calculate(goal, [union])


def fixed_condition(scope: Scope, goal: Term) -> Attempts:
    """To bound `P(A and B)` where A does not depend on the outcome, bound `P(B)` supposing A."""
    match needs(goal, ("P",)) if goal.op in INEQUALITIES else []:
        case [(chance, True)] if chance.bodies[0].op == "and":
            parts = conjuncts_of(args_at(chance, outcome := derived.local(chance))[0])
            fixed = both(*(part for part in parts if outcome not in subterms(part)))
            if fixed is TRUE:
                return
            rest = bind("P", outcome, both(*(part for part in parts if outcome in subterms(part))))
            met, unmet = scope.assuming(fixed), scope.assuming(negation(fixed))
            asked = threshold(goal, chance) or chance
            bound = next(filter(None, within(met, rest, asked)), None)
            facts = [bound or met.prove(substitute(goal, {chance: rest}))]
            facts.append(events.compare(met, chance, rest))
            if_so = all(facts) and met.calculate(goal, [*filter(None, facts)])
            null = if_so and events.impossible(unmet, chance)
            if if_so and null and (if_not := unmet.calculate(goal, [null])):
                yield derived.either_way(fixed, goal, if_so, if_not)


def by_indicators(scope: Scope, goal: Term) -> Attempts:
    """A linear relation between probabilities holds if it does between their indicators."""
    chances = [atom for atom in atoms(goal) if atom.op == "P"]
    if scope.search.nesting or not 3 <= len(chances) <= _MOST_EVENTS:
        return
    if facts := [fact for chance in chances for fact in product_rule(scope, chance) if fact]:
        yield scope.calculate(goal, facts)
    if goal.op == "=":
        low = by_tangent(scope, apply("<=", *goal.args))
        high = low and by_tangent(scope, apply(">=", *goal.args))
        yield low and high and scope.calculate(goal, [low, high])
    elif goal.op in ("<=", ">="):
        yield by_tangent(scope, goal)
