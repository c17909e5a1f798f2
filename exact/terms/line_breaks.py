"""Printed text that knows where a line may break."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class Break(NamedTuple):
    offset: int
    in_brackets: bool


class Breakable(str):
    """Text with its breaks. `joined` keeps them, and any other way of building text drops them."""

    breaks: tuple[Break, ...]

    def __new__(cls, text: str, breaks: Iterable[Break] = (Break(0, False),)) -> Self:
        made = super().__new__(cls, text)
        made.breaks = tuple(breaks)
        return made

    def removeprefix(self, prefix: str, /) -> "Breakable":
        rest = super().removeprefix(prefix)
        start = len(self) - len(rest)
        return Breakable(rest, (Break(at - start, x) for at, x in self.breaks if at >= start))


def joined(*texts: str, in_brackets: bool = False) -> str:
    """The texts one after another, with their breaks.

    >>> inner = joined("(a", Breakable("+"), "b)", in_brackets=True)
    >>> groups(joined("2", inner, Breakable("-"), "c"))
    [['2(a', '+b)'], ['-c']]
    """
    for text in texts:
        if type(text) is Breakable:
            break
    else:
        return "".join(texts)
    breaks, start = [], 0
    for text in texts:
        breaks += [Break(start + at, inner or in_brackets) for at, inner in _breaks(text)]
        start += len(text)
    return Breakable("".join(texts), breaks)


def groups(text: str) -> list[list[str]]:
    """The pieces between the breaks. Those within a pair of brackets form one group."""
    found: list[list[str]] = [[]]
    start = 0
    for offset, in_brackets in _breaks(text):
        if offset:
            found[-1].append(text[start:offset])
            found += [] if in_brackets else [[]]
            start = offset
    found[-1].append(text[start:])
    return found


def _breaks(text: str) -> tuple[Break, ...]:
    return text.breaks if isinstance(text, Breakable) else ()
