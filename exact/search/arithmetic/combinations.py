"""Goals as sums of facts, of products of facts and of squares, found by linear programming."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations, combinations_with_replacement, islice, permutations
from typing import NamedTuple

from flint import fmpq

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.atoms import atoms_of, compare, describe, related
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.farkas import vanishing_sum
from exact.search.arithmetic.goals import Bound, SignGoal
from exact.search.arithmetic.learning import add
from exact.search.arithmetic.normal import reduce_roots
from exact.search.arithmetic.polynomials import UNIT, Monomial, Poly, monomial, times
from exact.terms.term import FALSE, ONE, apply

_PRODUCTS = (60, 200, 500, 1000, 2000)
"""How many products of two facts are tried at each depth."""
_MAX_SQUARED = 30
_MAX_DENOMINATORS = 4


class Addend(NamedTuple):
    """A polynomial >= 0: one column of the linear program. Its proof is built only if used."""

    poly: Poly
    strict: bool
    proof: Callable[[], Proof]


def _column(fact: Bound) -> Addend:
    return Addend(fact.poly, fact.op == ">", lambda: fact.proof)


def _product(columns: Sequence[Addend]) -> Addend:
    return Addend(
        reduce(Poly.__mul__, [column.poly for column in columns]),
        all(column.strict for column in columns),
        lambda: reduce(by.multiply, [column.proof() for column in columns]),
    )


def _square(p: Poly) -> Addend:
    return Addend(p * p, False, lambda: by.lemma("sq_nonneg", (p.term,)))


def _sign_column(ctx: Context, x: Poly) -> Addend | None:
    for strict in (True, False):
        for p in (x, -x):
            if proof := ctx.goal(p, strict, 0):
                return _column(Bound(p, proof))
    return None


def _monomial_columns(ctx: Context, polys: Sequence[Poly]) -> list[Addend]:
    """Each product of atoms among these polynomials whose sign follows from those of its atoms."""
    columns = []
    for m in dict.fromkeys(m for p in polys for m in p.terms if sum(e for _, e in m) > 1):
        factors: list[Addend] = []
        for atom, e in m:
            if sign := _sign_column(ctx, Poly.of(atom)):
                factors += [sign] * e
            elif e % 2 == 0:
                factors.append(_square(Poly.of(atom) ** (e // 2)))
            else:
                break
        else:
            columns.append(_product(factors))
    return columns


def _combine(ctx: Context, goal: SignGoal, columns: Sequence[Addend]) -> Proof | None:
    """Refute the opposite of the goal: with the columns and 1, it adds up to 0 > 0."""
    polys = [-goal.poly, UNIT, *(column.poly for column in columns)]
    strict = [not goal.strict, True, *(column.strict for column in columns)]
    found = vanishing_sum(polys, strict, ctx.search.deadline)
    if found is None:
        return None
    added = [
        (x / found.get(0, 1), columns[j - 2].proof()) for j, x in sorted(found.items()) if j > 1
    ]
    if 0 in found:
        return by.linear(goal.claim, *added)
    return by.weaken(goal.claim, by.linear(FALSE, *added))


def sum_of_facts(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    p = goal.poly
    describe(ctx, p.atoms)
    if goal.depth and not ctx.describing:
        describe(ctx, atoms_of(p, related(ctx, p)))
    columns = [_column(fact) for fact in related(ctx, p)]
    if p.degree > 1:
        columns += _monomial_columns(ctx, [p])
    yield _combine(ctx, goal, columns)
    if goal.depth and (more := _monomial_columns(ctx, [column.poly for column in columns])):
        yield _combine(ctx, goal, columns + more)


def whole_differences(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Round the linear bounds on the difference of two floors, then add up the facts again."""
    floors = [atom for atom in atoms_of(goal.poly, related(ctx, goal.poly)) if atom.op == "floor"]
    count = len(ctx.facts)
    for x, y in permutations(floors[:4], 2):
        difference = Poly.of(y) - Poly.of(x)
        for loose in (difference - k for k in (1, 0, -1, -2)):
            if proof := ctx.goal(loose, True, 0):
                add(ctx, Bound(loose, proof))
                break
    if len(ctx.facts) > count:
        yield from sum_of_facts(ctx, goal)


