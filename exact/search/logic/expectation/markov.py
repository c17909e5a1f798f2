"""Trades a stated bound on a moment for one on a tail, as Markov and Chernoff do, and back."""

from collections.abc import Iterator

from exact.kernel.rules import sides
from exact.search.logic import derived, events
from exact.search.logic.expectation import pointwise
from exact.search.logic.expectation.at_outcome import METHOD
from exact.search.logic.expectation.magnitudes import fixed_ends
from exact.search.logic.expectation.thresholds import random_atom
from exact.search.logic.monomials import canonical
from exact.search.logic.relevance import ATOMS
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.terms.binders import args_at, bind, guarded_at
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    apply,
    exp,
    log,
    substitute,
    subterms,
)


def relation(scope: Scope, goal: Term) -> Attempts:
    if METHOD in scope.search.methods_in_use or goal.op not in ("<=", ">="):
        return
    wanted = needs(goal, ("E", "P"))
    for node, up in wanted if len(wanted) == 1 else ():
        if node.op == "P":
            yield from _by_chernoff(scope, goal, node, up)
        others = [x for x in pointwise.means(*pointwise.hypotheses(scope, node)) if x is not node]
        for other in others:
            links = _links(scope, node, other) if node.op == "P" else _links(scope, other, node)
            for link in filter(None, (pointwise.by_tangent(scope, x) for x in links)):
                yield scope.calculate(
                    goal, [link, *events.always(node if node.op == "P" else other)]
                )


def _links(scope: Scope, probability: Term, mean: Term) -> Iterator[Term]:
    """Bounds on the mean of a function of X by the chance that X is on one side of a threshold."""
    if (probability.op, mean.op) != ("P", "E"):
        return
    inner, outcome = scope.inside("outcome")
    [event], [x] = args_at(probability, outcome), args_at(mean, outcome)
    if not (atom := random_atom(event, outcome)) or not (edge := _edge(event, atom)):
        return
    if outcome in subterms(at_edge := substitute(x, {atom: edge})):
        return
    is_large = (atom, False) in needs(event, (atom.op,))
    chance = probability if is_large else 1 - probability
    yield apply("<=", at_edge * chance, mean)
    inner.notice(x)
    for end in fixed_ends(inner, x, outcome):
        yield from (
            [apply("<=", mean, at_edge + (end - at_edge) * chance)] if end is not ZERO else []
        )


def _edge(event: Term, atom: Term) -> Term | None:
    """The value of the atom at which the event begins, on the positive side of an `abs`."""
    folds = {t: t.args[0] for t in subterms(event, whole=ATOMS) if t.op == "abs"}
    return threshold(substitute(event, folds), atom)


def is_about_every_rate(statement: Term) -> bool:
    """Whether it may bound a moment generating function at many rates."""
    parts = [*subterms(statement)]
    return any(t.op == "forall" and t.value == "real" for t in parts) and any(
        t.op == "E" for t in parts
    )


def _by_chernoff(scope: Scope, goal: Term, probability: Term, up: bool) -> Attempts:
    """To show `P(Y >= t) <= exp(-L)`, take the rate `s = 2*L/t`.

    Then `exp(-s*t)` is `exp(-2*L)`, and it is left to show `E(exp(s*Y)) <= exp(L)`. That is the
    best rate for a sub-Gaussian tail, and the usual one for a sub-gamma tail.
    """
    if not any(map(is_about_every_rate, scope.known)) or not (
        asked := threshold(goal, probability)
    ):
        return
    [event] = args_at(probability, outcome := derived.local(probability))
    event, asked = (event, asked) if up else (derived.opposite(event), canonical(1 - asked))
    if event.op not in INEQUALITIES:
        return
    y, t = sides(event)
    y, t = (y, t) if outcome in subterms(y) else (-t, -y)
    if (
        outcome in subterms(t)
        or y.op in ("abs", "inf")
        or (y.op == "neg" and y.args[0].op == "inf")
    ):
        return
    y, t = _centred(scope, y, t, outcome)
    level = scope.simplified(-log(asked))
    rate = scope.simplified(2 * level / t)
    moment = bind("E", outcome, exp(rate * y))
    if not (small := scope.search.within(0.5, _proofs(scope, apply("<=", moment, exp(level))))):
        return
    tail = probability if up else 1 - probability
    link = pointwise.by_tangent(scope, apply("<=", exp(rate * t) * tail, moment))
    yield link and scope.calculate(goal, [small, link])


def _centred(scope: Scope, y: Term, t: Term, outcome: Term) -> tuple[Term, Term]:
    """The same event `y >= t`, shifted so that y is what a stated moment speaks of, up to sign."""
    for stated in (x for x in scope.stated("forall") if x.value == "real"):
        for mean in pointwise.means(guarded_at(stated, ONE)[1]):
            [x] = args_at(mean, outcome) if mean.op == "E" else [mean]
            for own in (x.args[0], -x.args[0]) if x.op == "exp" else ():
                if outcome not in subterms(shift := canonical(own - y)):
                    return canonical(own), canonical(t + shift)
    return y, t


def _proofs(scope: Scope, goal: Term) -> Attempts:
    if scope.prove(derived.recast("integrable", goal.args[0])):
        yield scope.prove(goal)
