"""Points, as plain data. Anyone may build one; nothing follows from it unchecked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from exact.kernel.certificate import Proof
from exact.terms.term import Term

Point = Mapping[Term, Term]
"""A closed term for each variable, family member and rank.

A family may also be given a lambda, which is its formula at the members that are not listed. The
index names that are given no value are different indices, and they are all the indices there are.
"""


class RandomVariable(NamedTuple):
    """A value for each way in which some factors can fall, in the order of `itertools.product`."""

    factors: tuple[int, ...]
    values: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Witness(Mapping[Term, Term]):
    """A point with a finite probability space, and with help for the ranges that have no end."""

    fixed: Point
    factors: tuple[tuple[Term, ...], ...] = ()
    """Independent experiments, each as the probabilities of its results 0, 1, ..."""
    random: Mapping[Term, RandomVariable] = field(default_factory=dict)
    """By the member that it gives a value, whose last place is `OUTCOME`."""
    outcome: tuple[int, ...] | None = None
    """For a step about every outcome, the result of each factor at the one that is meant."""
    proofs: tuple[Proof, ...] = ()
    """Of what is left to decide once the values are in, such as `sum(j >= 1: 2^-j) <= 1`."""
    instances: tuple[Term, ...] = ()
    """Numbers that may be a counterexample to a `forall`, or an example for an `exists`."""

    def __getitem__(self, name: Term) -> Term:
        return self.fixed[name]

    def __iter__(self) -> Iterator[Term]:
        return iter(self.fixed)

    def __len__(self) -> int:
        return len(self.fixed)


def as_witness(point: Point) -> Witness:
    return point if isinstance(point, Witness) else Witness(point)
