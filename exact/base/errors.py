"""The errors that `exact` raises on purpose."""

import difflib
from collections.abc import Iterable
from functools import cached_property


class ExactError(Exception):
    """The base of every error below. Its message is rendered from these fields."""

    argument = ""
    """The argument that could not be read, if the fault lies there."""
    parameters: tuple[str, ...] = ()
    """The parameters whose values break a rule of the domain."""
    position: tuple[int, ...] = ()
    """The element at fault, in a call on arrays."""

    @cached_property
    def reason(self) -> str:
        """What is wrong, for a caller that says where in its own words."""
        return super().__str__()

    def __str__(self) -> str:
        first, newline, rest = self.reason.partition("\n")
        if self.position:
            first += f" (at index {self.position if self.position[1:] else self.position[0]})"
        return (f"{self.argument}: " if self.argument else "") + first + newline + rest


class InputError(ExactError, ValueError):
    """The input cannot be used. The message says what was needed and what was found."""


class DomainError(InputError):
    """A value lies outside the domain of a formula."""


class AmbiguousFloatError(InputError):
    """The result depends on whether a float means its binary value or what it was rounded from."""


class LimitError(InputError):
    """The input is past a stated limit of size or nesting."""


class UndecidedError(ExactError, ArithmeticError):
    """A comparison or a rounding is still open at the precision cap."""


class FloatModeError(ExactError, ArithmeticError):
    """The processor does not follow IEEE 754's defaults, so no float can be certified."""


def suggestion(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """Return "; did you mean ...?" if `name` looks like a mistyped one of `known`.

    If not, return "", or the list of them all after the words `otherwise`.
    """
    known = list(known)
    if close := difflib.get_close_matches(name, known, n=1):
        return f"; did you mean {close[0]}?"
    return f"; {otherwise} {', '.join(known)}" if otherwise else ""
