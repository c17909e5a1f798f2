"""The law by which each function simplifies, where the context shows the signs that it needs.

Logarithms and roots of products are split, powers become exponentials, exponentials of sums become
products, and `abs`, `min` and `max` take their branch.
"""

from collections.abc import Callable
from functools import reduce

from flint import fmpq, fmpz

from exact.kernel.algebra import MAX_POWER
from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.polynomials import (
    Poly,
    Powers,
    Ratio,
    expand,
    factor,
    monomial,
    ordered,
)
from exact.search.retrieval import rows_on
from exact.terms.binders import replaced
from exact.terms.term import ONE, ZERO, Term, apply, exp, log, number, sqrt

EXPANDED = 12
"""The highest power of a sum that is multiplied out where logarithms could be used."""


def oriented(ctx: Context, p: Poly, strict: bool = True) -> tuple[fmpq, Powers, Powers]:
    """p as a constant, factors that are shown positive (or not negative), and the other factors."""
    constant, powers = factor(p)
    known, unknown = [], []
    for f, e in powers:
        if sign := ctx.sign(f, strict):
            known.append((f * sign, e))
            constant *= sign**e
        else:
            unknown.append((f, e))
    return constant, ordered(known), tuple(unknown)


# A step gives an equation that leads on from a term with canonical arguments. Otherwise the term is
# an atom, and the step gives the polynomials whose sign is undecided.
_Step = Proof | list[tuple[Poly, bool]] | None


def _undecided(powers: Powers) -> list[tuple[Poly, bool]]:
    return [(f, True) for f, _ in powers]


def _quotient(ctx: Context, term: Term, x: Ratio, y: Ratio) -> _Step:
    return _undecided(oriented(ctx, y.above)[2]) if y.above else None


def _abs(ctx: Context, term: Term, x: Ratio) -> _Step:
    if sign := ctx.sign(x.above, strict=False):
        return ctx.lemma("abs_of_nonneg" if sign > 0 else "abs_of_nonpos", x.term)
    return [(x.above, False)]


def _extreme(ctx: Context, term: Term, x: Ratio, y: Ratio) -> _Step:
    difference = ctx.ratio(x.term - y.term).above
    if sign := ctx.sign(difference, strict=False):
        branch = "left" if (sign > 0) == (term.op == "max") else "right"
        return ctx.lemma(f"{term.op}_eq_{branch}", *term.args)
    return [(difference, False)]


def _floor(ctx: Context, term: Term, x: Ratio) -> _Step:
    if x.term.sort == "int":
        return ctx.lemma("floor_eq", x.term, x.term)
    if (whole := ctx.only_value(term)) is not None:
        return ctx.lemma("floor_eq", x.term, whole)
    return None


def _primes(c: fmpq) -> list[tuple[Poly, int]]:
    def split(whole: fmpz) -> list[tuple[fmpz, int]]:
        return whole.factor_smooth(12) if whole.bit_length() < 2000 else _twos_and_rest(whole)

    return [(Poly.of(int(p)), s * e) for s, n in ((1, c.p), (-1, c.q)) for p, e in split(n)]


def _twos_and_rest(whole: fmpz) -> list[tuple[fmpz, int]]:
    twos = (whole & -whole).bit_length() - 1
    return [(p, e) for p, e in ((fmpz(2), twos), (whole >> twos, 1)) if e and p != 1]


def _pieces(ctx: Context, x: Ratio, strict: bool) -> tuple[list[tuple[Poly, int]], Powers]:
    """x as powers of polynomials, which are not negative if x is not, and the undecided factors."""
    constant, known, unknown = oriented(ctx, x.above, strict)
    pieces = [*_primes(abs(constant)), *known, *((f, -e) for f, e in x.below)]
    if unknown or constant < 0:
        pieces.append((expand(unknown) * (1 if constant > 0 else -1), 1))
    return pieces, unknown if sum(e for _, e in unknown) > 1 else ()


