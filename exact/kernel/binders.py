"""Statements under `forall`. Trusted."""

from collections.abc import Sequence
from itertools import product

from exact.errors import LimitError
from exact.kernel.certificate import RuleError
from exact.kernel.lemmas import check_sorts
from exact.terms.term import Term, forall, substitute, subterms, variable

MAX_INSTANCES = 10_000


def opened(statement: Term) -> tuple[list[Term], Term]:
    """The indices that a statement binds, and its body, which must bind no more."""
    bound = []
    while statement.op == "forall":
        bound.append(statement.args[0])
        statement = statement.args[1]
    if len(set(bound)) < len(bound) or any(t.op == "forall" for t in subterms(statement)):
        raise RuleError("every forall must come first and bind a name of its own")
    return bound, statement


def closed(bound: Sequence[Term], body: Term) -> Term:
    """`body` for all of `bound`, which get names that no derivation can spell."""
    names = {index: variable(f"#{place}", "index") for place, index in enumerate(bound)}
    if any(t in names.values() and t not in names for t in subterms(body)):
        raise RuleError("a free index has the name of a bound one")
    body = substitute(body, names)
    for name in reversed(names.values()):
        body = forall(name, body)
    return body


def body_at(statement: Term, indices: Sequence[Term]) -> Term:
    bound, body = opened(statement)
    if len(bound) != len(indices):
        raise RuleError(f"needs {len(bound)} indices")
    values = dict(zip(bound, indices, strict=True))
    check_sorts(values)
    return substitute(body, values)


def free_variables(*statements: Term) -> list[Term]:
    found: dict[Term, None] = {}
    for bound, body in map(opened, statements):
        found |= {t: None for t in subterms(body) if t.op == "var" and t not in bound}
    return list(found)


def indices_of(*statements: Term) -> list[Term]:
    """The free indices, or one made-up index, since the set of indices is never empty."""
    named = [name for name in free_variables(*statements) if name.sort == "index"]
    return named or [variable("k", "index")]


def choices(statement: Term, indices: Sequence[Term]) -> list[tuple[Term, ...]]:
    """Every way to give the bound indices values among `indices`."""
    count = len(opened(statement)[0])
    if len(indices) ** count > MAX_INSTANCES:
        raise LimitError(f"a forall may have {MAX_INSTANCES:,} instances")
    return list(product(indices, repeat=count))
