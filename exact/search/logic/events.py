"""Bounds on probabilities, and proofs that an event is measurable."""

from collections.abc import Sequence
from functools import reduce

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.series import between
from exact.search.logic.shapes import threshold
from exact.terms.binders import applied, args_at, bind, bind_guarded, function, guarded_at
from exact.terms.signature import BINDERS
from exact.terms.term import (
    FALSE,
    RELATIONS,
    TRUE,
    Term,
    apply,
    binder,
    both,
    either,
    sqrt,
    substitute,
    subterms,
)

_NONE = apply("<=", binder("P", "outcome", FALSE), 0)
_MEASURABLE = {"not": "measurable_not"} | dict.fromkeys(RELATIONS, "measurable_relation")
_MEASURABLE |= dict.fromkeys(("and", "or"), "measurable_connective")
_MEASURABLE |= dict.fromkeys(("neg", "abs", "^"), "measurable_unary")
_MEASURABLE |= dict.fromkeys(("+", "-", "*", "min", "max"), "measurable_binary")


def always(probability: Term) -> list[Proof]:
    terms = probability.args
    return [by.lemma("probability_nonneg", terms), by.lemma("probability_le_one", terms)]


def are_opposite(one: Term, other: Term) -> bool:
    [first], [second] = one.bodies, other.bodies
    return first is derived.opposite(second) or second is derived.opposite(first)


def compare(scope: Scope, low: Term, high: Term) -> Proof | None:
    return scope.rule("monotonicity", *low.args, *high.args)


def _through(scope: Scope, probability: Term, bound: Proof | None) -> Proof | None:
    """A bound on the probability, from one on an event that its own implies."""
    if not bound or (wider := bound.claim.args[0]) is probability:
        return bound
    link = compare(scope, probability, wider)
    return link and by.linear(apply("<=", probability, bound.claim.args[1]), link, bound)


def of_either(probability: Term) -> Proof | None:
    [event] = probability.bodies
    if event.op != "or" or len(event.args) != 2:
        return None
    return by.lemma("probability_or", [binder("fun", "outcome", case) for case in event.args])


def upper(scope: Scope, probability: Term) -> Attempts:
    [event] = args_at(probability, outcome := derived.local(probability))

    def chance(statement: Term) -> Term:
        return bind("P", outcome, statement)

    if event.op == "and":
        yield from (compare(scope, probability, chance(part)) for part in event.args)
    elif event.op == "not":
        inward = derived.opposite(event.args[0])
        yield None if inward is event else compare(scope, probability, chance(inward))
    elif event.op == "exists":
        yield from (_through(scope, probability, b) for b in _unions(scope, event, outcome))
    elif chosen := _chosen(event, outcome):
        name = fresh("chosen", chosen.sort)
        guard = _range_of_choice(scope, function([outcome], chosen), name)
        some = bind_guarded("exists", name, guard, substitute(event, {chosen: name}))
        yield compare(scope, probability, chance(some))
    elif wider := _without_extreme(event, outcome):
        yield compare(scope, probability, chance(wider))
    elif event.op in RELATIONS:
        yield from (_through(scope, probability, b) for b in _tails(scope, event, outcome))


def impossible(scope: Scope, probability: Term) -> Proof | None:
    return _through(scope, probability, derived.weakened(by.lemma("probability_false", ()), _NONE))


def combined(scope: Scope, probability: Term, others: Sequence[Term], up: bool) -> Proof | None:
    """That the event implies one of the others, or that they together imply it."""
    event = reduce(lambda x, y: (either if up else both)(y, x), (p.bodies[0] for p in others))
    return compare(scope, *(probability, binder("P", "outcome", event))[:: 1 if up else -1])


def _without_extreme(event: Term, outcome: Term) -> Term | None:
    """That the relation holds for one of the things of which it takes the least or the greatest."""
    for node in reversed([*subterms(event, whole=BINDERS)]) if event.op in RELATIONS else ():
        if node.op in ("min", "max") and outcome in subterms(node):
            return either(*(substitute(event, {node: arg}) for arg in node.args))
        if node.op == "inf" and outcome in subterms(node):
            guard, body = args_at(node, name := derived.local(node))
            return bind_guarded("exists", name, guard, substitute(event, {node: body}))
    return None


