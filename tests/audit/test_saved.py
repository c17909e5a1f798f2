"""The certificate file. Each versionN.json was saved from its .proof, and must never change."""

import copy
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run
from hypothesis import given
from hypothesis import strategies as st

from exact import InputError, audit_files, audit_text
from exact.audit.evidence.saved import loads
from exact.audit.grading import worst
from exact.audit.language import parse
from exact.audit.recheck import recheck
from exact.audit.scheduling.channel import Channel
from exact.kernel.certificate import Proof, in_order
from exact.terms.term import FALSE

SOURCE, FIXTURE = (Path(__file__).with_name(f"version1.{end}") for end in ("proof", "json"))
DOCUMENT = json.loads(FIXTURE.read_text())
VERDICTS = ["proved", "proved", "proved", "refuted", "undefined", "vacuous"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "saved.json"


def run_recheck(path):
    return run("recheck", str(path))


def status_and_text(path):
    """What the command would give, without the cost of its child process."""
    try:
        shown = [result.shown() for result in recheck(path)]
    except InputError as error:
        return 2, str(error)
    lines = (line for x in shown for line in (f"{x.heading}: {x.verdict}", *x.lines))
    return worst(result.status for result in shown), "\n".join(lines)


def passing():
    """The blocks of the fixture that pass."""
    return copy.deepcopy(DOCUMENT | {"theorems": DOCUMENT["theorems"][:4]})


def changed(document, keys, value):
    place = document
    for key in keys[:-1]:
        place = place[key]
    place[keys[-1]] = value
    return document


def test_old_and_new_files_hold_the_statements_of_their_source(path):
    audit_files(SOURCE).save(path)
    problems = [[step.problem for step in t.steps] for t in parse(SOURCE.read_text(), "source")]
    for results in (recheck(FIXTURE), recheck(path)):
        assert [result.verdict for result in results] == VERDICTS
        assert [[step.problem for step in result.theorem.steps] for result in results] == problems


SECOND = FIXTURE.with_name("version2.json")


def test_a_file_of_version_2_holds_binders_models_and_a_denial(path):
    source, verdicts = (
        SECOND.with_suffix(".proof"),
        [*["proved"] * 2, *["refuted"] * 2, "undefined"],
    )
    audit_files(source, timeout=120).save(path)
    problems = [[step.problem for step in t.steps] for t in parse(source.read_text(), "source")]
    for results in (recheck(SECOND), recheck(path)):
        assert [result.verdict for result in results] == verdicts
        assert [[step.problem for step in result.theorem.steps] for result in results] == problems
    shown = run_recheck(SECOND).stdout
    assert "  random jhat : index\n" in shown
    assert "    its opposite is proved, and this point meets the assumptions\n" in shown
    assert "    jhat picks a candidate whose Rhat is least\n" in shown


@pytest.mark.parametrize(
    ("block", "key", "value"),
    [(2, "point", []), (2, "defined", []), (2, "usable", []), (3, "point", []), (0, "usable", [1])],
)
def test_weakened_evidence_of_version_2_is_rejected(path, block, key, value):
    keys = "theorems", block, "steps", 0, key
    path.write_text(json.dumps(changed(json.loads(SECOND.read_text()), keys, value)))
    assert recheck(path)[block].verdict is None


THIRD = FIXTURE.with_name("version3.json")


def test_a_file_of_version_3_holds_functions_given_steps_and_instances():
    results = recheck(THIRD)
    verdicts = ["proved", "proved", "given", "refuted", "undefined", "unknown"]
    assert [result.verdict for result in results] == verdicts
    assert [result.status for result in results] == [0, 0, 3, 0, 1, 3]
    source = parse(THIRD.with_suffix(".proof").read_text(), "source")
    saved = [step.problem for result in results[:4] for step in result.theorem.steps]
    assert saved == [step.problem for theorem in source[:4] for step in theorem.steps]


@pytest.mark.parametrize("instance", [{}, {"point": []}])
def test_without_a_good_instance_a_block_of_version_3_is_undecided(path, instance):
    document = changed(json.loads(THIRD.read_text()), ("theorems", 1, "instance"), instance)
    path.write_text(json.dumps(document))
    assert (recheck(path)[1].verdict, recheck(path)[1].status) == ("proved", 3)


def test_the_command_shows_the_statements(path):
    path.write_text(json.dumps(passing()))
    done = run_recheck(path)
    assert done.exit_code == 0
    assert "  let n : int\n  let alpha : real\n  assume (1) n >= 1\n" in done.stdout
    assert "line 12: proved: R[jhat] <= Rhat[jhat] + p[jhat] by (1)\n" in done.stdout


def test_the_status_is_that_of_the_audit(path):
    assert run_recheck(FIXTURE).exit_code == 1
    path.write_text(
        json.dumps(changed(passing(), ("theorems", 0, "steps", 0, "verdict"), "unknown"))
    )
    assert run_recheck(path).exit_code == 3


def test_rechecking_imports_no_search():
    code = (
        "import sys; from exact.cli.main import main\n"
        "try: main()\n"
        "finally: print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", code, "recheck", FIXTURE], capture_output=True)
    modules = done.stderr.decode().split()
    assert "exact.kernel.rules" in modules
    banned = "exact.search", "sympy", "numpy", "highspy", "mpmath", "exact.audit.scheduling.workers"
    assert [name for name in modules if name.startswith(banned)] == []


