"""`Value`: a real number that is known exactly and rounded only on request."""

from __future__ import annotations

import math
import numbers
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
)
from functools import lru_cache
from typing import Any

from flint import arb, fmpq, fmpz

from exact.base import limits
from exact.base.errors import (
    AmbiguousFloatError,
    DomainError,
    InputError,
    LimitError,
    UndecidedError,
)
from exact.base.float_mode import require_default_mode
from exact.base.showing import ShownAsLatex
from exact.base.text import brief, quoted
from exact.numbers.balls import Program, Unsettled, at_precision, ball_sign
from exact.numbers.compiled import CompiledProgram
from exact.numbers.jumps import refuse_floats_on_jumps
from exact.numbers.reading import Rational, as_printed, read, to_fmpq
from exact.numbers.rounding import (
    FLOAT32,
    FLOAT64,
    INTEGER,
    Format,
    Mode,
    Rounded,
    check_mode,
    round_ball,
    round_term,
)
from exact.numbers.settle import settle
from exact.numbers.signs import sign
from exact.syntax.sympy_hook import EVALUATORS
from exact.terms.literals import write_rational
from exact.terms.term import Term, apply, number, substitute, variable

_Rounding = Callable[["Value", int, Mode], Decimal]

_X, _Y = variable("x"), variable("y")
_MANY_BITS = 1_500
_NESTED_SIZE = 2_000
_ROUNDINGS = {"nearest": ROUND_HALF_EVEN, "up": ROUND_CEILING, "down": ROUND_FLOOR}
_SPEC = re.compile(r"(?P<layout>(?:.?[<>=^])?[^.]*?)(?:\.(?P<count>\d{1,9}))?(?P<kind>[eEfFgG%]?)")
_LARGEST = {FLOAT64: (2**53 - 1) * 2**971, FLOAT32: (2**24 - 1) * 2**104}


def _binary(op: str, *, flipped: bool = False) -> Callable[[Value, Any], Value]:
    def method(self: Value, other: Any) -> Value:
        operands = (as_value(other), self) if flipped else (self, as_value(other))
        result = compose(apply(op, _X, _Y), dict(zip((_X, _Y), operands, strict=True)))
        if op in "/^":
            settle(result.term)  # raises outside the domain
        return result

    return method


def _comparison(test: Callable[[int, int], bool]) -> Callable[[Value, Any], bool]:
    return lambda self, other: test((self - other).sign(), 0)


