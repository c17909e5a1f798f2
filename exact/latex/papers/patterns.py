"""Matches the patterns of the `phrases` against the words and formulas of a sentence."""

from collections.abc import Iterator, Sequence
from functools import cache

from exact.latex.papers import phrases
from exact.latex.papers.formulas import Formula, Part

Found = dict[str, Formula]
"""The formulas that a pattern matched, by their numbers."""


class Phrasebook:
    """Rows of a pattern and its meaning. The longest pattern is tried first."""

    def __init__(self, rows: Sequence[tuple[str, str]]) -> None:
        self.by_start: dict[str, list[tuple[str, str]]] = {}
        """The rows by the words that can start them, with "" for a formula."""
        for row in sorted(rows, key=lambda row: -len(row[0].split())):
            for options, optional in _elements(row[0]):
                for word in options:
                    self.by_start.setdefault("" if word[0] in "#!" else word, []).append(row)
                if not optional:
                    break

    def matches(self, parts: Sequence[Part], start: int) -> Iterator[tuple[str, int, Found]]:
        """The meaning, the end and the formulas of each row that starts here."""
        part = parts[start]
        for pattern, meaning in self.by_start.get(part if isinstance(part, str) else "", ()):
            if found := match(pattern, parts, start):
                yield meaning, *found


def word_at(parts: Sequence[Part], place: int) -> str:
    """The word there: "" for a formula, and a full stop beyond the ends."""
    part = parts[place] if 0 <= place < len(parts) else "."
    return part if isinstance(part, str) else ""


def match(pattern: str, parts: Sequence[Part], start: int) -> tuple[int, Found] | None:
    """Where the pattern ends if it starts here, and its formulas."""
    found: Found = {}
    place = start
    elements = _elements(pattern)
    for position, (options, optional) in enumerate(elements):
        if options == ("~",):
            while word_at(parts, place) in phrases.FILLERS:
                place += 1
            continue
        if options == ("*",):
            while not _ends_gap(parts, place, elements[position + 1][0]):
                place += 1
            continue
        part = parts[place] if place < len(parts) else ""
        if isinstance(part, Formula) and options[0][0] == "#!"[part.states]:
            found[options[0][1]] = part
        elif isinstance(part, Formula) and options[0][0] == "#" and part.head:
            if place == start and not _is_noun(parts, place, part):
                return None
            found[options[0][1]] = part.head
        elif part not in options:
            if optional:
                continue
            return None
        place += 1
    return place, found


def _ends_gap(parts: Sequence[Part], place: int, words: tuple[str, ...]) -> bool:
    if word_at(parts, place):
        return word_at(parts, place) in (*words, ".", ";")
    return isinstance(part := parts[place], Formula) and part.states


def _is_noun(parts: Sequence[Part], place: int, statement: Formula) -> bool:
    """Whether a statement stands for its head, as in "the regret $R = 2n$ is at most"."""
    before = word_at(parts, place - 1)
    if before in ("let", "choose", "pick", "take"):
        return True
    first = statement.clauses[0]
    defines = first.op == "chain" and first.args[1].text in ("=", ":=")
    conditional = before in ("that", "of", "with", "which", "where", "event", "and", "have", "has")
    return defines and not conditional and first.args[1].args[0].op != "number"


@cache
def _elements(pattern: str) -> list[tuple[tuple[str, ...], bool]]:
    return [(tuple(word.rstrip("?").split("|")), word[-1] == "?") for word in pattern.split()]
