"""That an infimum exists, lower bounds on it, and that it is attained."""

from collections.abc import Iterator
from itertools import islice

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.logic import derived, sums, witnesses
from exact.search.logic.backchaining import part_of
from exact.search.logic.connectives import at_issue, split
from exact.search.logic.monomials import pieces
from exact.search.logic.relevance import atoms, connected
from exact.search.logic.scope import Attempts, Scope, some
from exact.search.logic.shapes import bounds_in, linear_root, needs, threshold
from exact.terms.binders import args_at, function, guarded_at
from exact.terms.sorts import NUMBERS
from exact.terms.term import (
    FALSE,
    INEQUALITIES,
    RELATIONS,
    ZERO,
    Term,
    apply,
    negation,
    rebuild,
    subterms,
)

_GUESSES = 8


def lower(scope: Scope, node: Term, asked: Term | None) -> Attempts:
    """The lower bound that the goal asks for, then those that the facts suggest."""
    guesses = [asked, *islice(_lower_bounds(scope, node), _GUESSES)] if asked else [ZERO]
    for bound in dict.fromkeys(guesses):
        yield scope.rule("le_inf", *node.args, bound)


def upper(scope: Scope, node: Term) -> Attempts:
    """At the values that have come up, and then at those where a formula may be least."""
    if scope.prove(derived.recast("has_inf", node)):
        for value in dict.fromkeys([*scope.candidates(node), *_guesses(scope, node)]):
            yield scope.rule("inf_le", *node.args, value)


def _guesses(scope: Scope, node: Term) -> list[Term]:
    return witnesses.guesses(node, scope.search.depth > 2) if node.value in NUMBERS else []


def _least(scope: Scope, node: Term) -> Proof | None:
    """That the infimum exists and is one of the values, if there are finitely many."""
    finite = node.value != "real" and sums.is_finite(scope, node)
    return scope.rule("inf_finite", *node.args) if finite else None


def at_a_minimum(scope: Scope, goal: Term) -> Attempts:
    """Name the place at which an infimum over a finite set is attained."""
    spoken = (t for s in (goal, *at_issue(scope)) for t in atoms(s))
    for node in dict.fromkeys(t for t in spoken if t.op == "inf" and not t.loose):
        named = any(s.op == "=" and s.args[1] is node for s in scope.supposed)
        wanted = goal.op not in RELATIONS or node in atoms(goal)
        may_split = wanted and not named and scope.splits < scope.search.depth
        if may_split and (least := _least(scope, node)):
            yield split(scope, [*by.conjuncts(least)][1], goal)
            return


def attained_first(scope: Scope, goal: Term) -> Attempts:
    """A minimum that needs a lower bound and stands inside a function is best given a place."""
    wanted = [atom for atom, up in needs(goal) if atom.op == "inf" and not up]
    if any(not linear_root(by.gap(goal), atom) for atom in wanted):
        yield from at_a_minimum(scope, goal)


def approached(scope: Scope, goal: Term) -> Attempts:
    """`exists k: f[k] < b`, or else b would be a lower bound above the infimum of f."""
    claim = guarded_at(goal, name := derived.local(goal))[1]
    nodes = [x for x in scope.seen if x.op == "inf" and x.value == goal.value]
    for node in nodes if claim.op in INEQUALITIES else ():
        if claim.op in ("<=", ">=") and node.value != "real" and sums.is_finite(scope, node):
            continue  # it is attained, which needs no strict bound
        match pieces(args_at(node, name)[1] + by.gap(claim), name):
            case [] | [(_, Term("num"))] as constant:
                bound = constant[0][0] if constant else ZERO
                above = scope.prove(apply("<", node, bound))
                below = above and scope.assuming(negation(goal)).rule("le_inf", *node.args, bound)
                if above and below:
                    clash = by.linear(FALSE, above, [*by.conjuncts(below)][1])
                    yield derived.affirmed(goal, clash)


def exists(scope: Scope, goal: Term) -> Attempts:
    node = derived.recast("inf", goal)
    yield part_of(_least(scope, node), goal)
    for bound in [*dict.fromkeys(_lower_bounds(scope, node))][:_GUESSES]:
        yield part_of(scope.rule("le_inf", *node.args, bound), goal)


def _lower_bounds(scope: Scope, node: Term) -> Iterator[Term]:
    yield ZERO
    for relation in [s for s in scope.seen if s.op in RELATIONS and node in atoms(s)]:
        yield from filter(None, [threshold(relation, node)])
    inner, name, body = scope.under(node)
    yield from filter(None, [_enclosed(inner, name, body, False)])
    sides_known = [
        side
        for fact in connected(inner.relations, [body])
        if fact.claim.op in RELATIONS and name in subterms(fact.claim)
        for side in fact.claim.args
        if name not in subterms(side)
    ]
    yield from (-side if body.op == "neg" else side for side in sides_known)
    values = [*_guesses(scope, node)[:2], *scope.candidates(node)]
    yield from (args_at(node, value)[1] for value in values)


def _enclosed(
    scope: Scope, name: Term, term: Term, up: bool, passed: tuple[Term, ...] = ()
) -> Term | None:
    """A bound that is free of `name`, by interval arithmetic on the bounds that are stated."""
    if name not in subterms(term):
        return term
    stated = [x for fact in scope.relations for x in bounds_in(fact.claim, term, up)]
    if bound := next((x for x in stated if name not in subterms(x)), None):
        return bound
    if term.op == "at" and len(passed) < 2 and term not in passed:
        further = (_enclosed(scope, name, x, up, (*passed, term)) for x in stated)
        return next(filter(None, further), None)
    if term.op == "*" and term.args[0].op == "num":
        bound = _enclosed(scope, name, term.args[1], up == (term.args[0].value > 0), passed)
        return bound and term.args[0] * bound
    if term.op in ("abs", "*", "^") and (up or term.op == "*"):
        ends = [_enclosed(scope, name, x, way, passed) for x in term.args for way in (True, False)]
        sizes = [apply("abs", x) for x in ends if x]
        if len(sizes) < len(ends):
            return None
        largest = [apply("max", *pair) for pair in zip(sizes[::2], sizes[1::2], strict=True)]
        size = largest[0] ** term.args[1] if term.op == "^" else rebuild(term, largest)
        return size if up else -size
    if term.op in ("abs", "^", "sqrt", "exp") and not up:
        return ZERO
    if term.op == "inf":
        inner, other, body = scope.under(term)
        bound = _enclosed(inner, other, body, up)
        return bound and _enclosed(scope, name, bound, up)
    if term.op not in ("+", "-", "neg", "/", "min", "max", "sqrt", "exp", "log"):
        return None
    flips = [term.op == "neg" or (term.op in ("-", "/") and place == 1) for place in range(2)]
    pairs = zip(term.args, flips, strict=False)
    args = [_enclosed(scope, name, x, up ^ flip, passed) for x, flip in pairs]
    return rebuild(term, [*filter(None, args)]) if all(args) else None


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