class Value(ShownAsLatex):
    """A real number, held as a formula and its exact inputs.

    Every digit that it gives is correctly rounded. Arithmetic and comparisons are exact.

    >>> third = as_value("1/3")
    >>> third.digits(5), third.places(2, round="up"), 3 * third == 1
    (Decimal('0.33333'), Decimal('0.34'), True)
    """

    __slots__ = ("_inputs", "_program")

    def __init__(self, program: Program, inputs: Sequence[Any] = ()) -> None:
        """The term must be defined at `inputs`: rationals, or for a `NestedProgram` values too."""
        self._program, self._inputs = program, inputs

    @property
    def term(self) -> Term:
        """The formula with its inputs filled in."""
        pairs = zip(self._program.inputs, self._inputs, strict=True)
        filled = {name: x.term if isinstance(x, Value) else number(to_fmpq(x)) for name, x in pairs}
        return substitute(self._program.term, filled)

    def nests_as(self, parameter: Term) -> bool:
        """Whether this may stand for a parameter of a `NestedProgram`: it is small and of its sort.

        Larger values are written out by `compose`, which holds them to the limits on terms.
        """
        return parameter.sort in ("real", self._program.term.sort) and self._size() <= _NESTED_SIZE

    def _size(self) -> int:
        """More than the number of nodes in `term`, and at least double at each level of nesting."""
        inner = [x._size() for x in self._inputs if isinstance(x, Value)]
        return (self._program.term.size + 1) * max(inner, default=1)

    def digits(self, count: int, round: Mode = "nearest") -> Decimal:
        """Rounded to `count` significant digits."""
        return self._decimal(Value._digits, _count("digits", count, 1), round)

    def places(self, count: int, round: Mode = "nearest") -> Decimal:
        """Rounded to `count` places after the decimal point."""
        return self._decimal(Value._places, _count("places", count, -limits.DIGITS), round)

    def float64(self, round: Mode = "nearest") -> float:
        """Rounded to a float64 as IEEE 754 would, subnormals and overflow included."""
        check_mode(round)
        return float(self) if round == "nearest" else self._float(FLOAT64, round)

    def float32(self, round: Mode = "nearest") -> float:
        """Rounded once to a float32, which the Python float holds exactly."""
        return self._float(FLOAT32, round)

    def __float__(self) -> float:
        # Arb is quickest within one machine word, which settles most well-conditioned values.
        return (
            at_precision(64, Value._quick_float, self)
            or at_precision(128, Value._quick_float, self)
            or self._float(FLOAT64, "nearest")
        )

    def __int__(self) -> int:
        return math.floor(self) if self.sign() >= 0 else math.ceil(self)

    def __floor__(self) -> int:
        self.off_jumps("floor")
        return int(self._round(INTEGER, "down")[0])

    def __ceil__(self) -> int:
        self.off_jumps("ceil")
        return int(self._round(INTEGER, "up")[0])

    def __round__(self, places: int | None = None) -> int | Decimal:
        return int(fmpz(f"{self.places(0):f}")) if places is None else self.places(places)

    def __format__(self, spec: str) -> str:
        """Rounded once, to nearest. `Decimal` then has only to lay out those digits."""
        parts = _SPEC.fullmatch(spec)
        try:
            if not parts:
                raise ValueError
            layout, kind = parts["layout"], parts["kind"]
            if not (kind or parts["count"]):
                return format(repr(self), spec)
            count = int(parts["count"] or 6)
            format(Decimal(1), layout + kind)
        except ValueError:
            raise InputError(f"a format is such as .4f, .3e or .6g, not {quoted(spec)}") from None
        if kind in ("f", "F", "%"):
            digits = self.places(count + 2 * (kind == "%"))
        elif kind in ("e", "E"):
            digits = self.digits(count + 1) or Decimal(f"0E-{count}")
        else:
            digits, kind = self.digits(count := max(count, 1)) or Decimal(0), kind or "g"
        return format(digits, f"{layout}.{count}{kind}")

    def to_mpmath(self, digits: int, round: Mode = "nearest") -> Any:
        """An `mpf`, correctly rounded to the bits that mpmath uses for `digits` digits."""
        from mpmath import libmp, mp

        bits = libmp.dps_to_prec(_count("digits", digits, 1))
        mantissa, exponent = self._round(Format(2, bits, None), round)
        return mp.make_mpf(libmp.from_man_exp(int(mantissa), exponent))

    def to_sympy(self) -> Any:
        """The exact SymPy expression."""
        from exact.syntax.sympy_bridge import to_sympy

        return to_sympy(settle(self.term), evaluate=True)

    _sympy_ = to_sympy  # or SymPy would take a value for the float nearest to it

    def to_latex(self) -> str:
        """The exact expression as LaTeX for math mode."""
        from exact.terms.latex import to_latex

        return to_latex(self.term)

    def sign(self) -> int:
        """-1, 0 or 1, decided exactly."""
        quick = self.quick_sign()
        return sign(settle(self.term)) if quick is None else quick

    def quick_sign(self) -> int | None:
        """The sign if one ball shows it, which also shows that the formula is defined."""
        return ball_sign(self.ball(80))

    def ball(self, bits: int) -> arb | None:
        """An Arb ball that contains the value, or None if this precision gives none."""
        if type(bits) is not int or bits < 2:
            bits = _count("bits", bits, 2)
        program = self._program
        at: Callable[[Any], arb] = program.at
        if bits > _MANY_BITS and isinstance(program, CompiledProgram):
            at = program.at_many_bits
        try:
            return at_precision(bits, at, self._inputs)
        except Unsettled:
            return None

    __add__, __radd__ = _binary("+"), _binary("+", flipped=True)
    __sub__, __rsub__ = _binary("-"), _binary("-", flipped=True)
    __mul__, __rmul__ = _binary("*"), _binary("*", flipped=True)
    __truediv__, __rtruediv__ = _binary("/"), _binary("/", flipped=True)
    __pow__, __rpow__ = _binary("^"), _binary("^", flipped=True)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __neg__(self) -> Value:
        return compose(-_X, {_X: self})

    def __abs__(self) -> Value:
        return compose(apply("abs", _X), {_X: self})

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __eq__(self, other: object) -> bool:
        try:
            other = as_value(other)
        except InputError:
            return NotImplemented
        return (self - other).sign() == 0

    def __repr__(self) -> str:
        try:
            digits = self._digits(17, "nearest")
        except (UndecidedError, LimitError):
            return f"<Value {brief(self.term)}>"
        return f"<Value {trimmed(digits)}>" if self.is_exactly(digits) else f"<Value ~ {digits:g}>"

    def is_exactly(self, digits: Decimal) -> bool:
        """Whether it is known to equal these digits. If not, "approximately" is still true."""
        try:
            return abs(digits.adjusted()) <= 1_000 and self == digits
        except (UndecidedError, InputError):
            return False

    def off_jumps(self, outer: str | None = None) -> None:
        """Refuse floats that sit on a jump of the formula, or of an `outer` floor or ceil of it."""
        if outer and self._program.term.sort == "int":
            return  # rounding leaves it as it is
        if any(isinstance(x, float | Value) for x in self._inputs):
            flat = compose(apply(outer, _X) if outer else _X, {_X: self})
            floats = dict(zip(flat._program.inputs, flat._inputs, strict=True))
            refuse_floats_on_jumps(flat._program.term, floats)

    def _quick_float(self) -> float | None:
        try:
            ball = self._program.at(self._inputs)
        except Unsettled:
            return None
        # Arb converts each end to the nearest double, and does so in one step in the normal range.
        low = float(ball.lower())
        return low if low == float(ball.upper()) and 1e-300 < abs(low) < 1e300 else None

    def _round(self, format: Format, mode: Mode) -> Rounded:
        check_mode(mode)
        rounded = at_precision(format.bits(), self._quick_round, format, mode)
        return rounded or round_term(settle(self.term), format, mode)

    def _quick_round(self, format: Format, mode: Mode) -> Rounded | None:
        try:
            return round_ball(self._program.at(self._inputs), format, mode)
        except Unsettled:
            return None

    def _float(self, format: Format, mode: Mode) -> float:
        require_default_mode()
        mantissa, exponent = self._round(format, mode)
        if mantissa == 0:
            return -0.0 if self.sign() < 0 else 0.0
        largest = _LARGEST[format]
        if exponent + mantissa.bit_length() <= largest.bit_length():
            return math.ldexp(int(mantissa), exponent)
        inwards = mode == ("down" if mantissa > 0 else "up")
        return (float(largest) if inwards else math.inf) * (1 if mantissa > 0 else -1)

    def _digits(self, count: int, mode: Mode) -> Decimal:
        check_mode(mode)
        format, bits, context = _significant(count, mode)
        if (ball := self.ball(bits)) is not None:
            # The ball lies in (mid ± rad)*10^exponent, and mid or rad has more than `count` digits.
            mid, rad, exponent = ball.mid_rad_10exp(count)
            if mid and abs(scale := int(exponent)) < 10**8:
                # Each end is rounded once, and what lies between two that round alike does too.
                centre, reach = Decimal(mid.str()), int(rad)
                if (low := context.subtract(centre, reach)) == context.add(centre, reach):
                    return context.scaleb(low, scale)
        return _to_decimal(self._round(format, mode))

    def _places(self, count: int, mode: Mode) -> Decimal:
        return _to_decimal(self._round(Format(10, None, -count), mode))

    def _decimal(self, rounding: _Rounding, count: int, mode: Mode) -> Decimal:
        rounded = rounding(self, count, mode)
        for x in self._inputs:
            if type(x) is not int and type(x) is not fmpq:
                self._refuse_if_spelling_matters(rounded, rounding, count, mode)
                break
        return rounded

    def _as_printed(self, floats: list[float]) -> Value:
        """This with each float read as the decimal it prints as. Notes those that it changes."""
        printed = []
        for x in self._inputs:
            printed.append(x._as_printed(floats) if isinstance(x, Value) else as_printed(x))
            if isinstance(x, float) and printed[-1] is not x:
                floats.append(x)
        return Value(self._program, printed)

    def _refuse_if_spelling_matters(
        self, rounded: Decimal, rounding: _Rounding, count: int, mode: Mode
    ) -> None:
        floats: list[float] = []
        printed = self._as_printed(floats)
        try:
            if not floats or rounding(printed, count, mode) == rounded:
                return
        except DomainError:
            pass
        spellings = "; ".join(f'"{x!r}" or "{float(x).hex()}"' for x in floats[:4])
        raise AmbiguousFloatError(
            "these digits depend on whether a float means the decimal it prints as or its binary "
            f"value. Pass the one you mean as a string: {spellings}"
        )