def _range_of_choice(scope: Scope, choice: Term, name: Term) -> Term:
    """The stated range of a whole number that depends on the outcome, as a guard on `name`."""
    inner, outcome = scope.inside("outcome")
    inner.notice(chosen := applied(choice, outcome))
    pairs = [sides(fact.claim) for fact in inner.relations if fact.claim.op in ("<=", ">=")]
    lows = [y for x, y in pairs if x is chosen and y.sort == "int" and outcome not in subterms(y)]
    highs = [x for x, y in pairs if y is chosen and x.sort == "int" and outcome not in subterms(x)]
    return between(lows[0], name, next(iter(highs), None)) if lows else TRUE


def _chosen(event: Term, outcome: Term) -> Term | None:
    """The innermost place in a family that depends on the outcome."""
    places = (place for t in subterms(event) if t.op == "at" for place in t.args)
    return next(
        (x for x in places if x is not outcome and not x.loose and outcome in subterms(x)), None
    )


def _unions(scope: Scope, event: Term, outcome: Term) -> Attempts:
    name = derived.local(event)
    guard, body = guarded_at(event, name)
    if outcome in subterms(guard):
        guard, [body] = TRUE, args_at(event, name)
    funs = function([name], guard), function([name, outcome], body)
    each = function([name], bind("P", outcome, body))
    yield scope.rule("union_bound", *funs, each)


def _tails(scope: Scope, event: Term, outcome: Term) -> Attempts:
    """Hoeffding's inequality, at the deviation that the event implies."""
    for stated in scope.stated("sample"):
        [mean], expectation = args_at(stated.args[0], outcome), stated.args[4]
        holding = [t for t in subterms(event) if mean in subterms(t)]
        if not holding:
            continue
        if folded := next((t for t in holding if t.op in ("abs", "^")), None):
            t = threshold(scope, event, folded)
            tails = [("hoeffding", t if folded.op == "abs" else sqrt(t))] if t else []
        else:
            tails = _one_sided(scope, event, mean, expectation)
        for name, t in tails:
            yield None if outcome in subterms(t) else scope.rule(name, *stated.args, t)


def _one_sided(scope: Scope, event: Term, mean: Term, expectation: Term) -> list[tuple[str, Term]]:
    tails = {"hoeffding_upper": mean - expectation, "hoeffding_lower": expectation - mean}
    for name, deviation in tails.items():
        if event.op != "!=" and deviation in event.args and deviation is sides(event)[0]:
            return [(name, sides(event)[1])]
    if not (end := threshold(scope, event, mean)):
        return []
    return [(name, scope.simplified(substitute(t, {mean: end}))) for name, t in tails.items()]


def complements(scope: Scope, probability: Term, up: bool) -> Attempts:
    """That the probabilities of an event and its opposite add up to at most 1, or at least 1."""
    terms, other = (
        probability.args,
        binder("P", "outcome", derived.opposite(*probability.bodies)),
    )
    if not (whole := scope.rule("complement" if up else "one_le_add_not", *terms)):
        return
    denied = whole.claim.args[0].args[1]
    link = compare(scope, *((other, denied) if up else (denied, other)))
    total = by.reverse(whole) if up else whole
    yield link and by.linear(apply("<=" if up else ">=", probability + other, 1), total, link)


def measurable(scope: Scope, goal: Term) -> Attempts:
    [x] = args_at(goal, outcome := derived.local(goal))
    proof = None
    if outcome not in subterms(x):
        if x.sort != "index":
            proof = scope.rule(
                "measurable_" + ("statement" if x.sort == "statement" else "number"), x
            )
    elif x.sort == "statement" and (chosen := _chosen(x, outcome)):
        name = fresh("chosen", chosen.sort)
        each = function([name, outcome], substitute(x, {chosen: name}))
        proof = scope.rule("measurable_choice", function([outcome], chosen), each)
    elif x.op in ("exists", "forall") and x.value != "outcome":
        name = derived.local(x)
        each = function([name, outcome], *args_at(x, name))
        proof = scope.rule("measurable_quantifier", each)
    elif x.op == "/" and outcome not in subterms(x.args[1]):
        proof = scope.rule("measurable_div", function([outcome], x.args[0]), x.args[1])
    elif x.op in _MEASURABLE and len(args := x.args[: 1 if x.op == "^" else None]) <= 2:
        proof = scope.rule(_MEASURABLE[x.op], *(function([outcome], arg) for arg in args))
    elif stated := [s for s in scope.stated("sample") if s.args[0] is goal.args[0]]:
        proof = scope.rule("measurable_sample", *stated[0].args)
    yield from (part for part in (derived.conjuncts(proof) if proof else ()) if part.claim is goal)
