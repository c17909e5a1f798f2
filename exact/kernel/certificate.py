"""The data that the kernel checks. Anyone may build it; nothing follows from it unchecked."""

from dataclasses import dataclass

from exact.errors import ExactError
from exact.terms.term import RELATIONS, Term


class RuleError(ExactError):
    """The evidence does not show what it claims."""


@dataclass(frozen=True, eq=False, repr=False)
class Proof:
    """One inference: `claim` follows from `premises` by `rule`, which also reads `terms`.

    `rule` names a function of `exact.kernel.rules` or an entry of the lemma table. Proofs share
    their premises, so a certificate is a graph without cycles.
    """

    rule: str
    claim: Term
    premises: tuple["Proof", ...] = ()
    terms: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Fact:
    """`claim` is true wherever all of `supposed` are. Only `exact.kernel.rules` builds one."""

    claim: Term
    supposed: frozenset[Term]


@dataclass(frozen=True)
class Problem:
    """One step of a derivation. Its truth may rest only on the assumptions at `usable`."""

    assumptions: tuple[Term, ...]
    usable: tuple[int, ...]
    claim: Term

    def __post_init__(self) -> None:
        if self.claim.op not in (*RELATIONS, "~"):
            raise RuleError(f"a step is a relation, and {self.claim} is not")


@dataclass(frozen=True)
class Certificate:
    """That a step is defined, with one proof for each of its conditions, and that it is true."""

    defined: tuple[Proof, ...]
    true: Proof


def in_order(*roots: Proof) -> list[Proof]:
    """Each inference once, after its premises."""
    order: dict[Proof, None] = {}
    stack = [(proof, False) for proof in reversed(roots)]
    while stack:
        proof, ready = stack.pop()
        if ready:
            order[proof] = None
        elif proof not in order:
            stack += [(proof, True), *((premise, False) for premise in reversed(proof.premises))]
    return list(order)
