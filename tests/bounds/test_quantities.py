"""The built-in quantities, users' formulas and the arithmetic of values."""

import copy
import json
import math
import operator
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal, Inexact, localcontext
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
import reference
import sympy
from flint import ctx
from hypothesis import given
from hypothesis import strategies as st
from reference import mp

import exact
from exact.numbers.value import as_value

FILES = [Path(__file__).with_name(name) for name in ("penalties.jsonl", "sharper.jsonl")]
CASES = [json.loads(line) for file in FILES for line in file.read_text().splitlines()]
UNIT = st.floats(0, 1, exclude_min=True, exclude_max=True) | st.fractions("1/1000", "999/1000")
INPUTS = {
    "n": st.integers(1, 10**9),
    "alpha": UNIT,
    "size": st.integers(1, 2**70),
    "weight": UNIT,
    "loss_range": st.floats(1, 1000),
    "sides": st.integers(1, 2),
    "t": st.floats(1e-6, 1),
    "true_risk": st.fractions(0, 1),
    "eta": st.floats(0, 1),
}
HOEFFDING = ["penalty", "hoeffding_tail", "sample_size", "oracle_bound", "comparator_bound"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"][:30])
def test_stored_cases(case):
    value = getattr(exact, case["quantity"])(**case["inputs"])
    assert float(value) == float.fromhex(case["float64"])
    assert value.digits(40) == Decimal(case["digits40"])


@pytest.mark.parametrize("name", HOEFFDING)
@given(data=st.data())
def test_against_mpmath(name, data):
    quantity = getattr(exact, name)
    inputs = {
        key: data.draw(INPUTS[key])
        for key, parameter in data.draw(st.permutations([*quantity.parameters.items()]))
        if parameter not in quantity.definition.defaults or data.draw(st.booleans())
    }
    expected = reference.QUANTITIES[name](**{k: reference.real(x) for k, x in inputs.items()})
    value = quantity(**inputs)
    assert abs(mp.mpf(value.to_mpmath(60)) - expected) <= expected * 1e-60
    mantissa, exponent = expected.man_exp
    assert float(value) == (
        float(int(mantissa) * Fraction(2) ** exponent) if expected > mp.mpf("1e-330") else 0
    )


@given(st.integers(1, 10**12), st.fractions("1/1000", "999/1000"), st.integers(1, 2**40))
def test_the_quantities_invert_each_other_exactly(n, alpha, size):
    t = exact.penalty(n, alpha, size)
    assert exact.hoeffding_tail(n, t) == alpha / size
    assert exact.sample_size(t, alpha, size) == n


GOOD = {"n": 10, "alpha": "0.1", "t": "0.1", "true_risk": 0}


@pytest.mark.parametrize("spell", [str, float, Fraction, as_value])
@pytest.mark.parametrize(
    ("name", "key", "bad", "rule"),
    [
        ("penalty", "n", "0", "n >= 1"),
        ("penalty", "n", "2.5", "a whole number for n"),
        ("penalty", "alpha", "0", "0 < alpha"),
        ("penalty", "alpha", "1", "alpha < 1"),
        ("penalty", "size", "0", "size >= 1"),
        ("penalty", "size", "1.5", "a whole number for size"),
        ("penalty", "weight", "-1", "0 < weight"),
        ("penalty", "weight", "1.5", "weight <= 1"),
        ("penalty", "loss_range", "0", "loss_range > 0"),
        ("penalty", "sides", "3", "sides <= 2"),
        ("hoeffding_tail", "t", "-0.5", "t >= 0"),
        ("sample_size", "t", "0", "t > 0"),
        ("oracle_bound", "eta", "-1", "eta >= 0"),
        ("oracle_bound", "true_risk", "1.5", "true_risk <= loss_range"),
    ],
)
def test_an_error_names_the_parameter_its_value_and_the_rule(name, key, bad, rule, spell):
    quantity = getattr(exact, name)
    inputs = {k: x for k, x in GOOD.items() if k in quantity.parameters} | {key: spell(bad)}
    with pytest.raises(exact.DomainError) as caught:
        quantity(**inputs)
    assert str(caught.value).startswith(f"{name} needs {rule}, but {key} = {bad}")


def test_an_error_explains_a_float_that_looks_equal():
    with pytest.raises(exact.DomainError, match="binary value"):
        exact.oracle_bound(true_risk=0.1, n=1, alpha="0.1", loss_range="0.1")


def test_an_error_shows_a_huge_value_briefly():
    with pytest.raises(exact.DomainError, match=r"^.{,120}$"):
        exact.penalty(n=-(7**9000), alpha="0.1")


TESTS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne}
TESTS |= {">": operator.gt, ">=": operator.ge}


