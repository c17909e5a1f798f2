"""Hypothesis strategies for valid parameters of a quantity, and for selection problems."""

import math
import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from hypothesis import assume
from hypothesis import strategies as st

from exact.base.errors import (
    AmbiguousFloatError,
    DomainError,
    InputError,
    UndecidedError,
    suggestion,
)
from exact.base.text import quoted
from exact.bounds.catalogue import QUANTITIES, penalty
from exact.bounds.quantity import Quantity
from exact.bounds.user_formulas import formula
from exact.numbers.value import as_value, compose
from exact.oracle.cases.input_ranges import VOCABULARY
from exact.terms.term import ONE, RELATIONS, ZERO, Term, fold, substitute, unknowns

__all__ = ["parameters", "selection_problems"]

_ORDINARY = {
    name: (VOCABULARY[name].low, VOCABULARY[name].high)
    for name in ("n", "size", "weight", "loss_range")
}
_SMALLEST, _LARGEST = 1e-12, 1e6
_TIES = ("none", "exact", "near")


def parameters(quantity: Any, /, **choices: Any) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments in the domain of a quantity, its name, or a formula.

    Whole parameters are ints and the others floats, of ordinary size, with the ends of the domain
    among them. A choice is one value, a pair (low, high), a strategy, or None to leave a parameter
    at its default.

    >>> from hypothesis import find
    >>> find(parameters("binomial_upper", alpha=0.05), lambda p: p["k"] == p["n"] > 2)
    {'k': 3, 'n': 3, 'alpha': 0.05}
    """
    if not isinstance(quantity, Quantity):
        if isinstance(quantity, str) and quantity.isidentifier() and quantity not in QUANTITIES:
            raise InputError(f"there is no quantity {quantity}{suggestion(quantity, QUANTITIES)}")
        quantity = QUANTITIES.get(quantity) or formula(quantity)
    omitted = {x for x in quantity.parameters if x in choices and choices[x] is None}
    quantity.plan(tuple(x for x in {**quantity.parameters, **choices} if x not in omitted))
    defaults = {p: d for p, d in quantity.definition.defaults.items() if p.value in omitted}
    rules = [substitute(rule, defaults) for rule in quantity.definition.domain]
    ranges = {x: _range(x, choice) for x, choice in choices.items() if isinstance(choice, tuple)}
    given = {x: _strategy(choices[x]) for x in choices if x not in ranges and x not in omitted}
    free = [p for x, p in quantity.parameters.items() if x not in given and x not in omitted]
    # What stands alone on the lesser side of a rule, as k in k <= n, is drawn after the other side.
    joint = [rule for rule in rules if rule.op in ("<=", "<") and len(unknowns(rule)) > 1]
    free.sort(key=lambda p: (any(rule.args[0] is p for rule in joint), p.value not in ranges))

    @st.composite
    def drawn(draw: st.DrawFn) -> dict[str, Any]:
        point = {name: draw(strategy) for name, strategy in given.items()}
        for p in free:
            known = {quantity.parameters[x]: as_value(value, x).term for x, value in point.items()}
            ready = (rule for rule in rules if {*unknowns(rule)} - {*known} == {p})
            ends = [_ends(substitute(rule, known), p) for rule in ready]
            point[p.value] = draw(_numbers(p, ends, ranges.get(p.value)))
        assume(_is_valid(quantity, point))
        return {name: point[name] for name in quantity.parameters if name in point}

    return drawn()


def _strategy(choice: Any) -> st.SearchStrategy[Any]:
    return choice if isinstance(choice, st.SearchStrategy) else st.just(choice)


def _range(name: str, pair: tuple[Any, ...]) -> tuple[float, float]:
    ends = [as_value(end, name) for end in pair]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise InputError(f"{name}: a range is (low, high), not {quoted(pair)}")
    return ends[0].float64("up"), ends[1].float64("down")


def _is_valid(quantity: Quantity, point: Mapping[str, Any]) -> bool:
    try:
        quantity(**point)
    except (AmbiguousFloatError, DomainError, UndecidedError):
        return False
    return True


@lru_cache(maxsize=256)
def _ends(rule: Term, p: Term) -> tuple[float, float]:
    """The least and greatest float that meet a rule which is linear in p. Others are not solved."""
    unsolved = -math.inf, math.inf
    if rule.op not in RELATIONS or _degree(gap := rule.args[0] - rule.args[1], p) != 1:
        return unsolved
    try:
        at_0, at_1 = (compose(substitute(gap, {p: x}), {}) for x in (ZERO, ONE))
        root, slope = at_0 / (at_0 - at_1), (at_1 - at_0).sign()
        sides = [sign * slope for sign in RELATIONS[rule.op]]
        low, high = root.float64("up"), root.float64("down")
    except (DomainError, UndecidedError):
        return unsolved
    if 0 not in sides and low == high:
        low, high = math.nextafter(low, math.inf), math.nextafter(high, -math.inf)
    return -math.inf if -1 in sides else low, math.inf if 1 in sides else high


def _degree(term: Term, p: Term) -> float:
    def degree(node: Term, args: list[float]) -> float:
        if node.op in ("+", "-", "neg") or (node.op == "/" and not args[1]):
            return max(args)
        return sum(args) if node.op == "*" else math.inf if any(args) else node is p

    return fold(term, degree)


def _numbers(
    p: Term, ends: list[tuple[float, float]], wanted: tuple[float, float] | None
) -> st.SearchStrategy[Any]:
    """Numbers within all `ends`, and within `wanted` or else of ordinary size."""
    ends = [*ends, wanted or (-math.inf, math.inf), (-sys.float_info.max, sys.float_info.max)]
    low, high = max(end[0] for end in ends), min(end[1] for end in ends)
    smallest = math.ulp(0)
    if not wanted:
        least, most = _ORDINARY.get(p.value, (-_LARGEST, _LARGEST))
        if max(low, least) > min(high, most):
            least, most = sorted((x := min(low, high, key=abs), 1000 * x))
        low, high = max(low, least), min(high, most)
        smallest = abs(least) if 0 < least < _SMALLEST else _SMALLEST
    if p.sort == "int":
        return _integers(math.ceil(low), math.floor(high))
    return _floats(float(low), float(high), smallest)


@lru_cache(maxsize=256)
def _integers(low: int, high: int) -> st.SearchStrategy[int]:
    if low > high:
        return st.nothing()
    few = st.integers(low, min(low + 100, high))
    return few | st.integers(low, high) | few.map(lambda x: low + high - x) | st.just(high)


@lru_cache(maxsize=256)
def _floats(low: float, high: float, smallest: float) -> st.SearchStrategy[float]:
    """The ends, 0, and magnitudes from `smallest` on, spread evenly and by their logarithms."""
    if low > high:
        return st.nothing()

    def magnitudes(a: float, b: float) -> st.SearchStrategy[float]:
        if b <= 0:
            return st.nothing()
        a = max(a, smallest) if b > smallest else max(a, math.ulp(0))
        logarithms = st.floats(math.log(a), math.log(b)).map(math.exp)
        modest = st.integers(1, 100).map(lambda x: x / 100)
        spread = (modest | logarithms).map(lambda x: min(max(x, a), b))
        return spread | st.floats(a, b) | st.sampled_from([a, b])

    zero = st.just(0.0) if low <= 0 <= high else st.nothing()
    return magnitudes(low, high) | magnitudes(-high, -low).map(float.__neg__) | zero


def selection_problems(
    *, max_candidates: int = 8, ties: str | None = None
) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments for `select`: risks, n, alpha, sizes and weights, as floats and ints.

    With ties="exact", at least two candidates have the least score. With "near", the least two
    scores are within 1e-15. With "none" no tie is arranged. By default all three kinds come up.

    >>> import exact
    >>> from hypothesis import given
    >>> @given(selection_problems(ties="exact"))
    ... def test_ties(problem):
    ...     assert len(exact.select(**problem).minimizers) > 1
    >>> test_ties()
    """
    if ties is not None and ties not in _TIES:
        raise InputError(f"ties is one of {', '.join(_TIES)}, not {quoted(ties)}")
    least = 2 if ties in ("exact", "near") else 1
    if type(max_candidates) is not int or max_candidates < least:
        raise InputError(f"max_candidates is at least {least}, not {quoted(max_candidates)}")
    kinds = [ties] if ties else _TIES if max_candidates > 1 else ["none"]
    return st.one_of([_problems(max_candidates, kind) for kind in kinds])


