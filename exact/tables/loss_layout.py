"""The three layouts of a table of losses: wide, long, and predictions beside their labels."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field

from exact.base.errors import InputError
from exact.base.text import brief
from exact.tables.column_names import Hint, counts_up, hint, names_split, refuse_cross_validation
from exact.tables.numerals import category, is_fraction
from exact.tables.request import Request
from exact.tables.roles import ColumnsError, Preview

ROLES = ("id", "name", "loss", "accuracy", "label", "prediction")


@dataclass
class LossLayout:
    """The places of the columns in each role."""

    ids: list[int]
    names: list[int]
    labels: list[int]
    values: list[int]
    """Of losses, scores or predictions."""
    higher_is_better: bool
    distinct: list[int] = field(default_factory=list)
    """Columns that are not read, but in which a repeat would show that an example repeats."""
    constant: list[int] = field(default_factory=list)
    """Columns that are not read, but in which a change would show that candidates are pooled."""
    constant_in_repeats: list[int] = field(default_factory=list)
    """Those in which it would show that only if ids repeat."""
    splits: list[int] = field(default_factory=list)
    """Columns that may show that some rows are training data."""


def loss_layout(table: Preview, request: Request, notes: list[str]) -> LossLayout:
    """Return the layout that the request states, or refuse if the headings speak against it."""
    if table.unnamed and not (request.columns or request.ignore):
        return LossLayout([], [], [], list(range(len(table.header))), request.higher_is_better)
    refuse_cross_validation(table.header)
    ignored = table.ignored(request.ignore, notes)
    roles = table.roles(request.columns, ignored)
    ids, names, losses, scores, labels, predictions = (
        [place for place, role in roles.items() if role == wanted] for wanted in ROLES
    )
    values = losses + scores + predictions
    if sum(map(bool, (losses, scores, labels))) > 1 or labels[1:] or (predictions and not labels):
        raise ColumnsError("map either losses, or accuracies, or one label and its predictions")
    if request.higher_is_better and (losses or labels):
        raise ColumnsError(f"higher is not better for {'a loss' if losses else 'the 0-1 loss'}")
    if names and not (ids and len(values) == 1):
        raise ColumnsError("a long table needs an id, a name, and one column of results")
    layout = LossLayout(ids, names, labels, values, bool(scores) or request.higher_is_better)
    free = [place for place in table.places if place not in roles]
    if not values:
        unread = [x for x in free if x not in ignored and _is_no_candidate(table, x, layout)]
        layout.values = sorted({*free} - {*unread, *ignored})
        if named := [brief(table.titles[place]) for place in unread if place >= table.indices]:
            notes.append(f"not read, since they hold text or ids: {', '.join(named)}")
        _check_unnamed_candidates(table, layout, free)
    if not layout.values:
        raise ColumnsError("needed a column of losses for each candidate, found none")
    _check_distinct_headings(table, layout.values)
    if labels:
        _check_predictions(table, layout)
    _watch(table, layout, sorted({*free} - {*layout.values}), ignored)
    aside = sorted({*table.places} - {*layout.values, *labels, *ignored})
    layout.splits = [place for place in aside if names_split(table.header[place])]
    return layout


def _is_no_candidate(table: Preview, place: int, layout: LossLayout) -> bool:
    """Whether the column holds text or ids. `_watch` then sees that it hides no repeats."""
    if place >= table.indices and hint(table.header[place]) is not Hint.ID:
        return table.holds_text(place) and not layout.labels
    cells = table.samples[place]
    zero_or_one = {*map(category, cells)} <= {"0", "1"} and not counts_up(cells)
    if zero_or_one or any(map(is_fraction, cells)):
        raise ColumnsError(f"{_column(table, place)} may label the rows or hold losses")
    return True


def _check_unnamed_candidates(table: Preview, layout: LossLayout, free: list[int]) -> None:
    """Columns are candidates by default only if no heading suggests another reading."""
    held = Hint.SCORE if layout.higher_is_better else Hint.LOSS
    held = Hint.PREDICTION if layout.labels else held
    letters = "x" in table.header and max(map(len, table.header)) == 1
    for place in layout.values:
        heading, cells = table.header[place], table.samples[place]
        if not heading:
            raise ColumnsError(f"column {place + 1} has no name")
        if (found := hint(heading)) and found is not held and not (letters and heading == "y"):
            raise ColumnsError(f"{_column(table, place)} seems to hold {found.value}")
        if len(cells) >= 10 and counts_up(cells):
            raise ColumnsError(f"{_column(table, place)} seems to count the rows")
    for place in {*free} - {*layout.values} if not layout.labels else ():
        if hint(table.header[place]) is Hint.LABEL:
            raise ColumnsError(
                f"{_column(table, place)} seems to hold true labels, so the others may be "
                "predictions and not losses"
            )


def _check_distinct_headings(table: Preview, places: list[int]) -> None:
    first: dict[Hashable, int] = {}
    for place in places:
        if (other := first.setdefault(title := table.titles[place], place)) != place:
            raise InputError(
                f"column {place + 1}: {brief(title)} is also the name of column {other + 1}"
            )


def _check_predictions(table: Preview, layout: LossLayout) -> None:
    """A column that never takes the value of a label holds no classes, or codes them otherwise."""
    [label] = layout.labels
    classes = set(map(category, table.samples[label]))
    for place in layout.values:
        if classes.isdisjoint(map(category, table.samples[place])):
            raise ColumnsError(
                f"{_column(table, place)} has no value in common with the labels in "
                f"{brief(table.titles[label])}"
            )


def _watch(table: Preview, layout: LossLayout, unread: list[int], ignored: Collection[int]) -> None:
    """Leaving a column out must not pool candidates, or make repeats look independent."""
    hints = {place: hint(table.header[place]) for place in unread}
    unknown = [x for x in unread if x >= table.indices and not hints[x] and x not in ignored]
    texts = [place for place in unknown if table.holds_text(place)]
    if not layout.names:
        layout.constant = [place for place in unread if hints[place] is Hint.NAME]
    if not layout.ids:
        ids = [place for place in unread if place >= table.indices and hints[place] is Hint.ID]
        layout.distinct = [place for place in unread if place < table.indices] + (ids or texts)
    elif not layout.names and len(layout.values) == 1:
        layout.constant_in_repeats = texts


def _column(table: Preview, place: int) -> str:
    return f"the column {brief(table.titles[place])}"
