"""Selections among named candidates, from a table of their risks or of their losses."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from exact.base.showing import ShownAsPicture
from exact.numbers.value import Value, as_value
from exact.selection.columns import Exact
from exact.selection.guarantees import bracketed
from exact.selection.plausible import Distances, unbeaten_by_betting, unbeaten_by_signs
from exact.selection.scales import Scales
from exact.selection.selector import Selection, select
from exact.selection.tally import LossTally


class NamedSelection(ShownAsPicture):
    """The result of `select_table`. Indices count the candidates from 0, as `names` lists them."""

    def __init__(self, selection: Selection, names: Sequence[Hashable], scales: Scales) -> None:
        self.selection, self.names, self.grouped = selection, list(names), scales.grouped
        """`selection` is among `entries`, and has the penalty and the score of each."""
        self.entries = list(zip(scales.labels, scales.spread(names), strict=True))
        """The scale and the name of each member of each scale."""
        self.index = scales.candidates[selection.index]
        self.scale, self.selected = self.entries[selection.index]
        self.minimizers = [*dict.fromkeys(scales.candidates[i] for i in selection.minimizers)]
        self.bound: Value = selection.bound
        """A bound on the true risk of each minimiser."""
        self.method, self.rescaled = selection.method, selection.rescaled
        self.higher_is_better = False
        """Whether the table holds scores, so that a risk is the loss range less a mean score."""
        self.without_result: list[Hashable] = []
        """The names of the rows that have no risk."""
        self.notes: list[str] = []
        """What was passed over or assumed in reading the table."""

    @property
    def guarantee(self) -> str:
        return self.selection.guarantee

    @property
    def trivial(self) -> bool:
        return self.selection.trivial

    def named(self, entries: Iterable[int]) -> list[Hashable]:
        """Return the distinct names of these entries of `selection`."""
        return [*dict.fromkeys(self.entries[entry][1] for entry in entries)]

    def __repr__(self) -> str:
        scale = f" in scale {self.scale!r}" * self.grouped
        return f"<Selection of {self.selected!r}{scale}: {self.bound!r}>"


class LossSelection(NamedSelection):
    """The result of `select_losses`."""

    def __init__(
        self,
        tally: LossTally,
        names: Sequence[Hashable],
        scales: Scales,
        *,
        higher_is_better: bool,
        alpha: Any,
        anytime: bool,
        **settings: Any,
    ) -> None:
        top, means, variances = tally.allowed.top, tally.means(), tally.variances()
        risks = [top - mean for mean in means] if higher_is_better else means
        if variances is not None:
            settings["variances"] = scales.spread(variances)
        settings |= {"weights": scales.weights, "loss_range": top, "anytime": anytime}
        super().__init__(select(scales.spread(risks), tally.n, alpha, **settings), names, scales)
        self.n, self.higher_is_better = tally.n, higher_is_better
        self.risks = [*map(as_value, risks)]
        """Each candidate's mean loss. With `higher_is_better`, the range less its mean."""
        self.variances = None if variances is None else [*map(as_value, variances)]
        """Each candidate's unbiased variance, if the bound uses it."""
        self.plausible: list[Hashable] | None = None
        """If it was asked for, the names of the candidates that may have the least true risk."""
        self.plausible_guarantee: str | None = None
        if tally.distances:
            totals = [risk * tally.n / top for risk in risks]
            budget = as_value(alpha) / (tally.n * (tally.n + 1) if anytime else 1)
            self.plausible = [names[i] for i in _unbeaten(tally, tally.distances, totals, budget)]
            shown, when = bracketed(alpha), " at every n at once," * anytime
            self.plausible_guarantee = (
                f"With probability at least 1 - {shown},{when} the set holds any one candidate "
                "with the least true risk, on the same assumptions as the bound. Each spends "
                f"all of alpha, so both hold with probability at least 1 - 2*{shown}."
            )


def _unbeaten(
    tally: LossTally, distances: Distances, totals: list[Exact], budget: Value
) -> list[int]:
    """Spend the budget on sign tests if the losses are promised to be 0 or 1, else half on each.

    Without the promise, sign tests still keep their level on tables that hold only 0 and 1. Round
    each loss at random to 0 or 1, with the same mean: that changes no true risk and no such table.
    """
    if len(totals) == 1:
        return [0]
    level = budget / (len(totals) - 1) / (1 if tally.allowed.ends_only else 2)
    if tally.only_ends:
        return unbeaten_by_signs(totals, distances, level)
    return unbeaten_by_betting(totals, distances, tally.n, level)
