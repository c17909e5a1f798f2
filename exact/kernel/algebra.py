"""Identities between rational functions, in exact arithmetic. Trusted.

A term is read as a quotient of polynomials in its atoms. An atom is any subterm that is not a
literal, a sum, a product, a small literal power, or a quotient whose divisor is known not to be 0.
Each denominator formed here divides a product of such divisors, so none of them is 0 either.
"""

from collections.abc import Collection, Sequence

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from exact import limits
from exact.kernel.certificate import RuleError
from exact.terms.term import ZERO, Term

MAX_POWER = 32
"""A higher power of anything but a literal is an atom."""

_MAX_WORK = 2**22
_Quotient = tuple[fmpq_mpoly, fmpq_mpoly]


def is_arithmetic(term: Term, nonzero: Collection[Term]) -> bool:
    """Whether the term is opened up, and not an atom."""
    match term:
        case Term("/", (_, y)):
            return y in nonzero or (y.op == "num" and y is not ZERO)
        case Term("^", (Term("num") as x, Term("num") as n)) if n.sort == "int" and x is not ZERO:
            return bool(abs(n.value) * x.value.height_bits() <= limits.RATIONAL_BITS)
        case Term("^", (x, Term("num") as n)) if n.sort == "int":
            return abs(n.value) <= MAX_POWER and (n.value >= 0 or x in nonzero)
    return term.op in ("num", "+", "-", "*", "neg")


def constant_sum(products: Sequence[tuple[Term, Term]], nonzero: Collection[Term]) -> fmpq:
    """The sum of the products, which must be the same number whatever the atoms are."""
    order: dict[Term, bool] = {}
    stack = [(term, False) for pair in products for term in pair]
    while stack:
        term, ready = stack.pop()
        if term in order:
            continue
        if ready or not is_arithmetic(term, nonzero):
            order[term] = ready
        else:
            stack += [(term, True), *((arg, False) for arg in term.args)]
    atoms = [term for term, opened in order.items() if not opened]
    ring = fmpq_mpoly_ctx.get(("x", len(atoms) + 1))
    one = ring.constant(1)
    values = {atom: (ring.gen(place), one) for place, atom in enumerate(atoms)}
    for term in order:
        if term.op == "num":
            values[term] = ring.constant(term.value), one
        elif term not in values:
            values[term] = _operate(term, values[term.args[0]], values[term.args[-1]])
    total = ring.constant(0), one
    for x, y in products:
        total = _add(total, _multiply(values[x], values[y]))
    if not (total[0].is_constant() and total[1].is_constant()):
        raise RuleError("the terms do not cancel")
    return total[0].leading_coefficient() / total[1].leading_coefficient()


def _operate(term: Term, x: _Quotient, y: _Quotient) -> _Quotient:
    match term.op:
        case "+":
            return _add(x, y)
        case "-":
            return _add(x, (-y[0], y[1]))
        case "neg":
            return -x[0], x[1]
        case "*":
            return _multiply(x, y)
        case "/":
            return _multiply(x, _invert(y))
    exponent = int(term.args[1].value)
    base, result = x if exponent >= 0 else _invert(x), (x[1] ** 0, x[1] ** 0)
    for bit in f"{abs(exponent):b}":
        result = _multiply(result, result)
        if bit == "1":
            result = _multiply(result, base)
    return result


def _invert(x: _Quotient) -> _Quotient:
    if x[0].is_zero():
        raise RuleError("a divisor cancels to 0")
    return x[1], x[0]


def _times(x: fmpq_mpoly, y: fmpq_mpoly) -> fmpq_mpoly:
    bits = x.leading_coefficient().height_bits() + y.leading_coefficient().height_bits()
    if len(x) * len(y) > _MAX_WORK or bits > 4 * limits.RATIONAL_BITS:
        raise RuleError("a product is too large to expand")
    return x * y


def _multiply(x: _Quotient, y: _Quotient) -> _Quotient:
    return _lowest(_times(x[0], y[0]), _times(x[1], y[1]))


def _add(x: _Quotient, y: _Quotient) -> _Quotient:
    if x[1] == y[1]:
        return _lowest(x[0] + y[0], x[1])
    return _lowest(_times(x[0], y[1]) + _times(y[0], x[1]), _times(x[1], y[1]))


def _lowest(above: fmpq_mpoly, below: fmpq_mpoly) -> _Quotient:
    if below.is_one():
        return above, below
    common = above.gcd(below) * below.leading_coefficient()
    return above / common, below / common
