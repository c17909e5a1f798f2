"""A quantity compiled for one list of given parameters: the quick way to a `Value`.

Its checks only ever vouch for an input. What they do not pass is decided again, exactly.
"""

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from flint import fmpq

from exact.base.errors import DomainError
from exact.bounds.definition import Definition
from exact.numbers.balls import Program, Unsettled, at_precision, ball_sign
from exact.numbers.compiled import CompiledProgram, function
from exact.numbers.reading import Rational, to_fmpq
from exact.numbers.settle import holds
from exact.numbers.value import NestedProgram, Value, as_number, operands
from exact.terms.domain import unfold
from exact.terms.term import RELATIONS, Term, substitute, unknowns

_Bound = tuple[int, tuple[int, ...]]
"""An integer that a float holds exactly, and the signs that a parameter minus it may have."""


class Doubt(Exception):
    """The quick checks do not vouch for an input."""


class CompiledQuantity:
    """The parameters that are not `given` keep their defaults.

    `value` takes the inputs in order, and raises `Doubt` unless it can vouch for the domain.
    """

    def __init__(self, definition: Definition, given: list[Term]) -> None:
        defaults = {p: d for p, d in definition.defaults.items() if p not in given}
        bounds: dict[Term, list[_Bound]] = {p: [] for p in given}
        self._joint_rules: list[list[tuple[Program, tuple[int, ...]]]] = []
        for rule in (unfold(substitute(rule, defaults)) for rule in definition.domain):
            match rule:
                case Term(op, (p, c)) if p in bounds and _is_small_integer(c):
                    bounds[p].append((int(c.value), RELATIONS[op]))
                case Term(op, (c, p)) if p in bounds and _is_small_integer(c):
                    bounds[p].append((int(c.value), tuple(-sign for sign in RELATIONS[op])))
                case _ if unknowns(rule) or not _is_true(rule):
                    parts = rule.args if rule.op == "or" else [rule]
                    gaps = [(t.args[0] - t.args[1], RELATIONS[t.op]) for t in parts]
                    self._joint_rules.append([(CompiledProgram(gap, given), s) for gap, s in gaps])
        body = substitute(definition.body, defaults)
        scope: dict[str, Any] = {
            "plain": CompiledProgram(body, given),
            "nested": NestedProgram(body, given),
            "check": partial(at_precision, 80, self._check_joint_rules),
            "Value": Value,
        }
        names = f"[{', '.join(f'x{k}' for k in range(len(given)))}]"
        lines = [f"{names} = inputs", "program = plain", *_gates(bounds, scope)]
        if self._joint_rules:
            lines.append(f"check({names}, program is nested)")
        lines.append(f"return Value(program, {names})")
        self.value: Callable[[Iterable[Any]], Value] = function(lines, scope)

    def _check_joint_rules(self, inputs: list[Any], nested: bool) -> None:
        """Raise `Doubt` unless balls show each rule that is not a constant bound on one input."""
        try:
            point = operands(inputs) if nested else inputs
            for rule in self._joint_rules:
                for gap, signs in rule:
                    if ball_sign(gap.at(point)) in signs:
                        break
                else:
                    raise Doubt
        except Unsettled:
            raise Doubt from None


def _is_small_integer(term: Term) -> bool:
    return term.op == "num" and term.sort == "int" and abs(term.value) <= 2**53


def _is_true(rule: Term) -> bool:
    try:
        return holds(rule)
    except DomainError:
        return False


def _gates(bounds: Mapping[Term, list[_Bound]], scope: dict[str, Any]) -> list[str]:
    """An int or a float well within its bounds passes as it is; any other input is read.

    Gives the lines that do so, and adds what they need to `scope`.
    """
    scope |= {"type": type, "isinstance": isinstance, "str": str}
    lines = []
    for k, (parameter, own) in enumerate(bounds.items()):
        low, high = _interval(own)
        if parameter.sort == "int":
            scope[f"kinds{k}"], low, high = (int,), math.ceil(low), math.floor(high)
        else:
            scope[f"kinds{k}"] = float, int
        scope[f"low{k}"], scope[f"high{k}"] = low, high
        scope[f"read{k}"] = partial(_admit, parameter, [(fmpq(c), signs) for c, signs in own])
        scope[f"text{k}"] = lru_cache(maxsize=64)(scope[f"read{k}"])
        # Python compares an int with a float exactly, and NaN fails every comparison.
        lines += [
            f"if not (type(x{k}) in kinds{k} and low{k} <= x{k} and x{k} <= high{k}):",
            f"    x{k} = text{k}(x{k}) if type(x{k}) is str else read{k}(x{k})",
            f"    if isinstance(x{k}, Value): program = nested",
        ]
    return lines


def _interval(bounds: list[_Bound]) -> tuple[float, float]:
    """Two ends between which every number meets the bounds. Of `x != c` it keeps `x > c`."""
    low, high = -sys.float_info.max, sys.float_info.max
    for limit, signs in bounds:
        if -1 not in signs or (1 in signs and 0 not in signs):
            low = max(low, limit if 0 in signs else math.nextafter(limit, math.inf))
        if 1 not in signs:
            high = min(high, limit if 0 in signs else math.nextafter(limit, -math.inf))
    return low, high


def _admit(
    parameter: Term, bounds: list[tuple[fmpq, tuple[int, ...]]], given: Any
) -> Rational | Value:
    x = as_number(given, parameter.value)
    point: Any
    if isinstance(x, Value):
        point = x.ball(80) if x.nests_as(parameter) else None
    else:
        point = to_fmpq(x)
        if parameter.sort == "int" and point.q != 1:
            raise Doubt
    if point is None:
        raise Doubt
    for limit, signs in bounds:
        # A comparison with a ball is true only if it holds at every point of the ball.
        sign = 1 if point > limit else -1 if point < limit else 0 if point == limit else None
        if sign not in signs:
            raise Doubt
    return x
