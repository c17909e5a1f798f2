"""Reads the tables of lemmas, `proofs/*.table`. Trusted."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from exact.kernel.certificate import RuleError
from exact.syntax.parser import Parser
from exact.syntax.tokens import Source
from exact.terms.binders import OUTCOME, family, for_every_outcome, replaced
from exact.terms.domain import unfold
from exact.terms.sorts import COUNTABLE, Sort, arrow, fits
from exact.terms.term import Term, either, variable


class Lemma(NamedTuple):
    """The premises imply the conclusion, at all values of the parameters."""

    parameters: tuple[Term, ...]
    premises: tuple[Term, ...]
    conclusion: Term


class Row(NamedTuple):
    """The text of a lemma, which is parsed when it is first used."""

    text: str

    @property
    def sorts(self) -> Sequence[Sort]:
        """What the word `any` or `each` may stand for."""
        words = set(re.findall(r"\w+", self.text))
        return (*COUNTABLE, "real") if "each" in words else COUNTABLE[: 1 + ("any" in words)]

    def lemmas(self) -> Iterator[Lemma]:
        return (read_row(self.text, sort) for sort in self.sorts)

    def fitting(self, arguments: Sequence[Term]) -> Lemma:
        """The lemma whose parameters have the sorts of these arguments."""
        return _fitting(self, *(argument.sort for argument in arguments))

    def at(self, arguments: Sequence[Term]) -> tuple[list[Term], Term]:
        """The premises and the conclusion at these arguments."""
        parameters, premises, conclusion = self.fitting(arguments)
        values = dict(zip(parameters, arguments, strict=True))
        return [replaced(premise, values) for premise in premises], replaced(conclusion, values)


@cache
def _fitting(row: Row, *given: Sort) -> Lemma:
    for lemma in row.lemmas():
        wanted = [parameter.sort for parameter in lemma.parameters]
        if len(given) != len(wanted):
            raise RuleError(f"needs {len(wanted)} arguments")
        if all(map(fits, given, wanted)):
            return lemma
    raise RuleError("needs arguments of the types of its parameters")


@cache
def read_row(row: str, chosen: Sort = "index") -> Lemma:
    """One row, with the `chosen` sort for the words `any` and `each`."""
    parser = _parser_for(row)(Source.of(row.replace("=>", ";"), "the table"), declared=True)
    parser.sorts = {**parser.sorts, "any": chosen, "each": chosen, "statement": "statement"}
    parser.name()
    parser.expect("(")
    parameters = []
    while not parser.accept(")"):
        parameters.append(_parameter(parser))
        parser.accept(",")
    parser.expect(":")
    premises = []
    while not parser.accept(";"):
        premises.append(unfold(for_every_outcome(parser.statement())))
        parser.accept(",")
    cases = [unfold(for_every_outcome(parser.statement()))]
    parser.finish()
    while cases[-1].op == "or" and cases[-1].args:
        cases += cases.pop().args
    return Lemma(tuple(parameters), tuple(premises), either(*cases))


def _parser_for(row: str) -> type[Parser]:
    """The rows of arithmetic have no binders, so a proof from them alone loads a small parser."""
    if Row(row) in _ARITHMETIC:
        return Parser
    from exact.syntax.statements import StatementParser

    return StatementParser


def _parameter(parser: Parser) -> Term:
    """Declare a parameter such as `x`, `n: int` or `random A[any]: statement`."""

    def sort() -> Sort:
        if word := parser.accept(*parser.sorts):
            return parser.sorts[word.text]
        raise parser.unexpected("a type")

    random, name = bool(parser.accept("random")), parser.name().text
    places: list[Sort] = []
    while parser.accept("," if places else "["):
        places.append(sort())
        if parser.accept("]"):
            break
    result = sort() if parser.accept(":") else "real"
    parser.names[name] = family(name, places, result, random)
    return variable(name, arrow(*places, *[OUTCOME.sort] * random, result))


def rows(table: str) -> dict[str, Row]:
    """The rows of one table, by name."""
    text = files("exact.proofs").joinpath(table).read_text("utf-8")
    return {row[1]: Row(row[0]) for row in re.finditer(r"^(\w+).*(\n .*)*", text, re.MULTILINE)}


TABLES = ("lemmas.table", "probability.table", "expectation.table", "special.table")
LEMMAS = {name: row for table in TABLES for name, row in rows(table).items()}
_ARITHMETIC = frozenset(rows("lemmas.table").values())
