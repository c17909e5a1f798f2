"""The KL, binomial, Bentkus and Bernstein quantities, one value at a time."""

import math
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import reference
from flint import arb, ctx, fmpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from reference import mp, real

import exact
from exact.numbers import second_opinion
from exact.numbers.balls import Unsettled, at_precision
from exact.numbers.special import binomial, divergence
from exact.numbers.special.roots import rising_root

SHARPER = ["binary_kl", "kl_upper", "kl_lower", "binomial_cdf", "binomial_upper", "binomial_lower"]
SHARPER += ["hoeffding_bentkus", "empirical_bernstein"]
MODES = ["nearest", "up", "down"]

inside = st.fractions("1/1000", "999/1000", max_denominator=10**6)
tiny = st.builds(lambda x, e: x / 10**e, inside, st.integers(0, 15) | st.integers(0, 120))
extreme = inside | tiny | tiny.map(lambda x: 1 - x)


@st.composite
def counts(draw, most):
    n = draw(st.integers(2, 10 ** draw(st.integers(1, most))))
    edge = st.integers(0, min(n, 200))
    return draw(st.integers(0, n) | edge | edge.map(lambda k: n - k)), n


@st.composite
def inputs(draw, name, unit, most):
    (k, n), x, y = draw(counts(most)), draw(unit), draw(unit)
    if name.startswith("kl"):
        return x, y * draw(st.sampled_from([1, 10] if unit is inside else [1, 10, 10**6]))
    # Only near k/n is a long tail neither 0 nor 1.
    near = Fraction(k + 1, n + 2) + draw(st.integers(-4, 4)) * Fraction(math.isqrt(k), n + 2)
    p = draw(st.sampled_from([x, near])) if 0 < near < 1 else x
    return {
        "binary_kl": (x, y),
        "binomial_cdf": (k, n, p),
        "hoeffding_bentkus": (Fraction(k, n), n, p),
        "empirical_bernstein": (x, y / 4, n, draw(unit)),
    }.get(name, (k, n, x))


def mpmath_value(name, arguments, digits):
    quantity = getattr(exact, name)
    point = dict(zip(quantity.parameters, arguments, strict=True))
    return mp.mpf(second_opinion.evaluate(quantity.definition.body, point, digits))


def exact_cdf(k, n, p):
    a, b = Fraction(p).as_integer_ratio()
    return Fraction(sum(math.comb(n, j) * a**j * (b - a) ** (n - j) for j in range(k + 1)), b**n)


@pytest.mark.parametrize("name", SHARPER)
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_both_evaluators_against_the_definitions(name, data):
    arguments = data.draw(inputs(name, inside, 2))
    expected = reference.QUANTITIES[name](*map(real, arguments))
    assume(not 0 < expected < 1e-50)  # bisection is good to a fixed number of places
    for found in getattr(exact, name)(*arguments).to_mpmath(60), mpmath_value(name, arguments, 60):
        assert abs(mp.mpf(found) - expected) <= expected * 1e-59


@pytest.mark.parametrize("name", SHARPER)
@given(data=st.data(), bits=st.integers(2, 200))
def test_extreme_inputs_against_mpmath(name, data, bits):
    arguments = data.draw(inputs(name, extreme, 9))
    value, expected = getattr(exact, name)(*arguments), mpmath_value(name, arguments, 90)
    slack = expected * 1e-88
    low, high = value.float64("down"), value.float64("up")
    assert low - slack <= expected <= high + slack
    assert high <= math.nextafter(low, math.inf)
    assert abs(mp.mpf(value.to_mpmath(40)) - expected) <= expected * 1e-40
    if (ball := value.ball(bits)) is not None:
        mid, rad = (mp.ldexp(*map(int, part.man_exp())) for part in (ball.mid(), ball.rad()))
        assert abs(mid - expected) <= rad + slack


