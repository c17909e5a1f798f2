"""The penalised selector: its formulas, the checks on its input, and its result."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from exact.bounds.hoeffding import oracle_bound, penalty
from exact.bounds.quantity import Quantity
from exact.errors import DomainError, InputError
from exact.numbers.value import Value, as_value, describe
from exact.selection.columns import Column, Number, comparable, exactly
from exact.selection.family import Family, Formula
from exact.selection.weights import divisor
from exact.terms.term import Term, apply, call, variable

_RISK, _TRUE_RISK, _GIVEN, _ETA = map(variable, ("risk", "true_risk", "penalty", "eta"))
_SHARE = variable("weight") / variable("divisor")


def _applied(quantity: Quantity) -> Term:
    """The two-sided quantity at the columns of the same names, with the weights rescaled."""
    special = {"weight": _SHARE, "sides": 2}
    arguments: list[Any] = [special.get(name, variable(name)) for name in quantity.parameters]
    return call(quantity.definition, *arguments)


class _Rule:
    """What follows from a penalty that rises with `drivers`, or else is plain arithmetic."""

    def __init__(self, width: Term, oracle: Term, *drivers: Term) -> None:
        self.penalty = Formula(width)
        self.score = Formula(_RISK + width, (_RISK, *drivers) if drivers else (_RISK + width,))
        self.oracle = Formula(oracle, (_TRUE_RISK, *drivers) if drivers else (oracle,))
        self.margin = Formula(width - apply("abs", _RISK - _TRUE_RISK))


_HOEFFDING = _Rule(
    _applied(penalty), _applied(oracle_bound), variable("size") / _SHARE, -variable("n")
)
_AS_GIVEN = _Rule(_GIVEN, _TRUE_RISK + 2 * _GIVEN + _ETA)


class Selection:
    """The result of `select`. Indices count from 0; all but `index` is computed when asked for.

    The bounds hold on the event that every empirical risk is within its penalty of its risk.
    With computed penalties, that event has probability at least 1 - alpha.
    """

    def __init__(self, rule: _Rule, columns: Mapping[str, Column], count: int) -> None:
        self._rule, self._columns, self._count = rule, columns, count
        self._scores = Family(rule.score, columns, count)
        self.index = self._scores.first_minimizer
        """The first candidate with the least score."""
        self.rescaled = "divisor" in columns
        """Whether the weights summed to a little over 1 and were divided by their sum."""

    @cached_property
    def minimizers(self) -> list[int]:
        """Every candidate whose score is exactly the least."""
        return list(self._scores.minimizers.tolist())

    @property
    def risks(self) -> Sequence[Value]:
        return Family(Formula(_RISK), self._columns, self._count)

    @property
    def penalties(self) -> Sequence[Value]:
        return Family(self._rule.penalty, self._columns, self._count)

    @property
    def scores(self) -> Sequence[Value]:
        """Each risk plus its penalty, which bounds that candidate's true risk."""
        return self._scores

    @property
    def bound(self) -> Value:
        """The least score: a bound on the true risk of each minimiser."""
        return self._scores[self.index]

    @property
    def trivial(self) -> bool:
        """Whether the bound is at least `loss_range`, which bounds every risk anyway."""
        return self.bound >= _loss_range(self._columns)

    @property
    def admissible_bound(self) -> Value:
        """The least score plus eta: a bound on the true risk of each admissible candidate."""
        return self.bound + self._columns["eta"][0] if "eta" in self._columns else self.bound

    @cached_property
    def admissible(self) -> list[int]:
        """Every candidate whose score is within eta of the least."""
        if "eta" not in self._columns:
            return list(self.minimizers)
        return list(np.flatnonzero(self._scores.signs(self.admissible_bound) <= 0).tolist())

    @cached_property
    def violations(self) -> list[int]:
        """The candidates whose risk is further than their penalty from their true risk."""
        margins = self._with_true_risks(self._rule.margin)
        return list(np.flatnonzero(margins.signs(as_value(0)) < 0).tolist())

    @property
    def event_holds(self) -> bool | None:
        """Whether every predictor is within its penalty, or None if the input does not tell.

        If all predictors of a scale are, then its least risk is within the penalty of its least
        true risk, so a violation refutes the event. The converse fails where a size exceeds 1.
        """
        if self.violations:
            return False
        sizes = self._columns.get("size")
        return None if sizes and exactly(sizes[sizes.ends[1]]) > 1 else True

    @property
    def oracle_bounds(self) -> Sequence[Value]:
        """Each true risk plus twice its penalty plus eta."""
        return self._with_true_risks(self._rule.oracle)

    @cached_property
    def oracle_index(self) -> int:
        """The first candidate with the least oracle bound."""
        return self._with_true_risks(self._rule.oracle).first_minimizer

    @property
    def oracle_bound(self) -> Value:
        """The least oracle bound: it bounds the true risk of each admissible candidate."""
        return self.oracle_bounds[self.oracle_index]

    def _with_true_risks(self, formula: Formula) -> Family:
        if "true_risk" not in self._columns:
            raise InputError("this needs the true risks: pass true_risks to select")
        return Family(formula, self._columns, self._count)

    def __repr__(self) -> str:
        rescaled = ", weights rescaled" if self.rescaled else ""
        return f"<Selection of index {self.index} among {self._count}{rescaled}: {self.bound!r}>"


