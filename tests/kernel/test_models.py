"""What is written out at a point, and what is left to a proof. Values are worked out by hand."""

from dataclasses import replace

import pytest
from kernel.notation import infer, point, problem, read, read_all

from exact.base.errors import LimitError
from exact.kernel import models
from exact.kernel.certificate import Certificate, Denial, Fact, Problem, Proof, RuleError
from exact.kernel.models import Model
from exact.kernel.point_verdicts import check_meets, check_refuted, check_undefined
from exact.kernel.witness import Witness
from exact.terms.binders import applied, bind, function, replaced
from exact.terms.sorts import arrow
from exact.terms.term import FALSE, ONE, TRUE, apply, bound, negation, variable

i, j, m, x, u, R = read_all("i; j; m; x; u; R")
VALUES = point("n = 2; a = 1; R[i] = 1.5; R[j] = 2; S[i] = -1; S[j] = 4; u[1] = 5; u[2] = 7")
RANKS = point("rank(i) = 1; rank(j) = 3")
HALVING = {u: function([m], read("2^-m"))}


def model(values=VALUES | RANKS):
    return Model(problem("", "R[i] < R[j]"), values)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("sum(k: S[k])", "3"),
        ("sum(k if S[k] > 0: R[k])", "2"),
        ("sum(k if S[k] > 9: R[k])", "0"),
        ("sum(k: rank(k))", "4"),
        ("inf(k: S[k])", "-1"),
        ("inf(k: R[k])", "1.5"),
        ("sup(k: S[k])", "4"),
        ("max(k: R[k])", "2"),
        ("prod(k: S[k])", "-4"),
        ("prod(k if false: S[k])", "1"),
        ("count(k: S[k] > 0)", "1"),
        ("count(int 1 <= m <= 5: m != n)", "4"),
        ("count(int 1 <= m <= 0: true)", "0"),
        ("indicator(n = 2) + 3*indicator(n = 3)", "1"),
        ("sum(1 <= m <= n: m*u[m])", "19"),
        ("sum(0 < m < n: u[m + 1])", "7"),
        ("sum(1 <= m <= 4 if m != n: m)", "8"),
        ("sum(n <= m <= 1: u[m])", "0"),
        ("sum(k: sum(1 <= m <= rank(k): 1))", "4"),
        ("sum(ceil(sqrt(2)) <= m <= floor(pi): m)", "5"),
        ("u[ceil(sqrt(2))]", "7"),
        ("sum(1 <= m <= 2000: m)", "2001000"),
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
        ("1/0 = 1 or n = 2", True),
        ("not n = 2", False),
        ("summable(k: S[k])", True),
        ("has_inf(k: S[k])", True),
        ("has_inf(k if S[k] > 4: S[k])", False),
        ("R[i]/8 ~ 0.19", True),
        ("i = j", False),
        ("forall k: k = i or k = j", True),
        ("forall real x: n = 2", True),
        ("exists int m: n = 3", False),
        ("forall int m >= 1: n = 2", True),
    ],
)
def test_a_truth(statement, truth):
    assert model().holds(read(statement)) is truth


def test_two_names_may_be_one_index():
    same = model({j: i} | point("R[i] = 2; rank(i) = 1"))
    assert same.holds(read("i = j and R[j] = 2 and sum(k: 1) = 1"))


def test_there_is_an_index_though_none_is_named():
    with pytest.raises(RuleError, match="not false"):
        check_refuted(problem("", "sum(k: 1) >= 1"), {})


def test_a_set_is_a_truth_value_for_each_index():
    h = variable("H", arrow("index", "statement"))
    at = model({applied(h, i): TRUE, applied(h, j): FALSE})
    assert at.value(bind("count", i, applied(h, i))) is ONE
    for value in (i, read("0 < 1")):
        with pytest.raises(RuleError, match="no value of type statement"):
            model({applied(h, i): value}).holds(applied(h, i))


