"""Text as tokens that know their place, and errors that point at them. Trusted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Literal, NamedTuple

from exact.base import limits
from exact.base.errors import InputError
from exact.terms.literals import NUMERAL

SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "×": "*", "·": "*", "→": "->"}
SPELLINGS |= {"**": "^", "==": "="}
_TOKEN = re.compile(
    rf"#.*|\n\s*|(?P<number>{NUMERAL.pattern})|(?P<name>[^\W\d]\w*)"
    r"|(?P<latex>\$\$[^$]*\$\$|\$[^$]+\$|\\begin(?P<environment>\{\w+\*?\})(?s:.*?)(?:\\end(?P=environment)|\Z))"
    r'|(?P<text>"[^"\n]*")|(?P<symbol>\*\*|->|[<>!=]=|\S)'
)


class Token(NamedTuple):
    kind: Literal["number", "name", "text", "symbol", "latex", "end"]
    text: str
    line: int
    start: int
    stop: int
    """`line` counts from 1; `start` and `stop` slice that line."""
    shown: str | None = None
    """For a token that was made from LaTeX: how it is displayed, with the spaces around it."""


@dataclass(frozen=True)
class Source:
    """A named piece of text, split into lines."""

    name: str
    lines: tuple[str, ...]

    @classmethod
    def of(cls, text: str, name: str) -> "Source":
        return cls(name, tuple(re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))))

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
        """`message` with its position, then the line with the tokens underlined."""
        line = self.lines[first.line - 1]
        stop = min(last.stop, len(line)) if last.line == first.line else len(line)
        left = max(0, first.start - 100)
        shown = "".join(c if c.isprintable() else " " for c in line[left : first.start + 120])
        marks = " " * (first.start - left) + "^" * min(max(stop - first.start, 1), 120)
        return (
            f"{self.name}:{first.line}:{first.start + 1}: {message}\n"
            f"  {first.line} | {shown}\n  {' ' * len(str(first.line))} | {marks}"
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
