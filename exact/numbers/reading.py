"""Numbers as callers give them, read exactly."""

import numbers
import sys
from decimal import Decimal
from functools import lru_cache
from math import isfinite
from typing import Any

from flint import fmpq, fmpz

from exact import limits
from exact.errors import InputError, LimitError
from exact.numbers.settle import settle
from exact.terms.literals import NUMERAL, read_numeral
from exact.terms.parser import parse_term
from exact.terms.printer import brief
from exact.terms.term import Term, unknowns

Rational = int | float | fmpq
"""An exact number. A float stays a float, so that it can also be read as the decimal it prints."""


class _ShortFloat(float):
    """A float32 or float16, which prints with fewer digits than a float64 of the same value."""

    printed: str

    def __repr__(self) -> str:
        return self.printed


def to_fmpq(x: Rational) -> fmpq:
    return fmpq(*x.as_integer_ratio()) if isinstance(x, float) else fmpq(x)


def read(given: Any, name: str) -> Rational | Term:
    """The exact value of `given`: a rational, or a closed term if it is not plainly rational.

    >>> read("2^-3", "weight"), read("6/pi^2", "weight")
    (1/8, <Term 6/pi^2>)
    """
    try:
        return _read(given)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def _read(given: Any) -> Rational | Term:
    if isinstance(given, str):
        return _read_short_text(given) if len(given) < 100 else _read_text(given)
    if isinstance(given, float) and isfinite(given):
        return float(given)
    if isinstance(given, bool):
        raise InputError(f"needed a number, got {given}")
    if isinstance(given, numbers.Integral | fmpz):
        return int(given)
    if isinstance(given, numbers.Rational | fmpq):
        return _plain(fmpq(int(given.numerator), int(given.denominator)))
    if isinstance(given, Decimal) and given.is_finite():
        return _read_text(str(given))
    if "sympy" in sys.modules and isinstance(given, sys.modules["sympy"].Expr):
        from exact.terms.sympy_bridge import from_sympy

        return _closed(from_sympy(given))
    if hasattr(given, "_mpf_"):
        negative, mantissa, exponent, size = given._mpf_
        if abs(exponent) + size > limits.RATIONAL_BITS:
            raise LimitError(f"a number may have {limits.RATIONAL_BITS:,} bits, exponent included")
        if mantissa or not exponent:  # the infinities and NaN have an exponent but no mantissa
            return _plain((-1) ** negative * int(mantissa) * fmpq(2) ** int(exponent))
    elif isinstance(given, numbers.Real) and given - given == 0:  # NumPy's other floats
        exact = fmpq(*given.as_integer_ratio())  # type: ignore[attr-defined]
        if not isfinite(given) or to_fmpq(float(given)) != exact:
            return _plain(exact)
        short = _ShortFloat(given)
        short.printed = str(given)
        return short
    raise InputError(f"needed a finite real number, got {brief(repr(given))}")


def _plain(rational: fmpq) -> Rational:
    return int(rational.p) if rational.q == 1 else rational


def _closed(term: Term) -> Rational | Term:
    if names := unknowns(term):
        raise InputError(f"needed a number, got the name {brief(names[0])}")
    settled = settle(term)
    return _plain(settled.value) if settled.op == "num" else term


def _read_text(text: str) -> Rational | Term:
    if numeral := NUMERAL.fullmatch(text):
        return _plain(read_numeral(numeral))
    return _closed(parse_term(text))


_read_short_text = lru_cache(maxsize=256)(_read_text)
