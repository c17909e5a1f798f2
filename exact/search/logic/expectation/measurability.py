"""Proves that a number, an index or an event is measurable."""

from exact.search.fresh import fresh
from exact.search.logic import derived
from exact.search.logic.backchaining import by_rules, part_of
from exact.search.logic.scope import Attempts, Scope
from exact.terms.binders import args_at, function
from exact.terms.term import ONE, TRUE, Term, substitute, subterms


def random_place(term: Term, outcome: Term) -> Term | None:
    """The innermost index or whole number that depends on the outcome and picks a value."""
    picking = (t for t in subterms(term) if t.op in _PICKING or t.symbol.numerics)
    places = (place for t in picking for place in t.args if place.sort in ("index", "int"))
    return next((x for x in places if not x.loose and outcome in subterms(x)), None)


_PICKING = ("at", "rank", "factorial", "choose")


def measurable(scope: Scope, goal: Term) -> Attempts:
    """Most rows are found by their conclusion. These are the ones that need their arguments."""
    [x] = args_at(goal, outcome := derived.local(goal))
    if x.op in ("sum", "prod", "inf", "count") and x.value != "real" and outcome in subterms(x):
        guard, body = [*args_at(x, name := derived.local(x)), ONE][:2]
        fixed = function([name], TRUE if outcome in subterms(guard) else guard)
        parts = (function([name, outcome], part) for part in (guard, body))
        yield part_of(scope.rule("measurable_binder", fixed, *parts), goal)
    if x.op == "indicator" and (known := scope.prove(derived.recast("integrable", goal))):
        yield part_of(scope.rule("integrable_abs", *known.claim.args), goal)
    # A family at a random place is measurable if it is at each place.
    if x.sort != "index" and (place := random_place(x, outcome)) and place is not x:
        name = fresh("chosen", place.sort, scope.level)
        each = function([name, outcome], substitute(x, {place: name}))
        row = "measurable_choice" if x.sort == "statement" else "measurable_member"
        yield scope.rule(row, function([outcome], place), each)
    yield from by_rules(scope, goal)
