"""Small models are found, their probabilities are right, and reports show them in a few lines."""

from fractions import Fraction
from math import comb, log, sqrt

import pytest
from search.counterexamples.faulty_arguments import FAULTY, block

from exact.audit.auditor import audit
from exact.audit.explain.causes import CAUSES
from exact.audit.language import parse
from exact.audit.library import bundled
from exact.audit.recheck import recheck
from exact.kernel.point_verdicts import check_meets
from exact.search.counterexamples.finite_models import (
    find_counterexample,
    find_instance,
    find_undefined,
)
from exact.search.deadline import Deadline
from exact.search.evidence import is_plain_step

AMPLE = 120
PITFALLS = {t.name: t for t in bundled("union_pitfalls")}
COINS = "let R : index -> real  sample X[k] : mean of {} in [0, 1] with expectation R[k] "
SCALES = """let n, f : int  let alpha, eta, B : real  let j : index  let M : index -> int
  let w : index -> real  let R : index, int -> real  random J : index  random F : int
  sample X[k, 1 <= g <= M[k]] : mean of n in [0, B] with expectation R[k, g]
  assume n >= 1, 0 < alpha < 1, B > 0, eta >= 0, forall k: 0 < w[k] <= 1, sum(k: w[k]) <= 1
  define p[k] = penalty(n=n, alpha=alpha, size=M[k], weight=w[k], loss_range=B)
  assume 1 <= F <= M[J], 1 <= f <= M[j]
  assume forall k, int 1 <= g <= M[k]: X[J, F] + p[J] <= X[k, g] + p[k] + eta """


def no_proof(statement):
    return None


def problem(text):
    return parse(f"theorem t {text}", "t.proof")[0].steps[0].problem


def audited(text, search="points"):
    theorems = parse(text if text.startswith("theorem") else f"theorem t {text}", "t.proof")
    [result] = audit(theorems, AMPLE, search=f"search.counterexamples.model_searches:{search}")
    return result


@pytest.mark.parametrize(
    "assumptions",
    [
        SCALES + "assume forall k: M[k] >= 1",
        SCALES + "assume forall k: M[k] = 2^rank(k), n >= 3",
        SCALES + "assume forall k: M[k] = 1, n = 100, alpha = 0.05",
        COINS.format(10**6) + "assume forall k: R[k] > 1/3",
        COINS.format(2) + "let i, j : index  assume R[i] < R[j], P(X[i] > X[j]) < 1/2",
        "let t, alpha, m : real  assume t > 0, 0 < alpha < 1"
        " sample X : mean of sample_size(t=t, alpha=alpha) in [0, 1] with expectation m",
        "random X : index -> real  let x : real  assume P(forall k: abs(X[k]) <= x) >= 0.9",
        "let w : index -> real  assume sum(k: w[k]) = 1, exists k: w[k] > 0 and w[k] < 2",
        "let u : int -> real  let n : int  assume n > 2, forall int 1 <= i <= n: u[i] > i",
        "let w : index -> real  assume summable(k if w[k] > 0: 1)",
        "let best : int -> index  let w : index -> real  assume forall k: w[best[1]] <= w[k]",
    ],
    ids=range(11),
)
def test_an_instance_is_found_at_once(assumptions):
    step = problem(f"{assumptions} show 0 < 1")
    check_meets(step, step.usable, find_instance(step, 0, Deadline(AMPLE), no_proof))


def test_each_block_of_the_two_documents_has_an_instance_at_once():
    blocks = [t for name in ("kraft", "oracle_basic", "oracle_scales") for t in bundled(name)]
    problems = {t.name: t.steps[0].problem for t in blocks if not is_plain_step(t.steps[0].problem)}
    assert problems
    found = {name: find_instance(x, 0, Deadline(AMPLE), no_proof) for name, x in problems.items()}
    assert [name for name in found if found[name] is None] == []


@pytest.mark.parametrize(
    "text",
    [
        "let w : index -> real  assume sum(k: w[k]) = 1  show sum(k: w[k]^2) >= 1/2",
        "let n : int  assume n >= 1  show sum(1 <= i <= n: i) = n^2",
        "let w : index -> real  show sum(k if w[k] > 1/3: 1) <= 1",
        "let f, g : index -> real  show inf(k: f[k] + g[k]) <= inf(k: f[k]) + inf(k: g[k])",
        "let w : index -> real  assume sum(k: w[k]) = 1  show exists k: w[k] >= 1/rank(k)",
        "show sum(k: 1) <= 4",
        "let x, y : real  show x > 0 or y > 0 implies x + y > 0",
        "let x : real  assume x^2 = 2 or x^2 = 3  show x < 0 or x > 1.5",
        COINS.format(1) + "let i, j : index  show P(X[i] > 0 or X[j] > 0) = P(X[i] > 0)",
        SCALES + "assume forall k: M[k] >= 1  show R[J, F] <= R[j, f] + eta",
        COINS.format(1) + "let j : index  random Z : real  assume 0 < P(Z > 0)"
        " show P(X[j] - R[j] >= 1/2 given Z > 0) <= exp(-1/2)",
        "let n : int  assume n >= 0  show prod(int 1 <= i <= n: 1/2) < 1",
        "let n, m : int  let r : real  assume 1 <= m <= n"
        " sample X : mean of n in [0, 1] with expectation r"
        " sample Y : mean of m in [0, 1] with expectation r"
        " show P(abs(X - Y) > 2*sqrt(log(8)/(2*n))) <= 1/5",
    ],
    ids=range(13),
)
def test_a_false_step_is_refuted(text):
    found = (
        find_counterexample(problem(text), effort, Deadline(AMPLE), no_proof) for effort in range(2)
    )
    assert any(point is not None for point in found)


