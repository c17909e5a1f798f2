"""Hoeffding's tail, the penalty that inverts it, and the oracle bound built on that."""

import inspect
from collections.abc import Callable
from functools import update_wrapper
from typing import Literal

from exact.bounds.quantity import Quantity
from exact.terms.parser import parse_statements
from exact.terms.term import ONE, ZERO, Definition, Term, ceil, exp, log, number, sqrt, variable

DEFINITIONS: dict[str, Definition] = {}
"""Every built-in quantity by name, for the parser."""

QUANTITIES: dict[str, Quantity] = {}

_COUNTS = ("n", "size", "sides")
_RULES = {
    "n": "n >= 1",
    "alpha": "0 < alpha < 1",
    "size": "size >= 1",
    "weight": "0 < weight <= 1",
    "loss_range": "loss_range > 0",
    "sides": "1 <= sides <= 2",
    "eta": "eta >= 0",
}
_TWO = number(2)


def _quantity(
    *, domain: str = "", safe_side: Literal["up", "down"]
) -> Callable[[Callable[..., Term]], Quantity]:
    """Make a quantity of a formula. Each shared parameter brings its own rule to the domain."""

    def build(formula: Callable[..., Term]) -> Quantity:
        signature = inspect.signature(formula).parameters
        names = {name: variable(name, "int" if name in _COUNTS else "real") for name in signature}
        defaults = {names[name]: p.default for name, p in signature.items() if p.default != p.empty}
        text = ", ".join(filter(None, [*map(_RULES.get, names), domain]))
        rules = parse_statements(text, names)
        definition = Definition(
            formula.__name__, tuple(names.values()), defaults, rules, formula(**names)
        )
        quantity = Quantity(definition, rules, safe_side)
        update_wrapper(quantity, formula)
        DEFINITIONS[quantity.name], QUANTITIES[quantity.name] = definition, quantity
        return quantity

    return build


@_quantity(safe_side="up")
def penalty(
    n: Term,
    alpha: Term,
    size: Term = ONE,
    weight: Term = ONE,
    loss_range: Term = ONE,
    sides: Term = _TWO,
) -> Term:
    """Deviation penalty: loss_range*sqrt(log(sides*size/(alpha*weight))/(2*n)).

    Take n independent observations and `size` fixed predictors with losses in [0, loss_range].
    With probability at least 1 - alpha*weight, each has an empirical risk within this penalty of
    its risk; with sides=1 that holds in one chosen direction.

    Domain: whole n, size >= 1; 0 < alpha < 1; 0 < weight <= 1; loss_range > 0; sides 1 or 2.
    Source: Hoeffding (1963), Theorem 2, with a union bound. Proved in: penalty_spends_its_budget.

    >>> penalty(n=100, alpha="0.1", weight="0.5").places(4)
    Decimal('0.1358')
    """
    return loss_range * sqrt(log(sides * size / (alpha * weight)) / (2 * n))


@_quantity(domain="t >= 0", safe_side="up")
def hoeffding_tail(n: Term, t: Term, loss_range: Term = ONE, sides: Term = _TWO) -> Term:
    """Hoeffding's bound on a deviation past t: sides*exp(-2*n*t^2/loss_range^2).

    It is not capped at 1.

    Domain: whole n >= 1; t >= 0; loss_range > 0; sides 1 or 2.
    Source: Hoeffding (1963), Theorem 2.

    >>> hoeffding_tail(n=100, t=penalty(n=100, alpha="0.05")).digits(3, round="up")
    Decimal('0.0500')
    """
    return sides * exp(-2 * n * t**2 / loss_range**2)


@_quantity(domain="t > 0", safe_side="up")
def sample_size(
    t: Term,
    alpha: Term,
    size: Term = ONE,
    weight: Term = ONE,
    loss_range: Term = ONE,
    sides: Term = _TWO,
) -> Term:
    """The least n whose penalty is at most t: ceil(loss_range^2*log(...)/(2*t^2)).

    Domain: t > 0, and that of `penalty`.
    Proved in: sample_size_suffices, sample_size_is_least.

    >>> int(sample_size(t="0.05", alpha="0.05"))
    738
    """
    return ceil(loss_range**2 * log(sides * size / (alpha * weight)) / (2 * t**2))


@_quantity(domain="0 <= true_risk <= loss_range", safe_side="up")
def oracle_bound(
    true_risk: Term,
    n: Term,
    alpha: Term,
    size: Term = ONE,
    weight: Term = ONE,
    loss_range: Term = ONE,
    eta: Term = ZERO,
) -> Term:
    """What one comparator guarantees for the selected risk: true_risk + 2*penalty + eta.

    Domain: 0 <= true_risk <= loss_range; eta >= 0; and that of `penalty`.
    Proved in: adaptation_oracle.

    >>> oracle_bound("0.12", n=100, alpha="0.1", size=4, weight="0.2").places(4)
    Decimal('0.4662')
    """
    two_sided: Term = inspect.unwrap(penalty)(n, alpha, size, weight, loss_range)
    return true_risk + 2 * two_sided + eta
