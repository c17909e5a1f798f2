"""Brings a term to a quotient of polynomials in canonical atoms, with a proof that they are equal.

Logarithms and roots of products are split, powers become exponentials, exponentials of sums become
products, and `abs`, `min` and `max` take their branch, each where the context shows the signs that
this needs. Where it does not, the atom records which signs are undecided.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq, fmpz

from exact.kernel.algebra import MAX_POWER, is_arithmetic
from exact.kernel.certificate import Proof
from exact.search.prover import inferences as by
from exact.search.prover.polynomials import (
    NIL,
    UNIT,
    Atom,
    Poly,
    Powers,
    Ratio,
    divide,
    expand,
    factor,
    monomial,
    ordered,
)
from exact.terms.term import ONE, ZERO, Term, apply, exp, log, number, rebuild, sqrt

if TYPE_CHECKING:
    from exact.search.prover.context import Context

_EXPANDED = 12
"""The highest power of a sum that is multiplied out where logarithms could be used."""


class Form(NamedTuple):
    ratio: Ratio
    proof: Proof
    """That the term equals `ratio.term`."""


def normal(ctx: Context, term: Term) -> Form:
    if term not in ctx.forms:
        form = _arithmetic(ctx, term) if _opens(ctx, term) else _application(ctx, term)
        ctx.forms[term] = form
        if (canonical := form.proof.claim.args[1]) not in ctx.forms:
            ctx.forms[canonical] = Form(form.ratio, by.reflexive(canonical))
    return ctx.forms[term]


def equal(ctx: Context, x: Term, y: Term) -> Proof | None:
    """x = y, if they have one normal form."""
    form = normal(ctx, x - y)
    return None if form.ratio.above else by.linear(apply("=", x, y), form.proof)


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


def _inverse(ctx: Context, x: Ratio) -> Ratio | None:
    if not x.above:
        return None
    constant, known, unknown = oriented(ctx, x.above)
    return None if unknown else Ratio(expand(x.below) * (1 / constant), known)


def _divisor(term: Term) -> Term | None:
    if term.op == "/" and term.args[1].op != "num":
        return term.args[1]
    if term.op == "^" and term.args[1].op == "num" and term.args[1].value < 0:
        return None if term.args[0].op == "num" else term.args[0]
    return None


def _opens(ctx: Context, term: Term) -> bool:
    divisor = _divisor(term)
    if not is_arithmetic(term, [divisor] if divisor else []):
        return False
    if term.op == "^" and term.args[0].op != "num" and abs(term.args[1].value) > _EXPANDED:
        base = normal(ctx, term.args[0]).ratio.above
        if len(base) > 1 and ctx.sign(base, strict=False) == 1:
            return False
    return divisor is None or _inverse(ctx, normal(ctx, divisor).ratio) is not None


def _arithmetic(ctx: Context, term: Term) -> Form:
    leaves: dict[Term, Form] = {}
    divisors: list[Proof] = []
    values: dict[Term, Ratio] = {}

    def leaf(node: Term) -> Ratio:
        leaves[node] = normal(ctx, node)
        return leaves[node].ratio

    def inverse(node: Term) -> Ratio:
        if node.op == "num":
            return Ratio(Poly.of(1 / node.value))
        divisors.append(ctx.need(apply("!=", leaf(node).term, 0)))
        return _inverse(ctx, leaf(node)) or Ratio(NIL)

    def value(node: Term) -> Ratio:
        if node not in values:
            values[node] = compute(node) if node is term or _opens(ctx, node) else leaf(node)
        return values[node]

    def compute(node: Term) -> Ratio:
        match node:
            case Term("+", (x, y)):
                return value(x).plus(value(y))
            case Term("-", (x, y)):
                return value(x).plus(value(y).scaled(-1))
            case Term("neg", (x,)):
                return value(x).scaled(-1)
            case Term("*", (x, y)):
                return value(x).times(value(y))
            case Term("/", (x, y)):
                return value(x).times(inverse(y))
            case Term("^", (Term("num") as x, n)):
                return Ratio(Poly.of(x.value ** int(n.value)))
            case Term("^", (x, n)):
                base = inverse(x) if n.value < 0 else value(x)
                return reduce(Ratio.times, [base] * abs(int(n.value)), Ratio(UNIT))
        return Ratio(Poly.of(node.value))

    raw = value(term)
    ratio, relations = _without_powers_of_roots(ctx, raw)
    ratios = [ratio, *(form.ratio for form in leaves.values()), *(r for r, _ in relations)]
    divisors += [ctx.divisor(r.below) for r in ratios if r.below]
    added: list[Proof | tuple[Term, Proof]] = [(r.term, proof) for r, proof in relations]
    if any(form.proof.claim.args[1] is not node for node, form in leaves.items()):
        # A leaf that stays is listed too, so that nothing inside it is rewritten.
        added.append(by.rewrite(term, [form.proof for form in leaves.values()]))
    return Form(ratio, by.linear(apply("=", term, ratio.term), *added, divisors=divisors))


def _root(ctx: Context, atom: Atom | None) -> tuple[int, Poly, Proof] | None:
    """If the atom is a root: its degree q, what is under it, and that atom^q equals that."""
    if not atom or atom.op not in ("sqrt", "exp") or atom.arguments[0].below:
        return None
    x = atom.arguments[0].above
    if atom not in ctx.roots and atom.op == "sqrt" and ctx.side(x, strict=False):
        ctx.roots[atom] = 2, x, ctx.fact("sq_sqrt", x.term)
    logarithm = x.primitive().atom
    if atom not in ctx.roots and atom.op == "exp" and logarithm and logarithm.op == "log":
        under, degree = logarithm.arguments[0], int(x.content.q)
        small = x.content.p == 1 < degree <= _EXPANDED and not under.below
        if small and (positive := ctx.side(under.above)):
            ctx.roots[atom] = degree, under.above, _power_of_root(atom.term, degree, positive)
    return ctx.roots.get(atom)


def _power_of_root(root: Term, degree: int, positive: Proof) -> Proof:
    """exp(log(f)/q)^q = f, from f > 0: each side is exp(log(f))."""
    f, power = positive.claim.args[0], root**degree
    terms, root_positive = (root, number(degree)), by.lemma("exp_pos", root.args)
    steps = (
        by.lemma("log_pow", terms, root_positive),
        (fmpq(degree), by.lemma("log_exp", root.args)),
    )
    logs = by.linear(apply("=", log(power), log(f)), *steps)
    left = by.lemma(
        "exp_eq_of_log_eq", (log(f), power), by.lemma("pow_pos", terms, root_positive), logs
    )
    right = by.lemma("exp_eq_of_log_eq", (log(f), f), positive, by.reflexive(log(f)))
    return by.linear(apply("=", power, f), by.reverse(left), right)


def reduce_roots(ctx: Context, p: Poly) -> tuple[Poly, list[tuple[Poly, Proof]]]:
    """p with sqrt(f)^2 replaced by f, and the multiples of such equations that were taken off."""
    taken = []
    while high := [
        (a, r) for m in p.terms for a, e in m if e > 1 and (r := _root(ctx, a)) and e >= r[0]
    ]:
        atom, (degree, under, equation) = max(high, key=lambda pair: pair[0])
        _, quotient, p = divide(p, Poly.of(atom) ** degree - under, atom)
        taken.append((quotient, equation))
    return p, taken


def _without_powers_of_roots(ctx: Context, raw: Ratio) -> tuple[Ratio, list[tuple[Ratio, Proof]]]:
    if not any(_root(ctx, atom) for atom in raw.atoms()):
        return raw.lowest(), []
    result = Ratio(raw.above)
    for f, e in raw.below:
        if (root := _root(ctx, f.atom)) and (inverse := _inverse(ctx, Ratio(root[1]))):
            whole, rest = divmod(-e, root[0])
            result = reduce(Ratio.times, [inverse] * -whole, result.times(Ratio(f**rest)))
        else:
            result = result.times(Ratio(UNIT, ((f, e),)))
    result = Ratio(reduce_roots(ctx, result.above)[0], result.below).lowest()
    change = raw.plus(result.scaled(-1))
    return result, [(Ratio(q, change.below), p) for q, p in reduce_roots(ctx, change.above)[1]]


def _application(ctx: Context, term: Term) -> Form:
    if term in ctx.solved:
        return _then(ctx, ctx.solved[term])
    forms = [] if term.op == "at" else [normal(ctx, arg) for arg in term.args]
    ratios = [form.ratio for form in forms]
    if forms and rebuild(term, [ratio.term for ratio in ratios]) is not term:
        return _then(ctx, by.rewrite(term, [form.proof for form in forms]))
    step = _STEPS[term.op](ctx, term, *ratios) if term.op in _STEPS else []
    if isinstance(step, Proof):
        return _then(ctx, step)
    if term not in ctx.search.atoms:
        ctx.search.atoms[term] = Atom(term, ratios, step or [])
    return Form(Ratio(Poly.of(ctx.search.atoms[term])), by.reflexive(term))


def _then(ctx: Context, step: Proof) -> Form:
    form = normal(ctx, step.claim.args[1])
    return Form(form.ratio, by.transitive(step, form.proof))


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
    difference = normal(ctx, x.term - y.term).ratio.above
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
        is_root = base and c.q <= 8 and abs(c) <= _EXPANDED and ctx.prove(by.signed(base, True))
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
        return ctx.lemma("pow_even", base, exponent) or ctx.lemma("pow_odd", base, exponent)
    return ctx.lemma("zero_pow", base, exponent) or [(x.above, True)]


_STEPS: dict[str, Callable[..., _Step]] = {
    "/": _quotient,
    "^": _power,
    "abs": _abs,
    "min": _extreme,
    "max": _extreme,
    "floor": _floor,
    "ceil": lambda ctx, term, x: ctx.lemma("ceil_eq_neg_floor_neg", x.term),
    "log2": lambda ctx, term, x: ctx.lemma("log2_eq_log_div", x.term),
    "log": _log,
    "sqrt": _sqrt,
    "exp": _exp,
}
