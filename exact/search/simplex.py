"""Linear feasibility in exact arithmetic, by the simplex method with Bland's rule."""

from collections.abc import Sequence

from flint import fmpq

from exact.search.deadline import Deadline

LinearForm = dict[int, fmpq]
"""Coefficients by variable: 0 is the constant, negative ones are free, positive ones are >= 0."""

Tableau = dict[int, LinearForm]
"""Each basic variable in terms of the others. Setting those others to 0 gives a solution."""


def add_multiple(x: LinearForm, y: LinearForm, factor: fmpq | int) -> LinearForm:
    """The form x + factor*y."""
    total = x.copy()
    for key, value in y.items():
        if coefficient := total.get(key, 0) + factor * value:
            total[key] = coefficient
        else:
            total.pop(key, None)
    return total


def solution(tableau: Tableau) -> LinearForm:
    """The value of each variable that is not 0."""
    return {key: row[0] for key, row in tableau.items() if 0 in row}


def restrict(tableau: Tableau, forms: Sequence[LinearForm], deadline: Deadline) -> Tableau | None:
    """Also require each form in free variables to be >= 0. Returns None if that is infeasible."""
    tableau = dict(tableau)
    for form in forms:
        tableau[len(tableau) + 1] = _reduced(form, tableau)
    return _feasible(tableau, deadline)


def solve_equations(forms: Sequence[LinearForm], deadline: Deadline) -> Tableau | None:
    """Require each form to be 0. Returns None if that is infeasible."""
    tableau: Tableau = {}
    for form in sorted(forms, key=len):
        if any(form := _reduced(form, tableau)):
            _pivot(tableau, form, min(filter(None, form)))
        elif form:
            return None
    return _feasible(tableau, deadline)


def _reduced(form: LinearForm, tableau: Tableau) -> LinearForm:
    for key in [key for key in form if key in tableau]:
        form = add_multiple(form, tableau[key], form[key])
        del form[key]
    return form


def _pivot(tableau: Tableau, zero: LinearForm, entering: int) -> None:
    """Solve the equation `zero` = 0 for the entering variable, and eliminate it from each row."""
    scaled = add_multiple({}, zero, -1 / zero[entering])
    for key, row in tableau.items():
        if entering in row:
            tableau[key] = add_multiple(row, scaled, row[entering])
    del scaled[entering]
    tableau[entering] = scaled


def _feasible(tableau: Tableau, deadline: Deadline) -> Tableau | None:
    while negative := [key for key, row in tableau.items() if key > 0 and row.get(0, 0) < 0]:
        deadline.left()
        row = tableau.pop(leaving := min(negative))
        entering = min((key for key, value in row.items() if key < 0 or value > 0), default=None)
        if entering is None:
            return None
        _pivot(tableau, row | {leaving: fmpq(-1)}, entering)
    return tableau
