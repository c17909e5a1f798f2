"""Words that deny or weaken what stands beside them, so that it must not be assumed."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import count, pairwise, takewhile

from exact.latex.papers import phrases
from exact.latex.papers.formulas import Formula, Part
from exact.latex.papers.patterns import match, word_at

_BOUNDARIES = ("", ",", ".", ";", ":", "and")


def changes_property(
    parts: Sequence[Part], span: range, read: Collection[int], meaning: str, *, of_next: bool
) -> bool:
    """Whether the words around a property deny it, weaken it, or say it of something else.

    With `of_next` it describes the formula after it, and else one before it.
    """
    if meaning == r"\operatorname{plain}(#0)":  # it restricts nothing
        return False
    before = _clause_before(parts, span.start, read)
    last = before[0] if before else ""
    is_adverb = last.endswith("ly") and last not in phrases.PLAIN_ADVERBS
    near = before[:2] if of_next else before
    if is_adverb or phrases.WEAKENING.intersection(near) or _is_partial(near):
        return True
    relative = "{independent}" in meaning and word_at(parts, span.stop) in ("of", "from", "given")
    if relative or _starts(phrases.AFTER_PROPERTIES, parts, span.stop):
        return not _starts(phrases.CONFIRMING, parts, span.stop)
    if of_next:
        return False
    if r"\#" in meaning:
        return last not in phrases.SETS
    # After "with", a sign or a bound belongs to the noun that stands there too.
    owned = [*takewhile(lambda word: word not in ("with", "has", "have"), before)]
    has_noun = not (phrases.FILLERS | phrases.LINKING).issuperset(owned)
    is_sign = re.fullmatch(r"#0 (?:[<>]|\\ge) 0", meaning)
    return len(owned) < len(before) and bool(has_noun or is_sign)


def changes_hypothesis(
    parts: Sequence[Part], place: int, read: Collection[int], *, indexed: bool, supposed: bool
) -> bool:
    """Whether the words around a formula deny it, or state it of only some cases.

    It is `indexed` if it may be read for all values of an index, and `supposed` after "suppose".
    """
    before = _clause_before(parts, place, read)
    denied = phrases.WITHDRAWING.intersection(before) and not phrases.NO_DENIAL.intersection(before)
    replaced = before[:1] == ["or"] or ("of", "instead") in pairwise(before)
    if denied or replaced or (indexed and _is_partial(before)):
        return True
    after = place + 1 + (word_at(parts, place + 1) in ("holds", "hold"))
    patterns = [*phrases.AFTER_HYPOTHESES, *phrases.FOR_SOME * indexed]
    conditional = supposed and _starts(phrases.CONDITIONS, parts, after)
    if conditional and not (indexed and _gives_a_range(parts, after + 1)):
        return True
    return _starts(patterns, parts, after) and not _starts(phrases.CONFIRMING, parts, after)


def _gives_a_range(parts: Sequence[Part], place: int) -> bool:
    return any(isinstance(x, Formula) and x.head for x in parts[place : place + 1])


def _clause_before(parts: Sequence[Part], place: int, read: Collection[int]) -> list[str]:
    """Its words from the nearest on, back to a formula or to those at the places `read`."""
    places = takewhile(
        lambda i: i not in read and word_at(parts, i) not in _BOUNDARIES, count(place - 1, -1)
    )
    return [word_at(parts, i) for i in places]


def _is_partial(before: Sequence[str]) -> bool:
    """As in "some of which"."""
    return any(word == "of" and share in phrases.SHARES for word, share in pairwise(before))


def _starts(patterns: Iterable[str], parts: Sequence[Part], place: int) -> bool:
    return any(match(pattern, parts, place) for pattern in patterns)
