"""The sum of a binomial tail, with exact fractions as the reference."""

import pytest
from flint import arb, fmpq

from exact.numbers.balls import at_precision
from exact.numbers.special.tails import _ratio_sum


def exact_sum(k, n, odds):
    total = fmpq(1)
    for j in range(1, k + 1):
        total = 1 + total * odds * j / (n + 1 - j)
    return total


@pytest.mark.parametrize("bits", [2, 10, 64, 1_100])
@pytest.mark.parametrize("blur", [0, 2.0**-32, 2.0**-12])
@pytest.mark.parametrize(("k", "n"), [(0, 5), (12, 30), (13, 14), (40, 10**15), (300, 700)])
def test_a_sum_holds_its_value_at_both_ends_of_the_odds(k, n, blur, bits):
    # The first ratio. Above 1 the terms rise before they fall.
    for first in 1e-200, 0.01, 0.9, 0.999, *(1.5, 40) * (blur < 2.0**-20):
        odds = first * (n - k + 1) / max(k, 1)
        found = at_precision(bits + 64, _ratio_sum, k, n, arb(odds, odds * blur), bits)
        for end in -blur, blur:
            point = fmpq(*odds.as_integer_ratio()) * (1 + fmpq(*end.as_integer_ratio()))
            assert at_precision(
                9_000, found.contains, at_precision(9_000, arb, exact_sum(k, n, point))
            )
        assert blur or found.rel_accuracy_bits() >= bits - 3
