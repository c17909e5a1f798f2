"""Steps that build on others or on trust, equations that fix a name, and blocks from a paper."""

import subprocess
import sys
from itertools import pairwise

import pytest

from exact import InputError, audit_text
from exact.audit.auditor import audit
from exact.audit.language import parse
from exact.audit.recheck import recheck
from exact.kernel.certificate import in_order
from exact.kernel.verdicts import check_proved

AMPLE = 120


def block(body, search=None):
    theorems = parse(f"theorem t {body}", "text")
    if search:
        return audit(theorems, AMPLE, search=f"audit.searches:{search}")["t"]
    return audit(theorems, AMPLE)["t"]


def verdicts(result):
    return [step.verdict for step in result.steps]


def lines(steps):
    return [step.line for step in steps]


@pytest.mark.parametrize(("by", "used"), [("", [2, 3]), ("by half", [2]), ("by x_is", [])])
def test_a_step_uses_the_earlier_steps_that_it_may(by, used):
    """The search here proves a step with `y` only from the claims of other steps."""
    text = f"""let x, y : real assume x_is: x > 0 assume y = x
      show half: x/x/2 < 1
      show 0 < 2*x
      show {"x/x/2 < 1 + y - y" if by else "x/x/2 < 1 + 2*x + y - y"} {by}"""
    last = block(text, "needs_earlier_steps").steps[-1]
    assert last.verdict == ("proved" if used else "unknown")
    assert set(lines(last.built_on)) <= set(used)
    if used:
        assert last.built_on
        assert check_proved(last.step.problem, last.evidence) <= {0, 1}


def test_an_earlier_step_about_every_outcome_bears_on_a_probability():
    text = """let t : real random X : real assume 0 <= X <= 1, t > 0
      show small: X^2 <= X
      show P(X^2 > t) <= P(X > t) by small"""
    last = block(text).steps[-1]
    assert (last.verdict, lines(last.built_on)) == ("proved", [2])


@pytest.mark.parametrize(
    ("first", "verdict"),
    [("x > 0", "unknown"), ("x > 0 by big", "proved"), ("x < 1", "refuted")],
)
def test_an_assumption_between_two_steps_is_for_the_later_one(first, verdict):
    result = block(f"let x : real show {first} assume big: x > 0 show x > -1")
    assert verdicts(result) == [verdict, "proved"]
    assert ("move it up" in str(result)) == (result.steps[0].verdict == "unknown")


def test_a_false_step_is_not_built_on():
    result = block("let x : real show wrong: x > 1 show x > 0 by wrong show x > -1")
    assert verdicts(result) == ["refuted"] * 3


@pytest.mark.parametrize("text", ["show a: 1 < 2 by a", "show 1 < 2 by a given a: 1 < 3"])
def test_only_an_earlier_line_can_be_cited(text):
    with pytest.raises(InputError, match="not an earlier line"):
        block(text)


TRUSTING = """theorem lemma "Lemma 1"
  let R, r : real
  assume r > 0
  show R <= R + r
  given symmetric: R <= 2*r  from "p.tex:7"
  show R <= 3*r              from "p.tex:9"
theorem main "Theorem 2"
  let R, r : real
  assume r > 0
  show R <= 4*r by lemma
"""


def test_what_rests_on_a_given_step_is_named_and_never_passes(tmp_path):
    result = audit_text(TRUSTING, timeout=AMPLE)
    assert verdicts(result["lemma"]) == ["proved", "given", "proved"]
    assert [(t.verdict, t.status) for t in result] == [("given", 3)] * 2
    lemma, main = result.to_json()["theorems"]
    assert lemma["steps"][2]["source"] == {"file": "p.tex", "line": "9"}
    assert [(x["label"], x["used_by"]) for x in lemma["given"]] == [("symmetric", ["6"])]
    assert [(x["theorem"], x["used_by"]) for x in main["given"]] == [("lemma", ["10"])]
    assert "taken on trust: symmetric (p.tex:7); what rests on it: p.tex:9" in str(result)
    assert "Theorem 2 follows from 1 given step; 1 proved" in str(result)
    result.save(tmp_path / "saved.json")
    assert [(t.verdict, t.status) for t in recheck(tmp_path / "saved.json")] == [("given", 3)] * 2


def test_a_step_from_a_paper_rests_only_on_what_it_uses_of_its_citations(tmp_path):
    text = """
      theorem partly let x : real  assume x > 1  show x < 2*x < x  given x > 2
      theorem alone  let x : real  assume a: x > 1  show x > 0 by partly from "p.tex:3"
      theorem mine   let x : real  assume x > 1  show x > 0 by partly
    """
    result = audit_text(text, timeout=AMPLE)
    expected = [("refuted", 1), ("proved", 0), ("unknown", 3)]
    assert [(t.verdict, t.status) for t in result] == expected
    result.save(tmp_path / "saved.json")
    assert [(t.verdict, t.status) for t in recheck(tmp_path / "saved.json")] == expected


