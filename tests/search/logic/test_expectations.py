"""Steps about expectations, without the theorems of the library and with them."""

from pathlib import Path

import numpy as np
import pytest

from exact import audit_files
from exact.audit.language import parse
from exact.kernel.verdicts import check_proved
from exact.search.deadline import Deadline
from exact.search.prover import Prover

NAMES = """
  let a, b, c, m, s, t : real
  let n : int
  let H : set
  random X, Y : real
  random Z : int -> real
  random J : index
  let R : index -> real
"""
EACH = "forall int 1 <= i <= n:"

TRUE = [
    ("integrable(X), integrable(Y)", "E(a*X - Y/2 + c) = a*E(X) - E(Y)/2 + c"),
    ("integrable(X^2)", "Var(X) = E(X^2) - E(X)^2"),
    ("integrable(X^2)", "Var(a*X + b) = a^2*Var(X)"),
    ("integrable(X)", "abs(E(X)) <= E(abs(X))"),
    ("integrable(X)", "E(max(X, c)) >= max(E(X), c)"),
    ("X >= 0, E(X) <= m, t > 0", "P(X > t) <= m/t"),
    ("E(X^4) = m, t > 0", "P(abs(X) >= t) <= m/t^4"),
    ("0 <= X <= 1, E(X) = m", "E(X^2) <= m"),
    ("0 <= X <= 1, P(X > t) <= c, t >= 0", "E(X) <= t + c"),
    ("-1 <= X <= 1", "exp(E(X)) <= E(exp(X))"),
    ("1 <= X <= 2", "E(1/X) >= 1/E(X)"),
    ("1 <= X <= 2", "E(log(X)) <= log(E(X))"),
    ("independent(X, Y), integrable(X), integrable(Y)", "E(Y*X) = E(X)*E(Y)"),
    ("independent(X, Y), integrable(X^2), integrable(Y^2)", "Var(X + Y) = Var(X) + Var(Y)"),
    (f"n >= 1, {EACH} E(Z[i]) = m", "E(sum(1 <= i <= n: Z[i])/n) = m"),
    ("independent(1 <= i <= n: Z[i])", "independent(1 <= i <= n: exp(s*Z[i]))"),
    ("finite(H), J in H", "integrable(R[J])"),
    ("0 < P(Y > 0) < 1, 0 <= X <= 1", "E(X given Y > 0)*P(Y > 0) <= E(X)"),
]
FALSE = [
    ("integrable(X), integrable(Y)", "integrable(X*Y)"),
    ("integrable(X^2), integrable(Y^2)", "E(X*Y) = E(X)*E(Y)"),
    ("E(X) = m, t > 0", "P(X >= t) <= m/t"),
    ("1 <= X <= 2", "E(1/X) <= 1/E(X)"),
    ("independent(X, Y)", "independent(1 <= i <= 2: X + i*Y)"),
]


@np.errstate(all="ignore")
def certificate(assumptions, claim, rounds):
    [theorem] = parse(f"theorem t {NAMES} assume {assumptions} show {claim}", "t.proof")
    prover = Prover(problem := theorem.steps[0].problem, Deadline(600), ())
    for depth in range(1, rounds + 1):
        if prover.is_defined(depth, 400) and (found := prover.certificate(depth, 400)):
            return problem, found
    return None


@pytest.mark.parametrize(("assumptions", "claim"), TRUE)
def test_a_true_step_gets_a_certificate(assumptions, claim):
    check_proved(*certificate(assumptions, claim, 3))


@pytest.mark.parametrize(("assumptions", "claim"), FALSE)
def test_a_false_step_gets_none(assumptions, claim):
    assert certificate(assumptions, claim, 1) is None


def test_the_library_is_applied_with_parameters_that_are_worked_out():
    result = audit_files([Path(__file__).with_name("tails.proof")], timeout=120)
    assert [theorem.name for theorem in result if not theorem] == []
