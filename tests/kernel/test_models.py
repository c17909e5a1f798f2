"""Points with coins and outcomes, and denials. Probabilities here are worked out by hand."""

import pytest
from flint import fmpq
from kernel.notation import infer, point, problem, read, read_all

from exact.base.errors import LimitError
from exact.kernel import models
from exact.kernel.certificate import Certificate, Denial, Problem, Proof, RuleError
from exact.kernel.models import Model, outcome
from exact.kernel.verdicts import check_meets, check_refuted, check_undefined
from exact.terms.binders import OUTCOME, bind, forall, function, replaced
from exact.terms.term import ONE, apply, member, number, variable

i, j = read_all("i; j")
COINS = "forall k: sample(X[k], n, a, b, R[k])"
VALUES = point("n = 2; a = 1; b = 3; R[i] = 1.5; R[j] = 2; S[i] = -1; S[j] = 4; u[1] = 5; u[2] = 7")
RANKS = point("rank(i) = 1; rank(j) = 3")
# X[i] is 1, 2, 3 with chances 9/16, 6/16, 1/16, and X[j] with chances 1/4, 1/2, 1/4.
LEAST = {
    member("J", outcome([one, other]), sort="index"): i if one <= other else j
    for one in range(3)
    for other in range(3)
}


def model(assumptions=COINS, values=VALUES | RANKS | LEAST):
    return Model(problem(assumptions, "R[i] < R[j]"), values)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("P(X[i] = 1)", "9/16"),
        ("P(X[i] = 2)", "3/8"),
        ("P(X[i] > 2)", "1/16"),
        ("P(X[i] = 3 and X[j] = 3)", "1/64"),
        ("P(exists k: X[k] = 3)", "19/64"),
        ("P(X[i] > X[j])", "9/64"),
        ("P(X[J] = 1)", "43/64"),
        ("P(R[J] = 2)", "9/64"),
        ("P(X[i] > 3)", "0"),
        ("P(true)", "1"),
        ("P(X[i] > 1 + P(X[j] = 1))", "7/16"),
        ("sum(k: P(X[k] = 3))", "5/16"),
        ("sum(k: S[k])", "3"),
        ("sum(k if S[k] > 0: R[k])", "2"),
        ("sum(k if S[k] > 9: R[k])", "0"),
        ("sum(k: rank(k))", "4"),
        ("inf(k: S[k])", "-1"),
        ("inf(k: R[k])", "1.5"),
        ("sup(k: S[k])", "4"),
        ("sum(1 <= m <= n: m*u[m])", "19"),
        ("sum(0 < m < n: u[m + 1])", "7"),
        ("sum(1 <= m <= 4 if m != n: m)", "8"),
        ("sum(n <= m <= 1: u[m])", "0"),
        ("sum(k: sum(1 <= m <= rank(k): 1))", "4"),
    ],
)
def test_a_value(term, value):
    assert model().holds(read(f"{term} = {value}"))
    assert not model().holds(read(f"{term} = {value} + 1/1000"))


@pytest.mark.parametrize(
    ("statement", "truth"),
    [
        ("exists k: S[k] > 3", True),
        ("exists k: S[k] > 4", False),
        ("forall k: S[k] > -1", False),
        ("forall k if S[k] > 0: S[k] = 4", True),
        ("exists k if S[k] < 0: S[k] = 4", False),
        ("exists int 1 <= m <= 2: u[m] = 7", True),
        ("forall int 1 <= m <= 2: u[m] = 5", False),
        ("n = 2 and a = 2", False),
        ("n = 3 or a = 1", True),
        ("n = 3 implies 1/0 = 1", True),
        ("not n = 2", False),
        ("summable(k: S[k])", True),
        ("summable(k if false: S[k])", True),
        ("has_inf(k: S[k])", True),
        ("has_inf(k if S[k] > 4: S[k])", False),
        ("measurable(J)", True),
        ("P(X[i] = 1) ~ 0.56", True),
        ("sample(X[i], 2, 1, 3, 1.5)", True),
        ("sample(X[i], 0, 1, 3, 1.5)", False),
        ("sample(X[i], 2, 1, 3, 0.9)", False),
        ("sample(X[i], 2, 1, 3, 3.1)", False),
    ],
)
def test_a_truth(statement, truth):
    assert model().holds(read(statement)) is truth