class NestedProgram(Program):
    """A program whose inputs may be values, so that no term is built until one is needed."""

    def at(self, inputs: Sequence[Any]) -> arb:
        return super().at(operands(inputs))

    def __reduce__(self) -> tuple[type[Program], tuple[Term, tuple[Term, ...]]]:
        return NestedProgram, (self.term, self.inputs)


def operands(inputs: Sequence[Any]) -> list[Any]:
    """The inputs with a ball for each value, at the current precision. May raise `Unsettled`."""
    return [x._program.at(x._inputs) if isinstance(x, Value) else x for x in inputs]


def _count(name: str, count: Any, least: int) -> int:
    if type(count) is not int:
        if isinstance(count, bool) or not isinstance(count, numbers.Integral):
            raise InputError(f"{name} is a whole number, not {quoted(count)}")
        count = int(count)
    if not least <= count <= limits.DIGITS:
        kind = LimitError if abs(count) > limits.DIGITS else InputError
        raise kind(f"{name} goes from {least:,} to {limits.DIGITS:,}, not {brief(count)}")
    return int(count)


def _to_decimal(rounded: Rounded) -> Decimal:
    return Decimal(f"{rounded[0]}E{rounded[1]}")


@lru_cache(maxsize=64)
def _significant(count: int, mode: Mode) -> tuple[Format, int, Context]:
    """The format, its precision, and a context that owes nothing to the user's defaults."""
    format = Format(10, count, None)
    context = Context(count, _ROUNDINGS[mode], MIN_EMIN, MAX_EMAX, clamp=0, traps=[])
    return format, format.bits(), context


