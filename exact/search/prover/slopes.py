"""Methods that follow a goal along one variable, from a point where it is known to hold."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exact.kernel.calculus import derivative
from exact.kernel.certificate import Proof, RuleError
from exact.search.prover import inferences as by
from exact.search.prover.atoms import related
from exact.search.prover.boxes import literal_bounds
from exact.search.prover.context import Context, Goal
from exact.search.prover.normal import normal
from exact.search.prover.polynomials import UNIT, Atom, Poly, factor, monomial
from exact.search.prover.samples import Floats, Samples
from exact.terms.term import ONE, ZERO, Term, apply, exp, log, number, substitute, variable

_STATIONS = (0.02, 0.2, 0.5, 0.8, 0.98, 1.0)
_MAX_ANCHORS = 3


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
        with np.errstate(all="ignore"):
            return value / divisor, error / np.abs(divisor)


def _curves(ctx: Context, p: Poly) -> Iterator[Curve]:
    """Each variable, with the divisors that make a derivative lose a logarithm or exponential."""
    for isolating in (True, False):
        for x in p.variables:
            moving = [atom for atom in p.atoms if x in atom.variables and atom != x]
            if not moving and len(p.variables) > 1:
                continue
            divisors = [UNIT]
            if logs := [atom for atom in moving if atom.op == "log"]:
                leads = [p.coefficients(atom)[-1] for atom in reversed(logs)]
                divisors = [lead for lead in leads if x in lead.variables] or divisors
            exps = p.grouped(lambda atom, moving=moving: atom.op == "exp" and atom in moving)  # type: ignore[misc]
            if not isolating:
                others = [UNIT, *(monomial(m) for m in exps if m), Poly.of(x)]
                divisors = [d for d in others if d not in divisors]
            for divisor in dict.fromkeys(divisors):
                if sign := ctx.sign(divisor, strict=True):
                    yield Curve(p, divisor.primitive() * sign, x)


def _zeros(p: Poly, x: Atom) -> Iterator[Term]:
    """Where p is 0, if it is linear in x or in one function of something linear in x."""
    moving = [atom for atom in p.atoms if x in atom.variables]
    if len(moving) != 1 or len(p.coefficients(moving[0])) != 2:
        return
    rest, lead = p.coefficients(moving[0])
    value = (-rest).term / lead.term if lead.atoms else (rest * (-1 / lead.constant)).term
    if moving[0] == x:
        yield value
    elif moving[0].op in ("log", "exp", "sqrt") and not moving[0].arguments[0].below:
        inner = moving[0].arguments[0].above
        target = {"log": exp(value), "exp": log(value), "sqrt": value**2}[moving[0].op]
        if len(line := inner.coefficients(x)) == 2 and not any(x in c.variables for c in line):
            yield (target - line[0].term) / line[1].term


def _anchors(ctx: Context, curve: Curve, slope: Poly) -> list[tuple[Term, Floats]]:
    """Points at which the goal seems to hold, those where it is tight first."""
    x = curve.x
    sources = [f for f, _ in factor(slope)[1]] + [f.poly for f in related(ctx, curve.poly)]
    sources += [a.arguments[0].above - (a.op == "log") for a in curve.poly.atoms if a.arguments]
    points = [zero for p in sources if x in p.variables for zero in _zeros(p, x)]
    points += [ZERO, ONE, *(y.term for y in curve.poly.variables if y != x)]
    found: dict[bytes, tuple[bool, Term, Floats]] = {}
    for point in dict.fromkeys(points):
        where = ctx.samples.term(point)
        key = (
            where.astype(np.float32).tobytes() if (np.abs(where) < 1e30).all() else where.tobytes()
        )
        if key not in found and np.isfinite(where).all():
            value, error = curve.at(ctx.samples, where)
            if not (value < -error).any() and np.isfinite(value).mean() > 0.7:
                found[key] = bool((value > error).any()), point, where
    return [(point, where) for _, point, where in sorted(found.values(), key=lambda f: f[0])]


def _rises(ctx: Context, curve: Curve, start: Floats) -> np.ndarray:
    """For each sample, whether the curve seems never to fall on the way from `start` to it."""
    x = ctx.samples.term(curve.x.term)
    last, slack = curve.at(ctx.samples, start)
    rising = np.ones(len(x), dtype=bool)
    for station in _STATIONS:
        value, error = curve.at(ctx.samples, start + station * (x - start))
        with np.errstate(all="ignore"):
            rising &= ~(value < last - error - slack)
        last, slack = value, error
    return rising


def monotone(ctx: Context, goal: Goal) -> Iterator[Proof | None]:
    if not ctx.samples.count:
        return
    later = []
    for curve in _curves(ctx, goal.poly):
        try:
            slope = normal(ctx, derivative(curve.term, curve.x.term).slope).ratio.above
        except RuleError:
            continue
        anchors = _anchors(ctx, curve, slope) if slope else []
        usable = 0
        for anchor, where in anchors:
            if usable < _MAX_ANCHORS and _rises(ctx, curve, where).all():
                usable += 1
                yield _from_anchor(ctx, goal, curve, anchor)
        if ctx.samples.signs(slope).mixed and not usable:
            later.append((curve, slope, len(anchors)))
    for curve, slope, count in later[:2] if goal.depth > 1 else ():
        if len(goal.poly.variables) == 1:
            for cut in _cuts(ctx, curve, slope):
                yield ctx.split(curve.x.term - cut, goal.claim, goal.depth - 1)
        if count > 1:  # up from one end and down to the other
            yield ctx.split(slope.term, goal.claim, goal.depth - 1)


def _from_anchor(ctx: Context, goal: Goal, curve: Curve, anchor: Term) -> Proof | None:
    start = substitute(curve.term, {curve.x.term: anchor})
    base = goal.strict and ctx.prove(by.signed(start, True), goal.depth - 1)
    if not (base := base or ctx.prove(by.signed(start, False), goal.depth - 1)):
        return None
    strict = goal.strict and not by.is_strict(base.claim)

    def finish(side: Context) -> Proof | None:
        for direction in (1, -1):
            if rise := _rise(side, curve, anchor, direction, strict, goal.depth - 1):
                proof = by.linear(by.signed(curve.term, goal.strict), base, rise)
                positive = side.need(by.signed(curve.divisor.term, True))
                product = by.multiply(proof, positive)
                return by.linear(goal.claim, product, divisors=[by.nonzero(positive)])
        return None

    ahead = normal(ctx, curve.x.term - anchor).ratio.above
    if ctx.sign(ahead, strict):
        return finish(ctx)
    options = by.lemma("lt_trichotomy" if strict else "le_total", (curve.x.term, anchor))
    return ctx.cases(options, goal.claim, goal.depth, finish)


def _rise(
    ctx: Context, curve: Curve, anchor: Term, direction: int, strict: bool, depth: int
) -> Proof | None:
    """curve(anchor) <= curve(x), where x lies in this direction from the anchor."""
    x, t = curve.x.term, ctx.fresh()
    a, b = (anchor, x)[::direction]
    order = ctx.prove(apply("<" if strict else "<=", a, b))
    if not order:
        return None
    f = substitute(curve.term, {x: t})
    f = f if direction > 0 else -f
    slope, continuous, smooth = derivative(f, t)
    low, high = ctx.samples.term(a), ctx.samples.term(b)
    shares = np.resize([0.5, 0.03, 0.97, 0.21, 0.74, 0.001, 0.999], len(low))
    between = ctx.samples.moved(t, low + shares * (high - low))
    ends = ctx.given(apply("<=", a, t), apply("<=", t, b), samples=between)
    proofs = [ends.prove(condition, max(depth, 2)) for condition in continuous]
    if not all(proofs):
        return None
    inside = ends
    if strict or smooth:
        inside = ends.given(apply("<", a, t), apply("<", t, b), samples=between.where(low < high))
    for statement in reversed([by.signed(slope, strict), *smooth]):
        proofs.insert(0, inside.prove(statement, depth))
        if not proofs[0]:
            return None
    claim = apply(order.claim.op, substitute(f, {t: a}), substitute(f, {t: b}))
    return Proof("mean_value", claim, (order, *filter(None, proofs)), (f, t))


def _simple_between(low: float, high: float) -> Term:
    for bits in range(60):
        middle = Fraction((low + high) / 2).limit_denominator(2**bits)
        if abs(middle - Fraction((low + high) / 2)) <= (high - low) / 4:
            break
    return number(fmpq(middle.numerator, middle.denominator))


def _cuts(ctx: Context, curve: Curve, slope: Poly) -> Iterator[Term]:
    """Points that cut off a monotone piece at an end where bisection cannot work."""
    x = ctx.samples.term(curve.x.term)
    order = np.argsort(x)
    change, error = (values[order] for values in ctx.samples.poly(slope))
    clear = np.abs(change) > error
    x, signs = x[order][clear], np.sign(change[clear])
    turns = np.flatnonzero(signs[1:] != signs[:-1])
    if not len(turns):
        return
    first, last = float(x[turns[0]]), float(x[turns[-1] + 1])
    low, high = literal_bounds(ctx, curve.x)
    if high is None:
        yield _simple_between(last, last + 1 + abs(last))
    elif low is None:
        yield _simple_between(first - 1 - abs(first), first)
    else:
        values, errors = curve.at(ctx.samples, np.resize([float(low), float(high)], len(order)))
        loose = values > errors
        if not loose[0] and float(low) < first:
            yield _simple_between(float(low), first)
        elif not loose[1] and last < float(high):
            yield _simple_between(last, float(high))
    if len(turns) > 1:
        yield _simple_between(float(x[turns[0] + 1]), float(x[turns[1]]))


def change_variable(ctx: Context, goal: Goal) -> Iterator[Proof | None]:
    """Put x = 1/y, which turns a limit at infinity into a value at 0."""
    p = goal.poly
    if not any(atom.op in ("log", "exp") for atom in p.atoms):
        return
    for x in p.variables:
        y = variable(f"1/{x.term}")
        if x.term.sort != "real" or "/" in str(x.term) or "#" in str(x.term):
            continue
        if literal_bounds(ctx, x)[1] is None and ctx.side(Poly.of(x)):
            statements = apply(">", y, 0), apply("=", x.term, 1 / y)
            with np.errstate(all="ignore"):
                samples = ctx.samples.moved(y, 1 / ctx.samples.term(x.term))
            child = ctx.given(*statements, samples=samples)
            if proof := child.prove(goal.claim, goal.depth - 1):
                back = [ctx.need(substitute(s, {y: 1 / x.term})) for s in statements]
                yield Proof("instantiate", goal.claim, (proof, *back), (y, 1 / x.term))
