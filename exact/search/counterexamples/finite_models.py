"""Points for steps with sums, infima, connectives or probabilities, confirmed by the kernel.

A step is written out in one shape after another: a few indices, a short range, a small probability
space or a few coins for each sample mean, and formulas for the families without end. Floats then
try many values of the unknowns at once. Effort is counted in shapes, never in seconds.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import takewhile
from math import prod

import numpy as np

from exact.base.errors import ExactError, LimitError
from exact.kernel.certificate import Problem, RuleError
from exact.kernel.point_verdicts import check_meets, check_refuted, check_undefined
from exact.kernel.quantifiers import MAX_INSTANCES
from exact.kernel.verdicts import hypotheses, obligations
from exact.kernel.witness import Point, Witness
from exact.search.counterexamples import points, schedule
from exact.search.counterexamples.coins import Coins
from exact.search.counterexamples.completion import Prove, completed, screened
from exact.search.counterexamples.connected import normal, parts
from exact.search.counterexamples.constraints import Goal
from exact.search.counterexamples.expansion import Expansion
from exact.search.counterexamples.grids import with_trends
from exact.search.counterexamples.schedule import Shape
from exact.search.counterexamples.small_spaces import SmallSpace
from exact.search.counterexamples.trials import Draw, Trials
from exact.search.deadline import Deadline
from exact.search.evidence import whole_block
from exact.terms.binders import for_every_outcome
from exact.terms.domain import unfold
from exact.terms.term import FALSE, Term, both, substitute, subterms

_COUNTS, _CHECKS, _CELLS = (100, 600, 1500, 3000), 3, 2**20
_WORK, _SOLVING, _CHEAP_CELLS = (30_000, 30_000, 40_000), (1, 4, 20), 20_000
"""The work at each effort, in subterms; what a subterm counts at each effort of `points`; and the
length of the arrays at which it counts twice."""
_SCREENING = 100
"""The work that it counts to try one point in floats."""
_COMPLETIONS = (2, 3, 4)
"""For each effort, how many points the prover may be asked to complete in vain."""


def find_instance(problem: Problem, effort: int, deadline: Deadline, prove: Prove) -> Point | None:
    """A point that meets all the assumptions."""
    block = whole_block(problem)
    if effort not in (found := _instances(block)):
        check = partial(check_meets, block, block.usable)
        search = _Search(block, (), FALSE, check, effort, deadline, prove)
        coins = schedule.COINS[effort][:4] if effort else []
        named = schedule.of_named_sizes(*block.assumptions) if effort == 1 else []
        found[effort] = search.first([*named, *schedule.INSTANCES[effort]], coins)
    return found[effort]


@lru_cache(maxsize=16)
def _instances(block: Problem) -> dict[int, Point | None]:
    return {}


def find_counterexample(
    problem: Problem, effort: int, deadline: Deadline, prove: Prove
) -> Point | None:
    """A point that meets the usable assumptions, at which the claim is defined and false."""
    is_fixed = not any(t.op in ("var", "at") for t in subterms(problem.claim))
    if is_fixed and with_trends(problem.claim) is not problem.claim:
        return None  # No point would help the prover to deny this rate.
    check, defined = partial(check_refuted, problem), obligations(problem.claim)
    search = _Search(problem, defined, problem.claim, check, effort, deadline, prove)
    return search.first(schedule.SPACES[effort], schedule.COINS[effort])


def find_undefined(problem: Problem, effort: int, deadline: Deadline, prove: Prove) -> Point | None:
    """A point that meets all the assumptions, at which a term of the claim has no value."""
    problem = replace(problem, usable=tuple(range(len(problem.assumptions))))
    given = {fact for assumption in problem.assumptions for fact in hypotheses(assumption)}
    if not (needs := [need for need in obligations(problem.claim) if need not in given]):
        return None
    check = partial(check_undefined, problem)
    search = _Search(problem, (), both(*needs), check, effort, deadline, prove)
    return search.first(schedule.UNDEFINED[effort], schedule.COINS[effort][:2])


@dataclass
class _Search:
    """For a point that passes `check`: the usable assumptions and `true` hold, `false` fails."""

    problem: Problem
    true: Sequence[Term]
    false: Term
    check: Callable[[Point], object]
    effort: int
    deadline: Deadline
    prove: Prove

    def __post_init__(self) -> None:
        self._assumptions = [self.problem.assumptions[place] for place in self.problem.usable]
        self._facts = [*(x for given in self._assumptions for x in hypotheses(given)), *self.true]
        self._wanted = [*((fact, True) for fact in self._facts), (self.false, False)]
        self._completions = _COMPLETIONS[self.effort]
        self.prove = cache(self.prove)
        self._work = _WORK[self.effort]
        self._tried: set[tuple[object, ...]] = set()

    @np.errstate(all="ignore")
    def first(self, spaces: Sequence[Shape], coins: Sequence[Shape]) -> Point | None:
        statements = *self._assumptions, self.problem.claim
        attempts = [(self._in_a_small_space, x) for x in schedule.distinct(spaces, *statements)]
        if any(t.op == "sample" for t in subterms(*self._assumptions)):
            tossed = [(self._with_coins, x) for x in schedule.distinct(coins, *statements)]
            # A sample that stays at its expectation meets most assumptions, and breaks few claims.
            attempts = attempts + tossed if self.false is FALSE else tossed + attempts[:2]
        for attempt, shape in takewhile(lambda _: self._work > 0, attempts):
            self.deadline.left()
            with suppress(ExactError):
                if (point := attempt(shape)) is not None:
                    return point
        return None

    def _given(self, expansion: Expansion) -> list[Term]:
        trends = {unfold(given): unfold(with_trends(given)) for given in self._assumptions}
        guesses = [trends.get(fact, fact) for fact in self._facts]
        expansion.is_exact &= guesses == self._facts
        return parts("and", *(expansion.statement(for_every_outcome(x)) for x in guesses))

    def _target(self, expansion: Expansion) -> list[Term]:
        guess = with_trends(self.false)
        expansion.is_exact &= guess is self.false
        expansion.is_wary = True
        return parts("and", expansion.statement(for_every_outcome(guess), False))

    def _is_new(self, goal: Sequence[Term], *key: object) -> bool:
        if FALSE in goal or (*goal, *key) in self._tried:
            return False
        self._tried.add((*goal, *key))
        return True

    def _charge(self, instances: int) -> None:
        self.deadline.left()
        self._work -= instances

    def _spend(self, work: int) -> None:
        if work > self._work:
            raise LimitError("this shape would take more than its share of the search")
        self._work -= work

    def _in_a_small_space(self, shape: Shape) -> Point | None:
        space = SmallSpace(self.problem, shape, self._charge)
        given, target = self._given(space), self._target(space)
        given, target = (
            parts("and", *(normal(space.value(substitute(x, space.fixed))) for x in statements))
            for statements in ([*space.conditions(), *given], target)
        )
        # Local optimisation would evaluate a special function too often.
        effort = 0 if any(t.symbol.numerics for t in subterms(*target)) else shape.effort
        if not self._is_new([*given, *target], effort, *space.formulas.values()):
            return None
        self._spend(_cost(*given, *target) * _SOLVING[effort])

        def first(test: Callable[[Expansion, Witness], Witness], values: Point) -> Witness:
            for point in space.witnesses(values):
                with suppress(RuleError):
                    return test(space, point)
            raise RuleError("no point with these values passes")

        goal = Goal(space.free(), given, target, partial(first, self._confirmed))
        if space.is_exact:
            values = points.solve(goal, effort, self.deadline)
        else:
            goal = goal._replace(target=target or given[-1:], check=partial(first, self._screened))
            values = self._likely(goal, effort)
        return None if values is None else first(self._confirmed, values)

    def _likely(self, goal: Goal, effort: int) -> Point | None:
        """Simple values that pass the goal's check, which they are first sought without.

        What only nearly fits the statements often fits them once it has been made simple.
        """
        values = points.solve(goal._replace(check=lambda _: None), effort, self.deadline)
        if values is not None and not goal.accepts(values):
            values = points.solve(goal, effort, self.deadline)
        return None if values is None or any(map(_is_long, values.values())) else values

    def _with_coins(self, shape: Shape) -> Point | None:
        coins = Coins(self.problem, shape, self._charge)
        given = self._given(coins)
        earlier = len(coins.measures)
        goal = given + self._target(coins)
        if self._is_new(goal, shape.coupling, *coins.means.values(), *coins.measures.values()):
            for point in self._tossed(coins, goal, earlier):
                self.deadline.left()
                with suppress(RuleError):
                    return self._confirmed(coins, point)
        return None

    def _tossed(self, coins: Coins, goal: list[Term], earlier: int) -> Iterator[Witness]:
        """Proposals. The measures from number `earlier` on are those of the claim."""
        sizes = [abs(int(mean.n.value)) + 1 for mean in coins.means.values()]
        if coins.shape.coupling == "independent":
            rows = prod(sizes) if prod(sizes) <= MAX_INSTANCES else max(sizes)
        elif len(sizes) < 2 or coins.about_an_outcome:
            return
        else:
            rows = sum(sizes)
        most = _CELLS // (rows * len(coins.choices))
        draw = Draw(coins, goal, max(min(_COUNTS[self.effort + coins.shape.tied], most), 16))
        bodies = (body for measure in coins.measures.values() for body in measure.bodies)
        self._spend(_cost(*goal, *bodies) * (1 + rows * draw.count // _CHEAP_CELLS))
        measures = [*coins.measures.values()][earlier:]
        target = next((m for m in measures if len(set(m.bodies)) > 1), None)
        failing = next((m for m in measures[-1:] if m.op == "count"), None)
        for wanted in (True, False)[: 1 + bool(target)] if draw.count else ():
            trials = Trials(coins, draw, goal, target, wanted)
            met = np.broadcast_to(trials.meets(goal), draw.count)
            if coins.about_an_outcome and (met & trials.is_lively).any():
                met = met & trials.is_lively
            for place in draw.plainest(met)[:_CHECKS]:
                if (values := draw.exact(place)) is not None:
                    yield trials.witness(values, place, failing)

    def _screened(self, expansion: Expansion, point: Witness) -> Witness:
        """The point, unless floats show that the prover would be asked about it in vain."""
        self._work -= _SCREENING
        screened(self.problem, point, self._wanted)
        return point

    def _confirmed(self, expansion: Expansion, point: Witness) -> Witness:
        """The point with the proofs that it needs, once the kernel has accepted it."""
        if not expansion.is_exact:
            if not self._completions:
                raise RuleError("the prover has been asked enough")
            self._screened(expansion, point)
            self._completions -= 1
            point = completed(self.problem, point, self._wanted, self.prove)
        self.check(point)
        return point


def _is_long(value: Term) -> bool:
    """A value that cannot be made simple most often just fits the few values of some range."""
    return any(t.op == "num" and t.value.height_bits() > 20 for t in subterms(value))


def _cost(*statements: Term) -> int:
    """Their size, in which a special function counts for much."""
    return sum(1000 if t.symbol.numerics else 1 for t in subterms(*statements))
