"""Terms evaluated in Arb's ball arithmetic. Trusted.

The contract: a ball that is returned contains the true value, and the term is defined at every
point of the input balls. If that is not certain, `Unsettled` is raised.
"""

import operator
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from flint import arb, ctx

from exact import limits
from exact.errors import LimitError
from exact.terms.domain import unfold
from exact.terms.term import ONE, ZERO, Term, fold, rebuild, subterms

T = TypeVar("T")

_ZERO, _EXP_LIMIT = arb(0), arb(2**limits.EXP_ARGUMENT_BITS)
_precision = threading.RLock()


class Unsettled(ArithmeticError):
    """The balls are too wide to tell, or the term is outside its domain."""


def at_precision(bits: int, compute: Callable[..., T], *args: Any) -> T:
    """Call `compute(*args)` at a precision. Arb has one for the whole process, hence the lock."""
    with _precision:
        before, ctx.prec = ctx.prec, bits
        try:
            return compute(*args)
        finally:
            ctx.prec = before


# Arb answers with a ball that is not finite when an argument may be outside the domain of /, log
# or sqrt. `Program.run` checks each result, so these three need no test of their own.


def _exp(x: arb) -> arb:
    if x > _EXP_LIMIT:
        raise LimitError(f"a value is too large: exp(x) needs x < 2^{limits.EXP_ARGUMENT_BITS}")
    return x.exp()


def _real_power(x: arb, y: arb) -> arb:
    return _exp(y * x.log())


def _integer_power(x: arb, y: arb) -> arb:
    if not y.is_exact() or not abs(y) < 2**62:
        return _real_power(x, y)
    if x > _ZERO or x < _ZERO or x.is_exact():
        return x**y
    if not y > _ZERO:
        raise Unsettled
    reach = x.abs_upper() ** y
    return reach.union(-reach)


OPERATIONS: dict[str, Callable[..., arb]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": _real_power,
    "neg": operator.neg,
    "abs": operator.abs,
    "sqrt": arb.sqrt,
    "log": arb.log,
    "log2": lambda x: x.log() / arb.const_log2(),
    "exp": _exp,
    "min": arb.min,
    "max": arb.max,
    "ceil": arb.ceil,
    "floor": arb.floor,
}


def _without_neutrals(node: Term, args: list[Term]) -> Term:
    """Drop `*1`, `/1` and `+0`, which default arguments leave behind. Each operand is kept."""
    neutral = ONE if node.op in ("*", "/") else ZERO if node.op in ("+", "-") else None
    if neutral and args[1] is neutral:
        return args[0]
    return args[1] if node.op in ("*", "+") and args[0] is neutral else rebuild(node, args)


class Program:
    """A term as a straight line of ball operations on its `inputs`.

    Calls are written out; their own domain rules are for the caller to check.
    """

    def __init__(self, term: Term, inputs: Sequence[Term] = ()) -> None:
        self.term, self.inputs = term, tuple(inputs)
        nodes = list(subterms(fold(unfold(term), _without_neutrals)))
        operations = [node for node in nodes if node.op in OPERATIONS]
        constants = [node for node in nodes if node.op == "num"]
        pi = [node for node in nodes if node.op == "pi"]
        whole = [node for node in constants if node.sort == "int"]
        fractions = [node for node in constants if node.sort != "int"]
        order = [*self.inputs, *whole, *fractions, *pi, *operations]
        place = {node: index for index, node in enumerate(order)}
        self._whole = [arb(node.value.p) for node in whole]  # exact at any precision
        self._fractions = [node.value for node in fractions]
        self._needs_pi, self._result = bool(pi), place[nodes[-1]]
        self._steps: list[tuple[Callable[..., arb], int, int | None]] = [
            (
                _integer_power if t.op == "^" and t.args[1].sort == "int" else OPERATIONS[t.op],
                place[t.args[0]],
                place[t.args[1]] if len(t.args) == 2 else None,
            )
            for t in operations
        ]

    def run(self, balls: list[arb]) -> arb:
        """The ball of the term at the current precision, from one finite ball for each input."""
        slots = balls + self._whole
        if self._fractions:
            slots += map(arb, self._fractions)
        if self._needs_pi:
            slots.append(arb.pi())
        for operation, x, y in self._steps:
            result = operation(slots[x]) if y is None else operation(slots[x], slots[y])
            if not result.is_finite():
                raise Unsettled
            slots.append(result)
        return slots[self._result]

    def ball(self, bits: int, balls: Sequence[arb] = ()) -> arb | None:
        """The ball at a precision, or None if that does not settle it."""
        try:
            return at_precision(bits, self.run, list(balls))
        except Unsettled:
            return None


def ball_sign(ball: arb | None) -> int | None:
    """The sign that all points of the ball share, or None."""
    if ball is None:
        return None
    return 1 if ball > _ZERO else -1 if ball < _ZERO else 0 if ball.is_zero() else None
