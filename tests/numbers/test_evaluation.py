"""Random terms against mpmath, and values that lie exactly on a boundary."""

from decimal import Decimal
from fractions import Fraction

import pytest
import reference
from flint import arb, fmpq
from hypothesis import assume, given
from hypothesis import strategies as st
from reference import mp

import exact
from exact.numbers import compiled
from exact.numbers.balls import Program, Unsettled, at_precision
from exact.numbers.closed_forms import simplified
from exact.numbers.radicals import zero_gap
from exact.numbers.settle import holds, settle
from exact.numbers.value import as_value
from exact.syntax.parser import parse_statements, parse_term
from exact.terms.signature import FUNCTIONS
from exact.terms.term import PI, apply, number, substitute, unknowns, variable

X, Y = variable("x"), variable("y")
NUMBERS = st.sampled_from([0, 1, -1, 2, 3, -2, 4, 12, 17, 51, 289, *map(Fraction, ["1/2", "-1/3"])])
LITERALS = NUMBERS.map(lambda x: number(fmpq(x.numerator, x.denominator)))
EXPONENTS = st.sampled_from(["2", "3", "0", "-1", "-2", "0.5", "-1.5", "1/3", "2/1"]).map(
    parse_term
)


def terms(leaves, unary, binary, exponents=EXPONENTS):
    """Powers and exponentials take small arguments, so that mpmath's digits are enough."""
    return st.recursive(
        leaves,
        lambda inner: (
            st.builds(apply, st.sampled_from(binary), inner, inner)
            | st.builds(apply, st.sampled_from(unary), inner)
            | st.builds(apply, st.just("^"), inner, exponents)
        ),
        max_leaves=7,
    )


SMOOTH_LEAVES = LITERALS | st.sampled_from(["pi", "exp(2)", "exp(-log(3))", "2^pi"]).map(parse_term)
SMOOTH = terms(SMOOTH_LEAVES, ["neg", "sqrt", "log"], "+-*/")
RADICALS = terms(LITERALS, ["neg", "sqrt"], "+-*/")
OPEN = terms(
    LITERALS | st.sampled_from([X, Y, PI, apply("exp", X), X ** apply("floor", Y / 5)]),
    [
        "neg",
        *(
            name
            for name, f in FUNCTIONS.items()
            if len(f.types[0]) == 2 and name not in ("exp", "factorial")
        ),
    ],
    [*"+-*/", "min", "max"],
    EXPONENTS | st.just(Y / 17),
)


def truth(term, point=None):
    try:
        return reference.evaluate(term, point)
    except reference.Undefined:
        return None


def close(x, y, digits=80):
    return abs(x - y) <= abs(y) * mp.mpf(10) ** -digits


@given(OPEN, NUMBERS, NUMBERS)
def test_value_and_domain_of_a_formula(term, x, y):
    point = {X: x, Y: y}
    inputs = {name.value: point[name] for name in unknowns(term)}
    if (expected := truth(term, point)) is None:
        with pytest.raises(exact.DomainError):
            exact.formula(str(term))(**inputs)
    else:
        value = exact.formula(str(term))(**inputs)
        low, high = (mp.mpf(str(value.digits(30, mode))) for mode in ("down", "up"))
        assert low <= expected <= high or close(low, expected) or close(high, expected)
        assert close(low, high, 28)


@given(OPEN, NUMBERS, NUMBERS, st.integers(2, 200), st.booleans())
def test_a_ball_contains_the_value_and_vouches_for_the_domain(term, x, y, bits, compile):
    program = (compiled.CompiledProgram if compile else Program)(term, [X, Y])
    inputs = [z if isinstance(z, int) else fmpq(z.numerator, z.denominator) for z in (x, y)]
    try:
        ball = at_precision(bits, program.at, inputs)
    except Unsettled:
        return
    expected = truth(term, {X: x, Y: y})
    assert expected is not None
    noise = abs(expected) * reference.NOISE
    assert at_precision(500, lambda: ball.overlaps(arb(arb(expected), arb(noise))))


@given(SMOOTH)
def test_cancellation_keeps_the_value(term):
    assume((expected := truth(term)) is not None)
    assert close(truth(simplified(settle(term))), expected, 60)


@given(RADICALS, RADICALS)
def test_a_radical_is_zero_or_past_its_gap(x, y):
    assume(expected := truth(x - y))
    assert abs(expected) >= mp.mpf(2) ** -zero_gap(settle(x - y))


