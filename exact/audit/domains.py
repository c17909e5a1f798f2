"""Assumptions whose domain must follow from the others. Trusted.

An assumption holds only where it is defined, so a slip in one can quietly shrink the claim to the
few points where it has a value. Two kinds therefore give their block a further step, that they are
defined wherever the rest of the assumptions hold:

- an equation that fixes a name, such as `t = sqrt(x)`, since a `define` is held to that;
- any with a root whose argument the others keep at most 0, since only that edge is left.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import chain, count
from typing import NamedTuple

from exact.audit.theorems import Step, Theorem
from exact.kernel.certificate import Problem
from exact.syntax.blocks import Link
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


class DomainCheck(NamedTuple):
    place: int
    """That of the assumption in its block."""
    only_if: Problem | None = None
    """For a root: that its argument is at most 0. Unless that is proved, the step is not needed."""


def domain_steps(theorem: Theorem) -> dict[Step, DomainCheck]:
    """The steps that assumptions of the block are defined."""
    equations = dict(_equation_steps(theorem))
    return equations | dict(_root_steps(theorem, {check.place for check in equations.values()}))


def _step(link: Link, problem: Problem) -> Step:
    text = f"the terms of {link.text} are defined"
    return replace(Step.of(link, problem), text=text, left=text, right="")


def _root_steps(theorem: Theorem, done: set[int]) -> Iterator[tuple[Step, DomainCheck]]:
    roots: dict[tuple[Term, tuple[Term, ...]], list[int]] = {}
    """For the argument of each root, with the guards of the binders around it."""
    for place, assumption in enumerate(theorem.assumptions):
        for found in conditions(assumption.statement) if assumption.kind != "given" else ():
            for need in clauses(found.statement) if found.subterm.op in ("sqrt", "^") else ():
                if need.body.op == ">=" and not random_members(need.body, *need.guards):
                    named = _names_for(need.bound, theorem)
                    radicand, *guards = (
                        substitute(x, named) for x in (need.body.args[0], *need.guards)
                    )
                    roots.setdefault((radicand, tuple(guards)), []).append(place)
    for (radicand, around), places in roots.items():
        link = theorem.assumptions[places[0]].link
        if link and names_in(radicand) and done.isdisjoint(places):
            rest = (a.statement for i, a in enumerate(theorem.assumptions) if i not in places)
            others, root = (*rest, *around), apply("sqrt", radicand)
            problem = Problem(others, tuple(range(len(others))), apply("=", root, root))
            at_most_0 = replace(problem, claim=apply("<=", radicand, 0))
            yield _step(link, problem), DomainCheck(places[0], at_most_0)


def _equation_steps(theorem: Theorem) -> Iterator[tuple[Step, DomainCheck]]:
    found = [
        equation
        for place, assumption in enumerate(theorem.assumptions)
        if assumption.kind in ("assume", "always")
        for clause in clauses(assumption.statement)
        for equation in _equations(place, clause)
    ]
    ordered = _in_order(found)
    for number, equation in enumerate(ordered):
        # Two equations must not vouch for each other.
        later = {other.place for other in ordered[number:]}
        others = [a.statement for i, a in enumerate(theorem.assumptions) if i not in later]
        if link := theorem.assumptions[equation.place].link:
            yield _step(link, _problem(theorem, equation, others)), DomainCheck(equation.place)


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
    fixing = defaultdict(list)
    for equation in equations:
        fixing[equation.name].append(equation)
    needs = {e: [x for name in sorted(names_in(e.value)) for x in fixing[name]] for e in equations}
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        return equations


def _names_for(bound: Sequence[Term], theorem: Theorem) -> dict[Term, Term]:
    """For each bound variable, a free one that the assumptions do not mention."""
    taken = names_in(*(a.statement for a in theorem.assumptions)) if bound else ()
    letters = (x for x in chain("klij", map("k{}".format, count(1))) if x not in taken)
    return {name: variable(next(letters), name.sort) for name in bound}


def _problem(theorem: Theorem, equation: _Equation, others: list[Term]) -> Problem:
    own, value = equation.clause, equation.value
    beside = [
        clause.body
        for clause in clauses(theorem.assumptions[equation.place].statement)
        if clause[1:] == own[1:] and not any(_equations(equation.place, clause))
    ]
    exists = [c.statement for c in conditions(value) if _is_existence(c.statement)]
    named = _names_for(own.bound, theorem)
    given = (for_every_outcome(substitute(x, named)) for x in (*own.guards, *beside, *exists))
    assumptions, value = (*others, *given), substitute(value, named)
    return Problem(assumptions, tuple(range(len(assumptions))), apply("=", value, value))
