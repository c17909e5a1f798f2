"""Words about a symbol that no phrase has read, as in "a convex function" or "$T$ rounds"."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count, takewhile

from exact.latex.papers import phrases
from exact.latex.papers.formulas import Part
from exact.latex.papers.patterns import word_at

_QUALIFYING = (
    "minimize",
    "minimizes",
    "maximize",
    "maximizes",
    "that",
    "which",
    "whose",
    "above",
    "below",
    "near",
    "close",
    "between",
    "outside",
)
_STOPS = (",", ".", ";", ":", "(", ")", "let", "we", "such", *phrases.DETACHING)


def descriptions(
    parts: Sequence[Part], place: int, read: Collection[int], *, number: bool
) -> Iterator[str]:
    """What the words around a formula do to its subject, beside those at the places `read`.

    "unread" and "restricted": they may restrict it, even if it is a variable in the second case.
    "named": they may imply a range. A key of `phrases.RANGES`: they
    suggest that range, if the subject is a `number`.
    """
    before, after = word_at(parts, place - 1), word_at(parts, place + 1)
    told = _phrase(parts, place + 2, 1) if after in (*phrases.COPULAS, "a", "an") else []
    if after == "is" and before in ("on", "of", "in"):  # as in "the dependence on $x$ is poor"
        told = []
    end = told[-1] + 1 if told else place
    nouns = [before, *(word_at(parts, i) for i in told[-1:])]
    counted = {after, word_at(parts, place + 2) * _is_harmless(after)}
    counted |= {word_at(parts, end + 1)} if nouns[1:] in (["number"], ["numbers"]) else set()
    if counted & phrases.COUNTED:
        yield from ["count"] * number
        return
    kinds = [kind for kind, words in phrases.RANGES.items() if number and words & {*nouns}]
    yield from kinds
    if before.rstrip("s") in phrases.OBJECTS:
        told = [*told, *_phrase(parts, place - 2, -1)]
    words = [word_at(parts, i) for i in told if i not in read]
    definite = word_at(parts, place + 2) == "the" and word_at(parts, end) in ("of", "that", "at")
    definite |= after in phrases.COPULAS and word_at(parts, place + 2) == "as"
    definite &= not (end in read and end + 1 in read)
    qualified = after in _QUALIFYING or (after.endswith("ing") and not _is_harmless(after))
    words = [] if number and {*words[-1:]} & phrases.ROLES else words
    unknown = not all(_is_harmless(x) or (number and x in phrases.ROLES) for x in words)
    if qualified and place + 1 not in read:
        yield "restricted"
    elif unknown or before in phrases.CHOOSING or (definite and not kinds):
        yield "unread"
    elif not kinds and place - 1 not in read and not _is_harmless(before):
        yield "named"


def has_unread_verb(parts: Sequence[Part], place: int, read: Collection[int]) -> bool:
    """Whether the next word may say something of it, as in "let $x$ solve the equation"."""
    after = word_at(parts, place + 1)
    known = after in phrases.FOLLOWING | phrases.LEADING or after in (*_STOPS, *phrases.COPULAS)
    return not (known or place + 1 in read or _is_harmless(after))


def named_sets(parts: Sequence[Part]) -> Iterator[str]:
    """The capital letters that the sentence calls sets, as in "a class $H$" or "$H$ is a set"."""
    for place, part in enumerate(parts):
        if isinstance(part, str) or not part.items or not part.items[0].text.isupper():
            continue
        texts = [x.text for x in part.items]
        listed = texts[1:2] == ["_"] and r"\ldots" in texts
        if texts[1:] and not listed:
            continue
        told = word_at(parts, place + 1) in phrases.COPULAS
        nouns = [word_at(parts, i) for i in _phrase(parts, place + 2, 1)[-1:] if told]
        if place > 1 and word_at(parts, place - 2) not in ("we", "and", ",", "now"):
            nouns.append(word_at(parts, place - 1))
        if (phrases.SEVERAL_SETS if listed else phrases.SETS).intersection(nouns):
            yield part.items[0].text


def _phrase(parts: Sequence[Part], start: int, step: int) -> list[int]:
    """The places of the words from `start` on that describe one thing."""

    def goes_on(place: int) -> bool:
        word = word_at(parts, place)
        if step < 0 and word in ("a", "an", "the", "any", "every", "has"):
            return False
        if word == "and" and not word_at(parts, place + step):
            return False
        return word not in _STOPS and bool(word or word_at(parts, place + 1) not in ("", ".", ","))

    return list(takewhile(goes_on, count(start, step)))


def _is_harmless(word: str) -> bool:
    return (
        not word[:1].isalpha()
        or word + "s" in phrases.COUNTED
        or bool({word, word[:-1], word[:-2]} & phrases.HARMLESS)
    )