def test_numbers_past_the_digit_limit(path):
    audit_text("counterexample big let x : real assume x > 1e5000 + 1 show x < 1e5000").save(path)
    assert run_recheck(path).exit_code == 0


def test_deep_proofs_need_no_recursion():
    proof = Proof("suppose", FALSE)
    for _ in range(20_000):
        proof = Proof("weaken", FALSE, (proof,))
    received = Channel().receive(io.BytesIO(Channel().packed(proof)).read)
    assert len(in_order(received)) == 20_001


ORACLE = DOCUMENT["theorems"][1]["steps"]
ROW = DOCUMENT["terms"].index
[[X, _]] = DOCUMENT["theorems"][3]["steps"][0]["point"]
ROUNDED = DOCUMENT["theorems"][2]["steps"][0]["claim"]


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        (("theorems", 1, "steps", 0, "claim"), ORACLE[1]["claim"]),
        (("theorems", 1, "steps", 0, "true"), ORACLE[1]["true"]),
        (("theorems", 1, "steps", 0, "usable"), [1]),
        (("theorems", 0, "steps", 0, "defined"), []),
        (("theorems", 0, "assumptions", 0), DOCUMENT["theorems"][0]["assumptions"][1]),
        (("inferences", ORACLE[1]["true"], 0), "suppose"),
        (("inferences", ORACLE[1]["true"], 0), "trust_me"),
        (("inferences", ORACLE[1]["true"], 2), []),
        (("terms", ROUNDED, 1), "-1.415"),
        (("terms", ROUNDED, 1), "-1.41400"),
        (("terms", ROW(["var", "n", "int"]), 2), "real"),
        (("theorems", 3, "steps", 0, "point"), [[X, ROW(["num", "1"])]]),
        (("theorems", 3, "steps", 0, "point"), [[X, X]]),
        (("theorems", 3, "steps", 0, "point"), []),
        (("theorems", 3, "steps", 0, "verdict"), "undefined"),
    ],
    ids=str,
)
def test_a_tampered_file_is_status_1(path, keys, value):
    path.write_text(json.dumps(changed(passing(), keys, value)))
    status, text = status_and_text(path)
    assert status == 1
    assert ": rejected: " in text


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (("version",), 99, "version 99"),
        (("format",), "other", "exact audit --save"),
        (("theorems",), [], "at least one theorem"),
        (("theorems", 0, "steps"), [], "at least one step"),
        (("theorems", 0, "name"), "a: proved\n", "needs a name"),
        (("theorems", 0, "assumptions", 0), X, "is a statement"),
        (("theorems", 1, "steps", 0, "usable"), [-1], "no earlier row"),
        (("theorems", 3, "steps", 0, "verdict"), "proved", "lacks the evidence"),
        (("terms", X, 1), "x + 1", "is not a name"),
        (("terms", 0), ["neg", 0], "term 0: 0 refers to no earlier row"),
        (("terms", 0), ["num", "1/0"], "term 0"),
        (("terms", 5), ["call", "penalty", 0], "term 5"),
        (("terms", 5), ["call", "eval", 0], "term 5"),
        (("terms", ROUNDED, 1), "1e99999999999", "bits"),
        (("inferences", 0, 2), [0], "inference 0"),
    ],
    ids=str,
)
def test_a_malformed_file_is_status_2(path, keys, value, message):
    path.write_text(json.dumps(changed(passing(), keys, value)))
    status, text = status_and_text(path)
    assert status == 2
    assert message in text


def test_the_command_refuses_a_malformed_file_and_one_past_its_time(path):
    path.write_text("{}")
    for arguments, message in (([path], "audit --save"), ([SECOND, "--timeout=1e-9"], "--timeout")):
        done = run("recheck", *map(str, arguments))
        assert (done.exit_code, done.stdout) == (2, "")
        assert message in done.stderr


@pytest.mark.parametrize("text", ["", "[]", "{", "[" * 100_000, "9" * 5000], ids=lambda t: t[:5])
def test_other_text_is_refused(text):
    with pytest.raises(InputError):
        loads(text, "file")


def places(node, keys=()):
    children = node if isinstance(node, dict) else range(len(node)) if type(node) is list else ()
    return [keys, *(place for key in children for place in places(node[key], (*keys, key)))]


WORDS = st.sampled_from(
    ["num", "var", "at", "call", "or", "forall", "~", "<", "int", "proved", "0"]
)
JUNK = st.recursive(st.none() | st.integers(-1, 200) | st.floats() | WORDS, st.lists, max_leaves=4)
PLACES = places(DOCUMENT["theorems"], ("theorems",)), places(DOCUMENT)[1:]


@given(st.one_of(*map(st.sampled_from, PLACES)), st.integers(0, 200) | JUNK)
def test_damage_never_crashes_and_never_proves_the_false_step(path, keys, value):
    path.write_text(json.dumps(changed(copy.deepcopy(DOCUMENT), keys, value)))
    status, text = status_and_text(path)
    assert status in (1, 2)
    assert "theorem logarithm: proved" not in text


@given(st.sampled_from(places(json.loads(SECOND.read_text()))[1:]), st.integers(0, 200) | JUNK)
def test_damage_to_binders_and_models_never_crashes(path, keys, value):
    path.write_text(json.dumps(changed(json.loads(SECOND.read_text()), keys, value)))
    status, text = status_and_text(path)
    assert status in (1, 2)
    assert "counterexample chosen: proved" not in text
