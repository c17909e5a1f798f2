"""Verdicts, diagnoses and options of `exact.check`."""

import math
import os
from fractions import Fraction
from functools import partial
from pathlib import Path

import mpmath
import numpy as np
import pytest
from oracle.implementations import FAULTY, RIGHT, bentkus, cdf, lower, pen, snapped
from scipy import special

import exact
from exact.base.errors import InputError
from exact.oracle.cases.quantity_subject import QuantitySubject
from exact.oracle.cases.subject import Subject
from exact.oracle.check import shrinking
from exact.oracle.targets import Recorded
from exact.testing import assert_matches

pytestmark = pytest.mark.usefixtures("in_process")

MADE = {}


def two(n, alpha):
    return pen(n, alpha)


def one_sided(n, alpha):
    return pen(n, alpha, sides=1)


def true_penalty(n, alpha):
    with mpmath.workdps(50):
        return float(mpmath.sqrt(mpmath.log(2 / mpmath.mpf(alpha)) / (2 * n)))


@pytest.fixture
def cases_made_once(monkeypatch):
    """Many implementations have the same subject, and making its cases is a third of a check."""

    def once(make):
        def made(subject):
            key = make, subject.name, *subject.varied.items(), repr(subject.settings)
            if key not in MADE:
                MADE[key] = make(subject)
            return list(MADE[key])

        return made

    monkeypatch.setattr(Subject, "cases", once(Subject.cases))
    monkeypatch.setattr(shrinking, "proposals", once(shrinking.proposals))


@pytest.mark.usefixtures("cases_made_once")
@pytest.mark.parametrize("name", RIGHT)
def test_no_false_alarm(name):
    report = exact.check(*RIGHT[name])
    assert (report.verdict, report.diagnosis, report.counterexample) == ("pass", None, None)
    assert report
    assert len(report.findings) > 500


@pytest.mark.usefixtures("cases_made_once")
@pytest.mark.parametrize(
    ("quantity", "verdict", "fault", "function"), FAULTY, ids=[f"{x[0]} {x[2]}" for x in FAULTY]
)
def test_fault_is_caught_and_named(quantity, verdict, fault, function):
    report = exact.check(quantity, function)
    assert (report.verdict, report.cause and report.cause.fault) == (verdict, fault)
    assert not report
    if verdict == "other convention":
        assert exact.check(quantity, function, convention=report.convention)


def test_shrinking_finds_a_threshold_that_no_tier_has():
    report = exact.check("penalty", lambda n, alpha: two(n, alpha) * (0.5 if n > 31415 else 1))
    found = report.counterexample
    assert (found.inputs, found.side) == ({"n": 31416, "alpha": 0.05}, "below")
    assert found.error == pytest.approx(-0.5)
    assert report.notes == ("Every fault that was found has n >= 31416.",)
    assert found.expected == true_penalty(31416, 0.05)


def test_no_diagnosis_unless_it_explains_every_output():
    report = exact.check("penalty", lambda n, alpha: pen(n / 2, alpha) + (n == 77))
    assert (report.verdict, report.diagnosis) == ("conservative", None)
    assert report.mostly.fault == "n-for-2n"
    assert "for most outputs: n for 2n" in str(report)


def test_a_fault_under_a_convention_is_judged_by_that_convention():
    def interval(count, nobs, alpha):
        return lower(count, nobs, alpha / 2) * (2 if (count, nobs) == (1000, 10**9) else 1), None

    report = exact.check("binomial_lower", interval, names={"count": "k", "nobs": "n"}, pick=0)
    assert (report.verdict, report.convention) == ("unsafe", {"alpha": "alpha/2"})
    assert report.counterexample.expected == pytest.approx(9.389730465895609e-7, rel=1e-12)


def test_a_confidence_level_is_a_convention_only_under_its_own_name():
    report = exact.check("penalty", lambda n, level: pen(n, 1 - level), names={"level": "alpha"})
    assert (report.verdict, report.convention) == ("other convention", {"alpha": "1-alpha"})


