"""Statements under `forall`. Trusted."""

from collections.abc import Sequence
from functools import partial, reduce

from exact.kernel.certificate import RuleError
from exact.terms.binders import args_at
from exact.terms.term import Term, build, either, subterms, variable

MAX_INSTANCES = 10_000


def opened(statement: Term) -> tuple[list[Term], Term]:
    """Names for the variables of the leading `forall`s, and the body with those names."""
    names: list[Term] = []
    while statement.op == "forall":
        names.append(variable(f"#{len(names)}", statement.value))
        [statement] = args_at(statement, names[-1])
    return names, statement


def body_at(statement: Term, values: Sequence[Term]) -> Term:
    """A statement without one leading `forall` for each value."""
    for value in values:
        if statement.op != "forall":
            raise RuleError("needs a forall for each index")
        [statement] = args_at(statement, value)
    return statement


def free_variables(*statements: Term) -> list[Term]:
    return [t for t in subterms(*statements) if t.op == "var"]


def indices_of(*statements: Term) -> list[Term]:
    """The free indices, or one made-up index, since the set of indices is never empty."""
    named = [name for name in free_variables(*statements) if name.sort == "index"]
    return named or [variable("k", "index")]


def combined(op: str, terms: Sequence[Term]) -> Term:
    """One or more terms joined by an associative operation, without nesting too deeply."""
    if op == "or":
        return either(*terms)
    width = 2 if op == "and" else 100
    while len(terms) > 1:
        groups = (terms[start : start + width] for start in range(0, len(terms), width))
        terms = [reduce(partial(build, op), group) for group in groups]
    return terms[0]


def is_closed(term: Term) -> bool:
    """Whether it is a number or a relation that is made of numbers alone."""
    return not term.scopes and all(t.op not in ("var", "at", "indicator") for t in subterms(term))
