"""Reads a term for guesses: which way it moves with an atom, and where it crosses zero."""

from collections.abc import Iterator

from exact.kernel.rules import disjuncts
from exact.search import inferences as by
from exact.search.logic.relevance import COMPOUND
from exact.search.logic.scope import Scope
from exact.terms.term import ONE, ZERO, Term, substitute, subterms

Wish = tuple[Term, bool]
"""A sum, infimum or probability, and whether it is an upper bound on it that would help."""


def wishes(statement: Term) -> list[Wish]:
    """For proving the statement. A factor that is no literal is taken to be positive."""
    found: list[Wish] = []
    for relation in disjuncts(statement):
        left, right = relation.args
        ways = {"<": [True], ">": [False]}.get(relation.op[0], [True, False])
        found += [w for up in ways for w in (*moving(left, up), *moving(right, not up))]
    return list(dict.fromkeys(found))


def moving(term: Term, up: bool) -> Iterator[Wish]:
    """For bounding the term from above, or from below."""
    if term.op in COMPOUND:
        yield term, up
    elif term.scopes:
        negative = term.op in "*/" and any(x.op == "num" and x.value < 0 for x in term.args)
        for place, arg in enumerate(term.args):
            flips = term.op == "neg" or (term.op in ("-", "/") and place == 1)
            yield from moving(arg, up ^ flips ^ negative)
            if term.op == "abs":
                yield from moving(arg, not up)


def threshold(scope: Scope, relation: Term, part: Term) -> Term | None:
    """The value of `part` at which the two sides meet, if they are linear in it."""
    if relation.op == "!=":
        return None
    for side, other in relation.args, relation.args[::-1]:
        if side is part and part not in subterms(other):
            return other
    gap = by.gap(relation)
    rest = substitute(gap, {part: ZERO})
    slope = scope.simplified(substitute(gap, {part: ONE}) - rest)
    if slope is ZERO:
        return None
    return -rest if slope is ONE else -rest / slope


def pieces(term: Term, name: Term) -> list[tuple[Term, Term]]:
    """The term as a sum of coefficients, which are free of `name`, times other terms."""

    def scaled(x: Term, op: str, c: Term) -> list[tuple[Term, Term]]:
        return [(a / c if op == "/" else _times(c, a), b) for a, b in pieces(x, name)]

    def free(x: Term) -> bool:
        return name not in subterms(x)

    match term:
        case _ if free(term):
            return [(term, ONE)]
        case Term("+", (x, y)):
            return pieces(x, name) + pieces(y, name)
        case Term("-", (x, y)):
            return pieces(x, name) + scaled(y, "*", -ONE)
        case Term("neg", (x,)):
            return scaled(x, "*", -ONE)
        case Term("*" | "/" as op, (x, c)) if free(c):
            return scaled(x, op, c)
        case Term("*", (c, x)) if free(c):
            return scaled(x, "*", c)
        case Term("*" | "/" as op, (x, y)):
            match pieces(x, name), pieces(y, name):
                case [(a, p)], [(b, q)]:
                    return [(_times(a, b), _times(p, q)) if op == "*" else (_over(a, b), p / q)]
    return [(ONE, term)]


def _times(x: Term, y: Term) -> Term:
    return y if x is ONE else x if y is ONE else x * y


def _over(x: Term, y: Term) -> Term:
    return x if y is ONE else x / y
