"""Proves that functions of independent variables are independent."""

from exact.search.fresh import fresh
from exact.search.logic import derived
from exact.search.logic.scope import Attempts, Scope
from exact.terms.binders import applied, function
from exact.terms.term import Term, substitute, subterms


def independent(scope: Scope, goal: Term) -> Attempts:
    name, outcome, value = derived.local(goal), fresh("outcome", "outcome"), fresh("argument")
    for stated in scope.stated("independent"):
        if stated.value == goal.value:
            own, theirs = (applied(x.args[1], name, outcome) for x in (goal, stated))
            mapped = substitute(own, {theirs: value})
            if outcome not in subterms(mapped):
                image = function([name, value], mapped)
                yield scope.rule("independent_map", *stated.args, *goal.args, image)
