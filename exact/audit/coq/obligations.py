"""What Coq is asked to prove. Nothing here looks at a certificate.

What a replay shows rests on this file and on `notation`.
"""

from collections.abc import Iterable
from typing import NamedTuple

from exact.audit.coq.notation import (
    AND,
    INDEX,
    PREMISE,
    CoqVariable,
    Notation,
    arrows,
    ordered,
    symbol_of,
)
from exact.audit.coq.sentences import Sentence
from exact.kernel.certificate import Problem
from exact.kernel.lemmas import LEMMAS, TABLES, Lemma, read_row, rows
from exact.kernel.verdicts import hypotheses, obligations
from exact.terms.domain import unfold
from exact.terms.sorts import Sort
from exact.terms.term import FALSE, Term

MODULES = dict(zip(("Lemmas", "Rules", "ExpectationRules", "SpecialRules"), TABLES, strict=True))
"""The module that proves the rows of each table."""
_SORTS: dict[Sort, str] = {"index": f"indices {INDEX.name}", "int": "wholes", "real": "reals"}


class Goal(NamedTuple):
    """Given `usable`: `others` imply the `conditions` of the claim, and those imply the `claim`."""

    usable: tuple[Term, ...]
    others: tuple[Term, ...]
    conditions: tuple[Term, ...]
    claim: Term

    def symbols(self, notation: Notation) -> tuple[CoqVariable, ...]:
        return notation.symbols(*self.usable, *self.others, *self.conditions, self.claim)

    def statement(self, notation: Notation) -> str:
        symbols, conclusion = self.symbols(notation), notation.text(self.claim)
        if self.conditions:
            needed = " /\\ ".join(notation.text(c, AND - 1) for c in self.conditions)
            defined = arrows((notation.text(other, PREMISE) for other in self.others), needed)
            true = arrows((notation.text(c, PREMISE) for c in self.conditions), conclusion)
            conclusion = f"({defined}) /\\\n  ({true})"
        return notation.closed(symbols, self.usable, conclusion)


def _given(assumptions: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(h for assumption in assumptions for h in hypotheses(assumption)))


def proved(problem: Problem) -> Goal:
    """In Coq `1/0` and `ln (-1)` have values, so that the step is defined is part of the goal."""
    usable = _given(problem.assumptions[place] for place in problem.usable)
    conditions = tuple(obligations(problem.claim))
    others = [h for h in _given(problem.assumptions) if conditions and h not in usable]
    return Goal(usable, tuple(others), conditions, unfold(problem.claim))


def vacuous(problem: Problem) -> Goal:
    return Goal(_given(problem.assumptions), (), (), FALSE)


class RowAt(NamedTuple):
    """A row of the tables, at one of the sorts that its word `any` or `each` may stand for."""

    module: str
    row: str
    sort: Sort

    @property
    def name(self) -> str:
        return self.row if self.sort == "index" else f"{self.row}_{self.sort}"

    def lemma(self) -> Lemma:
        return read_row(LEMMAS[self.row].text, self.sort)

    def symbols(self, notation: Notation) -> tuple[CoqVariable, ...]:
        parameters, premises, conclusion = self.lemma()
        return ordered([*map(symbol_of, parameters), *notation.symbols(*premises, conclusion)])

    def sentence(self, notation: Notation) -> Sentence:
        """The row as the kernel reads it, with the theorem of its name as the proof."""
        _, premises, conclusion = self.lemma()
        symbols, proof = self.symbols(notation), f"@Exact.{self.module}.{self.row}"
        if len(LEMMAS[self.row].sorts) > 1:
            proof += f" (Exact.Sorts.{_SORTS[self.sort]})"
            if INDEX in self._replace(sort="int").symbols(notation):
                proof += f" {INDEX.name}"
            if INDEX in symbols:
                proof = f"fun {INDEX.name} => {proof}"
        statement = notation.closed(symbols, premises, notation.text(conclusion))
        return Sentence(f"row_{self.name}", statement, proof)


def all_rows() -> dict[tuple[str, Sort], RowAt]:
    return {
        (name, sort): RowAt(module, name, sort)
        for module, table in MODULES.items()
        for name, row in rows(table).items()
        for sort in row.sorts
    }
