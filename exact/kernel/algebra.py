"""Identities between rational functions, in exact arithmetic. Trusted.

A term is read as a quotient of polynomials in its atoms. An atom is any subterm that is not a
literal, a sum, a product, a small literal power, or a quotient whose divisor is known not to be 0.
Each denominator formed here divides a product of such divisors, so none of them is 0 either.
"""

from collections.abc import Collection, Sequence
from math import prod

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from exact.base import limits
from exact.kernel.certificate import RuleError
from exact.terms.term import ZERO, Term

MAX_POWER = 32
"""A higher power of anything but a literal is an atom."""

MAX_BITS = 2**32
"""The size of all the polynomials that one identity may form."""

MAX_DEGREE = 2**15
"""Of two operands together, so that 16 bits hold an exponent."""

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
    field = _Field(len(atoms))
    values = {atom: (field.ring.gen(place), field.one) for place, atom in enumerate(atoms)}
    for term in order:
        if term.op == "num":
            values[term] = field.ring.constant(term.value), field.one
        elif term not in values:
            values[term] = field.operate(term, values[term.args[0]], values[term.args[-1]])
    above, below = field.ring.constant(0), field.one
    for x, y in products:
        above, below = field.add((above, below), field.multiply(values[x], values[y]))
    constant: fmpq = above.leading_coefficient() / below.leading_coefficient()
    if above != constant * below:
        raise RuleError("the terms do not cancel")
    return constant


class _Field:
    """Arithmetic on quotients within a budget, since FLINT aborts when memory runs out."""

    def __init__(self, atoms: int) -> None:
        self.left, self.exponent_bits = MAX_BITS, 64 + 16 * atoms
        self.spend(atoms)
        self.ring = fmpq_mpoly_ctx.get(("x", atoms))
        self.one = self.ring.constant(1)

    def width(self, *operands: fmpq_mpoly) -> int:
        """The bits in one monomial of a result."""
        return self.exponent_bits + sum(map(_coefficient_bits, operands))

    def spend(self, monomials: int, *operands: fmpq_mpoly) -> None:
        self.left -= monomials * self.width(*operands)
        if self.left < 0 or sum(x.total_degree() for x in operands) > MAX_DEGREE:
            raise RuleError("the terms are too large to expand")

    def operate(self, term: Term, x: _Quotient, y: _Quotient) -> _Quotient:
        match term.op:
            case "+":
                return self.add(x, y)
            case "-":
                return self.add(x, (-y[0], y[1]))
            case "neg":
                return self.multiply(x, (-self.one, self.one))
            case "*":
                return self.multiply(x, y)
            case "/":
                return self.multiply(x, _invert(y))
        exponent = int(term.args[1].value)
        base, result = x if exponent >= 0 else _invert(x), (self.one, self.one)
        for bit in f"{abs(exponent):b}":
            result = self.multiply(result, result)
            if bit == "1":
                result = self.multiply(result, base)
        return result

    def times(self, x: fmpq_mpoly, y: fmpq_mpoly) -> fmpq_mpoly:
        if x.is_one() or y.is_one():
            return y if x.is_one() else x
        self.spend(len(x) * len(y), x, y)
        return x * y

    def multiply(self, x: _Quotient, y: _Quotient) -> _Quotient:
        return self.reduced(self.times(x[0], y[0]), self.times(x[1], y[1]))

    def add(self, x: _Quotient, y: _Quotient) -> _Quotient:
        (left, below), right = x, y[0]
        if below != y[1]:
            left, right = self.times(left, y[1]), self.times(right, below)
            below = self.times(below, y[1])
        self.spend(len(left) + len(right), left, right)
        return self.reduced(left + right, below)

    def reduced(self, above: fmpq_mpoly, below: fmpq_mpoly) -> _Quotient:
        """Cancelling is optional, and can add monomials: (x^n - 1)/(x - 1) has n of them."""
        if below.is_one():
            return above, below
        most = len(above) + len(below)
        if len(below) > 1:
            degrees = zip(above.degrees(), below.degrees(), strict=True)
            most *= prod(int(max(up, down)) + 1 for up, down in degrees if down)
        width = self.width(above, below)
        if most * width > self.left:
            return above, below
        common = above.gcd(below) * below.leading_coefficient()
        above, below = above / common, below / common
        self.left -= (len(above) + len(below)) * width
        return above, below


def _coefficient_bits(x: fmpq_mpoly) -> int:
    """A bound on the size of each coefficient, which FLINT puts over a common denominator."""
    bits, denominator = 0, fmpz(1)
    for coefficient in x.coeffs():
        bits, denominator = max(bits, coefficient.height_bits()), denominator.lcm(coefficient.q)
    return bits + denominator.bit_length()


def _invert(x: _Quotient) -> _Quotient:
    if x[0].is_zero():
        raise RuleError("a divisor cancels to 0")
    return x[1], x[0]
