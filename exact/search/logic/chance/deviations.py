"""Finds the deviations without which an event cannot happen.

Suppose that nothing deviates at all, and show that the event is then impossible. The members of
each family that this proof uses are the ones that matter. A member at a place that depends on the
data, or on a variable of the event, stands for all those in the range of that place.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exact.kernel.certificate import in_order
from exact.kernel.rules import sides
from exact.search.fresh import fresh
from exact.search.logic import derived, ranges
from exact.search.logic.chance.exclusion import impossible, signs_of_roots
from exact.search.logic.chance.families import PARAMETER, Range, Tail, places_in, quantified
from exact.search.logic.scope import Scope
from exact.search.matching import variables
from exact.search.retrieval import conjuncts_of
from exact.terms.binders import args_at, bind, guarded_at, range_of
from exact.terms.term import (
    INEQUALITIES,
    TRUE,
    ZERO,
    Term,
    apply,
    both,
    negation,
    rebuild,
    substitute,
    subterms,
)


class Deviation(NamedTuple):
    """The event of a tail bound, at `places` in its family, for some values in the ranges."""

    tail: Tail
    ranges: tuple[Range, ...]
    places: tuple[Term, ...]
    parameter: Term = PARAMETER

    @property
    def values(self) -> list[Term]:
        return [self.parameter if place is PARAMETER else place for place in self.places]

    @property
    def claim(self) -> Term:
        names = (name for name, _ in self.tail.family.ranges)
        values = dict(zip(names, self.values, strict=True))
        return substitute(self.tail.claim, values | {PARAMETER: self.parameter})

    def event(self, outcome: Term) -> Term:
        """It keeps a guard that is `true`, as the union bound does."""
        [event] = args_at(self.claim.args[0], outcome)
        for name, guard in reversed(self.ranges):
            event = bind("exists", name, both(guard, event))
        return event

    def moved(self, value: Term) -> "Deviation":
        """With a value for the variable of its first range."""
        change = {self.ranges[0][0]: value}
        rest = tuple((name, substitute(guard, change)) for name, guard in self.ranges[1:])
        places = tuple(substitute(place, change) for place in self.places)
        return Deviation(self.tail, rest, places, substitute(self.parameter, change))


def needed(scope: Scope, event: Term, outcome: Term, tails: Sequence[Tail]) -> list[Deviation]:
    """The scope has the outcome. A tail whose parameter is no radius is taken to be needed."""
    if any(PARAMETER in subterms(tail.claim) and not tail.has_radius for tail in tails):
        return [*map(_whole, tails)]
    scope.note(*signs_of_roots(scope, *(fact.claim for fact in scope.relations)))
    calm = {tail: _calm(tail, outcome) for tail in tails}
    everywhere = [quantified("forall", _fixed_ranges(tail), calm[tail]) for tail in tails]
    if not (proof := impossible(scope.assuming(both(*everywhere)), _strict(event))):
        return []
    steps = in_order(proof)
    claims = dict.fromkeys(step.claim for step in steps)
    opened = [step for step in steps if step.rule == "generalize" and step.claim.value != "real"]
    guards = [guarded_at(step.claim, *step.terms)[0] for step in opened]
    facts = [part for x in (event, *guards, *scope.known) for part in conjuncts_of(x)]
    varying = {outcome, *(step.terms[0] for step in opened)} - {*scope.values} | {outcome}
    found: list[Deviation] = []
    for tail, statement in zip(tails, everywhere, strict=True):
        used = [places for x in claims for places in places_in(tail.family, calm[tail], x)]
        found += (_Ranging(tail, facts, varying).around(places) for places in used)
        found += [_whole(tail)] if statement in claims and not used else []
    return list(dict.fromkeys(found))


def _whole(tail: Tail) -> Deviation:
    return Deviation(tail, _fixed_ranges(tail), tuple(name for name, _ in tail.family.ranges))


def _fixed_ranges(tail: Tail) -> tuple[Range, ...]:
    return tuple(pair for pair in tail.family.ranges if pair[0] is not PARAMETER)


def _calm(tail: Tail, outcome: Term) -> Term:
    """That a member does not deviate, by even the radius 0 if it has one."""
    [event] = args_at(tail.claim.args[0], outcome)
    if tail.has_radius:
        return apply("<=", sides(event)[0], ZERO)
    return derived.opposite(event)


def _strict(event: Term) -> Term:
    """The event without its boundary, which the radius 0 would not exclude."""
    if event.op in ("and", "or", "exists", "fun"):
        return rebuild(event, [*map(_strict, event.args)])
    if event.op == "not":
        return negation(_weak(*event.args))
    return apply(event.op[0], *event.args) if _compares_reals(event) else event


def _weak(event: Term) -> Term:
    if event.op in ("and", "or", "forall", "fun"):
        return rebuild(event, [*map(_weak, event.args)])
    return apply(event.op[0] + "=", *event.args) if _compares_reals(event) else event


def _compares_reals(event: Term) -> bool:
    return event.op in INEQUALITIES and any(side.sort == "real" for side in event.args)


class _Ranging:
    """Puts a variable with a range in place of each value that is not fixed in advance."""

    def __init__(self, tail: Tail, facts: Sequence[Term], varying: set[Term]) -> None:
        self.tail, self.facts, self.varying = tail, facts, varying
        self.ranges: list[Range] = []
        self.images: dict[Term, Term] = {}

    def around(self, places: Sequence[Term]) -> Deviation:
        own: dict[Term, Term] = {}
        for (name, guard), place in zip(self.tail.family.ranges, places, strict=True):
            own[name] = self._image(place, substitute(guard, own | {name: place}))
        return Deviation(self.tail, tuple(self.ranges), tuple(own.values()))

    def _varies(self, term: Term) -> bool:
        return not self.varying.isdisjoint(variables(term))

    def _image(self, term: Term, fallback: Term | None = None) -> Term:
        """For a place of the family, `fallback` is the range that the family gives it."""
        if not self._varies(term):
            return term
        if term in self.images:
            return self.images[term]
        is_choice = term.op == "at" and (fallback or term.args[-1].sort == "outcome")
        if term.op != "var" and not is_choice:
            return rebuild(term, [self._image(arg) for arg in term.args])
        if fixed := next((x for x in self._equal(term) if not self._varies(x)), None):
            return fixed
        guard = self._guard(term, fallback or TRUE)
        self.images[term] = pending = fresh("pending", term.sort, len(self.images))
        guard = self._image(guard)
        self.images[term] = name = fresh("ranging", term.sort, len(self.ranges))
        self.ranges.append((name, substitute(guard, {pending: name})))
        return name

    def _equal(self, term: Term) -> Iterator[Term]:
        pairs = (fact.args for fact in self.facts if fact.op in ("=", "same"))
        return (y for pair in pairs for x, y in (pair, pair[::-1]) if x is term)

    def _guard(self, term: Term, fallback: Term) -> Term:
        """A set that holds the term or two ends around it, or failing that any known range."""
        for fact in self.facts:
            if fact.op == "at" and fact.args[-1] is term:
                return fact
        pairs = [(*sides(x), len(x.op) == 1) for x in self.facts if x.op in INEQUALITIES]
        whole = [(x, y, strict) for x, y, strict in pairs if x.sort == y.sort == "int"]
        lows = [y + 1 if strict else y for x, y, strict in whole if x is term]
        highs = [x - 1 if strict else x for x, y, strict in whole if y is term]
        low, high = (
            next((ranges.spelling(x) for x in ends if self._is_settled(x, term)), stated)
            for ends, stated in zip((lows, highs), range_of(fallback, term), strict=True)
        )
        return ranges.between(low, term, high) if low else fallback

    def _is_settled(self, end: Term, term: Term) -> bool:
        """Whether it depends on no variable that is still to be given a range of its own."""
        open_ones = [x for x, y in self.images.items() if y not in dict(self.ranges)]
        return {term, *open_ones}.isdisjoint(subterms(end)) and not (
            end.op == "at" and end.args[-1].sort == "outcome"
        )
