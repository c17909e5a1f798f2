"""A bound that takes the raw sample, tried on seeded samples from known distributions."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.showing import ShownAsPicture
from exact.bounds.catalogue import binomial_lower, binomial_upper
from exact.numbers.value import Value
from exact.oracle.targets import Failure, Target
from exact.oracle.validity import claims
from exact.oracle.validity.claims import Side, Verdict
from exact.oracle.validity.misses import Floats

_BATCH_LOSSES = 2**17
_ROUNDING = 1e-12
"""A bound misses only by more than this, so that no rounding of it or of the mean counts."""


class Distribution(NamedTuple):
    name: str
    losses: Floats
    chances: Floats

    @property
    def mean(self) -> float:
        return math.fsum(self.losses * self.chances)


class Tally(NamedTuple):
    """The misses under one distribution, and one-sided confidence limits for their probability."""

    distribution: str
    true_risk: float
    misses: int
    at_least: float
    at_most: float


@dataclass(frozen=True, eq=False)
class Simulation(ShownAsPicture):
    """The result of `simulate_coverage`. The first case without an answer ends the run."""

    label: str
    n: int
    alpha: Value
    side: Side
    trials: int
    seed: int
    confidence: Value
    tallies: list[Tally]
    failure: Failure | None

    @property
    def worst(self) -> Tally | None:
        return max(self.tallies, key=lambda tally: tally.misses, default=None)

    @property
    def verdict(self) -> Verdict:
        """Never "pass": other distributions may do worse."""
        if self.failure or not self.worst:
            return "error"
        return claims.judge(self.worst.at_least, 2, self.alpha)

    def to_json(self) -> dict[str, Any]:
        worst = self.worst
        return {
            "verdict": self.verdict,
            "worst_miss": worst and repr(worst.misses / self.trials),
            "at_risk": worst and repr(worst.true_risk),
            "n": str(self.n),
            "alpha": claims.shown(self.alpha),
            "side": self.side,
            "trials": str(self.trials),
            "seed": claims.shown(self.seed),
            "confidence": claims.shown(self.confidence),
            "distributions": [{k: str(x) for k, x in t._asdict().items()} for t in self.tallies],
            "failures": [self.failure._asdict()] if self.failure else [],
        }

    def __str__(self) -> str:
        lines = [
            f"{self.verdict}: {self.label} as the {claims.BOUND[self.side]} "
            f"at n = {self.n}, alpha = {claims.shown(self.alpha)}"
        ]
        sure = f"  with confidence {claims.shown(self.confidence)}, it misses with probability"
        if self.failure:
            hint = "; --array sample (in Python, arrays=['sample']) passes an array"
            hint = hint if "'list'" in self.failure.message else ""
            lines.append(f"  on one sample it {self.failure.message}{hint}")
        elif (worst := self.worst) and self.verdict == "unsafe":
            lines.append(f"{sure} at least {worst.at_least} under {worst.distribution}")
        elif worst:
            lines.append(f"{sure} at most {worst.at_most} under each distribution below")
            lines.append("  no fault found; a simulation cannot show that there is none")
        width = len(str(self.trials))
        lines += [
            f"  {t.misses:{width}} of {self.trials} missed: {t.distribution}" for t in self.tallies
        ]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Simulation {self.verdict}: {self.failure or self.worst}>"


def simulate_coverage(
    bound: Any,
    n: Any,
    alpha: Any,
    *,
    side: Side = "upper",
    true_risks: Any = None,
    populations: Mapping[str, Sequence[float]] | None = None,
    trials: Any = 1_000,
    confidence: Any = "0.999",
    seed: Any = 0,
    **calling: Any,
) -> Simulation:
    """Count how often `bound(sample, n, alpha)` misses the mean of i.i.d. losses in [0, 1].

    A valid bound is called unsafe with probability at most 1 - confidence, over all the
    distributions together. `true_risks` gives Bernoulli distributions and `populations` names lists
    of losses to draw from; either replaces the built-in ones. The rest is as for `coverage`.

    >>> simulate_coverage(lambda sample: sum(sample) / len(sample), 20, "0.1", trials=100).verdict
    'unsafe'
    """
    claims.check_side(side)
    n = claims.read_count(n, "n", limits.COVERAGE_TRIALS)
    trials = claims.read_count(trials, "trials", limits.COVERAGE_TRIALS)
    seed = claims.read_count(seed, "seed", least=0)
    alpha = claims.read_level(alpha, "alpha")
    confidence = claims.read_level(confidence, "confidence")
    if true_risks is None and populations is None:
        distributions = _built_in(n, float(alpha), side)
    elif not (distributions := [*_chosen(true_risks, {} if populations is None else populations)]):
        raise InputError("needed at least one true risk or population")
    if n * trials * len(distributions) > limits.SIMULATED_LOSSES:
        raise LimitError(f"a simulation may draw {limits.SIMULATED_LOSSES:,} losses; lower trials")
    share = (1 - confidence) / len(distributions)
    tallies, failure = [], None
    with claims.running(bound, "sample", side, calling) as target:
        for place, distribution in enumerate(distributions):
            random = np.random.default_rng([seed, place])
            misses = _count(target, side, distribution, random, trials, n, float(alpha))
            if isinstance(misses, Failure):
                failure = misses
                break
            low = float(binomial_lower(misses, trials, share).digits(4, "down"))
            high = float(binomial_upper(misses, trials, share).digits(4, "up"))
            tallies.append(Tally(distribution.name, distribution.mean, misses, low, high))
    return Simulation(target.label, n, alpha, side, trials, seed, confidence, tallies, failure)


def _count(
    target: Target,
    side: Side,
    distribution: Distribution,
    random: np.random.Generator,
    trials: int,
    n: int,
    alpha: float,
) -> int | Failure:
    mean, misses, batch = distribution.mean, 0, max(_BATCH_LOSSES // n, 1)
    for done in range(0, trials, batch):
        shape = min(batch, trials - done), n
        samples = random.choice(distribution.losses, shape, p=distribution.chances).tolist()
        cases = [{"sample": sample, "n": n, "alpha": alpha} for sample in samples]
        (lower, upper), failures = claims.ask(target, cases, side)
        if failures:
            return next(iter(failures.values()))
        misses += int(((upper < mean - _ROUNDING) | (lower > mean + _ROUNDING)).sum())
    return misses


def _two_point(usual: float, other: float, chance: float) -> Distribution:
    name = f"{usual:g}, or {other:g} with probability {chance:.10g}"
    name = f"Bernoulli({chance:.10g})" if (usual, other) == (0, 1) else name
    return Distribution(name, np.array([usual, other], float), np.array([1 - chance, chance]))


def _evenly(name: str, losses: Floats) -> Distribution:
    return Distribution(name, losses, np.full(len(losses), 1 / len(losses)))


def _built_in(n: int, alpha: float, side: Side) -> list[Distribution]:
    """The greatest variance, skew both ways, and rare losses that a sample often lacks."""
    rare = float(f"{1 - ((1 + alpha) / 2) ** (1 / n):.2g}")
    # A bound that takes its values from a grid does worst just beyond a round number.
    nudges = {"upper": [1e-9], "lower": [-1e-9], "both": [1e-9, -1e-9]}[side]
    return [
        *(_two_point(0, 1, chance + nudge) for chance in (0.5, 0.1, 0.9) for nudge in nudges),
        _two_point(0, 1, rare),
        _two_point(1, 0, rare),
        _two_point(0.25, 1, min(3 / n, 0.5)),
        _two_point(0.75, 0, min(3 / n, 0.5)),
        _evenly("uniform on 0, 0.01, ..., 1", np.arange(101) / 100),
    ]


def _chosen(true_risks: Any, populations: Any) -> Iterator[Distribution]:
    for risk in claims.listed(true_risks) if true_risks is not None else ():
        yield _two_point(0, 1, float(claims.read_risk(risk)))
    if not isinstance(populations, Mapping):
        raise InputError("populations maps each name to a list of losses")
    for name, given in populations.items():
        try:
            losses = np.array(given, float)
        except (TypeError, ValueError, OverflowError):
            losses = np.empty(0)
        if losses.ndim != 1 or not len(losses) or not ((losses >= 0) & (losses <= 1)).all():
            raise InputError(f"the population {name} needs to be a list of losses in [0, 1]")
        yield _evenly(str(name), losses)
