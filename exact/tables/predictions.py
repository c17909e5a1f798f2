"""The 0-1 losses of predicted classes, given the true labels."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.text import brief
from exact.selection.loss_blocks import LossBlock
from exact.tables.loss_source import Batch, LossSource
from exact.tables.numerals import category


class Classes:
    """Numbers the labels and the predictions, so that 1, 1.0 and True are one class."""

    def __init__(self, source: LossSource) -> None:
        self._source, self._code = source, cache(self._new_code)
        self._codes: dict[str, int] = {}
        self._labels: set[int] = set()

    def losses(self, batch: Batch, label: int, predictions: list[int]) -> LossBlock:
        truths, *guesses = (self._column(batch, place) for place in (label, *predictions))
        self._labels.update(np.unique(truths).tolist())
        return LossBlock((np.column_stack(guesses) != truths[:, np.newaxis]).astype(np.uint64))

    def refuse_near_misses(self) -> None:
        """Refuse a prediction that is no label, but would be one in another case or punctuation."""
        labels = {_bare(name): name for name, code in self._codes.items() if code in self._labels}
        for name, code in self._codes.items():
            if code not in self._labels and (bare := _bare(name)) and bare in labels:
                raise InputError(
                    f"the prediction {brief(name)} may mean the label {brief(labels[bare])}; spell "
                    "them alike, or compute the losses yourself"
                )

    def _column(self, batch: Batch, place: int) -> NDArray[np.int64]:
        cells = batch.cells[place]
        found = np.fromiter(map(self._code, cells), np.int64, len(cells))
        if found.min() < 0:
            at = int(found.argmin())
            reason = f"needed a class, found {brief(cells[at])}; to use another loss, compute it"
            raise self._source.refuse(batch.rows[at], place, reason)
        return found

    def _new_code(self, cell: Any) -> int:
        name = category(str(cell))
        return -1 if name is None else self._codes.setdefault(name, len(self._codes))


def _bare(name: str) -> str:
    """Return the name in lower case and without punctuation, except for a minus sign."""
    return re.sub(r"[^\w-]|_", "", unicodedata.normalize("NFKC", name).casefold())
