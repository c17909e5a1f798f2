"""The passages of Markdown or plain text whose formulas stand between dollar signs."""

import re
from collections.abc import Iterator

from exact.latex.papers.macros import Expanded
from exact.latex.papers.passages import Heading, Mark, Math, Passage, Words, row_of_numbers

_PART = re.compile(
    r"(?P<math>\$\$(?P<display>[^$]*(?:\$[^$]+)*?)\$\$|\\\[(?P<bracketed>(?s:.{1,20000}?))\\\]"
    r"|^```math\n(?P<fenced>[^`]*)```|\\\((?P<round>.{1,2000}?)\\\)"
    r"|(?P<environment>\\begin\{(?P<name>\w+\*?)\}(?s:.{1,20000}?)\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:[^$\n]|\n(?!\s*\n))+)\$(?!\d))"
    r"|(?P<skipped><!--(?s:.*?)(?:-->|\Z)|^```(?s:.*?)(?:^```|\Z)|`[^`\n]+`|\\\$)"
    r"|(?P<paragraph>\n\s*\n|\n(?:={3,}|-{3,})$\s*)|(?P<line>\n)",
    re.MULTILINE,
)
_FORMULAS = ("display", "bracketed", "fenced", "environment", "round", "inline")
_ITEM = re.compile(r" *(?:[-*+]|\d+[.)]|\([a-z]{1,3}\)) ")
_CELLS = re.compile(r"\t+| \| |(?<=\d) {2,}(?=[-\d])")
_QUOTED = re.compile(r"(?:\A|(?<=\n\n))(?:>.*\n?)+")
_BARE = re.compile(r"(?=.*(?:\\[a-zA-Z]|[_^]))(?=.*(?:[=<>]|\\[lg]eq?\b))[^$]*")
"""A line that is a formula although its dollar signs were lost, if it also has no words."""


def passages(source: Expanded) -> Iterator[Passage]:
    source.text = _QUOTED.sub(lambda quote: re.sub("(?m)^>", " ", quote[0]), source.text)
    return _Scan(source).passages()


class _Scan:
    def __init__(self, source: Expanded) -> None:
        self.source, self.text = source, source.text
        depths = [len(x) for x in re.findall(r"(?m)^(#+) ", self.text)]
        self.marked = bool(depths)
        self.top = min((x for x in depths if depths.count(x) > 1), default=2)
        """How many signs mark a section."""

    def passages(self) -> Iterator[Passage]:
        start, fresh, paragraph = 0, True, True
        for part in (*_PART.finditer(self.text), None):
            stop = part.start() if part else len(self.text)
            if fresh:
                alone = paragraph and (not part or bool(part["paragraph"]))
                yield from self._line(start, stop, alone, (part and part["paragraph"]) or "")
            else:
                yield self._words(start, stop)
            if not part:
                break
            if part["math"]:
                group = next(x for x in _FORMULAS if part[x] is not None)
                display = group not in ("round", "inline") and not self._is_in_text(part)
                yield Math.within(self.source, *part.span(group), display=display)
            elif part["paragraph"]:
                yield Mark("paragraph")
                if not (
                    _ITEM.match(self.text, part.end()) or self.text.startswith(" ", part.end())
                ):
                    yield Mark("end of list")
            start, fresh = part.end(), bool(part["paragraph"] or part["line"])
            paragraph = bool(part["paragraph"])

    def _is_in_text(self, part: re.Match[str]) -> bool:
        """Jekyll takes `$$x$$` for inline unless it is a paragraph of its own."""
        before, after = (
            self.text[max(part.start() - 3, 0) : part.start()],
            self.text[part.end() : part.end() + 3],
        )
        alone = not (before.rpartition("\n")[2] + after.partition("\n")[0]).strip()
        return part["display"] is not None and not alone and not part["display"][:1].isspace()

    def _line(self, start: int, stop: int, alone: bool, underline: str) -> Iterator[Passage]:
        """The start of a line. `alone` says that it is a whole paragraph with no formula in it."""
        line, place = self.text[start:stop], self.source.place(start)
        hashes = len(line) - len(line.lstrip("#"))
        commands = r"\\(?:text|operator|math)\w*\{[^{}]*\}|\\[A-Za-z]+"
        words = re.search(r"[A-Za-z]{4}", re.sub(commands, "", line))
        titled = underline.strip() or (not self.marked and _is_title(line))
        yield from self._row(start)
        if alone and not words and _BARE.fullmatch(line):
            yield Math.within(self.source, start, stop, display=True)
        elif hashes or (alone and words and titled):
            yield Heading(max(hashes - self.top + 1, 1), line.strip("#* "), place)
        elif item := _ITEM.match(line):
            yield from (Mark("item"), self._words(start + item.end(), stop))
        else:
            yield from (Mark("line"), self._words(start, stop))

    def _row(self, start: int) -> Iterator[Passage]:
        """A line of a table has its cells between bars, tabs or wide gaps."""
        stop = self.text.find("\n", start)
        row = self.text[start : stop if stop >= 0 else None].strip()
        cells = row.strip("|").split("|") if row.startswith("|") else _CELLS.split(row)
        if row.startswith("|") or not any(cell.count("$") % 2 for cell in cells):
            yield from row_of_numbers(cells, self.source.place(start))

    def _words(self, start: int, stop: int) -> Words:
        return Words(self.text[start:stop], self.source.place(start))


def _is_title(line: str) -> bool:
    if re.fullmatch(r"\d+(?:\.\d+)*\.? +[A-Z][^.]{1,60}\w", line.strip()):
        return True
    capitals = all(word[0].isupper() for word in re.findall(r"\w{5,}", line))
    return len(line) < 100 and line.strip()[-1:].isalpha() and capitals
