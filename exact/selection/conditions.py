"""What the selector asks of its columns: their domains, and the conditions of each bound."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import DomainError, InputError
from exact.bounds.catalogue import oracle_bound
from exact.bounds.definition import Definition
from exact.bounds.quantity import Quantity
from exact.numbers.value import as_value, describe
from exact.selection.columns import Column, Number, exactly
from exact.terms.term import ZERO, substitute, unknowns, variable

_DOMAIN_OF = {"risk": "true_risk", "penalty": "eta", "variance": "eta"}
"""Columns that `oracle_bound` does not take, each with a parameter that has the same domain."""

_ORDER = ("n", "alpha", "size", "loss_range", *_DOMAIN_OF, "true_risk", "weight", "eta")

_ROUNDING = 2.0**-49
"""How far, as a share of the loss range, a float or 15 digits may stray from what they mean."""

_VARIANCE_ROUNDING = 1e-3
_LARGEST_ROUNDED_N = 10**14


def loss_range(columns: Mapping[str, Column]) -> Number:
    return columns["loss_range"][0] if "loss_range" in columns else 1


@cache
def _domain(name: str) -> tuple[Quantity, tuple[str, ...], bool]:
    """A quantity that is defined on this column's domain, its parameters, and whether it is whole.

    The parameters are the column, and perhaps `loss_range`.
    """
    model = oracle_bound.parameters[_DOMAIN_OF.get(name, name)]
    own, top = variable(name, model.sort), oracle_bound.parameters["loss_range"]
    rules = tuple(
        substitute(rule, {model: own})
        for rule in oracle_bound.rules
        if set(unknowns(rule)) in ({model}, {model, top})
    )
    domain = Quantity(Definition("select", tuple(unknowns(own, *rules)), {}, rules, ZERO), rules)
    return domain, tuple(domain.parameters), own.sort == "int"


def check_columns(columns: Mapping[str, Column], count: int) -> None:
    """Each domain is an interval, so a column lies in it if its least and greatest elements do."""
    for name, column in columns.items():
        if column.count is not None and name in ("alpha", "loss_range", "eta"):
            raise InputError(f"{name} is one number for all the candidates, not a sequence")
        if column.count not in (None, count):
            raise InputError(f"there are {count:,} risks, but {column.count:,} values of {name}")
    top = loss_range(columns)
    for name in filter(columns.__contains__, _ORDER):
        column, (domain, names, whole) = columns[name], _domain(name)
        fraction = column.first_fraction() if whole else None
        for index in sorted({*column.ends}) if fraction is None else [fraction]:
            inputs = (column[index], top)[: len(names)]
            if name == "weight" and inputs[0] > 1:
                continue  # a weight may be rounded, so the check of their sum judges this
            try:
                domain.at(names, inputs)
            except DomainError:
                needs = " and ".join(["a whole number"] * whole + [*map(str, domain.rules)])
                pairs = zip(names, inputs, strict=True)
                found = " and ".join(f"{key} = {describe(x)}" for key, x in pairs)
                raise column.refuse(index, f"select needs {needs}, but {found}") from None


def _approximately(column: Column, unit: Any) -> NDArray[np.float64]:
    """Each of the cells divided by `unit`, within a few roundings."""
    scale = float(unit := as_value(unit))
    if column.floats is not None and 2.0**-500 < scale < 2.0**500:
        with np.errstate(over="ignore", under="ignore"):
            return np.asarray(column.floats, np.float64) / scale
    return np.array([float(column[index] / unit) for index in range(len(column.cells))])


def error_counts(columns: Mapping[str, Column], count: int) -> dict[str, Column]:
    """The number of losses equal to `loss_range` behind each risk, all others being 0.

    A risk may be a rounded k/n, as the float 0.07 is, while n is small enough to single k out.
    """
    risks, ns, top = columns["risk"], columns["n"], loss_range(columns)

    def refusal(index: int) -> InputError:
        return risks.refuse(
            index,
            f"the binomial bound needs losses that are 0 or {describe(top)}, but no "
            f"{describe(ns[index])} such losses have the mean {describe(risks[index])}; write a "
            "rounded risk as a fraction such as 1/3, or use the kl bound",
        )

    if ns[ns.ends[1]] > _LARGEST_ROUNDED_N:
        totals = [as_value(risks[index]) * ns[index] / top for index in range(count)]
        for index, total in enumerate(totals):
            if total != int(total):
                raise refusal(index)
        return {"errors": Column("errors", [*map(int, totals)])}
    trials = _approximately(ns, 1)
    products = _approximately(risks, top) * trials
    counts = np.rint(products)
    if (strays := np.abs(products - counts) > _ROUNDING * trials).any():
        raise refusal(int(strays.argmax()))
    return {"errors": Column("errors", np.broadcast_to(counts.astype(np.int64), count))}


def check_variances(columns: Mapping[str, Column], _count: int) -> dict[str, Column]:
    """The unbiased variance of losses in [0, B] with mean r is at most r*(B - r)*n/(n - 1).

    It may be passed by a rounding error, since a larger variance only loosens the bound.
    """
    ns, variances, top = columns["n"], columns["variance"], loss_range(columns)
    if exactly(ns[ns.ends[0]]) < 2:
        raise ns.refuse(ns.ends[0], "the bernstein bound needs n >= 2, but n = 1")
    risks, square = _approximately(columns["risk"], top), as_value(top) * top
    most = risks * (1 - risks) * (1 + 1 / (_approximately(ns, 1) - 1))
    beyond = _approximately(variances, square) > most * (1 + _VARIANCE_ROUNDING) + _ROUNDING
    if beyond.any():
        index = int(beyond.argmax())
        limit = float(square * float(np.broadcast_to(most, beyond.shape)[index]))
        raise variances.refuse(
            index,
            f"losses in [0, {describe(top)}] with the mean {describe(columns['risk'][index])} have "
            f"a variance of at most {limit:.7g}, but variance = {describe(variances[index])}",
        )
    return {}
