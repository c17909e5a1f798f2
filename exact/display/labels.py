"""Names and numbers as a person sees them, in a terminal, on a page or in a picture."""

import re

from exact.base.errors import LimitError, UndecidedError
from exact.numbers.rounding import Mode
from exact.numbers.value import Value, trimmed

DIGITS = 6
NO_DIGITS = "undecided"
"""What is shown for a number that cannot be rounded within the limits."""

# Control characters, line separators, marks that reorder text, and halves of a character.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    r"""`text` on one line, with an escape such as `\x1b` for whatever a terminal would obey."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def scaled(name: object, scale: object) -> str:
    """A candidate, with its scale unless it is a scale by itself."""
    return str(name) if scale == name else f"{name} ({scale})"


def rounded(value: Value, mode: Mode = "up", digits: int = DIGITS) -> str:
    """Correctly rounded. As in `repr`, a float among the inputs stands for its binary value.

    Trailing zeros are dropped only where they are not digits of a longer number.
    """
    try:
        number = value._digits(digits, mode)
    except (UndecidedError, LimitError):
        return NO_DIGITS
    short, full = trimmed(number), f"{number:g}"
    return short if short == full or value._as_printed([]).is_exactly(number) else full


def event_status(holds: bool | None) -> str:
    """Of a selection's simultaneous event."""
    if holds is None:
        return "not known, since a size exceeds 1; no row contradicts it"
    return "holds" if holds else "fails, so the bounds need not hold"
