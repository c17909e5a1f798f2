"""Proves a relation between sums over one range by adding up a relation between their terms.

That relation may be the goal itself, a hypothesis, the inequality of Cauchy and Schwarz, or that a
convex function lies above a tangent plane, which gives Jensen's inequality and its relatives.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, combinations, permutations

import numpy as np
from flint import fmpq

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.floats import evaluate
from exact.search.fresh import fresh
from exact.search.logic import derived, ranges, sums
from exact.search.logic.abstraction import with_variables
from exact.search.logic.monomials import pieces
from exact.search.logic.relevance import COMPOUND, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, slope, threshold
from exact.terms.binders import args_at, function
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    apply,
    number,
    substitute,
    subterms,
    unknowns,
)

Combination = list[tuple[Term, Term]]
"""Sums over one range, each after its coefficient."""

_MULTIPLES = [number(fmpq(p, q)) for p in (1, -1) for q in (1, 2)]
_MAX_SUMS = 6
_FEW_SUMS = 4
_MAX_HYPOTHESES = 4


def relation(scope: Scope, goal: Term) -> Attempts:
    totals = [atom for atom in atoms(goal) if atom.op == "sum"]
    if not totals or any(t.op in ("P", "E") for t in subterms(goal)):
        return
    facts: dict[Term, Proof] = {}
    for guard in dict.fromkeys(total.args[0] for total in totals):
        own = [total for total in totals if total.args[0] is guard]
        for group in scope.search.nested(_Range(scope, goal, own).groups()):
            if any(fact.claim not in facts for fact in group):
                facts |= {fact.claim: fact for fact in group}
                yield scope.calculate(goal, [*facts.values()], hard=True)


class _Range:
    """The sums of a goal that share a guard, and the others over it of which something is known."""

    def __init__(self, scope: Scope, goal: Term, totals: list[Term]) -> None:
        self.scope, self.goal, self.totals = scope, goal, totals
        self.inner, self.name, _ = scope.under(totals[0])
        self.ones, self.finite = ranges.ones(totals[0]), sums.is_finite(scope, totals[0])
        self.linear, self.rest = _linear_part(by.gap(goal), totals)
        self.values = {
            atom: value
            for fact in reversed(scope.relations)
            for atom in self._own(atoms(fact.claim))
            if (value := threshold(fact.claim, atom)) and value is not ZERO
            if not self._own(atoms(value))
        }
        """The other sums, each with the value or the bound that is stated for it."""

    def _own(self, terms: Iterable[Term]) -> list[Term]:
        return [t for t in terms if t.op == "sum" and t.args[0] is self.ones.args[0]]

    def _term(self, total: Term) -> Term:
        return args_at(total, self.name)[1]

    def _sum(self, term: Term) -> Term:
        return apply("sum", self.ones.args[0], function([self.name], term))

    def _moving(self, term: Term) -> list[Term]:
        return [atom for atom in atoms(term) if self.name in subterms(atom)]

    def groups(self) -> Iterator[list[Proof]]:
        scope = self.scope
        if ZERO in self.goal.args and self.totals[0] in self.goal.args:
            yield signs(scope, self.totals[0])
        size = self._size()
        yield from ([proof, *size] for proof in self._merged() if proof)
        yield [*filter(None, self._single_terms())]
        if all(ranges.is_formula(self._term(total), self.name) for total in self.totals):
            return
        if scope.search.nesting > 1:
            return
        written = [*dict.fromkeys([*self.totals, *self.values, *[self.ones] * self.finite])]
        if self.goal.op != "=" and not self._is_linear():
            known = [sign for total in written for sign in signs(scope, total)]
            for fact in self._cauchy_schwarz(written, loosely=True):
                yield [fact, *known, *size] if fact else []
            yield from ([*group, *known] for group in self._triangles())
        expansions = [fact for total in self.totals for fact in sums.expansion(scope, total)]
        facts = [*expansions, *filter(None, self._summed_hypotheses(expansions))]
        facts += filter(None, self._shifts(self._simplest(facts)))
        simplest = self._simplest(facts)
        facts += [sign for total in (*simplest, *self.totals) for sign in signs(scope, total)]
        for fact in facts:
            scope.notice(fact.claim)
        yield [*facts, *size]
        if self.goal.op != "=":
            yield [*filter(None, self._cauchy_schwarz([*dict.fromkeys([*written, *simplest])]))]
            yield from ([proof] for proof in self._tangents() if proof)

    def _size(self) -> list[Proof]:
        low, high = ranges.ends(self.ones)
        if low and high:
            found = [self.scope.rule("sum_range_const", low, high, ONE)]
        else:
            found = [self.scope.rule("count_eq_sum", self.ones.args[0])] if self.finite else []
        return [*filter(None, found)]

    def _simplest(self, facts: Sequence[Proof]) -> list[Term]:
        """The sums of the goal and of the facts that are not expanded in others."""
        spoken = self._own(chain(self.totals, *(atoms(fact.claim) for fact in facts)))
        expanded = {fact.claim.args[0] for fact in facts if fact.claim.op == "="}
        return [total for total in dict.fromkeys(spoken) if total not in expanded][:_MAX_SUMS]

    def added(self, parts: Combination, op: str = ">=") -> Proof | None:
        """That a combination is at least 0, or above it or equal to it, as each of its terms is."""
        scope, guard = self.scope, self.ones.args[0]
        summand = reduce(Term.__add__, (c * self._term(total) for c, total in parts), ZERO)
        if not _pointwise(self.inner, apply(op, *(summand, ZERO))):
            return None
        nothing, zero = by.conjuncts(by.lemma("sum_zero", (guard,)))
        converges, steps = nothing, [zero]
        for c, total in parts:
            if not (also := scope.prove(derived.recast("summable", total))):
                return None
            terms = guard, converges.claim.args[1], c, total.args[1]
            converges, step = by.conjuncts(by.lemma("sum_add_mul", terms, converges, also))
            steps.append(step)
        scope.remember(nothing)
        scope.remember(converges)
        f, none = converges.claim.args[1], nothing.claim.args[1]
        claim = apply(op, reduce(Term.__add__, (c * total for c, total in parts)), ZERO)
        backward = [by.reverse(step) for step in steps]
        if op == ">":
            positive = scope.theorem("sum_pos", G=guard, f=f)
            return positive and by.linear(claim, positive, *backward)
        if op == "=":
            same = scope.rule("sum_congr", guard, f, none)
            return same and by.linear(claim, [*by.conjuncts(same)][1], zero, *backward)
        pointwise = self.inner.lookup(apply(op, summand, ZERO))
        self.inner.remember(by.linear(apply("<=", ZERO, summand), *filter(None, [pointwise])))
        above = scope.rule("sum_le_sum", guard, none, f)
        return above and by.linear(claim, above, zero, *backward)

    def _merged(self) -> Attempts:
        """The goal itself, with what is not a sum spread over the terms of sums of known value."""
        if not self.linear or self._own(atoms(self.rest)):
            return
        values = {x: value for x, value in self.values.items() if x not in self.totals}
        spreads: list[Combination] = [[]] if len(self.linear) > 1 else []
        if self.rest is not ZERO:
            spreads += self._by_coefficients(values) if self.finite else []
            values = {x: v for x, v in values.items() if self.scope.evident(apply(">", v, 0))}
            spreads += [[(self.rest / value, total)] for total, value in values.items()]
            if len(values) > 1:
                spreads.append([(self.rest / (len(values) * v), x) for x, v in values.items()])
            if self.finite:
                spreads.append([(self.rest / ranges.size(self.ones), self.ones)])
        elif len(values) == 2 and len({*values.values()}) == 1:
            # Any multiple of the difference of two distributions adds up to 0.
            spreads += [[*zip((c, -c), values, strict=True)] for c in _MULTIPLES]
        for spread in spreads:
            parts = [*self.linear, *((self.scope.simplified(c), total) for c, total in spread)]
            for op in dict.fromkeys(_SIGNS[self.goal.op]):
                yield self.added(parts, op)

    def _by_coefficients(self, values: dict[Term, Term]) -> list[Combination]:
        """Each multiple of a value goes to the sum of that value, and the rest to all terms."""
        named = {value: total for total, value in values.items() if value.op == "var"}
        found, rest = _linear_part(self.rest, [*named])
        shared = rest / ranges.size(self.ones), self.ones
        return [[*((c, named[value]) for c, value in found), shared]] if found else []

    def _single_terms(self) -> Attempts:
        """A sum of terms that are not negative is at least any of them, and at least a part."""
        wanted = needs(self.goal)
        outside = {*subterms(self.goal, whole=COMPOUND)}
        outside |= {x for s in self.scope.supposed[-2:] for x in subterms(s, whole=COMPOUND)}
        for total in (x for x, up in wanted if not up and x in self.totals):
            values = [
                place
                for t in outside
                for place in (t.args if t.op in ("at", "choose") else ())
                if place.sort == total.value
            ]
            parts = [x for x, up in wanted if up and x.op == "sum" and x.args[1] is total.args[1]]
            if (values or parts) and signs(self.scope, total):
                for value in sorted({*values}, key=str):
                    yield self.scope.rule("le_sum", *total.args, value)
                for part in (part for part in parts if part is not total):
                    both = self.scope.rule("sum_subset", part.args[0], *total.args)
                    yield both and [*by.conjuncts(both)][1]

    def _summed_hypotheses(self, expansions: Sequence[Proof]) -> Attempts:
        """What is known of the terms of a finite sum, added up."""
        own = {x.function for t in self._simplest(expansions) for x in self._moving(self._term(t))}
        stated = [
            fact.claim
            for fact in (self.inner.relations if self.finite else ())
            if fact.claim.op in (*INEQUALITIES, "=") and fact.rule != "rewrite"
            if len(moving := self._moving(fact.claim)) > 1
            if any(x.function in own for x in moving if x.function)
        ]
        # An instance at t + 1 says nothing that the one at t does not.
        for claim in sorted(stated, key=lambda claim: claim.size)[:_MAX_HYPOTHESES]:
            found = pieces(ranges.spelled(by.gap(claim)), self.name, False)
            parts = [(c, self._sum(monomial)) for c, monomial in found]
            yield self.added(parts, "=" if claim.op == "=" else ">=") if parts else None

    def _shifts(self, totals: list[Term]) -> Attempts:
        """Two sums whose terms differ by a shift of the index differ by their end terms."""
        low, high = ranges.ends(self.ones)
        for one, other in permutations(totals, 2) if low and high else ():
            moved = ranges.spelled(args_at(one, self.name + 1)[1])
            if low and high and moved is ranges.spelled(self._term(other)):
                yield self.scope.theorem("sum_shift", a=low, b=high, f=one.args[1], g=other.args[1])

    def _is_linear(self) -> bool:
        """Whether the goal is linear in its sums and has no root, which might bound one of them."""
        return not self._own(atoms(self.rest)) and all(t.op != "sqrt" for t in subterms(self.rest))

    def _cauchy_schwarz(self, totals: list[Term], loosely: bool = False) -> Attempts:
        """Where c^2 is a*b termwise, or `loosely` where the hypotheses seem to keep it below."""
        for a, b in combinations(totals[:_MAX_SUMS], 2):
            for c in (x for x in totals if x not in (a, b)):
                sides = self._term(c) ** 2, self._term(a) * self._term(b)
                near = loosely and c in self.totals and len(totals) <= _FEW_SUMS
                if _agree(*sides) or (near and not self.inner.seems_false(apply("<=", *sides))):
                    terms = {"a": a.args[1], "b": b.args[1], "c": c.args[1]}
                    yield self.scope.theorem("cauchy_schwarz", G=self.ones.args[0], **terms)

    def _triangles(self) -> Iterator[list[Proof]]:
        """The sum of (x + y)^2 or (x - y)^2 by those of x^2 and y^2: Minkowski's inequality."""
        bases = {
            total: term.args[0].args[0] if term.args[0].op == "abs" else term.args[0]
            for total in self.totals
            if (term := self._term(total)).op == "^" and term.args[1] is number(2)
        }
        for whole in (total for total, up in needs(self.goal) if up and total in bases):
            for (a, x), (b, y) in combinations([p for p in bases.items() if p[0] is not whole], 2):
                for sign in (s for s in (1, -1) if _agree(bases[whole] ** 2, (x + s * y) ** 2)):
                    c = self._sum(x * y)
                    parts = [(-ONE, whole), (ONE, a), (ONE, b), (number(2 * sign), c)]
                    yield [
                        *filter(None, [self.added(parts, "="), *self._cauchy_schwarz([a, b, c])])
                    ]

    def _tangents(self) -> Attempts:
        alone = [[(-ONE if up else ONE, x)] for x, up in needs(self.goal) if x in self.totals]
        for parts in [self.linear, *alone] if len(self.linear) > 1 else alone:
            others = [x for x in (*self.values, *self.totals) if all(x is not y for _, y in parts)]
            if plane := self._plane(parts, [*dict.fromkeys(others)]):
                yield self.added([*parts, *plane])

    def _plane(self, parts: Combination, others: list[Term]) -> Combination | None:
        """Minus the tangent plane to the summand, at the means of the terms of the other sums."""
        height = reduce(Term.__add__, (c * self._term(total) for c, total in parts))
        coordinates: dict[Term, Term] = {}
        solved: list[tuple[Term, Term]] = []

        def changed(term: Term) -> Term:
            return reduce(lambda t, pair: substitute(t, dict([pair])), solved, term)

        for total in sorted(others, key=lambda x: (len(self._moving(self._term(x))), x.size)):
            term, y = changed(self._term(total)), fresh("coordinate", "real", len(solved))
            free = [x for x in self._moving(term) if x in atoms(changed(height))]
            if len(free) == 1 and (value := threshold(apply("=", term, y), free[0])):
                solved.append((free[0], value))
                coordinates[y] = total
        height = changed(height)
        if not coordinates or self._moving(height):
            return None
        point = {y: self.values.get(total, total) for y, total in coordinates.items()}
        homogeneous = _agree(substitute(height, {y: 2 * y for y in point}), 2 * height)
        if not homogeneous:
            point = {y: value / ranges.size(self.ones) for y, value in point.items()}
        slopes = {y: substitute(rate, point) for y in point if (rate := slope(height, y))}
        if len(slopes) < len(point):
            return None
        plane = [(-slopes[y], total) for y, total in coordinates.items()]
        if not homogeneous:
            offset = reduce(Term.__add__, (slopes[y] * point[y] for y in point))
            plane.append((offset - substitute(height, point), self.ones))
        for total in coordinates.values():
            self.scope.learn(*signs(self.scope, total))
        self.scope.learn(*self._size())
        self.inner = self.scope.under(self.ones)[0]
        return plane if homogeneous or self.finite else None