def test_a_given_step_serves_only_later_steps_and_only_under_its_assumptions():
    assert verdicts(block("let x : real show x > 0 given x > 1")) == ["refuted", "given"]
    other = audit_text(TRUSTING.replace("assume r > 0\n  show R <= 4", "show R <= 4"))["main"]
    assert other.verdict == "refuted"
    assert audit_text("counterexample c let x : real given x > 1 show x < 0").status == 3


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("opaque norm : real show norm >= 0", "unknown"),
        ("opaque norm : real show log(norm) <= norm", "unknown"),
        ("opaque norm : real assume x = 2*norm show x >= 0", "unknown"),
        ("opaque norm : real show norm^2 >= 0", "proved"),
        ("opaque norm : real assume norm > 0 show x >= 0", "refuted"),
        ("opaque random W : real show P(W < 0) = 0", "unknown"),
        ('unread "x is a size" about x show x >= 0', "unknown"),
        ('unread "x is a size" about x assume y >= x show y >= 0', "unknown"),
        ('unread "x is a size" about x show y >= 0', "refuted"),
        ('unread "all is well" show y >= 0', "unknown"),
        ('unread "all is well" show 1 >= 2', "refuted"),
    ],
)
def test_a_step_is_not_accused_on_what_was_not_read(body, verdict):
    [step] = block(f"let x, y : real {body}").steps
    assert (step.verdict, bool(step.doubts)) == (verdict, verdict == "unknown")


@pytest.mark.parametrize(
    ("assumptions", "verdict"),
    [
        ("s = sqrt(p*(p - 1)), 0 <= p <= 1", "undefined"),
        ("sqrt(p*(p - 1)) = s, 0 <= p <= 1, s >= 0", "undefined"),
        ("0 <= p <= 1 and 2*s = sqrt(p*(p - 1))", "undefined"),
        (r"$s = \sqrt{p(p - 1)}$, 0 <= p <= 1", "undefined"),
        ("s = sqrt(p*(p - 1)), u = sqrt(p*(p - 1)), 0 <= p <= 1", "undefined"),
        ("forall k: v[k] = sqrt(-w[k]^2), s = v[j]", "undefined"),
        ("s <= sqrt(p*(p - 1)), 0 <= p <= 1", "undefined"),
        ("0 <= p <= 1 define r = (p^2 - p)^0.5 assume -r <= s <= r", "undefined"),
        ("s <= -sqrt(p), p <= 1", "proved"),
        ("s = sqrt(p*(1 - p))/100, 0 <= p <= 1", "proved"),
        ("s = -sqrt(u), u = log(p), p >= 1", "proved"),
        ("(forall k: w[k] > 0 and v[k] = -sqrt(w[k])), s = v[j]", "proved"),
        ("s = sum(k: w[k]^2), s <= 0", "proved"),
    ],
)
def test_an_assumption_does_not_shrink_the_claim_by_its_domain(assumptions, verdict, tmp_path):
    names = "let p, s, u : real let j : index let v, w : index -> real"
    result = audit_text(f"theorem t {names} assume {assumptions} show s <= 1/100", timeout=AMPLE)
    assert result["t"].verdict == verdict
    assert verdict == "proved" or "proved" not in verdicts(result["t"])
    result.save(tmp_path / "saved.json")
    assert recheck(tmp_path / "saved.json")[0].verdict == verdict


@pytest.mark.parametrize(
    ("bound", "empty"), [("<= 2*exp(-t^2)", True), ("<= 2*exp(-2*n*t^2)", False)]
)
def test_a_bound_that_exceeds_one_is_pointed_out(bound, empty):
    names = "let n : int let t, m : real sample X : mean of n in [0, 1] with expectation m"
    result = block(f"{names} assume 0 < t < 1/2 show P(abs(X - m) > t) {bound}")
    assert (result.verdict, "holds of every event" in str(result)) == ("proved", empty)


@pytest.mark.parametrize(("stopped", "advice"), [("time", "--timeout"), ("methods", "not help")])
def test_an_unknown_step_says_what_ran_out_and_what_stayed_open(stopped, advice):
    result = block("let x : real show x = x and log2(2) > x", f"out_of_{stopped}")
    assert advice in str(result)
    step = result.to_json()["steps"][0]
    assert (step["stopped"], step["open_goal"]) == (stopped, "log2(2) > x")


def test_the_process_that_checks_never_imports_the_search():
    code = (
        "import sys, exact\n"
        "assert exact.prove('x^2 >= x', ['x >= 1']) and exact.prove('x^2 >= x').witness\n"
        "assert not [name for name in sys.modules if name.startswith('exact.search')]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_search_that_tampers_with_its_own_kernel_proves_nothing():
    [step] = block("show 2 < 1", "corrupts_the_kernel").steps
    assert step.verdict == "unknown"
    assert "rejected the evidence" in step.notes[0]


def test_a_cited_proof_is_one_object_however_long_the_chain():
    text = "theorem t0 let x : real assume x > 0 show x < 2*x\n" + "".join(
        f"theorem t{i + 1} let x : real assume x > 0 show x < 2*x by t{i}\n" for i in range(8)
    )
    result = audit(parse(text, "text"), AMPLE, search="audit.searches:prefers_known")
    for earlier, later in pairwise(t.steps[0].evidence.true for t in result):
        assert earlier in in_order(later)
