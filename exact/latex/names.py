r"""Which declared name a symbol such as `\widehat R_j` is. Trusted."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from exact.base.errors import suggestion
from exact.base.text import brief
from exact.latex.cursor import Cursor
from exact.latex.items import Item
from exact.syntax.parser import Parser
from exact.syntax.tokens import Token
from exact.terms.binders import places_of
from exact.terms.signature import FUNCTIONS
from exact.terms.typography import ACCENTS, GREEK

SUFFIXES = {command: suffix for suffix, command in ACCENTS.items()}
_MARKS = {"*": "star", r"\star": "star", r"\prime": "prime", "'": "prime"}
_CHARACTERS = {name: letter for letter, name in GREEK.items()}
# What a symbol may mean when its own name is not declared.
_SECOND_CHOICES = {"varepsilon": ("epsilon", "eps"), "epsilon": ("ε", "eps"), "cal": ("",)}
_SECOND_CHOICES |= {"varphi": ("phi",), "phi": ("φ",), "vartheta": ("theta",), "varrho": ("rho",)}
_WORDS = frozenset((*FUNCTIONS, *GREEK.values(), "ln", "sin", "cos", "tan", "sum", "inf", "sup"))


class Symbol(NamedTuple):
    """A letter or a word with its accents and marks, as the parts of a name, and its scripts."""

    parts: list[str]
    below: Item | None
    above: Item | None
    whole: Item


class Meaning(NamedTuple):
    name: str
    places: int
    indexed: bool
    """Whether the subscript holds places, and is no part of the name."""


class NameReader(Cursor):
    def __init__(self, parser: Parser, token: Token) -> None:
        super().__init__(parser, token)
        self.bound = list(parser.bound)
        self.lapsed: frozenset[str] = frozenset()
        """Names whose binder has just ended, where a reader might take it to reach on."""

    def at_symbol(self) -> bool:
        return self.peek().kind in ("letter", "word") or self.peek().text in SUFFIXES

    def symbol(self) -> Symbol:
        first = self.peek()
        self._check_run()
        parts, below, above = self._accented(), None, None
        while True:
            if self.accept("'"):
                parts.append("prime")
            elif not below and self.accept("_"):
                below = self.argument()
            elif not above and self.accept("^"):
                above = self.argument()
                if above.items and all(x.text in _MARKS for x in above.items):
                    parts += [_MARKS[x.text] for x in above.items]
                    above = None
                    if self.peek().text == "^":
                        raise self.unexpected("one superscript")
            else:
                whole = Item("word", "", first.start, self.previous().stop)
                if len(parts) > 4:
                    raise self.error(whole, "a name may have three accents and marks")
                return Symbol(parts, below, above, whole)

    def _accented(self) -> list[str]:
        if not self.at_symbol():
            raise self.unexpected("a letter")
        item = self.take()
        if item.text not in SUFFIXES:
            return [item.text]
        group = self.argument()
        if len(group.items) > 1 and group.items[0].text not in SUFFIXES:
            raise self.error(group, rf"an accent covers one letter, as in {item.text}{{R}}_j")
        with self.within(group.items, group.stop):
            return [*self._accented(), SUFFIXES[item.text]]

    def _check_run(self) -> None:
        """Letters side by side are a product, unless they might be a word."""
        first = self.peek()
        if first.kind != "letter" or (self.place and self._adjoin(self.previous(), first)):
            return
        length = 1
        while self._adjoin(self.peek(length - 1), self.peek(length)):
            length += 1
        run = [self.peek(ahead) for ahead in range(length)]
        word = "".join(item.text for item in run)
        known = word in self.parser.names or word in self.bound or word in _WORDS
        if length > 1 and (known or (length > 3 and not self.parser.declared)):
            command = word in _WORDS and word not in ("abs", "ceil", "floor")
            one = "\\" + word if command else rf"\mathit{{{word}}}"
            raise self.formula.ambiguous(first.start, run[-1].stop, one, r" \cdot ".join(word))

    def _adjoin(self, first: Item, second: Item) -> bool:
        letters = first.kind == second.kind == "letter" and len(first.text + second.text) == 2
        return letters and first.stop == second.start == first.start + 1 == second.stop - 1

    def joined(self, symbol: Symbol) -> list[str] | None:
        """The parts of the name that the symbol is with its subscript, if that can be in a name."""
        if not symbol.below:
            return symbol.parts
        words = _flattened(symbol.below.items)
        return [*symbol.parts, "_" + "".join(words)] if words and all(words) else None

    def meanings(self, symbol: Symbol, called: bool) -> list[Meaning]:
        """What is declared and fits. `called` says whether brackets follow that may hold places."""
        joined = self.joined(symbol)
        for second in (False, True):
            found = [
                Meaning(name, places, False)
                for name, places in self._declared(joined or [], second)
                if called or not places
            ]
            if symbol.below:
                numeral = [item.kind for item in symbol.below.items] == ["number"]
                found += [
                    Meaning(name, places, True)
                    for name, places in self._declared(symbol.parts, second)
                    if places and not (numeral and found and self._takes_index(name))
                ]
            if found:
                return found
        return []

    def _takes_index(self, name: str) -> bool:
        return places_of(self.parser.names[name])[0] == "index"

    def _declared(self, parts: list[str], second: bool) -> Iterator[tuple[str, int]]:
        if not parts:
            return
        choices = []
        for place, part in enumerate(parts):
            stem = part.removeprefix("_")
            words = [stem, _CHARACTERS.get(stem, stem), *_SECOND_CHOICES.get(stem, ()) * second]
            choices.append({glue + x for x in words for glue in ("", "_" * bool(place and x))})
        for name in sorted(set(map("".join, product(*choices)))):
            if name in _CHARACTERS and parts[1:] and parts[1][0] == "_" and name != parts[0]:
                continue  # `x_i` is not xi
            if name in self.bound:
                yield name, 0
            elif name in self.parser.names:
                yield name, len(places_of(self.parser.names[name]))

    def meaning(self, symbol: Symbol, called: bool) -> Meaning:
        found, joined = self.meanings(symbol, called), self.joined(symbol)
        written, whole = brief(self.written(symbol.whole)), symbol.whole
        if len(found) > 1:
            first, second = (x.name + "[...]" * bool(x.places) for x in found[:2])
            raise self.error(whole, f"{written} is ambiguous: it may be {first} or {second}")
        spelling = "".join(symbol.parts if found and found[0].indexed else joined or symbol.parts)
        if not found and (self.parser.declared or not joined or self._is_family(spelling)):
            raise self.error(whole, self._unknown(written, symbol, spelling))
        meaning = found[0] if found else Meaning(spelling, 0, False)
        if symbol.below and not meaning.indexed:
            self._check_fixed(symbol, _flattened(symbol.below.items), meaning.name)
        if meaning.name in self.lapsed:
            fault = f"{meaning.name} is ambiguous: bracket all that its binder covers, or rename it"
            raise self.error(whole, fault)
        if symbol.parts != [meaning.name] or not self.text.startswith("\\mathit", whole.start):
            self.reserve(meaning.name, spelling, whole)
        return meaning

    def reserve(self, name: str, spelling: str, item: Item) -> None:
        """Two symbols that differ on paper must not become one name."""
        other, written = self.parser.spellings.setdefault(name, (spelling, self.written(item)))
        if other != spelling:
            both = f"{brief(self.written(item))} and {brief(written)}"
            raise self.error(item, f"{both} would both be {name}: declare {spelling} and {other}")

    def _check_fixed(self, symbol: Symbol, words: list[str], name: str) -> None:
        """A name is one number, so it cannot vary with a bound variable in its subscript."""
        if varying := {*words, "".join(words)} & {*self.bound, *self.lapsed}:
            stem = "".join(symbol.parts)
            fault = f"{name} does not vary with {min(varying)}: declare {stem} : index -> real"
            raise self.error(symbol.whole, fault)

    def _is_family(self, name: str) -> bool:
        return name in self.parser.names and self.parser.names[name].op == "fun"

    def _unknown(self, written: str, symbol: Symbol, spelling: str) -> str:
        if self._is_family(spelling):
            return f"{written} needs an index"
        stem = "".join(symbol.parts)
        if not self.joined(symbol):
            return f"{written} is not declared: it needs a family {brief(stem)}"
        family = f" or a family {brief(stem)}" if symbol.below else ""
        hint = suggestion(spelling, self.parser.names)
        return f"{written} is not declared: it needs the name {brief(spelling)}{family}{hint}"


def _flattened(items: list[Item]) -> list[str]:
    """The words of a subscript, with "" for what cannot be in a name."""
    words: list[str] = []
    suffix = ""
    for item in items:
        if item.text in SUFFIXES and not suffix:
            suffix = SUFFIXES[item.text]
            continue
        if item.kind == "group":
            words += (item.text == "{" and _flattened(item.items)) or [""]
        elif item.text in ("_", ","):
            words.append("_")
        else:
            word = item.text[1:] if item.text in (r"\min", r"\max") else item.text
            words.append(word if f"_{word}".isidentifier() else "")
        words += [suffix] * bool(suffix)
        suffix = ""
    return words + [""] * bool(suffix)
