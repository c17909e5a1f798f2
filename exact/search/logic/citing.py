"""Applies cited theorems about families and events, by matching under their binders."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from exact.base.errors import InputError
from exact.kernel.certificate import Proof
from exact.search.arithmetic.instantiation import supposed_by
from exact.search.logic.relevance import COMPOUND
from exact.search.logic.scope import Scope
from exact.terms.binders import args_at, function, replaced
from exact.terms.signature import BINDERS
from exact.terms.sorts import fits
from exact.terms.term import RELATIONS, ZERO, Term, application, subterms, variable

Binding = dict[Term, Term]
"""A value for each variable of a theorem, function variables among them."""

_MAX_BINDINGS = 8
_DISTINCTIVE = 8
_MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "=": "="}


@lru_cache(maxsize=2**12)
def _names(statement: Term) -> tuple[Term, ...]:
    found = (t.function or t for t in subterms(statement) if t.op in ("var", "at"))
    return tuple(dict.fromkeys(found))


def _match(pattern: Term, term: Term, binding: Binding, bound: tuple[Term, ...]) -> Binding | None:
    """More values, under which the pattern may be the term. It is a guess, and may err."""
    if pattern in bound:
        return binding if term is pattern else None
    if pattern.op == "var":
        closed = set(bound).isdisjoint(subterms(term))
        same = binding.get(pattern, term) is term
        return (
            binding | {pattern: term} if fits(term.sort, pattern.sort) and closed and same else None
        )
    if pattern.op == "at":
        return _match_member(pattern, term, binding, bound)
    if pattern.op in RELATIONS and pattern.op != term.op == _MIRRORED.get(pattern.op):
        return _match_all(pattern.args, term.args[::-1], binding, bound)
    if (pattern.op, pattern.value, len(pattern.args)) != (term.op, term.value, len(term.args)):
        return None
    if pattern.op in BINDERS:
        name = variable(f"match?{len(bound)}", pattern.value)
        return _match_all(args_at(pattern, name), args_at(term, name), binding, (*bound, name))
    return _match_all(pattern.args, term.args, binding, bound)


def _match_all(
    patterns: Sequence[Term], terms: Sequence[Term], binding: Binding, bound: tuple[Term, ...]
) -> Binding | None:
    for pattern, term in zip(patterns, terms, strict=False):
        if (more := _match(pattern, term, binding, bound)) is None:
            return None
        binding = more
    return binding


def _match_member(
    pattern: Term, term: Term, binding: Binding, bound: tuple[Term, ...]
) -> Binding | None:
    places, value = pattern.args, None
    if set(places) <= set(bound) and len(set(places)) == len(places):
        value = function(places, term)
    elif term.op == "at" and [x.sort for x in places] == [x.sort for x in term.args[: len(places)]]:
        # The places that are left over, such as the outcome, belong to the family.
        names = [variable(f"place?{i}", x.sort) for i, x in enumerate(places)]
        body = application(term.function, *names, *term.args[len(places) :])
        if (more := _match_all(places, term.args, binding, bound)) is None:
            return None
        binding, value = more, function(names, body)
    if value is None:
        return binding
    if not fits(term.sort, pattern.sort) or not set(bound).isdisjoint(subterms(value)):
        return None
    return (
        binding | {pattern.function: value}
        if binding.get(pattern.function, value) is value
        else None
    )


def _handles(claim: Term) -> list[Term]:
    """The parts of a conclusion by which to recognise that it bears on a goal."""
    compound = [t for t in subterms(claim, whole=BINDERS) if t.op in COMPOUND]
    return compound or [x for x in claim.args if claim.op in RELATIONS and x.size > _DISTINCTIVE]


def _completed(scope: Scope, needs: Sequence[Term], binding: Binding) -> Iterator[Binding]:
    """Values for the names that only the hypotheses have, from known statements that they match."""
    if not needs:
        yield binding
        return
    need, matches = needs[0], []
    if not binding.keys() >= set(_names(need)):
        stated = sorted((s for s in scope.known if s.op == need.op), key=lambda s: s is not need)
        matches = [m for s in stated if (m := _match(need, s, binding, ())) not in (None, binding)]
    for more in matches or [binding]:
        yield from _completed(scope, needs[1:], more or {})


def instances(scope: Scope, goal: Term) -> Iterator[Proof]:
    """Instances that speak of the goal. The step itself also gets those with no name changed."""
    spoken_of = [*subterms(goal, whole=BINDERS)] if goal.op in RELATIONS else []
    for theorem in scope.search.theorems:
        if not (proof := theorem.proof()):
            continue
        claim, needs = theorem.claim, sorted(supposed_by(proof), key=lambda need: -need.size)
        pairs = [(claim, goal), *((x, y) for x in _handles(claim) for y in spoken_of)]
        starts = [found for x, y in pairs if (found := _match(x, y, {}, ())) is not None]
        if not starts and goal not in scope.search.stated:
            continue
        spoken = {name for statement in (goal, *scope.known) for name in _names(statement)}
        foreign = [x for s in (claim, *needs) for x in _names(s) if x not in spoken]
        # A slack that nothing here speaks of is taken to be 0.
        zeros = {name: ZERO for name in foreign if name.sort == "real"}
        bindings = (
            zeros | binding
            for start in starts or [{}]
            for binding in chain(
                [start] * ({*foreign} <= {*start}), _completed(scope, needs, start)
            )
        )
        changes = (tuple((x, y) for x, y in b.items() if x is not y) for b in bindings)
        for change in dict.fromkeys(islice(changes, _MAX_BINDINGS)):
            if instance := _applied(scope, proof, dict(change)):
                yield instance
                break


def _applied(scope: Scope, proof: Proof, binding: Binding) -> Proof | None:
    try:
        claim = replaced(proof.claim, binding)
        needs = [replaced(need, binding) for need in supposed_by(proof)]
    except InputError:
        return None
    if claim in scope.known:
        return None
    premises = [proof]
    for need in sorted(needs, key=lambda need: need.size):
        if not (shown := scope.prove(need)):
            return None
        premises.append(shown)
    return Proof("instantiate", claim, tuple(premises), tuple(chain(*binding.items())))
