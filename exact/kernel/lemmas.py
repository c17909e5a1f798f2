"""Reads the tables of lemmas, `proofs/*.table`. Trusted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from exact.kernel.certificate import RuleError
from exact.syntax.statements import StatementParser
from exact.syntax.tokens import Source
from exact.terms.binders import OUTCOME, family, for_every_outcome, replaced
from exact.terms.term import Sort, Term, either


class Lemma(NamedTuple):
    parameters: tuple[Term, ...]
    """Variables, and families by their `head`."""
    premises: tuple[Term, ...]
    conclusion: Term

    def at(self, arguments: Sequence[Term]) -> tuple[list[Term], Term]:
        """The premises and the conclusion at these arguments."""
        if len(arguments) != len(self.parameters):
            raise RuleError(f"needs {len(self.parameters)} arguments")
        values = dict(zip(self.parameters, arguments, strict=True))
        return [replaced(p, values) for p in self.premises], replaced(self.conclusion, values)


@cache
def read_row(row: str, countable: Sort = "index") -> Lemma:
    """One row, with `countable` for the word `any`."""
    parser = StatementParser(Source.of(row.replace("=>", ";"), "the table"), {}, declared=True)
    parser.sorts = {**parser.sorts, "any": countable, "statement": "statement"}

    def sort() -> Sort:
        if word := parser.accept(*parser.sorts):
            return parser.sorts[word.text]
        raise parser.unexpected("a type")

    parser.name()
    parser.expect("(")
    parameters = []
    while not parser.accept(")"):
        random, name, places = bool(parser.accept("random")), parser.name().text, []
        if parser.accept("["):
            places.append(sort())
            parser.expect("]")
        result = sort() if parser.accept(":") else "real"
        parser.names[name] = family(name, places, result, random)
        parameters.append(family(name, [*places, *[OUTCOME.sort] * random], result))
        parser.accept(",")
    parser.expect(":")
    premises = []
    while not parser.accept(";"):
        premises.append(for_every_outcome(parser.statement()))
        parser.accept(",")
    cases = [for_every_outcome(parser.statement())]
    parser.finish()
    while cases[-1].op == "or" and cases[-1].args:
        cases += cases.pop().args
    return Lemma(tuple(parameters), tuple(premises), either(*cases))


def rows(table: str) -> dict[str, tuple[str, Sort]]:
    """The text of each row of one table, with what `any` stands for."""
    found: dict[str, tuple[str, Sort]] = {}
    text = files("exact.proofs").joinpath(table).read_text("utf-8")
    for row in re.finditer(r"^(\w+).*(\n .*)*", text, re.MULTILINE):
        found[row[1]] = row[0], "index"
        if re.search(r"\bany\b", row[0]):
            found[f"{row[1]}_int"] = row[0], "int"
    return found


class _Lemmas(Mapping[str, Lemma]):
    """Parses a row when it is first used."""

    def __init__(self) -> None:
        self._rows = rows("lemmas.table") | rows("probability.table")

    def __getitem__(self, name: str) -> Lemma:
        return read_row(*self._rows[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


LEMMAS: Mapping[str, Lemma] = _Lemmas()
