"""`select_table` and `select_losses`: selection from a user's table, in memory or in a file."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from exact.base.arguments import by_name, several, switch
from exact.base.errors import InputError
from exact.bounds.catalogue import penalty
from exact.numbers.value import as_number
from exact.selection.columns import exactly
from exact.selection.guarantees import method_named
from exact.selection.loss_blocks import LossRange
from exact.selection.named import LossSelection, NamedSelection
from exact.tables import loss_layout, npy, summary
from exact.tables.loss_arrays import ArrayLosses
from exact.tables.loss_tables import from_losses
from exact.tables.loss_text import TextLosses
from exact.tables.request import Request
from exact.tables.roles import check_roles
from exact.tables.sheet import opened
from exact.tables.small import WholeTable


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
    columns: Mapping[Any, str] | None = None,
    ignore: Any = None,
    plausible: bool = False,
    anytime: bool = False,
) -> LossSelection:
    """Select among fixed candidates by their losses on the same i.i.d. observations.

    `losses` has a row for each observation and a column for each candidate: an array, a list of
    rows, a data frame, a mapping from names to columns, or the path of a file. Means and variances
    are exact. With `higher_is_better` it holds scores, and the loss is `loss_range` less the score.
    For any other layout, `columns` maps headings or wildcards to "id", "name", "loss", "accuracy",
    "label" or "prediction". The rows of one id are averaged into one observation.

    `scales` maps each scale's name to its candidates, or lists each candidate's scale; by default
    each candidate is a scale. `weights` are the scales' shares of `alpha`, by name or in order.
    `plausible` adds the candidates that may be the best, and `anytime` is as for `select`.

    >>> losses = {"stump": [0, 1, 1, 0] * 50, "tree": [0, 0, 1, 0] * 50, "net": [0, 1, 0, 0] * 50}
    >>> choice = select_losses(losses, "0.05", scales={"few": ["tree"], "many": ["stump", "net"]})
    >>> choice.selected, choice.scale, choice.bound.places(4, round="up")
    ('tree', 'few', Decimal('0.3547'))
    >>> select_losses(losses, "0.05", plausible=True).plausible
    ['tree', 'net']
    """
    settings = {"alpha": alpha, "loss_range": loss_range, "eta": eta}
    switches = {"higher_is_better": higher_is_better, "plausible": plausible, "anytime": anytime}
    request = _request(settings, switches, columns, ignore, bound, scales, weights)
    return answer_losses(losses, request)


def select_table(
    table: Any,
    n: Any = None,
    alpha: Any = None,
    *,
    scales: Any = None,
    weights: Any = None,
    bound: str | None = None,
    loss_range: Any = None,
    higher_is_better: bool = False,
    eta: Any = None,
    columns: Mapping[Any, str] | None = None,
    ignore: Any = None,
    anytime: bool = False,
) -> NamedSelection:
    """`select` on a table with a row for each candidate: a data frame, or the path of a file.

    `columns` maps headings to "name", to "risk", "errors" or "accuracy", and to "size", "weight",
    "n", "scale", "penalty", "true_risk" or "variance". The rest is as for `select_losses`.

    >>> runs = {"run": ["a", "b", "c"], "top1": ["0.81", "0.84", None], "lr": [0.1, 0.01, 1]}
    >>> choice = select_table(runs, 5000, "0.05", columns={"run": "name", "top1": "accuracy"})
    >>> choice.selected, choice.without_result, choice.bound.places(4, round="up")
    ('b', ['c'], Decimal('0.1819'))
    """
    settings = {"n": n, "alpha": alpha, "loss_range": loss_range, "eta": eta}
    switches = {"higher_is_better": higher_is_better, "anytime": anytime}
    return answer_table(
        table, _request(settings, switches, columns, ignore, bound, scales, weights)
    )


def _request(
    settings: dict[str, Any],
    switches: dict[str, Any],
    columns: Any,
    ignore: Any,
    bound: str | None,
    scales: Any,
    weights: Any,
) -> Request:
    return Request(
        {name: x for name, x in settings.items() if x is not None},
        bound,
        scales=scales,
        weights=weights,
        columns={theirs: str(ours) for theirs, ours in by_name("columns", columns).items()},
        ignore=[] if ignore is None else [*map(str, several(ignore))],
        **{name: switch(name, x) for name, x in switches.items()},
    )


def answer_losses(losses: Any, request: Request) -> LossSelection:
    """Bad settings are refused first, before a long table is read."""
    method, notes = method_named(request.bound), list[str]()
    check_roles(request.columns, loss_layout.ROLES)
    if "alpha" not in request.settings:
        raise InputError("select needs alpha=VALUE after the table")
    top = request.settings.get("loss_range", 1)
    penalty(n=1, alpha=request.settings["alpha"], loss_range=top)
    allowed = LossRange(exactly(as_number(top, "loss_range")), ends_only=method.name == "binomial")
    with _stream(losses) as stream:
        if stream is None:
            return from_losses(ArrayLosses.of_container(losses), request, allowed, notes)
        if npy.is_npy(stream):
            return from_losses(ArrayLosses.of_file(stream), request, allowed, notes)
        return from_losses(TextLosses(stream, request, allowed, notes), request, allowed, notes)


def answer_table(table: Any, request: Request) -> NamedSelection:
    method_named(request.bound)
    check_roles(request.columns, summary.ROLES)
    with _stream(table) as stream:
        if stream is None:
            return summary.from_summary(WholeTable.of_container(table), request)
        whole = WholeTable.of_file(stream, summary.KNOWN, ("name", "risk"), request.columns)
        return summary.from_summary(whole, request)


@contextmanager
def _stream(table: Any) -> Iterator[io.BufferedReader | None]:
    """Open a path or a binary file. A container gives None."""
    if isinstance(table, str | os.PathLike | io.BufferedIOBase):
        with opened(table) as stream:
            yield stream
    else:
        yield None
