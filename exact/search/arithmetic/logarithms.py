"""Methods that take the logarithm of both sides, or undo one."""

from collections.abc import Iterator
from functools import reduce

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import Bound, SignGoal
from exact.search.arithmetic.laws import EXPANDED
from exact.search.arithmetic.learning import as_bound
from exact.search.arithmetic.polynomials import NIL, Poly, monomial
from exact.terms.term import ONE, Term, exp, sqrt


def _exponentials(p: Poly) -> int:
    return sum(atom.op == "exp" and bool(atom.variables) for atom in p.atoms)


def _balances(p: Poly) -> list[tuple[int, Poly, Poly]]:
    """Ways to write p as larger - smaller, each with the depth that taking logarithms costs."""
    groups = [c * monomial(m) for m, c in p.grouped(lambda a: a.op == "exp").items()]
    if len(groups) == 2:
        first, second = groups
        ways = [(0, first, -second), (0, second, -first), (1, *p.halves())]
    else:
        ways = [(1 if len(p) > 2 else 0, *p.halves())]
        for g in filter(_exponentials, groups[:4]):
            price = int(not _exponentials(p - g) <= 1 < _exponentials(p))
            ways += [(price, g, g - p), (price, p - g, -g)]
    return sorted((way for way in ways if way[1] and way[2]), key=lambda way: way[0])


def take_logarithms(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    p, strict, depth = goal
    if not any(atom.op == "exp" for atom in p.atoms):
        logged = all(atom.term in ctx.search.logged for atom in p.atoms)
        if len(p) != 2 or ctx.describing or not logged:
            return
    name = "lt_of_log_lt_log" if strict else "le_of_log_le_log"
    two = len(p.grouped(lambda atom: atom.op == "exp")) == 2
    for price, larger, smaller in _balances(p):
        if (left := depth - price - (len(p) > 2 and (price or not two))) < 0:
            return
        if ctx.samples.allow(smaller, strict=True):
            proof = ctx.lemma(name, smaller.term, larger.term, depth=left)
            yield proof and by.linear(goal.claim, proof)
        elif (
            depth > 1
            and not price
            and ctx.samples.allow(larger)
            and ctx.samples.signs(smaller).positive
        ):
            yield ctx.split(smaller.term, goal.claim, depth, zero=True)


def _exponentiated(p: Poly) -> tuple[Term, Term] | None:
    """x and y with p a positive multiple of log(y) - log(x), if its logarithms allow that."""
    groups = p.grouped(lambda atom: atom.op == "log")
    rest = groups.pop((), None)
    if not groups or any(len(m) > 1 or m[0][1] > 1 or c.atoms for m, c in groups.items()):
        return None
    scale = 1 / (p - rest if rest else p).content
    powers = [(m[0][0].term.args[0], int(c.constant * scale)) for m, c in groups.items()]
    if any(abs(k) > EXPANDED and x.op != "num" for x, k in powers):
        return None
    above = [x**k for x, k in powers if k > 0] + ([exp((rest * scale).term)] if rest else [])
    below = [x**-k for x, k in powers if k < 0]
    return reduce(Term.__mul__, below, ONE), reduce(Term.__mul__, above, ONE)


def undo_logarithms(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    p, strict, depth = goal
    free = p.grouped(lambda atom: atom.op == "log").get(())
    nested = any(inner.op == "exp" for a in p.atoms for x in a.arguments for inner in x.atoms())
    left = depth - 1 if not free or not free.variables else depth - 2 if nested else -1
    if left >= 0 and (sides := _exponentiated(p)):
        name = "log_lt_log" if strict else "log_le_log"
        if proof := ctx.lemma(name, *sides, depth=left):
            known = as_bound(ctx, proof)
            ctx.proved[known.poly, known.op == ">"] = known.proof
            yield ctx.prove(goal.claim, 0)


def tangent_lines(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Gather the logarithms that share a coefficient, and bound each such group by its tangent."""
    groups: dict[Poly, Poly] = {}
    for m, c in goal.poly.grouped(lambda atom: atom.op == "log").items():
        if len(m) == 1 and m[0][1] == 1:
            scale = c.content if c.lead() > 0 else -c.content
            groups[c * (1 / scale)] = groups.get(c * (1 / scale), NIL) + monomial(m) * scale
    tightest = ctx.samples.tightest(goal.poly)[:1]
    for halve, centred in ((False, False), (False, True), (True, False))[: goal.depth]:
        rest, used = goal.poly.term, []
        for coefficient, logs in groups.items():
            sign, sides = ctx.sign(coefficient, strict=False), _exponentiated(logs)
            if not (sign and sides and logs.variables):
                continue
            # The goal has -weight*log(x), which is at least weight*(1 - x). That touches at x = 1,
            # so x may first be divided by its value where the goal is tightest.
            x = sides[0] / sides[1] if sign > 0 else sides[1] / sides[0]
            x = x / ctx.samples.roughly(x, tightest) if centred else x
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
    kinds = {atom.op for atom in p.atoms if atom.variables}
    if "exp" in kinds:
        for _, larger, smaller in _balances(p)[:2]:
            if ctx.samples.allow(smaller, strict=True):
                yield ctx.lemma(f"log_{word}_log", smaller.term, larger.term)
    elif "log" in kinds and (sides := _exponentiated(p)):
        yield ctx.lemma(f"{word}_of_log_{word}_log", *sides)
    larger, smaller = p.halves()
    if "sqrt" in kinds and smaller and (total := ctx.side(larger + smaller, strict=False)):
        yield by.multiply(fact.proof, ctx.side(larger + smaller) or total)
