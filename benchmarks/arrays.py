"""`quantity.float64` beside hand-written python-flint loops.

Each loop reads Python numbers that are already in lists, evaluates one ball at 80 bits, and
converts it. It does not check the domain, or that the ball settles the rounding.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from flint import arb
from timing import Row, race

import exact
from exact.numbers.balls import at_precision

MILLION = 10**6
SAMPLE = 20_000
"""A loop is timed on this many elements, and its time is scaled to the whole array."""


def penalties(n: list[int], alpha: list[float], size: list[int], weight: list[float]) -> object:
    rows = zip(n, alpha, size, weight, strict=True)
    return [float(((2 * m / (arb(a) * w)).log() / (2 * k)).sqrt()) for k, a, m, w in rows]


def penalties_at_one_alpha(n: list[int], alpha: float, size: list[int]) -> object:
    scale = 2 / arb(alpha)
    return [float(((scale * m).log() / (2 * k)).sqrt()) for k, m in zip(n, size, strict=True)]


def tails(n: list[int], t: list[float]) -> object:
    return [float(2 * (arb(s) * s * (-2 * k)).exp()) for k, s in zip(n, t, strict=True)]


def bernstein(risk: list[float], variance: list[float], n: list[int], alpha: list[float]) -> object:
    results = []
    for r, v, k, a in zip(risk, variance, n, alpha, strict=True):
        level = (2 / arb(a)).log()
        results.append(float(r + (level * (2 * v) / k).sqrt() + 7 * level / (3 * (k - 1))))
    return results


def kl_uppers(risk: list[float], level: list[float]) -> object:
    """Newton's method in floats, then one interval Newton step."""
    results, either_way = [], arb(0, 2)
    for p, height in zip(risk, level, strict=True):
        q = min(p + math.sqrt(2 * p * (1 - p) * height) + height, (1 + p) / 2)
        for _ in range(5):
            excess = p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q)) - height
            q -= excess * q * (1 - q) / (q - p)
        a, x = arb(p), arb(q)
        value = a * (a / x).log() + (1 - a) * ((1 - a) / (1 - x)).log() - height
        region = x + value * (q * (1 - q) / (q - p)) * either_way
        results.append(float(x - value * region * (1 - region) / (region - a)))
    return results


def row(
    work: str,
    quantity: exact.Quantity,
    loop: Callable[..., object],
    inputs: dict[str, Any],
) -> Row:
    arrays = {name: x for name, x in inputs.items() if isinstance(x, np.ndarray)}
    lists = {name: x[:SAMPLE].tolist() for name, x in arrays.items()}
    ours, theirs = race(
        partial(quantity.float64, **inputs),
        partial(at_precision, 80, partial(loop, **inputs | lists)),
    )
    return Row(f"1e6 {work}", ours, "python-flint loop", theirs * MILLION / SAMPLE)


def rows() -> list[Row]:
    random = np.random.default_rng(0)
    n, size = random.integers(2, 10**6, (2, MILLION))
    alpha, weight, risk, t = random.uniform(1e-4, 1, (4, MILLION))
    four = {"n": n, "alpha": alpha / 5, "size": size, "weight": weight}
    two = {"n": n, "alpha": 0.05, "size": size}
    own = exact.formula("risk + sqrt(2*variance*log(2/alpha)/n) + 7*log(2/alpha)/(3*(n-1))")
    own_inputs = {"risk": risk, "variance": weight / 4, "n": n, "alpha": alpha / 5}
    levels = {"risk": risk / 2, "level": np.log(5 / alpha) / (n // 10 + 100)}
    return [
        row("penalties, four arrays", exact.penalty, penalties, four),
        row("penalties, two arrays", exact.penalty, penalties_at_one_alpha, two),
        row("tails, most underflowing", exact.hoeffding_tail, tails, {"n": n, "t": t}),
        row("values of a user's formula", own, bernstein, own_inputs),
        row("values of kl_upper", exact.kl_upper, kl_uppers, levels),
    ]
