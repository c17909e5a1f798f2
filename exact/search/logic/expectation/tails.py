"""Bounds a probability by the library's tail bounds, with parameters that are worked out.

The event is first restated as one that such a theorem speaks of: that a sum, or some other random
number, reaches a threshold. Parameters such as a range or a variance are then estimated from the
premises that compare them with something known.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from exact.search.fresh import fresh
from exact.search.logic import derived, events
from exact.search.logic.expectation.linearity import as_sum, evaluated
from exact.search.logic.relevance import ATOMS, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.search.matching import Binding, match, unbound
from exact.search.retrieval import Rule
from exact.terms.binders import args_at, bind, bind_guarded, function, guarded_at, replaced
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    apply,
    either,
    sqrt,
    substitute,
    subterms,
)

Estimates = Callable[[Scope, Term, bool], Iterable[Term]]
"""Gives terms that should be at least a term, or else at most."""

_MAX_BINDINGS = 2


def upper(scope: Scope, probability: Term, estimates: Estimates) -> Attempts:
    [event] = args_at(probability, outcome := derived.local(probability))
    if sides := _two_sides(event, outcome):
        yield events.compare(scope, probability, bind("P", outcome, sides))
    for restated in _restated(event, outcome):
        wider = bind("P", outcome, restated)
        for rule in filter(_is_a_tail_bound, scope.rules("P")):
            for start in islice(match(rule.conclusion.args[0], wider, {}), 1):
                for binding in islice(_estimated(scope, rule, start, estimates), _MAX_BINDINGS):
                    yield events.through(scope, probability, rule.applied(binding, scope.prove))


def _is_a_tail_bound(rule: Rule) -> bool:
    about_samples = any(premise.op == "sample" for premise in rule.premises)
    bounds_above = rule.conclusion.op == "<=" and rule.conclusion.args[0].op == "P"
    return bounds_above and not about_samples and not isinstance(rule.source, str)


def _random_atom(relation: Term, outcome: Term) -> Term | None:
    random = [atom for atom in atoms(relation) if outcome in subterms(atom)]
    return random[0] if relation.op in INEQUALITIES and len(random) == 1 else None


def _two_sides(event: Term, outcome: Term) -> Term | None:
    """That a random sum is far from something, as the union of its two tails."""
    if (atom := _random_atom(event, outcome)) and atom.op in ("sum", "count"):
        for node, up in needs(event, ("abs",)):
            if not up and atom in subterms(node):
                return either(*(substitute(event, {node: x}) for x in (*node.args, -node.args[0])))
    return None


def _restated(event: Term, outcome: Term) -> Iterator[Term]:
    """Events `random >= threshold` that this one seems to imply, also under one `exists`."""
    if event.op == "exists" and event.value == "int":
        guard, body = guarded_at(event, name := derived.local(event))
        yield from (bind_guarded("exists", name, guard, x) for x in _restated(body, outcome))
    if not (atom := _random_atom(event, outcome)):
        return
    for node, up in needs(event, ("abs", "^")):
        if not up and atom in subterms(node) and (end := threshold(event, node)):
            yield apply(">=", apply("abs", node.args[0]), end if node.op == "abs" else sqrt(end))
            return
    if not (end := threshold(event, atom)):
        return
    [(_, is_small)] = needs(event, (atom.op,))[:1] or [(atom, False)]
    if total := as_sum(atom, outcome):
        guard, body = args_at(total, name := derived.local(total))
        flipped = bind("sum", name, guard, -body), -end
        yield apply(">=", *(flipped if is_small else (total, end)))
    else:
        yield apply(">=", -atom, -end) if is_small else apply(">=", atom, end)


def _estimated(
    scope: Scope, rule: Rule, binding: Binding, estimates: Estimates
) -> Iterator[Binding]:
    """Each way to complete the binding, one premise with one open parameter at a time."""
    if binding.keys() >= {*rule.parameters}:
        yield binding
        return
    for premise in rule.premises:
        if len(missing := unbound(premise, binding)) == 1:
            # The parameter may have the name of something in the goal.
            unknown = fresh("parameter", missing[0].sort)
            statement = replaced(premise, binding | {missing[0]: unknown})
            if values := [*islice(_solutions(scope, statement, unknown, estimates), _MAX_BINDINGS)]:
                for value in values:
                    yield from _estimated(scope, rule, binding | {missing[0]: value}, estimates)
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
    scope.notice(others[0])
    up = (others[0] is premise.args[0]) == (premise.op == "<=")
    barred = set(opened) - set(wanted[0].args)
    for end in _ends(scope, others[0], up, estimates):
        if value := threshold(substitute(premise, {others[0]: end}), wanted[0]):
            if not barred.isdisjoint(subterms(value)):
                value = scope.simplified(
                    value, *(apply(">", x, 0) for x in barred if x.sort == "real")
                )
            if barred.isdisjoint(subterms(value)):
                yield function(wanted[0].args, value)


def _ends(scope: Scope, term: Term, up: bool, estimates: Estimates) -> Iterator[Term]:
    """Estimates of a term, with its expectations and indicators worked out first."""
    if term.op == "E" and (found := evaluated(scope, term)):
        yield from _ends(scope, found.equation.claim.args[1], up, estimates)
        return
    yield from estimates(scope, term, up)
    for indicator, way in needs(apply("<=" if up else ">=", term, ZERO), ("indicator",)):
        yield substitute(term, {indicator: ONE if way else ZERO})
    yield term