@st.composite
def _problems(draw: st.DrawFn, most: int, ties: str) -> dict[str, Any]:
    count = draw(st.integers(1 if ties == "none" else 2, most))

    def each(strategy: st.SearchStrategy[Any]) -> list[Any]:
        return draw(st.lists(strategy, min_size=count, max_size=count))

    # From 50 observations on, two penalties differ by less than 1, so risks can make up for it.
    n = draw(_integers(1 if ties == "none" else 50, 10**9))
    alpha = draw(_floats(_SMALLEST, 0.99, _SMALLEST))
    risks = each(st.integers(0, n).map(lambda k: k / n) | st.floats(0, 1))
    sizes, shares = each(_integers(1, 2**39)), each(st.integers(1, 1024))
    tied = [] if ties == "none" else draw(st.permutations(range(count)))
    tied = tied[: draw(st.integers(2, count))] if tied else []
    if ties == "exact":
        # A penalty depends on size/weight alone.
        size, share = sizes[tied[0]], shares[tied[0]]
        for j in tied:
            factor = draw(st.integers(1, 2))
            sizes[j], shares[j] = size * factor, share * factor
    # A power of two keeps the weights exact, and so their sum at most 1.
    weights = [share / 2 ** (sum(shares) - 1).bit_length() for share in shares]
    if tied:
        penalties = [penalty(n, alpha, *pair) for pair in zip(sizes, weights, strict=True)]
        rough = [*map(float, penalties)]
        top = max(rough[j] for j in tied)
        score = draw(st.floats(top, min(rough) + 0.99))
        for j, value in enumerate(penalties):
            level = max(float(score - value), 0.0)
            if j not in tied:
                risks[j] = max(risks[j], level + 1e-9)
            else:
                ulps = draw(st.integers(-2, 2)) if ties == "near" else 0
                risks[j] = max(level + ulps * math.ulp(level), 0.0)
    return {"risks": risks, "n": n, "alpha": alpha, "sizes": sizes, "weights": weights}