def _log(ctx: Context, term: Term, x: Ratio) -> _Step:
    if x.term is ONE:
        return ctx.lemma("log_one")
    if x.term.op in ("exp", "sqrt"):
        return ctx.lemma(f"log_{x.term.op}", x.term.args[0])
    if not x.above:
        return None
    pieces, undecided = _pieces(ctx, x, strict=True)
    usable = all(ctx.side(f) and (abs(e) <= MAX_POWER or not f.atoms) for f, e in pieces)
    if pieces == [(x.above, 1)] or not usable:
        return _undecided(undecided)
    steps, divisors = [], [ctx.divisor(x.below)] if x.below else []
    product: Proof | None = None
    total = ZERO
    for f, e in pieces:
        positive = ctx.need(by.signed(f.term, True))
        divisors.append(by.nonzero(positive))
        total = e * log(f.term) if total is ZERO else total + e * log(f.term)
        if e != 1:
            steps.append(by.lemma("log_pow", (f.term, number(e)), positive))
            positive = by.lemma("pow_pos", (f.term, number(e)), positive)
        if product:
            factors = product.claim.args[0], positive.claim.args[0]
            steps.append(by.lemma("log_mul", factors, product, positive))
        product = by.multiply(product, positive) if product else positive
    same = by.linear(
        apply("=", x.term, product.claim.args[0] if product else ONE), divisors=divisors
    )
    return by.linear(apply("=", term, total), by.rewrite(term, [same]), *steps)


def _sqrt(ctx: Context, term: Term, x: Ratio) -> _Step:
    if not x.above:
        return ctx.lemma("sqrt_eq_of_sq_eq", x.term, ZERO)
    pieces, undecided = _pieces(ctx, x, strict=False)
    if undecided and all(e % 2 == 0 for _, e in undecided):
        pieces[-1:] = undecided
    elif pieces == [(x.above, 1)] and x.term.op != "exp":
        return _undecided(undecided)
    roots = []
    for f, e in pieces:
        if (f, e) in undecided:
            roots.append(apply("abs", f.term) ** (e // 2))
        elif f.term.op == "exp":
            roots.append(exp(f.term.args[0] * fmpq(e, 2)))
        elif ctx.side(f, strict=False):
            roots.append(f.term ** (e // 2) * sqrt(f.term) if e % 2 else f.term ** (e // 2))
        else:
            return _undecided(undecided)
    return ctx.lemma("sqrt_eq_of_sq_eq", x.term, reduce(Term.__mul__, roots or [ONE]))


def _exp(ctx: Context, term: Term, x: Ratio) -> _Step:
    parts = [x] if x.above else []
    if all(len(f) == 1 for f, _ in x.below):
        parts = [Ratio(monomial(m) * c, x.below).lowest() for m, c in sorted(x.above.terms.items())]
    factors = []
    for part in parts:
        c = part.above.content * (1 if part.above.lead() > 0 else -1)
        unit = part.scaled(1 / c)
        base = unit.term.args[0] if unit.term.op == "log" else None
        is_root = base and c.q <= 8 and abs(c) <= EXPANDED and ctx.prove(by.signed(base, True))
        step = ctx.search.exponent_step(unit.term, fmpq(1, c.q) if is_root else abs(c))
        if base and is_root and (c.q == 1 or step.q == 2):
            factors.append((base if c.q == 1 else sqrt(base)) ** int(c.p))
        else:
            factors.append(exp(unit.scaled(step).term) ** int((c / step).p))
    if factors == [term**1]:
        return None
    return ctx.lemma("exp_eq_of_log_eq", x.term, reduce(Term.__mul__, factors or [ONE]))


def _power(ctx: Context, term: Term, x: Ratio, y: Ratio) -> _Step:
    base, exponent = term.args
    if exponent is ZERO:
        return ctx.lemma("pow_zero", base, exponent)
    if not x.above:
        return ctx.lemma("zero_pow", base, exponent) or [(y.above, True)]
    sign = ctx.sign(x.above, strict=True)
    if sign > 0:
        return ctx.lemma("pow_eq_exp", base, exponent)
    if sign < 0 and exponent.sort == "int":
        parity = ctx.ratio(exponent - 2 * apply("floor", exponent / 2)).above
        even = ctx.lemma("pow_even", base, exponent)
        return even or ctx.lemma("pow_odd", base, exponent) or [(parity, True)]
    return ctx.lemma("zero_pow", base, exponent) or [(x.above, True)]


def by_definition(ctx: Context, term: Term, *args: Ratio) -> _Step:
    """For any other function: a row that gives its value, or the signs that would choose one."""
    undecided = []
    for rule in rows_on(term.op):
        if rule.conclusion.op == "=" and rule.conclusion.args[0].op == term.op:
            if proof := ctx.apply(rule, term):
                return proof
            values = dict(zip(rule.parameters, term.args, strict=True))
            cases = (replaced(premise, values) for premise in rule.premises if premise.op == "=")
            undecided += [(ctx.ratio(by.gap(case)).above, True) for case in cases]
    return undecided


STEPS: dict[str, Callable[..., _Step]] = {
    "/": _quotient,
    "^": _power,
    "abs": _abs,
    "min": _extreme,
    "max": _extreme,
    "floor": _floor,
    "log": _log,
    "sqrt": _sqrt,
    "exp": _exp,
}
