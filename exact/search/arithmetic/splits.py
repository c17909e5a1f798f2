"""Methods that argue by cases, or by contradiction."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.atoms import atoms_of, related
from exact.search.arithmetic.bisection import literal_bounds
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import Equivalent, SignGoal
from exact.search.arithmetic.polynomials import Atom, Poly, variables_of
from exact.terms.signature import FUNCTIONS
from exact.terms.term import FALSE, ZERO, Term, apply, subterms, unknowns

_OPPOSITE = {"<=": (">",), "<": (">=",), ">=": ("<",), ">": ("<=",), "=": ("<", ">")}
_MAX_TURNED = 3
_MAX_ENUMERATED = 24


def _split_first(ctx: Context, goal: SignGoal, atoms: list[Atom], depth: int) -> Proof | None:
    for on, zero in (split for atom in atoms for split in atom.undecided):
        if on.atoms and not (ctx.sign(on, strict=True) or ctx.has_split(on.term)):
            return ctx.split(on.term, goal.claim, depth, zero)
    return None


def _helps(p: Poly, atom: Atom) -> bool:
    return atom.op in ("abs", "min", "max") and (p.coefficients(atom)[-1].lead() > 0) != (
        atom.op == "min"
    )


def own_cases(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Split on a sign that would simplify an atom of the goal, as that of x does `abs(x)`."""
    if any(atom.undecided for atom in goal.poly.atoms):
        if ctx.ratio(goal.poly.term).above != goal.poly:
            yield ctx.prove(goal.claim, goal.depth)
        else:
            # An abs or a max that counts for the goal is already bounded by its own facts.
            atoms = sorted(goal.poly.atoms, key=lambda atom: _helps(goal.poly, atom))
            yield _split_first(ctx, goal, atoms, goal.depth)
        if goal.depth > 2 and all(
            a.op in ("abs", "min", "max") for a in goal.poly.atoms if a.undecided
        ):
            raise Equivalent


def cases_of_facts(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    facts = related(ctx, goal.poly)
    atoms = atoms_of(goal.poly, facts)
    yield _split_first(ctx, goal, atoms, goal.depth - (goal.depth < 3))
    names = {variable.term for atom in atoms for variable in atom.variables}
    for options in ctx.alternatives:
        if not names or not names.isdisjoint(unknowns(options.claim)):
            yield ctx.cases(
                options, goal.claim, goal.depth, lambda c: c.prove(goal.claim, goal.depth - 1)
            )
            return


def least_integer(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Take the least value of a whole-valued atom apart; in a short range, each value in turn."""
    atoms = goal.poly.atoms or atoms_of(goal.poly, related(ctx, goal.poly))
    for x in dict.fromkeys([*atoms, *variables_of(atoms)]):
        low, high = literal_bounds(ctx, x)
        if x.term.sort == "int" and x.op != "floor" and low is not None:
            short = high is not None and high - low <= _MAX_ENUMERATED
            if short or goal.depth > 3:
                yield ctx.split(x.term - low, goal.claim, goal.depth - (not short), zero=True)


def order_of_variables(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Split on the order of two variables that the goal treats alike, or of one and 0 or 1."""
    p = goal.poly
    if not ctx.samples.count or any(
        atom.op in ("log", "exp") and atom.variables for atom in p.atoms
    ):
        return
    names = [x.term for x in p.variables]
    eliminated = [x for x, value in ctx.solved.items() if set(unknowns(value.claim)) & set(names)]
    if len(names) + len(eliminated) > 4 or p.degree < 2:
        return
    rooted = any(atom.arguments and atom.variables for atom in p.atoms)
    pairs = [(x - y, int(rooted)) for x, y in combinations([*names, *eliminated], 2)]
    for on, cost in (*pairs, *((x - cut, 1) for cut, x in product((0, 1), names))):
        if ctx.samples.signs(ctx.ratio(on).above).mixed and (cost or _touches(ctx, p, on)):
            yield ctx.split(on, goal.claim, goal.depth - cost)
            return


def _touches(ctx: Context, p: Poly, on: Term) -> bool:
    """Whether the points where p is least, for its size, lie nearer than most to `on = 0`."""
    x, y = map(ctx.samples.term, on.args)
    least = ctx.samples.tightest(p)[: 1 + ctx.samples.count // 20]
    return bool((np.abs(x - y) <= 0.2 * (np.abs(x) + np.abs(y)))[least].any())


def _weight(statement: Term) -> int:
    return statement.size + 5 * len(unknowns(statement))


def contraposition(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Suppose that the goal fails, and show from the rest that one of the assumptions fails too."""
    if "turn" in ctx.purposes:
        return
    absurd = not goal.poly.atoms
    if not absurd and not ctx.samples.count:
        return
    p = goal.poly.term
    options = by.lemma("le_or_gt", (p, ZERO) if goal.strict else (ZERO, p))
    failure = options.claim.args[0 if goal.strict else 1]
    names = {variable.term for variable in goal.poly.variables}
    candidates = [
        source
        for source in sorted(ctx.sources, key=lambda source: -_weight(source.claim))
        if source.claim.op in _OPPOSITE
        and (absurd or (_weight(source.claim) > 15 and names.intersection(unknowns(source.claim))))
    ]
    for source in candidates[: 4 * _MAX_TURNED if absurd else _MAX_TURNED]:
        others = [other for other in ctx.sources if other is not source]
        sources = others if absurd else [*others, by.suppose(failure)]
        rest = ctx.restarted(sources, "turn", source.claim, failure)
        # The methods work on goals, so the statement with the roots and logarithms should be one.
        plain = not any(atom.arguments and atom.variables for atom in goal.poly.atoms)
        depth = goal.depth - (
            not plain or not any(t.op in FUNCTIONS for t in subterms(source.claim))
        )
        for op in _OPPOSITE[source.claim.op] if rest.samples.count else ():
            if not (opposite := rest.prove(apply(op, *source.claim.args), depth)):
                continue
            stated = by.reverse(source) if source.claim.op == "=" and op == ">" else source
            clash = by.weaken(goal.claim, by.linear(FALSE, stated, opposite))
            holds = by.linear(goal.claim, by.suppose(options.claim.args[1 if goal.strict else 0]))
            branches = (clash, holds) if goal.strict else (holds, clash)
            yield clash if absurd else Proof("cases", goal.claim, (options, *branches))
