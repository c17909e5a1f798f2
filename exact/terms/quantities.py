"""The quantities of the signature: each formula once, with its domain and safe side. Trusted.

A proof may mention each of them, and `exact.bounds.catalogue` makes each a `Quantity`.
"""

import inspect
from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from exact.terms.signature import chain, whole
from exact.terms.sorts import Sort
from exact.terms.term import (
    ONE,
    PI,
    SIGNATURE,
    ZERO,
    Symbol,
    Term,
    apply,
    ceil,
    either,
    exp,
    log,
    number,
    sqrt,
    variable,
)

F = TypeVar("F", bound=Callable[..., Term])
SafeSide = Literal["up", "down"] | None

FORMULAS: dict[str, tuple[Callable[..., Term], SafeSide]] = {}
"""Each quantity as a documented function on terms, with the side on which rounding is safe."""

_TWO = number(2)
_COUNTS = ("k", "n", "size", "sides")
_RANGES: dict[str, Callable[[Term], list[Term]]] = {
    "n": lambda n: chain(n, ">=", 1),
    "alpha": lambda alpha: chain(0, "<", alpha, "<", 1),
    "size": lambda size: chain(size, ">=", 1),
    "weight": lambda weight: chain(0, "<", weight, "<=", 1),
    "loss_range": lambda loss_range: chain(loss_range, ">", 0),
    "sides": lambda sides: chain(1, "<=", sides, "<=", 2),
    "eta": lambda eta: chain(eta, ">=", 0),
    "risk": lambda risk: chain(0, "<=", risk, "<=", 1),
}


def parameter(name: str) -> Term:
    return variable(name, "int" if name in _COUNTS else "real")


def _quantity(
    rules: Callable[..., list[Term]] = lambda **_: [],
    *,
    safe_side: SafeSide,
    numerics: str = "",
    slope: Callable[..., Term] | None = None,
) -> Callable[[F], F]:
    """Enter a formula in the signature. `rules` gives its domain from its arguments by name.

    Each shared parameter brings its range as well, unless the formula is a special function.
    """

    def enter(formula: F) -> F:
        given = inspect.signature(formula).parameters.values()
        defaults = {p.name: None if p.default is p.empty else p.default for p in given}

        def domain(*args: Term) -> Iterator[Term]:
            named = dict(zip(defaults, args, strict=True))
            yield from whole(*(x for name, x in named.items() if name in _COUNTS))
            for name, x in named.items():
                yield from _RANGES[name](x) if name in _RANGES and not numerics else ()
            yield from rules(**named)

        result: Sort = "real" if numerics else formula(*map(parameter, defaults)).sort
        takes: list[Sort] = ["real"] * len(defaults)
        SIGNATURE[formula.__name__] = Symbol(
            [[*takes, result]],
            domain,
            definition=None if numerics else formula,
            slope=slope,
            numerics=numerics,
            parameters=defaults,
        )
        FORMULAS[formula.__name__] = formula, safe_side
        return formula

    return enter


def _unit(x: Term) -> list[Term]:
    return [apply(">=", x, 0), apply("<=", x, 1)]


def _true_risk_in_range(true_risk: Term, loss_range: Term, **_: Term) -> list[Term]:
    return chain(0, "<=", true_risk, "<=", loss_range)


def _finite_divergence(p: Term, q: Term) -> list[Term]:
    finite_at_0 = either(apply(">", q, 0), apply("=", p, 0))
    finite_at_1 = either(apply("<", q, 1), apply("=", p, 1))
    return [*_unit(p), *_unit(q), finite_at_0, finite_at_1]


def _kl_level(risk: Term, level: Term) -> list[Term]:
    return [*_unit(risk), apply(">=", level, 0)]


def _trials(k: Term, n: Term) -> list[Term]:
    return [apply(">=", n, 1), apply(">=", k, 0), apply("<=", k, n)]


def _trials_and_risk(k: Term, n: Term, p: Term) -> list[Term]:
    return [*_trials(k, n), *_unit(p)]


