"""A few values that stand in for a range without end, so that floats can screen points."""

from flint import fmpq

from exact.search.counterexamples.connected import parts
from exact.terms.binders import args_at, implies
from exact.terms.term import INEQUALITIES, Term, apply, both, number, subterms

_BETWEEN = [fmpq(percent, 100) for percent in (0, 1, 10, 25, 50, 75, 90, 99, 100)]
_BEYOND = [fmpq(percent, 100) for percent in (0, 1, 25, 50, 100, 200, 400, 1000)]
_WHOLE, _SUMMED = [*range(8), 12, 30, 100], range(30)


def grid(op: str, guard: Term, name: Term) -> list[Term]:
    """Values of `name` for the binder `op`, near the ends that its guard names and between them."""
    low, high = _bounds(guard, name)
    whole = _SUMMED if op in ("sum", "prod", "count") else _WHOLE
    steps = whole if name.sort == "int" else _BEYOND
    if low and high and name.sort == "real":
        return [low + share * (high - low) for share in _BETWEEN]
    if end := low or high:
        end = apply("ceil" if low else "floor", end) if name.sort == "int" else end
        return [end + (step if low else -step) for step in steps]
    return [*dict.fromkeys(number(sign * step) for step in steps[:7] for sign in (1, -1))]


def _bounds(guard: Term, name: Term) -> tuple[Term | None, Term | None]:
    low = high = None
    for relation in parts("and", guard):
        if relation.op in INEQUALITIES:
            less, greater = relation.args if "<" in relation.op else relation.args[::-1]
            if greater is name and name not in subterms(less):
                low = low or less
            elif less is name and name not in subterms(greater):
                high = high or greater
    return low, high


def seems_summable(node: Term) -> Term:
    """A guess that a series converges: its late terms more than halve as the index doubles."""
    (early_guard, early), (late_guard, late) = (args_at(node, number(j)) for j in (20, 40))
    shrinks = apply("<=", fmpq(11, 5) * apply("abs", late), apply("abs", early))
    return implies(both(early_guard, late_guard), shrinks)
