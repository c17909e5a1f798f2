"""Polynomials and quotients of them, over atoms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from flint import fmpq, fmpq_mpoly_ctx

from exact.kernel.algebra import MAX_POWER
from exact.terms.term import ONE, ZERO, Term, number

_MAX_PRODUCT = 20_000
_MAX_FACTORED = 300
_serials = count(1)


T = TypeVar("T")


class _once(Generic[T]):
    """`functools.cached_property` without its lock, which costs more than most of these values."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.name = compute, compute.__name__

    def __get__(self, instance: Any, owner: object = None) -> T:
        value = instance.__dict__[self.name] = self.compute(instance)
        return value


class TooLarge(Exception):
    """A polynomial would have too many terms to work with."""


class Atom(int):
    """A term that is not opened up. As an integer it orders the atoms by age."""

    term: Term
    arguments: tuple[Ratio, ...]
    variables: tuple[Atom, ...]
    """The unknowns that it depends on."""
    inputs: tuple[Atom, ...]
    """The same, except that a floor counts as an unknown of its own."""
    undecided: tuple[tuple[Poly, bool], ...]
    """Polynomials whose sign would let it be simplified, and whether 0 is a case of its own."""

    def __new__(cls, term: Term, arguments: Sequence[Ratio] = ()) -> Atom:
        atom = super().__new__(cls, next(_serials))
        inner = [a for argument in arguments for a in argument.atoms()]
        atom.term, atom.arguments = term, tuple(arguments)
        atom.variables = (atom,) if term.op in ("var", "at") else variables_of(inner)
        own = term.op in ("var", "at", "floor")
        atom.inputs = (atom,) if own else tuple(sorted({x for a in inner for x in a.inputs}))
        atom.undecided = tuple(split for a in inner for split in a.undecided)
        return atom

    @property
    def op(self) -> str:
        return self.term.op


Monomial = tuple[tuple[Atom, int], ...]


def variables_of(atoms: Iterable[Atom]) -> tuple[Atom, ...]:
    return tuple(sorted({variable for atom in atoms for variable in atom.variables}))


def is_final(atoms: Iterable[Atom]) -> bool:
    """Whether no case split could simplify these atoms."""
    return not any(atom.undecided for atom in atoms)


def times(m: Monomial, n: Monomial) -> Monomial:
    if not m or not n:
        return m or n
    powers = dict(m)
    for atom, exponent in n:
        powers[atom] = powers.get(atom, 0) + exponent
    return tuple(sorted(powers.items()))


