"""Text as tokens that know their place, and errors that point at them. Trusted."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Literal, NamedTuple

from exact.base import limits
from exact.base.errors import InputError
from exact.base.text import printable
from exact.terms.literals import NUMERAL

SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "×": "*", "·": "*", "→": "->"}
SPELLINGS |= {"**": "^", "==": "="}
_TOKEN = re.compile(
    rf"#.*|\n\s*|(?P<number>{NUMERAL.pattern})|(?P<name>[^\W\d]\w*)"
    r'|(?P<text>"[^"\n]*")|(?P<symbol>\*\*|->|[<>!=]=|\S)'
)
_LATEX = re.compile(r'^(?:[^#"$\\]|"[^"]*")*+[$\\]')

Position = tuple[int, int]
"""A line, counted from 1, and an offset into it."""


class Token(NamedTuple):
    kind: Literal["number", "name", "text", "symbol", "end"]
    text: str
    line: int
    start: int
    stop: int
    """`line` counts from 1; `start` and `stop` slice that line."""

    @property
    def ends_a_term(self) -> bool:
        return self.kind in ("name", "number") or self.text in (")", "]")


class Segment(NamedTuple):
    """One entry of a source map: the token `at` this position was made from `start` to `stop`."""

    at: Position
    start: Position
    stop: Position


@dataclass(frozen=True)
class Source:
    """A named piece of plain text, split into lines."""

    name: str
    lines: tuple[str, ...]
    written: "Source | None" = None
    """What the user wrote, if this text is its translation. Errors point into that."""
    origins: tuple[Segment, ...] = ()

    @classmethod
    def of(cls, text: str, name: str) -> "Source":
        return cls(name, tuple(re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))))

    def has_latex(self) -> bool:
        """Whether the text must be translated before it is parsed."""
        return any(map(_LATEX.match, self.lines))

    def tokens(self) -> Iterator[Token]:
        """The tokens, with typographic symbols in their plain spelling, and then `end` for ever.

        They are made on demand, so that a fault is found without a pass over all that follows.
        """
        row, margin, end = 1, 0, (1, 0)
        for match in _TOKEN.finditer("\n".join(self.lines)):
            kind, text = match.lastgroup, match[0]
            if kind:
                start, stop = match.span()
                yield Token(kind, SPELLINGS.get(text, text), row, start - margin, stop - margin)  # type: ignore[arg-type]
            if "\n" in text:
                row, margin = row + text.count("\n"), match.start() + text.rindex("\n") + 1
            if kind:
                end = row, stop - margin
        yield from repeat(Token("end", "", *end, end[1] + 1))

    def point_at(self, first: Token, last: Token, message: str) -> str:
        """`message` with its position, then the line as it was written, with the tokens marked."""
        return (self.written or self).underline(*self.extent(first, last), message)

    def extent(self, first: Token, last: Token) -> tuple[Position, Position]:
        """Where the tokens start and stop in what the user wrote."""
        start, stop = (first.line, first.start), (last.line, last.stop)
        if not self.origins:
            return start, stop
        low, high = (bisect_left(self.origins, x, key=lambda y: y.at) for x in (start, stop))
        if not (parts := self.origins[low:high]):
            line, end = self.origins[max(low - 1, 0)].stop
            return (line, end), (line, end + 1)
        return min(part.start for part in parts), max(part.stop for part in parts)

    def underline(self, start: Position, stop: Position, message: str) -> str:
        (number, column), line = start, self.lines[start[0] - 1]
        end = min(stop[1], len(line)) if stop[0] == number else len(line)
        left = max(0, column - 100)
        shown = printable(line[left : column + 120])
        marks = " " * (column - left) + "^" * min(max(end - column, 1), 120)
        return (
            f"{self.name}:{number}:{column + 1}: {message}\n"
            f"  {number} | {shown}\n  {' ' * len(str(number))} | {marks}"
        )


class ParseError(InputError):
    """Text that cannot be read. The message shows where."""


class Problems:
    """The errors of one text, gathered so that the user sees them all at once."""

    def __init__(self) -> None:
        self._errors: list[tuple[int, InputError]] = []

    def add(self, line: int, error: InputError) -> None:
        self._errors.append((line, error))

    def __len__(self) -> int:
        return len(self._errors)

    def raise_any(self) -> None:
        """Raise one error that holds the first few of them, in the order of their lines."""
        errors = [error for _, error in sorted(self._errors, key=lambda pair: pair[0])]
        if len(errors) == 1:
            raise errors[0]
        if errors:
            raise type(errors[0])("\n".join(map(str, errors[: limits.PROBLEMS])))