def test_a_true_step_and_a_series_give_no_point():
    for text in (COINS.format(2) + "show P(exists k: X[k] > 1) = 0", "show sum(j >= 1: 2^-j) < 1"):
        for find in (find_counterexample, find_undefined):
            assert all(find(problem(text), e, Deadline(AMPLE), no_proof) is None for e in range(3))


def miss(n, risk, radius, width=1):
    """The chance that the mean of n coins is more than `radius` from `risk`."""
    p = risk / width
    far = (k for k in range(n + 1) if abs(Fraction(k, n) * width - risk) > radius)
    return sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in far)


def reported(step):
    values = {name: Fraction(x) for name, x in step["witness"].items() if "factor" not in name}
    [probability] = step["probabilities"].values()
    return values, Fraction(probability)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("union_left_out", "union_left_out"),
        ("weights_past_one", "weights_past_one"),
        ("one_tail_for_two_sides", "one_sided_tail"),
        ("unit_penalty_on_a_wider_range", "unit_range"),
        ("fixed_bound_for_the_minimiser", "chosen_from_data"),
    ],
)
def test_a_bundled_pitfall_is_refuted_with_its_cause_and_probability(name, cause, tmp_path):
    results = audit([PITFALLS[name]], AMPLE)
    [step] = results[name].to_json()["steps"]
    assert (step["verdict"], step["cause"]) == ("refuted", cause)
    assert f"cause: {CAUSES[cause]}" in str(results)
    assert len(str(results[name]).splitlines()) <= 12

    values, probability = reported(step)
    n, [risk, *others] = int(values["n"]), [x for key, x in values.items() if key[0] == "R"]
    assert set(others) <= {risk}
    radius = values.get("t") or sqrt(log(2 / values["alpha"] / values.get("w[k1]", 1)) / (2 * n))
    none = (1 - miss(n, risk, radius, values.get("B", 1))) ** (1 + len(others))
    assert probability == (none if ">= 1 - alpha" in step["claim"] else 1 - none)

    results.save(tmp_path / "saved.json")
    [saved] = recheck(tmp_path / "saved.json")
    assert saved.verdict == "refuted"
    assert {f"  {line}" for line in step["model"]} <= {*saved.lines()}


def test_a_union_is_refuted_at_the_usual_sizes():
    claim = "show P(exists k: abs(X[k] - R[k]) > penalty(n=100, alpha=0.05)) <= 0.05"
    result = audited(COINS.format(100) + claim)
    values, probability = reported(result.to_json()["steps"][0])
    [risk] = set(values.values())
    assert probability == 1 - (1 - miss(100, risk, sqrt(log(40) / 200))) ** len(values)
    assert probability > Fraction(1, 20)
    assert f"X[k1], ..., X[k{len(values)}] are each the mean of 100 independent" in str(result)


def test_a_cause_is_named_where_no_model_is_found_and_only_at_the_faulty_link():
    chain = "P(abs(X - m) > t) <= 2*exp(-2*n*t^2) <= exp(-2*n*t^2) <= 1"
    steps = audited(block("one", f"assume n >= 10^6 show {chain}")).steps
    assert [step.causes for step in steps] == [(), ("one_sided_tail",), ()]
    result = audited(block("many", "assume n >= 10^6 show P(d[J] > pen()) <= alpha"))
    assert (result.verdict, result.to_json()["steps"][0]["cause"]) == (
        "unknown",
        "chosen_from_data",
    )
    assert "no small model was found" in str(result)


def test_each_cause_has_its_words():
    assert {name for names, *_ in FAULTY for name in names.split()} == CAUSES.keys()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            COINS.format(1) + "show P(exists k: log(X[k]) > 0) = 0",
            "log(X[k]) needs forall k: X[k] > 0",
        ),
        ("let R : index, int -> real show sum(k, 1 <= i <= 2: 1/R[k, i]) > 0", "1/R[k, i] needs"),
        ("let w : index -> real show inf(k if w[k] > 2: w[k]) > 0", "needs has_inf("),
        ("let n : int assume n >= 0 show max(int 1 <= i <= n: i) = n", "needs has_inf("),
    ],
    ids=range(4),
)
def test_a_term_that_is_undefined_under_a_binder_is_named(text, shown):
    result = audited(text)
    assert result.verdict == "undefined"
    assert shown in str(result)


def test_a_step_about_every_outcome_is_shown_at_one():
    text = str(audited(COINS.format(1) + "let j : index  show X[j] <= R[j]"))
    assert "at the outcome where X[j] = 1\n" in text
    assert "with probability 0," not in text


def test_a_choice_is_summed_up():
    text = "let i, j : index  random J : index  assume R[i] = 1/2, R[j] = 1/4"
    text += " assume always X[i] = X[j] implies R[J] = R[i], X[i] != X[j] implies R[J] = R[j]"
    result = audited(f"{COINS.format(1)} {text} show P(R[J] = 1/2) = 1")
    assert "J depends on the coins, and is i with probability 0.5, j with probability 0.5" in str(
        result
    )


def test_an_open_condition_is_shown_as_it_was_written():
    text = "define p[int j] = penalty(n=j, alpha=0.5) show sum(j >= 1: p[j]^3) > 0"
    result = audited(text, "stops_at_the_last_condition")
    condition = "summable(i >= 1: penalty(n=i, alpha=0.5)^3)"
    assert result.to_json()["steps"][0]["open_condition"] == condition
    remedy = "assume it, or show it in an earlier step"
    assert f"not proved that a sum converges, which needs {condition}: {remedy}" in str(result)
