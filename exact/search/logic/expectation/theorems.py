"""Applies the library's bounds on tails and expectations, with parameters that are worked out.

An event is first restated as one that such a theorem speaks of: that a sum, or some other random
number, reaches a threshold. Parameters such as a range or a variance are then estimated from the
premises that compare them with something known.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from exact.kernel.certificate import Proof
from exact.search.fresh import fresh
from exact.search.logic import derived, events
from exact.search.logic.expectation import pointwise
from exact.search.logic.expectation.at_outcome import METHOD
from exact.search.logic.expectation.linearity import as_sum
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


def of_expectations(scope: Scope, goal: Term, estimates: Estimates) -> Attempts:
    """For a goal that bounds an expectation of a known shape, as written or in simplest form."""
    if METHOD in scope.search.methods_in_use or goal.op not in INEQUALITIES:
        return
    if not (nodes := [x for x in atoms(goal) if x.op == "E"]):
        return
    yield scope.calculate(goal)
    yield from _with_a_bound(scope, goal, goal, [], estimates)
    facts = pointwise.equations(scope, nodes)
    if (simpler := pointwise.written_out(goal, facts)) is not goal:
        yield from _with_a_bound(scope, goal, simpler, facts, estimates)


def _with_a_bound(
    scope: Scope, goal: Term, form: Term, facts: list[Proof], estimates: Estimates
) -> Attempts:
    for node, up in needs(form, ("E",)):
        bounds = _instances(scope, node, "<=" if up else ">=", estimates)
        for bound in filter(None, scope.search.nested(bounds)):
            more = [x for x in atoms(bound.claim) if x.op == "E" and x is not node]
            yield scope.calculate(goal, [*facts, bound, *pointwise.equations(scope, more)])


def upper(scope: Scope, probability: Term, estimates: Estimates) -> Attempts:
    if not _speaks_of_means(scope):
        return
    [event] = args_at(probability, outcome := derived.local(probability))
    if sides := _two_sides(event, outcome):
        yield events.compare(scope, probability, bind("P", outcome, sides))
    for restated in _restated(event, outcome):
        wider = bind("P", outcome, restated)
        for bound in _instances(scope, wider, "<=", estimates):
            yield events.through(scope, probability, bound)


def lower(scope: Scope, probability: Term, estimates: Estimates) -> Attempts:
    if _speaks_of_means(scope):
        yield from _instances(scope, probability, ">=", estimates)


def _speaks_of_means(scope: Scope) -> bool:
    """Whether anything is said of an expectation or of independence, as each bound needs."""
    statements = (*scope.known, *scope.search.stated)
    return any(term.op in ("E", "integrable", "independent") for term in subterms(*statements))


def _instances(scope: Scope, node: Term, op: str, estimates: Estimates) -> Attempts:
    """The rules that say most about the shape of the probability or expectation come first."""
    rules = [rule for rule in scope.rules(node.op) if _is_a_bound(rule, node.op, op)]
    for rule in sorted(rules, key=lambda rule: -rule.conclusion.args[0].size):
        for start in islice(match(rule.conclusion.args[0], node, {}), 1):
            for binding in islice(_estimated(scope, rule, start, estimates), _MAX_BINDINGS):
                yield rule.applied(binding, scope.prove)


def _is_a_bound(rule: Rule, head: str, op: str) -> bool:
    """Bounds for samples, and the rows about any event, have methods of their own."""
    if rule.conclusion.op != op or (node := rule.conclusion.args[0]).op != head:
        return False
    about_samples = any(premise.op == "sample" for premise in rule.premises)
    is_general = isinstance(rule.source, str) if head == "P" else node.bodies[0].op == "at"
    return not about_samples and not is_general


def _random_atom(relation: Term, outcome: Term) -> Term | None:
    random = [atom for atom in atoms(relation) if outcome in subterms(atom)]
    return random[0] if relation.op in INEQUALITIES and len(random) == 1 else None


def _two_sides(event: Term, outcome: Term) -> Term | None:
    """That a random number is far from something, as the union of its two tails."""
    if atom := _random_atom(event, outcome):
        for node, up in needs(event, ("abs",)):
            if not up and atom in subterms(node):
                return either(*(substitute(event, {node: x}) for x in (*node.args, -node.args[0])))
    return None


def _restated(event: Term, outcome: Term) -> Iterator[Term]:
    """Events `random >= threshold` that this one seems to imply, also under one `exists`."""
    if event.op == "exists" and event.value == "int":
        guard, body = guarded_at(event, name := derived.local(event))
        yield from (bind_guarded("exists", name, guard, x) for x in _restated(body, outcome))
    if event.op == "forall":
        yield event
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
        yield from [apply("<=", total, end)] if is_small else []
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
    """Estimates of a term, and at last the term itself."""
    yield from estimates(scope, term, up)
    for indicator, way in needs(apply("<=" if up else ">=", term, ZERO), ("indicator",)):
        yield substitute(term, {indicator: ONE if way else ZERO})
    yield term
