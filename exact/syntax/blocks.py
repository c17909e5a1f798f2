"""A block of a `.proof` file as it was read, before its citations are looked up. Trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple

from exact.syntax.tokens import Source, Token
from exact.terms.term import Term

Span = tuple[Token, Token]
"""The first and the last token of a piece of text."""

Kind = Literal["assume", "always", "sample", "random", "given"]

BLOCKS = ("theorem", "counterexample")


class Origin(NamedTuple):
    """The place in a paper that a line was drafted from."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def name(self) -> str:
        """The place without its folders."""
        return f"{PureWindowsPath(self.file).name}:{self.line}"  # it takes both separators


class Link(NamedTuple):
    """One relation of a chain, or any other statement, whose whole text is then `left`."""

    claim: Term
    left: str
    right: str
    span: Span
    spans: Mapping[Term, Span]
    """Where each subterm stands: in the link itself, or else in a `define`."""
    relation: Token
    by: tuple[Token, ...] = ()
    origin: Origin | None = None
    label: str | None = None
    given: bool = False
    """Whether it is taken on trust."""
    source: Source | None = None
    """Its text, if that is not its block's, as for an assumption that is a Python argument."""

    @property
    def text(self) -> str:
        return f"{self.left} {self.claim.op} {self.right}" if self.right else self.left


class Assumption(NamedTuple):
    statement: Term
    text: str
    label: str | None
    line: int
    kind: Kind = "assume"
    """The word that introduced it. `random` brings the assumption that a name is measurable."""
    link: Link | None = None
    """Where it was read, if it is the text of a statement."""
    chains_before: int = 0
    """How many chains of steps stand above it."""
    theorem: str | None = None
    """For a `given` step that comes with a citation, the block in which it stands."""

    @property
    def origin(self) -> Origin | None:
        return self.link.origin if self.link else None


class Unread(NamedTuple):
    """A hypothesis of a paper that is not among the assumptions."""

    text: str
    about: frozenset[str]
    """The names that it may restrict. With none, it may restrict any."""
    origin: Origin | None


class Guess(NamedTuple):
    """A reason for an assumption or a type that a paper's theorem does not itself state."""

    text: str
    origin: Origin | None


@dataclass
class Block:
    """A `theorem` or `counterexample`, with the statements that have been read so far."""

    name: str
    line: int = 1
    counterexample: bool = False
    title: str | None = None
    origin: Origin | None = None
    assumptions: list[Assumption] = field(default_factory=list)
    chains: list[list[Link]] = field(default_factory=list)
    abbreviations: dict[str, Term] = field(default_factory=dict)
    opaque: set[str] = field(default_factory=set)
    """The names that stand for something which the language cannot express."""
    unread: list[Unread] = field(default_factory=list)
    guesses: list[Guess] = field(default_factory=list)
    spans: dict[Term, Span] = field(default_factory=dict)
    """Where each term was first read."""

    @property
    def links(self) -> list[Link]:
        return [link for chain in self.chains for link in chain]

    def statements(self) -> list[Term]:
        return [*(a.statement for a in self.assumptions), *(link.claim for link in self.links)]