def _trials_and_level(k: Term, n: Term, alpha: Term) -> list[Term]:
    return [*_trials(k, n), apply(">", alpha, 0), apply("<", alpha, 1)]


def _has_a_variance(variance: Term, n: Term, **_: Term) -> list[Term]:
    return [apply(">=", variance, 0), apply(">=", n, 2)]


@_quantity(safe_side="up")
def penalty(
    n: Term,
    alpha: Term,
    size: Term = ONE,
    weight: Term = ONE,
    loss_range: Term = ONE,
    sides: Term = _TWO,
) -> Term:
    """Deviation penalty: loss_range*sqrt(log(sides*size/(alpha*weight))/(2*n)).

    Take n independent observations and `size` fixed predictors with losses in [0, loss_range].
    With probability at least 1 - alpha*weight, each has an empirical risk within this penalty of
    its risk; with sides=1 that holds in one chosen direction.

    Domain: whole n, size >= 1; 0 < alpha < 1; 0 < weight <= 1; loss_range > 0; sides 1 or 2.
    Source: Hoeffding (1963), Theorem 2, with a union bound. Proved in: penalty_spends_its_budget.

    >>> from exact import penalty
    >>> penalty(n=100, alpha="0.1", weight="0.5").places(4)
    Decimal('0.1358')
    """
    return loss_range * sqrt(log(sides * size / (alpha * weight)) / (2 * n))


@_quantity(lambda t, **_: chain(t, ">=", 0), safe_side="up")
def hoeffding_tail(n: Term, t: Term, loss_range: Term = ONE, sides: Term = _TWO) -> Term:
    """Hoeffding's bound on a deviation past t: sides*exp(-2*n*t^2/loss_range^2).

    It is not capped at 1.

    Domain: whole n >= 1; t >= 0; loss_range > 0; sides 1 or 2.
    Source: Hoeffding (1963), Theorem 2.

    >>> from exact import hoeffding_tail, penalty
    >>> hoeffding_tail(n=100, t=penalty(n=100, alpha="0.05")).digits(3, round="up")
    Decimal('0.0500')
    """
    return sides * exp(-2 * n * t**2 / loss_range**2)


@_quantity(lambda t, **_: chain(t, ">", 0), safe_side="up")
def sample_size(
    t: Term,
    alpha: Term,
    size: Term = ONE,
    weight: Term = ONE,
    loss_range: Term = ONE,
    sides: Term = _TWO,
) -> Term:
    """The least n whose penalty is at most t: ceil(loss_range^2*log(...)/(2*t^2)).

    Domain: t > 0, and that of `penalty`.
    Proved in: sample_size_suffices, sample_size_is_least.

    >>> from exact import sample_size
    >>> int(sample_size(t="0.05", alpha="0.05"))
    738
    """
    return ceil(loss_range**2 * log(sides * size / (alpha * weight)) / (2 * t**2))


@_quantity(_true_risk_in_range, safe_side="up")
def oracle_bound(
    true_risk: Term,
    n: Term,
    alpha: Term,
    size: Term = ONE,
    weight: Term = ONE,
    loss_range: Term = ONE,
    eta: Term = ZERO,
) -> Term:
    """What one comparator guarantees for the selected risk: true_risk + 2*penalty + eta.

    Domain: 0 <= true_risk <= loss_range; eta >= 0; and that of `penalty`.
    Proved in: adaptation_oracle_inequality.

    >>> from exact import oracle_bound
    >>> oracle_bound("0.12", n=100, alpha="0.1", size=4, weight="0.2").places(4)
    Decimal('0.4662')
    """
    two_sided = penalty(n, alpha, size, weight, loss_range)
    return true_risk + 2 * two_sided + eta