def sum_of_fractions(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Add up the facts as they were before their denominators were cleared."""
    facts, below = related(ctx, goal.poly), ctx.denominators
    if not any(fact.poly in below for fact in facts):
        return
    common = dict(below.get(goal.poly, ()))
    for fact in facts:
        if len(fact.poly) > 2 and not set(fact.poly.atoms).isdisjoint(goal.poly.atoms):
            common |= {f: max(e, common.get(f, 0)) for f, e in below.get(fact.poly, ())}
    signs = {f: _column(Bound(f, proof)) for f in common if (proof := ctx.side(f))}

    def missing(p: Poly) -> list[Addend]:
        own = dict(below.get(p, ()))
        return [sign for f, sign in signs.items() for _ in range(common[f] - own.get(f, 0))]

    if 0 < sum(common[f] for f in signs) <= _MAX_DENOMINATORS:
        scale = _product(
            missing(goal.poly) or [_column(Bound(UNIT, ctx.need(by.signed(ONE, True))))]
        )
        columns = [_product([_column(fact), *missing(fact.poly)]) for fact in facts]
        columns += _monomial_columns(ctx, [goal.poly * scale.poly])
        if proof := _combine(ctx, goal._replace(poly=goal.poly * scale.poly), columns):
            yield by.divide_out(goal.claim, proof, scale.proof())


def sum_of_products(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    p, allowed = goal.poly, _PRODUCTS[min(goal.depth, len(_PRODUCTS)) - 1]
    compare(ctx, p, atoms_of(p, related(ctx, p)), int(goal.depth > 1))
    facts = sorted(related(ctx, p), key=lambda f: (len({*f.poly.atoms} - {*p.atoms}), len(f.poly)))
    atoms = atoms_of(p, facts)
    signs = [_sign_column(ctx, Poly.of(atom)) for atom in atoms]
    base = list({c.poly: c for c in (*map(_column, facts), *filter(None, signs))}.values())
    degree = max(2, p.degree, *(c.poly.degree for c in base)) + (goal.depth > 3)
    columns = base + _squares(ctx, [p, *(fact.poly for fact in facts)])
    # The most relevant facts come first, and each brings its products with those before it.
    for size in (2, 3, 4):
        choices = (
            (*earlier, last)
            for place, last in enumerate(base)
            for earlier in combinations_with_replacement(base[: place + 1], size - 1)
        )
        fitting = (
            c for c in islice(choices, 8 * allowed) if sum(x.poly.degree for x in c) <= degree
        )
        columns += map(
            _product, islice(fitting, allowed // (size - 1) ** 2 if size <= degree else 0)
        )
    # An equation may be multiplied by anything, and it is here as two opposite inequalities.
    for fact in facts:
        if -fact.poly in ctx.facts:
            columns += [_multiple(ctx, fact, Poly.of(atom) * s) for atom in atoms for s in (1, -1)]
    columns += _monomial_columns(ctx, [p, *(c.poly for c in base)])
    ctx.search.spend(len(columns) / 15)
    yield _combine(ctx, goal, [_reduced(ctx, column) for column in columns])


def _multiple(ctx: Context, zero: Bound, by_poly: Poly) -> Addend:
    product = zero.poly * by_poly

    def proof() -> Proof:
        equation = ctx.need(apply("=", zero.poly.term, 0))
        return by.linear(by.signed(product.term, False), (by_poly.term, equation))

    return Addend(product, False, proof)


def _reduced(ctx: Context, column: Addend) -> Addend:
    """The column with each squared root replaced by what is under it."""
    reduced, taken = reduce_roots(ctx, column.poly)
    if not taken:
        return column

    def proof() -> Proof:
        equations = [((-q).term, equation) for q, equation in taken]
        return by.linear(by.signed(reduced.term, column.strict), column.proof(), *equations)

    return Addend(reduced, column.strict, proof)


def _squares(ctx: Context, polys: Sequence[Poly]) -> list[Addend]:
    """(a - c*b)^2 for monomials whose squares occur, also times signed atoms.

    c is 1, -1, and the value at which the square vanishes where the goal is tightest.
    """
    present = dict.fromkeys(m for p in polys for m in p.terms) | {(): None}
    roots = {
        next(iter(a.arguments[0].above.terms)): ((a, 1),)
        for a in atoms_of(polys[0], [])
        if a.op == "sqrt" and len(a.arguments[0].above) == 1
    }
    halves: dict[Monomial, list[Monomial]] = {}
    for m in present:
        odd = tuple((atom, 1) for atom, e in m if e % 2)
        half = tuple((atom, e // 2) for atom, e in m if e > 1)
        halves.setdefault(odd, []).append(half)
        if all((power,) in roots for power in odd) and odd:
            halves.setdefault((), []).append(reduce(times, [roots[(x,)] for x in odd], half))
    columns, tightest = [], ctx.samples.tightest(polys[0])[:1]
    for odd, monomials in halves.items():
        signs = [_sign_column(ctx, Poly.of(atom)) for atom, _ in odd]
        if all(signs):
            for a, b in combinations(map(monomial, monomials[:_MAX_SQUARED]), 2):
                if len(monomials) > 8 and times(odd, next(iter((a * b).terms))) not in present:
                    continue
                ratios = dict.fromkeys(
                    [fmpq(1), fmpq(-1), ctx.samples.roughly(a.term / b.term, tightest)]
                )
                columns += [_product([_square(a - b * c), *filter(None, signs)]) for c in ratios]
    return columns
