"""Error-free sums and products of doubles, and double-doubles built on them. Trusted.

A double-double is `(hi, lo)` where `hi` is `hi + lo` rounded to nearest, so |lo| <= u|hi|.
The bounds assume no overflow or underflow, which is for the caller to rule out. Coq proves them,
in `proofs/arrays/`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Double = tuple[Any, Any]
"""Both parts are floats, arrays or the nodes of a tape."""


def two_sum(x: Any, y: Any) -> Double:
    """x + y exactly (Knuth)."""
    total = x + y
    share = total - x
    return total, (x - (total - share)) + (y - share)


def fast_two_sum(x: Any, y: Any) -> Double:
    """x + y, exactly if |x| >= |y| or x = 0 (Dekker), and otherwise within 1.01u|y|."""
    total = x + y
    return total, (x - total) + y


def _halves(x: Any) -> Double:
    """x as the sum of two numbers of 26 bits (Veltkamp)."""
    spread = x * (2.0**27 + 1)
    head = spread - (spread - x)
    return head, x - head


def two_product(x: Any, y: Any) -> Double:
    """x*y exactly (Dekker)."""
    (a, b), (c, d), rounded = _halves(x), _halves(y), x * y
    return rounded, (((a * c - rounded) + a * d) + b * c) + b * d


def plus(x: Double, y: Double) -> Double:
    """x + y within 4u^2(|x| + |y|): the two inexact sums are at most u and 2u of that size."""
    total, rest = two_sum(x[0], y[0])
    return two_sum(total, rest + (x[1] + y[1]))


def times(x: Double, y: Double) -> Double:
    """x*y within 9u^2|x*y|: four roundings cost 1, 1, 2 and 3, and the dropped lo*lo costs 1."""
    rounded, rest = two_product(x[0], y[0])
    return fast_two_sum(rounded, rest + (x[0] * y[1] + x[1] * y[0]))


def quotient(x: Double, y: Double) -> tuple[Double, Any]:
    """x/y within 14u^2|x/y|, and the remainder of the high parts.

    If that remainder and both low parts are 0, the quotient is exact.
    """
    q = x[0] / y[0]
    product, rest = two_product(q, y[0])
    remainder = (x[0] - product) - rest
    return fast_two_sum(q, ((remainder + x[1]) - q * y[1]) / y[0]), remainder


def square_root(x: Double) -> tuple[Double, Any]:
    """sqrt(x) within 9u^2 of its size for x = 0 or x >= 1, and the remainder of the high part.

    This is one Newton step. If the remainder and the low part are 0, the root is exact.
    """
    s = np.sqrt(x[0])
    square, rest = two_product(s, s)
    remainder = (x[0] - square) - rest
    return fast_two_sum(s, (remainder + x[1]) / (2 * np.maximum(s, 1))), remainder


def horner(x: Any, coefficients: Sequence[Any]) -> Any:
    """c[0] + c[1]*x + ... in plain doubles."""
    total = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + coefficient
    return total
