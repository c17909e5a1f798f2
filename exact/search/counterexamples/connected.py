"""Relations joined by `and` and `or`: negation normal form, and closed values."""

from collections.abc import Sequence
from functools import lru_cache

from exact.kernel.certificate import Problem
from exact.kernel.models import Model
from exact.kernel.quantifiers import combined
from exact.terms.term import FALSE, ONE, OPPOSITE, TRUE, ZERO, Term, apply, both, negation, subterms

_DUAL = {"and": "or", "or": "and"}


def parts(op: str, *statements: Term) -> list[Term]:
    """The operands of a nest of `and`, or of `or`."""
    found, stack = [], [*reversed(statements)]
    while stack:
        if (statement := stack.pop()).op == op:
            stack += reversed(statement.args)
        else:
            found.append(statement)
    return list(dict.fromkeys(found))


def joined(op: str, statements: Sequence[Term]) -> Term:
    """The `and` or the `or` of the statements, without those that decide nothing."""
    neutral, decisive = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
    operands = parts(op, *statements)
    return decisive if decisive in operands else combined(op, operands or [neutral])


@lru_cache(maxsize=2**14)
def normal(statement: Term, true: bool = True) -> Term:
    """A defined statement, or else its negation, with `not` pushed into the relations."""
    if statement.op == "not":
        return normal(statement.args[0], not true)
    if statement.op in _DUAL:
        op = statement.op if true else _DUAL[statement.op]
        return joined(op, [normal(operand, true) for operand in statement.args])
    if statement.op not in OPPOSITE:
        return statement if true else negation(statement)
    return _without_ceiling(statement if true else apply(OPPOSITE[statement.op], *statement.args))


def _without_ceiling(relation: Term) -> Term:
    """`n >= ceil(x)` as `n >= x`, whose boundary the search for points can find."""
    for (n, side), at_least in ((relation.args, ">="), (relation.args[::-1], "<=")):
        if side.op == "ceil" and n.sort == "int" and relation.op in (at_least, "="):
            upper = [apply("<", n, side.args[0] + 1)] * (relation.op == "=")
            return both(apply(">=", n, side.args[0]), *upper)
    return relation


def without_neutral(node: Term, args: Sequence[Term]) -> Term | None:
    """A sum or a product at these arguments, if one of them is a 0 or a 1 that can be left out."""
    if node.op == "*" and ZERO in args:
        return ZERO
    if node.op in ("+", "*") and (neutral := ZERO if node.op == "+" else ONE) in args:
        return args[args[0] is neutral]
    return None


def closed_value(term: Term) -> Term:
    """A term without unknowns, with its statements and indicators decided."""
    if all(t.sort != "statement" for t in subterms(term)):
        return term
    return Model(Problem((), (), TRUE), {}).value(term)