def test_a_convention_does_not_hide_a_crash():
    report = exact.check("penalty", lambda n, alpha: one_sided(n, alpha) / (n != 5))
    assert (report.verdict, report.counterexample.inputs["n"]) == ("error", 5)


def test_inputs_are_the_same_on_every_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (exact.check("penalty", pen).findings for _ in range(2))
    assert first == second
    assert {"examples", "endpoints", "sample", "sweeps", "search"} < {f.tier for f in first}
    assert not os.listdir()


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("n", 1, 10**9), ("size", 1, 2**40), ("weight", 2**-60, 1), ("loss_range", 1e-3, 1e3)],
)
def test_the_ordinary_region_is_covered_to_its_ends(name, low, high):
    seen = [f.inputs[name] for f in exact.check("penalty", pen).findings if f.ordinary]
    assert (min(seen), max(seen)) == (low, high)
    assert {type(x) for x in seen} == {int if name in ("n", "size") else float}


def test_counts_that_break_in_floats_are_tried():
    report = exact.check("hoeffding_bentkus", bentkus(lambda risk, n: math.ceil(n * risk)))
    (found,) = [f for f in report.faults if f.inputs == {"risk": 0.07, "n": 100, "p": 0.2}]
    assert found.expected == pytest.approx(math.e * cdf(7, 100, 0.2))
    assert exact.check("hoeffding_bentkus", bentkus(lambda r, n: math.ceil(Fraction(repr(r)) * n)))


@pytest.mark.parametrize("end", [0, 1])
def test_both_ends_of_the_true_risk_are_tried(end):
    def broken(risk, n, p):
        return 0.5 if p == end else bentkus(snapped)(risk, n, p)

    report = exact.check("hoeffding_bentkus", broken, extremes=True)
    assert {found.inputs["p"] for found in report.faults} & {0, 1} == {end}


def test_ranges_narrow_and_pin():
    broken = lambda n, alpha: two(n, alpha) * (n <= 500)  # noqa: E731
    report = exact.check("penalty", broken, ranges={"n": "10..500", "alpha": 0.3})
    assert report
    assert {f.inputs["alpha"] for f in report.findings} == {0.3}
    assert min(f.inputs["n"] for f in report.findings) == 10
    assert exact.check("penalty", one_sided, ranges={"sides": 1})
    assert exact.check("penalty", lambda n: pen(n, 0.1), ranges={"alpha": "0.1"})
    assert not exact.check(
        "penalty", lambda n, alpha: two(n % 2**32, alpha), ranges={"n": (1, 1e12)}
    )
    assert exact.check("hoeffding_bentkus", bentkus(snapped), ranges={"n": 100, "p": (0.1, 0.2)})


def test_tolerances():
    off = lambda n, alpha: true_penalty(n, alpha) + 1e-7  # noqa: E731
    assert not exact.check("penalty", off)
    assert exact.check("penalty", off, atol=2e-7)
    assert exact.check("penalty", off, rtol=0.01)
    allowed = exact.check("penalty", off, allow_conservative=True)
    assert (bool(allowed), allowed.verdict) == (True, "conservative")
    assert not exact.check("penalty", one_sided, allow_conservative=True)
    assert exact.check("penalty", true_penalty, ulps=0)
    assert exact.check("penalty", two, ulps=0).cause.fault == "rounding"
    assert exact.check("penalty", two, ulps=2)


def test_extremes_fail_only_on_request():
    report = exact.check("penalty", two)
    assert report
    assert 5e-324 in {f.inputs["alpha"] for f in report.apart}
    assert exact.check("penalty", two, extremes=True).verdict == "error"


@pytest.mark.parametrize(
    ("function", "diagnosis"),
    [
        (two, "the rounding errors of the formula in float64"),
        (lambda n, alpha: two(n, alpha) * (1 + 1e-11), "a constant factor: 1.00000000001 times"),
        (lambda n, alpha: two(n, alpha) * (1 + 1e-14), "the rounding errors"),
        (lambda n, alpha, loss_range: math.sqrt((loss_range * two(n, alpha)) ** 2), "underflow"),
    ],
)
def test_the_strictest_check_blames_no_idle_cause(function, diagnosis):
    assert exact.check("penalty", function, ulps=0, extremes=True).diagnosis.startswith(diagnosis)


