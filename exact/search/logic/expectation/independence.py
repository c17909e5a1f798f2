"""Proves that functions of independent variables are independent, and multiplies chances."""

from exact.search.fresh import fresh
from exact.search.logic import derived
from exact.search.logic.backchaining import by_rules
from exact.search.logic.expectation import pointwise
from exact.search.logic.expectation.linearity import (
    as_combination,
    by_theorems,
    evaluated,
    has_independence,
)
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.matching import match, variables
from exact.terms.binders import applied, args_at, bind, function
from exact.terms.term import ONE, Term, apply, substitute, subterms


def independent(scope: Scope, goal: Term) -> Attempts:
    name, outcome, value = derived.local(goal), fresh("outcome", "outcome"), fresh("argument")
    for stated in scope.stated("independent"):
        if stated.value == goal.value:
            own, theirs = (applied(x.args[1], name, outcome) for x in (goal, stated))
            mapped = substitute(own, {theirs: value})
            if outcome not in subterms(mapped):
                image = function([name, value], mapped)
                yield scope.rule("independent_map", *stated.args, *goal.args, image)


def pair(scope: Scope, goal: Term) -> Attempts:
    """Two members of an independent family, or two sums over it."""
    outcome = fresh("outcome", "outcome")
    for stated in scope.stated("independent"):
        member = applied(stated.args[1], place := fresh("place", stated.value), outcome)
        fixed = {name: name for name in variables(member) if name is not place}
        found = (next(match(member, applied(x, outcome), fixed), {}) for x in goal.args)
        if len(places := [binding[place] for binding in found if place in binding]) == 2:
            yield scope.rule("independent_members", *stated.args, *places)
    yield from by_rules(scope, goal)


def of_all(scope: Scope, goal: Term) -> Attempts:
    """A goal about the chance that all of an independent family happen, as one about a product."""
    chances = [x for x in atoms(goal) if x.op == "P" and x.bodies[0].op == "forall"]
    if facts := [fact for x in chances for fact in product_rule(scope, x) if fact]:
        facts += pointwise.equations(scope, [fact.claim.args[1] for fact in facts])
        yield pointwise.in_simplest_form(scope, goal, facts)


def product_rule(scope: Scope, probability: Term) -> Attempts:
    """The chance that independent events all happen, as the product of their chances."""
    if not has_independence(scope):
        return
    yield from by_theorems(scope, probability)
    [event] = args_at(probability, outcome := scope.inside("outcome")[1])
    if event.op != "and" or len(event.args) != 2:
        return
    first, second, joint = (apply("indicator", part) for part in (*event.args, event))
    means = [bind("E", outcome, x) for x in (first * second, first, second, joint)]
    found = [evaluated(scope, means[0])]
    if found[0]:
        found += (evaluated(scope, mean) for mean in means[1:])
        found.append(as_combination(scope, means[-1], [(ONE, first * second)]))
        one, other = (bind("P", outcome, part) for part in event.args)
        facts = [each.equation for each in found if each]
        yield scope.calculate(apply("=", probability, one * other), facts)
