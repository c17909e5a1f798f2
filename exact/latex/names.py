r"""Which declared name a symbol such as `\widehat R_j` is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from typing import NamedTuple

from exact.base.errors import suggestion
from exact.base.text import brief
from exact.latex.items import Item
from exact.latex.tree import Tree, is_statement, walk
from exact.latex.vocabulary import SUFFIXES
from exact.terms.typography import GREEK

_CHARACTERS = {name: letter for letter, name in GREEK.items()}
# What a symbol may mean when its own name is not declared.
_SECOND_CHOICES = {"varepsilon": ("epsilon", "eps"), "epsilon": ("ε", "eps"), "cal": ("",)}
_SECOND_CHOICES |= {"varphi": ("phi",), "phi": ("φ",), "vartheta": ("theta",), "varrho": ("rho",)}


class Lettering(NamedTuple):
    """A letter or a word with its accents and marks, as the parts of a name, and its scripts."""

    parts: list[str]
    below: Item | None
    above: Item | None
    whole: Item
    """Its `text` is the symbol as it was written."""

    def joined(self) -> list[str] | None:
        """The parts of the name that it is with its subscript, if that can be in a name."""
        if not self.below:
            return self.parts
        words = flattened(self.below.items)
        return [*self.parts, "_" + "".join(words)] if words and all(words) else None


class Meaning(NamedTuple):
    name: str
    places: int
    indexed: bool
    """Whether the subscript holds places, and is no part of the name."""
    raised: str = ""
    """What the superscript is, if not a power: a "place", or part of the "name"."""


@dataclass(frozen=True)
class Declaration:
    places: tuple[str, ...] = ()
    sort: str = "real"
    random: bool = False


@dataclass
class Names:
    """The names that a formula may use, and the questions that the reader asks about them."""

    table: dict[str, Declaration] = field(default_factory=dict)
    declared: bool = True
    """Without it, a symbol that is not in the table is a new real variable."""
    numbers: bool = False
    """Whether each such variable is sure to be a number, as it will be given a value."""
    bound: list[str] = field(default_factory=list)
    lapsed: frozenset[str] = frozenset()
    """Names whose binder has just ended, where a reader might take it to reach on."""
    spellings: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each name that has been used: its symbol, as a name and as it was written."""
    lenient: bool = False
    """Whether what the language has no word for is read as an unknown, and not refused."""

    def is_free(self, *names: str) -> bool:
        return not any(name in self.table or name in self.bound for name in names)

    def is_operator(self, symbol: Lettering, brackets: Item) -> bool:
        """Whether `P`, `E` or `O` before these brackets has its usual meaning."""
        return self.is_free(symbol.parts[0], "".join(symbol.parts))

    def is_number(self, name: Item, brackets: Item) -> bool:
        """Whether the name multiplies the brackets after it, as in `p(1 - p)`."""
        return self.declared or self.numbers or brackets.holds(name.text)

    def is_random(self, name: str) -> bool:
        return name in self.table and self.table[name].random

    def commute(self, factors: Sequence[Tree]) -> bool:
        return True

    def sort(self, name: str) -> str:
        known = name in self.table and name not in self.bound
        return self.table[name].sort if known else ""

    def states(self, tree: Tree) -> bool:
        return is_statement(tree) or (tree.op == "name" and self.sort(tree.text) == "statement")

    def fresh(self) -> str:
        """A name for a bound variable that the formula does not spell out."""
        spellings = (f"{letter}{number or ''}" for number in count() for letter in "kl")
        return next(name for name in spellings if self.is_free(name))

    def variable(self, symbol: Lettering) -> str:
        """The name under which a binder binds the symbol."""
        if symbol.above or not (parts := symbol.joined()):
            raise symbol.whole.error("expected the name of a variable")
        known = [x.name for x in self.meanings(symbol, False) if not x.indexed]
        return known[0] if known else "".join(parts)

    def bound_sort(self, name: str, *uses: Tree) -> str:
        """The type of a bound variable: that of a place where it stands, or its declared one."""
        for use in walk(*uses):
            ranked = use.op == "in" or (use.op, use.text) == ("call", "rank")
            if ranked and use.args[0] == Tree("name", name):
                return "index"
            if use.op == "name" and use.text in self.table:
                for arg, sort in zip(use.args, self.table[use.text].places, strict=False):
                    if arg == Tree("name", name) and sort != "real":
                        return sort
        used = sum(use == Tree("name", name) for use in walk(*uses)) > 1  # once is the binding
        return self.table[name].sort if used and name in self.table else ""

    def stands_for_all(self, symbol: Lettering) -> bool:
        """Whether it is a `J` that is not declared, which is the set of all indices."""
        if self.meanings(symbol, True):
            return False
        if symbol.parts not in (["J"], ["J", "cal"]) or symbol.below or symbol.above:
            name = "".join(symbol.parts)
            fault = f"only J stands for all indices: declare this set, as in let {name} : set"
            raise symbol.whole.error(fault)
        self._reserve("the set of all indices", "".join(symbol.parts), symbol.whole)
        return True

    def meanings(self, symbol: Lettering, called: bool) -> list[Meaning]:
        """What is declared and fits. `called` says whether brackets follow that may hold places."""
        for second in (False, True):
            found = [
                Meaning(name, places, False)
                for name, places in self._declared(symbol.joined() or [], second)
                if called or not places or (places == 1 and self.sort(name) == "statement")
            ]
            if symbol.below:
                numeral = [item.kind for item in symbol.below.items] == ["number"]
                found += [
                    Meaning(name, places, True)
                    for name, places in self._declared(symbol.parts, second)
                    if places and not (numeral and found and self.table[name].places[0] == "index")
                ]
            if found:
                return found
        return []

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
            elif name in self.table:
                yield name, len(self.table[name].places)

    def meaning(self, symbol: Lettering, brackets: Item | None) -> Meaning:
        """The one thing that the symbol means before these brackets, if any follow."""
        found = self.meanings(symbol, bool(brackets and not symbol.above))
        joined, whole = symbol.joined(), symbol.whole
        if len(found) > 1:
            first, second = (x.name + "[...]" * bool(x.places) for x in found[:2])
            raise whole.error(f"{brief(whole.text)} is ambiguous: it may be {first} or {second}")
        spelling = "".join(symbol.parts if found and found[0].indexed else joined or symbol.parts)
        if not found and (self.declared or not joined or self._is_family(spelling)):
            raise whole.error(self._unknown(symbol, spelling))
        meaning = found[0] if found else Meaning(spelling, 0, False)
        if symbol.below and not meaning.indexed:
            self._check_fixed(symbol, flattened(symbol.below.items), meaning.name)
        if symbol.parts != [meaning.name] or not whole.text.startswith("\\mathit"):
            self._reserve(meaning.name, spelling, whole)
        return meaning

    def _reserve(self, name: str, spelling: str, item: Item) -> None:
        """Two symbols that differ on paper must not become one name."""
        other, written = self.spellings.setdefault(name, (spelling, item.text))
        if other != spelling:
            both = f"{brief(item.text)} and {brief(written)}"
            raise item.error(f"{both} would both be {name}: declare {spelling} and {other}")

    def _check_fixed(self, symbol: Lettering, words: list[str], name: str) -> None:
        """A name is one number, so it cannot vary with a bound variable in its subscript."""
        if varying := {*words, "".join(words)} & {*self.bound, *self.lapsed}:
            stem = "".join(symbol.parts)
            fault = f"{name} does not vary with {min(varying)}: declare {stem} : index -> real"
            raise symbol.whole.error(fault)

    def _is_family(self, name: str) -> bool:
        return name in self.table and bool(self.table[name].places)

    def _unknown(self, symbol: Lettering, spelling: str) -> str:
        written, stem = brief(symbol.whole.text), "".join(symbol.parts)
        if self._is_family(spelling):
            return f"{written} needs an index"
        if not symbol.joined():
            return f"{written} is not declared: it needs a family {brief(stem)}"
        family = f" or a family {brief(stem)}" if symbol.below else ""
        hint = suggestion(spelling, self.table)
        return f"{written} is not declared: it needs the name {brief(spelling)}{family}{hint}"


def flattened(items: list[Item]) -> list[str]:
    """The words of a subscript, with "" for what cannot be in a name."""
    words: list[str] = []
    suffix = ""
    for item in items:
        if item.text in SUFFIXES and not suffix:
            suffix = SUFFIXES[item.text]
            continue
        if item.kind == "group":
            words += (item.text == "{" and flattened(item.items)) or [""]
        elif item.text in ("_", ","):
            words.append("_")
        else:
            word = item.text[1:] if item.text in (r"\min", r"\max", r"\infty") else item.text
            words.append(word if f"_{word}".isidentifier() else "")
        words += [suffix] * bool(suffix)
        suffix = ""
    return words + [""] * bool(suffix)
