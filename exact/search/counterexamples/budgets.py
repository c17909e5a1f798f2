"""The share of a claim's budget that Hoeffding's bound and the union bound spend, in floats.

Events are read by probing, not by their wording: the radius of a sample mean is how far it must
move from its expectation, alone, to change whether the event happens.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from exact.base.errors import LimitError
from exact.kernel.certificate import Problem
from exact.kernel.verdicts import hypotheses, obligations
from exact.search.counterexamples.anchorings import names_in
from exact.search.counterexamples.batches import Mask
from exact.search.counterexamples.coins import Coins, Measure
from exact.search.counterexamples.connected import joined, parts
from exact.search.counterexamples.schedule import Shape
from exact.search.counterexamples.trials import Draw, Trials
from exact.search.floats import Floats
from exact.terms.binders import for_every_outcome
from exact.terms.domain import unfold
from exact.terms.term import INEQUALITIES, Term, subterms

_POINTS, _DECADES, _CORNERS = 300, 4, 8
_SECTIONS, _REFINEMENTS, _WIDEST = 8, 9, 20.0

Radii = dict[Term, Floats]
"""For each mean, its radius below and above at each point."""


class Unreadable(LimitError):
    """The claim is no bound on a union of deviations."""


class Deviations(NamedTuple):
    """A probability: that some mean leaves its radii, or with `good` that none does."""

    name: Term
    good: bool
    radii: Radii
    chosen: bool
    """Whether the data choose which mean it is about."""


class Setting:
    """Many points that meet the assumptions of a step, apart from those about the data."""

    def __init__(self, problem: Problem, shape: Shape) -> None:
        self.coins = coins = Coins(problem, shape)
        sampled = {name for given in problem.assumptions for name in _sampled(given)}
        facts = [fact for given in problem.assumptions for fact in hypotheses(given)]
        facts = [f for f in facts if sampled.isdisjoint(_families(f)) or any(_sampled(f))]
        facts += obligations(problem.claim)
        given = parts("and", *(coins.statement(for_every_outcome(fact)) for fact in facts))
        claim = coins.statement(
            unfold(problem.claim),
        )
        self.relations = parts("and", claim)
        self._draw = Draw(coins, given, _POINTS, _DECADES)
        if not self._draw.count:
            raise LimitError("no point meets the assumptions")
        self.at, self._zeros = Trials(coins, self._draw, given), np.zeros(self._draw.count)
        self.met = self.at.meets(filter(coins.is_sure, given)) & (self._zeros == 0)

    def _with(self, values: Mapping[Term, Floats]) -> Trials:
        trials = Trials(self.coins, self._draw)
        trials.values = {name: x for name, x in trials.values.items() if not name.args} | {**values}
        return trials


class Budget(Setting):
    """A claim with each of its probabilities taken apart."""

    def __init__(self, problem: Problem, shape: Shape) -> None:
        super().__init__(problem, shape)
        if not self.relations or any(r.op not in INEQUALITIES for r in self.relations):
            raise Unreadable("the claim is no inequality")
        self.wording: dict[Term, set[Term]] = {}
        """For each mean, the statements that give it its radii."""
        self.is_oracle = False
        named = {x: self.coins.measures.get(x) for r in self.relations for x in names_in(r)}
        self._events = [self._read(x, m) for x, m in named.items() if m]
        nothing = dict.fromkeys((event.name for event in self._events), self._zeros)
        self.spending = {
            event.name: event
            for event in self._events
            if (self._gaps(nothing | {event.name: self._zeros + 0.5}) < self._gaps(nothing)).any()
        }
        """The events that the claim bounds from above."""

    def spent(self, means: Collection[Term], sides: int = 2, unit: bool = False) -> Floats:
        """The share that these means spend, or NaN. With `unit`, losses count as in [0, 1]."""
        bounds, unspent = {}, {}
        for name, _, radii, _ in self._events:
            pays = name in self.spending
            tails = [self._tails(x, radii[x], unit) for x in radii if x in means or not pays]
            each = (tail.max(axis=0) if sides == 1 and pays else tail.sum(axis=0) for tail in tails)
            bounds[name] = np.minimum(sum(each, self._zeros), 1)
            unspent[name] = bounds[name] * (not pays)
        budget = self._gaps(unspent)
        shares = 1 - self._gaps(bounds) / np.where(self.met & (budget > 1e-9), budget, np.nan)
        return np.asarray(shares.max(axis=0))

    def _tails(self, name: Term, radii: Floats, unit: bool) -> Floats:
        n, low, high = map(self.at.value, self.coins.means[name][1:4])
        return np.asarray(np.exp(-2 * n * (radii / (1 if unit else high - low)) ** 2))

    def _gaps(self, bounds: Mapping[Term, Floats]) -> Floats:
        """By how much each relation holds, given the chance of each event's deviations."""
        trials = self._with({e.name: abs(e.good - bounds[e.name]) for e in self._events})
        return np.array([trials.slack(relation)[0] + self._zeros for relation in self.relations])

    def _happens(self, event: Term, moves: Radii) -> Mask:
        centres = {x: self.at.value(self.coins.means[x].expectation) for x in self._means(event)}
        trials = self._with({x: centre + moves.get(x, 0) for x, centre in centres.items()})
        return np.asarray(trials.meets([event]) & (self._zeros == 0))

    def _means(self, written: Term) -> Iterator[Term]:
        for name in names_in(written):
            if name in self.coins.measures:
                raise Unreadable("an event asks for a probability")
            yield from [name] * (name in self.coins.means)

    def _read(self, name: Term, measure: Measure) -> Deviations:
        if measure.op == "E":
            raise Unreadable("the claim is about an expectation")
        events = dict.fromkeys(
            event
            for place, event in enumerate(measure.bodies)
            if not any(self.at.meets([rule.bodies[place]]).all() for rule in self.at.rules)
        )
        if not events:
            raise LimitError("no choice meets the assumptions")
        spoken_of = {frozenset(self._means(event)) for event in events}
        if len(events) > 1 and not any(spoken_of):
            return self._read_oracle(name, [*events])
        good, radii = bool(np.mean([self._happens(e, {}) for e in events]) > 0.5), Radii()
        for event in events:
            self.met &= self._happens(event, {}) == good
            for mean, found in self._radii(event, good).items():
                radii[mean] = np.minimum(found, radii.get(mean, np.inf))
        return Deviations(name, good, radii, len(spoken_of) > 1)

    def _radii(self, event: Term, good: bool) -> Radii:
        own: dict[Term, list[Term]] = {}
        for part in parts("and" if good else "or", event):
            for mean in self._means(part):
                own.setdefault(mean, []).append(part)
        radii, corners, random = Radii(), Radii(), np.random.default_rng(0)
        for mean, wording in own.items():
            self.wording.setdefault(mean, set()).update(wording)
            alone = joined("and" if good else "or", wording)
            below, above = radii[mean] = self._reach(
                lambda move, event=alone, mean=mean: self._happens(event, {mean: move}) == good
            )
            corners[mean] = 0.99 * np.where(random.random((_CORNERS, 1)) < 0.5, -below, above)
        # A union of deviations does not happen in any corner of the box that the radii span.
        if ((self._happens(event, corners) != good) & self.met).mean() > 0.1:
            raise Unreadable("the event is no union of deviations")
        return radii

    def _read_oracle(self, name: Term, events: Sequence[Term]) -> Deviations:
        """An oracle inequality rests on radii of half the lead that it allows a comparator."""
        self.is_oracle, risks = True, {x: mean.expectation for x, mean in self.coins.means.items()}
        level = dict.fromkeys(risks.values(), self._zeros)
        good, radii = bool(self._with(level).meets(events[:1]).mean() > 0.5), Radii()
        event = joined("and" if good else "or", events)
        for mean, risk in risks.items():
            lead, _ = self._reach(
                lambda move, x=risk: self._with(level | {x: move}).meets([event]) == good
            )
            if np.median(lead) < np.exp(_WIDEST - 1):
                radii[mean] = np.array([lead, lead]) / 2
                self.wording[mean] = {t for t in subterms(event) if risk in t.args}
        members = {x for key, x in self.coins.unknowns.items() if key.args} - {*level}
        if len(radii) == 1 and members.isdisjoint(subterms(event)):
            # There is one comparator, and nothing sets it apart from the other candidates.
            radii, self.wording = dict.fromkeys(risks, *radii.values()), {x: set() for x in risks}
        if len(radii) < len(risks):
            raise Unreadable("the inequality does not give each candidate a radius")
        return Deviations(name, good, radii, False)

    def _reach(self, stays: Callable[..., Mask]) -> Floats:
        """The largest moves down and up that change nothing, by division on a logarithmic scale."""
        logs, width = np.full((2, self._draw.count), -_WIDEST), 2 * _WIDEST
        for _ in range(_REFINEMENTS):
            width /= _SECTIONS
            moves = np.exp(logs + width * np.arange(1, _SECTIONS)[:, None, None]) * [[-1], [1]]
            logs = logs + width * np.broadcast_to(stays(moves), moves.shape).cumprod(0).sum(0)
        return np.asarray(np.exp(logs))


def _families(statement: Term) -> Iterator[str]:
    return (t.value for t in subterms(statement) if t.op == "at" and t.args[-1].sort == "outcome")


def _sampled(statement: Term) -> Iterator[str]:
    return (name for t in subterms(statement) if t.op == "sample" for name in _families(t))
