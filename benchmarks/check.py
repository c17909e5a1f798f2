"""`check`, `vectors` and `coverage`, start-up included, beside the time that they are allowed."""

import math
import resource
import subprocess
import sys
from pathlib import Path

from timing import Row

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


def seconds(*words: str) -> float:
    """Processor time of the command and its children."""
    command = Path(sys.executable).with_name("exact")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([command, *words], capture_output=True)
    if done.returncode > 1 or done.stderr:
        raise AssertionError(done.stderr.decode())
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def rows() -> list[Row]:
    jobs = [
        ("penalty", "right", "right", 3),
        ("penalty", "unexplained", "faulty, no cause found", 3),
        ("select", "least_risk", "faulty", 3),
        ("binomial_cdf", "cdf", "SciPy", 10),
        ("binomial_upper", "two_sided_upper", "two faults at once", 10),
    ]
    table = []
    for quantity, function, what, allowed in jobs:
        taken = seconds("check", quantity, "--python", f"{_IMPLEMENTATIONS}:{function}")
        table.append(Row(f"Check {quantity}, {what}", taken, "allowed", allowed, 1))
    taken, plain = (seconds("vectors", name) for name in ("binomial_upper", "penalty"))
    table.append(Row("Vectors of binomial_upper", taken, "those of penalty", plain, 1 / 3))
    function = f"{_IMPLEMENTATIONS}:at_every_n"
    taken = seconds("coverage", "--python", function, "--anytime", "n=1000", "alpha=0.05")
    return [*table, Row("Coverage at every n up to 1,000", taken, "allowed", 10, 1)]
