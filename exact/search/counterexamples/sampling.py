"""Varied points in floats that meet statements, for searches to test their guesses on."""

from collections.abc import Sequence
from math import inf

import numpy as np

from exact.search.counterexamples.anchorings import Anchorings, Stage, draw, points_of
from exact.search.counterexamples.batches import Rough
from exact.search.counterexamples.linear import linear_solutions
from exact.search.counterexamples.scatter import Scatter, ordered
from exact.search.deadline import Deadline
from exact.search.floats import Floats
from exact.terms.term import Term

_SCATTER = Scatter(300)
_MANY_UNKNOWNS, _VARIED, _STIRS = 6, 80, 4


def sample(statements: Sequence[Term], names: Sequence[Term]) -> dict[Term, Floats]:
    """300 points that meet unfolded statements to within rounding, or none. Some may repeat."""
    random, order = np.random.default_rng(0), ordered(statements, names)
    with np.errstate(all="ignore"):
        stages, anchorings, values = _SCATTER.run(statements, order, (), random)
        if not values and len(order) >= _MANY_UNKNOWNS:
            anchorings, values = _solved(statements, stages, random)
        for _ in range(_STIRS if values else 0):
            if len(set(zip(*(x.tolist() for x in values.values()), strict=True))) >= _VARIED:
                break
            moves = np.array([draw(stage, random, anchorings.shape[-1:], 4) for stage in stages])
            moves = np.where(random.random(moves[:, :1].shape) * len(stages) < 1, moves, anchorings)
            moves[:, 2] *= 1 + random.standard_normal(moves[:, 2].shape) ** 3 / 20
            points = points_of(stages, moves, Rough)
            met = points.meets(statements) & np.isfinite(sum(map(points.value, order)))
            anchorings = np.where(met, moves, anchorings)
            values = {name: np.where(met, points.value(name), values[name]) for name in order}
    return {name: values.get(name, np.empty(0)) for name in names}


def _solved(
    statements: Sequence[Term], stages: Sequence[Stage], random: np.random.Generator
) -> tuple[Anchorings, dict[Term, Floats]]:
    """Copies of one solution of a linear program, with each unknown tied to its nearest anchor."""
    order, anchorings = [stage.name for stage in stages], np.empty((len(stages), 3, _SCATTER.count))
    solution = next(linear_solutions(statements, order, 1, random, Deadline(inf)), None)
    if solution is None:
        return anchorings, {}
    exact = Rough({})
    points = Rough({name: exact.value(value) for name, value in solution.items()})
    for stage, entries in zip(stages, anchorings, strict=True):
        offsets = np.array([points.value(stage.name) - points.value(a) for a in stage.anchors])
        nearest = np.nan_to_num(abs(offsets), nan=inf).argmin()
        entries[:2], entries[2] = nearest, offsets[nearest]
    points = points_of(stages, anchorings, Rough)
    return anchorings, {x: points.value(x) for x in order} if points.meets(statements).all() else {}
