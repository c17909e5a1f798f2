"""The truth of a statement at a point, with finitely many indices and outcomes. Trusted.

Each sample mean counts the heads of its own n coins, which are independent of all others. An
outcome says how many heads each of them has. Every set of outcomes is an event.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import comb, prod
from typing import NamedTuple

from flint import fmpq

from exact.base.errors import LimitError
from exact.kernel.certificate import Problem, RuleError, is_tuple_of
from exact.kernel.quantifiers import MAX_INSTANCES, indices_of
from exact.numbers.settle import holds, settle
from exact.terms.binders import OUTCOME, applied, args_at, guarded_at, range_of
from exact.terms.signature import BINDERS
from exact.terms.sorts import NUMBERS
from exact.terms.term import (
    RELATIONS,
    ZERO,
    Term,
    apply,
    fold,
    is_elementary,
    number,
    rebuild,
    substitute,
    subterms,
    variable,
)

Point = Mapping[Term, Term]
"""A closed term for each variable, family member and rank. Different index names are different
indices, and they are all the indices there are."""

MAX_WORK = 10**6
"""The instances of all binders together."""

_ANY = variable("#any", "int")
_EVERY, _SOME = ("and", "forall"), ("or", "exists")


class Coins(NamedTuple):
    n: int
    low: fmpq
    high: fmpq
    expectation: fmpq

    def chance(self, heads: int) -> fmpq:
        p = (self.expectation - self.low) / ((self.high - self.low) or 1)
        chance: fmpq = comb(self.n, heads) * p**heads * (1 - p) ** (self.n - heads)
        return chance

    def mean(self, heads: int) -> fmpq:
        mean: fmpq = self.low + (self.high - self.low) * heads / self.n
        return mean


def _heads(*coins: Coins) -> Iterator[tuple[int, ...]]:
    """Every way in which they can fall."""
    if prod(each.n + 1 for each in coins) > MAX_INSTANCES:
        raise LimitError(f"a point may have {MAX_INSTANCES:,} outcomes")
    return product(*(range(each.n + 1) for each in coins))


def outcome(heads: Sequence[int]) -> Term:
    return variable(f"heads {' '.join(map(str, heads))}", "outcome")


class Model:
    def __init__(self, problem: Problem, point: Point) -> None:
        if not isinstance(point, Mapping) or not is_tuple_of(Term, (*point, *point.values())):
            raise RuleError("the evidence is not a point")
        if any(name.sort in NUMBERS and not _is_a_number(point[name]) for name in point):
            raise RuleError("the point gives a number no value that is a number")
        self.point, self._work = point, MAX_WORK
        self.indices = indices_of(*problem.assumptions, problem.claim, *point, *point.values())
        ranks = [settle(value) for name, value in point.items() if name.op == "rank"]
        if len({r for r in ranks if r.op == "num" and r.value >= 1}) < len(ranks):
            raise RuleError("ranks are different positive whole numbers")
        self._truths: dict[Term, bool] = {}
        self.coins: dict[Term, Coins] = {}
        """By the sample mean that they give, at `OUTCOME`."""
        for assumption in problem.assumptions:
            if assumption.scopes and any(t.op == "sample" for t in subterms(assumption)):
                self.holds(assumption)

    @cached_property
    def outcomes(self) -> dict[Term, dict[Term, int]]:
        """The heads behind each sample mean. From here on, no coins can be added."""
        rows = _heads(*self.coins.values())
        return {outcome(row): dict(zip(self.coins, row, strict=True)) for row in rows}

    def chance(self, name: Term) -> fmpq:
        chances = (self.coins[mean].chance(heads) for mean, heads in self.outcomes[name].items())
        return prod(chances, start=fmpq(1))

    def holds(self, statement: Term) -> bool:
        if statement not in self._truths:
            self._truths[statement] = self._holds(statement)
        return self._truths[statement]

    def _holds(self, statement: Term) -> bool:
        match statement.op:
            case "or":
                return any(map(self.holds, statement.args))
            case "and":
                return all(map(self.holds, statement.args))
            case "not":
                return not self.holds(statement.args[0])
            case "forall" if not statement.bodies[0].loose:
                return self.holds(statement.bodies[0])  # No type is empty.
            case "forall":
                return all(map(self.holds, self._bodies(statement)))
            case "exists":
                return any(map(self.holds, self._bodies(statement)))
            case "summable" | "has_inf":
                return bool([*self._bodies(statement)]) or statement.op == "summable"
            case "measurable":
                return True
            case "sample":
                return self._toss(statement)
            case op if op in RELATIONS or op == "~":
                return holds(self.value(statement))
        raise RuleError(f"cannot tell whether {statement}")

    def value(self, term: Term) -> Term:
        """`term` with numbers in place of its unknowns, sums, infima and probabilities."""
        return fold(term, self._value, whole=BINDERS)

    def _value(self, node: Term, args: list[Term]) -> Term:
        match node.op:
            case "var" if node.sort == "index":
                return node
            case "var" if node.sort == "outcome":
                return node if node in self.outcomes else self._given(node)
            case "var" | "rank":
                return self._given(rebuild(node, args))
            case "at":
                *places, last = _places(args)
                mean = rebuild(node, [*places, OUTCOME if last.sort == "outcome" else last])
                if mean in self.coins:
                    return number(self.coins[mean].mean(self.outcomes[last][mean]))
                return self._given(rebuild(node, [*places, last]))
            case "P" if cases := self._by_mean(node):
                # The means are independent, so the chances that each keeps to its side multiply.
                side = node.bodies[0].op in _EVERY
                kept = prod((self._keeps(*item, side) for item in cases.items()), start=fmpq(1))
                return number(kept if side else 1 - kept)
            case "P":
                met = (name for name in self._range(node) if self.holds(*args_at(node, name)))
                return number(sum(map(self.chance, met), fmpq(0)))
            case "sum" | "inf":
                parts = [settle(self.value(body)) for body in self._bodies(node)] or [ZERO]
                total = parts.pop()
                for part in parts:
                    total = settle(apply("+" if node.op == "sum" else "min", part, total))
                return total
        return rebuild(node, args)

    def _by_mean(self, probability: Term) -> dict[Term, list[tuple[Term, Term]]]:
        """The cases of a union or an intersection by their sample mean, if each has just one."""
        if OUTCOME in subterms(probability):
            return {}
        [event] = stack = args_at(probability, OUTCOME)
        joins, cases = _EVERY if event.op in _EVERY else _SOME, defaultdict(list)
        while stack:
            if (case := stack.pop()).op not in joins:
                random = [t for t in subterms(case) if OUTCOME in t.args]
                if len(random) != 1 or (mean := self._mean(random[0])) not in self.coins:
                    return {}
                cases[mean].append((case, random[0]))
            elif case.op not in BINDERS:
                stack += case.args
            elif case.value == "int" and OUTCOME in subterms(guarded_at(case, _ANY)[0]):
                return {}
            else:
                stack += (args_at(case, value)[0] for value in self._range(case))
        return cases

    def _keeps(self, mean: Term, cases: Sequence[tuple[Term, Term]], truth: bool) -> fmpq:
        """The chance that all the cases of one mean have this truth value."""
        coins, total = self.coins[mean], fmpq(0)
        self._spend((coins.n + 1) * len(cases))
        for (heads,) in _heads(coins):
            value = number(coins.mean(heads))
            if all(self.holds(substitute(case, {at: value})) == truth for case, at in cases):
                total += coins.chance(heads)
        return total

    def _mean(self, member: Term) -> Term:
        """A member that is random only through its last place, with values for the others.

        Any other stays as it is, and so names no coins.
        """
        if member.loose or OUTCOME in subterms(*member.args[:-1]):
            return member
        return rebuild(member, [*_places([*map(self.value, member.args[:-1])]), OUTCOME])

    def _given(self, name: Term) -> Term:
        if (value := self.point.get(name)) is None:
            raise RuleError(f"{name} has no value")
        if name.sort in NUMBERS:
            # Settling shows that a value is closed and defined, and gives a whole one its sort.
            value = settle(value)
            fits = value.sort in (name.sort, "int")
        else:
            fits = value in (self.indices if name.sort == "index" else self.outcomes)
        if not fits or name.sort == "statement":
            raise RuleError(f"{name} is given no value of type {name.sort}")
        return value

    def _rational(self, term: Term) -> fmpq:
        if (value := settle(self.value(term))).op != "num":
            raise RuleError(f"{term} must be rational at the point")
        rational: fmpq = value.value
        return rational

    def _range(self, node: Term) -> Sequence[Term]:
        """Values of the bound variable, among them all at which the guard holds."""
        if node.value == "int":
            low, high = range_of(guarded_at(node, _ANY)[0], _ANY)
            if low is None or high is None or _ANY in subterms(node):
                raise RuleError(f"{node} has no finite range")
            first, last = int(self._rational(low).ceil()), int(self._rational(high).floor())
            if last - first >= MAX_INSTANCES:
                raise LimitError(f"a range may have {MAX_INSTANCES:,} members")
            values = [*map(number, range(first, last + 1))]
        else:
            values = self.indices if node.value == "index" else [*self.outcomes]
        self._spend(len(values))
        return values

    def _spend(self, instances: int) -> None:
        self._work -= instances
        if self._work < 0:
            raise LimitError(f"a point may take {MAX_WORK:,} instances to check")

    def _bodies(self, node: Term) -> Iterator[Term]:
        pairs = (guarded_at(node, value) for value in self._range(node))
        return (body for guard, body in pairs if self.holds(guard))

    def _toss(self, statement: Term) -> bool:
        """Make the statement true, by giving its mean coins of its own."""
        mean = applied(statement.args[0], OUTCOME)
        n, low, high, expectation = map(self._rational, statement.args[1:])
        if n < 1 or not low <= expectation <= high:
            return False
        coins = Coins(int(n), low, high, expectation)
        own = (mean.op, mean.sort, mean.args[-1:]) == ("at", "real", (OUTCOME,))
        if own and OUTCOME not in subterms(statement, *mean.args[:-1]):
            name = self._mean(mean)
            if "outcomes" not in vars(self):
                self.coins.setdefault(name, coins)
            if self.coins.get(name) == coins:
                return True
        raise RuleError(f"{mean} is not a sample of its own")


def _is_a_number(value: Term) -> bool:
    return value.sort in NUMBERS and not value.loose and is_elementary(value)


def _places(args: Sequence[Term]) -> list[Term]:
    """Equal places must be the same term."""
    places = [settle(x) if x.sort == "int" else x for x in args]
    if any(x.op not in ("num", "var") for x in places):
        raise LimitError("a place in a family is too large to write out")
    return places
