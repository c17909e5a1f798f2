"""SymPy's connectives, sums, products and unknown functions as terms, for claims. Trusted."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from exact.base.errors import InputError
from exact.syntax.sympy_bridge import from_sympy, symbol_name
from exact.terms.binders import bind, implies
from exact.terms.signature import chain
from exact.terms.sorts import Sort, arrow
from exact.terms.term import Term, application, apply, both, either, negation, substitute, variable

Inner = Callable[[Any], Term]

_CONNECTIVES: dict[Any, Callable[..., Term]] = {
    sympy.And: both,
    sympy.Or: lambda *cases: reduce(lambda rest, case: either(case, rest), reversed(cases)),
    sympy.Not: negation,
    sympy.Implies: implies,
}
_INDEX_ASSUMPTIONS = {"positive": "is_positive", "nonnegative": "is_nonnegative"}


def claim_from_sympy(expression: Any) -> Term:
    """As `from_sympy`, for a statement. An unknown function takes reals and gives a real.

    >>> i, n = sympy.symbols("i n", integer=True, positive=True)
    >>> claim_from_sympy(sympy.Sum(1 / i**2, (i, 1, n)) <= 2)
    <Term sum(1 <= i <= n: i^(-2)) <= 2>
    """
    return from_sympy(expression, _convert)


def _convert(node: Any, inner: Inner) -> Term | None:
    if connective := _CONNECTIVES.get(type(node)):
        return connective(*map(inner, node.args))
    if isinstance(node, sympy.Sum | sympy.Product):
        op = "sum" if isinstance(node, sympy.Sum) else "prod"
        if node.function.has(sympy.Indexed):
            raise InputError("an Indexed has no numeric place: inside a sum, write a Function f(i)")
        body = inner(node.function)
        for limit in node.limits:
            body = _over_range(op, body, inner, *limit)
        return body
    if isinstance(node, AppliedUndef):
        if node.assumptions0 or type(node)._kwargs.keys() - {"real"}:
            raise InputError(f"exact cannot express what the function {node.name} assumes")
        sorts: list[Sort] = ["real"] * (len(node.args) + 1)
        return application(variable(node.name, arrow(*sorts)), *map(inner, node.args))
    return None


def _over_range(op: str, body: Term, inner: Inner, index: Any, low: Any, high: Any) -> Term:
    _check_index(index, low)
    name, first = variable(f"#{symbol_name(index)}", "int"), _end(inner(low))
    if high is sympy.oo:
        guard = apply(">=", name, first)
    elif (high - low + 1).is_nonnegative:
        guard = both(*chain(first, "<=", name, "<=", _end(inner(high))))
    else:
        # SymPy takes a range that runs backward for minus a sum, where the language has none.
        fault = f"the range from {low} to {high} may run backward"
        raise InputError(f"{fault}: say in its symbols that it does not, as positive=True does")
    return bind(op, name, guard, substitute(body, {inner(index): name}))


def _end(term: Term) -> Term:
    if term.sort != "int":
        raise InputError(f"a range ends at an integer, and {term} may not be one")
    return term


def _check_index(index: Any, low: Any) -> None:
    """SymPy has simplified with what the index assumes, so that must hold all over its range."""
    signs = {key: True for key, test in _INDEX_ASSUMPTIONS.items() if getattr(low, test)}
    known = sympy.Symbol("i", integer=True, **signs).assumptions0
    if not isinstance(index, sympy.Symbol) or index.assumptions0.items() - known.items():
        raise InputError(f"the index {index} must be a Symbol that assumes no more than its range")