def reversed_under_a_guard(true_risk, n, alpha, weight):
    return true_risk + 2 * math.sqrt(max(0, math.log(2 * weight / alpha)) / (2 * n))


def swapped_divergence(risk, n, p):
    low = min(risk, p)
    kl = special.rel_entr(p, low) + special.rel_entr(1 - p, 1 - low)
    return min(math.exp(-n * kl), math.e * cdf(math.ceil(n * Fraction(risk)), n, p))


def one_count_short(risk, n, p):
    low, k = min(risk, p), math.ceil(n * Fraction(risk)) - 1
    kl = special.rel_entr(low, p) + special.rel_entr(1 - low, 1 - p)
    return min(math.exp(-n * kl), math.e * cdf(k, n, p)) if k >= 0 else 0.0


@pytest.mark.parametrize(
    ("quantity", "function", "fault"),
    [
        ("oracle_bound", reversed_under_a_guard, "weight-reversed"),
        ("hoeffding_bentkus", swapped_divergence, "arguments-swapped"),
        ("hoeffding_bentkus", one_count_short, "off-by-one"),
        ("sample_size", lambda t, alpha: math.ceil(math.log(2 / alpha) / t**2), "factor-missing"),
    ],
)
def test_a_mistake_inside_a_larger_formula_is_named(quantity, function, fault):
    assert exact.check(quantity, function).cause.fault == fault


def test_a_range_outside_the_domain_is_given_up_early(monkeypatch):
    asked, admits = [], QuantitySubject.admits
    monkeypatch.setattr(QuantitySubject, "admits", lambda *given: asked.append(1) or admits(*given))
    with pytest.raises(InputError, match=r"needs alpha < 1.*in Python, ranges="):
        exact.check("penalty", two, ranges={"alpha": (2, 3)})
    assert len(asked) < 2_000


def test_vectorised_function():
    def penalties(n, alpha):
        return np.sqrt(np.log(2 / alpha.astype(float)) / 2 / n.astype(float))

    assert exact.check("penalty", penalties, vectorised=True)


def test_a_formula_may_have_integers_a_domain_and_a_safe_side():
    bound = exact.formula("sqrt(log(m)/n)", domain="m >= 2")

    def loose(m, n):
        return math.sqrt(math.log(m + 1) / len(range(n))) + 0 * len(range(m))

    report = exact.check(bound, loose, integers=["m"], safe_side="up")
    assert (report.verdict, report.diagnosis) == ("conservative", "off by one: m + 1 for m")
    assert report.counterexample.inputs == {"m": 2, "n": 1}


def test_a_formula_with_negative_values_and_a_cap():
    assert exact.check("x^3 - abs(x)", lambda x: x * x * x - abs(x), ranges={"x": "-5..5"})
    capped = "min(1, hoeffding_tail(n=n, t=t))"
    assert exact.check(capped, lambda n, t: min(1, 2 * math.exp(-2 * n * t * t)))


def test_baseline_accepts_old_faults_only(tmp_path):
    def old(n, alpha):
        return math.nan if n == 9 else two(n, alpha) * (0.9 if n == 7 else 1)

    path = tmp_path / "accepted.json"
    exact.check("penalty", old).save_baseline(path)
    assert exact.check("penalty", old, baseline=path)
    assert exact.check("penalty", two, baseline=path)
    for n in (7, 8):
        worse = lambda m, alpha, at: old(m, alpha) * (0.9 if m == at else 1)  # noqa: E731
        report = exact.check("penalty", worse, baseline=path, names={"m": "n"}, fixed={"at": n})
        assert not report
        assert {f.inputs["n"] for f in report.faults} == {n}
    with pytest.raises(InputError, match="is for penalty"):
        exact.check("hoeffding_tail", lambda n, t: 0, baseline=path)
    path.write_text("[]")
    with pytest.raises(InputError, match="not a baseline"):
        exact.check("penalty", two, baseline=path)


