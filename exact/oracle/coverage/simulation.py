"""A bound that takes the raw sample, tried on seeded samples from known distributions."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from exact.base import limits
from exact.base.arguments import switch
from exact.base.errors import InputError, LimitError
from exact.bounds.catalogue import binomial_lower, binomial_upper
from exact.numbers.value import Value
from exact.oracle.coverage import asking, claim
from exact.oracle.coverage.claim import Claim, Side, Validity
from exact.oracle.coverage.miss_probability import Floats
from exact.oracle.outline import Entry, Outline
from exact.oracle.targets import Failure, Target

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


class MissCount(NamedTuple):
    """The misses under one distribution, and one-sided confidence limits for their probability."""

    distribution: str
    true_risk: float
    misses: int
    at_least: float
    at_most: float


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Claim):
    """The result of `simulate_coverage`. The first case without an answer ends the run."""

    trials: int
    seed: int
    confidence: Value
    tallies: list[MissCount]
    failure: Failure | None

    @property
    def worst(self) -> MissCount | None:
        return max(self.tallies, key=lambda tally: tally.misses, default=None)

    @property
    def verdict(self) -> Validity:
        """Never "pass": other distributions may do worse."""
        if self.failure or not self.worst:
            return "error"
        return claim.judge(self.worst.at_least, 2, self.alpha)

    def to_json(self) -> dict[str, Any]:
        worst = self.worst
        return {
            "verdict": self.verdict,
            "worst_miss": worst and repr(worst.misses / self.trials),
            "at_risk": worst and repr(worst.true_risk),
            **self._fields(),
            "trials": str(self.trials),
            "seed": claim.shown(self.seed),
            "confidence": claim.shown(self.confidence),
            "distributions": [{k: str(x) for k, x in t._asdict().items()} for t in self.tallies],
            "failures": [self.failure._asdict()] if self.failure else [],
        }

    def outline(self) -> Outline:
        sure = f"with confidence {claim.shown(self.confidence)}, it misses with probability"
        lines = []
        if self.failure:
            hint = "; --array sample (in Python, arrays=['sample']) passes an array"
            hint = hint if "'list'" in self.failure.message else ""
            lines.append(f"on one sample it {self.failure.message}{hint}")
        elif (worst := self.worst) and self.verdict == "unsafe":
            lines.append(f"{sure} at least {worst.at_least} under {worst.distribution}")
        elif worst:
            lines.append(f"{sure} at most {worst.at_most} under each distribution below")
            lines.append("no fault found; a simulation cannot show that there is none")
        width, entries = len(str(self.trials)), [Entry(None, line) for line in lines]
        entries += [
            Entry(f"{t.misses:{width}} of {self.trials} missed", t.distribution)
            for t in self.tallies
        ]
        return Outline(self.verdict, self._title(), entries)

    def __repr__(self) -> str:
        return f"<Simulation {self.verdict}: {self.failure or self.worst}>"


def simulate_coverage(
    bound: Any,
    n: Any,
    alpha: Any,
    *,
    side: Side = "upper",
    anytime: bool = False,
    convention: Mapping[str, str] | None = None,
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
    of losses to draw from; either replaces the built-in ones. With `anytime` it returns a sequence
    of n bounds, or is asked about each prefix of the sample. The rest is as for `coverage`.

    >>> simulate_coverage(lambda sample: sum(sample) / len(sample), 20, "0.1", trials=100).verdict
    'unsafe'
    """
    claim.check_side(side)
    n = claim.read_count(n, "n", limits.COVERAGE_TRIALS)
    trials = claim.read_count(trials, "trials", limits.COVERAGE_TRIALS)
    seed = claim.read_count(seed, "seed", least=0)
    alpha, given = claim.read_levels(alpha, convention)
    anytime = switch("anytime", anytime)
    confidence = claim.read_level(confidence, "confidence")
    if true_risks is None and populations is None:
        distributions = _built_in(n, float(alpha), side)
    elif not (distributions := [*_chosen(true_risks, {} if populations is None else populations)]):
        raise InputError("needed at least one true risk or population")
    _check_size(n * trials * len(distributions))
    share = (1 - confidence) / len(distributions)
    tallies, failure = [], None
    with asking.running(bound, side, calling, "sample", ["n"]) as target:
        level = float(given)
        if prefixes := anytime and not _gives_sequences(target, n, level):
            _check_size(n * (n + 1) // 2 * trials * len(distributions))
        lengths = range(1 if prefixes else n, n + 1)
        for place, distribution in enumerate(distributions):
            random = np.random.default_rng([seed, place])
            misses = _count(target, side, distribution, random, trials, lengths, level)
            if isinstance(misses, Failure):
                failure = misses
                break
            low = float(binomial_lower(misses, trials, share).digits(4, "down"))
            high = float(binomial_upper(misses, trials, share).digits(4, "up"))
            tallies.append(MissCount(distribution.name, distribution.mean, misses, low, high))
    return Simulation(
        target.label, n, alpha, given, side, anytime, trials, seed, confidence, tallies, failure
    )


def _check_size(losses: int) -> None:
    if losses > limits.SIMULATED_LOSSES:
        raise LimitError(
            f"a simulation may pass on {limits.SIMULATED_LOSSES:,} losses; lower trials"
        )


def _gives_sequences(target: Target, n: int, alpha: float) -> bool:
    """Whether it answers a sample with a bound for each prefix. If so, that becomes its shape."""
    single, case = target.shape, {"sample": [i % 2 * 1.0 for i in range(n)], "n": n, "alpha": alpha}
    if not any(isinstance(x, Failure) and x.kind == "answer" for x in target.ask([case])):
        return False
    target.shape = (*single, n)
    return True


def _count(
    target: Target,
    side: Side,
    distribution: Distribution,
    random: np.random.Generator,
    trials: int,
    lengths: range,
    alpha: float,
) -> int | Failure:
    """The samples on which the bound misses, given any of these `lengths` of it."""
    mean, misses, batch = distribution.mean, 0, max(_BATCH_LOSSES // sum(lengths), 1)
    for done in range(0, trials, batch):
        shape = min(batch, trials - done), lengths[-1]
        samples = random.choice(distribution.losses, shape, p=distribution.chances).tolist()
        cases = [{"sample": x[:n], "n": n, "alpha": alpha} for x in samples for n in lengths]
        (lower, upper), failures = asking.ask(target, cases, side)
        if failures:
            return next(iter(failures.values()))
        missed = (upper < mean - _ROUNDING) | (lower > mean + _ROUNDING)
        misses += int(missed.reshape(len(samples), -1).any(axis=1).sum())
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
    for risk in claim.listed(true_risks) if true_risks is not None else ():
        yield _two_point(0, 1, float(claim.read_risk(risk)))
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
