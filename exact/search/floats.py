"""Terms evaluated on arrays of floats, with an estimate of the rounding error. Untrusted."""

from collections.abc import Callable, Container
from contextlib import suppress
from functools import reduce
from math import lgamma

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import ExactError
from exact.bounds.catalogue import QUANTITIES
from exact.kernel.rules import disjuncts
from exact.terms.term import RELATIONS, Term, apply, variable

Floats = NDArray[np.float64]

_ROUNDING = 2.0**-51
_TIE = 1e-13
_LARGEST_SPECIAL = 1e5
_OPERATIONS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": lambda x, y: x / np.where(y == 0, np.nan, y),
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "log": lambda x: np.log(np.where(x > 0, x, np.nan)),
    "log2": lambda x: np.log2(np.where(x > 0, x, np.nan)),
    "exp": np.exp,
    "min": np.minimum,
    "max": np.maximum,
    "ceil": np.ceil,
    "floor": np.floor,
    "factorial": lambda n: _whole(_log_factorial(n)),
    "choose": lambda n, k: np.where(
        (n >= 0) & ((k < 0) | (k > n)),
        0,
        _whole(_log_factorial(n) - _log_factorial(k) - _log_factorial(n - k)),
    ),
    # Inside an indicator, a statement has the value 1 or 0.
    "indicator": np.asarray,
    "not": lambda x: 1 - x,
    "and": lambda *args: reduce(np.minimum, args, np.asarray(1.0)),
    "or": lambda *args: reduce(np.maximum, args, np.asarray(0.0)),
}


def evaluate(term: Term, values: dict[Term, Floats]) -> Floats:
    """The value of an unfolded term, NaN outside its domain.

    `values` holds the arrays of the unknowns. It is also the memo, and gains each subterm.
    """
    if term not in values:
        with np.errstate(all="ignore"):
            for node in missing(term, values):
                values[node] = operation(node, [values[arg] for arg in node.args])
    return values[term]


def noise(term: Term, values: dict[Term, Floats], errors: dict[Term, Floats]) -> Floats:
    """A first-order estimate of the error of `evaluate`, which has filled in `values`.

    `errors` is the memo. The estimate is NaN where a value has underflowed.
    """
    if term not in errors:
        with np.errstate(all="ignore"):
            for node in missing(term, errors):
                size = np.abs(values[node])
                errors[node] = size * _ROUNDING
                if node.args and node.op != "at":
                    errors[node] = errors[node] + _inherited(node, size, values, errors)
    return errors[term]


def missing(term: Term, memo: Container[Term]) -> list[Term]:
    """The numeric subterms that are still to be computed, each after its arguments."""
    order: dict[Term, None] = {}
    stack = [(term, False)]
    while stack:
        node, ready = stack.pop()
        if ready or node.op == "at":
            order[node] = None
        elif node not in order:
            stack.append((node, True))
            stack += [(arg, False) for arg in node.args if arg not in memo]
    return list(order)


def _log_factorial(n: Floats) -> Floats:
    known = (n >= 0) & (n < 1e300)
    return np.where(known, np.vectorize(lgamma, [float])(np.where(known, n, 0) + 1), np.nan)


def _whole(logarithm: Floats) -> Floats:
    return np.asarray(np.rint(np.exp(logarithm)))


def operation(node: Term, args: list[Floats]) -> Floats:
    """The value of one node, from those of its arguments."""
    if node.op in RELATIONS:
        x, y = args
        signs = np.where(np.abs(x - y) < _TIE * (np.abs(x) + np.abs(y)), 0, np.sign(x - y))
        return np.asarray(sum(signs == sign for sign in RELATIONS[node.op]), float)
    if node.op == "*" and node.args[0].op == "indicator":
        # An indicator also switches off a term that has no value.
        return np.where(args[0] > 0, args[1], 0)
    if node.op == "num":
        try:
            return np.asarray(int(node.value.p) / int(node.value.q))
        except OverflowError:
            return np.asarray(np.inf if node.value > 0 else -np.inf)
    if node.op == "pi":
        return np.asarray(np.pi)
    if node.symbol.numerics:
        return special(node.op, args)
    if node.op != "^":
        return _OPERATIONS[node.op](*args)
    (x, y), exponent = args, node.args[1]
    if exponent.sort != "int":
        return np.where((x > 0) & (y == y) | (x == 0) & (y > 0), x**y, np.nan)
    if exponent.op == "num" and exponent.value > 0:
        return x**y
    # IEEE gives NaN^0 and 1^NaN the value 1.
    return np.where((np.abs(x) > 0) & (y == y) | (x == 0) & (y >= 0), x**y, np.nan)


def special(op: str, args: list[Floats]) -> Floats:
    """A special function, where it is quick to compute."""
    names = [variable(f"#{place}") for place in range(len(args))]
    node, columns = apply(op, *names), np.broadcast_arrays(*args)
    values = dict(zip(names, columns, strict=True))
    wanted = np.max(np.abs(columns), axis=0) <= _LARGEST_SPECIAL
    for rule in node.symbol.domain(*names):
        gaps = [(np.sign(evaluate(x.args[0] - x.args[1], values)), x.op) for x in disjuncts(rule)]
        wanted &= np.any([np.isin(sign, RELATIONS[relation]) for sign, relation in gaps], axis=0)
    result = np.full(np.shape(wanted), np.nan)
    with suppress(ExactError):
        result[wanted] = QUANTITIES[op].float64(*(column[wanted] for column in columns))
    return result


def _inherited(
    node: Term, size: Floats, values: dict[Term, Floats], errors: dict[Term, Floats]
) -> Floats:
    first, last = node.args[0], node.args[-1]
    x, y, dx, dy = values[first], values[last], errors[first], errors[last]
    match node.op:
        case "indicator":
            return 0 * size
        case "factorial" | "choose":
            return size * (size > 1e12) * 1e-12
        case "+" | "-":
            return dx + dy
        case "*" if first.op == "indicator":
            return np.where(x > 0, dy, 0)
        case "*":
            return np.abs(x) * dy + (np.abs(y) + dy) * dx
        case "/":
            return (dx + size * dy) / np.maximum(np.abs(y) - dy, 0)
        case "sqrt":
            return np.fmin(dx / size, np.sqrt(dx))
        case "log" | "log2":
            return dx / np.maximum(x - dx, 0)
        case "exp":
            return np.where(size > 0, size * dx, np.nan)
        case "^":
            relative = np.abs(y * dx / x) + np.abs(np.log(np.abs(x))) * dy
            return np.where(x == 0, dx ** np.abs(y) * (y != 0), relative * size / (size > 0))
        case "min" | "max":
            return np.where(np.abs(x - y) <= dx + dy, dx + dy, np.where(values[node] == x, dx, dy))
        case "ceil" | "floor":
            # An argument that is whole in floats is most often whole in truth.
            off = np.abs(x - np.rint(x))
            return np.where((off <= dx) & (off > 0) | (dx > 1e-3), 1 + dx, 0)
    return dx
