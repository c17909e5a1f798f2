"""Applies the library's bounds on tails and expectations, with parameters that are worked out.

An event is first restated as one that such a theorem speaks of: that a sum, or some other random
number, reaches a threshold. Parameters such as a range or a variance are then estimated from the
premises that compare them with something known.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, events, sums
from exact.search.logic.connectives import supposing
from exact.search.logic.expectation import pointwise
from exact.search.logic.expectation.at_outcome import METHOD, with_atoms
from exact.search.logic.expectation.linearity import as_sum
from exact.search.logic.expectation.magnitudes import fixed_ends, magnitude
from exact.search.logic.monomials import canonical
from exact.search.logic.relevance import ATOMS, COMPOUND, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import bounds_in, needs, threshold
from exact.search.matching import Binding, match, unbound
from exact.search.retrieval import Rule
from exact.terms.binders import args_at, bind, bind_guarded, function, guarded_at, replaced
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    binder,
    either,
    negation,
    sqrt,
    substitute,
    subterms,
)

Estimates = Callable[[Scope, Term, bool], Iterable[Term]]
"""Gives terms that should be at least a term, or else at most."""

_MAX_BINDINGS = 2


def relation(scope: Scope, goal: Term, estimates: Estimates) -> Attempts:
    """For a goal that bounds a mean of a known shape, as it is written or in its simplest form."""
    if METHOD in scope.search.methods_in_use or goal.op not in INEQUALITIES:
        return
    nodes = [x for x in atoms(goal) if x.op == "E"]
    if not (nodes or (pointwise.means(goal) and _speaks_of_means(scope))):
        return
    yield scope.calculate(goal)
    if not (scope.search.nesting or scope.splits or nodes):
        yield from _degenerate_case(scope, goal)
    yield from _with_a_bound(scope, goal, goal, [], estimates)
    facts = pointwise.equations(scope, nodes)
    if needs(simpler := pointwise.written_out(goal, facts), ("E",)) != needs(goal, ("E",)):
        yield from _with_a_bound(scope, goal, simpler, facts, estimates)


def _degenerate_case(scope: Scope, goal: Term) -> Attempts:
    """Theorems leave out a parameter that is 0, where a bound on a probability is just 1."""
    for probability in (atom for atom, up in needs(goal, ("P",)) if up):
        trivial = with_atoms(goal, {probability: ONE})
        names = [x for x in atoms(trivial) if x.op == "var" and x.sort == "real"]
        for positive in (apply(">", name, 0) for name in names if not trivial.scopes):
            if scope.evident(positive):
                continue
            edge = scope.assuming(negation(positive))
            if at_least_one := edge.calculate(trivial):
                easy = edge.calculate(goal, [at_least_one, *events.always(probability)])
                cases = by.lemma("excluded_middle", (positive,))
                rest = easy and supposing(scope, positive, goal, cases)
                yield easy and rest and derived.either_way(positive, goal, rest, easy)
                return


def _with_a_bound(
    scope: Scope, goal: Term, form: Term, facts: list[Proof], estimates: Estimates
) -> Attempts:
    """Each rule has an allowance of work, so that those which do not fit starve no other method."""

    def met(bound: Proof) -> Proof | None:
        more = [*facts, bound, *pointwise.equations(scope, atoms(bound.claim.args[1]))]
        if proof := scope.calculate(goal, more):
            return proof
        rest = with_atoms(form, {bound.claim.args[0]: bound.claim.args[1]})
        enough = any(x.op in COMPOUND for x in atoms(rest)) and scope.prove(rest)
        return scope.calculate(goal, [*more, enough]) if enough else None

    search = scope.search
    run = operator.call if search.nesting else search.aside
    for node, up in needs(form, ("E", "P")):
        if node.op == "E":
            attempts = _attempts(scope, node, "<=" if up else ">=", estimates)
        else:
            attempts = _for_an_event(scope, node, up, estimates)
        for attempt in attempts:
            if bound := run(partial(next, search.nested(attempt), None)):
                yield run(partial(met, bound))


def _for_an_event(
    scope: Scope, probability: Term, up: bool, estimates: Estimates
) -> Iterator[Attempts]:
    """The attempts of each rule that may bound the probability."""
    if not up:
        yield from _attempts(scope, probability, ">=", estimates)
        opposite = binder("P", "outcome", derived.opposite(*probability.bodies))
        for attempt in _for_an_event(scope, opposite, True, estimates):
            yield (_complemented(scope, probability, bound) for bound in attempt if bound)
        return
    [event] = args_at(probability, outcome := derived.local(probability))
    for restated in _restated(event, outcome):
        for attempt in _attempts(scope, bind("P", outcome, restated), "<=", estimates):
            yield (events.through(scope, probability, bound) for bound in attempt)


def _complemented(scope: Scope, probability: Term, bound: Proof) -> Proof | None:
    """A lower bound on the probability, from an upper bound on that of the opposite event."""
    total = next(events.complements(scope, probability, False), None)
    return total and by.linear(apply(">=", probability, 1 - bound.claim.args[1]), total, bound)


def bounds(scope: Scope, probability: Term, up: bool, estimates: Estimates) -> Attempts:
    if not _speaks_of_means(scope):
        return
    [event] = args_at(probability, outcome := derived.local(probability))
    if up and (sides := _two_sides(event, outcome)):
        yield events.compare(scope, probability, bind("P", outcome, sides))
    for attempt in _for_an_event(scope, probability, up, estimates) if up else ():
        yield from attempt


def _speaks_of_means(scope: Scope) -> bool:
    """Whether anything is said of an expectation or of independence, as each bound needs."""
    statements = (*scope.known, *scope.search.stated)
    return any(term.op in ("E", "integrable", "independent") for term in subterms(*statements))


def _attempts(scope: Scope, node: Term, op: str, estimates: Estimates) -> Iterator[Attempts]:
    """The rules that say most about the shape of the probability or expectation come first."""
    rules = [rule for rule in scope.rules(node.op) if _is_a_bound(rule, node.op, op)]
    for rule in sorted(rules, key=lambda rule: -rule.conclusion.args[0].size):
        for start in islice(match(rule.conclusion.args[0], node, {}), 1):
            if not any(map(_is_fixed, start.values())):
                yield _instances(scope, rule, start, estimates)


def _is_fixed(value: Term) -> bool:
    """Whether a random parameter was given a value that does not depend on the outcome."""
    return value.op == "fun" and value.value == "outcome" and not value.args[0].loose


def _instances(scope: Scope, rule: Rule, start: Binding, estimates: Estimates) -> Attempts:
    """The first instance whose premises hold, if the premises that need no estimate do."""
    if any(map(_is_about_every_rate, rule.premises)) and not any(
        map(_is_about_every_rate, scope.known)
    ):
        return
    closed = (replaced(x, start) for x in rule.premises if not unbound(x, start))
    if all(_may_hold(scope, premise) for premise in closed):
        bindings = islice(_estimated(scope, rule, start, estimates), _MAX_BINDINGS)
        yield next(filter(None, (rule.applied(x, scope.prove) for x in bindings)), None)


def _is_about_every_rate(statement: Term) -> bool:
    return any(term.op == "forall" and term.value == "real" for term in subterms(statement))


def _may_hold(scope: Scope, premise: Term) -> bool:
    """A quick test of a premise, which leaves out those that may need a long search."""
    if premise.op == "forall" and premise.value == "outcome":
        inner, outcome = scope.inside("outcome")
        inner.notice(claim := args_at(premise, outcome)[0])
        is_plain = claim.op in RELATIONS and all(x.op not in COMPOUND for x in atoms(claim))
        return not is_plain or bool(inner.calculate(claim))
    return premise.op in (*RELATIONS, "forall") or bool(scope.prove(premise))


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
    if atom.op == "inf" and (atom, True) in needs(event):
        guard, body = args_at(atom, name := derived.local(atom))
        largest = body.args[0] if body.op == "neg" else -body
        some = substitute(substitute(event, {-atom: largest}), {atom: body})
        yield from _restated(bind_guarded("exists", name, guard, some), outcome)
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
        is_a_sign = ZERO in premise.args and premise.op in RELATIONS
        if len(missing := unbound(premise, binding)) == 1 and not is_a_sign:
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
    # The term is its own bound, which is of use only where the parameter just names it.
    itself = [others[0]] if wanted[0] in premise.args else []
    for end in chain(_ends(scope, others[0], up, estimates), itself):
        if value := threshold(substitute(premise, {others[0]: end}), wanted[0]):
            if not barred.isdisjoint(subterms(value)):
                value = scope.simplified(
                    value, *(apply(">", x, 0) for x in barred if x.sort == "real")
                )
            if barred.isdisjoint(subterms(value)):
                yield function(wanted[0].args, canonical(value))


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
    if random and term.op == "*" and (size := magnitude(scope, term, random[0])):
        yield size.claim.args[1] if up else -size.claim.args[1]
    yield from estimates(scope, term, up)
    for indicator, way in needs(apply("<=" if up else ">=", term, ZERO), ("indicator",)):
        yield substitute(term, {indicator: ONE if way else ZERO})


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
