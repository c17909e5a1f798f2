"""Coverage and tables of values, beside the same jobs written by hand with SciPy and mpmath."""

import math
from collections.abc import Iterator
from functools import partial

import mpmath
import numpy as np
from click.testing import CliRunner
from scipy.stats import binom
from timing import Row, race

import exact
from exact.cli.main import main

ALPHA = 0.05


def hoeffding(k: int, n: int, alpha: float) -> float:
    return k / n + math.sqrt(math.log(1 / alpha) / (2 * n))


def bounds(function, n: int) -> np.ndarray:
    return np.array([function(k, n, ALPHA) for k in range(n + 1)])


def on_a_grid(function, n: int) -> float:
    """Takes any bound, but falls short of the supremum."""
    upper, counts = bounds(function, n), np.arange(n + 1)
    return max(binom.pmf(counts[upper < p], n, p).sum() for p in np.linspace(0, 1, 1001))


def table(*options: str) -> str:
    grid = ["n=1..1000", "alpha=0.002..0.1:0.002"]
    return CliRunner().invoke(main, ["value", "penalty", *grid, *options]).stdout


def mpmath_table() -> str:
    with mpmath.workdps(30):
        alphas = [(f"{j / 500}", mpmath.mpf(j) / 500) for j in range(1, 51)]
        return "\n".join(
            f"{n},{text},{mpmath.nstr(mpmath.sqrt(mpmath.log(2 / alpha) / (2 * n)), 20)}"
            for n in range(1, 1001)
            for text, alpha in alphas
        )


def float_table() -> str:
    return "\n".join(
        f"{n},{j / 500},{math.sqrt(math.log(2 / (j / 500)) / (2 * n)):.6f}"
        for n in range(1, 1001)
        for j in range(1, 51)
    )


def rows() -> Iterator[Row]:
    for n in (100, 30_000):
        ours, theirs = race(
            partial(exact.coverage, hoeffding, n, ALPHA), partial(on_a_grid, hoeffding, n)
        )
        yield Row(f"Coverage, n = {n:,}", ours, "SciPy on 1,001 risks", theirs)
    ours, theirs = race(table, mpmath_table)
    yield Row("Grid of 50,000, 20 digits", ours, "mpmath", theirs)
    ours, theirs = race(partial(table, "--places=6"), float_table)
    yield Row("Grid of 50,000, 6 places", ours, "a loop in floats", theirs)
