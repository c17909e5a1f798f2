"""Exact cancellation in closed terms, for what no ball can settle. Trusted.

A number is written as a sum of rational multiples of monomials. A monomial is a product of
rational powers of atoms, and every atom is a positive real, so the laws of powers apply freely.
The atoms are pairwise coprime integers, pi, logarithms of atoms, exponentials of monomials, sums
and settled special functions. Every rewrite is an identity; where none applies, two equal numbers
may stay apart.
"""

from functools import reduce

from flint import fmpq, fmpz

from exact.base import limits
from exact.base.errors import LimitError
from exact.numbers.balls import Program, ball_sign
from exact.terms.term import ONE, ZERO, Term, exp, fold, log, number

Monomial = frozenset[tuple[Term, fmpq]]
Sum = dict[Monomial, fmpq]

_UNIT: Monomial = frozenset()
_WORK_LIMIT = 50_000
_ROOT_BITS = 2**15
_SIGN_BITS = (64, 1024, 16384)


class _GiveUp(Exception):
    """The form would be too large, or a sign that it needs is not known."""


class _Split(Exception):
    """An integer atom was split in two, so the forms built on it are out of date."""


def simplified(term: Term) -> Term:
    """An equal term in which whatever cancels has cancelled. `term` must be settled."""
    algebra = _Algebra()
    while True:
        try:
            return algebra.term(fold(term, algebra.convert))
        except _Split:
            algebra.sums.clear()
        except (_GiveUp, LimitError):
            return term


def _constant(value: fmpq) -> Sum:
    return {_UNIT: value} if value else {}


def _atom(atom: Term) -> Sum:
    return {frozenset([(atom, fmpq(1))]): fmpq(1)}


def _scale(x: Sum, factor: fmpq) -> Sum:
    return {monomial: c * factor for monomial, c in x.items()} if factor else {}


def _add(*sums: Sum) -> Sum:
    total: Sum = {}
    for x in sums:
        for monomial, c in x.items():
            total[monomial] = total.get(monomial, fmpq(0)) + c
    return {monomial: c for monomial, c in total.items() if c}


def _rational_power(base: fmpq, exponent: fmpz) -> fmpq:
    if abs(exponent) * (base.height_bits() - 1) > limits.RATIONAL_BITS:
        raise _GiveUp
    return base ** int(exponent) if abs(base) != 1 else base ** int(exponent % 2)


