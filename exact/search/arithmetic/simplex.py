"""Finds multipliers x >= 0 that make a sum of polynomials vanish, in exact arithmetic."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from exact.search.arithmetic.polynomials import Monomial, Poly
from exact.search.deadline import Deadline

_EXACT_COLUMNS = 32
_Row = dict[int, fmpq]


def vanishing_sum(
    columns: Sequence[Poly], counted: Sequence[bool], deadline: Deadline
) -> dict[int, fmpq] | None:
    """Positive multipliers, by column, of a sum that is 0 and includes a counted column."""
    live = _cancellable(columns)
    if not any(counted[j] for j in live):
        return None
    if len(live) > _EXACT_COLUMNS:
        live = _support(_rows(columns, counted, live), live, deadline)
    return _solve(_rows(columns, counted, live), deadline) if live else None


def _cancellable(columns: Sequence[Poly]) -> list[int]:
    """The columns left after dropping each with a monomial that no other can cancel."""
    live = list(range(len(columns)))
    while True:
        present = frozenset().union(*(columns[j].pattern[0] for j in live))
        kept = [j for j in live if columns[j].pattern[1] <= present]
        if len(kept) == len(live):
            return live
        live = kept


def _rows(columns: Sequence[Poly], counted: Sequence[bool], live: Sequence[int]) -> list[_Row]:
    """One equation for each monomial, and last the counted columns, which must add up to 1."""
    rows: dict[Monomial, _Row] = {}
    for j in live:
        for m, c in columns[j].terms.items():
            rows.setdefault(m, {})[j] = c
    return [*rows.values(), {j: fmpq(1) for j in live if counted[j]}]


def _solve(rows: list[_Row], deadline: Deadline) -> dict[int, fmpq] | None:
    """The simplex method with Bland's rule, maximising the last row over the cone of the others."""
    objective, basis = rows.pop(), dict[int, _Row]()

    def pivot(row: _Row, j: int) -> None:
        scale = 1 / row[j]
        for k in row:
            row[k] *= scale
        for other in (objective, *rows, *basis.values()):
            if c := other.get(j):
                for k, d in row.items():
                    if value := other.get(k, 0) - c * d:
                        other[k] = value
                    else:
                        del other[k]
        basis[j] = row

    rows.sort(key=len, reverse=True)
    while rows:
        if row := rows.pop():
            pivot(row, min(row))
    while gains := [j for j, c in objective.items() if c > 0]:
        deadline.left()
        entering = min(gains)
        blocking = [j for j, row in basis.items() if row.get(entering, 0) > 0]
        if not blocking:  # the cone is unbounded in this direction, which is the solution
            ray = {j: -row[entering] for j, row in basis.items() if entering in row}
            return ray | {entering: fmpq(1)}
        pivot(basis.pop(min(blocking)), entering)
    return None


def _support(rows: list[_Row], live: list[int], deadline: Deadline) -> list[int]:
    """The columns that a floating-point solution uses. The exact method needs no others."""
    import highspy
    import numpy as np

    solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    options = {"output_flag": False, "threads": 1, "presolve": "off", "time_limit": deadline.left()}
    for name, setting in options.items():
        solver.setOptionValue(name, setting)
    place = {j: i for i, j in enumerate(live)}
    largest = dict.fromkeys(live, fmpq(0))
    for row in rows[:-1]:
        for j, c in row.items():
            largest[j] = max(largest[j], abs(c))
    values = [float(c / largest[j]) for row in rows[:-1] for j, c in row.items()]
    values += [1.0] * len(rows[-1])
    sides = np.zeros(len(rows))
    sides[-1] = 1
    solver.addVars(len(live), np.zeros(len(live)), np.full(len(live), np.inf))
    starts = np.cumsum([0, *map(len, rows[:-1])], dtype=np.int32)
    indices = np.array([place[j] for row in rows for j in row], dtype=np.int32)
    solver.addRows(len(rows), sides, sides, len(values), starts, indices, np.array(values))
    solver.run()
    deadline.left()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return []
    return [j for j, x in zip(live, solver.getSolution().col_value, strict=True) if x > 0]
