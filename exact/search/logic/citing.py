"""Applies cited theorems about families and events, by matching under their binders."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

from exact.base.errors import InputError
from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.fresh import fresh, has_role
from exact.search.logic import derived
from exact.search.logic.relevance import COMPOUND
from exact.search.logic.scope import Scope
from exact.search.matching import Binding, match, unbound, variables
from exact.search.retrieval import instance, supposed_by
from exact.terms.binders import function, replaced
from exact.terms.signature import BINDERS
from exact.terms.sorts import arrow, parts
from exact.terms.term import RELATIONS, ZERO, Term, application, subterms

_MAX_BINDINGS = 8
_MAX_GENERAL = 2
_DISTINCTIVE = 8
_GENERIC = "generic"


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


def in_general(scope: Scope, goal: Term) -> Iterator[Proof]:
    """Each cited theorem whose hypotheses hold here, for all values of its indices."""
    spoken = {name for statement in (goal, *scope.known) for name in variables(statement)}
    for theorem in scope.search.theorems:
        if proof := theorem.proof():
            needs = sorted(supposed_by(proof), key=lambda need: -need.size)
            names = dict.fromkeys(x for s in (proof.claim, *needs) for x in variables(s))
            start = _generic(proof.claim, [*names], spoken)
            fixed = [need for need in needs if start.keys().isdisjoint(variables(need))]
            same = {name: name for name in names if name in spoken}
            for binding in islice(_completed(scope, fixed, same | start), _MAX_GENERAL):
                is_whole = binding.keys() >= names.keys()
                if is_whole and (
                    found := scope.search.aside(partial(_closed, scope, proof, binding))
                ):
                    yield found
                    break


def _generic(claim: Term, names: Sequence[Term], spoken: set[Term]) -> Binding:
    """A new variable for each index, and its value at some outcome for what is random here."""
    places = {place for term in subterms(claim) if term.op == "at" for place in term.args}
    random = {x.value: x for x in spoken if parts(x.sort)[-2:-1] == ["outcome"]}
    binding = {}
    for serial, name in enumerate(names):
        *sorts, result = parts(name.sort)
        if (twin := random.get(name.value)) and twin.sort == arrow(*sorts, "outcome", result):
            at = [fresh("place", sort, number) for number, sort in enumerate(sorts)]
            binding[name] = function(at, application(twin, *at, fresh(_GENERIC, "outcome")))
        elif name in places:
            binding[name] = fresh(_GENERIC, name.sort, serial)
    return binding


def _closed(scope: Scope, proof: Proof, binding: Binding) -> Proof | None:
    """The instance under `forall`. The hypotheses about its variables become its premises."""
    names = dict.fromkeys(x for x in subterms(*binding.values()) if has_role(x, _GENERIC))
    needs = [replaced(need, binding) for need in supposed_by(proof)]
    guards = [need for need in needs if not names.keys().isdisjoint(variables(need))]
    found = instance(proof, binding, lambda x: by.suppose(x) if x in guards else scope.prove(x))
    for guard in reversed(guards):
        found = found and derived.implication(guard, found.claim, found)
    for name in sorted(names, key=lambda name: name.sort == "outcome"):
        found = found and derived.generalized(name, found)
    return found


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
        restricted = {x for x in foreign if any(x in variables(need) for need in needs)}
        # A slack that nothing here speaks of is taken to be 0.
        zeros = {name: ZERO for name in foreign if name.sort == "real"}
        bindings = (
            zeros | binding
            for start in starts or [{}]
            for binding in chain(
                [start] * ({*foreign} <= {*start}), _completed(scope, needs, start)
            )
        )
        complete = (binding for binding in bindings if binding.keys() >= restricted)
        changes = (tuple((x, y) for x, y in b.items() if x is not y) for b in complete)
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
