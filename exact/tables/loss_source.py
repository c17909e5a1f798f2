"""What the readers of text and of arrays have in common, for a table of losses."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from exact.base.errors import InputError
from exact.base.text import brief
from exact.selection.loss_blocks import LossBlock, LossRange
from exact.tables.roles import Preview


class Batch(NamedTuple):
    """Some consecutive rows of a table."""

    rows: Sequence[int]
    """The number by which each goes in a message."""
    losses: list[LossBlock]
    """The columns that were asked for as losses, in blocks that stand side by side."""
    cells: dict[int, list[Any]]
    """By place, the other columns that were asked for. A missing value is ""."""


class LossSource(ABC):
    preview: Preview
    header: Sequence[Hashable]
    """The headings as the caller gave them. Only those of a container can be other than text."""
    counting = ""

    @abstractmethod
    def batches(self, losses: list[int], others: list[int], allowed: LossRange) -> Iterator[Batch]:
        """Yield every row, with the columns at these places."""

    def longer_preview(self) -> Preview:
        """Return more rows if they are at hand: a long table may start with just one candidate."""
        return self.preview

    def refuse(self, row: int, place: int, reason: str) -> InputError:
        column = brief(self.preview.titles[place])
        return InputError(f"row {row}{self.counting}, column {column}: {reason}")
