"""What is run many times, written out as straight-line Python.

The source is made of fixed text and of slot numbers. Names, numbers and operations reach a function
as objects in its scope, so nothing that a user wrote is ever part of the source.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from flint import arb

from exact.numbers.balls import Program, Unsettled
from exact.terms.term import Term

_INFIX: dict[object, str] = {
    operator.add: "+",
    operator.sub: "-",
    operator.mul: "*",
    operator.truediv: "/",
}
_ALWAYS_FINITE = (operator.add, operator.sub, operator.mul)
"""Arb's exponents are unbounded, so these give a finite ball from finite balls."""

_UNBOUNDED_WITH_FIRST = (operator.truediv, arb.log, arb.sqrt)
"""No finite ball contains their result on an unbounded first operand, so its check can wait."""


def function(lines: Sequence[str], scope: dict[str, Any]) -> Callable[[Any], Any]:
    """The function of `inputs` with this body, which sees nothing but `scope`."""
    scope = {**scope, "__builtins__": {}}
    exec("\n    ".join(["def run(inputs):", *lines]), scope)  # noqa: S102
    return scope.pop("run")  # type: ignore[no-any-return]


class CompiledProgram(Program):
    """The steps of `Program`, without the cost of interpreting them in `at`."""

    def __init__(self, term: Term, inputs: Sequence[Term] = ()) -> None:
        super().__init__(term, inputs)
        scope: dict[str, Any] = {"arb": arb, "Unsettled": Unsettled}
        # An operator makes a ball of its right operand by itself.
        balls = {self._result, *(x for _, x, _ in self._steps)}
        balls.update(y for f, _, y in self._steps if y is not None and f not in _INFIX)
        lines = [f"[{', '.join(f's{k}' for k in range(len(inputs)))}] = inputs"]
        lines += [f"s{k} = arb(s{k})" for k in range(len(inputs)) if k in balls]
        slot = len(inputs)
        for ball in self._whole:
            scope[f"s{slot}"] = ball
            slot += 1
        for fraction in self._fractions:
            scope[f"q{slot}"] = fraction
            lines.append(f"s{slot} = arb(q{slot})")
            slot += 1
        if self._needs_pi:
            lines.append(f"s{slot} = arb.pi()")
            slot += 1
        checked_later = {x for f, x, _ in self._steps if f in _UNBOUNDED_WITH_FIRST}
        for k, (operation, x, y) in enumerate(self._steps, slot):
            if operation in _INFIX:
                lines.append(f"s{k} = s{x} {_INFIX[operation]} s{y}")
            else:
                scope[f"f{k}"] = operation
                lines.append(f"s{k} = f{k}(s{x})" if y is None else f"s{k} = f{k}(s{x}, s{y})")
            if operation not in _ALWAYS_FINITE and k not in checked_later:
                lines.append(f"if not s{k}.is_finite(): raise Unsettled")
        lines.append(f"return s{self._result}")
        self.at = function(lines, scope)  # type: ignore[assignment,method-assign]
