"""The rate example, against mpmath and against its closed forms."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp
from selection.by_hand import real

import exact
from exact.base import limits

COSTS = {
    "geometric": lambda j: j * mp.log(2),
    "telescoping": lambda j: mp.log(j * j + j),
    "inverse_square": lambda j: mp.log(mp.zeta(2) * j * j),
}
CONSTANTS = st.sampled_from([Fraction(1, 3), Fraction(1), Fraction(5, 2)])


def oracle(j, n, weights="geometric", *, A, a, c, b=1):
    """At alpha = 1/20."""
    j = mp.mpf(j)
    surprise = real(c) * j ** real(b) + COSTS[weights](j) + mp.log(40)
    return real(A) / j ** real(a) + mp.sqrt(2 * surprise / n)


@pytest.mark.parametrize("weights", COSTS)
@given(st.integers(1, 3000), st.fixed_dictionaries(dict.fromkeys("Aacb", CONSTANTS)))
@settings(max_examples=settings().max_examples // 8)
def test_the_best_scale_beats_every_other(weights, n, constants):
    best = exact.best_scale(n, "0.05", weights=weights, eta="1/8", **constants)
    with mp.workdps(30):
        others = sorted({*range(1, 100), *range(max(1, best.scale - 50), best.scale + 50)})
        others += [int(1.2**e) for e in range(25, 120)]
        least, j = min((oracle(j, n, weights, **constants), j) for j in others)
        assert best.minimizers == [j] == [best.scale]
        assert abs(best.bound.to_mpmath(30) - least - 0.125) < 1e-25
        assert best.trivial == (least >= 0.875)
    assert best.bound == best.approximation + 2 * best.penalty + "1/8"


@pytest.mark.parametrize("weights", COSTS)
@pytest.mark.parametrize("power", [30, 100, 400])
def test_a_huge_n(weights, power):
    constants = {"A": 3, "a": Fraction(3, 2), "c": 2}
    best = exact.best_scale(f"1e{power}", "0.05", weights=weights, **constants)
    with mp.workdps(power + 30):
        left, at, right = (
            oracle(best.scale + step, 10**power, weights, **constants) for step in (-1, 0, 1)
        )
        assert left > at < right
        assert abs(best.bound.to_mpmath(40) / at - 1) < 1e-39


def test_two_scales_that_tie():
    # Solve A + 2*penalty(1) = A/2 + 2*penalty(2) for A.
    tie = "4*(sqrt((2 + log(160))/200) - sqrt((1 + log(80))/200))"
    found = [
        exact.best_scale(100, "0.05", A=tie + nudge, a=1, c=1).minimizers
        for nudge in (" - 1e-70", "", " + 1e-70")
    ]
    assert found == [[1], [1, 2], [2]]


def test_it_agrees_with_the_oracle_bound_of_a_whole_size():
    best = exact.best_scale(5000, "0.05", A=1, a=2, c="log(3)")
    j = best.scale
    expected = exact.oracle_bound(Fraction(1, j * j), 5000, "0.05", 3**j, Fraction(1, 2**j))
    assert best.bound.digits(50) == expected.digits(50)


@pytest.mark.parametrize("s", [Fraction(1, 4), 1, 3])
@pytest.mark.parametrize("n", [1, 1000, 10**40])
def test_it_meets_the_explicit_faster_rate(s, n):
    with mp.workdps(30):
        constant = 2 + 2 * mp.sqrt(3 + mp.log(2) + mp.log(40) / 2)
        limit = constant * mp.mpf(n) ** -real(Fraction(2 * s, 4 * s + 1))
        assert exact.best_scale(n, "0.05", A=2, a=2 * s, c=3).bound.to_mpmath(30) <= limit


def test_the_rate_of_the_example():
    s, rate = sympy.Symbol("s", positive=True), exact.best_rate(a="2*s")
    assert sympy.simplify(rate.exponent - 2 * s / (4 * s + 1)) == 0
    assert sympy.simplify(rate.scale_exponent - 1 / (4 * s + 1)) == 0
    assert sympy.factor(rate.exponent - s / (2 * s + 1)).is_positive
    assert exact.best_rate(a=2 * s) == rate


@pytest.mark.parametrize("weights", [{"ratio": "0.9"}, *({"weights": name} for name in COSTS)])
@pytest.mark.parametrize("b", ["1/2", "1", "3"])
def test_the_leading_terms_match_the_best_scale(weights, b):
    constants = {"A": "3", "a": "3/2", "c": "2", "b": b}
    best = exact.best_scale("1e200", "0.05", **constants, **weights)
    general = exact.best_rate(b="b", **weights)
    for rate in (general, exact.best_rate(**constants, **weights)):
        values = {sympy.Symbol(x, positive=True): sympy.Rational(y) for x, y in constants.items()}
        bound, scale = (x.subs(values).subs(rate.n, 10**200) for x in (rate.bound, rate.scale))
        assert float(bound.evalf(30)) / float(best.bound) == pytest.approx(1, rel=1e-9)
        assert float(scale.evalf(30)) / best.scale == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize(
    ("b", "factor"),
    [
        ("1 - log(1 + 1e-200)", sympy.log(2)),
        ("exp(-1e-200)", sympy.log(2)),
        ("log(6) - log(2) - log(3) + 1", 1 + sympy.log(2)),
        ("1 + log(1 + 1e-200)", 1),
    ],
)
def test_a_power_next_to_one_is_put_on_its_side(b, factor):
    rate = exact.best_rate(A=1, a=1, c=1, b=b)
    assert factor == 1 or rate.exponent == sympy.Rational(1, 3)
    assert float(rate.scale.subs(rate.n, 1)) == pytest.approx(float(2 / factor) ** (1 / 3))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": 0}, "A > 0"),
        ({"b": "-1"}, "b > 0"),
        ({"n": 2.5}, "whole"),
        ({"alpha": 0}, "alpha"),
        ({"eta": -1}, "eta >= 0"),
        ({"weights": "square"}, "no weights"),
    ],
)
def test_refusals_of_best_scale(change, message):
    with pytest.raises(exact.InputError, match=message):
        exact.best_scale(**{"n": 10, "alpha": 0.1, "A": 1, "a": 1, "c": 1} | change)


def test_a_scale_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "SCALE_BITS", 20)
    with pytest.raises(exact.LimitError, match=r"2\^20"):
        exact.best_scale("1e100", 0.1, A=1, a=1, c=1)


@pytest.mark.parametrize(
    ("change", "message"), [({"a": "-s"}, "a > 0"), ({"c": 0}, "c > 0"), ({"A": "2*n"}, "on n")]
)
def test_refusals_of_best_rate(change, message):
    with pytest.raises(exact.InputError, match=message):
        exact.best_rate(**change)


@pytest.mark.parametrize("constants", [{"a": "0.333333"}, {"a": "0.7", "b": "1.234567"}])
def test_an_ordinary_decimal_gives_a_rate(constants):
    best = exact.best_scale("1e100", "0.05", A=1, c=1, **constants)
    rate, a, b = best.rate(), Fraction(constants["a"]), Fraction(constants.get("b", 1))
    assert rate.exponent == a / (2 * a + b)
    assert float(rate.bound.subs(rate.n, 10**100)) / float(best.bound) == pytest.approx(1, rel=1e-6)