@_quantity(_true_risk_in_range, safe_side="up")
def comparator_bound(
    true_risk: Term,
    n: Term,
    alpha: Term,
    size: Term = ONE,
    weight: Term = ONE,
    loss_range: Term = ONE,
    eta: Term = ZERO,
) -> Term:
    """The oracle bound for one comparator that is fixed in advance.

    It is true_risk + penalty + loss_range*sqrt(log(2/alpha)/(2*n)) + eta: the comparator's own
    deviation needs no union bound.

    Domain: that of `oracle_bound`.
    Proved in: fixed_comparator_oracle.

    >>> from exact import comparator_bound
    >>> comparator_bound("0.12", n=100, alpha="0.1", size=4, weight="0.2").places(4)
    Decimal('0.4155')
    """
    two_sided = penalty(n, alpha, size, weight, loss_range)
    return true_risk + two_sided + loss_range * sqrt(log(2 / alpha) / (2 * n)) + eta


@_quantity(_finite_divergence, safe_side=None, numerics="divergence")
def binary_kl(p: Term, q: Term) -> Term:
    """Divergence of two coins: p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)), with 0*log(0) = 0.

    Domain: 0 <= p, q <= 1, where it is finite: q is 0 or 1 only if p equals it.
    Source: Hoeffding (1963), Theorem 1, where it is the exponent.

    >>> from exact import binary_kl
    >>> binary_kl("0.1", "0.2").digits(6)
    Decimal('0.0366900')
    """
    return apply("binary_kl", p, q)


@_quantity(_kl_level, safe_side="up", numerics="divergence")
def kl_upper(risk: Term, level: Term) -> Term:
    """The greatest q with binary_kl(risk, q) <= level.

    For the mean `risk` of n independent losses in [0, 1] and level = log(1/alpha)/n, the true risk
    is at most this with probability at least 1 - alpha.

    Domain: 0 <= risk <= 1; level >= 0.
    Source: Hoeffding (1963), Theorem 1. Proved in: kl_upper_valid, kl_upper_le_hoeffding.

    >>> from exact import kl_upper
    >>> kl_upper("0.1", "log(20)/100").places(4, round="up")
    Decimal('0.1889')
    """
    return apply("kl_upper", risk, level)


@_quantity(_kl_level, safe_side="down", numerics="divergence")
def kl_lower(risk: Term, level: Term) -> Term:
    """The least q with binary_kl(risk, q) <= level: the mirror image of `kl_upper`.

    Domain: 0 <= risk <= 1; level >= 0.
    Source: Hoeffding (1963), Theorem 1. Proved in: kl_lower_valid.

    >>> from exact import kl_lower
    >>> kl_lower("0.5", "0.2").places(4, round="down")
    Decimal('0.2129')
    """
    return apply("kl_lower", risk, level)


@_quantity(_trials_and_risk, safe_side="up", numerics="binomial")
def binomial_cdf(k: Term, n: Term, p: Term) -> Term:
    """P(Bin(n, p) <= k): the p-value of k errors in n trials against a risk of p or more.

    Domain: whole 0 <= k <= n; n >= 1; 0 <= p <= 1.
    Source: Langford (2005), where it is the binomial tail. Proved in: binomial_p_value.

    >>> from exact import binomial_cdf
    >>> binomial_cdf(1, 3, "0.1").digits(4, round="up")
    Decimal('0.9720')
    """
    return apply("binomial_cdf", k, n, p)


@_quantity(_trials_and_level, safe_side="up", numerics="binomial")
def binomial_upper(k: Term, n: Term, alpha: Term) -> Term:
    """One-sided Clopper-Pearson upper limit: the p with P(Bin(n, p) <= k) = alpha; 1 at k = n.

    With k errors in n independent trials, the risk is at most this with probability at least
    1 - alpha.

    Domain: whole 0 <= k <= n; n >= 1; 0 < alpha < 1.
    Source: Langford (2005), the test set bound. Proved in: binomial_upper_valid.

    >>> from exact import binomial_upper
    >>> binomial_upper(1, 49, "0.025").places(4, round="up")
    Decimal('0.1086')
    """
    return apply("binomial_upper", k, n, alpha)


