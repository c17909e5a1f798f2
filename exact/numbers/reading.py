"""Numbers as callers give them, read exactly."""

import numbers
import re
import sys
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from math import isfinite
from typing import Any

from flint import fmpq, fmpz

from exact.base import limits
from exact.base.errors import InputError
from exact.base.float_mode import require_default_mode
from exact.base.text import brief, quoted
from exact.numbers.settle import settle
from exact.syntax.parser import parse_term
from exact.syntax.tokens import Source
from exact.terms.literals import NUMERAL, check_bits, read_numeral, scaled_number
from exact.terms.term import Term, unknowns

Rational = int | float | fmpq
"""An exact number. A float stays a float, so that it can also be read as the decimal it prints."""

_SPACINGS = {2: 2.0**-10, 4: 2.0**-23}
"""The gap between 1 and the next float, by the bytes of its format."""

_THOUSANDS = re.compile(r"\s*\+?([1-9]\d{0,2})\.(\d{3})\s*")
_COUNTS = ("n", "size", "errors")
_OFTEN_COUNTS = ("k", "m", "N", "M")


class _ShortFloat(float):
    """A float32 or float16, which prints with fewer digits than a float64 of the same value."""

    printed: str
    spacing: float

    def __repr__(self) -> str:
        return self.printed


def to_fmpq(x: Rational) -> fmpq:
    return fmpq(*x.as_integer_ratio()) if isinstance(x, float) else fmpq(x)


def read(given: Any, name: str) -> Rational | Term:
    """The exact value of `given`: a rational, or a closed term if it is not plainly rational.

    >>> read("2^-3", "weight"), read("6/pi^2", "weight")
    (1/8, <Term 6/pi^2>)
    """
    require_default_mode()
    try:
        if isinstance(given, str):
            _refuse_thousands_mark(given, name)
        return _read(given)
    except InputError as error:
        error.argument = name
        raise


def _refuse_thousands_mark(text: str, name: str) -> None:
    """Nobody writes a count with three decimals, but half the world writes ten thousand 10.000."""
    marked = (name in _COUNTS or name in _OFTEN_COUNTS) and _THOUSANDS.fullmatch(text)
    if marked and (name in _COUNTS or marked[2] == "000"):
        whole, part = marked.groups()
        decimal = whole if part == "000" else f"{whole}.{part}0"
        raise InputError(f"{whole}.{part} may mean {whole}{part} or {decimal}; write one of these")


def _read(given: Any) -> Rational | Term:
    if isinstance(given, str):
        return _read_short_text(given) if len(given) < 100 else _read_text(given)
    if isinstance(given, float) and isfinite(given):
        return float(given)
    if isinstance(given, bool):
        raise InputError(f"needed a number, got {given}")
    if isinstance(given, int | fmpz | fmpq):
        return _plain(fmpq(given))
    if isinstance(given, numbers.Rational):
        return _plain(fmpq(int(given.numerator), int(given.denominator)))
    if isinstance(given, Decimal) and given.is_finite():
        return _read_text(str(given))
    if "sympy" in sys.modules and isinstance(given, sys.modules["sympy"].Expr):
        from exact.syntax.sympy_bridge import from_sympy

        return _closed(from_sympy(given))
    if hasattr(given, "_mpf_") and hasattr(given, "context"):
        if callable(given):  # mpmath.pi has no value of its own, only one for each precision
            raise InputError(f'{quoted(given)} is not exact; pass text such as "pi" or "exp(1)"')
        negative, mantissa, exponent, _ = given._mpf_
        if mantissa or not exponent:  # the infinities and NaN have an exponent but no mantissa
            return _plain(scaled_number((-1) ** negative * int(mantissa), 2, int(exponent)))
    elif isinstance(given, numbers.Real):
        with suppress(AttributeError, OverflowError, ValueError):
            return _other_float(given)
    hint = "; for an array use the quantity's float64 method" if getattr(given, "ndim", 0) else ""
    raise InputError(f"needed a finite real number, got {quoted(given)}{hint}")


def _other_float(given: Any) -> Rational:
    exact = fmpq(*map(int, given.as_integer_ratio()))
    if not isfinite(given) or to_fmpq(float(given)) != exact:
        return _plain(exact)
    short = _ShortFloat(given)
    short.printed = str(given)
    short.spacing = _SPACINGS.get(getattr(given, "itemsize", 8), sys.float_info.epsilon)
    return short


def spacing(x: object) -> float:
    """The relative gap between floats of the format that `x` was given in, at most."""
    return x.spacing if isinstance(x, _ShortFloat) else sys.float_info.epsilon


def as_printed(x: Rational) -> Rational:
    """The decimal that a float prints as; `x` itself if that is the same number."""
    if isinstance(x, float):
        ratio = Decimal(repr(x)).as_integer_ratio()
        return x if ratio == x.as_integer_ratio() else fmpq(*ratio)
    return x


def _plain(rational: fmpq) -> Rational:
    check_bits(rational.height_bits())
    return int(rational.p) if rational.q == 1 else rational


def _closed(term: Term) -> Rational | Term:
    if names := unknowns(term):
        raise InputError(f"needed a number, got the name {brief(names[0])}")
    settled = settle(term)
    plain = settled.op == "num" and settled.value.height_bits() <= limits.RATIONAL_BITS
    return _plain(settled.value) if plain else term


def plain_formula(text: str, name: str) -> Source:
    """A formula or a domain whose names are all numbers, with its LaTeX translated."""
    source = Source.of(text, name)
    if not source.has_latex():
        return source
    from exact.latex.inline import to_plain
    from exact.latex.names import Names

    return to_plain(source, Names(declared=False, numbers=True))


def _read_text(text: str) -> Rational | Term:
    if numeral := NUMERAL.fullmatch(text.removeprefix("-")):
        size = read_numeral(numeral)
        return _plain(-size if text.startswith("-") else size)
    return _closed(parse_term(plain_formula(text, "formula")))


_read_short_text = lru_cache(maxsize=256)(_read_text)
