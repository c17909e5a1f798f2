"""Varied points that meet statements, in floats."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from exact.search.floats import Floats
from exact.search.points.space import Recipes, Rough, Stage, draw, names_in, plan
from exact.terms.term import Term

_TRIES = 5


def sample(statements: Sequence[Term], names: Sequence[Term]) -> dict[Term, Floats]:
    """Up to 300 points that meet unfolded statements to within rounding, always the same ones."""
    with np.errstate(all="ignore"):
        order = first_order(statements, names)
        _, recipes, values = scatter(statements, order, (), np.random.default_rng(0), 300, 4)
    return {name: values[name] if recipes.shape[-1] else np.empty(0) for name in names}


def first_order(statements: Sequence[Term], names: Sequence[Term]) -> list[Term]:
    """Integers first, since an equation is solved for its last unknown; then the most bounded."""
    bounds = Counter(names_in(s)[0] for s in statements if len(names_in(s)) == 1)
    everything = dict.fromkeys([*(name for s in statements for name in names_in(s)), *names])
    return sorted(everything, key=lambda name: (name.sort != "int", -bounds[name]))


def scatter(
    statements: Sequence[Term],
    order: Sequence[Term],
    hints: Sequence[Term],
    random: np.random.Generator,
    count: int,
    decades: int,
) -> tuple[list[Stage], Recipes, dict[Term, Floats]]:
    """Recipes that meet the statements, with their stages and values. There may be none."""
    stages = plan(statements, order, hints)
    if all(Rough({}).meets(s) for s in statements if not names_in(s)):
        for _ in range(3):
            recipes, values = _in_turn(stages, random, count, decades)
            if len(values) == len(stages):
                return stages, recipes, values
            stuck = stages[len(values)].name
            decades *= 2 if stuck is order[0] else 1
            order = sorted(order, key=lambda name: name is not stuck)
            stages = plan(statements, order, hints)
    return stages, np.empty((len(order), 3, 0)), {}


def _in_turn(
    stages: Sequence[Stage], random: np.random.Generator, count: int, decades: int
) -> tuple[Recipes, dict[Term, Floats]]:
    """Place one unknown after another, and replace the points that cannot go on by others."""
    recipes, columns = np.empty((len(stages), 3, count)), np.arange(count)
    values: dict[Term, Floats] = {}
    for place, stage in enumerate(stages):
        rough, entries = Rough(values), draw(stage, random, (_TRIES, count), decades)
        rough.place(stage, entries)
        met = np.isfinite(rough.values[stage.name])
        for statement in stage.statements:
            met &= rough.meets(statement)
        alive = met.any(axis=0)
        if not alive.any():
            break
        kept = columns[alive]
        if place + 1 < len(stages):
            kept = np.where(alive, columns, kept[columns % len(kept)])
        tries = met.argmax(axis=0)[kept]
        recipes = recipes[:, :, kept]
        recipes[place] = entries[:, tries, kept]
        values = {name: value[kept] for name, value in values.items()}
        values[stage.name] = rough.values[stage.name][tries, kept]
    return recipes, values