def as_number(given: Any, name: str) -> Rational | Value:
    """Any number that `read` accepts, or a value: as a rational if it is plainly one."""
    exact = given if isinstance(given, Value) else read(given, name)
    return Value(Program(exact)) if isinstance(exact, Term) else exact


def as_value(given: Any, name: str = "operand") -> Value:
    """Any number that `read` accepts, as a value."""
    exact = as_number(given, name)
    return exact if isinstance(exact, Value) else Value(_IDENTITY, [exact])


def compose(term: Term, arguments: Mapping[Term, Rational | Value]) -> Value:
    """The value of `term` at `arguments`, where the caller knows it to be defined.

    Floats stay inputs of the result, so that it still knows both of their readings.
    """
    floats: dict[Term, Rational] = {}

    def leaf(x: Rational | Value) -> Term:
        if isinstance(x, Value):
            pairs = zip(x._program.inputs, x._inputs, strict=True)
            return substitute(x._program.term, {name: leaf(y) for name, y in pairs})
        if as_printed(x) is x:
            return number(to_fmpq(x))
        name = variable(f"{x!r} {float(x).hex()}", "int" if to_fmpq(x).q == 1 else "real")
        floats[name] = x
        return name

    filled = substitute(term, {name: leaf(x) for name, x in arguments.items()})
    return Value(Program(filled, list(floats)), list(floats.values()))


def trimmed(number: Decimal) -> str:
    """Without trailing zeros.

    >>> trimmed(Decimal("0.2500")), trimmed(Decimal("100")), trimmed(Decimal("1.00E-9"))
    ('0.25', '100', '1e-9')
    """
    mantissa, e, exponent = f"{number:g}".partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def describe(x: Rational | Value) -> str:
    """A number as a message shows it."""
    if isinstance(x, float):
        return repr(x)
    return brief(x.term if isinstance(x, Value) else write_rational(fmpq(x)))


_IDENTITY = Program(_X, [_X])
EVALUATORS["mpf"] = lambda expression, bits: as_value(expression).to_mpmath(bits // 3 + 1)
