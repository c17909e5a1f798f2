"""Brings a term to a quotient of polynomials in canonical atoms, and proves the two equal."""

from functools import reduce

from flint import fmpq

from exact.kernel.algebra import is_arithmetic
from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import NormalForm
from exact.search.arithmetic.laws import EXPANDED, STEPS, by_definition, oriented
from exact.search.arithmetic.polynomials import (
    NIL,
    UNIT,
    Atom,
    Poly,
    Ratio,
    divide,
    expand,
)
from exact.terms.term import Term, apply, log, number, rebuild


def normal(ctx: Context, term: Term) -> NormalForm:
    if term not in ctx.forms:
        form = _arithmetic(ctx, term) if _opens(ctx, term) else _application(ctx, term)
        ctx.forms[term] = form
        if (canonical := form.proof.claim.args[1]) not in ctx.forms:
            ctx.forms[canonical] = NormalForm(form.ratio, by.reflexive(canonical))
    return ctx.forms[term]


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
    if term.op == "^" and term.args[0].op != "num" and abs(term.args[1].value) > EXPANDED:
        base = normal(ctx, term.args[0]).ratio.above
        if len(base) > 2 or (len(base) == 2 and ctx.sign(base, strict=False) == 1):
            return False
    return divisor is None or _inverse(ctx, normal(ctx, divisor).ratio) is not None


def _arithmetic(ctx: Context, term: Term) -> NormalForm:
    leaves: dict[Term, NormalForm] = {}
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
    return NormalForm(ratio, by.linear(apply("=", term, ratio.term), *added, divisors=divisors))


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
        small = x.content.p == 1 < degree <= EXPANDED and not under.below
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


def _application(ctx: Context, term: Term) -> NormalForm:
    if term in ctx.solved:
        return _then(ctx, ctx.solved[term])
    forms = [] if term.op == "at" else [normal(ctx, arg) for arg in term.args]
    ratios = [form.ratio for form in forms]
    if forms and rebuild(term, [ratio.term for ratio in ratios]) is not term:
        return _then(ctx, by.rewrite(term, [form.proof for form in forms]))
    step = STEPS.get(term.op, by_definition)(ctx, term, *ratios) if ratios else []
    if isinstance(step, Proof):
        return _then(ctx, step)
    if term not in ctx.search.atoms:
        ctx.search.atoms[term] = Atom(term, ratios)
    atom = ctx.search.atoms[term]
    atom.undecided += tuple(split for split in step or () if split not in atom.undecided)
    return NormalForm(Ratio(Poly.of(atom)), by.reflexive(term))


def _then(ctx: Context, step: Proof) -> NormalForm:
    form = normal(ctx, step.claim.args[1])
    return NormalForm(form.ratio, by.transitive(step, form.proof))
