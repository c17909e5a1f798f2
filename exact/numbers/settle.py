"""Closed terms and statements, decided exactly. Trusted.

`settle` removes everything that a ball cannot pass through: it checks each domain condition,
computes rational parts exactly and replaces each `abs`, `min`, `max`, `floor` and `ceil` by the
branch that applies.
"""

import operator
from collections.abc import Callable
from functools import lru_cache

from flint import fmpq, fmpz

from exact.base import limits
from exact.base.errors import DomainError, InputError, LimitError, UndecidedError
from exact.base.text import brief
from exact.numbers.rounding import INTEGER, round_term
from exact.numbers.signs import compare, sign
from exact.terms.domain import unfold
from exact.terms.term import ONE, RELATIONS, ZERO, Term, apply, log, number, rebuild, subterms

_RATIONAL: dict[str, Callable[..., fmpq]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}


@lru_cache(maxsize=256)
def settle(term: Term) -> Term:
    """An equal settled term: a literal where rational arithmetic alone gives the value.

    Raises `DomainError` if the term is not defined.
    """
    return _settle_all(term, {})


def holds(statement: Term) -> bool:
    """Whether a closed relation or disjunction is true. Raises `UndecidedError` if that is open."""
    return _holds(statement, settle)


def _settle_all(term: Term, known: dict[Term, Term]) -> Term:
    """`known` keeps a domain condition from settling the arguments of its node all over again."""
    if term not in known:
        for node in subterms(term):
            if node not in known:
                args = [known[arg] for arg in node.args]
                result = _settle(node, args, lambda inner: _settle_all(inner, known))
                known[node] = known[result] = result
    return known[term]


def _holds(statement: Term, settle: Callable[[Term], Term]) -> bool:
    if statement.op == "or":
        open_question = None
        for part in statement.args:
            try:
                if _holds(part, settle):
                    return True
            except UndecidedError as error:
                open_question = error
        if open_question:
            raise open_question
        return False
    if statement.op == "~":
        settle(statement.args[0])
        statement = unfold(statement)
    return compare(*map(settle, statement.args)) in RELATIONS[statement.op]


def _settle(node: Term, args: list[Term], settle: Callable[[Term], Term]) -> Term:
    if node.op in ("var", "at"):
        raise InputError(f"{brief(node)} has no value")
    for need in node.symbol.domain(*node.args):
        if not _holds(need, settle):
            raise DomainError(f"{brief(node)} needs {brief(need)}, which is false")
    rational = all(arg.op == "num" for arg in args)
    match node.op, args:
        case _ if node.symbol.definition:
            return settle(unfold(rebuild(node, args)))
        case op, _ if op in _RATIONAL and rational:
            if sum(arg.value.height_bits() for arg in args) <= 2 * limits.RATIONAL_BITS:
                return number(_RATIONAL[op](*(arg.value for arg in args)))
        case "-", [x, y] if x is y:
            return ZERO
        case "abs", [x]:
            return x if sign(x) >= 0 else settle(-x)
        case "min" | "max", [x, y]:
            return x if (compare(x, y) <= 0) == (node.op == "min") else y
        case "floor" | "ceil", [x]:
            if rational:
                return number(x.value.floor() if node.op == "floor" else x.value.ceil())
            return number(round_term(x, INTEGER, "down" if node.op == "floor" else "up")[0])
        case "factorial" | "choose", _:
            return _counted(*(settle(apply("floor", count)) for count in args))
        case "log2", [x]:
            return log(x) / log(2)
        case "sqrt", [x] if sign(x) == 0:
            return ZERO
        case "^", [x, y]:
            return _power(x, y)
        case op, _ if node.symbol.numerics:
            from exact.numbers.special.identities import elementary

            if op.startswith("binomial"):
                args[:2] = (settle(apply("floor", count)) for count in args[:2])
            if written := elementary(op, args, compare):
                return settle(written)
    return rebuild(node, args)


def _counted(total: Term, chosen: Term | None = None) -> Term:
    """`factorial(total)`, or `choose(total, chosen)`, of whole literals."""
    n, k = total.value.p, (chosen or total).value.p
    if not 0 <= k <= n:
        return ZERO
    factors = min(k, n - k) if chosen else n
    if factors * n.bit_length() > limits.RATIONAL_BITS:
        raise LimitError(
            f"a factorial or binomial coefficient may have {limits.RATIONAL_BITS:,} bits"
        )
    product = (n - factors + 1).rising(int(factors))
    return number(product // fmpz(1).rising(int(factors)) if chosen else product)


def _power(x: Term, y: Term) -> Term:
    if y is ZERO:
        return ONE
    if y.op == "num" and y.sort == "int":
        if x.op == "num" and x.value.height_bits() <= 1:
            return number(x.value ** int(2 - y.value.p % 2))
        if x.op == "num" and abs(y.value) * (x.value.height_bits() - 1) <= limits.RATIONAL_BITS:
            return number(x.value ** int(y.value.p))
        if abs(y.value) < 2**62:
            return x**y
        if sign(x) < 0:
            return (-x) ** y * (-1 if y.value.p % 2 else 1)
    if sign(x) == 0:
        return ZERO if sign(y) else ONE
    return x**y
