"""The prover for quantified statements, and its methods for each kind of goal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from exact.base.errors import LimitError
from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.goals import OutOfWork
from exact.search.arithmetic.instantiation import is_about_numbers
from exact.search.deadline import Deadline
from exact.search.evidence import Known
from exact.search.logic import (
    cases,
    citing,
    connectives,
    estimates,
    induction,
    infima,
    products,
    rates,
    sums,
    telescoping,
    termwise,
)
from exact.search.logic.backchaining import as_stated, by_rules
from exact.search.logic.chance import decomposition, tail_bounds, unions
from exact.search.logic.expectation import (
    independence,
    integrability,
    markov,
    measurability,
    pointwise,
    theorems,
)
from exact.search.logic.scope import LogicSearch, Scope, Tactic, limited
from exact.terms.term import FALSE, INEQUALITIES, RELATIONS, Term, negation

_PREPARATION = 100
_QUESTIONS = 8
"""The work for one goal, as a multiple of that for one question to the arithmetic prover."""

_STRUCTURAL: dict[str, Tactic] = {
    "forall": connectives.for_all,
    "and": connectives.conjunction,
    "or": connectives.disjunction,
    "not": connectives.denial,
}
_ON_RELATIONS: Sequence[Tactic] = [
    limited(pointwise.comparison, 0.5),
    tail_bounds.relation,
    decomposition.termwise,
    unions.relation,
    decomposition.equal_shares,
    limited(decomposition.fixed_condition, 0.7),
    products.of_moments,
    limited(theorems.as_stated, 0.4),
    partial(theorems.of_families, estimates=estimates.estimated),
    limited(independence.of_all, 0.5),
    limited(markov.relation, 0.4),
    limited(pointwise.of_expectations, 0.7),
    partial(theorems.of_variables, estimates=estimates.estimated),
    cases.whole_sum,
    cases.same_function,
    decomposition.by_indicators,
    estimates.as_it_stands,
    limited(as_stated, 0.2),
    limited(cases.degenerate, 0.8),
    limited(cases.indicators, 0.5),
    limited(induction.factorials, 0.3),
    limited(termwise.relation, 0.5),
    limited(telescoping.relation, 0.5),
    limited(products.relation, 0.4),
    limited(cases.shifted, 0.4),
    limited(cases.cleared, 0.4),
    limited(induction.direct, 0.5),
    limited(induction.strengthened, 0.5),
    limited(induction.by_potential, 0.5),
    limited(infima.attained_first, 0.4),
    limited(estimates.relation, 0.7),
    pointwise.of_sums,
    cases.congruence,
    limited(cases.branches, 0.8),
    limited(cases.both_ways, 0.8),
    limited(infima.at_a_minimum, 0.7),
    limited(induction.with_search, 0.5),
    cases.open_conditions,
]
_DIRECT: dict[str, Sequence[Tactic]] = {
    "exists": [
        rates.from_known_rates,
        rates.with_constant,
        rates.eventually,
        partial(by_rules, only=lambda rule: isinstance(rule.source, str)),
        limited(infima.approached, 0.5),
        connectives.evident_existence,
        infima.at_a_minimum,
        limited(rates.far_enough, 0.4),
        limited(connectives.existence, 0.6),
        infima.attained,
        limited(by_rules, 0.7),
        connectives.indirectly,
    ],
    "summable": [
        rates.convergence,
        limited(partial(sums.summable, estimates=estimates.estimated), 0.8),
        cases.degenerate,
    ],
    "has_inf": [infima.exists],
    "measurable": [measurability.measurable],
    "independent": [independence.independent],
    "independent_pair": [independence.pair],
    "integrable": [integrability.integrable],
    "at": [cases.congruence],
    **dict.fromkeys(RELATIONS, _ON_RELATIONS),
    "!=": [
        pointwise.relation,
        estimates.as_it_stands,
        connectives.apart,
        estimates.relation,
        connectives.indirectly,
    ],
}


def _by_citation(scope: Scope, goal: Term) -> Iterator[Proof | None]:
    if scope.search.theorems and goal in scope.search.stated and goal.op in INEQUALITIES:
        yield scope.search.within(0.3, estimates.as_it_stands(scope, goal))
    for instance in scope.search.nested(citing.instances(scope, goal)):
        scope.learn(instance)
        yield scope.known.get(goal)


def _methods(goal: Term) -> Sequence[Tactic]:
    if goal is FALSE:
        return [connectives.contradiction, cases.congruence, connectives.by_cases]
    if rates.seems_false(goal):
        return [_by_citation]
    if goal.op == "not" and goal.args[0].op == "summable":
        return [_by_citation, rates.divergence, by_rules, connectives.denial]
    if rates.is_about_formulas(goal):
        return [_by_citation, rates.with_constant, rates.eventually]
    if goal.op in _STRUCTURAL:
        return [_by_citation, _STRUCTURAL[goal.op]]
    direct = _DIRECT.get(goal.op, [by_rules])
    brief = [estimates.at_once] if goal.op in RELATIONS else []
    return [*brief, _by_citation, connectives.concluded, *direct, connectives.by_cases]


class LogicProver:
    """Proves statements of any form from the given ones, on the way to `claim`."""

    def __init__(
        self, given: Sequence[Term], claim: Term, deadline: Deadline, known: Sequence[Known]
    ) -> None:
        self.given, self.claim = given, claim
        self._formulas = [theorem for theorem in known if is_about_numbers(theorem)]
        # Nothing but the library gives bounds on a divergence.
        self._early_formulas = [
            theorem
            for theorem in self._formulas
            if theorem.cited or any(side.op == "binary_kl" for side in theorem.claim.args)
        ]
        theorems = [theorem for theorem in known if theorem.cited]
        library = tuple(theorem for theorem in known if not theorem.cited)
        self.search = LogicSearch(deadline, _methods, theorems=theorems, library=library)
        self.search.stated = {claim, negation(claim)}
        self._scopes: dict[bool, Scope] = {}
        self._proved: list[Proof] = []

    def contradiction(self, depth: int, work: float) -> Proof | None:
        return self.prove(FALSE, max(depth, 2), work)

    def prove(self, goal: Term, depth: int, work: float) -> Proof | None:
        search = self.search
        search.depth = depth + 1
        search.formulas = self._formulas if search.depth > 2 else self._early_formulas
        with suppress(OutOfWork, LimitError, RecursionError):
            scope = self._scope()
            scope.learn(*self._proved)
            search.work, search.work_left = work, _QUESTIONS * work
            if proof := scope.prove(goal):
                self._proved.append(proof)
                return proof
        return None

    def open_goal(self) -> Term:
        scopes = list(self._scopes.values())
        return connectives.unproved_part(scopes[-1], self.claim) if scopes else self.claim

    def _scope(self) -> Scope:
        """Made anew for a deeper search, which takes each `forall` at more values."""
        if (deep := self.search.depth > 2) not in self._scopes:
            scope = Scope(self.search, [*map(by.suppose, self.given)])
            scope.notice(self.claim)
            self.search.work, self.search.work_left = _PREPARATION, _QUESTIONS * _PREPARATION
            scope.learn(*self.search.nested(citing.in_general(scope, self.claim)))
            with suppress(OutOfWork):
                scope.learn(*filter(None, sums.term_bounds(scope)))
            self._scopes[deep] = scope
        return self._scopes[deep]
