"""Which mistake a failed union-bound argument makes. No verdict rests on this.

A mistake is named only if the sound calculation overspends the claim's budget, while the
calculation with that mistake never does, and spends all of it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from exact.base.errors import ExactError
from exact.kernel.certificate import Problem
from exact.search.counterexamples.anchorings import names_in
from exact.search.counterexamples.batches import Rough
from exact.search.counterexamples.budgets import Budget, Setting, Unreadable
from exact.search.counterexamples.schedule import Shape, distinct
from exact.search.counterexamples.trials import Trials
from exact.search.floats import Floats
from exact.terms.binders import OUTCOME
from exact.terms.domain import unfold
from exact.terms.signature import BINDERS
from exact.terms.sorts import NUMBERS
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    number,
    substitute,
    subterms,
    unknowns,
)

_FEW = [Shape(2, 2, 7, cut=True), Shape(3, 3, 50, cut=True)]
_MANY = [Shape(24, 1, 50, cut=True), Shape(1, 24, 50, cut=True)]
_SLACK, _OFTEN = 1e-3, 0.15

_EACH, _SCALE, _MEMBER, _ALL = slice(None), slice(1), slice(-1, None), slice(0)
"""Means are in one group if they agree in these places. Each group is given the whole budget."""


class _Tails(NamedTuple):
    """How Hoeffding's bound is taken."""

    sides: int = 2
    unit: bool = False


_SOUND = _Tails()
_Test = Callable[[Sequence[Budget], _Tails], bool]


@np.errstate(all="ignore")
def find_mistakes(problem: Problem, earlier: Sequence[Term]) -> tuple[str, ...]:
    """The mistakes that a step makes, after the `earlier` steps of its block."""
    assumptions, claims = _scaled_down(problem.assumptions, [*earlier, problem.claim])
    while (claim := claims[-1]).op == "or" and [x.op for x in claim.args[:-1]] == ["not"]:
        assumptions, claims = (*assumptions, *claim.args[0].args), [claim.args[1]]
    # An assumption that the step merely fails to cite is no mistake of these kinds.
    problem = Problem(assumptions, tuple(range(len(assumptions))), claim)
    breaks = [i for i, (a, b) in enumerate(pairwise(claims), 1) if a.args[1:] != b.args[:1]]
    claims = claims[max(breaks, default=0) :]
    op = next((link.op for link in reversed(claims) if link.op in INEQUALITIES), "<=")
    if claim.op not in (*INEQUALITIES, "="):
        return _diagnosis(problem) if _has("P", claim) else ()
    # Arithmetic further down a chain goes wrong for a reason that only its probability shows.
    for start in (c.args[0] for c in reversed(claims) if _has("P", c.args[0]) or c is claim):
        before, after = (replace(problem, claim=apply(op, start, side)) for side in claim.args)
        sound = start is claim.args[0] or not _overspent(_budgets(before, _FEW))
        if sound and _has("P", after.claim) and (found := _diagnosis(after)):
            return found
    left, right = claim.args
    return _in_a_sum(problem, left, right) if "<" in op else _in_a_sum(problem, right, left)


def _scaled_down(
    assumptions: Sequence[Term], claims: list[Term]
) -> tuple[tuple[Term, ...], list[Term]]:
    """The same argument about a few candidates, where it counts too many to write out."""
    guards = (t.args for t in subterms(*assumptions, *claims) if t.op == "<=")
    ends = {end for x, end in guards if (x.op, x.sort) == ("bound", "int")}
    ends |= {x for given in assumptions if ends & {*given.args} for x in given.args}
    closed = (
        end
        for end in ends
        if end.sort == "int" and not (unknowns(end) or end.loose or end.scopes or _has("rank", end))
    )
    few = {end: number(5) for end in closed if Rough({}).value(unfold(end)) > 32}
    return tuple(substitute(x, few) for x in assumptions), [substitute(x, few) for x in claims]


