"""Guesses at a binomial limit in plain doubles, for one value or for arrays. Nothing rests on them.

`maths` is the module `math` or `numpy`.
"""

import math
from typing import Any


def half_square(maths: Any, surprise: Any) -> Any:
    """Roughly z^2/2 for the z at which a normal tail is exp(-surprise) <= 1/2, and never 0."""
    t = maths.sqrt(2 * surprise)
    z = t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t))
    return z * z / 2 + 1e-9


def skew(k: Any, n: Any) -> Any:
    """What the normal approximation misses in the log-odds of an upper limit."""
    return (1 / (n - k) - 1 / (k + 1)) / 3


def halley_step(excess: Any, run: Any, lean: Any) -> Any:
    """A step in the log-odds towards the point where the logarithm of a tail has no `excess`.

    `run` is the tail over its density, and `lean` is the slope of the density's logarithm.
    """
    return excess * run / (1 + excess * (1 + run * lean) / 2)


def terms(maths: Any, a: Any, b: Any, odds: Any, bits: int) -> Any:
    """About how many terms of a tail give so many bits, where a = k + 1 and b = n - k."""
    decay, fall = maths.log((b + 1) / (odds * a)), 1.4 * bits
    normal = fall / (decay + maths.sqrt(decay * decay + fall * (1 / a + 1 / (b + 1))))
    return normal * (1 + normal / (6 * b)) + 3


def _stirling_error(x: int) -> float:
    if x > 150:
        return (1 - 1 / (30 * x * x)) / (12 * x)
    return math.lgamma(x) - (x - 0.5) * math.log(x) + x - math.log(math.tau) / 2


def refined(k: int, n: int, surprise: float, length: int, x: float) -> float:
    """Halley's method from the log-odds x towards P(Bin(n, q) <= k) = exp(-surprise).

    Each sum has `length` terms. The density is taken relative to its peak, where little cancels.
    """
    a, b, c = k + 1, n - k, n + 1
    peak = math.log(a * b / c / math.tau) / 2
    peak += _stirling_error(c) - _stirling_error(a) - _stirling_error(b)
    centre, (few, side) = math.log(a / b), (a, 1) if a < b else (b, -1)
    for _ in range(3):
        odds, total, y = math.exp(-x), 1.0, side * (x - centre)
        above, below = float(k - length), float(c - k + length)
        for _ in range(length):
            above += 1.0
            below -= 1.0
            total = total * odds * above / below + 1.0
        run = total * (1 + odds) / b
        excess = peak + few * y - c * math.log1p(few / c * math.expm1(y)) + math.log(run) + surprise
        x += halley_step(excess, run, a - c / (1 + odds))
        if abs(excess) < 2.0**-11:
            break
    return x
