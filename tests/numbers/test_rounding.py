"""Rounding against `decimal`, `Fraction` and mpmath, with ties and near-ties in plenty."""

import decimal
import math
import sys
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from exact import InputError, LimitError
from exact.numbers.balls import at_precision
from exact.numbers.rounding import Format, round_ball
from exact.numbers.value import as_value

DECIMAL_MODES = {"nearest": "ROUND_HALF_EVEN", "up": "ROUND_CEILING", "down": "ROUND_FLOOR"}
TO_INTEGER = {"nearest": round, "up": math.ceil, "down": math.floor}
MODES = st.sampled_from([*TO_INTEGER])


@st.composite
def near_boundaries(draw, base, digits, exponents):
    """A number on or beside a boundary, often at a carry."""
    top = base**digits
    kept = draw(st.sampled_from([0, 1, top // base, top - 1, top]) | st.integers(0, top))
    offset = draw(st.sampled_from([0, Fraction(1, 2), Fraction(1, 3), Fraction(-1, 2 * base)]))
    nudge = Fraction(draw(st.integers(-1, 1)), 3 ** draw(st.sampled_from([3, 40, 400])))
    sign = draw(st.sampled_from([1, -1]))
    return sign * (kept + offset + nudge) * Fraction(base) ** draw(exponents)


def disguises(x):
    """The rational itself, and behind irrational steps that keep every ball inexact."""
    return as_value(x), as_value(f"({x} + pi)*sqrt(2)^2/2 - pi")


def to_multiple(x, unit, mode):
    return TO_INTEGER[mode](x / unit) * unit


def to_decimal(x, count, mode):
    return decimal.Context(count, DECIMAL_MODES[mode]).divide(x.numerator, x.denominator)


@given(st.data(), st.integers(1, 30), MODES)
def test_digits(data, count, mode):
    x = data.draw(near_boundaries(10, count, st.integers(-60, 60)))
    for value in disguises(x):
        result = value.digits(count, mode)
        assert result == to_decimal(x, count, mode)
        assert len(result.as_tuple().digits) == (count if x else 1)


@given(st.data(), st.integers(-10, 40), MODES)
def test_places(data, count, mode):
    x = data.draw(near_boundaries(10, data.draw(st.integers(0, 60)), st.just(-count)))
    for value in disguises(x):
        result = value.places(count, mode)
        assert Fraction(result) == to_multiple(x, Fraction(10) ** -count, mode)
        assert result.as_tuple().exponent == -count


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@given(data=st.data(), mode=MODES)
def test_floats(kind, data, mode):
    info = np.finfo(kind)
    bits, least, most = info.nmant + 1, info.minexp - info.nmant, info.maxexp - info.nmant - 1
    exponents = st.sampled_from([least - 1, least, most, most + 1]) | st.integers(least, most)
    x = data.draw(near_boundaries(2, bits, exponents))
    unit = Fraction(2) ** least
    unit *= 2 ** max(int(abs(x) / unit).bit_length() - bits, 0)
    magnitude, largest = abs(to_multiple(x, unit, mode)), float(info.max)
    if magnitude > largest:
        magnitude = largest if mode == ("down" if x > 0 else "up") else math.inf
    expected = -float(magnitude) if x < 0 else float(magnitude)
    for value in disguises(x):
        assert getattr(value, kind.__name__)(mode).hex() == expected.hex()


@given(near_boundaries(2, 53, st.integers(-1130, 960)))
def test_float_agrees_with_pythons_division(x):
    assert float(as_value(x)).hex() == (x.numerator / x.denominator).hex()


@given(st.data(), st.integers(1, 60), MODES)
def test_to_mpmath(data, digits, mode):
    bits = mpmath.libmp.dps_to_prec(digits)
    x = data.draw(near_boundaries(2, bits, st.integers(-300, 300)))
    rounding = {"nearest": "n", "up": "c", "down": "f"}[mode]
    expected = mpmath.libmp.from_rational(x.numerator, x.denominator, bits, rounding)
    assert all(value.to_mpmath(digits, mode)._mpf_ == expected for value in disguises(x))


@given(near_boundaries(10, 25, st.just(0)))
def test_whole_numbers(x):
    for value in disguises(x):
        assert [f(value) for f in (int, math.floor, math.ceil)] == [int(x), x // 1, -(-x // 1)]


@given(st.data(), st.integers(1, 3), MODES, st.integers(2, 30), st.integers(-25, 2))
def test_a_wide_ball_is_rounded_only_if_all_its_points_agree(data, count, mode, bits, width):
    x = data.draw(near_boundaries(10, count, st.just(0)))
    ball = at_precision(bits, lambda: arb(fmpq(x.numerator, x.denominator)) + arb(0, 2.0**width))
    if rounded := at_precision(bits, round_ball, ball, Format(10, count, None), mode):
        for point in (x - Fraction(2) ** width, x + Fraction(2) ** width):
            assert Decimal("{}e{}".format(*rounded)) == to_decimal(point, count, mode)


@pytest.mark.parametrize("tiny", ["1e-400", "exp(-1e30)", "2*exp(-1e100000)"])
def test_underflow(tiny):
    value = as_value(tiny)
    assert [value.float64(mode).hex() for mode in TO_INTEGER] == [
        x.hex() for x in (0.0, 5e-324, 0.0)
    ]
    assert float(-value).hex() == (-0.0).hex()
    assert value.places(2, "up") == Decimal("0.01")


@pytest.mark.parametrize("tiny", ["exp(-1e10)", "exp(-1e30)", "exp(-1e100)"])
def test_a_tiny_step_from_a_boundary(tiny):
    value = as_value(f"1.5 + {tiny}")
    assert (value.digits(1), value.places(1, "up"), float(value)) == (2, Decimal("1.6"), 1.5)
    assert as_value(f"1.5 - {tiny}").digits(1) == 1


@pytest.mark.parametrize("huge", ["1e400", "9^9^9", "exp(1e30)"])
def test_overflow(huge):
    value = as_value(huge)
    assert (float(value), value.float64("down")) == (math.inf, sys.float_info.max)
    assert ((-value).float32(), (-value).float64("up")) == (-math.inf, -sys.float_info.max)


def test_extreme_exponents():
    with mpmath.workdps(50):
        for text, expected in (("9^9^9", mpmath.mpf(9) ** 9**9), ("exp(-1e15)", mpmath.exp(-1e15))):
            assert as_value(text).digits(20) == Decimal(mpmath.nstr(expected, 20))
    assert as_value("1e-100000").digits(3, "up") == Decimal("1e-100000")


def test_many_digits_whatever_the_decimal_context():
    expected = decimal.Context(prec=6000).sqrt(2)
    with decimal.localcontext(prec=3, Emax=9, traps=[decimal.Inexact]):
        assert as_value("sqrt(2)").digits(6000) == expected


@pytest.mark.parametrize(
    ("ask", "error"),
    [
        (lambda x: x.digits(0), InputError),
        (lambda x: x.digits(2.0), InputError),
        (lambda x: x.digits(True), InputError),
        (lambda x: x.digits(np.array([1, 2])), InputError),
        (lambda x: x.digits(5, "ceiling"), InputError),
        (lambda x: x.float64(None), InputError),
        (lambda x: x.digits(10**5000), LimitError),
        (lambda x: x.places(-(10**7)), LimitError),
        (lambda x: x.to_mpmath(10**7), LimitError),
        (lambda x: (x**10**30).digits(5), LimitError),
        (lambda x: (x**10**9).places(0), LimitError),
    ],
)
def test_bad_requests(ask, error):
    with pytest.raises(error):
        ask(as_value("pi"))
