"""Which columns of a table play which role, as the user names them with `--map THEIRS=OURS`."""

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from exact.base.errors import InputError, suggestion
from exact.base.text import brief
from exact.tables.column_names import key, leading_indices
from exact.tables.numerals import is_spoilt, is_value

SAMPLE = 200
"""Rows by which a column is judged before it is read."""


class Preview:
    """The header of a table, and the first cells of each column as text."""

    unnamed = False
    """Whether this is a bare matrix, of which every column is a candidate."""

    def __init__(
        self, header: Sequence[str], samples: Sequence[Sequence[str]], indices: int | None = None
    ) -> None:
        self.header, self.samples = header, samples
        self.indices = leading_indices(header) if indices is None else indices
        """How many of the first columns are a pandas index."""
        self.titles = [heading or f"column{place}" for place, heading in enumerate(header, 1)]
        """The names by which a user refers to the columns, those without a heading included."""

    @cached_property
    def places(self) -> list[int]:
        """The columns that have a heading or a cell."""
        return [at for at, heading in enumerate(self.header) if heading or any(self.samples[at])]

    def holds_text(self, place: int) -> bool:
        """Whether the column has cells, of which none is a number or was meant as one."""
        cells = self.samples[place]
        if any(is_value(cell, or_missing=True) for cell in cells if cell):
            return False
        return not all(is_spoilt(cell) for cell in cells if cell)

    def named(self, word: str) -> list[int]:
        """Return the columns with this heading, or else with it but for case and spaces."""
        titles = self.titles
        if word in titles:
            return [place for place, title in enumerate(titles) if title == word]
        return [place for place, title in enumerate(titles) if key(title) == key(word)]

    def ignored(self, words: Collection[str], notes: list[str]) -> set[int]:
        """Return the columns that these headings or wildcards name."""
        found: set[int] = set()
        for word in words:
            if not (places := self.named(word) or self._matching(word)):
                hint = suggestion(word, self.titles)
                notes.append(f"there is no column {brief(word)} to ignore{hint}")
            found.update(places)
        return found

    def roles(self, mapping: Mapping[str, str], ignored: Collection[int]) -> dict[int, str]:
        """Return the role of each mapped column, in the order of the table.

        A wildcard takes no index, no ignored column, and none that is mapped by its own heading.
        """
        found: dict[int, str] = {}
        named = {theirs: self.named(theirs) for theirs in mapping}
        taken = {*ignored, *range(self.indices)}.union(*named.values())
        for theirs, ours in mapping.items():
            places = named[theirs] or [x for x in self._matching(theirs) if x not in taken]
            if not places:
                raise ColumnsError(
                    f"there is no column {brief(theirs)}{suggestion(theirs, self.titles)}"
                )
            for place in places:
                if place in ignored or found.setdefault(place, ours) != ours:
                    raise InputError(f"the column {brief(self.titles[place])} is given two roles")
        return dict(sorted(found.items()))

    def _matching(self, wildcard: str) -> list[int]:
        return [place for place in self.places if fnmatchcase(self.titles[place], wildcard)]


class ColumnsError(InputError):
    """The columns cannot be read in the roles that they have. `advice.advised` adds the remedy."""

    def __init__(self, reason: str, pooled: str | None = None) -> None:
        super().__init__(reason)
        self.pooled = pooled
        """The column that may name several candidates, if that is the reason."""


def check_roles(mapping: Mapping[str, str], known: Sequence[str]) -> None:
    for theirs, ours in mapping.items():
        if ours not in known:
            hint = suggestion(ours.casefold(), known, otherwise="there are")
            if theirs in known:
                hint = f"; write your heading first, as in {brief(ours)}={theirs}"
            raise InputError(f"there is no role {brief(ours)} for a column of this table{hint}")
