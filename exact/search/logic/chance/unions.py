"""Proves a bound on a probability: the event implies a union that is within the budget."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import islice, product, takewhile

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.logic import derived, events, ranges, sums
from exact.search.logic.chance import families, parameters
from exact.search.logic.chance.deviations import Deviation, needed
from exact.search.logic.chance.exclusion import impossible
from exact.search.logic.chance.families import PARAMETER, Tail, has_chance
from exact.search.logic.chance.tail_bounds import by_long_formulas, of_limits, quantities
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import Need, needs, threshold
from exact.terms.binders import args_at, bind, function
from exact.terms.term import (
    ZERO,
    Term,
    apply,
    binder,
    either,
    exp,
    negation,
    substitute,
    subterms,
)

_METHOD = "good event"
_GUESSES = 6
"""For each choice of tail bounds, and each level of depth past the first."""

_DEPTH_OF_CHOICES = 3
_MOST_TAILS = 16


def relation(scope: Scope, goal: Term) -> Attempts:
    """For a bound on one probability, from above or from below."""
    chances = [need for need in needs(goal) if has_chance(need[0])]
    search = scope.search
    if goal.op not in ("<=", ">=") or not chances or _METHOD in search.methods_in_use:
        return
    scope.learn(*(nulls := [*filter(None, families.null_events(scope))]))
    if len(chances) > 1:
        yield from (_almost_surely(scope, goal, chances, null) for null in nulls)
        return
    [(probability, up)] = chances
    if probability.op != "P" or not (asked := threshold(goal, probability)):
        return
    if search.nesting and len(_members(probability)) < 2:
        return  # one tail bound will do
    facts = []
    if not up:
        facts.append(by.lemma("one_le_add_not", probability.args))
        probability = binder("P", "outcome", negation(*probability.bodies))
        asked = families.complement(asked)
    with search.using(_METHOD), search.using("induction"):
        proof = next(filter(None, _within(scope, probability, asked)), None)
    yield proof and scope.calculate(goal, [proof, *facts])


def _almost_surely(scope: Scope, goal: Term, chances: Sequence[Need], null: Proof) -> Proof | None:
    """`P(A) <= P(B)`, since A implies B outside a null event."""
    match sorted(chances, key=lambda need: not need[1]):
        case [(Term("P") as low, True), (Term("P") as high, False)]:
            link = events.combined(scope, low, [high, null.claim.args[0]], up=True)
            split = link and events.of_either(link.claim.args[1])
            return link and split and scope.calculate(goal, [link, split])
    return None


def _within(scope: Scope, probability: Term, asked: Term) -> Attempts:
    aside = scope.search.aside
    yield aside(lambda: next(filter(None, by_long_formulas(scope, probability, asked)), None))
    aside(lambda: scope.learn(*families.averages(scope, probability)))
    aside(lambda: scope.learn(*filter(None, of_limits(scope, probability))))
    inner, outcome = scope.inside("outcome")
    inner.notice(event := args_at(probability, outcome)[0])
    related = _related(scope, probability)
    assumed = [tail for tail in families.assumed(scope) if related & _random(tail.claim)]
    samples = [x for x in families.of_samples(scope) if related & _random(x[0].claim)]
    hoeffding = [tail for own in samples for tail in own if _is_basic(tail)]
    for tails in dict.fromkeys(map(tuple, (assumed, hoeffding, assumed + hoeffding))):
        if not 0 < len(tails) <= _MOST_TAILS:
            continue
        deviations = aside(partial(needed, inner, event, outcome, tails))
        deviations = [*dict.fromkeys(_or_null(x, assumed) for x in deviations or ())]
        choices = _choices(probability - asked, deviations, samples) if deviations else iter(())
        # Several means have many choices of tail bounds, which are tried at one depth only.
        are_many = len(deviations) > 1 and scope.search.depth != _DEPTH_OF_CHOICES
        for chosen in islice(choices, 1) if are_many else choices:
            guesses = parameters.guesses(scope, event, outcome, chosen, asked)
            affordable = (x for x in islice(guesses, 40) if aside(partial(_fits, scope, x, asked)))
            for guess in islice(affordable, _GUESSES * (scope.search.depth - 1)):
                yield aside(partial(_proved, scope, probability, guess, asked))


def _or_null(deviation: Deviation, assumed: Sequence[Tail]) -> Deviation:
    """A mean whose expectation is 0 is 0 almost surely, so it needs no radius above."""
    for tail in assumed if deviation.tail.directions == {True} else ():
        if tail.claim.args[1] is ZERO and _members(tail.claim) == _members(deviation.claim):
            return Deviation(tail, (), ())
    return deviation


def _members(term: Term) -> list[Term]:
    return [t for t in subterms(term) if t.op == "at" and t.args[-1].sort == "outcome"]


def _random(term: Term) -> set[Term]:
    return {member.function for member in _members(term)}


def _related(scope: Scope, probability: Term) -> set[Term]:
    """The random things that the event speaks of, or that assumptions tie to those."""
    related = _random(probability)
    ties = [_random(x) for x in scope.stated("forall") if x.value == "outcome"]
    for _ in ties:
        related = related.union(*(tie for tie in ties if tie & related))
    return related


def _is_basic(tail: Tail) -> bool:
    return bool(tail.rule and isinstance(tail.rule.source, str) and len(tail.directions) == 1)


def _choices(
    goal: Term, deviations: list[Deviation], samples: list[list[Tail]]
) -> Iterator[list[Deviation]]:
    """The deviations under each choice of a tail bound for each direction."""
    tails = {(tail.family, tail.rule): tail for own in samples for tail in own}
    ranked = sorted(tails.values(), key=lambda tail: not quantities(tail.claim))
    are_few = not any(x.ranges for x in deviations)
    usable = [tail for tail in ranked if _is_worth_a_try(tail, goal, are_few)]
    ways = [*dict.fromkeys(x.tail.directions for x in deviations if x.tail.rule)]
    options = ({x.rule: len(x.directions) for x in usable if way <= x.directions} for way in ways)
    for choice in product(*(x.items() for x in options)):
        # A bound for both directions at once serves for both or for neither.
        if len(set(choice)) == 1 or all(directions == 1 for _, directions in choice):
            rules = {way: rule for way, (rule, _) in zip(ways, choice, strict=True)}
            own = [tails.get((x.tail.family, rules.get(x.tail.directions))) for x in deviations]
            pairs = [*zip(deviations, own, strict=True)]
            if all(tail or not x.tail.rule for x, tail in pairs):
                yield [*dict.fromkeys(x._replace(tail=tail or x.tail) for x, tail in pairs)]


def _is_worth_a_try(tail: Tail, goal: Term, are_few: bool) -> bool:
    """`are_few` tells that no deviation has a range, so that a bound may depend on its mean."""
    if spoken := quantities(tail.claim):
        return not quantities(tail.claim.args[1]) and spoken <= quantities(goal)
    if tail.rule and isinstance(tail.rule.source, str):
        return _is_basic(tail)
    if not _is_exponential(tail.claim.args[1]):
        return len(tail.directions) == 2 and not _is_exponential(goal)  # Chebyshev's bound
    return tail.claim.args[1] is exp(-PARAMETER) or (are_few and tail.has_radius)


def _is_exponential(term: Term) -> bool:
    return any(part.op in ("exp", "log") for part in subterms(term))


def _fits(scope: Scope, deviations: Sequence[Deviation], asked: Term) -> bool:
    """False if it is quickly seen that these cannot be shown to stay within the budget."""
    if total := parameters.spent(scope, deviations):
        # A number of members is not negative, and most often known to be at least 1.
        for size in (x for x in atoms(total) if x.op in ("count", "sum")):
            least = (scope.prove(apply(">=", size, bound)) for bound in (1, 0))
            scope.learn(*islice(filter(None, least), 1))
        proof = scope.calculate(apply("<=", total, asked))
        if proof:
            scope.remember(proof)
        return bool(proof)
    guessed = (x for x in deviations if x.parameter is not PARAMETER)
    return scope.search.depth > 3 or not any(_overspends(scope, x, asked) for x in guessed)


def _overspends(scope: Scope, deviation: Deviation, asked: Term) -> bool:
    """Whether the bound of a single member seems to exceed the whole budget somewhere."""
    while deviation.ranges:
        old, guard = deviation.ranges[0]
        scope, name = scope.inside(old.sort)
        scope, deviation = scope.assuming(substitute(guard, {old: name})), deviation.moved(name)
    scope.notice(claim := apply("<=", deviation.claim.args[1], asked))
    return not any(atom.op == "sum" for atom in atoms(asked)) and scope.seems_false(claim)


def _proved(
    scope: Scope, probability: Term, deviations: Sequence[Deviation], asked: Term
) -> Proof | None:
    inner, outcome = scope.inside("outcome")
    [event] = args_at(probability, outcome)
    parts = [x.event(outcome) for x in deviations]
    cover = reduce(lambda rest, part: either(part, rest), parts[::-1])
    if not (clash := impossible(inner.assuming(negation(cover)), event)):
        return None
    scope.search.work_left = scope.search.allowance
    steps = [events.implied(probability, cover, outcome, derived.affirmed(cover, clash))]
    for _ in parts[1:]:
        steps += filter(None, [events.of_either(bind("P", outcome, cover))])
        cover = cover.args[1]
    bounds = [*takewhile(bool, (_union(scope, x) for x in deviations))]
    if len(bounds) < len(deviations):
        return None
    total = reduce(Term.__add__, [bound.claim.args[1] for bound in filter(None, bounds)])
    enough = scope.prove(apply("<=", total, asked))
    claim = apply("<=", probability, asked)
    return enough and by.linear(claim, *steps, *filter(None, bounds), enough)


def _union(scope: Scope, deviation: Deviation) -> Proof | None:
    """A bound on the probability that it happens for some values in its ranges."""
    if not deviation.ranges:
        return deviation.tail.proved(scope, deviation.values, deviation.claim, deviation.parameter)
    old, guard = deviation.ranges[0]
    inner, name = scope.inside(old.sort)
    inner = inner.assuming(guard := substitute(guard, {old: name}))
    each = _union(inner, deviation.moved(name))
    return each and over_range(scope, name, guard, each)


def over_range(scope: Scope, name: Term, guard: Term, each: Proof) -> Proof | None:
    """The union bound, from `P(A) <= bound` for any name within the guard."""
    chance, bound = each.claim.args
    if name in subterms(bound) and not bound.scopes and _is_exponential(bound):
        inner = scope.inside(name.sort)[0].assuming(guard)
        each = _loosened(each, inner.calculate(apply("<=", bound, inner.simplified(bound))))
    node = bind("sum", name, guard, each.claim.args[1])
    if not (converges := scope.prove(derived.recast("summable", node))):
        return None
    every = derived.generalized(name, derived.implication(guard, each.claim, each))
    terms = node.args[0], function([name], chance.args[0]), node.args[1]
    proof = by.lemma("union_bound", terms, converges, every)
    if name in subterms(bound):
        return proof
    size = parameters.size(scope, name, guard)
    if size.op in ("count", "sum"):
        counted = scope.rule("count_eq_sum", *size.args) if size.op == "count" else None
        facts = [*sums.expansion(scope, node), counted]
    else:
        facts = [scope.rule("sum_range_const", *filter(None, ranges.ends(node)), bound)]
    total = apply("<=", node, size * bound)
    return _loosened(proof, scope.calculate(total, [*filter(None, facts)]))


def _loosened(proof: Proof, link: Proof | None) -> Proof:
    """From `x <= y`, that `x <= z` if there is a link `y <= z`."""
    chance = proof.claim.args[0]
    return by.linear(apply("<=", chance, link.claim.args[1]), proof, link) if link else proof
