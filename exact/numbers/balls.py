"""Terms evaluated in Arb's ball arithmetic. Trusted.

The contract: a ball that is returned contains the true value, and the term is defined at every
point of the input balls. If that is not certain, `Unsettled` is raised.
"""

import operator
import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, TypeVar

from flint import arb, ctx, fmpq, fmpz

from exact.base import limits
from exact.base.errors import LimitError
from exact.terms.domain import unfold
from exact.terms.term import ONE, SIGNATURE, ZERO, Term, number, subterms

T = TypeVar("T")

_ZERO, _EXP_LIMIT = arb(0), arb(2**limits.EXP_ARGUMENT_BITS)
_TWO = number(2)
_NEUTRAL = {"+": ZERO, "-": ZERO, "*": ONE, "/": ONE}
_precision = threading.RLock()


class Unsettled(ArithmeticError):
    """The balls are too wide to tell, or the term is outside its domain."""


def at_precision(bits: int, compute: Callable[..., T], *args: Any) -> T:
    """Call `compute(*args)` at a precision. Arb has one for the whole process, hence the lock."""
    _precision.acquire()  # half the cost of `with`, which shows in a single value
    before = ctx.prec
    try:
        ctx.prec = bits
        return compute(*args)
    finally:
        ctx.prec = before
        _precision.release()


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


def _whole(x: arb) -> fmpz:
    """The whole number that a ball is exactly."""
    small = x.is_exact() and abs(x) < _EXP_LIMIT
    if not small or (whole := x.unique_fmpz()) is None:
        raise Unsettled
    return whole


def _factorial(n: arb) -> arb:
    return arb(_whole(n) + 1).gamma()


def _choose(n: arb, k: arb) -> arb:
    total, chosen = _whole(n), _whole(k)
    if total < 0:
        raise Unsettled
    if not 0 <= chosen <= total:
        return _ZERO
    return _factorial(n) / (_factorial(k) * _factorial(arb(total - chosen)))


def special_function(op: str) -> Callable[..., arb]:
    """The ball function of a symbol, loaded on first use since most programs need none."""
    module = SIGNATURE[op].numerics
    return getattr(import_module(f"exact.numbers.special.{module}"), op)  # type: ignore[no-any-return]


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
    "factorial": _factorial,
    "choose": _choose,
}


class Program:
    """A term as a straight line of ball operations on its `inputs`.

    Quantities are written out; their own domain rules are for the caller to check.
    """

    def __init__(self, term: Term, inputs: Sequence[Term] = ()) -> None:
        self.term, self.inputs = term, tuple(inputs)
        nodes = list(subterms(unfold(term)))
        whole = [node for node in nodes if node.op == "num" and node.sort == "int"]
        fractions = [node for node in nodes if node.op == "num" and node.sort != "int"]
        pi = [node for node in nodes if node.op == "pi"]
        leaves = [*self.inputs, *whole, *fractions, *pi]
        place = {node: index for index, node in enumerate(leaves)}
        self._whole = [arb(node.value.p) for node in whole]  # exact at any precision
        self._fractions = [node.value for node in fractions]
        self._steps: list[tuple[Callable[..., arb], list[int]]] = []
        for node in (node for node in nodes if node.op in OPERATIONS or node.symbol.numerics):
            op, slots = node.op, [place[arg] for arg in node.args]
            x, y = slots[0], slots[-1]
            if op == "^" and node.args[1] is _TWO:
                op, slots, y = "*", [x, x], x
            # `*1`, `/1` and `+0`, which default arguments leave behind, take no step. The term is
            # not rewritten, since the sort of an exponent as it was written decides the domain.
            if op in _NEUTRAL and y == place.get(_NEUTRAL[op]):
                place[node] = x
            elif op in ("+", "*") and x == place.get(_NEUTRAL[op]):
                place[node] = y
            else:
                place[node] = len(leaves) + len(self._steps)
                integer = op == "^" and node.args[1].sort == "int"
                operation = (
                    _integer_power if integer else OPERATIONS.get(op) or special_function(op)
                )
                self._steps.append((operation, slots))
        self._needs_pi, self._result = bool(pi), place[nodes[-1]]

    def __reduce__(self) -> tuple[type["Program"], tuple[Term, tuple[Term, ...]]]:
        return Program, (self.term, self.inputs)

    def run(self, balls: list[arb]) -> arb:
        """The ball of the term at the current precision, from one finite ball for each input."""
        slots = balls + self._whole
        if self._fractions:
            slots += map(arb, self._fractions)
        if self._needs_pi:
            slots.append(arb.pi())
        slot = slots.__getitem__
        for operation, operands in self._steps:
            result = operation(*map(slot, operands))
            if not result.is_finite():
                raise Unsettled
            slots.append(result)
        return slots[self._result]

    def at(self, inputs: Sequence[int | float | fmpq]) -> arb:
        """`run`, from one exact number for each input."""
        return self.run([*map(arb, inputs)])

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
