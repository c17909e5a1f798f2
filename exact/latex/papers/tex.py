"""The passages of a LaTeX document, found with pylatexenc once the macros are expanded."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pylatexenc import latexwalker as nodes
from pylatexenc.macrospec import LatexContextDb, MacroSpec

from exact.base.errors import InputError
from exact.latex.papers.macros import Expanded, Numbering
from exact.latex.papers.passages import (
    KINDS,
    Heading,
    Mark,
    Math,
    Opening,
    Passage,
    Words,
    row_of_numbers,
)
from exact.latex.vocabulary import LINKS, SYNONYMS

_DISPLAYS = re.compile(r"\w*(?:equation|eqnarray|align|alignat|gather|multline|math|empheq)")
_RELATIONS = {x[1:] for x, y in SYNONYMS.items() if y in LINKS and x[1:]} | {"frac", "sum"}
"""Commands that make a display of any other environment that has them outside dollar signs."""
_TABLES = re.compile(r"tabular\w*|longtable|tabu|tblr")
_ROW = re.compile(r"(?s)(?:\s|\\(?:hline|[a-z]+rule)\b)*((?:[^\\]|\\[^\\])*)(?:\\\\|\\?\Z)")
_COLUMNS = re.compile(r"\\begin(?:\[\w\]|\{(?:[^{}]|\{[^{}]*\})*\})+")
_LISTS = ("itemize", "enumerate", "description", "compactitem", "compactenum")
_ASIDES = ("intertext", "shortintertext", "footnote")
_PICTURES = ("tikzpicture", "picture", "thebibliography", "axis")
_FLOATS = ("figure", "table", "algorithm", "abstract")
_LEVELS = {"chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4}
_LEVELS |= {"frametitle": 3}
_REFERENCES = ("ref", "eqref", "cref", "Cref", "autoref", "uses")
_FONTS = ("emph", "textit", "textbf", "textsc", "textrm", "textsl", "text", "mbox", "underline")
_OPTION = re.compile(r"\s*\[(?:[^\[\]{}]|\{[^{}]*\}|\[[^\[\]]*\]){0,300}\]")
_TITLE = re.compile(r"\\begin\{\w+\}(?:\[[^\[\]]*\])?\{([^{}]*)\}")

logging.getLogger("pylatexenc").addHandler(logging.NullHandler())


def passages(source: Expanded) -> list[Passage]:
    # Only these take arguments, so that an argument never swallows a formula.
    context = LatexContextDb()
    macros = [MacroSpec(name, "*[{") for name in _LEVELS]
    macros += [MacroSpec(name, "{") for name in (*_REFERENCES, "label", *_ASIDES)]
    context.add_context_category("structure", macros=macros)
    start = max(source.text.find(r"\begin{document}"), 0)
    walker = nodes.LatexWalker(source.text, context, tolerant_parsing=True)
    try:
        return list(_Walk(source).passages(walker.get_latex_nodes(start)[0]))
    except (RecursionError, nodes.LatexWalkerError):
        raise InputError(
            f"{source.place(start).file}: its brackets nest too deeply, or are never closed"
        ) from None


class _Walk:
    def __init__(self, source: Expanded) -> None:
        self.source, self.counters = source, Counter[str]()
        self.read_to = 0
        """The end of an environment's optional argument, which is no part of its text."""
        self.footnotes: list[Any] = []
        self.lettered = ""
        """The counter that an appendix shows as a letter."""

    def passages(self, nodelist: list[Any] | None) -> Iterator[Passage]:
        arguments = False
        for node in filter(None, nodelist or ()):
            if node.pos + node.len <= self.read_to:
                continue
            if isinstance(node, nodes.LatexCharsNode):
                yield from self._words(max(node.pos, self.read_to), node.pos + node.len)
            elif isinstance(node, nodes.LatexMathNode):
                opening, closing = map(len, node.delimiters)
                display = node.displaytype == "display"
                yield Math.within(
                    self.source, node.pos + opening, node.pos + node.len - closing, display=display
                )
            elif isinstance(node, nodes.LatexEnvironmentNode):
                yield from self._environment(node)
            elif isinstance(node, nodes.LatexMacroNode):
                yield from self._macro(node)
            elif isinstance(node, nodes.LatexGroupNode):
                # What an unknown command takes, such as a key or a colour, is not prose.
                if arguments and not re.search(r"\$|\\begin|\\\[", node.latex_verbatim()):
                    continue
                yield from self._group(node)
            arguments = isinstance(node, nodes.LatexMacroNode) and node.macroname not in _FONTS

    def _group(self, node: Any) -> Iterator[Passage]:
        """Its last words get a star, as a change of font has in Markdown."""
        inner = list(self.passages(node.nodelist))
        if inner and isinstance(last := inner[-1], Words):
            inner[-1] = Words(last.text + "*", last.place)
        yield from inner

    def _words(self, start: int, stop: int) -> Iterator[Passage]:
        for line in re.finditer(r"(?P<blank>\n\s*\n)|.+", self.source.text[start:stop]):
            if line["blank"]:
                yield from self._paragraph()
            else:
                yield Words(line[0], self.source.place(start + line.start()))

    def _paragraph(self) -> Iterator[Passage]:
        yield Mark("paragraph")
        while self.footnotes:
            note = self.footnotes.pop(0)
            yield Opening("example", "Footnote", self.source.place(note.pos))
            yield from self.passages([note])
            yield Mark("closing")

    def _macro(self, node: Any) -> Iterator[Passage]:
        name, given = node.macroname, node.nodeargd.argnlist if node.nodeargd else []
        text = given[-1].latex_verbatim().strip("{}") if given and given[-1] else ""
        if name in _LEVELS and text:
            if not given[0]:
                self._count(name)
            title = re.sub(
                r"\\c?ref\{([^{}]*)\}?", lambda x: f"[{x[1]}]", text, flags=re.IGNORECASE
            )
            yield Heading(_LEVELS[name], title, self.source.place(node.pos))
        elif name in _REFERENCES:
            yield from (Mark("reference", label.strip()) for label in text.split(","))
        elif name == "label":
            yield Mark("label", text)
        elif name == "footnote":
            self.footnotes += given[-1:] if text else []
        elif name == "item":
            self._skip_option(node.pos + node.len)
            yield Mark("item")
        elif name in ("par", "noindent", "medskip", "bigskip", "smallskip"):
            yield Mark("line")
        elif name in ("qed", "rule"):
            yield Words("∎", self.source.place(node.pos))
        elif name == "appendix":
            self.lettered = "chapter" if self.counters["chapter"] else "section"
            self.counters[self.lettered] = 0

    def _skip_option(self, start: int) -> str:
        option = _OPTION.match(self.source.text, start)
        self.read_to = option.end() if option else self.read_to
        return option[0] if option else ""

    def _count(self, counter: str) -> None:
        self.counters[counter] += 1
        for inner, level in _LEVELS.items():
            self.counters[inner] *= level <= _LEVELS[counter]
        for numbering in self.source.theorems.values():
            if _LEVELS.get(numbering.within, -1) >= _LEVELS[counter]:
                self.counters[numbering.counter] = 0

    def _title(self, name: str) -> str:
        title, counter, within = self.source.theorems.get(name, Numbering(name.title(), name, ""))
        if not counter or name == "proof":
            return title
        self.counters[counter] += 1
        outer = [x for x in _LEVELS if _LEVELS[x] <= _LEVELS.get(within, -1)]
        numbers = (
            chr(ord("A") + (self.counters[x] - 1) % 26) if x == self.lettered else self.counters[x]
            for x in (*outer, counter)
            if x != "chapter" or self.counters[x]
        )
        return f"{title} {'.'.join(map(str, numbers))}"

    def _display(self, node: Any) -> Iterator[Passage]:
        """Text between its rows parts it in two."""
        start = node.pos
        for child in filter(None, node.nodelist or ()):
            if getattr(child, "macroname", "") in _ASIDES and child.nodeargd:
                yield Math.within(self.source, start, child.pos, display=True)
                yield from self.passages(child.nodeargd.argnlist)
                start = child.pos + child.len
        yield Math.within(self.source, start, node.pos + node.len, display=True)

    def _rows(self, node: Any) -> Iterator[Passage]:
        text, columns = self.source.text, _COLUMNS.match(self.source.text, node.pos)
        stop = text.rfind(r"\end", node.pos, node.pos + node.len)
        for row in _ROW.finditer(text, columns.end() if columns else node.pos, stop):
            yield from row_of_numbers(row[1].split("&"), self.source.place(row.start(1)))

    def _environment(self, node: Any) -> Iterator[Passage]:
        name, place = node.environmentname.rstrip("*"), self.source.place(node.pos)
        if name in _PICTURES:
            return
        known = name in ("document", "frame", *KINDS, *_LISTS, *self.source.theorems)
        commands = {getattr(x, "macroname", "") for x in node.nodelist or ()}
        if _DISPLAYS.fullmatch(name) or (commands & _RELATIONS and not known):
            yield from self._display(node)
            return
        yield from self._rows(node) if _TABLES.fullmatch(name) else ()
        numbering = self.source.theorems.get(node.environmentname)
        word = (numbering.title if numbering else name).lower()
        kind = KINDS.get(word, "theorem" if numbering else "example" if name in _FLOATS else None)
        kind = "proof" if "proof" in name.lower() else kind
        option = self._skip_option(self.source.text.find("}", node.pos) + 1)
        if kind:
            cited = re.sub(r"\\\w*ref\{([^{}]*)\}", r"[\1]", option.strip()[1:-1])
            yield Opening(kind, self._title(node.environmentname), place, cited)
        elif name in ("frame", "block") and (title := _TITLE.match(self.source.text, node.pos)):
            self.read_to = title.end()
            yield Heading(3, title[1], place)
        yield from self.passages(node.nodelist)
        yield from [Mark("closing")] if kind else []
        yield from [Mark("paragraph"), Mark("end of list")] if name in _LISTS else []
        yield from self._paragraph() if name == "document" else ()