class Poly:
    """An immutable polynomial with rational coefficients."""

    def __init__(self, terms: dict[Monomial, fmpq]) -> None:
        self.terms = terms

    @staticmethod
    def of(x: Atom | int | fmpq) -> Poly:
        return Poly({((x, 1),): fmpq(1)} if isinstance(x, Atom) else {(): fmpq(x)} if x else {})

    @_once
    def _hash(self) -> int:
        return hash(frozenset((m, int(c.p)) for m, c in self.terms.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __len__(self) -> int:
        return len(self.terms)

    def __repr__(self) -> str:
        return f"<Poly {self.term}>"

    def __add__(self, other: Poly | int) -> Poly:
        terms = self.terms.copy()
        for m, c in (other if isinstance(other, Poly) else Poly.of(other)).terms.items():
            if total := (terms.pop(m) + c if m in terms else c):
                terms[m] = total
        return Poly(terms)

    def __neg__(self) -> Poly:
        return Poly({m: -c for m, c in self.terms.items()})

    def __sub__(self, other: Poly | int) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | int | fmpq) -> Poly:
        if not isinstance(other, Poly):
            return Poly({m: c * other for m, c in self.terms.items()} if other else {})
        if len(self) * len(other) > _MAX_PRODUCT:
            raise TooLarge
        terms: dict[Monomial, fmpq] = {}
        for m, c in self.terms.items():
            for n, d in other.terms.items():
                key = times(m, n)
                terms[key] = terms[key] + c * d if key in terms else c * d
        return Poly({m: c for m, c in terms.items() if c})

    def __pow__(self, exponent: int) -> Poly:
        return reduce(Poly.__mul__, [self] * exponent) if exponent else UNIT

    @_once
    def atoms(self) -> list[Atom]:
        return sorted({atom for m in self.terms for atom, _ in m})

    @_once
    def variables(self) -> tuple[Atom, ...]:
        return variables_of(self.atoms)

    @_once
    def inputs(self) -> list[Atom]:
        return sorted({x for atom in self.atoms for x in atom.inputs})

    @property
    def constant(self) -> fmpq:
        return self.terms.get((), fmpq(0))

    @_once
    def degree(self) -> int:
        return max((sum(e for _, e in m) for m in self.terms), default=0)

    @property
    def atom(self) -> Atom | None:
        """The atom that this is, if it is one."""
        return self.atoms[0] if self.atoms and self.terms == {((self.atoms[0], 1),): 1} else None

    @_once
    def content(self) -> fmpq:
        """The positive rational that leaves coprime integer coefficients."""
        return abs(reduce(fmpq.gcd, self.terms.values(), fmpq(0))) or fmpq(1)

    @_once
    def pattern(self) -> tuple[frozenset[int], frozenset[int]]:
        """A code for each monomial with its sign, and the codes of the opposite polynomial."""
        codes = [2 * hash(m) + (c.p > 0) for m, c in self.terms.items()]
        return frozenset(codes), frozenset(code ^ 1 for code in codes)

    @_once
    def term(self) -> Term:
        return _term(self)

    def primitive(self) -> Poly:
        return self if self.content == 1 else self * (1 / self.content)

    def lead(self) -> fmpq:
        return self.terms[max(self.terms)]

    def grouped(self, chosen: Callable[[Atom], bool]) -> dict[Monomial, Poly]:
        """The coefficient of each monomial in the chosen atoms."""
        groups: dict[Monomial, dict[Monomial, fmpq]] = {}
        for m, c in self.terms.items():
            key = tuple(power for power in m if chosen(power[0]))
            groups.setdefault(key, {})[tuple(power for power in m if power not in key)] = c
        return {key: Poly(terms) for key, terms in sorted(groups.items())}

    def coefficients(self, x: Atom) -> list[Poly]:
        """Those of x^0, x^1 and so on, up to the last that is not 0."""
        groups = {m[0][1] if m else 0: p for m, p in self.grouped(x.__eq__).items()}
        return [groups.get(power, NIL) for power in range(max(groups, default=0) + 1)]

    def threshold(self) -> tuple[fmpq, Poly, fmpq]:
        """c > 0, a primitive q with no constant term, and t, such that this is c*(q - t)."""
        moving = self - Poly.of(self.constant)
        return moving.content, moving.primitive(), -self.constant / moving.content

    def zero_in(self, x: Atom) -> Term:
        """The value of x at which this is 0, where it is of degree 1 in x."""
        rest, lead = self.coefficients(x)
        return (-rest).term / lead.term if lead.atoms else (rest * (-1 / lead.constant)).term

    def halves(self) -> tuple[Poly, Poly]:
        """Two polynomials with positive coefficients, of which this is the difference."""
        plus = Poly({m: c for m, c in self.terms.items() if c > 0})
        return plus, plus - self


NIL, UNIT = Poly.of(0), Poly.of(1)
Powers = tuple[tuple[Poly, int], ...]


def balanced(join: Callable[[Term, Term], Term], terms: Sequence[Term], empty: Term) -> Term:
    if len(terms) < 2:
        return terms[0] if terms else empty
    half = len(terms) // 2
    return join(balanced(join, terms[:half], empty), balanced(join, terms[half:], empty))


def power(base: Term, exponent: int) -> Term:
    """A positive power, written so that the kernel multiplies it out."""
    if exponent > MAX_POWER:
        return power(base, exponent - MAX_POWER) * base**MAX_POWER
    return base if exponent == 1 else base**exponent


@lru_cache(maxsize=4096)
def _monomial_term(m: Monomial) -> Term:
    return reduce(Term.__mul__, [power(atom.term, e) for atom, e in m])


@lru_cache(maxsize=4096)
def _term(p: Poly) -> Term:
    parts = [
        number(c) if not m else _monomial_term(m) if c == 1 else number(c) * _monomial_term(m)
        for m, c in sorted(p.terms.items(), reverse=True)
    ]
    return balanced(Term.__add__, parts, ZERO)


def monomial(m: Monomial) -> Poly:
    return Poly({m: fmpq(1)})


def ordered(powers: Iterable[tuple[Poly, int]]) -> Powers:
    return tuple(sorted((f for f in powers if f[1]), key=lambda f: sorted(f[0].terms.items())))


@lru_cache(maxsize=4096)
def factor(p: Poly) -> tuple[fmpq, Powers]:
    """A constant times powers of primitive polynomials with a positive lead, for p not 0."""
    shared = dict(next(iter(p.terms)))
    for m in p.terms:
        shared = {atom: min(e, shared[atom]) for atom, e in m if atom in shared}
    powers = [(Poly.of(atom), e) for atom, e in shared.items()]
    rest = Poly(
        {
            tuple((a, e - shared.get(a, 0)) for a, e in m if e > shared.get(a, 0)): c
            for m, c in p.terms.items()
        }
    )
    if rest.degree > 1 and len(rest) <= _MAX_FACTORED:
        atoms = rest.atoms
        ring = fmpq_mpoly_ctx.get(("x", len(atoms)))
        dense = {tuple(dict(m).get(a, 0) for a in atoms): c for m, c in rest.terms.items()}
        constant, found = ring.from_dict(dense).factor()
        parts = [
            (Poly({_sparse(atoms, m): c for m, c in f.to_dict().items()}), int(e)) for f, e in found
        ]
    else:
        constant, parts = (fmpq(1), [(rest, 1)]) if rest.atoms else (rest.constant, [])
    for f, e in parts:
        scale = f.content if f.lead() > 0 else -f.content
        constant *= scale**e
        powers.append((f * (1 / scale), e))
    return constant, ordered(powers)


def _sparse(atoms: Sequence[Atom], exponents: Sequence[int]) -> Monomial:
    return tuple((atom, int(e)) for atom, e in zip(atoms, exponents, strict=True) if e)


def expand(powers: Iterable[tuple[Poly, int]]) -> Poly:
    return reduce(Poly.__mul__, [f**e for f, e in powers], UNIT)


def product_term(powers: Powers) -> Term:
    return reduce(Term.__mul__, [power(f.term, e) for f, e in powers]) if powers else ONE


def divide(p: Poly, g: Poly, x: Atom) -> tuple[int, Poly, Poly]:
    """k, q and r with a^k*p = q*g + r and r of lower degree in x, where a leads g in x."""
    divisor = g.coefficients(x)
    lead, steps, quotient = divisor[-1], 0, NIL
    while p and len(top := p.coefficients(x)) >= len(divisor):
        step = top[-1] * Poly.of(x) ** (len(top) - len(divisor))
        if lead.atoms:
            p, quotient, steps = p * lead, quotient * lead, steps + 1
        else:
            step *= 1 / lead.constant
        p, quotient = p - step * g, quotient + step
    return steps, quotient, p


class Ratio(NamedTuple):
    """A polynomial over a product of polynomials that are positive in the context at hand."""

    above: Poly
    below: Powers = ()

    @property
    def term(self) -> Term:
        return self.above.term / product_term(self.below) if self.below else self.above.term

    def atoms(self) -> list[Atom]:
        return [atom for p in (self.above, *(f for f, _ in self.below)) for atom in p.atoms]

    def rational(self) -> fmpq | None:
        return None if self.atoms() else self.above.constant

    def scaled(self, c: int | fmpq) -> Ratio:
        return Ratio(self.above * c, self.below)

    def plus(self, other: Ratio) -> Ratio:
        if self.below == other.below:
            return Ratio(self.above + other.above, self.below)
        mine, theirs = dict(self.below), dict(other.below)
        common = {f: max(mine.get(f, 0), theirs.get(f, 0)) for f in mine | theirs}
        above = self.above * expand((f, e - mine.get(f, 0)) for f, e in common.items())
        above += other.above * expand((f, e - theirs.get(f, 0)) for f, e in common.items())
        return Ratio(above, ordered(common.items()))

    def times(self, other: Ratio) -> Ratio:
        below = dict(self.below)
        for f, e in other.below:
            below[f] = below.get(f, 0) + e
        return Ratio(self.above * other.above, ordered(below.items()))

    def lowest(self) -> Ratio:
        if not self.above or not self.below:
            return Ratio(self.above)
        constant, powers = factor(self.above)
        above, below = dict(powers), dict(self.below)
        for f, e in self.below:
            sign = 1 if f.lead() > 0 else -1
            if shared := min(e, above.get(f * sign, 0)):
                above[f * sign] -= shared
                below[f] -= shared
                constant *= sign**shared
        if below == dict(self.below):
            return self
        return Ratio(expand(above.items()) * constant, ordered(below.items()))
