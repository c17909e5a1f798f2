"""Reads the lemma table, `proofs/lemmas.table`. Trusted."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from types import MappingProxyType
from typing import NamedTuple

from exact.kernel.certificate import RuleError
from exact.terms.parser import Parser
from exact.terms.term import Term, either, substitute, variable
from exact.terms.tokens import Source


class Lemma(NamedTuple):
    parameters: tuple[Term, ...]
    premises: tuple[Term, ...]
    conclusion: Term

    def at(self, arguments: Sequence[Term]) -> tuple[list[Term], Term]:
        """The premises and the conclusion at these arguments."""
        if len(arguments) != len(self.parameters):
            raise RuleError(f"needs {len(self.parameters)} arguments")
        values = dict(zip(self.parameters, arguments, strict=True))
        check_sorts(values)
        return [substitute(p, values) for p in self.premises], substitute(self.conclusion, values)


def check_sorts(values: Mapping[Term, Term]) -> None:
    """Each key must be a variable that may take its value."""
    for name, value in values.items():
        if name.op != "var" or (name.sort, value.sort) not in ((name.sort,) * 2, ("real", "int")):
            raise RuleError(f"{name} cannot stand for {value}")


def _read(line: str) -> tuple[str, Lemma]:
    head, conclusion = line.split("=>")
    parser = Parser(Source.of(f"{head} ; {conclusion}", "lemmas.table"), {}, declared=True)
    name = parser.name().text
    parser.expect("(")
    while not parser.accept(")"):
        parameter = parser.name().text
        whole = parser.accept(":") and parser.expect("int")
        parser.names[parameter] = variable(parameter, "int" if whole else "real")
        parser.accept(",")
    parser.expect(":")
    premises: list[Term] = []
    while not parser.accept(";"):
        premises.append(parser.link(parser.term()))
        parser.accept(",")
    cases = [parser.link(parser.term())]
    while parser.accept("or"):
        cases.append(parser.link(parser.term()))
    parser.finish()
    return name, Lemma(tuple(parser.names.values()), tuple(premises), either(*cases))


_LINES = files("exact.proofs").joinpath("lemmas.table").read_text("utf-8").splitlines()
LEMMAS = MappingProxyType(dict(_read(line) for line in _LINES if line and line[0] != "#"))
