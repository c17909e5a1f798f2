"""Probability spaces of a few outcomes, whose probabilities and values are unknowns.

Each variable that an assumption calls independent has a factor of its own, with two results. Every
other variable may depend on all the factors. A sample mean stays at its expectation.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from math import prod

from flint import fmpq

from exact.base.errors import LimitError
from exact.kernel.certificate import Problem
from exact.kernel.quantifiers import combined
from exact.kernel.spaces import Space
from exact.kernel.witness import Point, RandomVariable, Witness
from exact.search.counterexamples.expansion import Charge, Expansion
from exact.search.counterexamples.schedule import Shape, sizes_named
from exact.terms.binders import applied
from exact.terms.sorts import NUMBERS
from exact.terms.term import ONE, ZERO, Term, apply, number, subterms

_MOST_FACTORS, _MOST_SHARED = 24, 3
_INDEPENDENCE = ("independent", "independent_pair")


class SmallSpace(Expansion):
    def __init__(self, problem: Problem, shape: Shape, charge: Charge = None) -> None:
        super().__init__(problem, shape, charge)
        self._tables: dict[Term, RandomVariable] = {}
        independences = [t for t in subterms(*self.facts()) if t.op in _INDEPENDENCE]
        self._apart = {t.function for t in subterms(*independences) if t.op == "at"}
        self._used = 0
        """How many factors some variable depends on."""
        if shape.outcomes == 1:
            self._factors = []
        elif self._apart:
            most = max([_MOST_FACTORS, *sizes_named(*self.assumptions) * shape.tied]) + 1
            self._factors = [self._chances(factor, 2) for factor in range(most)]
        else:
            self._factors, self._used = [self._chances(0, shape.outcomes)], 1
        first = [x for x in self.facts() if any(t.op in _INDEPENDENCE for t in subterms(x))]
        self.learn_limits(x for x in self.facts() if not (first and _is_random(x)))
        for fact in first:
            self.value(fact)
        self._may_fix = False
        self.learn_limits(x for x in self.facts() if first and _is_random(x))

    def _chances(self, factor: int, size: int) -> tuple[Term, ...]:
        if self.shape.values not in ("free", "bits"):
            return (number(fmpq(1, size)),) * size
        label = "" if self.shape.tied else factor
        chances = [self.unknown(f"#chance {label} {result}") for result in range(1, size)]
        return 1 - combined("+", chances), *chances

    @cached_property
    def space(self) -> Space:
        return Space(Witness({}, tuple(self._factors)), self.value, self.fresh, self.spend)

    def conditions(self) -> list[Term]:
        """That the outcomes have positive probabilities. Ask once everything is written."""
        used = {chance for chances in self._factors[: self._used] for chance in chances}
        for chance in {x for chances in self._factors for x in chances} - used:
            self.variables.pop(chance, None)
        chances = (x for chances in self._factors[: self._used] for x in chances)
        return [apply(">", chance, 0) for chance in dict.fromkeys(chances) if chance.op != "num"]

    def _random(self, member: Term, key: Term) -> Term:
        if key.function in self.definitions:
            self.unknowns[key] = self.value(applied(self.definitions[key.function], *key.args))
        if key in self.unknowns or not self._factors:
            return self._constant(key)
        if key not in self._tables:
            self._tables[key] = self._table(key)
        value = self.space.value(member, self._tables[key])
        return self.value(value) if value else self.space.narrowed(member, self._tables[key])

    def _table(self, key: Term) -> RandomVariable:
        if key.function not in self._apart:
            self._used = max(self._used, 1)
            factors = tuple(range(min(self._used, _MOST_SHARED)))
            size = prod(len(self._factors[factor]) for factor in factors)
            return RandomVariable(factors, tuple(self._values(key, size, tied=False)))
        if self.shape.outcomes == 2:
            if self._used == len(self._factors):
                raise LimitError("the space has too many factors")
            self._used += 1
            return RandomVariable((self._used - 1,), tuple(self._values(key, 2, self.shape.tied)))
        # The parities of fair bits are independent in pairs, and no further.
        self._used, pattern = (self.shape.outcomes - 1).bit_length(), len(self._tables) + 1
        faces = [*self._values(key, 2, self.shape.tied)]
        values = (faces[1 - (row & pattern).bit_count() % 2] for row in range(2**self._used))
        return RandomVariable(tuple(range(self._used)), tuple(values))

    def _values(self, key: Term, size: int, tied: bool) -> Iterator[Term]:
        style, label = self.shape.values, f"{key.value}[]" if tied else key
        for row in range(size):
            if key.sort not in NUMBERS:
                yield self.any_value("", key.sort)
            elif style in ("signs", "bits") and size == 2:
                yield ONE if row else number(-1) if style == "signs" else ZERO
            elif style == "mirrored":
                value = self.unknown(f"#{label} at {row // 2}", key.sort)
                yield value if row % 2 else -value
            else:
                yield self.unknown(f"#{label} at {row}", key.sort)

    def _aim(self, name: Term, aim: int) -> int:
        is_random = any(name in table.values for table in self._tables.values())
        if is_random and self.shape.length:
            return self._dice.randint(1, self.shape.length)
        return super()._aim(name, aim)

    def witnesses(self, values: Point) -> Iterator[Witness]:
        """The point at these values, once for each outcome if the step is about one."""
        factors = self._factors[: self._used]
        chances = tuple(tuple(self.exactly(x, values) for x in factor) for factor in factors)
        random = {
            key: table._replace(values=tuple(self.exactly(x, values) for x in table.values))
            for key, table in self._tables.items()
        }
        mentioned = [term for key, table in random.items() for term in (key, *table.values)]
        point = replace(self.witness(values, mentioned), factors=chances, random=random)
        if not self.about_an_outcome:
            yield point
            return
        for outcome in product(*(range(len(factor)) for factor in factors)):
            yield replace(point, outcome=outcome)


def _is_random(statement: Term) -> bool:
    return any(t.sort == "outcome" for t in subterms(statement))
