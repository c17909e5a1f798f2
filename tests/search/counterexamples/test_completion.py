"""Points that need proofs, since a statement is about infinitely many values at them."""

import pytest

from exact.audit.language import parse
from exact.kernel.certificate import Problem
from exact.kernel.point_verdicts import check_meets, check_refuted
from exact.search.counterexamples.finite_models import find_counterexample, find_instance
from exact.search.deadline import Deadline
from exact.search.prover import Prover

AMPLE = 120
SUB_GAUSSIAN = "let v : real  random X : real  assume forall real s: E(exp(s*X)) <= exp(v*s^2/2)"


def problem(text):
    return parse(f"theorem t {text}", "t.proof")[0].steps[0].problem


def prove(statement):
    prover = Prover(Problem((), (), statement), Deadline(AMPLE), ())
    return prover.certificate(4, 1000) if prover.is_defined(4, 1000) else None


def first(find, step, prover=prove):
    points = (find(step, effort, Deadline(AMPLE), prover) for effort in range(2))
    return next((point for point in points if point is not None), None)


@pytest.mark.parametrize(
    "text",
    [
        "let a : real  assume a > 0  show inf(real 0 < x < 1: a/x + x) <= 2*sqrt(a)",
        "let n : int  assume n >= 1  show inf(int m >= 1: n/m + m) = 2*sqrt(n)",
        "let t : real  show sup(real s >= 0: s*t - s^2/2) = t^2/2",
        "let f, g : real -> real  assume forall real 0 <= x <= 1: abs(f(x)) + abs(g(x)) <= 2"
        " show sup(real 0 <= x <= 1: f(x)*g(x))"
        " <= sup(real 0 <= x <= 1: f(x))*sup(real 0 <= x <= 1: g(x))",
        "let r : real  assume 1/2 <= r < 1  show sum(j >= 1: r^j/j) <= r",
        f"{SUB_GAUSSIAN}, v > 0  show E(abs(X)) <= sqrt(v)/2",
    ],
    ids=range(6),
)
def test_a_false_step_is_refuted_with_proofs(text):
    point = first(find_counterexample, step := problem(text))
    assert point.proofs
    check_refuted(step, point)


def test_a_family_takes_the_shape_of_its_bound():
    step = problem("let a : int -> real  assume forall int j >= 1: 0 < a[j] <= j^-3  show a[1] > 0")
    check_meets(step, step.usable, first(find_instance, step))


def test_the_prover_is_not_asked_about_a_true_step():
    asked = []
    step = problem("let v, t : real  assume v > 0  show sup(real s: s*t - v*s^2/2) = t^2/(2*v)")
    assert first(find_counterexample, step, asked.append) is None
    assert asked == []
