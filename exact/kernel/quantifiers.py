"""Statements under `forall`. Trusted."""

from collections.abc import Sequence

from exact.kernel.certificate import RuleError
from exact.terms.binders import args_at
from exact.terms.term import Term, subterms, variable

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
