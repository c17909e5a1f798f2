"""Guesses antiderivatives and antidifferences: by trial forms, and later by computer algebra."""

from collections.abc import Iterator
from functools import reduce

from exact.search import symbolic
from exact.search.logic.monomials import pieces
from exact.search.logic.scope import Scope
from exact.search.logic.shapes import slope
from exact.terms.term import Term, apply, log, substitute, subterms


def antidifferences(scope: Scope, term: Term, j: Term) -> list[Term]:
    """Functions g with g(j + 1) - g(j) = term. That of a convergent series tends to 0."""
    if is_exponential(term, j):
        ratio = scope.simplified(substitute(term, {j: j + 1}) / term, apply(">", term, 0))
        if j not in subterms(ratio):
            return [term / (ratio - 1)]
        return symbolic.antidifferences(term, j)
    return symbolic.antidifferences(term, j) if scope.search.depth > 2 else []


def antiderivatives(scope: Scope, term: Term, x: Term) -> list[Term]:
    parts = [
        (c, next(_by_trial(scope, monomial, x), None)) for c, monomial in pieces(term, x, False)
    ]
    if parts and all(integral for _, integral in parts):
        return [reduce(Term.__add__, (c * integral for c, integral in parts if integral))]
    return symbolic.antiderivatives(term, x) if scope.search.depth > 2 else []


def is_exponential(term: Term, x: Term) -> bool:
    return any(t.op in ("^", "exp") and x in subterms(t.args[-1]) for t in subterms(term))


def _by_trial(scope: Scope, term: Term, x: Term) -> Iterator[Term]:
    """The forms whose derivative is a multiple of the term, as a power of x + a gains a factor."""
    inner = [t.args[t.op == "/"] for t in subterms(term) if t.op in ("^", "sqrt", "/")]
    bases = [*dict.fromkeys([x, *(base for base in inner if x in subterms(base))])]
    forms = [term * base for base in bases] + [log(base) for base in bases]
    if log(x) in subterms(term):
        forms = [term * x * log(x), log(log(x)), x * log(x) - x]
    for form in [term] if is_exponential(term, x) else forms:
        if (rate := slope(form, x)) and (rate := scope.simplified(rate)).value != 0:
            factor = scope.simplified(term / rate, apply(">", term, 0))
            yield from [] if x in subterms(factor) else [scope.simplified(factor * form)]