@given(counts(2), inside, st.integers(1, 120))
def test_directed_digits_bracket_a_limit_in_exact_arithmetic(pair, alpha, digits):
    k, n = pair
    assume(k < n)
    for limit, level in (
        (exact.binomial_upper(k, n, alpha), alpha),
        (exact.binomial_lower(k + 1, n, alpha), 1 - alpha),
    ):
        low, high = (limit.digits(digits, mode) for mode in ("down", "up"))
        assert exact_cdf(k, n, low) >= level >= exact_cdf(k, n, high)
        assert Fraction(high) - Fraction(low) <= Fraction(10) ** (low.adjusted() + 1 - digits)


@given(counts(2), st.integers(0, 64), st.sampled_from([8, 10, 64]))
def test_a_rational_tail_is_rounded_exactly(pair, top, bottom):
    p = Fraction(min(top, bottom), bottom)
    value, truth = exact.binomial_cdf(*pair, p), exact_cdf(*pair, p)
    assert value == truth
    assert float(value) == float(truth)
    assert value.float64("down") <= truth <= value.float64("up")
    assert all(value.places(6 * pair[1], mode) == truth for mode in MODES)


@given(counts(2), st.integers(1, 999), st.sampled_from(MODES))
def test_a_limit_that_is_rational_is_not_rounded_past_itself(pair, top, mode):
    (k, n), p = pair, Fraction(top, 1000)
    assume(k < n)
    assert exact.binomial_upper(k, n, exact_cdf(k, n, p)).places(3, mode) == p
    assert exact.binomial_lower(k + 1, n, 1 - exact_cdf(k, n, p)).places(3, mode) == p


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("binary_kl(0, 0) + binary_kl(1, 1) + binary_kl(1/3, 1/3)", "0"),
        ("binary_kl(0, 1 - exp(-2)) + binary_kl(1, exp(-3))", "5"),
        ("kl_upper(0.3, 0) + kl_lower(0.3, 0)", "0.6"),
        ("kl_upper(1, 2) + kl_lower(0, 2)", "1"),
        ("kl_upper(0, log(4))", "0.75"),
        ("kl_lower(1, log(4))", "0.25"),
        ("kl_upper(1/2, log(4/3)/2)", "0.75"),
        ("kl_lower(0.7, binary_kl(0.7, 0.123))", "0.123"),
        ("binary_kl(0.1, kl_upper(0.1, 0.25))", "0.25"),
        ("kl_upper(0.1, 0.2) + kl_lower(0.9, 0.2)", "1"),
        ("binomial_cdf(5, 5, 1) + binomial_cdf(0, 5, 0) + binomial_cdf(4, 5, 1)", "2"),
        ("binomial_cdf(499999999, 999999999, 1/2)", "0.5"),
        ("binomial_cdf(30, 10^9, 0.1) + binomial_cdf(10^9 - 31, 10^9, 0.9)", "1"),
        ("binomial_cdf(3, 10, binomial_upper(3, 10, 0.1))", "0.1"),
        ("binomial_upper(7, 7, 0.05) + binomial_lower(0, 7, 0.05)", "1"),
        ("binomial_upper(0, 3, 1/8) + binomial_lower(3, 3, 0.001)", "0.6"),
        ("binomial_upper(499999999, 999999999, 1/2)", "0.5"),
        ("binomial_upper(30, 100, binomial_cdf(30, 100, 0.4))", "0.4"),
        ("binomial_upper(3e8, 1e9, binomial_cdf(3e8, 1e9, 0.3001))", "0.3001"),
        ("binomial_lower(3e8, 1e9, 1 - binomial_cdf(3e8 - 1, 1e9, 0.2999))", "0.2999"),
        ("binomial_cdf(30, 100, 1/pi) - binomial_cdf(30, 100, 2/(2*pi))", "0"),
        ("hoeffding_bentkus(0, 10, 1/2)", "0.0009765625"),
        ("hoeffding_bentkus(0.7, 10, 0.5) + hoeffding_bentkus(0, 10, 0)", "2"),
    ],
)
def test_endpoints_and_exact_boundaries(text, expected, mode):
    assert exact.formula(text)().digits(10, mode) == Decimal(expected)


