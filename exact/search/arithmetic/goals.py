"""Goals, facts and methods, and what the whole search for one step shares."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from exact.kernel.certificate import Proof
from exact.search.arithmetic import inferences as by
from exact.search.arithmetic.polynomials import (
    Atom,
    Poly,
)
from exact.search.deadline import Deadline
from exact.terms.term import Term

if TYPE_CHECKING:
    from exact.search.arithmetic.context import Context


class Stuck(Exception):
    """Something that a method counted on could not be shown after all."""


class Equivalent(Exception):
    """A method has restated the goal more simply and failed on that, so no other need be tried."""


class OutOfWork(Exception):
    """The search has looked at as many goals as it was allowed."""


class Bound(NamedTuple):
    """A polynomial with a proof that it is `> 0`, `>= 0` or `= 0`, in just those words."""

    poly: Poly
    proof: Proof

    @property
    def op(self) -> str:
        return self.proof.claim.op


class Goal(NamedTuple):
    """To show `poly > 0` or `poly >= 0`, with methods nested at most `depth` deep."""

    poly: Poly
    strict: bool
    depth: int

    @property
    def claim(self) -> Term:
        return by.signed(self.poly.term, self.strict)


class Method(NamedTuple):
    attempts: Callable[[Context, Goal], Iterator[Proof | None]]
    """Yields the outcome of each attempt."""
    least_depth: int
    costly: bool = True
    share: float = 0.7
    """How much of the remaining work it may use."""


@dataclass
class Search:
    """What all the contexts of one step share."""

    deadline: Deadline
    methods: Sequence[Method]
    atoms: dict[Term, Atom] = field(default_factory=dict)
    exponent_steps: dict[Term, fmpq] = field(default_factory=dict)
    refined: bool = False
    logged: Sequence[Term] = ()
    """The unknowns whose logarithms the assumptions speak of."""
    asides: int = 0
    """How many side conditions are being pursued, one inside another."""
    work_left: float = float("inf")

    def spend(self, work: float) -> None:
        """Count work, in units of about one goal."""
        self.deadline.left()
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfWork

    def exponent_step(self, unit: Term, c: fmpq) -> fmpq:
        """A step g that divides c, so that exp(c*unit) is a small power of the atom exp(g*unit)."""
        old = self.exponent_steps.setdefault(unit, c)
        step = old.gcd(c)
        if max(old, c) > 8 * step:
            return c
        self.refined |= step != old
        self.exponent_steps[unit] = step
        return step


def is_fresh(name: Term) -> bool:
    return name.op == "var" and "#" in name.value
