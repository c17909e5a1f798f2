"""Correct rounding to decimal and binary formats. Trusted.

Every number of a format and every midpoint between two is a whole number of half units in the last
place. So a value rounds like any other between the same two such numbers, and only a ball that
holds one of them leaves a question: on which side of it the value lies, which is decided exactly.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Literal, NamedTuple, get_args

from flint import arb, fmpq, fmpz

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.text import brief, quoted
from exact.numbers.balls import at_precision
from exact.numbers.signs import compare, enclosures, sign, undecided
from exact.terms.term import Term, number

Mode = Literal["nearest", "up", "down"]
"""`nearest` breaks a tie towards the even digit; `up` and `down` go towards the infinities."""

Rounded = tuple[fmpz, int]
"""A mantissa and an exponent of the format's base."""

_HALF = arb(0.5)
_LITERAL_EXPONENT = 2_000
_LOG10_2 = 301029995663981195213738894724, 10**30
"""A fraction that is less than one over its denominator below log10(2)."""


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
    if not isinstance(mode, str) or mode not in ("nearest", "up", "down"):
        raise InputError(f"round is one of {', '.join(get_args(Mode))}, not {quoted(mode)}")


@lru_cache(maxsize=64)
def _power(base: int, exponent: int) -> fmpz:
    return fmpz(base) ** exponent


def _round_quarters(quarters: fmpz, exponent: int, format: Format, mode: Mode) -> Rounded:
    """Round `quarters*base^exponent/4`, where the format has no finer unit at that magnitude."""
    base, digits, _ = format
    unit = 4
    if digits:
        full, magnitude = _power(base, digits), abs(quarters) >> 2
        while magnitude >= full:
            magnitude, unit, exponent = magnitude // base, unit * base, exponent + 1
    kept, rest = divmod(quarters, unit)
    if rest and mode != "down":
        excess = 2 * int(rest) - unit
        if mode == "up" or excess > 0 or (excess == 0 and kept % 2):
            kept += 1
    if digits and abs(kept) == full:
        return kept // base, exponent + 1
    return kept, exponent


def _bits_before_point(ball: arb) -> int | None:
    """A number s such that 2^(s-1) is at most each magnitude in the ball; None if it holds 0."""
    mantissa, power = ball.abs_lower().man_exp()
    return int(power) + mantissa.bit_length() if mantissa else None


def _exponent(ball: arb, format: Format) -> int | None:
    """An exponent that is at most that of the last place, for each point of the ball."""
    base, digits, least = format
    size = _bits_before_point(ball)
    if size is None:
        return least
    if digits is None:
        if size > limits.RATIONAL_BITS:
            raise LimitError("the result is too large to write in full; ask for significant digits")
        return least
    lead = size - 1
    if base == 10:
        lead = (lead * _LOG10_2[0] - abs(lead)) // _LOG10_2[1]
        if abs(lead) > limits.DECIMAL_EXPONENT:
            raise LimitError(
                f"the result's decimal exponent is beyond ±{limits.DECIMAL_EXPONENT:,}; "
                "ask for a float"
            )
    return lead + 1 - digits if least is None else max(lead + 1 - digits, least)


@lru_cache(maxsize=64)
def _scale(base: int, exponent: int) -> arb:
    """Exactly base^exponent."""
    return arb((1, exponent)) if base == 2 else arb(_power(base, exponent))


def _in_half_units(ball: arb, base: int, exponent: int) -> arb:
    # An exact scale keeps an exact ball exact where it can be.
    size = abs(exponent)
    scale = _scale(base, size) if base == 2 or size < 10**4 else arb(base) ** size
    return (ball + ball) * scale if exponent < 0 else (ball + ball) / scale


def round_ball(
    ball: arb, format: Format, mode: Mode, side: Callable[[fmpq, int], int] | None = None
) -> Rounded | None:
    """What every point of the ball rounds to, or None. Runs at the current precision.

    Given `side(m, e)`, the sign of one point minus m*base^e, it is what that point rounds to.
    """
    exponent = _exponent(ball, format)
    if exponent is None:
        return (fmpz(0), 0) if ball.is_zero() else None
    halves = _in_half_units(ball, format.base, exponent)
    # Only the centre is made an integer: Arb aborts on the ends of a ball like 1 ± 2^-(10^30).
    floor = halves.mid().floor().unique_fmpz() if halves.rad() < _HALF else None
    if floor is None:
        return None
    if not halves.contains_integer():
        return _round_quarters(2 * floor + 1, exponent, format, mode)
    point = floor if halves.contains(floor) else floor + 1
    on = _round_quarters(2 * point, exponent, format, mode)
    if halves.is_exact():
        return on
    below, above = (_round_quarters(2 * point + step, exponent, format, mode) for step in (-1, 1))
    if below == above:
        return on
    return (on, above, below)[side(fmpq(point, 2), exponent)] if side else None


def _side(term: Term, base: int, mantissa: fmpq, exponent: int) -> int:
    if mantissa == 0:
        return sign(term)
    if term.op == "num" or abs(exponent) <= _LITERAL_EXPONENT:
        return compare(term, number(mantissa * fmpq(base) ** exponent))
    return sign(term - number(mantissa) * number(base) ** exponent)


def round_term(term: Term, format: Format, mode: Mode) -> Rounded:
    """Round a settled term. Raises `UndecidedError` at the precision cap."""
    bits, side = format.bits(), partial(_side, term, format.base)
    if format.digits is None:
        # A fixed number of places takes as many more bits as stand before the point.
        for ball, precision in enclosures(term, 64):
            if ball.rel_one_accuracy_bits() > 1:
                at_precision(precision, _exponent, ball, format)  # refuses what is too large
                bits += max(at_precision(precision, _bits_before_point, ball) or 0, 0)
                break
    for ball, precision in enclosures(term, bits):
        # An exact decision is dear, so it waits for a ball that is narrower than the first.
        decide = side if precision > bits or term.op == "num" else None
        if rounded := at_precision(precision, round_ball, ball, format, mode, decide):
            return rounded
    raise undecided(f"the rounding of {brief(term)}")
