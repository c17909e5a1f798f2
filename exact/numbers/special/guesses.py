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


def step_to_limit(
    k: int, n: int, surprise: float, log_factor: float, terms: int, x: float
) -> float:
    """A step from the log-odds x towards P(Bin(n, q) <= k) = exp(-surprise)."""
    odds, total = math.exp(-x), 1.0
    for j in range(k - terms + 1, k + 1):
        total = total * odds * j / (n + 1 - j) + 1
    run = total * (1 + odds) / (n - k)
    log_density = log_factor - (k + 1) * math.log1p(odds) - (n - k) * math.log1p(1 / odds)
    lean = k + 1 - (n + 1) / (1 + odds)
    return float(halley_step(log_density + math.log(run) + surprise, run, lean))
