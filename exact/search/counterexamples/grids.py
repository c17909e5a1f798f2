"""A few values that stand in for a range without end, so that floats can screen points."""

from flint import fmpq

from exact.search.counterexamples.connected import joined, parts
from exact.terms.binders import args_at, implies
from exact.terms.signature import RATES
from exact.terms.term import (
    INEQUALITIES,
    Term,
    apply,
    both,
    either,
    fold,
    number,
    rebuild,
    subterms,
)

_BETWEEN = [fmpq(percent, 100) for percent in (0, 1, 10, 25, 50, 75, 90, 99, 100)]
_BEYOND = [fmpq(percent, 100) for percent in (0, 1, 25, 50, 100, 200, 400, 1000)]
_DOUBLING = [fmpq(2) ** power for power in range(-12, 13)]
"""For an infimum or an `exists`, where the one value that matters may have any size."""
_WHOLE, _SUMMED = [*range(8), 12, 30, 100], range(30)


def grid(node: Term, guard: Term, name: Term) -> list[Term]:
    """Values of `name` for a binder, near the ends that its guard names and between them."""
    low, high = bounds(guard, name)
    whole = _SUMMED if node.op in ("sum", "prod", "count") else _WHOLE
    is_innermost = not any(t.op == "fun" for t in subterms(*args_at(node, name)))
    more = _DOUBLING if node.op in ("inf", "exists") and is_innermost else []
    if low and high and name.sort == "real":
        shares = sorted({*_BETWEEN, *(x for step in more if step < 1 for x in (step, 1 - step))})
        return [low + share * (high - low) for share in shares]
    steps = [*whole, *(x for x in more if x > 8)] if name.sort == "int" else [*_BEYOND, *more]
    steps = [*dict.fromkeys(steps)]
    if end := low or high:
        end = apply("ceil" if low else "floor", end) if name.sort == "int" else end
        return [end + (step if low else -step) for step in steps]
    return [
        *dict.fromkeys(
            number(sign * step) for step in steps[: None if more else 7] for sign in (1, -1)
        )
    ]


def bounds(guard: Term, name: Term) -> tuple[Term | None, Term | None]:
    """The first lower and upper bound on `name` that a guard states."""
    low = high = None
    for relation in parts("and", guard):
        if relation.op in INEQUALITIES:
            less, greater = relation.args if "<" in relation.op else relation.args[::-1]
            if greater is name and name not in subterms(less):
                low = low or less
            elif less is name and name not in subterms(greater):
                high = high or greater
    return low, high


def alternates(statement: Term) -> bool:
    """Whether it says that for all numbers there is another, as a failing rate does."""
    quantifiers = {t.op for t in subterms(statement) if t.op in ("forall", "exists")}
    return len(quantifiers) > 1


def seems_summable(node: Term, hoped: bool) -> Term:
    """A guess that a series converges: its late terms more than halve as the index doubles.

    Where they only just do, the guess is as `hoped`.
    """
    (early_guard, early), (late_guard, late) = (args_at(node, number(j)) for j in (20, 40))
    factor = fmpq(201 if hoped else 250, 100)
    shrinks = apply("<=", factor * apply("abs", late), apply("abs", early))
    return implies(both(early_guard, late_guard), shrinks)


def with_room(inequality: Term, share: fmpq) -> Term:
    """That an inequality fails by at most a share of the size of its greater side."""
    less, greater = inequality.args if "<" in inequality.op else inequality.args[::-1]
    return apply("<=", less, greater + share * apply("abs", greater))


def by_a_margin(statement: Term, share: fmpq) -> Term:
    """A statement in negation normal form, with each inequality made stronger by this share."""
    if statement.op in ("and", "or"):
        return joined(statement.op, [by_a_margin(part, share) for part in statement.args])
    if statement.op == "!=":
        return by_a_margin(either(*(apply(op, *statement.args) for op in "<>")), share)
    if statement.op not in INEQUALITIES:
        return statement
    return both(statement, with_room(statement, -share))


def with_trends(statement: Term) -> Term:
    """A statement with a guess in place of each rate: how the ratio moves between two places."""
    return fold(statement, _trend, whole=RATES)


def _trend(node: Term, args: list[Term]) -> Term:
    if node.op not in RATES:
        return rebuild(node, args)
    letter, limit = RATES[node.op]
    if limit == "0":
        places = [fmpq(1, 100), fmpq(1, 10**5)]
    else:
        is_costly = any(t.op in ("sum", "prod", "factorial") for t in subterms(node))
        places = [fmpq(12), fmpq(120)] if is_costly else [fmpq(10**6), fmpq(10**24)]
    early, late = (apply("abs", f / g) for f, g in (args_at(node, number(x)) for x in places))
    return apply("<=", late, fmpq(7 if letter == "O" else 4, 5) * early)
