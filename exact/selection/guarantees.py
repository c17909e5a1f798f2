"""What each way of bounding a candidate's true risk computes, and what it guarantees."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from exact.base.errors import InputError, suggestion
from exact.base.text import quoted
from exact.bounds.catalogue import QUANTITIES
from exact.numbers.value import as_number, describe
from exact.selection.columns import Column, Number
from exact.selection.conditions import check_variances, error_counts
from exact.selection.family import FamilyFormula
from exact.terms.term import Operand, Term, apply, log, variable

_RISK, _TRUE_RISK, _GIVEN, _ETA = map(variable, ("risk", "true_risk", "penalty", "eta"))
_N, _ALPHA, _SIZE, _TOP = map(variable, ("n", "alpha", "size", "loss_range"))
_VARIANCE, _ERRORS = variable("variance"), variable("errors")
_TRENDS = ("risk", 1), ("errors", 1), ("size", 1), ("weight", -1), ("n", -1), ("true_risk", -1)


@dataclass(frozen=True)
class BoundMethod:
    """The formulas and the guarantee of one bound.

    `margin` is negative where a true risk shows that the simultaneous event has failed.
    """

    name: str
    claim: str
    risk: FamilyFormula
    penalty: FamilyFormula
    score: FamilyFormula
    margin: FamilyFormula
    oracle: FamilyFormula | None = None
    assumes: str = "lie in [0, {top}]"
    saturates: bool = False
    """Whether the score is `loss_range` when the risk is, whatever the budget, and else less."""
    checked: Callable[[Mapping[str, Column], int], dict[str, Column]] = lambda _, __: {}
    """Refuses columns that fail the bound's own conditions, and gives any that it derives."""
    needs_variances: bool = False
    anytime: bool = False
    """Whether each n spends only 1/(n*(n + 1)) of alpha, so that the bound holds at all of them."""

    @property
    def ceiling_test(self) -> FamilyFormula:
        """The simplest formula that reaches `loss_range` just when the score does."""
        return self.risk if self.saturates else self.score

    def saturated(self) -> "BoundMethod":
        """The method for candidates whose risks are all `loss_range`."""
        return replace(self, score=FamilyFormula(_TOP))

    def guarantee(self, alpha: Any, top: Number) -> str:
        if self is GIVEN:
            return f"On the event that {self.claim}; its probability is for you to establish."
        when, fixed = (" at every n at once,", "") if self.anytime else ("", "n, ")
        return (
            f"With probability at least 1 - {bracketed(alpha)},{when} {self.claim}, provided that "
            f"the observations are independent and identically distributed, the losses "
            f"{self.assumes.format(top=describe(top))}, and {fixed}the predictors, sizes, weights "
            "and choice of bound were fixed in advance, without looking at the data."
        )


def bracketed(alpha: Any) -> str:
    """Return `alpha` as it is written after a minus sign."""
    text = describe(as_number(alpha, "alpha"))
    return f"({text})" if " " in text else text


def _applied(name: str, **special: Operand) -> Term:
    """A quantity at `special`, and otherwise at the columns of the same names."""
    quantity = QUANTITIES[name]
    arguments = [special.get(name, variable(name)) for name in quantity.parameters]
    return apply(quantity.name, *arguments)


def _two_sided(name: str, claim: str, width: Term, oracle: Term, *drivers: Term) -> BoundMethod:
    """What follows from a penalty that rises with `drivers`, or else is plain arithmetic."""
    return BoundMethod(
        name,
        claim,
        risk=FamilyFormula(_RISK),
        penalty=FamilyFormula(width),
        score=FamilyFormula(_RISK + width, (_RISK, *drivers) if drivers else (_RISK + width,)),
        margin=FamilyFormula(width - apply("abs", _RISK - _TRUE_RISK)),
        oracle=FamilyFormula(oracle, (_TRUE_RISK, *drivers) if drivers else (oracle,)),
    )


def _one_sided(
    name: str, title: str, score: FamilyFormula, risk: Term = _RISK, **more: Any
) -> BoundMethod:
    """An upper bound alone. The oracle inequality also needs the comparator's lower side."""
    return BoundMethod(
        name,
        f"every predictor's true risk is at most its one-sided {title} bound, and so that of the "
        "choice is at most the least score",
        risk=FamilyFormula(risk),
        penalty=FamilyFormula(score.term - risk),
        score=score,
        margin=FamilyFormula(score.term - _TRUE_RISK, trends=score.trends),
        **more,
    )


_WITHIN = "every predictor's empirical risk is within its {} penalty of its true risk"
GIVEN = _two_sided(
    "given",
    f"{_WITHIN.format('given')}, the true risk of the choice is at most the least score",
    _GIVEN,
    _TRUE_RISK + 2 * _GIVEN + _ETA,
)


@cache
def _methods(*, anytime: bool) -> dict[str, BoundMethod]:
    share, trends = variable("weight") / variable("divisor"), (*_TRENDS, ("looks", 1))
    if anytime:  # `looks` is a column of its own, so that each formula stays monotone in `n`
        share /= variable("looks")
    budget, level = _ALPHA * share / _SIZE, log(_SIZE / (_ALPHA * share)) / _N
    price = _SIZE / share, -_N
    kl = _applied("kl_upper", risk=_RISK / _TOP, level=level)
    # The minimum changes no candidate. It keeps the formula defined at the corners of a box.
    binomial = _applied("binomial_upper", k=apply("min", _ERRORS, _N), alpha=budget)
    bernstein = _applied(
        "empirical_bernstein", risk=_RISK / _TOP, variance=_VARIANCE / (_TOP * _TOP), alpha=budget
    )
    methods = (
        _two_sided(
            "hoeffding",
            f"{_WITHIN.format('two-sided Hoeffding')}, and so the true risk of the choice is at "
            "most the least score and the oracle inequality holds",
            _applied("penalty", weight=share, sides=2),
            _applied("oracle_bound", weight=share),
            *price,
        ),
        _one_sided("kl", "KL", FamilyFormula(_TOP * kl, (_RISK, level), trends), saturates=True),
        _one_sided(
            "binomial",
            "Clopper-Pearson",
            FamilyFormula(_TOP * binomial, (_ERRORS, *price), trends),
            _TOP * _ERRORS / _N,
            assumes="are 0 or {top}",
            saturates=True,
            checked=error_counts,
        ),
        _one_sided(
            "bernstein",
            "empirical Bernstein",
            FamilyFormula(_TOP * bernstein, (_RISK, _VARIANCE, *price)),
            checked=check_variances,
            needs_variances=True,
        ),
    )
    return {method.name: replace(method, anytime=anytime) for method in methods}


def method_named(bound: Any, *, anytime: bool = False) -> BoundMethod:
    methods = _methods(anytime=anytime)
    if bound is None:
        return methods["hoeffding"]
    if not isinstance(bound, str) or bound not in methods:
        hint = suggestion(str(bound).casefold(), methods, otherwise="there are")
        raise InputError(f"there is no bound {quoted(bound)}{hint}")
    return methods[bound]
