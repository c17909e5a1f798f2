"""A place in a LaTeX formula, and the reading of the smallest parts: arguments and symbols."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from exact.base import limits
from exact.base.text import brief
from exact.latex.items import Item, LatexError, ambiguous
from exact.latex.names import Lettering, Names
from exact.latex.tree import Tree, free_names
from exact.latex.vocabulary import MARKS, SUFFIXES
from exact.terms.typography import GREEK

_COMMANDS = frozenset((*GREEK.values(), *"sqrt log exp min max ln sin cos tan sum inf sup".split()))  # noqa: SIM905
_WORDS = _COMMANDS | {"abs", "ceil", "floor"}


class Cursor:
    """Reads the items of one group at a time."""

    def __init__(self, text: str, names: Names) -> None:
        self.text, self.names, self.depth = text, names, 0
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
        return self.take() if item.text in symbols and item.kind in ("symbol", "prose") else None

    def expect(self, symbol: str) -> Item:
        if item := self.accept(symbol):
            return item
        raise self.unexpected(symbol)

    def unexpected(self, wanted: str) -> LatexError:
        item = self.peek()
        found = "nothing" if item is self.end else brief(self.written(item), 40)
        return item.error(f"expected {wanted}, found {found}")

    def ambiguous(self, start: int, *readings: str) -> LatexError:
        """Refuse what has been read since `start`."""
        return ambiguous(self.text, start, self.previous().stop, *readings)

    def written(self, first: Item, last: Item | None = None) -> str:
        return " ".join(self.text[first.start : (last or first).stop].split())

    def since(self, first: Item | Tree, op: str, text: str, *args: Tree) -> Tree:
        """A node for what has been read from `first` on."""
        return Tree(op, text, args, first.start, self.previous().stop)

    def new_variable(self, at: Item | Tree, *terms: Tree) -> Tree:
        """A name to bind around these terms, which is none of their own."""
        bound, outer = self.names.bound, len(self.names.bound)
        bound += (name for term in terms for name in free_names(term))
        name = self.names.fresh()
        del bound[outer:]
        return Tree("name", name, (), at.start, at.stop)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.depth += 1
        try:
            if self.depth > limits.NESTING:
                fault = f"text may nest {limits.NESTING} levels deep, and a LaTeX bracket is three"
                raise LatexError(fault, self.peek().start, self.peek().stop, past_limit=True)
            yield
        finally:
            self.depth -= 1

    @contextmanager
    def within(self, items: Sequence[Item], stop: int) -> Iterator[None]:
        """Read `items`, which end before `stop`. All of them must be read: none is dropped."""
        outer = self.items, self.place, self.end
        self.items, self.place, self.end = list(items), 0, Item("end", "", stop - 1, stop)
        try:
            with self.deeper():
                yield
            if self.peek() is not self.end:
                raise self.unexpected("an operator or the end")
        finally:
            self.items, self.place, self.end = outer

    def argument(self) -> Item:
        """What a command applies to: a group in braces, or one symbol as if it were in braces."""
        item = self.peek()
        if item.kind == "group" and item.text == "{":
            return self.take()
        if item.kind in ("group", "end") or item.text in (r"\frac", r"\sqrt"):
            raise self.unexpected("an argument in braces")
        if item.text == "-" and self.peek(1).kind in ("letter", "number"):
            raise self.unexpected("an argument in braces")
        if item.kind == "number" and len(item.text) > 1:
            first, rest = item.text[0], item.text[1:]
            if self.previous().text != r"\frac" or not (len(rest) == 1 and item.text.isdigit()):
                readings = f"{{{item.text}}}", rf"{{{first}}} \cdot {rest}"
                raise ambiguous(self.text, item.start, item.stop, *readings)
            item = Item("number", first, item.start, item.start + 1)
            second = Item("number", rest, item.stop, item.stop + 1)
            self.items[self.place : self.place + 1] = item, second
        start = self.place
        # As in TeX, `R_\hat j` takes the accent with its letter.
        if self.take().text in SUFFIXES:
            self.take()
        inner = self.items[start : self.place]
        return Item("group", "{", item.start, self.previous().stop, items=inner)

    def at_symbol(self) -> bool:
        item = self.peek()
        if item.text == "{" and self.peek(1).text in ("_", "'") and item.items:
            item = item.items[0]
        named = item.kind in ("letter", "word") or (item.kind == "operator" and self.names.lenient)
        return named or item.text in SUFFIXES

    def symbol(self) -> Lettering:
        first = self.peek()
        self._check_run()
        (parts, below), above = self._accented(), None
        while True:
            if self.accept("'"):
                parts.append("prime")
            elif not below and self.accept("_"):
                below = self.argument()
                if self.names.lenient and [MARKS.get(x.text) for x in below.items] == ["star"]:
                    parts, below = [*parts, "lowstar"], None
            elif not above and self.accept("^"):
                above = self.argument()
                if above.items and all(x.text in MARKS for x in above.items):
                    parts += [MARKS[x.text] for x in above.items]
                    above = None
                    if self.peek().text == "^":
                        raise self.unexpected("one superscript")
            else:
                last = self.previous()
                whole = Item(first.kind, self.written(first, last), first.start, last.stop)
                if len(parts) > 4:
                    raise whole.error("a name may have three accents and marks")
                return Lettering(parts, below, above, whole)

    def _accented(self) -> tuple[list[str], Item | None]:
        r"""The parts of a name, and the subscript if an accent covers it, as in `\hat{R_n}`."""
        if not self.at_symbol():
            raise self.unexpected("a letter")
        item = self.take()
        if item.text not in SUFFIXES and item.kind != "group":
            return [item.text], None
        group = item if item.kind == "group" else self.argument()
        with self.within(group.items, group.stop):
            inner = self.symbol()
            if inner.above or self.peek() is not self.end:
                raise group.error(r"an accent covers one letter, as in \hat{R}_j")
        return inner.parts + ([] if item is group else [SUFFIXES[item.text]]), inner.below

    def _check_run(self) -> None:
        """Letters side by side are a product, unless they might be a word."""
        first = self.peek()
        if first.kind != "letter" or (self.place and _adjoin(self.previous(), first)):
            return
        length = 1
        while _adjoin(self.peek(length - 1), self.peek(length)):
            length += 1
        run = [self.peek(ahead) for ahead in range(length)]
        word = "".join(item.text for item in run)
        known = length > 1 + self.names.lenient and (word in _WORDS or not self.names.is_free(word))
        if known or (length > 3 + self.names.lenient and not self.names.declared):
            one = "\\" + word if word in _COMMANDS else rf"\mathit{{{word}}}"
            raise ambiguous(self.text, first.start, run[-1].stop, one, r" \cdot ".join(word))


def _adjoin(first: Item, second: Item) -> bool:
    letters = first.kind == second.kind == "letter" and len(first.text + second.text) == 2
    return letters and first.stop == second.start == first.start + 1 == second.stop - 1
