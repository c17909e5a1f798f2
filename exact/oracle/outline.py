"""What a result of `check` or `coverage` says, before it is laid out as text, HTML or a title."""

from collections.abc import Mapping, Sequence
from shlex import quote
from typing import NamedTuple


class Entry(NamedTuple):
    """One fact. Without a `name` it is a sentence. `details` are further lines."""

    name: str | None
    text: str
    details: Sequence[str] = ()

    def __str__(self) -> str:
        return self.text if self.name is None else f"{self.name}: {self.text}"


class Outline(NamedTuple):
    verdict: str
    title: str
    entries: Sequence[Entry]

    @property
    def heading(self) -> str:
        return f"{self.verdict}: {self.title}"

    def __str__(self) -> str:
        lines = [self.heading]
        for entry in self.entries:
            lines += [f"  {entry}", *(f"    {detail}" for detail in entry.details)]
        return "\n".join(lines)


def convention_options(convention: Mapping[str, str]) -> str:
    flags = " ".join(f"--convention {quote(f'{name}={x}')}" for name, x in convention.items())
    return f"{flags} (in Python, convention={dict(convention)})"
