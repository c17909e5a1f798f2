"""Hands relations to the arithmetic prover, with a variable for each part that it cannot read."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from exact.base.errors import LimitError
from exact.kernel.certificate import Problem, Proof, in_order
from exact.search.arithmetic import inferences as by
from exact.search.arithmetic.context import Context, samples_of
from exact.search.arithmetic.goals import OutOfWork, Search, Stuck
from exact.search.arithmetic.polynomials import TooLarge
from exact.search.arithmetic.strategy import METHODS, Prover
from exact.search.deadline import Deadline
from exact.search.evidence import Known
from exact.search.logic.relevance import ATOMS, WHOLE, atoms
from exact.terms.term import FALSE, Term, fold, rebuild, substitute, unknowns, variable

_REMEMBERED = 2**12
_SIMPLIFYING = 300

_answers: dict[tuple[object, ...], Proof | None] = {}
"""The steps of a block ask much the same questions. No answer depends on what was asked before."""


def _names(statements: Iterable[Term], whole: bool = False) -> dict[Term, Term]:
    found = dict.fromkeys(a for s in statements for a in atoms(s, whole) if a.op != "var")
    return {atom: variable(f"atom?{place}", atom.sort) for place, atom in enumerate(found)}


def _abstracted(term: Term, names: dict[Term, Term], whole: bool = False) -> Term:
    def image(node: Term, args: list[Term]) -> Term:
        return names.get(node, node) if not args else rebuild(node, args)

    return fold(term, image, whole=WHOLE if whole else ATOMS)


def follows(
    claim: Term,
    facts: Sequence[Proof],
    known: Sequence[Known],
    effort: tuple[int, float],
    deadline: Deadline,
    whole: bool = False,
) -> Proof | None:
    """A proof of the claim from the facts. `effort` is the depth and the work of the search."""
    names = _names([claim, *(fact.claim for fact in facts)], whole)
    given = {_abstracted(fact.claim, names, whole): fact for fact in facts}
    problem = Problem(tuple(given), tuple(range(len(given))), _abstracted(claim, names, whole))
    if (key := (problem, *effort, *known)) not in _answers:
        if len(_answers) > _REMEMBERED:
            _answers.clear()
        if _seems_false(problem):
            _answers[key] = None
        else:
            _answers[key] = Prover(problem, deadline, known, bare=True).truth(*effort)
    if not (proof := _answers[key]):
        return None
    supposed = {step.claim for step in in_order(proof) if step.rule == "suppose"}
    used = (fact for statement, fact in given.items() if statement in supposed)
    terms = tuple(term for atom, name in names.items() for term in (name, atom))
    return Proof("instantiate", claim, (proof, *used), terms)


def _seems_false(problem: Problem) -> bool:
    """A look at sample points costs much less than the normal forms of all the facts."""
    claim, names = problem.claim, unknowns(*problem.assumptions, problem.claim)
    if claim is not FALSE and (claim.op in ("or", "!=") or not unknowns(claim)):
        return False
    samples = samples_of([*map(by.suppose, problem.assumptions)], names)
    return samples.count > 0 and (claim is FALSE or samples.refute(claim))


def simplified(term: Term, statements: Sequence[Term], deadline: Deadline) -> Term:
    """The normal form of a term where the statements hold. It comes with no proof."""
    names = _names([term, *statements])
    plain = tuple(_abstracted(t, names) for t in (term, *statements))
    with suppress(OutOfWork, Stuck, TooLarge, LimitError):
        search = Search(deadline, METHODS, work_left=_SIMPLIFYING)
        ctx = Context.of(search, [*map(by.suppose, plain[1:])], unknowns(*plain))
        return substitute(ctx.ratio(plain[0]).term, {name: atom for atom, name in names.items()})
    return term
