"""Bounds a sum of a formula by one that telescopes, after setting a few first terms aside.

The telescoping function g is guessed: an antidifference, an antiderivative, the bound that is asked
for as a function of an end of the range, or a multiple of the term, which is the ratio test.
"""

from collections.abc import Iterator
from contextlib import suppress

from exact.kernel.calculus import derivative
from exact.kernel.certificate import Proof, RuleError
from exact.search import inferences as by
from exact.search.logic import derived, ranges, series, sums
from exact.search.logic.antiderivatives import antiderivatives, antidifferences, is_exponential
from exact.search.logic.monomials import difference
from exact.search.logic.relevance import COMPOUND, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.search.matching import variables
from exact.terms.binders import args_at, function
from exact.terms.term import ZERO, Term, apply, number, substitute, subterms

_SET_ASIDE = (0, 1, 2, 4, 12)
"""How many first terms may be taken as they are."""


def relation(scope: Scope, goal: Term) -> Attempts:
    """For a goal whose one compound atom is a sum."""
    match [atom for atom in atoms(goal) if atom.op in COMPOUND]:
        case [Term("sum") as node] if not _is_known(scope, node):
            asked, found = threshold(goal, node), list[Proof]()
            for _, up in needs(goal):
                for fact in scope.search.nested(bounds(scope, node, up, asked)):
                    found += filter(None, [fact])
                    if fact and goal.op == "=":
                        break
                    yield fact and scope.calculate(goal, [fact], hard=True)
            yield scope.calculate(goal, found, hard=True) if goal.op == "=" and found else None


def _is_known(scope: Scope, node: Term) -> bool:
    """Whether it is 0, or a multiple of a series whose value a rule gives."""
    if any(fact.claim.args[1] is ZERO for fact in sums.expansion(scope, node)):
        return True
    if ranges.ends(node)[1] or not ranges.ends(node)[0]:
        return False
    spoken = [node, *(x for fact in sums.expansion(scope, node) for x in atoms(fact.claim))]
    wholes = (series.whole_series(scope, x) for x in spoken if x.op == "sum")
    return any(whole and not variables(whole.args[0]) and whole in spoken for whole in wholes)


def bounds(scope: Scope, node: Term, up: bool, asked: Term | None) -> Attempts:
    j = derived.local(node)
    if not ranges.ends(node)[0] or not ranges.is_formula(args_at(node, j)[1], j):
        return
    asked = None if asked and any(x.op in COMPOUND for x in atoms(asked)) else asked
    head, steps, rest = ZERO, list[Proof](), node
    for count in _SET_ASIDE[: None if asked else 3]:
        while len(steps) < count:
            if not (step := sums.first_term(scope, rest)):
                return
            value, rest = step.claim.args[1].args
            head, steps = head + value, [*steps, step]
        for proof in _of_rest(scope, rest, up, asked and (asked - head if steps else asked)):
            if proof:
                claim = apply(proof.claim.op, node, head + proof.claim.args[1])
                added = [by.reverse(step) if up else step for step in steps]
                yield by.linear(claim, proof, *added) if steps else proof
                if not asked:
                    return


def _of_rest(scope: Scope, node: Term, up: bool, asked: Term | None) -> Attempts:
    inner, j, body = scope.under(node)
    (low, high), op = ranges.ends(node), "<=" if up else ">="
    if not low:
        return
    for g, integral in _guesses(inner, node, up, asked):
        rise = substitute(g, {j: j + 1}) - g
        total = (substitute(g, {j: high + 1}) if high else ZERO) - substitute(g, {j: low})
        claim = apply(op, body, rise)
        if asked and scope.seems_false(apply(op, total, asked)):
            continue
        if not _is_defined(inner, g) or inner.seems_false(claim):
            continue
        by_slope = integral and _by_mean_value(inner, claim, body, *integral)
        if proof := by_slope or inner.calculate(claim, hard=True):
            inner.remember(proof)
            values = {"a": low, "f": node.args[1], "g": function([j], g)}
            kind = "sum" if high else "series"
            name = f"{kind}_le_of_telescoping" if up else f"le_{kind}_of_telescoping"
            found = scope.theorem(name, b=high or low, **values)
            yield found and [*by.conjuncts(found)][-1]


def _is_defined(scope: Scope, term: Term) -> bool:
    """A guess at whether the logarithms and the divisors of a term are positive."""
    inside = [t.args[-1] for t in subterms(term) if t.op in ("log", "/") and not t.loose]
    moving = (x for x in inside if scope.variable in subterms(x))
    return all(scope.prove(apply("!=", x, 0)) for x in moving)


_Integral = tuple[Term, Term]
"""An antiderivative, and the left end of the interval of length 1 over which it is taken."""


def _guesses(
    scope: Scope, node: Term, up: bool, asked: Term | None
) -> Iterator[tuple[Term, _Integral | None]]:
    """Functions g of j such that g(j + 1) - g(j) is near the term, and 0 at infinity if need be."""
    j = scope.variable
    body, (low, high) = args_at(node, j)[1], ranges.ends(node)
    exponential = is_exponential(body, j)
    if asked and low:
        yield from ((-g, None) for g in _moved(asked, low, j))
        if exponential and up and not high:
            yield -(asked * body / substitute(body, {j: low})), None
    if exact := antidifferences(scope, body, j):
        yield from ((g, None) for g in exact)
    for integral in antiderivatives(scope, body, j) if not (exact and exponential) else ():
        # A term that falls is below the integral up to j and above that from j on.
        yield integral, (integral, j)
        yield substitute(integral, {j: j - 1}), (integral, j - 1)


def _moved(bound: Term, end: Term, j: Term) -> Iterator[Term]:
    """The bound as a function of j, such that j = end gives it back."""
    for x in atoms(end):
        if x.sort == "int" and x in subterms(bound) and (offset := difference(end, x)) is not None:
            yield substitute(bound, {x: ranges.spelling(j - number(offset))})


def _by_mean_value(
    scope: Scope, claim: Term, body: Term, integral: Term, left: Term
) -> Proof | None:
    """Compare a term with the integral over an interval, since the integrand is monotone there."""
    j, (outer, t) = scope.variable, scope.inside("real")
    right = left + 1
    f = substitute(integral, {j: t}) - t * body
    f = f if claim.op == "<=" else -f
    closed = outer.assuming(apply("<=", left, t)).assuming(apply("<=", t, right))
    inside = outer.assuming(apply("<", left, t)).assuming(apply("<", t, right))
    with suppress(RuleError):
        slope, continuous, smooth = derivative(f, t)
        proofs = [by.linear(apply("<=", left, right))]
        wanted = [(inside, x) for x in smooth] + [(closed, x) for x in continuous]
        for place, condition in [(inside, apply(">=", slope, 0)), *wanted]:
            if not (proof := place.calculate(condition, hard=True)):
                return None
            proofs.append(proof)
        ends = (substitute(f, {t: end}) for end in (left, right))
        rises = Proof("mean_value", apply("<=", *ends), tuple(proofs), (f, t))
        return scope.calculate(claim, [rises])
    return None
