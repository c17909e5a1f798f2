"""Random anchorings that meet statements, built one unknown at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from exact.search.counterexamples.anchorings import Anchorings, Stage, draw, names_in, place, plan
from exact.search.counterexamples.batches import Array, Rough
from exact.terms.term import Term

_TRIES = 5


def ordered(statements: Sequence[Term], names: Sequence[Term]) -> list[Term]:
    """Integers first, since an equation is solved for its last unknown; then the most bounded."""
    bounds = Counter(names_in(s)[0] for s in statements if len(names_in(s)) == 1)
    everything = dict.fromkeys([*(name for s in statements for name in names_in(s)), *names])
    return sorted(everything, key=lambda name: (name.sort != "int", -bounds[name]))


@dataclass(frozen=True)
class Scatter:
    """How many points to draw, over how many powers of ten, and in how many orders at most."""

    count: int
    decades: int = 4
    orders: int = 3
    kind: type[Rough] = Rough

    def run(
        self,
        statements: Sequence[Term],
        order: Sequence[Term],
        hints: Sequence[Term],
        random: np.random.Generator,
    ) -> tuple[list[Stage], Anchorings, dict[Term, Array]]:
        """Anchorings that meet the statements, with their stages and values. There may be none."""
        possible, decades = (
            self.kind({}).meets(s for s in statements if not names_in(s)),
            self.decades,
        )
        for _ in range(self.orders):
            stages = plan(statements, order, hints)
            if not possible:
                break
            anchorings, values = self._in_turn(stages, random, decades)
            if len(values) == len(stages):
                return stages, anchorings, values
            stuck = stages[len(values)].name
            decades = min(2 * decades, 240) if stuck is order[0] else decades
            order = sorted(order, key=lambda name: name is not stuck)
        return stages, np.empty((len(order), 3, 0)), {}

    def _in_turn(
        self, stages: Sequence[Stage], random: np.random.Generator, decades: int
    ) -> tuple[Anchorings, dict[Term, Array]]:
        """Place one unknown after another, and replace the points that cannot go on by others."""
        anchorings, columns = np.empty((len(stages), 3, self.count)), np.arange(self.count)
        values: dict[Term, Array] = {}
        for rank, stage in enumerate(stages):
            points, entries = self.kind(values), draw(stage, random, (_TRIES, self.count), decades)
            place(points, stage, entries)
            met = points.meets(stage.statements) & (abs(points.values[stage.name]) < np.inf)
            if not met.any():
                break
            # A dead point takes over a spare try of a live one, so that it is no mere copy.
            spare_tries, spares = (each[::-1] for each in met.nonzero())
            alive, spare = met.any(axis=0), columns % len(spares)
            tries = np.where(alive, met.argmax(axis=0), spare_tries[spare])
            kept = np.where(alive, columns, spares[spare])
            anchorings = anchorings[:, :, kept]
            anchorings[rank] = entries[:, tries, kept]
            values = {name: value[kept] for name, value in values.items()}
            values[stage.name] = points.values[stage.name][tries, kept]
        return anchorings, values
