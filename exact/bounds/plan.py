"""A quantity compiled for one list of given parameters: the quick way to a `Value`.

Its checks only ever vouch for an input. What they do not pass is decided again, exactly.
"""

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from flint import fmpq

from exact.errors import DomainError
from exact.numbers.balls import Program, Unsettled, ball_sign
from exact.numbers.compiled import CompiledProgram, function
from exact.numbers.reading import Rational, read, to_fmpq
from exact.numbers.settle import holds
from exact.numbers.value import Value
from exact.terms.domain import unfold
from exact.terms.term import RELATIONS, Definition, Term, substitute, unknowns

_Bound = tuple[int, tuple[int, ...]]
"""An integer that a float holds exactly, and the signs that a parameter minus it may have."""


class Doubt(Exception):
    """The quick checks do not vouch for an input."""


class Plan:
    """The parameters that are not `given` keep their defaults.

    `admit` reads the inputs and checks their constant bounds; `joint_rules` are the other rules.
    """

    def __init__(self, definition: Definition, given: list[Term]) -> None:
        defaults = {p: d for p, d in definition.defaults.items() if p not in given}
        self.program = CompiledProgram(substitute(definition.body, defaults), given)
        self.rules = [unfold(substitute(rule, defaults)) for rule in definition.domain]
        """The whole domain, apart from which parameters are whole numbers."""
        bounds: dict[Term, list[_Bound]] = {p: [] for p in given}
        self.joint_rules: list[list[tuple[Program, tuple[int, ...]]]] = []
        for rule in self.rules:
            match rule:
                case Term(op, (p, c)) if p in bounds and _is_small_integer(c):
                    bounds[p].append((int(c.value), RELATIONS[op]))
                case Term(op, (c, p)) if p in bounds and _is_small_integer(c):
                    bounds[p].append((int(c.value), tuple(-sign for sign in RELATIONS[op])))
                case _ if unknowns(rule) or not _is_true(rule):
                    parts = rule.args if rule.op == "or" else [rule]
                    gaps = [(t.args[0] - t.args[1], RELATIONS[t.op]) for t in parts]
                    self.joint_rules.append([(CompiledProgram(gap, given), s) for gap, s in gaps])
        self.admit: Callable[[Iterable[Any]], list[Rational]] = _gates(bounds)

    def check_joint_rules(self, inputs: list[Rational]) -> None:
        """Raise `Doubt` unless balls at the current precision show that each rule holds."""
        try:
            for rule in self.joint_rules:
                for gap, signs in rule:
                    if ball_sign(gap.at(inputs)) in signs:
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


def _gates(bounds: Mapping[Term, list[_Bound]]) -> Callable[[Any], Any]:
    """An int or a float well within its bounds passes as it is; any other input is read."""
    scope: dict[str, Any] = {"type": type, "str": str}
    gates = []
    for k, (parameter, own) in enumerate(bounds.items()):
        scope[f"kinds{k}"] = (int,) if parameter.sort == "int" else (float, int)
        scope[f"low{k}"], scope[f"high{k}"] = _interval(own)
        scope[f"read{k}"] = partial(_admit, parameter, [(fmpq(c), signs) for c, signs in own])
        scope[f"text{k}"] = lru_cache(maxsize=64)(scope[f"read{k}"])
        # Python compares an int with a float exactly, and NaN fails every comparison.
        gates.append(
            f"x{k} if type(x{k}) in kinds{k} and low{k} <= x{k} <= high{k} "
            f"else text{k}(x{k}) if type(x{k}) is str else read{k}(x{k})"
        )
    names = ", ".join(f"x{k}" for k in range(len(bounds)))
    return function([f"[{names}] = inputs", f"return [{', '.join(gates)}]"], scope)


def _interval(bounds: list[_Bound]) -> tuple[float, float]:
    """Two ends between which every number meets the bounds. Of `x != c` it keeps `x > c`."""
    low, high = -sys.float_info.max, sys.float_info.max
    for limit, signs in bounds:
        if -1 not in signs or (1 in signs and 0 not in signs):
            low = max(low, limit if 0 in signs else math.nextafter(limit, math.inf))
        if 1 not in signs:
            high = min(high, limit if 0 in signs else math.nextafter(limit, -math.inf))
    return low, high


def _admit(parameter: Term, bounds: list[tuple[fmpq, tuple[int, ...]]], given: Any) -> Rational:
    if isinstance(given, Value) or isinstance(x := read(given, parameter.value), Term):
        raise Doubt
    exact = to_fmpq(x)
    if parameter.sort == "int" and exact.q != 1:
        raise Doubt
    for limit, signs in bounds:
        if (1 if exact > limit else 0 if exact == limit else -1) not in signs:
            raise Doubt
    return x
