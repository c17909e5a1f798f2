"""Bounds a probability by tail bounds, inventing the deviations that its event needs.

If each sample mean is near its expectation then the event cannot happen. So the event implies that
one of them deviates, and the union bound adds up their tails.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from typing import NamedTuple

from exact.kernel.certificate import in_order
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, events, ranges
from exact.search.logic.backchaining import from_premises
from exact.search.logic.connectives import supposing
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import threshold
from exact.search.matching import Binding, match, variables
from exact.search.retrieval import Rule
from exact.terms.binders import args_at, bind, bind_guarded, guarded_at, replaced
from exact.terms.term import (
    FALSE,
    INEQUALITIES,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    both,
    either,
    log,
    sqrt,
    substitute,
    subterms,
)

_MAX_RADII = 8
_MAX_DEVIATIONS = 16


def tails(scope: Scope, probability: Term) -> Attempts:
    """Bounds that need no goal: the rows' tail bounds, for one mean or by splitting a threshold."""
    [event] = args_at(probability, outcome := derived.local(probability))
    if event.op not in RELATIONS or events.chosen_place(event, outcome):
        return
    if len(_random_atoms(event, outcome)) == 1:
        rules = [rule for rule in scope.rules("P") if isinstance(rule.source, str)]
        found = (
            events.through(scope, probability, x) for x in _by_tails(scope, probability, rules)
        )
    else:
        found = (events.compare(scope, probability, x) for x in _covers(scope, probability, None))
    yield from islice(filter(None, found), 1 + (event.op == "="))


def within(scope: Scope, probability: Term, asked: Term) -> Attempts:
    """That the probability is at most what is asked."""
    claim = apply("<=", probability, asked)
    for bound in filter(None, _by_tails(scope, probability, scope.rules("P"))):
        link = events.through(scope, probability, bound)
        if link and (enough := scope.prove(apply("<=", bound.claim.args[1], asked))):
            yield by.linear(claim, link, enough)
    if "deviations" not in scope.search.methods_in_use:
        with scope.search.using("deviations"):
            covers = (
                by.linear(claim, link, enough)
                for cover in _covers(scope, probability, asked)
                if (link := events.compare(scope, probability, cover))
                and (enough := scope.prove(apply("<=", cover, asked)))
            )
            proof = next(covers, None)
        yield proof


def _random_atoms(term: Term, outcome: Term) -> list[Term]:
    return [atom for atom in atoms(term) if outcome in subterms(atom)]


# One tail


def _by_tails(scope: Scope, probability: Term, rules: Sequence[Rule]) -> Attempts:
    """Each rule `P(relation) <= bound`, at the relation that the event seems to imply."""
    [event] = args_at(probability, outcome := derived.local(probability))
    for rule in rules if event.op in RELATIONS and event.op != "!=" else ():
        tail = rule.conclusion.args[0]
        if rule.conclusion.op == "<=" and tail.op == "P" and tail.bodies[0].op in INEQUALITIES:
            for binding in islice(_tail_bindings(scope, rule, event, outcome), 4):
                yield rule.applied(binding, scope.prove)


def _tail_bindings(scope: Scope, rule: Rule, event: Term, outcome: Term) -> Iterator[Binding]:
    tail = rule.conclusion.args[0]
    op = tail.bodies[0].op
    alike = apply(op, *(sides(event) if op in (">", ">=") else sides(event)[::-1]))
    for start in match(tail, bind("P", outcome, alike), {}):
        for binding in from_premises(scope, rule.premises, start):
            yield from [binding] if binding.keys() >= {*rule.parameters} else []
    for binding in from_premises(scope, rule.premises, {}):
        match [name for name in rule.parameters if name not in binding]:
            case [name] if name.sort == "real":
                [pattern] = args_at(
                    replaced(tail, binding | {name: (t := fresh("wanted"))}), outcome
                )
                edge = _at_the_edge(pattern, event, outcome)
                if edge and (value := threshold(edge, t)) and outcome not in subterms(value):
                    yield binding | {name: scope.simplified(value)}


