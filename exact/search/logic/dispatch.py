"""The methods for each kind of goal, and the proofs that one step needs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from exact.base.errors import LimitError
from exact.kernel.certificate import Denial, Problem, Proof
from exact.kernel.models import Point
from exact.kernel.verdicts import hypotheses, obligations
from exact.search.arithmetic import inferences as by
from exact.search.arithmetic.citing import supposed_by
from exact.search.arithmetic.goals import OutOfWork
from exact.search.deadline import Deadline
from exact.search.evidence import Known
from exact.search.logic import citing, connectives, estimates, events, infima, sums
from exact.search.logic.scope import Method, Scope, Search
from exact.search.step_prover import StepProver
from exact.terms.signature import BINDERS
from exact.terms.term import FALSE, RELATIONS, TRUE, Term, negation, subterms

_PREPARATION = 100

_STRUCTURAL: dict[str, Method] = {
    "forall": connectives.for_all,
    "and": connectives.conjunction,
    "or": connectives.disjunction,
    "not": connectives.denial,
}
_DIRECT: dict[str, Sequence[Method]] = {
    "exists": [
        connectives.at_a_minimum,
        connectives.existence,
        infima.attained,
        connectives.indirectly,
    ],
    "summable": [partial(sums.summable, majorants=estimates.majorants)],
    "has_inf": [infima.exists],
    "measurable": [events.measurable],
    **{op: [estimates.relation] for op in RELATIONS},
}


def _by_citation(scope: Scope, goal: Term) -> Iterator[Proof | None]:
    for instance in citing.instances(scope, goal):
        scope.learn(instance)
        yield scope.known.get(goal)


def _methods(goal: Term) -> Sequence[Method]:
    if goal is FALSE:
        return [connectives.contradiction, connectives.by_cases]
    if goal.op in _STRUCTURAL:
        return [_by_citation, _STRUCTURAL[goal.op]]
    return [_by_citation, *_DIRECT.get(goal.op, ()), connectives.by_cases]


def _is_about_numbers(theorem: Known) -> bool:
    proof = theorem.proof() if theorem.cited else None
    written = subterms(theorem.claim, *(supposed_by(proof) if proof else ()))
    return not any(t.op in ("at", "rank", "forall", "exists", "sum", "inf", "P") for t in written)


class QuantifiedProver(StepProver[Scope]):
    def __init__(self, problem: Problem, deadline: Deadline, known: Sequence[Known]) -> None:
        super().__init__(problem, obligations(problem.claim))
        self._scopes: dict[tuple[object, ...], Scope] = {}
        self._formulas = [theorem for theorem in known if _is_about_numbers(theorem)]
        theorems = [theorem for theorem in known if theorem.cited]
        self.search = Search(deadline, _methods, theorems=theorems)
        self.search.stated = {self.claim, negation(self.claim)}

    def _scope(self, places: Sequence[int], *more: Term) -> Scope:
        given = [hypotheses(self.problem.assumptions[place]) for place in places]
        # What is assumed in so many words comes first, and so gets the credit in a report.
        stated = (own[-1] for own in given)
        implied = (
            h
            for own in given
            for h in own[:-1]
            if any(t.op in ("var", "at", "bound", "summable") for t in subterms(h))
        )
        scope = Scope(self.search, [*map(by.suppose, (*stated, *more, *implied))])
        scope.notice(self.claim)
        self.search.work_left = self.search.work = _PREPARATION
        with suppress(OutOfWork):
            scope.learn(*filter(None, sums.term_bounds(scope)))
        return scope

    def _known(self, places: Sequence[int], *more: Term) -> Scope:
        """Made anew for a deeper search, which takes each `forall` at more values."""
        if (key := (self.search.depth > 2, *places, *more)) not in self._scopes:
            self._scopes[key] = self._scope(places, *more)
        return self._scopes[key]

    def _everything(self) -> Scope:
        scope = self._known(range(len(self.problem.assumptions)))
        scope.learn(*self.defined)
        return scope

    def _usable(self) -> Scope:
        return self._known(self.problem.usable, *self.conditions, TRUE)

    def contradiction(self, depth: int, work: float) -> Proof | None:
        return self._attempt(self._everything, FALSE, max(depth, 2), work)

    def denial(self, depth: int, work: float, instance: Point | None) -> Denial | None:
        """Against a step that no finite point can refute."""
        if instance is None or not any(
            t.op in BINDERS and t.value == "int" for t in subterms(self.claim)
        ):
            return None
        certificate = self._certificate(negation(self.claim), depth, work)
        return Denial(certificate, instance) if certificate else None

    def _attempt(
        self, known: Callable[[], Scope], goal: Term, depth: int, work: float
    ) -> Proof | None:
        search = self.search
        search.depth = depth + 1
        search.formulas = [t for t in self._formulas if t.cited or search.depth > 2]
        with suppress(OutOfWork, LimitError, RecursionError):
            scope = known()
            search.work = search.work_left = work
            return scope.prove(goal)
        return None
