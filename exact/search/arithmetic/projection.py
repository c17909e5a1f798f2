"""Fourier-Motzkin elimination of the unknowns that occur in facts but not in the goal."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.atoms import atoms_of, related
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import Bound, SignGoal
from exact.search.arithmetic.polynomials import Atom

_MAX_FACTS = 60


def _eliminate(facts: Sequence[Bound], x: Atom) -> list[Bound] | None:
    """Each lower bound on x added to each upper one, if x occurs in nothing but such bounds."""
    rest, lower, upper = [], list[tuple[fmpq, Bound]](), list[tuple[fmpq, Bound]]()
    for fact in facts:
        if any(x in atom.variables for atom in fact.poly.atoms if atom != x):
            return None
        _, *slope = fact.poly.coefficients(x)
        if len(slope) > 1 or (slope and slope[0].atoms):
            return None
        if not slope:
            rest.append(fact)
        else:
            (lower if slope[0].constant > 0 else upper).append((1 / abs(slope[0].constant), fact))
    if len(rest) + len(lower) * len(upper) > _MAX_FACTS:
        return None
    for a, f in lower:
        for b, g in upper:
            p = f.poly * a + g.poly * b
            claim = by.signed(p.term, ">" in (f.op, g.op))
            rest.append(Bound(p, by.linear(claim, (a, f.proof), (b, g.proof))))
    return list({fact.poly: fact for fact in rest}.values())


def eliminate_unknowns(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    p = goal.poly
    if ctx.purposes or ctx.level or not ctx.samples.count:
        return
    facts, gone = [f for f in related(ctx, p) if f.poly not in ctx.redundant], False
    for x in sorted(atoms_of(p, facts), key=lambda atom: -atom.term.size):
        absent = x.op in ("var", "at", "abs", "min", "max") and x not in (*p.atoms, *p.variables)
        if absent and (fewer := _eliminate(facts, x)) is not None:
            facts, gone = fewer, gone or x.op in ("var", "at")
    if gone and any(f.poly.degree > 1 or any(a.arguments for a in f.poly.atoms) for f in facts):
        yield ctx.restarted([f.proof for f in facts], "project", p.term).prove(
            goal.claim, goal.depth
        )
