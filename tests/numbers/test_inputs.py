"""How numbers are read, and when a float's two readings are refused."""

from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import fmpq, fmpz
from hypothesis import given
from hypothesis import strategies as st

import exact

IDENTITY = exact.formula("x")


def exactly(x):
    rational = IDENTITY(x=x).to_sympy()
    return Fraction(rational.p, rational.q)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (" -1/3 ", Fraction(-1, 3)),
        ("2^-5000", Fraction(1, 2**5000)),
        ("0x1.8p-3", Fraction(3, 16)),
        ("1e-400", Fraction(1, 10**400)),
        ("1" + "0" * 5000, 10**5000),
        (2**64 + 1, 2**64 + 1),
        (10**5000, 10**5000),
        (Fraction(1, 3**10000), Fraction(1, 3**10000)),
        (Decimal("-1.5E-5000"), Fraction(-15, 10**5001)),
        (0.1, Fraction(0.1)),
        (-0.0, 0),
        (np.float64(0.1), Fraction(0.1)),
        (np.float32(0.1), Fraction(13421773, 2**27)),
        (np.longdouble(1) / 3, Fraction(*(np.longdouble(1) / 3).as_integer_ratio())),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (fmpz(5), 5),
        (fmpq(1, 3), Fraction(1, 3)),
        (sympy.Rational(1, 3), Fraction(1, 3)),
        (sympy.Float(0.1), Fraction(0.1)),
        (mpmath.mpf(0), 0),
        (mpmath.fneg(mpmath.fadd(1, 2.0**-200, exact=True), exact=True), -1 - Fraction(1, 2**200)),
    ],
    ids=lambda x: type(x).__name__,
)
def test_numbers_are_read_exactly(x, expected):
    assert exactly(x) == expected
    assert IDENTITY(x=x) == expected


def test_closed_terms_are_numbers():
    assert IDENTITY(x=6 / sympy.pi**2) == "6/pi^2"


@pytest.mark.parametrize(
    "x",
    [
        *(kind(x) for kind in (float, np.float32, Decimal, mpmath.mpf) for x in ("nan", "inf")),
        *(None, True, np.True_, 1j, b"1", [10**5000], np.ones(2), "", "nan", "1/0", "0,5"),
        *(sympy.oo, sympy.Symbol("y"), mpmath.pi, mpmath.mpc(1), mpmath.iv.mpf(1)),
        *(mpmath.mpf(2) ** 10**12, Decimal("1e999999999"), 1 << 10**7),
    ],
    ids=lambda x: type(x).__name__,
)
def test_what_is_no_exact_number_is_refused_by_name(x):
    with pytest.raises(exact.InputError, match=r"^x: "):
        IDENTITY(x=x)


@given(st.floats(-1e9, 1e9), st.integers(0, 25))
def test_a_float_is_refused_exactly_when_its_readings_round_apart(x, places):
    binary, printed = (round(Fraction(y), places) for y in (x, repr(x)))
    if binary == printed:
        assert Fraction(IDENTITY(x=x).places(places)) == binary
    else:
        with pytest.raises(exact.InputError) as caught:
            IDENTITY(x=x).places(places)
        assert f'"{x!r}" or "{x.hex()}"' in str(caught.value)


@pytest.mark.parametrize(
    "value",
    [
        exact.penalty(n=100, alpha=0.05),
        exact.penalty(n=100, alpha=np.float32(0.05)),
        exact.penalty(n=1e23, alpha="0.05"),
        exact.penalty(n=100, alpha=0.05, weight="6/pi^2"),
        exact.penalty(n=100, alpha="0.05") * 0.1,
        -abs(exact.penalty(n=100, alpha=0.05)) + 1,
        exact.hoeffding_tail(n=50, t=exact.penalty(n=100, alpha=0.05)),
    ],
)
def test_both_readings_are_remembered_through_arithmetic_and_calls(value):
    assert float(value.digits(4)) == pytest.approx(float(value), rel=1e-3)
    with pytest.raises(exact.InputError, match="binary"):
        value.digits(40)


def test_a_float_whose_decimal_is_outside_the_domain_is_refused():
    with pytest.raises(exact.InputError, match="binary"):
        exact.formula("1/(x - 0.1)")(x=0.1).digits(1)


def test_a_float_that_prints_exactly_is_never_refused():
    assert IDENTITY(x=0.375).digits(50) == Decimal("0.375")