class _Algebra:
    def __init__(self) -> None:
        self.bases = [fmpz(prime) for prime in (2, 3, 5, 7, 11, 13)]
        self.sums: dict[Term, Sum] = {}
        self.logarithms: dict[Term, Sum] = {}
        """The logarithm of each exponential atom."""
        self.exponentials: dict[Term, tuple[Term, int]] = {}
        """For each logarithm atom, the atom and the sign such that it is sign*log(atom)."""
        self.order: dict[Term, int] = {}
        self.work = 0

    def spend(self, bits: int) -> None:
        """Count one operation on numbers of this size."""
        self.work += 1 + bits // 1024
        if self.work > _WORK_LIMIT:
            raise _GiveUp

    def convert(self, node: Term, args: list[Sum]) -> Sum:
        match node.op, args:
            case "num", _:
                return _constant(node.value)
            case op, _ if op == "pi" or node.symbol.numerics:
                return _atom(node)
            case "+", _:
                result = _add(*args)
            case "-", [x, y]:
                result = _add(x, _scale(y, fmpq(-1)))
            case "neg", [x]:
                result = _scale(x, fmpq(-1))
            case "*", [x, y]:
                result = self.multiply(x, y)
            case "/", [x, y]:
                result = self.multiply(x, self.power(y, fmpq(-1)))
            case "sqrt", [x]:
                result = self.power(x, fmpq(1, 2))
            case "^", [x, y] if y.keys() <= {_UNIT}:
                result = self.power(x, y.get(_UNIT, fmpq(0)))
            case "^", [x, y]:
                result = self.exp(self.multiply(y, self.log(x)))
            case "exp", [x]:
                result = self.exp(x)
            case "log", [x]:
                result = self.log(x)
            case _:
                raise _GiveUp
        return self.cancel(result)

    def key(self, monomial: Monomial) -> list[tuple[int, fmpq]]:
        return sorted((self.order.setdefault(a, len(self.order)), e) for a, e in monomial)

    def term(self, x: Sum) -> Term:
        parts = []
        for monomial in sorted(x, key=self.key):
            powers = sorted(monomial, key=lambda power: self.order[power[0]])
            factors = [atom if e == 1 else atom**e for atom, e in powers]
            if x[monomial] != 1 or not factors:
                factors.insert(0, number(x[monomial]))
            parts.append(reduce(Term.__mul__, factors))
        while len(parts) > 1:
            parts = [reduce(Term.__add__, parts[i : i + 2]) for i in range(0, len(parts), 2)]
        return parts[0] if parts else ZERO

    def sign(self, term: Term) -> int:
        program = Program(term)
        for bits in _SIGN_BITS:
            if sign := ball_sign(program.ball(bits)):
                return sign
        raise _GiveUp

    def product(self, coefficient: fmpq, powers: list[tuple[Term, fmpq]]) -> Sum:
        """A product of powers, with the whole powers of integers and of sums multiplied out."""
        self.spend(coefficient.height_bits())
        exponents: dict[Term, fmpq] = {}
        for atom, exponent in powers:
            exponents[atom] = exponents.get(atom, fmpq(0)) + exponent
        factors: list[Sum] = []
        for atom, exponent in exponents.items():
            whole = exponent.floor()
            if atom.op == "num":
                coefficient *= _rational_power(atom.value, whole)
                exponents[atom] -= whole
            elif atom in self.sums and 0 < whole <= 64:
                factors += [self.sums[atom]] * int(whole)
                exponents[atom] -= whole
        monomial = frozenset(power for power in exponents.items() if power[1])
        return reduce(self.multiply, factors, {monomial: coefficient})

    def multiply(self, x: Sum, y: Sum) -> Sum:
        return _add(*(self.product(x[m] * y[n], [*m, *n]) for m in x for n in y))

    def cancel(self, x: Sum) -> Sum:
        """`x` as a rational if it is one over a common denominator, else unchanged."""
        above, below = x, _constant(fmpq(1))
        while low := [(a, e) for m in above for a, e in m if e < 0 and a in self.sums]:
            atom = max((a for a, _ in low), key=lambda a: a.depth)
            clear = {frozenset([(atom, -min(e for a, e in low if a is atom))]): fmpq(1)}
            above, below = self.multiply(above, clear), self.multiply(below, clear)
        lead = next(iter(below))
        ratio = above.get(lead, fmpq(0)) / below[lead]
        return _constant(ratio) if above == _scale(below, ratio) else x

    def single(self, x: Sum) -> tuple[fmpq, list[tuple[Term, fmpq]]]:
        """A number that is not zero, as one coefficient times powers of atoms."""
        if not x:
            raise _GiveUp
        if len(x) == 1:
            [(monomial, coefficient)] = x.items()
            return coefficient, list(monomial)
        coefficient = abs(x[min(x, key=self.key)]) * self.sign(self.term(x))
        positive = _scale(x, 1 / coefficient)
        atom = self.term(positive)
        self.sums[atom] = positive
        return coefficient, [(atom, fmpq(1))]

    def positive(self, x: Sum) -> list[tuple[Term, fmpq]]:
        """A positive number as powers of atoms alone."""
        coefficient, powers = self.single(x)
        if coefficient < 0:
            raise _GiveUp
        return [*self.factor(coefficient.p, 1), *self.factor(coefficient.q, -1), *powers]

    def factor(self, whole: fmpz, sign: int) -> list[tuple[Term, fmpq]]:
        """`whole^sign` over the coprime bases, which grow or split to fit it."""
        self.spend(whole.bit_length())
        powers = []
        for base in self.bases:
            while whole % base == 0:
                step, count = base, 1
                while whole % (step * step) == 0:
                    step, count = step * step, 2 * count
                whole //= step
                powers.append((number(base), fmpq(sign * count)))
            if (common := whole.gcd(base)) != 1:
                self.bases.remove(base)
                self.factor(common, 1)
                self.factor(base // common, 1)
                raise _Split
        if whole == 1:
            return powers
        # The root of a perfect power is the atom: sqrt(4) must not be an atom beside 2.
        root, degree = whole, 2
        while root.bit_length() <= _ROOT_BITS and root.is_perfect_power():
            while root.root(degree) ** degree != root:
                self.spend(root.bit_length())
                degree += 1
            root = root.root(degree)
        self.bases.append(root)
        return powers + self.factor(whole, sign)

    def power(self, x: Sum, exponent: fmpq) -> Sum:
        if exponent == 0:
            return _constant(fmpq(1))
        if not x and exponent > 0:
            return x
        if exponent.q != 1:
            coefficient, powers = fmpq(1), self.positive(x)
        else:
            coefficient, powers = self.single(x)
            coefficient = _rational_power(coefficient, exponent.p)
        return self.product(coefficient, [(atom, e * exponent) for atom, e in powers])

    def log(self, x: Sum) -> Sum:
        return _add(*(_scale(self.log_of_atom(atom), e) for atom, e in self.positive(x)))

    def log_of_atom(self, atom: Term) -> Sum:
        if atom in self.logarithms:
            return self.logarithms[atom]
        sign = self.sign(atom - ONE)
        magnitude = sign * log(atom)
        self.exponentials[magnitude] = atom, sign
        return _scale(_atom(magnitude), fmpq(sign))

    def exp(self, x: Sum) -> Sum:
        powers = []
        for monomial, c in x.items():
            match list(monomial):
                case [(atom, e)] if e == 1 and atom in self.exponentials:
                    base, sign = self.exponentials[atom]
                    powers.append((base, c * sign))
                case _:
                    atom = exp(self.term({monomial: fmpq(1)}))
                    self.logarithms[atom] = {monomial: fmpq(1)}
                    powers.append((atom, c))
        return self.product(fmpq(1), powers)
