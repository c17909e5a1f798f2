"""Points for steps with sums, infima, connectives or probabilities, confirmed by the kernel.

A step is written out over a few indices, and each sample mean gets a few coins. Floats then try
many values of the unknowns at once. Effort is counted in models, never in seconds.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from math import prod

import numpy as np

from exact.base.errors import ExactError
from exact.kernel.certificate import Problem
from exact.kernel.models import Point, outcome
from exact.kernel.quantifiers import MAX_INSTANCES
from exact.kernel.verdicts import (
    check_meets,
    check_refuted,
    check_undefined,
    hypotheses,
    obligations,
)
from exact.search.counterexamples import points as points
from exact.search.counterexamples.coins import Draw, Trials, clauses, free
from exact.search.counterexamples.expansion import Measure, Shape, Writer, parts
from exact.search.deadline import Deadline
from exact.search.evidence import whole_block
from exact.terms.binders import OUTCOME, for_every_outcome
from exact.terms.domain import unfold
from exact.terms.signature import BINDERS
from exact.terms.term import FALSE, ZERO, Term, apply, both, rank, rebuild, subterms

# Hoeffding's bound is loose: it takes five equal candidates to break a union with one toss each
# and a large alpha, and ten or more at the usual sizes.
_SHAPES = (
    [Shape(tied=True), Shape(2, 2), Shape(5, 1, tied=True), Shape(1, 5, tied=True)],
    [
        Shape(),
        Shape(2, 2),
        *(Shape(k, m, tied=True) for k, m in ((3, 1), (1, 3), (5, 1), (1, 5))),
        Shape(3, 3),
        *(Shape(k, m, 20, tied=True) for k, m in ((10, 1), (1, 10), (25, 1), (1, 25))),
    ],
    [
        *(Shape(k, m, n) for k, m, n in ((1, 1, 2), (2, 1, 2), (1, 1, 5), (1, 1, 20), (4, 4, 1))),
        *(Shape(k, m, tied=True) for k, m in ((2, 3), (7, 1), (1, 7), (10, 1), (1, 10))),
        *(Shape(k, m, n, True) for k, m, n in ((5, 1, 2), (1, 5, 2), (3, 1, 6), (30, 30, 1))),
    ],
)
_SMALL = [Shape(tied=True), Shape()]
_COUNTS, _CHECKS, _CELLS = (100, 600, 1500, 3000), 3, 2**20


def find_instance(problem: Problem, effort: int, deadline: Deadline) -> Point | None:
    """A point that meets all the assumptions."""
    block = whole_block(problem)
    if effort not in (found := _instances(block)):
        check = partial(check_meets, block, block.usable)
        shapes = _SHAPES[effort] if effort else _SMALL
        found[effort] = _search(block, (), FALSE, check, shapes, effort, deadline)
    return found[effort]


@lru_cache(maxsize=16)
def _instances(block: Problem) -> dict[int, Point | None]:
    return {}


def find_counterexample(problem: Problem, effort: int, deadline: Deadline) -> Point | None:
    """A point that meets the usable assumptions, at which the claim is defined and false."""
    check, claim = partial(check_refuted, problem), unfold(problem.claim)
    defined, shapes = obligations(problem.claim), _SHAPES[effort]
    return _search(problem, defined, claim, check, shapes, effort, deadline)


def find_undefined(problem: Problem, effort: int, deadline: Deadline) -> Point | None:
    """A point that meets all the assumptions, at which a term of the claim has no value."""
    problem = replace(problem, usable=tuple(range(len(problem.assumptions))))
    check = partial(check_undefined, problem)
    needs, shapes = obligations(problem.claim), _SHAPES[effort][:2] if effort else [Shape()]
    given = {fact for assumption in problem.assumptions for fact in hypotheses(assumption)}
    # A sum over finitely many values always converges.
    needs = [need for need in needs if need not in given and need.op != "summable"]
    for need in needs if effort or not needs else [both(*needs)]:
        found = _search(problem, (), need, check, shapes, effort, deadline)
        if found is not None:
            return found
    return None


@np.errstate(all="ignore")
def _search(
    problem: Problem,
    true: Sequence[Term],
    false: Term,
    check: Callable[[Point], object],
    shapes: Sequence[Shape],
    effort: int,
    deadline: Deadline,
) -> Point | None:
    """A point that passes `check`, where the usable assumptions and `true` hold, not `false`."""
    assumptions = [problem.assumptions[place] for place in problem.usable]
    facts = [*(fact for assumption in assumptions for fact in hypotheses(assumption)), *true]
    for shape in distinct(shapes, *assumptions, problem.claim):
        deadline.left()
        with suppress(ExactError):
            writer = Writer(problem, shape)
            given = parts("and", *(writer.statement(for_every_outcome(fact)) for fact in facts))
            earlier = len(writer.derived)
            aim = parts("and", writer.statement(for_every_outcome(false), False))
            measures = [m for m in [*writer.derived.values()][earlier:] if isinstance(m, Measure)]
            for point in _proposals(writer, given + aim, measures, effort, deadline):
                deadline.left()
                with suppress(ExactError):
                    check(point)
                    return point
    return None


def distinct(shapes: Sequence[Shape], *statements: Term) -> list[Shape]:
    """The shapes without the sizes that the statements cannot tell apart."""
    binds = {t.value for t in subterms(*statements) if t.op in BINDERS}
    unused = {"indices": "index" not in binds, "length": "int" not in binds}
    unused["tosses"] = "outcome" not in binds
    ones = {size: 1 for size, idle in unused.items() if idle}
    return list(dict.fromkeys(shape._replace(**ones) for shape in shapes))  # type: ignore[arg-type]


def _proposals(
    writer: Writer, goal: list[Term], measures: list[Measure], effort: int, deadline: Deadline
) -> Iterator[Point]:
    if FALSE in goal:
        return
    sizes = [abs(int(mean.n.value)) + 1 for mean in writer.means.values() if writer.derived]
    rows = prod(sizes) if prod(sizes) <= MAX_INSTANCES else max(sizes)
    most = _CELLS // (rows * len(writer.choices))
    draw = Draw(writer, goal, max(min(_COUNTS[effort + writer.shape.tied], most), 16))
    target = next((m for m in measures if len(set(m.events)) > 1), None)
    for wanted in (True, False)[: 1 + bool(target)] if draw.count else ():
        trials = Trials(writer, draw, goal, target, wanted)
        met = np.broadcast_to(trials.meets(goal), draw.count)
        if writer.about_an_outcome and (met & trials.is_lively).any():
            met = met & trials.is_lively
        for place in draw.plainest(met)[:_CHECKS]:
            if (values := draw.exact(place)) is not None:
                yield _point(trials, values, place, measures)
    if effort and len(plain := clauses(writer, goal)) == len(goal) and not writer.means:
        step = Problem(tuple(plain), tuple(range(len(plain))), apply("=", ZERO, ZERO))
        if (values := points.find_instance(step, effort, deadline)) is not None:
            values = dict.fromkeys(free(writer), ZERO) | dict(values)
            yield _point(Trials(writer, Draw(writer, (), 1)), values, 0, ())


def _point(trials: Trials, values: Point, place: int, measures: Sequence[Measure]) -> Point:
    """The model at `place`, whose free unknowns have these exact values."""
    writer, point = trials.writer, {}
    values = {**values, **writer.fixed}
    given = {key: values.get(x, x) for key, x in writer.unknowns.items() if x not in writer.means}
    random = {key: x for key, x in given.items() if OUTCOME in key.args}
    for heads in np.ndindex(trials.shape[:-1]) if random or writer.picked else ():
        choice = dict(writer.choices[trials.chosen[*heads, place]])
        for key, x in (random | {key: choice[of] for key, of in writer.picked.items()}).items():
            point[rebuild(key, [*key.args[:-1], outcome(heads)])] = x
    if writer.about_an_outcome:
        # Outside `P`, the claim is about every outcome, and the point names one where it fails.
        failing = [trials.happens(m)[..., place] for m in measures[-1:] if not m.weighted]
        heads = np.unravel_index(np.argmax(failing or 0), trials.shape[:-1])
        point[OUTCOME] = outcome([*map(int, heads)])
    if len(writer.indices) > 1:
        # An index belongs to the model only if the step or the point mentions it.
        seen = {*writer.named, *subterms(*given, *point.values())}
        point |= {rank(k): writer.term(rank(k)) for k in writer.indices if k not in seen}
    return {key: x for key, x in given.items() if key not in random} | point
