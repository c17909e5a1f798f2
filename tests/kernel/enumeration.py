"""Checks of statements in many small random worlds."""

from contextlib import suppress
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis.strategies import integers
from kernel.worlds import Unwieldy, World
from reference import Undefined

from exact.terms.term import subterms

_TRIES = 100
_USUAL_WORK, _MOST_WORK = 1000, 1_000_000
"""Evaluations for each world that is asked for, and more in all while too few have been found."""
_FEW = 5


def in_worlds(assumptions, claims, count, must_be_defined=True):
    """Assert the claims in up to `count` worlds that meet the assumptions. Fails if too few do.

    Dear statements get fewer worlds. The work is counted and not timed, so that a run repeats.
    """
    if not any(t.op in ("var", "at") for t in subterms(*assumptions, *claims)):
        count = 1
    met, enough, usual = [], min(-(-count // 4), _FEW), World.work + count * _USUAL_WORK

    @settings(max_examples=count, phases=[Phase.generate], report_multiple_bugs=False)
    @given(integers(0, 2**64))
    def attempt(seed):
        random = Random(seed)
        for _ in range(_TRIES):
            if seed not in met and World.work > usual + _MOST_WORK * (len(met) < enough):
                return
            met.append(seed)  # It stays if the check fails, so that Hypothesis can repeat that.
            with suppress(Unwieldy):
                world = World.meeting(random, assumptions)
                if world and all(_check(world, assumptions, x, must_be_defined) for x in claims):
                    return
            met.pop()

    attempt()
    if len(met) < enough:
        pytest.fail(f"only {len(met)} worlds of {count} meet the assumptions")


def _check(world, assumptions, claim, must_be_defined):
    """Assert the claim, unless a closer look shows that the world does not meet the assumptions."""
    if _truth(world, claim) in (True, *[None] * (not must_be_defined)):
        return True
    world.look_closer(claim)
    if not all(_truth(world, assumption) for assumption in assumptions):
        return False
    truth = _truth(world, claim)
    assert truth, f"{claim} {'is undefined' if truth is None else 'fails'} at {world.values}"
    return True


def _truth(world, statement):
    with suppress(Undefined):
        return world.holds(statement)
    return None


def assert_steps(theorem, count):
    """Each step is defined where all the assumptions hold, and true where those it cites do."""
    everything = tuple(range(len(theorem.assumptions)))
    for usable in dict.fromkeys([everything, *(step.problem.usable for step in theorem.steps)]):
        assumed = [theorem.assumptions[place].statement for place in usable]
        claims = [
            s.problem.claim for s in theorem.steps if usable in (everything, s.problem.usable)
        ]
        is_whole = usable == everything
        in_worlds(assumed, claims, count if is_whole else count // 2, must_be_defined=is_whole)
