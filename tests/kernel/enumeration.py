"""Checks of statements in many small random worlds."""

from random import Random

import pytest
from kernel.worlds import World
from reference import Undefined

from exact.terms.term import subterms


def worlds(assumptions, claims, count):
    """`count` seeded worlds that meet the assumptions, or one if there is nothing to draw."""
    varies = any(t.op in ("var", "at") for t in subterms(*assumptions, *claims))
    found, random = 0, Random(0)
    for _ in range(40 * count):
        if world := World.meeting(random, assumptions):
            yield world
            if (found := found + 1) == (count if varies else 1):
                return
    pytest.fail(f"only {found} worlds meet the assumptions")


def assert_steps(theorem, count):
    """Each step is defined where all the assumptions hold, and true where those it cites do."""
    everything = tuple(range(len(theorem.assumptions)))
    for usable in dict.fromkeys([everything, *(step.problem.usable for step in theorem.steps)]):
        given = [theorem.assumptions[place].statement for place in usable]
        claims = [
            s.problem.claim for s in theorem.steps if usable in (everything, s.problem.usable)
        ]
        for world in worlds(given, claims, count if usable == everything else count // 2):
            for claim in claims:
                try:
                    assert world.holds(claim), f"{claim} fails at {world.values}"
                except Undefined:
                    assert usable != everything, f"{claim} is undefined at {world.values}"