EVENTS = [
    "exists k: X[k] > R[k]",
    "forall k: X[k] >= 2 and X[k] < R[k] + 1",
    "exists k if S[k] > 0: X[k] = 1 or X[k] = 3",
    "exists k if X[k] < 3: X[k] > 1",
    "forall k if S[k] > 0: X[k] = 1",
    "exists k, int 2 <= m <= 3: X[k] = m",
    "X[i] = 1 or X[j] = 1 or X[i] = 3",
    "X[i] = 1 and (X[j] = 1 or X[j] = 2)",
    "X[i] = 1 or n = 2",
    "X[i] = 1 or X[J] = 2",
    "X[i] = 1 or X[i] < X[j]",
    "exists k: X[k] = 1 or X[i] = 2",
    "exists k: sum(j: X[j]) < 2*X[k]",
    "exists int 1 <= m <= floor(X[i]): X[j] = m",
    "exists int 1 <= m <= floor(X[i]): m = 2",
    "not exists k: X[k] = 3",
]


@pytest.mark.parametrize("event", EVENTS)
def test_multiplying_chances_agrees_with_listing_the_outcomes(event):
    at = model(values=VALUES | LEAST | {OUTCOME: outcome([0, 0])})
    met = (x for x in at.outcomes if at.holds(replaced(read(event), {OUTCOME: x})))
    assert at.value(read(f"P({event})")) is number(sum(map(at.chance, met)))


def test_a_union_of_separate_means_needs_no_list_of_outcomes():
    many = problem("forall k: sample(X[k], 100, 0, 1, 1/2)", "R[i] < R[j]")
    at = Model(many, {})
    assert at.holds(read("P(exists k: X[k] = 1) = 1 - (1 - 2^-100)^2"))
    assert at.holds(read("P(forall k: X[k] > 0.985) = (101*2^-100)^2"))
    assert at.holds(read("P(exists k, int 0 <= m <= 1: X[k] = m) = 1 - (1 - 2^-99)^2"))
    assert at.holds(forall(OUTCOME, read("1 > 0")))
    assert not at.holds(forall(OUTCOME, read("1 < 0")))
    with pytest.raises(LimitError, match="outcomes"):
        at.holds(read("P(X[i] > X[j]) < 1/2"))


def test_the_outcome_of_the_point_stays_fixed_inside_a_probability():
    at = model(values=VALUES | {OUTCOME: outcome([2, 0])})
    assert at.value(replaced(read("P(X[i] < x)"), {read("x"): read("X[i]")})) is number(
        fmpq(15, 16)
    )


def test_each_count_of_heads_is_work(monkeypatch):
    step = problem("sample(X[i], 2, 0, 1, 1); P(X[i] > 0 and X[i] > 0.5) = 1", "0 < 1")
    monkeypatch.setattr(models, "MAX_WORK", 3 * 2)
    check_meets(step, step.usable, {})
    monkeypatch.setattr(models, "MAX_WORK", 3 * 2 - 1)
    with pytest.raises(RuleError, match="instances to check"):
        check_meets(step, step.usable, {})


def test_every_outcome_counts_however_unlikely():
    assert model().holds(forall(OUTCOME, read("forall k: X[J] <= X[k]")))
    assert not model().holds(forall(OUTCOME, read("X[J] < 3")))
    sure = model(values=VALUES | point("R[i] = 1"))
    assert sure.holds(read("P(X[i] = 1) = 1"))
    assert not sure.holds(forall(OUTCOME, read("X[i] = 1")))


@pytest.mark.parametrize(("ends", "mean"), [("1, 1, 1", 1), ("0, 2, 2", 2), ("0, 2, 0", 0)])
def test_coins_that_cannot_vary(ends, mean):
    assert model(f"sample(X[i], 1, {ends})").holds(read(f"P(X[i] != {mean}) = 0"))


def test_a_point_cannot_overrule_the_coins():
    forged = {member("X", i, name): ONE for name in model().outcomes}
    assert model(values=VALUES | forged).holds(read("P(X[i] = 1) = 9/16"))


def test_each_place_of_a_family_tells_its_samples_apart():
    means = [member("Y", j, read("n - 1"), number(place), OUTCOME) for place in (1, 2)]
    given = [apply("sample", function([OUTCOME], x), *read_all("1; 0; 1; 0.5")) for x in means]
    at = Model(Problem(tuple(given), (), read("0 < 1")), VALUES)
    assert [*map(str, at.coins)] == ["Y[j, 1, 1]", "Y[j, 1, 2]"]
    assert at.value(bind("P", OUTCOME, apply(">", *means))) is read("0.25")


