"""Derivatives and enclosures agree with mpmath, and hold only where the term is defined."""

from itertools import product

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from kernel.notation import read, read_all
from kernel.random_terms import TERMS
from reference import NOISE, evaluate, mp

from exact.kernel.calculus import box_ball, derivative
from exact.kernel.certificate import RuleError
from exact.numbers.balls import Program

T, X, U = read("t"), read("x"), "(t*t + x)"


@pytest.mark.parametrize(
    "function",
    [
        *(f"{a} {op} {b}" for op in "+-*/" for a, b in [(U, "x"), ("x", U), (U, "exp(t)")]),
        *(f"{name}{U}" for name in ("-", "exp", "log", "sqrt")),
        *(f"{U}^{n}" for n in (1, 2, 3, 40)),
        "t",
        "floor(x)",
        "t*abs(x)^x",
    ],
)
def test_the_slope_is_the_derivative(function):
    f, t, x = read(function), mp.mpf("0.7"), mp.mpf("1.3")
    step = mp.mpf(10) ** -40
    quotient = (evaluate(f, {T: t + step, X: x}) - evaluate(f, {T: t - step, X: x})) / (2 * step)
    assert mp.almosteq(evaluate(derivative(f, T).slope, {T: t, X: x}), quotient, 1e-50, 1e-50)


@pytest.mark.parametrize(
    ("function", "slope"),
    [("t*x", "1*x"), ("x*t", "x*1"), ("t*t", "1*t + t*1"), ("t^3", "3*t^2*1"), ("t - x", "1 - 0")],
)
def test_the_slope_keeps_the_form_that_saved_certificates_hold(function, slope):
    assert derivative(read(function), T).slope is read(slope)


@pytest.mark.parametrize(
    ("function", "continuous", "smooth"),
    [
        ("exp(-t^2)*t + log(x)/sqrt(x)", "", ""),
        ("x/(t - 1)", "t - 1 != 0", ""),
        ("t/x", "x != 0", ""),
        ("0*log(t - 1)", "t - 1 > 0", ""),
        ("sqrt(log(t))", "t > 0; log(t) >= 0", "log(t) > 0"),
    ],
)
def test_the_conditions(function, continuous, smooth):
    assert derivative(read(function), T)[1:] == (read_all(continuous), read_all(smooth))


@pytest.mark.parametrize(
    "function",
    ["abs(t)", "floor(t)", "ceil(t)", "min(x, t)", "t^-1", "t^0", "t^1.5", "t^n", "2^t", "t^t"],
)
def test_an_operation_without_a_rule_is_refused(function):
    with pytest.raises(RuleError, match="no derivative"):
        derivative(read(function), T)


ENDS = st.tuples(st.integers(-3, 3), st.sampled_from([0, 1, 3]))


@given(TERMS, st.tuples(ENDS, ENDS, ENDS), st.sampled_from([2, 5, 30, 64]))
def test_a_ball_holds_every_value_in_its_box(term, ends, bits):
    names, units = read_all("x; y; n"), (fmpq(1, 2), fmpq(1, 3), fmpq(1))
    sides = [
        [(start + step) * unit for step in range(width + 1)]
        for (start, width), unit in zip(ends, units, strict=True)
    ]
    ball = box_ball(Program(term, names), [(side[0], side[-1]) for side in sides], bits)
    if ball is not None:
        middle, radius = (mp.mpf(tuple(map(int, x.man_exp()))) for x in (ball.mid(), ball.rad()))
        for row in product(*sides):
            value = evaluate(term, dict(zip(names, row, strict=True)))
            assert abs(value - middle) <= radius + NOISE * abs(value)
