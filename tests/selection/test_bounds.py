"""Selection by one-sided bounds, against bisection in mpmath and by exact enumeration."""

from fractions import Fraction
from itertools import product
from math import comb

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp
from selection.by_hand import NOISE, real, upper

import exact
from exact.selection import pruning

SHARP = ["kl", "binomial", "bernstein"]


def choose(bound, ks, ns, top=1, **more):
    risks = [Fraction(k, n) * top for k, n in zip(ks, ns, strict=True)]
    if bound == "bernstein":
        more["variances"] = [r * (top - r) * n / (n - 1) for r, n in zip(risks, ns, strict=True)]
    return exact.select(risks, ns, "0.1", bound=bound, loss_range=top, **more)


def check_against_mpmath(bound, seed, count, top):
    random = np.random.default_rng(seed)
    ns = random.choice([7, 11], count).tolist()
    ks = np.minimum(random.integers(random.choice([0, 2, 7]), 12, count), ns).tolist()
    sizes, halvings = random.choice([1, 2, 4], count), random.integers(8, 11, count).tolist()
    truths = random.integers(0, 101, count).tolist()
    choice = choose(
        *(bound, ks, ns, top),
        sizes=sizes,
        weights=[2.0**-x for x in halvings],
        true_risks=[Fraction(x, 100) * top for x in truths],
        eta=Fraction(top) / 32,
    )
    budgets = [Fraction(1, 10 * 2**x * int(m)) for x, m in zip(halvings, sizes, strict=True)]
    scores = [upper(bound, *row) for row in zip(ks, ns, budgets, strict=True)]
    with mp.workdps(30):
        least = min(scores)
        assert choice.minimizers == [i for i, x in enumerate(scores) if x - least < NOISE]
        assert choice.index == choice.minimizers[0]
        assert choice.admissible == [i for i, x in enumerate(scores) if x - least < 1 / 32]
        assert abs(choice.bound.to_mpmath(30) / real(top) - least) < NOISE
        width = choice.penalties[-1].to_mpmath(30) / real(top)
        assert abs(width + mp.mpf(ks[-1]) / ns[-1] - scores[-1]) < NOISE
        assert choice.trivial == (least >= 1)
        assert choice.violations == [i for i in range(count) if truths[i] > 100 * scores[i]]


@pytest.mark.parametrize("bound", SHARP)
@given(
    st.integers(0, 2**32), st.sampled_from([1, 3, 60, 200]), st.sampled_from([1, Fraction(7, 3)])
)
@settings(max_examples=settings().max_examples // 5)
def test_everything_agrees_with_mpmath(bound, seed, count, top):
    check_against_mpmath(bound, seed, count, top)


@pytest.mark.parametrize("bound", ["kl", "binomial"])
@pytest.mark.parametrize("splits", [1, 2_000])
def test_what_the_boxes_leave_open_is_decided_later(bound, splits, monkeypatch):
    monkeypatch.setattr(pruning, "_MOST_SPLITS", splits)
    monkeypatch.setattr(pruning, "_WORTH_A_SPLIT", 0)
    check_against_mpmath(bound, 5, 250, 1)


@pytest.mark.parametrize("bound", SHARP)
def test_the_bound_covers_the_choice(bound):
    n, chosen = 8, {}
    for ks in product(range(n + 1), repeat=2):
        choice = choose(bound, ks, [n, n])
        chosen[ks] = choice.index, float(choice.bound)
    for risks in product([0.05, 0.32, 0.5, 0.72, 0.9], repeat=2):
        mass = [[comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)] for p in risks]
        missed = [ks for ks, (index, limit) in chosen.items() if risks[index] > limit]
        assert sum(mass[0][j] * mass[1][k] for j, k in missed) <= 0.1


@pytest.mark.parametrize("bound", ["kl", "binomial"])
def test_ties_across_sample_sizes(bound):
    # With no errors both bounds are 1 - budget^(1/n), and the budgets are 1/20 and 1/400.
    choice = choose(
        bound, [0, 0, 1], [10, 20, 20], sizes=[1, 10, 10], weights=["1/2", "1/4", "1/4"]
    )
    assert choice.minimizers == [0, 1]


@pytest.mark.parametrize("bound", ["kl", "binomial"])
@pytest.mark.parametrize("count", [2, 300])
def test_the_worst_risk_ties_whatever_its_budget(bound, count):
    choice = exact.select([1] * count, 9, 0.1, sizes=range(1, count + 1), bound=bound)
    assert choice.minimizers == list(range(count))
    assert choice.trivial


@pytest.mark.parametrize("bound", SHARP)
def test_many_candidates_along_a_trade_off(bound):
    sizes = np.arange(1, 200_001)
    ks = 8 - np.log10(sizes).astype(int) ** 2 // 4
    risks = ks / 30
    variances = risks * (1 - risks) * 30 / 29 if bound == "bernstein" else None
    choice = exact.select(risks, 30, "0.1", sizes, bound=bound, variances=variances)
    firsts = [10**e - 1 for e in range(6)]
    budget = Fraction(1, 10 * len(sizes))
    best = min(firsts, key=lambda i: upper(bound, int(ks[i]), 30, budget / (i + 1)))
    assert choice.minimizers == [best]


