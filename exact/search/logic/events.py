"""Bounds on probabilities, and proofs that an event is measurable."""

from collections.abc import Sequence
from functools import reduce

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived
from exact.search.logic.ranges import between
from exact.search.logic.scope import Attempts, Scope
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
    substitute,
    subterms,
)

_NONE = apply("<=", binder("P", "outcome", FALSE), 0)


def always(probability: Term) -> list[Proof]:
    terms = probability.args
    return [by.lemma("probability_nonneg", terms), by.lemma("probability_le_one", terms)]


def are_opposite(one: Term, other: Term) -> bool:
    [first], [second] = one.bodies, other.bodies
    return first is derived.opposite(second) or second is derived.opposite(first)


def compare(scope: Scope, low: Term, high: Term) -> Proof | None:
    return scope.rule("monotonicity", *low.args, *high.args)


def implied(probability: Term, wider: Term, outcome: Term, proof: Proof) -> Proof:
    """`P(A) <= P(B)`, from a proof of B at the outcome that may suppose A there."""
    [event] = args_at(probability, outcome)
    always = derived.generalized(outcome, derived.implication(event, wider, proof))
    return by.lemma("monotonicity", (*probability.args, function([outcome], wider)), always)


def through(scope: Scope, probability: Term, bound: Proof | None) -> Proof | None:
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
        yield from (through(scope, probability, b) for b in _unions(scope, event, outcome))
    elif chosen := chosen_place(event, outcome):
        name = fresh("chosen", chosen.sort)
        guard = _range_of_choice(scope, function([outcome], chosen), name)
        some = bind_guarded("exists", name, guard, substitute(event, {chosen: name}))
        yield compare(scope, probability, chance(some))
    elif wider := _without_extreme(event, outcome):
        yield compare(scope, probability, chance(wider))


def impossible(scope: Scope, probability: Term) -> Proof | None:
    return through(scope, probability, derived.weakened(by.lemma("probability_false", ()), _NONE))


def combined(scope: Scope, probability: Term, others: Sequence[Term], up: bool) -> Proof | None:
    """That the event implies one of the others, or that they together imply it."""
    event = reduce(lambda x, y: (either if up else both)(y, x), (p.bodies[0] for p in others))
    other = binder("P", "outcome", event)
    return compare(scope, probability, other) if up else compare(scope, other, probability)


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
    """The stated set or range of an index that depends on the outcome, as a guard on `name`."""
    inner, outcome = scope.inside("outcome")
    inner.notice(chosen := applied(choice, outcome))
    for member in inner.stated("at"):
        guard = substitute(member, {chosen: name})
        if guard is not member and outcome not in subterms(guard):
            return guard
    pairs = [sides(fact.claim) for fact in inner.relations if fact.claim.op in ("<=", ">=")]
    lows = [y for x, y in pairs if x is chosen and y.sort == "int" and outcome not in subterms(y)]
    highs = [x for x, y in pairs if y is chosen and x.sort == "int" and outcome not in subterms(x)]
    return between(lows[0], name, next(iter(highs), None)) if lows else TRUE


def chosen_place(event: Term, outcome: Term) -> Term | None:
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


def complements(scope: Scope, probability: Term, up: bool) -> Attempts:
    """That the probabilities of an event and its opposite add up to at most 1, or at least 1."""
    terms, other = (
        probability.args,
        binder("P", "outcome", derived.opposite(*probability.bodies)),
    )
    if not (whole := scope.rule("complement" if up else "one_le_add_not", *terms)):
        return
    denied = whole.claim.args[0].args[1]
    link = compare(scope, other, denied) if up else compare(scope, denied, other)
    total = by.reverse(whole) if up else whole
    yield link and by.linear(apply("<=" if up else ">=", probability + other, 1), total, link)
