"""Each mistake is named however it is worded, and nothing else is taken for one."""

import pytest
from search.counterexamples.faulty_arguments import FAULTY, OTHERS, block

from exact.audit.language import parse
from exact.search.counterexamples.mistakes import find_mistakes


def mistakes_of_last_step(setting, text):
    [theorem] = parse(block(setting, text), "t.proof")
    *earlier, last = theorem.steps
    return find_mistakes(last.problem, [step.problem.claim for step in earlier])


@pytest.mark.parametrize(("expected", "setting", "text"), FAULTY)
def test_a_mistake_is_named(expected, setting, text):
    assert mistakes_of_last_step(setting, text) == tuple(expected.split())


@pytest.mark.parametrize(("setting", "text"), OTHERS)
def test_nothing_else_is_taken_for_a_mistake(setting, text):
    assert mistakes_of_last_step(setting, text) == ()
