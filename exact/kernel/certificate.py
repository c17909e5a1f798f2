"""The data that the kernel checks. Anyone may build it; nothing follows from it unchecked."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from exact.base.errors import ExactError
from exact.terms.term import Term


class RuleError(ExactError):
    """The evidence does not show what it claims."""


@contextmanager
def refusing() -> Iterator[None]:
    """Evidence that is ill-typed, past a limit or undecided shows nothing."""
    try:
        yield
    except ExactError as error:
        raise RuleError(str(error)) from None


def is_tuple_of(kind: type, items: object) -> bool:
    return isinstance(items, tuple) and all(isinstance(item, kind) for item in items)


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
        if self.claim.sort != "statement" or self.claim.loose:
            raise RuleError(f"a step is a statement, and {self.claim} is not")
        if any(given.sort != "statement" or given.loose for given in self.assumptions):
            raise RuleError("an assumption is a statement")
        if not all(0 <= place < len(self.assumptions) for place in self.usable):
            raise RuleError("a usable assumption is one of the assumptions")


@dataclass(frozen=True)
class Certificate:
    """That a step is defined, with one proof for each of its conditions, and that it is true."""

    defined: tuple[Proof, ...]
    true: Proof


@dataclass(frozen=True)
class Denial:
    """Against a step that no point can evaluate, such as one with a series.

    `certificate` proves the opposite of the step, and `point` meets the assumptions.
    """

    certificate: Certificate
    point: Mapping[Term, Term]


def in_order(*roots: Proof, done: Container[Proof] = ()) -> list[Proof]:
    """Each inference once, after its premises. Refuses what is not a graph of inferences.

    An inference that is `done` is left out and not looked into.
    """
    if not is_tuple_of(Proof, roots):
        raise RuleError("a proof is made of inferences")
    order: dict[Proof, None] = {}
    entered = set()
    stack = [(proof, False) for proof in reversed(roots)]
    while stack:
        proof, ready = stack.pop()
        if ready:
            order[proof] = None
        elif proof not in order and proof not in done:
            if proof in entered:
                raise RuleError("a proof rests on itself")
            if not _well_formed(proof):
                raise RuleError("an inference has a name, a statement, premises and terms")
            entered.add(proof)
            stack += [(proof, True), *((premise, False) for premise in reversed(proof.premises))]
    return list(order)


def _well_formed(proof: Proof) -> bool:
    return (
        isinstance(proof.rule, str)
        and isinstance(proof.claim, Term)
        and proof.claim.sort == "statement"
        and is_tuple_of(Proof, proof.premises)
        and is_tuple_of(Term, proof.terms)
        and not any(term.loose for term in (proof.claim, *proof.terms))
    )