def _at_the_edge(pattern: Term, event: Term, outcome: Term) -> Term | None:
    """The pattern with its random part replaced by the value at which the event begins."""
    if len(random := _random_atoms(pattern, outcome)) != 1 or random[0] not in atoms(event):
        return None

    def folded(statement: Term) -> Term | None:
        around = (t for t in subterms(statement) if t.op in ("abs", "^") and random[0] in atoms(t))
        return next(around, None)

    own, theirs = folded(pattern), folded(event)
    if not (end := threshold(event, theirs or random[0])):
        return None
    if not theirs:
        return substitute(pattern, {random[0]: end})
    distance = end if theirs.op == "abs" else sqrt(end)
    return own and substitute(pattern, {own: distance if own.op == "abs" else distance**2})


# Several tails


class _Deviation(NamedTuple):
    """A sample mean that is above its expectation, or below, at some values of `names`."""

    names: tuple[Term, ...]
    guards: tuple[Term, ...]
    sample: Term
    above: bool

    def mean(self, outcome: Term) -> Term:
        return args_at(self.sample.args[0], outcome)[0]

    def statement(self, quantifier: str, op: str, radius: Term, outcome: Term) -> Term:
        mean, expectation = self.mean(outcome), self.sample.args[4]
        result = apply(op, mean - expectation if self.above else expectation - mean, radius)
        for name, guard in zip(self.names[::-1], self.guards[::-1], strict=True):
            result = bind_guarded(quantifier, name, guard, result)
        return result

    def size(self) -> Term:
        pairs = zip(self.names, self.guards, strict=True)
        return reduce(Term.__mul__, [ranges.size(bind("sum", *x, ONE)) for x in pairs] or [ONE])

    def radius(self, exponent: Term) -> Term:
        """The deviation that Hoeffding's inequality gives the probability `exp(-exponent)`."""
        _, n, low, high, _ = self.sample.args
        return ranges.spelling(high - low) * sqrt(exponent / (2 * n))


def _covers(scope: Scope, probability: Term, asked: Term | None) -> Iterator[Term]:
    """Probabilities of a union of deviations, which the event may imply."""
    inner, outcome = scope.inside("outcome")
    [event] = args_at(probability, outcome)
    if not (needed := _needed(inner, event, outcome)):
        return
    for radii in islice(dict.fromkeys(_radii(inner, event, outcome, needed, asked)), _MAX_RADII):
        parts = [
            x.statement("exists", ">=", r, outcome) for x, r in zip(needed, radii, strict=True)
        ]
        yield bind("P", outcome, reduce(lambda rest, part: either(part, rest), parts[::-1]))


def _needed(scope: Scope, event: Term, outcome: Term) -> list[_Deviation]:
    """The deviations that are used in showing that the event cannot happen with none at all."""
    scope.notice(event)
    possible = [
        _Deviation(*x, above) for x in _samples(scope, event, outcome) for above in (True, False)
    ]
    if not 0 < len(possible) <= _MAX_DEVIATIONS:
        return []
    none = [deviation.statement("forall", "<=", ZERO, outcome) for deviation in possible]
    strict = apply(event.op[0], *event.args) if event.op in INEQUALITIES else event
    proof = supposing(scope.assuming(both(*none)), strict, FALSE)
    used = {step.claim for step in in_order(proof)} if proof else set()
    return [
        deviation for deviation, statement in zip(possible, none, strict=True) if statement in used
    ]


def _samples(
    scope: Scope, event: Term, outcome: Term
) -> Iterator[tuple[tuple[Term, ...], tuple[Term, ...], Term]]:
    """Each single mean that has come up, and then each family with the range that matters."""
    spoken = {
        atom for x in (event, *(fact.claim for fact in scope.relations)) for atom in subterms(x)
    }
    for stated in scope.stated("sample"):
        if outcome not in subterms(stated) and args_at(stated.args[0], outcome)[0] in spoken:
            yield (), (), stated
    for stated in scope.stated("forall"):
        if derived.core(stated).op == "sample" and outcome not in subterms(stated):
            names: list[Term] = []
            guards = []
            while stated.op == "forall":
                names.append(name := fresh("member", stated.value, len(names)))
                guard, stated = guarded_at(stated, name)
                guards.append(events.narrowest(scope, event, outcome, name, guard))
            yield tuple(names), tuple(guards), stated


