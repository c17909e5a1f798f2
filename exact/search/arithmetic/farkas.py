"""Finds a Farkas certificate: multipliers >= 0 that make a sum of polynomials vanish."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from exact.search.arithmetic.polynomials import Monomial, Poly
from exact.search.deadline import Deadline
from exact.search.simplex import LinearForm, solution, solve_equations

_EXACT_COLUMNS = 32


def vanishing_sum(
    columns: Sequence[Poly], counted: Sequence[bool], deadline: Deadline
) -> dict[int, fmpq] | None:
    """Positive multipliers, by column, of a sum that is 0 and includes a counted column."""
    live = _cancellable(columns)
    if not any(counted[j] for j in live):
        return None
    if len(live) > _EXACT_COLUMNS:
        live = _support(_rows(columns, counted, live), live, deadline)
    *equations, total = ({j + 1: c for j, c in r.items()} for r in _rows(columns, counted, live))
    tableau = solve_equations([*equations, total | {0: fmpq(-1)}], deadline)
    return {key - 1: x for key, x in solution(tableau).items()} if tableau else None


def _cancellable(columns: Sequence[Poly]) -> list[int]:
    """The columns left after dropping each with a monomial that no other can cancel."""
    live = list(range(len(columns)))
    while True:
        present = frozenset().union(*(columns[j].pattern[0] for j in live))
        kept = [j for j in live if columns[j].pattern[1] <= present]
        if len(kept) == len(live):
            return live
        live = kept


def _rows(
    columns: Sequence[Poly], counted: Sequence[bool], live: Sequence[int]
) -> list[LinearForm]:
    """One equation for each monomial, then the counted columns, which must add up to 1."""
    rows: dict[Monomial, LinearForm] = {}
    for j in live:
        for m, c in columns[j].terms.items():
            rows.setdefault(m, {})[j] = c
    return [*rows.values(), {j: fmpq(1) for j in live if counted[j]}]


def _support(rows: list[LinearForm], live: list[int], deadline: Deadline) -> list[int]:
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
