"""Weights for the scales j = 1, 2, 3, ... that never rise and that sum to at most 1."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from exact.base.errors import InputError, suggestion
from exact.base.text import quoted
from exact.bounds.user_formulas import formula
from exact.numbers.value import Value, as_number, as_value, describe
from exact.selection.columns import Number, exactly
from exact.selection.family import enclosure
from exact.terms.literals import check_bits


class Series(NamedTuple):
    """Formulas in `j`, and perhaps `ratio`, for weights w that sum to exactly 1.

    `cost` is log(1/w), and `growth` is j times its derivative. Neither falls as j rises.
    Also, `cost` is a constant plus `slope`*j plus the logarithm of the whole number `factor(j)`.
    """

    weight: str
    cost: str
    growth: str
    slope: str
    factor: Callable[[int], int]


SERIES = {
    "geometric": Series(
        "(1 - ratio)*ratio^(j - 1)",
        "-log(1 - ratio) - (j - 1)*log(ratio)",
        "-j*log(ratio)",
        "-log(ratio)",
        lambda _: 1,
    ),
    "telescoping": Series(
        "1/(j*(j + 1))", "log(j*(j + 1))", "2 - 1/(j + 1)", "0", lambda j: j * (j + 1)
    ),
    "inverse_square": Series("6/(pi*j)^2", "log((pi*j)^2/6)", "2", "0", lambda j: j * j),
}

own_formula = cache(formula)
"""For the package's own few texts, so that each is compiled once."""


def series_named(name: Any, ratio: Any) -> tuple[Series, dict[str, Number]]:
    """The series, and the values of its parameters other than `j`."""
    name = "geometric" if name is None else name
    if not isinstance(name, str) or name not in SERIES:
        hint = suggestion(str(name), SERIES, otherwise="there are")
        raise InputError(f"there are no weights {quoted(name)}{hint}")
    if name != "geometric":
        if ratio is not None:
            raise InputError("only geometric weights have a ratio")
        return SERIES[name], {}
    ratio = as_number("1/2" if ratio is None else ratio, "ratio")
    if not 0 < exactly(ratio) < 1:
        raise InputError(f"geometric weights need 0 < ratio < 1, but ratio = {describe(ratio)}")
    return SERIES[name], {"ratio": ratio}


class Weights(NamedTuple):
    """The weights of the scales, with log(1/w) = start + slope*(j - 1) + log(factor)."""

    factors: Iterator[int]
    """A whole number for each scale in turn that has a weight."""
    exactly: Callable[[int, int], Number]
    """Gives the weight of a scale from j and its factor."""
    start: float = 0
    slope: float = 0


def series_weights(name: Any, ratio: Any) -> Weights:
    series, fixed = series_named(name, ratio)
    weight = own_formula(series.weight)
    start = own_formula(f"{series.cost} - log({series.factor(1)})")(j=1, **fixed)
    slope = own_formula(series.slope)(**fixed)
    factors = map(series.factor, count(1))
    return Weights(factors, lambda j, _: weight(j=j, **fixed), _near(start), _near(slope))


def _near(value: Value) -> float:
    """Return a float within 2^-52 of the value, relatively, or within 2^-100. Else return NaN."""
    ball = enclosure(value)
    return float(ball.mid()) if ball.rad() < 2.0**-101 else math.nan


def code_weights(lengths: Callable[[int], Any]) -> Weights:
    return Weights(_code_factors(lengths), lambda _, factor: fmpq(1, factor))


def _code_factors(lengths: Callable[[int], Any]) -> Iterator[int]:
    """2^length for each scale, until a length is None or the weights have reached 1.

    Lengths never fall, so what is left of 1 is a multiple of each new weight: they cannot pass it.
    """
    total, last = fmpq(0), 0
    for j in count(1):
        if total == 1 or (given := lengths(j)) is None:
            return
        length = as_number(given, f"the code length of scale {j}")
        if length != (bits := int(as_value(length))) or bits < last:
            raise InputError(
                f"code lengths are whole numbers of bits that never fall, so scale {j} needs one "
                f"of at least {last}, but it has {describe(length)}; list the scales by code length"
            )
        check_bits(bits)
        total, last = total + fmpq(1, 1 << bits), bits
        yield 1 << bits
