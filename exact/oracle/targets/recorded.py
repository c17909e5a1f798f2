"""Outputs that were recorded elsewhere, as a target."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from exact.base.errors import InputError
from exact.numbers.value import as_value
from exact.oracle.targets.base import (
    Calling,
    Case,
    Failure,
    Outcome,
    Target,
    as_outcome,
    read_outcome,
)
from exact.oracle.targets.runner import plain

OUTPUT = "output"


class Recorded(Target):
    """Columns of inputs, and the column `output`, or that which `pick` names.

    Each input stands for the float nearest to it, which is what the implementation was given.
    """

    def __init__(
        self,
        columns: Mapping[str, Sequence[Any]],
        calling: Calling | None = None,
        label: str = "the record",
    ) -> None:
        super().__init__(calling or Calling())
        self.label, self._columns = label, columns
        name = OUTPUT if self.calling.pick is None else str(self.calling.pick)
        if name not in columns:
            raise InputError(
                f"{label} has no column {name}; "
                "name its outputs with --pick COLUMN (in Python, Calling(pick=COLUMN))"
            )
        if len({*map(len, columns.values())}) > 1 or not len(columns[name]):
            raise InputError(f"{label} needs at least one row, and a cell of each column in each")
        self.outcomes = [_outcome(x) for x in columns[name]]
        self.cases: list[Case] = []

    def _signature(self) -> tuple[Collection[str] | None, Sequence[str]]:
        if missing := [name for name in self.calling.names if name not in self._columns]:
            raise InputError(f"{self.label} has no column {missing[0]}")
        return self._columns, ()

    def accept(self, required: Sequence[str], optional: Sequence[str] = ()) -> tuple[str, ...]:
        names = super().accept(required, optional)
        self.cases = [
            {ours: self._number(theirs, row) for theirs, ours in self.keywords.items()}
            for row in range(len(self.outcomes))
        ]
        self._rows = {repr([*case.values()]): row for row, case in enumerate(self.cases)}
        return names

    def _number(self, column: str, row: int) -> Any:
        """A list, which a selector takes, is written as [0.1, 0.2]."""
        place, cell = f"{self.label}: record {row + 1}, column {column}", self._columns[column][row]
        if isinstance(cell, str) and cell.startswith("["):
            cell = cell.strip("[]").split(",")
        return [_input(x, place) for x in cell] if isinstance(cell, list) else _input(cell, place)

    def ask(self, cases: Sequence[Case]) -> list[Outcome]:
        rows = [self._rows.get(repr([*self._arguments(case).values()])) for case in cases]
        absent = Failure("skipped", "is not in the record")
        return [absent if row is None else self.outcomes[row] for row in rows]


def _input(cell: Any, place: str) -> int | float:
    value = as_value(cell, place)
    if math.isinf(nearest := float(value)):
        raise InputError(f"{place}: needed a number within the range of a float")
    return int(value) if str(cell).strip().isdecimal() else nearest


def _outcome(cell: Any) -> Outcome:
    if not isinstance(cell, str):
        return as_outcome(plain(cell))
    with suppress(InputError):
        return float(as_value(cell)) if "/" in cell else read_outcome(cell)
    return read_outcome(cell)