@pytest.mark.parametrize("mode", ["nearest", "up", "down"])
def test_hoeffding_bentkus_takes_its_limit_at_a_true_risk_of_one(mode):
    risks = [0.0, 0.5, 0.95, 1 - 2**-40, 1.0] * 20
    limits = [float(risk == 1) for risk in risks]
    assert [exact.hoeffding_bentkus(risk, 10, 1).float64(mode) for risk in risks] == limits
    for p in (1, [1.0] * 100):
        assert exact.hoeffding_bentkus.float64(risks, 10, p, round=mode).tolist() == limits
    assert exact.hoeffding_bentkus(0, 1, "1 - 1e-400").digits(3, mode) == Decimal("1e-400")
    assert exact.hoeffding_bentkus("1 - 2^-53", 10, 1).float64(mode) == 0
    assert exact.hoeffding_bentkus("1 - 1e-400", 1, 1) == 0


@pytest.mark.parametrize(
    ("text", "down", "up"),
    [
        ("kl_upper(0.1, 1e5000)", 1 - 2**-53, 1),
        ("kl_upper(0.5, 1e-100000)", 0.5, 0.5 + 2**-53),
        ("kl_lower(0.5, 1e-100000)", 0.5 - 2**-54, 0.5),
        ("kl_lower(0.1, 1e5000)", 0, 5e-324),
        ("binomial_cdf(0, 1e12, 1e-100000)", 1 - 2**-53, 1),
        ("binomial_cdf(5e8, 1e9, 0.1)", 1 - 2**-53, 1),
        ("binomial_cdf(5, 1e12, 0.5)", 0, 5e-324),
        ("binomial_upper(3, 10, 1e-100000)", 1 - 2**-53, 1),
        ("binomial_lower(3, 10, 1e-100000)", 0, 5e-324),
    ],
)
def test_a_value_that_no_ball_parts_from_a_float(text, down, up):
    value = exact.formula(text)()
    assert (value.float64("down"), value.float64("up")) == (down, up)


@pytest.mark.parametrize(
    ("name", "arguments", "digits"),
    [
        ("kl_upper", (Fraction(1, 10), Fraction(3, 100)), 3000),
        ("binomial_upper", (7, 10**12, Fraction(1, 20)), 1000),
        ("binomial_lower", (2000, 10**12, Fraction(1, 20)), 300),
        ("binomial_cdf", (5 * 10**8, 10**9, Fraction(49_999, 100_000)), 300),
        ("binomial_upper", (3 * 10**8, 10**9, Fraction(1, 10**12)), 100),
    ],
)
def test_many_digits_and_many_trials(name, arguments, digits):
    quantity = getattr(exact, name)
    point = dict(zip(quantity.parameters, arguments, strict=True))
    expected = second_opinion.evaluate(quantity.definition.body, point, digits + 10)
    assert quantity(*arguments).digits(digits) == Decimal(expected.context.nstr(expected, digits))


@pytest.mark.parametrize("name", SHARPER[:6])
@given(data=st.data(), width=st.integers(3, 70), bits=st.integers(8, 100))
def test_a_wide_ball_holds_the_values_at_its_ends(name, data, width, bits):
    centres = data.draw(inputs(name, inside, 4))
    corner = [
        x
        if type(x) is int
        else x * (1 + data.draw(st.sampled_from([-1, 1])) * Fraction(1, 2**width))
        for x in centres
    ]

    def enclosure():
        balls = [
            arb(x) if type(x) is int else arb(fmpq(*x.as_integer_ratio())) * arb(1, 2.0**-width)
            for x in centres
        ]
        return getattr(binomial if name.startswith("binomial") else divergence, name)(*balls)

    try:
        ball = at_precision(bits, enclosure)
    except Unsettled:
        assume(False)
    assume(ball.is_finite())
    expected = mpmath_value(name, corner, 60)
    mid, rad = (mp.ldexp(*map(int, part.man_exp())) for part in (ball.mid(), ball.rad()))
    assert abs(mid - expected) <= rad + expected * 1e-58


