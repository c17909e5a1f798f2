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
    is_adverb = last.endswith(("ly", "wise")) and last not in phrases.PLAIN_ADVERBS
    near = before[:2] if of_next else before
    if is_adverb or phrases.WEAKENING.intersection(near) or _is_partial(near):
        return True
    if "mathbb{E}" in meaning and last in phrases.OTHER_MEANS:
        return True
    is_joint = "{independent}" in meaning or "{iid}" in meaning
    if is_joint and phrases.CONDITIONING.intersection(parts):
        return True
    is_last = word_at(parts, span.stop - 1) in ("independent", "i.i.d.", "iid")
    relative = is_last and _starts(phrases.AFTER_INDEPENDENT, parts, span.stop)
    if relative or _starts(phrases.AFTER_PROPERTIES, parts, span.stop):
        return not _starts(phrases.CONFIRMING, parts, span.stop)
    if of_next:
        return False
    if _is_of_a_part(before) or _is_subject_denied(parts, span.start - len(before) - 1, read):
        return True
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
    replaced = before[:1] == ["or"] or ("of", "instead") in pairwise(before)
    if _is_denial(before) or replaced or (indexed and _is_partial(before)):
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


def _is_of_a_part(before: Sequence[str]) -> bool:
    """As in "the square of a variable with mean zero"."""
    operands = (word == "of" and noun in phrases.OPERATIONS for word, noun in pairwise(before))
    return any(operands) or "plus" in before or "half" in before


def _is_subject_denied(parts: Sequence[Part], place: int, read: Collection[int]) -> bool:
    """As in "we do not assume that $X$ is", if a formula stands at this place."""
    before = [] if word_at(parts, place) else _clause_before(parts, place, read)
    return _is_denial(before) or "usually" in before


def _is_denial(before: Sequence[str]) -> bool:
    return not phrases.WITHDRAWING.isdisjoint(before) and phrases.NO_DENIAL.isdisjoint(before)


def _is_partial(before: Sequence[str]) -> bool:
    """As in "some of which"."""
    return any(word == "of" and share in phrases.SHARES for word, share in pairwise(before))


def _starts(patterns: Iterable[str], parts: Sequence[Part], place: int) -> bool:
    return any(match(pattern, parts, place) for pattern in patterns)
