"""A place in a LaTeX formula, and the plain tokens that are made from it. Trusted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.text import brief
from exact.latex.items import Formula, Item
from exact.syntax.parser import Parser
from exact.syntax.tokens import Token

LIST, OPEN, OR, AND, STATEMENT, SUM, SIGN, PRODUCT, POWER, ATOM = range(10)


class Piece(NamedTuple):
    """Tokens of the plain language, and how tightly they hold together."""

    tokens: list[Token]
    level: int


class Cursor:
    """Reads the items of one group at a time."""

    def __init__(self, parser: Parser, token: Token) -> None:
        self.parser, self.formula = parser, Formula(parser.source, token)
        self.text, self.depth = token.text, parser.nesting
        self.items: list[Item] = []
        self.place, self.end = 0, Item("end", "", 0, 1)

    def peek(self, ahead: int = 0) -> Item:
        place = self.place + ahead
        return self.items[place] if place < len(self.items) else self.end

    def previous(self) -> Item:
        return self.items[self.place - 1]

    def take(self) -> Item:
        if self.peek() is self.end:
            raise self.unexpected("more")
        self.place += 1
        return self.previous()

    def accept(self, *symbols: str) -> Item | None:
        item = self.peek()
        return self.take() if item.text in symbols and item.kind == "symbol" else None

    def expect(self, symbol: str) -> Item:
        if item := self.accept(symbol):
            return item
        raise self.unexpected(symbol)

    def error(self, item: Item, message: str) -> InputError:
        return self.formula.error(item.start, item.stop, message)

    def unexpected(self, wanted: str) -> InputError:
        item = self.peek()
        found = "nothing" if item is self.end else brief(self.written(item), 40)
        return self.error(item, f"expected {wanted}, found {found}")

    def written(self, first: Item, last: Item | None = None) -> str:
        return " ".join(self.text[first.start : (last or first).stop].split())

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > limits.NESTING:
            fault = f"text may nest {limits.NESTING} levels deep, and a LaTeX bracket is three"
            raise self.formula.error(self.peek().start, self.peek().stop, fault, LimitError)
        yield
        self.depth -= 1

    @contextmanager
    def within(self, items: Sequence[Item], stop: int) -> Iterator[None]:
        """Read `items`, which end before `stop`. All of them must be read: none is dropped."""
        outer = self.items, self.place, self.end
        self.items, self.place, self.end = list(items), 0, Item("end", "", stop - 1, stop)
        with self.deeper():
            yield
        if self.peek() is not self.end:
            raise self.unexpected("an operator or the end")
        self.items, self.place, self.end = outer

    def argument(self) -> Item:
        """What a command applies to: a group in braces, or one symbol as if it were in braces."""
        item = self.peek()
        if item.kind == "group" and item.text == "{":
            return self.take()
        if item.kind in ("group", "end") or item.text in ("-", r"\frac", r"\sqrt"):
            raise self.unexpected("an argument in braces")
        if item.kind == "number" and len(item.text) > 1:
            first, rest = item.text[0], item.text[1:]
            if self.previous().text != r"\frac" or not (len(rest) == 1 and item.text.isdigit()):
                readings = f"{{{item.text}}}", rf"{{{first}}} \cdot {rest}"
                raise self.formula.ambiguous(item.start, item.stop, *readings)
            item = Item("number", first, item.start, item.start + 1)
            self.items[self.place : self.place + 1] = (
                item,
                Item("number", rest, item.stop, item.stop + 1),
            )
        start = self.place
        # As in TeX, `R_\hat j` takes the accent with its letter.
        if self.take().text in (r"\widehat", r"\overline", r"\widetilde", r"\mathcal"):
            self.take()
        return Item(
            "group", "{", item.start, self.previous().stop, items=self.items[start : self.place]
        )

    def emit(self, at: Item, *spellings: str) -> list[Token]:
        """Plain tokens that stand where `at` does, each spelled with the spaces around it."""
        line, start, stop = self.formula.token_at(at.start, at.stop)[2:5]
        return [Token(_kind(x.strip()), x.strip(), line, start, stop, x) for x in spellings]  # type: ignore[arg-type]

    def closing(self, bracket: str = ")") -> list[Token]:
        """A bracket that stands at the end of what was last read."""
        stop = self.previous().stop
        return self.emit(Item("symbol", bracket, stop - 1, stop), bracket)


def at_least(level: int, piece: Piece) -> list[Token]:
    """The tokens, in brackets if they hold together less tightly than `level`."""
    if piece.level >= level:
        return piece.tokens
    first, last = piece.tokens[0], piece.tokens[-1]
    opening, closing = Token("symbol", "(", *first[2:5], "("), Token("symbol", ")", *last[2:5], ")")
    return [opening, *piece.tokens, closing]


def _kind(text: str) -> str:
    return "name" if text.isidentifier() else "number" if text[-1].isdigit() else "symbol"
