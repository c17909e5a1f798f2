"""The parts of a document in their order, whatever its format, and the sentences they make up."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from exact.latex.papers.macros import Expanded, Place

Kind = Literal["theorem", "fact", "proof", "definition", "example"]
"""A `fact` is stated without proof. What a `definition` says lasts beyond its end."""

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("theorem", "lemma", "proposition", "corollary", "claim", "result"), "theorem"),
    **dict.fromkeys(("thm", "lem", "prop", "cor", "observation", "conjecture"), "theorem"),
    **dict.fromkeys(("definition", "assumption", "condition", "notation", "defn"), "definition"),
    **dict.fromkeys(("example", "remark", "exercise", "note", "pitfall", "problem"), "example"),
    "fact": "fact",
    "proof": "proof",
}
_WORD = re.compile(
    r"(?i:[a-z]\.(?:[a-z]\.)+|(?:cf|resp|eq|eqn|thm|fig|sec|vs|al)\.)|\d+(?:\.\d+)*|\w+(?:[-'\u2019]\w+)*|[.,;:?!()]"
)
_END = re.compile(
    r"\.(?:\s|\\[,;: ]|\\q?quad|\\[a-z]*square|\\qedhere|&|\\\\|\\(?:label|tag|end)\{[^{}]*\})*$"
)


class Math(NamedTuple):
    """A formula without its delimiters, and where its text from each offset on was written."""

    text: str
    display: bool
    places: tuple[tuple[int, Place], ...]

    @classmethod
    def within(cls, source: Expanded, start: int, stop: int, *, display: bool) -> "Math":
        rows = range(bisect_right(source.offsets, start), bisect_right(source.offsets, stop))
        later = ((source.offsets[row] - start, source.places[row]) for row in rows)
        return cls(source.text[start:stop], display, ((0, source.place(start)), *later))

    def place(self, offset: int | None = None) -> Place:
        """Where the character at `offset` was written, or else the first that is no space."""
        offset = len(self.text) - len(self.text.lstrip()) if offset is None else max(offset, 0)
        return self.places[bisect_right(self.places, offset, key=lambda x: x[0]) - 1][1]

    def part(self, start: int, stop: int) -> "Math":
        return Math(self.text[start:stop], False, ((0, self.place(start)),))


class Heading(NamedTuple):
    level: int
    """0 for a chapter, 1 for a section, and so on."""
    title: str
    place: Place


class Opening(NamedTuple):
    """The start of a theorem, a proof or the like."""

    kind: Kind
    title: str
    place: Place
    name: str = ""
    """As in "Theorem 2 (Hoeffding)"."""


class Words(NamedTuple):
    text: str
    place: Place


class Mark(NamedTuple):
    kind: Literal["paragraph", "closing", "label", "reference"]
    text: str = ""


class Sentence(NamedTuple):
    parts: list[str | Math | Mark]
    """Words, punctuation, formulas and references."""
    place: Place

    def __str__(self) -> str:
        texts = (_shown(part) for part in self.parts)
        return re.sub(r" (?=[.,;:?!)])|(?<=\() ", "", " ".join(" ".join(texts).split()))


Passage = Heading | Opening | Words | Math | Mark


def _shown(part: str | Math | Mark) -> str:
    if isinstance(part, Math):
        return "[display]" if part.display and len(part.text) > 70 else f"${part.text.strip()}$"
    return part if isinstance(part, str) else f"[{part.text}]"


def sentences(passages: Iterable[Passage]) -> Iterator[Sentence | Heading | Opening | Mark]:
    """Join words and formulas into sentences. A display is a part of the sentence around it."""
    current: Sentence | None = None
    broken = False
    for part, place in _parts(passages):
        last = current.parts[-1] if current else None
        shown = any(isinstance(x, Math) and x.display for x in (part, last))
        if part == Mark("paragraph"):
            broken = True
            continue
        inside = isinstance(part, str | Math) or (
            isinstance(part, Mark) and part.kind == "reference"
        )
        starts = isinstance(part, str) and part[0].isupper() and isinstance(last, Math) and shown
        ended = last in (".", "?", "!") or (isinstance(last, Math) and _END.search(last.text[-80:]))
        ended = ended or (
            isinstance(last, str)
            and last in ("i.i.d.", "a.s.")
            and isinstance(part, str)
            and part.istitle()
            and part in _STARTS
        )
        labels = isinstance(part, Mark) and part.kind == "label"
        if current and not labels and (not inside or ended or starts or (broken and not shown)):
            yield current
            current = None
        broken = False
        if isinstance(part, Heading | Opening) or (isinstance(part, Mark) and not inside):
            yield part
        elif current or place:
            current = current or Sentence([], place or Place("", 0))
            current.parts.append(part)
    yield from [current] if current else []


_STARTS = ("Then", "The", "Let", "For", "We", "If", "Suppose", "Assume", "By", "In", "This")
"""Words that show an abbreviation before them to have ended its sentence."""


def _parts(
    passages: Iterable[Passage],
) -> Iterator[tuple[str | Math | Mark | Heading | Opening, Place | None]]:
    for passage in passages:
        if isinstance(passage, Words):
            yield from ((word, passage.place) for word in _WORD.findall(passage.text))
        else:
            yield passage, passage.place() if isinstance(passage, Math) else None
