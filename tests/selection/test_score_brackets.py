"""The floats around a scale's score, against mpmath."""

from random import Random

import pytest
from mpmath import mp

from exact.selection.score_brackets import hoeffding_bracket
from exact.selection.weight_series import code_weights, series_weights

WEIGHTS = [
    (lambda: series_weights(None, 0.875), lambda j: mp.mpf(0.875) ** (j - 1) / 8),
    (lambda: series_weights("telescoping", None), lambda j: mp.one / (j * j + j)),
    (lambda: series_weights("inverse_square", None), lambda j: 1 / (mp.zeta(2) * j * j)),
    (lambda: code_weights(lambda j: 3 * j), lambda j: mp.mpf(8) ** -j),
]


@pytest.mark.parametrize(("made", "weight"), WEIGHTS)
@pytest.mark.parametrize(("n", "alpha", "top"), [(1, 0.999, 1), (10**40, 1e-300, 2.0**-100)])
def test_the_score_lies_in_its_bracket(made, weight, n, alpha, top):
    random, weights = Random(0), made()
    bracket = hoeffding_bracket(n, alpha, top, weights)
    for j, factor in zip(range(1, 300), weights.factors, strict=False):
        risk, size = top * random.choice([0, random.random()]), random.randint(1, 2 ** (5 * j - 5))
        low, high = bracket(risk, size * factor, j)
        with mp.workdps(60):
            score = risk + top * mp.sqrt(mp.log(2 * size / (alpha * weight(j))) / (2 * n))
        assert low <= score <= high < 1.03 * low


def test_extreme_settings_get_none():
    weights = series_weights(None, None)
    assert hoeffding_bracket(10**400, 0.5, 1, weights) is None
    assert hoeffding_bracket(10, 0.5, 1e-300, weights) is None
