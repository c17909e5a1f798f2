"""The rate example: scale j has a best risk of at most A*j^-a and a log size of at most c*j^b."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from math import ceil
from typing import Any

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.showing import ShownAsLatex, ShownAsPicture
from exact.bounds.catalogue import oracle_bound
from exact.bounds.user_formulas import formula
from exact.numbers.value import Value, as_number, as_value, describe
from exact.selection.columns import Number, exactly
from exact.selection.family import comparer, enclosure
from exact.selection.turning_points import SlopeTerms, local_minima
from exact.selection.weight_series import Series, own_formula, series_named

_HIGHEST_ROOT, _DIGITS_OF_A_ROOT = 100, 30
_TOTAL = "{fit} + 2*{width}"

_At = Callable[[int], Value]


@dataclass(frozen=True)
class BestScale(ShownAsPicture):
    """The result of `best_scale`."""

    scale: int
    """The first scale with the least oracle bound."""
    minimizers: list[int]
    bound: Value
    """The least oracle bound: approximation + 2*penalty + eta."""
    approximation: Value
    penalty: Value
    trivial: bool
    """Whether the bound is at least 1, which bounds every risk anyway."""
    inputs: dict[str, Any] = field(repr=False)
    """The arguments of `best_scale`."""

    def bound_at(self, scale: int) -> Value:
        """The oracle bound of any scale."""
        return _example(self.inputs)(_TOTAL + " + eta")(scale)

    def rate(self) -> "Rate":
        """The `best_rate` of the same example."""
        return best_rate(**{name: self.inputs[name] for name in (*"Aacb", "weights", "ratio")})

    def stated_scale(self, rate: "Rate | None" = None) -> int:
        """The ceiling of n^stated_scale_exponent. Passing `rate` saves deriving it again."""
        exponent = (rate or self.rate()).stated_scale_exponent
        return ceil(as_value(self.inputs["n"]) ** as_value(exponent))


@dataclass(frozen=True)
class Rate(ShownAsLatex):
    """The result of `best_rate`, in SymPy. `bound` and `scale` are the leading terms in `n`."""

    exponent: Any
    """The least oracle bound, less eta, falls as n^-exponent."""
    scale_exponent: Any
    """The best scale grows as n^scale_exponent."""
    bound: Any
    scale: Any
    n: Any

    @property
    def stated_scale_exponent(self) -> Any:
        """That of the scale which balances the risk against the square of the penalty.

        With a log size of order j^p this is 1/(a + p), where the best scale has 1/(2*a + p).
        """
        return (self.scale_exponent / (1 - self.exponent)).cancel()

    @property
    def stated_exponent(self) -> Any:
        """The oracle bound of that scale falls as n^-stated_exponent, which is a/(2*(a + p))."""
        return (self.exponent / (2 - 2 * self.exponent)).cancel()


def best_scale(
    n: Any,
    alpha: Any,
    *,
    A: Any,
    a: Any,
    c: Any,
    b: Any = 1,
    weights: str | None = None,
    ratio: Any = None,
    eta: Any = 0,
) -> BestScale:
    """The whole j >= 1 that minimises A*j^-a + 2*penalty + eta at the size exp(c*j^b), exactly.

    `weights` and `ratio` are those of `select_countable`. Losses lie in [0, 1].

    Domain: that of `oracle_bound`; A, a, c, b > 0.
    Proved in: dyadic_penalty_bound, adaptation_oracle_inequality.

    >>> best = best_scale("1e30", "0.05", A=1, a=2, c=1)
    >>> best.scale, best.bound.digits(6, round="up")
    (1364204, Decimal('2.68666E-12'))
    """
    oracle_bound(0, n, alpha, eta=eta)  # for its checks
    given = {"n": n, "alpha": alpha, "A": A, "a": a, "c": c, "b": b}
    given |= {"weights": weights, "ratio": ratio, "eta": eta}
    at = _example(given)
    approximation, penalty, total = at("{fit}"), at("{width}"), at(_TOTAL)
    parts = at("(c*b*j^b + {growth})/(2*n)"), penalty, at("a*{fit}"), at("c*b*b*j^b/(2*n)")

    def terms_at(j: int) -> SlopeTerms:
        return SlopeTerms(*(enclosure(part(j), j.bit_length()) for part in parts))

    last = _horizon(approximation, at("2*{width}"), total)
    first, *others = local_minima(terms_at, enclosure(as_value(a)), last)
    least = [first]
    for j in others:
        side = comparer(total(least[0]))(total(j))
        least = [j] if side < 0 else [*least, j] if side == 0 else least
    bound = at(_TOTAL + " + eta")(j := least[0])
    trivial = comparer(as_value(1))(bound) >= 0
    return BestScale(j, least, bound, approximation(j), penalty(j), trivial, given)


def _example(given: dict[str, Any]) -> Callable[[str], _At]:
    """What turns a formula, which may use {fit}, {width} and {growth}, into a function of j."""
    series, inputs = series_named(given["weights"], given["ratio"])
    inputs |= {name: _positive(given[name], name) for name in "Aacb"}
    inputs |= {name: as_number(given[name], name) for name in ("n", "alpha", "eta")}
    width = f"sqrt((c*j^b + {series.cost} + log(2/alpha))/(2*n))"

    def at(text: str) -> _At:
        quantity = own_formula(text.format(fit="A*j^-a", width=width, growth=series.growth))
        fixed = {name: x for name, x in inputs.items() if name in quantity.parameters}
        return cache(lambda j: quantity(j=j, **fixed))

    return at


def _positive(given: Any, name: str) -> Number:
    if not exactly(x := as_number(given, name)) > 0:
        raise InputError(f"the rate example needs {name} > 0, but {name} = {describe(x)}")
    return x


def _horizon(approximation: _At, twice_penalty: _At, total: _At) -> int:
    """A scale whose penalty alone, like each later one, outweighs the total of an earlier scale."""

    def penalty_leads(bits: int) -> bool:
        return bool(enclosure(twice_penalty(2**bits)) > enclosure(approximation(2**bits)))

    most = limits.SCALE_BITS
    # The two terms of the total meet near its minimum. Past there, the penalty soon outweighs it.
    start = bisect_left(range(most), True, key=penalty_leads)
    sides = [comparer(total(2**bits)) for bits in (max(start - 1, 0), start)]
    for bits in range(start, most + 1):
        if any(side(twice_penalty(2**bits)) > 0 for side in sides):
            return int(2**bits)
    raise LimitError(f"the best scale is sought up to 2^{limits.SCALE_BITS}, but may lie beyond")


def best_rate(
    *,
    A: Any = "A",
    a: Any = "a",
    c: Any = "c",
    b: Any = 1,
    weights: str | None = None,
    ratio: Any = None,
) -> Rate:
    """How the result of `best_scale` behaves as n grows, derived with SymPy.

    Each of A, a, c and b is a positive number, a formula such as "2*s", or a SymPy expression.
    The names in a formula stand for positive numbers.

    >>> best_rate(a="2*s").exponent
    2*s/(4*s + 1)
    >>> best_rate(a=1, b="1/2").exponent, best_rate(a=1, b="1/2", weights="telescoping").exponent
    (1/3, 2/5)
    """
    import sympy

    series, fixed = series_named(weights, ratio)
    A, a, c, b = (_symbolic(x, name) for name, x in zip("Aacb", (A, a, c, b), strict=True))
    n = sympy.Symbol("n", positive=True)
    if any(str(x) == "n" for given in (A, a, c, b) for x in given.free_symbols):
        raise InputError("A, a, c and b are constants, so none may depend on n")
    slope = _cost_per_scale(series, fixed)
    # Of c*j^b + slope*j only the higher power counts, or both if they are the same.
    if slope and b.free_symbols:
        power = sympy.Max(b, 1)
        factor = sympy.Piecewise((c, b > 1), (c + slope, sympy.Eq(b, 1)), (slope, True))
    else:
        # SymPy compares constants in floating point, and can be wrong about one that is near 1.
        side = (as_value(b) - 1).sign() if slope else 1
        power, factor = {1: (b, c), 0: (1, c + slope), -1: (1, slope)}[side]
    symbols, general = _balance(n)
    values = dict(zip(symbols, (A, a, factor, power), strict=True))
    exponent, growth = (x.subs(values, simultaneous=True) for x in general[:2])
    # SymPy would simplify a root such as 2^(333333/1666666) by factoring the whole power.
    if any(x.q > _HIGHEST_ROOT for x in (exponent + n**growth).atoms(sympy.Rational)):
        values = {symbol: sympy.N(x, _DIGITS_OF_A_ROOT) for symbol, x in values.items()}
    bound, scale = (x.subs(values, simultaneous=True) for x in general[2:])
    return Rate(exponent, growth, bound, scale, n)


def _symbolic(given: Any, name: str) -> Any:
    import sympy

    if isinstance(given, str) and (parsed := formula(given)).parameters:
        given = parsed.to_sympy()
        given = given.subs({x: sympy.Symbol(x.name, positive=True) for x in given.free_symbols})
    if not isinstance(given, sympy.Expr) or not given.free_symbols:
        return as_value(_positive(given, name)).to_sympy()
    if (given := given.doit()).is_positive is False:
        raise InputError(f"the rate example needs {name} > 0, but {name} = {given}")
    return given


def _cost_per_scale(series: Series, fixed: dict[str, Number]) -> Any:
    """The limit of log(1/w)/j, which is that of its derivative."""
    import sympy

    j, growth = sympy.Dummy(positive=True), formula(series.growth).to_sympy().doit()
    values = {"j": j} | {name: as_value(x).to_sympy() for name, x in fixed.items()}
    return sympy.limit(growth.subs({x: values[x.name] for x in growth.free_symbols}) / j, j, "oo")


@cache
def _balance(n: Any) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """Symbols A, a, k, p, and the `Rate` of the least of A*j^-a + 2*sqrt(k*j^p/(2*n)) over j > 0.

    The sum is convex in log(j) and unbounded at both ends, so its stationary point is its minimum.
    """
    import sympy

    A, a, k, p, j = (sympy.Dummy(name, positive=True) for name in "Aakpj")
    fit, width = A * j**-a, 2 * sympy.sqrt(k * j**p / (2 * n))
    balance = sympy.expand_log(sympy.log(-fit.diff(j)) - sympy.log(width.diff(j)))
    [log_scale] = sympy.solve(balance, sympy.log(j))
    growth = sympy.factor(n * log_scale.diff(n))
    at_one = sympy.exp(log_scale.subs(n, 1))
    # At the stationary point the two terms are in a fixed proportion.
    proportion = sympy.simplify(-(fit.diff(j) / fit) / (width.diff(j) / width))
    bound = (1 + proportion) * A * at_one**-a * n ** (-a * growth)
    return (A, a, k, p), (a * growth, growth, bound, at_one * n**growth)
