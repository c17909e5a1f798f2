"""One formula of a paper: its statements, its side notes, and what could not be read."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from exact.latex.items import Item, LatexError, every_item, items_of, split
from exact.latex.papers.macros import Place
from exact.latex.papers.passages import Math
from exact.latex.papers.usage import Usage, base, symbols
from exact.latex.reader import Reader
from exact.latex.rows import relates, statements
from exact.latex.sets import conjuncts, is_infinite, is_set
from exact.latex.sets import event as event_of
from exact.latex.tree import (
    TRUE,
    Tree,
    infix,
    is_statement,
    node,
    operands,
    replaced,
    rewritten,
    variables,
    walk,
)
from exact.latex.vocabulary import LINKS, LOGIC, OPERATORS, RELATIONS, ROW

_MARGIN = 2
_JOINING = LOGIC | {",", ";", ":", r"\text{as}"}
_CONDITIONS = re.compile(
    r"(?i)\(?(?:where|with|for|if|when|whenever|provided|assuming|given|on|under|unless|otherwise|w\.h\.p|w\.p\.|a\.s\.|almost)(?!\w)"
)
"""A side note that starts so is a part of the sentence. Any other is the reason for a step."""
_ARRAY = re.compile(
    r"(?s)(\s*(?:\\begin\{equation\*?\}|\\label\{[^{}]*\}|\s)*)(\\begin\{array\}\{[rlc]+\})"
    r"(?=[^&]*&\s*(?:[=<>]|\\[lg]e))(.*)(\\end\{array\})"
)
"""An array that only aligns a chain."""
_OUTWARD = re.compile(r"(\\in(?:\s|\\[,;!]|\\left)*)([][])([^][(),]+,[^][(),]+)([][])")
"""An interval, whose open ends may be written as in `]0, 1[`."""
_THOUSANDS = re.compile(
    r"(?<![\d._^])\d{1,3}(?:\\,\d{3})+(?!\d)|(?<=[=<>\s])\d{1,3}(?:,\d{3})*,0\d\d(?=[.,]?\s*$)"
)
"""Digits in groups. After a comma the last starts with 0, since `100,200` may be a list."""
_LAYOUT = re.compile(r"\\mathop(?=\s*\{?:)|\\(?:qed|square|Box)\b|\\[hv]space\*?\{[^{}]*\}\s*$")
_ORDERED = re.compile(
    r"""(?x) \s* (?P<x> (?:\\[A-Za-z]+ \s*)? (?:[A-Za-z] | \{[A-Za-z]\})? ) _ \{?1\}?
    \s* (?P<link> \\leq?|\\geq?|<|>|\\subseteq ) (?: \s* (?P=x) _ \{?[23]\}? \s* (?P=link) )*
    \s* \\[lc]?dots[bc]? (?: \s* (?P=link) \s* (?P=x) _ \{? (?P<end>[A-Za-z]) \}? )? [\s.,]*"""
)
"""A list in order, such as nested classes."""
_UNITED = re.compile(
    r"""(?x) (?<=[({[]) \s* (?P<x> (?:\\math[a-z]+ \s*)? (?:[A-Z] | \{[A-Z]\}) ) _ \{?1\}?
    \s* \\(?P<sign>cup|cap) (?: \s* (?P=x) _ \{?2\}? \s* \\(?P=sign) )?
    \s* \\[lc]?dots[bc]? \s* \\(?P=sign) \s* (?P=x) _ \{? (?P<end>[A-Za-hk-z]) \}?
    (?= \s* (?:\\(?:right|[Bb]igg?r?))? (?:[])]|\\\}) )"""
)
"""A union or an intersection with dots, alone in its brackets."""
SUBJECT = Tree("name", "subject")
"""Stands for a term that is put in later."""


@dataclass(eq=False)
class Formula:
    math: Math
    items: list[Item] = field(default_factory=list)
    clauses: list[Tree] = field(default_factory=list)
    notes: list[str | Math] = field(default_factory=list)
    """The words and formulas of side notes that say when it holds."""
    faults: list[str] = field(default_factory=list)
    """Why a part of it is not in the draft."""
    stems: set[str] = field(default_factory=set)
    states: bool = False
    """Whether it asserts something, and is not a mere term."""
    opaque: bool = False
    chosen: dict[Tree, Tree] = field(default_factory=dict)
    """For each clause that is part of a choice by argmin or argmax: what is chosen."""
    parts: list["Formula"] = field(default_factory=list)
    """The formulas that a phrase made it of."""
    guessed: str = ""
    """What had to be guessed in order to read it."""
    usage: Usage | None = None
    """What it was read with."""
    whole: "Formula | None" = None
    """The statement that it is the head of."""

    @classmethod
    def scanned(cls, math: Math) -> "Formula":
        if array := "{array}" in math.text and _ARRAY.match(math.text):
            blanked = array[1] + " " * len(array[2]) + array[3] + " " * len(array[4])
            math = math._replace(text=blanked + math.text[array.end() :])
        math = math._replace(text=_respelt(math.text))
        formula = cls(math, states=math.display)
        try:
            formula._take_notes(items_of(formula.text, lenient=True))
        except LatexError as error:
            formula.faults.append(str(error))
        formula.states |= relates(formula.items) or bool(formula.faults)
        return formula

    @property
    def text(self) -> str:
        return f"$ {self.math.text} $"

    def place(self, tree: Tree | None = None) -> Place:
        return self.math.place(tree.start - _MARGIN if tree else None)

    def part(self, items: list[Item]) -> "Formula":
        """These of its items as a formula of their own, which is still to be read."""
        return Formula.scanned(self._math(items))

    def _math(self, items: list[Item]) -> Math:
        return self.math.part(items[0].start - _MARGIN, items[-1].stop - _MARGIN)

    def term(self) -> Tree | None:
        """The term or list of terms that it is, if it states nothing."""
        return self.clauses[0] if self.clauses and not self.states else None

    def refuse(self, reason: str) -> None:
        self.faults += [reason] * (reason not in self.faults)
        for part in self.parts:
            part.refuse(reason)

    def to_json(self) -> dict[str, object]:
        (file, line), read = self.place(), not self.faults
        row = {"file": file, "line": line, "display": self.math.display, "read": read}
        return row | {"opaque": read and self.opaque, "reason": "; ".join(self.faults) or None}

    def labels(self, command: str) -> list[str]:
        return re.findall(rf"{command}\{{([^{{}}]*)\}}", self.math.text)

    def _take_notes(self, items: list[Item]) -> None:
        conditions = set[str]()
        for row in split(items, ROW):
            _name_words(row)
            start = next((i for i in range(1, len(row)) if _starts_note(row, i)), len(row))
            self.items += [Item("row", ROW, 0, 0)] * bool(self.items) + row[:start]
            bracketed = start < len(row) and row[start].text.startswith("(")
            note = (bracketed and row[start].items) or row[start:]
            if note and _CONDITIONS.match(note[0].text):
                conditions.add(self.text[note[0].start : note[-1].stop].strip(" .,"))
                self._add_note(note)
            elif relates(note) and not bracketed and row[start - 1].text != "&":
                self._add_note(note)
        if len(conditions) > 1:
            self.items, self.notes = [], []
            raise items[0].error("its rows hold under different conditions")

    def _add_note(self, items: list[Item]) -> None:
        run: list[Item] = []
        for item in (*items, Item("prose", "", 0, 0)):
            if item.kind != "prose" and item is not items[0] and item.text != "&":
                run.append(item)
                continue
            self.notes += [self._math(run)] if run else []
            self.notes += re.findall(r"[\w.]+", item.text)
            run = []

    def read(
        self, usage: Usage, earlier: "Formula | None" = None, *, next_to: bool = False
    ) -> None:
        """`earlier` is the last display, which this one may go on from, and may be `next_to`."""
        self.stems = {"".join(use[0].parts) for use in symbols(self.text, self.items)}
        try:
            rows = [row for row in statements(self.items) if row]
        except LatexError as error:
            self.faults.append(str(error))
            return
        last = earlier.clauses[-1] if earlier and earlier.clauses and not earlier.faults else TRUE
        for row in rows:
            left = operands(last)[-1] if last.op == "chain" else last
            continued = row[0].text in RELATIONS and row is rows[0] and not is_statement(left)
            if continued:
                if not next_to and self.items[0].text != "&":
                    self.guessed = "it is a guess that this goes on from the display before it"
                row.insert(0, Item("word", SUBJECT.text, row[0].start, row[0].start))
            for clause in _shared(self._statements(row[row[0].text == r"\implies" :], usage)):
                spelt = rewritten(clause, lambda x: _spelt_out(x, self.text, usage))
                parts = conjuncts(replaced(spelt, SUBJECT, left) if continued else spelt)
                self.clauses += parts
                if any(x.text in (r"\argmin", r"\argmax") and _spans(clause, x) for x in row):
                    names = (x for x in walk(*parts) if x.op == "name")
                    first = min(names, key=lambda x: x.start, default=None)
                    self.chosen |= (
                        dict.fromkeys(parts, first) if first and is_statement(clause) else {}
                    )
        self.states |= any(is_statement(x) or x.op == "maps" for x in self.clauses)
        self.opaque = any(x.op == "unknown" for x in walk(*map(_without_subscripts, self.clauses)))
        self.usage = usage

    def _statements(self, row: list[Item], usage: Usage) -> list[Tree]:
        """Those of a row, or else the links of its chain that can be read."""
        try:
            return _FormulaReader(self.text, usage).whole(row)
        except LatexError as error:
            self.faults.append(str(error))
        signs = [place for place, item in enumerate(row) if item.text in LINKS]
        if not self.math.display or not signs[1:] or any(x.text in _JOINING for x in row):
            return []
        self.guessed = "the rest of this display was not read, and may restrict it"
        found: list[Tree] = []
        for before, after in zip([-1, *signs], [*signs[1:], len(row)], strict=False):
            with suppress(LatexError):
                found += _FormulaReader(self.text, usage).whole(row[before + 1 : after])
        return found

    @cached_property
    def head(self) -> "Formula | None":
        """The term that it is about, if it is a short statement: `v` for `v > 0`."""
        sides = split(self.items, *RELATIONS, r"\in")
        if self.math.display or self.faults or not self.clauses or not self.usage:
            return None
        if len(sides) not in (2, 3) or not all(sides):
            return None
        if any(x.text in (",", *LOGIC) for x in self.items):
            return None
        between = len(sides) == 3 and self.items[len(sides[0])].text not in ("=", ":=")
        head = self.part(sides[between])
        head.read(self.usage)
        head.whole = self
        return None if head.faults else head


Part = str | Formula
"""A word or a formula of a sentence."""


class _FormulaReader(Reader):
    def whole(self, items: list[Item]) -> list[Tree]:
        r"""Also `f : A \to B`, of which only `B` is kept."""
        (head, *rest), last = split(items, ":"), split(items, r"\to")[-1]
        if len(rest) != 1 or last == items or relates(head) or relates(last) or not head:
            return super().whole(items)
        with self.within(head, head[-1].stop):
            function = self.factor()
        with self.within(last, items[-1].stop):
            return [node("maps", "", function, function, self.set())]


def _respelt(text: str) -> str:
    """The formula in spellings that are read. Each symbol keeps its offset, and so its line.

    A list in order is the exception: it is written anew as a whole.
    """
    if ordered := "dots" in text and _ORDERED.fullmatch(text):
        return _in_order(*ordered.group("x", "link", "end"))
    text = _UNITED.sub(_with_a_big_sign, text) if "dots" in text else text
    text = _OUTWARD.sub(_with_round_brackets, text)
    text = _LAYOUT.sub(lambda x: " " * len(x[0]), text)
    return _THOUSANDS.sub(lambda x: re.sub(r"\D", "", x[0]).ljust(len(x[0])), text)


def _in_order(x: str, link: str, end: str | None) -> str:
    i = "j" if end == "i" else "i"
    last, places = (f"{x}_{end}", rf"1 \le {i} < {end}") if end else (r"\infty", rf"{i} \ge 1")
    order = rf"\forall {places} : {x}_{i} {link} {x}_{{{i} + 1}}"
    return rf"{x}_1, {x}_2, \dots, {last}, \quad {order}"


def _with_a_big_sign(united: re.Match[str]) -> str:
    x, sign, end = united.group("x", "sign", "end")
    return rf"\big{sign}_{{j=1}}^{end} {x}_j".ljust(len(united[0]))


def _with_round_brackets(interval: re.Match[str]) -> str:
    member, opening, ends, closing = interval.groups()
    return member + opening.replace("]", "(") + ends + closing.replace("[", ")")


def _spans(tree: Tree, item: Item) -> bool:
    return any(x.start <= item.start < x.stop for x in walk(tree) if x.op == "binder")


def _shared(clauses: list[Tree]) -> list[Tree]:
    """`a, b > 0` is said of both names."""
    for place in reversed(range(len(clauses) - 1)):
        name, following = clauses[place : place + 2]
        if name.op == "name" and (is_statement(following) or following.op == "typed"):
            names = [x for x in walk(following) if x.op == "name"]
            first = min(names, key=lambda x: x.start, default=None)
            if first and first.start == min(x.start for x in walk(following)):
                clauses[place] = replaced(following, first, name)
    return clauses


def _name_words(items: list[Item]) -> None:
    r"""`\text{total regret}` is a name where it stands as a whole term."""
    cells = [x for x in items if x.text != "&"]
    for before, item, after in zip([None, *cells], cells, [*cells[1:], None], strict=False):
        _name_words(item.items)
        sides = {x.text if x else "" for x in (before, after)}
        lone = sides <= {"", *LINKS, *OPERATORS} or (after and after.text == "." and sides & LINKS)
        if item.kind == "prose" and lone and re.fullmatch(r"[A-Za-z][-\w ]{0,60}", item.text):
            item.kind, item.text = "word", re.sub(r"\W+", "_", item.text)


def _starts_note(row: list[Item], place: int) -> bool:
    item, before = row[place], next((x for x in reversed(row[:place]) if x.text != "&"), None)
    if not before or before.text in (*LINKS, *OPERATORS, "_", "^"):
        return False
    apart = item.apart or row[place - 1].text in ("&", ",", ".")
    remark = item.text == "(" and any(x.kind == "prose" for x in every_item(item.items[:3]))
    remark |= (
        item.text == "("
        and bool(item.items)
        and item.items[0].kind == "word"
        and not item.items[1:]
    )
    column = row[place - 1].text == "&" and relates(row[:place])
    goes_on = item.text in (*OPERATORS, *LOGIC, "&", ",", ".")
    column = column and (item.text == "(" or not (goes_on or relates(row[place:])))
    reason = item.text == r"\text{as}" and all(x.text != r"\to" for x in row[place:])
    spaced = place + 1 < len(row) and row[place + 1].apart
    word = item.kind == "word" and [x.text for x in row[place + 1 : place + 2]] != ["_"]
    labelled = (word and (spaced or not relates(row[place:]))) or remark or column or reason
    return item.kind in ("prose", "by") or (
        apart and (labelled or _CONDITIONS.fullmatch(item.text) is not None)
    )


def _without_subscripts(tree: Tree) -> Tree:
    return rewritten(tree, lambda x: x.args[0] if x.op == "averaged" else x)


def _spelt_out(tree: Tree, text: str, usage: Usage) -> Tree:
    """Spell out `|h|` and `h(x)` of a member of a class, a bar over an event, and "finite"."""
    if (tree.op, tree.text) == ("call", "P") and tree.args[0].op == "complement":
        return tree.having(event_of(tree.args[0]))
    if (tree.op, tree.text) == ("call", "abs") and tree.args[0].op == "name":
        stem = usage.stem(tree.args[0].text)
        if usage.letter(stem) in usage.elements - usage.scalars and " " not in tree.args[0].text:
            return node("name", "size (", tree, tree.args[0])
    parts = usage.parts.get(base(tree.text), []) if tree.op == "name" else []
    if parts[-1:] == ["bar"] and (event := "".join(parts[:-1])) in usage.events:
        named = node("name", event + tree.text.removeprefix(event + "bar"), tree, *tree.args)
        return node("complement", "", tree, named)
    if tree.op == "chain" and tree.args[-1].text == "<" and is_infinite(operands(tree)[-1]):
        return tree.having(*tree.args[:-1]) if tree.args[2:] else _finite(tree.args[0])
    if tree.op == "name" and any(is_set(x) or usage.sort(x.text) == "set" for x in tree.args):
        return _of_numbers(tree, text, usage)
    return applying(tree, variables(tree))


def _finite(term: Tree) -> Tree:
    """The statement that the term is less than infinity."""
    if (term.op, term.text) == ("binder", "sum"):
        return node("binder", "summable", term, *term.args)
    if term.op == "call" and term.text in ("E", "count"):
        return node("call", "integrable" if term.text == "E" else "finite", term, *term.args)
    return infix("chain", term, term, "=", term)  # an assumption holds only where it is defined


def _of_numbers(use: Tree, text: str, usage: Usage) -> Tree:
    """No function of the language takes a tuple or a set, so `R(F)` is the name `R_F`."""
    (name, _, marks), shape, places = use.text.partition(" "), "", list[Tree]()
    for mark, arg in zip(marks, use.args, strict=True):
        members = arg.args if (arg.op, arg.text) == ("interval", "()") else (arg,)
        if (
            arg.op == "name"
            and not arg.args
            and usage.sort(arg.text) == "set"
            and usage.stem(arg.text) not in usage.variables
        ):
            name += f"_{arg.text}"
        elif any(is_set(x) or usage.sort(x.text) == "set" for x in members):
            letters = dict.fromkeys(
                usage.letter(x.text) for x in walk(use) if x.op in ("name", "letter")
            )
            return node(
                "unknown", text[use.start : use.stop], use, *(Tree("letter", x) for x in letters)
            )
        else:
            shape, places = shape + mark * len(members), [*places, *members]
    usage.parts[name] = usage.parts.get(base(use.text), [name])
    return node("name", f"{name} {shape}".strip(), use, *places)


def applying(tree: Tree, names: list[str]) -> Tree:
    """The tree with `value[f, x]` for `f(x)`, where `f` is one of these variables."""

    def applied(use: Tree) -> Tree:
        name, _, shape = use.text.partition(" ")
        if (
            use.op != "name"
            or not shape
            or name not in names
            or (variables(tree) and use.start < tree.start)
        ):
            return use  # what lies before a binder, as `w_t` does in `w_t = argmin_w`, is not bound
        return node("name", f"value ({shape}", use, node("name", name, use), *use.args)

    return rewritten(tree, applied) if names else tree
