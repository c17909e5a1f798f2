"""Sums, products and powers. What can be read in two ways is refused."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection

from exact.latex import vocabulary
from exact.latex.cursor import Cursor
from exact.latex.items import Item, LatexError, every_item
from exact.latex.sets import binding, is_set
from exact.latex.tree import (
    Tree,
    infix,
    is_statement,
    node,
    over,
    progression,
    substituted,
)
from exact.latex.vocabulary import BIG, BRACKETS, FENCES, LINKS, LOGIC, LOOSE, PREFIXES, TIGHT

COMMANDS = (
    *BIG,
    *PREFIXES,
    r"\frac",
    r"\sqrt",
    r"\binom",
    r"\Pr",
    r"\indicator",
    r"\text{e}",
    r"\#",
)
_FACTORS = frozenset((*COMMANDS, *vocabulary.NUMBERS, r"\infty", r"\emptyset"))
_SIDES = LINKS | LOGIC | {"", ",", ";", ":", r"\mid", r"\parallel", r"\text{as}"}
"""What ends a term."""
_PROPER = r"[{\s]*\\[cdt]?frac\s*(?:\{\s*\d+\s*\}|\d)\s*(?:\{\s*\d+\s*\}|\d)"


class ArithmeticReader(Cursor, ABC):
    last = ""
    """How the last factor ended, if in a way that a further one could belong to.

    "name": it might be a function. "call" and "bare": a logarithm, an exponential or an
    expectation, whose argument has brackets or has none.
    """

    tail: tuple[Item, Item, Tree] | None = None
    """Of the last product, if it has two factors: the item before its last, and that factor."""

    @abstractmethod
    def factor(self) -> Tree: ...

    def sum(self) -> Tree:
        start, lapsed = self.place, self.names.lapsed
        try:
            return self._summands()
        except LatexError as error:
            return self._unknown(start, _SIDES, TIGHT | LOOSE, error)
        finally:
            self.names.lapsed = lapsed

    def _summands(self) -> Tree:
        parts = [self.summand()]
        while op := self.accept("+", "-"):
            if op.text == "-" and op.apart and not self.peek().apart:
                raise op.error("this sign may start another statement: drop the space or add ','")
            if op.text == "+" and self.accept(r"\ldots"):
                self.expect("+")
                parts = [self._series(parts, self.product())]
            else:
                parts.append(node("link", op.text, op, self.summand()))
        if self.peek().text not in _SIDES and self.peek().text in TIGHT | LOOSE - _BETWEEN:
            raise self.unexpected("an operator or the end")
        return self.since(parts[0], "sum", "", *parts) if parts[1:] else parts[0]

    def summand(self) -> Tree:
        start = self.place
        try:
            product = self.product()
            if self.peek().text in TIGHT:
                raise self.unexpected("an operator or the end")
        except LatexError as error:
            signed = self.items[start : start + 1] and self.items[start].text in ("-", "+")
            unknown = self._unknown(start + bool(signed), _SIDES | {"+", "-"}, TIGHT, error)
            return (
                self.since(self.items[start], "sign", self.items[start].text, unknown)
                if signed
                else unknown
            )
        return product

    def _unknown(
        self, start: int, ends: Collection[str], allowed: Collection[str], error: LatexError
    ) -> Tree:
        """The term from `start` on as an unknown, if its extent is sure. If not, raise `error`."""
        if not self.names.lenient or error.past_limit:
            raise error
        self.place, before = start, ""
        while (item := self.peek()).text not in ends or (before in ("^", "_") and item.text):
            script = before in ("^", "_")
            if item.kind in ("symbol", "prose", "by") and item.text not in allowed and not script:
                raise error
            if (
                item.apart
                and self.place > start
                and item.kind != "symbol"
                and r"\int" not in allowed
            ):
                raise error
            before = self.take().text
        if self.place == start or before in ("+", "-", "*", "/"):
            raise error
        self.last, self.tail = "", None
        return self.unknown(self.items[start : self.place])

    def unknown(self, items: list[Item]) -> Tree:
        every = list(every_item(items))
        named = (x.text for x in every if x.kind in ("letter", "word", "operator"))
        letters = tuple(Tree("letter", text) for text in dict.fromkeys(named))
        return Tree(
            "unknown", self.written(items[0], items[-1]), letters, items[0].start, items[-1].stop
        )

    def _series(self, parts: list[Tree], last: Tree) -> Tree:
        r"""`x_1 + x_2 + \dots + x_n` as a sum."""
        name = self.new_variable(last, *parts, last)
        if (found := progression(parts[0], last, name)) and found[1].text.isdigit():
            member, low, high = found
            steps = (Tree("number", str(int(low.text) + i)) for i in range(1, len(parts)))
            expected = [Tree("link", "+", (substituted(member, {name.text: x}),)) for x in steps]
            if expected == parts[1:]:
                extent = infix("chain", last, low, "<=", name, "<=", high)
                return self.since(parts[0], "binder", "sum", binding(name, extent, "int"), member)
        raise LatexError(r"these dots are not read: write \sum", parts[0].start, last.stop)

    def product(self) -> Tree:
        start = left = self.peek()
        parts, slash, tail = [self._scientific() or self._signed()], None, None
        while (op := self.accept("*", "/")) or self.at_factor():
            last, right = self.last, self.peek()
            before = self.items[self.place - 1 - bool(op)]
            factor = self._signed() if op else self.factor()
            if slash and not op and self._goes_below(parts, right):
                self._check_implicit(left, before, right, last, factor)
                divisor = infix("product", factor, parts[-1].args[0], "*", factor)
                parts[-1], left = parts[-1].having(divisor), right
                continue
            if slash:
                raise self._after_slash(start, slash, left, before)
            alike = left.text == right.text and right.text in (r"\log", r"\E")
            dotted = op and op.text == "*" and self.names.lenient
            dotted = dotted or (op and self._divides_logarithm(factor))
            if last == "bare" and (op or not alike) and not dotted:
                raise self._after_function(left, before)
            if self.names.lenient and (is_statement(factor) or is_set(factor)):
                raise factor.error("only numbers are multiplied")
            if not op:
                self._check_implicit(left, before, right, last, factor)
            parts.append(node("link", op.text if op else "*", op or right, factor))
            left, slash = right, op if op and op.text == "/" else None
            tail = before, right, factor
        self.tail = tail
        if not self.names.commute(parts):
            raise over("product", parts).error("this may be a product of vectors or matrices")
        return self.since(start, "product", "", *parts) if parts[1:] else parts[0]

    def _goes_below(self, parts: list[Tree], following: Item) -> bool:
        r"""In a paper `t/2n` is `t/(2n)`, but `1/2n` and `t/2 \log n` may be anything."""
        numerals = len(parts) == 2 and parts[0].op == parts[1].args[0].op == "number"
        digit = self.text[following.start - 1].isdigit()
        close = following.kind == "letter" and digit and not following.apart
        return self.names.lenient and close and not numerals and parts[-1].args[0].op == "number"

    def _divides_logarithm(self, divisor: Tree) -> bool:
        r"""In a paper `\sqrt{\log T/n}` divides the logarithm, but `\log K/\delta` may not."""
        under_root = self.text[: self.items[0].start].rstrip(" {").endswith(r"\sqrt")
        counts = divisor.op == "name" and re.match(r"[mnstNT](?![a-z])", divisor.text)
        return self.names.lenient and under_root and bool(counts)

    def at_factor(self) -> bool:
        item = self.peek()
        starts = item.kind in ("number", "group", "operator") or item.text in _FACTORS
        return (starts and item.kind != "prose") or self.at_symbol()

    def _rest(self, before: Item) -> str:
        return self.text[before.stop : self.previous().stop]

    def _after_slash(self, start: Item, slash: Item, left: Item, before: Item) -> LatexError:
        top, bottom = self.text[start.start : slash.start].strip(), self.written(left, before)
        rest = self._rest(before)
        readings = rf"\frac{{{top}}}{{{bottom}{rest}}}", rf"\frac{{{top}}}{{{bottom}}}{rest}"
        return self.ambiguous(start.start, *readings)

    def _after_function(self, left: Item, before: Item) -> LatexError:
        # It may stand behind a sign.
        left = next((x for x in self.items if x.start >= left.start and x.text in PREFIXES), left)
        script = re.compile(r"(?:\s*[_^]\s*(?:\{[^{}]*\}|\w))*").match(self.text, left.stop)
        split, stop = script.end() if script else left.stop, self.previous().stop
        wide = f"{self.text[left.start : split]}({self.text[split:stop].strip()})"
        return self.ambiguous(
            left.start, wide, f"({self.written(left, before)}){self._rest(before)}"
        )

    def _check_implicit(
        self, left: Item, before: Item, right: Item, last: str, factor: Tree
    ) -> None:
        """Refuse a factor without a sign of multiplication where it may be something else."""
        raised, other, apart = self.previous() is not right, None, right.apart
        if self.names.lenient and right.text in _SET_OFF:
            apart = apart and "quad" in self.text[before.stop : right.start]
        if not apart and right.kind in ("letter", "word"):
            return
        first, second = self.written(left, before), self.written(right, self.previous())
        alone, start = left is before, left.start
        before, right = _unbraced(before, -1) if alone else before, _unbraced(right, 0)
        if apart:
            other = f"{first}, {second}"
        elif right.kind == "number" and before.kind == "number" and alone:
            other = first + second
        elif right.kind == "number" and not raised:
            other = f"{first}_{{{second}}}" if last == "name" else f"{second} {first}"
        elif alone and before.kind == "number" and re.match(_PROPER, second):
            other = f"{first} + {second}"
        elif right.kind == "group" and right.text in BRACKETS and last == "call":
            raise self._after_function(left, before)
        elif right.kind == "group" and right.text in BRACKETS and last == "name":
            # Brackets that a product would not need are those of a function.
            needed = len(right.items) > 1 if raised else factor.op == "sum"
            if not (needed or self.names.lenient) or not self.names.is_number(before, right):
                other = "declare a family"
            elif self.names.lenient and factor.op == "name":
                other = "a name for this function"
        elif self.names.lenient and (left.kind, right.text, factor.op) == ("group", "(", "name"):
            other = "a name for this function"
        if other:
            raise self.ambiguous(start, rf"{first} \cdot {second}", other)

    def _signed(self) -> Tree:
        if not (sign := self.accept("-", "+")):
            return self.factor()
        return self.since(sign, "sign", sign.text, self.factor())

    def _scientific(self) -> Tree | None:
        r"""`1.5 \times 10^{-3}` is one numeral, as `1.5e-3` is."""
        first, signed = self.peek(), int(self.peek().text == "-")
        if self.peek(signed).kind != "number":
            return None
        digits, times, ten, caret, power, after = (self.peek(signed + i) for i in range(6))
        if (times.text, ten.text, caret.text) != ("*", "10", "^"):
            return None
        exponent = " ".join(item.text for item in power.items or [power])
        whole = re.fullmatch(r"(?:[-+] )?[0-9]+" if power.text == "{" else "[0-9]", exponent)
        if not whole or power.text in BRACKETS or power.text in FENCES or after.text == "^":
            return None
        self.place, self.last = self.place + 5 + signed, ""
        numeral = self.since(digits, "number", f"{digits.text}e{exponent.replace(' ', '')}")
        return self.since(first, "sign", "-", numeral) if signed else numeral


_SET_OFF = frozenset((r"\frac", r"\sqrt", r"\Pr", r"\indicator", *PREFIXES, *vocabulary.BIG))
"""Factors that a paper may set off by a space, where no side note could start."""
_BETWEEN = frozenset((*vocabulary.LATTICE, *vocabulary.SET_OPERATORS))
"""Operators that are read between whole terms."""


def _unbraced(item: Item, end: int) -> Item:
    """What shows at one end of it on paper."""
    while item.text == "{" and item.items:
        item = item.items[end]
    return item
