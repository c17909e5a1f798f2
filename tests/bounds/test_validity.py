"""No bound misses more often than it may: every outcome is enumerated, in rational arithmetic."""

import math
from fractions import Fraction

import pytest

import exact

ALPHAS = [Fraction(1, 2), Fraction(1, 20), Fraction(1, 1000)]
SIZES = [2, 7, 40]
GRID = [Fraction(j, 16) for j in range(1, 16)]
HAIR = Fraction(1, 2**80)


def level(n, alpha):
    return f"log({1 / alpha})/{n}"


UPPER = {
    "penalty": lambda risk, _, n, alpha: risk + exact.penalty(n, alpha, sides=1),
    "kl": lambda risk, _, n, alpha: exact.kl_upper(risk, level(n, alpha)),
    "kl, mirrored": lambda risk, _, n, alpha: 1 - exact.kl_lower(1 - risk, level(n, alpha)),
    "bernstein": exact.empirical_bernstein,
}
"""From the mean and the unbiased variance of any losses in [0, 1]."""

BINOMIAL = {
    "binomial": lambda risk, _, n, alpha: exact.binomial_upper(risk * n, n, alpha),
    "mirrored": lambda risk, _, n, alpha: 1 - exact.binomial_lower(n - risk * n, n, alpha),
}


def coin(n, p):
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


def worst_miss(bound, n, alpha):
    """Over all coins. Between two limits the chance of a miss falls, so it peaks just past one."""
    rows = [(Fraction(k, n), Fraction(k * (n - k), n * (n - 1))) for k in range(n + 1)]
    limits = [Fraction(bound(*row, n, alpha).places(30, "down")) for row in rows]
    # A risk a hair past a rounded limit is past the true one.
    risks = [limit + HAIR for limit in limits if limit + HAIR < 1]
    misses = (
        sum(mass for mass, limit in zip(coin(n, p), limits, strict=True) if limit < p)
        for p in risks
    )
    return max(misses, default=0)


def three_values(n, middle, chances):
    """The chance, mean and unbiased variance of each sample of losses 0, `middle` and 1."""
    for ones in range(n + 1):
        for between in range(n + 1 - ones):
            numbers = n - ones - between, between, ones
            ways = math.comb(n, ones) * math.comb(n - ones, between)
            mean = (ones + between * middle) / n
            variance = (ones + between * middle**2 - n * mean**2) / (n - 1)
            yield ways * math.prod(map(pow, chances, numbers)), mean, variance


LAWS = [
    (Fraction(1, 2), (Fraction(1, 4), Fraction(1, 2), Fraction(1, 4))),
    (Fraction(1, 10), (Fraction(1, 10), Fraction(8, 10), Fraction(1, 10))),
    (Fraction(9, 10), (Fraction(1, 5), Fraction(1, 10), Fraction(7, 10))),
]


@pytest.mark.parametrize("alpha", ALPHAS, ids=str)
@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("name", UPPER)
def test_a_bound_covers_every_coin(name, n, alpha):
    assert worst_miss(UPPER[name], n, alpha) <= alpha


@pytest.mark.parametrize("alpha", ALPHAS, ids=str)
@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("name", BINOMIAL)
def test_a_binomial_limit_spends_all_of_alpha(name, n, alpha):
    assert alpha - Fraction(1, 10**18) < worst_miss(BINOMIAL[name], n, alpha) <= alpha


def test_the_enumeration_catches_the_normal_interval():
    wald = exact.formula("risk + 1.645*sqrt(variance/n) + 0*alpha")
    assert worst_miss(wald, 40, Fraction(1, 20)) > Fraction(1, 2)


@pytest.mark.parametrize("alpha", ALPHAS[:2], ids=str)
@pytest.mark.parametrize(("middle", "chances"), LAWS)
@pytest.mark.parametrize("name", UPPER)
def test_a_bound_covers_losses_that_take_three_values(name, middle, chances, alpha):
    n, risk = 24, chances[1] * middle + chances[2]
    outcomes = [*three_values(n, middle, chances)]
    assert sum(mass for mass, _, _ in outcomes) == 1
    missed = (mass for mass, *sample in outcomes if UPPER[name](*sample, n, alpha) < risk)
    assert sum(missed) <= alpha


def assert_super_uniform(outcomes):
    """The chance of a p-value of at most x is at most x."""
    total = 0
    for value, mass in sorted(outcomes):
        total += mass
        assert total <= value


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("p", GRID[::2], ids=str)
def test_p_values_of_a_coin(n, p):
    for value in (
        lambda k: exact.binomial_cdf(k, n, p).places(4 * n, "down"),
        lambda k: exact.hoeffding_bentkus(Fraction(k, n), n, p).places(4 * n, "down"),
        lambda k: exact.hoeffding_tail(n, max(p - Fraction(k, n), 0), sides=1).digits(20, "down"),
    ):
        assert_super_uniform((value(k), mass) for k, mass in enumerate(coin(n, p)))


@pytest.mark.parametrize(("middle", "chances"), LAWS)
def test_hoeffding_bentkus_on_losses_that_take_three_values(middle, chances):
    n, risk = 20, chances[1] * middle + chances[2]
    assert_super_uniform(
        (exact.hoeffding_bentkus(mean, n, risk).float64("down"), mass)
        for mass, mean, _ in three_values(n, middle, chances)
    )


@pytest.mark.parametrize("alpha", ALPHAS[:2], ids=str)
def test_a_sample_size_keeps_both_sides_within_t(alpha):
    t = Fraction(1, 5)
    n = int(exact.sample_size(t, alpha))
    for p in GRID:
        assert sum(m for k, m in enumerate(coin(n, p)) if abs(Fraction(k, n) - p) > t) <= alpha


@pytest.mark.parametrize(
    "bound", [exact.oracle_bound, exact.comparator_bound], ids=lambda q: q.name
)
def test_the_risk_of_the_better_looking_of_two_coins(bound):
    n, alpha, best = 30, Fraction(9, 10), Fraction(1, 4)
    # The worse coin is as hard to tell from the better as it can be while it breaks the bound.
    worse = Fraction(bound(best, n, alpha, size=2).places(6, "up"))
    first, second = coin(n, best), coin(n, worse)
    assert worse < 1
    assert sum(first[i] * second[j] for i in range(n + 1) for j in range(i + 1)) <= alpha


@pytest.mark.parametrize("alpha", ALPHAS[1:], ids=str)
@pytest.mark.parametrize("n", SIZES)
def test_binomial_is_within_kl_which_is_within_hoeffding(n, alpha):
    for risk in (Fraction(k, n) for k in range(n + 1)):
        bounds = BINOMIAL["binomial"], UPPER["kl"], UPPER["penalty"]
        binomial, kl, hoeffding = (bound(risk, None, n, alpha) for bound in bounds)
        assert binomial <= kl <= hoeffding
