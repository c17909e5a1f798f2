"""What the symbols of a paper are, judged by how it uses them.

A name with places carries their shape after a space: `R _(` is `R` with one subscript and one
argument. So `B` and `B(h)` are different names, and `base` gives `B` for both.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count, groupby, pairwise, takewhile

from exact.latex.cursor import Cursor
from exact.latex.items import Item, LatexError, every_item, split
from exact.latex.names import Lettering, Meaning, Names, flattened
from exact.latex.papers.phrases import PROPERTIES_OF
from exact.latex.rows import relates
from exact.latex.tree import Tree
from exact.latex.vocabulary import (
    BIG,
    LINKS,
    NORMS,
    OPERATORS,
    ORDERS,
    QUANTIFIERS,
    RELATIONS,
    SET_OPERATORS,
    SUFFIXES,
    WORDS,
)

_SEPARATORS = (",", ";", r"\parallel")
_USUAL_FUNCTIONS = ("f", "g", "h", "phi", "varphi", "psi", "Psi", "Phi", "ell")
_BINARY = (*OPERATORS, *SET_OPERATORS)
_NOTHING = Item("end", "", 0, 0)


def base(name: str) -> str:
    return name.partition(" ")[0]


def _stem(symbol: Lettering) -> str:
    return "".join(symbol.parts)


def _head(symbol: Lettering) -> str:
    return _stem(symbol) + "_" * bool(symbol.below)


def symbols(
    text: str, items: list[Item], around: str = "", chances: Sequence[str] = (r"\Pr",)
) -> Iterator[tuple[Lettering, Item, list[Item], str]]:
    """Each symbol, the item before it, the three after it, and the bracket or script around.

    In the brackets after one of `chances`, the last is `\\Pr`.
    """
    cursor = Cursor(text, Names(lenient=True))
    cursor.items = list(items)
    while (item := cursor.peek()) is not cursor.end:
        start, symbol = cursor.place, None
        before = cursor.previous() if start else _NOTHING
        if cursor.at_symbol():
            with suppress(LatexError):
                symbol = cursor.symbol()
        if symbol:
            yield symbol, before, [cursor.peek(i) for i in range(3)], around
            for mark, script in (("_", symbol.below), ("^", symbol.above)):
                yield from symbols(text, script.items, mark) if script else ()
        else:
            cursor.place = start + 1
            likely = before.text in chances or (
                around == r"\Pr" and item.text == "(" and before.kind in ("end", "symbol")
            )
            inner = r"\Pr" if likely else before.text if before.text in ("_", "^") else item.text
            yield from symbols(text, item.items, inner, chances) if item.items else ()


@dataclass
class Usage(Names):
    """The names of one chapter. Each set holds stems: names without their subscripts."""

    declared: bool = False
    lenient: bool = True
    variables: set[str] = field(default_factory=set)
    """Those that a sum, a quantifier or the like binds somewhere."""
    ends: set[str] = field(default_factory=set)
    """The upper limits of sums."""
    wholes: set[str] = field(default_factory=set)
    """The names that were whole numbers until a theorem introduced them anew."""
    families: set[str] = field(default_factory=set)
    matrices: set[str] = field(default_factory=set)
    """Those with two subscripts side by side, as in `x_{ij}`."""
    from_zero: set[str] = field(default_factory=set)
    iterates: set[str] = field(default_factory=set)
    """Those whose superscript is an index."""
    functions: set[str] = field(default_factory=set)
    scalars: set[str] = field(default_factory=set)
    """Those that are seen in arithmetic without an argument."""
    sets: set[str] = field(default_factory=set)
    elements: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    vectors: set[str] = field(default_factory=set)
    parts: dict[str, list[str]] = field(default_factory=dict)
    """The letter, accents and marks of each name that has been read."""
    observed: dict[str, str] = field(default_factory=dict)
    """For each function of one observation, which is read as a random family: the observations."""
    usual: dict[str, list[Tree]] = field(default_factory=dict)
    """The variables with which a statement about every member of a family is written."""
    tuples: dict[str, set[str]] = field(default_factory=dict)
    """The letters in each named list, such as the sample `S = (z_1, ..., z_m)`."""
    _alone: set[str] = field(default_factory=set)
    _chances: set[str] = field(default_factory=set)
    """Holds a plain `P`, if that is seen to be a probability."""
    _compared: set[str] = field(default_factory=set)
    """Those that are seen in arithmetic or in an inequality."""
    _names_e: bool = False
    """Whether a plain `E` ends a term somewhere. If not, `EX` is an expectation."""
    _gaps: bool = False
    r"""Whether `\Delta` is a number somewhere. If not, `\Delta x` is one name."""

    def learn(self, formulas: Sequence[tuple[str, list[Item]]]) -> None:
        for _, items in formulas:
            for group in (items, *(x.items for x in every_item(items) if x.items)):
                self._alone.update(run[0].text for run in _runs(group) if len(run) == 1)
                self._gaps |= any(
                    x.text == "Delta" and y.kind != "letter" and y.text not in ("_", "(", *SUFFIXES)
                    for x, y in pairwise([*group, _NOTHING])
                )
                self._names_e |= any(
                    x.text == "E" and y.text in ("", ",", "^", ".", "'", *LINKS, *_BINARY)
                    for x, y in pairwise([*group, _NOTHING])
                )
                self._learn_binders(group)
                self._chances.update(
                    x.text
                    for x, y in pairwise(group)
                    if x.text == "P" and y.holds("<", "<=", ">", ">=", r"\bigcup", r"\exists")
                )
        self.ends -= {*"xyz"}  # these are whole only in the sum that they end
        self.variables |= {*"ijk"} - self.ends
        for text, items in formulas:
            self.join_words(items)
            if (space := re.search(r"\\in\s*\\mathbb\s*\{?R\}?\s*\^", text)) and len(text) < 200:
                listed = split([x for x in items if x.stop <= space.start()], *LINKS)[0]
                self.vectors.update(_stem(x[0]) for x in symbols(text, listed) if not x[3])
            for use in symbols(text, items, chances=[r"\Pr", *self._chances]):
                self._learn_symbol(*use)
        self.events -= self._compared if self._chances else set()  # P[X] may be a mean
        self.sets -= self.events

    def non_sets(self) -> set[str]:
        """The stems that are seen to be no sets."""
        return self._compared | self.ends | self.events | self.functions

    def ends_in(self, items: list[Item]) -> set[str]:
        """Those of the `ends` that this formula uses as one."""
        own = Usage()
        for group in (items, *(x.items for x in every_item(items) if x.items)):
            own._learn_binders(group)
        return own.ends & self.ends

    def join_words(self, items: list[Item]) -> None:
        """`KL(p, q)` is no product, as `K` is never seen alone."""
        for run in list(_runs(items)):
            word, stop = "".join(x.text for x in run), items.index(run[-1]) + 1 if run[1:] else 0
            called = stop and stop < len(items) and items[stop].text in ("(", "[")
            if (word in WORDS and run[2:]) or ((run[2:] or called) and not self._alone >= {*word}):
                kind = "symbol" if word in WORDS else "word"
                joined = Item(kind, WORDS.get(word, word), run[0].start, run[-1].stop, run[0].apart)
                items[stop - len(run) : stop] = [joined]
        for place in reversed(range(len(items) - 1)) if not self._gaps else ():
            if items[place].text == "Delta" and (after := items[place + 1]).kind == "letter":
                items[place : place + 2] = [
                    Item("word", f"Delta{after.text}", items[place].start, after.stop)
                ]
        for item, after in pairwise(items) if not self._names_e else ():
            if (item.kind, item.text) == ("letter", "E") and after.text not in ("(", "[", "_"):
                item.kind, item.text = "symbol", r"\E"
        for item in items:
            self.join_words(item.items) if item.items else None

    def _learn_binders(self, items: list[Item]) -> None:
        for place, item in enumerate(items):
            texts = [x.text for x in items[place : place + 5]] if item.text == r"\ldots" else []
            if texts[1:2] == [","] and texts[2:] and not texts[3:] and texts[2].isalpha():
                self.ends.add(texts[2])
            elif item.text in QUANTIFIERS:
                self._learn_variables(items[place + 1 : place + 4])
            elif item.text == r"\{" and item.holds(":", r"\mid") and item.holds(r"\in"):
                self._learn_variables(item.items)
            elif item.text in BIG:
                scripts = items[place + 1 : place + 5]
                for mark, script in takewhile(
                    lambda x: x[0].text in ("_", "^"),
                    zip(scripts[::2], scripts[1::2], strict=False),
                ):
                    if mark.text == "_":
                        self._learn_variables(script.items or [script])
                    else:
                        self.ends.update(
                            x.text for x in script.items or [script] if x.kind == "letter"
                        )

    def _learn_variables(self, items: list[Item]) -> None:
        sides = split(items, *LINKS, ":")
        between = len(sides) == 3 and not any(x.text in (r"\in", ":") for x in items)
        self.ends.update(x.text for x in sides[-1] if between and x.kind == "letter")
        for named in split(sides[between], ","):
            if [x.kind for x in named] == ["letter"]:
                self.variables.add(named[0].text)

    def _learn_symbol(
        self, symbol: Lettering, before: Item, after: list[Item], around: str
    ) -> None:
        stem, (first, second, _) = _stem(symbol), after
        above = [x.text for x in symbol.above.items] if symbol.above else []
        if symbol.below:
            varies = any(
                x.text in self.variables and x.kind == "letter"
                for x in every_item(symbol.below.items)
            )
            if varies or not symbol.joined() or (first.text, second.text) == (",", r"\ldots"):
                self.families.add(stem)
            below = [x.text for x in symbol.below.items]
            self.from_zero |= {stem} if below == ["0"] else set()
            self.matrices |= {stem} if below[1:] and {*below} <= self.variables else set()
        if above == ["0"]:
            self.iterates.add(stem)
        if before.text == r"\in" or (symbol.parts[1:] == ["cal"] and first.text != "("):
            self.sets.add(stem)
        if first.text == r"\in" and (second.kind == "letter" or second.text in SUFFIXES):
            self.elements.add(stem)
        lone = before is _NOTHING and first.kind == "end"
        operand = before.text in ("", "{", *SET_OPERATORS) and first.text in ("", *SET_OPERATORS)
        builder = second.holds(":", r"\mid") and second.items[0].text not in QUANTIFIERS
        braced = second.text == r"\{" and relates(second.items) and not builder
        named = stem[0].isupper() or not self._chances  # P(x) may be a density
        if (around == r"\Pr" and operand and named) or (first.text in ("=", ":=") and braced):
            self.events.add(stem)
        if {before.text, first.text} & {
            "+",
            "*",
            "/",
            "<",
            "<=",
            ">",
            ">=",
        } or first.kind == "letter":
            self._compared.add(stem)
        transposed = above == [r"\top"] or (above == ["T"] and first.kind == "letter")
        normed = around in NORMS and before.text in ("", ",", "-") and first.text in ("", ",", "-")
        if transposed or normed or {"bf", "vec"} & {*symbol.parts[1:]}:
            self.vectors.add(stem)
        if first.text == "(" and _is_argument(first) and not above:
            self.functions.add(_head(symbol))
        elif first.text not in ("(", "[") and not lone and around != "_":
            neighbours = {before.text, first.text}
            if (
                neighbours & (OPERATORS | RELATIONS)
                or before.kind in ("number", "letter")
                or above
                or first.kind == "letter"
            ):
                self.scalars.add(_head(symbol))
        elif lone and around == "{":
            self.scalars.add(_head(symbol))

    def is_free(self, *names: str) -> bool:
        used = self.variables, self.families, self.functions, self.bound
        return not any(name in stems for name in names for stems in used)

    def is_operator(self, symbol: Lettering, brackets: Item) -> bool:
        stem, inside = _stem(symbol), list(every_item(brackets.items))
        if stem in ("P", "I"):
            events = (_stem(use[0]) in self.events for use in symbols("", brackets.items))
            if not (stated := relates(inside) or any(events)) and brackets.text == "[":
                raise brackets.error("this may be a probability or an expectation")
            return stated
        if stem == "E":
            return not brackets.holds(",") and (
                brackets.text == "[" or stem not in self.scalars | self.sets
            )
        if symbol.parts[0] in ORDERS and symbol.parts[1:] in (["tilde"], ["cal", "tilde"]):
            raise symbol.whole.error("a rate that hides logarithms is not read")
        return stem in PROPERTIES_OF or (symbol.parts[0] in ORDERS and brackets.text == "(")

    def is_number(self, name: Item, brackets: Item) -> bool:
        return True  # or else `meaning` would have taken the brackets

    def commute(self, factors: Sequence[Tree]) -> bool:
        return sum(map(self._is_vector, factors)) < 2

    def _is_vector(self, tree: Tree) -> bool:
        if tree.op == "name":
            return self.stem(tree.text) in self.vectors and "(" not in tree.text
        return tree.op in ("link", "sum", "product", "sign") and any(
            map(self._is_vector, tree.args)
        )

    def stem(self, name: str) -> str:
        return "".join(self.parts.get(base(name), [base(name)]))

    def letter(self, name: str) -> str:
        return self.parts.get(base(name), [base(name)])[0]

    def sort(self, name: str) -> str:
        stem = "" if name in self.bound or "(" in name else self.stem(name)
        return "statement" if stem in self.events else "set" if stem in self.sets else ""

    def fresh(self) -> str:
        spellings = chain("il", (f"i{number}" for number in count(2)))
        return next(
            x for x in spellings if x not in self.bound and (x == "i" or x not in self._alone)
        )

    def variable(self, symbol: Lettering) -> str:
        if symbol.above or symbol.below:
            raise symbol.whole.error("expected the name of a variable")
        self.parts[_stem(symbol)] = symbol.parts
        return _stem(symbol)

    def bound_sort(self, name: str, *uses: Tree) -> str:
        return ""  # types are inferred for each block

    def stands_for_all(self, symbol: Lettering) -> bool:
        return False

    def meaning(self, symbol: Lettering, brackets: Item | None) -> Meaning:
        name, shape, joined = _stem(symbol), "", symbol.joined()
        below = symbol.below.items if symbol.below else []
        worded = any(
            x.kind in ("word", "operator") or x.text in (r"\min", r"\max", r"\mathcal", r"\infty")
            for x in below
        )
        indexed = bool(below) and (
            not joined or (name in self.families | {*self.bound} and not worded)
        )
        if indexed:
            adjoined = all(x.kind == "letter" and x.text in self.variables for x in below)
            adjoined |= name in self.matrices and [x.kind != "symbol" for x in below] == [True] * 2
            shape = "_" * (len(below) if adjoined else len(split(below, *_SEPARATORS)))
        elif joined:
            name = "".join(joined)
        called = bool(brackets) and self._is_called(symbol, brackets or _NOTHING)
        raised, suffix = self._superscript(symbol, called)
        name, shape = name + suffix, shape + "^" * (raised == "place")
        if brackets and called:
            shape += "(" * len(split(brackets.items, *_SEPARATORS))
        self.parts[name] = symbol.parts
        return Meaning(f"{name} {shape}".strip(), len(shape), indexed, raised)

    def _superscript(self, symbol: Lettering, called: bool) -> tuple[str, str]:
        """What it is if it is no power, and what it adds to the name."""
        if not symbol.above:
            return "", ""
        stem, items = _stem(symbol), symbol.above.items
        texts = [item.text for item in items]
        if texts in (["c"], ["C"]) and stem in self.events | self.sets:
            return "", ""
        if [item.kind for item in items] == ["word"] or (texts == ["-", "1"] and called):
            return "name", "inv" if texts[0] == "-" else "_" + "".join(flattened(items))
        counted = texts[:1] == ["0"] or bool(self.variables & {*texts}) or texts[:1] == ["t"]
        if texts == ["("] or (counted and stem in self.iterates | self.vectors):
            return "place", ""
        # An inverse or a complement, of what is not seen to be a number
        operator = texts in (["-", "1"], ["c"]) and stem[0].isupper() and stem not in self.ends
        if called or operator or (stem in self.vectors and not symbol.below):
            raise symbol.whole.error("this superscript may be no power")
        return "", ""

    def _is_called(self, symbol: Lettering, brackets: Item) -> bool:
        head = _head(symbol)
        if brackets.holds(*_SEPARATORS) or symbol.whole.kind == "operator":
            return True
        if _is_argument(brackets) and not (symbol.above and head in self.scalars - self.functions):
            return True
        usual = symbol.parts[0] in _USUAL_FUNCTIONS and head not in self.scalars
        if brackets.text == "[" or brackets.holds(_stem(symbol)):
            return False
        if (head in self.functions or usual) == (head in self.scalars):
            raise symbol.whole.error(
                f"{symbol.whole.text} before brackets may be a function or a factor"
            )
        return head not in self.scalars


def _is_argument(brackets: Item) -> bool:
    """Whether a product would not need these brackets."""
    items = brackets.items
    simple = bool(items) and (
        items[0].kind in ("letter", "word", "number") or items[0].text in SUFFIXES
    )
    return brackets.holds(*_SEPARATORS) or (
        simple and not brackets.holds(*OPERATORS, r"\frac", r"\sqrt", r"\log")
    )


def _runs(items: list[Item]) -> Iterator[list[Item]]:
    """The Latin letters and the Greek ones, with those together that stand side by side."""

    def key(pair: tuple[int, Item]) -> int | None:
        place, item = pair
        script = place and items[place - 1].text in ("_", "^", r"\frac", *SUFFIXES)
        latin = item.stop - item.start == 1 and len(item.text) == 1 and not script
        return None if item.kind != "letter" else item.start - place if latin else -1 - place

    for offset, run in groupby(enumerate(items), key):
        if offset is not None:
            yield [item for _, item in run]
