"""What a chain concludes, and whole proofs of a theorem's claims for others to apply."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import takewhile

from exact.kernel.certificate import Certificate, Proof
from exact.terms.binders import OUTCOME, for_every_outcome, forall
from exact.terms.domain import unfold
from exact.terms.term import Term, apply, number, variable

_X, _Y, _Z = map(variable, "xyz")


def exact_links(claims: Sequence[Term]) -> int:
    """How many links come before the first `~`, past which nothing can be concluded."""
    return len(list(takewhile(lambda claim: claim.op != "~", claims)))


def joined(proofs: Sequence[Proof]) -> Proof:
    """From the links of a chain, the relation between its two ends."""
    return reduce(_join, proofs)


def supposing(claims: Sequence[Term]) -> Proof:
    """The conclusion of a chain, supposing its links."""
    return joined([Proof("suppose", unfold(claim)) for claim in claims])


def _join(first: Proof, second: Proof) -> Proof:
    # Proved once for three variables, so that the kernel never expands the sides themselves.
    rule = _transitivity(first.claim.op, second.claim.op)
    (x, y), z = first.claim.args, second.claim.args[1]
    claim = apply(rule.claim.op, x, z)
    return Proof("instantiate", claim, (rule, first, second), (_X, x, _Y, y, _Z, z))


@cache
def _transitivity(first: str, second: str) -> Proof:
    op = min(first, second, key=("<", ">", "<=", ">=", "=").index)
    links = Proof("suppose", apply(first, _X, _Y)), Proof("suppose", apply(second, _Y, _Z))
    # The kernel reads an equation from left to right, as it does `>=`.
    signs = (number(-1 if link == "=" and op[0] == "<" else 1) for link in (first, second))
    return Proof("linear", apply(op, _X, _Z), links, tuple(signs))


def from_hypotheses(certificate: Certificate) -> Proof:
    """The step's proof with its domain conditions proved in place, no longer supposed."""
    proof = certificate.true
    for condition in reversed(certificate.defined):
        proof = Proof("instantiate", proof.claim, (proof, condition))
    return proof


def without_steps(
    proof: Proof, earlier: Sequence[tuple[Term, Certificate]], supposed: frozenset[Term]
) -> Proof:
    """A proof that took the claims of earlier steps as assumptions, with their proofs in place."""
    needed = {
        shown.claim: shown
        for claim, certificate in earlier
        for shown in _as_assumption(claim, certificate)
        if shown.claim in supposed
    }
    return Proof("instantiate", proof.claim, (proof, *needed.values())) if needed else proof


def _as_assumption(claim: Term, certificate: Certificate) -> Iterator[Proof]:
    """Proofs of all that a claim gives when it is assumed: its domain conditions, and itself."""
    is_random = for_every_outcome(claim) is not claim
    for place, last in enumerate((*certificate.defined, certificate.true)):
        proof = from_hypotheses(Certificate(certificate.defined[:place], last))
        if is_random:
            proof = Proof("generalize", forall(OUTCOME, proof.claim), (proof,), (OUTCOME,))
        yield proof
