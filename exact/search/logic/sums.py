"""Convergence of sums, and bounds on them: by linearity, by inclusion and by comparison."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, series
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import pieces
from exact.terms.binders import args_at, bind, function
from exact.terms.term import (
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    binder,
    rank,
    substitute,
    subterms,
)

Majorants = Callable[[Scope, Term], Iterable[Term]]

_MAJORANTS = 4


def _with_body(node: Term, name: Term, body: Term) -> Term:
    return bind("sum", name, args_at(node, name)[0], body)


def _parts(proofs: Iterable[Proof | None]) -> Iterator[Proof]:
    return (part for proof in proofs if proof for part in derived.conjuncts(proof))


def equations(scope: Scope, node: Term) -> list[Proof]:
    """The value of a sum, or its expansion in simpler sums, and that it converges."""
    found = [*_parts(series.values(scope, node))]
    solved = any(fact.claim.op == "=" and fact.claim.args[0] is node for fact in found)
    return found if solved else [*found, *_parts([_expanded(scope, node)])]


def _expanded(scope: Scope, node: Term) -> Proof | None:
    inner, name, body = scope.under(node)
    stated = [args_at(s, name)[1] for s in _stated_sums(scope, name)]
    stated += [ONE] if all(series.ends(node)) else []
    split = [_multiple(inner, name, stated, c, piece) for c, piece in pieces(body, name)]
    if [basis for _, basis in split] == [body] or body is ZERO:
        return None
    guard = node.args[0]
    converges, total = derived.conjuncts(by.lemma("sum_zero", (guard,)))
    added: list[Proof] = [total]
    value = ZERO
    for c, basis in split:
        part = _with_body(node, name, basis)
        if not (also := scope.prove(derived.recast("summable", part))):
            return None
        terms = guard, converges.claim.args[1], c, part.args[1]
        step = by.lemma("sum_add_mul", terms, converges, also)
        converges, total = derived.conjuncts(step)
        added, value = [*added, total], value + c * part
    scope.remember(converges)
    added_up = converges.claim.args[1]
    if not (same := scope.rule("sum_congr", *node.args, added_up)):
        return None
    summable, total = derived.conjuncts(same)
    total = by.linear(apply("=", node, value), total, *added)
    return by.lemma("and_intro", (summable.claim, total.claim), summable, total)


def _multiple(
    inner: Scope, name: Term, stated: list[Term], c: Term, piece: Term
) -> tuple[Term, Term]:
    """c*piece as a multiple of the terms of a sum that more is known of, if there is one."""
    if piece is ONE or piece in stated:
        return c, piece
    own = set(atoms(piece))
    bases = (b for b in stated if all(a in own for a in atoms(b) if name in subterms(a)))
    for basis in chain(bases, series.likely_terms(inner, piece, name)):
        if basis is piece:
            break
        factor = inner.simplified(c * piece / basis, apply(">", basis, 0))
        if name not in subterms(factor):
            return factor, basis
    return c, piece


def _stated_sums(scope: Scope, name: Term) -> list[Term]:
    spoken = (atom for fact in scope.relations for atom in atoms(fact.claim) if atom.op == "sum")
    return [node for node in dict.fromkeys(spoken) if node.value == name.sort]


def term_bounds(scope: Scope) -> Attempts:
    """No term exceeds a stated bound on its sum, if none is negative: a weight is at most 1."""
    for fact in [f for f in scope.relations if f.claim.op in ("<=", "<", "=", ">=", ">")]:
        ends = sides(fact.claim)
        for high, node in [ends, ends[::-1]][: 1 + (fact.claim.op == "=")]:
            if node.op == "sum" and not high.scopes and not node.bodies[1].scopes:
                inner, name, body = scope.under(node)
                if part := inner.rule("le_sum", *node.args, name):
                    claim, guard = apply("<=", body, high), args_at(node, name)[0]
                    if proof := inner.calculate(claim, [part]):
                        yield derived.generalized(name, derived.implication(guard, claim, proof))


def inclusions(scope: Scope, node: Term) -> Attempts:
    """That a sum converges and is at most one with more terms."""
    name = derived.local(node)
    wider = [other for other in scope.stated("summable") if other.bodies[1] is node.bodies[1]]
    if name.sort == "index":
        wider.append(binder("sum", "index", TRUE, node.bodies[1]))
    elif whole := series.whole_series(node):
        wider.append(whole)
    for other in wider:
        if other.value == node.value and other.args != node.args:
            yield _included(scope, node, other)
    if name.sort == "index" and rank(name) in subterms(summand := args_at(node, name)[1]):
        j = fresh("rank", "int")
        if name not in subterms(by_rank := substitute(summand, {rank(name): j})):
            yield scope.rule("sum_rank", function([j], by_rank))


def _included(scope: Scope, node: Term, wider: Term) -> Proof | None:
    """That the terms of `wider` have at most its sum over the range of `node`."""
    inner, name, _ = scope.under(node)
    if not inner.prove(args_at(wider, name)[0]):
        return None
    return scope.rule("sum_subset", node.args[0], *wider.args)


def larger(scope: Scope, node: Term, majorants: Majorants) -> Iterator[Term]:
    """Convergent sums over the same range whose terms seem to be at least as large."""
    inner, name, body = scope.under(node)
    guesses = chain(islice(majorants(inner, body), _MAJORANTS), _usual_majorants(body, name))
    for guess in guesses:
        other = _with_body(node, name, guess)
        if other is not node and inner.prove(apply("<=", body, guess)):
            yield from [other] if scope.prove(derived.recast("summable", other)) else []


def _usual_majorants(body: Term, j: Term) -> list[Term]:
    if not series.is_formula(body, j):
        return []
    factors = body.args[: 2 if body.op == "*" else 1] if body.op in ("*", "/") else ()
    return [*(x for x in factors if j in subterms(x)), (ONE / 2) ** j, 1 / j**2]


def summable(scope: Scope, goal: Term, majorants: Majorants) -> Attempts:
    node = derived.recast("sum", goal)

    def dominated(others: Iterable[Term]) -> Attempts:
        inner, name, body = scope.under(node)
        for other in others:
            if inner.prove(apply("<=", body, args_at(other, name)[1])):
                terms = *node.args, other.args[1]
                yield scope.rule("comparison", *terms)

    def alike(others: Iterable[Term]) -> Iterator[Term]:
        """The terms of other sums, over the range of this one."""
        kin = (s for s in others if s.value == node.value and s.args[1] is not node.args[1])
        return iter({apply("sum", node.args[0], s.args[1]): None for s in kin})

    def attempts() -> Attempts:
        low, high = series.ends(node)
        if low and high:
            yield scope.rule("summable_range", low, high, node.args[1])
        yield from series.summable_from_elsewhere(scope, goal)
        # Terms that hold a probability or a sum are seldom a multiple of known ones.
        if compound := node.bodies[1].scopes:
            yield from dominated(alike(s for s in scope.stated("summable") if s.bodies[1].scopes))
        else:
            yield from scope.once(equations, node)
        yield from inclusions(scope, node)
        yield from dominated(larger(scope, node, majorants))
        if compound:
            yield from scope.once(equations, node)
        yield from dominated(
            alike([*(s for s in scope.seen if s.op == "sum"), *scope.stated("summable")])
        )

    yield from (part for part in _parts(attempts()) if part.claim is goal)


def compare(scope: Scope, low: Term, high: Term, equal: bool) -> Attempts:
    if low.value != high.value:
        return
    (guard, f), (wider, g) = low.args, high.args
    if guard is not wider:
        yield from series.shifts(scope, low, high)
        yield from series.shifts(scope, high, low)
        yield _included(scope, low, high)
    if f is not g:
        same = scope.rule("sum_congr", guard, f, g) if equal else None
        yield same or scope.rule("sum_le_sum", guard, f, g)


def upper(scope: Scope, node: Term, majorants: Majorants) -> Attempts:
    yield from inclusions(scope, node)
    for other in larger(scope, node, majorants):
        yield from compare(scope, node, other, equal=False)


def lower(scope: Scope, node: Term) -> Attempts:
    guard, body = node.args
    nothing, zero = derived.conjuncts(by.lemma("sum_zero", (guard,)))
    scope.remember(nothing)
    [_, zeros] = nothing.claim.args
    if positive := scope.rule("sum_le_sum", guard, zeros, body):
        yield by.linear(apply(">=", node, 0), positive, zero)
        for value in scope.candidates(node):
            yield scope.rule("le_sum", guard, body, value)