def _has(op: str, *terms: Term) -> bool:
    return any(t.op == op for t in subterms(*terms))


def _budgets(problem: Problem, shapes: Sequence[Shape]) -> list[Budget]:
    budgets = []
    for shape in distinct(shapes, *problem.assumptions, problem.claim):
        try:
            budgets.append(Budget(problem, shape))
        except Unreadable:
            return []
        except ExactError:
            continue
    return budgets


def _overspent(budgets: Iterable[Budget], tails: _Tails = _SOUND) -> bool:
    return any((b.spent(b.coins.means, *tails) > 1 + _SLACK).any() for b in budgets)


def _diagnosis(problem: Problem) -> tuple[str, ...]:
    """The fewest mistakes that account for the claim."""
    budgets = _budgets(problem, _FEW)
    if budgets and not _overspent(budgets):
        budgets += _budgets(problem, _MANY)
    if not _overspent(budgets):
        return ()
    chosen = any(event.chosen for budget in budgets for event in budget.spending.values())
    union = "chosen_from_data" if chosen else "union_left_out"
    fits = partial(_fits, 0.7 if _is_rough(problem, budgets[-1]) else 0.99)
    tests: list[tuple[str, _Test]] = [("weights_past_one", partial(_weighted, _SCALE))]
    tests += [(union, partial(fits, places, None)) for places in (_EACH, _SCALE)]
    # Scales may differ in size, but each has a first member.
    tests += [(union, partial(fits, _MEMBER, 1))]
    tests += [("weights_past_one", partial(_weighted, _EACH)), ("", partial(fits, _ALL, None))]
    if OUTCOME in subterms(problem.claim) or all(_has("P", x) for x in problem.claim.args):
        # The bound may be that of one candidate, whom the coins puts first.
        tests.append((union, partial(fits, _EACH, 1)))
    # An oracle inequality needs only one side of each deviation.
    sidings = (2,) if budgets[-1].is_oracle else (2, 1)
    stories = []
    for unit, sides, (name, test) in product((False, True), sidings, tests):
        if names := [*filter(None, (name, "unit_range" * unit, "one_sided_tail" * (sides == 1)))]:
            stories.append((tuple(names), partial(test, budgets, _Tails(sides, unit))))
    # Between two candidates and two sides, only the wording can decide.
    first = ("one_sided_tail",) if _says_one_side(problem.claim) else ()
    stories.sort(key=lambda story: (len(story[0]), story[0] != first))
    return next((names for names, fit in stories if fit()), ())


def _says_one_side(claim: Term) -> bool:
    given = (zip(t.symbol.parameters, t.args, strict=False) for t in subterms(claim))
    return any(("sides", ONE) in pairs for pairs in given)


def _is_rough(problem: Problem, budget: Budget) -> bool:
    """Whether a claim that means to spend its whole budget can be seen to spend less.

    Printed numbers are rounded, and only the first terms of a series are written out.
    """
    printed = all(x in budget.coins.measures for r in budget.relations for x in names_in(r))
    ranges = (t.args[0] for t in subterms(problem.claim) if t.op == ">=")
    endless = _has("rank", problem.claim) or any(t.op == "bound" for t in ranges)
    return printed or endless


def _groups(budget: Budget, places: slice) -> list[list[Term]]:
    groups: dict[object, list[Term]] = {}
    for name, mean in budget.coins.means.items():
        spends = any(name in event.radii for event in budget.spending.values())
        if spends and (places != _MEMBER or len(mean.places) > 1):
            alone = places == _EACH or (places != _ALL and not mean.places)
            groups.setdefault(name if alone else mean.places[places], []).append(name)
    return [*groups.values()]


