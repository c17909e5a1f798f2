"""`check`, `vectors` and `coverage`, as whole processes in processor time."""

import math
from pathlib import Path

from timing import EXACT, Row, measure

_IMPLEMENTATIONS = Path(__file__).resolve()


def right(n, alpha, size, weight, loss_range, sides):
    return loss_range * math.sqrt(math.log(sides * size / (alpha * weight)) / (2 * n))


def unexplained(n, alpha, size, weight, loss_range, sides):
    """No variant fits, so that every one is tried."""
    return right(n, alpha, size, weight, loss_range, sides) * (1 - n % 7 / 100)


def cdf(k, n, p):
    from scipy.special import betaincc

    return 1.0 if k == n else betaincc(k + 1, n - k, p)


def two_sided_upper(k, n, alpha):
    from scipy.special import betaincinv

    return 1.0 if k == n else betaincinv(k + 1, n - k, 1 - alpha / 2)


def at_every_n(k, n, alpha):
    return k / n + math.sqrt(math.log(n * (n + 1) / alpha) / (2 * n))


def least_risk(risks, n, alpha, sizes, weights):
    return risks.index(min(risks))


def seconds(*words: str, status: int = 0) -> float:
    return measure([EXACT, *words], status=status)[0]


def rows() -> list[Row]:
    jobs = [
        ("penalty", "right", "right", 0),
        ("penalty", "unexplained", "faulty, no cause found", 1),
        ("select", "least_risk", "faulty", 1),
        ("binomial_cdf", "cdf", "SciPy", 0),
        ("binomial_upper", "two_sided_upper", "two faults at once", 1),
    ]
    table = []
    for quantity, name, what, status in jobs:
        taken = seconds("check", quantity, "--python", f"{_IMPLEMENTATIONS}:{name}", status=status)
        table.append(Row(f"Check {quantity}, {what}", taken))
    for quantity in ("penalty", "binomial_upper"):
        table.append(Row(f"Vectors of {quantity}", seconds("vectors", quantity)))
    function = f"{_IMPLEMENTATIONS}:at_every_n"
    taken = seconds("coverage", "--python", function, "--anytime", "n=1000", "alpha=0.05")
    return [*table, Row("Coverage at every n up to 1,000", taken)]
