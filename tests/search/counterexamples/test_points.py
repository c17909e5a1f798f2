"""The search for witnesses. Each one that is found is checked again by mpmath."""

import pytest
import reference

from exact.audit.language import parse
from exact.kernel.quantifiers import indices_of
from exact.search.counterexamples.points import (
    EFFORTS,
    find_counterexample,
    find_instance,
    find_undefined,
)
from exact.search.deadline import Deadline, OutOfTime
from exact.search.instances import instances
from exact.terms.term import unknowns

KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
EVENT = "forall k: abs(R[k] - S[k]) <= P[k], forall k: S[h] + P[h] <= S[k] + P[k]"
RADIUS = "sqrt(log(2/(p*P[k]))/(2*n))"

FALSE = {
    "closed": ("", "exp(pi*sqrt(163)) >= 262537412640768744"),
    "rounded": ("100 <= n <= 101", "sqrt(log(40)/(2*n)) ~ 0.136"),
    "past_1e47": ("n >= 1", "n^1.01 <= 3*n + 10*sqrt(n)"),
    "past_floats": ("n >= 3", "log(log(n)) <= 7"),
    "tower": ("n >= 1, 0 < p < 1", "log(1/p)/n <= 1000*sqrt(log(1/p)/n)"),
    "underflow": ("n >= 1e6", "exp(-n) <= exp(-2*n) + 2^(-2*n)"),
    "by_1e-20_at_zero": ("", "(exp(x) + exp(-x))/2 <= exp(x^2/(2 + 1e-20))"),
    "by_1e-20_inside": ("x > 0", "exp(x) - log(x) >= 2.33036612476168058323"),
    "pinsker_constant": ("0 < p < 1, 0 < q < 1", f"{KL} >= 2.0001*(p - q)^2"),
    "window": ("x >= 0", "x^4 - 14.6*x^3 + 53.28999*x^2 >= 0"),
    "bump": ("0 <= x <= 100", "exp(-1e8*(x - 37.123)^2) + x/1000 <= 1"),
    "touch_at_a_fraction": ("0 <= x <= 1", "x*(1 - x)^2 < 4/27"),
    "touch_at_a_root": ("x > 0", "x^2 + 10/x > 3*25^(1/3)"),
    "touch_at_an_exponential": ("0 < p < 1", "-(1 - p)*log(1 - p) < exp(-1)"),
    "touch_with_parameters": ("n >= 5, m >= 3, x > 0", "log(m)/x + x*n/8 > sqrt(n*log(m)/2)"),
    "irrational_solution": ("x^2 = x + 1", "x > 0"),
    "two_equations": ("x + y + z = 1, x^2 + y^2 + z^2 = 1, x > 0.1, y > 0.1", "z >= -0.333"),
    "pell": ("n >= 4, m >= 1, n^2 = 2*m^2 + 1", "n <= m + 5"),
    "one_integer": ("n >= 1", "abs(n/log(n + 1) - 1e7) >= 0.04"),
    "remainder": ("m >= 1e6, n >= 10*m", "n - m*floor(n/m) <= m - 2"),
    "at_a_jump": ("0 < x < 0.01", "ceil(log(20)/(2*x^2)) > log(20)/(2*x^2)"),
    "thin_lens": ("x^2 + y^2 <= 1, (x - 1.4142)^2 + (y - 1.4142)^2 <= 1", "x <= 0.709"),
    "linear_tie": (f"{EVENT}, forall k: P[k] >= 1/7", "R[h] < min(R[i] + 2*P[i], R[j] + 2*P[j])"),
    "linear_slim": (
        "0 < p < 0.9, forall k: 0 <= S[k] <= 1, forall k: abs(R[k] - S[k]) <= p*R[k] + P[k], "
        "forall k: R[k] >= 0, forall k: P[k] >= 0, forall k: S[h] + P[h] <= S[k] + P[k]",
        "R[h] <= (1 + p)/(1 - p)*min(R[i], R[j]) + 19.99*max(P[i], P[j])",
    ),
    "linear_with_irrational_radii": (
        f"n >= 1, 0 < p < 1, forall k: 0 < P[k] <= 1, forall k: abs(R[k] - S[k]) <= {RADIUS}, "
        f"forall k: S[h] + {RADIUS.replace('[k]', '[h]')} <= S[k] + {RADIUS}",
        f"R[h] <= R[j] + 1.999*{RADIUS.replace('[k]', '[j]')}",
    ),
}
UNDEFINED = {
    "closed": ("", "log(1 - 1) <= 0"),
    "whole_real_exponent": ("-1 <= x <= 1, n >= 1, y = 2*n", "x^y <= 1"),
    "zero_to_a_negative": ("0 <= x <= 1, n >= -1", "x^n >= 0"),
    "empty_block": ("n >= 100, 2 <= m <= n + 1", "1/floor(n/m) <= 2"),
    "irrational_pole": ("x > 1", "1/(log(x) - 3)^2 > 0"),
    "double_root": ("0 < x < 1", "1/(27*x*(1 - x)^2 - 4)^2 > 0"),
    "window": ("x > 0", "sqrt(x - 2.718282*log(x)) >= 0"),
    "past_1e34": ("n >= 1", "sqrt(80 - log(n)) <= 9"),
    "quantity": ("n >= 1, 0 < p < 1", "penalty(n/2, p) >= 0"),
    "linear_tie": (f"{EVENT}, forall k: P[k] > 0.3", "1/(R[j] + 2*P[j] - R[h]) >= 0"),
}