@pytest.mark.parametrize("first", [(), (j,), (j, j)])
def test_a_mean_has_no_second_place_for_the_outcome(first):
    mean = member("Y", *first, OUTCOME, OUTCOME)
    given = apply("sample", function([OUTCOME], mean), *read_all("1; 0; 1; 0.5"))
    with pytest.raises(RuleError, match="not a sample of its own"):
        Model(Problem((given,), (), read("0 < 1")), {OUTCOME: outcome([])})
    values = {member("Y", *first, outcome([]), outcome([])): ONE}
    assert model("", values).value(bind("P", OUTCOME, apply("=", mean, 1))) is ONE


def test_only_samples_are_read_before_an_assumption_is_chosen():
    check_meets(problem("x > 0; forall k: R[k] > 0", "0 < 1"), [], {})
    with pytest.raises(RuleError, match="not a point"):
        model("", {"x": ONE})


def test_the_name_that_the_kernel_opens_a_range_with_is_refused():
    named = replaced(read("sum(1 <= m <= 2: m*n) > 0"), {read("n"): variable("#any", "int")})
    with pytest.raises(RuleError, match="no finite range"):
        model("", {variable("#any", "int"): ONE}).holds(named)


def test_there_is_an_index_though_none_is_named():
    with pytest.raises(RuleError, match="not false"):
        check_refuted(problem("", "sum(k: 1) >= 1"), {})


def test_equal_places_are_one_sample():
    def sampled(place, expectation):
        mean = function([OUTCOME], member("Y", read(place), OUTCOME))
        return apply("sample", mean, *read_all(f"1; 0; 1; {expectation}"))

    same = Problem((sampled("2", "0.5"), sampled("n", "0.5")), (0, 1), read("0 < 1"))
    assert len(check_meets(same, [0, 1], VALUES).outcomes) == 2
    clash = Problem((sampled("2", "0.5"), sampled("1 + 1", "0.25")), (0, 1), read("0 < 1"))
    with pytest.raises(RuleError, match="not a sample of its own"):
        check_meets(clash, [0, 1], VALUES)


@pytest.mark.parametrize(
    ("assumptions", "values", "reason"),
    [
        ("sample(X[J], 1, 0, 1, 0.5)", LEAST, "not a sample of its own"),
        ("sample(2*X[i], 1, 0, 1, 0.5)", {}, "not a sample of its own"),
        ("sample(R[i], 1, 0, 1, 0.5)", VALUES, "not a sample of its own"),
        ("sample(X[i], 1, 0, 1, 0.5); sample(X[i], 2, 0, 1, 0.5)", {}, "not a sample of its own"),
        ("P(true) = 1 and sample(X[i], 1, 0, 1, 0.5)", {}, "not a sample of its own"),
        ("sample(X[i], 1, 0, 1, x)", point("x = sqrt(1/2)"), "must be rational"),
        ("sample(X[i], 1, 0, 1, x)", point("x = 2"), "does not meet"),
        ("sample(X[i], n, 0, 1, 0)", point("n = 1.5"), "no value of type int"),
        ("sample(X[i], 10000, 0, 1, 0); P(X[i] = 0) = 1", {}, "10,000 outcomes"),
        ("forall k: sample(X[k], 100, 0, 1, 0); P(true) = 1", {}, "10,000 outcomes"),
        ("sum(m >= 1: 2^-m) = 1", {}, "no finite range"),
        ("forall int m: m = m", {}, "no finite range"),
        ("exists int m if 1 <= m and m <= m: true", {}, "no finite range"),
        ("summable(0 <= m <= 10000: 1)", {}, "10,000 members"),
        ("u[ceil(x)^1000000000] = 1", point("x = 3"), "too large"),
        ("rank(i) > 0", point("rank(i) = 1; rank(j) = 1"), "ranks are different"),
        ("rank(i) < 1", point("rank(i) = 0"), "ranks are different"),
        ("rank(i) > 1", point("rank(i) = pi"), "ranks are different"),
        ("rank(i) > 1", point("rank(i) = 1.5"), "no value of type int"),
        ("P(R[J] > 0) = 1", VALUES, "has no value"),
        (
            "P(R[J] > 0) = 1",
            {member("J", outcome([]), sort="index"): ONE},
            "no value of type index",
        ),
        ("X[i] > 0", {OUTCOME: outcome([7])}, "no value of type outcome"),
        ("inf(k if false: 1) = 0", {}, "does not meet"),
    ],
)
def test_a_near_miss_is_refused(assumptions, values, reason):
    step = problem(assumptions, "R[i] < R[j]")
    with pytest.raises(RuleError, match=reason):
        check_meets(step, step.usable, values)


