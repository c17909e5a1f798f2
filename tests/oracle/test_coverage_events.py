"""The simultaneous event against enumeration, and the simulation against known probabilities."""

import math
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import mp

import exact

SIDES = st.sampled_from(["upper", "lower", "both"])
TWELFTHS = st.integers(0, 12).map(lambda x: Fraction(x, 12))

pytestmark = pytest.mark.usefixtures("in_process")


def chance(k, n, p):
    return math.comb(n, k) * p**k * (1 - p) ** (n - k)


def strays(k, n, p, t, side):
    gap = p - Fraction(k, n)
    return {"upper": gap, "lower": -gap, "both": abs(gap)}[side] > t


@settings(max_examples=40)
@given(st.integers(1, 4), st.lists(st.tuples(TWELFTHS, TWELFTHS), min_size=1, max_size=3), SIDES)
def test_the_joint_outcomes_enumerated(n, candidates, side):
    truth = sum(
        math.prod(chance(k, n, p) for k, (_, p) in zip(counts, candidates, strict=True))
        for counts in product(range(n + 1), repeat=len(candidates))
        if any(strays(k, n, p, t, side) for k, (t, p) in zip(counts, candidates, strict=True))
    )
    penalties, risks = zip(*candidates, strict=True)
    result = exact.simultaneous_miss(penalties, n, "0.25", true_risks=risks, side=side)
    assert result.probability == truth
    assert truth <= result.union_bound <= 1
    assert result.verdict == ("pass" if truth <= Fraction(1, 4) else "unsafe")


@settings(max_examples=40)
@given(st.integers(1, 12), TWELFTHS, SIDES)
def test_the_search_settles_alpha_on_either_side_of_the_worst_case(n, t, side):
    hair = Fraction(1, 10**30)
    risks = [Fraction(k, n) + sign * (t + hair) for k in range(n + 1) for sign in (1, -1)]
    truth = max(
        sum(chance(k, n, p) for k in range(n + 1) if strays(k, n, p, t, side))
        for p in (0, *risks)
        if 0 <= p <= 1
    )
    found = exact.simultaneous_miss(t, n, "0.5", side=side).probability
    assert float(found) == pytest.approx(float(truth), rel=1e-11, abs=1e-25)
    if 1e-20 < truth < 0.999:
        assert exact.simultaneous_miss(t, n, truth, side=side).verdict == "pass"
        assert exact.simultaneous_miss(t, n, truth * 0.999999, side=side).verdict == "unsafe"


def test_dropping_the_search_penalty():
    n, size = 100, 20
    one = 2 * sum(chance(k, n, Fraction(1, 2)) for k in range(37))
    dropped = exact.simultaneous_miss(exact.penalty(n, "0.05"), n, "0.05", size, "1/2")
    assert (dropped.verdict, dropped.probability) == ("unsafe", 1 - (1 - one) ** size)
    assert dropped.union_bound == size * one
    assert (
        exact.simultaneous_miss(exact.penalty(n, "0.05", size), n, "0.05", size).verdict == "pass"
    )


def test_probabilities_far_below_any_float():
    report = exact.simultaneous_miss("0.4999999", 10**6, "0.05", 2**40, "1/2").to_json()
    assert abs(mp.mpf(report["worst_miss"]) / mp.mpf(2) ** (41 - 10**6) - 1) < 1e-9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((-0.1, 10, 0.1), "penalty >= 0"),
        (([0.1, 0.2], 10, 0.1, [1, 2, 3]), "equally many"),
        (([], 10, 0.1), "equally many"),
        ((0.1, 10, 0.1, 0), "size is a whole number"),
        ((0.1, 10, 0.1, 1, 2), "true_risk <= 1"),
        (([k / 1000 for k in range(501)], 10, 0.1), "500 groups"),
    ],
)
def test_a_bad_event(arguments, message):
    with pytest.raises(exact.InputError, match=message):
        exact.simultaneous_miss(*arguments)


def hoeffding(sample, alpha):
    return sum(sample) / len(sample) + math.sqrt(math.log(1 / alpha) / (2 * len(sample)))


def test_a_valid_bound_is_neither_convicted_nor_passed():
    result = exact.simulate_coverage(hoeffding, 20, "0.1", trials=200)
    assert (result.verdict, len(result.tallies)) == ("unknown", 8)
    assert result.to_json() == exact.simulate_coverage(hoeffding, 20, "0.1", trials=200).to_json()
    assert (
        result.tallies != exact.simulate_coverage(hoeffding, 20, "0.1", trials=200, seed=1).tallies
    )


def test_a_bound_that_spends_all_of_alpha_is_seldom_convicted():
    """It misses with probability 1/4 under each of ten distributions. 1 run in 5 may convict it."""
    options = {"true_risks": [0.5] * 10, "trials": 60, "confidence": "0.8"}
    runs = [
        exact.simulate_coverage(lambda sample: max(sample), 2, "0.25", seed=s, **options)
        for s in range(20)
    ]
    assert sum(run.verdict == "unsafe" for run in runs) <= 6
    for tally in runs[0].tallies:
        tail = sum(chance(k, 60, Fraction(tally.at_least)) for k in range(tally.misses, 61))
        assert 0.0195 < tail <= 0.02


@pytest.mark.parametrize("side", ["upper", "lower", "both"])
def test_a_bound_on_a_grid_is_caught_just_beyond_a_round_number(side):
    def bound(sample):
        mean = sum(sample) / len(sample)
        pair = (0.5, 0.5) if abs(mean - 0.5) < 0.2 else (0, 1)
        return {"lower": pair[0], "upper": pair[1], "both": pair}[side]

    result = exact.simulate_coverage(bound, 100, "0.3", side=side, trials=50)
    assert result.verdict == "unsafe"
    assert 0 < abs(result.worst.true_risk - 0.5) < 1e-8


def test_rounding_of_the_mean_is_no_miss():
    population = {"flat": [0.1] * 7}
    result = exact.simulate_coverage(
        lambda sample: sum(sample) / 10, 10, 0.1, populations=population
    )
    assert [(tally.distribution, tally.misses) for tally in result.tallies] == [("flat", 0)]


def test_a_sample_without_an_answer():
    result = exact.simulate_coverage(lambda sample: sample.mean(), 5, 0.1, trials=5)
    assert (result.verdict, result.to_json()["worst_miss"]) == ("error", None)
    assert "--array sample" in str(result)
    with_arrays = exact.simulate_coverage(
        lambda sample: sample.mean(), 5, 0.1, trials=50, arrays=["sample"]
    )
    assert with_arrays.verdict == "unsafe"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 0}, "trials is a whole number"),
        ({"trials": 10**6}, "lower trials"),
        ({"seed": -1}, "seed is a whole number from 0"),
        ({"confidence": 95}, "confidence < 1"),
        ({"true_risks": []}, "at least one"),
        ({"populations": {"wide": [0, 2]}}, "losses in"),
        ({"populations": [[0, 1]]}, "maps each name"),
    ],
)
def test_a_bad_simulation(options, message):
    with pytest.raises(exact.InputError, match=message):
        exact.simulate_coverage(hoeffding, 1000, 0.1, **options)
