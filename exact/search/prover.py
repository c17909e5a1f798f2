"""Searches for the proofs that one step needs: that it is defined, and then that it holds."""

from collections.abc import Sequence

from exact.kernel.certificate import Certificate, Denial, Problem, Proof, in_order
from exact.kernel.quantifiers import body_at, indices_of
from exact.kernel.verdicts import hypotheses, obligations
from exact.kernel.witness import Point
from exact.search import inferences as by
from exact.search.arithmetic.instantiation import is_about_numbers
from exact.search.arithmetic.strategy import ArithmeticProver
from exact.search.deadline import Deadline
from exact.search.evidence import Known, is_plain_step
from exact.search.instances import choices
from exact.search.logic.dispatch import LogicProver
from exact.search.logic.ranges import outer_ends
from exact.terms.domain import unfold
from exact.terms.signature import BINDERS
from exact.terms.sorts import NUMBERS
from exact.terms.term import Term, negation, subterms, unknowns

_OF_WHOLE_NUMBERS = ("factorial", "choose", "binomial_cdf", "binomial_upper", "binomial_lower")
"""Their rows relate several applications, or need induction, so arithmetic alone will not do."""

_BRIEFLY = 1, 50
"""The depth and the work for a proof that the step can do without."""

_FINITE = ("fun", "count", "prod")
"""The binders that do not by themselves range over infinitely many values."""


class Prover:
    """Keeps what it has learnt about one step from each attempt to the next.

    An attempt is limited by `depth`, how deeply methods may nest, and by `work`, a count of goals.
    """

    def __init__(self, problem: Problem, deadline: Deadline, known: Sequence[Known]) -> None:
        self.problem, self.deadline, self.known = problem, deadline, known
        self.claim, self.conditions = unfold(problem.claim), obligations(problem.claim)
        self.defined: list[Proof] = []
        cited = (theorem for theorem in known if theorem.cited)
        written = subterms(*problem.assumptions, problem.claim)
        recursive = any(t.op in _OF_WHOLE_NUMBERS and unknowns(t) for t in written)
        self._plain = is_plain_step(problem) and all(map(is_about_numbers, cited)) and not recursive
        self._provers: dict[tuple[object, ...], ArithmeticProver | LogicProver] = {}

    def contradiction(self, depth: int, work: float) -> Proof | None:
        return self._from_all().contradiction(depth, work)

    def is_defined(self, depth: int, work: float) -> bool:
        for condition in self.conditions[len(self.defined) :]:
            if not (proof := self._from_all().prove(condition, depth, work)):
                return False
            self.defined.append(proof)
        return True

    def certificate(self, depth: int, work: float) -> Certificate | None:
        """Call it once `is_defined` has succeeded."""
        proof = self._from_usable().prove(self.claim, depth, work)
        if not proof:
            return None
        return Certificate(tuple(map(self._credited, self.defined)), self._credited(proof))

    def _credited(self, proof: Proof) -> Proof:
        """The proof, resting on no assumption merely for its domain where the others give that."""
        supposed = {step.claim for step in in_order(proof) if step.rule == "suppose"}
        given = [hypotheses(self.problem.assumptions[place]) for place in self.problem.usable]
        stated = [own[-1] for own in given]
        idle = [own for own in given if own[-1] not in supposed and not supposed.isdisjoint(own)]
        if self._plain or not idle:
            return proof
        others = [own[-1] for own in given if own not in idle]
        prover = LogicProver(others, self.claim, self.deadline, self.known)
        implied = dict.fromkeys(h for own in idle for h in own if h in supposed and h not in stated)
        found = [*filter(None, (prover.prove(h, *_BRIEFLY) for h in implied))]
        return Proof("instantiate", proof.claim, (proof, *found)) if found else proof

    def denial(self, depth: int, work: float, instance: Point | None) -> Denial | None:
        """A proof that the step is false, where it ranges over more than a point can evaluate."""
        binders = (t for t in subterms(self.claim) if t.op in BINDERS and t.op not in _FINITE)
        over_numbers = (t for t in binders if t.value in NUMBERS)
        endless = any(
            t.value == "real" or not (t.loose or all(outer_ends(t))) for t in over_numbers
        )
        if instance is None or not endless:
            return None
        proof = self._from_usable().prove(negation(self.claim), depth, work)
        return Denial(Certificate(tuple(self.defined), proof), instance) if proof else None

    def open_condition(self) -> Term | None:
        return next(iter(self.conditions[len(self.defined) :]), None)

    def open_goal(self) -> Term:
        """The smallest part of the step that the attempts so far have left unproved."""
        if condition := self.open_condition():
            return condition
        prover = self._from_usable()
        return prover.open_goal() if isinstance(prover, LogicProver) else self.claim

    def _from_all(self) -> ArithmeticProver | LogicProver:
        return self._from(range(len(self.problem.assumptions)), ())

    def _from_usable(self) -> ArithmeticProver | LogicProver:
        if self._plain and len(self.problem.usable) == len(self.problem.assumptions):
            return self._from_all()
        return self._from(self.problem.usable, self.conditions)

    def _from(
        self, places: Sequence[int], conditions: Sequence[Term]
    ) -> ArithmeticProver | LogicProver:
        if (key := (*places, *conditions)) not in self._provers:
            given = [hypotheses(self.problem.assumptions[place]) for place in places]
            if self._plain:
                indices = indices_of(*self.problem.assumptions, self.claim)
                facts = _instances([*conditions, *(h for own in given for h in own)], indices)
                self._provers[key] = ArithmeticProver(facts, self.claim, self.deadline, self.known)
            else:
                # What is assumed in so many words comes first, and so gets the credit in a report.
                stated, implied = [own[-1] for own in given], [h for own in given for h in own[:-1]]
                statements = [*stated, *conditions, *filter(_says_something, implied)]
                self._provers[key] = LogicProver(statements, self.claim, self.deadline, self.known)
        return self._provers[key]


def _says_something(statement: Term) -> bool:
    """Whether it is more than arithmetic between literals and bound reals."""
    return any(
        t.op in ("var", "at") or (t.op == "fun" and t.value != "real") or t.op == "has_inf"
        for t in subterms(statement)
    )


def _instances(statements: Sequence[Term], indices: Sequence[Term]) -> list[Proof]:
    """The statements as suppositions, with each `forall` taken at all the indices."""
    facts: dict[Term, Proof] = {}
    for statement in statements:
        for chosen in choices(statement, indices):
            instance, whole = body_at(statement, chosen), by.suppose(statement)
            proof = Proof("specialize", instance, (whole,), chosen) if chosen else whole
            facts.setdefault(instance, proof)
    return list(facts.values())
