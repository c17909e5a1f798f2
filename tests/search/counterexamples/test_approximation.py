"""Closed terms with binders in floats, against their closed forms."""

from math import isnan, pi, sqrt

import pytest

from exact.audit.language import parse
from exact.search.counterexamples.approximation import CLEAR, approximate
from exact.terms.domain import unfold


def statement(text):
    return unfold(parse(f"theorem t show {text}", "t.proof")[0].steps[0].problem.claim)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("inf(real x > 0: 2/x + 3*x)", 2 * sqrt(6)),
        ("inf(real 0 < x < 1: 4/x + x)", 5),
        ("sup(real x: 3*x - x^2/2)", 4.5),
        ("inf(int m >= 1: 2/m + m)", 3),
        ("inf(real 0 <= x <= 1: sup(real 0 <= y <= 1: abs(x - y)))", 0.5),
        ("sup(real 0 <= x <= 1: inf(real x <= y <= 2: y^2))", 1),
        ("sum(j >= 1: 1/j^2)", pi**2 / 6),
        ("sum(j >= 1: sum(1 <= i <= 3: i*2^-j))", 6),
        ("indicator(exists int n >= 1: 1/n < 0.01)", 1),
    ],
)
def test_a_number(text, value):
    assert approximate(statement(f"{text} = 0").args[0]) == pytest.approx(value, rel=1e-3)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("forall real s: exp(s) + exp(-s) <= 2*exp(s^2/2)", True),
        ("forall real s: exp(s) + exp(-s) <= 2*exp(s^2/3)", False),
        ("forall real x: forall real y: abs(abs(x) - abs(y)) <= abs(x - y)", True),
        ("exists real 0 < s < 1: s^2 - s <= -1/4", True),
        ("exists real 0 < s < 1: s^2 - 4*s <= -4", False),
        ("summable(j >= 1: j^-1.2) and not summable(j >= 1: 1/j)", True),
        ("false or summable(j >= 1: 1/sqrt(j))", False),
    ],
)
def test_a_statement(text, holds):
    assert (approximate(statement(text)) > -CLEAR) == holds


@pytest.mark.parametrize("text", ["n^2 = O(n) as int n -> infinity", "sum(k: 1) > 0"])
def test_what_a_grid_cannot_tell_is_not_guessed(text):
    assert isnan(approximate(statement(text)))
