"""One interval Newton step on careful balls: how an inverse on arrays is certified. Trusted."""

from collections.abc import Callable

import numpy as np

from exact.numbers.arrays.careful import ONE, Ball, add, ball, multiply, subtract


def newton_step(
    q: Ball, value: Ball, run: Callable[[Ball], Ball], *, anywhere: bool = False
) -> Ball:
    """A ball that holds a root of f between 0 and 1, where one step from the guess q shows that.

    q is exact, `value` holds f(q), and `run` encloses 1/f' on any ball between 0 and 1. With
    `anywhere`, f is defined on the whole line, and so are `run` and the root.
    """
    first = multiply(value, run(q))
    zero, reach = np.zeros_like(first.hi), 2 * (np.abs(first.hi) + first.radius)
    region = add(q, ball((zero, zero), reach, first.exponent))
    # By the mean value theorem f changes sign in q - change, if that lies in the region.
    change = multiply(value, run(region))
    hi, _, radius = change.in_units(first.exponent)
    inside = anywhere | (region.sign() > 0) & (subtract(ONE, region).sign() > 0)
    return subtract(q, change).only(inside & (np.abs(hi) + radius < 0.99 * reach))
