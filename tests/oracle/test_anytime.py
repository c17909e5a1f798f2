"""Coverage at every sample size at once, against the enumeration of every stream."""

import math
from fractions import Fraction
from itertools import accumulate, product

import numpy as np
import pytest

import exact

pytestmark = pytest.mark.usefixtures("in_process")


def enumerated(bound, n, risk):
    """The probability of the streams on which some interval misses."""
    total = Fraction(0)
    for stream in product((0, 1), repeat=n):
        ends = (bound(k, m) for m, k in enumerate(accumulate(stream), 1))
        if not all(lower <= risk <= upper for lower, upper in ends):
            total += risk ** sum(stream) * (1 - risk) ** (n - sum(stream))
    return total


def hoeffding(k, n, alpha):
    return k / n + math.sqrt(math.log(1 / alpha) / (2 * n))


@pytest.mark.parametrize("seed", range(6))
def test_any_intervals_against_every_stream(seed):
    n, random = 2 + seed % 4, np.random.default_rng(seed)
    below, above = random.uniform(0.4, 1.1, (2, n + 1, n + 1)).tolist()

    def bound(k, n):
        return k / n - below[k][n], k / n + above[k][n]

    result = exact.coverage(bound, n, "0.5", side="both", anytime=True)
    ends = [x for m in range(1, n + 1) for k in range(m + 1) for x in bound(k, m)]
    tiny = Fraction(1, 10**30)
    risks = [Fraction(x) + side * tiny for x in ends if 0 < x < 1 for side in (1, -1)]
    step = {"above": tiny, "below": -tiny, "at": 0}[result.approach]
    low, high = result.enclosure
    assert low <= enumerated(bound, n, Fraction(result.at_risk) + step)
    assert (
        max(enumerated(bound, n, p) for p in [*risks, *(Fraction(j, 20) for j in range(21))])
        <= high
    )
    assert high <= low * (1 + 1e-6)
    assert result.miss(0.3) == pytest.approx(float(enumerated(bound, n, Fraction(0.3))), rel=1e-12)


def test_a_maximum_between_the_ends():
    """Only one error in two trials misses, which has probability 2p(1 - p)."""
    result = exact.coverage(lambda k, n: float((k, n) != (1, 2)), 3, "0.5", anytime=True)
    assert result.enclosure[0] <= 0.5 <= result.enclosure[1]
    assert (result.verdict, result.at_risk) == ("pass", pytest.approx(0.5, abs=1e-3))


def test_a_longer_stream_against_a_recursion_in_fractions():
    result = exact.coverage(hoeffding, 60, "0.05", anytime=True)
    risk, alive = Fraction(result.at_risk) + Fraction(1, 10**30), [Fraction(1)]
    for m in range(1, 61):
        alive = [a * (1 - risk) + b * risk for a, b in zip([*alive, 0], [0, *alive], strict=True)]
        alive = [x * (hoeffding(k, m, 0.05) >= risk) for k, x in enumerate(alive)]
    assert result.enclosure[0] <= 1 - sum(alive) <= result.enclosure[1]
    assert (result.verdict, exact.coverage(hoeffding, 60, "0.05").verdict) == ("unsafe", "pass")


def test_a_union_bound_over_the_sample_sizes_passes():
    def bound(k, n, alpha):
        return hoeffding(k, n, alpha / (n * (n + 1)))

    assert exact.coverage(bound, 60, "0.05", anytime=True).verdict == "pass"


def test_a_failure_is_named_by_its_count_and_its_sample_size():
    result = exact.coverage(lambda k, n: 1 + 1 / abs(k * n - 8), 5, "0.05", anytime=True)
    assert (result.verdict, list(result.failures)) == ("error", [(2, 4)])
    assert "at k = 2, n = 4" in str(result)


@pytest.mark.parametrize(
    ("bound", "n", "message"), [(lambda k: 1, 5, "must take n"), (hoeffding, 3001, "at most 3,000")]
)
def test_bad_input(bound, n, message):
    with pytest.raises(exact.InputError, match=message):
        exact.coverage(bound, n, "0.05", anytime=True)


@pytest.mark.parametrize(
    ("bound", "side"),
    [
        (lambda sample: np.maximum.accumulate(sample), "upper"),
        (lambda sample: (np.zeros(6), np.maximum.accumulate(sample)), "both"),
        (lambda sample: max(sample), "upper"),
        (lambda sample: (0, max(sample)), "both"),
    ],
)
def test_a_sequence_or_each_prefix_is_simulated(bound, side):
    """It misses if the first loss is 0, while the last bound alone misses once in 64."""
    found = exact.simulate_coverage(bound, 6, "0.1", side=side, anytime=True, true_risks="0.5")
    assert found.verdict == "unsafe"
    assert found.worst.at_least <= 0.5 <= found.worst.at_most
