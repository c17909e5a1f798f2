"""Points of a context, in floats. They show that a goal is false, never that it is true."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from exact.kernel.rules import sides
from exact.numbers.balls import Program, ball_sign
from exact.search.arithmetic.polynomials import Monomial, Poly
from exact.search.floats import Floats, evaluate, noise
from exact.terms.term import RELATIONS, Term, number

_SLACK = 1e-11
"""The relative error allowed in a coordinate, and in each term of a polynomial."""


class Signs(NamedTuple):
    """Which signs a polynomial is seen to take."""

    negative: bool
    zero: bool
    positive: bool

    @property
    def mixed(self) -> bool:
        return self.negative and self.positive


class Samples:
    """Points that meet the facts of a context, to within rounding."""

    def __init__(self, points: Mapping[Term, Floats]) -> None:
        self.points = dict(points)
        self.count = min(map(len, points.values()), default=1)
        self._values = dict(points)
        self._errors = {
            name: np.abs(x) * _SLACK * (name.sort != "int") for name, x in points.items()
        }
        self._monomials: dict[Monomial, tuple[Floats, Floats]] = {}
        self._signs: dict[Poly, Signs] = {}

    def where(self, kept: NDArray[np.bool_]) -> Samples:
        return Samples({name: x[kept] for name, x in self.points.items()})

    def meeting(self, relation: Term) -> Samples:
        return self.where(
            np.isin(np.sign(self.term(relation.args[0] - relation.args[1])), RELATIONS[relation.op])
        )

    def moved(self, name: Term, values: Floats) -> Samples:
        return Samples(self.points | {name: values})

    def term(self, term: Term) -> Floats:
        values = evaluate(term, self._values)
        return values if np.ndim(values) else np.full(self.count, values)

    def _error(self, term: Term) -> Floats:
        return noise(term, self._values, self._errors)

    def _monomial(self, m: Monomial) -> tuple[Floats, Floats]:
        if m not in self._monomials:
            if not m:
                pair = np.ones(self.count), np.full(self.count, _SLACK)
            elif len(m) > 1 or m[0][1] > 1:
                (atom, e), rest = m[-1], m[:-1]
                x, dx = self._monomial((*rest, (atom, e - 1)) if e > 1 else rest)
                y, dy = self._monomial(((atom, 1),))
                pair = x * y, np.abs(x) * dy + np.abs(y) * dx
            else:
                x = self.term(term := m[0][0].term)
                if term.op == "exp":
                    x = np.where((x > 1e-100) & (x < 1e100), x, np.nan)
                pair = x, self._error(term) + _SLACK * np.abs(x)
            self._monomials[m] = pair
        return self._monomials[m]

    def poly(self, p: Poly) -> tuple[Floats, Floats]:
        """The values, and a generous estimate of their errors."""
        total, error = np.zeros(self.count), np.zeros(self.count)
        for m, c in p.terms.items():
            x, dx = self._monomial(m)
            coefficient = float(c if c.height_bits() < 900 else evaluate(number(c), {}))
            total += coefficient * x
            error += abs(coefficient) * dx
        return total, error

    def signs(self, p: Poly) -> Signs:
        if p not in self._signs:
            value, error = self.poly(p)
            negative, positive = bool((value < -error).any()), bool((value > error).any())
            zeros = np.flatnonzero(value == 0)
            zero = len(zeros) > 0 and (negative or self._vanishes(p, zeros))
            self._signs[p] = Signs(negative, zero, positive)
        return self._signs[p]

    def _vanishes(self, p: Poly, zeros: NDArray[np.intp]) -> bool:
        """Whether one of these zeros is more than the rounding of a tiny number."""
        if not p.variables:
            return not p
        if p.degree <= 2 and not any(atom.arguments for atom in p.atoms):
            return True
        names = [variable.term for variable in p.variables]
        program, rows = Program(p.term, names), np.array([self.term(x)[zeros] for x in names]).T
        plainest = np.argsort((rows * 64 % 1 != 0).sum(axis=1), kind="stable")[:4]
        return any(not ball_sign(program.ball(256, [*map(arb, rows[i])])) for i in plainest)

    def tightest(self, p: Poly) -> NDArray[np.intp]:
        """The points in order of the value of p, taken relative to the size of its terms."""
        value, error = self.poly(p)
        return np.argsort(value / error, kind="stable")

    def roughly(self, term: Term, at: NDArray[np.intp]) -> fmpq:
        """A simple fraction near the term's value at a point; 1 if there is none of modest size."""
        for x in self.term(term)[at]:
            if 1e-3 < abs(x) < 1e3:
                return fmpq(*Fraction(x).limit_denominator(int(6 + 3 / abs(x))).as_integer_ratio())
        return fmpq(1)

    def allow(self, p: Poly, strict: bool = False) -> bool:
        """Whether no point speaks against p >= 0, or p > 0."""
        signs = self.signs(p)
        return not (signs.negative or (strict and signs.zero))

    def hold(self, relation: Term) -> bool:
        """Whether a relation, as it is written, is roughly true wherever floats can tell."""
        high, low = map(self.term, sides(relation))
        told = np.isfinite(high - low)
        true = told & (high - low >= -1e-9 * (1 + np.abs(high)))
        return bool(true.sum() >= 0.8 * told.sum() >= 0.2 * self.count)

    def refute(self, relation: Term) -> bool:
        """Whether an equation or an inequality, as it is written, is plainly false somewhere."""
        high, low = map(self.term, sides(relation))
        gap = -np.abs(high - low) if relation.op == "=" else high - low
        sound = sum(map(self._error, relation.args)) < 1e-4
        return bool((sound & (gap < -1e-3 * (1 + np.abs(high)))).sum() > 0.02 * self.count)
