"""The passages of Markdown or plain text whose formulas stand between dollar signs."""

import re
from collections.abc import Iterator

from exact.latex.papers.macros import Expanded
from exact.latex.papers.passages import KINDS, Heading, Mark, Math, Opening, Passage, Words

_PART = re.compile(
    r"(?P<math>\$\$(?P<display>[^$]*(?:\$[^$]+)*?)\$\$|\\\[(?P<bracketed>(?s:.{1,20000}?))\\\]"
    r"|^```math\n(?P<fenced>[^`]*)```|\\\((?P<round>.{1,2000}?)\\\)"
    r"|(?P<environment>\\begin\{(?P<name>\w+\*?)\}(?s:.{1,20000}?)\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:[^$\n]|\n(?!\s*\n))+)\$(?!\d))"
    r"|(?P<skipped><!--(?s:.*?)(?:-->|\Z)|^```(?s:.*?)(?:^```|\Z)|`[^`\n]+`|\\\$)"
    r"|(?P<paragraph>\n\s*\n)|(?P<line>\n)",
    re.MULTILINE,
)
_OPENING = re.compile(
    rf"[\s>#*_]*(?:worked )?(?P<title>(?P<kind>{'|'.join(KINDS)})(?: \d+(?:\.\d+)*| [A-Z]\b)?)"
    r"(?P<note> of [^.:*_]*| sketch)?[*_ ]*(?P<name>\([^()]*\))?(?:[*_ ]*[.:][*_]*|[*_]+|\s*$)",
    re.IGNORECASE,
)
_END_OF_PROOF = re.compile(r"[∎□■]|\\(?:black)?square|\\qed|\bQ\.?E\.?D")
_BARE = re.compile(r"(?=.*(?:\\[a-zA-Z]|[_^]))(?=.*(?:[=<>]|\\[lg]eq?\b))[^$]*")
"""A line that is a formula although its dollar signs were lost, if it also has no words."""


def passages(source: Expanded) -> list[Passage]:
    return list(_Scan(source).passages())


class _Scan:
    def __init__(self, source: Expanded) -> None:
        self.source, self.text = source, source.text
        self.open = ""
        """The kind of the theorem, proof or example that has not ended."""
        self.marked = bool(re.search(r"^#+ ", self.text, re.MULTILINE))

    def passages(self) -> Iterator[Passage]:
        start, fresh, paragraph = 0, True, True
        for part in (*_PART.finditer(self.text), None):
            stop = part.start() if part else len(self.text)
            whole = fresh and (not part or bool(part["paragraph"] or part["line"]))
            alone = whole and paragraph and not (part and part["line"])
            yield from self._line(start, stop, alone) if fresh else self._words(start, stop)
            if not part:
                break
            if part["math"]:
                group = next(
                    x
                    for x in ("display", "bracketed", "fenced", "environment", "round", "inline")
                    if part[x] is not None
                )
                if not _END_OF_PROOF.fullmatch(part[group].strip()):
                    yield Math.within(
                        self.source, *part.span(group), display=group not in ("round", "inline")
                    )
                yield from self._close() if _END_OF_PROOF.search(part[0]) else ()
            elif part["paragraph"]:
                yield Mark("paragraph")
                goes_on = self.text.startswith(("$", "\\", "- ", "* ", "1."), part.end())
                if (
                    self.open in ("theorem", "fact", "definition")
                    and not goes_on
                    and self.text[:stop].rstrip("$ \n*_")[-1:] == "."
                ):
                    yield from self._close()
            start, fresh = part.end(), bool(part["paragraph"] or part["line"])
            paragraph = bool(part["paragraph"])
        yield from self._close()

    def _close(self) -> Iterator[Passage]:
        yield from [Mark("closing")] * bool(self.open)
        self.open = ""

    def _line(self, start: int, stop: int, alone: bool) -> Iterator[Passage]:
        """The start of a line. `alone` says that it is a whole paragraph with no formula in it."""
        line, place = self.text[start:stop], self.source.place(start)
        hashes = len(line) - len(line.lstrip("#"))
        words = re.search(
            r"[A-Za-z]{4}", re.sub(r"\\(?:text|operator|math)\w*\{[^{}]*\}|\\[A-Za-z]+", "", line)
        )
        if opening := _OPENING.match(line):
            yield from self._close()
            self.open = kind = KINDS[opening["kind"].lower()]
            yield Opening(kind, opening["title"].capitalize(), place, opening["name"] or "")
            yield from (
                ()
                if alone and line.strip()[-1] != "."
                else self._words(start + opening.end(), stop)
            )
        elif alone and not words and _BARE.fullmatch(line):
            yield Math.within(self.source, start, stop, display=True)
        elif hashes or (
            alone and not self.marked and words and line.strip()[-1].isalpha() and _is_title(line)
        ):
            yield from self._close()
            yield Heading(max(hashes - 1, 1), line.strip("# "), place)
        else:
            yield from self._words(start, stop)

    def _words(self, start: int, stop: int) -> Iterator[Passage]:
        text = self.text[start:stop]
        yield Words(re.sub(r"[*_]", "", text), self.source.place(start))
        yield from self._close() if _END_OF_PROOF.search(text) else ()


def _is_title(line: str) -> bool:
    return len(line) < 100 and all(word[0].isupper() for word in re.findall(r"\w{5,}", line))
