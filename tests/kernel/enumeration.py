"""Checks of statements in many small random worlds."""

from functools import partial
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis.strategies import integers
from kernel.worlds import World
from reference import Undefined

from exact.terms.term import subterms

_TRIES = 100


def in_worlds(assumptions, claims, count, check):
    """Call `check` in about `count` worlds that meet the assumptions. Fails if too few do."""
    if not any(t.op in ("var", "at") for t in subterms(*assumptions, *claims)):
        count = 1
    met = []

    @settings(max_examples=count, phases=[Phase.generate], report_multiple_bugs=False)
    @given(integers(0, 2**64))
    def attempt(seed):
        random = Random(seed)
        tries = (World.meeting(random, assumptions) for _ in range(_TRIES))
        if world := next(filter(None, tries), None):
            met.append(seed)
            check(world)

    attempt()
    if 2 * len(met) < count:
        pytest.fail(f"only {len(met)} worlds of {count} meet the assumptions")


def assert_steps(theorem, count):
    """Each step is defined where all the assumptions hold, and true where those it cites do."""
    everything = tuple(range(len(theorem.assumptions)))
    for usable in dict.fromkeys([everything, *(step.problem.usable for step in theorem.steps)]):
        assumed = [theorem.assumptions[place].statement for place in usable]
        claims = [
            s.problem.claim for s in theorem.steps if usable in (everything, s.problem.usable)
        ]
        check = partial(_assert_claims, claims, must_be_defined=usable == everything)
        in_worlds(assumed, claims, count if usable == everything else count // 2, check)


def _assert_claims(claims, world, must_be_defined):
    for claim in claims:
        try:
            assert world.holds(claim), f"{claim} fails at {world.values}"
        except Undefined:
            assert not must_be_defined, f"{claim} is undefined at {world.values}"
