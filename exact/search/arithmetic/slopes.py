"""Methods that use the mean value theorem, from a point where the goal is known to hold."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exact.kernel.calculus import derivative
from exact.kernel.certificate import Proof, RuleError
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.arithmetic.atoms import related
from exact.search.arithmetic.bisection import literal_bounds
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import SignGoal
from exact.search.arithmetic.polynomials import NIL, UNIT, Atom, Poly, expand, factor, monomial
from exact.search.arithmetic.samples import Samples
from exact.search.floats import Floats
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    apply,
    exp,
    log,
    number,
    substitute,
    subterms,
    unknowns,
)

_STATIONS = (0.02, 0.2, 0.5, 0.8, 0.98, 1.0)
_MAX_ANCHORS = 3
_MAX_LEVEL = 12


class Curve(NamedTuple):
    """The goal over a positive divisor, as a function of `x`."""

    poly: Poly
    divisor: Poly
    x: Atom

    @property
    def term(self) -> Term:
        return self.poly.term if self.divisor == UNIT else self.poly.term / self.divisor.term

    def at(self, samples: Samples, where: Floats) -> tuple[Floats, Floats]:
        moved = samples.moved(self.x.term, where)
        (value, error), divisor = moved.poly(self.poly), moved.poly(self.divisor)[0]
        return value / divisor, error / np.abs(divisor)


def _functions_of(x: Atom, p: Poly, op: str) -> list[Atom]:
    return [atom for atom in p.atoms if atom.op == op and x in atom.inputs]


def _divisors(ctx: Context, p: Poly, x: Atom) -> list[Poly]:
    """What to divide by, best first, so that a derivative loses a logarithm or an exponential."""
    logs, exps = _functions_of(x, p, "log")[::-1], _functions_of(x, p, "exp")
    leads = [p.coefficients(atom)[-1] for atom in logs or ([x] if exps and x in p.atoms else [])]
    own = expand(ctx.denominators.get(p, ()))
    first = [d for d in (*leads, own) if x in d.inputs]
    others = [monomial(m) for m in p.grouped(exps.__contains__)]
    ordered = [UNIT, *first] if logs and not any(x in d.inputs for d in leads) else [*first, UNIT]
    return list(dict.fromkeys(d.primitive() for d in (*ordered, *others, Poly.of(x))))


def _curves(ctx: Context, p: Poly, each: int) -> Iterator[Curve]:
    """Every variable with its best divisor, then with its next best, up to `each` of them."""
    options = []
    for x in p.inputs:
        curved = len(p.inputs) == 1 or any(x in atom.inputs for atom in p.atoms if atom != x)
        if curved and not any(x in other.variables for other in p.inputs if other != x):
            signed = (d * sign for d in _divisors(ctx, p, x) if (sign := ctx.sign(d, strict=True)))
            options.append((x, islice(signed, each)))
    for _ in range(each):
        for x, divisors in options:
            if divisor := next(divisors, None):
                yield Curve(p, divisor, x)


def _zeros(p: Poly, x: Atom) -> Iterator[Term]:
    """Where p is 0, if it is linear in x or in one function of something linear in x."""
    moving = [atom for atom in p.atoms if x in atom.inputs]
    if len(moving) != 1 or len(p.coefficients(moving[0])) != 2:
        return
    value = p.zero_in(moving[0])
    if moving[0] == x:
        yield value
    elif moving[0].op in ("log", "exp", "sqrt") and not moving[0].arguments[0].below:
        inner = moving[0].arguments[0].above
        target = {"log": exp(value), "exp": log(value), "sqrt": value**2}[moving[0].op]
        if len(line := inner.coefficients(x)) == 2 and not any(x in c.inputs for c in line):
            yield (target - line[0].term) / line[1].term


class Anchor(NamedTuple):
    """A point at which the goal seems to hold."""

    loose: bool
    term: Term
    values: Floats


def _anchors(ctx: Context, curve: Curve, slope: Poly) -> list[Anchor]:
    """Bounds, turning points and simple values, those where the goal is tight first."""
    x = curve.x
    sources = [f for f, _ in factor(slope)[1]] + [f.poly for f in related(ctx, curve.poly)]
    sources += [a.arguments[0].above - (a.op == "log") for a in curve.poly.atoms if a.arguments]
    points = [zero for p in sources if x in p.inputs for zero in _zeros(p, x)]
    points += [ZERO, ONE, *(y.term for y in curve.poly.inputs if y != x)]
    lowest = ctx.samples.term(x.term)[ctx.samples.tightest(curve.poly)[0]]
    guessed = _rational(Fraction(lowest).limit_denominator(6)) if abs(lowest) < 16 else ZERO
    found: dict[bytes, Anchor] = {}
    for point in dict.fromkeys([*points, guessed]):
        where = ctx.samples.term(point)
        key = np.clip(where, -1e30, 1e30).astype(np.float32).tobytes()
        if key not in found and np.isfinite(where).mean() > 0.9:
            value, error = curve.at(ctx.samples, where)
            holds, loose = not (value < -error).any(), bool((value > error).any())
            if holds and np.isfinite(value).mean() > 0.7 and (point in points or not loose):
                found[key] = Anchor(loose, point, where)
    return sorted(found.values(), key=lambda anchor: anchor.loose)


def _rational(x: Fraction) -> Term:
    return number(fmpq(x.numerator, x.denominator))


def _slope(ctx: Context, curve: Curve) -> Poly:
    """The numerator of the derivative, or 0 if there is none."""
    try:
        return ctx.ratio(derivative(curve.term, curve.x.term).slope).above
    except RuleError:
        return NIL


def _rises(ctx: Context, curve: Curve, start: Floats) -> bool:
    """Whether the curve seems never to fall on the way from `start` to any sample."""
    x = ctx.samples.term(curve.x.term)
    last, slack = curve.at(ctx.samples, start)
    for station in _STATIONS:
        value, error = curve.at(ctx.samples, start + station * (x - start))
        if (value < last - error - slack).any():
            return False
        last, slack = value, error
    return True


def _rank(p: Poly, x: Atom) -> tuple[int, int, int]:
    """About how many derivatives in x it takes to be left with plain algebra."""
    logs = sum(len(p.coefficients(atom)) - 1 for atom in _functions_of(x, p, "log"))
    exps = _functions_of(x, p, "exp")
    return logs, len(exps), len(p.coefficients(x)) if exps else 0


def monotone(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    turning = []
    for curve in _curves(ctx, goal.poly, goal.depth) if ctx.samples.count else ():
        if slope := _slope(ctx, curve):
            anchors = _anchors(ctx, curve, slope)
            rising = (a for a in anchors if _rises(ctx, curve, a.values))
            simpler = _rank(slope, curve.x) < _rank(goal.poly, curve.x) and ctx.level < _MAX_LEVEL
            for anchor in islice(rising, min(goal.depth - 1, _MAX_ANCHORS)):
                yield _from_anchor(ctx, goal, curve, anchor.term, goal.depth - (not simpler))
            if len(anchors) > 1 and ctx.samples.signs(slope).mixed:
                turning.append(slope)
    if goal.depth > 2 and len(goal.poly.inputs) > 1 and ctx.level < _MAX_LEVEL:
        for slope in turning[:2]:  # up from one end and down to the other
            yield ctx.split(slope.term, goal.claim, goal.depth - 1)


def _from_anchor(
    ctx: Context, goal: SignGoal, curve: Curve, anchor: Term, depth: int
) -> Proof | None:
    start = substitute(curve.term, {curve.x.term: anchor})
    base = goal.strict and ctx.prove(by.signed(start, True), goal.depth - 1)
    if not (base := base or ctx.prove(by.signed(start, False), goal.depth - 1)):
        return None
    strict = goal.strict and not by.is_strict(base.claim)

    def finish(side: Context) -> Proof | None:
        for direction in (1, -1):
            if rise := _rise(side, curve.term, curve.x.term, anchor, direction, strict, depth):
                proof = by.linear(by.signed(curve.term, goal.strict), base, rise)
                positive = side.need(by.signed(curve.divisor.term, True))
                product = by.multiply(proof, positive)
                return by.linear(goal.claim, product, divisors=[by.nonzero(positive)])
        return None

    ahead = ctx.ratio(curve.x.term - anchor).above
    if ctx.sign(ahead, strict):
        return finish(ctx)
    options = by.lemma("lt_trichotomy" if strict else "le_total", (curve.x.term, anchor))
    return ctx.cases(options, goal.claim, goal.depth, finish)


def arguments(statement: Term) -> tuple[Term, Term] | None:
    """x and y, if it says f(x) <= f(y) of one formula f that has a logarithm or an exponential."""
    if statement.op not in INEQUALITIES:
        return None
    high, low = sides(statement)
    above, below = {*unknowns(high)}, {*unknowns(low)}
    if len(above - below) != 1 or len(below - above) != 1:
        return None
    [y], [x] = above - below, below - above
    curved = any(t.op in ("log", "exp") and y in unknowns(t) for t in subterms(high))
    return (x, y) if curved and substitute(high, {y: x}) is low else None


def by_derivative(ctx: Context, statement: Term, x: Term, y: Term, depth: int) -> Proof | None:
    """f(x) <= f(y), by the sign of the derivative between its `arguments`."""
    f, strict = sides(statement)[0], by.is_strict(statement)
    for direction in (1, -1) if ctx.samples.count else ():
        with suppress(RuleError):  # there is no derivative
            if rise := _rise(ctx, f, y, x, direction, strict, depth):
                return by.linear(statement, rise)
    return None


def _rise(
    ctx: Context, curve: Term, x: Term, anchor: Term, direction: int, strict: bool, depth: int
) -> Proof | None:
    """curve(anchor) <= curve(x), where x lies in this direction from the anchor."""
    t = ctx.fresh()
    a, b = (anchor, x) if direction > 0 else (x, anchor)
    order = ctx.prove(apply("<" if strict else "<=", a, b))
    if not order:
        return None
    f = substitute(curve, {x: t})
    f = f if direction > 0 else -f
    slope, continuous, smooth = derivative(f, t)
    low, high = ctx.samples.term(a), ctx.samples.term(b)
    shares = np.resize([0.5, 0.03, 0.97, 0.21, 0.74, 0.001, 0.999], len(low))
    usable = np.isfinite(low + high)
    between = ctx.samples.moved(t, low + shares * (high - low))
    ends = ctx.given(apply("<=", a, t), apply("<=", t, b), samples=between.where(usable))
    proofs = [ends.prove(condition, max(depth, 2)) for condition in continuous]
    if not all(proofs):
        return None
    inside = ends
    if strict or smooth:
        inside = ends.given(
            apply("<", a, t), apply("<", t, b), samples=between.where(usable & (low < high))
        )
    for statement in reversed([by.signed(slope, strict), *smooth]):
        proofs.insert(0, inside.prove(statement, depth))
        if not proofs[0]:
            return None
    claim = apply(order.claim.op, substitute(f, {t: a}), substitute(f, {t: b}))
    return Proof("mean_value", claim, (order, *filter(None, proofs)), (f, t))


def _simple_between(low: float, high: float) -> Term:
    low, high = sorted((low, high))
    for bits in range(60):
        middle = Fraction((low + high) / 2).limit_denominator(2**bits)
        if abs(middle - Fraction((low + high) / 2)) <= (high - low) / 4:
            break
    return _rational(middle)


def _cut(ctx: Context, curve: Curve, slope: Poly) -> Term | None:
    """A point that cuts off a monotone piece where bisection cannot work."""
    x = ctx.samples.term(curve.x.term)
    order = np.argsort(x)
    change, error = (values[order] for values in ctx.samples.poly(slope))
    clear = np.abs(change) > error
    x, signs = x[order][clear], np.sign(change[clear])
    turns = np.flatnonzero(signs[1:] != signs[:-1])
    if not len(turns):
        return None
    low, high = literal_bounds(ctx, curve.x)
    for anchor in _anchors(ctx, curve, slope):
        at = float(anchor.values[0])
        if (
            anchor.loose
            or (low is not None and at < float(low))
            or (high is not None and at > float(high))
        ):
            continue
        # The nearest turn on either side, other than the one at the anchor itself.
        for beyond in (x[turns][x[turns] > at][:1], x[turns + 1][x[turns + 1] < at][-1:]):
            if len(beyond):
                return _simple_between(at, float(beyond[0]))
    first, last = float(x[turns[0]]), float(x[turns[-1] + 1])
    for end, turn, outward in ((high, last, 1), (low, first, -1)):
        if end is None:
            return _simple_between(turn, turn + outward * (1 + abs(turn)))
        value, error = curve.at(ctx.samples, np.full(len(order), float(end)))
        if not value[0] > error[0] and turn != float(end):
            return _simple_between(turn, float(end))
    return _simple_between(first, last) if len(turns) > 1 else None


def cut_range(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Cut the range of a lone variable into pieces that are monotone or have room to spare."""
    if len(goal.poly.inputs) > 1 or not ctx.samples.count or ctx.level > _MAX_LEVEL:
        return
    for curve in _curves(ctx, goal.poly, goal.depth - 1):
        if (slope := _slope(ctx, curve)) and (cut := _cut(ctx, curve, slope)):
            yield ctx.split(curve.x.term - cut, goal.claim, goal.depth)