_SIGNS = {"=": ["="], "<=": [">="], ">=": [">="], "<": [">", ">="], ">": [">", ">="]}


def _linear_part(gap: Term, totals: Sequence[Term]) -> tuple[Combination, Term]:
    """The atoms among `totals` that stand in a term only with a coefficient, and the rest."""
    plain, names = with_variables(gap)
    back = {name: atom for atom, name in names.items()}
    own, found = {names.get(total, total) for total in totals}, []
    for total in totals:
        name = names.get(total, total)
        terms = {monomial: c for c, monomial in pieces(plain, name)}
        c, rest = terms.pop(name, None), terms.pop(ONE, ZERO)
        if c and not terms and own.isdisjoint(subterms(c)):
            found.append((substitute(c, back), total))
            plain = rest
    return found, substitute(plain, back)


def _agree(x: Term, y: Term) -> bool:
    """Whether two terms have the same value at a few points with coordinates between 0 and 1."""
    plain, _ = with_variables(apply("=", x, y))
    names = unknowns(plain)
    values = dict(zip(names, np.random.default_rng(0).random((len(names), 3)), strict=True))
    left, right = (evaluate(side, values) for side in plain.args)
    return bool(np.allclose(left, right, rtol=1e-9, atol=0))


def _pointwise(scope: Scope, claim: Term) -> Proof | None:
    scope.notice(claim)
    proof = scope.lookup(claim) or scope.calculate(claim, hard=True)
    name = scope.variable
    inside = [
        x for x in atoms(claim) if x.op in COMPOUND and (x.op != "sum" or name in subterms(x))
    ]
    if not proof and inside:
        proof = scope.prove(claim)
    if proof:
        scope.remember(proof)
    return proof


def signs(scope: Scope, atom: Term) -> list[Proof]:
    """That a sum or a product has the sign of its terms, and that a product is at most 1."""
    return scope.once(_signs, atom) if atom.op in ("sum", "prod") else []


def _signs(scope: Scope, node: Term) -> list[Proof]:
    inner, _, body = scope.under(node)
    guard, f = node.args
    if not _pointwise(inner, apply(">=", body, 0)):
        return []
    inner.learn(*(sign for atom in atoms(body) for sign in signs(inner, atom)))
    if node.op == "prod":
        bounded = scope.rule("prod_le_prod", guard, f, f)
        small = inner.calculate(apply("<=", body, 1)) and scope.theorem("prod_le_one", G=guard, f=f)
        return [*filter(None, [bounded and next(by.conjuncts(bounded)), small])]
    low, high = ranges.ends(node)
    inhabited = not (low and high) or scope.evident(apply("<=", low, high))
    if inhabited and (strict := inner.calculate(apply(">", body, 0))):
        inner.remember(strict)
        positive = scope.theorem("sum_pos", G=guard, f=f)
        if positive:
            return [positive]
    return [*filter(None, [sums.nonnegative(scope, node)])]
