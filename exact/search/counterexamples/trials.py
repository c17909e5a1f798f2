"""Many points with coins at once, in floats: values for the unknowns, and what holds with them."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from math import prod

import numpy as np
from flint import fmpq

from exact.base.errors import LimitError
from exact.kernel.quantifiers import MAX_INSTANCES
from exact.kernel.witness import Point, RandomVariable, Witness
from exact.search.counterexamples.anchorings import Anchorings, Stage, formulas, names_in, points_of
from exact.search.counterexamples.batches import Array, Mask, Rough
from exact.search.counterexamples.coins import Coins, Measure
from exact.search.counterexamples.connected import joined, parts
from exact.search.counterexamples.couplings import binomial, coupled
from exact.search.counterexamples.scatter import Scatter, ordered
from exact.search.counterexamples.simplest import exactly
from exact.search.floats import Floats
from exact.terms.term import RELATIONS, Term, fold, number, rebuild, substitute, subterms

_MOST_TOSSES = 1000
"""With more, a binomial coefficient is past the range of floats."""
_MOST_HINTS = 4


class Draw:
    """Values of few digits for the free unknowns. Most meet the statements about them alone."""

    def __init__(
        self, coins: Coins, statements: Sequence[Term], count: int, decades: int = 2
    ) -> None:
        given = tuple(substitute(x, coins.fixed) for x in statements if coins.is_sure(x))
        hints = () if coins.shape.cut else _boundaries(coins)
        self._stages, self._anchorings = _drawn(given, hints, tuple(coins.free()), count, decades)
        self.count = self._anchorings.shape[-1]
        self.values = points_of(self._stages, self._anchorings, Rough).values if self.count else {}
        self.values |= {x: Rough({}).value(value) for x, value in coins.fixed.items()}

    def plainest(self, met: Mask) -> list[int]:
        """The numbers of the points that are marked, those with the shortest values first."""
        oddness = np.zeros(self.count)
        for stage in self._stages:
            x = self.values[stage.name]
            oddness += sum(abs(x - x.round(digits)) > 1e-12 for digits in range(6))
            oddness += np.log10(1 + abs(x)) + (x < 0)
        return [int(place) for place in oddness.argsort(kind="stable") if met[place]]

    def exact(self, place: int) -> Point | None:
        rules = formulas(self._stages, self._anchorings[:, :, place])
        return exactly({name: fold(rule, _as_typed) for name, rule in rules.items()})


def _boundaries(coins: Coins) -> tuple[Term, ...]:
    """The relations inside events that no coin affects. A bound is tight where one just holds."""
    inside = subterms(*(body for measure in coins.measures.values() for body in measure.bodies))
    sure = [t for t in inside if t.op in RELATIONS and coins.is_sure(t)]
    return tuple(substitute(relation, coins.fixed) for relation in sure[:_MOST_HINTS])


def _as_typed(node: Term, args: list[Term]) -> Term:
    """A float as the short decimal that it stands for."""
    if node.op == "num" and node.value.q > 2**40:
        short = Fraction(f"{float(node.value):.2g}")
        if float(short) == float(node.value):
            return number(fmpq(short.numerator, short.denominator))
    return rebuild(node, args)


@lru_cache(maxsize=64)
def _drawn(
    given: tuple[Term, ...],
    hints: tuple[Term, ...],
    names: tuple[Term, ...],
    count: int,
    decades: int,
) -> tuple[list[Stage], Anchorings]:
    if not names:
        return [], np.empty((0, 3, 1))
    random = np.random.default_rng(0)
    stages, anchorings, _ = Scatter(count, decades, 2).run(
        given, ordered(given, names), hints, random
    )
    steps = anchorings[:, 2]
    digits = np.broadcast_to(random.integers(1, 3, steps.shape[-1]), steps.shape)
    short = [float(f"{t:.{d}g}") for t, d in zip(steps.flat, digits.flat, strict=True)]
    anchorings[:, 2] = np.reshape(short, steps.shape)
    return stages, anchorings


class Trials(Rough):
    """Arrays have axes for the outcomes, and a last one for the points.

    Independent sample means have an axis each, for their heads, and dependent ones share one. At
    each outcome the random indices and whole numbers are chosen to meet the assumptions, and then
    to make `target` large, or small if not `wanted`.
    """

    def __init__(
        self,
        coins: Coins,
        draw: Draw,
        statements: Sequence[Term] = (),
        target: Measure | None = None,
        wanted: bool = True,
    ) -> None:
        super().__init__(draw.values)
        self.coins, self._draw, self._target, self._wanted = coins, draw, target, wanted
        ruled_out = (coins.measures.get(s.args[0]) for s in statements if s.op == "=")
        self.rules = [measure for measure in ruled_out if measure and measure.op == "count"]
        """The events that the statements allow at no outcome."""

    def value(self, term: Term) -> Array:
        for name in () if term in self.values else names_in(term):
            if name not in self.values:
                self.values[name] = self._derived(name)
        return super().value(term)

    def _derived(self, name: Term) -> Floats:
        if (measure := self.coins.measures.get(name)) is None:
            return self._mean(name, self._outcomes[1][name])
        if measure.op == "P" and (apart := self._apart(*measure.bodies)) is not None:
            return apart
        mass = self.at_outcomes(measure) * (1.0 if measure.op == "count" else self._outcomes[0])
        return np.asarray(mass.reshape(-1, self._draw.count).sum(axis=0))

    def _apart(self, event: Term, *others: Term) -> Floats | None:
        """The chance of a union or an intersection whose cases each speak of one mean."""
        if {*others} - {event} or self.coins.shape.coupling != "independent":
            return None
        op, cases = "and" if event.op == "and" else "or", dict[Term, list[Term]]()
        for case in parts(op, event):
            random = [x for x in names_in(case) if not self.coins.is_sure(x)]
            if len(random) != 1 or random[0] not in self.coins.means:
                return None
            cases.setdefault(random[0], []).append(case)
        kept = np.ones(self._draw.count)
        for name in cases:
            law, alone = self._law(name), Trials(self.coins, self._draw)
            alone.values[name] = self._mean(name, np.arange(len(law))[:, None])
            keeps = alone.meets([joined(op, cases[name])]) == (op == "and")
            kept = kept * (keeps * law).sum(axis=0)
        return kept if op == "and" else 1 - kept

    def _mean(self, name: Term, heads: Array) -> Floats:
        n, low, high, _ = map(self.value, self.coins.means[name][1:])
        return np.asarray(low + (high - low) * heads / n)

    def _law(self, name: Term) -> Floats:
        n, low, high, expectation = map(self.value, self.coins.means[name][1:])
        if not 1 <= n <= _MOST_TOSSES:
            raise LimitError("a sample has too many coins")
        p = np.where(high > low, (expectation - low) / (high - low), 0)
        return binomial(int(n), p * np.ones(self._draw.count))

    @cached_property
    def _outcomes(self) -> tuple[Floats, dict[Term, Array]]:
        """The probability of each outcome, and the heads of each mean there."""
        means, count = self.coins.means, self._draw.count
        laws = [*map(self._law, means)]
        if self.coins.shape.coupling != "independent":
            chances, heads = coupled(laws, self.coins.shape.coupling)
            return chances, dict(zip(means, heads, strict=True))
        if prod(map(len, laws)) > MAX_INSTANCES:
            raise LimitError("the space has too many outcomes")
        *axes, points = np.indices((*map(len, laws), count), sparse=True)
        each = (law[axis, points] for law, axis in zip(laws, axes, strict=True))
        return prod(each, start=np.ones(count)), dict(zip(means, axes, strict=True))

    @property
    def is_lively(self) -> Mask:
        """Where every outcome has some chance."""
        return np.asarray(self._outcomes[0].reshape(-1, self._draw.count).all(axis=0))

    def _body(self, body: Term) -> Array:
        value = self.meets([body]) if body.sort == "statement" else self.value(body)
        return np.broadcast_to(value, self._outcomes[0].shape)

    @cached_property
    def _chosen(self) -> Array:
        """The number of the choice at each outcome."""
        merit = np.zeros((len(self.coins.choices), *self._outcomes[0].shape), np.float32)
        if len(merit) > 1:
            # A rule that itself asks for a probability sees the first choice.
            vars(self)["_chosen"] = merit[0].astype(int)
            if self._target:
                merit += [*map(self._body, self._target.bodies)]
                merit *= 1 if self._wanted else -1
            for rule in self.rules:
                merit[np.array([*map(self._body, rule.bodies)])] = -np.inf
        return np.asarray(merit.argmax(axis=0))

    def at_outcomes(self, measure: Measure) -> Array:
        if len(set(measure.bodies)) == 1:
            return self._body(measure.bodies[0])
        at_choices = np.array([*map(self._body, measure.bodies)])
        return np.asarray(np.take_along_axis(at_choices, self._chosen[None], 0)[0])

    def witness(self, values: Point, place: int, failing: Measure | None) -> Witness:
        """The point at `place`, whose free unknowns have these exact values.

        If the step is about every outcome, the point names one at which `failing` happens.
        """
        coins, faces, laws = self.coins, [], []
        for mean in coins.means.values():
            n, low, high, expectation = (_rational(coins.exactly(x, values)) for x in mean[1:])
            if not 1 <= n <= _MOST_TOSSES:
                raise LimitError("a sample has too many coins")
            p = (expectation - low) / ((high - low) or 1)
            faces.append([number(low + (high - low) * k / n) for k in range(int(n) + 1)])
            laws.append(binomial(int(n), np.array([p], object)))
        keys = [mean.key for mean in coins.means.values()]
        if coins.shape.coupling == "independent":
            factors = [law[:, 0] for law in laws]
            tables = [RandomVariable((i,), tuple(own)) for i, own in enumerate(faces)]
            chosen = [*self._chosen[..., place].ravel()] if coins.picked else []
        else:
            chances, heads = coupled(laws, coins.shape.coupling)
            factors, rows = [chances[chances > 0]], [x[chances > 0] for x in heads]
            own = (tuple(x[k] for k in row) for x, row in zip(faces, rows, strict=True))
            tables = [RandomVariable((0,), column) for column in own]
            seen = zip(*(x[:, place] for x in self._outcomes[1].values()), strict=True)
            choice_at = dict(zip(seen, self._chosen[:, place], strict=True))
            chosen = [choice_at.get(row, 0) for row in zip(*rows, strict=True)]
        random, choices = dict(zip(keys, tables, strict=True)), [*coins.choices.values()]
        for key in coins.picked:
            picks = tuple(coins.pick(key, choices[choice]) for choice in chosen)
            random[key] = RandomVariable(tuple(range(len(factors))), picks)
        outcome = None
        if coins.about_an_outcome:
            first = np.argmax(self.at_outcomes(failing)[..., place]) if failing else 0
            outcome = tuple(map(int, np.unravel_index(first, [*map(len, factors)])))
        mentioned = [*random, *(x for key in coins.picked for x in random[key].values)]
        chances_of = tuple(tuple(map(number, factor)) for factor in factors)
        point = coins.witness(values, mentioned)
        return replace(point, factors=chances_of, random=random, outcome=outcome)


def _rational(value: Term) -> fmpq:
    if value.op != "num":
        raise LimitError("a coin has rational faces and a rational probability")
    return fmpq(value.value)
