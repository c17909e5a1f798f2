"""Facts and goals about the sign of a polynomial, and the ways in which a method gives up."""

from __future__ import annotations

from typing import NamedTuple

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.polynomials import (
    Poly,
    Ratio,
)
from exact.terms.term import Term


class Stuck(Exception):
    """Something that a method counted on could not be shown after all."""


class Equivalent(Exception):
    """A method has restated the goal more simply and failed on that, so no other need be tried."""


class OutOfWork(Exception):
    """The search has looked at as many goals as it was allowed."""


class Bound(NamedTuple):
    """A polynomial with a proof that it is `> 0`, `>= 0` or `= 0`, in exactly that form."""

    poly: Poly
    proof: Proof

    @property
    def op(self) -> str:
        return self.proof.claim.op


class SignGoal(NamedTuple):
    """To show `poly > 0` or `poly >= 0`, with methods nested at most `depth` deep."""

    poly: Poly
    strict: bool
    depth: int

    @property
    def claim(self) -> Term:
        return by.signed(self.poly.term, self.strict)


class NormalForm(NamedTuple):
    ratio: Ratio
    proof: Proof
    """That the term equals `ratio.term`."""
