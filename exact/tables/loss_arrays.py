"""Losses in arrays: containers in memory, and .npy files."""

import io
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from numpy.typing import NDArray

from exact.base.containers import Frame, read_frame
from exact.base.errors import InputError
from exact.selection.columns import BLOCK
from exact.selection.loss_blocks import LossBlock, LossRange
from exact.tables import npy
from exact.tables.loss_source import Batch, LossSource
from exact.tables.numerals import cells_of
from exact.tables.roles import SAMPLE, Preview

Parts = list[NDArray[Any]]
"""Some rows, as `Frame.parts` holds them."""

_CELLS = 2**22


class _Sample(Sequence[str]):
    """The first cells of a column, written as text only when they are looked at."""

    def __init__(self, column: NDArray[Any]) -> None:
        self._column = column

    def __len__(self) -> int:
        return len(self._column)

    def __getitem__(self, row: Any) -> Any:
        return str(cells_of(self._column[[row]])[0])


class ArrayLosses(LossSource):
    def __init__(
        self, header: Sequence[Hashable], chunks: Iterable[Parts], start: int, indices: int | None
    ) -> None:
        chunks = iter(chunks)
        first = next(chunks)
        if not len(first[0]):
            raise InputError("needed at least one observation")
        self._chunks, self._start, self.header = chain([first], chunks), start, header
        self.counting = "" if start else " (from 0)"
        samples = [_Sample(column) for part in first for column in part[:SAMPLE].T]
        self.preview = Preview([*map(str, header)], samples, indices)
        self.preview.unnamed = list(header) == list(range(len(header)))

    @classmethod
    def of_container(cls, given: Any) -> "ArrayLosses":
        frame = read_frame(getattr(given, "cv_results_", given), "losses").flattened()
        if not frame.header:
            raise InputError("needed a column of losses for each candidate, found none")
        # Labels that are distinct have nothing to add.
        if not getattr(frame.labels, "is_unique", True):
            frame = frame.with_labels()
        return cls(frame.header, [frame.parts], 0, frame.levels or None)

    @classmethod
    def of_file(cls, stream: io.BufferedReader) -> "ArrayLosses":
        array = npy.ArrayFile(stream)
        source = cls(array.header, array.chunks(), 1, None)
        source.preview.unnamed = not array.dtype.names
        return source

    def batches(self, losses: list[int], others: list[int], allowed: LossRange) -> Iterator[Batch]:
        start, width = self._start, len(self.header)
        for parts in self._chunks:
            frame, rows = Frame(list(self.header), parts), len(parts[0])
            step = max(min(BLOCK // parts[0].shape[1], _CELLS // width), 16)
            for at in range(0, rows, step):
                span, lines = slice(at, at + step), range(start + at, start + min(at + step, rows))
                if len(parts) > 1:
                    groups = [(parts[place][span], [place]) for place in losses]
                else:
                    matrix = parts[0][span]
                    chosen = matrix if len(losses) == width else matrix[:, losses]
                    groups = [(chosen, losses)] if losses else []
                blocks = [self._checked(*group, lines, allowed) for group in groups]
                cells = {place: cells_of(frame.column(place)[span]) for place in others}
                yield Batch(lines, blocks, cells)
            start += rows

    def _checked(
        self, matrix: NDArray[Any], places: list[int], lines: range, allowed: LossRange
    ) -> LossBlock:
        return allowed.of_array(
            matrix, lambda row, column, reason: self.refuse(lines[row], places[column], reason)
        )
