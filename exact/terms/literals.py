"""Exact numerals in both directions, free of Python's limit on integer digits. Trusted."""

import re

from flint import fmpq, fmpz

from exact.base import limits
from exact.base.errors import LimitError

NUMERAL = re.compile(
    r"0[xX](?=\.?[0-9a-fA-F])([0-9a-fA-F]*)\.?([0-9a-fA-F]*)(?:[pP]([-+]?[0-9]+))?"
    r"|(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eE]([-+]?[0-9]+))?"
)
"""An unsigned decimal or hexadecimal numeral."""


def read_numeral(match: re.Match[str]) -> fmpq:
    """The exact value of a match of `NUMERAL`."""
    if match[1] is not None:
        digits, base, exponent = fmpz(int(match[1] + match[2], 16)), 2, match[3]
        places = 4 * len(match[2])
    else:
        digits, base, exponent = fmpz(match[4] + match[5]), 10, match[6]
        places = len(match[5])
    scale = fmpz((exponent or "0").lstrip("+")) - places
    return scaled_number(digits, base, scale)


def scaled_number(digits: int | fmpz, base: int, exponent: int | fmpz) -> fmpq:
    """`digits*base^exponent` for base 2 or 10, refused unread if it is past the limit."""
    check_bits(digits.bit_length() + abs(int(exponent)) * (base - 1).bit_length())
    return digits * fmpq(base) ** int(exponent)


def check_bits(bits: int) -> None:
    if bits > limits.RATIONAL_BITS:
        raise LimitError(f"a number may have {limits.RATIONAL_BITS:,} bits, exponent included")


def write_rational(value: fmpq) -> str:
    """The exact value as an integer, a decimal or a fraction, whichever reads best."""
    if value < 0:
        return "-" + write_rational(-value)
    fraction = str(value)
    if value.q == 1:
        stem = fraction.rstrip("0")
        return f"{stem}e{len(fraction) - len(stem)}" if len(fraction) - len(stem) > 9 else fraction
    places = value.q.bit_length()
    scaled = value * fmpz(10) ** places
    if scaled.q != 1:
        return fraction
    padded = str(scaled)
    digits = padded.rstrip("0")
    places -= len(padded) - len(digits)
    if places - len(digits) > 5:
        decimal = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{len(digits) - 1 - places}"
    else:
        digits = digits.rjust(places + 1, "0")
        decimal = f"{digits[:-places]}.{digits[-places:]}"
    return decimal if len(decimal) <= len(fraction) + 3 else fraction
