"""`format`, `round` and `repr` of a value."""

from decimal import Context, Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.numbers.value import as_value


@pytest.mark.parametrize(
    ("number", "spec", "expected"),
    [
        ("sqrt(log(40)/200)", ".4f", "0.1358"),
        ("sqrt(2)", ".30f", "1.414213562373095048801688724210"),
        ("sqrt(2)", "f", "1.414214"),
        ("1000*sqrt(2)", ">+10,.1f", "  +1,414.2"),
        ("1/3", ".^8.2f", "..0.33.."),
        ("2/3", ".1%", "66.7%"),
        ("1e-400/3", ".2e", "3.33e-401"),
        ("0", ".2e", "0.00e+0"),
        ("2/3", ".3", "0.667"),
        ("99996", ".4g", "1.000e+5"),
        ("0.25", ">13", " <Value 0.25>"),
        # A float, or 28 decimal digits, would take these for ties.
        ("0.125 + 1e-50", ".2f", "0.13"),
        ("0.135 - 1e-50", ".1e", "1.3e-1"),
        ("0.125", ".2f", "0.12"),
    ],
)
def test_format(number, spec, expected):
    assert format(as_value(number), spec) == expected


@given(st.fractions(-1000, 1000, max_denominator=2000), st.integers(0, 40))
def test_rounding_agrees_with_fractions(x, places):
    value = as_value(x)
    assert Fraction(f"{value:.{places}f}") == Fraction(round(value, places)) == round(x, places)
    assert (round(value), type(round(value))) == (round(x), int)
    digits = Context(places + 1).divide(x.numerator, x.denominator)
    assert Decimal(f"{value:.{places}e}") == Decimal(f"{value:.{places + 1}g}") == digits


@pytest.mark.parametrize("spec", ["d", "x", ".f", ".2d", "..2f", ".99999999f", ".9999999999999f"])
def test_a_bad_format_is_refused(spec):
    with pytest.raises(exact.InputError):
        format(as_value("1/3"), spec)


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        ("0.23", "<Value 0.23>"),
        ("sqrt(1/4)", "<Value 0.5>"),
        (100, "<Value 100>"),
        (0.1, "<Value ~ 0.10000000000000001>"),
        ("1 + exp(-200)", "<Value ~ 1.0000000000000000>"),
    ],
)
def test_repr_tells_exact_from_rounded(number, expected):
    assert repr(as_value(number)) == expected
