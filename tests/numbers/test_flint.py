"""The behaviours of python-flint on which the soundness of `exact.numbers` rests."""

import math
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq, fmpz
from hypothesis import given
from hypothesis import strategies as st

from exact.numbers.balls import at_precision

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
UNBOUNDED = [arb("nan"), arb(0, math.inf), arb(math.inf), arb(-math.inf)]


def fraction(exact_ball):
    mantissa, exponent = exact_ball.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


@given(FLOATS | st.integers(-(2**300), 2**300))
def test_ints_and_floats_enter_exactly_at_any_precision(x):
    assert fraction(at_precision(2, arb, x)) == x
    assert at_precision(2, lambda: arb(x) - x).is_zero()


def test_big_integers_and_powers_of_two_enter_exactly():
    assert fraction(at_precision(2, arb, fmpz(3) ** 9000)) == 3**9000
    assert at_precision(2, arb, (1, -(10**30))).man_exp() == (1, -(10**30))


@given(st.fractions(), st.integers(2, 100), st.integers(2, 100))
def test_the_ends_of_a_ball_are_rounded_outwards(x, bits, other_bits):
    ball = at_precision(bits, arb, fmpq(x.numerator, x.denominator))
    low, high, least = (
        fraction(at_precision(other_bits, end)) for end in (ball.lower, ball.upper, ball.abs_lower)
    )
    assert low <= x <= high
    assert 0 <= least <= abs(x)


@given(st.integers(2**52, 2**53), st.sampled_from([-1, 0, 1]), st.integers(-1100, 900), FLOATS)
def test_float_rounds_to_nearest_and_ties_to_even(kept, nudge, exponent, sign):
    mantissa = (((2 * kept + 1) << 60) + nudge) * int(math.copysign(1, sign))
    assert float(arb((mantissa, exponent))) == float(mantissa * Fraction(2) ** exponent)


@pytest.mark.parametrize("ball", [arb(0), arb(0, 1), arb(1, 1), arb(-1, 1)], ids=str)
def test_a_ball_that_may_be_outside_the_domain_gives_no_finite_ball(ball):
    assert not (arb(1) / ball).is_finite()
    assert not (arb(0) / ball).is_finite()
    assert not ball.log().is_finite()
    assert not (ball - arb((1, -9))).sqrt().is_finite()
    assert not (ball ** arb(-1)).is_finite()


@pytest.mark.parametrize("ball", UNBOUNDED, ids=str)
def test_quotients_logarithms_and_roots_stay_unbounded(ball):
    assert not any(result.is_finite() for result in (ball / 3, ball.log(), ball.sqrt()))


def test_sums_and_products_do_not_overflow():
    huge = arb((1, 10**100))
    assert (huge * huge + huge - 1).is_finite()


def test_an_undecided_comparison_is_false_both_ways():
    ball = arb(0, 1)
    assert not any([ball > 0, ball < 0, ball >= 0, ball <= 0, ball.is_zero()])


def test_integers_in_balls_of_extreme_size():
    tiny = arb((1, -(10**30)))
    assert not tiny.contains_integer()
    assert (-tiny).floor().unique_fmpz() == -1
    for centre in (0, 1):
        ball = arb(centre, tiny)
        assert ball.contains_integer()
        assert (ball.contains(fmpz(centre)), ball.contains(fmpz(-1))) == (True, False)


def test_integer_division_rounds_down():
    assert divmod(fmpz(-7), 4) == (-2, 1)
    assert (fmpq(-7, 2).floor(), fmpq(-7, 2).ceil()) == (-4, -3)


def test_the_precision_is_restored_after_an_error():
    before = ctx.prec
    with pytest.raises(ZeroDivisionError):
        at_precision(before + 1, divmod, 1, 0)
    assert ctx.prec == before


@given(st.fractions(), st.integers(-400, 400), st.integers(2, 400), st.integers(1, 100))
def test_a_decimal_interval_contains_the_ball_and_has_more_digits(x, power, bits, count):
    x *= Fraction(10) ** power
    ball = at_precision(bits, arb, fmpq(x.numerator, x.denominator))
    mid, rad, exponent = map(int, at_precision(2, ball.mid_rad_10exp, count))
    unit = Fraction(10) ** exponent
    assert abs(fraction(ball.mid()) - mid * unit) + fraction(ball.rad()) <= rad * unit
    assert max(abs(mid), rad) >= 10**count or x == mid == 0
