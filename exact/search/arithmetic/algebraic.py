"""Methods that treat atoms as unknowns: factoring, squaring out roots, and division by a fact."""

from collections.abc import Iterator
from functools import reduce

from flint import fmpq

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.atoms import related
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import Bound, Equivalent, SignGoal
from exact.search.arithmetic.polynomials import Atom, Poly, Powers, divide, expand, factor

_MAX_DIVISIONS = 6


def factors(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    p, _, depth = goal
    if not p:
        return
    constant, powers = factor(p)
    if sum(e for _, e in powers) < 2:
        return
    yield from _each_factor(ctx, goal, constant, powers)
    if depth > 2 and ctx.samples.count and not any(ctx.samples.signs(f).mixed for f, _ in powers):
        raise Equivalent


def _each_factor(
    ctx: Context, goal: SignGoal, constant: fmpq, powers: Powers
) -> Iterator[Proof | None]:
    _, strict, depth = goal
    proofs, rest = [], []
    for f, e in powers:
        if e % 2 == 0 and not strict:
            proofs.append(by.lemma("sq_nonneg", ((f ** (e // 2)).term,)))
            continue
        for sign in (1, -1):
            if proof := ctx.goal(f * sign, strict, depth if ctx.samples.count else 0):
                proofs += [proof] * e
                constant *= sign**e
                break
        else:
            rest.append((f, e))
    left = expand(rest) * constant
    if len(rest) < len(powers) and (last := ctx.goal(left, strict, depth)):
        yield by.linear(goal.claim, reduce(by.multiply, [*proofs, last]))
    if depth and (not rest or len(rest) > 1 or rest[0][1] > 1 or not ctx.samples.allow(left)):
        # The factors change sign together, or one of them is 0 where another has the wrong sign.
        for f, _ in sorted(powers, key=lambda power: len(power[0])):
            signs = ctx.samples.signs(f)
            if signs.mixed or signs.zero or (f, 2) in rest:
                yield ctx.split(f.term, goal.claim, depth, zero=strict or not signs.mixed)
                return


def roots(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Move a root to one side and compare the squares."""
    p, strict, depth = goal
    found = [atom for atom in p.atoms if atom.op == "sqrt"]
    if not found:
        return
    if any(len(p.coefficients(root)) > 2 for root in found):
        if ctx.ratio(p.term).above != p:
            yield ctx.prove(goal.claim, depth)
        return
    name = "lt_of_sq_lt_sq" if strict else "le_of_sq_le_sq"
    root = max(found, key=lambda a: (bool(a.variables), len(a.arguments[0].above), a.term.size, a))
    free, coefficient = p.coefficients(root)
    rooted = coefficient * Poly.of(root)
    for larger in dict.fromkeys([rooted, free, p.halves()[0]]):
        smaller = larger - p
        if larger and smaller and (larger in (rooted, free) or len(found) > 1):
            proof = ctx.lemma(name, smaller.term, larger.term, depth=depth - 1)
            yield proof and by.linear(goal.claim, proof)
    for strict_part, other in ((free, rooted), (rooted, free)):
        if ctx.samples.allow(strict_part, strict) and ctx.samples.allow(other):
            first = ctx.goal(strict_part, strict, depth - 1)
            second = first and ctx.goal(other, False, depth - 1)
            yield first and second and by.linear(goal.claim, first, second)
    for part in (free, coefficient):
        if ctx.samples.signs(part).mixed:
            yield ctx.split(part.term, goal.claim, depth, zero=strict)
            return


def _divisions(ctx: Context, p: Poly) -> Iterator[tuple[Bound, Atom, Poly, Poly, Poly]]:
    """Each fact g with an atom x and a*p = q*g + r, where r has a lower degree in x."""
    curved = any(atom.op in ("log", "exp") and atom.variables for atom in p.atoms)
    curved = curved and len(p.variables) == 1
    for fact in related(ctx, p):
        g = fact.poly
        for x in g.atoms:
            if x not in p.atoms or (curved and not x.variables):
                continue
            leading = g.coefficients(x)
            if len(leading) > len(p.coefficients(x)):
                continue
            steps, q, r = divide(p, g, x)
            a = leading[-1] ** steps
            if not ctx.samples.allow(a):
                a, q, r = -a, -q, -r
            if ctx.samples.allow(r) and ctx.samples.allow(a, strict=True):
                yield fact, x, a, q, r


def bounds(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Move an atom to a bound that a fact gives it."""
    p, strict, depth = goal
    if not ctx.samples.count:
        return

    def size(q: Poly) -> int:
        return len(q) + 3 * len(q.atoms) + sum(3 for atom in q.atoms if atom.arguments)

    options = sorted(_divisions(ctx, p), key=lambda option: size(option[3]) + size(option[4]))
    direct = [option for option in options if ctx.samples.allow(option[3])]
    for fact, _, a, q, r in direct[:_MAX_DIVISIONS]:
        by_product = strict and fact.op == ">" and ctx.samples.allow(q, strict=True)
        for strict_rest in (False, True) if by_product else (strict,):
            if strict_rest and not ctx.samples.allow(r, strict=True):
                continue
            positive = ctx.goal(a, True, depth - 1)
            quotient = positive and ctx.goal(q, strict and not strict_rest, depth - 1)
            rest = quotient and ctx.goal(r, strict_rest, depth - 1)
            if positive and quotient and rest:
                total = by.linear(
                    by.signed(a.term * p.term, strict), by.multiply(quotient, fact.proof), rest
                )
                yield by.divide_out(goal.claim, total, positive)
    if depth > 2:
        # Linear in an atom with a coefficient of either sign: each sign leads to another bound.
        for _, x, _, q, _ in options:
            bounded = sum(option[1] == x for option in options) > 1
            if bounded and len(p.coefficients(x)) == 2 and ctx.samples.signs(q).mixed:
                yield ctx.split(q.term, goal.claim, depth - 1)
                return


def shifted(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Expand in powers of the distances to linear bounds, such that no coefficient is negative."""
    if goal.poly.degree > 1 and ctx.samples.count:
        lines = [f for f in related(ctx, goal.poly) if f.poly.degree == 1 and len(f.poly) <= 3]
        # A bound that is nearer to the samples leaves more of the goal to the coefficients.
        lines.sort(key=lambda f: ctx.samples.poly(f.poly * (1 / abs(f.poly.lead())))[0].sum())
        yield _shifted(ctx, goal.poly, goal.strict, lines)


def _shifted(ctx: Context, p: Poly, strict: bool, lines: list[Bound]) -> Proof | None:
    if proof := ctx.goal(p, strict, 0):
        return proof
    for line in lines if p.degree > 1 else ():
        for x in line.poly.atoms if set(line.poly.atoms) <= set(p.atoms) else ():
            ctx.search.spend(len(p) / 20)
            _, q, r = divide(p, line.poly, x)
            by_rest = strict and (line.op != ">" or ctx.samples.allow(r, strict=True))
            if ctx.samples.allow(q, strict and not by_rest) and ctx.samples.allow(r, by_rest):
                quotient = _shifted(ctx, q, strict and not by_rest, lines)
                if not (quotient and (rest := _shifted(ctx, r, by_rest, lines))):
                    return None
                return by.linear(by.signed(p.term, strict), by.multiply(quotient, line.proof), rest)
    return None


def complete_square(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """4a*(a*x^2 + b*x + c) = (2a*x + b)^2 + (4ac - b^2), where x is an atom or a power of one."""
    p, strict, depth = goal
    for atom in p.atoms:
        coefficients = p.coefficients(atom)
        half, odd = divmod(len(coefficients) - 1, 2)
        if odd or not atom.variables:
            continue
        a, x = coefficients[-1], Poly.of(atom)
        if sum(map(bool, coefficients)) <= 3 and (half == 1 or not any(coefficients[1:half])):
            base = a * x**half * 2 + coefficients[half]
        elif not a.atoms:
            base = a * x**half * 2 + coefficients[-2] * x ** (half - 1)
        else:
            continue
        rest = p * a * 4 - base * base
        if ctx.samples.allow(a) and ctx.samples.allow(rest, strict):
            positive = ctx.goal(a * 4, True, depth - 1)
            simpler = half == 1 and not a.atoms
            if positive and (remainder := ctx.goal(rest, strict, depth - (not simpler))):
                multiple = by.signed((a * 4).term * p.term, strict)
                square = by.lemma("sq_nonneg", (base.term,))
                yield by.divide_out(goal.claim, by.linear(multiple, square, remainder), positive)
            elif depth > 1 and not positive and ctx.samples.signs(a).zero:
                yield ctx.split(a.term, goal.claim, depth, zero=True)


def whole_numbers(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """A whole number above -1 is not negative."""
    p, strict, depth = goal
    if p.term.sort != "int" or not p.atoms:
        return
    scale, moving, limit = p.threshold()
    below = limit.floor() if strict else limit.ceil() - 1
    loose = moving - int(below)
    if (loose, True) != (p, strict) and (proof := ctx.goal(loose, True, depth - 1)):
        yield by.linear(goal.claim, (scale, by.next_whole(below, moving.term, proof)))
