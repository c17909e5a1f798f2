"""Finds the theorems and proofs that only their first words mark, as "**Lemma 1.**" does."""

import re
from collections.abc import Iterable, Iterator

from exact.latex.papers.passages import (
    KINDS,
    STATEMENTS,
    Heading,
    Mark,
    Math,
    Opening,
    Passage,
    Words,
    ends_sentence,
)

_OPENING = re.compile(
    rf"[\s*_]*(?:worked )?(?P<title>(?P<kind>{'|'.join(KINDS)})"
    r"(?P<number>[ ~](?:\d+|[A-Z]\b)(?:\.\d+)*)?)(?P<of> of (?:[^.:*_]|\.\d)*| sketch)?"
    r"[*_ ]*(?P<name>\([^()]*\))?(?:[*_ ]*(?P<stop>[.:])[*_]*|[*_]+)",
    re.IGNORECASE,
)
_END_OF_PROOF = re.compile(r"[∎□■]|\\(?:black)?square|\\qed|\\Box|\bQ\.?E\.?D")


def framed(passages: Iterable[Passage]) -> Iterator[Passage]:
    """The passages, with an opening and a closing around each such theorem or proof."""
    frames = _Frames()
    for passage in passages:
        yield from frames.read(passage)
    yield from frames.close()


class _Frames:
    def __init__(self) -> None:
        self.open = ""
        """The kind of what has not ended."""
        self.level: int | None = None
        """That of the heading which started it, if one did."""
        self.depth = 0
        """How many of the document's own environments are open."""
        self.starts_line, self.starts_paragraph, self.stopped = True, True, False

    def close(self) -> Iterator[Passage]:
        if self.open:
            yield Mark("closing")
        self.open = ""

    def read(self, passage: Passage) -> Iterator[Passage]:
        if isinstance(passage, Mark):
            self.starts_line |= passage.kind in ("line", "paragraph")
            self.starts_paragraph |= passage.kind == "paragraph"
            self.starts_paragraph &= passage.kind != "item"
            self.depth -= passage.kind == "closing"
            if passage.kind != "line":
                yield passage
        elif isinstance(passage, Opening):
            yield from self.close()
            self.depth += 1
            yield passage
        elif isinstance(passage, Heading):
            yield from self._heading(passage)
        elif passage.text.strip("*_ \n"):
            yield from self._text(passage)

    def _start(self, found: re.Match[str], at: Heading | Words) -> Iterator[Passage]:
        yield from self.close()
        kind, title = KINDS[found["kind"].lower()], found["title"].replace("~", " ")
        self.open, self.stopped = kind, False
        self.level = at.level if isinstance(at, Heading) else None
        yield Opening(
            kind, title[0].upper() + title[1:], at.place, found["of"] or found["name"] or ""
        )

    def _heading(self, heading: Heading) -> Iterator[Passage]:
        found = _OPENING.match(heading.title + "*")
        plain = found and not (found["number"] or found["stop"] or found["kind"].lower() == "proof")
        plain = plain or (found and found["title"].lower() == "note")  # the title of a document
        if self.depth and heading.level > 2:
            yield Mark("paragraph")
        elif found and not plain and not self.depth:
            yield from self._start(found, heading)
        elif self.open and self.level is not None and heading.level > self.level:
            yield from self._part(heading)
        else:
            yield from self.close()
            yield heading
        self.starts_line = True

    def _part(self, heading: Heading) -> Iterator[Passage]:
        """The parts under the heading of a theorem or a problem are its proof."""
        if self.open == "theorem":
            yield from self.close()
            self.open = "proof"
            yield Opening("proof", "Proof", heading.place)
        yield Mark("paragraph")

    def _text(self, text: Words | Math) -> Iterator[Passage]:
        """A statement ends with a paragraph that ends a sentence, unless a list follows."""
        display = isinstance(text, Math) and text.display
        ended = self.starts_paragraph and self.stopped and not display and self.level is None
        if ended and self.open in STATEMENTS:
            yield from self.close()
        may_open = self.starts_line and not self.depth
        self.starts_line = self.starts_paragraph = False
        if isinstance(text, Words) and may_open and (found := _OPENING.match(text.text)):
            yield from self._start(found, text)
            text = Words(text.text[found.end() :], text.place)
        if not _END_OF_PROOF.fullmatch(text.text.strip()):
            yield text
            self.stopped = ends_sentence(text.text.rstrip("*_ \n"))
        if _END_OF_PROOF.search(text.text):
            yield from self.close()
