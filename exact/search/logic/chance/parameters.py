"""Guesses the radius or the level of each deviation.

A guess comes from the bound that is asked for, shared equally, or from what is written beside the
means in the event and in the assumptions: a margin such as a penalty, or a logarithm.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, product

from exact.search.fresh import has_role
from exact.search.logic import derived, ranges
from exact.search.logic.chance.deviations import Deviation
from exact.search.logic.chance.exclusion import relations_in
from exact.search.logic.chance.families import PARAMETER
from exact.search.logic.chance.tail_bounds import quantities
from exact.search.logic.monomials import pieces
from exact.search.logic.relevance import ATOMS, atoms
from exact.search.logic.scope import Scope
from exact.search.logic.shapes import threshold
from exact.search.matching import variables
from exact.terms.binders import args_at, bind
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    log,
    number,
    sqrt,
    substitute,
    subterms,
)

Guess = list[Term | None]
"""A value for each deviation that it suits."""


def guesses(
    scope: Scope, event: Term, outcome: Term, needed: Sequence[Deviation], asked: Term
) -> Iterator[list[Deviation]]:
    """The deviations with their parameters: alike for all at first, and then each its own."""
    fixed = [x for x in needed if PARAMETER not in subterms(x.claim)]
    if not (free := [x for x in needed if x not in fixed]):
        yield fixed
        return
    left = reduce(Term.__sub__, [_size(scope, x) * x.claim.args[1] for x in fixed], asked)
    written = _Written(scope, event, outcome, free)
    found = [
        *written.arguments(),
        *written.margins(),
        *written.levels(),
        *written.combined(),
        *_from_the_budget(scope, free, left),
    ]
    found.sort(key=lambda guess: not any(map(_varies, filter(None, guess))))
    own = [
        [value for value in dict.fromkeys(values) if value and _may_suit(scope, x, value)]
        for x, values in zip(free, zip(*found, strict=True), strict=False)
    ]
    alike = (tuple(guess) for guess in found if all(map(list.__contains__, own, guess)))
    seen = set()
    may_mix = scope.search.depth > 2 and all(x.tail.has_radius for x in free)
    mixed = product(*own) if own and may_mix else ()
    for values in chain(alike, mixed):
        if values not in seen:
            seen.add(values)
            yield fixed + [x._replace(parameter=y) for x, y in zip(free, values, strict=True)]


def _varies(value: Term) -> bool:
    return any(has_role(x, "ranging") or has_role(x, "member") for x in variables(value))


def _may_suit(scope: Scope, deviation: Deviation, value: Term) -> bool:
    """One bound for all of infinitely many members would not converge."""
    bound = deviation._replace(parameter=value).claim.args[1]
    idle = [pair for pair in deviation.ranges if pair[0] not in subterms(bound)]
    return all(is_finite(scope, name, guard) for name, guard in idle)


def is_finite(scope: Scope, name: Term, guard: Term) -> bool:
    node = bind("summable", name, guard, ONE)
    return bool(all(ranges.ends(node)) or scope.lookup(node) or _varies(node))


def _size(scope: Scope, deviation: Deviation) -> Term:
    """How many members it has, if that is finite."""
    return reduce(Term.__mul__, [size(scope, *pair) for pair in deviation.ranges] or [ONE])


def size(scope: Scope, name: Term, guard: Term) -> Term:
    """The number of values in a range, as a `count` if the step spells it so."""
    counted = bind("count", name, guard)
    spelled = ranges.size(bind("sum", name, guard, ONE))
    is_counted = spelled.op == "sum" and counted in subterms(*scope.seen, *scope.known)
    return counted if is_counted else spelled


def spent(scope: Scope, deviations: Sequence[Deviation]) -> Term | None:
    """The total of the bounds, if there are finitely many and those of each family are equal."""
    total = reduce(Term.__add__, [_size(scope, x) * x.claim.args[1] for x in deviations])
    return None if _varies(total) else total


def _exponential(deviation: Deviation) -> Term | None:
    found = [t for t in atoms(deviation.claim.args[1], whole=True) if t.op == "exp"]
    return found[0] if len(found) == 1 else None


def _at_level(scope: Scope, deviation: Deviation, level: Term) -> Term | None:
    """The parameter at which the exponent of the bound is `-level`."""
    power = _exponential(deviation)
    match power and pieces(power.args[0], PARAMETER):
        case [(c, monomial)] if monomial is PARAMETER:
            return level if c is number(-1) else level / scope.simplified(-c)
        case [(c, monomial)] if monomial is PARAMETER**2:
            return sqrt(level / scope.simplified(-c))
    return None


def _from_the_budget(scope: Scope, free: Sequence[Deviation], asked: Term) -> Iterator[Guess]:
    exponents = [power.args[0] for power in atoms(asked, whole=True) if power.op == "exp"]
    for exponent in exponents:
        values = (_at_level(scope, x, -exponent) for x in free)
        yield [value and scope.simplified(value) for value in values]
    if exponents and scope.search.depth < 4:
        return
    powers = [*map(_exponential, free)]
    weights = [
        _size(scope, x) * (substitute(x.claim.args[1], {power: ONE}) if power else ONE)
        for x, power in zip(free, powers, strict=True)
    ]
    total = ranges.spelling(reduce(Term.__add__, weights))
    if not _varies(total) and all(is_finite(scope, *pair) for x in free for pair in x.ranges):
        yield [
            _at_level(scope, x, log(total / asked))
            if power
            else threshold(apply("=", x.claim.args[1], asked / total), PARAMETER)
            for x, power in zip(free, powers, strict=True)
        ]


class _Written:
    """The relations about the random things in the event and the assumptions, opened."""

    def __init__(self, scope: Scope, event: Term, outcome: Term, free: Sequence[Deviation]) -> None:
        self.scope, self.outcome, self.free = scope, outcome, free
        events = [args_at(x.claim.args[0], outcome)[0] for x in free]
        self.subjects = {
            atom.function or atom
            for x in events
            for atom in atoms(x)
            if atom is not PARAMETER and atom.sort == "real"
        }
        random = {t.function for t in subterms(*events) if t.args[-1:] == (outcome,)}
        always = (x for x in scope.stated("forall") if x.value == "outcome")
        assumed = (x for x in always if not random.isdisjoint(variables(x)))
        statements = (event, *(args_at(x, outcome)[0] for x in assumed))
        relations = [*dict.fromkeys(chain(*map(relations_in, statements)))]
        # A penalty may have a name of its own, and be described by another assumption.
        named = {x.function for s in relations for x in atoms(s) if x.function} - self.subjects
        cores = (derived.core(x) for x in scope.stated("forall") if x.value != "outcome")
        described = (x for x in cores if x.op in RELATIONS and any(_logarithms(x)))
        about = [x for x in described if any(side.function in named for side in x.args)]
        self.relations = about + relations
        self.subjects |= {side.function for x in about for side in x.args if side.function}

    def combined(self) -> Iterator[Guess]:
        """For a sum of margins, the root of the sum of their squares, whose tail is a product."""
        for relation in (x for x in self.relations if x.op in INEQUALITIES):
            parts = [(c * x) ** 2 for c, x in self._margins(relation)]
            if len(parts) == 2 and any(x.op == "sqrt" for x in atoms(relation, whole=True)):
                radii = (self._moved(sqrt(parts[0] + parts[1]), relation, x) for x in self.free)
                pairs = zip(self.free, radii, strict=True)
                yield [r if r and x.tail.has_radius and _varies(r) else None for x, r in pairs]

    def _margins(self, relation: Term) -> list[tuple[Term, Term]]:
        summands = chain(*map(_summands, relation.args))
        return [
            (c, x)
            for c, x in summands
            if (x.function or x) not in self.subjects and x.sort == "real"
        ]

    def margins(self) -> Iterator[Guess]:
        """Each summand beside a mean, whole or as the share of one of two means."""
        for relation in (x for x in self.relations if x.op in INEQUALITIES):
            for c, summand in self._margins(relation):
                radii = [self._moved(summand, relation, x) for x in self.free]
                for share in dict.fromkeys([ranges.spelling(c / 2), ONE, c]):
                    yield [
                        (r if share is ONE else share * r) if r and x.tail.has_radius else None
                        for x, r in zip(self.free, radii, strict=True)
                    ]

    def arguments(self) -> Iterator[Guess]:
        """The level of a confidence limit, for the tail bounds that speak of such limits."""
        for relation in self.relations:
            for limit in (atom for atom in atoms(relation) if atom.symbol.numerics):
                moved = ((x, self._moved(limit.args[-1], relation, x)) for x in self.free)
                yield [value if quantities(x.claim) else None for x, value in moved]

    def levels(self) -> Iterator[Guess]:
        for relation in self.relations:
            for level in _logarithms(relation):
                moved = ((x, self._moved(level, relation, x)) for x in self.free)
                yield [value and _at_level(self.scope, x, value) for x, value in moved]

    def _moved(self, term: Term, relation: Term, deviation: Deviation) -> Term | None:
        """The term with the places of the deviation for those of the relation that vary."""
        members = [t for t in subterms(deviation.claim) if t.op == "at"]
        pairs = [
            pair
            for theirs in subterms(relation)
            for own in members
            if theirs.function is own.function
            for pair in zip(theirs.args, own.args, strict=True)
        ]
        places = [t for t in subterms(term, whole=("at",)) if t.op == "at" for t in t.args]
        varying = [x for x in (*subterms(term), *places) if self._is_a_place(x)]
        moves: dict[Term, Term] = {}
        for old in dict.fromkeys(varying):
            matched = [y for x, y in pairs if x is old and not y.loose]
            own_places = (*(name for name, _ in deviation.ranges), *deviation.places)
            spare = (place for place in own_places if place.sort == old.sort)
            unpaired = sorted(spare, key=lambda name: any(y is name for _, y in pairs))
            if new := [*matched, *unpaired]:
                moves[old] = new[0]
        result = substitute(term, moves)
        names = variables(result)
        if self.outcome in names or any(has_role(x, "local") for x in names):
            return None
        # Nothing is known of a sum of bounds that depend on the members' own expectations.
        unknown = (x for x in atoms(result) if x.function in self.subjects and _varies(x))
        return None if any(unknown) else result

    def _is_a_place(self, term: Term) -> bool:
        chosen = term.op == "at" and term.args[-1] is self.outcome
        return term.sort in ("int", "index") and (chosen or has_role(term, "local"))


def _summands(side: Term) -> Iterator[tuple[Term, Term]]:
    """Each summand, as a positive literal times the rest."""
    if side.op in ("+", "-", "neg"):
        yield from chain(*map(_summands, side.args))
    elif side.op == "*" and side.args[0].op == "num":
        yield (
            ranges.spelling(-side.args[0]) if side.args[0].value < 0 else side.args[0],
            side.args[1],
        )
    elif side is not ZERO:
        yield ONE, side


def _logarithms(term: Term) -> Iterator[Term]:
    """The largest parts that are a logarithm, or a sum that holds one outside any root."""
    parts = [x for _, x in _summands(term)] if term.op == "+" else [term]
    if any(x.op == "log" for x in parts):
        yield term
    elif term.op not in ATOMS or term.symbol.numerics:
        yield from chain(*map(_logarithms, term.args))
