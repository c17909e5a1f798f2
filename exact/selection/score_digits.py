"""The digits of every risk, penalty and score of a selection, at a small cost for each.

Of a penalty and a score one is evaluated, once for each kind of candidate and with digits to spare.
The other follows from it and the risk, by interval arithmetic in decimals.
"""

from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
)
from typing import NamedTuple

from exact.numbers.rounding import Mode
from exact.selection.family import ValueSequence

_SPARE = 6


class _DecimalEnds(NamedTuple):
    lows: list[Decimal]
    highs: list[Decimal]


def score_digits(
    risks: ValueSequence,
    penalties: ValueSequence,
    scores: ValueSequence,
    count: int,
    *,
    one_sided: bool,
) -> tuple[list[Decimal], list[Decimal], list[Decimal]]:
    """Round the risks to nearest and the others up, to `count` digits."""
    down, up = _context(count + _SPARE, ROUND_FLOOR), _context(count + _SPARE, ROUND_CEILING)
    risk = _enclosed(risks, down)
    if one_sided:
        score = _enclosed(scores, down)
        lows = map(down.subtract, score.lows, risk.highs)
        highs = map(up.subtract, score.highs, risk.lows)
        penalty = _DecimalEnds([*lows], [*highs])
    else:
        penalty = _enclosed(penalties, down)
        lows, highs = map(down.add, risk.lows, penalty.lows), map(up.add, risk.highs, penalty.highs)
        score = _DecimalEnds([*lows], [*highs])
    return (
        _rounded(risks, risk, _context(count, ROUND_HALF_EVEN), "nearest"),
        _rounded(penalties, penalty, _context(count, ROUND_CEILING), "up"),
        _rounded(scores, score, _context(count, ROUND_CEILING), "up"),
    )


def _context(digits: int, rounding: str) -> Context:
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, clamp=0, traps=[])


def _enclosed(values: ValueSequence, down: Context) -> _DecimalEnds:
    if (rationals := values.rationals()) is not None:
        lows = [down.divide(int(x.numerator), int(x.denominator)) for x in rationals]
    else:
        lows = values.each(lambda value: value.digits(down.prec, "down"))
    if values.uniform:
        return _DecimalEnds(lows, [lows[0] and down.next_plus(lows[0])] * len(lows))
    return _DecimalEnds(lows, [low and down.next_plus(low) for low in lows])


def _rounded(
    values: ValueSequence, ends: _DecimalEnds, context: Context, mode: Mode
) -> list[Decimal]:
    """Rounding is monotone, so a value rounds as its ends do if they agree."""
    if values.uniform:
        return [values[0].digits(context.prec, mode)] * len(values)
    pairs = enumerate(zip(map(context.plus, ends.lows), map(context.plus, ends.highs), strict=True))
    return [
        low if low == high and low else values[place].digits(context.prec, mode)
        for place, (low, high) in pairs
    ]
