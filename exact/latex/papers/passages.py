"""The parts of a document in their order, whatever its format, and the sentences they make up."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from exact.latex.papers.macros import Expanded, Place

Kind = Literal["theorem", "fact", "proof", "definition", "assumption", "example"]
"""A `fact` is stated without proof. A `definition` or an `assumption` lasts beyond its end."""
STATEMENTS = ("theorem", "fact", "definition", "assumption")

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("theorem", "lemma", "proposition", "corollary", "claim", "result"), "theorem"),
    **dict.fromkeys(("thm", "lem", "prop", "cor", "observation", "exercise", "problem"), "theorem"),
    **dict.fromkeys(("definition", "notation", "defn"), "definition"),
    **dict.fromkeys(("assumption", "condition", "hypothesis"), "assumption"),
    **dict.fromkeys(("example", "remark", "note", "pitfall", "conjecture"), "example"),
    "fact": "fact",
    **dict.fromkeys(("proof", "solution"), "proof"),
}
_WORD = re.compile(
    r"(?i:[a-z]\.(?:[a-z]\.)+|(?:cf|resp|eq|eqn|thm|fig|sec|vs|al)\.)|\d+(?:\.\d+)*"
    r"|[^\W_]+(?:[-'\u2019][^\W_]+)*|[.,;:?!()]|^-(?=\w)"
)
_NUMBERS = re.compile(r"(?s)(?!\(?\d+[.)]$)(?!.*[A-Za-z]{3})\D*\d.*")
_END = re.compile(
    r"(\.|(?<!\\),)(?:\s|\\[,;: ]|\\q?quad|\\[a-z]*square|\\qedhere|&|\\\\"
    r"|\\(?:label|tag|end)\{[^{}]*\})*$"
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
    kind: Literal[
        "paragraph", "line", "item", "end of list", "closing", "label", "reference", "row"
    ]
    text: str = ""
    place: Place | None = None


class PaperSentence(NamedTuple):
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


def row_of_numbers(cells: list[str], place: Place) -> Iterator[Mark]:
    """A mark for a row of a table, if a cell has a number in it and no word."""
    bare = (re.sub(r"\\[A-Za-z]+", "", cell).strip() for cell in cells)
    if cells[1:] and any(_NUMBERS.fullmatch(cell) for cell in bare):
        yield Mark("row", " | ".join(" ".join(cell.split()) for cell in cells), place)


def ends_sentence(text: str) -> bool:
    return _last_stop(text) == "."


def ends_clause(text: str) -> bool:
    return _last_stop(text) == ","


def _last_stop(text: str) -> str:
    found = _END.search(text[-80:])
    return found[1] if found else ""


def sentences(passages: Iterable[Passage]) -> Iterator[PaperSentence | Heading | Opening | Mark]:
    """Join words and formulas into sentences. A display is a part of the sentence around it."""
    current, broken = PaperSentence([], Place("", 0)), False
    for part, place in _parts(passages):
        if isinstance(part, Mark) and part.kind in ("paragraph", "label", "end of list", "row"):
            broken |= part.kind == "paragraph"
            if part.kind == "end of list" and current.parts and _is_over(current.parts[-1], ""):
                yield current
                current = PaperSentence([], current.place)
            yield from [part] * (part.kind != "paragraph")
            continue
        inside = isinstance(part, str | Math) or part[0] == "reference"
        if current.parts:
            last = current.parts[-1]
            shown = any(isinstance(x, Math) and x.display for x in (part, last))
            if not inside or (broken and not shown) or _is_over(last, part):
                yield current
                current = PaperSentence([], current.place)
        broken = False
        if isinstance(part, Heading | Opening) or (isinstance(part, Mark) and not inside):
            yield part
        else:
            current = current if current.parts else PaperSentence([], place or current.place)
            current.parts.append(part)
    yield from [current] if current.parts else []


def _is_over(last: str | Math | Mark, following: object) -> bool:
    """Whether a sentence ends with `last`."""
    if isinstance(last, Math):
        capital = isinstance(following, str) and following[:1].isupper()
        return ends_sentence(last.text) or (last.display and capital)
    return last in (".", "?", "!") or (last in ("i.i.d.", "a.s.") and following in _STARTS)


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
