"""What the heading of a column says about it, in a file or in a data frame."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from exact.base.errors import InputError
from exact.base.text import brief
from exact.selection.columns import Exact

SAMPLE = 200
"""Rows by which a column is judged."""

_INDEX = re.compile(r"|index|level\d+|unnamed:\d+")
_LABEL = re.compile(
    r"(?i:(.*[\s_.-])?(id|idx|index|date|timestamp)|i|#|no\.?|nr\.?"
    r"|(row|obs|observation|example|sample|item|case)[\s_-]?(id|no|number)?)|.*[a-z]I[dD]"
)
_FRACTIONAL = re.compile(r"\d*[.,/]0*[1-9]\d*|[\d.,]+(\s*%|[eE][-+]\d+)")
_WHOLE = re.compile(r"(\d{1,30})(?:[.,]0*)?")
_NOT_LOSSES = re.compile(r"y|ytrue|ytest|(true)?label|target|truth|(sample)?weight|name|risk")
_FOLDS = re.compile(
    r"(mean|std|rank|split\d+)(test|train).+|(mean)?scoretime|(cv)?fold\d*"
    r"|(mean)?cv(mean|score|error|accuracy|risk|loss)"
)


class ColumnError(InputError):
    """A column may or may not hold the losses of a candidate."""

    def __init__(self, heading: object, problem: str) -> None:
        super().__init__(heading, problem)

    def __str__(self) -> str:
        heading, problem = self.args
        return f"the column {brief(heading)} {problem}; rename it, or leave it out"


def key(heading: str) -> str:
    """The heading without case, spaces, or a percent sign for its unit."""
    return re.sub(r"[\s_-]|[(\[]?%[)\]]?\s*$", "", heading).casefold()


def is_index(heading: str) -> bool:
    """Whether pandas heads an index so."""
    return bool(_INDEX.fullmatch(key(heading)))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether these are the whole numbers from 0 or from 1, in order."""
    return any(all(x == str(i) for i, x in enumerate(cells, start)) for start in (0, 1))


def labels_rows(heading: str, first: Iterable[str], top: Exact) -> bool:
    """Whether a column such as `id` tells the rows apart, to judge by its first cells.

    A predictor may be called `id` too. Its losses are fractions, or else repeat within the range.
    """
    if not (is_index(heading) or _LABEL.fullmatch(heading)):
        return False
    cells = [*first]
    wholes = {int(match[1]) if (match := _WHOLE.fullmatch(cell)) else None for cell in cells}
    zero_one = wholes <= {0, 1} or {cell.casefold() for cell in cells} <= {"true", "false"}
    losses = (zero_one and not counts_up(cells)) or any(map(_FRACTIONAL.fullmatch, cells))
    if is_index(heading):
        unclear = losses
    else:
        in_range = all(x is not None and x <= top for x in wholes)
        unclear = not losses and in_range and not counts_up(cells)
    if unclear:
        raise ColumnError(heading or "without a name", "may label the rows or hold losses")
    return not losses


def check_names(names: Sequence[Hashable]) -> None:
    """The names of the candidates are distinct, and none is that of other data."""
    if not names:
        raise InputError("needed a column of losses for each candidate, found none")
    [(name, count)] = Counter(names).most_common(1)
    if count > 1:
        first, second, *_ = (place for place, x in enumerate(names, 1) if x == name)
        raise InputError(f"candidates {first} and {second} are both named {brief(str(name))}")
    keys = {key(name): name for name in names if isinstance(name, str)}
    for word in filter(_NOT_LOSSES.fullmatch, keys):
        if word != "y" or "x" not in keys:
            raise ColumnError(keys[word], "does not look like a candidate's losses")


def refuse_cross_validation(headings: Iterable[object]) -> None:
    if found := [x for x in map(str, headings) if _FOLDS.fullmatch(key(x))]:
        telling = min(found, key=lambda heading: not heading.startswith("mean_test"))
        raise InputError(
            f"the column {brief(telling)} comes from cross-validation, which carries no such "
            "guarantee: each fold scores a different predictor, fitted on the observations of the "
            "other folds, so the losses are not independent draws for one fixed predictor. Fit "
            "each candidate once, and give its losses on observations that none was fitted on"
        )
