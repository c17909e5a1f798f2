"""How a built-in quantity is made of a Python function on terms."""

import inspect
from collections.abc import Callable
from functools import cache, update_wrapper
from typing import Literal

from exact.bounds.quantity import Quantity
from exact.syntax.parser import parse_statements
from exact.terms.special import special_domain
from exact.terms.term import SPECIAL, Definition, Term, variable

_COUNTS = ("k", "n", "size", "sides")
_RULES = {
    "n": "n >= 1",
    "alpha": "0 < alpha < 1",
    "size": "size >= 1",
    "weight": "0 < weight <= 1",
    "loss_range": "loss_range > 0",
    "sides": "1 <= sides <= 2",
    "eta": "eta >= 0",
    "risk": "0 <= risk <= 1",
}


def _parameter(name: str) -> Term:
    return variable(name, "int" if name in _COUNTS else "real")


@cache
def _shared_rules(name: str) -> tuple[Term, ...]:
    return parse_statements(_RULES[name], {name: _parameter(name)}) if name in _RULES else ()


def built_in(
    *, domain: str = "", safe_side: Literal["up", "down"] | None
) -> Callable[[Callable[..., Term]], Quantity]:
    """Make a quantity of a formula. Each shared parameter brings its own rule to the domain.

    A special function has exactly the domain of its operation.
    """

    def build(formula: Callable[..., Term]) -> Quantity:
        signature = inspect.signature(formula).parameters
        names = {name: _parameter(name) for name in signature}
        defaults = {names[name]: p.default for name, p in signature.items() if p.default != p.empty}
        body = formula(**names)
        if body.op in SPECIAL:
            rules = tuple(special_domain(body))
        else:
            rules = tuple(rule for name in names for rule in _shared_rules(name))
            rules += parse_statements(domain, names) if domain else ()
        definition = Definition(formula.__name__, tuple(names.values()), defaults, rules, body)
        quantity = Quantity(definition, rules, safe_side)
        update_wrapper(quantity, formula)
        return quantity

    return build
