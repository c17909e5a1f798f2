"""The worst-case miss probability, against closed forms and exact rational enumeration."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import mp

import exact
from exact.oracle.coverage.miss_probability import DEEPEST, Intervals, enclose
from exact.oracle.coverage.supremum import supremum

pytestmark = pytest.mark.usefixtures("in_process")


def chance(counts, n, p):
    return sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in counts)


def exact_supremum(lower, upper):
    """Between each two ends, the polynomial at both and at the roots of its derivative."""
    n, x, best = len(upper) - 1, sympy.Symbol("x"), Fraction(0)
    cuts = sorted({0, 1, *(Fraction(end) for end in (*lower, *upper) if 0 < end < 1)})
    for a, b in pairwise(cuts):
        middle = Fraction(a + b) / 2
        counts = [k for k in range(n + 1) if not lower[k] <= middle <= upper[k]]
        slope = sympy.Poly(chance(counts, n, x), x).diff()
        roots = slope.intervals(eps=sympy.Rational(1, 10**20)) if slope.degree() > 0 else []
        inside = [Fraction(int(root.p), int(root.q)) for (root, _), _ in roots]
        best = max(best, *(chance(counts, n, p) for p in (a, b, *inside) if a <= p <= b))
    return best


def upper_bounds(upper):
    return Intervals(np.full(len(upper), -np.inf), np.array(upper, float))


def hoeffding(k, n, alpha):
    return k / n + math.sqrt(math.log(1 / alpha) / (2 * n))


def wald(k, n):
    reach = 1.96 * math.sqrt(k / n * (1 - k / n) / n)
    return k / n - reach, k / n + reach


ENDS = st.one_of(
    st.floats(0, 1),
    st.sampled_from([-math.inf, -0.5, -0.0, 0.25, 0.5, 1.0, 1.5, math.inf, 1 - 2**-53, 1e-9]),
)


@settings(max_examples=150)
@given(st.lists(st.tuples(ENDS | st.just(0.0), ENDS | st.just(1.0)), min_size=2, max_size=8))
def test_any_intervals_against_exact_polynomials(pairs):
    # Unless the ends cover the risks 0 and 1, the answer is nearly always 1.
    for inner in (
        pairs,
        [(0.0, max(pairs[0][1], 0.7)), *pairs[1:-1], (min(pairs[-1][0], 0.3), 1.0)],
    ):
        lower, upper = zip(*inner, strict=True)
        worst = supremum(Intervals(np.array(lower), np.array(upper)))
        assert worst.low <= exact_supremum(lower, upper) <= worst.high
        assert worst.high <= worst.low * (1 + 1e-11) + 1e-240


@settings(max_examples=40)
@given(st.integers(1, 3000), st.floats(0, 1), st.integers(0, 2**32), st.sampled_from([1e-3, 1e-28]))
def test_enclosures_hold_at_any_depth(n, risk, seed, depth):
    random = np.random.default_rng(seed)
    upper = np.arange(n + 1) / n + random.uniform(0, 8 * random.random() / math.sqrt(n), n + 1)
    p = mp.mpf(risk)
    truth = mp.fsum(
        mp.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in np.flatnonzero(upper < risk).tolist()
    )
    for reach in (depth, DEEPEST):
        low, _, high = enclose(upper_bounds(upper), np.array([risk]), ["at"], reach).ravel()
        assert low <= truth <= high * (1 + mp.mpf(10) ** -30)
    assert high <= low * (1 + 1e-10) + 1e-240


@pytest.mark.parametrize(("n", "k"), [(7, 3), (100, 1), (100, 99), (30_000, 10_001)])
def test_an_interior_maximum(n, k):
    upper = np.ones(n + 1)
    upper[k] = 0
    worst = supremum(upper_bounds(upper))
    assert worst.low <= mp.binomial(n, k) * (mp.mpf(k) / n) ** k * (mp.mpf(n - k) / n) ** (n - k)
    assert mp.binomial(n, k) * (mp.mpf(k) / n) ** k * (mp.mpf(n - k) / n) ** (n - k) <= worst.high
    assert worst.high <= worst.low * (1 + 1e-10)
    assert (worst.risk, worst.approach) == (pytest.approx(k / n, abs=1e-6), "at")


def test_a_flat_maximum_ends_with_a_true_enclosure():
    """An odd count has probability (1 - (1 - 2p)^n)/2."""
    worst = supremum(upper_bounds(1.0 - np.arange(201) % 2))
    assert 0.5 - 1e-11 < worst.low <= 0.5 <= worst.high < 0.5 + 1e-7


@pytest.mark.parametrize("n", [3, 100, 700])
def test_a_tiny_supremum_keeps_its_digits(n):
    result = exact.coverage(lambda k: 1 if k else 0.5, n, "0.5")
    assert result.worst_miss == pytest.approx(2.0**-n, rel=1e-9, abs=0)
    assert (result.verdict, result.at_risk, result.approach) == ("pass", 0.5, "above")
    assert (result.miss(0.5), result.miss(0.5, "below")) == (0, 0)
    assert result.miss(0.5, "above") == pytest.approx(2.0**-n, rel=1e-10, abs=0)


@pytest.mark.parametrize("n", [860, 1000, 2000])
def test_below_the_depth_only_a_ceiling_is_claimed(n):
    result = exact.coverage(lambda k: 1 if k else 0.5, n, "0.05")
    assert result.verdict == "pass"
    assert Fraction(1, 2**n) < result.worst_miss < 1e-230
    assert "less than" in str(result)


def test_an_alpha_below_the_depth_is_not_guessed():
    assert exact.coverage(lambda k: 1 if k else 0.5, 2000, "1e-320").verdict == "unknown"


@pytest.mark.parametrize(
    ("factor", "verdict"), [(1, "pass"), (1 + 9e-10, "pass"), (1 + 2e-9, "unsafe")]
)
def test_the_allowance_on_alpha(factor, verdict):
    def clopper_pearson(k, n, alpha):
        return float(exact.binomial_upper(k, n, alpha * factor))

    result = exact.coverage(clopper_pearson, 40, "0.05")
    assert result.verdict == verdict
    assert result.worst_miss == pytest.approx(0.05 * factor, rel=1e-11)


@pytest.mark.parametrize("alpha", ["1e-7", "1e-12", "1e-18"])
@pytest.mark.parametrize("side", ["upper", "both"])
def test_a_bound_is_not_convicted_for_its_last_bits(side, alpha):
    def limits(ulps):
        def bound(k, n, alpha):
            upper = float(exact.binomial_upper(k, n, alpha)) - ulps * 2.0**-53 * (k == n - 1)
            return upper if side == "upper" else (float(exact.binomial_lower(k, n, 1e-30)), upper)

        return exact.coverage(bound, 100, alpha, side=side)

    assert [limits(ulps).verdict for ulps in (0, 3, 6)] == ["pass", "pass", "unsafe"]
    # The figure is still that of the bound as it is: k < n has probability 1 - p^n.
    short = limits(3)
    assert short.worst_miss == pytest.approx(
        float(1 - Fraction(short.intervals.upper[99]) ** 100), rel=1e-10, abs=0
    )
    assert "rounding" in str(short)


def test_intervals_that_meet_but_for_rounding():
    """Each count covers the risk 1/2 but for an ulp, and they all miss it."""
    ends = [(0, math.nextafter(0.5, 0)), (math.nextafter(0.5, 1), 1)]
    result = exact.coverage(lambda k: ends[k], 1, "0.6", side="both")
    assert (result.verdict, result.worst_miss) == ("pass", 1)
    assert exact.coverage(lambda k: ends[k], 1, "0.4", side="both").verdict == "unsafe"


@pytest.mark.parametrize(("side", "end"), [("upper", 1 - 2**-53), ("lower", 5e-324)])
def test_no_rounding_excuses_a_bound_that_never_reaches_the_end(side, end):
    result = exact.coverage(lambda k: end, 10, "0.05", side=side)
    assert (result.verdict, result.worst_miss) == ("unsafe", 1)


def test_a_supremum_on_the_allowance_is_not_guessed():
    alpha = Fraction(1, 8) / Fraction("1.000000001")
    assert exact.coverage(lambda k: 1 if k else 0.5, 3, alpha).verdict == "unknown"


def test_hoeffding_and_its_mirror_image():
    n = 60
    bounds = [Fraction(hoeffding(k, n, 0.05)) for k in range(n + 1)]
    truth = max(chance(range(k + 1), n, p) for k, p in enumerate(bounds) if p < 1)
    upper = exact.coverage(hoeffding, n, 0.05)
    lower = exact.coverage(
        lambda k, n, alpha: 1 - hoeffding(n - k, n, alpha), n, 0.05, side="lower"
    )
    assert (upper.verdict, upper.approach, lower.approach) == ("pass", "above", "below")
    assert upper.enclosure[0] <= truth <= upper.enclosure[1]
    assert lower.worst_miss == pytest.approx(float(truth), rel=1e-11)
    assert lower.at_risk == pytest.approx(1 - upper.at_risk)


def test_the_miss_probability_as_a_function():
    result = exact.coverage(wald, 30, "0.05", side="both")
    assert (result.verdict, result.worst_miss) == ("unsafe", 1)
    risks = np.array([[0.9, 0.0, 0.2], [1.0, 0.2, wald(4, 30)[1]]])
    expected = [
        float(chance([k for k in range(31) if not wald(k, 30)[0] <= p <= wald(k, 30)[1]], 30, p))
        for p in map(Fraction, risks.ravel())
    ]
    assert result.miss(risks).shape == (2, 3)
    assert result.miss(risks).ravel() == pytest.approx(expected, rel=1e-12)
    assert result.miss([]).shape == (0,)
    assert wald(4, 30)[1] in result.jumps
    for bad in (1.5, math.nan, "x"):
        with pytest.raises(exact.InputError, match="true risk"):
            result.miss(bad)


@pytest.mark.parametrize(
    ("answer", "miss"), [(1, 0), (math.inf, 0), (10**400, 0), (-3, 1), (0.0, 1)]
)
def test_answers_outside_the_unit_interval(answer, miss):
    assert exact.coverage(lambda k: answer, 5, "0.1").worst_miss == miss


@pytest.mark.parametrize("fault", [lambda: math.nan, lambda: 1 / 0, lambda: None])
def test_a_count_without_an_answer_is_an_error_and_a_miss(fault):
    result = exact.coverage(lambda k: fault() if k == 1 else 1, 2, "0.9")
    assert (result.verdict, list(result.failures), result.worst_miss) == ("error", [1], 0.5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"n": 0}, "whole number from 1"),
        ({"n": 2.5}, "whole number from 1"),
        ({"n": "1e100"}, "at most 1,000,000"),
        ({"alpha": 1}, "0 < alpha < 1"),
        ({"alpha": "1e-400"}, "also as a float"),
        ({"side": "left"}, "side is one of"),
        ({"bound": lambda errors: 1}, "--map errors=k"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(exact.InputError, match=message):
        exact.coverage(**{"bound": hoeffding, "n": 10, "alpha": 0.1, **changes})
