"""Blocks and their steps, and the lookup of what a step cites. Trusted."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from exact.base.errors import suggestion
from exact.base.text import brief
from exact.kernel.certificate import Problem
from exact.kernel.lemmas import LEMMAS
from exact.syntax.tokens import ParseError, Source, Token
from exact.terms.term import Term, substitute, variable

Span = tuple[Token, Token]
BLOCKS = ("theorem", "counterexample")


class Assumption(NamedTuple):
    statement: Term
    text: str
    label: str | None
    line: int


@dataclass(frozen=True, eq=False)
class Step:
    """One link of a chain, with its two sides as they were written.

    Any other statement is a chain of one link, and all its text is `left`.
    """

    problem: Problem
    text: str
    left: str
    right: str
    span: Span = field(repr=False)
    spans: Mapping[Term, Span] = field(repr=False)
    """Where each subterm stands: in the link itself, or else in a `define`."""
    cited: tuple[Theorem, ...] = field(repr=False)
    line: int


@dataclass(frozen=True, eq=False)
class Theorem:
    """A `theorem` or `counterexample` block."""

    name: str
    counterexample: bool
    source: Source = field(repr=False)
    line: int
    assumptions: tuple[Assumption, ...]
    chains: tuple[tuple[Step, ...], ...]
    abbreviations: Mapping[str, Term] = field(repr=False)

    @property
    def steps(self) -> list[Step]:
        return [step for chain in self.chains for step in chain]

    @property
    def kind(self) -> str:
        return BLOCKS[self.counterexample]

    def spelled(self, term: Term) -> str:
        return str(abbreviated(term, self.abbreviations))


def abbreviated(term: Term, abbreviations: Mapping[str, Term]) -> Term:
    """`term` for display, with a variable in place of each compound part that has a name."""
    names = {body: variable(name, body.sort) for name, body in abbreviations.items() if body.args}
    names.pop(term, None)
    return substitute(term, names)


Citable = Callable[[], Mapping[str, Theorem]]


class Link(NamedTuple):
    """A relation as it was read, with the names after its `by`."""

    claim: Term
    left: str
    right: str
    span: Span
    spans: Mapping[Term, Span]
    relation: Token
    by: list[Token]

    @property
    def text(self) -> str:
        return f"{self.left} {self.claim.op} {self.right}" if self.right else self.left


@dataclass
class Draft:
    """A block whose citations are not yet looked up."""

    name: str
    line: int = 1
    counterexample: bool = False
    assumptions: list[Assumption] = field(default_factory=list)
    chains: list[list[Link]] = field(default_factory=list)
    abbreviations: dict[str, Term] = field(default_factory=dict)

    def statements(self) -> list[Term]:
        claims = [link.claim for chain in self.chains for link in chain]
        return [*(assumption.statement for assumption in self.assumptions), *claims]

    def finished(
        self, source: Source, stated: Mapping[str, Theorem | None], citable: Citable
    ) -> Theorem:
        """`stated` holds the names of the whole file, with None for this block and later ones."""
        statements = tuple(assumption.statement for assumption in self.assumptions)
        everything = tuple(range(len(statements)))
        places: dict[str | None, list[int]] = {}
        for place, assumption in enumerate(self.assumptions):
            places.setdefault(assumption.label, []).append(place)

        def cite(token: Token) -> Theorem | None:
            """None for a rule, which every step may use."""
            name = token.text
            theorem = stated[name] if name in stated else citable().get(name)
            if theorem and not theorem.counterexample:
                return theorem
            if not theorem and name.removesuffix("_int") in LEMMAS and name not in stated:
                return None
            if theorem:
                fault = "is a counterexample, which cannot be cited"
            elif name == self.name:
                fault = "cannot cite itself"
            elif name in stated:
                fault = "is stated later, and only earlier theorems can be cited"
            else:
                hint = suggestion(name, [*filter(None, places), *stated, *citable(), *LEMMAS])
                fault = f"is neither a label nor an earlier theorem{hint}"
            raise ParseError(source.point_at(token, token, f"{brief(name)} {fault}"))

        def step(link: Link) -> Step:
            names = {token.text: token for token in link.by}
            others = (cite(token) for name, token in names.items() if name not in places)
            cited = tuple(filter(None, others))
            named = (place for name in (None, *names) for place in places.get(name, ()))
            problem = Problem(statements, tuple(sorted(named)) if names else everything, link.claim)
            line = link.relation.line
            return Step(
                problem, link.text, link.left, link.right, link.span, link.spans, cited, line
            )

        return Theorem(
            self.name,
            self.counterexample,
            source,
            self.line,
            tuple(self.assumptions),
            tuple(tuple(map(step, chain)) for chain in self.chains),
            self.abbreviations,
        )
