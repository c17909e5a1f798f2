"""Points as recipes: each unknown in turn is placed relative to anchors in the earlier ones.

An anchor is zero, another unknown, or a value at which a statement is on its boundary. A recipe
stays on its boundaries when earlier unknowns move, and can be cooked in floats, balls or terms.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exact.search.floats import Floats, evaluate, noise
from exact.search.points.roots import roots
from exact.terms.term import ZERO, Term, substitute, subterms, unknowns

Recipes = NDArray[np.float64]
"""Of shape (unknown, 3, point). With anchors number a and b, the entry (a, b, t) stands for
`A + t*(B - A)`, or for `A + t` if a = b. An integer unknown is then rounded to nearest."""

_SIMPLE = (1, 1, 1, 1, 0.5, 0.5, 0.5, 2, 2, 3, 4, 5, 10, 100, 0.25, 0.75, 0.125, 1.5)
_STYLES, _CHOICES, _CORNERS = 8, 1024, 4


class Stage(NamedTuple):
    name: Term
    anchors: list[Term]
    odds: NDArray[np.intp]
    """Anchor numbers, the more promising ones repeated."""
    statements: list[Term]
    """Those whose last unknown is `name`."""


names_in = lru_cache(maxsize=4096)(unknowns)


def plan(statements: Sequence[Term], order: Sequence[Term], hints: Sequence[Term]) -> list[Stage]:
    """One stage for each unknown. `hints` give anchors, but need not be met."""
    stages = []
    for place, name in reversed(list(enumerate(order))):
        binding, statements = _split(statements, name)
        hinted, hints = _split(hints, name)
        edges = [root for s in binding for root in _edges(s, name)]
        marks = [root for s in hinted for root in _edges(s, name)]
        drawn = [ZERO] * 3 + edges * 4 + marks * 2 + list(order[max(place - 3, 0) : place])
        numbers = {anchor: number for number, anchor in enumerate(dict.fromkeys(drawn))}
        stages.append(Stage(name, list(numbers), np.array([numbers[a] for a in drawn]), binding))
        # Where a constant bound crosses another boundary there is a corner in earlier unknowns.
        bounds = [root for root in dict.fromkeys(edges + marks) if not names_in(root)]
        coupled = [s for s in binding + hinted if len(names_in(s)) > 1 and s.size < 30]
        corners = islice(product(coupled, bounds[:3]), _CORNERS)
        hints += [_corner(statement, name, bound) for statement, bound in corners]
    return stages[::-1]


def _split(statements: Sequence[Term], name: Term) -> tuple[list[Term], list[Term]]:
    having = [s for s in statements if name in names_in(s)]
    return having, [s for s in statements if name not in names_in(s)]


@lru_cache(maxsize=4096)
def _corner(statement: Term, name: Term, bound: Term) -> Term:
    return substitute(statement, {name: bound})


@lru_cache(maxsize=4096)
def _edges(statement: Term, name: Term) -> list[Term]:
    relations = [t for t in subterms(statement) if t.sort == "statement" and t.op != "or"]
    return [root for relation in relations for root in roots(*relation.args, name)]


@cache
def _offsets(decades: int) -> Floats:
    """Values of t, in one row for each style of point: corners, simple, linear, logarithmic..."""
    random, shape = np.random.default_rng(0), (_STYLES, _CHOICES)
    kinds = [
        np.zeros(shape),
        random.choice(_SIMPLE, shape),
        random.random(shape),
        10 ** random.uniform(-2, 2, shape),
        10 ** (random.uniform(-1, 1.25, shape) * decades),
    ]
    mixes = ("00001", "0011", "0111", "223", "0234", "01234", "334", "044")
    picks = np.array([random.choice([int(kind) for kind in mix], _CHOICES) for mix in mixes])
    return np.asarray(np.choose(picks, kinds) * random.choice((1, 1, -1), shape))


def draw(stage: Stage, random: np.random.Generator, shape: tuple[int, ...], decades: int) -> Floats:
    """Random entries (a, b, t) for one unknown. The last axis of `shape` runs over points."""
    bits = random.integers(2**40, size=shape)
    a = stage.odds[(bits & 4095) * len(stage.odds) >> 12]
    b = np.where(bits & 4096, a, stage.odds[(bits >> 13 & 4095) * len(stage.odds) >> 12])
    return np.array((a, b, _offsets(decades)[np.arange(shape[-1]) % _STYLES, bits >> 30]))


class Rough:
    """Values of the unknowns, in floats."""

    def __init__(self, values: dict[Term, Floats]) -> None:
        self.values = dict(values)
        self._errors: dict[Term, Floats] = {}

    def place(self, stage: Stage, entries: Floats) -> None:
        """Give the next unknown its value."""
        count = entries.shape[-1]
        anchors = np.empty((len(stage.anchors), count))
        for row, anchor in zip(anchors, stage.anchors, strict=True):
            row[:] = evaluate(anchor, self.values)
        a, b = anchors.take((entries[:2] * count + np.arange(count)).astype(np.intp))
        value = a + entries[2] * np.where(entries[0] == entries[1], 1, b - a)
        self.values[stage.name] = np.floor(value + 0.5) if stage.name.sort == "int" else value

    def gap(self, left: Term, right: Term) -> tuple[Floats, Floats]:
        """The difference of two terms, and its error."""
        gap = evaluate(left, self.values) - evaluate(right, self.values)
        return gap, noise(left, self.values, self._errors) + noise(right, self.values, self._errors)

    def meets(self, statement: Term) -> NDArray[np.bool_]:
        """Where a statement holds, if sides that differ by less than the error are equal."""
        if statement.op == "or":
            met = np.asarray(False)
            for part in statement.args:
                met = met | self.meets(part)
            return met
        gap, error = self.gap(*statement.args)
        gap = -gap if "<" in statement.op else gap if ">" in statement.op else np.abs(gap)
        if statement.op in ("<", ">", "!="):
            return gap > error
        return (gap <= error if statement.op == "=" else gap >= -error) & (error < np.inf)
