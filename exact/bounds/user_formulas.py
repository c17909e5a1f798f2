"""Users' own formulas, which work like the built-in quantities."""

import sys
from typing import Any

from exact.base.errors import InputError
from exact.base.text import quoted
from exact.bounds.definition import Definition
from exact.bounds.quantity import Quantity
from exact.numbers.reading import plain_formula
from exact.syntax.parser import parse_statements, parse_term
from exact.terms.domain import conditions
from exact.terms.term import Term, unknowns


def formula(expression: Any, domain: str = "") -> Quantity:
    """Make a quantity of text or of a SymPy expression. Its names become its parameters.

    It is defined wherever each of its operations is and the relations in `domain` hold.

    >>> radius = formula("sqrt(2*log(t)/n)", domain="n >= 1")
    >>> radius(t=10, n=50).digits(6)
    Decimal('0.303485')
    >>> radius(t="1/2", n=50)
    Traceback (most recent call last):
    exact.base.errors.DomainError: sqrt(2*log(t)/n) needs 2*log(t)/n >= 0, but t = 0.5 and n = 50
    """
    rules: tuple[Term, ...] = ()
    if isinstance(expression, str):
        body = parse_term(plain_formula(expression, "formula"))
    elif "sympy" in sys.modules and isinstance(expression, sys.modules["sympy"].Expr):
        from exact.syntax.sympy_bridge import from_sympy, stated_facts

        body, rules = from_sympy(expression), tuple(stated_facts(expression))
    else:
        raise InputError(f"a formula is text or a SymPy expression, not {quoted(expression)}")
    parameters = tuple(unknowns(body))
    if members := [p for p in parameters if p.op != "var"]:
        raise InputError(f"the parameters of a formula are plain names, and {members[0]} is not")
    if not isinstance(domain, str):
        raise InputError(f'a domain is text such as "n >= 1, 0 < t < 1", not {quoted(domain)}')
    if domain:
        rules += parse_statements(plain_formula(domain, "domain"), {p.value: p for p in parameters})
    whole = [need for rule in rules for need in (*(c.statement for c in conditions(rule)), rule)]
    whole += [condition.statement for condition in conditions(body)]
    definition = Definition("the formula", parameters, {}, tuple(dict.fromkeys(whole)), body)
    return Quantity(definition, rules)
