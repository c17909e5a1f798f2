"""Balls of the standard normal distribution function and of its inverse. Trusted.

Both come from Arb's complementary error function, which keeps its relative accuracy in the tail.
"""

from flint import arb

from exact.numbers.balls import Unsettled
from exact.numbers.special.roots import ONE, ZERO, across


def normal_cdf(x: arb) -> arb:
    t = -x / arb(2).sqrt()
    # Far out, Arb widens an inexact argument by much more than the tail, so it is given the ends.
    return (across(arb.erfc, t) if t > 4 else t.erfc()) / 2


def normal_quantile(p: arb) -> arb:
    if not ZERO < p < ONE:
        raise Unsettled
    return -arb(2).sqrt() * (2 * p).erfcinv()
