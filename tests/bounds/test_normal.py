"""The normal distribution function and its quantile."""

import math
from fractions import Fraction

import numpy as np
import pytest
import reference
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import mp, real
from scipy.special import ndtr, ndtri

import exact
from exact import formula, normal_cdf, normal_quantile
from exact.numbers import second_opinion
from exact.numbers.balls import Program

shares = st.builds(lambda m, e: Fraction(m, 10**e), st.integers(1, 999), st.integers(3, 60))
INPUTS = {
    "normal_cdf": st.fractions(-60, 12, max_denominator=1000) | shares,
    "normal_quantile": shares | shares.map(lambda x: 1 - x) | shares.map(lambda x: (1 + x) / 2),
}


@pytest.mark.parametrize("name", INPUTS)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_both_evaluators_against_the_reference(name, data):
    x, quantity = data.draw(INPUTS[name]), getattr(exact, name)
    expected, value = reference.QUANTITIES[name](real(x)), quantity(x)
    second = second_opinion.evaluate(quantity.definition.body, {"x": x, "p": x}, 50)
    for found in value.to_mpmath(50), second:
        assert abs(mp.mpf(found) - expected) <= abs(expected) * 1e-49
    low, high = value.float64("down"), value.float64("up")
    assert low <= expected <= high <= math.nextafter(low, math.inf)


@pytest.mark.parametrize("name", INPUTS)
@given(middle=st.floats(0.001, 0.999), radius=st.floats(0, 0.3), bits=st.integers(2, 80))
def test_a_wide_ball_contains_the_values_at_its_ends(name, middle, radius, bits):
    own = getattr(exact, name).definition
    if (ball := Program(own.body, own.parameters).ball(bits, [arb(middle, radius)])) is not None:
        mid, rad = (mp.ldexp(*map(int, part.man_exp())) for part in (ball.mid(), ball.rad()))
        for end in mp.mpf(middle) - radius, mp.mpf(middle) + radius:
            assert abs(reference.QUANTITIES[name](end) - mid) <= rad + 1e-100


@pytest.mark.parametrize("x", [10**3, 10**6, 10**40])
def test_a_far_tail_lies_between_the_bounds_of_mills(x):
    ratio = formula("normal_cdf(-x)*x*sqrt(2*pi)*exp(x^2/2)")(x=x)
    assert 1 - Fraction(1, x**2) < ratio < 1 - Fraction(1, x**2) + Fraction(3, x**4)
    assert (normal_cdf(x).float64("down"), normal_cdf(x).float64("up")) == (1 - 2**-53, 1)
    assert (normal_cdf(-x).float64("down"), normal_cdf(-x).float64("up")) == (0, 5e-324)
    assert normal_quantile(normal_cdf(-x) * "1.001").digits(6) == -x


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("normal_cdf(0)", "0.5"),
        ("normal_quantile(1/2)", 0),
        ("normal_cdf(log(4) - 2*log(2))", "0.5"),
        ("normal_cdf(pi) + normal_cdf(-pi)", 1),
        ("normal_quantile(0.975) + normal_quantile(0.025)", 0),
        ("normal_cdf(normal_quantile(0.975))", "0.975"),
        ("normal_cdf(-normal_quantile(0.975))", "0.025"),
        ("normal_cdf(-normal_quantile(0.025))", "0.975"),
        ("normal_quantile(normal_cdf(100))", 100),
        ("normal_quantile(1 - normal_cdf(1.5))", "-1.5"),
    ],
)
def test_exact_cases(text, expected):
    assert formula(text)() == expected
    assert formula(text)().places(3, "up") == formula(text)().places(3, "down")


def test_arrays_against_scipy():
    x, p = np.linspace(-30, 8, 200), np.linspace(0.001, 0.999, 200)
    np.testing.assert_allclose(normal_cdf.float64(x), ndtr(x), 1e-12)
    np.testing.assert_allclose(normal_quantile.float64(p), ndtri(p), 1e-14)
    with pytest.raises(exact.DomainError, match=r"needs p < 1, but p = 1.0 \(at index 200\)"):
        normal_quantile.float64([*p, 1.0])


def test_check_tells_a_right_tail_from_one_that_cancels():
    assert exact.check("normal_cdf", lambda x: math.erfc(-x / math.sqrt(2)) / 2).passed
    assert not exact.check("normal_cdf", lambda x: (1 + math.erf(x / math.sqrt(2))) / 2).passed
    assert exact.check("normal_quantile", lambda p: float(ndtri(p))).passed
