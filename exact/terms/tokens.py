"""Text as tokens that know their place, and errors that point at them. Trusted."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from exact.errors import InputError
from exact.terms.literals import NUMERAL

_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "×": "*", "·": "*", "→": "->"}
_SPELLINGS |= {"**": "^", "==": "="}
_TOKEN = re.compile(
    rf"#.*|(?P<number>{NUMERAL.pattern})|(?P<name>[^\W\d]\w*)"
    r'|(?P<text>"[^"]*")|(?P<symbol>\*\*|->|[<>!=]=|\S)'
)


class Token(NamedTuple):
    kind: Literal["number", "name", "text", "symbol", "end"]
    text: str
    line: int
    start: int
    stop: int
    """`line` counts from 1; `start` and `stop` slice that line."""


@dataclass(frozen=True)
class Source:
    """A named piece of text, split into lines."""

    name: str
    lines: tuple[str, ...]

    @classmethod
    def of(cls, text: str, name: str) -> "Source":
        return cls(name, tuple(re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))))

    def tokens(self) -> list[Token]:
        """All tokens, with typographic symbols in their plain spelling, and then one `end`."""
        tokens = [
            Token(match.lastgroup, _SPELLINGS.get(match[0], match[0]), row, *match.span())  # type: ignore[arg-type]
            for row, line in enumerate(self.lines, 1)
            for match in _TOKEN.finditer(line)
            if match.lastgroup
        ]
        row, column = (tokens[-1].line, tokens[-1].stop) if tokens else (1, 0)
        return [*tokens, Token("end", "", row, column, column + 1)]

    def point_at(self, first: Token, last: Token, message: str) -> str:
        """`message` with its position, then the line with the tokens underlined."""
        line = self.lines[first.line - 1]
        stop = last.stop if last.line == first.line else len(line)
        left = max(0, first.start - 100)
        shown = "".join(c if c.isprintable() else " " for c in line[left : first.start + 120])
        marks = " " * (first.start - left) + "^" * min(max(stop - first.start, 1), 120)
        return (
            f"{self.name}:{first.line}:{first.start + 1}: {message}\n"
            f"  {first.line} | {shown}\n  {' ' * len(str(first.line))} | {marks}"
        )


class ParseError(InputError):
    """Text that cannot be read. The message shows where."""
