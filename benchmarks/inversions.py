"""One inversion beside mpmath's `findroot` and SciPy.

`findroot` takes secant steps from the normal approximation. Neither peer is certified, so each row
of SciPy gives its error in units of the last place.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import by_hand
import mpmath
from scipy import optimize, special
from timing import Row, race

import exact


def kl_findroot(side: int, risk: Any, level: Any) -> Any:
    p, level, log = mpmath.mpf(risk), mpmath.mpf(level), mpmath.log
    step = side * math.sqrt(2 * float(p * (1 - p) * level))
    start = p + 0.8 * step, p + step
    return mpmath.findroot(
        lambda q: p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)) - level, start
    )


def binomial_findroot(side: int, k: int, n: int, alpha: Any) -> Any:
    alpha, p = mpmath.mpf(alpha), (k + (side > 0)) / n
    step = -side * special.ndtri(float(alpha)) * math.sqrt(p * (1 - p) / n)

    def excess(q: Any) -> Any:
        a, b, x = (n - k, k + 1, 1 - q) if side > 0 else (k, n - k + 1, q)
        return mpmath.betainc(a, b, 0, x, regularized=True) - alpha

    return mpmath.findroot(excess, (p + 0.8 * step, p + step))


def one_value(quantity: exact.Quantity, texts: tuple[Any, ...]) -> Iterator[Row]:
    side, kl = 1 if quantity.safe_side == "up" else -1, quantity.name.startswith("kl")
    floats = [float(x) if isinstance(x, str) else x for x in texts]
    name = f"{quantity.name}({', '.join(map(str, texts))})"
    jobs: list[tuple[str, int, Any, Callable[[], Any]]] = [
        ("float64", 15, floats, lambda: float(quantity(*floats))),
        ("50 digits", 50, texts, lambda: quantity(*texts).digits(50)),
    ]
    for label, digits, inputs, ours in jobs:
        theirs = partial(kl_findroot if kl else binomial_findroot, side, *inputs)
        with mpmath.workdps(digits):
            if not mpmath.almosteq(theirs(), mpmath.mpf(str(ours())), 10.0 ** (3 - digits)):
                raise AssertionError(f"exact and mpmath disagree on {name}")
            our_time, their_time = race(ours, theirs)
        yield Row(f"{name}, {label}", our_time, "mpmath `findroot`", their_time)


def kl_brentq(side: int, p: float, level: float) -> float:
    def excess(q: float) -> float:
        return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q) - level

    return optimize.brentq(excess, p, 1 - 1e-12 if side > 0 else 1e-12)


def beside_scipy(quantity: exact.Quantity, texts: tuple[Any, ...]) -> Row:
    inputs = [float(x) if isinstance(x, str) else x for x in texts]
    theirs = partial(getattr(by_hand, quantity.name), *inputs)
    if quantity.name.startswith("kl"):
        theirs = partial(kl_brentq, 1 if quantity.safe_side == "up" else -1, *inputs)
    right = float(quantity(*inputs))
    off = abs(theirs() - right) / math.ulp(right)
    ours, their_time = race(lambda: float(quantity(*inputs)), theirs)
    name = f"{quantity.name}({', '.join(map(str, texts))}), float64"
    return Row(name, ours, f"SciPy, {off:,.0f} ulp off", their_time)


def rows() -> Iterator[Row]:
    for quantity, texts in [
        (exact.kl_upper, ("0.1", "0.03")),
        (exact.kl_lower, ("0.1", "0.03")),
        (exact.binomial_upper, (10, 100, "0.05")),
        (exact.binomial_lower, (1000, 10_000, "0.05")),
    ]:
        yield from one_value(quantity, texts)
        yield beside_scipy(quantity, texts)
    # Here mpmath's incomplete beta function takes too long or does not converge.
    yield beside_scipy(exact.binomial_upper, ("5", "1e12", "0.05"))
    yield beside_scipy(exact.binomial_upper, ("1e8", "1e9", "0.05"))