@pytest.mark.parametrize("relation", TESTS)
@pytest.mark.parametrize("limit", [0, -1, 2**53, 2**53 + 1, Fraction(1, 10)], ids=str)
def test_each_kind_of_bound_at_its_edge(relation, limit):
    near = [math.nextafter(limit, -math.inf), float(limit), math.nextafter(limit, math.inf)]
    near += [limit + step for step in (-1, Fraction(-1, 10**400), 0, Fraction(1, 10**400), 1)]
    for domain, order in ((f"x {relation} {limit}", 1), (f"{limit} {relation} x", -1)):
        quantity = exact.formula("x", domain)
        for x in near:
            if TESTS[relation](*(x, limit)[::order]):
                assert quantity(x) == x
            else:
                with pytest.raises(exact.DomainError):
                    quantity(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: exact.penalty(n=1), "needs a value for alpha"),
        (lambda: exact.penalty(n=1, alhpa=0.5), "did you mean alpha"),
        (lambda: exact.penalty(1, n=1), "got n twice"),
        (lambda: exact.penalty(*[1] * 7), "takes 6 values, not 7"),
        (lambda: exact.formula(10**5000), "text or a SymPy expression"),
        (lambda: exact.formula("x", domain=["x > 0"]), "a domain is text"),
        (lambda: exact.formula("x", domain="y > 0"), "y is not declared"),
        (lambda: exact.formula("x/x")(x=0), "x/x needs x != 0, but x = 0"),
        (lambda: exact.formula("x", domain="1/x < 1")(x=0), "1/x needs x != 0"),
        (lambda: exact.formula("penalty(5, a)")(a=1.5), "needs a < 1, but a = 1.5"),
        (lambda: exact.formula("x^y")(x=-8, y="1/3"), "needs x >= 0, but x = -8"),
        (lambda: exact.formula(sympy.Symbol("p", positive=True))(p=0), "needs p > 0"),
        (lambda: exact.formula(sympy.Symbol("k", integer=True))(k=0.5), "whole number for k"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(exact.InputError, match=message):
        call()


def test_a_whole_exponent_allows_a_negative_base():
    assert all(exact.formula("x^y")(x=-2, y=y) == -8 for y in (3, 3.0, "6/2"))
    power = sympy.Symbol("x") ** sympy.Symbol("k", integer=True)
    assert exact.formula(power)(x=-2, k="sqrt(9)") == -8


def test_any_name_can_be_a_parameter():
    assert exact.formula("self + lambda + arb + s0")(1, 2, arb=3, s0=4) == 10


@given(st.fractions(), st.fractions())
def test_arithmetic_and_order_are_exact(x, y):
    for operation in (operator.add, operator.sub, operator.mul, *TESTS.values()):
        assert operation(as_value(x), y) == operation(x, as_value(y)) == operation(x, y)
    assert (abs(as_value(x)), bool(as_value(x))) == (abs(x), bool(x))
    if y:
        assert as_value(x) / y == x / as_value(y) == x / y
    else:
        with pytest.raises(exact.DomainError):
            as_value(x) / y


def test_sympy_gets_the_exact_value():
    value, expected = exact.penalty(n=100, alpha="0.05"), sympy.sqrt(sympy.log(40) / 200)
    assert value.to_sympy() == expected
    assert sympy.Rational(1, 3) * value == expected / 3


def test_values_and_quantities_can_be_pickled():
    mine = pickle.loads(pickle.dumps(exact.formula("penalty(n, 0.5)", domain="n > 3")))
    assert mine(n=4) == "sqrt(log(4)/8)"
    with pytest.raises(exact.DomainError):
        mine(n=3)
    assert pickle.loads(pickle.dumps(exact.penalty)) is exact.penalty
    value = exact.penalty(n=10**5000, alpha=0.05, weight="1/3")
    for twin in (pickle.loads(pickle.dumps(value)), copy.deepcopy(value)):
        assert twin == value
        with pytest.raises(exact.InputError, match="binary"):
            twin.digits(30)


def test_threads_get_right_digits_and_leave_precisions_alone(monkeypatch):
    def work(n):
        return exact.penalty(n=n, alpha="0.05").digits(n)

    counts = [*range(1, 100)] * 5
    monkeypatch.setattr(ctx, "prec", 7)
    monkeypatch.setattr(mpmath.mp, "prec", 9)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = [*pool.map(work, counts)]
    finally:
        sys.setswitchinterval(interval)
    assert found == [Decimal(mp.nstr(reference.penalty(n, mp.mpf("0.05")), n)) for n in counts]
    assert (ctx.prec, mpmath.mp.prec) == (7, 9)


@pytest.mark.parametrize("name", HOEFFDING)
@given(data=st.data())
def test_irrational_inputs_against_mpmath(name, data):
    k, quantity = data.draw(st.integers(1, 1000)), getattr(exact, name)
    share, t = f"6/(pi*{k})^2", exact.penalty(n=10 * k, alpha="1/pi")
    pairs = {
        "n": (exact.sample_size("1/4", share), mp.ceil(8 * mp.log((mp.pi * k) ** 2 / 3))),
        "alpha": (share, 6 / (mp.pi * k) ** 2),
        "t": (t, reference.penalty(10 * k, 1 / mp.pi)),
    }
    pairs["true_risk"] = pairs["weight"] = pairs["t"]
    pairs = {key: pair for key, pair in pairs.items() if key in quantity.parameters}
    value = quantity(**{key: ours for key, (ours, _) in pairs.items()})
    expected = reference.QUANTITIES[name](**{key: theirs for key, (_, theirs) in pairs.items()})
    for twin in (value, pickle.loads(pickle.dumps(value)), value + 0):
        assert twin.digits(40) == Decimal(mp.nstr(expected, 40))


def test_a_value_as_input_keeps_its_domain_and_both_readings_of_its_floats():
    with pytest.raises(exact.DomainError, match="weight <= 1"):
        exact.penalty(n=1, alpha="0.1", weight="1 + exp(-1000)")
    with pytest.raises(exact.DomainError, match="true_risk <= loss_range"):
        exact.oracle_bound(true_risk="pi/3", n=1, alpha="0.1")
    with pytest.raises(exact.DomainError, match="whole number"):
        exact.penalty(n="pi", alpha="0.1")
    with pytest.raises(exact.InputError, match=r'"0\.05" or'):
        exact.hoeffding_tail(n=7, t=exact.penalty(n=9, alpha=0.05)).digits(30)


def test_values_nested_without_end_meet_the_limit_on_terms():
    double, value = exact.formula("x + y"), as_value("pi")
    with pytest.raises(exact.InputError, match="nodes"):  # noqa: PT012
        for _ in range(30):
            value = double(value, value)


@given(st.lists(st.integers(-9, 9) | st.floats(-9, 9) | st.fractions(), min_size=3, max_size=3))
def test_rational_parts_are_exact_at_many_bits(inputs):
    x, y, z = map(Fraction, inputs)
    quantity = exact.formula("(x + y)/z - x/z/3 + y*x^2*0.1")
    if not z:
        with pytest.raises(exact.DomainError):
            quantity(*inputs)
        return
    truth = (x + y) / z - x / z / 3 + y * x**2 / 10
    ball = quantity(*inputs).ball(4000)
    mid, rad = (
        int(m) * Fraction(2) ** int(e) for m, e in (ball.mid().man_exp(), ball.rad().man_exp())
    )
    assert abs(mid - truth) <= rad < Fraction(1, 2**2000)


def test_digits_owe_nothing_to_the_decimal_context():
    with localcontext(prec=1, Emax=1, Emin=-1, rounding="ROUND_UP", traps=[Inexact]):
        assert str(as_value("-1e-30/3").digits(4, round="down")) == "-3.334E-31"
        assert str(as_value("0.99996").digits(4)) == "1.000"
        assert str(as_value("1/4").digits(4)) == "0.2500"
