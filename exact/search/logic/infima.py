"""That an infimum exists, lower bounds on it, and that it is attained."""

from collections.abc import Iterator
from itertools import islice

from exact.kernel.rules import sides
from exact.search.logic import derived, series
from exact.search.logic.relevance import atoms, connected
from exact.search.logic.scope import Attempts, Scope, some
from exact.search.logic.shapes import threshold
from exact.terms.binders import args_at, function
from exact.terms.term import RELATIONS, ZERO, Term, subterms

_GUESSES = 8


def lower(scope: Scope, node: Term, goal: Term) -> Attempts:
    """The lower bound that the goal asks for, then those that the facts suggest."""
    asked = goal.op in RELATIONS and node in atoms(goal) and threshold(scope, goal, node)
    guesses = [asked, *islice(_lower_bounds(scope, node), _GUESSES)] if asked else [ZERO]
    for bound in dict.fromkeys(guesses):
        yield scope.rule("le_inf", *node.args, bound)


def upper(scope: Scope, node: Term) -> Attempts:
    """A scope has these bounds by itself once it knows that the infimum exists."""
    if (goal := derived.recast("has_inf", node)) not in scope.known and scope.prove(goal):
        for value in scope.candidates(node):
            yield scope.rule("inf_le", *node.args, value)


def exists(scope: Scope, goal: Term) -> Attempts:
    node = derived.recast("inf", goal)
    low, high = series.ends(node)
    if low and high:
        yield scope.rule("has_inf_range", low, high, node.args[1])
    for bound in [*dict.fromkeys(_lower_bounds(scope, node))][:_GUESSES]:
        proof = scope.rule("le_inf", *node.args, bound)
        yield proof and next(derived.conjuncts(proof))


def _lower_bounds(scope: Scope, node: Term) -> Iterator[Term]:
    yield ZERO
    for relation in [s for s in scope.seen if s.op in RELATIONS and node in atoms(s)]:
        yield from filter(None, [threshold(scope, relation, node)])
    inner, name, body = scope.under(node)
    for fact in connected(inner.relations, [body]):
        if fact.claim.op in RELATIONS and name in subterms(fact.claim):
            for side in (x for x in fact.claim.args if name not in subterms(x)):
                yield -side if body.op == "neg" else side
    yield from (args_at(node, value)[1] for value in scope.candidates(node))


def attained(scope: Scope, goal: Term) -> Attempts:
    """`exists j: forall k: f[j] <= f[k]`, since only finitely many values are below one of them."""
    [body] = args_at(goal, name := derived.local(goal))
    if name.sort != "index" or body.op != "forall" or body.bodies[0].op not in ("<=", ">="):
        return
    least = sides(*args_at(body, derived.local(body)))[1]
    if derived.local(body) in subterms(least):
        return
    for value in scope.candidates(goal) or [some("index")]:
        if proof := scope.rule("minimum_attained", function([name], least), value):
            scope.learn(proof)
            yield proof if proof.claim is goal else None
