"""A formula with its parameters and its domain."""

from collections.abc import Mapping
from dataclasses import dataclass

from exact.terms.term import Term


@dataclass(frozen=True, eq=False)
class Definition:
    """`body` is defined where its `parameters` meet `domain`."""

    name: str
    parameters: tuple[Term, ...]
    defaults: Mapping[Term, Term]
    domain: tuple[Term, ...]
    body: Term
