"""Statements about sample means, each of which counts the heads of a few coins.

A mean, and each probability or expectation, is written as one variable, which `trials` computes
for many points at once. Any other random real number is the same at every outcome, or in the
shape of "bits" it is chosen like a random index: one member of its family is 1, and the rest are 0.
"""

from collections.abc import Mapping
from functools import cached_property
from itertools import islice, product
from typing import Literal, NamedTuple

from exact.base.errors import LimitError
from exact.kernel.certificate import Problem
from exact.search.counterexamples.anchorings import names_in
from exact.search.counterexamples.expansion import Charge, Expansion
from exact.search.counterexamples.schedule import Shape
from exact.terms.binders import OUTCOME, applied, args_at
from exact.terms.mentions import names_under_chance
from exact.terms.term import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    both,
    negation,
    rebuild,
    subterms,
    variable,
)

_MOST_CHOICES = 64


class Mean(NamedTuple):
    key: Term
    n: Term
    low: Term
    high: Term
    expectation: Term

    @property
    def places(self) -> tuple[Term, ...]:
        return self.key.args[:-1]


class Measure(NamedTuple):
    """A probability, an expectation, or the number of outcomes at which an event happens."""

    op: Literal["P", "E", "count"]
    bodies: tuple[Term, ...]
    """The event or the number, at each of the choices."""


class Coins(Expansion):
    def __init__(self, problem: Problem, shape: Shape, charge: Charge = None) -> None:
        super().__init__(problem, shape._replace(listed=True), charge)
        self.means: dict[Term, Mean] = {}
        """By the variable that stands for a sample mean."""
        self.measures: dict[Term, Measure] = {}
        self.picked: dict[Term, None] = {}
        """The random indices and whole numbers that were met."""
        self._wholes = {ONE: None}
        samples = (t.args[0] for t in subterms(*self.assumptions) if t.op == "sample")
        self._sampled = names_under_chance(*samples)
        self.learn_limits(x for x in self.facts() if all(t.sort != "outcome" for t in subterms(x)))
        # Samples come first, so that their means are not taken for unknowns.
        for fact in self.facts():
            if any(t.op == "sample" for t in subterms(fact)):
                self.value(fact)

    @cached_property
    def choices(self) -> dict[Term, dict[Term, Term]]:
        """What the random indices and whole numbers may be together, by their families.

        Each choice has a variable, which stands for any outcome at which that choice is made.
        """
        members = (t for t in subterms(*self.statements) if t.op == "at" and self._is_chosen(t))
        sorts = {t.function: t.args[0].sort if t.sort == "real" else t.sort for t in members}
        options = {"index": self.indices, "int": [*self._wholes], "statement": [TRUE, FALSE]}
        options |= {"outcome": [ZERO, ONE], "real": [ZERO]}
        rows = islice(product(*(options[str(sort)] for sort in sorts.values())), _MOST_CHOICES)
        return {self.fresh("outcome"): dict(zip(sorts, row, strict=True)) for row in rows}

    def _is_chosen(self, member: Term) -> bool:
        is_bit = self.shape.values == "bits" and member.value not in self._sampled
        return member.args[-1].sort == "outcome" and (member.sort != "real" or is_bit)

    def pick(self, key: Term, choice: Mapping[Term, Term]) -> Term:
        """The value of a random member under one of the choices."""
        if key.sort != "real" or key.args[0] is OUTCOME:
            return choice[key.function]
        return ONE if key.args[0] is choice[key.function] else ZERO

    def is_sure(self, written: Term) -> bool:
        """Whether it speaks of unknowns alone."""
        return not any(name in self.means or name in self.measures for name in names_in(written))

    def instances(self, node: Term) -> list[list[Term]]:
        """The guard and the body of a sum, at each value that is written out."""
        return [args_at(node, value) for value in self._range(node)[0]]

    def _variable(self, name: Term) -> Term:
        return next(iter(self.choices)) if name is OUTCOME else super()._variable(name)

    def _is_listed(self, member: Term) -> bool:
        return member.args[-1].sort == "outcome" and super()._is_listed(member)

    def _random(self, member: Term, key: Term) -> Term:
        if self._is_chosen(key):
            self.picked[key] = None
            return self.pick(key, self.choices[member.args[-1]])
        name = variable(f"#mean {key}")
        return name if name in self.means else self._constant(key)

    def _range(self, node: Term) -> tuple[list[Term], list[Term]]:
        values, rest = super()._range(node)
        self._wholes |= dict.fromkeys(x for x in values if x.op == "num" and not self._on_grids)
        return [*values], rest

    def _binder(self, node: Term) -> Term:
        if node.op != "sample" and node.value != "outcome":
            return TRUE if node.op == "independent" else super()._binder(node)
        if any(t in self._lowest and t.sort != "outcome" for t in subterms(node)):
            return node  # It waits for a value of the binder around it.
        if node.op == "sample":
            return self._sample(node)
        if node.op not in ("P", "E", "forall"):
            return TRUE
        if node.op == "forall" and OUTCOME not in subterms(*(body := args_at(node, OUTCOME))):
            return self.value(*body)
        bodies = [args_at(node, outcome)[0] for outcome in self.choices]
        if node.op == "E":
            return self._measure(Measure("E", tuple(map(self.term, bodies))))
        events = tuple(self.statement(x, node.op == "P", skolemize=False) for x in bodies)
        if node.op == "P":
            return self._measure(Measure("P", events))
        if len(set(events)) == 1 and self.is_sure(events[0]):
            return negation(events[0])
        return apply("=", self._measure(Measure("count", events)), 0)

    def _measure(self, measure: Measure) -> Term:
        same = (name for name, other in self.measures.items() if other == measure)
        name = next(same, None) or variable(f"#measure {len(self.measures)}")
        self.measures[name] = measure
        return name

    def _sample(self, node: Term) -> Term:
        mean = applied(node.args[0], OUTCOME)
        if mean.op != "at":
            raise LimitError("only a family has coins of its own")
        n, low, high, expectation = map(self.term, node.args[1:])
        key = rebuild(mean, [*(self._place(self.value(x)) for x in mean.args[:-1]), OUTCOME])
        if key.function not in self.formulas or self._is_listed(key):
            # With a seed, the samples take turns to be much the smaller.
            is_small = (
                self.shape.seed and (len({x.n for x in self.means.values()}) + self.shape.seed) % 2
            )
            aim = max(self.shape.tosses // 10, 1) if is_small else self.shape.tosses
            tosses = self.whole(n, aim)
            self.means[variable(f"#mean {key}")] = Mean(key, tosses, low, high, expectation)
        limits = apply(">=", n, 1), apply("<=", low, expectation), apply("<=", expectation, high)
        return self.value(both(*limits))
