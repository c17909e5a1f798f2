"""Guesses a number for a bound variable, from where the relations around it change or peak."""

from collections.abc import Iterator
from itertools import combinations

from exact.search import symbolic
from exact.search.logic import derived
from exact.search.logic.monomials import pieces
from exact.search.logic.ranges import is_formula, outer_ends, spelling
from exact.search.retrieval import conjuncts_of
from exact.terms.binders import guarded_at
from exact.terms.term import ONE, RELATIONS, ZERO, Term, apply, subterms

_MOST = 14


def guesses(node: Term, solving: bool) -> list[Term]:
    """For `exists`, `forall` or `inf`. With `solving`, computer algebra is asked too."""
    points = [*dict.fromkeys(_points(node, solving))][:_MOST]
    if node.value == "int":
        low = outer_ends(node)[0]
        points = [whole for point in points for whole in _rounded(point, low)]
    return [*dict.fromkeys(map(spelling, points))]


def _points(node: Term, solving: bool) -> Iterator[Term]:
    guard, body = guarded_at(node, x := derived.local(node))
    limits, curves = _gaps(guard, x), _gaps(body, x)
    if node.op in ("inf", "has_inf"):
        curves = [body] * is_formula(body, x)
    if solving:
        yield from (point for f in curves for point in symbolic.stationary_points(f, x))
    edges = [
        zero
        for gap in (limits if node.op in ("inf", "has_inf") else curves + limits)
        for zero in _zeros(gap, x, solving)
    ]
    yield from edges
    if node.op == "exists":
        yield from ((a + b) / 2 for a, b in combinations(edges, 2))
        yield from (edge + step for edge in edges for step in (1, -1))
    yield from (ZERO, ONE)


def _gaps(statement: Term, x: Term) -> list[Term]:
    gaps = (part.args[0] - part.args[1] for part in conjuncts_of(statement) if part.op in RELATIONS)
    return [gap for gap in gaps if is_formula(gap, x)]


def _zeros(gap: Term, x: Term, solving: bool) -> list[Term]:
    if root := linear_root(gap, x):
        return [root]
    return symbolic.zeros(gap, x) if solving else []


def linear_root(gap: Term, part: Term) -> Term | None:
    """The value of `part` at which `gap` is 0, if it is linear in that part."""
    terms = {monomial: c for c, monomial in pieces(gap, part)}
    slope, rest = terms.pop(part, None), terms.pop(ONE, ZERO)
    if terms or not slope or part in subterms(slope):
        return None
    return spelling(-rest / slope) if slope.op == "num" else -rest / slope


def _rounded(point: Term, low: Term | None) -> list[Term]:
    if point.sort == "int":
        return [point]
    above, below = apply("ceil", point), apply("floor", point)
    return [above, below, *([apply("max", low, above)] if low else [])]
