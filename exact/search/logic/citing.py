"""Applies cited theorems about families and events, by matching under their binders."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from exact.base.errors import InputError
from exact.kernel.certificate import Proof
from exact.search.logic.relevance import COMPOUND
from exact.search.logic.scope import Scope
from exact.search.matching import Binding, match, unbound, variables
from exact.search.retrieval import instance, supposed_by
from exact.terms.binders import replaced
from exact.terms.signature import BINDERS
from exact.terms.term import RELATIONS, ZERO, Term, subterms

_MAX_BINDINGS = 8
_DISTINCTIVE = 8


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
    if unbound(need, binding):
        stated = sorted(scope.stated(need.op), key=lambda s: s is not need)
        matches = [m for s in stated for m in islice(match(need, s, binding), 1) if m != binding]
    for more in matches or [binding]:
        yield from _completed(scope, needs[1:], more)


def instances(scope: Scope, goal: Term) -> Iterator[Proof]:
    """Instances that speak of the goal. The step itself also gets those with no name changed."""
    spoken_of = [*subterms(goal, whole=BINDERS)] if goal.op in RELATIONS else []
    for theorem in scope.search.theorems:
        if not (proof := theorem.proof()):
            continue
        claim, needs = theorem.claim, sorted(supposed_by(proof), key=lambda need: -need.size)
        pairs = [(claim, goal), *((x, y) for x in _handles(claim) for y in spoken_of)]
        starts = [found for x, y in pairs for found in islice(match(x, y, {}), 1)]
        if not starts and goal not in scope.search.stated:
            continue
        spoken = {name for statement in (goal, *scope.known) for name in variables(statement)}
        foreign = [x for s in (claim, *needs) for x in variables(s) if x not in spoken]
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
            if found := _applied(scope, proof, dict(change)):
                yield found
                break


def _applied(scope: Scope, proof: Proof, binding: Binding) -> Proof | None:
    try:
        is_new = replaced(proof.claim, binding) not in scope.known
        return instance(proof, binding, scope.prove) if is_new else None
    except InputError:
        return None
