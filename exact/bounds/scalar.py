"""A formula with its domain at one point: binding the inputs, and refusing those outside it."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from exact.base.errors import DomainError, InputError, suggestion
from exact.base.float_mode import require_default_mode
from exact.base.text import brief
from exact.bounds.definition import Definition
from exact.bounds.plan import CompiledQuantity, Doubt
from exact.numbers.jumps import may_be_on_jump, steps
from exact.numbers.reading import as_printed
from exact.numbers.rounding import Mode
from exact.numbers.settle import holds
from exact.numbers.value import Value, as_number, compose, describe
from exact.terms.domain import conditions
from exact.terms.term import Term, apply, substitute, unknowns, variable


class ScalarQuantity:
    """The part of a `Quantity` that gives one `Value`, on which the array path falls back.

    `definition.domain` must imply that the formula is defined; `rules` are those of it that the
    author stated, which an error message prefers.
    """

    def __init__(self, definition: Definition, rules: tuple[Term, ...]) -> None:
        self.definition, self.rules = definition, rules
        self.name = definition.name
        self.parameters = {parameter.value: parameter for parameter in definition.parameters}
        self._plans: dict[tuple[str, ...], CompiledQuantity] = {}

    def __call__(self, /, *args: Any, **given: Any) -> Value:
        if args:
            given = self.bind(args, given)
        plan = self._plans.get(tuple(given)) or self.plan(tuple(given))
        require_default_mode()
        try:
            value = plan.value(given.values())
        except Doubt:
            value = None
        if value is None:
            value = self._checked(given)
        if self.steps and self._may_jump(given):
            value.off_jumps()
        return value

    def at(self, names: tuple[str, ...], inputs: Sequence[Any]) -> Value:
        """A call in which a float is its binary value, even on a jump. It is quick in a loop."""
        require_default_mode()
        try:
            return self.plan(names).value(inputs)
        except Doubt:
            pass
        return self._checked(dict(zip(names, inputs, strict=True)))

    @cached_property
    def steps(self) -> list[tuple[Mode, ScalarQuantity]]:
        """For each `floor` and `ceil` in the formula, its direction and its argument."""
        own = self.definition
        return [
            (
                "up" if step.op == "ceil" else "down",
                ScalarQuantity(
                    Definition(own.name, own.parameters, own.defaults, (), step.args[0]), ()
                ),
            )
            for step in steps(own.body)
        ]

    def _may_jump(self, given: Mapping[str, Any]) -> bool:
        kinds = set(map(type, given.values())) - {int, str, Fraction}
        if kinds != {float}:
            return bool(kinds)
        names, inputs = tuple(given), given.values()
        arguments = (float(step.at(names, [*inputs])) for _, step in self.steps)
        return any(may_be_on_jump(x, sys.float_info.epsilon) for x in arguments)

    def bind(self, args: tuple[Any, ...], given: Mapping[str, Any]) -> dict[str, Any]:
        """Give positional arguments their names."""
        if len(args) > len(self.parameters):
            raise InputError(f"{self.name} takes {len(self.parameters)} values, not {len(args)}")
        named = dict(zip(self.parameters, args, strict=False))
        if twice := [name for name in named if name in given]:
            raise InputError(f"{self.name} got {twice[0]} twice")
        return named | dict(given)

    def plan(self, names: tuple[str, ...]) -> CompiledQuantity:
        """The compiled form for calls that give these parameters, in this order."""
        if names not in self._plans:
            for name in names:
                if name not in self.parameters:
                    hint = suggestion(name, self.parameters) or f"; it has {self._listed()}"
                    raise InputError(f"{self.name} has no parameter {brief(name)}{hint}")
            given = [self.parameters[name] for name in names]
            missing = set(self.parameters.values()) - {*given, *self.definition.defaults}
            if missing:
                raise InputError(f"{self.name} needs a value for {self._listed(missing)}")
            self._plans[names] = CompiledQuantity(self.definition, given)
        return self._plans[names]

    def checks(
        self, point: Mapping[Term, Term]
    ) -> tuple[list[tuple[object, Term]], dict[Term, Term]]:
        """What must hold at a point, in order and with who needs it, and the values to fill in.

        Whether whole parameters are whole is left to the caller.
        """
        # A whole value makes a parameter integer-typed, so x^n is defined at x = -2, n = 3.
        retyped = {p: variable(p.value, x.sort) for p, x in point.items()}
        checks: list[tuple[object, Term]] = []
        for rule in (substitute(rule, retyped) for rule in self.rules):
            checks += [*conditions(rule), (self.name, rule)]
        checks += conditions(substitute(self.definition.body, retyped))
        return checks, {retyped[p]: x for p, x in point.items()}

    def _listed(self, only: Iterable[Term] | None = None) -> str:
        chosen = set(self.parameters.values() if only is None else only)
        return ", ".join(name for name, p in self.parameters.items() if p in chosen) or "none"

    def _checked(self, named: Mapping[str, Any]) -> Value:
        """Decide the domain exactly, and name the rule that fails."""
        given = {self.parameters[key]: as_number(x, key) for key, x in named.items()}
        defaults = {p: d for p, d in self.definition.defaults.items() if p not in given}
        arguments = dict(given)
        point = defaults | {p: compose(p, {p: x}).term for p, x in given.items()}

        def refuse(needer: object, rule: object, names: Iterable[Term]) -> DomainError:
            culprits = [self.parameters[name.value] for name in names]
            found = " and ".join(
                f"{p} = {describe(given[p]) if p in given else point[p]}" for p in culprits
            )
            inputs = [given.get(p) for p in culprits]
            if len(inputs) > 1 and any(
                isinstance(x, float) and as_printed(x) is not x for x in inputs
            ):
                found += " (a float stands for its binary value; a string is exact as written)"
            error = DomainError(f"{needer} needs {rule}, but {found or 'that is false'}")
            error.parameters = tuple(p.value for p in culprits)
            return error

        for p in self.parameters.values():
            if p.sort == "int" and point[p].sort != "int":
                if not holds(apply("=", whole := apply("floor", point[p]), point[p])):
                    raise refuse(self.name, f"a whole number for {p}", [p])
                point[p], arguments[p] = whole, compose(apply("floor", p), {p: given[p]})
        checks, values = self.checks(point)
        for needer, rule in checks:
            if not holds(substitute(rule, values)):
                raise refuse(brief(needer), brief(rule), unknowns(rule))
        return compose(substitute(self.definition.body, defaults), arguments)
