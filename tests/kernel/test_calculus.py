"""Derivatives agree with mpmath's, and come with the conditions under which they exist."""

import pytest
from kernel.notation import read, read_all
from reference import evaluate, mp

from exact.kernel.calculus import derivative
from exact.kernel.certificate import RuleError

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
