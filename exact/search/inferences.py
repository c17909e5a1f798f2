"""Short ways to write the kernel's inferences. None of them checks anything."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from flint import fmpq, fmpz

from exact.kernel.certificate import Proof
from exact.kernel.lemmas import LEMMAS
from exact.kernel.rules import sides
from exact.terms.term import ZERO, Term, apply, number, substitute


def suppose(statement: Term) -> Proof:
    return Proof("suppose", statement)


@lru_cache(maxsize=4096)
def lemma_at(name: str, terms: tuple[Term, ...]) -> tuple[list[Term], Term]:
    return LEMMAS[name].at(terms)


def lemma(name: str, terms: Sequence[Term], *premises: Proof) -> Proof:
    return Proof(name, lemma_at(name, tuple(terms))[1], premises, tuple(terms))


def linear(
    claim: Term, *added: Proof | tuple[Term | fmpq, Proof], divisors: Iterable[Proof] = ()
) -> Proof:
    """The claim as a sum of premises, each taken once unless it comes with a multiplier."""
    if len(added) == 1 and isinstance(added[0], Proof) and added[0].claim is claim:
        return added[0]
    pairs = [(fmpq(1), item) if isinstance(item, Proof) else item for item in added]
    multipliers = tuple(m if isinstance(m, Term) else number(m) for m, _ in pairs)
    return Proof("linear", claim, (*(p for _, p in pairs), *dict.fromkeys(divisors)), multipliers)


def reverse(equation: Proof) -> tuple[fmpq, Proof]:
    """An equation with its sides exchanged, as a premise of `linear`."""
    return fmpq(-1), equation


def reflexive(term: Term) -> Proof:
    return linear(apply("=", term, term))


def transitive(first: Proof, second: Proof) -> Proof:
    (x, y), z = first.claim.args, second.claim.args[1]
    return second if x is y else first if y is z else linear(apply("=", x, z), first, second)


def rewrite(term: Term, equations: Sequence[Proof]) -> Proof:
    result = substitute(term, {e.claim.args[0]: e.claim.args[1] for e in equations})
    return Proof("rewrite", apply("=", term, result), tuple(equations))


def weaken(claim: Term, premise: Proof) -> Proof:
    return premise if premise.claim is claim else Proof("weaken", claim, (premise,))


def conjuncts(proof: Proof) -> Iterator[Proof]:
    while proof.claim.op == "and" and proof.claim.args:
        yield from conjuncts(lemma("and_left", proof.claim.args, proof))
        proof = lemma("and_right", proof.claim.args, proof)
    yield proof


def signed(term: Term, strict: bool) -> Term:
    return apply(">" if strict else ">=", term, ZERO)


def is_strict(statement: Term) -> bool:
    return statement.op in ("<", ">")


def gap(relation: Term) -> Term:
    high, low = sides(relation)
    return high if low is ZERO else high - low


def loosen(proof: Proof, strict: bool = False) -> Proof:
    """From x > 0 or x >= 0, the same with the given strictness."""
    return linear(signed(proof.claim.args[0], strict), proof)


def multiply(x: Proof, y: Proof) -> Proof:
    """From the signs of two terms, that of their product."""
    terms = x.claim.args[0], y.claim.args[0]
    if is_strict(x.claim) and is_strict(y.claim):
        return lemma("mul_pos", terms, x, y)
    return lemma("mul_nonneg", terms, loosen(x), loosen(y))


def nonzero(positive: Proof) -> Proof:
    return lemma("ne_of_gt", positive.claim.args, positive)


def divide_out(claim: Term, multiple: Proof, positive: Proof) -> Proof:
    """The sign of p, from that of a*p and from a > 0."""
    terms = multiple.claim.args[0], positive.claim.args[0]
    quotient = lemma("div_pos" if is_strict(claim) else "div_nonneg", terms, multiple, positive)
    return linear(claim, quotient, divisors=[nonzero(positive)])


def next_whole(whole: fmpz, term: Term, exceeds: Proof | tuple[fmpq, Proof]) -> Proof:
    """whole + 1 <= term, for a term of sort `int` that a premise of `linear` puts above `whole`."""
    terms = number(whole), term
    return lemma("add_one_le_of_lt", terms, linear(apply("<", *terms), exceeds))
