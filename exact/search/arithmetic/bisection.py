"""Methods that evaluate in balls: closed terms, and bisection over bounded ranges."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor, log10, sqrt

from flint import arb, fmpq

from exact.base import limits
from exact.kernel.calculus import Box, box_ball
from exact.kernel.certificate import Proof
from exact.numbers.balls import Program, ball_sign
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import SignGoal
from exact.search.arithmetic.polynomials import Atom, Poly
from exact.terms.term import FALSE, RELATIONS, Term, apply, number, unknowns

_BITS = 64
_MAX_UNKNOWNS = 3
_MAX_CUTS = 48


def evaluate_closed(statement: Term, most: int = limits.EXTRA_BITS // 16) -> Proof | None:
    """A relation without unknowns, if a ball settles it."""
    program, bits = Program(statement.args[0] - statement.args[1]), _BITS
    while bits <= most:
        if (sign := ball_sign(program.ball(bits))) is not None:
            true = sign in RELATIONS[statement.op]
            return Proof("enclose", statement, (), (number(bits), FALSE)) if true else None
        bits *= 4
    return None


def closed(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    if goal.poly.atoms and not goal.poly.variables:
        yield evaluate_closed(goal.claim)


def rational_bounds(term: Term) -> Iterator[Proof | None]:
    """Bounds on a closed term to about twelve digits."""
    ball = Program(term).ball(2 * _BITS)
    if ball is not None and 1e-100 < abs(ball) < 1e100:
        step = fmpq(2) ** (floor(float(abs(ball).log()) * 1.4427) - 40)
        whole = (ball.mid().fmpq() / step).floor()
        yield evaluate_closed(apply(">", term, (whole - 1) * step), 4 * _BITS)
        yield evaluate_closed(apply("<", term, (whole + 2) * step), 4 * _BITS)


def literal_bounds(ctx: Context, x: Atom) -> tuple[fmpq | None, fmpq | None]:
    """The best constant bounds that the facts state for an atom."""
    lines = [p.coefficients(x) for p in ctx.facts if p.atoms == [x] and p.degree == 1]
    ends = [(-c.constant / a.constant, a.constant > 0) for c, a in lines]
    low, high = ([end for end, lower in ends if lower == side] for side in (True, False))
    return max(low, default=None), min(high, default=None)


def _range(ctx: Context, name: Term) -> list[Proof] | None:
    """low <= name and name <= high: the stated bounds, or else round numbers past the samples."""
    if name not in ctx.search.atoms or not ctx.samples.count:
        return None
    values, proofs = ctx.samples.term(name), []
    stated = literal_bounds(ctx, ctx.search.atoms[name])
    for end, seen, outward in zip(stated, (values.min(), values.max()), (floor, ceil), strict=True):
        unit = Fraction(10) ** floor(log10(abs(seen) or 1))
        guesses = [outward(Fraction(seen) / step) * step for step in (unit / 10, unit, 10 * unit)]
        near = [fmpq(g.numerator, g.denominator) for g in dict.fromkeys(guesses)]
        if end is not None:
            near = [c for c in near[:1] if (c > end if outward is floor else c < end)] + [end]
        claims = [apply("<=", *((c, name) if outward is floor else (name, c))) for c in near]
        depth = int(end is None and abs(seen) < 1e4)
        if not (proof := next(filter(None, (ctx.prove(claim, depth) for claim in claims)), None)):
            return None
        proofs.append(proof)
    return proofs


def _middle(low: fmpq, high: fmpq) -> fmpq:
    if 1e-300 < float(low) * 4 < float(high) < 1e300:
        return fmpq(2) ** round(log10(sqrt(float(low)) * sqrt(float(high))) * 3.3219)
    return (low + high) / 2


def bisect(ctx: Context, statement: Term, leaves: int) -> Proof | None:
    """An inequality over the box of its unknowns, cut into at most so many parts."""
    names, bounds = unknowns(statement), []
    if not 0 < len(names) <= _MAX_UNKNOWNS:
        return None
    for name in names:
        if not (ends := _range(ctx, name)):
            return None
        bounds += ends
    whole = [
        (a.claim.args[0].value, b.claim.args[1].value)
        for a, b in zip(bounds[::2], bounds[1::2], strict=True)
    ]
    program = Program(statement.args[0] - statement.args[1], names)
    allowed, direction = RELATIONS[statement.op], max(RELATIONS[statement.op], key=abs)

    def margin(ball: arb | None) -> float:
        return -1e300 if ball is None else direction * float(ball) - float(ball.rad())

    def halves(box: Box, i: int) -> list[tuple[Box, arb | None]]:
        cut = _middle(*box[i])
        parts = [[*box[:i], side, *box[i + 1 :]] for side in ((box[i][0], cut), (cut, box[i][1]))]
        return [(part, box_ball(program, part, _BITS)) for part in parts]

    cuts: list[Term] = []
    stack: list[tuple[Box, arb | None, int]] = [(whole, box_ball(program, whole, _BITS), 0)]
    while stack:
        box, ball, level = stack.pop()
        if ball_sign(ball) in allowed:
            cuts.append(FALSE)
            continue
        ctx.search.spend(len(names) / 8)
        if len(cuts) > 2 * leaves or level > _MAX_CUTS or ball_sign(ball) == -direction:
            return None
        options = [halves(box, i) for i in range(len(names))]
        gains = [sum(margin(ball) for _, ball in option) for option in options]
        # Now and then each unknown gets its turn, in case no single cut gains anything.
        i = gains.index(max(gains)) if level % 4 != 3 else level // 4 % len(names)
        cuts.append(apply("<=", names[i], options[i][0][0][i][1]))
        stack += [(*half, level + 1) for half in reversed(options[i])]
    return Proof("enclose", statement, tuple(bounds), (number(_BITS), *cuts))


def over_box(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    if has_margin(ctx, goal.poly):
        yield bisect(ctx, goal.claim, 4 ** min(goal.depth + 1, 6))


def has_margin(ctx: Context, p: Poly) -> bool:
    value, error = ctx.samples.poly(p)
    return not (value <= error).any()
