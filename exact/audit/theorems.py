"""Theorems whose steps are kernel problems, and the lookup of what a step cites. Trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from exact.base.errors import suggestion
from exact.base.text import brief
from exact.kernel.certificate import Problem
from exact.kernel.lemmas import LEMMAS
from exact.syntax.blocks import BLOCKS, Assumption, Block, Guess, Link, Origin, Span, Unread
from exact.syntax.tokens import ParseError, Problems, Source, Token
from exact.terms.binders import OUTCOME, args_at, for_every_outcome, implies
from exact.terms.term import TRUE, Term, both, substitute, variable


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
    line: int
    origin: Origin | None = None
    label: str | None = None
    given: bool = False
    source: Source | None = field(default=None, repr=False)
    """The text that `span` points into, if it is not that of its block."""
    cited: tuple[Theorem, ...] = field(default=(), repr=False)
    builds_on: tuple[Step, ...] | None = field(default=(), repr=False)
    """The earlier steps that it cites. None if it has no `by`, and so may use any of them."""
    stated_later: tuple[int, ...] = ()
    """The assumptions that it may not use because they stand between it and a later step."""

    @classmethod
    def of(cls, link: Link, problem: Problem) -> Step:
        written = link.text, link.left, link.right, link.span, link.spans
        marks = link.origin, link.label, link.given, link.source
        return cls(problem, *written, link.relation.line, *marks)


@dataclass(frozen=True, eq=False)
class Theorem:
    """A `theorem` or `counterexample` block. Its `given` steps are also among its assumptions."""

    name: str
    counterexample: bool
    source: Source = field(repr=False)
    line: int
    assumptions: tuple[Assumption, ...]
    chains: tuple[tuple[Step, ...], ...]
    abbreviations: Mapping[str, Term] = field(repr=False)
    title: str | None = None
    origin: Origin | None = None
    opaque: frozenset[str] = frozenset()
    unread: tuple[Unread, ...] = ()
    guesses: tuple[Guess, ...] = ()

    @cached_property
    def steps(self) -> list[Step]:
        return [step for chain in self.chains for step in chain]

    @property
    def is_placeholder(self) -> bool:
        """Whether it only stands for words of a paper that were not read."""
        return bool(self.unread) and all(x.given and x.problem.claim == TRUE for x in self.steps)

    @cached_property
    def given(self) -> list[Assumption]:
        """What it takes on trust, itself or through the theorems that it cites."""
        return [assumption for assumption in self.assumptions if assumption.kind == "given"]

    @property
    def place_in_paper(self) -> Origin | None:
        return self.origin or next((step.origin for step in self.steps if step.origin), None)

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


def written_out(term: Term, abbreviations: Mapping[str, Term]) -> Term:
    """The inverse of `abbreviated`."""
    return substitute(term, {variable(name, x.sort): x for name, x in abbreviations.items()})


Citable = Callable[[], Mapping[str, Theorem]]


def linked(
    block: Block,
    source: Source,
    stated: Mapping[str, Theorem | None],
    citable: Citable,
    problems: Problems,
) -> Theorem:
    """Look up the citations of a block, and give each step the assumptions that it may use.

    `stated` holds the names of the whole file, with None for this block and later ones.
    """
    assumptions = list(block.assumptions)
    labels = {a.label for a in assumptions if a.label}
    later = {link.label for link in block.links if link.label}

    def cite(token: Token) -> Theorem | None:
        """None for a rule, which every step may use."""
        name = token.text
        theorem = None if name in later else stated[name] if name in stated else citable().get(name)
        if theorem and not theorem.counterexample:
            return theorem
        if theorem:
            fault = "is a counterexample, which cannot be cited"
        elif name in later:
            fault = "is not an earlier line, and only those can be cited"
        elif name == block.name:
            fault = "cannot cite itself"
        elif name in stated:
            fault = "is stated later, and only earlier theorems can be cited"
        elif name in LEMMAS:
            return None
        else:
            hint = suggestion(name, [*sorted(labels), *stated, *citable(), *LEMMAS])
            fault = f"is neither a label nor an earlier theorem{hint}"
        problems.add(
            token.line, ParseError(source.point_at(token, token, f"{brief(name)} {fault}"))
        )
        return None

    # For each link: the theorems that it cites, and how many of the assumptions come before it.
    found: list[tuple[tuple[Theorem, ...], int]] = []
    for chain in block.chains:
        for link in chain:
            others = {token.text: token for token in link.by if token.text not in labels}
            cited = tuple(filter(None, map(cite, others.values())))
            for theorem in cited:
                assumptions += list(_carried(theorem, assumptions))
            found.append((cited, len(assumptions)))
            if link.given:
                statement, line = for_every_outcome(link.claim), link.relation.line
                assumptions.append(
                    Assumption(statement, link.text, link.label, line, "given", link)
                )
        labels |= {link.label for link in chain if link.label}

    statements = tuple(assumption.statement for assumption in assumptions)
    shown: dict[str | None, list[Step]] = {}
    citations = iter(found)
    between = [
        place
        for place, assumption in enumerate(block.assumptions)
        if 0 < assumption.chains_before < len(block.chains) and not block.counterexample
    ]

    def step(number: int, link: Link) -> Step:
        cited, count = next(citations)
        names = dict.fromkeys(token.text for token in link.by)
        earlier = tuple(step for name in names for step in shown.get(name, ()))
        # An assumption between two steps reads as made for the later one alone.
        later = tuple(
            place
            for place in between
            if assumptions[place].chains_before > number and assumptions[place].label not in names
        )
        usable = tuple(i for i in range(count) if i not in later) if later else tuple(range(count))
        # A counterexample must meet every assumption. So must one to a step from a paper, whose
        # `by` is a guess, or to a step that builds on another, which may need them to be defined.
        if names and not (earlier or link.origin or block.counterexample):
            allowed = None, *names
            usable = tuple(
                i for i in usable if assumptions[i].label in allowed or assumptions[i].theorem
            )
        made = replace(
            Step.of(link, Problem(statements, usable, link.claim)),
            cited=cited,
            stated_later=later,
            builds_on=earlier or (() if names and not link.origin else None),
        )
        if not link.given:
            shown.setdefault(link.label, []).append(made)
        return made

    return Theorem(
        block.name,
        block.counterexample,
        source,
        block.line,
        tuple(assumptions),
        tuple(tuple(step(i, link) for link in chain) for i, chain in enumerate(block.chains)),
        block.abbreviations,
        block.title,
        block.origin,
        frozenset(block.opaque),
        tuple(block.unread),
        tuple(block.guesses),
    )


def _carried(theorem: Theorem, known: list[Assumption]) -> Iterator[Assumption]:
    """What a cited theorem takes on trust, each under its assumptions that are not `known`."""
    have = {assumption.statement for assumption in known} if theorem.given else set()
    needs = [a.statement for a in theorem.assumptions if a.kind != "given"]
    needs = [statement for statement in needs if statement not in have]
    if any(map(_is_about_every_outcome, needs)):
        return  # no statement can have such a premise
    for given in theorem.given:
        body = given.statement
        if needs:
            [body] = args_at(body, OUTCOME) if _is_about_every_outcome(body) else [body]
            body = for_every_outcome(implies(both(*needs), body))
        if body not in have:
            yield given._replace(statement=body, theorem=given.theorem or theorem.name)


def _is_about_every_outcome(statement: Term) -> bool:
    return statement.op == "forall" and statement.value == "outcome"
