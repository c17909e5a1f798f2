"""Selection from a table of losses, in any of its layouts."""

import math
import re
from collections.abc import Hashable, Iterator

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.text import brief
from exact.numbers.value import as_value, describe
from exact.selection.loss_blocks import LossRange
from exact.selection.named import LossSelection
from exact.selection.scales import Scales
from exact.selection.tally import LossTally
from exact.tables.advice import advised
from exact.tables.column_names import refuse_training_rows, words
from exact.tables.loss_layout import LossLayout, loss_layout
from exact.tables.loss_source import Batch, LossSource
from exact.tables.numerals import ABSENT
from exact.tables.predictions import Classes
from exact.tables.repeats import Repeats, ValueCodes
from exact.tables.request import Request
from exact.tables.roles import ColumnsError

_FEW_NAMES = 1_000
"""A column with more values than this holds free text, and not the names of candidates."""
_SUMMARY = re.compile(r"\n((?:grand ?)?totals?|sum|mean|average|avg) ?:?\n", re.IGNORECASE)


def from_losses(
    source: LossSource, request: Request, allowed: LossRange, notes: list[str]
) -> LossSelection:
    try:
        layout = loss_layout(source.preview, request, notes)
        reader = _LossReader(source, layout, request, allowed, notes)
        names, tally = reader.by_id() if layout.ids else reader.by_row()
    except ColumnsError as error:
        raise advised(error, source.longer_preview(), request, losses=True) from None
    settings = request.settings
    if "n" in settings and as_value(settings["n"], "n") != tally.n:
        raise InputError(f"the table has {tally.n:,} observations, but n={brief(settings['n'])}")
    ends = f"0 or {describe(allowed.top)}"
    if allowed.ends_only and not tally.only_ends:
        raise InputError(
            f"the binomial bound needs each loss to be {ends}, but the average over the rows of an "
            "id is not; the kl bound holds for any loss in the range"
        )
    if tally.only_ends and not allowed.ends_only:
        notes.append(
            f"every loss is {ends}. If no other is possible, the binomial bound applies, and is "
            "tighter; choose a bound by that, and not by its result"
        )
    choice = LossSelection(
        tally,
        names,
        Scales(names, request.scales, request.weights),
        higher_is_better=layout.higher_is_better,
        alpha=settings["alpha"],
        anytime=request.anytime,
        bound=request.bound,
        eta=settings.get("eta"),
    )
    choice.notes = notes
    return choice


class _LossReader:
    """Turns the rows of a source into the names of the candidates and the tally of their losses."""

    def __init__(
        self,
        source: LossSource,
        layout: LossLayout,
        request: Request,
        allowed: LossRange,
        notes: list[str],
    ) -> None:
        self._source, self._layout, self._request = source, layout, request
        self._allowed, self._notes = allowed, notes
        self._watch = _Watch(source, layout)
        self._headings = [source.header[place] for place in layout.values]
        if layout.labels and allowed.top != 1:
            raise InputError("predictions have the 0-1 loss, so leave out loss_range")

    def by_row(self) -> tuple[list[Hashable], LossTally]:
        tally = self._tally(len(self._headings))
        for batch in self._batches():
            tally.add(batch.losses)
        return self._headings, tally

    def by_id(self) -> tuple[list[Hashable], LossTally]:
        layout, repeats = self._layout, Repeats(self._allowed.top)
        ids, candidates = ValueCodes(), ValueCodes()
        for batch in self._batches():
            named = [batch.cells[place] for place in layout.names]
            codes = ids.codes([batch.cells[place] for place in layout.ids])
            repeats.add(codes, candidates.codes(named) if named else None, batch.losses)
        names = candidates.values() if layout.names else self._headings
        if layout.names:
            repeats.check_complete(ids, names)
        if repeats.rows > len(ids) * max(len(candidates), 1):
            self._watch.refuse_pooling(layout.constant_in_repeats, _FEW_NAMES)
            self._notes.append(
                f"the rows of one id are averaged, so {repeats.rows:,} rows give {len(ids):,} "
                "observations"
            )
        tally = self._tally(len(names))
        for block in repeats.averages(len(ids), len(names)):
            tally.add([block])
        return names, tally

    def _tally(self, width: int) -> LossTally:
        squares = self._request.bound == "bernstein"
        return LossTally(width, self._allowed, squares=squares, pairs=self._request.plausible)

    def _batches(self) -> Iterator[Batch]:
        """Yield the rows with their losses, and refuse what shows that they are not as stated."""
        layout, source, watch = self._layout, self._source, self._watch
        predictions = layout.values if layout.labels else []
        needed = [*layout.ids, *layout.names, *layout.labels, *predictions]
        others = sorted({*needed, *watch.places})
        classes = Classes(source)
        for batch in source.batches([] if predictions else layout.values, others, self._allowed):
            watch.see(batch)
            for place in (place for place in needed if not ABSENT.isdisjoint(batch.cells[place])):
                at = next(at for at, cell in enumerate(batch.cells[place]) if cell in ABSENT)
                raise source.refuse(batch.rows[at], place, "the value is missing")
            if predictions:
                batch.losses.append(classes.losses(batch, layout.labels[0], predictions))
            yield batch
        classes.refuse_annotations()
        classes.refuse_missing_labels()
        watch.refuse_training_rows(layout.splits)
        watch.refuse_pooling(layout.constant)
        watch.refuse_repeats()
        classes.refuse_near_misses()