def select(
    risks: Any,
    n: Any = None,
    alpha: Any = None,
    sizes: Any = None,
    weights: Any = None,
    *,
    penalties: Any = None,
    true_risks: Any = None,
    loss_range: Any = None,
    eta: Any = None,
) -> Selection:
    """Minimise risk + penalty(n, alpha, size, weight, loss_range) over the candidates, exactly.

    A candidate is one fixed predictor, or a scale of `size` of them; then its risk and its true
    risk are the least in the scale. `n`, `sizes`, `weights`, `penalties` and `true_risks` take one
    number for all or one for each. Sizes default to 1, weights to equal shares, `loss_range` to 1
    and the slack `eta` to 0. `penalties` replace the formula, and with it n, alpha and weights.

    Domain: that of `penalty`; risks in [0, loss_range]; weights that sum to at most 1 + 1e-12.
    Proved in: basic_oracle, adaptation_oracle.

    >>> choice = select(["0.32", "0.28", "0.27"], 100, "0.1", [1, 2, 4], ["0.5", "0.3", "0.2"])
    >>> choice.index, choice.minimizers, choice.bound.places(4, round="up")
    (1, [1], Decimal('0.4365'))
    """
    if penalties is None and (n is None or alpha is None):
        raise InputError(f"select needs {'n' if n is None else 'alpha'}, or given penalties")
    if penalties is not None and any(x is not None for x in (n, alpha, weights)):
        raise InputError("given penalties leave no use for n, alpha or weights: pass only one kind")
    first = Column("risk", risks)
    if not (count := first.count):
        raise InputError("select needs a sequence of risks, with at least one in it")
    given = {"n": n, "alpha": alpha, "size": sizes, "weight": weights, "penalty": penalties}
    given |= {"true_risk": true_risks, "loss_range": loss_range, "eta": eta}
    columns = {"risk": first} | {key: Column(key, x) for key, x in given.items() if x is not None}
    _check(columns, count)
    if weights is not None:
        if (total := divisor(columns["weight"], count)) is not None:
            columns["divisor"] = Column("divisor", total)
    elif penalties is None:
        columns["weight"] = Column("weight", fmpq(1, count))
    return Selection(_HOEFFDING if penalties is None else _AS_GIVEN, columns, count)


def _loss_range(columns: Mapping[str, Column]) -> Number:
    return columns["loss_range"][0] if "loss_range" in columns else 1


_RULES: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "risk": ("0 <= risk <= loss_range", lambda x, top: 0 <= x <= top),
    "true_risk": ("0 <= true_risk <= loss_range", lambda x, top: 0 <= x <= top),
    "weight": ("weight > 0", lambda x, _: x > 0),
    "penalty": ("penalty >= 0", lambda x, _: x >= 0),
    "eta": ("eta >= 0", lambda x, _: x >= 0),
}


def _check(columns: Mapping[str, Column], count: int) -> None:
    """Each domain is an interval, so a column lies in it if its least and greatest elements do."""
    for name, column in columns.items():
        if column.count is not None and name in ("alpha", "loss_range", "eta"):
            raise InputError(f"{name} is one number for all the candidates, not a sequence")
        if column.count not in (None, count):
            raise InputError(f"there are {count:,} risks, but {column.count:,} values of {name}")
    for name in ("n", "alpha", "size", "loss_range"):
        if name in columns:
            column = columns[name]
            fraction = column.first_fraction() if name in ("n", "size") else None
            index = column.ends[0] if fraction is None else fraction
            try:
                penalty(**{"n": 1, "alpha": 0.5, name: column[index]})
            except DomainError as error:
                raise column.refuse(index, str(error)) from None
    most = _loss_range(columns)
    for name, (rule, test) in _RULES.items():
        for index in sorted(columns[name].ends) if name in columns else ():
            x = columns[name][index]
            if not test(*comparable([x, most])):
                limit = f" and loss_range = {describe(most)}" if "loss_range" in rule else ""
                reason = f"select needs {rule}, but {name} = {describe(x)}{limit}"
                raise columns[name].refuse(index, reason)
