"""Facts about an atom such as `log(x)`: its sign, its bounds and its monotonicity."""

from collections.abc import Iterable, Iterator
from itertools import permutations

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.bisection import literal_bounds, rational_bounds
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import Bound, OutOfWork
from exact.search.arithmetic.learning import add, as_bound
from exact.search.arithmetic.polynomials import Atom, Poly
from exact.search.retrieval import rows_on
from exact.terms.term import ONE, ZERO, Term, apply, number

_COMPARED = 8


def describe(ctx: Context, atoms: Iterable[Atom]) -> None:
    """Add the facts about each of these atoms to the context, once."""
    for atom in atoms:
        if atom in ctx.described or atom.op in ("var", "at"):
            continue
        ctx.described.add(atom)
        try:
            with ctx.describing_atoms():
                describe(ctx, (inner for argument in atom.arguments for inner in argument.atoms()))
                for proof in filter(None, _facts(ctx, atom)):
                    add(ctx, as_bound(ctx, proof))
        except OutOfWork:
            ctx.described.remove(atom)
            raise


def _facts(ctx: Context, atom: Atom) -> Iterator[Proof | None]:
    if not atom.variables:
        yield from rational_bounds(atom.term)
        return
    for rule in rows_on(atom.op):
        if rule.conclusion.op != "=" or atom.term.symbol.numerics:
            proof = ctx.apply(rule, atom.term)
            yield from by.conjuncts(proof) if proof else ()
    x = atom.term.args[0]
    if atom.op in ("log", "exp"):
        points = [ONE if atom.op == "log" else ZERO]
        if (inner := atom.arguments[0].above.atom) and not atom.arguments[0].below:
            points += [number(c) for c in literal_bounds(ctx, inner) if c]
        for point in dict.fromkeys(points):
            yield _monotone(ctx, atom.op, point, x) or _monotone(ctx, atom.op, x, point)
    if atom.op == "floor" and ctx.samples.count:
        least = ctx.samples.term(atom.term).min()
        for whole in (int(least), 1, 0) if abs(least) < 2**53 else ():
            if above := ctx.prove(apply("<=", whole, x)):
                upper = by.lemma("lt_floor_add_one", (x,))
                yield by.linear(apply("<", whole, atom.term + 1), above, upper)
                break


def _monotone(ctx: Context, op: str, x: Term, y: Term, depth: int = 1) -> Proof | None:
    """op(x) < op(y), or <=, if x and y can be shown to be in that order."""
    depth = depth if ctx.samples.count else 0
    order = ctx.prove(apply("<", x, y), depth) or ctx.prove(apply("<=", x, y), depth)
    if not order:
        return None
    word, sides = "lt" if by.is_strict(order.claim) else "le", (apply(op, x), apply(op, y))
    if op == "log":
        positive = ctx.prove(by.signed(x, True))
        return positive and by.lemma(f"log_{word}_log", (x, y), positive, order)
    if op == "floor":
        ends = by.lemma("floor_le", (x,)), by.lemma("lt_floor_add_one", (y,))
        return by.linear(apply("<", sides[0], sides[1] + 1), order, *ends)
    # Logarithms undo exponentials and squares undo roots, and both keep order.
    if op == "exp":
        name, signs = f"{word}_of_log_{word}_log", [by.lemma("exp_pos", (t,)) for t in (x, y)]
        low, high = (by.lemma("log_exp", (t,)) for t in (x, y))
    else:
        name, signs = f"{word}_of_sq_{word}_sq", [ctx.fact("sqrt_nonneg", y)]
        low, high = (ctx.fact("sq_sqrt", t) for t in (x, y))
    undone = apply(order.claim.op, low.claim.args[0], high.claim.args[0])
    return by.lemma(name, sides, *signs, by.linear(undone, order, by.reverse(low), high))


def compare(ctx: Context, p: Poly, atoms: list[Atom], depth: int) -> None:
    """Add the order of two logarithms, exponentials, roots or floors, where one of them is in p."""
    for op in ("log", "exp", "sqrt", "floor") if ctx.samples.count else ():
        alike = [atom for atom in atoms if atom.op == op and atom.variables][:_COMPARED]
        for a, b in permutations(alike, 2):
            wanted, key = a in p.atoms or b in p.atoms or not p.atoms, (a, b, depth)
            if wanted and key not in ctx.described and ctx.samples.allow(Poly.of(b) - Poly.of(a)):
                with ctx.describing_atoms():
                    if proof := _monotone(ctx, op, a.term.args[0], b.term.args[0], depth):
                        add(ctx, as_bound(ctx, proof))
                ctx.described.add(key)


def tangents(ctx: Context, term: Term) -> Iterator[Proof | None]:
    """The tangent bounds of a logarithm or an exponential as it was written, before it is split."""
    if term.op == "log":
        yield ctx.lemma("log_le_sub_one", term.args[0])
        yield ctx.lemma("log_le_sub_one", 1 / term.args[0])
    elif term.op == "exp":
        yield ctx.lemma("add_one_le_exp", term.args[0])
        yield ctx.lemma("add_one_le_exp", -term.args[0])


def rounding_ratio(ctx: Context, term: Term) -> Proof | None:
    """That rounding a number from 1 up at most doubles it, or halves it."""
    if term.op not in ("ceil", "floor") or not ctx.samples.count:
        return None
    [x] = term.args
    if not (large := ctx.prove(apply(">=", x, 1), 3)):
        return None
    if term.op == "floor":
        whole = ctx.prove(apply(">=", term, 1), 2)
        below = by.lemma("lt_floor_add_one", (x,))
        return whole and by.linear(apply("<=", x, 2 * term), whole, below)
    above = ctx.prove(apply("<=", term, x + 1), 2)
    return above and by.linear(apply("<=", term, 2 * x), large, above)


def related(ctx: Context, p: Poly) -> list[Bound]:
    """The facts that a chain of shared unknowns connects with p; all of them if p has none."""
    if not p.variables and not ctx.samples.count:
        return list(ctx.facts.values())
    reached, found, left = {*p.variables, *p.atoms}, [], list(ctx.facts.values())
    while near := [f for f in left if not reached.isdisjoint(f.poly.variables or f.poly.atoms)]:
        found += near
        left = [f for f in left if reached.isdisjoint(f.poly.variables or f.poly.atoms)]
        reached.update(atom for f in near for atom in (*f.poly.variables, *f.poly.atoms))
    return found


def atoms_of(p: Poly, facts: Iterable[Bound]) -> list[Atom]:
    return list(dict.fromkeys([*p.atoms, *(atom for fact in facts for atom in fact.poly.atoms)]))
