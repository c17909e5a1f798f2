"""Writes a term as a sum of coefficients times monomials, by syntax alone and with no proof."""

from collections.abc import Callable
from functools import lru_cache, reduce

from flint import fmpq

from exact.terms.term import ONE, ZERO, Term, apply, number, subterms

_Powers = frozenset[tuple[Term, int]]
_Expansion = dict[_Powers, Term]
"""The coefficient of each product of powers."""

_MAX_POWER = 4
_MAX_MONOMIALS = 24


def pieces(term: Term, name: Term, distribute: bool = True) -> list[tuple[Term, Term]]:
    """Pairs of a coefficient that is free of `name` and a monomial, with like terms gathered.

    In j, `(j + a)^2/(2*j)` gives j, 1 and 1/j. Without `distribute` it gives `(j + a)^2/j` alone.
    """
    expansion = _Expander(lambda part: name not in subterms(part), distribute).expand(term)
    return [(c, _monomial(powers)) for powers, c in expansion.items() if c is not ZERO]


@lru_cache(maxsize=2**12)
def canonical(term: Term) -> Term:
    """One spelling for all terms that are the same polynomial, as `1 + n - 2` and `n - 1` are."""
    expansion = _Expander(lambda part: part.op == "num", True).expand(term)
    parts = [(c.value, _monomial(powers)) for powers, c in expansion.items() if c is not ZERO]
    total = ZERO
    for c, monomial in sorted(parts, key=lambda x: (x[1] is ONE, x[0] < 0, _order(x[1]))):
        if total is ZERO:
            total = -monomial if c == -1 and monomial is not ONE else _times(number(c), monomial)
        else:
            total = apply("+" if c > 0 else "-", total, _times(number(abs(c)), monomial))
    return total


def difference(x: Term, y: Term) -> fmpq | None:
    """x - y, if it is a number whatever their unknowns are."""
    return gap.value if (gap := canonical(x - y)).op == "num" else None


class _Expander:
    def __init__(self, is_coefficient: Callable[[Term], bool], distribute: bool) -> None:
        self.is_coefficient, self.distribute = is_coefficient, distribute

    def expand(self, term: Term) -> _Expansion:
        match term:
            case _ if self.is_coefficient(term):
                return {frozenset(): term}
            case Term("+", (x, y)):
                return _added(self.expand(x), self.expand(y))
            case Term("-", (x, y)):
                return _added(self.expand(x), self.expand(-y))
            case Term("neg", (x,)):
                return self._product(number(-1), x) or {}
            case Term("*", (x, y)) if product := self._product(x, y):
                return product
            case Term("/", (x, y)) if y is not ZERO:
                [(powers, c)] = self._single(y).items()
                inverse = {frozenset((base, -e) for base, e in powers): _over(ONE, c)}
                spread = self.distribute or not powers
                return _multiplied(self.expand(x) if spread else self._single(x), inverse)
            case Term("^", (x, Term("num") as n)) if (
                n.sort == "int" and 0 < abs(n.value) <= _MAX_POWER
            ):
                power = reduce(Term.__mul__, [x] * abs(int(n.value)))
                return self.expand(power if n.value > 0 else 1 / power)
        return {frozenset([(term, 1)]): ONE}

    def _product(self, x: Term, y: Term) -> _Expansion | None:
        if not (self.distribute or self.is_coefficient(x) or self.is_coefficient(y)):
            return _multiplied(self._single(x), self._single(y))
        product = _multiplied(self.expand(x), self.expand(y))
        return product if len(product) <= _MAX_MONOMIALS else None

    def _single(self, term: Term) -> _Expansion:
        """The term as one monomial, in which any sum stays whole."""
        if term.op == "*":
            return _multiplied(*map(self._single, term.args))
        expansion = _Expander(self.is_coefficient, False).expand(term)
        whole = len(expansion) > 1 or ZERO in expansion.values()
        return {frozenset([(term, 1)]): ONE} if whole else expansion


def _added(x: _Expansion, y: _Expansion) -> _Expansion:
    return x | {powers: _plus(x.get(powers, ZERO), c) for powers, c in y.items()}


def _multiplied(x: _Expansion, y: _Expansion) -> _Expansion:
    total: _Expansion = {}
    for first, a in x.items():
        for second, b in y.items():
            powers = dict(first)
            powers |= {base: powers.get(base, 0) + e for base, e in second}
            total = _added(total, {frozenset(p for p in powers.items() if p[1]): _times(a, b)})
    return total


@lru_cache(maxsize=2**12)
def _order(term: Term) -> tuple[int, str]:
    return term.size, str(term)


def _monomial(powers: _Powers) -> Term:
    ordered = sorted(powers, key=lambda power: _order(power[0]))
    above, below = (
        reduce(_times, [x if e == sign else x ** abs(e) for x, e in ordered if e * sign > 0], ONE)
        for sign in (1, -1)
    )
    return above if below is ONE else above / below


def _plus(x: Term, y: Term) -> Term:
    if x.op == y.op == "num":
        return number(x.value + y.value)
    return y if x is ZERO else x if y is ZERO else x + y


def _times(x: Term, y: Term) -> Term:
    if x.op == y.op == "num":
        return number(x.value * y.value)
    return y if x is ONE else x if y is ONE else x * y


def _over(x: Term, y: Term) -> Term:
    return number(x.value / y.value) if x.op == y.op == "num" and y is not ZERO else x / y
