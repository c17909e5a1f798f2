"""Guesses a number for a bound variable, from where the relations around it change or peak."""

from collections.abc import Iterator
from itertools import combinations

from exact.search import symbolic
from exact.search.logic import derived
from exact.search.logic.monomials import canonical, pieces
from exact.search.logic.ranges import is_formula, outer_ends, spelling
from exact.search.logic.shapes import linear_root, slope, threshold
from exact.search.retrieval import conjuncts_of
from exact.terms.binders import guarded_at
from exact.terms.term import ONE, RELATIONS, ZERO, Term, apply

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
        # A monotone function around it does not move the least point of a formula.
        while body.op in ("exp", "log", "sqrt", "neg"):
            [body] = body.args
        curves = [body] * is_formula(body, x)
    for f in curves:
        if solving and (solved := symbolic.stationary_points(f, x)):
            yield from solved
        elif (rate := slope(f, x)) and (level := _root(canonical(rate), x)):
            yield level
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
    return symbolic.zeros(gap, x) if solving else [*filter(None, [_root(gap, x)])]


def _root(term: Term, x: Term) -> Term | None:
    """Where a term is 0, if it has one monomial in x."""
    moving = [monomial for _, monomial in pieces(term, x) if monomial is not ONE]
    value = linear_root(term, moving[0], x) if len(moving) == 1 else None
    return value and threshold(apply("=", moving[0], value), x)


def _rounded(point: Term, low: Term | None) -> list[Term]:
    if point.sort == "int":
        return [point]
    above, below = apply("ceil", point), apply("floor", point)
    return [above, below, *([apply("max", low, above)] if low else [])]
