"""Methods that take the logarithm of both sides, or undo one."""

from collections.abc import Iterator
from functools import reduce

from exact.kernel.certificate import Proof
from exact.search.prover import inferences as by
from exact.search.prover.context import Bound, Context, Goal
from exact.search.prover.polynomials import NIL, Poly, monomial
from exact.terms.term import ONE, Term, exp, sqrt, subterms, unknowns

_MAX_POWER = 12


def _balances(p: Poly) -> list[tuple[Poly, Poly]]:
    """Ways to write p as larger - smaller, best first, so that logarithms remove exponentials."""
    groups = [c * monomial(m) for m, c in p.grouped(lambda a: a.op == "exp").items() if m]
    ways = [way for g in groups[:3] for way in ((g, g - p), (p - g, -g))]
    return [way for way in dict.fromkeys([*ways, p.halves()]) if way[0] and way[1]]


def _logged(ctx: Context, p: Poly) -> bool:
    """Whether the assumptions speak of the logarithm of each atom of p."""
    written = subterms(*(source.claim for source in ctx.sources))
    logged = unknowns(*(term for term in written if term.op in ("log", "log2", "^")))
    return all(atom.term in logged for atom in p.atoms)


def take_logarithms(ctx: Context, goal: Goal) -> Iterator[Proof | None]:
    p, strict, depth = goal
    exponential = any(atom.op == "exp" for atom in p.atoms)
    if not exponential and (len(p) != 2 or ctx.describing or not _logged(ctx, p)):
        return
    name = "lt_of_log_lt_log" if strict else "le_of_log_le_log"
    for larger, smaller in _balances(p)[: 2 * depth]:
        if ctx.samples.allow(smaller, strict=True):
            proof = ctx.lemma(name, smaller.term, larger.term, depth=depth - (len(p) > 2))
            yield proof and by.linear(goal.claim, proof)
        elif ctx.samples.allow(larger) and ctx.samples.signs(smaller).positive and depth > 1:
            yield ctx.split(smaller.term, goal.claim, depth, zero=True)


def _exponentiated(p: Poly) -> tuple[Term, Term] | None:
    """x and y with p a positive multiple of log(y) - log(x), if its logarithms allow that."""
    groups = p.grouped(lambda atom: atom.op == "log")
    rest = groups.pop((), None)
    if not groups or any(len(m) > 1 or m[0][1] > 1 or c.atoms for m, c in groups.items()):
        return None
    scale = 1 / (p - rest if rest else p).content
    powers = [(m[0][0].term.args[0], int(c.constant * scale)) for m, c in groups.items()]
    if any(abs(k) > _MAX_POWER and x.op != "num" for x, k in powers):
        return None
    above = [x**k for x, k in powers if k > 0] + ([exp((rest * scale).term)] if rest else [])
    below = [x**-k for x, k in powers if k < 0]
    return reduce(Term.__mul__, below, ONE), reduce(Term.__mul__, above, ONE)


def undo_logarithms(ctx: Context, goal: Goal) -> Iterator[Proof | None]:
    p, strict, depth = goal
    free = p.grouped(lambda atom: atom.op == "log").get(())
    nested = any(inner.op == "exp" for a in p.atoms for x in a.arguments for inner in x.atoms())
    if (not free or not free.variables or nested) and (sides := _exponentiated(p)):
        name = "log_lt_log" if strict else "log_le_log"
        yield ctx.restate(goal.claim, ctx.lemma(name, *sides, depth=depth - 1))


def tangent_lines(ctx: Context, goal: Goal) -> Iterator[Proof | None]:
    """Gather the logarithms that share a coefficient, and bound each such group by its tangent."""
    groups: dict[Poly, Poly] = {}
    for m, c in goal.poly.grouped(lambda atom: atom.op == "log").items():
        if len(m) == 1 and m[0][1] == 1:
            scale = c.content if c.lead() > 0 else -c.content
            groups[c * (1 / scale)] = groups.get(c * (1 / scale), NIL) + monomial(m) * scale
    for halve in (False, True)[: goal.depth - 1]:
        rest, used = goal.poly.term, []
        for coefficient, logs in groups.items():
            sign, sides = ctx.sign(coefficient, strict=False), _exponentiated(logs)
            if not (sign and sides and logs.variables):
                continue
            # The goal has -weight*log(x), which is at least weight*(1 - x).
            x = sides[0] / sides[1] if sign > 0 else sides[1] / sides[0]
            weight = coefficient * sign * logs.content * (1 + halve)
            if line := ctx.lemma("log_le_sub_one", sqrt(x) if halve else x):
                slack = by.linear(by.signed(by.gap(line.claim), False), line)
                used.append(by.multiply(ctx.need(by.signed(weight.term, False)), slack))
                rest = rest - used[-1].claim.args[0]
        if used and (proof := ctx.prove(by.signed(rest, goal.strict), goal.depth - 1)):
            yield by.linear(goal.claim, proof, *used)


def other_forms(ctx: Context, fact: Bound) -> Iterator[Proof | None]:
    """A fact with logarithms taken or undone, and with its sides squared."""
    p, word = fact.poly, "lt" if fact.op == ">" else "le"
    larger, smaller = p.halves()
    kinds = {atom.op for atom in p.atoms if atom.variables}
    if "exp" in kinds:
        for larger, smaller in _balances(p)[:2]:
            if ctx.samples.allow(smaller, strict=True):
                yield ctx.lemma(f"log_{word}_log", smaller.term, larger.term)
    elif "log" in kinds and (sides := _exponentiated(p)):
        yield ctx.lemma(f"{word}_of_log_{word}_log", *sides)
    if "sqrt" in kinds and smaller and (total := ctx.side(larger + smaller, strict=False)):
        yield by.multiply(fact.proof, ctx.side(larger + smaller) or total)
