"""Statements, problems, points and proofs from short text, with the types of names fixed."""

from exact.kernel.certificate import Problem, Proof
from exact.syntax.statements import StatementParser
from exact.syntax.tokens import Source
from exact.terms.binders import family
from exact.terms.term import either, variable

SORTS = {"real": "abcstxyz", "int": "mn", "index": "ijk"}
NAMES = {name: variable(name, sort) for sort, names in SORTS.items() for name in names}


FAMILIES = {"R": family("R", ["index"]), "S": family("S", ["index"]), "u": family("u", ["int"])}
RANDOM = {"X": family("X", ["index"], random=True), "J": family("J", [], "index", random=True)}


def read(text):
    """A term or a statement. A run of `or` is one disjunction, as in the table of lemmas."""
    if text.strip() in FAMILIES:  # a family's name alone is its function variable
        return FAMILIES[text.strip()].args[0].function
    parser = StatementParser(Source.of(text, "test"), declared=True)
    parser.names = NAMES | FAMILIES | RANDOM
    cases = [parser.term_or_statement()]
    parser.finish()
    while cases[-1].op == "or" and cases[-1].args:
        cases += cases.pop().args
    return either(*cases) if len(cases) > 1 else cases[0]


def read_all(text):
    """Items are separated by semicolons."""
    return tuple(read(part) for part in text.split(";") if part.strip())


def problem(assumptions, claim, usable=None):
    given = read_all(assumptions)
    return Problem(given, tuple(range(len(given))) if usable is None else usable, read(claim))


def point(text):
    return dict(equation.args for equation in read_all(text))


def infer(rule, claim, *premises, terms=""):
    """A premise that is given as text is supposed."""
    proofs = tuple(infer("suppose", p) if isinstance(p, str) else p for p in premises)
    return Proof(rule, read(claim), proofs, read_all(terms))
