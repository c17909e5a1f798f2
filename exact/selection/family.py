"""One formula at every candidate: its values, its exact minimisers and its side of a limit.

Each stage only discards what it proves to be out: rough bounds and correctly rounded values on
whole arrays, an Arb ball for each distinct candidate left, and exact comparison for the last few.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar, cast, overload

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from exact.numbers.balls import Program, at_precision, ball_sign
from exact.numbers.compiled import CompiledProgram
from exact.numbers.value import NestedProgram, Value, as_value, compose
from exact.selection import pruning, screens
from exact.selection.columns import FEW, Column, Exact, Indices, exactly
from exact.terms.term import ONE, ZERO, Term, log, substitute, unknowns, variable

_Result = TypeVar("_Result")

_BITS = 128
_X = variable("x")
_WORTH_A_PASS = 100
_DEFAULTS = {"size": ONE, "divisor": ONE, "loss_range": ONE, "eta": ZERO}
_ARITHMETIC: dict[str, Callable[..., Exact]] = {
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "log": lambda x: compose(log(_X), {_X: x}),
}


class FamilyFormula(NamedTuple):
    """A term in the names of columns, defined wherever they pass the selector's checks.

    To be minimised, it must vary between candidates only through `drivers`, and rise strictly with
    each of them. It must also have the form that `screens` needs, or else have `trends`: for
    each column that may vary, 1 if it never falls as that column rises, and -1 if it never rises.
    """

    term: Term
    drivers: tuple[Term, ...] = ()
    trends: tuple[tuple[str, int], ...] = ()


@lru_cache(maxsize=512)
def _compile(formula: FamilyFormula, names: tuple[str, ...]) -> tuple[Program, Program, list[Term]]:
    absent = {x: _DEFAULTS[x.value] for x in unknowns(formula.term) if x.value not in names}
    term, *drivers = (substitute(x, absent) for x in (formula.term, *formula.drivers))
    return CompiledProgram(term, unknowns(term)), NestedProgram(term, unknowns(term)), drivers


class ValueSequence(Sequence[Value]):
    """A sequence of values, each built when it is asked for."""

    def __init__(self, formula: FamilyFormula, columns: Mapping[str, Column], count: int) -> None:
        self._program, self._nested, self._drivers = _compile(formula, tuple(columns))
        self._columns = {x: columns[x.value] for x in self._program.inputs}
        self._count, self._trends = count, dict(formula.trends)

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Value: ...
    @overload
    def __getitem__(self, index: slice) -> list[Value]: ...
    def __getitem__(self, index: int | slice) -> Value | list[Value]:
        if isinstance(index, slice):
            return [self[i] for i in range(self._count)[index]]
        return self._row(range(self._count)[index])

    def floats(self) -> NDArray[np.float64]:
        """Every value, correctly rounded."""
        rows = np.arange(self._count)
        if not self._many(rows):
            return np.array([float(x) for x in self])
        return screens.magnified(self._program.term, self._columns, rows, as_value(0), 0)[0]

    @property
    def uniform(self) -> bool:
        """Whether every candidate has the same inputs, and so the same value."""
        return all(column.shared for column in self._columns.values())

    def rationals(self) -> list[int | fmpq] | None:
        """Return the values as they were given, if they are a column of short rational numbers."""
        column = self._columns.get(self._program.term)
        if column is None or len(column.cells) != self._count or not column.short_rationals:
            return None
        return cast(list[int | fmpq], column.cells)

    def each(self, function: Callable[[Value], _Result]) -> list[_Result]:
        """Apply a function to every value, but only once for candidates that are alike."""
        firsts, kinds = self._distinct(np.arange(self._count))
        results = [function(self[index]) for index in firsts]
        return [*map(results.__getitem__, kinds.tolist())]

    def _row(self, index: int) -> Value:
        return self._value([column[index] for column in self._columns.values()])

    def _value(self, inputs: list[Any]) -> Value:
        if Value not in map(type, inputs):
            return Value(self._program, inputs)
        point = dict(zip(self._columns, inputs, strict=True))
        if all(x.nests_as(name) for name, x in point.items() if isinstance(x, Value)):
            return Value(self._nested, inputs)
        return compose(self._program.term, point)

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self[:6]))
        return f"[{shown}, ... {self._count:,} in all]" if self._count > 6 else f"[{shown}]"

    @property
    def first_minimizer(self) -> int:
        if self._count > FEW and self._sole_driver:
            return self._sole_driver.ends[0]
        return int(self.minimizers[0])

    @cached_property
    def minimizers(self) -> Indices:
        """The indices of the least value, in order. Raises `UndecidedError` at the cap."""
        if self._count <= FEW:
            return np.array(self._least(range(self._count)))
        if self.uniform:
            return np.arange(self._count)
        if self._sole_driver:
            return self._sole_driver.places_of_least()
        if self._trends:
            rows = pruning.contenders(self._box(), self._corner)
            best = self[int(rows[0])]
        else:
            term, columns = self._program.term, self._columns
            rows, first = screens.contenders(
                term, columns, self._count, lambda i: enclosure(self[i])
            )
            best = self[first]
        for zoom in screens.ZOOMS:
            if self._many(rows):
                images, _ = screens.magnified(self._program.term, self._columns, rows, best, zoom)
                rows = rows[images == images.min()]
                best = self[int(rows[0])]
        firsts, kinds = self._distinct(rows)
        least = set(self._least(firsts))
        return rows.compress(np.array([first in least for first in firsts])[kinds])

    def signs(self, limit: Value) -> NDArray[np.int8]:
        """The sign of each value minus `limit`. Raises `UndecidedError` at the cap."""
        signs, rows = np.zeros(self._count, np.int8), np.arange(self._count)
        if self._trends and self._count > FEW:
            edge = enclosure(limit)
            signs = pruning.plain_signs(
                self._box(), lambda at: at_precision(_BITS, operator.sub, self._corner(at), edge)
            )
            rows = np.flatnonzero(signs == 0)
        for zoom in screens.ZOOMS:
            if self._many(rows):
                images, at = screens.magnified(self._program.term, self._columns, rows, limit, zoom)
                signs[rows] = np.where(images > at, 1, -1)
                rows = rows[images == at]
        firsts, kinds = self._distinct(rows)
        side = comparer(limit)
        signs[rows] = np.array([side(self[index]) for index in firsts], np.int8)[kinds]
        return signs

    def compare(self, other: "ValueSequence") -> int:
        """The sign of the first value minus that of another family of the same formula."""
        quick = ball_sign(at_precision(_BITS, operator.sub, self._first_ball, other._first_ball))
        if quick is not None:
            return quick
        return 0 if self._rank(0) == other._rank(0) else (self[0] - other[0]).sign()

    @cached_property
    def _first_ball(self) -> arb:
        return enclosure(self[0])

    def _box(self) -> pruning.Box:
        varying = {x.value: column for x, column in self._columns.items() if not column.shared}
        keys = {name: self._trends[name] * column.ranks for name, column in varying.items()}
        return pruning.Box(np.arange(self._count), keys)

    def _corner(self, corner: pruning.Corner) -> arb:
        return enclosure(self._value([c[corner.get(x.value, 0)] for x, c in self._columns.items()]))

    @cached_property
    def _sole_driver(self) -> Column | None:
        """A column that orders the values by itself, as the risks do under equal penalties."""
        match [(x, column) for x, column in self._columns.items() if not column.shared]:
            case [(x, column)] if x in self._drivers and column.compares_quickly:
                return column
        return None

    def _many(self, rows: Indices) -> bool:
        """Whether an array pass over these rows is worth compiling."""
        return len(rows) > _WORTH_A_PASS and not all(c.alike(rows) for c in self._columns.values())

    def _distinct(self, rows: Indices) -> tuple[list[int], Indices]:
        """One row of each kind of identical rows, and for each row the place of its kind."""
        if len(rows) <= FEW:
            return rows.tolist(), np.arange(len(rows))
        keys = [column.keys[rows] for column in self._columns.values() if not column.alike(rows)]
        if not keys:
            return [int(rows[0])], np.zeros(len(rows), np.intp)
        order = np.lexsort(keys)
        starts = np.ones(len(rows), bool)
        starts[1:] = np.any([key[order[1:]] != key[order[:-1]] for key in keys], axis=0)
        kinds = np.empty(len(rows), np.intp)
        kinds[order] = starts.cumsum() - 1
        return rows[order[starts]].tolist(), kinds

    def _least(self, rows: Sequence[int]) -> list[int]:
        if len(rows) > 1:
            rows = at_precision(_BITS, self._overlapping_least, rows)
        best, *others = rows
        least, rank = [best], self._rank(best) if others else []
        for row in others:
            # Drivers that agree in direction settle the order at no cost in precision.
            other = self._rank(row)
            sides = {1 if x > y else -1 for x, y in zip(other, rank, strict=True) if x != y}
            side = sum(sides) if len(sides) < 2 else (self[row] - self[least[0]]).sign()
            if side < 0:
                least, rank = [row], other
            elif side == 0:
                least.append(row)
        return least

    def _overlapping_least(self, rows: Sequence[int]) -> list[int]:
        balls = [enclosure(self._row(row)) for row in rows]
        top = min(map(arb.upper, balls))
        # Arb's > is true only if it holds at every point of the ball.
        return [row for row, ball in zip(rows, balls, strict=True) if not ball > top]

    def _rank(self, row: int) -> list[Exact]:
        return [self._exactly(driver, row) for driver in self._drivers]

    def _exactly(self, node: Term, row: int) -> Exact:
        if node.args:
            return _ARITHMETIC[node.op](*[self._exactly(arg, row) for arg in node.args])
        return exactly(self._columns[node][row] if node.op == "var" else node.value)


def comparer(limit: Value) -> Callable[[Value], int]:
    """A function that gives the exact sign of a value minus `limit`, by balls if they tell."""
    edge = enclosure(limit)

    def side(value: Value) -> int:
        quick = ball_sign(at_precision(_BITS, operator.sub, enclosure(value), edge))
        return (value - limit).sign() if quick is None else quick

    return side


def enclosure(value: Value, more_bits: int = 0) -> arb:
    """A ball that contains the value, if need be the whole line."""
    ball = value.ball(_BITS + more_bits)
    return arb(0, "inf") if ball is None else ball
