"""Finite probability spaces. Probabilities here are worked out by hand, or by listing outcomes."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import comb

import pytest
from flint import fmpq
from kernel.notation import point, problem, read, read_all

from exact.base.errors import LimitError
from exact.kernel import models, spaces
from exact.kernel.certificate import RuleError
from exact.kernel.models import Model
from exact.kernel.point_verdicts import check_meets, check_refuted, check_undefined
from exact.kernel.witness import RandomVariable, Witness
from exact.terms.binders import OUTCOME, applied, bind, forall, function, replaced
from exact.terms.sorts import arrow
from exact.terms.term import ONE, apply, number, variable

i, j, m, XI, XJ, J = read_all("i; j; m; X[i]; X[j]; J")
COINS = "forall k: sample(X[k], n, a, b, R[k])"
FACES = read_all("1; 2; 3")


def chances(text):
    return tuple(number(fmpq(*Fraction(x).as_integer_ratio())) for x in text.split())


# Two independent means of two coins each, and J picks the one with the lesser value.
SPACE = Witness(
    point("n = 2; a = 1; b = 3; R[i] = 1.5; R[j] = 2; S[i] = -1; S[j] = 4"),
    (chances("9/16 6/16 1/16"), chances("1/4 1/2 1/4")),
    {
        XI: RandomVariable((0,), FACES),
        XJ: RandomVariable((1,), FACES),
        J: RandomVariable((0, 1), tuple(i if x <= y else j for x in range(3) for y in range(3))),
    },
)


def model(space=SPACE):
    return Model(problem("", "R[i] < R[j]"), space)


def table(weights, first, second="0 0 0 0"):
    """One factor, on which both variables depend."""
    size = len(weights.split())
    columns = (RandomVariable((0,), chances(x)[:size]) for x in (first, second))
    return Witness({}, (chances(weights),), dict(zip((XI, XJ), columns, strict=True)))


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("P(X[i] = 1)", "9/16"),
        ("P(X[i] = 2)", "3/8"),
        ("P(X[i] = 3 and X[j] = 3)", "1/64"),
        ("P(exists k: X[k] = 3)", "19/64"),
        ("P(X[i] > X[j])", "9/64"),
        ("P(X[J] = 1)", "43/64"),
        ("P(R[J] = 2)", "9/64"),
        ("P(X[i] > 3)", "0"),
        ("P(X[i] > 0)", "1"),
        ("P(X[i] > 1 + P(X[j] = 1))", "7/16"),
        ("sum(k: P(X[k] = 3))", "5/16"),
        ("E(X[i])", "1.5"),
        ("E(X[i]*X[j])", "3"),
        ("E(X[i] - 1)", "0.5"),
        ("E(0*X[i])", "0"),
        ("Var(X[j])", "0.5"),
        ("E(X[j] given X[j] > 1)", "7/3"),
        ("P(X[J] = 1 given X[j] = 3)", "9/16"),
        ("E(sum(1 <= m <= floor(X[j]): m))", "13/4"),
        ("E(count(k: X[k] = 3))", "5/16"),
        ("E(sum(k if X[k] = 3: 1))", "5/16"),
    ],
)
def test_a_value(term, value):
    assert model().holds(read(f"{term} = {value}"))
    assert not model().holds(read(f"{term} = {value} + 1/1000"))


def test_an_expectation_keeps_the_variable_of_a_binder_around_it():
    left = model().value(read("forall real s: E(s*X[j]) = 2*s"))
    assert str(left) == str(read("forall real s: 0.25*(s*1) + 0.5*(s*2) + 0.25*(s*3) = 2*s"))


@pytest.mark.parametrize(
    "event",
    [
        "exists k: X[k] > R[k]",
        "forall k: X[k] >= 2 and X[k] < R[k] + 1",
        "exists k if X[k] < 3: X[k] > 1",
        "X[i] = 1 or X[j] = 1 or X[i] = 3",
        "X[i] = 1 and (X[j] = 1 or X[j] = 2)",
        "X[i] = 1 or X[J] = 2",
        "X[j] = 2 and X[J] = 2",
        "X[i] = 1 or X[i] < X[j]",
        "exists k: sum(j: X[j]) < 2*X[k]",
        "exists int 1 <= m <= floor(X[i]): X[j] = m",
        "X[i] + X[j] > 1 or 1/(X[i] - 1) > 0",
        "inf(k if X[k] >= X[J]: X[k] + S[k]) > 0",
    ],
)
def test_merging_cases_agrees_with_listing_the_outcomes(event):
    total = fmpq(0)
    for x, y in product(range(3), repeat=2):
        if model(replace(SPACE, outcome=(x, y))).holds(read(event)):
            total += SPACE.factors[0][x].value * SPACE.factors[1][y].value
    assert model().value(read(f"P({event})")) is number(total)


def test_a_union_or_a_sum_over_many_factors_needs_no_list_of_outcomes():
    z = variable("Z", arrow("int", "outcome", "real"))
    faces = chances("0 1")
    coins = {applied(z, number(k), OUTCOME): RandomVariable((k,), faces) for k in range(40)}
    at = model(Witness({}, (chances("1/2 1/2"),) * 40, coins))
    each, guard = applied(z, m, OUTCOME), read("0 <= m and m <= 39")
    total = bind("sum", m, guard, each)
    assert at.value(bind("P", OUTCOME, apply("=", total, 20))).value == fmpq(comb(40, 20), 2**40)
    assert at.holds(bind("independent", m, guard, function([OUTCOME], each)))
    distinct = bind("E", OUTCOME, bind("sum", m, guard, each * number(2) ** m))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spaces, "MAX_INSTANCES", 8)
        with pytest.raises(LimitError, match="tell 8 outcomes apart"):
            at.value(distinct)


def test_the_limits_are_reached_and_not_passed(monkeypatch):
    monkeypatch.setattr(spaces, "MAX_INSTANCES", 3)
    monkeypatch.setattr(models, "MAX_WORK", 3)
    assert model().holds(read("E(X[j]) = 2"))
    monkeypatch.setattr(models, "MAX_WORK", 2)
    with pytest.raises(LimitError, match="instances to check"):
        model().holds(read("E(X[j]) = 2"))


def test_a_large_term_counts_for_more(monkeypatch):
    large = read("E(" + " + ".join(f"{k}*X[j]" for k in range(2, 13)) + ") = 154")
    monkeypatch.setattr(models, "MAX_WORK", 6)
    assert model().holds(large)
    monkeypatch.setattr(models, "MAX_WORK", 5)
    with pytest.raises(LimitError, match="instances to check"):
        model().holds(large)


def test_the_outcomes_that_are_told_apart_are_limited(monkeypatch):
    monkeypatch.setattr(spaces, "MAX_INSTANCES", 2)
    with pytest.raises(LimitError, match="tell 2 outcomes apart"):
        model().holds(read("E(X[j]) = 2"))


def test_a_formula_does_not_stand_for_a_member_that_has_a_table():
    z = variable("Z", arrow("int", "outcome", "real"))
    tables = {applied(z, ONE, OUTCOME): RandomVariable((0,), FACES)}
    at = model(Witness({z: function([m, OUTCOME], ONE)}, SPACE.factors, tables))
    mean = bind("E", OUTCOME, applied(z, m, OUTCOME))
    assert "Z[" in str(at.value(forall(m, apply("=", mean, 1))))


def test_a_table_is_only_for_a_random_member_at_rational_places():
    z = variable("Z", arrow("real", "outcome", "real"))
    member = applied(z, read("sqrt(2)"), OUTCOME)
    tables = dict.fromkeys((member, read("R[i]")), RandomVariable((0,), FACES))
    at = model(replace(SPACE, random=tables))
    assert at.holds(read("R[i] = 1.5"))
    with pytest.raises(RuleError, match="cannot tell"):
        at.holds(apply("=", bind("E", OUTCOME, member), read("1.5")))


def test_the_outcome_of_the_point_stays_fixed_inside_a_probability():
    inside = replaced(read("P(X[i] < x)"), {read("x"): XI})
    assert model(replace(SPACE, outcome=(2, 0))).value(inside) is number(fmpq(15, 16))


def test_an_inner_probability_has_an_outcome_of_its_own():
    inner = replaced(read("P(X[j] < x)"), {read("x"): XJ})
    assert model().value(bind("E", OUTCOME, inner)) is number(fmpq(5, 16))


def test_every_outcome_counts_however_unlikely():
    assert model().holds(forall(OUTCOME, read("forall k: X[J] <= X[k]")))
    assert not model().holds(forall(OUTCOME, read("X[J] < 3")))
    assert model().holds(forall(OUTCOME, read("X[J] < 3 or n = 2")))
    sure = model(table("1 0", "1 2"))
    assert sure.holds(read("P(X[i] = 1) = 1 and measurable(J) and integrable(X[i])"))
    assert not sure.holds(forall(OUTCOME, read("X[i] = 1")))


def test_a_function_of_the_outcome_has_no_one_value():
    assert model().value(function([OUTCOME], XI)) is function([OUTCOME], XI)


def test_a_random_member_may_be_a_constant_or_have_a_formula():
    constants = {XI: ONE, XI.function: function([i, OUTCOME], read("2"))}
    assert model(constants).holds(read("E(X[i]) = 1 and E(X[j]) = 2"))


@pytest.mark.parametrize(
    ("space", "statement", "truth"),
    [
        (SPACE, "independent(X[i], X[j])", True),
        (SPACE, "independent(k: X[k])", True),
        (SPACE, "independent(X[i], X[i])", False),
        (SPACE, "independent(X[i], X[J])", False),
        (SPACE, "independent(k if S[k] > 0: X[i])", True),
        (SPACE, "independent(k: X[i])", False),
        (SPACE, "independent(int m >= 1: m + 0*n)", True),
        (table("1/4 1/4 1/4 1/4", "0 0 1 1", "0 1 0 1"), "independent(X[i], X[j])", True),
        (table("1/8 3/8 1/4 1/4", "0 0 1 1", "0 1 0 1"), "independent(X[i], X[j])", False),
        (table("1/4 1/4 1/4 1/4", "0 0 1 1", "0 1 0 1"), "independent(X[i], X[i] = X[j])", True),
        (
            table("1/4 1/4 1/4 1/4", "0 0 1 1", "0 1 0 1"),
            "independent(X[i], X[j], X[i] = X[j])",
            False,
        ),
    ],
)
def test_independence(space, statement, truth):
    assert model(space).holds(read(statement)) is truth


@pytest.mark.parametrize(
    "statement",
    [
        "independent(X[i], sqrt(X[i]^2) - X[i])",
        "independent(int m >= 1: X[i])",
        "forall real x: independent(k if x > 0: X[i])",
    ],
)
def test_independence_is_left_open_where_values_cannot_be_told_apart_or_listed(statement):
    with pytest.raises(RuleError, match=r"cannot tell whether .*independent"):
        model().holds(read(statement))


@pytest.mark.parametrize(
    ("space", "parameters", "truth"),
    [
        (SPACE, "2, 1, 3, 1.5", True),
        (SPACE, "2, 0, 4, 1.5", True),
        (SPACE, "0, 1, 3, 1.5", False),
        (SPACE, "2, 1, 3, 1.6", False),
        (SPACE, "2, 1.1, 3, 1.5", False),
        (SPACE, "2, 1, 2.9, 1.5", False),
        (table("1 0", "1 5"), "1, 0, 2, 1", False),
        (table("1 0", "1 2"), "1, 0, 2, 1", True),
        (table("1/4 1/4 1/4 1/4", "0 1 1 2"), "2, 0, 2, 1", True),
        ({XI: read("sqrt(1/2)")}, "10^30, 0, 1, sqrt(1/2)", True),
        ({XI: ONE}, "7, 0, 1, 0.5", False),
        ({XI: ONE}, "7, 2, 3, 1", False),
    ],
)
def test_a_sample_mean(space, parameters, truth):
    assert model(space).holds(read(f"sample(X[i], {parameters})")) is truth


@pytest.mark.parametrize(
    ("space", "parameters"),
    [
        (SPACE, "3, 1, 3, 1.5"),
        (table("1/2 1/2", "0 1"), "2, 0, 1, 0.5"),
        (table("1/4 3/8 3/8", "0 1 3"), "2, 0, 3, 1.5"),
        (table("1/2 0 1/2", "0 1/3 1"), "1, 0, 1, 0.5"),
        (replace(table("1 0", "0 1"), factors=(read_all("1 - 1/pi; 1/pi"),)), "1, 0, 1, 1/pi"),
        (replace(SPACE, random={XI: RandomVariable((1,), read_all("0; pi; 0"))}), "1, 0, 4, pi/2"),
        (table("1/3 1/3 1/3", "0 1 2"), "2, 0, 2, 1"),
        (table("1/4 1/2 1/4", "0 1 4"), "2, 0, 4, 1.5"),
        (table("1/2 1/2", "0 1"), "2^(10^9), 0, 1, 0.5"),
    ],
)
def test_a_law_that_is_not_binomial_is_not_taken_for_a_sample_mean(space, parameters):
    parameters = parameters.replace("2^(10^9)", "ceil(3)^1000000000")
    with pytest.raises(RuleError, match="cannot tell"):
        model(space).holds(read(f"sample(X[i], {parameters})"))


@pytest.mark.parametrize(
    ("space", "reason"),
    [
        (table("1/2 1/3", "0 1"), "add up to 1"),
        (table("3/2 -1/2", "0 1"), "at least 0"),
        (replace(SPACE, factors=((), SPACE.factors[1])), "list of probabilities"),
        (replace(SPACE, factors=((1,), SPACE.factors[1])), "list of probabilities"),
        (replace(SPACE, factors=((read("a"),), SPACE.factors[1])), "list of probabilities"),
        (replace(SPACE, factors=(read_all("a; 0; 0"), SPACE.factors[1])), "list of probabilities"),
        (replace(SPACE, random={"X": RandomVariable((0,), FACES)}), "not a point"),
        (replace(SPACE, factors=((read("0 < 1"),), SPACE.factors[1])), "needs a number"),
        (replace(SPACE, random={XI: RandomVariable((2,), FACES)}), "different factors"),
        (replace(SPACE, random={XI: RandomVariable((-1,), FACES)}), "different factors"),
        (replace(SPACE, random={XI: RandomVariable((0, 0), FACES * 3)}), "different factors"),
        (replace(SPACE, random={XI: RandomVariable((0,), FACES[:2])}), "one value for each"),
        (replace(SPACE, random={XI: RandomVariable((0,), (i, i, i))}), "no value of type real"),
        (replace(SPACE, random={XI: RandomVariable((0,), (1, 2, 3))}), "not a point"),
        (replace(SPACE, random={}), "has no value"),
        (replace(SPACE, outcome=(0,)), "one result for each"),
        (replace(SPACE, outcome=(0, 3)), "one result for each"),
        (replace(SPACE, outcome=(-1, 0)), "one result for each"),
    ],
)
def test_what_is_no_probability_space_is_refused(space, reason):
    step = problem("P(X[i] > 0) >= 0", "R[i] < R[j]")
    with pytest.raises(RuleError, match=reason):
        check_meets(step, step.usable, space)


def test_only_a_false_bound_is_refuted():
    check_refuted(problem(COINS, "P(exists k: X[k] = 3) <= P(X[j] = 3)"), SPACE)
    check_refuted(problem(COINS, "P(exists k: X[k] = 3) < 19/64"), SPACE)
    with pytest.raises(RuleError, match="not false"):
        check_refuted(problem(COINS, "P(exists k: X[k] = 3) <= 19/64"), SPACE)


def test_a_step_about_every_outcome_is_refuted_at_one():
    step = problem(COINS, "X[i] <= X[j]")
    check_refuted(step, replace(SPACE, outcome=(2, 1)))
    for wrong, reason in (((1, 2), "not false"), (None, "names no outcome")):
        with pytest.raises(RuleError, match=reason):
            check_refuted(step, replace(SPACE, outcome=wrong))


def test_an_event_that_is_undefined_at_one_outcome_is_undefined_and_not_false():
    step = problem(COINS, "P(1/(X[i] - 3) < 0) > 1")
    assert "!= 0" in str(check_undefined(step, SPACE).statement)
    with pytest.raises(RuleError, match="not false"):
        check_refuted(step, SPACE)
