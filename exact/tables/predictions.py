"""The 0-1 losses of predicted classes, given the true labels."""

import re
import unicodedata
from collections import Counter
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.text import brief
from exact.selection.loss_blocks import LossBlock
from exact.tables.loss_source import Batch, LossSource
from exact.tables.numerals import category, is_missing, is_value

_EDGE = 3
"""So many rows at each end of a table may describe its columns, or sum them up."""
_FEW_LABELS = 4
"""In fewer rows than this, it is no surprise if a word is the label of just one."""
_RARE = 0.05


class Classes:
    """Numbers the labels and the predictions, so that 1, 1.0 and True are one class."""

    def __init__(self, source: LossSource) -> None:
        self._source, self._code = source, cache(self._new_code)
        self._codes: dict[str, int] = {}
        self._labels: Counter[int] = Counter()
        self._edges: list[tuple[int, list[int]]] = []
        """The first and last rows so far, each with its label and then its predictions."""

    def losses(self, batch: Batch, label: int, predictions: list[int]) -> LossBlock:
        places = [label, *predictions]
        codes = np.column_stack([self._column(batch, place) for place in places])
        labels, counts = np.unique(codes[:, 0], return_counts=True)
        self._labels.update(dict(zip(labels.tolist(), counts.tolist(), strict=True)))
        self._refuse_header(batch, places, codes)
        ends = sorted({*range(len(codes))[:_EDGE], *range(len(codes))[-_EDGE:]})
        self._edges += [(batch.rows[at], codes[at].tolist()) for at in ends]
        del self._edges[_EDGE:-_EDGE]
        return LossBlock((codes[:, 1:] != codes[:, :1]).astype(np.uint64))

    def refuse_annotations(self) -> None:
        """Refuse a row of units, descriptions or totals, which any text would let pass as classes.

        It stands at an end of the table, has a word for its label, and has no other row's label in
        any cell. That is ordinary only among labels that are words and seldom repeat.
        """
        names, labels = list(self._codes), self._labels
        ends = (takewhile(self._is_odd, rows) for rows in (self._edges, self._edges[::-1]))
        odd = {label: row for end in ends for row, (label, *_) in end}
        others = {code: count for code, count in labels.items() if code not in odd}
        rows, lone = sum(others.values()), sum(count == 1 for count in others.values())
        repeat = rows >= _FEW_LABELS and lone <= _RARE * rows
        words = [label for label in odd if not is_value(names[label])]
        if words and others and (repeat or all(is_value(names[code]) for code in others)):
            label, row = words[0], odd[words[0]]
            raise InputError(
                f"row {row}{self._source.counting} seems to hold units, descriptions or totals, "
                f"since no other row has the label {brief(names[label])} or any of its "
                "predictions; remove it, or if it is an example, move it to the middle of the table"
            )

    def refuse_missing_labels(self) -> None:
        """Among labels that are numbers, `n/a` or `#REF!` is no class, and matches nothing."""
        labels = [name for name, code in self._codes.items() if code in self._labels]
        words = [name for name in labels if not is_value(name)]
        if 0 < len(words) < len(labels) and all(is_missing(x) or x[0] == "#" for x in words):
            raise InputError(
                f"the label {brief(words[0])} seems to be a missing one, since the others are "
                "numbers; supply it, or if it is a class, give it a number too"
            )

    def refuse_near_misses(self) -> None:
        """Refuse a prediction that is no label, but would be one in another case or punctuation."""
        labels = {_bare(name): name for name, code in self._codes.items() if code in self._labels}
        for name, code in self._codes.items():
            if code not in self._labels and (bare := _bare(name)) and bare in labels:
                raise InputError(
                    f"the prediction {brief(name)} may mean the label {brief(labels[bare])}; spell "
                    "them alike, or compute the losses yourself"
                )

    def _is_odd(self, edge: tuple[int, list[int]]) -> bool:
        _, (label, *guesses) = edge
        return self._labels[label] == 1 and self._labels.keys().isdisjoint({*guesses} - {label})

    def _refuse_header(self, batch: Batch, places: list[int], codes: NDArray[np.int64]) -> None:
        headings = [self._codes.get(self._source.preview.header[place], -1) for place in places]
        if (again := (codes == headings).all(axis=1)).any():
            row = batch.rows[int(again.argmax())]
            raise InputError(f"row {row}{self._source.counting} repeats the header; remove it")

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
