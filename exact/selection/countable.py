"""Selection among the scales j = 1, 2, 3, ..., which are evaluated only while one could win."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from exact.base.arguments import switch
from exact.base.errors import InputError, UndecidedError
from exact.base.showing import ShownAsPicture
from exact.base.text import quoted
from exact.numbers.value import Value, as_number, as_value, describe
from exact.selection import conditions
from exact.selection.columns import Column, Number, comparable, nearest
from exact.selection.family import ValueSequence
from exact.selection.guarantees import BoundMethod, method_named
from exact.selection.score_brackets import hoeffding_bracket
from exact.selection.weight_series import Weights, code_weights, series_weights


@dataclass(frozen=True)
class CountableSelection(ShownAsPicture):
    """The result of `select_countable`. Scales count from 1."""

    scale: int
    """The first scale with the least score."""
    minimizers: list[int]
    """Every scale whose score is exactly the least."""
    bound: Value
    """The least score: a bound on the true risk of each minimiser."""
    trivial: bool
    """Whether the bound is at least `loss_range`."""
    evaluated: int
    """How many scales were evaluated."""
    reason: str
    """Why no later scale can win."""
    guarantee: str
    _entries: list["_WeightedScale"] = field(repr=False)
    _scorer: "_Scorer" = field(repr=False)

    @cached_property
    def risks(self) -> list[Value]:
        """Those of the scales that were evaluated, in order."""
        return [as_value(entry.scale.risk) for entry in self._entries]

    @cached_property
    def scores(self) -> list[Value]:
        return [self._scorer.score(entry)[0] for entry in self._entries]

    def __getstate__(self) -> dict[str, Any]:
        """The scorer holds functions that do not pickle, so its results go in its place."""
        state = vars(self) | {"risks": self.risks, "scores": self.scores}
        return state | {"_entries": [], "_scorer": None}


class _Scale(NamedTuple):
    risk: Number
    size: Number
    variance: Number | None = None


@dataclass(slots=True)
class _WeightedScale:
    """A scale with the weight of place `j`, floats around its score, and that score if needed."""

    scale: _Scale
    j: int
    factor: int
    low: float
    high: float
    score: ValueSequence | None = None


class _Scorer:
    """The checks and the score of `select`, for one scale at a time."""

    def __init__(self, method: BoundMethod, weights: Weights, **settings: Any) -> None:
        self._method, self._weights = method, weights
        self._shared = {key: Column(key, x) for key, x in settings.items()}
        for key, column in self._shared.items():
            if column.count is not None:
                raise InputError(f"{key} is one number for all the scales, not a sequence")
        conditions.check_columns(self._shared, 1)
        self.top = conditions.loss_range(self._shared)
        n, alpha = self._shared["n"][0], self._shared["alpha"][0]
        quick = method.name == "hoeffding"
        self.bracket = hoeffding_bracket(n, alpha, self.top, weights) if quick else None

    def check(self, scale: _Scale) -> None:
        own = self._own(scale)
        conditions.check_columns(own | {"loss_range": self._shared["loss_range"]}, 1)
        self._method.checked(self._shared | own, 1)

    def entry(self, scale: _Scale, risk: float | None, j: int, factor: int) -> _WeightedScale:
        """Return the entry of a checked scale. `risk` is the float that is nearest to its risk."""
        if self.bracket and risk is not None and type(scale.size) is int:
            return _WeightedScale(scale, j, factor, *self.bracket(risk, scale.size * factor, j))
        return _WeightedScale(scale, j, factor, -math.inf, math.inf)

    def compare(self, entry: _WeightedScale, other: _WeightedScale) -> int:
        if entry.low > other.high:
            return 1
        return -1 if entry.high < other.low else self.score(entry).compare(self.score(other))

    def score(self, entry: _WeightedScale) -> ValueSequence:
        if entry.score is None:
            entry.score = ValueSequence(self._method.score, self._columns(entry), 1)
        return entry.score

    def trivial(self, entry: _WeightedScale) -> bool:
        if entry.high < (nearest(self.top) or 0):
            return False
        return ValueSequence(self._method.ceiling_test, self._columns(entry), 1)[0] >= self.top

    def _own(self, scale: _Scale) -> dict[str, Column]:
        return {key: Column(key, x) for key, x in scale._asdict().items() if x is not None}

    def _columns(self, entry: _WeightedScale) -> dict[str, Column]:
        columns = self._shared | self._own(entry.scale)
        columns["weight"] = Column("weight", self._weights.exactly(entry.j, entry.factor))
        return columns | self._method.checked(columns, 1)


def select_countable(
    scale: Callable[[int], Any],
    n: Any,
    alpha: Any,
    weights: str | None = None,
    *,
    ratio: Any = None,
    code_lengths: Callable[[int], Any] | None = None,
    sizes_grow: bool = False,
    least_risk: Any = 0,
    loss_range: Any = None,
    bound: str | None = None,
    max_scales: int = 20_000,
) -> CountableSelection:
    """`select` over all the scales j = 1, 2, 3, ..., exactly, from finitely many of them.

    `scale(j)` gives (risk, size), or (risk, size, variance) for the bernstein bound, or None past
    the last scale. `weights` is "geometric" (the default, with a `ratio` of 1/2), "telescoping" or
    "inverse_square"; or else `code_lengths(j)` gives the bits of a prefix code, which never fall.

    The search ends sooner on two promises, which are checked on the scales that it evaluates:
    `sizes_grow`, that sizes never fall, and `least_risk`, that no risk is below it. A false promise
    may hide a better scale, but the bound on the chosen one still holds.

    >>> choice = select_countable(lambda j: (f"1/{2 * j}", 2**j), 1000, "0.05", sizes_grow=True)
    >>> choice.scale, choice.bound.places(4, round="up")
    (12, Decimal('0.1425'))
    """
    if not callable(scale):
        raise InputError(f"scale is a function from j to (risk, size), not {quoted(scale)}")
    if type(max_scales) is not int or max_scales < 1:
        raise InputError(f"max_scales is a whole number of at least 1, not {quoted(max_scales)}")
    sizes_grow = switch("sizes_grow", sizes_grow)
    method, shares = method_named(bound), _weights(weights, ratio, code_lengths)
    scorer = _Scorer(
        method, shares, n=n, alpha=alpha, loss_range=1 if loss_range is None else loss_range
    )
    promised = _Scale(as_number(least_risk, "least_risk"), 1, 0 if method.needs_variances else None)
    if not 0 <= as_value(promised.risk) <= scorer.top:
        raise InputError(f"least_risk lies in the loss range, but is {describe(promised.risk)}")
    lowest = promised
    if method.name == "binomial":  # which takes only whole numbers of errors
        step = as_value(scorer.top) / n
        lowest = promised._replace(risk=math.floor(promised.risk / step) * step)
    # A score never falls as risk, size or variance rises or as the weight falls. So with the weight
    # of scale j, which no later one passes, `ideal` scores no more than any scale from j on.
    scorer.check(ideal := lowest)
    floor, ceiling = nearest(ideal.risk), nearest(scorer.top)
    best: _WeightedScale | None = None
    minimizers: list[int] = []
    entries = []
    for j in count(1):
        factor = next(shares.factors, None)
        if best and factor and scorer.compare(scorer.entry(ideal, floor, j, factor), best) > 0:
            reason = (
                f"from scale {j} on, the weights are so small that even a risk of "
                f"{describe(promised.risk)} and a size of {describe(promised.size)} give more than "
                "the least score"
            )
            break
        if (given := scale(j)) is None:
            reason = f"there is no scale {j}"
            break
        if not factor:
            raise InputError(
                f"scale {j} has no code word: code_lengths gave None, or else 2^-length already "
                "sums to 1 over the scales before it, which is all that Kraft's inequality allows"
            )
        if j > max_scales:
            raise UndecidedError(
                f"undecided: scale {minimizers[0]} is the best of the first {max_scales:,}, but a "
                "later one may still win; pass sizes_grow=True or least_risk if they hold, use "
                "weights that fall faster, or raise max_scales"
            )
        found = _read(given, j, promised)
        risk, size = nearest(found.risk), found.size
        # Rounding keeps order, so a float strictly between the ends shows that the risk is there.
        inside = risk and ceiling and floor is not None and floor < risk < ceiling
        if not (
            scorer.bracket
            and inside
            and type(size) is type(promised.size) is int
            and size >= promised.size
        ):
            _check(found, j, scorer, promised)
        if sizes_grow:
            promised = _Scale(promised.risk, size, promised.variance)
            ideal = _Scale(ideal.risk, size, ideal.variance)
        entries.append(current := scorer.entry(found, risk, j, factor))
        order = scorer.compare(current, best) if best else -1
        if order < 0:
            best, minimizers = current, [j]
        elif order == 0:
            minimizers.append(j)
    if best is None:
        raise InputError("select_countable needs at least one scale, but scale(1) is None")
    guarantee = method.guarantee(alpha, scorer.top)
    promises = {
        "sizes never fall": sizes_grow,
        f"no risk is below {describe(promised.risk)}": promised.risk != 0,
        "the code lengths never fall and meet Kraft's inequality": code_lengths is not None,
    }
    if made := " and that ".join(text for text, given in promises.items() if given):
        guarantee += f" What it says of the scales that were not evaluated assumes that {made}."
    least, trivial = scorer.score(best)[0], scorer.trivial(best)
    return CountableSelection(
        minimizers[0], minimizers, least, trivial, j - 1, reason, guarantee, entries, scorer
    )


def _weights(name: Any, ratio: Any, lengths: Any) -> Weights:
    if lengths is None:
        return series_weights(name, ratio)
    if name is not None or ratio is not None:
        raise InputError("code lengths leave no use for weights or a ratio: pass only one kind")
    if not callable(lengths):
        raise InputError(f"code_lengths is a function from j to bits, not {quoted(lengths)}")
    return code_weights(lengths)


def _read(given: Any, j: int, promised: _Scale) -> _Scale:
    if type(given) is tuple and len(given) == 2 and promised.variance is None:
        risk, size = given
        if type(risk) is float and type(size) is int and math.isfinite(risk):
            return _Scale(risk, size)
    names = _Scale._fields[: 2 if promised.variance is None else 3]
    if not isinstance(given, tuple | list) or len(given) != len(names):
        raise InputError(f"scale({j}) must give ({', '.join(names)}), but gave {quoted(given)}")
    pairs = zip(given, names, strict=True)
    return _Scale(*(as_number(x, f"the {name} of scale {j}") for x, name in pairs))


def _check(found: _Scale, j: int, scorer: _Scorer, promised: _Scale) -> None:
    try:
        scorer.check(found)
    except InputError as error:
        raise type(error)(f"scale {j}: {error}") from None
    for name, promise in (("risk", "least_risk"), ("size", "sizes_grow")):
        x, least = getattr(found, name), getattr(promised, name)
        if operator.lt(*comparable([x, least])):
            raise InputError(
                f"scale {j}: {promise} promises a {name} of at least {describe(least)}, but it is "
                f"{describe(x)}"
            )
