"""Conventions with faults, intervals, extra terms, and causes that must not be invented."""

from math import exp, log, log1p, sqrt

import pytest
from oracle.implementations import cdf, kl_inverse, pen
from scipy import optimize, special

import exact
from exact.oracle.targets import Recorded

pytestmark = pytest.mark.usefixtures("in_process")

SMALL = {"n": (1, 40), "k": (0, 40), "alpha": (1e-3, 0.5)}


def limit(k, n, alpha):
    return 1.0 if k >= n else special.betainccinv(k + 1, n - k, alpha)


def interval(k, n, alpha):
    return 1 - limit(n - k, n, alpha / 2), limit(k, n, alpha / 2)


def passes(test, function):
    scope = {"implementation": function}
    exec(test, scope)  # noqa: S102
    try:
        next(x for name, x in scope.items() if name.startswith("test_"))()
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize(
    ("function", "verdict", "fault"),
    [
        (interval, "pass", None),
        (lambda k, n, alpha: interval(k, n, 2 * alpha), "unsafe", "one-side-for-two"),
        (lambda k, n, alpha: interval(k, n, alpha)[::-1], "unsafe", "wrong-tail"),
        (
            lambda k, n, alpha: (interval(k, n, alpha)[0], limit(k + 1, n, alpha / 2)),
            "conservative",
            "off-by-one",
        ),
        (lambda k, n, alpha: (k / n, *interval(k, n, alpha)), "error", None),
    ],
)
def test_an_interval(function, verdict, fault):
    report = exact.check("binomial_interval", function, ranges=SMALL)
    assert (report.verdict, report.cause and report.cause.fault) == (verdict, fault)
    assert passes(report.test, interval)


def test_no_tolerance_excuses_ends_in_the_wrong_order():
    record = Recorded({"k": [5], "n": [10], "alpha": [0.05], "lower": [0.6], "upper": [0.4]})
    report = exact.check("binomial_interval", record, atol=1)
    assert (report.verdict, "above the upper" in str(report)) == ("unsafe", True)


def test_a_convention_and_a_fault_under_it():
    def short(k, n, alpha):
        return limit(k - 1, n, alpha / 2) if k else 0.0

    report = exact.check("binomial_upper", short, ranges=SMALL)
    assert (report.verdict, report.cause.fault) == ("unsafe", "alpha-halved+off-by-one")
    assert report.convention == {"alpha": "alpha/2"}


@pytest.mark.parametrize("extra", [0, 1, -1e-3])
def test_the_pasted_test_follows_the_convention_that_is_named(extra):
    def function(n, alpha):
        return pen(n, alpha, sides=1) + extra / n**2

    report = exact.check("penalty", lambda n, alpha: function(n, alpha))
    assert report.convention == {"sides": "1"}
    assert not exact.check("penalty", function, allow_conservative=True)
    assert passes(report.test, lambda n, alpha: pen(n, alpha, sides=1))
    assert passes(report.test, function) == (not extra)


def test_a_baseline_does_not_accept_a_new_convention(tmp_path):
    def with_sides(sides):
        return lambda n, alpha: pen(n, alpha, sides=sides) / (n != 5)

    exact.check("penalty", with_sides(2)).save_baseline(tmp_path / "old")
    assert exact.check("penalty", with_sides(2), baseline=tmp_path / "old")
    assert not exact.check("penalty", with_sides(1), baseline=tmp_path / "old")


def test_a_cancellation_is_not_taken_for_the_tolerance_of_a_solver():
    def solved(k, n, alpha):
        tail = lambda p: cdf(k, n, p) - (1 - (1 - alpha))  # noqa: E731
        return 1.0 if k == n else optimize.brentq(tail, 0, 1, xtol=1e-12)

    cause = exact.check("binomial_upper", solved).cause
    assert cause.fault == "cancellation+solver-tolerance"
    assert float(cause.text.rpartition(" ")[2]) <= 1e-12


def test_a_fault_at_one_end_of_a_range_is_no_tolerance():
    def bound(risk, level):
        return kl_inverse(1.0, 60)(risk, level) - 4e-5 * risk * (level < 1e-7)

    assert exact.check("kl_upper", bound).cause is None


def test_an_input_that_comes_back():
    report = exact.check("kl_lower", lambda risk, level: max(risk - 4e-7 * (level % 1), 0))
    assert (report.verdict, report.cause.fault.partition("+")[0]) == ("unsafe", "input-returned")


@pytest.mark.parametrize(
    ("text", "function", "diagnosis"),
    [
        (
            "sqrt(log(t)/n)",
            lambda t, n: sqrt(log(t) / n) + 7 * log(t) / (3 * n),
            "term: 7*log(t)/(3*n)",
        ),
        ("sqrt(log(t)/n)", lambda t, n: sqrt(log(t * n * n) / n), "t is multiplied by n^2"),
        ("p + sqrt(p/n)", lambda p, n: p + sqrt(p * (1 - p) / n), "is multiplied by 1 - p"),
        ("exp(-n*p^2)", lambda n, p: exp(-3 * n * p * p), "is multiplied by 3"),
    ],
)
def test_an_extra_term_or_factor(text, function, diagnosis):
    assert diagnosis in exact.check(text, function).diagnosis


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("abs(k/n - p)", lambda k, n, p: abs(k / n - p)),
        ("(k/n - p)^2", lambda k, n, p: (k / n - p) ** 2),
        ("sqrt(abs(p - 0.1))", lambda p: sqrt(abs(p - 0.1))),
        ("log(1 - p) - log(1 - q)", lambda p, q: log1p(-p) - log(1 - q)),
    ],
)
def test_a_formula_as_it_is_written_passes(text, function):
    assert exact.check(text, function)


def test_a_last_bit_is_rounding_and_no_guard():
    report = exact.check("-log(1 - p)", lambda p: -log1p(-p) * (1 + 2**-52), ulps=0)
    assert report.cause.fault == "rounding"


def test_a_name_under_abs_takes_both_signs():
    assert exact.check("abs(x)", lambda x: x).verdict == "unsafe"
    assert exact.check("sqrt(b^2/n)", lambda b, n: b / sqrt(n))


def test_small_lower_limits_count():
    def floored(risk, level):
        return max(kl_inverse(0.0, 80)(risk, level), min(risk, 9e-7))

    assert exact.check("kl_lower", floored).verdict == "unsafe"
