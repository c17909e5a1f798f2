"""Points that the kernel accepts: instances, undefined places and counterexamples.

Each search proposes formulas for the unknowns, and the first that pass the kernel are shrunk.
Effort is counted in points, never in seconds, so results repeat.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from math import ceil

import numpy as np

from exact.kernel.certificate import Problem
from exact.kernel.point_verdicts import check_meets, check_refuted, check_undefined
from exact.kernel.verdicts import obligations
from exact.kernel.witness import Point
from exact.search.counterexamples.anchorings import (
    Anchorings,
    Stage,
    draw,
    formulas,
    names_in,
    points_of,
)
from exact.search.counterexamples.batches import Fine, Mask, Rough
from exact.search.counterexamples.climbing import climb, costs
from exact.search.counterexamples.constraints import Goal, failing, landmarks, negation, setting
from exact.search.counterexamples.linear import linear_solutions
from exact.search.counterexamples.scatter import Scatter, ordered
from exact.search.counterexamples.simplest import Formulas, exactly, length, recognised, shrink
from exact.search.deadline import Deadline, OutOfTime
from exact.search.floats import Floats
from exact.terms.term import ONE, ZERO, Term, subterms

EFFORTS = range(3)

_SCATTERS = (
    [Scatter(200, orders=1)],
    [Scatter(1000, 3), Scatter(1000, 14), Scatter(40, 40, 1, Fine)],
    [
        *(Scatter(4000, decades, 2) for decades in (1, 2, 3, 4, 8, 14)),
        *(Scatter(120, decades, 1, Fine) for decades in (4, 20, 40, 240)),
    ],
)
_CLIMBS, _FIXINGS, _CHECKS = (0, 2, 6), (0, 3, 12), (2, 3, 4)
_USUAL_SIZE = 60
"""Goals with more subterms than this get fewer points, so that they take about as long."""


def find_instance(problem: Problem, effort: int, deadline: Deadline) -> Point | None:
    """A point that meets all the assumptions."""
    everything = range(len(problem.assumptions))
    goal = Goal(*setting(problem, everything), [], partial(check_meets, problem, everything))
    return solve(goal, effort, deadline)


def solve(goal: Goal, effort: int, deadline: Deadline) -> Point | None:
    """Values for the unknowns of a goal that pass its check."""
    # Sampling in turn seldom gets through a long chain of inequalities, which a constant meets.
    constants = (dict.fromkeys(goal.names, value) for value in (ONE, ZERO))
    return _first(goal, chain(_proposals(goal, effort, 1, deadline), constants), deadline)


def find_undefined(problem: Problem, effort: int, deadline: Deadline) -> Point | None:
    """A point that meets all the assumptions, at which a term of the claim has no value."""
    names, given = setting(problem, range(len(problem.assumptions)))
    needs, check = obligations(problem.claim), partial(check_undefined, problem)
    with np.errstate(all="ignore"):
        needs = [n for n in needs if n not in given and (names_in(n) or not Fine({}).meets([n]))]
        if needs and not effort:
            # One set of points serves all conditions, so that the quick search stays quick.
            random, order = np.random.default_rng(0), ordered(given, names)
            stages, anchorings, _ = Scatter(300).run(given, order, needs, random)
    for need in needs:
        goal = Goal(names, given, negation(need), check)
        if effort:
            proposals = _proposals(goal, effort, len(needs), deadline)
        else:
            proposals = _finalists(goal, stages, anchorings, Rough, _CHECKS[0])
        if (point := _first(goal, proposals, deadline)) is not None:
            return point
    return None


def find_counterexample(problem: Problem, effort: int, deadline: Deadline) -> Point | None:
    """A point that meets the usable assumptions, at which the claim is defined and false."""
    (names, given), (defined, false) = setting(problem, problem.usable), failing(problem.claim)
    goal = Goal(names, list(dict.fromkeys(given + defined)), false, partial(check_refuted, problem))
    return _first(goal, _proposals(goal, effort, 1, deadline), deadline)


def _first(goal: Goal, proposals: Iterable[Formulas], deadline: Deadline) -> Point | None:
    """The first proposal that the kernel accepts. One that has a target is made simple."""
    with np.errstate(all="ignore"):
        point = _accepted(goal, proposals, deadline)
        if point and goal.target and length(point) > 4 * len(point) > 4:
            # Shrinking moves one unknown at a time; a fresh start can move them all.
            order, random = ordered(goal.statements, goal.names), np.random.default_rng(0)
            stages, anchorings, _ = Scatter(3000, 1, 1).run(goal.statements, order, (), random)
            with suppress(OutOfTime):
                other = _accepted(goal, _finalists(goal, stages, anchorings, Rough, 1), deadline)
                point = min(point, other or point, key=length)
    return point


def _accepted(goal: Goal, proposals: Iterable[Formulas], deadline: Deadline) -> Point | None:
    tried = []
    for proposal in proposals:
        deadline.left()
        if (point := exactly(proposal)) is not None and point not in tried:
            if goal.accepts(point):
                point = shrink(goal, proposal, point, deadline) if goal.target else point
                return {name: point[name] for name in goal.names}
            tried.append(point)
    return None


def _proposals(goal: Goal, effort: int, shares: int, deadline: Deadline) -> Iterator[Formulas]:
    """Guesses, cheapest first. The work is cut down if it is shared among several goals."""
    if not goal.names:
        yield {}
        return
    random, order = np.random.default_rng(effort), ordered(goal.statements, goal.names)
    marks, levels = landmarks(goal) if effort else ([], [])
    size = sum(1 for _ in subterms(*goal.statements)) + 5 * len(order)
    part, checks = min(1, _USUAL_SIZE / size / shares) if effort else 1, _CHECKS[effort]
    for turn, scatter in enumerate(_SCATTERS[effort]):
        deadline.left()
        turned = _shuffled(order, random) if turn % 2 else order
        scatter = replace(scatter, count=max(int(scatter.count * part), 16))
        stages, anchorings, _ = scatter.run(goal.statements, levels + turned, marks, random)
        yield from _finalists(goal, stages, anchorings, scatter.kind, checks)
    if effort:
        fixings = ceil(_FIXINGS[effort] / shares)
        yield from linear_solutions(goal.statements, order, fixings, random, deadline)
    turns = ceil(_CLIMBS[effort] * part)
    for turn in range(turns):
        turned = _shuffled(order, random) if turn else order
        hints, generations = marks if turn % 2 else [], ceil(50 * _CLIMBS[effort] * part / turns)
        stages, anchorings = _starts(goal, levels * (turn % 2) + turned, hints, random)
        rounds = [(64, Rough, 1.0)]
        if effort == EFFORTS[-1] and turn % 3 == 0:
            rounds += [(16, Rough, 3), (4, Fine, 1)]
        for walkers, kind, longer in rounds:
            if walkers < anchorings.shape[-1]:
                anchorings = anchorings[:, :, _ranked(goal, stages, anchorings, kind)[:walkers]]
            steps = int(generations * longer)
            anchorings = climb(goal, stages, anchorings, kind, steps, random, deadline)
            yield from _finalists(goal, stages, anchorings, kind, checks, near=True)


def _shuffled(order: Sequence[Term], random: np.random.Generator) -> list[Term]:
    return sorted(order, key=lambda name: (name.sort != "int") + random.random())


def _ranked(
    goal: Goal, stages: list[Stage], anchorings: Anchorings, kind: type[Rough]
) -> list[int]:
    """The points from best to worst, by the two measures of `costs` in turn."""
    cost = costs(goal, points_of(stages, anchorings, kind), anchorings.shape[-1])
    return list((cost.reshape(-1, 2).argsort(axis=0, kind="stable") * 2 + (0, 1)).ravel())


def _starts(
    goal: Goal, order: list[Term], hints: list[Term], random: np.random.Generator
) -> tuple[list[Stage], Anchorings]:
    """Walkers: some of the best points of a scatter, and some at random."""
    stages, anchorings, _ = Scatter(800, 3).run(goal.given, order, hints, random)
    if not anchorings.size:
        anchorings = np.array([draw(stage, random, (800,), 3) for stage in stages])
    ranked = _ranked(goal, stages, anchorings, Rough)
    return stages, anchorings[:, :, ranked[:8] + ranked[8:200:8] + ranked[200:648:14]]


def _finalists(
    goal: Goal,
    stages: list[Stage],
    anchorings: Anchorings,
    kind: type[Rough],
    most: int,
    near: bool = False,
) -> Iterator[Formulas]:
    """The plainest anchorings that meet the goal, then closed forms for those that come `near`."""
    if not (count := anchorings.shape[-1]):
        return
    points = points_of(stages, anchorings, kind)
    values = np.array([points.values[s.name] for s in stages], float).reshape(-1, count)
    mantissas, exponents = np.frexp(values)
    oddness = abs(exponents) + sum(mantissas * 2**bits % 1 != 0 for bits in (1, 3, 10, 30)) * 3.0
    oddness = oddness.sum(axis=0) + 1e4 * (costs(goal, points, count) > -1e4)
    usable = np.isfinite(anchorings).all(axis=(0, 1))

    def plainest(chosen: Mask, count: int) -> list[Floats]:
        [places] = (chosen & usable).nonzero()
        _, first = np.unique(oddness[places], return_index=True)
        return [anchorings[:, :, place] for place in places[first[:count]]]

    yield from (formulas(stages, r) for r in plainest(points.meets(goal.statements), most))
    if near:
        close = points.meets(goal.statements, loosely=True) | (kind is Fine)
        yield from (recognised(goal, stages, r) for r in plainest(close, 2 * most))
