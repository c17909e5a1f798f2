"""Sums over whole numbers: finite ranges, and the series whose values the table gives."""

from collections.abc import Iterator

from exact.search import inferences as by
from exact.search.logic import derived
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.terms.binders import args_at, bind, range_of
from exact.terms.term import ONE, Term, apply, both, number, substitute, subterms

_WRITTEN_OUT = 64
"""The most terms that are taken off a sum one by one."""

_FEW = 4
"""The same for terms that hold a probability or a sum, each of which needs a search of its own."""


def _known_series(j: Term) -> dict[Term, str]:
    return {1 / (j * (j + 1)): "sum_telescoping", 1 / j**2: "sum_inverse_squares"}


def ends(node: Term) -> tuple[Term | None, Term | None]:
    """The ends of a guard that is a range and nothing more."""
    if node.value != "int":
        return None, None
    guard = args_at(node, j := derived.local(node))[0]
    low, high = range_of(guard, j)
    return (low, high) if low and guard is between(low, j, high) else (None, None)


def between(low: Term, j: Term, high: Term | None) -> Term:
    return both(apply("<=", low, j), apply("<=", j, high)) if high else apply(">=", j, low)


def is_formula(term: Term, j: Term) -> bool:
    """Whether it depends on a whole number through arithmetic alone."""
    return j.sort == "int" and [atom for atom in atoms(term) if j in subterms(atom)] == [j]


def likely_terms(scope: Scope, piece: Term, j: Term) -> Iterator[Term]:
    """Terms of known series that the piece may be a multiple of."""
    if not is_formula(piece, j):
        return
    if any(t.op in ("^", "exp") and j in subterms(t.args[-1]) for t in subterms(piece)):
        ratio = scope.simplified(substitute(piece, {j: j + 1}) / piece, apply(">", piece, 0))
        yield from [] if j in subterms(ratio) else [ratio**j]
    yield from _known_series(j)


def whole_series(node: Term) -> Term | None:
    """The same terms, summed from where the table sums them or from the start of the guard."""
    guard, body = args_at(node, j := derived.local(node))
    if not is_formula(body, j):
        return None
    start = ONE if body in _known_series(j) else range_of(guard, j)[0]
    return start and bind("sum", j, apply(">=", j, start), body)


def values(scope: Scope, node: Term) -> Attempts:
    """That the sum converges, and equations that give its value."""
    low, high = ends(node)
    body, fun = args_at(node, j := derived.local(node))[1], node.args[1]
    if low and high:
        yield scope.rule("summable_range", low, high, fun)
        if j not in subterms(body):
            yield scope.rule("sum_range_const", low, high, body)
        elif low.op == high.op == "num" and (not body.scopes or high.value - low.value < _FEW):
            yield from _peeled(scope, node, number(high.value + 1))
            yield scope.rule("sum_range_empty", number(max(low.value, high.value + 1)), high, fun)
    elif low and body.op == "^" and body.args[1] is j and j not in subterms(body.args[0]):
        yield scope.rule("sum_geometric", low, body.args[0])
    elif low and (name := _known_series(j).get(body)):
        yield scope.rule(name)
        if low is not ONE and (whole := whole_series(node)):
            yield scope.rule("summable_rest", ONE, low, fun)
            yield from _peeled(scope, whole, low)


def _peeled(scope: Scope, node: Term, stop: Term) -> Attempts:
    """Equations that take the terms before `stop` off the front of a sum."""
    (low, high), fun = ends(node), node.args[1]
    if not low or (count := scope.simplified(stop - low)).op != "num":
        return
    for step in range(1, int(count.value) + 1) if count.value <= _WRITTEN_OUT else ():
        after = (
            stop if step == count.value else number(low.value + 1) if low.op == "num" else low + 1
        )
        if high:
            yield scope.rule("sum_range_first", low, after, high, fun)
        else:
            yield scope.rule("sum_first", low, after, fun)
        low = after


def shifts(scope: Scope, one: Term, other: Term) -> Attempts:
    """Equations between two sums of the same terms whose ranges differ by a few of them."""
    (low, high), (start, stop) = ends(one), ends(other)
    if low and start and one.args[1] is other.args[1]:
        if high is stop:
            yield from _peeled(scope, one, start)
        elif low is start and high and stop:
            yield scope.rule("sum_range_last", low, stop, high, one.args[1])


def summable_from_elsewhere(scope: Scope, goal: Term) -> Attempts:
    low, high = ends(goal)
    for other in scope.stated("summable") if low and not high else ():
        start, stop = ends(other)
        if low and start and not stop and other.args[1] is goal.args[1]:
            yield by.lemma("summable_rest", (start, low, goal.args[1]), scope.known[other])