def _fits(
    whole: float, places: slice, most: int | None, budgets: Sequence[Budget], tails: _Tails
) -> bool:
    """Whether each group, alone, never overspends, and often spends the `whole` budget."""
    fits = False
    for budget in budgets:
        shares = [budget.spent(group, *tails) for group in _groups(budget, places)[:most]]
        if any((share > 1 + _SLACK).any() for share in shares):
            return False
        # The largest model decides: among two candidates, a factor of 2 has many explanations.
        if (failing := budget.spent(budget.coins.means) > 1 + _SLACK).any():
            fits = min((float(np.mean(x[failing] > whole)) for x in shares), default=0) >= _OFTEN
    return fits


def _weighted(places: slice, budgets: Sequence[Budget], tails: _Tails) -> bool:
    """Whether each group spends the share that its own weight gives it, and that is too much."""
    # If the weights of the scales are in order, what is left out is the union within a scale.
    firsts = (b.spent(group, *tails) for b in budgets for group in _groups(b, _MEMBER)[:1])
    if places == _EACH and not any((share > 1 + _SLACK).any() for share in firsts):
        return False
    return _overspent(budgets, tails) and all(
        _are_weights(
            budget.at,
            [budget.spent(group, *tails) for group in groups],
            [[part for mean in group for part in budget.wording[mean]] for group in groups],
        )
        for budget in budgets
        if len(groups := _groups(budget, places)) > 1 or _overspent([budget], tails)
    )


def _are_weights(at: Trials, shares: Sequence[Floats], wordings: Sequence[Sequence[Term]]) -> bool:
    """Whether each share stands in its wording: as a weight, its inverse or a code length."""
    numbers = [
        {t for t in subterms(*wording) if t.sort in NUMBERS and at.coins.is_sure(t)}
        for wording in wordings
    ]

    def readings(term: Term) -> Iterator[Floats]:
        yield (x := at.value(term))
        # What all have in common, such as the number of candidates, is no inverse weight.
        yield from () if all(term in own for own in numbers) else (1 / x, np.exp(-x), 2**-x)

    def stands(share: Floats, terms: set[Term]) -> bool:
        near = (abs(share - x) <= _SLACK * share + 1e-6 for t in terms for x in readings(t))
        return any((same | np.isnan(share)).all() for same in near)

    some_less = any((share < 1 - _SLACK).any() for share in shares)
    return len(shares) > 1 and some_less and all(map(stands, shares, numbers))


def _in_a_sum(problem: Problem, low: Term, high: Term) -> tuple[str, ...]:
    """For a step `low <= high` with one sum and no probability, whose terms are the shares."""
    gap, sampled = unfold(high - low), _has("sample", *problem.assumptions)
    binders = [t for t in subterms(gap, whole=BINDERS) if t.op in BINDERS]
    if [t.op for t in binders] != ["sum"] or _has("P", gap) or OUTCOME in subterms(gap):
        return ()
    [total] = binders
    if total.value == "int" and total.bodies[0].op == "and" and not sampled:
        return ()  # Away from probability, a sum over a finite range is seldom one of weights.
    for shape in distinct([*_FEW, *_MANY], *problem.assumptions, problem.claim):
        with suppress(ExactError):
            setting = Setting(problem, shape)
            coins, at, pairs = setting.coins, setting.at, setting.coins.instances(total)
            terms = [body for guard, body in pairs if coins.value(guard) is TRUE]
            budget, *left = (
                at.value(coins.term(substitute(gap, {total: term}))) for term in (ZERO, *terms)
            )
            shares = np.array(
                [np.where(setting.met & (budget > 0), 1 - x / budget, np.nan) for x in left]
            )
            if len(terms) < len(pairs) or (shares < -_SLACK).any() or (shares > 1 + _SLACK).any():
                return ()
            if (shares.sum(axis=0) > 1 + _SLACK).any():
                if sampled and not (shares < 1 - _SLACK).any():
                    return ("union_left_out",)
                wordings = [[coins.term(term)] for term in terms]
                return ("weights_past_one",) * _are_weights(at, [*shares], wordings)
    return ()
