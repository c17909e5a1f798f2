"""A statement taken apart into the things that it asserts. Trusted."""

from collections.abc import Iterator
from typing import NamedTuple

from exact.terms.binders import OUTCOME, args_at
from exact.terms.term import TRUE, Term, variable


class Clause(NamedTuple):
    """One thing that a statement asserts, for all values of `bound` that meet the `guards`."""

    body: Term
    bound: tuple[Term, ...] = ()
    guards: tuple[Term, ...] = ()


def clauses(statement: Term, outer: Clause | None = None) -> Iterator[Clause]:
    """Take a statement apart at `forall`, `and` and `implies`. Bound names are `#0`, `#1`, ..."""
    outer = outer or Clause(TRUE)
    match statement:
        case Term("forall") if statement.value == "outcome":
            yield from clauses(args_at(statement, OUTCOME)[0], outer)
        case Term("forall"):
            name = variable(f"#{len(outer.bound)}", statement.value)
            inner = outer._replace(bound=(*outer.bound, name))
            yield from clauses(args_at(statement, name)[0], inner)
        case Term("and", parts):
            for part in parts:
                yield from clauses(part, outer)
        case Term("or", (Term("not", (guard,)), body)):
            yield from clauses(body, outer._replace(guards=(*outer.guards, guard)))
        case _:
            yield outer._replace(body=statement)
