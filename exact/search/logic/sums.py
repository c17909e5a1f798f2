"""Convergence of sums, and bounds on them: by linearity, by inclusion and by comparison."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, takewhile

from flint import fmpq

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, ranges, series
from exact.search.logic.backchaining import by_rules
from exact.search.logic.monomials import canonical, difference, pieces
from exact.search.logic.relevance import COMPOUND, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import linear_root
from exact.search.retrieval import conjuncts_of
from exact.terms.binders import args_at, bind, function
from exact.terms.term import ONE, TRUE, ZERO, Term, apply, binder, rank, substitute, subterms

Estimates = Callable[[Scope, Term, bool], Iterable[Term]]
"""Guesses terms that are at least a given one, or at most."""

_ESTIMATES = 4

_WRITTEN_OUT = 128
"""The most terms of a range that are written out one by one."""

_FEW = 4
"""The same for terms that hold a probability or a sum, each of which needs a search of its own."""


def _with_body(node: Term, name: Term, body: Term) -> Term:
    return bind("sum", name, args_at(node, name)[0], body)


def _converges(scope: Scope, node: Term) -> Proof | None:
    return scope.prove(derived.recast("summable", node))


def _parts(proofs: Iterable[Proof | None]) -> Iterator[Proof]:
    return (part for proof in proofs if proof for part in by.conjuncts(proof))


def equations(scope: Scope, node: Term) -> list[Proof]:
    """The value of a short sum, or the expansion of any in simpler sums and that it converges."""
    if value := _vanishing(scope, node) or _point_mass(scope, node):
        return [*by.conjuncts(value)]
    if written := _written_out(scope, node) or _from_known_start(scope, node):
        return [written]
    splits = dict.fromkeys(_split(scope, node, distribute) for distribute in (True, False))
    return [*_parts(islice(filter(None, (_expanded(scope, node, x) for x in splits)), 1))]


def expansion(scope: Scope, node: Term) -> list[Proof]:
    """The relations among the `equations` of a sum."""
    return [part for part in _parts(scope.once(equations, node)) if part.claim.op == "="]


def _vanishing(scope: Scope, node: Term) -> Proof | None:
    """That a sum is 0, in a case that was split off since its range is empty or its ratio is 0."""
    (low, high), (guard, f) = ranges.ends(node), node.args
    if not (scope.splits and low):
        return None
    if high:
        return scope.evident(apply("<", high, low)) and scope.rule("sum_range_empty", low, high, f)
    nothing, zero = by.conjuncts(by.lemma("sum_zero", (guard,)))
    scope.remember(nothing)
    if not (same := scope.rule("sum_congr", guard, f, nothing.claim.args[1])):
        return None
    converges, value = by.conjuncts(same)
    value = by.transitive(value, zero)
    return by.lemma("and_intro", (converges.claim, value.claim), converges, value)


def _point_mass(scope: Scope, node: Term) -> Proof | None:
    """That a sum with the factor `indicator(k = t)` is its term at t."""
    body = args_at(node, name := derived.local(node))[1]
    for mark in (x for x in atoms(body) if x.op == "indicator" and x.args[0].op == "="):
        sides = [x.args[0] if x.op == "rank" else x for x in mark.args[0].args]
        others = [x for x in sides if name not in subterms(x) and x.sort == name.sort]
        if name in sides and others and linear_root(body, mark) is ZERO:
            single = bind("sum", name, mark.args[0], substitute(body, {mark: ONE}))
            if not (alone := scope.rule("sum_single", *single.args, others[0])):
                return None
            converges, value = by.conjuncts(alone)
            scope.remember(converges)
            if not (same := scope.rule("sum_congr_guard", *node.args, *single.args)):
                return None
            converges, moved = by.conjuncts(same)
            value = by.transitive(moved, value)
            return by.lemma("and_intro", (converges.claim, value.claim), converges, value)
    return None


def _written_out(scope: Scope, node: Term) -> Proof | None:
    (low, high), f = ranges.ends(node), node.args[1]
    span = difference(high, low) if low and high else None
    if not (low and high) or span is None or span >= (_FEW if f.scopes > 1 else _WRITTEN_OUT):
        return None
    steps, total = [], ZERO
    for _ in range(int(span) + 1):
        before = ranges.spelling(high - 1)
        premises = map(by.linear, (apply("=", high, before + 1), apply("<=", low, high)))
        steps.append(by.lemma("sum_range_last", (low, before, high, f), *premises))
        high, total = before, total + args_at(f, high)[0]
    empty = by.lemma("sum_range_empty", (low, high, f), by.linear(apply("<", high, low)))
    return by.linear(apply("=", node, total), empty, *steps)


def _from_known_start(scope: Scope, node: Term) -> Proof | None:
    """A series whose value is known from an earlier start is that one less its first terms."""
    (low, high), whole = ranges.ends(node), series.whole_series(scope, node)
    start = whole and ranges.ends(whole)[0]
    count = difference(low, start) if low and start and low.op == "num" and not high else None
    if not whole or not count or not 0 < count < _WRITTEN_OUT:
        return None
    total, rest, steps = whole, whole, list[tuple[fmpq, Proof]]()
    for _ in range(int(count)):
        if not (step := first_term(scope, rest)):
            return None
        value, rest = step.claim.args[1].args
        total, steps = total - value, [*steps, by.reverse(step)]
    return by.linear(apply("=", node, total), *steps)


def _split(scope: Scope, node: Term, distribute: bool) -> tuple[tuple[Term, Term], ...]:
    """The summand as multiples of others: those of the sums at hand, where it can be."""
    inner, name, body = scope.under(node)
    stated = [args_at(s, name)[1] for s in scope.seen if s.op == "sum" and s.value == name.sort]
    # Only earlier sums without a coefficient serve, so that no two are expanded in each other.
    earlier = takewhile(lambda other: other is not body, stated)
    stated = [x for x in earlier if [c for c, _ in pieces(x, name, False)] == [ONE]]
    split = pieces(body, name, distribute)
    return tuple(_multiple(inner, name, stated, c, piece) for c, piece in split)


def _multiple(
    inner: Scope, name: Term, stated: list[Term], c: Term, piece: Term
) -> tuple[Term, Term]:
    """c*piece as a multiple of the terms of a sum that more is known of, if there is one."""
    if piece is ONE:
        return c, piece
    own = {atom for atom in atoms(piece) if name in subterms(atom)}
    bases = (b for b in stated if own == {atom for atom in atoms(b) if name in subterms(atom)})
    for basis in chain(series.likely_terms(inner, piece, name), bases):
        if basis is piece:
            return c, piece
        factor = inner.simplified(c * piece / basis, apply(">", basis, 0))
        if name not in subterms(factor):
            return factor, basis
    # A logarithm or a root of a product comes apart in the normal form.
    if any(t.op in ("sqrt", "exp") and len(atoms(t)) > 1 for t in subterms(piece)):
        match pieces(inner.simplified(piece), name, False):
            case [(factor, basis)] if atoms(factor):
                return c * factor, basis
    return c, piece


def _expanded(scope: Scope, node: Term, split: tuple[tuple[Term, Term], ...]) -> Proof | None:
    _, name, body = scope.under(node)
    if [basis for _, basis in split] == [body] or body is ZERO:
        return None
    guard = node.args[0]
    converges, total = by.conjuncts(by.lemma("sum_zero", (guard,)))
    added, value = [total], ZERO
    for c, basis in split:
        part = _with_body(node, name, basis)
        if not (also := _converges(scope, part)):
            return None
        terms = guard, converges.claim.args[1], c, part.args[1]
        converges, total = by.conjuncts(by.lemma("sum_add_mul", terms, converges, also))
        added, value = [*added, total], value + c * part
    scope.remember(converges)
    if not (same := scope.rule("sum_congr", *node.args, converges.claim.args[1])):
        return None
    summable, total = by.conjuncts(same)
    total = by.linear(apply("=", node, value), total, *added)
    return by.lemma("and_intro", (summable.claim, total.claim), summable, total)


def first_term(scope: Scope, node: Term) -> Proof | None:
    """That a sum over a range is its first term and the rest."""
    (low, high), f = ranges.ends(node), node.args[1]
    if not low:
        return None
    if high:
        return scope.rule("sum_range_first", low, ranges.spelling(low + 1), high, f)
    return scope.rule("sum_first", low, ranges.spelling(low + 1), f)


def with_indicators(scope: Scope, atom: Term) -> Proof | None:
    """That a count, or a sum with a condition, is a sum of indicators over a plainer range."""
    guard = args_at(atom, name := derived.local(atom))[0]
    if atom.op == "count":
        return scope.rule("count_eq_sum", *atom.args)
    if guard.op != "and" or not guard.args or all(ranges.ends(atom)):
        return None
    wide, condition = guard.args
    other = bind("sum", name, wide, apply("indicator", condition) * args_at(atom, name)[1])
    same = is_finite(scope, other) and scope.rule("sum_congr_guard", *atom.args, *other.args)
    return [*by.conjuncts(same)][1] if same else None


def term_bounds(scope: Scope) -> Attempts:
    """No term exceeds a stated bound on its sum, if none is negative: a weight is at most 1."""
    for fact in [f for f in scope.relations if f.claim.op in ("<=", "<", "=", ">=", ">")]:
        ends = sides(fact.claim)
        for high, node in [ends, ends[::-1]][: 1 + (fact.claim.op == "=")]:
            if node.op == "sum" and not high.scopes and not node.bodies[1].scopes:
                inner, name, body = scope.under(node)
                if name in subterms(body) and (part := inner.rule("le_sum", *node.args, name)):
                    claim, guard = apply("<=", body, high), args_at(node, name)[0]
                    if proof := inner.calculate(claim, [part]):
                        yield derived.generalized(name, derived.implication(guard, claim, proof))


def inclusions(scope: Scope, node: Term) -> Attempts:
    """That a sum converges and is at most one with more terms."""
    guard, body = args_at(node, name := derived.local(node))
    wider = [other for other in scope.stated("summable") if other.args[1] is node.args[1]]
    if guard.op == "and" and guard.args and not all(ranges.ends(node)):
        wider += [bind("sum", name, part, body) for part in guard.args]
    if name.sort == "index":
        wider.append(binder("sum", "index", TRUE, node.bodies[1]))
    elif whole := series.whole_series(scope, node):
        wider.append(whole)
    for other in wider:
        if other.args != node.args and scope.under(node)[0].prove(
            args_at(other, name := scope.under(node)[1])[0]
        ):
            yield scope.rule("sum_subset", node.args[0], *other.args)
    if name.sort == "index" and rank(name) in subterms(summand := args_at(node, name)[1]):
        j = fresh("rank", "int")
        if name not in subterms(by_rank := substitute(summand, {rank(name): j})):
            yield scope.rule("sum_rank", function([j], by_rank))


def reindexed(scope: Scope, node: Term, others: Iterable[Term]) -> Attempts:
    """That a sum is one of the others, or a known series, with its index shifted or reversed."""
    low, high = ranges.ends(node)
    inner, j, body = scope.under(node)
    for other in [*others, *series.known_series(scope, j).values()] if low else ():
        start, stop = ranges.ends(other) if other.op == "sum" else (None, None)
        if not (low and start) or other is node or bool(high) != bool(stop):
            continue
        if high and stop and difference(high - low, stop - start) != 0:
            continue
        maps = [(ONE, start - low)] * (start is not low) + ([(-ONE, stop + low)] if stop else [])
        for sign, shift in ((ranges.spelling(s), ranges.spelling(c)) for s, c in maps):
            if inner.prove(apply("=", body, args_at(other, sign * j + shift)[1])):
                yield scope.rule("sum_reindex", *node.args, *other.args, sign, shift)


def comparable(
    scope: Scope, node: Term, up: bool, estimates: Estimates, asked: Term | None = None
) -> Iterator[Term]:
    """Convergent sums over the same range whose terms are at least as large, or at most.

    If the sum is `asked` to stay within some bound, one guess gives each term an equal share.
    """
    inner, name, body = scope.under(node)
    if name not in subterms(body) and not body.scopes:
        return
    plain = asked and all(x.op != "sum" or x is ranges.ones(x) for x in atoms(asked))
    shares = []
    if asked and plain and is_finite(scope, node):
        sizes = [x for x in atoms(asked) if x.op == "count"] or [ranges.size(node)]
        shares = [canonical(asked / size) for size in sizes]
    usual = series.usual_majorants(body, name) if up and not is_finite(scope, node) else []
    usual += series.at_the_ends(node, name)
    for guess in chain(islice(estimates(inner, body, up), _ESTIMATES), shares, usual):
        other = _with_body(node, name, guess)
        if other is not node and inner.prove(
            apply("<=", *((body, guess) if up else (guess, body)))
        ):
            yield from [other] if _converges(scope, other) else []


def is_finite(scope: Scope, node: Term) -> bool:
    """Whether the guard of a binder has a range, or a part that is known to be finite."""
    guard = args_at(node, name := derived.local(node))[0]
    parts = (bind("summable", name, part, ONE) for part in (guard, *conjuncts_of(guard)))
    return all(ranges.outer_ends(node)) or any(map(scope.lookup, parts))


def summable(scope: Scope, goal: Term, estimates: Estimates) -> Attempts:
    node = derived.recast("sum", goal)
    low, high = ranges.ends(node)
    if low and high:
        yield scope.rule("summable_range", low, high, node.args[1])
    counts = node is ranges.ones(node)
    if not counts and is_finite(scope, node):
        yield scope.rule("summable_finite", *node.args)

    def dominated(others: Iterable[Term]) -> Attempts:
        inner, name, body = scope.under(node)
        for other in others:
            if inner.prove(apply("<=", body, args_at(other, name)[1])):
                yield scope.rule("comparison", *node.args, other.args[1])

    def alike(others: Iterable[Term]) -> Iterator[Term]:
        """The terms of other sums, over the range of this one."""
        kin = (s for s in others if s.value == node.value and s.args[1] is not node.args[1])
        return iter({apply("sum", node.args[0], s.args[1]): None for s in kin})

    def attempts() -> Attempts:
        endless = [s for s in scope.stated("summable") if not is_finite(scope, s)]
        seen = [s for s in scope.seen if s.op == "sum" and not is_finite(scope, s)]
        if counts:
            yield from inclusions(scope, node)
            yield from dominated(alike(s for s in seen if s.args[0] is node.args[0]))
            return
        yield from series.summable_from_elsewhere(scope, goal)
        # Terms that hold a probability or a sum are seldom a multiple of known ones.
        if compound := node.bodies[1].scopes:
            yield from dominated(alike(s for s in endless if _ops(s) == _ops(node)))
        else:
            yield from by_rules(scope, goal, only=series.is_closed_form)
            yield from scope.once(equations, node)
        yield from inclusions(scope, node)
        yield from dominated(comparable(scope, node, True, estimates))
        if compound:
            yield from scope.once(equations, node)
        yield from dominated(alike([*seen, *endless]))
        yield from dominated(_together(scope, node, endless))
        yield from by_rules(scope, goal, series.Guesses(scope, node, None, True))

    yield from (part for part in _parts(scope.search.nested(attempts())) if part.claim is goal)


def _together(scope: Scope, node: Term, convergent: Iterable[Term]) -> Iterator[Term]:
    """The sum of the convergent series over the same range, which bounds a geometric mean."""
    name = derived.local(node)
    own = {x.function for x in atoms(args_at(node, name)[1])}
    bodies = [args_at(other, name)[1] for other in convergent if other.args[0] is node.args[0]]
    bodies = [body for body in bodies if any(x.function in own for x in atoms(body) if x.function)]
    if len(bodies) > 1:
        yield _with_body(node, name, bodies[0] + bodies[1])


def _ops(node: Term) -> set[str]:
    return {term.op for term in subterms(node.bodies[1]) if term.op in COMPOUND}


def nonnegative(scope: Scope, node: Term) -> Proof | None:
    nothing, zero = by.conjuncts(by.lemma("sum_zero", node.args[:1]))
    scope.remember(nothing)
    positive = scope.rule("sum_le_sum", *nothing.claim.args, node.args[1])
    return positive and by.linear(apply(">=", node, 0), positive, zero)


def compared(
    scope: Scope, node: Term, up: bool, estimates: Estimates, asked: Term | None
) -> Attempts:
    """Bounds by other sums, and the lower bound 0."""
    if up and not all(ranges.ends(node)):
        yield from inclusions(scope, node)
    if not up:
        yield nonnegative(scope, node)
    for other in comparable(scope, node, up, estimates, asked):
        low, high = (node, other) if up else (other, node)
        yield scope.rule("sum_le_sum", *low.args, high.args[1])
    if up and all(ranges.ends(node)):
        yield from inclusions(scope, node)
