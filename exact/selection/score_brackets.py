"""Floats on either side of one scale's Hoeffding score, which settle most comparisons at once."""

from collections.abc import Callable
from math import sqrt

from exact.selection.columns import Number, nearest
from exact.selection.weight_series import Weights, own_formula

Bracket = Callable[[float, int, int], tuple[float, float]]
"""Takes a risk within a rounding, the size times the factor of the weight, and j."""

_LOG_2, _GAP, _SLACK = 0.6931471805599453, 0.06, 2.0**-40
_ORDINARY = 2.0**200


def hoeffding_bracket(n: Number, alpha: Number, top: Number, weights: Weights) -> Bracket | None:
    """Return the bounds on risk + top*sqrt((log(2/alpha) + log(size/w))/(2*n)).

    Only IEEE arithmetic is trusted. The terms under the root are not negative and sum to at least
    log(2), so the dozen roundings move the score by far less than `_SLACK`, relatively. A NaN
    among the constants gives bounds that compare as false, and so settle nothing.
    """
    trials, width = nearest(n), nearest(top)
    if not (trials and width and trials < _ORDINARY and 1 / _ORDINARY < width < _ORDINARY):
        return None
    start = float(own_formula("log(2/alpha)")(alpha=alpha)) + weights.start
    slope, unit = weights.slope, width / sqrt(2 * trials)

    def bracket(risk: float, product: int, j: int) -> tuple[float, float]:
        # For 2^e*(1 + f), the chord (e + f)*log(2) is at most the logarithm, and within _GAP of it.
        e = product.bit_length() - 1
        least = start + slope * (j - 1) + (e - 1 + product / (1 << e)) * _LOG_2
        low, high = risk + unit * sqrt(least), risk + unit * sqrt(least + _GAP)
        return low * (1 - _SLACK), high * (1 + _SLACK)

    return bracket
