"""A float just past a jump of floor or ceil is refused, and no other."""

import math
import re
from fractions import Fraction

import numpy as np
import pytest

from exact import InputError, formula, hoeffding_bentkus, sample_size

COUNT = formula("ceil(n*x)")


@pytest.mark.parametrize(
    ("text", "given", "meant", "expected"),
    [
        ("ceil(100*x)", 0.07, "0.07", 7),
        ("ceil(6*x)", 5 / 6, "5/6", 5),
        ("ceil(100*x)", 1 - 0.97, "0.03", 3),
        ("ceil(10*x)", 0.1 + 0.2, "0.3", 3),
        ("ceil(1e9*x)", 0.07, "0.07", 7 * 10**7),
        ("ceil(100*x)", np.float32(0.07), "0.07", 7),
        ("ceil(3*x)", np.float32(1 / 3), "1/3", 1),
        ("ceil(100*x - 7)", 0.07, "0.07", 0),
        ("floor(100*x)", 0.29, "0.29", 29),
        ("floor(100*x)", -0.07, "-0.07", -7),
        ("ceil(100*(1 - x))", 0.03, "0.03", 97),
        ("floor(log(x)/log(10))", 1e-7, "1e-7", -7),
        ("ceil(10*sqrt(x))", 0.04, "0.04", 2),
    ],
)
def test_it_is_refused_on_every_path_and_the_advice_is_right(text, given, meant, expected):
    quantity = formula(text)
    with pytest.raises(InputError, match=re.escape(f'"{meant}" or "{float(given).hex()}"')):
        quantity(x=given)
    for size in (1, 3, 100):
        column = np.full(size, 0.5, type(given))
        column[-1] = given
        for x in (column, [*column]):
            with pytest.raises(InputError, match="jumps") as caught:
                quantity.float64(x=x)
            assert caught.value.position == (size - 1,)
    assert int(quantity(x=meant)) == expected
    assert abs(int(quantity(x=float(given).hex())) - expected) == 1


def test_a_share_of_a_count_gives_that_count_or_is_refused():
    for n in (7, 100, 360):
        for k in range(n + 1):
            if Fraction(k / n) > Fraction(k, n):
                with pytest.raises(InputError):
                    COUNT(n=n, x=k / n)
            else:
                assert int(COUNT(n=n, x=k / n)) == k


def test_hoeffding_bentkus():
    with pytest.raises(InputError, match="jumps"):
        hoeffding_bentkus(0.07, 100, 0.2)
    with pytest.raises(InputError, match="jumps"):
        hoeffding_bentkus.float64([0.25, 0.07], 100, "0.2")
    with pytest.raises(InputError, match="jumps"):
        formula("2*hoeffding_bentkus(r, 100, 0.2)")(r=formula("x")(x=0.07))
    # Here the other term of the minimum is taken, so the jump changes nothing.
    assert hoeffding_bentkus(0.07, 100, 0.05) == 1


def test_rounding_a_value_to_a_whole_number():
    product = formula("n*x")
    for rounding, n, x in [(math.ceil, 100, 0.07), (int, 100, 0.29), (round, 50, 0.05)]:
        with pytest.raises(InputError):
            rounding(product(n=n, x=x))
        assert rounding(product(n=n, x=str(x))) == rounding(n * Fraction(str(x)))
    assert int(product(n=100, x=-0.07)) == -7


def test_other_floats_are_their_binary_values():
    x = np.append(np.random.default_rng(0).random(20_000), [0.25, 0.5, 1e-300, 0])
    expected = [math.ceil(1000 * Fraction(y)) for y in x]
    assert COUNT.float64(n=1000, x=x).tolist() == expected
    assert int(COUNT(n=10**20, x=0.07)) == math.ceil(10**20 * Fraction(0.07))
    assert int(sample_size(0.05, 0.05)) == 738
