"""What Coq is asked to prove. Nothing here looks at a certificate.

What a replay shows rests on this file and on `notation`.
"""

from collections.abc import Iterable
from typing import NamedTuple

from exact.audit.coq.notation import AND, PREMISE, Notation, Symbol, arrows, ordered, symbol_of
from exact.audit.coq.sentences import Sentence
from exact.kernel.certificate import Problem
from exact.kernel.lemmas import Lemma, Row, rows
from exact.kernel.verdicts import hypotheses, obligations
from exact.terms.domain import unfold
from exact.terms.sorts import Sort
from exact.terms.term import FALSE, Term

TABLES = {"Lemmas": "lemmas.table", "Rules": "probability.table"}
"""The module that proves the rows of each table."""


class Goal(NamedTuple):
    """Given `usable`: `others` imply the `conditions` of the claim, and those imply the `claim`."""

    usable: tuple[Term, ...]
    others: tuple[Term, ...]
    conditions: tuple[Term, ...]
    claim: Term

    def symbols(self, notation: Notation) -> tuple[Symbol, ...]:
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


def theorem_name(row: str, sort: Sort) -> str:
    return row if sort == "index" else f"{row}_{sort}"


def theorems_of_rows() -> dict[str, tuple[str, Row, Sort]]:
    """For each sort at which a row holds, its theorem in Coq by name: its module, row and sort."""
    return {
        theorem_name(name, sort): (module, found, sort)
        for module, table in TABLES.items()
        for name, found in rows(table).items()
        for sort in found.sorts
    }


def row(
    name: str, module: str, lemma: Lemma, notation: Notation
) -> tuple[Sentence, tuple[Symbol, ...]]:
    """A row as the kernel reads it, with the theorem of its name as the proof; and its symbols."""
    parameters, premises, conclusion = lemma
    symbols = ordered([*map(symbol_of, parameters), *notation.symbols(*premises, conclusion)])
    statement = notation.closed(symbols, premises, notation.text(conclusion))
    return Sentence(f"row_{name}", statement, f"@Exact.{module}.{name}"), symbols
