"""Simpler forms of a formula on parts of its domain, for the quick pass. Trusted.

The quick arithmetic cannot hold 0, so it settles no element of a formula with a subterm that is
exactly 0 there, as floor(p) is for 0 < p < 1. A branch is the formula without that subterm.
"""

from collections.abc import Iterator
from typing import NamedTuple

from exact.terms.term import ZERO, Term, apply, fold, rebuild, substitute, subterms

_Case = tuple[tuple[Term, ...], dict[Term, Term]]
"""Conditions, and a subterm with what it equals where they hold."""


class Branch(NamedTuple):
    """A formula, and the rules of its domain."""

    body: Term
    rules: tuple[Term, ...]


def branches(whole: Branch) -> Iterator[Branch]:
    """Split a formula at each subterm that is often exactly 0. Most formulas have no branch.

    Where the rules of a branch hold, so do those of `whole`, and the two bodies are equal.

    >>> from exact.terms.term import variable
    >>> p = variable("p")
    >>> [*branches(Branch(1 + apply("floor", p) * p, ()))]
    [Branch(body=<Term 1>, rules=(<Term p > 0>, <Term p < 1>))]
    """
    for conditions, replacement in _first_split(whole.body):
        body, *rules = (
            fold(substitute(term, replacement), _without_zeros)
            for term in (whole.body, *whole.rules)
        )
        branch = Branch(body, (*rules, *conditions))
        yield from branches(branch) if _first_split(body) else [branch]


def _first_split(body: Term) -> list[_Case]:
    return next(filter(None, map(_cases, subterms(body))), [])


def _cases(node: Term) -> list[_Case]:
    match node:
        case Term("floor", (Term("var") as x,)):
            return [((apply(">", x, 0), apply("<", x, 1)), {node: ZERO})]
        case Term("binary_kl", (Term("min", (x, y)) as least, q)) if q in (x, y):
            return [((apply("<", x, y),), {least: x}), ((apply(">=", x, y),), {least: y})]
    return []


def _without_zeros(node: Term, args: list[Term]) -> Term:
    """A term that equals `node` at these arguments, wherever that is defined."""
    if (node.op == "*" and ZERO in args) or (node.op == "binary_kl" and args[0] is args[1]):
        return ZERO
    if node.op in ("+", "-") and args[1] is ZERO:
        return args[0]
    return rebuild(node, args)
