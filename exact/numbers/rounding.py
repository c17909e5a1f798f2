"""Correct rounding to decimal and binary formats. Trusted.

Rounding is monotone, so when both ends of a ball round alike, the true value rounds that way too.
When they differ the ball holds a boundary, and the side of it is decided exactly.
"""

from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from flint import arb, fmpq, fmpz

from exact import limits
from exact.errors import InputError, LimitError
from exact.numbers.balls import at_precision
from exact.numbers.signs import enclosures, sign, undecided
from exact.terms.printer import brief
from exact.terms.term import Term, number

Mode = Literal["nearest", "up", "down"]
"""`nearest` breaks a tie towards the even digit; `up` and `down` go towards the infinities."""

Rounded = tuple[fmpz, int]
"""A mantissa and an exponent of the format's base."""

_GUARD = {2: 20, 10: 6}
_LOG10_2 = 301029995663981195213738894724, 10**30


class Format(NamedTuple):
    """The numbers m*base^e with at most `digits` digits in m and with e at least `least`."""

    base: int
    digits: int | None
    least: int | None

    def bits(self) -> int:
        """A precision that nearly always settles the rounding of a number of modest size."""
        digits = self.digits or max(-(self.least or 0), 0)
        return 48 + (digits if self.base == 2 else digits * 3322 // 1000)


FLOAT64, FLOAT32, INTEGER = Format(2, 53, -1074), Format(2, 24, -149), Format(2, None, 0)


def check_mode(mode: object) -> None:
    if mode not in ("nearest", "up", "down"):
        raise InputError(f"round is one of {', '.join(get_args(Mode))}, not {brief(repr(mode))}")


@lru_cache(maxsize=64)
def _power(base: int, exponent: int) -> fmpz:
    return fmpz(base) ** exponent


def _round_scaled(value: fmpz, exponent: int, format: Format, mode: Mode) -> Rounded:
    """Round `value*base^exponent`, where `value` has the guard digits that `_scale` gives."""
    base, digits, least = format
    drop = _GUARD[base] - 1
    if least is not None and least - exponent > drop:
        drop = least - exponent
    if digits:
        while abs(value) >= _power(base, digits + drop):
            drop += 1
    unit = _power(base, drop)
    kept, rest = divmod(value, unit)
    if rest and mode != "down":
        excess = 2 * rest - unit
        if mode == "up" or excess > 0 or (excess == 0 and kept % 2):
            kept += 1
    if digits and abs(kept) == _power(base, digits):
        return kept // base, exponent + drop + 1
    return kept, exponent + drop


def _scale(ball: arb, format: Format) -> tuple[fmpz, fmpz, int] | None:
    """Integers with low*base^e <= ball <= high*base^e, guard digits included, and e."""
    base, digits, least = format
    mantissa, power = ball.abs_upper().man_exp()
    size = int(power) + mantissa.bit_length()  # 2^(size-1) <= the largest magnitude < 2^size
    if base == 10:
        size = size * _LOG10_2[0] // _LOG10_2[1]
    if digits is None:
        exponent = least or 0
    else:
        exponent = size - digits if least is None else max(size - digits, least)
    too_long = size - exponent > limits.RATIONAL_BITS // (base - 1).bit_length()
    if too_long or (base == 10 and abs(exponent) > limits.DECIMAL_EXPONENT):
        if ball.rel_accuracy_bits() < 2:
            return None
        raise LimitError("the result is too large or too small to write out in this form")
    exponent -= _GUARD[base]
    scale = arb(base) ** abs(exponent)
    scaled = ball * scale if exponent < 0 else ball / scale
    if not scaled.rad() < 1:
        return None
    low, high = scaled.lower().floor().unique_fmpz(), scaled.upper().ceil().unique_fmpz()
    return None if low is None or high is None or high - low > 4 else (low, high, exponent)


def round_ball(ball: arb, format: Format, mode: Mode) -> Rounded | None:
    """What every point of the ball rounds to, or None. Runs at the current precision."""
    if ball.is_zero():
        return fmpz(0), format.least or 0
    if scaled := _scale(ball, format):
        low, high, exponent = scaled
        rounded = _round_scaled(low, exponent, format, mode)
        if rounded == _round_scaled(high, exponent, format, mode):
            return rounded
    return None


def round_term(term: Term, format: Format, mode: Mode) -> Rounded:
    """Round a settled term. Raises `UndecidedError` at the precision cap."""
    bits, base = format.bits(), format.base
    if format.digits is None:
        # A fixed number of places takes as many more bits as stand before the point.
        for ball, precision in enclosures(term, 64):
            if ball.rel_one_accuracy_bits() > 0:
                mantissa, power = at_precision(precision, ball.abs_upper).man_exp()
                bits += min(max(int(power) + mantissa.bit_length(), 0), limits.RATIONAL_BITS)
                break
    for ball, precision in enclosures(term, bits):
        if rounded := at_precision(precision, round_ball, ball, format, mode):
            return rounded
        if scaled := at_precision(precision, _scale, ball, format):
            low, high, exponent = scaled
            # Each boundary is a whole number at this scale. Between two neighbours that round
            # alike there is nothing to decide; elsewhere the exact sign places the value.
            for point in map(fmpz, range(low, high + 1)):
                below, on, above = (
                    _round_scaled(point * base**2 + side, exponent - 2, format, mode)
                    for side in (-1, 0, 1)
                )
                if below != above:
                    unit = number(base) ** exponent
                    if term.op == "num":
                        side = sign(number(term.value - point * fmpq(base) ** exponent))
                    else:
                        side = sign(term - number(point) * unit)
                    return (on, above, below)[side]
    raise undecided(f"the rounding of {brief(term)}")
