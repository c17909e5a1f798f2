"""Bound variables and families: no substitution captures, changes a type or moves an outcome."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernel.notation import FAMILIES, infer, problem, read, read_all

from exact.base.errors import InputError
from exact.kernel import lemmas, rules
from exact.kernel.certificate import Certificate, Problem, Proof, RuleError
from exact.kernel.point_verdicts import check_meets
from exact.kernel.quantifiers import opened
from exact.kernel.rules import check, instantiated
from exact.kernel.verdicts import check_proved, obligations
from exact.terms.binders import OUTCOME, args_at, bind, family, forall, function, replaced
from exact.terms.term import apply, binder, bound, member, variable

i, j, k, n, x = read_all("i; j; k; n; x")
R, U, X = FAMILIES["R"], FAMILIES["u"], family("X", ["index", "outcome"])


def variable_of(declared):
    """The function variable behind a declared family. Any other term as it is."""
    body = declared
    while body.op == "fun":
        [body] = body.args
    own = body.function and family(body.value, [x.sort for x in body.args], body.sort)
    return body.function if own is declared else declared


def fun(names, body):
    return function([*read_all(names)], read(body))


def event(body, *names):
    return function([*names, OUTCOME], read(body))


def at(name, *arguments):
    premises, conclusion = lemmas.LEMMAS[name].at(arguments)
    return (*premises, conclusion)


def test_the_name_of_a_bound_variable_does_not_matter():
    assert read("forall i: exists j: R[i] < R[j]") is read("forall j: exists k: R[j] < R[k]")
    assert read("forall i: exists j: R[i] < R[j]") is not read("forall j: exists i: R[i] < R[j]")


def test_opening_the_leading_quantifiers():
    [first, second], body = opened(read("forall k, int m: exists j: R[k] + u[m] < R[j]"))
    assert (first.sort, second.sort) == ("index", "int")
    assert replaced(body, {first: k, second: n}) is read("exists j: R[k] + u[n] < R[j]")


@pytest.mark.parametrize(
    ("statement", "old", "new", "result"),
    [
        ("sum(k: R[k]) > R[j]", R, fun("i", "S[i]*x"), "sum(k: S[k]*x) > S[j]*x"),
        ("sum(k: R[k]) > 0", R, fun("i", "S[i] - S[k]"), "sum(j: S[j] - S[k]) > 0"),
        ("sum(k: R[k]) > 0", R, fun("i", "sum(k: S[k]*S[i])"), "sum(i: sum(k: S[k]*S[i])) > 0"),
        ("R[j] > 0", R, fun("i", "R[i] + 1"), "R[j] + 1 > 0"),
        ("R[j] > 0", R, fun("i", "rank(i)"), "rank(j) > 0"),
        ("sum(m >= 1: u[m + 1]) > 0", U, fun("n", "u[2*n]"), "sum(m >= 1: u[2*(m + 1)]) > 0"),
        ("P(X[J] > 0) > 0", X, event("X[i] - R[i]", i), "P(X[J] - R[J] > 0) > 0"),
        ("P(X[j] > 0) > 0", X, event("R[i]", i), "P(R[j] > 0) > 0"),
    ],
)
def test_a_family_is_instantiated_without_capture(statement, old, new, result):
    assert instantiated(read(statement), (variable_of(old), new)) is read(result)


def test_families_and_variables_are_replaced_all_at_once():
    values = R, fun("i", "S[i] + x"), FAMILIES["S"], R, x, read("R[j]")
    assert instantiated(read("R[j] + S[k] > x"), [*map(variable_of, values)]) is read(
        "S[j] + x + R[k] > R[j]"
    )


@pytest.mark.parametrize(
    ("old", "new", "printed"),
    [(x, read("X[k]"), "P(X[j] > X[k]) > R[j]"), (j, read("J"), "P(X[J] > x) > R[J]")],
)
def test_what_is_fixed_does_not_become_random_inside_a_probability(old, new, printed):
    """The value is that at one outcome, over which the probability does not range."""
    premise, frozen = infer("suppose", "P(X[j] > x) > R[j]"), variable("frozen", new.sort)
    with pytest.raises(RuleError, match="an instance"):
        check(Proof("instantiate", read(printed), (premise,), (old, new)))
    result = instantiated(premise.claim, (variable_of(old), new))
    assert result is replaced(replaced(premise.claim, {old: frozen}), {frozen: new})
    assert str(result) != printed


def test_a_bound_for_each_fixed_candidate_is_none_for_the_chosen_one():
    premise = infer("suppose", "forall k: P(X[k] > x) <= y")
    check(infer("specialize", "P(X[j] > x) <= y", premise, terms="j"))
    with pytest.raises(RuleError, match="an instance"):
        check(infer("specialize", "P(X[J] > x) <= y", premise, terms="J"))


def test_an_outcome_of_which_something_is_supposed_is_not_every_outcome():
    premise = infer("suppose", "X[j] > 0")
    with pytest.raises(RuleError, match="fresh"):
        check(Proof("generalize", forall(OUTCOME, premise.claim), (premise,), (OUTCOME,)))


def test_an_equation_at_one_outcome_rewrites_no_probability():
    check(infer("rewrite", "X[j] + P(X[j] > 0) = x + P(X[j] > 0)", "X[j] = x"))
    with pytest.raises(RuleError, match="rewritten"):
        check(infer("rewrite", "P(X[j] > 0) = P(x > 0)", "X[j] = x"))


def test_an_equation_at_one_index_rewrites_no_sum():
    with pytest.raises(RuleError, match="rewritten"):
        check(infer("rewrite", "sum(k: R[k]) = sum(k: x)", "R[k] = x"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (R, U),
        (R, X),
        (X, R),
        (R, x),
        (x, R),
        (R, fun("i", "R[i] > 0")),
        (R, fun("i; j", "R[i]")),
        (family("M", ["index"], "int"), R),
        (fun("i", "R[i] + 1"), R),
        (fun("i", "R[j]"), R),
        (n, read("sum(k: 1)")),
        (x, read("x > 0")),
        (j, OUTCOME),
        (x, member("R", bound(0, "index"))),
    ],
    ids=repr,
)
def test_a_value_of_another_type_is_refused(old, new):
    with pytest.raises(InputError, match="cannot stand for"):
        instantiated(read("R[j] > x"), (variable_of(old), new))


def test_families_of_one_name_and_different_types_are_apart():
    other = member("R", n)
    result = instantiated(apply("<", read("R[j]"), other), (variable_of(R), FAMILIES["S"]))
    assert result is apply("<", read("S[j]"), other)


def test_a_loose_variable_enters_no_proof_and_no_step():
    loose = apply(">", member("R", bound(0, "index")), 0)
    for refused in (
        lambda: check(Proof("suppose", loose)),
        lambda: check(Proof("suppose", read("x > 0"), (), (loose,))),
        lambda: Problem((), (), loose),
        lambda: Problem((loose,), (), read("x > 0")),
    ):
        with pytest.raises(RuleError):
            refused()
    with pytest.raises(InputError, match="two types"):
        binder("forall", "int", loose)
    # Binding another variable around it must leave it loose, and not capture it.
    assert bind("forall", k, loose).loose == ("index",)


def test_a_bound_variable_takes_only_values_of_its_type():
    with pytest.raises(InputError, match="type int"):
        args_at(read("forall int m: u[m] > 0"), x)


def test_a_row_at_families():
    guard, tail = fun("k", "R[k] > 0"), fun("k", "x*S[k]")
    assert at("union_bound", guard, event("X[k] > y", k), tail) == read_all(
        "summable(k if R[k] > 0: x*S[k]); forall k if R[k] > 0: P(X[k] > y) <= x*S[k];"
        "P(exists k if R[k] > 0: X[k] > y) <= sum(k if R[k] > 0: x*S[k])"
    )
    assert at("exists_intro", fun("m", "u[m] > n"), n) == read_all(
        "u[n] > n; exists int m: u[m] > n"
    )


def test_a_premise_about_something_random_is_about_every_outcome():
    premise, conclusion = at("monotonicity", event("X[j] > 1"), event("X[j] > 0"))
    assert premise is forall(OUTCOME, read("X[j] > 1 implies X[j] > 0"))
    assert conclusion is read("P(X[j] > 1) <= P(X[j] > 0)")


def test_hoeffding_needs_a_sample_and_a_radius_that_is_not_random():
    def use(mean, radius):
        claim = read(f"P({mean} - x >= {radius}) <= exp(-2*n*({radius})^2/(1 - 0)^2)")
        premises = "sample(X[j], n, 0, 1, x)", "0 < 1", f"{radius} >= 0"
        terms = event(mean), *read_all(f"n; 0; 1; x; {radius}")
        check(Proof("hoeffding_upper", claim, tuple(infer("suppose", p) for p in premises), terms))

    use("X[j]", "t")
    for mean, radius in (("X[J]", "t"), ("X[j]", "X[j] - x")):
        with pytest.raises(RuleError, match="the table's premises"):
            use(mean, radius)


def test_every_row_can_be_read_and_has_a_name_of_its_own():
    others = lemmas.rows("probability.table")
    assert [*lemmas.LEMMAS] == [name for table in lemmas.TABLES for name in lemmas.rows(table)]
    words = others["exists_elim"].text.split()
    assert (words[0][:12], words[-1]) == ("exists_elim(", "B")
    assert (others["sum_congr"].sorts, others["hoeffding"].sorts) == (("index", "int"), ("index",))
    for name, row in lemmas.LEMMAS.items():
        for lemma in row.lemmas():
            assert at(name, *lemma.parameters) == (*lemma.premises, lemma.conclusion)


@pytest.mark.parametrize(
    "cases", ["x < 0 or x = 0 or x > 0", "(x < 0 or x = 0) or x > 0", "x < 0 or false"]
)
def test_the_cases_of_a_conclusion_are_one_disjunction(cases):
    assert lemmas.read_row(f"f(x): => {cases}").conclusion is read(cases)


def test_reading_the_parameters_of_a_row():
    lemma = lemmas.read_row("f(u[any], random X[index], k: index): => X[k] > u[0]", "int")
    assert lemma == ((variable_of(U), variable_of(X), k), (), forall(OUTCOME, read("X[k] > u[0]")))


@pytest.mark.parametrize(
    ("claim", "needs"),
    [
        ("sum(k: 1/R[k]) > 0", "forall k: R[k] != 0; summable(k: 1/R[k])"),
        (
            "inf(k if S[k] > 0: 1/R[k]) > 0",
            "forall k if S[k] > 0: R[k] != 0; has_inf(k if S[k] > 0: 1/R[k])",
        ),
        ("sum(i: sum(j: R[i])) > 0", "forall i: summable(j: R[i]); summable(i: sum(j: R[i]))"),
        ("exists k: log(R[k]) > 0", "forall k: R[k] > 0"),
        ("x > 1 and log(y) > 0", "x > 1 implies y > 0"),
        ("log(y) > 0 and x > 1", "y > 0"),
        ("x > 1 or log(y) > 0", "x > 1 or y > 0"),
        ("not log(y) > 0", "y > 0"),
    ],
)
def test_the_conditions_under_binders_and_connectives(claim, needs):
    assert tuple(obligations(read(claim))) == read_all(needs)


def test_a_sum_is_not_proved_equal_to_itself_unless_it_converges():
    true = infer("linear", "sum(k: R[k]) = sum(k: R[k])")
    defined = (infer("suppose", "summable(k: R[k])"),)
    assert check_proved(problem("sum(k: R[k]) < 1", str(true.claim)), Certificate(defined, true))
    for proofs in ((), defined):
        with pytest.raises(RuleError):
            check_proved(problem("", str(true.claim)), Certificate(proofs, true))


@given(st.lists(st.sampled_from([i, j, k]), min_size=3, max_size=3), st.sampled_from([i, j, k]))
def test_binding_and_then_opening_is_substitution(names, value):
    outer, inner, other = names
    body = apply(
        "<", member("R", outer), bind("sum", inner, read("true"), member("S", inner, other))
    )
    assert args_at(forall(outer, body), value) == [replaced(body, {outer: value})]


def test_only_a_variable_can_be_generalized():
    with pytest.raises(RuleError, match="fresh"):
        check(infer("generalize", "forall int m: m >= 0", infer("linear", "0 >= 0"), terms="0"))


def test_a_disjunction_can_be_one_case_of_another():
    [fact] = check(infer("weaken", "(x > 0 or x < 0) or y > 0", "x > 0 or x < 0"))
    assert fact.supposed == {read("x > 0 or x < 0")}


@pytest.mark.parametrize(
    "claim", [read("rank(k) > 0"), read("sum(k: 1) >= 0"), read("P(X[k] > 0) < 2"), read("1 ~ 1")]
)
def test_a_ball_encloses_only_an_elementary_relation(claim):
    with pytest.raises(RuleError, match="needs a relation"):
        rules.enclose(claim, [], read_all("64"))


@pytest.mark.parametrize("value", [read("0 < 1"), read("sum(1 <= m <= 2: m)"), bound(0, "int")])
def test_a_number_is_given_a_plain_number(value):
    with pytest.raises(RuleError, match=r"x is given no value of type real|is not a point"):
        check_meets(problem("x = x", "0 < 1"), [0], {x: value})
