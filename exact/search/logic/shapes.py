"""Estimates whether a term rises or falls with an atom, and where it is 0. These are hints."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from exact.kernel.calculus import derivative
from exact.kernel.certificate import RuleError
from exact.kernel.rules import disjuncts, sides
from exact.search.logic.abstraction import with_variables
from exact.search.logic.monomials import pieces
from exact.search.logic.ranges import spelling
from exact.search.logic.relevance import ATOMS, COMPOUND
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    exp,
    log,
    sqrt,
    substitute,
    subterms,
)

Need = tuple[Term, bool]
"""An atom such as a sum, and whether it is an upper bound on it that would help, or a lower."""

_INVERSES: dict[str, Callable[[Term], Term]] = {"log": exp, "exp": log, "sqrt": lambda y: y**2}


def needs(statement: Term, ops: Collection[str] = COMPOUND) -> list[Need]:
    """The bounds that would prove the statement. They are also those that it gives, once proved."""
    found: list[Need] = []
    for relation in disjuncts(statement):
        left, right = relation.args
        ways = {"<": [True], ">": [False]}.get(relation.op[0], [True, False])
        found += [x for up in ways for x in (*moving(left, up, ops), *moving(right, not up, ops))]
    return list(dict.fromkeys(found))


def moving(term: Term, up: bool, ops: Collection[str] = COMPOUND) -> Iterator[Need]:
    """The bounds that would bound the term. A factor that is no literal is taken to be positive."""
    if term.op in ops:
        yield term, up
    elif term.op not in ATOMS:
        negative = term.op in ("*", "/") and any(map(_looks_negative, term.args))
        even = term.op == "^" and term.args[1].op == "num" and term.args[1].value in (2, 4)
        for place, arg in enumerate(term.args):
            flips = term.op == "neg" or (term.op in ("-", "/") and place == 1)
            flips |= term.op == "^" and place == 0 and _looks_negative(term.args[1])
            yield from moving(arg, up ^ flips ^ (negative and not _looks_negative(arg)), ops)
            if term.op == "abs" or even:
                yield from moving(arg, not up, ops)


def _looks_negative(term: Term) -> bool:
    if term.op in ("*", "/"):
        return _looks_negative(term.args[0]) != _looks_negative(term.args[1])
    return (term.op == "neg" and not term.scopes) or (term.op == "num" and term.value < 0)


def bounds_in(statement: Term, part: Term, up: bool) -> Iterator[Term]:
    """The bound that a relation gives to a part of it, if it seems to give one."""
    if statement.op not in (*INEQUALITIES, "=") or part not in subterms(statement, whole=ATOMS):
        return
    if statement.op in INEQUALITIES:
        high, low = sides(statement)
        if low.op == "abs" and low is not part and part not in subterms(high):
            for inside in low.args[0], -low.args[0]:
                yield from bounds_in(apply("<=", inside, high), part, up)
            return
    if (part, up) in needs(statement, (part.op,)):
        left, right = statement.args
        bare = threshold(statement, part) if part in statement.args else None
        yield from filter(None, [bare or linear_root(left - right, part)])


def threshold(relation: Term, part: Term) -> Term | None:
    """The value of `part` at which the two sides meet, if it occurs linearly or only once."""
    if relation.op not in RELATIONS or relation.op == "!=":
        return None
    for side, other in relation.args, relation.args[::-1]:
        if side is part and part not in subterms(other):
            return other
    left, right = relation.args
    return linear_root(left - right, part) or _isolated(left - right, part, None)


def linear_root(gap: Term, part: Term, name: Term | None = None) -> Term | None:
    """The value of `part` at which `gap` is 0, if it is linear in that monomial in `name`."""
    terms = {monomial: c for c, monomial in pieces(gap, name or part)}
    c, rest = terms.pop(part, None), terms.pop(ONE, ZERO)
    if terms or not c or part in subterms(c):
        return None
    if rest is ZERO:
        return ZERO
    return spelling(-rest / c) if c.op == "num" else -rest / c


def slope(term: Term, x: Term) -> Term | None:
    """The derivative in a variable, which must not stand inside an atom."""
    plain, names = with_variables(term)
    with suppress(RuleError):
        return substitute(derivative(plain, x).slope, {y: atom for atom, y in names.items()})
    return None


def _isolated(term: Term, part: Term, value: Term | None) -> Term | None:
    """Solve `term = value` for the part. No value stands for 0."""
    if term is part:
        return value
    places = [place for place, arg in enumerate(term.args) if part in subterms(arg)]
    if len(places) != 1:
        return None
    inside, other = term.args[places[0]], term.args[places[0] - 1]
    match term.op, places[0], value:
        case _, _, None:
            solved = other
        case "+", _, Term():
            solved = value - other
        case "-", _, Term():
            solved = other - value if places[0] else value + other
        case "neg", _, Term():
            solved = -value
        case "*", _, Term():
            solved = value / other
        case "/", _, Term():
            solved = other / value if places[0] else value * other
        case "^", 0, Term() if other.op == "num" and other.value == 2:
            solved = sqrt(value)
        case "^", 0, Term():
            solved = value ** (1 / other)
        case "^", 1, Term():
            solved = log(value) / log(other)
        case op, _, Term() if op in _INVERSES:
            solved = _INVERSES[op](value)
        case _:
            return None
    return _isolated(inside, part, solved)
