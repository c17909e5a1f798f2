"""The penalised selector and its result."""

from collections.abc import Hashable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.arguments import switch
from exact.base.containers import aligned
from exact.base.errors import InputError
from exact.base.showing import ShownAsPicture
from exact.numbers.value import Value, as_value
from exact.selection import conditions
from exact.selection.columns import Column, exactly
from exact.selection.family import FamilyFormula, ValueSequence
from exact.selection.guarantees import GIVEN, BoundMethod, method_named
from exact.selection.score_digits import score_digits
from exact.selection.weights import divisor, divisor_in_both_readings
from exact.terms.term import variable


class Selection(ShownAsPicture):
    """The result of `select`. Indices count from 0; all but `index` is computed when asked for.

    The bounds hold on the simultaneous event, which `guarantee` spells out.
    """

    def __init__(
        self, method: BoundMethod, columns: dict[str, Column], count: int, labels: Any
    ) -> None:
        self._method, self._columns, self._count, self._labels = method, columns, count, labels
        self._scores = ValueSequence(method.score, columns, count)
        if method.saturates and self._reaches_the_range(columns["risk"].ends[0]):
            self._scores = ValueSequence(method.saturated().score, columns, count)
        self.index = self._scores.first_minimizer
        """The first candidate with the least score."""
        self.rescaled = "divisor" in columns
        """Whether the weights summed to a little over 1 and were divided by their sum."""
        self.method = method.name
        """The name of the bound, or "given" for given penalties."""
        self.has_eta = "eta" in columns
        self.has_true_risks = "true_risk" in columns
        self.has_oracle_bounds = method.oracle is not None and self.has_true_risks
        """Whether there are true risks, and the two-sided event that an oracle bound needs."""

    @cached_property
    def names(self) -> list[Hashable] | None:
        """The labels of the Series or the keys of the mapping that was given, if any was."""
        return None if self._labels is None else list(self._labels)

    @property
    def selected(self) -> Hashable:
        """The name of the first minimiser, or its index if the candidates have no names."""
        return self.index if self.names is None else self.names[self.index]

    @property
    def loss_range(self) -> Value:
        return as_value(conditions.loss_range(self._columns))

    @property
    def guarantee(self) -> str:
        """A sentence that says what holds, how surely, and on which assumptions."""
        alpha = self._columns["alpha"][0] if "alpha" in self._columns else None
        return self._method.guarantee(alpha, conditions.loss_range(self._columns))

    @cached_property
    def minimizers(self) -> list[int]:
        """Every candidate whose score is exactly the least."""
        return list(self._scores.minimizers.tolist())

    @property
    def risks(self) -> Sequence[Value]:
        return self._shown(self._method.risk)

    @property
    def true_risks(self) -> Sequence[Value]:
        return self._shown(self._needing_true_risks(FamilyFormula(variable("true_risk"))))

    @property
    def penalties(self) -> Sequence[Value]:
        """Each score less its risk."""
        return self._shown(self._method.penalty)

    @cached_property
    def scores(self) -> Sequence[Value]:
        """Each risk plus its penalty, which bounds that candidate's true risk."""
        return self._shown(self._method.score)

    def digits(self, count: int) -> tuple[list[Decimal], list[Decimal], list[Decimal]]:
        """Return all the risks rounded to nearest, and the penalties and scores rounded up."""
        self.bound.digits(count, "up")  # for its checks of the count and of the floats
        method = self._method
        families = self._shown(method.risk), self._shown(method.penalty), self._shown(method.score)
        return score_digits(*families, count, one_sided=method.oracle is None)

    @property
    def bound(self) -> Value:
        """The least score: a bound on the true risk of each minimiser."""
        return self.scores[self.index]

    @property
    def trivial(self) -> bool:
        """Whether the bound is at least `loss_range`, which bounds every risk anyway."""
        return self._reaches_the_range(self.index)

    @property
    def admissible_bound(self) -> Value:
        """The least score plus eta: a bound on the true risk of each admissible candidate."""
        return self.bound + self._columns["eta"][0] if "eta" in self._columns else self.bound

    @cached_property
    def admissible(self) -> list[int]:
        """Every candidate whose score is within eta of the least."""
        if "eta" not in self._columns or self._columns["eta"][0] == 0:
            return list(self.minimizers)
        return list(np.flatnonzero(self._scores.signs(self.admissible_bound) <= 0).tolist())

    @cached_property
    def violations(self) -> list[int]:
        """The candidates whose true risk lies outside what the event allows.

        That is above the score, or for a two-sided penalty also below the risk less the penalty.
        """
        margins = ValueSequence(
            self._needing_true_risks(self._method.margin), self._columns, self._count
        )
        return list(np.flatnonzero(margins.signs(as_value(0)) < 0).tolist())

    @property
    def event_holds(self) -> bool | None:
        """Whether the simultaneous event holds, or None if the input does not tell.

        If it holds for all predictors of a scale, then it does for the scale's risk and its least
        true risk, so a violation refutes the event. The converse fails where a size exceeds 1.
        """
        if self.violations:
            return False
        sizes = self._columns.get("size")
        return None if sizes and exactly(sizes[sizes.ends[1]]) > 1 else True

    @property
    def oracle_bounds(self) -> Sequence[Value]:
        """Each true risk plus twice its penalty plus eta."""
        return self._shown(self._oracle())

    @cached_property
    def oracle_index(self) -> int:
        """The first candidate with the least oracle bound."""
        return ValueSequence(self._oracle(), self._columns, self._count).first_minimizer

    @property
    def oracle_bound(self) -> Value:
        """The least oracle bound: it bounds the true risk of each admissible candidate."""
        return self.oracle_bounds[self.oracle_index]

    def _oracle(self) -> FamilyFormula:
        if self._method.oracle is None:
            raise InputError(
                f"the oracle inequality needs a two-sided penalty, and the {self.method} bound is "
                "one-sided; use the hoeffding bound"
            )
        return self._needing_true_risks(self._method.oracle)

    def _needing_true_risks(self, formula: FamilyFormula) -> FamilyFormula:
        if not self.has_true_risks:
            raise InputError("this needs the true risks: pass true_risks to select")
        return formula

    def _reaches_the_range(self, index: int) -> bool:
        value = ValueSequence(self._method.ceiling_test, self._columns, self._count)[index]
        return value >= conditions.loss_range(self._columns)

    def _shown(self, formula: FamilyFormula) -> ValueSequence:
        """Values for the caller, who may ask for their digits."""
        return ValueSequence(formula, self._columns | self._spelled_divisor, self._count)

    @cached_property
    def _spelled_divisor(self) -> dict[str, Column]:
        weights = self._columns.get("weight")
        both = None if weights is None else divisor_in_both_readings(weights, self._count)
        return {} if both is None else {"divisor": Column("divisor", both)}

    def __repr__(self) -> str:
        notes = ", weights rescaled" * self.rescaled
        notes += ", no better than the loss range" * self.trivial
        chosen = f"index {self.index}" if self._labels is None else repr(self.selected)
        return f"<Selection of {chosen} among {self._count}{notes}: {self.bound!r}>"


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
    bound: str | None = None,
    variances: Any = None,
    anytime: bool = False,
) -> Selection:
    """Minimise risk + penalty(n, alpha, size, weight, loss_range) over the candidates, exactly.

    A candidate is one fixed predictor, or a scale of `size` of them; then its risk and its true
    risk are the least in the scale. `n`, `sizes`, `weights`, `penalties` and `true_risks` take one
    number for all or one for each. Sizes default to 1, weights to equal shares, `loss_range` to 1
    and the slack `eta` to 0. `penalties` replace the formula, and with it n, alpha and weights.

    `bound` is "hoeffding", the default, or one of "kl", "binomial" and "bernstein". Each of these
    three spends alpha*weight/size on a one-sided upper bound, which is then the score. "binomial"
    needs losses that are 0 or loss_range. "bernstein" needs `variances`: the unbiased sample
    variance of the losses of each predictor whose risk is given.

    Series and mappings are paired by their labels. `n` must be fixed in advance, unless `anytime`
    is set: then the bound holds at all n at once, and may be read as the data arrive.

    Domain: that of `penalty`; risks in [0, loss_range]; weights that sum to at most 1 + 1e-12.
    Proved in: basic_oracle, adaptation_oracle, anytime_deviation.

    >>> choice = select(["0.32", "0.28", "0.27"], 100, "0.1", [1, 2, 4], ["0.5", "0.3", "0.2"])
    >>> choice.index, choice.minimizers, choice.bound.places(4, round="up")
    (1, [1], Decimal('0.4365'))
    """
    if penalties is None and (n is None or alpha is None):
        raise InputError(f"select needs {'n' if n is None else 'alpha'}, or given penalties")
    if penalties is not None and any(x is not None for x in (n, alpha, weights)):
        raise InputError("given penalties leave no use for n, alpha or weights: pass only one kind")
    anytime = switch("anytime", anytime)
    if penalties is not None and (bound is not None or anytime):
        raise InputError("given penalties leave no use for a bound or anytime: pass only one kind")
    method = method_named(bound, anytime=anytime) if penalties is None else GIVEN
    if method.needs_variances and variances is None:
        raise InputError("the bernstein bound needs the sample variance of each candidate's losses")
    if not method.needs_variances and variances is not None:
        raise InputError("only the bernstein bound has a use for variances")
    given = {"n": n, "alpha": alpha, "size": sizes, "weight": weights, "penalty": penalties}
    given |= {"true_risk": true_risks, "loss_range": loss_range, "eta": eta, "variance": variances}
    given, labels = aligned({"risk": risks} | {key: x for key, x in given.items() if x is not None})
    columns = {key: Column(key, x) for key, x in given.items()}
    if not (count := columns["risk"].count):
        raise InputError("select needs a sequence of risks, with at least one in it")
    conditions.check_columns(columns, count)
    if weights is not None:
        if (total := divisor(columns["weight"], count)) is not None:
            columns["divisor"] = Column("divisor", total)
    elif penalties is None:
        columns["weight"] = Column("weight", fmpq(1, count))
    if anytime:
        columns["looks"] = _looks(columns["n"])
    return Selection(method, columns | method.checked(columns, count), count, labels)


def _looks(ns: Column) -> Column:
    """Return n*(n + 1) for each n. The reciprocals of these sum to 1 over all n."""
    counts = [int(ns[index]) for index in range(len(ns.cells))]
    looks = [n * (n + 1) for n in counts]
    return Column("looks", looks[0] if ns.shared else looks)
