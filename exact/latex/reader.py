"""LaTeX statements and binders as plain tokens, which the parser then reads as any. Trusted.

Types, scopes and the meaning of each construct are thus settled in one place, and a step is
reported in the plain language, which shows how it was read.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from exact.latex.cursor import (
    AND,
    ATOM,
    LIST,
    OPEN,
    OR,
    STATEMENT,
    SUM,
    Piece,
    at_least,
)
from exact.latex.expressions import BIG, TermReader
from exact.latex.items import QUANTIFIERS, RELATIONS, Item, split_rows
from exact.syntax.parser import Parser
from exact.syntax.tokens import Token
from exact.terms.binders import places_of

_DECIMAL = re.compile(r"-?[0-9.]+(e[-+]?[0-9]+)?")
_SAMPLE = r"\text{is a mean of}"


def translate(parser: Parser, token: Token, before: str, after: str) -> list[Token]:
    """The tokens that a `latex` token stands for, between plain ones with the texts given."""
    piece, neighbours = StatementReader(parser, token).whole(), {before, after}
    if neighbours & {*"+-*/^"}:
        return at_least(ATOM, piece)
    joined = neighbours & {*RELATIONS, "and", "or", "implies", "not"}
    return at_least(STATEMENT if joined else LIST, piece)


class StatementReader(TermReader):
    def __init__(self, parser: Parser, token: Token) -> None:
        super().__init__(parser, token)
        self._last_bound: dict[str, int] = {}
        """Where each name was last bound."""

    def whole(self) -> Piece:
        pieces = []
        for row in split_rows(self.formula.items()):
            with self.within(row, row[-1].stop + 1 if row else len(self.text)):
                pieces += self._clauses()
        return self._join(pieces, ", ", LIST, LIST)

    def inside(self, group: Item) -> Piece:
        with self.within(group.items, group.stop):
            return self._trailing() or self.statement()

    def event(self, group: Item) -> Piece:
        with self.within(group.items, group.stop):
            return self._join(self._clauses(), " and ", STATEMENT, AND)

    def _join(self, pieces: list[Piece], word: str, least: int, level: int) -> Piece:
        if len(pieces) == 1:
            return pieces[0]
        tokens = at_least(least, pieces[0])
        for piece in pieces[1:]:
            kind = "symbol" if word == ", " else "name"
            joint = Token(kind, word.strip(), *piece.tokens[0][2:5], word)  # type: ignore[arg-type]
            tokens += [joint, *at_least(least, piece)]
        return Piece(tokens, level)

    def _clauses(self) -> list[Piece]:
        """Statements with commas between them, or one with its quantifiers behind it."""
        lapsed, trailing = self.lapsed, self._trailing()
        pieces = [trailing] if trailing else self._tuples() or [self.statement()]
        while comma := self.accept(","):
            self._check_comma(comma)
            pieces += self._tuples() or [self.statement()]
        self.lapsed = lapsed
        return pieces

    def _check_comma(self, comma: Item) -> None:
        """`0 < a, b < 1` may bound both names on both sides, and `0,5` may be a decimal."""
        before, after = self.items[self.place - 2], self.peek()
        number = self.text[before.start : after.stop]
        if before.kind == after.kind == "number" and re.fullmatch(r"\d+,\d+", number):
            readings = number.replace(",", "."), number.replace(",", ""), number.replace(",", ", ")
            raise self.formula.ambiguous(before.start, after.stop, *readings)
        sides = reversed(self.items[: self.place - 1][-8:]), self.items[self.place : self.place + 8]
        (left, lone_left), (right, lone_right) = map(_side, map(list, sides))
        if lone_left and lone_right and left[:1] == right[:1] != "=" and not after.apart:
            fault = r"both names may have both bounds: write each in full, with ',\quad' between"
            raise self.error(comma, f"this comma is ambiguous, as {fault}")

    def _tuples(self) -> list[Piece]:
        """`(a, b) = (1, 2)` is an equation for each place."""
        left, equals, right = self.peek(), self.peek(1), self.peek(2)
        commas = any(item.text == "," for item in left.items)
        if not commas or (left.text, equals.text, right.text) != ("(", "=", "("):
            return []
        self.place += 3
        lefts, rights = self.listed(left), self.listed(right)
        if len(lefts) != len(rights):
            raise self.error(equals, f"{len(lefts)} values cannot equal {len(rights)}")
        return [
            Piece([*at_least(SUM, x), *self.emit(equals, " = "), *at_least(SUM, y)], STATEMENT)
            for x, y in zip(lefts, rights, strict=True)
        ]

    def _trailing(self) -> Piece | None:
        texts = [item.text for item in self.items]
        split = next((i for i, text in enumerate(texts) if text in QUANTIFIERS), 0)
        if (
            not split
            or ":" in texts
            or not (texts[split - 1] == "," or self.items[split - 1].ends_a_term())
        ):
            return None
        quantifier, body = self.items[split], self.items[: split - (texts[split - 1] == ",")]
        if {",", r"\lor", r"\lnot", r"\implies"} & {*texts[: len(body)]}:
            fault = (
                "this may cover the last statement or all of them: put it before those it covers"
            )
            raise self.error(quantifier, fault)
        # "for every j and every f" needs no second word.
        tail = [x for x in self.items[split + 1 :] if x.text != quantifier.text]
        self.place = len(self.items)
        with self._binding(tail, quantifier) as heads, self.within(body, quantifier.start):
            return self._quantified(quantifier, heads, self.statement())

    def statement(self) -> Piece:
        cases, parts = [], [self._simple()]
        while word := self.accept(r"\land", r"\lor"):
            if word.text == r"\lor":
                cases.append(self._join(parts, " and ", STATEMENT, AND))
                parts = []
            parts.append(self._simple())
        cases.append(self._join(parts, " and ", STATEMENT, AND))
        piece = self._join(cases, " or ", AND, OR)
        if not (arrow := self.accept(r"\implies")):
            return piece
        start = self.place
        with self.deeper():
            conclusion = self.statement()
        if self.items[start].text not in QUANTIFIERS and any(
            item.text == r"\implies" for item in self.items[start : self.place]
        ):
            readings = r"(A \implies B) \land (B \implies C)", r"A \implies (B \implies C)"
            raise self.error(
                arrow, f"a chain of arrows is ambiguous: write {' or '.join(readings)}"
            )
        return self._join([piece, conclusion], " implies ", OR, OPEN)

    def _simple(self) -> Piece:
        with self.deeper():
            if word := self.accept(r"\lnot"):
                operand = at_least(STATEMENT, self._simple())
                return Piece([*self.emit(word, "not "), *operand], STATEMENT)
            if word := self.accept(r"\top", r"\bot"):
                return Piece(self.emit(word, "true" if word.text == r"\top" else "false"), ATOM)
            if word := self.accept(*QUANTIFIERS):
                with self._binding(self._head(), word) as heads:
                    return self._quantified(word, heads, self.statement())
            piece = self.sum()
            if word := self.accept(_SAMPLE):
                return self._sample(word, piece)
            return self._chain(piece) if self.peek().text in RELATIONS else piece

    def _chain(self, first: Piece) -> Piece:
        tokens = at_least(SUM, first)
        while relation := self.accept(*RELATIONS):
            right = self.sum()
            if relation.text == "~" and not _is_decimal(right) and (equals := self.accept("=")):
                # `x \approx a + b = d` says that x rounds to d, and that d is a + b.
                tokens += [*self.emit(relation, " ~ "), *at_least(SUM, self.sum())]
                relation = equals
            tokens += [*self.emit(relation, f" {relation.text} "), *at_least(SUM, right)]
            if self.peek().kind == "by":
                by = self.take()
                names = [x for name in by.text.split(",") for x in (", ", name.strip())]
                tokens += self.emit(by, " by ", *names[1:])
        return Piece(tokens, STATEMENT)

    def _sample(self, word: Item, mean: Piece) -> Piece:
        size = self.sum()
        self.expect(r"\text{in}")
        if self.peek().text != "[":
            raise self.unexpected("a range such as [0, 1]")
        ends = self.listed(self.take())
        self.expect(r"\text{with expectation}")
        return self.call(word, "sample", mean, size, *ends, self.sum())

    def _head(self) -> list[Item]:
        """The items after a quantifier that name its variables."""
        start, stop = self.place, self.place
        while (item := self.peek(stop - start)).text not in (":", "", *QUANTIFIERS):
            stop += 1
        if item.text != ":":
            breaks = (i for i in range(start + 1, stop) if self._parts_head(i))
            stop = next(breaks, stop)
        self.place = stop
        self.accept(":", ",")
        return self.items[start:stop]

    def _parts_head(self, place: int) -> bool:
        item = self.items[place]
        return item.text == "," or (item.apart and self.items[place - 1].ends_a_term())

    def _quantified(self, word: Item, heads: list[list[Token]], body: Piece) -> Piece:
        prefix = [
            [*self.emit(word, word.text[1:] + " "), *x, *self.emit(word, ": ")] for x in heads
        ]
        return Piece([*(token for tokens in prefix for token in tokens), *body.tokens], OPEN)

    def big(self, command: Item) -> Piece:
        scripts: dict[str, Item] = {}
        while self.peek().text not in scripts and (script := self.accept("_", "^")):
            scripts[script.text] = self.argument()
        if "_" not in scripts:
            raise self.error(command, f"say what varies, as in {self.written(command)}_j")
        name, limits = command.text.removeprefix("\\"), scripts["_"].items
        if name in ("min", "max"):
            # Only over a finite range is it known that the infimum is attained.
            name = "inf" if name == "min" else "sup"
            if sum(item.text in ("<", "<=") for item in limits) != 2 or ":" in (
                x.text for x in limits
            ):
                fault = (
                    rf"this may not be attained: write \{name}, or a range such as 1 \le i \le n"
                )
                raise self.error(command, fault)
        with self._binding(limits, command, scripts.get("^")) as heads:
            first, piece = self.peek(), self.product()
            if name in ("inf", "sup") and self._tail:
                self._check_reach(command, first, self.bound[-len(heads) :], *self._tail)
        tokens = [token for head in heads for token in (*self.emit(command, ", "), *head)][1:]
        tokens += [*self.emit(command, ": "), *piece.tokens]
        return self.call(command, name, Piece(tokens, ATOM))

    def _check_reach(
        self, command: Item, first: Item, names: list[str], before: Item, last: Item, factor: Piece
    ) -> None:
        """A last factor that does not vary may be inside an infimum or outside. Its sign counts."""
        free = {*names} - {name for name, start in self._last_bound.items() if start > last.start}
        varies = any(token.text in free for token in factor.tokens) and last.text not in BIG
        if not varies and [token.kind for token in factor.tokens] != ["number"]:
            head, stop = self.text[command.start : first.start], self.previous().stop
            wide = f"{head}({self.text[first.start : stop]})"
            narrow = f"({self.written(command, before)}){self.text[before.stop : stop]}"
            raise self.formula.ambiguous(command.start, stop, wide, narrow)

    @contextmanager
    def _binding(
        self, items: list[Item], word: Item, above: Item | None = None
    ) -> Iterator[list[list[Token]]]:
        """Bind the variables that `items` name, and give the plain head of each."""
        outer, lapsed = len(self.bound), self.lapsed
        with self.within(items, items[-1].stop + 1 if items else word.stop):
            heads = [self._range(word, above)] if above or self._at_range() else self._members()
            if colon := self.accept(":"):
                guarded = any(token.text == "if" for token in heads[-1])
                guard = at_least(STATEMENT if guarded else OR, self.statement())
                heads[-1] += [*self.emit(colon, " and " if guarded else " if "), *guard]
        yield heads
        self.lapsed = lapsed | {*self.bound[outer:]}
        del self.bound[outer:]

    def _at_range(self) -> bool:
        first = next((x.text for x in self.items if x.text in (*RELATIONS, r"\in", ":")), "")
        return first in RELATIONS

    def _variable(self) -> list[Token]:
        symbol = self.symbol()
        if symbol.above or not (parts := self.joined(symbol)):
            raise self.error(symbol.whole, "expected the name of a variable")
        known = [x.name for x in self.meanings(symbol, False) if not x.indexed]
        return self.emit(symbol.whole, known[0] if known else "".join(parts))

    def _bind(self, name: list[Token]) -> None:
        self.bound.append(name[0].text)
        self._last_bound[name[0].text] = self.previous().start
        self.lapsed -= {name[0].text}

    def _members(self) -> list[list[Token]]:
        r"""`j`, `j, k` or `j, k \in S, f \in F_j`."""
        heads: list[list[Token]] = []
        while not heads or self.accept(",", r"\land"):
            names = [self._variable()]
            while self.accept(","):
                names.append(self._variable())
            member, start = self.accept(r"\in"), self.place
            for name in names:
                self._bind(name)
                self.place = start
                heads.append(self._member(name, member) if member else name)
        return heads

    def _member(self, name: list[Token], at: Item) -> list[Token]:
        if self.accept(r"\mathbb{Z}"):
            return [*self.emit(at, "int "), *name]
        if not self.at_symbol():
            raise self.unexpected(
                r"J, a defined set or \mathbb{Z}, or else a range such as j \ge 1"
            )
        symbol = self.symbol()
        if found := self.meanings(symbol, True):
            guard = self.named(symbol, Piece(name, ATOM))
            whole = places_of(self.parser.names[found[0].name])[-1] == "int"
            return [*self.emit(at, "int ") * whole, *name, *self.emit(at, " if "), *guard.tokens]
        if symbol.parts not in (["J"], ["J", "cal"]) or symbol.below or symbol.above:
            fault = "only J stands for all indices: say which this set has, as in define S[k] = ..."
            raise self.error(symbol.whole, fault)
        self.reserve("the set of all indices", "".join(symbol.parts), symbol.whole)
        return list(name)

    def _range(self, word: Item, above: Item | None) -> list[Token]:
        r"""`j \ge 1`, `1 \le i \le n`, or `i = 1` with an upper limit."""
        relation = next((x for x in self.items if x.text in RELATIONS), self.end)
        if relation.text in ("<", "<=") and not above:
            low = self.sum().tokens
            first, name = self._less(), self._variable()
            tokens = [*low, *first, *name, *self._less(), *self.sum().tokens]
        elif relation.text in ((">", ">=") if not above else ("=",)):
            name = self._variable()
            self.expect(relation.text)
            low = self.sum().tokens
            tokens = [*name, *self.emit(relation, " > " if relation.text == ">" else " >= "), *low]
            if above and [item.text for item in above.items] not in ([r"\infty"], ["+", r"\infty"]):
                less = self.emit(relation, " <= ")
                tokens = [*low, *less, *name, *less, *self.inside(above).tokens]
        else:
            fault = r"expected a range such as _{j \ge 1}, _{1 \le i \le n} or _{i=1}^n"
            raise self.error(above or relation, fault)
        self._bind(name)
        return self.emit(word, "int ") * bool(above and word.text != r"\sum") + tokens

    def _less(self) -> list[Token]:
        if not (relation := self.accept("<", "<=")):
            raise self.unexpected(r"a range with both ends, such as 1 \le i \le n")
        return self.emit(relation, f" {relation.text} ")


def _is_decimal(piece: Piece) -> bool:
    return bool(_DECIMAL.fullmatch("".join(token.text for token in piece.tokens)))


def _side(items: list[Item]) -> tuple[str, bool]:
    """The first relation among the items, and whether only one name comes before it."""
    place = next((i for i, item in enumerate(items) if item.text in RELATIONS), 0)
    side = items[:place]
    lone = any(x.kind != "number" for x in side) and not any(x.text in "+-/," for x in side)
    return items[place].text if items else "", lone
