"""Terms evaluated by mpmath: a second opinion that shares no arithmetic with the product.

The quantities are written out again here, from their definitions.
"""

import operator
from decimal import Decimal
from fractions import Fraction

import mpmath

mp = mpmath.mp.clone()
mp.dps = 120
NOISE = mp.mpf(10) ** -90
"""Two sides closer than this, relative to their size, count as equal."""


class Undefined(Exception):
    """A term is outside its domain."""


def need(condition):
    if not condition:
        raise Undefined


def real(x):
    x = Fraction(int(x.numerator), int(x.denominator)) if hasattr(x, "numerator") else x
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x)


def _budget_log(alpha, size, weight, loss_range, sides):
    need(0 < alpha < 1 and size >= 1 and mp.isint(size) and 0 < weight <= 1)
    need(loss_range > 0 and sides in (1, 2))
    return mp.log(sides) + mp.log(size) - mp.log(alpha) - mp.log(weight)


def penalty(n, alpha, size=1, weight=1, loss_range=1, sides=2):
    need(n >= 1 and mp.isint(n))
    return loss_range * mp.sqrt(_budget_log(alpha, size, weight, loss_range, sides) / n / 2)


def hoeffding_tail(n, t, loss_range=1, sides=2):
    need(n >= 1 and mp.isint(n) and t >= 0 and loss_range > 0 and sides in (1, 2))
    return sides / mp.exp(2 * n * (t / loss_range) ** 2)


def sample_size(t, alpha, size=1, weight=1, loss_range=1, sides=2):
    need(t > 0)
    logarithm = _budget_log(alpha, size, weight, loss_range, sides)
    return mp.ceil(_snap(logarithm * (loss_range / t) ** 2 / 2))


def oracle_bound(true_risk, n, alpha, size=1, weight=1, loss_range=1, eta=0):
    need(0 <= true_risk <= loss_range and eta >= 0)
    return true_risk + eta + 2 * penalty(n, alpha, size, weight, loss_range)


def _snap(x):
    return mp.nint(x) if abs(x - mp.nint(x)) <= NOISE * abs(x) else x


def _sum(x, y):
    return mp.zero if abs(x + y) <= NOISE * abs(x) else x + y


QUANTITIES = {f.__name__: f for f in (penalty, hoeffding_tail, sample_size, oracle_bound)}
TOTAL = {
    "+": _sum,
    "-": lambda x, y: _sum(x, -y),
    "*": operator.mul,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "exp": mp.exp,
    "ceil": lambda x: mp.ceil(_snap(x)),
    "floor": lambda x: mp.floor(_snap(x)),
}
SIGNS = {"<=": (-1, 0), "<": (-1,), "=": (0,), ">=": (0, 1), ">": (1,), "!=": (-1, 1)}


def evaluate(term, point=None):
    """The value of a term. `point` maps each variable and family member to a number."""
    if term.op in ("var", "at"):
        return real(point[term])
    if term.op == "num":
        return real(term.value)
    if term.op == "pi":
        return +mp.pi
    args = [evaluate(arg, point) for arg in term.args]
    if term.op == "call":
        return QUANTITIES[term.value.name](*args)
    if term.op in TOTAL:
        return TOTAL[term.op](*args)
    x, y = args[0], args[-1]
    if term.op == "/":
        need(y != 0)
        return x / y
    if term.op == "sqrt":
        need(x >= 0)
        return mp.sqrt(x)
    if term.op == "^":
        need(x != 0 or y >= 0 if term.args[1].sort == "int" else x > 0 or x == 0 < y)
        return x**y
    need(x > 0)
    return mp.zero if _snap(x) == 1 else {"log": mp.log(x), "log2": mp.log(x, 2)}[term.op]


def holds(statement, point=None):
    """Whether a relation, a `~` or a disjunction is true. Raises `Undefined`."""
    if statement.op == "or":
        return any(holds(part, point) for part in statement.args)
    left, right = (evaluate(side, point) for side in statement.args)
    if statement.op == "~":
        half = mp.mpf(10) ** Decimal(statement.value).as_tuple().exponent / 2
        return _sum(abs(left - right), -half) <= 0
    return mp.sign(_sum(left, -right)) in SIGNS[statement.op]
