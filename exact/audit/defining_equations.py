"""Equations that fix a name, such as `assume t = sqrt(x)`. Trusted.

An assumption holds only where it is defined, so a slip in such an equation would quietly shrink
the claim to the few points where it has a value. Like a `define`, its other side must instead be
defined wherever the rest of the assumptions hold. That is a further step of the block.
"""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import chain, count
from typing import NamedTuple

from exact.audit.theorems import Step, Theorem
from exact.kernel.certificate import Problem
from exact.terms.binders import for_every_outcome
from exact.terms.clauses import Clause, clauses
from exact.terms.domain import conditions
from exact.terms.mentions import has_chance, names_in, random_members
from exact.terms.term import RELATIONS, Term, apply, substitute, variable


class _Equation(NamedTuple):
    place: int
    """That of its assumption in the block."""
    clause: Clause
    name: str
    value: Term


def equation_steps(theorem: Theorem) -> dict[Step, int]:
    """For each such equation: the step that its value is defined, and the place of the equation."""
    found = [
        equation
        for place, assumption in enumerate(theorem.assumptions)
        if assumption.kind in ("assume", "always")
        for clause in clauses(assumption.statement)
        for equation in _equations(place, clause)
    ]
    ordered, steps = _in_order(found), {}
    for number, equation in enumerate(ordered):
        # Two equations must not vouch for each other.
        later = {other.place for other in ordered[number:]}
        others = [a.statement for i, a in enumerate(theorem.assumptions) if i not in later]
        if link := theorem.assumptions[equation.place].link:
            step = Step.of(link, _problem(theorem, equation, others))
            text = f"both sides of {link.text} are defined"
            steps[replace(step, text=text, left=text, right="")] = equation.place
    return steps


def _equations(place: int, clause: Clause) -> Iterator[_Equation]:
    if clause.body.op == "=" and not random_members(*clause.guards):
        for side, value in (clause.body.args, clause.body.args[::-1]):
            names = {side.value} if side.op == "at" else names_in(side)
            is_fixed = len(names) == 1 and not names & names_in(value) and not conditions(side)
            if is_fixed and not all(_is_existence(c.statement) for c in conditions(value)):
                yield _Equation(place, clause, names.pop(), value)


def _is_existence(condition: Term) -> bool:
    """Whether it says that a sum, an infimum or an expectation exists, which may be assumed so."""
    while condition.op in ("forall", "or") and condition.args:
        condition = condition.bodies[0] if condition.op == "forall" else condition.args[-1]
    return condition.op not in RELATIONS or has_chance(condition)


def _in_order(equations: list[_Equation]) -> list[_Equation]:
    """Each after those that fix the names in its value."""
    needs = {e: [x for x in equations if x.name in names_in(e.value)] for e in equations}
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        return equations


def _problem(theorem: Theorem, equation: _Equation, others: list[Term]) -> Problem:
    own, value = equation.clause, equation.value
    beside = [
        clause.body
        for clause in clauses(theorem.assumptions[equation.place].statement)
        if clause[1:] == own[1:] and not any(_equations(equation.place, clause))
    ]
    exists = [c.statement for c in conditions(value) if _is_existence(c.statement)]
    taken = names_in(*(assumption.statement for assumption in theorem.assumptions))
    letters = (x for x in chain("klij", map("k{}".format, count(1))) if x not in taken)
    named = {name: variable(next(letters), name.sort) for name in own.bound}
    given = (for_every_outcome(substitute(x, named)) for x in (*own.guards, *beside, *exists))
    assumptions, value = (*others, *given), substitute(value, named)
    return Problem(assumptions, tuple(range(len(assumptions))), apply("=", value, value))
