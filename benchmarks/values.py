"""Single values, beside the same formula written by hand in mpmath or in Arb."""

import sys
from decimal import Decimal
from functools import partial
from itertools import cycle

import mpmath
from flint import arb, ctx, fmpq
from mpmath import log, mpf, sqrt
from timing import EXACT, Row, race, run

import exact

MPMATH = f"mpmath ({mpmath.libmp.BACKEND})"


def arb_digits(count: int) -> Decimal:
    before, ctx.prec = ctx.prec, count * 3322 // 1000 + 48
    ball = ((arb(2 * 3) / (arb(fmpq(1, 20)) * arb(fmpq(1, 2)))).log() / (2 * 100)).sqrt()
    digits = Decimal(ball.str(count, radius=False))
    ctx.prec = before
    return digits


def exact_digits(count: int) -> Decimal:
    return exact.penalty(n=100, alpha="0.05", size=3, weight="0.5").digits(count)


def rows() -> list[Row]:
    radius = exact.formula("sqrt(2*log(t)/n)")
    # More strings than any cache holds, so that each is read anew.
    texts = [f"0.0{5000 + k}" for k in range(2000)]
    our_texts, their_texts = cycle(texts), cycle(texts)
    floats = {
        "One penalty, from floats": (
            lambda: float(exact.penalty(n=100, alpha=0.05, size=3, weight=0.5)),
            lambda: float(sqrt(log(2 * 3 / (mpf(0.05) * 0.5)) / (2 * 100))),
        ),
        "One penalty, from strings": (
            lambda: float(exact.penalty(n=100, alpha="0.05", size=3, weight="0.5")),
            lambda: float(sqrt(log(2 * 3 / (mpf("0.05") * mpf("0.5"))) / (2 * 100))),
        ),
        "One penalty, from new strings": (
            lambda: float(exact.penalty(n=100, alpha=next(our_texts), size=3, weight="0.5")),
            lambda: float(sqrt(log(2 * 3 / (mpf(next(their_texts)) * mpf("0.5"))) / (2 * 100))),
        ),
        "One penalty, with weight 6/pi^2": (
            lambda: float(exact.penalty(n=100, alpha=0.05, size=3, weight="6/pi^2")),
            lambda: float(sqrt(log(2 * 3 / (0.05 * (6 / mpmath.pi**2))) / (2 * 100))),
        ),
        "One value of a user's formula": (
            lambda: float(radius(t=10, n=50)),
            lambda: float(sqrt(2 * log(10) / 50)),
        ),
    }
    table = []
    for work, (ours, theirs) in floats.items():
        our_time, their_time = race(ours, theirs)
        table.append(Row(work, our_time, MPMATH, their_time))
    for count in (1_000, 100_000):
        if exact_digits(count) != arb_digits(count):
            raise AssertionError(f"exact and Arb disagree at {count} digits")
        our_time, their_time = race(partial(exact_digits, count), partial(arb_digits, count))
        table.append(Row(f"A penalty to {count:,} digits", our_time, "Arb", their_time))
    command = [EXACT, "value", "penalty", "n=100", "alpha=0.1"]
    our_time, their_time = race(
        partial(run, command), partial(run, [sys.executable, "-c", "import sympy"])
    )
    return [*table, Row("`exact value`, whole process", our_time, "`import sympy`", their_time)]
