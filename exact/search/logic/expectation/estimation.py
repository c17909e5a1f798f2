"""Guesses the parameters of a theorem, such as a range or a variance, from its premises."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from exact.search.fresh import fresh
from exact.search.logic import sums
from exact.search.logic.expectation import pointwise
from exact.search.logic.expectation.magnitudes import fixed_ends, magnitude
from exact.search.logic.monomials import canonical
from exact.search.logic.relevance import ATOMS, atoms
from exact.search.logic.scope import Scope
from exact.search.logic.shapes import bounds_in, needs, threshold
from exact.search.matching import Binding, unbound
from exact.search.retrieval import Rule
from exact.terms.binders import function, guarded_at, replaced
from exact.terms.term import (
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    substitute,
    subterms,
)

Estimates = Callable[[Scope, Term, bool], Iterable[Term]]
"""Gives terms that should be at least a term, or else at most."""

GUESSES = 2
"""For each parameter, and for each theorem."""


def completions(
    scope: Scope, rule: Rule, binding: Binding, estimates: Estimates
) -> Iterator[Binding]:
    """Each way to complete the binding, one premise with one open parameter at a time."""
    if binding.keys() >= {*rule.parameters}:
        yield binding
        return
    for premise in rule.premises:
        is_a_sign = ZERO in premise.args and premise.op in RELATIONS
        if len(missing := unbound(premise, binding)) == 1 and not is_a_sign:
            # The parameter may have the name of something in the goal.
            unknown = fresh("parameter", missing[0].sort)
            statement = replaced(premise, binding | {missing[0]: unknown})
            if values := [*islice(_solutions(scope, statement, unknown, estimates), GUESSES)]:
                for value in values:
                    yield from completions(scope, rule, binding | {missing[0]: value}, estimates)
                return


def _solutions(scope: Scope, premise: Term, unknown: Term, estimates: Estimates) -> Iterator[Term]:
    """Values of the unknown at which the premise is just met by an estimate of its other side."""
    opened = []
    while premise.op == "forall":
        scope, name = scope.inside(premise.value)
        guard, premise = guarded_at(premise, name)
        if unknown in unbound(guard, {}):
            return
        scope = scope.assuming(guard)
        opened.append(name)
    wanted = [t for t in subterms(premise, whole=ATOMS) if unknown in (t, t.function)]
    others = [side for side in premise.args if unknown not in unbound(side, {})]
    if premise.op not in ("<=", ">=", "=") or len(wanted) != 1 or len(others) != 1:
        return
    is_at_hand = others[0].op == "sum" and others[0] in scope.seen
    scope.notice(others[0])
    up = (others[0] is premise.args[0]) == (premise.op == "<=")
    barred = set(opened) - set(wanted[0].args)
    # The term is its own bound, which is of use only where the parameter just names it.
    itself = [others[0]] if wanted[0] in premise.args else []
    early = itself if is_at_hand and not pointwise.means(others[0]) else []
    for end in chain(early, _ends(scope, others[0], up, estimates), itself):
        if value := threshold(substitute(premise, {others[0]: end}), wanted[0]):
            if not barred.isdisjoint(subterms(value)):
                value = scope.simplified(
                    value, *(apply(">", x, 0) for x in barred if x.sort == "real")
                )
            if barred.isdisjoint(subterms(value)):
                yield function(wanted[0].args, _without_signs(canonical(value)))


def _without_signs(term: Term) -> Term:
    """The same number with no `abs` under a square."""
    squares = (t for t in subterms(term) if t.op == "^" and t is t.args[0] ** 2)
    return substitute(term, {t: t.args[0].args[0] ** 2 for t in squares if t.args[0].op == "abs"})


def _ends(scope: Scope, term: Term, up: bool, estimates: Estimates) -> Iterator[Term]:
    """Estimates of a term: by its value, by what is known, and by the ranges of its parts."""
    if term.op == "sum":
        found = pointwise.equations(scope, [term]) or sums.expansion(scope, term)
        value = pointwise.written_out(term, found)
        if not any(x.op == "sum" for x in atoms(value)):
            yield from [value] if not value.scopes else estimates(scope, value, up)
    if term.op == "P":
        yield from _by_the_opposite(scope, term, up)
    random = [t for t in subterms(term) if t.sort == "outcome" and not t.loose]
    if random and (values := [x for x in fixed_ends(scope, term, random[0]) if x.op == "num"]):
        extreme = (max if up else min)(values, key=lambda x: x.value)
        yield from [extreme] if len(values) > 1 else []
    if random and term.op in ("*", "/", "neg", "-", "+"):
        yield from _at_the_ends(scope, term, random[0], up)
    yield from estimates(scope, term, up)
    for indicator, way in needs(apply("<=" if up else ">=", term, ZERO), ("indicator",)):
        yield substitute(term, {indicator: ONE if way else ZERO})


def _at_the_ends(scope: Scope, term: Term, outcome: Term, up: bool) -> Iterator[Term]:
    """The term at the end of the range of its random part at which it is extreme, or its size."""
    for atom in (x for x in atoms(term) if outcome in subterms(x)):
        for end in fixed_ends(scope, atom, outcome):
            value = substitute(term, {atom: end})
            is_fixed = outcome not in subterms(value)
            if is_fixed and scope.calculate(apply("<=" if up else ">=", term, value)):
                yield value
                return
    if size := magnitude(scope, term, outcome):
        yield size.claim.args[1] if up else -size.claim.args[1]


def _by_the_opposite(scope: Scope, probability: Term, up: bool) -> Iterator[Term]:
    """A stated bound on it, or else on the chance of an event that excludes or completes it."""
    statements = [fact.claim for fact in scope.relations]
    yield from (end for known in statements for end in bounds_in(known, probability, up))
    for known in statements:
        for other in (x for x in atoms(known) if x.op == "P" and x is not probability):
            total = apply("<=" if up else ">=", probability + other, 1)
            for end in bounds_in(known, other, not up):
                if proof := pointwise.by_tangent(scope, total):
                    scope.learn(proof)
                    yield 1 - end
