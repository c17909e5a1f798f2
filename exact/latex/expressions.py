"""LaTeX terms as plain tokens. What can be read in two ways is refused. Trusted."""

import re
from abc import ABC, abstractmethod
from fractions import Fraction

from exact.base import limits
from exact.base.errors import suggestion
from exact.base.text import brief
from exact.latex.cursor import ATOM, POWER, PRODUCT, SIGN, SUM, Piece, at_least
from exact.latex.items import Item
from exact.latex.names import SUFFIXES, NameReader, Symbol
from exact.syntax.statements import StatementParser
from exact.syntax.tokens import Token
from exact.terms.quantities import FORMULAS
from exact.terms.signature import FUNCTIONS
from exact.terms.typography import GREEK

BIG = (r"\sum", r"\inf", r"\sup")
_BRACKETS = ("(", "[", r"\{")
_FENCES = {"|": "abs", r"\lvert": "abs", r"\lceil": "ceil", r"\lfloor": "floor"}
_PREFIXES = (r"\log", r"\exp")
_COMMANDS = (*BIG, *_PREFIXES, r"\frac", r"\sqrt", r"\min", r"\max", r"\Pr", r"\text{e}")
_RECURRING = re.compile(r"(\d{0,20})\.(\d{1,20}?)\2{2,}")