def test_a_formula_gives_the_members_that_are_not_listed():
    at = model(HALVING | point("u[2] = 7"))
    assert at.holds(read("u[1] = 1/2 and u[2] = 7 and u[-3] = 8"))


@pytest.mark.parametrize(
    ("listed", "term", "left"),
    [
        ("", "sum(m >= 1: u[m])", "sum(m >= 1: 2^-m)"),
        ("", "forall real x > 0: u[1] < x", "forall real x > 0: 0.5 < x"),
        ("", "sum(0 <= m <= 10000: u[m])", "sum(0 <= m <= 10000: 2^-m)"),
        ("u[2] = 7", "sum(m >= 1: u[m])", "7.5 + sum(m >= 3: 2^-m)"),
        ("u[2] = 7", "sum(m >= 2: u[m])", "7 + sum(m >= 3: 2^-m)"),
        ("u[2] = 7", "sum(m >= 3: u[m])", "sum(m >= 3: 2^-m)"),
        ("u[2] = 7", "sum(m >= 5: u[m])", "sum(m >= 5: 2^-m)"),
        ("u[1] = 5; u[4] = 7", "sum(m >= 3: u[m])", "7.125 + sum(m >= 5: 2^-m)"),
        ("u[20000] = 7", "sum(m >= 20000: u[m])", "7 + sum(m >= 20001: 2^-m)"),
        ("", "1 = 3 or forall real x: x > 0", "forall real x: x > 0"),
        ("u[2] = 7", "sum(m >= 1: 1/m^2)", "sum(m >= 1: 1/m^2)"),
        ("u[2] = 7", "summable(m >= 1: u[m])", "summable(m >= 3: 2^-m)"),
        ("u[2] = 7", "has_inf(int m >= 1: u[m])", "has_inf(int m >= 3: 2^-m)"),
        ("u[2] = 7", "inf(int m >= 1: u[m])", "min(0.5, inf(int m >= 3: 2^-m))"),
        ("u[2] = 7", "count(int m >= 1: u[m] > 1)", "count(int m >= 1: u[m] > 1)"),
        ("u[2] = 7", "forall int m >= 1: u[m] > 0", "forall int m >= 3: 2^-m > 0"),
        ("u[2] = 7", "forall int m >= 1: u[m] < 1", "false"),
        ("u[2] = 7", "exists int m >= 1: u[m] > 1", "true"),
        # Each of these can reach the listed member, so the formula must not stand for it.
        ("u[2] = 7", "forall int m: u[m] != 7", "forall int m: u[m] != 7"),
        ("u[2] = 7", "forall int m >= 3: u[m - 1] < 1", "forall int m >= 3: u[m - 1] < 1"),
        ("u[2] = 7", "sum(m >= 2 if m != 5: u[m])", "sum(m >= 2 if m != 5: u[m])"),
        ("u[2] = 7", "forall int n: sum(m >= n: u[m]) > 0", "forall int n: sum(m >= n: u[m]) > 0"),
        ("u[10000] = 7", "sum(m >= 0: u[m])", "sum(m >= 0: u[m])"),
    ],
)
def test_what_is_left_of_a_range_without_end(listed, term, left):
    assert str(model(HALVING | point(listed)).value(read(term))) == str(read(left))


def test_a_formula_stands_in_where_another_place_rules_out_the_listed_members():
    v, n = variable("v", arrow("index", "int", "int", "real")), read("n")
    at = model({v: function([i, n, m], m), applied(v, i, ONE, ONE): ONE})

    def everywhere(*places):
        return at.value(bind("forall", m, apply("=", applied(v, *places, m), m)))

    assert everywhere(j, ONE) is everywhere(i, read("2")) is everywhere(i, read("0"))
    assert everywhere(j, ONE) is read("forall int m: m = m")
    assert "v[i, 1" in str(everywhere(i, ONE))