def _radii(
    scope: Scope, event: Term, outcome: Term, needed: list[_Deviation], asked: Term | None
) -> Iterator[tuple[Term, ...]]:
    """A radius for each deviation: from the margins that are written, or from what is asked."""
    margins = [*dict.fromkeys(_margins(scope, event, outcome, needed))]
    varying = [
        x
        for x in margins
        if len(set(x)) > 1 or not {*needed[-1].names}.isdisjoint(variables(x[-1]))
    ]
    yield from varying
    if event.op in INEQUALITIES and len({x.sample.args[1] for x in needed}) > 1:
        yield from _by_sample_size(event, needed)
    if event.op in INEQUALITIES and not any(x.names for x in needed):
        yield from _split_threshold(scope, event, outcome, needed)
    if asked:
        exponents = [-t.args[0] for t in atoms(asked, whole=True) if t.op == "exp"]
        total = ranges.spelling(reduce(Term.__add__, [x.size() for x in needed]))
        for exponent in (*exponents, log(total / asked)):
            radii = (x.radius(exponent) for x in needed)
            yield tuple(map(scope.simplified, radii) if exponent in exponents else radii)
    yield from margins


def _by_sample_size(event: Term, needed: list[_Deviation]) -> Iterator[tuple[Term, ...]]:
    """For each mean, the summand of the event that has its sample size."""
    parts = [c * x for side in event.args for c, x in _summands(side)]
    own = [
        [part for part in parts if x.sample.args[1] in subterms(part, whole=("at",))]
        for x in needed
    ]
    if all(len(found) == 1 for found in own):
        yield tuple(found[0] for found in own)


def _split_threshold(
    scope: Scope, event: Term, outcome: Term, needed: list[_Deviation]
) -> Iterator[tuple[Term, ...]]:
    """Radii at which the event just begins: equal ones, then those with equal tails."""
    t = fresh("wanted")
    scales = [x.radius(2 * ONE) for x in needed]
    for weights in [[ONE] * len(needed), scales][: 1 + (len(set(scales)) > 1)]:
        moved = {
            x.mean(outcome): apply("+" if x.above else "-", x.sample.args[4], weight * t)
            for x, weight in zip(needed, weights, strict=True)
        }
        if (value := threshold(substitute(event, moved), t)) and outcome not in subterms(value):
            yield tuple(scope.simplified(weight * value) for weight in weights)


def _margins(
    scope: Scope, event: Term, outcome: Term, needed: list[_Deviation]
) -> Iterator[tuple[Term, ...]]:
    """The summands beside a mean in the event or in an assumption, moved to each mean's place."""
    means = {t.function for x in needed for t in atoms(x.mean(outcome)) if t.function}
    centres = {t.function or t for x in needed for t in atoms(x.sample.args[4])}
    known = {*variables(event), *(name for x in needed for name in x.names)}
    known |= {name for fact in scope.relations for name in variables(fact.claim)}
    assumed = (
        fact.claim for fact in scope.relations if not means.isdisjoint(variables(fact.claim))
    )
    for relation in (x for x in chain([derived.core(event)], assumed) if x.op in INEQUALITIES):
        members = [t for t in atoms(relation) if t.op == "at" and t.function in means | centres]
        for c, summand in chain(*map(_summands, relation.args)):
            if (
                summand in centres
                or any(t in members for t in atoms(summand))
                or summand.scopes > 1
            ):
                continue
            places = [
                t.args
                for t in members
                if not {*t.args}.isdisjoint({*subterms(summand)} - {outcome})
            ]
            radii = [
                substitute(summand, _moves(places[0] if places else (), x.mean(outcome).args))
                for x in needed
            ]
            if not any(
                outcome in subterms(r) or r.loose or not known.issuperset(variables(r))
                for r in radii
            ):
                for share in dict.fromkeys([ONE, ranges.spelling(c / 2), c]):
                    yield tuple(r if share is ONE else share * r for r in radii)


def _moves(old: Sequence[Term], new: Sequence[Term]) -> dict[Term, Term]:
    pairs = zip(old, new, strict=False)
    return {x: y for x, y in pairs if x.sort == y.sort != "outcome" and x.op != "num"}


def _summands(side: Term) -> Iterator[tuple[Term, Term]]:
    """Each summand that is no literal, as a positive literal times the rest."""
    if side.op in ("+", "-", "neg"):
        yield from chain(*map(_summands, side.args))
    elif side.op == "*" and side.args[0].op == "num":
        yield apply("abs", side.args[0]) if side.args[0].value < 0 else side.args[0], side.args[1]
    elif side is not ZERO:
        yield ONE, side