class TermReader(NameReader, ABC):
    _last = ""
    """How the last factor ended, if in a way that a further one could belong to.

    "name": it might be a function. "call" and "bare": a logarithm or an exponential, whose
    argument has brackets or has none.
    """

    _tail: tuple[Item, Item, Piece] | None = None
    """Of the last product, if it has two factors: the item before its last, and that factor."""

    @abstractmethod
    def statement(self) -> Piece:
        """Anything that brackets may hold."""

    @abstractmethod
    def event(self, group: Item) -> Piece: ...

    @abstractmethod
    def big(self, command: Item) -> Piece:
        """A sum or an infimum, from its limits on."""

    @abstractmethod
    def inside(self, group: Item) -> Piece: ...

    def listed(self, group: Item) -> list[Piece]:
        with self.within(group.items, group.stop):
            pieces = [self.statement()]
            while self.accept(","):
                pieces.append(self.statement())
        return pieces

    def sum(self) -> Piece:
        lapsed, (tokens, level) = self.lapsed, self.product()
        while op := self.accept("+", "-"):
            if op.text == "-" and op.apart and not self.peek().apart:
                raise self.error(
                    op, "this sign may start another statement: drop the space or add ','"
                )
            tokens = tokens if level == SUM else at_least(SUM, Piece(tokens, level))
            tokens += [*self.emit(op, f" {op.text} "), *at_least(SIGN, self.product())]
            level = SUM
        self.lapsed = lapsed
        return Piece(tokens, level)

    def product(self) -> Piece:
        start = left = self.peek()
        piece, slash = self._scientific() or self._signed(), None
        tail = None
        while (op := self.accept("*", "/")) or self._at_factor():
            last, right = self._last, self.peek()
            before = self.items[self.place - 1 - bool(op)]
            factor = self._signed() if op else self.factor()
            if slash:
                raise self._after_slash(start, slash, left, before)
            if last == "bare" and (op or not left.text == right.text == r"\log"):
                raise self._after_function(left, before)
            if not op:
                self._check_implicit(left, before, right, last, factor)
            tokens = at_least(SIGN, piece)
            tokens += [*self.emit(op or right, op.text if op else "*"), *at_least(POWER, factor)]
            piece = Piece(tokens, SIGN if piece.level == SIGN else PRODUCT)
            left, slash = right, op if op and op.text == "/" else None
            tail = before, right, factor
        self._tail = tail
        return piece

    def _at_factor(self) -> bool:
        item = self.peek()
        return (
            item.kind in ("number", "group", "operator")
            or item.text in _COMMANDS
            or self.at_symbol()
        )

    def _rest(self, before: Item) -> str:
        return self.text[before.stop : self.previous().stop]

    def _after_slash(self, start: Item, slash: Item, left: Item, before: Item) -> Exception:
        top, bottom = self.text[start.start : slash.start].strip(), self.written(left, before)
        rest = self._rest(before)
        readings = rf"\frac{{{top}}}{{{bottom}{rest}}}", rf"\frac{{{top}}}{{{bottom}}}{rest}"
        return self.formula.ambiguous(start.start, self.previous().stop, *readings)

    def _after_function(self, left: Item, before: Item) -> Exception:
        if left.text not in _PREFIXES:  # it stands behind a sign
            left = next(x for x in self.items if x.start > left.start and x.text in _PREFIXES)
        script = re.compile(r"(?:\s*[_^]\s*(?:\{[^{}]*\}|\w))*").match(self.text, left.stop)
        split, stop = script.end() if script else left.stop, self.previous().stop
        wide = f"{self.text[left.start : split]}({self.text[split:stop].strip()})"
        narrow = f"({self.written(left, before)}){self._rest(before)}"
        return self.formula.ambiguous(left.start, stop, wide, narrow)

    def _check_implicit(
        self, left: Item, before: Item, right: Item, last: str, factor: Piece
    ) -> None:
        """Refuse a factor without a sign of multiplication where it may be something else."""
        first, second = self.written(left, before), self.written(right, self.previous())
        raised, other, apart = self.previous() is not right, None, right.apart
        alone, start = left is before, left.start
        before, right = _unbraced(before, -1) if alone else before, _unbraced(right, 0)
        if apart:
            other = f"{first}, {second}"
        elif right.kind == "number" and before.kind == "number":
            other = first + second
        elif right.kind == "number" and not raised:
            other = f"{first}_{{{second}}}" if last == "name" else f"{second} {first}"
        elif alone and before.kind == "number" and re.match(_PROPER, second):
            other = f"{first} + {second}"
        elif right.kind == "group" and right.text in _BRACKETS and last == "call":
            raise self._after_function(left, before)
        elif right.kind == "group" and right.text in _BRACKETS and last == "name":
            # Brackets that a product would not need are those of a function.
            needed = len(right.items) > 1 if raised else factor.level == SUM
            if not (needed and self._is_number(before, right)):
                other = "declare a family"
        if other:
            readings = rf"{first} \cdot {second}", other
            raise self.formula.ambiguous(start, self.previous().stop, *readings)

    def _is_number(self, name: Item, brackets: Item) -> bool:
        """A declaration says so, or a value given to a formula, or its use as in `p(1 - p)`."""
        vouched = self.parser.declared or not isinstance(self.parser, StatementParser)
        return vouched or any(item.text == name.text for item in brackets.items)

    def _signed(self) -> Piece:
        if not (sign := self.accept("-", "+")):
            return self.factor()
        return Piece([*self.emit(sign, sign.text), *at_least(POWER, self.factor())], SIGN)

    def _scientific(self) -> Piece | None:
        r"""`1.5 \times 10^{-3}` is one numeral, as `1.5e-3` is."""
        signed = int(self.peek().text == "-")
        digits, times, ten, caret, power, after = (self.peek(signed + i) for i in range(6))
        if digits.kind != "number" or (times.text, ten.text, caret.text) != ("*", "10", "^"):
            return None
        exponent = " ".join(item.text for item in power.items or [power])
        whole = re.fullmatch(r"(?:[-+] )?[0-9]+" if power.text == "{" else "[0-9]", exponent)
        if not whole or power.text in _BRACKETS or power.text in _FENCES or after.text == "^":
            return None
        sign = self.emit(self.take(), "-") if signed else []
        self.place, self._last = self.place + 5, ""
        numeral = f"{digits.text}e{exponent.replace(' ', '')}"
        at = Item("number", numeral, digits.start, power.stop)
        return Piece([*sign, *self.emit(at, numeral)], SIGN if signed else ATOM)

    def factor(self) -> Piece:
        with self.deeper():
            first = self.peek()
            if first.text in _PREFIXES:
                return self._prefixed(self.take())
            if self.at_symbol() and not self._at_call():
                return self.named(self.symbol())
            base = self._primary()
            self._last = self._last if first.text == "{" else ""
            if not self.accept("^"):
                return base
            written, above = self.written(first, self.items[self.place - 2]), self.argument()
            if first.text == r"\frac":
                power = self.written(above)
                readings = rf"\left({written}\right)^{power}", f"^{power} in the numerator"
                raise self.formula.ambiguous(first.start, above.stop, *readings)
            if first.text == r"\text{e}":
                return self._exponential(first, above)
            return self._power(base, above)

    def _power(self, base: Piece, above: Item | None) -> Piece:
        if not above:
            return base
        exponent, self._last = at_least(ATOM, self.inside(above)), ""
        return Piece([*at_least(ATOM, base), *self.emit(above, "^"), *exponent], POWER)

    def call(self, at: Item, name: str, *args: Piece, brackets: str = "()") -> Piece:
        tokens = self.emit(at, name, brackets[0])
        for place, arg in enumerate(args):
            tokens += [*self.emit(at, ", ") * bool(place), *arg.tokens]
        return Piece(tokens + self.closing(brackets[1]), ATOM)

    def _root(self, at: Item, radicand: Piece, degree: Piece, exponent: Piece) -> Piece:
        """A root of odd degree is defined for negative numbers too, and `x^(1/3)` is not."""

        def power(base: Piece) -> list[Token]:
            return [*at_least(ATOM, base), *self.emit(at, "^"), *at_least(ATOM, exponent)]

        if not re.fullmatch(r"\d*[13579]", "".join(token.text for token in degree.tokens)):
            return Piece(power(radicand), POWER)
        if len(radicand.tokens) > limits.LATEX_SYMBOLS:  # it is about to be written twice
            raise self.error(at, f"a formula may have {limits.LATEX_SYMBOLS:,} symbols")
        zero, minus = Piece(self.emit(at, "0"), ATOM), self.emit(at, "-")
        negated = Piece([*minus, *at_least(ATOM, radicand)], ATOM)
        above, below = (power(self.call(at, "max", x, zero)) for x in (radicand, negated))
        return Piece([*self.emit(at, "("), *above, *minus, *below, *self.closing(")")], ATOM)

    def _primary(self) -> Piece:
        item = self.peek()
        if not self._at_factor():
            raise self._no_term()
        self.take()
        if item.kind == "number":
            return self._number(item)
        if item.kind == "group":
            return self._group(item)
        match item.text:
            case r"\frac":
                top, bottom = self.inside(self.argument()), self.inside(self.argument())
                return self._quotient(item, top, bottom)
            case r"\sqrt" if self.peek().text == "[":
                degree, radicand = self.inside(self.take()), self.inside(self.argument())
                root = self._quotient(item, Piece(self.emit(item, "1"), ATOM), degree)
                return self._root(item, radicand, degree, root)
            case r"\sqrt":
                return self.call(item, "sqrt", self.inside(self.argument()))
            case r"\text{e}":
                return self._exponential(item, None)
            case r"\Pr" | "P":
                return self.call(item, "P", self.event(self._brackets()))
        if item.text in BIG or self.peek().text == "_":
            return self.big(item)
        return self._function(item)

    def _no_term(self) -> Exception:
        item = self.peek()
        if not re.fullmatch(r"\\\w+", item.text):
            return self.unexpected("a term")
        hint = suggestion(item.text, [*_COMMANDS, *SUFFIXES, *("\\" + x for x in GREEK.values())])
        return self.error(item, f"{brief(self.written(item))} starts no term that is read{hint}")

    def _at_call(self) -> bool:
        item, names = self.peek(), self.parser.names
        known = item.text in (*FUNCTIONS, *FORMULAS) and item.kind == "word"
        undeclared = item.text not in names and item.text not in self.bound
        return (known or item.text == "P") and undeclared and self.peek(1).text in _BRACKETS

    def _brackets(self) -> Item:
        if self.peek().text not in _BRACKETS:
            raise self.unexpected("brackets")
        return self.take()

    def _function(self, item: Item) -> Piece:
        name, group = item.text.removeprefix("\\"), self._brackets()
        args: list[Piece] = []
        with self.within(group.items, group.stop):
            while not args or self.accept(","):
                key = []
                if name in FORMULAS and self.peek(1).text == "=":
                    key = [*self.emit(self.peek(), self.take().text), *self.emit(self.take(), "=")]
                args.append(Piece(key + self.statement().tokens, ATOM))
        return self.call(item, name, *args)

    def _quotient(self, at: Item, top: Piece, bottom: Piece) -> Piece:
        # Brackets that are not shown let a message underline the fraction from end to end.
        tokens = [*_unseen(self.emit(at, "(", ")"), at_least(SIGN, top)), *self.emit(at, "/")]
        tokens += _unseen([*self.emit(at, "("), *self.closing()], at_least(POWER, bottom))
        return Piece(tokens, PRODUCT)

    def _number(self, item: Item) -> Piece:
        if re.match(r"0\d", item.text):
            raise self.error(item, "a number cannot start with 0: write it without separators")
        after = self.peek()
        if after.start == item.stop and re.compile(r"[eE][-+]?\d").match(self.text, item.stop):
            exponent = re.compile(r"[-+]?\d+").match(self.text, after.stop)
            power = exponent[0] if exponent else ""
            readings = rf"{item.text} \times 10^{{{power}}}", f"{item.text} {after.text} {power}"
            raise self.formula.ambiguous(item.start, after.stop + len(power), *readings)
        if not (dots := self.accept(r"\ldots")):
            return Piece(self.emit(item, item.text), ATOM)
        recurring = _RECURRING.fullmatch(item.text[:100]) if len(item.text) < 100 else None
        if not recurring or recurring[2] in ("0", "9"):
            fault = "these dots stand for unknown digits: write the exact value"
            raise self.formula.error(item.start, dots.stop, fault)
        value = int(recurring[1] or 0) + Fraction(int(recurring[2]), 10 ** len(recurring[2]) - 1)
        whole = Item("number", "", item.start, dots.stop)
        return Piece(self.emit(whole, str(value.numerator), "/", str(value.denominator)), PRODUCT)

    def _group(self, group: Item) -> Piece:
        inner = self.inside(group)
        if group.text in _FENCES:
            return self.call(group, _FENCES[group.text], inner)
        if group.text != "{":
            return inner
        # Braces are invisible on paper, so they must not decide how a formula is read.
        raised, texts = self.peek().text == "^", [item.text for item in group.items]
        single = inner.level == ATOM or (inner.level == POWER and not raised)
        single |= texts[0] == r"\frac" and len(texts) == 3 and not raised
        reaches = self._last == "bare" or any(text in BIG for text in texts)
        if (reaches or not single) and len(self.items) > 1:
            text = self.written(group.items[0], group.items[-1])
            raise self.formula.ambiguous(group.start, group.stop, f"({text})", text)
        return inner

    def _prefixed(self, command: Item) -> Piece:
        r"""`\log` or `\exp`, with a base, a power and an argument."""
        base = above = None
        for _ in range(2):
            if not base and self.written(command) != r"\ln" and command.text == r"\log":
                base = self.argument() if self.accept("_") else None
            above = above or (self.argument() if self.accept("^") else None)
        if above and not re.fullmatch("[1-9]", "".join(x.text for x in above.items)):
            raise self.error(above, "write this power outside brackets around the function")
        bracketed = self.peek().text in _BRACKETS
        argument = self.inside(self.take()) if bracketed else self.factor()
        if bracketed and self.accept("^"):
            call, power = self.written(command, self.items[self.place - 2]), self.argument()
            opening, raised = self.items[self.place - 3], "^" + self.written(power)
            inner = f"{self.text[command.start : opening.start]}({self.written(opening)}{raised})"
            raise self.formula.ambiguous(command.start, power.stop, f"({call}){raised}", inner)
        binary = base and [item.text for item in base.items] == ["2"]
        piece = self.call(command, "log2" if binary else command.text[1:], argument)
        if base and not binary:
            piece = self._quotient(command, piece, self.call(command, "log", self.inside(base)))
        piece = self._power(piece, above)
        self._last = "call" if bracketed else "bare"
        return piece

    def _exponential(self, at: Item, above: Item | None) -> Piece:
        exponent = self.inside(above) if above else Piece(self.emit(at, "1"), ATOM)
        self._last = ""
        return self.call(at, "exp", exponent)

    def named(self, symbol: Symbol, *given: Piece) -> Piece:
        """A variable, a constant or a member of a family, whose last places may be `given`."""
        whole, above = symbol.whole, symbol.above
        if above and above.items and above.items[0].text == "(" and len(above.items) == 1:
            stem, inner = self.written(whole).partition("^")[0], self.written(above.items[0])[1:-1]
            readings = f"{stem}^{{{inner}}}", f"{stem}_{{{inner}}}"
            raise self.formula.ambiguous(whole.start, whole.stop, *readings)
        called = bool(given) or (not above and self.peek().text in ("(", "["))
        letter = not symbol.below and not self.text.startswith("\\mathit", whole.start)
        if letter and symbol.parts == ["e"] and self._is_free("e"):
            return self._exponential(whole, above)
        if letter and symbol.parts == ["pi"] and self._is_free("pi", "π"):
            piece = Piece(self.emit(whole, "pi"), ATOM)
            self._last = ""
            return self._power(piece, above)
        name, wanted, indexed = self.meaning(symbol, called)
        places = self._subscripts(symbol.below, wanted) if symbol.below and indexed else []
        places += given
        if len(places) < wanted and called and not given:
            places += self.listed(self.take())
            above = self.argument() if self.accept("^") else None
        if len(places) != wanted:
            raise self.error(whole, f"{name} takes {wanted} indices, and has {len(places)} here")
        if places:
            piece = self.call(whole, name, *places, brackets="[]")
        else:
            piece = Piece(self.emit(whole, name), ATOM)
        self._last = "name"
        return self._power(piece, above)

    def _is_free(self, *names: str) -> bool:
        return not any(name in self.parser.names or name in self.bound for name in names)

    def _subscripts(self, below: Item, wanted: int) -> list[Piece]:
        """`x_{ij}` has two where the family takes two."""
        if 1 < len(below.items) <= wanted and all(x.kind == "letter" for x in below.items):
            return [
                self.inside(Item("group", "{", x.start, x.stop, items=[x])) for x in below.items
            ]
        return self.listed(below)


_PROPER = r"[{\s]*\\[cdt]?frac\s*(?:\{\s*\d+\s*\}|\d)\s*(?:\{\s*\d+\s*\}|\d)"


def _unbraced(item: Item, end: int) -> Item:
    """What shows at one end of it on paper."""
    while item.text == "{" and item.items:
        item = item.items[end]
    return item


def _unseen(brackets: list[Token], tokens: list[Token]) -> list[Token]:
    opening, closing = (bracket._replace(shown="") for bracket in brackets)
    return [opening, *tokens, closing]
