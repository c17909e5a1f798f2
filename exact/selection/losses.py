"""Selection from each candidate's loss on each observation."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exact.base.arguments import switch
from exact.base.errors import InputError
from exact.base.showing import ShownAsPicture
from exact.base.text import brief
from exact.numbers.value import Value, as_value
from exact.selection.columns import Exact
from exact.selection.guarantees import method_named
from exact.selection.headings import SAMPLE, check_names, labels_rows, refuse_cross_validation
from exact.selection.scales import Scales
from exact.selection.selector import select
from exact.selection.tally import LossError, Tally, checked_range


class LossSelection(ShownAsPicture):
    """The result of `select_losses`. Indices count the candidates from 0, as `names` lists them."""

    def __init__(
        self, tally: Tally, scales: Scales, *, higher_is_better: bool, **settings: Any
    ) -> None:
        means, variances = tally.means(), tally.variances()
        risks = [tally.top - mean for mean in means] if higher_is_better else means
        if variances is not None:
            settings["variances"] = scales.spread(variances)
        choice = select(
            scales.spread(risks), tally.n, weights=scales.weights, loss_range=tally.top, **settings
        )
        self.selection = choice
        """The selection among `entries`, with the penalty and the score of each."""
        self.entries = list(zip(scales.labels, scales.spread(tally.names), strict=True))
        """The scale and the name of each member of each scale."""
        self.names, self.n = tally.names, tally.n
        self.risks = [*map(as_value, risks)]
        """Each candidate's mean loss. With `higher_is_better`, the range less its mean."""
        self.variances = None if variances is None else [*map(as_value, variances)]
        """Each candidate's unbiased variance, if the bound uses it."""
        self.index = scales.candidates[choice.index]
        self.scale, self.selected = self.entries[choice.index]
        self.minimizers = [*dict.fromkeys(scales.candidates[i] for i in choice.minimizers)]
        self.bound: Value = choice.bound
        """A bound on the true risk of each minimiser."""
        self.method, self.rescaled = choice.method, choice.rescaled

    @property
    def guarantee(self) -> str:
        return self.selection.guarantee

    @property
    def trivial(self) -> bool:
        return self.selection.trivial

    def __repr__(self) -> str:
        return f"<Selection of {self.selected!r} in scale {self.scale!r}: {self.bound!r}>"


def select_losses(
    losses: Any,
    alpha: Any,
    *,
    scales: Any = None,
    weights: Any = None,
    bound: str = "hoeffding",
    loss_range: Any = 1,
    higher_is_better: bool = False,
    eta: Any = None,
) -> LossSelection:
    """Select among fixed candidates by their losses on the same i.i.d. observations.

    `losses` has a row for each observation and a column for each candidate: an array, a list of
    rows, a data frame, or a mapping from names to columns. Means and variances are exact. With
    `higher_is_better` it holds scores, and the loss is `loss_range` less the score.

    `scales` maps each scale's name to its candidates, or lists each candidate's scale; by default
    each candidate is a scale. `weights` are the scales' shares of `alpha`, by name or in order.

    >>> losses = {"stump": [0, 1, 1, 0] * 50, "tree": [0, 0, 1, 0] * 50, "net": [0, 1, 0, 0] * 50}
    >>> choice = select_losses(losses, "0.05", scales={"few": ["tree"], "many": ["stump", "net"]})
    >>> choice.selected, choice.scale, choice.bound.places(4, round="up")
    ('tree', 'few', Decimal('0.3547'))
    """
    top, bound = checked_range(loss_range, alpha), method_named(bound).name
    higher_is_better = switch("higher_is_better", higher_is_better)
    names, parts = _columns(losses, top)
    check_names(names)
    grouped, tally = Scales(names, scales, weights), Tally(names, top, bound)
    tally.n = len(parts[0])
    if not tally.n:
        raise InputError("losses: needed at least one observation")
    for place, part in enumerate(parts):
        if len(part) != tally.n:
            first, other = (brief(str(names[i])) for i in (0, place))
            raise InputError(f"{first} has {tally.n:,} losses, but {other} has {len(part):,}")
        if np.ma.is_masked(part):
            row, column = np.argwhere(np.ma.getmaskarray(part))[0].tolist()
            raise LossError(row, names[place + column], "the value is masked")
        tally.add_array(np.asarray(part), 0, place)
    return LossSelection(
        tally, grouped, higher_is_better=higher_is_better, alpha=alpha, bound=bound, eta=eta
    )


def _columns(losses: Any, top: Exact) -> tuple[list[Hashable], list[NDArray[Any]]]:
    """The names, and either one array for all of them or one array of a single column for each."""
    losses = getattr(losses, "cv_results_", losses)
    headings = _headings(losses)
    if headings is None:
        refuse_cross_validation([getattr(losses, "name", "")])
        array = _array(losses, "losses", 2)
        return list(range(array.shape[1])), [array]
    refuse_cross_validation(headings)
    check_names(headings)
    columns = {name: _array(losses[name], f"column {brief(str(name))}", 1) for name in headings}
    names = [
        name
        for name, column in columns.items()
        if not labels_rows(str(name), map(str, column[:SAMPLE, 0].tolist()), top)
    ]
    return names, [columns[name] for name in names]


def _headings(losses: Any) -> list[Hashable] | None:
    """Arrow's tables, the other data frames and record arrays each list their columns their way."""
    fields = getattr(getattr(losses, "dtype", None), "names", None)
    for found in (getattr(losses, "column_names", None), getattr(losses, "columns", None), fields):
        if isinstance(found, Iterable):
            return list(found)
    return list(losses.keys()) if hasattr(losses, "keys") and not hasattr(losses, "ndim") else None


def _array(given: Any, name: str, most_dimensions: int) -> NDArray[Any]:
    try:
        # Left to choose a type for a list, NumPy would round big integers or turn floats to text.
        array = np.array(given, object) if isinstance(given, Sequence) else np.asanyarray(given)
    except ValueError:
        raise InputError(f"{name}: needed rows of equal length") from None
    if not 1 <= array.ndim <= most_dimensions:
        found = f"the shape {array.shape}" if array.ndim else brief(repr(given))
        raise InputError(f"{name}: needed a loss for each observation and candidate, got {found}")
    if array.ndim == 1 and len(array) and isinstance(array[0], list | tuple | np.ndarray):
        raise InputError(f"{name}: needed rows of equal length, with one number in each place")
    return array if array.ndim == 2 else array[:, np.newaxis]