def step(assumed, shown):
    lines = ["theorem t", "let x, y, z, p, q : real", "let n, m : int", "let h, i, j : index"]
    lines += ["let R, S, P : index -> real", assumed and f"assume {assumed}", f"show {shown}"]
    [theorem] = parse("\n".join(lines), "test")
    return theorem.chains[0][0].problem


def search(find, problem):
    points = (find(problem, effort, Deadline(60)) for effort in EFFORTS)
    return next((point for point in points if point is not None), None)


def meeting(problem, point):
    """The point in mpmath, once it is seen to be complete and to meet the assumptions."""
    assumed = instances(problem.assumptions, indices_of(*problem.assumptions, problem.claim))
    assert list(point) == unknowns(*assumed, problem.claim)
    values = {name: reference.evaluate(value) for name, value in point.items()}
    assert all(reference.mp.isint(x) for name, x in values.items() if name.sort == "int")
    assert all(reference.holds(statement, values) for statement in assumed)
    return values


@pytest.mark.parametrize("name", FALSE)
def test_a_false_step_is_refuted(name):
    problem = step(*FALSE[name])
    meeting(problem, search(find_instance, problem))
    values = meeting(problem, search(find_counterexample, problem))
    assert not reference.holds(problem.claim, values)


@pytest.mark.parametrize("name", UNDEFINED)
def test_an_undefined_step_is_found(name):
    problem = step(*UNDEFINED[name])
    values = meeting(problem, search(find_undefined, problem))
    with pytest.raises(reference.Undefined):
        reference.holds(problem.claim, values)


@pytest.mark.parametrize(
    ("assumed", "shown"),
    [("0 < p <= 1", "-p*log(p) <= exp(-1)"), (EVENT, "R[h] <= R[j] + 2*P[j]"), ("", "pi > 3")],
)
def test_a_true_step_has_no_witness(assumed, shown):
    problem = step(assumed, shown)
    assert search(find_counterexample, problem) is None
    assert search(find_undefined, problem) is None


def test_clashing_assumptions_have_no_instance():
    assert search(find_instance, step("0 < n, n < 1", "n = 0")) is None


def test_only_cited_assumptions_bind_a_counterexample():
    problem = step("a: x <= 0\nassume b: y <= x", "y <= 0 by b")
    x, y = map(reference.evaluate, search(find_counterexample, problem).values())
    assert 0 < y <= x


@pytest.mark.parametrize(
    ("assumed", "shown", "simplest"),
    [("x >= 0", "x <= 2*log(1 + x)", "3"), ("n >= 2", "2^n >= n^2", "3"), ("", "x < x^2", "0")],
)
def test_a_witness_is_simple(assumed, shown, simplest):
    assert [str(x) for x in search(find_counterexample, step(assumed, shown)).values()] == [
        simplest
    ]


def test_results_repeat():
    problem = step(*FALSE["thin_lens"])
    assert search(find_counterexample, problem) == search(find_counterexample, problem)


class Checks(Deadline):
    """Runs out after a number of looks at the clock."""

    def __init__(self, looks):
        self.looks = looks

    def left(self):
        self.looks -= 1
        if self.looks < 0:
            raise OutOfTime
        return 1.0


def test_running_out_of_time_never_loses_a_witness():
    problem = step("0 < p < 1, 0 < q < 1", f"{KL} <= 3*(p - q)^2")
    with pytest.raises(OutOfTime):
        find_counterexample(problem, 0, Checks(0))
    # Two looks come before the first point is checked, and all others are while shrinking.
    for looks in range(2, 8):
        values = meeting(problem, find_counterexample(problem, 0, Checks(looks)))
        assert not reference.holds(problem.claim, values)
