"""Where a term is defined, and what its abbreviations stand for. Trusted."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from flint import fmpq

from exact.terms.signature import BINDERS
from exact.terms.term import TRUE, Term, apply, binder, either, fold, negation, rebuild, subterms

_SCOPES = BINDERS | {"or", "and"}
"""Their arguments need not be defined everywhere."""


class Condition(NamedTuple):
    """`subterm` is defined only where `statement` holds."""

    subterm: Term
    statement: Term


def conditions(term: Term) -> list[Condition]:
    """What must hold for `term` to be defined. Each is itself defined where those before hold."""
    found: list[Condition] = []
    for node in subterms(term, whole=_SCOPES):
        if node.op in _SCOPES:
            found += _inside(node)
        found += [Condition(node, need) for need in node.symbol.domain(*node.args)]
    return found


def _inside(node: Term) -> Iterator[Condition]:
    """An argument must be defined for each value of a bound variable, unless one before it decides.

    So `x > 0 and log(x) < 1` is defined everywhere, and a summand need be only under its guard.
    """
    parts = node.bodies if node.op in BINDERS else node.args
    guarded = node.op in ("or", "and") or node.symbol.guarded
    for place, part in enumerate(parts):
        for subterm, need in conditions(part):
            for earlier in reversed(parts[:place]) if guarded else ():
                if earlier is not TRUE:
                    need = either(earlier if node.op == "or" else negation(earlier), need)
            if node.op in BINDERS:
                need = binder(node.symbol.quantifier, node.value, need)
            yield Condition(subterm, need)


def half_unit(printed: str) -> fmpq:
    """Half a unit in the last place of a printed decimal."""
    return fmpq(10) ** int(Decimal(printed).as_tuple().exponent) / 2


def unfold(term: Term) -> Term:
    """Write out each defined symbol, and each `x ~ d` as: x is within half a last place of d."""
    return fold(term, _unfold) if term.abbreviated else term


def _unfold(node: Term, args: Sequence[Term]) -> Term:
    if definition := node.symbol.definition:
        return unfold(definition(*args))
    if node.op == "~":
        return apply("<=", apply("abs", args[0] - args[1]), half_unit(node.value))
    return rebuild(node, args)