def test_the_limits_are_reached_and_not_passed(monkeypatch):
    monkeypatch.setattr(models, "MAX_INSTANCES", 4)
    for assumptions in (
        "sample(X[i], 3, 0, 1, 0); P(true) = 1",
        "sample(X[i], 10^30, 0, 1, 0)",
        "sum(1 <= m <= 4: 1) = 4",
    ):
        step = problem(assumptions, "0 < 1")
        check_meets(step, step.usable, {})


def test_a_statement_has_no_value_at_a_point():
    name = variable("A", "statement")
    with pytest.raises(RuleError, match="cannot tell"):
        model().holds(name)
    with pytest.raises(RuleError, match="no value of type statement"):
        model(values=VALUES | {name: outcome([0, 0])}).value(name)


def test_what_is_random_and_no_sample_has_a_value_for_each_outcome():
    values = {member("Y", outcome([heads])): number(heads) for heads in (0, 1)}
    coin, event = model("sample(X[i], 1, 0, 1, 0.25)", values), apply(">", member("Y", OUTCOME), 0)
    assert coin.value(bind("P", OUTCOME, event)) is read("0.25")


def test_only_a_false_bound_is_refuted():
    check_refuted(problem(COINS, "P(exists k: X[k] = 3) <= P(X[j] = 3)"), VALUES)
    check_refuted(problem(COINS, "P(exists k: X[k] = 3) < 19/64"), VALUES)
    with pytest.raises(RuleError, match="not false"):
        check_refuted(problem(COINS, "P(exists k: X[k] = 3) <= 19/64"), VALUES)


def test_a_step_about_every_outcome_is_refuted_at_one():
    step = problem(COINS, "X[i] <= X[j]")
    check_refuted(step, VALUES | {OUTCOME: outcome([2, 1])})
    for wrong in ({OUTCOME: outcome([1, 2])}, {}):
        with pytest.raises(RuleError):
            check_refuted(step, VALUES | wrong)


def test_an_event_that_is_undefined_at_one_outcome_is_undefined_and_not_false():
    step = problem(COINS, "P(1/(X[i] - 3) < 0) > 1")
    assert "!= 0" in str(check_undefined(step, VALUES).statement)
    with pytest.raises(RuleError, match="not false"):
        check_refuted(step, VALUES)


def denial(claim, values="x = 1"):
    """The opposite of `claim` is supposed, which the kernel allows only if it is assumed."""
    defined = (infer("suppose", "summable(m >= 1: u[m])"),) * ("sum" in claim)
    return Denial(Certificate(defined, infer("suppose", f"not {claim}")), point(values))


def test_a_denial_needs_a_proof_of_the_opposite_and_a_point():
    check_refuted(problem("not x < y", "x < y"), denial("x < y", "x = 1; y = 0"))


@pytest.mark.parametrize(
    ("step", "evidence", "reason"),
    [
        (problem("not x < 0", "x < 0"), denial("x < 0", "x = -1"), "does not meet"),
        (problem("not x < 0; x > 2", "x < 0", (0,)), denial("x < 0"), "does not meet"),
        (problem("not x < 0", "x < 0", ()), denial("x < 0"), "may not use"),
        (problem("not x < 0", "x < 2"), denial("x < 0"), "another step"),
        (problem("not x < 0", "not x < 0"), denial("x < 0"), "another step"),
        (problem("not 1/x < 0", "1/x < 0"), denial("1/x < 0"), "another step"),
        (problem("", "sum(m >= 1: u[m]) < 0"), denial("sum(m >= 1: u[m]) < 0"), "may not use"),
        (problem("", "x < 0"), Denial(Proof("suppose", read("false")), {}), "not a certificate"),
        (problem("", "x < 0"), Denial(denial("x < 0").certificate, None), "not a point"),
    ],
)
def test_a_faulty_denial_is_refused(step, evidence, reason):
    with pytest.raises(RuleError, match=reason):
        check_refuted(step, evidence)


def test_a_denial_shows_nothing_undefined():
    with pytest.raises(RuleError, match="not a point"):
        check_undefined(problem("not x < 0", "x < 0"), denial("x < 0"))