def test_a_function_of_a_real_number_has_a_formula():
    f = variable("f", arrow("real", "real"))
    square = {f: function([x], x * x)}
    assert model(square).holds(apply("=", applied(f, read("sqrt(2)")), 2))
    listed = model(square | {applied(f, read("2")): ONE})
    with pytest.raises(RuleError, match="cannot tell"):
        listed.holds(apply("=", applied(f, read("sqrt(4)")), 4))
    listed = model(square | {applied(f, read("sqrt(1 + 1)")): ONE})
    with pytest.raises(RuleError, match="cannot tell"):
        listed.holds(apply("=", applied(f, read("sqrt(2)")), 2))


def test_a_function_has_no_one_value():
    assert model().value(HALVING[u]) is HALVING[u]


def test_the_indices_of_the_assumptions_belong_to_the_point():
    check_meets(problem("R[i] = R[j]; sum(k: 1) = 2", "0 < 1"), [0, 1], {R: function([i], ONE)})


def test_an_instance_decides_a_quantifier_one_way():
    at = model(Witness({}, instances=read_all("1/2; 3; y")))
    assert not at.holds(read("forall real x > 0: x^2 >= x"))
    assert at.holds(read("exists int m >= 1: m^2 = 9"))
    for undecided in ("forall real x: x > 0", "exists real x: x < 0", "exists int m: 2*m = 1"):
        with pytest.raises(RuleError, match="cannot tell"):
            at.holds(read(undecided))
    assert at.value(read("sum(m >= 1: 0)")) is read("sum(m >= 1: 0)")


BASEL = infer("sum_inverse_squares", "summable(m >= 1: 1/m^2) and sum(m >= 1: 1/m^2) = pi^2/6")
CONVERGES, TOTAL = (
    Proof(rule, BASEL.claim.args[side], (BASEL,), BASEL.claim.args)
    for side, rule in enumerate(("and_left", "and_right"))
)
SQUARES = Witness({u: function([m], read("1/m^2"))}, proofs=(CONVERGES, TOTAL))


def test_a_series_is_met_by_a_formula_and_the_proofs_about_it():
    check_meets(problem("sum(m >= 1: u[m]) = pi^2/6", "0 < 1"), [0], SQUARES)
    check_refuted(problem("", "not sum(m >= 1: u[m]) = pi^2/6"), SQUARES)


@pytest.mark.parametrize(
    ("evidence", "reason"),
    [
        (replace(SQUARES, proofs=(TOTAL,)), "cannot tell whether summable"),
        (replace(SQUARES, proofs=(CONVERGES,)), "cannot tell whether sum"),
        (replace(SQUARES, fixed=HALVING), "cannot tell"),
        (replace(SQUARES, fixed=SQUARES.fixed | point("u[1] = 0")), "cannot tell"),
        (replace(SQUARES, proofs=(CONVERGES, Proof("suppose", TOTAL.claim))), "suppose nothing"),
        (replace(SQUARES, proofs=(CONVERGES, Proof("linear", TOTAL.claim))), "linear"),
    ],
)
def test_a_series_is_not_met_without_them(evidence, reason):
    with pytest.raises(RuleError, match=reason):
        check_meets(problem("sum(m >= 1: u[m]) = pi^2/6", "0 < 1"), [0], evidence)


def test_a_proof_of_the_negation_makes_a_statement_false(monkeypatch):
    claim = read("exists real x: x < x")
    monkeypatch.setattr(models, "check", lambda: [Fact(negation(claim), frozenset())])
    assert not model().holds(claim)


