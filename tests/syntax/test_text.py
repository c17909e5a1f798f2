"""Numerals, the parser and the printer."""

from decimal import Decimal
from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.text import brief, quoted
from exact.syntax.parser import parse_statements, parse_term
from exact.syntax.tokens import ParseError
from exact.terms.literals import write_rational
from exact.terms.signature import FUNCTIONS
from exact.terms.term import PI, apply, log, number, variable

X, Y, Z = map(variable, "xyz")
UNARY = [name for name, f in FUNCTIONS.items() if len(f.types[0]) == 2]
TERMS = st.recursive(
    st.sampled_from([X, Y, PI, variable("α"), *map(number, [0, 2, -3, fmpq(-1, 10), 10**30])]),
    lambda inner: (
        st.builds(apply, st.sampled_from([*"+-*/^", "min", "max"]), inner, inner)
        | st.builds(apply, st.sampled_from(UNARY), inner)
        | inner.filter(lambda term: term.op != "num").map(lambda term: -term)
    ),
)


def literal(text):
    value = parse_term(text).value
    return Fraction(int(value.p), int(value.q))


@given(st.decimals(-(10**30), 10**30), st.integers(-400, 400))
def test_decimal_numerals(decimal, exponent):
    assert literal(str(decimal)) == Fraction(decimal)
    assert literal(f"{decimal:f}e{exponent:+}") == Fraction(decimal) * Fraction(10) ** exponent


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_hexadecimal_numerals(x):
    assert literal(x.hex()) == Fraction(x)


@given(st.integers(), st.integers(0, 70), st.integers(0, 70), st.sampled_from([1, 1, 3]))
def test_rationals_are_written_exactly(top, twos, fives, other):
    bottom = 2**twos * 5**fives * other
    assert Fraction(write_rational(fmpq(top, bottom))) == Fraction(top, bottom)


def test_numerals_past_pythons_limit_on_digits():
    text = "7" * 6000 + "." + "3" * 6000
    assert literal(text) == Fraction(Decimal(text))
    assert str(parse_term(text)) == text
    assert brief(10**6000).startswith("1000")
    assert quoted([10**6000]) == "a list"


@given(TERMS)
def test_printing_and_parsing_give_the_term_back(term):
    assert parse_term(str(term)) is term


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x - y - z", (X - Y) - Z),
        ("x/y*z", (X / Y) * Z),
        ("x^y^z", X ** (Y**Z)),
        ("-x^2", -(X**2)),
        ("-2^2", -(number(2) ** 2)),
        ("x**-y*z", X ** (-Y) * Z),
        ("+x", X),
        ("min(x, y, z)", apply("min", apply("min", X, Y), Z)),
        ("\ufeffx\t−\r\n y × log(z)  # a comment", X - Y * log(Z)),
    ],
)
def test_precedence_and_spellings(text, expected):
    assert parse_term(text) is expected


def test_a_fraction_is_printed_in_brackets_where_it_needs_them():
    third = number(fmpq(1, 3))
    assert [str(t) for t in (X / third, X**third, third**X)] == ["x/(1/3)", "x^(1/3)", "(1/3)^x"]


def test_calls_take_positions_names_and_defaults():
    call = parse_term("penalty(x, weight=z, alpha=y)")
    assert call.args == (X, Y, number(1), Z, number(1), number(2))
    assert str(call) == "penalty(n=x, alpha=y, weight=z)"


def test_relations_chain():
    statements = parse_statements("0 < x ≤ 1, x ≈ -0.50", {"x": X})
    assert [*map(str, statements)] == ["0 < x", "x <= 1", "x ~ -0.50"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1:1: expected a number, a name or '(', found the end"),
        ("1/2n", "1:4: expected an operator or the end, found 'n'"),
        ("1,000", "1:2: expected an operator or the end"),
        ("1_000", "1:2: expected an operator or the end"),
        ("(x\n+ 1", "2:4: expected an operator or ')'"),
        ("x²", "expected a name"),
        ("ln(x)", "did you mean log?"),
        ("x*x(2)", "for a product write x*(...)"),
        ("log(x, 2)", "log does not take 2 arguments"),
        ("x[1]", "x takes no index"),
        ("penalty(1)", "penalty needs alpha"),
        ("penalty(1, alpah=2)", "did you mean alpha?"),
        ("penalty(1, n=2)", "n is given twice"),
        ("penalty(n=1, 2)", "expected name=value"),
        ("__import__('os')", "__import__ is not a function"),
    ],
)
def test_messages(text, message):
    with pytest.raises(ParseError) as caught:
        parse_term(text)
    assert message in str(caught.value)


@pytest.mark.parametrize("opening", ["(", "-", "2^", "sqrt(", "penalty(", "x+"])
def test_nesting_is_limited(opening):
    with pytest.raises(LimitError):
        parse_term(opening * 5000 + "1")


def test_nesting_up_to_the_limit_is_read():
    levels = limits.NESTING - 1
    assert parse_term("penalty(1, " * levels + "x" + ")" * levels).depth == levels + 1


@pytest.mark.parametrize("text", ["1e99999999999", "0x1p-99999999999", "1e-" + "9" * 5000])
def test_the_size_of_a_numeral_is_limited(text):
    with pytest.raises(LimitError):
        parse_term(text)


PIECES = [*'()[]+-*/^,=<~.#"\n\0 1xe', "0x", "1e", "log(", "min(", "penalty(", "n=", "٣", "\ud800"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_gives_a_term_or_a_position(text):
    try:
        outcome = parse_term(text).sort
    except InputError as error:
        outcome = str(error).partition(":")[0]
    assert outcome in ("int", "real", "formula")
