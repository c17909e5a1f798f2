"""The proofs that a point needs, where a statement is still about infinitely many values at it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from exact.base.errors import ExactError
from exact.kernel.certificate import Certificate, Problem, Proof, RuleError
from exact.kernel.models import Model
from exact.kernel.witness import Witness
from exact.search.counterexamples.batches import Rough
from exact.search.counterexamples.connected import normal
from exact.search.counterexamples.schedule import Shape
from exact.search.counterexamples.small_spaces import SmallSpace
from exact.terms.term import FALSE, INEQUALITIES, TRUE, Term, negation, subterms

Prove = Callable[[Term], Certificate | None]
"""Looks for a certificate of a statement that has no free variable."""


def completed(
    problem: Problem, point: Witness, wanted: Iterable[tuple[Term, bool]], prove: Prove
) -> Witness:
    """The point with the proofs that give each statement its truth value, or `RuleError`."""
    model = _Asking(problem, point, prove)
    for statement, model.hope in wanted:
        if model.holds(statement) != model.hope:
            raise RuleError("the point does not fit")
    return replace(point, proofs=tuple(model.proofs))


class _Asking(Model):
    """Asks the prover about each closed statement that the kernel cannot reduce."""

    def __init__(self, problem: Problem, point: Witness, prove: Prove) -> None:
        super().__init__(problem, point)
        self._prove, self.proofs, self.hope = prove, list[Proof](), True

    def _instances(self, node: Term) -> list[Term]:
        return super()._instances(node) if (node.op == "exists") == self.hope else []

    def _decided(self, term: Term) -> Term:
        if term in self._proved or term.sort != "statement" or term.op in ("and", "or", "not"):
            return super()._decided(term)
        if any(t.op in ("var", "at") for t in subterms(term)):
            return term
        truth = _seems_true(term, self.hope)
        if not (certificate := self._prove(term if truth else negation(term))):
            raise RuleError(f"cannot tell whether {term}")
        self.proofs.append(_unconditional(certificate))
        self._proved[term] = TRUE if truth else FALSE
        return self._proved[term]


def _seems_true(statement: Term, otherwise: bool) -> bool:
    """A guess from a few values of each range. Where that is close, it is `otherwise`."""
    quantifiers = {t.op for t in subterms(statement) if t.op in ("forall", "exists")}
    with suppress(ExactError):
        expansion = SmallSpace(Problem((), (), statement), Shape())
        if statement.op in INEQUALITIES:
            left, right = (float(Rough({}).value(expansion.term(x))) for x in statement.args)
            if abs(left - right) > (abs(left) + abs(right)) / 10:
                return (left < right) == ("<" in statement.op)
        elif statement.op in quantifiers and len(quantifiers) == 1:
            return bool(Rough({}).meets([normal(expansion.term(statement))]))
    return otherwise


def _unconditional(certificate: Certificate) -> Proof:
    """The proof of a claim, with the conditions that it supposes discharged by their proofs."""
    proof = certificate.true
    for condition in reversed(certificate.defined):
        proof = Proof("instantiate", proof.claim, (proof, condition))
    return proof
