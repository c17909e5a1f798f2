"""Points that give each unknown as an expression in the earlier ones. Such a point is an anchoring.

An anchor is zero, another unknown, or a value at which a statement is on its boundary. An anchoring
stays on its boundaries when earlier unknowns move, and can be evaluated in floats, balls or terms.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exact.search.counterexamples.batches import Array, Rough
from exact.search.counterexamples.equations import roots
from exact.search.floats import Floats
from exact.terms.term import ONE, RELATIONS, ZERO, Term, apply, substitute, subterms, unknowns

Anchorings = NDArray[np.float64]
"""Of shape (unknown, 3, point). With anchors number a and b, the entry (a, b, t) stands for
`A + t*(B - A)`, or for `A + t` if a = b. An integer unknown is then rounded to nearest."""

_SIMPLE = (1, 1, 1, 1, 0.5, 0.5, 0.5, 2, 2, 3, 4, 5, 10, 100, 0.25, 0.75, 0.125, 1.5)
_STYLES, _CORNERS = 8, 4


class Stage(NamedTuple):
    name: Term
    anchors: list[Term]
    odds: NDArray[np.intp]
    """Anchor numbers, the more promising ones repeated."""
    statements: list[Term]
    """Those whose last unknown is `name`."""
    solutions: NDArray[np.intp]
    """The numbers of the anchors that may solve an equation among them."""


names_in = lru_cache(maxsize=4096)(unknowns)


def plan(statements: Sequence[Term], order: Sequence[Term], hints: Sequence[Term]) -> list[Stage]:
    """One stage for each unknown. `hints` give anchors, but need not be met."""
    stages = []
    for rank, name in reversed(list(enumerate(order))):
        binding, statements = _split(statements, name)
        hinted, hints = _split(hints, name)
        edges = [root for s in binding for root in _edges(s, name)]
        marks = [root for s in hinted for root in _edges(s, name)]
        drawn = [ZERO] * 3 + edges * 4 + marks * 2 + list(order[max(rank - 3, 0) : rank])
        numbers = {anchor: number for number, anchor in enumerate(dict.fromkeys(drawn))}
        solved = [root for s in binding if s.op == "=" for root in _edges(s, name)]
        odds, solutions = (np.array([numbers[a] for a in some]) for some in (drawn, solved))
        stages.append(Stage(name, list(numbers), odds, binding, solutions))
        # Where an equation or a constant bound crosses another boundary, earlier unknowns have
        # a corner.
        bounds = solved + [root for root in dict.fromkeys(edges + marks) if not names_in(root)]
        coupled = [s for s in binding + hinted if len(names_in(s)) > 1 and s.size < 40]
        pairs = product([bound for bound in bounds if bound.size < 40], coupled)
        corners = ((s, bound) for bound, s in pairs if bound not in _edges(s, name))
        hints += [_corner(s, name, bound) for s, bound in islice(corners, _CORNERS)]
    return stages[::-1]


def _split(statements: Sequence[Term], name: Term) -> tuple[list[Term], list[Term]]:
    having = [s for s in statements if name in names_in(s)]
    return having, [s for s in statements if name not in names_in(s)]


@lru_cache(maxsize=4096)
def _corner(statement: Term, name: Term, bound: Term) -> Term:
    return substitute(statement, {name: bound})


@lru_cache(maxsize=4096)
def _edges(statement: Term, name: Term) -> list[Term]:
    relations = [t for t in subterms(statement) if t.op in RELATIONS]
    return [root for relation in relations for root in roots(*relation.args, name)]


@cache
def _offsets(decades: int, bits: int) -> Floats:
    """Values of t, in one row for each style of point: corners, simple, linear, logarithmic..."""
    random, shape = np.random.default_rng(0), (_STYLES, 2**bits)
    kinds = [
        np.zeros(shape),
        random.choice(_SIMPLE, shape),
        random.random(shape),
        10 ** random.uniform(-2, 2, shape),
        10 ** (random.uniform(-1, 1.25, shape) * decades),
    ]
    usual, wide = "00001 0011 0111 223 0234 01234 334 044", "04 14 044 0144 4 024 034 44"
    mixes = (wide if decades > 10 else usual).split()
    picks = np.array([random.choice([int(kind) for kind in mix], 2**bits) for mix in mixes])
    return np.asarray(np.choose(picks, kinds) * random.choice((1, 1, -1), shape))


def draw(stage: Stage, random: np.random.Generator, shape: tuple[int, ...], decades: int) -> Floats:
    """Random entries (a, b, t) for one unknown. The last axis of `shape` runs over points."""
    luck, bits = random.integers(2**40, size=shape), 10 if shape[-1] < 1000 else 14
    a = stage.odds[(luck & 4095) * len(stage.odds) >> 12]
    b = np.where(luck & 4096, a, stage.odds[(luck >> 13 & 4095) * len(stage.odds) >> 12])
    t = _offsets(decades, bits)[np.arange(shape[-1]) % _STYLES, luck >> 40 - bits]
    if stage.solutions.size:
        # Not always: a factor of the equation may be zero already, which leaves the unknown free.
        solving = (luck >> 13 & 7) > 0
        a, t = np.where(solving, stage.solutions[luck % stage.solutions.size], a), t * ~solving
    return np.array((a, b, t))


def place(points: Rough, stage: Stage, entries: Floats) -> None:
    """Give the next unknown its values."""
    count = entries.shape[-1]
    anchors: Array = np.empty((len(stage.anchors), count), points.dtype)
    for row, anchor in zip(anchors, stage.anchors, strict=True):
        row[:] = points.value(anchor)
    a, b = anchors.take((entries[:2] * count + np.arange(count)).astype(np.intp))
    same, whole = entries[0] == entries[1], stage.name.sort == "int"
    points.values[stage.name] = points.between(a, b, entries[2], same, whole)


def points_of(stages: Sequence[Stage], anchorings: Anchorings, kind: type[Rough]) -> Rough:
    points = kind({})
    for stage, entries in zip(stages, anchorings, strict=True):
        place(points, stage, entries)
    return points


def formulas(stages: Sequence[Stage], anchoring: Floats) -> dict[Term, Term]:
    """One anchoring, as a term for each unknown in the earlier ones."""
    found = {}
    for (name, anchors, *_), (a, b, t) in zip(stages, anchoring.tolist(), strict=True):
        value = anchors[int(a)]
        if t:
            value += fmpq(*t.as_integer_ratio()) * (ONE if a == b else anchors[int(b)] - value)
        found[name] = apply("floor", value + fmpq(1, 2)) if name.sort == "int" else value
    return found
