"""How a proved statement becomes facts about polynomials."""

from collections.abc import Sequence

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import Bound
from exact.search.arithmetic.laws import oriented
from exact.search.arithmetic.normal import normal
from exact.search.arithmetic.polynomials import (
    expand,
    factor,
    is_final,
    product_term,
)
from exact.search.fresh import has_role
from exact.terms.term import ZERO, Term, apply, subterms, unknowns


def read(ctx: Context, sources: Sequence[Proof]) -> None:
    """Fill a new context with facts, and start again whenever an equation eliminates a variable."""
    # Small statements first: they give the signs that the larger ones are simplified with.
    for source in sorted(sources, key=lambda proof: _difficulty(proof.claim)):
        learn(ctx, source)
        if source.claim.op == "=" and _solve(ctx, source):
            ctx.facts, ctx.forms, ctx.described = {}, {}, set()
            ctx.alternatives, ctx.unfinished = [], []
            return read(ctx, ctx.sources)


def _difficulty(statement: Term) -> tuple[bool, int, int]:
    hard = sum(t.op not in ("num", "var", "at", "+", "-", "*", "neg") for t in subterms(statement))
    return statement.op in ("or", "!=") and hard > 2, hard, statement.size


def learn(ctx: Context, proof: Proof) -> None:
    """Add a proved statement to the facts."""
    claim = proof.claim
    if claim.op in ("or", "!="):
        if claim.op == "!=":
            proof = by.lemma("lt_or_gt_of_ne", claim.args, proof)
        if not ctx.has_case_of(proof) and not ctx.any_case(proof.claim, 0):
            ctx.alternatives.append(proof)
        return
    fact = as_bound(ctx, proof)
    if not is_final(fact.poly.atoms):
        ctx.unfinished.append(proof)
    add(ctx, fact)


def as_bound(ctx: Context, proof: Proof) -> Bound:
    """A proved relation as a fact about its numerator."""
    op = {"<": ">", "<=": ">="}.get(proof.claim.op, proof.claim.op)
    ratio, equation = normal(ctx, by.gap(proof.claim))
    proof = by.linear(apply(op, ratio.term, ZERO), proof, by.reverse(equation))
    p, scale = ratio.above.primitive(), 1 / ratio.above.content
    claim = apply(op, p.term, ZERO)
    if not ratio.below:
        return Bound(p, proof if scale == 1 else by.linear(claim, (scale, proof)))
    ctx.denominators.setdefault(p, ratio.below)
    divisors = [ctx.divisor(ratio.below)]
    if op == "=":
        added = scale * product_term(ratio.below), proof
        return Bound(p, by.linear(claim, added, divisors=divisors))
    proof = by.multiply(proof, divisors[0].premises[0])
    return Bound(p, by.linear(claim, (scale, proof), divisors=divisors))


def add(ctx: Context, fact: Bound) -> None:
    p, proof = fact
    if not p.atoms and p.constant >= (fact.op == ">") and (fact.op != "=" or not p):
        return
    if fact.op == "=":
        add(ctx, Bound(p, by.loosen(proof)))
        add(ctx, Bound(-p, by.linear(by.signed((-p).term, False), by.reverse(proof))))
        return
    if p in ctx.facts and (fact.op != ">" or ctx.facts[p].op == ">"):
        return
    ctx.facts[p] = fact
    ctx.proved[p, fact.op == ">"] = proof
    if not ctx.describing:
        ctx.failed.clear()
    if p.term.sort == "int" and p.atoms:
        _round(ctx, fact)
    if p.degree > 1:
        _cancel(ctx, fact)


def _round(ctx: Context, fact: Bound) -> None:
    """Tighten a fact about integers: 2*n - 1 > 0 gives n - 1 >= 0."""
    scale, moving, limit = fact.poly.threshold()
    if fact.op == ">" or limit.q != 1:
        step = by.next_whole(limit.floor(), moving.term, (1 / scale, fact.proof))
        tight = moving - int(limit.floor() + 1)
        add(ctx, Bound(tight, by.linear(by.signed(tight.term, False), step)))


def _cancel(ctx: Context, fact: Bound) -> None:
    """Divide a fact by its positive factors."""
    if sum(e for _, e in factor(fact.poly)[1]) < 2:
        return
    constant, positive, unknown = oriented(ctx, fact.poly)
    if positive and unknown:
        claim = apply(fact.op, (rest := expand(unknown) * constant).term, ZERO)
        add(ctx, Bound(rest, by.divide_out(claim, fact.proof, ctx.divisor(positive).premises[0])))


def _solve(ctx: Context, equation: Proof) -> bool:
    """Use an equation to eliminate a variable: its left side if that is one."""
    fact, left = as_bound(ctx, equation), equation.claim.args[0]
    p = fact.poly
    for x in sorted(
        p.atoms, key=lambda atom: (atom.term is not left, atom.term.sort == "int", -atom)
    ):
        inside = any(x in atom.variables for atom in p.atoms if atom != x)
        if x.op not in ("var", "at") or inside or len(p.coefficients(x)) != 2:
            continue
        lead, value = p.coefficients(x)[1], p.zero_in(x)
        whole = x.term.sort == "int" and not any(has_role(y, "t") for y in unknowns(value))
        if (not whole or value.sort == "int") and ctx.sign(lead, strict=True):
            divisors = [ctx.need(apply("!=", lead.term, 0))]
            added = 1 / lead.term, fact.proof
            ctx.solved[x.term] = by.linear(apply("=", x.term, value), added, divisors=divisors)
            return True
    return False
