"""Methods that take the logarithm of both sides, or undo one."""

from collections.abc import Iterator
from functools import reduce

from exact.kernel.certificate import Proof
from exact.search.prover import inferences as by
from exact.search.prover.context import Bound, Context, Goal
from exact.search.prover.polynomials import Poly, monomial
from exact.terms.term import ONE, Term, exp

_MAX_POWER = 12


def _balances(p: Poly) -> list[tuple[Poly, Poly]]:
    """Ways to write p as larger - smaller, best first, so that logarithms remove exponentials."""
    groups = [c * monomial(m) for m, c in p.grouped(lambda a: a.op == "exp").items() if m]
    ways = [way for g in groups[:3] for way in ((g, g - p), (p - g, -g))]
    return [way for way in dict.fromkeys([*ways, p.halves()]) if way[0] and way[1]]


def take_logarithms(ctx: Context, goal: Goal) -> Iterator[Proof | None]:
    p, strict, depth = goal
    exponential = any(atom.op == "exp" for atom in p.atoms)
    logged = {v for f in ctx.facts for a in f.atoms if a.op == "log" for v in a.variables}
    by_facts = len(p) == 2 and logged.issuperset(p.variables) and p.variables
    if not exponential and (not by_facts or any(atom.op == "log" for atom in p.atoms)):
        return
    name = "lt_of_log_lt_log" if strict else "le_of_log_le_log"
    for larger, smaller in _balances(p):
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
