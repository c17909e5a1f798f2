"""The kinds of point that are tried for a step with binders, in order, at each effort."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from exact.terms.signature import BINDERS
from exact.terms.term import Term, subterms


class Shape(NamedTuple):
    """The kind of point to look for. The assumptions may ask for other sizes than these."""

    indices: int = 1
    length: int = 1
    """Of a range of whole numbers."""
    tosses: int = 1
    """Of each sample mean."""
    tied: bool = False
    """Whether the real members of a family are all equal."""
    first_apart: bool = False
    """Whether the first member is an exception to that, as the best of several candidates is."""
    cut: bool = False
    """Whether a range without end simply stops at `length`."""
    seed: int = 0
    """Picks the sets, indices and places. With 0 each set is full and each place is the first."""
    formula: int = 0
    """Which formulas to try for the families that have infinitely many members."""
    like_bounds: bool = False
    """Whether such a family is a multiple of a formula that an assumption compares it with."""
    listed: bool = False
    """Whether the first `length` members of such a family have values of their own."""
    unlisted: bool = False
    """Whether a family over a finite range has a formula too, as it must if the range is long."""
    coupling: Literal["independent", "equal", "opposed", "spread"] = "independent"
    """How sample means depend on each other."""
    outcomes: int = 1
    """Of a space in which every other random variable has a value for each outcome."""
    values: Literal["free", "even", "mirrored", "signs", "bits"] = "free"
    """What those values are. Unless they are free or bits, the outcomes are equally likely."""
    effort: int = 0
    """That of `points` in solving for the unknowns."""


_FORMULAS = [Shape(formula=attempt) for attempt in range(1, 28)]
_COIN = Shape(2, 2, outcomes=2)

INSTANCES = (
    [
        Shape(tied=True),
        Shape(),
        *_FORMULAS[:2],
        Shape(like_bounds=True),
        Shape(2, 2),
        _COIN._replace(tied=True, values="mirrored"),
        _COIN._replace(tied=True, values="bits"),
        _COIN,
        *(Shape(2, 2, seed=seed) for seed in (1, 2, 3)),
        Shape(unlisted=True),
    ],
    [
        Shape(effort=1),
        *_FORMULAS[2:8],
        *(Shape(size, size, tied=True) for size in (3, 5, 10, 32)),
        Shape(3, 3, tied=True, first_apart=True),
        *(Shape(1, 2, formula=attempt, listed=True) for attempt in range(3)),
        *(Shape(3, 3, seed=seed) for seed in range(1, 8)),
        _COIN._replace(effort=1),
        Shape(3, 3, outcomes=4, values="even"),
        Shape(2, 2, outcomes=4, values="mirrored", effort=1),
    ],
    [
        *_FORMULAS[8:16],
        Shape(effort=2),
        *_FORMULAS[16:],
        *(Shape(size, size, effort=1) for size in (2, 3, 4)),
        Shape(100, 100, tied=True),
        Shape(2, 2, outcomes=4, effort=1),
    ],
)
"""For a point that meets the assumptions."""

SPACES = (
    [
        Shape(outcomes=2),
        _COIN,
        Shape(5, 5, tied=True),
        *_FORMULAS[:2],
    ],
    [
        Shape(outcomes=2, values="mirrored"),
        Shape(length=0),
        *(Shape(size, size, tied=True, outcomes=2, values="bits") for size in (2, 3, 6)),
        *(Shape(size, size, tied=True, outcomes=2, values="signs") for size in (3, 10)),
        Shape(3, 3, tied=True, outcomes=4, values="signs"),
        *(_COIN._replace(seed=seed) for seed in range(1, 6)),
        Shape(3, 3, outcomes=3),
        *(Shape(size, size, tied=True) for size in (3, 10, 25, 100)),
        Shape(like_bounds=True),
        *_FORMULAS[:4],
        *(Shape(1, 2, formula=attempt, listed=True, outcomes=2) for attempt in range(2)),
        Shape(effort=1),
        Shape(outcomes=2, effort=1),
        Shape(2, 2, outcomes=2, values="even", effort=1),
        Shape(2, 2, outcomes=4, values="mirrored", effort=1),
    ],
    [
        Shape(outcomes=3, effort=1),
        Shape(outcomes=4, values="mirrored", effort=1),
        Shape(3, 3, tied=True, outcomes=2, effort=1),
        Shape(3, 3, effort=1),
        *(Shape(3, 3, outcomes=2, seed=seed) for seed in range(6, 12)),
        *(Shape(size, size, tied=True, outcomes=2, values="bits") for size in (12, 20)),
        Shape(7, 7, tied=True, outcomes=8, values="signs"),
        Shape(4, 4),
        Shape(1, 400, tied=True),
        *(shape._replace(effort=1) for shape in _FORMULAS[:8]),
    ],
)
"""For a counterexample without sample means."""

UNDEFINED = (
    [Shape(), _COIN, Shape(length=0)],
    [Shape(effort=1), _COIN._replace(effort=1), Shape(seed=1), Shape(2, 2, seed=2), *_FORMULAS[:2]],
    [Shape(3, 3, outcomes=3), *(Shape(2, 2, seed=seed) for seed in range(3, 6)), *_FORMULAS[2:7]],
)
"""For a point at which a step has no value."""

# Hoeffding's bound is loose: it takes five equal candidates to break a union with one toss each
# and a large alpha, and ten or more at the usual sizes.
COINS = (
    [Shape(tied=True), Shape(2, 2), Shape(5, 1, tied=True), Shape(1, 5, tied=True)],
    [
        Shape(),
        Shape(2, 2),
        *(Shape(k, m, tied=True) for k, m in ((3, 1), (1, 3), (5, 1), (1, 5))),
        Shape(3, 3),
        *(Shape(k, m, 20, tied=True) for k, m in ((10, 1), (1, 10), (25, 1), (1, 25))),
        *(Shape(2, 2, n, coupling="opposed") for n in (1, 4, 20)),
        *(Shape(k, k, tied=True, coupling="equal") for k in (2, 10)),
        *(Shape(k, k, tied=True, coupling="spread") for k in (2, 3, 6)),
        *(Shape(k, k, 20, seed=seed) for k in (1, 2) for seed in (2, 3)),
        *(Shape(k, k, n, tied=True, values="bits") for k, n in ((1, 1), (1, 20), (6, 2))),
    ],
    [
        *(Shape(k, m, n) for k, m, n in ((1, 1, 2), (2, 1, 2), (1, 1, 5), (1, 1, 20), (4, 4, 1))),
        *(Shape(k, m, tied=True) for k, m in ((2, 3), (7, 1), (1, 7), (10, 1), (1, 10))),
        *(Shape(k, m, n, True) for k, m, n in ((5, 1, 2), (1, 5, 2), (3, 1, 6), (30, 30, 1))),
        *(Shape(2, 2, 20, coupling=coupling) for coupling in ("equal", "spread")),
        *(Shape(12, 12, n, tied=True, coupling="spread") for n in (1, 4)),
        *(Shape(1, 1, 200, seed=seed) for seed in (2, 3)),
        *(Shape(2, 2, 60, seed=seed, coupling="opposed") for seed in (2, 3)),
        *(Shape(1, 4, formula=attempt) for attempt in range(1, 4)),
        Shape(16, 16, 4, tied=True, coupling="spread", values="bits"),
    ],
)
"""For a counterexample with sample means."""


def sizes_named(*statements: Term) -> list[int]:
    """The few largest whole numbers in the statements that could be the size of a range."""
    wholes = {int(t.value) for t in subterms(*statements) if t.op == "num" and t.sort == "int"}
    return sorted(size for size in wholes if 2 < size <= 1000)[-3:]


def of_named_sizes(*statements: Term) -> list[Shape]:
    """For assumptions such as `count(H) = 20`."""
    sizes = [size + more for size in sizes_named(*statements) for more in (0, 1)]
    ways = ((True, 0), (False, 0), (True, 1))
    return [Shape(size, tied=tied, seed=seed) for tied, seed in ways for size in sizes]


def distinct(shapes: Sequence[Shape], *statements: Term) -> list[Shape]:
    """The shapes without the differences that the statements cannot tell."""
    terms = [*subterms(*statements)]
    binds = {t.value for t in terms if t.op in BINDERS}
    places = {place.sort for t in terms if t.op == "at" for place in t.args}
    used = {
        "indices": "index" in binds or any(t.op == "rank" or _picks_an_index(t) for t in terms),
        "length": "int" in binds | places,
        **dict.fromkeys(("formula", "like_bounds"), not places.isdisjoint(("int", "real"))),
        **dict.fromkeys(("tosses", "outcomes", "values", "coupling"), "outcome" in places),
    }
    usual = {name: Shape._field_defaults[name] for name in used if not used[name]}
    return list(dict.fromkeys(shape._replace(**usual) for shape in shapes))


def _picks_an_index(term: Term) -> bool:
    return term.op == "at" and term.sort == "index"
