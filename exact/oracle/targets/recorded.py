"""Outputs that were recorded elsewhere, as a target."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from exact.base.errors import InputError
from exact.numbers.value import as_value
from exact.oracle.targets.function_server import plain
from exact.oracle.targets.target import (
    Calling,
    Case,
    Failure,
    Outcome,
    Signature,
    Target,
    as_outcome,
    likely_meaning,
    read_outcome,
)


def output_columns(calling: Calling, shape: tuple[int, ...]) -> list[str]:
    if shape:
        return ["lower", "upper"]
    return ["output" if calling.pick is None else str(calling.pick)]


class Recorded(Target):
    """Columns of inputs, and `output` or the column that `pick` names, or `lower` and `upper`.

    Each input stands for the float nearest to it, which is what the implementation was given.
    """

    def __init__(
        self,
        columns: Mapping[str, Sequence[Any]],
        calling: Calling | None = None,
        label: str = "the record",
    ) -> None:
        super().__init__(calling or Calling())
        self.label, self._columns = label, {name: list(columns[name]) for name in columns}
        if len({*map(len, self._columns.values())}) != 1 or not all(self._columns.values()):
            raise InputError(f"{label} needs at least one row, and a cell of each column in each")
        self.cases: list[Case] = []
        self.outcomes: list[Outcome] = []

    def _signature(self) -> Signature:
        outputs = output_columns(self.calling, self.shape)
        for name in [*outputs, *self.calling.names]:
            if name not in self._columns:
                hint = "; name its outputs with --pick COLUMN (in Python, Calling(pick=COLUMN))"
                raise InputError(f"{self.label} has no column {name}{hint * ([name] == outputs)}")
        inputs = [name for name in self._columns if name not in outputs]
        numeric = [x for x in inputs if not isinstance(_outcome(self._columns[x][0]), Failure)]
        return Signature(inputs, (), numeric)

    def _remedy(self, theirs: str, spare: Sequence[str]) -> str:
        ours = likely_meaning(theirs, spare)
        return (
            f"; if {theirs} is {ours}, use --map {theirs}={ours}, and if it is no input, --ignore "
            f"{theirs} (in Python, Calling(names={{{theirs!r}: {ours!r}}}), or leave it out)"
        )

    def accept(
        self, required: Sequence[str], optional: Sequence[str] = (), implied: Sequence[str] = ()
    ) -> tuple[str, ...]:
        names = super().accept(required, optional, implied)
        outputs = [self._columns[name] for name in output_columns(self.calling, self.shape)]
        self.outcomes = [_outcome(cell) for row in zip(*outputs, strict=True) for cell in row]
        self.cases = [
            {ours: self._number(theirs, row) for theirs, ours in self.keywords.items()}
            for row in range(len(outputs[0]))
        ]
        return names

    def _number(self, column: str, row: int) -> Any:
        """A list, which a selector takes, is written as [0.1, 0.2]."""
        place, cell = f"{self.label}: record {row + 1}, column {column}", self._columns[column][row]
        if isinstance(cell, str) and cell.startswith("["):
            cell = cell.strip("[]").split(",")
        return [_input(x, place) for x in cell] if isinstance(cell, list) else _input(cell, place)

    def ask(self, cases: Sequence[Case]) -> list[Outcome]:
        width, absent = self.width, Failure("skipped", "is not in the record")
        answers: dict[tuple[Any, ...], list[Outcome]] = {}
        for row, case in enumerate(self.cases):
            answers[self._key(case)] = self.outcomes[row * width : (row + 1) * width]
        return [x for case in cases for x in answers.get(self._key(case), [absent] * width)]

    def _key(self, case: Case) -> tuple[Any, ...]:
        given = (case[ours] for ours in self.keywords.values())
        return tuple(tuple(x) if isinstance(x, list) else x for x in given)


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
