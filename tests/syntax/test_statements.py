"""What samples, sums, events and indexed definitions mean, and what is said of their misuse."""

import pytest

from exact.audit.language import parse
from exact.base.errors import InputError
from exact.kernel.point_verdicts import check_meets
from exact.terms.binders import OUTCOME
from exact.terms.term import member, number, subterms, variable

START = """theorem t  let n, m : int  let x, y : real  let j : index
  let M : index -> int  let w : index -> real  let R : index, int -> real  let u : int -> real
  random X : index -> real  random J : index
"""


def step(text):
    [theorem] = parse(f"{START} {'show ' * ('show' not in text)}{text}", "t.proof")
    return theorem.steps[-1].problem


def assumed(text):
    return step(f"{text} show 0 < 1").assumptions[2:]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("x > 0 or x > 1 and y > 0", "x > 0 or (x > 1 and y > 0)"),
        ("not x > 0 and y > 0", "(not x > 0) and y > 0"),
        ("x > 0 or y > 0 implies n > 0", "not (x > 0 or y > 0) or n > 0"),
        ("x > 0 implies y > 0 implies n > 0", "x > 0 implies (y > 0 implies n > 0)"),
        ("exists k: w[k] > 0 or x > 0", "exists k: (w[k] > 0 or x > 0)"),
        ("(x + 1)*2 > 0 and (y > 0)", "(x + 1)*2 > 0 and y > 0"),
        ("P(0 < X[j] < 1) > 0", "P(0 < X[j] and X[j] < 1) > 0"),
        ("forall k if w[k] > 0: w[k] > x", "forall k: w[k] > 0 implies w[k] > x"),
        ("exists k if w[k] > 0: w[k] > x", "exists k: w[k] > 0 and w[k] > x"),
        ("forall m >= 1: u[m] > 0", "forall int i: i >= 1 implies u[i] > 0"),
        ("sum(0 < i < n: u[i]) > 0", "sum(int i if 1 <= i and i <= n - 1: u[i]) > 0"),
        ("sum(i > n: u[i]) > 0", "sum(i >= n + 1: u[i]) > 0"),
        ("sum(k, 1 <= f <= M[k]: R[k, f]) > 0", "sum(k: sum(1 <= f <= M[k]: R[k, f])) > 0"),
        ("inf(int -1 <= i <= n: u[i]) > 0", "inf(int i if -1 <= i <= n: u[i]) > 0"),
        ("forall int (n + 1) <= i: u[i] > 0", "forall int i >= n + 1: u[i] > 0"),
        ("sum(1 <= m: u[m]) > 0", "sum(i >= 1: u[i]) > 0"),
        ("sum(k if w[k] > 0, l: w[l]) > 0", "sum(k if w[k] > 0: sum(l: w[l])) > 0"),
        ("inf(k, int i >= n: R[k, i]) > 0", "inf(k: inf(int i >= n: R[k, i])) > 0"),
        ("sup(k: w[k]) > 0", "-inf(k: -w[k]) > 0"),
        ("define p[k] = 2*w[k] show p[J] > p[j]", "2*w[J] > 2*w[j]"),
        ("define v[int i] = 2^-i show sum(i >= 1: v[i + 1]) > 0", "sum(i >= 1: 2^-(i + 1)) > 0"),
        ("define bad[k] = X[k] > x show P(exists k: bad[k]) > 0", "P(exists k: X[k] > x) > 0"),
        ("define good = X[J] < x show P(not good) > 0", "P(not X[J] < x) > 0"),
        # A bound name hides a declared one.
        ("define d[j] = w[j] show sum(k: d[k]) > d[j]", "sum(k: w[k]) > w[j]"),
        ("define d[k] = sum(i: w[i]*w[k]) show sum(i: d[i]) > 0", "sum(k: sum(i: w[i]*w[k])) > 0"),
        ("sum(j: w[j]*sum(j: w[j])) > w[j]", "sum(i: w[i]*sum(k: w[k])) > w[j]"),
        ("sum(1 <= n <= n: n) > 0", "sum(1 <= i <= n: i) > 0"),
    ],
)
def test_two_spellings_are_one_statement(text, meaning):
    assert step(text).claim is step(meaning).claim


@pytest.mark.parametrize(
    "text",
    [
        "(x > 0 or y > 0) and not (n > 0 implies m > 0)",
        "(forall k: w[k] > 0) or (exists int i >= 1: u[i] > 0)",
        "(x > 0 implies y > 0) implies not not n > 0",
        "sum(k if w[k] > 0 or x > 0: sum(1 <= f <= M[k]: R[k, f])) > sup(int 0 <= i <= n: u[i])",
        "P(exists k: X[k] > P(X[J] > w[k])) > 2^-rank(J)",
        "summable(i >= n: u[i]) and has_inf(k: w[k]) and measurable(X[J] > 0)",
        "sample(X[j], n, 0, x, y)",
        "inf(int -n <= i <= n: u[i]) < sup(k, l if w[k] < w[l]: w[k])",
    ],
)
def test_a_statement_is_printed_as_it_is_read(text):
    claim = step(text).claim
    assert step(str(claim)).claim is claim