@pytest.mark.parametrize(
    ("assumptions", "values", "reason"),
    [
        ("n > 0", point("n = 1.5"), "no value of type int"),
        ("x > 0", point("x = y"), "no value of type real"),
        ("x > 0", point("x = sum(m >= 1: 1)"), "no value of type real"),
        ("x > 0", point("x = indicator(0 < 1)"), "no value of type real"),
        ("x > 0", {x: read("0 < 1")}, "no value of type real"),
        ("x > 0", point("x = 1/0"), "needs"),
        ("x > 0", {x: bound(0, "real")}, "not a point"),
        ("x > 0", {"x": ONE}, "not a point"),
        ("0 < 1", Witness({}, instances=(1,)), "not a point"),
        ("x > 0", {}, "x has no value"),
        ("u[1] > 0", {}, r"u\[1\] has no value"),
        ("u[1] > 0", {u: function([m], read("u[m] + 1"))}, "no value of type int -> real"),
        ("u[1] > 0", {u: function([m], x), x: ONE}, "no value of type int -> real"),
        ("u[1] > 0", {u: function([i], ONE)}, "no value of type int -> real"),
        ("u[0] > 0", {u: function([m], 1 / m)}, "cannot tell"),
        ("R[i] > 0", {i: ONE}, "no value of type index"),
        ("R[i] > 0", {i: j, j: read("k")}, "no value of type index"),
        ("sum(k: 1) = 0", {i: j, j: i}, "has an index"),
        ("sum(m >= 1: 2^-m) = 1", {}, "cannot tell"),
        ("forall int m: m = m", {}, "cannot tell"),
        ("forall real 1 <= x <= 2: x = 1 or x = 2", {}, "cannot tell"),
        ("exists int m if 1 <= m and m <= m: true", {}, "cannot tell"),
        ("summable(int m: 1)", {}, "cannot tell"),
        ("forall int n: sum(n <= m <= 3: 1) >= 0", {}, "cannot tell"),
        ("summable(0 <= m <= 10000: 1)", {}, "cannot tell"),
        ("forall real x: sum(k if x > 0: 1) = 0", {}, "cannot tell"),
        ("u[ceil(x)^1000000000] = 1", point("x = 3"), "cannot tell"),
        ("rank(i) > 0", point("rank(i) = 1; rank(j) = 1"), "ranks are different"),
        ("rank(i) < 1", point("rank(i) = 0"), "ranks are different"),
        ("rank(i) > 1", point("rank(i) = 1.5"), "no value of type int"),
        ("rank(i) > 1", point("rank(i) = 2^(10^9)"), "no value of type int|ranks are different"),
        ("inf(k if false: 1) = 0", {}, "does not meet"),
    ],
)
def test_a_near_miss_is_refused(assumptions, values, reason):
    step = problem(assumptions, "R[i] < R[j]")
    with pytest.raises(RuleError, match=reason):
        check_meets(step, step.usable, values)


def test_an_infimum_over_nothing_has_no_value():
    assert model().value(read("inf(k if false: 1)")) is read("inf(k if false: 1)")


def test_a_name_of_the_step_is_never_taken_for_a_bound_variable():
    names = {read("n"): variable("#0", "int"), read("a"): variable("#1", "int")}
    claim = replaced(read("forall int m >= n: m >= a"), names)
    at = Model(Problem((), (), claim), dict.fromkeys(names.values(), ONE))
    assert at.value(claim) is read("forall int m >= 1: m >= 1")


def test_the_limits_are_reached_and_not_passed(monkeypatch):
    monkeypatch.setattr(models, "MAX_INSTANCES", 4)
    assert model().holds(read("sum(1 <= m <= 4: 1) = 4"))
    assert model().value(read("sum(1 <= m <= 5: 1)")).op == "sum"
    monkeypatch.setattr(models, "MAX_WORK", 4)
    assert model().holds(read("sum(1 <= m <= 4: 1) = 4"))
    with pytest.raises(LimitError, match="instances to check"):
        model().holds(read("sum(1 <= m <= 4: 1) = sum(1 <= m <= 1: 4)"))
    with pytest.raises(LimitError, match="instances to check"):
        model(Witness({}, instances=(ONE,) * 5)).holds(read("exists real x: x = 1"))


def test_only_the_chosen_assumptions_are_read():
    check_meets(problem("x > 0; forall k: R[k] > 0", "0 < 1"), [], {})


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
