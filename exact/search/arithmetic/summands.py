"""Compares the two sides of an inequality term by term, as they are written."""

from functools import reduce
from itertools import combinations

import numpy as np

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.arithmetic.context import Context
from exact.terms.signature import FUNCTIONS
from exact.terms.term import ZERO, Term, apply, subterms, unknowns

_Summand = tuple[int, Term]
"""A sign and a term."""

_SUMS = ("+", "-")
_MOST_SUMMANDS = 10
_LARGEST_GROUP = 3


def term_by_term(ctx: Context, claim: Term, depth: int) -> Proof | None:
    """The normal form of a polynomial loses nothing, so this is for roots and the like."""
    curved = any((t.op in FUNCTIONS or t.op == "^") and unknowns(t) for t in subterms(claim))
    if claim.op not in ("<=", ">=") or not curved or not ctx.samples.count:
        return None
    high, low = sides(claim)
    for distribute in (False, True):
        summands = _uncancelled(_summands(high, 1, distribute) + _summands(low, -1, distribute))
        if len(summands) <= _MOST_SUMMANDS and len(groups := _groups(ctx, summands)) > 1:
            proofs = []
            for group in groups:
                if not (proof := ctx.prove(apply(">=", *_totals(group)), depth)):
                    return None
                proofs.append(proof)
            return by.linear(claim, *proofs)
    return None


def _summands(term: Term, sign: int, distribute: bool) -> list[_Summand]:
    match term:
        case Term("+" | "-" as op, (x, y)):
            second = _summands(y, sign if op == "+" else -sign, distribute)
            return _summands(x, sign, distribute) + second
        case Term("neg", (x,)):
            return _summands(x, -sign, distribute)
        case Term("*", (x, y)) if distribute and (x.op in _SUMS) != (y.op in _SUMS):
            factor, total = (y, x) if x.op in _SUMS else (x, y)
            return [(way, factor * part) for way, part in _summands(total, sign, False)]
    return [] if term is ZERO else [(sign, term)]


def _uncancelled(summands: list[_Summand]) -> list[_Summand]:
    kept: list[_Summand] = []
    for sign, term in summands:
        if (-sign, term) in kept:
            kept.remove((-sign, term))
        else:
            kept.append((sign, term))
    return kept


def _totals(group: list[_Summand]) -> list[Term]:
    """What is added, and what is subtracted."""
    parts = ([term for sign, term in group if sign == way] for way in (1, -1))
    return [reduce(Term.__add__, terms or [ZERO]) for terms in parts]


def _groups(ctx: Context, summands: list[_Summand]) -> list[list[_Summand]]:
    """A partition into small groups, each of which seems not to be negative."""
    for size in range(2, min(_LARGEST_GROUP, len(summands) - 2) + 1):
        for places in combinations(range(len(summands)), size):
            group = [summands[place] for place in places]
            rest = [x for place, x in enumerate(summands) if place not in places]
            if _is_a_comparison(ctx, group) and _is_a_comparison(ctx, rest):
                return [group, *_groups(ctx, rest)]
    return [summands]


def _is_a_comparison(ctx: Context, group: list[_Summand]) -> bool:
    """Whether it has terms of both signs, and no point makes it negative."""
    if len({sign for sign, _ in group}) < 2:
        return False
    high, low = map(ctx.samples.term, _totals(group))
    return not np.any(high - low < -1e-9 * (np.abs(high) + np.abs(low)))
