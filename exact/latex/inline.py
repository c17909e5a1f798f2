"""Replaces the LaTeX in a derivation or a formula by plain text, line for line. Not trusted.

The plain parser then reads the result as it reads any text, so types and scopes are checked in one
place, and reports show the plain reading. This module only skims the plain text around the
formulas, to learn which names are declared there.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from exact.base.errors import LimitError
from exact.latex.items import LatexError
from exact.latex.names import Declaration, Names
from exact.latex.plain import ATOM, LIST, STATEMENT, Word, words
from exact.latex.reader import read
from exact.syntax.tokens import ParseError, Position, Segment, Source, Token
from exact.terms.binders import places_of
from exact.terms.term import RELATIONS, Term

_FORMULA = re.compile(
    r'#.*|"[^"\n]*"|(?P<formula>\$\$[^$]*\$\$|\$[^$]+\$'
    r"|\\begin(?P<environment>\{\w+\*?\})(?s:.*?)(?:\\end(?P=environment)|\Z))|(?P<stray>[$\\])"
)
_BLOCKS = ("theorem", "counterexample")
_DECLARING = ("let", "random", "opaque")
_REMARKS = ("unread", "guessed")
_STATEMENTS = (*_BLOCKS, *_DECLARING, "sample", "define", "assume", "show", "given", *_REMARKS)
_CONNECTIVES = ("and", "or", "implies", "not")
_QUANTIFIERS = ("forall", "exists")
_BINDERS = (
    "sum",
    "prod",
    "inf",
    "sup",
    "min",
    "max",
    "count",
    "summable",
    "finite",
    "has_inf",
    "independent",
)
_SORTS = ("int", "real", "index")
_OF_STATEMENTS = {*RELATIONS, *_CONNECTIVES, *_QUANTIFIERS, "~", "in", "true", "false", "finite"}
_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}


def to_plain(source: Source, names: Names | None = None, statement: str = "") -> Source:
    r"""`source` with each formula in the plain language, and with the origin of every token.

    `names` says what is declared before it, and `statement` which word it follows, if any.

    >>> to_plain(Source.of(r"2*$\frac{a + b}{2c}$", "formula"), Names(declared=False)).lines
    ('2*((a + b)/(2*c))',)
    """
    return _Translation(source, names or Names(), statement).source()


def statement_to_plain(
    source: Source, word: str, known: Mapping[str, Term], spellings: dict[str, tuple[str, str]]
) -> Source:
    """The same for what follows one `assume` or `show`, where other names are real variables."""
    table = {name: Declaration(tuple(map(str, places_of(x)))) for name, x in known.items()}
    return to_plain(source, Names(table, declared=False, spellings=spellings), word)


class _Translation:
    def __init__(self, written: Source, names: Names, statement: str) -> None:
        self.written, self.names, self.statement = written, names, statement
        self.text = "\n".join(written.lines)
        self.margins = [0, *(match.end() for match in re.finditer("\n", self.text))]
        self.formulas: dict[Position, re.Match[str]] = {}
        self.tokens = list(self._tokens())
        self.lines, self.origins = [""], list[Segment]()
        self.depth = 0
        self.binders: list[tuple[str, int, int]] = []
        """Each bound name, its depth in brackets, and the token after which a comma ends it."""
        self.defining: tuple[str, Declaration, int] | None = None
        self.output: list[str] = []

    def _position(self, offset: int) -> Position:
        line = bisect_right(self.margins, offset)
        return line, offset - self.margins[line - 1]

    def _error(self, error: LatexError, offset: int) -> Exception:
        start, stop = self._position(offset + error.start), self._position(offset + error.stop)
        kind = LimitError if error.past_limit else ParseError
        return kind(self.written.underline(start, stop, str(error)))

    def _tokens(self) -> Iterator[Token]:
        """The plain tokens, with one `$` for each formula."""

        def blanked(match: re.Match[str]) -> str:
            if match["stray"]:
                raise self._error(
                    LatexError("LaTeX needs a dollar sign at each end", 0, 1), match.start()
                )
            if not match["formula"]:
                return match[0]
            self.formulas[self._position(match.start())] = match
            return "$" + re.sub(".", " ", match[0][1:])

        for token in Source.of(_FORMULA.sub(blanked, self.text), "").tokens():
            if token.kind == "end":
                return
            yield token

    def _at(self, place: int) -> str:
        return self.tokens[place].text if 0 <= place < len(self.tokens) else ""

    def source(self) -> Source:
        copied = 0
        for place, token in enumerate(self.tokens):
            self._follow(place)
            start = self.margins[token.line - 1] + token.start
            self._write(self.text[copied:start])
            if formula := self.formulas.get((token.line, token.start)):
                self._formula(formula, self._at(place - 1), self._at(place + 1))
                copied = formula.end()
            else:
                copied = start + token.stop - token.start
                self._token(self.text[start:copied], start, copied)
        self._write(self.text[copied:])
        return Source(self.written.name, tuple(self.lines), self.written, tuple(self.origins))

    def _write(self, text: str) -> None:
        first, *others = text.split("\n")
        self.lines[-1] += first
        self.lines += others

    def _token(self, text: str, start: int, stop: int) -> None:
        if text[0].isalnum() and self.lines[-1][-1:].isalnum():
            self._write(" ")
        place = len(self.lines), len(self.lines[-1]) + len(text) - len(text.lstrip())
        self.origins.append(Segment(place, self._position(start), self._position(stop)))
        self.output.append(text.strip())
        self._write(text)

    def _formula(self, formula: re.Match[str], before: str, after: str) -> None:
        self.names.bound = [name for name, _, _ in self.binders]
        joined = {before, after} & {*RELATIONS, *_CONNECTIVES}
        level = ATOM if {before, after} & {*"+-*/^"} else STATEMENT if joined else LIST
        steps = self.statement in ("show", "given") and not self.depth and level == LIST
        try:
            found = words(
                read(formula[0], self.names), level, f" {self.statement} " if steps else ", "
            )
        except LatexError as error:
            raise self._error(error, formula.start()) from None
        for word in found:
            self._word(word, formula.start())
        self._write("\n" * (self._position(formula.end())[0] - len(self.lines)))

    def _word(self, word: Word, offset: int) -> None:
        """A relation stays on its line, by which a step is reported."""
        if word.breaks:
            self._write("\n" * (self._position(offset + word.start)[0] - len(self.lines)))
        self._token(word.text, offset + word.start, offset + word.stop)

    def _follow(self, place: int) -> None:
        """Note what the token declares or binds, and which bindings it ends."""
        text = self._at(place)
        if self._starts_statement(place):
            self._end_define()
            self.statement, self.depth, self.binders = text, 0, []
            self._declare(place + 1)
        self.depth += _DEPTH.get(text, 0)
        while self.binders and (
            self.binders[-1][1] > self.depth
            or (text == "," and self.binders[-1][1] == self.depth and place > self.binders[-1][2])
        ):
            self.binders.pop()
        if text in _QUANTIFIERS or (text == "(" and self._at(place - 1) in _BINDERS):
            variables, end = self._bindings(place + 1, ":")
            self.binders += [(name, self.depth, end) for name, _ in variables]

    def _starts_statement(self, place: int) -> bool:
        """No word is reserved, but a name that follows a whole term is no part of it."""
        if self._at(place) not in _STATEMENTS or (self._at(place) == "given" and self.depth):
            return False
        before = self.tokens[place - 1]
        ends = before.kind != "symbol" or before.text in ")]$"
        waits = before.text in (*_CONNECTIVES, *_QUANTIFIERS, "by", self.statement)
        follows = self._at(place + 1) not in (*RELATIONS, *"+*/^,:)]")
        return follows and (not place or before.text == "opaque" or (ends and not waits))

    def _declare(self, start: int) -> None:
        random = self.statement in ("random", "sample")
        if self.statement in _BLOCKS:
            self.names = Names()
        elif self.statement in _DECLARING:
            colon = self._list_end(start, ",")
            sorts = [
                x.text for x in self.tokens[colon + 1 : self._list_end(colon + 1, ",", "->") : 2]
            ]
            if self._at(colon) == ":" and sorts:
                declaration = Declaration(tuple(sorts[:-1]), sorts[-1], random)
                self.names.table |= {x.text: declaration for x in self.tokens[start:colon:2]}
        elif self.statement in ("sample", "define"):
            variables = self._bindings(start + 2, "]")[0] if self._at(start + 1) == "[" else []
            self.binders = [(name, 0, len(self.tokens)) for name, _ in variables]
            declaration = Declaration(tuple(sort for _, sort in variables), "real", random)
            self.defining = self._at(start), declaration, len(self.output)
        else:
            self._bind_limit(start)

    def _bind_limit(self, place: int) -> None:
        """`as int n -> infinity` binds `n` in what comes before it."""
        while self._at(place) and not self._starts_statement(place):
            if self._at(place) == "as" and self._at(place + 1) in _SORTS:
                self.binders.append((self._at(place + 2), 0, len(self.tokens)))
            place += 1

    def _list_end(self, place: int, *separators: str) -> int:
        while self._at(place + 1) in separators:
            place += 2
        return place + 1

    def _end_define(self) -> None:
        """Declare it, now that its text shows whether it is a statement, and whether random."""
        if not self.defining:
            return
        name, declaration, start = self.defining
        texts, self.defining = self.output[start:], None
        if self.statement == "define" and "=" in texts:
            body, table = texts[texts.index("=") + 1 :], self.names.table
            outer = list(_outside_calls(body))
            stated = any(x in _OF_STATEMENTS or self.names.sort(x) == "statement" for x in outer)
            random = any(table[x].random for x in body if x in table)
            declaration = replace(
                declaration, sort="statement" if stated else "real", random=random
            )
        self.names.table[name] = declaration

    def _bindings(self, place: int, end: str) -> tuple[list[tuple[str, str]], int]:
        """The variables and types of the bindings that start here, and the place of their `end`."""
        parts, depth = [list[str]()], 0
        while (text := self._at(place)) != end or depth:
            depth += _DEPTH.get(text, 0)
            if not text or depth < 0 or (text in _QUANTIFIERS and "if" not in parts[-1]):
                return [], place
            if text == "," and not depth:
                parts.append([])
            else:
                parts[-1].append(text)
            place += 1
        return [_variable(part) for part in parts if part], place


def _variable(binding: list[str]) -> tuple[str, str]:
    sort = binding.pop(0) if binding[0] in _SORTS and binding[1:] else "index"
    if binding[1:2] in ([">"], [">="]):
        return binding[0], "int" if sort == "index" else sort
    if binding[1:2] not in (["if"], ["in"]):
        for relation, name in pairwise(binding):
            if relation in ("<", "<="):
                return name, "int" if sort == "index" else sort
    return binding[0], sort


def _outside_calls(texts: list[str]) -> Iterator[str]:
    calls = [False]
    for before, text in zip(["", *texts], texts, strict=False):
        if text in ("(", "["):
            calls.append(calls[-1] or (before.isidentifier() and before not in _CONNECTIVES))
        elif text in (")", "]"):
            calls = calls[:-1] or calls
        elif not calls[-1]:
            yield text
