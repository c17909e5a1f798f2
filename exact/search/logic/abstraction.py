"""Hands relations to the arithmetic prover, with a variable for each part that it cannot read."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from exact.base.errors import LimitError
from exact.kernel.certificate import Proof, in_order
from exact.search import inferences as by
from exact.search.arithmetic.context import Context, samples_of
from exact.search.arithmetic.goals import OutOfWork, Stuck
from exact.search.arithmetic.polynomials import TooLarge
from exact.search.arithmetic.strategy import ArithmeticProver, new_search
from exact.search.deadline import Deadline
from exact.search.evidence import Known
from exact.search.fresh import fresh
from exact.search.logic.relevance import ATOMS, WHOLE, atoms
from exact.terms.term import (
    FALSE,
    Term,
    fold,
    rebuild,
    substitute,
    unknowns,
)

_REMEMBERED = 2**12
_SIMPLIFYING = 300

_answers: dict[tuple[object, ...], tuple[Proof | None, float]] = {}
"""The steps of a block ask much the same questions. No answer depends on what was asked before."""


def _names(statements: Iterable[Term], whole: bool = False) -> dict[Term, Term]:
    found = dict.fromkeys(a for s in statements for a in atoms(s, whole) if a.op != "var")
    return {atom: fresh("atom", atom.sort, place) for place, atom in enumerate(found)}


def _abstracted(term: Term, names: dict[Term, Term], whole: bool = False) -> Term:
    def image(node: Term, args: list[Term]) -> Term:
        return names.get(node) or (rebuild(node, args) if args else node)

    return fold(term, image, whole=WHOLE if whole else ATOMS)


def follows(
    claim: Term,
    facts: Sequence[Proof],
    known: Sequence[Known],
    effort: tuple[int, float],
    deadline: Deadline,
    whole: bool = False,
) -> tuple[Proof | None, float]:
    """A proof of the claim from the facts, if one is found, and the work that the search took.

    `effort` is the depth and the work that it may use.
    """
    names = _names([claim, *(fact.claim for fact in facts)], whole)
    given = {_abstracted(fact.claim, names, whole): fact for fact in facts}
    goal, sources = _abstracted(claim, names, whole), [*map(by.suppose, given)]
    if (key := (goal, *given, *effort, *known)) not in _answers:
        if len(_answers) > _REMEMBERED:
            _answers.clear()
        if _seems_false(goal, sources):
            _answers[key] = None, 0
        else:
            prover = ArithmeticProver(sources, goal, deadline, known)
            _answers[key] = prover.prove(goal, *effort), prover.search.spent
    proof, spent = _answers[key]
    if not proof:
        return None, spent
    supposed = {step.claim for step in in_order(proof) if step.rule == "suppose"}
    used = (fact for statement, fact in given.items() if statement in supposed)
    terms = tuple(term for atom, name in names.items() for term in (name, atom))
    return Proof("instantiate", claim, (proof, *used), terms), spent


def seems_false(claim: Term, facts: Sequence[Proof]) -> bool:
    names = _names([claim, *(fact.claim for fact in facts)])
    sources = [by.suppose(_abstracted(fact.claim, names)) for fact in facts]
    return _seems_false(_abstracted(claim, names), sources)


def with_variables(term: Term) -> tuple[Term, dict[Term, Term]]:
    """The term with a variable for each atom that is none, and the variable of each such atom."""
    names = _names([term])
    return _abstracted(term, names), names


def _seems_false(claim: Term, sources: Sequence[Proof]) -> bool:
    """A look at sample points costs much less than the normal forms of all the facts."""
    names = unknowns(*(source.claim for source in sources), claim)
    if claim is not FALSE and (claim.op in ("or", "!=") or not unknowns(claim)):
        return False
    samples = samples_of(sources, names)
    return samples.count > 0 and (claim is FALSE or samples.refute(claim))


def simplified(term: Term, statements: Sequence[Term], deadline: Deadline) -> Term:
    """The normal form of a term where the statements hold. It comes with no proof."""
    names = _names([term, *statements])
    plain = tuple(_abstracted(t, names) for t in (term, *statements))
    with suppress(OutOfWork, Stuck, TooLarge, LimitError):
        search = new_search(deadline)
        search.work_left = _SIMPLIFYING
        ctx = Context.of(search, [*map(by.suppose, plain[1:])], unknowns(*plain))
        return substitute(ctx.ratio(plain[0]).term, {name: atom for atom, name in names.items()})
    return term
