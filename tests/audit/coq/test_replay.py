"""Whole replays: what is true goes through, and each planted fault is caught."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from kernel.notation import infer

import exact
from exact.audit.coq import Outcome, replay, theory
from exact.audit.coq.axioms import CLASSICAL, check_axioms
from exact.audit.coq.obligations import all_rows
from exact.audit.coq.programs import Programs, Rejected
from exact.audit.grading import confirm
from exact.audit.language import parse
from exact.audit.results import Audit, StepResult, TheoremResult
from exact.kernel import calculus, rules
from exact.kernel.certificate import Certificate, Denial
from exact.kernel.lemmas import LEMMAS

EXACT = [sys.executable, "-c", "from exact.cli.main import main; main()", "audit"]
TRUE = "theorem good  let x : real  assume x > 0  show x < 2*x\n"
HEADLINES = [
    *("Hoeffding.hoeffding_lemma", "Hoeffding.hoeffding", "Countable.union_bound_countable"),
    *("Oracle.simultaneous_deviation", "Oracle.adaptation_oracle_inequality"),
    *("Oracle.kraft_oracle_inequality", "Forecast.oracle_inequality"),
    *("Chernoff.kl_upper_valid", "Chernoff.kl_lower_valid"),
    *("Divergence.pinsker", "Divergence.kl_upper_le_hoeffding"),
    *("Bentkus.bentkus", "Bernstein.maurer_pontil", "Coins.coins_mutually_independent"),
]


def run(folder, *arguments, **environment):
    return subprocess.run(
        [*EXACT, *arguments],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def by_hand(*blocks):
    """An audit of steps with the given verdicts and evidence, each of which the kernel accepts."""
    results = []
    for text, verdict, evidence in blocks:
        [theorem] = parse(f"theorem t let x, y : real let n : int {text}", "t.proof")
        [step] = theorem.steps
        confirm(step.problem, verdict, evidence)
        found = StepResult(step=step, verdict=verdict, evidence=evidence)
        results.append(TheoremResult(theorem, (found,), (), instance={}))
    return Audit(tuple(results))


def proved(text, true, *defined):
    return text, "proved", Certificate(defined, true)


@pytest.mark.slow
def test_the_whole_library(compiled, tmp_path):
    done = run(tmp_path, "--coq", "--json", "--timeout", "60")
    report = json.loads(done.stdout, parse_int=pytest.fail, parse_float=pytest.fail)
    steps = [step for block in report["theorems"] for step in block["steps"]]
    results = {(step["verdict"], step["coq"]["result"]) for step in steps}
    assert results - {("refuted", "replayed")} == {("proved", "replayed"), ("refuted", "skipped")}
    assert report["coq"]["rows"] == {r.name: {"result": "replayed"} for r in all_rows().values()}
    assert report["coq"]["rows"].keys() >= LEMMAS.keys()
    for name in HEADLINES:
        assert report["coq"]["theory"][name] == {"result": "replayed"}
    assert set(report["coq"]["axioms"]) >= CLASSICAL
    assert (done.returncode, done.stderr) == (0, "")


def test_the_example_of_the_manual(compiled, tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "coq.md").read_text()
    shown = re.search(r"\$ cat (\S+)\n(.*?)\$ exact audit (.*?)\n(.*?)```", page, re.DOTALL)
    (tmp_path / shown[1]).write_text(shown[2])
    done = run(tmp_path, *shown[3].split())
    assert re.fullmatch(re.escape(shown[4]).replace(r"\.\.\.", r"\d+"), done.stdout)
    statement = re.search(r"```coq\n(.*?)```", page, re.DOTALL)[1]
    assert statement in (tmp_path / "replay" / "Replay.v").read_text()


def test_the_files_that_are_kept_compile_and_a_hostile_name_stays_text(compiled, tmp_path):
    name = 'a *) Axiom bad : False. (* ".proof'
    text = "theorem Qed let fun, α : real assume fun > α, α > 0 show log(fun) > log(α)\n"
    (tmp_path / name).write_text(text + "theorem empty let x : real assume x < x show x = 1")
    done = run(tmp_path, name, "--coq-dir", "kept")
    assert "Coq, steps: 2 replayed." in done.stdout
    assert done.returncode == 1  # for the vacuous theorem
    kept = tmp_path / "kept"
    assert {path.stem for path in kept.glob("*.v")} == {*theory.bundled(), "Replay"}
    with (kept / "Replay.v").open("a") as file:
        file.write("Fail Check bad.\n")
    coqc = ["coqc", "-Q", compiled, "Exact", "Replay.v"]
    assert "classic" in subprocess.check_output(coqc, cwd=kept, text=True)


def test_each_kind_of_evidence_is_reported_for_what_it_is(compiled):
    clash = infer("linear", "false", "x < x", terms="1")
    false = infer("linear", "false", "0 > 1", terms="1")
    cases = infer("excluded_middle", "0 > 1 or not 0 > 1", terms="0 > 1")
    opposite = infer("cases", "not 0 > 1", cases, infer("weaken", "not 0 > 1", false), "not 0 > 1")
    audit = by_hand(
        ("assume x < x show x = 1", "vacuous", clash),
        ("show 0 > 1", "refuted", Denial(Certificate((), opposite), {})),
        ("show 0 > 1", "refuted", {}),
        ("show 0 > 1", "unknown", None),
    )
    replayed = replay(audit)
    written = [block["steps"][0]["coq"] for block in replayed.to_json()["theorems"]]
    assert [step["result"] for step in written] == ["replayed", "replayed", "skipped", "skipped"]
    assert ["kernel" in step.get("reason", "") for step in written] == [False, True, True, False]
    assert "Coq, steps: 2 replayed, 2 skipped." in str(replayed)


def test_a_step_that_cannot_be_replayed_is_undecided(compiled):
    special = "log(factorial(100000)) > 1"
    slow = infer("enclose", "pi < 3.2", terms="262144; false")
    blocks = exact.audit_text(f"theorem t show {special}").theorems
    audit = Audit((*blocks, *by_hand(proved("show pi < 3.2", slow))))
    replayed = replay(audit, timeout=5)
    assert (audit.status, replayed.status) == (0, 3)
    first, second = replayed.steps.values()
    assert first == Outcome("unfinished", "a value is too large or too small for Coq to write out")
    assert (second.result, "ran out of" in second.reason) == ("unfinished", True)
    assert all(outcome.result == "replayed" for outcome in replayed.rows.values())


def test_each_planted_kernel_fault_is_caught(compiled, monkeypatch):
    """This kernel skips its side conditions, takes any ball, and forgets a supposition."""
    monkeypatch.setattr(rules, "_need", lambda met, what: None)
    monkeypatch.setattr(calculus, "ball_sign", lambda ball: 1)
    monkeypatch.setitem(rules.RULES, "suppose", lambda claim, premises, terms: frozenset())
    family = "let R : index -> real let j : index"
    sound = proved(
        "assume x <= y show x < y + 1", infer("linear", "x < y + 1", "x <= y", terms="1")
    )
    forged = [
        proved("assume x <= y show x < y", infer("linear", "x < y", "x <= y", terms="1")),
        proved("assume x <= y show y <= x", infer("linear", "y <= x", "x <= y", terms="-1")),
        proved("show pi > 3.1416", infer("enclose", "pi > 3.1416", terms="64; false")),
        *(
            proved(f"show {claim}", infer("enclose", claim, terms="64; false"))
            for claim in ("normal_cdf(0) > 0.5", "normal_cdf(1.96) > 0.97501")
        ),
        proved("show x > 0", infer("suppose", "x > 0")),
        proved("assume a: x > 0 assume b: y > 0 show x > 0 by b", infer("suppose", "x > 0")),
        proved("show x = y", infer("rewrite", "x = y")),
        proved("assume y > 0 show x > 0", infer("weaken", "x > 0", "y > 0")),
        proved("show exp(x) > 1", infer("exp_pos", "exp(x) > 1", terms="x")),
        # True of Coq's total functions, but not defined.
        proved("show 0*log(x) = 0", infer("linear", "0*log(x) = 0"), infer("suppose", "x > 0")),
        proved(
            "assume x <= y show -x <= -y",
            infer("mean_value", "-x <= -y", "x <= y", infer("linear", "1 >= 0"), terms="-t; t"),
        ),
        proved(
            f"{family} assume R[j] > 0 show forall k: R[k] > 0",
            infer("generalize", "forall k: R[k] > 0", "R[j] > 0", terms="j"),
        ),
        ("assume x <= x show x = 1", "vacuous", infer("linear", "false", "x <= x", terms="1")),
    ]
    replayed = replay(by_hand(*forged, sound))
    results = [outcome.result for outcome in replayed.steps.values()]
    assert results == ["rejected"] * len(forged) + ["replayed"]
    assert not replayed


def test_a_planted_false_row_is_caught(compiled, tmp_path):
    package = shutil.copytree(Path(exact.__file__).parent, tmp_path / "exact")
    proofs = shutil.copytree(files("exact.proofs").joinpath("coq").parent, package / "proofs")
    for table, true, false in (
        ("lemmas.table", "=> x + 1 <= exp(x)", "=> x + 1 < exp(x)"),
        ("probability.table", "<= 2*exp(-2*n*t^2", "<= exp(-2*n*t^2"),
    ):
        (proofs / table).write_text((proofs / table).read_text().replace(true, false))
    (tmp_path / "a.proof").write_text(TRUE)
    done = run(tmp_path, "a.proof", "--coq", PYTHONPATH=str(tmp_path))
    rejected = re.findall(r"Coq, table row (\w+): rejected", done.stdout)
    assert (rejected, done.returncode) == (["add_one_le_exp", "hoeffding"], 1)


def test_an_admitted_row_is_caught(compiled, tmp_path, monkeypatch):
    altered = shutil.copytree(compiled, tmp_path / "theory")
    text = theory.bundled()["Lemmas"].replace("Proof. apply ln_1. Qed.", "Admitted.")
    (altered / "Lemmas.v").write_text(text)
    subprocess.run(["coqc", "-Q", ".", "Exact", "Lemmas.v"], cwd=altered, check=True)
    monkeypatch.setattr(theory, "compiled", lambda *arguments: altered)
    replayed = replay(by_hand(proved("show 0 < 1", infer("linear", "0 < 1"))))
    reason = "the theory assumes Exact.Lemmas.log_one without proof"
    assert (replayed.rows["log_one"], replayed.status) == (Outcome("rejected", reason), 1)


@pytest.mark.parametrize(
    "planted",
    [
        ["Axiom stray : False.", "Definition bad : 0 = 1 := match stray with end."],
        ["Axiom classic : False.", "Definition bad : 0 = 1 := match classic with end."],
        ["#[bypass_check(guard)] Fixpoint bad (n : nat) : False := bad n."],
    ],
    ids=["stray", "under an allowed name", "unchecked recursion"],
)
def test_whatever_else_is_assumed_is_caught(coq, planted):
    for sentence in planted:
        coq.ask(sentence)
    with pytest.raises(Rejected, match="assum"):
        check_axioms(coq, ["bad"])


def test_the_cache_follows_the_sources_and_mends_itself(compiled):
    def build(text):
        with Programs() as programs:
            return theory.compiled({"One": text}, "", programs) / "One.vo"

    first = build("Definition one := 1.")
    stamp = first.stat().st_mtime_ns
    assert build("Definition one := 1.").stat().st_mtime_ns == stamp
    assert build("Definition one := 2.") != first
    first.unlink()
    assert build("Definition one := 1.").is_file()
    with pytest.raises(Rejected, match=r"One\.v:1: "):
        build("Definition one := two.")


def test_no_file_of_the_theory_assumes_anything():
    words = r"\b(Admitted|admit|Abort|Axioms?|Parameters?|Conjectures?|Unset|bypass_check)\b"
    assert [name for name, text in theory.bundled().items() if re.search(words, text)] == []