class _Watch:
    """Checks the columns that are not read as losses, for repeats, pooling and rows of totals."""

    def __init__(self, source: LossSource, layout: LossLayout) -> None:
        self._source, self._titles = source, source.preview.titles
        self._hashes: dict[int, list[NDArray[np.int64]]] = {x: [] for x in layout.distinct}
        self._seen: dict[int, set[str]] = {
            place: set()
            for place in (*layout.constant, *layout.constant_in_repeats, *layout.splits)
        }
        read = {*layout.values, *layout.labels, *layout.names}
        self._margin = [place for place in source.preview.places if place not in read][:1]
        """The column in which a row of totals would say so."""
        self.places = [*self._hashes, *self._seen, *self._margin]

    def see(self, batch: Batch) -> None:
        for place, hashes in self._hashes.items():
            hashes.append(np.fromiter(map(hash, map(str, batch.cells[place])), np.int64))
        for place, seen in self._seen.items():
            seen.update(map(str, batch.cells[place]) if len(seen) <= _FEW_NAMES else ())
        for place in self._margin:
            cells = batch.cells[place]
            try:
                text = "\n".join(["", *cells, ""])
            except TypeError:  # an array of numbers
                continue
            if (found := _SUMMARY.search(text)) and found[0].strip() in cells:
                row = batch.rows[cells.index(found[0].strip())]
                raise InputError(
                    f"row {row}: {found[1]} looks like a summary; remove or rename the row"
                )

    def refuse_training_rows(self, places: list[int]) -> None:
        for place in places:
            refuse_training_rows(self._titles[place], self._seen[place])

    def refuse_pooling(self, places: list[int], most: float = math.inf) -> None:
        """Refuse if one of these columns has several values, though no more than `most`."""
        for place in (place for place in places if 1 < len(self._seen[place]) <= most):
            raise ColumnsError(
                f"the column {brief(self._titles[place])} may name several candidates, which must "
                "not be pooled",
                self._titles[place],
            )

    def refuse_repeats(self) -> None:
        for place, hashes in self._hashes.items():
            ordered, title = np.sort(np.concatenate(hashes)), self._titles[place]
            rows, kinds = len(ordered), 1 + np.count_nonzero(np.diff(ordered))
            # One text throughout, such as a shared prompt, does not speak of the examples.
            if kinds < rows and (kinds > 1 or words(title)[-1:] == ["id"]):
                raise ColumnsError(
                    f"the column {brief(title)} has {kinds:,} values in {rows:,} rows, and the "
                    "repeats of an example are not independent observations"
                )
