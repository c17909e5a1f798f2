"""Bounds that may be read as the data arrive, by exact enumeration of every stream."""

from fractions import Fraction

import numpy as np
import pytest
import reference

import exact

LAST, ALPHA = 24, Fraction(1, 2)


def bounds_after(n, bound, **options):
    """The bound for each number of errors among n."""
    variances = [Fraction(k * (n - k), n * (n - 1) or 1) for k in range(n + 1)]
    options |= {"variances": variances} if bound == "bernstein" else {}
    risks = [Fraction(k, n) for k in range(n + 1)]
    # Every entry of this family has the whole of ALPHA/(LAST + 1) to spend.
    share = Fraction(1, LAST + 1)
    return exact.select(risks, n, ALPHA, weights=share, bound=bound, **options).scores


def chance_of_a_miss(bounds, risk):
    alive, missed = {0: Fraction(1)}, Fraction(0)
    for n in range(1, LAST + 1):
        alive = {k: alive.get(k, 0) * (1 - risk) + alive.get(k - 1, 0) * risk for k in range(n + 1)}
        for k, bound in enumerate(bounds.get(n, ())):
            missed += alive.pop(k) if bound < risk else 0
    return missed


def worst_miss(bound, **options):
    bounds = {
        n: [Fraction(x.float64("down")) for x in bounds_after(n, bound, **options)]
        for n in range(1 + (bound == "bernstein"), LAST + 1)
    }
    return max(chance_of_a_miss(bounds, Fraction(i, 50)) for i in range(1, 50))


@pytest.mark.parametrize("bound", ["hoeffding", "kl", "binomial", "bernstein"])
def test_no_stream_is_missed_too_often(bound):
    assert worst_miss(bound, anytime=True) <= ALPHA / (LAST + 1)


def test_the_bound_for_one_n_would_be():
    assert worst_miss("binomial") > 2 * ALPHA / (LAST + 1)


def test_each_n_spends_its_own_share():
    real = reference.real
    choice = exact.select(["0.1", "0.1"], [10, 1000], "0.05", anytime=True)
    expected = real("0.1") + reference.penalty(1000, real("0.05") / (2 * 1000 * 1001))
    assert abs(real(str(choice.bound.digits(30))) - expected) < 1e-29
    assert "at every n at once" in choice.guarantee
    assert "and n, the predictors" in exact.select([0], 10, "0.05").guarantee


@pytest.mark.parametrize("bound", ["hoeffding", "kl", "binomial"])
def test_many_candidates_with_sample_sizes_of_their_own(bound):
    ns = np.arange(1, 121)
    choice = exact.select(ns // 9 / ns, ns, "0.05", bound=bound, anytime=True)
    assert choice.index == np.argmin([float(score) for score in choice.scores])
