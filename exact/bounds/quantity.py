"""`Quantity`: a formula with its domain, which gives a `Value` for exact inputs."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from exact.errors import DomainError, InputError, suggestion
from exact.numbers.balls import Program
from exact.numbers.reading import Rational, read, to_fmpq
from exact.numbers.settle import holds
from exact.numbers.value import Value, compose, describe
from exact.terms.domain import conditions, unfold
from exact.terms.printer import brief
from exact.terms.term import RELATIONS, Definition, Term, apply, substitute, unknowns, variable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS |= {"=": operator.eq, "!=": operator.ne}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Quantity:
    """A formula that can be evaluated, cited in a derivation and shown as SymPy.

    `safe_side` is the direction in which rounding keeps a guarantee true, where there is one.
    `definition.domain` must imply that the formula is defined; `rules` are those of it that the
    author stated, which an error message prefers.
    """

    def __init__(
        self,
        definition: Definition,
        rules: tuple[Term, ...],
        safe_side: Literal["up", "down"] | None = None,
    ) -> None:
        self.definition, self.rules, self.safe_side = definition, rules, safe_side
        self.name = definition.name
        self.parameters = {parameter.value: parameter for parameter in definition.parameters}
        self._plans: dict[tuple[str, ...], Plan] = {}

    def __call__(self, /, *args: Any, **given: Any) -> Value:
        if args:
            given = self.bind(args, given)
        names = tuple(given)
        plan = self._plans.get(names) or self.plan(names)
        inputs: list[Any] = []
        plain = True
        for (name, whole, tests), x in zip(plan.checks, given.values(), strict=False):
            if type(x) is not int:
                if type(x) is not float or x - x != 0:
                    x = x if isinstance(x, Value) else read(x, name)
                    if isinstance(x, Term | Value):
                        inputs.append(Value(Program(x)) if isinstance(x, Term) else x)
                        plain = False
                        continue
                if whole and to_fmpq(x).q != 1:
                    plain = False
            for test in tests:
                if not test(x):
                    plain = False
            inputs.append(x)
        if plain and (not plan.joint_rules or plan.surely_defined(inputs)):
            return Value(plan.program, inputs)
        return self._checked(dict(zip(plan.program.inputs, inputs, strict=True)))

    def float64(self, /, *args: Any, **given: Any) -> NDArray[np.float64]:
        """The quantity over arrays, which broadcast. Each element is correctly rounded."""
        from exact.bounds.arrays import evaluate

        return evaluate(self, args, given)

    def to_sympy(self) -> Any:
        """The formula as an unevaluated SymPy expression of its parameters."""
        from exact.terms.sympy_bridge import to_sympy

        return to_sympy(self.definition.body)

    def __repr__(self) -> str:
        return f"<Quantity {self.name}({', '.join(self.parameters)}) = {self.definition.body}>"

    def bind(self, args: tuple[Any, ...], given: Mapping[str, Any]) -> dict[str, Any]:
        """Give positional arguments their names."""
        if len(args) > len(self.parameters):
            raise InputError(f"{self.name} takes {len(self.parameters)} values, not {len(args)}")
        named = dict(zip(self.parameters, args, strict=False))
        if twice := [name for name in named if name in given]:
            raise InputError(f"{self.name} got {twice[0]} twice")
        return named | dict(given)

    def plan(self, names: tuple[str, ...]) -> Plan:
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
            self._plans[names] = Plan(self.definition, given)
        return self._plans[names]

    def _listed(self, only: Iterable[Term] | None = None) -> str:
        chosen = set(self.parameters.values() if only is None else only)
        return ", ".join(name for name, p in self.parameters.items() if p in chosen) or "none"

    def _checked(self, arguments: Mapping[Term, Rational | Value]) -> Value:
        """Decide the domain exactly, and name the rule that fails."""
        shown = {p: str(default) for p, default in self.definition.defaults.items()}
        shown |= {p: describe(x) for p, x in arguments.items()}
        point = dict(self.definition.defaults)
        point |= {p: compose(p, {p: x}).term for p, x in arguments.items()}

        def refuse(needer: object, rule: object, culprits: Iterable[Term]) -> DomainError:
            found = " and ".join(f"{p} = {shown[self.parameters[p.value]]}" for p in culprits)
            return DomainError(f"{needer} needs {rule}, but {found or 'that is false'}")

        for p in self.parameters.values():
            if p.sort == "int" and not holds(apply("=", apply("floor", point[p]), point[p])):
                raise refuse(self.name, f"a whole number for {p}", [p])
        # A whole value makes a parameter integer-typed, so x^n is defined at x = -2, n = 3.
        retyped = {p: variable(p.value, point[p].sort) for p in point}
        point = {retyped[p]: value for p, value in point.items()}
        checks: list[tuple[object, Term]] = []
        for rule in (substitute(rule, retyped) for rule in self.rules):
            checks += [*conditions(rule), (self.name, rule)]
        for needer, rule in [*checks, *conditions(substitute(self.definition.body, retyped))]:
            if not holds(substitute(rule, point)):
                raise refuse(brief(needer), brief(rule), unknowns(rule))
        defaults = {p: d for p, d in self.definition.defaults.items() if p not in arguments}
        return compose(substitute(self.definition.body, defaults), arguments)


class Plan:
    """A quantity compiled for one list of given parameters; the others keep their defaults.

    Its checks are quick and only ever vouch for an input: what they do not pass is decided again.
    """

    def __init__(self, definition: Definition, given: list[Term]) -> None:
        defaults = {p: d for p, d in definition.defaults.items() if p not in given}
        self.program = Program(substitute(definition.body, defaults), given)
        self.rules = [unfold(substitute(rule, defaults)) for rule in definition.domain]
        """The whole domain, apart from which parameters are whole numbers."""
        tests: dict[Term, list[Callable[[Any], Any]]] = {p: [] for p in given}
        self.joint_rules: list[list[tuple[Program, tuple[int, ...]]]] = []
        for rule in self.rules:
            match rule:
                case Term(op, (Term("num") as c, p)) if (
                    op in _TESTS and p in tests and c.sort == "int"
                ):
                    tests[p].append(partial(_TESTS[op], int(c.value)))
                case Term(op, (p, Term("num") as c)) if (
                    op in _TESTS and p in tests and c.sort == "int"
                ):
                    tests[p].append(partial(_TESTS[_MIRRORED[op]], int(c.value)))
                case _ if unknowns(rule) or not _known(rule):
                    parts = rule.args if rule.op == "or" else [rule]
                    gaps = [(t.args[0] - t.args[1], RELATIONS[t.op]) for t in parts]
                    self.joint_rules.append([(Program(gap, given), signs) for gap, signs in gaps])
        self.checks = [(p.value, p.sort == "int", tuple(tests[p])) for p in given]

    def surely_defined(self, inputs: list[Rational]) -> bool:
        return all(
            any(Value(gap, inputs).quick_sign() in signs for gap, signs in rule)
            for rule in self.joint_rules
        )


def _known(rule: Term) -> bool:
    try:
        return holds(rule)
    except DomainError:
        return False
