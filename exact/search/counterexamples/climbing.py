"""Local optimisation of anchorings: many walkers, each keeping the best of its random moves."""

from collections.abc import Sequence

import numpy as np

from exact.search.counterexamples.anchorings import Anchorings, Stage, draw, points_of
from exact.search.counterexamples.batches import STRICT, Rough
from exact.search.counterexamples.constraints import Goal
from exact.search.deadline import Deadline
from exact.search.floats import Floats
from exact.terms.term import Term

_MOVES = 12
_FOUND, _INFEASIBLE = -1e4, 1e4


def costs(goal: Goal, points: Rough, count: int) -> Floats:
    """How far each point is from a witness, on a logarithmic scale.

    Even points measure the shortfall as it is and odd ones relative to the size of the terms:
    the first kind is drawn to where both sides vanish, and the second to where both are huge.
    """
    relative = np.arange(count) % 2 == 1
    outside, short, sure = np.zeros(count), np.zeros(count), np.ones(count, bool)
    for statement in goal.given:
        if not (met := points.meets([statement])).all():
            outside += np.where(met, 0, _violation(statement, points))
    for relation in goal.target:
        slack, error = points.slack(relation)
        short += np.maximum(error - slack, 0) / np.where(relative & (error > 0), error, 1)
        sure &= slack > error
        if relation.op in STRICT:
            short[np.broadcast_to(abs(slack) <= error, count)] = np.inf
    cost = np.where(sure, _FOUND, np.nan_to_num(np.log(short), nan=1e3, posinf=1e3, neginf=-1e3))
    return np.where(outside > 0, _INFEASIBLE + np.log(outside), cost)


def _violation(statement: Term, points: Rough) -> Floats:
    slack, error = points.slack(statement)
    tie = 1e-3 if statement.op in STRICT else 1e-300
    relative = np.fmin(abs(slack) / error * 1e-15, 1)
    return np.asarray(np.fmin(np.log1p(abs(slack)) + relative + tie, 1e3))


def climb(
    goal: Goal,
    stages: Sequence[Stage],
    anchorings: Anchorings,
    kind: type[Rough],
    generations: int,
    random: np.random.Generator,
    deadline: Deadline,
) -> Anchorings:
    """Move an even number of walkers until one is a witness beyond doubt."""
    size, _, count = anchorings.shape
    walkers, shape = np.arange(count), (size, _MOVES, count)
    # Walkers that never jump cannot be lured from a narrow dip to a place where the sides only
    # touch. Those that move one unknown leave the others simple, as an exact touch needs.
    jumps = (walkers % 4 < 2) & (np.arange(_MOVES)[:, None] < _MOVES // 3)
    mobile = (walkers % 16 < 12) | (np.arange(size)[:, None, None] == walkers // 2 % size)
    pace, drift = np.full(count, 0.1), np.zeros((size, count))
    cost = costs(goal, points_of(stages, anchorings, kind), count)
    for generation in range(generations):
        deadline.left()
        if cost.min() == _FOUND:
            break
        paces = np.where(jumps, 3, pace * 10) * 10 ** random.uniform(-2.5, 0, shape[1:])
        single = np.arange(size)[:, None, None] == random.integers(size, size=shape[1:])
        moving = mobile & (single | (random.random(shape) < random.random(shape[1:])))
        steps = paces * random.standard_normal(shape) * moving
        steps[:, -3:] = steps[:, -3:] / 4 + drift[:, None] * random.uniform(0, 2, (3, count))
        moves = np.repeat(anchorings[:, :, None], _MOVES, axis=2)
        moves[:, 2] *= np.exp(steps.clip(-30, 30))
        rank = generation % size
        fresh = draw(stages[rank], random, (2, count), 4)
        np.copyto(moves[rank, :, :2], fresh, where=(mobile & jumps)[rank, :2])
        tried = costs(goal, points_of(stages, moves.reshape(size, 3, -1), kind), _MOVES * count)
        best = tried.reshape(_MOVES, count).argmin(axis=0)
        reached = tried[best * count + walkers]
        better = reached < cost
        anchorings = np.where(better, moves[:, :, best, walkers], anchorings)
        drift = 0.7 * drift + better * steps[:, best, walkers]
        pace = np.where(better, np.sqrt(pace * paces[best, walkers]), pace / 2).clip(1e-17, 1)
        pace[pace == 1e-17], cost = 0.1, np.minimum(cost, reached)
    return anchorings