def test_the_root_finder_vouches_only_for_a_rising_root():
    def solve(constant, guess):
        def equation(x):
            return x * x + constant, lambda ball: 2 * ball

        return at_precision(200, rising_root, equation, arb(guess), 150)

    root = solve(-2, 1000)
    assert root.rad() < 2.0**-149
    assert root.contains(at_precision(400, arb(2).sqrt))
    for constant, guess in ((-2, -1), (1, 3), (-2, 0)):
        with pytest.raises(Unsettled):
            solve(constant, guess)


@pytest.mark.parametrize(
    ("name", "arguments", "rule"),
    [
        ("binary_kl", ("0.5", 0), "q > 0 or p = 0"),
        ("binary_kl", (0, 1), "q < 1 or p = 1"),
        ("kl_upper", ("1.1", 1), "risk <= 1"),
        ("kl_lower", ("0.5", "-1e-400"), "level >= 0"),
        ("binomial_cdf", (-1, 5, "0.5"), "k >= 0"),
        ("binomial_cdf", (1, 5, "1.5"), "p <= 1"),
        ("binomial_upper", (6, 5, "0.5"), "k <= n"),
        ("binomial_upper", (2.5, 5, "0.5"), "a whole number for k"),
        ("binomial_lower", (0, 5, 0), "alpha > 0"),
        ("binomial_lower", (0, 0, "0.5"), "n >= 1"),
        ("hoeffding_bentkus", ("0.5", 5, "1.5"), "p <= 1"),
        ("empirical_bernstein", ("0.5", 0, 1, "0.1"), "n >= 2"),
        ("empirical_bernstein", ("0.5", -1, 5, "0.1"), "variance >= 0"),
    ],
)
def test_an_error_names_the_rule_for_one_value_and_for_arrays(name, arguments, rule):
    quantity = getattr(exact, name)
    with pytest.raises(exact.DomainError, match=f"{name} needs {rule}, but"):
        quantity(*arguments)
    for place, x in enumerate(arguments):
        with pytest.raises(exact.DomainError, match=f"needs {rule}, but .*index 0"):
            quantity.float64(*arguments[:place], [x] * 100, *arguments[place + 1 :])


def test_too_many_trials_are_refused():
    with pytest.raises(exact.LimitError, match="n <="):
        float(exact.binomial_upper(5, 10**19, "0.05"))


def test_threads_get_right_values_and_leave_precisions_alone(monkeypatch):
    rows = [(name, (k, 40 + k, Fraction(1, 3))) for name in SHARPER[3:6] for k in range(1, 40, 4)]
    rows += [(name, (Fraction(k, 41), Fraction(1, k))) for name in SHARPER[1:3] for k in (3, 30)]
    expected = [mpmath_value(*row, 80) for row in rows]

    def work(place):
        (name, arguments), digits = rows[place], 10 + place
        quantity, column = getattr(exact, name), np.full(60, arguments[0])
        return (
            quantity(*arguments).digits(digits),
            Decimal(mp.nstr(mpmath_value(name, arguments, digits + 10), digits)),
            set(quantity.float64(column, *arguments[1:]).tolist()),
        )

    monkeypatch.setattr(ctx, "prec", 7)
    monkeypatch.setattr(mpmath.mp, "prec", 9)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = [*pool.map(work, range(len(rows)))]
    finally:
        sys.setswitchinterval(interval)
    for place, truth in enumerate(expected):
        digits = Decimal(mp.nstr(truth, 10 + place))
        assert found[place] == (digits, digits, {float(truth)})
    assert (ctx.prec, mpmath.mp.prec) == (7, 9)