def test_a_sample_is_assumed_at_each_of_its_places():
    [given] = assumed("sample Y[k, 1 <= f <= M[k]] : mean of n in [0, x] with expectation R[k, f]")
    assert str(given) == "forall k: forall int 1 <= i <= M[k]: sample(Y[k, i], n, 0, x, R[k, i])"


def test_what_is_random_is_measurable_and_nothing_more():
    assert [*map(str, step("0 < 1").assumptions)] == ["forall k: measurable(X[k])", "measurable(J)"]


def test_an_assumption_about_the_data_is_about_every_outcome():
    every, probable = assumed("assume X[J] <= 1, P(X[J] > 0) > x")
    assert (every.op, every.value, probable.op) == ("forall", "outcome", ">")
    assert OUTCOME not in subterms(every, probable)


def test_a_sample_may_be_used_whatever_a_step_cites():
    text = "assume a: x > 0  sample Y : mean of n in [0, 1] with expectation x"
    assert step(f"{text} show 0 < 1 by hoeffding").usable == (0, 1, 3)


@pytest.mark.parametrize(
    "text",
    [
        "assume forall k: X[J] <= X[k], X[J] <= X[j], X[j] = 0 show P(X[j] > 0) < 1",
        "assume P(forall k: X[j] <= X[k]) = 1 show P(X[j] > 0) < 1",
        "assume forall k: X[j] <= X[k] show X[j] <= X[J]",
    ],
)
def test_a_fixed_name_may_stand_beside_the_data(text):
    assert len(step(text).assumptions) > 2


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("inf(k, l if w[k] < w[l]: w[l] - w[k])", 2),
        ("sup(k, l if w[k] < w[l]: w[k])", 3),
        ("sup(k, l, o if w[k] < w[l] < w[o]: w[k])", 1),
        ("sup(k, int 2 <= f <= M[k]: f - w[k])", 1),
        ("inf(int 0 <= i <= 3, int i < f <= 3: f - i)", 1),
        (r"$\sup_{k, l : w_k < w_l} w_k$", 3),
    ],
)
def test_an_infimum_is_over_the_tuples_that_meet_its_guards(text, value):
    point = {}
    for name, weight, size in (("a", 1, 2), ("b", 3, 0), ("c", 7, 5)):
        index = variable(name, "index")
        point |= {member("w", index): number(weight), member("M", index, sort="int"): number(size)}
    # That it meets the assumption is that the infimum is defined, and has this value.
    problem = step(f"assume {text} = {value} show 0 < 1")
    check_meets(problem, [2], point)


def test_no_word_is_reserved():
    text = "let sum, P, not, exists, sample : real show sum + P - not < exists*sample"
    assert str(step(text).claim) == "sum + P - not < exists*sample"


SAMPLE = "sample Y : mean of {} in [0, {}] with expectation {} show 0 < 1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAMPLE.format("n", 1, "X[j]"), "cannot depend on the data"),
        (SAMPLE.format("n", "w[J]", "x"), "cannot depend on the data"),
        (SAMPLE.format("x", 1, "x"), "type int"),
        (SAMPLE.format("n", "j", "x"), "needs a number"),
        (SAMPLE.format("n", 1, "Y"), "Y is not declared"),
        (SAMPLE.format("n", 1, "x").replace("Y", "X"), "already declared"),
        ("sample Y : mean of n in [0, 1] show 0 < 1", "'with'"),
        ("let f : set -> real show 0 < 1", "and no set"),
        ("let f : index, int show 0 < 1", "'->'"),
        ("define v[i >= 1] = 1 show 0 < 1", "takes no range"),
        ("forall t > 0: t > 0", "whole numbers"),
        ("forall x > 0: x > 0", "whole numbers"),
        ("sum(1 <= i <= x: i) > 0", "ends at an int"),
        ("forall m <= n: u[m] > 0", "either side"),
        ("sum(2*m < n: u[m]) > 0", "either side"),
        ("sum(1 <= i, m <= n: u[i]*u[m]) > 0", "either side"),
        ("sum(n + 1: 1) > 0", "a range such as"),
        ("sum(k w[k]) > 0", "':'"),
        ("sum(k: w[k]) > w[k]", "k is not declared"),
        ("sum(k: k) > 0", "type"),
        ("sum(i >= 1: w[i]) > 0", "index"),
        ("R[j] > 0", "R"),
        ("rank(n) > 0", "type index"),
        ("P(x) > 0", "relation|<="),
        ("P(X[j] > 0 > 0", "'\\)'"),
        ("P(X[j] > 0) <= 1 by union_bond", "union_bound"),
        ("not " * 2000 + "x > 0", "nest|deep"),
    ],
    ids=lambda text: text[:40],
)
def test_misuse_is_reported_where_it_stands(text, message):
    with pytest.raises(InputError, match=message) as error:
        step(text)
    assert str(error.value).startswith("t.proof:4:")