@pytest.mark.parametrize("bound", ["kl", "binomial"])
def test_errors_that_rise_with_n_leave_few_contenders(bound, monkeypatch):
    random, kept, contenders = np.random.default_rng(3), [], pruning.contenders
    monkeypatch.setattr(pruning, "contenders", lambda *x: kept.append(contenders(*x)) or kept[0])
    ns, sizes = random.integers(500, 5000, 10**5), random.integers(1, 10**6, 10**5)
    ks = np.rint(random.uniform(0.1, 0.5, len(ns)) * ns)
    ks[77], ns[77], sizes[77] = 500, 5000, 1
    assert exact.select(ks / ns, ns, "0.1", sizes, bound=bound).minimizers == [77]
    assert len(kept[0]) < 10


@pytest.mark.parametrize("bound", SHARP)
@pytest.mark.parametrize("eta", [0, "1e-60"])
def test_a_budget_spelled_in_two_ways_ties(bound, eta):
    shares = {"sizes": [1, 3, 3], "weights": ["1/9", "1/3", "1/3 - 1e-40"]}
    choice = choose(bound, [3, 3, 3], [10] * 3, eta=eta, **shares)
    assert choice.minimizers == choice.admissible == [0, 1]


def test_a_trivial_bound_says_so():
    assert "no better than the loss range" in repr(exact.select([1.5], 4, 0.1, loss_range=2))
    assert "no better" not in repr(exact.select([1.5], 400, 0.1, loss_range=2))
    # This bound is within exp(-10^8) of 1, and still below it.
    assert not exact.select(["1 - 1e-9"], 10, "0.1", bound="kl").trivial


@pytest.mark.parametrize("risk", [0.07, 1 - 0.93, "0.07", Fraction(7, 100), "0.0700000000000001"])
@pytest.mark.parametrize("count", [1, 100])
def test_a_rounded_risk_stands_for_its_count(risk, count):
    choice = exact.select([risk] * count, 100, "0.1", bound="binomial")
    assert choice.risks[0] == "7/100"
    assert abs(float(choice.bound) - upper("binomial", 7, 100, Fraction(1, 10 * count))) < 1e-15


def test_a_huge_n_needs_exact_counts():
    choice = exact.select(["2e-15", "1e-15"], 10**15, "0.1", bound="binomial")
    assert (choice.index, choice.risks[1]) == (1, "1e-15")
    with pytest.raises(exact.InputError, match="index 0"):
        exact.select(["1.1e-15"], 10**15, "0.1", bound="binomial")


def test_the_default_is_the_two_sided_penalty():
    for bound in (None, "hoeffding"):
        choice = exact.select(["0.2"], 50, "0.1", bound=bound, true_risks="0.2")
        assert choice.bound == "0.2 + sqrt(log(20)/100)"
        assert (choice.method, choice.has_oracle_bounds) == ("hoeffding", True)
        assert "1 - 0.1" in choice.guarantee
        assert "oracle inequality holds" in choice.guarantee
    assert "for you to establish" in exact.select([0], penalties=1).guarantee


@pytest.mark.parametrize("bound", SHARP)
def test_a_one_sided_bound_has_no_oracle_inequality(bound):
    choice = choose(bound, [9], [10], true_risks=0)
    assert (choice.event_holds, choice.has_oracle_bounds) == (True, False)
    assert "one-sided" in choice.guarantee
    assert "oracle" not in choice.guarantee
    for name in ("oracle_bound", "oracle_bounds", "oracle_index"):
        with pytest.raises(exact.InputError, match="two-sided"):
            getattr(choice, name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bound": "KL"}, "did you mean kl"),
        ({"bound": ["kl"]}, "no bound"),
        ({"bound": "binomial", "risks": [0.5, 0.25]}, "index 1: the binomial bound needs losses"),
        ({"bound": "binomial", "risks": ["0.333"], "n": 3}, "fraction"),
        ({"bound": "binomial", "loss_range": 2}, "0 or 2"),
        ({"bound": "bernstein"}, "needs the sample variance"),
        ({"bound": "bernstein", "variances": [0, 0.18]}, r"index 1: .* at most 0\.1777778"),
        ({"bound": "bernstein", "variances": 0.2}, "at most"),
        ({"bound": "bernstein", "variances": [0, -1]}, "variance >= 0"),
        ({"bound": "bernstein", "variances": 0, "n": [5, 1]}, "index 1: .* n >= 2"),
        ({"variances": 0}, "only the bernstein"),
        ({"bound": "kl", "penalties": 0, "n": None, "alpha": None}, "no use for a bound"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(exact.InputError, match=message):
        exact.select(**{"risks": [0.5, 0.2], "n": 10, "alpha": 0.1} | change)


@pytest.mark.parametrize("bound", ["hoeffding", "kl", "binomial", None])
@pytest.mark.parametrize("count", [1, 3, 20])
def test_all_the_digits_at_once_are_those_of_each_value(bound, count):
    risks = [fmpq(k % 41, 40) for k in range(60)]
    given = {"n": 40, "alpha": "0.1", "bound": bound} if bound else {"penalties": risks[::-1]}
    choice = exact.select(risks, sizes=[1 + k % 2 for k in range(60)], **given)
    assert choice.digits(count) == (
        [x.digits(count) for x in choice.risks],
        [x.digits(count, "up") for x in choice.penalties],
        [x.digits(count, "up") for x in choice.scores],
    )
