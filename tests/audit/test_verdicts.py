"""From a derivation to its verdicts and explanations, with the real search and with faulty ones."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction

import pytest

from exact import audit_text
from exact.audit.auditor import audit
from exact.audit.chains import supposing
from exact.audit.language import parse
from exact.audit.library import bundled, open_theorems
from exact.kernel.rules import check
from exact.syntax.tokens import Source
from exact.terms.term import apply, variable

AMPLE = 120
"""A timeout that no step here comes near, however busy the machine is."""

ORACLE = """
  let j, jhat : index
  let R, Rhat, p : index -> real
  assume event: forall k: abs(Rhat[k] - R[k]) <= p[k]
  assume minimal: forall k: Rhat[jhat] + p[jhat] <= Rhat[k] + p[k]
"""
POSITIVE = "let x : real assume x > 0"


def audited(text, search=None, timeout=AMPLE):
    if search:
        return audit(parse(text, "text"), timeout, search=f"audit.searches:{search}")
    return audit_text(text, timeout=timeout)


def block(body, search=None, timeout=AMPLE):
    return audited(f"theorem t {body}", search, timeout)["t"]


@pytest.mark.parametrize(
    ("body", "verdict", "as_theorem", "as_counterexample"),
    [
        ("show x + 1 > 0", "proved", 0, 1),
        ("show x + 1 > 0 show x > 1", "refuted", 1, 0),
        ("show x > 1 show log(x - 1) < x", "undefined", 1, 1),
        ("assume x < 0 show log(x - 1) < x", "vacuous", 1, 1),
    ],
)
def test_precedence_and_status(body, verdict, as_theorem, as_counterexample):
    for kind, status in (("theorem", as_theorem), ("counterexample", as_counterexample)):
        result = audited(f"{kind} t {POSITIVE} {body}")
        assert (result["t"].verdict, result.status, bool(result)) == (verdict, status, status == 0)


def test_a_fault_outranks_an_undecided_block():
    assert audited("counterexample a show 1 < 2", "gives_up").status == 3
    text = "theorem a show 1 < 2 theorem b let x : real show x > 1"
    assert audited(text, "false_at_one").status == 1


@pytest.mark.parametrize(
    ("search", "note"),
    [
        ("supposes_the_claim", "rejected the evidence for 'proved'"),
        ("supposes_false", "rejected the evidence for 'vacuous'"),
        ("false_at_one", "rejected the evidence for 'refuted'"),
        ("undefined_at_one", "rejected the evidence for 'undefined'"),
        ("returns_junk", "rejected the evidence"),
        ("raises", "ZeroDivisionError"),
        ("exits", "its process ended"),
        ("missing", "the search failed"),
    ],
)
def test_a_faulty_search_gives_unknown(search, note):
    [step] = block(f"{POSITIVE} show x < 2", search).steps
    assert (step.verdict, step.witness, step.evidence) == ("unknown", None, None)
    assert note in step.notes[0]


def test_what_a_solver_prints_does_no_harm():
    assert block(f"{POSITIVE} show x < 2*x", "noisy").verdict == "proved"


def test_a_search_stuck_in_c_is_stopped_and_the_audit_goes_on():
    stuck, after = block("let y : real show y < 1 show 2 < 1", "stuck_on_y", timeout=0.1).steps
    assert (stuck.verdict, stuck.stopped) == ("unknown", "time")
    assert after.verdict == "refuted"


def test_an_instance_counts_only_once_checked():
    assert block(f"{POSITIVE} show x < 2*x").notes == []
    result = block(f"{POSITIVE} show x < 2*x", "wrong_instance")
    assert (result.verdict, result.status) == ("proved", 3)
    assert "no point" in result.notes[0]


def test_a_refuted_step_shows_its_witness_and_both_sides():
    result = block(f"{POSITIVE}\n  show x^2 >= x")
    x = Fraction(result.witness["x"])
    assert 0 < x < 1
    assert [float(side) for side in result.steps[0].values] == pytest.approx([x**2, x])
    assert "text:2:8: refuted: x^2 >= x\n    2 |   show x^2 >= x" in str(result)


def test_close_sides_get_enough_digits():
    # pi = 3.14159265358979323846264338...
    [step] = block("show pi <= 3.141592653589793").steps
    assert step.values == ("3.14159265358979323846264", "3.141592653589793")


def test_printed_numbers_stand_beside_certified_digits():
    result = block("show sqrt(2) ~ 1.414 show 1/8 = 0.1250")
    assert "printed 1.414, certified 1.41421356237" in str(result)
    assert "printed 0.1250, certified 0.125" in str(result)


def test_a_missing_citation_is_named():
    result = block(f"{ORACLE} show R[jhat] <= Rhat[j] + p[j] by minimal")
    assert result.verdict == "refuted"
    assert [a.label for a in result.assumptions(result.steps[0].uncited)] == ["event"]
    assert "also cites: event" in str(result)


def test_the_undefined_subterm_is_underlined_where_it_is_written():
    text = str(block("let w : real assume w != 0\ndefine L = 1 + log(1/w)\nshow L >= 0"))
    assert "text:2:16: undefined: log(1/w) needs 1/w > 0" in text
    assert "2 | define L = 1 + log(1/w)\n      |                ^^^^^^^^\n" in text


def test_clashing_assumptions_are_listed():
    result = block("let x, y : real assume x > 1, y > 0, x < 0 show x < y < 2")
    assert [step.verdict for step in result.steps] == ["vacuous", "vacuous"]
    assert [a.text for a in result.assumptions(result.steps[0].rests_on)] == ["x > 1", "x < 0"]


def test_used_and_unused_assumptions():
    result = block("let x, y, z : real assume x > 0, y > 0, z > 0 show 2*x > x show 2*y > y")
    assert [step.rests_on for step in result.steps] == [(0,), (1,)]
    assert [assumption.text for assumption in result.unused] == ["z > 0"]


@pytest.mark.parametrize(
    ("body", "repair"),
    [
        (f"{ORACLE} show R[jhat] <= R[j] + p[j]", "R[jhat] <= R[j] + 2*p[j]"),
        (f"{POSITIVE} show 3*x <= x", "3*x >= x"),
        ("let x : real show x^2 > 0", "x^2 >= 0"),
        (f"{POSITIVE} define d = x + x show d = x", "d = 2*x"),
        ("show sqrt(2) ~ 1.415", "sqrt(2) ~ 1.414"),
        ("let x, y : real show x <= y", None),
        ("let x : real assume x <= 0.08 show x <= 0.0799", "x <= 0.08"),
        ("let x : real assume x <= 0.08 show x < 0.07", "x <= 0.08"),
        ("let x : real assume x >= -1.25 show -1 <= x", "-1.25 <= x"),
        ("let x : real show x*(1 - x) <= 1/5", "x*(1 - x) <= 0.25"),
        ("let x, y : real assume y > 0, x <= 0.08*y show x <= 0.0799*y", "x <= 0.08*y"),
        ("let x, y : real assume y > 0, x <= y/3 show x <= y/4", "x <= y/3"),
        ("let x, y : real assume x <= y + 0.3 show x <= y + 0.25", "x <= y + 0.3"),
        ("let x : real assume 0 < x < 1 show x - 1 >= 0", "x - 1 >= -1"),
        (f"{POSITIVE} show sqrt(4*x) <= sqrt(x)/2", "sqrt(4*x) <= 2*sqrt(x)"),
        ("show sqrt(log(40)/200) <= 0.1358", "sqrt(log(40)/200) <= 0.1359"),
        ("show sqrt(log(40)/200) > 0.1359", "sqrt(log(40)/200) > 0.1358"),
        ("show exp(-3) <= 0.001", "exp(-3) <= 0.0498"),
        ("show sqrt(2) = 1.415", "sqrt(2) ~ 1.414"),
        ("let x : real assume 8*x <= 0.1 show x <= 0.001", "x <= 0.0125"),
        ("show 2 + 2 = 5", "2 + 2 = 4"),
    ],
)
def test_repairs(body, repair):
    [step] = block(body).steps
    assert (step.verdict, step.repair) == ("refuted", repair)


@pytest.mark.parametrize("body", ["show x^2 > 0", "assume 2*x <= 0.16 show x <= 0.0799"])
def test_a_repair_needs_the_kernel(body):
    [step] = block(f"let x : real {body}", "only_refutes").steps
    assert (step.verdict, step.repair) == ("refuted", None)


def test_an_exact_side_has_no_trailing_zeros():
    [step] = block("show 1/3 >= sqrt(1/4)").steps
    assert step.values == ("0.333333333333", "0.5")


def test_what_a_declaration_implies_is_not_reported_as_an_assumption():
    result = block("let x : real random jhat : index assume x > 0 show x <= x + 1")
    assert [assumption.text for assumption in result.unused] == ["x > 0"]
    assert "measurable" not in str(result)


@pytest.mark.parametrize(("weak", "strict"), [("<=", "<"), (">=", ">")])
def test_a_conclusion_is_as_strict_as_its_strictest_link(weak, strict):
    names = [*map(variable, "zyxw")]
    for ops in itertools.product(("=", weak, strict), repeat=3):
        links = [apply(op, *pair) for op, pair in zip(ops, itertools.pairwise(names), strict=True)]
        [fact] = check(supposing(links))
        expected = strict if strict in ops else weak if weak in ops else "="
        assert (fact.claim, fact.supposed) == (apply(expected, names[0], names[-1]), set(links))


def test_only_proved_chains_have_a_conclusion():
    result = block(
        f"{POSITIVE} show x/2 < x = x + 0 <= 3*x  show 0 < x < 1  show 1 < sqrt(2) ~ 1.4 <= 1.4"
    )
    assert result.conclusions == ("x/2 < 3*x",)


def test_a_cited_conclusion_is_embedded_with_its_domain_conditions_proved():
    text = f"""
        theorem a {POSITIVE} show x < x + 1/x - 1/x + x = 2*x
        theorem b {POSITIVE} show x < 2*x by a
    """
    [step] = audited(text, "prefers_known")["b"].steps
    assert (step.verdict, step.theorems, step.rests_on) == ("proved", ("a",), (0,))


def test_a_cited_theorem_brings_its_hypotheses():
    text = f"theorem a {POSITIVE} show x < 2*x  theorem b let x : real show x < 2*x by a"
    assert audited(text, "prefers_known")["b"].verdict == "unknown"
    assert audited(text)["b"].verdict == "refuted"


def test_nothing_that_cites_an_unproved_theorem_is_proved():
    result = audited(
        "theorem a show 1 < 2 show 2 < 1  theorem b show 1 < 2 by a  theorem c show 1 < 2 by b"
    )
    assert [theorem.verdict for theorem in result] == ["refuted", "unknown", "unknown"]
    assert "cites a, which is not proved (refuted)" in str(result["b"])


def test_a_bundled_theorem_is_cited_without_being_reported():
    result = audited("theorem mine show 1 < 2 by basic_oracle")
    assert [(theorem.name, theorem.verdict) for theorem in result] == [("mine", "proved")]


def test_an_own_theorem_hides_a_bundled_one():
    result = audited("theorem basic_oracle show 2 < 1  theorem mine show 1 < 2 by basic_oracle")
    assert result["mine"].verdict == "unknown"


def test_a_named_inequality_needs_no_citation():
    first = next(iter(open_theorems()))
    mine = replace(first, name="mine", source=Source.of("", "text"))
    [result] = audit([mine], AMPLE, search="audit.searches:prefers_known")
    assert (result.verdict, result.steps[0].theorems) == ("proved", (first.name,))


def test_an_open_theorem_sees_only_those_before_it():
    def another_step(theorem):
        """One with no stored certificate, in a block that is still the bundled one."""
        [step] = parse("theorem t show 1 < 2", "text")[0].steps
        return replace(theorem, assumptions=(), chains=((step,),))

    theorems = [*map(another_step, bundled("inequalities")), *parse("theorem t show 1 < 2", "t")]
    result = audit(theorems, AMPLE, search="audit.searches:lists_known")
    counts = [int(t.steps[0].notes[0].partition("(")[2].rstrip(")")) for t in result]
    assert counts[0] == 0
    assert counts == sorted(set(counts))


def test_the_stored_certificates_are_current():
    result = audit(list(open_theorems()), AMPLE, search="audit.searches:gives_up")
    assert [block.name for block in result if not block or block.instance is None] == []


def test_order_and_verdicts_hold_across_workers_and_threads():
    text = "".join(f"counterexample t{i} {POSITIVE} show x + {i % 3} > 1\n" for i in range(60))
    expected = [(f"t{i}", "proved" if i % 3 else "refuted") for i in range(60)]
    with ThreadPoolExecutor(2) as threads:
        for result in threads.map(audited, [text] * 2):
            assert [(theorem.name, theorem.verdict) for theorem in result] == expected


@pytest.mark.parametrize(
    ("rest", "verdict"),
    [("<= 1.41", "refuted"), ("< 1.42", "proved"), ("= 1 + 0.41 <= 1.41", "refuted")],
)
def test_a_chain_goes_on_from_the_value_and_not_from_its_printed_digits(rest, verdict):
    *rounding, last = block(f"show sqrt(2) ~ 1.41 {rest}").steps
    assert {step.verdict for step in rounding} == {"proved"}
    assert (last.step.left, last.verdict) == ("sqrt(2)", verdict)


def test_a_rounded_number_stated_as_equal_is_repaired_to_a_rounding():
    assert block("show sqrt(2) = 1.414").steps[0].repair == "sqrt(2) ~ 1.414"


def test_an_exponent_of_the_wrong_type_is_named():
    report = str(block("let n : int assume n >= 0 show (-1)^(2^n) <= 1"))
    assert "the exponent 2^n is not of type int" in report
    assert "add: assume" not in report
