"""The search for proofs of quantified steps. The kernel checks all that it finds."""

import re
from pathlib import Path

import pytest
from kernel.enumeration import assert_steps

from exact import audit_files, audit_text
from exact.audit.language import parse
from exact.kernel.certificate import Certificate
from exact.search.decide import find_evidence

AMPLE = 120


@pytest.fixture(scope="module")
def arguments():
    return audit_files(Path(__file__).with_name("arguments.proof"), timeout=AMPLE)


def test_true_arguments_are_proved(arguments):
    steps = [step for theorem in arguments for step in theorem.steps]
    assert [(step.step.line, step.verdict) for step in steps if step.verdict != "proved"] == []


def test_the_arguments_hold_in_small_worlds(arguments):
    """A world cannot list the outcomes of a hundred tosses, nor sum every series exactly."""
    for result in arguments:
        if result.name not in ("numbers", "three", "anytime", "series"):
            assert_steps(result.theorem, 4)


def verdict(lines, timeout=AMPLE):
    return audit_text(f"theorem t {lines}", timeout=timeout)["t"].steps[-1]


@pytest.mark.parametrize(
    "claim",
    [
        "sum(j >= 0: 2^-j) <= 1",
        "sum(j >= 1: 1/j^2) <= 1",
        "sum(j >= 1: 1/(j*(j + 1))) < 1",
        "sum(j >= 1: 6/(pi^2*j^2)) = 0.999",
        "sum(j >= 1: 1/j^2) ~ 1.6450",
    ],
)
def test_a_wrong_value_of_a_series_is_refuted(claim):
    assert verdict(f"show {claim}").verdict == "refuted"


def found(lines, seconds=AMPLE):
    """What two rounds of the search find, which is the same on any machine."""
    [theorem] = parse(f"theorem t {lines}", "t")
    return find_evidence(theorem.steps[-1].problem, seconds, rounds=2)


def is_proved(lines):
    return isinstance(found(lines).evidence, Certificate)


@pytest.mark.parametrize("term", ["1/j", "(-1)^j/j", "1", "2^j", "1/sqrt(j)", "1/j^2", "2^-j"])
def test_a_series_equals_itself_only_if_it_converges_absolutely(term):
    converges = term in ("1/j^2", "2^-j")
    assert is_proved(f"show sum(j >= 1: {term}) = sum(j >= 1: {term})") == converges


@pytest.mark.parametrize(
    ("assumption", "claim", "missing"),
    [
        ("forall k: f[k] > 0", "inf(k: f[k]) > 0", "forall k: f[k] > 1"),
        ("forall k: f[k] > 0", "exists j: forall k: f[j] <= f[k]", "forall k: f[k] = 1"),
        ("0 < 1", "inf(k: f[k]) <= inf(k: f[k])", "forall k: f[k] > 0"),
        ("forall k: 0 <= f[k] <= 1", "sum(k: f[k]) >= 0", "summable(k: f[k])"),
    ],
)
def test_what_fails_only_for_infinitely_many_indices_is_not_proved(assumption, claim, missing):
    assert not is_proved(f"let f : index -> real  assume {assumption}  show {claim}")
    assert is_proved(f"let f : index -> real  assume {assumption}, {missing}  show {claim}")


def test_a_search_says_why_it_stopped_and_what_is_open():
    motzkin = "x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2"
    lines = f"let x, y : real  let f : index -> real  show forall k: f[k]^2 >= 0 and {motzkin}"
    assert found(lines, seconds=0).stopped == "time"
    result = found(lines)
    assert result.stopped == "methods"
    assert str(result.open_goal).endswith(f": {motzkin}")


@pytest.mark.parametrize(
    "assumptions",
    [
        "forall k: w[k] > 1, sum(k: w[k]) <= 1",
        "forall k: w[k] > 0, exists k: w[k] < 0",
        "forall k: w[k] >= 1, inf(k: w[k]) < 1",
        "P(X > 0) > 1",
    ],
)
def test_contradictory_assumptions_are_vacuous(assumptions):
    lines = f"let w : index -> real  random X : real  assume {assumptions}  show 0 < 1"
    assert verdict(lines).verdict == "vacuous"


def test_a_step_may_not_use_an_assumption_that_it_leaves_out():
    lines = """let w : index -> real  assume forall k: w[k] > 0, summable(k: w[k])
      assume kraft: sum(k: w[k]) <= 1  show sum(k: w[k]/2) <= 1/2 by """
    assert verdict(lines + "kraft").verdict == "proved"
    assert verdict(lines + "sum_le_sum").verdict == "refuted"


def test_a_false_union_over_many_candidates_is_refuted_before_any_proof_is_tried():
    lines = """let R : int -> real
      sample X[1 <= k <= 20] : mean of 200 in [0, 1] with expectation R[k]
      show P(exists int 1 <= k <= 20: abs(X[k] - R[k]) > penalty(n=200, alpha=0.05)) <= 0.05"""
    assert verdict(lines).verdict == "refuted"


def test_a_selector_is_not_credited_for_the_domain_of_its_penalty():
    step = verdict("""let n : int  let w : index -> real  random jhat : index
      assume n >= 1, forall k: 0 < w[k] <= 1  define p[k] = penalty(n=n, alpha=0.1, weight=w[k])
      assume minimal: forall k: p[jhat] <= p[k]  show forall k: p[k] > 0""")
    assert step.verdict == "proved"
    assert len(step.step.problem.assumptions) - 1 not in step.rests_on


BEYOND_THE_SEARCH = {"agnostic_erm_unhalved"}


def test_steps_from_papers_get_their_verdicts():
    text = Path(__file__).with_name("papers.proof").read_text()
    blocks = re.split(r"(?m)^(?=theorem|counterexample)", text)[1:]
    chosen = [block for block in blocks if block.split()[1] not in BEYOND_THE_SEARCH]
    assert [x.name for x in audit_text("".join(chosen), timeout=AMPLE) if not x] == []