@_quantity(_trials_and_level, safe_side="down", numerics="binomial")
def binomial_lower(k: Term, n: Term, alpha: Term) -> Term:
    """One-sided Clopper-Pearson lower limit: the p with P(Bin(n, p) >= k) = alpha; 0 at k = 0.

    Domain: whole 0 <= k <= n; n >= 1; 0 < alpha < 1.
    Source: the mirror image of `binomial_upper`. Proved in: binomial_lower_valid.

    >>> from exact import binomial_lower
    >>> binomial_lower(20, 20, "0.025").places(4, round="down")
    Decimal('0.8315')
    """
    return apply("binomial_lower", k, n, alpha)


@_quantity(lambda p, **_: chain(0, "<=", p, "<=", 1), safe_side="up")
def hoeffding_bentkus(risk: Term, n: Term, p: Term) -> Term:
    """A p-value for the mean `risk` of n i.i.d. losses in [0, 1] against a true risk above p.

    It is min(exp(-n*binary_kl(min(risk, p), p)), exp(1)*binomial_cdf(ceil(n*risk), n, p)).
    At p = 1 it is the limit of that: 1 if risk = 1, and else 0.
    Give `risk` as text or a fraction: a float such as 0.07, just past a jump, is refused.

    Domain: 0 <= risk <= 1; whole n >= 1; 0 <= p <= 1.
    Source: Angelopoulos et al., Learn then Test (2021). Proved in: hoeffding_bentkus_p_value.

    >>> from exact import hoeffding_bentkus
    >>> hoeffding_bentkus("0.07", 100, "0.2").digits(4, round="up")
    Decimal('0.0007530')
    """
    # Below p = 1 the floors change nothing. At p = 1, where the divergence may be infinite, they
    # leave floor(risk).
    q = p - apply("floor", p)
    hoeffding = exp(-n * apply("binary_kl", apply("min", risk, q), q))
    hoeffding = apply("min", hoeffding, 1 - apply("floor", p) + apply("floor", risk))
    return apply("min", hoeffding, exp(1) * apply("binomial_cdf", ceil(n * risk), n, p))


@_quantity(_has_a_variance, safe_side="up")
def empirical_bernstein(risk: Term, variance: Term, n: Term, alpha: Term) -> Term:
    """Upper bound: risk + sqrt(2*variance*log(2/alpha)/n) + 7*log(2/alpha)/(3*(n - 1)).

    For n i.i.d. losses in [0, 1] with mean `risk` and unbiased `variance` (divided by n - 1), the
    true risk is at most this with probability at least 1 - alpha. It is not capped at 1.

    Domain: 0 <= risk <= 1; variance >= 0; whole n >= 2; 0 < alpha < 1.
    Source: Maurer and Pontil (2009), Theorem 4. Proved in Coq, as the rule maurer_pontil.

    >>> from exact import empirical_bernstein
    >>> empirical_bernstein("0.1", "0.02", 500, "0.05").places(4, round="up")
    Decimal('0.1345')
    """
    surprise = log(2 / alpha)
    return risk + sqrt(2 * variance * surprise / n) + 7 * surprise / (3 * (n - 1))


def _normal_density(x: Term) -> Term:
    return exp(-(x**2) / 2) / sqrt(2 * PI)


@_quantity(safe_side=None, numerics="gaussian", slope=lambda y, dx: dx * _normal_density(*y.args))
def normal_cdf(x: Term) -> Term:
    """The standard normal distribution function: P(Z <= x). The upper tail is normal_cdf(-x).

    Domain: every real x.

    >>> from exact import normal_cdf
    >>> normal_cdf(-40).digits(6)
    Decimal('3.65589E-350')
    """
    return apply("normal_cdf", x)


@_quantity(
    lambda p: chain(0, "<", p, "<", 1),
    safe_side=None,
    numerics="gaussian",
    slope=lambda x, dp: dp / _normal_density(x),
)
def normal_quantile(p: Term) -> Term:
    """The x with normal_cdf(x) = p.

    Domain: 0 < p < 1.

    >>> from exact import normal_quantile
    >>> normal_quantile("0.975").digits(9)
    Decimal('1.95996398')
    """
    return apply("normal_quantile", p)
