"""Methods that prove a goal in new variables."""

from collections.abc import Callable, Iterator, Sequence

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.atoms import atoms_of, related
from exact.search.arithmetic.bisection import literal_bounds
from exact.search.arithmetic.context import Context
from exact.search.arithmetic.goals import SignGoal
from exact.search.arithmetic.polynomials import Poly
from exact.search.fresh import has_role
from exact.terms.term import Term, apply, sqrt, substitute

_Map = Callable[[Term], Term]


def _changed(
    ctx: Context, goal: SignGoal, names: Sequence[Term], old: _Map, new: _Map, strict: bool
) -> Proof | None:
    """Suppose x = old(y) with y >= 0, or y > 0, and afterwards put y = new(x)."""
    values = {ctx.fresh(place): new(x) for place, x in enumerate(names)}
    statements = [by.signed(y, strict) for y in values]
    statements += [apply("=", x, old(y)) for x, y in zip(names, values, strict=True)]
    samples = ctx.samples
    for y, value in values.items():
        samples = samples.moved(y, ctx.samples.term(value))
    if not (proof := ctx.given(*statements, samples=samples).prove(goal.claim, goal.depth)):
        return None
    back = [ctx.need(substitute(statement, values)) for statement in statements]
    terms = tuple(term for pair in values.items() for term in pair)
    return Proof("instantiate", goal.claim, (proof, *back), terms)


def squares(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Put x = y^2 where x stands beside sqrt(x), which leaves a polynomial that may factor."""
    p = goal.poly
    atoms = atoms_of(p, related(ctx, p))
    rooted = [
        a.term.args[0] for a in atoms if a.op == "sqrt" and a.term.args[0].op in ("var", "at")
    ]
    algebraic = all(atom.op in ("var", "at", "sqrt") or not atom.variables for atom in p.atoms)
    both = any(atom.op == "sqrt" and atom.arguments[0].above.atom in p.atoms for atom in p.atoms)
    if algebraic and both and ctx.samples.count:
        names = [x for x in rooted if ctx.prove(by.signed(x, False))]
        yield _changed(ctx, goal, names, lambda y: y**2, sqrt, strict=False) if names else None


def reciprocal(ctx: Context, goal: SignGoal) -> Iterator[Proof | None]:
    """Put x = 1/y, which turns a limit at infinity into a value at 0."""
    p = goal.poly
    for x in () if any(has_role(y, "t") for y in ctx.samples.points) else p.variables:
        curved = [atom for atom in p.atoms if atom.op in ("log", "exp") and x in atom.inputs]
        inverted = any(x in f.inputs for atom in curved for f, _ in atom.arguments[0].below)
        unbounded = literal_bounds(ctx, x)[1] is None
        if (inverted or len(curved) > 1) and unbounded and ctx.side(Poly.of(x)):
            shallower = goal._replace(depth=goal.depth - 1)
            yield _changed(ctx, shallower, [x.term], lambda y: 1 / y, lambda x: 1 / x, strict=True)