@pytest.mark.parametrize("power", [5, 50, 500])
def test_radicals_that_nearly_vanish_are_not_taken_for_zero(power):
    p, q = 1, 1
    for _ in range(power):
        p, q = p + 2 * q, p + q
    near = as_value(f"sqrt(3 + 2*sqrt(2)) - 1 - {p}/{q}")
    assert near.sign() == 2 * q * q - p * p


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sqrt(1/100)", "0.1"),
        ("log(4)/log(2)", "2"),
        ("log2(1024) + log2(1/8)", "7"),
        ("log(1000)/log(100)", "1.5"),
        ("exp(log(3) - log(10))", "0.3"),
        ("log(exp(0.1))", "0.1"),
        ("0.001^(1/3)", "0.1"),
        ("sqrt(17*19)*sqrt(19*23)/sqrt(17*23)", "19"),
        ("sqrt(101^6)", "1030301"),
        ("log(6) - log(2) - log(3)", "0"),
        ("sqrt(log(6) - log(2) - log(3))", "0"),
        ("(1 + sqrt(2))^2 - 2*sqrt(2)", "3"),
        ("(pi^2 - 1)/(pi - 1) - pi", "1"),
        ("(2^pi)^(1/pi)", "2"),
        ("sqrt(3 + 2*sqrt(2)) - sqrt(2)", "1"),
        ("(2 + sqrt(5))^(1/3) - (sqrt(5) - 2)^(1/3)", "1"),
        ("sqrt(5 + 2*sqrt(6))/(sqrt(2) + sqrt(3))/10", "0.1"),
        ("floor(log(8)/log(2)) + ceil(sqrt(2)^2)", "5"),
        ("max(sqrt(2)^2, 2) + abs(pi - pi)", "2"),
        ("(pi - pi)^0 + (pi - pi)^pi", "1"),
        ("(-1)^(1e30 + 1)", "-1"),
        ("9^9^9 - 9^9^9", "0"),
        ("penalty(100, 0.05)/penalty(400, 0.05)", "2"),
        ("hoeffding_tail(7, penalty(7, 0.05, size=5, weight=0.3))", "0.003"),
        ("sample_size(penalty(123, 0.05), 0.05)", "123"),
    ],
)
def test_values_on_a_boundary(text, expected):
    value = exact.formula(text)()
    assert value.digits(12, "up") == value.digits(12, "down") == Decimal(expected)
    assert value - "1e-2000" < expected < value + "1e-2000"


def test_what_is_not_known_is_undecided():
    hidden_zero = "log(sqrt(3 + 2*sqrt(2)) - sqrt(2))"
    assert as_value(hidden_zero).places(30) == 0
    with pytest.raises(exact.UndecidedError):
        as_value(hidden_zero).places(30, "up")
    with pytest.raises(exact.UndecidedError):
        as_value(f"0*(1/{hidden_zero})")


@pytest.mark.parametrize(
    "text",
    [
        "0/0",
        "0*log(0)",
        "1/(sqrt(2)^2 - 2)",
        "log(log(4) - 2*log(2))",
        "sqrt(-exp(-1e6))",
        "min(1, 1/0)",
        "(1/0)^0",
        "0^-1",
        "0^(pi - pi)",
        "(-8)^(1/3)",
        "(-2)^(3/1)",
        "(-2)^(3^(1*1))",
    ],
)
def test_undefined_terms(text):
    assert Program(parse_term(text)).ball(100) is None
    with pytest.raises(exact.DomainError):
        as_value(text)
    with pytest.raises(exact.DomainError):
        exact.formula(text)()


@pytest.mark.parametrize(
    ("text", "expected"),
    [("pi ~ 3.14", True), ("pi ~ 3.141", False), ("0.25 ~ 0.2", True), ("sqrt(2)^2 != 2", False)],
)
def test_statements(text, expected):
    assert holds(parse_statements(text, {})[0]) is expected


def test_deeply_nested_conditions_are_each_decided_once():
    term = PI
    for k in range(40):
        term = substitute(parse_term(f"sqrt(x + 1/log({k} + 2) + 1/log({k} + pi))"), {X: term})
    assert close(truth(settle(term)), truth(term))


def test_a_high_perfect_power_does_not_stall_cancellation():
    assert as_value("sqrt(17^20011)").digits(5) == Decimal(mp.nstr(mp.sqrt(17) ** 20011, 5))
    term = settle(parse_term("log(17^200003)"))
    assert close(truth(simplified(term)), 200003 * mp.log(17))


def test_no_text_reaches_generated_source(monkeypatch):
    sources = []

    def spy(source, scope):
        sources.append(source)
        exec(source, scope)  # noqa: S102

    monkeypatch.setattr(compiled, "exec", spy, raising=False)
    value = exact.formula("987654*secret + 0.987654", domain="secret > 987654")(secret=10**6)
    assert value == "987654000000.987654"
    assert sources
    assert not any("secret" in source or "987654" in source for source in sources)
