"""Each careful operation contains the true value, as mpmath computes it."""

import math
import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exact.numbers.arrays import careful, constants, elementary
from exact.numbers.arrays.doubles import two_sum
from exact.syntax.parser import parse_term

mp = mpmath.mp.clone()
mp.prec = 4_000  # sums and products of the operands below are exact

UNARY = {"neg": operator.neg, "abs": abs, "sqrt": mp.sqrt, "log": mp.log, "exp": mp.exp}
UNARY |= {"floor": mp.floor, "ceil": mp.ceil}
UNARY["log2"] = lambda x: mp.frexp(x)[1] - 1 + mp.log(2 * mp.frexp(x)[0]) / mp.ln2
BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
BINARY |= {"min": min, "max": max, "^": operator.pow}

edges = st.sampled_from([0, 1, 1 + 2**-52, 2 - 2**-52, 1.5, 1.25, 1 + 2**-13, 2 - 2**-12])
dense = st.integers(0, 2**32).map(lambda seed: np.random.default_rng(seed).uniform(1, 2))
mantissas = st.builds(operator.mul, edges | dense, st.sampled_from([1, 1, -1]))
tails = st.builds(math.ldexp, mantissas, st.sampled_from([-53, -54, -54, -70, -399, -420, -1070]))
radii = st.sampled_from([0, 0, 0, 0, 2.0**-100, 2.0**-54, 2.0**-12, 0.4, 3])
exponents = st.integers(-3, 10) | st.sampled_from(
    [-1100, -1075, -1074, -1023, -1022, -410, -60, -12, 30, 36, 37, 52, 53, 105, 201, 1023, 1024]
)


@pytest.fixture(autouse=True, scope="module")
def _quiet():
    with np.errstate(all="ignore"):
        yield


def make(hi, lo, radius, exponent):
    middle = two_sum(np.array([float(hi)]), np.array([lo if hi else 0.0]))
    return careful.ball(middle, radius, exponent)


operands = st.builds(make, mantissas, st.just(0.0) | tails, radii, exponents)


def points(x):
    """The two ends of a ball and its middle."""
    hi, lo, radius, exponent = (part.item() for part in x)
    return [mp.ldexp(mp.mpf(hi) + lo + side * mp.mpf(radius), exponent) for side in (-1, 0, 1)]


def assert_contains(x, truth):
    if not np.isnan(x.radius):
        low, _, high = points(x)
        value = truth()
        assert isinstance(value, mp.mpf)
        assert low <= value <= high
        assert x.hi + x.lo == x.hi
        assert x.is_zero() or 1 <= max(abs(x.hi), x.radius) < 2.01


@pytest.mark.parametrize("op", UNARY)
@given(x=operands)
def test_a_function_contains_its_value(op, x):
    result = elementary.OPERATIONS[op](x)
    for point in points(x):
        assert_contains(result, lambda point=point: UNARY[op](point))


@pytest.mark.parametrize("op", BINARY)
@given(x=operands, y=operands, nearby=st.sampled_from([0, 0, 1, -1]))
def test_an_operator_contains_its_value(op, x, y, nearby):
    if nearby:
        y = make(nearby * x.hi.item(), y.lo.item(), y.radius.item(), x.exponent.item())
    if op == "^" and y.exponent > 12:
        y = y._replace(exponent=y.exponent % 12)
    result = elementary.OPERATIONS[op](x, y)
    for a in points(x)[::2]:
        for b in points(y)[::2]:
            assert_contains(result, lambda a=a, b=b: BINARY[op](a, b))


@given(x=operands, y=operands)
def test_a_comparison_holds_at_every_point(x, y):
    found = careful.compare(x, y).item()
    assert math.isnan(found) or {mp.sign(a - b) for a in points(x) for b in points(y)} == {found}


@pytest.mark.parametrize("op", elementary.OPERATIONS)
@given(x=operands, other=operands)
def test_an_unknown_operand_gives_an_unknown_result(op, x, other):
    unknown = x.only(np.array([False]))
    for args in [(unknown,)] if op in UNARY else [(unknown, other), (other, unknown)]:
        assert np.isnan(elementary.OPERATIONS[op](*args).radius)


def to_double(x, mode):
    """Python rounds a quotient of integers correctly."""
    exact = int(mp.sign(x)) * int(x.man) * Fraction(2) ** int(x.exp)
    sign = -1 if exact < 0 else 1
    nearest = float(exact) if abs(exact) < 2**1024 - 2**970 else sign * math.inf
    if (mode == "up" and nearest < exact) or (mode == "down" and nearest > exact):
        nearest = math.nextafter(nearest, math.inf if mode == "up" else -math.inf)
    return math.copysign(nearest, sign)


@pytest.mark.parametrize("mode", ["nearest", "up", "down"])
@given(x=operands, exponent=st.none() | st.integers(-1084, -1020) | st.integers(1022, 1025))
def test_every_point_rounds_to_the_answer(mode, x, exponent):
    if exponent and not x.is_zero():
        x = x._replace(exponent=np.array([exponent]))
    found = careful.rounded(x, mode, x.sign()).item()
    if x.is_double() and (x.is_zero() or x.exponent > -1400):
        assert not math.isnan(found)
    assert math.isnan(found) or {to_double(p, mode).hex() for p in points(x)} == {found.hex()}


@pytest.mark.parametrize(("op", "bits"), [("log", 83), ("log2", 83), ("exp", 88), ("sqrt", 99)])
def test_functions_are_tight_across_their_tables(op, bits):
    random = np.random.default_rng(1)
    near_one = 1 + random.uniform(-1, 1, 300) * 2.0 ** random.integers(-52, -8, 300)
    values = np.concatenate([near_one, random.uniform(0.01, 40, 500)])
    result = elementary.OPERATIONS[op](careful.exactly(values))
    assert (result.radius < 2.0**-bits * np.abs(result.hi) + result.is_zero()).all()
    with mp.workprec(600):
        for i, value in enumerate(values):
            one = careful.Ball._make(part[i : i + 1] for part in result)
            assert_contains(one, lambda value=value: UNARY[op](mp.mpf(value)))


@given(st.integers(-(2**63), 2**64 - 1) | st.floats(allow_nan=False, allow_infinity=False))
def test_inputs_are_exact(x):
    assert points(careful.exactly(np.array([x]))) == [mp.mpf(x)] * 3


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("1/3", lambda: mp.mpf(1) / 3),
        ("-2^-5000", lambda: -mp.ldexp(1, -5000)),
        ("2^300 + 1", lambda: mp.ldexp(1, 300) + 1),
        ("log(1 + 10^-90)", lambda: mp.log(1 + mp.mpf(10) ** -90)),
        ("log(4) - 2*log(2)", lambda: mp.zero),
    ],
)
def test_constants_are_enclosed_tightly(text, truth):
    x = careful.enclose([parse_term(text)])
    assert x.radius < 2.0**-100
    assert_contains(x, truth)


def test_table_entries_are_good_to_two_doubles():
    with mp.workprec(200):
        for table, truth in [
            (constants.logarithms(), mp.log1p),
            (constants.powers(), lambda x: 2**x),
        ]:
            for j, (hi, lo) in enumerate(zip(*table, strict=True)):
                assert abs(truth(mp.mpf(j) / constants.SIZE) - hi - lo) <= 2.0**-105 * hi
        assert (float(mp.ln2), float(mp.ln2 - float(mp.ln2))) == constants.LOG_2
