"""Numbers as spreadsheets show them, rewritten as the library reads them. Text stays text."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from flint import fmpq
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.text import brief
from exact.numbers.reading import read
from exact.syntax.tokens import ParseError

_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+(?:[eE][-+]?\d+)?")
_PLAIN = re.compile(r"-?(?:0\.[0-9]{1,99}|[0-9]{1,99}(?:\.(?![0-9]{3}$)[0-9]{1,99})?)")
_WHOLE = re.compile(r"(-?\d+)(?:[.,]0*)?")
_SCIENTIFIC = re.compile(r"-?[0-9](?:\.[0-9]{1,30})?[eE]\+0[0-9]")
_FRACTION = re.compile(r"-?(?:\d*[.,/]0*[1-9]\d*|[\d.,]+(?:\s*%|[eE][-+]\d+))")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'\u2019_\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_NUMERIC = re.compile(r"0[xX]\S+|(?:[-+\d\s.,'_%/^*()eE]|pi|sqrt|log|exp)+")
# Each of these is also arithmetic, with a value that its writer did not mean.
_DATE_OR_RANGE = re.compile(r"\d+([-/])\d+\1\d+|[\d.]+\s*(?:\+\s*)?-\s*[\d.]+")
_SPOILT = re.compile(
    r"#[A-Z][A-Z/0]+[!?]?|=.+|[-+]?(?i:inf|infinity)|\[\.\.\.\]|[\w.]++\(\d.*"
    r"|\W*+\d++(?:[.,]\d*+(?:\W.*)?|\W*)"
)
_MISSING = {"", "-", "--", "?", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"}
PERCENT_OF_100 = "a percentage is read as a share of 1, so leave out loss_range=100"
TRUTHS = {"true": "1", "false": "0"}
ABSENT = frozenset({"", "nan", "NaN", "NA", "<NA>", "NaT", "#N/A"})
"""How a missing id, name or class is written. `None` and `-` may be real ones."""


def _bare(text: str) -> str:
    return text.removesuffix("%").rstrip()


def is_numeric(text: str) -> bool:
    """Whether `text` is made of digits and the signs and functions that go with them."""
    return bool(re.search(r"\d", text) and _NUMERIC.fullmatch(text))


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


def is_fraction(text: str) -> bool:
    """Whether `text` is a number that is not written as a whole one."""
    return bool(_FRACTION.fullmatch(text))


def category(text: str) -> str | None:
    """Return the class that a label or a prediction stands for, or None if it is a fraction.

    >>> [*map(category, ["1.0", "True", "cat", "0.93", "1.20e+01"])]
    ['1', '1', 'cat', None, '12']
    """
    if whole := _WHOLE.fullmatch(text):
        return unicodedata.normalize("NFKC", whole[1])
    if _SCIENTIFIC.fullmatch(text) and (number := Decimal(text)) == int(number):
        return str(int(number))  # as `numpy.savetxt` writes a class
    return None if is_fraction(text) else TRUTHS.get(text.casefold(), text)


def cells_of(column: NDArray[Any]) -> list[Any]:
    """Return the elements of an array as text or machine numbers, with "" for a missing one."""
    cells = column.tolist()  # which gives None for what is masked
    if {*map(type, cells)} <= {int, bool, str}:
        return list(cells)
    return [*map(_cell, cells)]


def _cell(element: Any) -> Any:
    if element is None or str(element) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(element, bytes):
        return element.decode()
    return element if isinstance(element, int | float) else str(element)


def is_spoilt(text: str) -> bool:
    """Whether a cell that is no value was meant as one, like `#DIV/0!` or `tensor(0.5)`."""
    return bool(_SPOILT.fullmatch(text))


def is_value(text: str, *, or_missing: bool = False) -> bool:
    """Whether a cell belongs in the body of a table: a number, true or false."""
    word = text.casefold()
    if word in TRUTHS or (or_missing and word in _MISSING):
        return True
    return not text[:1].isalpha() and is_numeric(text)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one decimal mark that these cells show beyond doubt, if there is one."""
    plain = (text for text in map(_bare, cells) if not _EITHER.fullmatch(text))
    marks = {match[1] for match in map(_DECIMAL.fullmatch, plain) if match}
    return marks.pop() if len(marks) == 1 else None


def standard(text: str, mark: str | None, *, whole: bool) -> str:
    """`text` without percent sign, thousands separators or decimal comma.

    >>> standard("12,5 %", None, whole=False), standard("1.000", ",", whole=True)
    ('12.5/100', '1000')
    """
    bare = _bare(text)
    if _DATE_OR_RANGE.fullmatch(bare):
        raise InputError(f"{brief(text)} looks like a date or a range; write one number")
    if either := _EITHER.fullmatch(bare):
        # A count with three decimals is unlikely even where that is the decimal mark.
        if (whole and mark in (None, either[1])) or (mark is None and either[1] == ","):
            thousands, decimal = bare.replace(either[1], ""), bare.replace(",", ".")
            decimal = decimal.rstrip("0").rstrip(".")
            decimal += "0" * bool(_EITHER.fullmatch(decimal))
            raise InputError(f"{text} may mean {thousands} or {decimal}; write it as one of these")
        if either[1] != (mark or "."):
            bare = bare.replace(either[1], "")
    elif grouped := _GROUPED.fullmatch(bare):
        bare = bare.replace(grouped[1], "")
    if _DECIMAL.fullmatch(bare):
        bare = bare.replace(",", ".")
    return f"{bare}/100" if text.endswith("%") else bare


def all_plain(cells: list[str]) -> bool:
    """Whether each cell is like 12, 0.25 or -1.5, which reads alike under any decimal mark."""
    return all(map(_PLAIN.fullmatch, cells))


def plain_number(text: str) -> fmpq:
    whole, _, decimals = text.partition(".")
    return fmpq(int(whole + decimals), 10 ** len(decimals))


def standard_cells(cells: list[str], mark: str | None, *, whole: bool) -> list[str]:
    """Apply `standard_cell` once to each distinct cell. An error has the position of its cell."""
    found = {}
    for cell in dict.fromkeys(cells):
        try:
            found[cell] = standard_cell(cell, mark, whole=whole)
        except InputError as error:
            error.position = (cells.index(cell),)
            raise
    return [*map(found.__getitem__, cells)]


def standard_cell(text: str, mark: str | None, *, whole: bool) -> str:
    """As `standard`, but refuses prose, and the ways in which tables mark a missing value."""
    if _PLAIN.fullmatch(text):
        return text
    if is_missing(text):
        raise InputError(f"the value is missing{text and f' ({text})'}")
    number = standard(text, mark, whole=whole)
    try:
        read(number, "cell")
    except ParseError:
        raise InputError(f"needed a number, found {brief(text)}") from None
    except InputError:
        pass  # whoever uses the number says what it needs
    return number
