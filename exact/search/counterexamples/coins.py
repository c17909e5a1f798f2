"""Many small models at once, in floats: values for the unknowns, and what holds with them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb, prod

import numpy as np
from flint import fmpq

from exact.base.errors import LimitError
from exact.kernel.models import Point
from exact.kernel.quantifiers import MAX_INSTANCES
from exact.search.counterexamples.batches import Array, Mask, Rough
from exact.search.counterexamples.expansion import Gate, Measure, Writer, joined, parts
from exact.search.counterexamples.recipes import Recipes, Stage, cook, formulas, names_in
from exact.search.counterexamples.scatter import Scatter, ordered
from exact.search.counterexamples.simplest import exactly
from exact.search.floats import Floats
from exact.terms.term import Term, fold, number, rebuild, substitute

_MOST_TOSSES = 1000
"""With more, a binomial coefficient is past the range of floats."""


def clauses(writer: Writer, statements: Iterable[Term]) -> list[Term]:
    """Those that `search.points` can take, without the unknowns that are fixed."""
    return [
        substitute(statement, writer.fixed)
        for statement in statements
        if writer.is_sure(statement) and all(p.op != "and" for p in parts("or", statement))
    ]


def free(writer: Writer) -> list[Term]:
    names = (x for x in writer.unknowns.values() if x.op == "var" and x.sort != "index")
    return [x for x in dict.fromkeys(names) if x not in writer.fixed and x not in writer.means]


class Draw:
    """Values of few digits for the free unknowns. Most of them meet the clauses."""

    def __init__(
        self, writer: Writer, statements: Sequence[Term], count: int, decades: int = 2
    ) -> None:
        given, names = tuple(clauses(writer, statements)), tuple(free(writer))
        self._stages, self._recipes = _drawn(given, names, count, decades)
        self.count = self._recipes.shape[-1]
        self.values = cook(self._stages, self._recipes, Rough).values if self.count else {}
        self.values |= {x: Rough({}).value(value) for x, value in writer.fixed.items()}

    def plainest(self, met: Mask) -> list[int]:
        oddness = np.zeros(self.count)
        for stage in self._stages:
            x = self.values[stage.name]
            oddness += sum(abs(x - x.round(digits)) > 1e-12 for digits in range(6))
            oddness += np.log10(1 + abs(x)) + (x < 0)
        return [int(place) for place in oddness.argsort(kind="stable") if met[place]]

    def exact(self, place: int) -> Point | None:
        rules = formulas(self._stages, self._recipes[:, :, place])
        return exactly({name: fold(rule, _as_typed) for name, rule in rules.items()})


def _as_typed(node: Term, args: list[Term]) -> Term:
    """A float as the short decimal that it stands for."""
    if node.op == "num" and node.value.q > 2**40:
        short = Fraction(f"{float(node.value):.2g}")
        if float(short) == float(node.value):
            return number(fmpq(short.numerator, short.denominator))
    return rebuild(node, args)


@lru_cache(maxsize=64)
def _drawn(
    given: tuple[Term, ...], names: tuple[Term, ...], count: int, decades: int
) -> tuple[list[Stage], Recipes]:
    if not names:
        return [], np.empty((0, 3, 1))
    random = np.random.default_rng(0)
    stages, recipes, _ = Scatter(count, decades, 2).run(given, ordered(given, names), (), random)
    steps = recipes[:, 2]
    digits = np.broadcast_to(random.integers(1, 3, steps.shape[-1]), steps.shape)
    short = [float(f"{t:.{d}g}") for t, d in zip(steps.flat, digits.flat, strict=True)]
    recipes[:, 2] = np.reshape(short, steps.shape)
    return stages, recipes


class Trials(Rough):
    """Arrays have an axis for the heads of each sample mean, and a last one for the models.

    At each outcome, the choice is one that meets the assumptions. If it can, it makes the event of
    `target` true, or false if not `wanted`.
    """

    def __init__(
        self,
        writer: Writer,
        draw: Draw,
        statements: Sequence[Term] = (),
        target: Measure | None = None,
        wanted: bool = True,
    ) -> None:
        super().__init__(draw.values)
        self._draw = draw
        self.writer, self._count, self._target, self._wanted = writer, draw.count, target, wanted
        ruled_out = (writer.derived.get(s.args[0]) for s in statements if s.op == "=")
        self.rules = [m for m in ruled_out if isinstance(m, Measure) and not m.weighted]
        """The events that the statements allow at no outcome."""

    def meets(self, statements: Iterable[Term], loosely: bool = False) -> Mask:
        return super().meets(parts("and", *statements), loosely)

    def value(self, term: Term) -> Array:
        for name in () if term in self.values else names_in(term):
            if name not in self.values:
                self.values[name] = self._derived(name)
        return super().value(term)

    def _derived(self, name: Term) -> Floats:
        match self.writer.derived.get(name):
            case Gate(guard, value, otherwise):
                return np.where(self.meets([guard]), self.value(value), self.value(otherwise))
            case Measure(events, True) if (apart := self._apart(*events)) is not None:
                return apart
            case Measure(_, weighted) as measure:
                mass = self.happens(measure) * (self._chances if weighted else 1.0)
                return np.asarray(mass.reshape(-1, self._count).sum(axis=0))
        return self._mean(name, self._heads[name])

    def _apart(self, event: Term, *others: Term) -> Floats | None:
        """The chance of a union or an intersection whose cases each speak of one mean."""
        every, cases = event.op == "and", dict[Term, list[Term]]()
        for case in parts("and" if every else "or", event):
            random = [x for x in names_in(case) if not self.writer.is_sure(x)]
            if {*others} - {event} or len(random) != 1 or random[0] not in self.writer.means:
                return None
            cases.setdefault(random[0], []).append(case)
        tosses = [int(self.writer.means[name].n.value) for name in cases]
        if sum(tosses) > MAX_INSTANCES or max(tosses, default=0) > _MOST_TOSSES:
            raise LimitError("the model has too many coins")
        kept = np.ones(self._count)
        for name, n in zip(cases, tosses, strict=True):
            heads, alone = np.arange(n + 1)[:, None], Trials(self.writer, self._draw)
            alone.values[name] = self._mean(name, heads)
            keeps = alone.meets([joined(every, cases[name])]) == every
            kept = kept * (keeps * self._chance(name, heads)).sum(axis=0)
        return kept if every else 1 - kept

    def _mean(self, name: Term, heads: Array) -> Floats:
        n, low, high, _ = map(self.value, self.writer.means[name][1:])
        return np.asarray(low + (high - low) * heads / n)

    def _chance(self, name: Term, heads: Array) -> Floats:
        n, low, high, expectation = map(self.value, self.writer.means[name][1:])
        p = np.where(high > low, (expectation - low) / (high - low), 0)
        ways = np.array([comb(int(n), k) for k in range(int(n) + 1)], float)[heads]
        return np.asarray(ways * p**heads * (1 - p) ** (n - heads))

    @cached_property
    def shape(self) -> tuple[int, ...]:
        counts = [int(mean.n.value) + 1 for mean in self.writer.means.values()]
        if prod(counts) > MAX_INSTANCES or not all(1 < n <= _MOST_TOSSES + 1 for n in counts):
            raise LimitError("the model has too many outcomes")
        return *counts, self._count

    @cached_property
    def _heads(self) -> dict[Term, Array]:
        return dict(zip(self.writer.means, np.indices(self.shape, sparse=True), strict=False))

    @cached_property
    def _chances(self) -> Floats:
        return prod((self._chance(*item) for item in self._heads.items()), start=np.ones(1))

    @cached_property
    def is_lively(self) -> Mask:
        """Where every outcome has some chance."""
        return np.asarray(
            (self._chances * np.ones(self.shape)).reshape(-1, self._count).all(axis=0)
        )

    def _at_choices(self, measure: Measure) -> Mask:
        return np.array([np.broadcast_to(self.meets([e]), self.shape) for e in measure.events])

    @cached_property
    def chosen(self) -> Array:
        """The number of the choice at each outcome."""
        merit = np.zeros((len(self.writer.choices), *self.shape), np.int8)
        if len(merit) > 1:
            # A rule that itself asks for a probability sees the first choice.
            vars(self)["chosen"] = merit[0].copy()
            for rule in self.rules:
                merit[self._at_choices(rule)] = -2
            if self._target:
                merit += self._at_choices(self._target) == self._wanted
        return np.asarray(merit.argmax(axis=0))

    def happens(self, measure: Measure) -> Mask:
        if len(set(measure.events)) == 1:
            return np.broadcast_to(self.meets(measure.events[:1]), self.shape)
        return np.asarray(np.take_along_axis(self._at_choices(measure), self.chosen[None], 0)[0])