def test_a_baseline_written_by_release_0_2_0_accepts_its_own_faults_and_no_others():
    def faulty(n, alpha, short_at):
        right = math.sqrt(math.log(2 / alpha) / (2 * n))
        return math.nan if n == 9 else right * (0.9 if n in short_at else 1)

    def checked(*short_at):
        path = Path(__file__).with_name("baseline_version1.json")
        return exact.check("penalty", partial(faulty, short_at=short_at), baseline=path)

    assert checked(7)
    assert {fault.inputs["n"] for fault in checked(7, 8).faults} == {8}


def test_a_record_is_judged_row_by_row():
    ns = [1, 10, 100, 100]
    outputs = [two(n, 0.1) for n in ns[:3]] + [0.01]
    report = exact.check("penalty", Recorded({"n": ns, "alpha": [0.1] * 4, "output": outputs}))
    assert [f.kind for f in report.findings] == ["pass"] * 3 + ["unsafe"]


def test_the_assertion_fails_with_the_report():
    assert assert_matches(exact.penalty, two).verdict == "pass"
    with pytest.raises(AssertionError, match=r"(?s)other convention.*sides=1.*def test_penalty"):
        assert_matches(exact.penalty, one_sided)


@pytest.mark.parametrize(
    ("quantity", "options", "message"),
    [
        ("penalti", {}, "did you mean penalty"),
        ("1 + 1", {}, "no parameter"),
        ("penalty", {"ranges": {"alfa": 0.1}}, "did you mean alpha"),
        ("penalty", {"ranges": {"n": "5..2"}}, "empty"),
        ("penalty", {"ranges": {"n": "1.5"}}, "whole number"),
        ("penalty", {"ranges": {"n": "1..2..3"}}, "LOW..HIGH"),
        ("penalty", {"ranges": {"alpha": "2..3"}}, "needs alpha < 1"),
        ("penalty", {"ranges": {"size": "1..3"}}, "one value"),
        ("penalty", {"ranges": [1]}, "dictionary"),
        ("penalty", {"convention": {"alpha": "beta/2"}}, "no parameter beta"),
        ("penalty", {"rtol": math.nan}, "finite"),
        ("penalty", {"safe_side": "left"}, "up"),
        ("penalty", {"timout": 1}, "did you mean timeout"),
        ("penalty", {"integers": ["alpha"]}, "own types"),
    ],
)
def test_bad_input(quantity, options, message):
    with pytest.raises(InputError, match=message):
        exact.check(quantity, two, **options)


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda n, alpha, M=1, w=1: 0, "--map M=size"),
        (lambda n, alpha, w=None: 0, "--map w=weight"),
        (lambda n, alpha, *, bound=(0, 1): 0, "--map bound=loss_range"),
        (lambda n, delta=0.05: 0, "--map delta=alpha"),
        (Recorded({"n": [1], "alpha": [0.1], "M": [5], "output": [1]}), "--map M=size"),
    ],
)
def test_a_parameter_that_may_be_one_of_ours_is_refused(function, advice):
    with pytest.raises(InputError, match=advice):
        exact.check("penalty", function)


def test_a_pass_names_what_it_did_not_vary():
    def radius(n, alpha, scale=1, tails=2, method="plain", verbose=False):
        return two(n, alpha)

    report = exact.check("penalty", partial(radius, tails=2), fixed={"scale": 1}, ranges={"n": 9})
    assert "not varied: n=9 size=1 weight=1 loss_range=1 sides=2" in str(report)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("penalty", {"n": 2e9, "alpha": 0.05}),
        ("penalty", {"n": 10, "alpha": 1e-20}),
        ("hoeffding_tail", {"n": 330, "t": 1}),
    ],
)
def test_every_row_of_a_record_counts(name, row):
    record = Recorded({column: [x] for column, x in {**row, "output": 0}.items()})
    assert exact.check(name, record).verdict == "unsafe"
