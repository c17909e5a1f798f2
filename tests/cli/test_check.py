"""`exact check` with each kind of target, the examples of the manual, and the test to paste."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
MINE = """
import numpy as np
def radius(count, delta, scale):
    return {"value": np.sqrt(np.log(2 / delta) / (scale * count))}
def choose(risks, n, alpha, weights):
    return np.argmin(risks + SCALE * np.sqrt(np.log(2 / alpha / np.array(weights)) / n))
"""


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checked(*arguments):
    done = run("check", *arguments, "--json")
    return done.exit_code, json.loads(done.stdout)


def passes(test):
    scope = {}
    exec(test, scope)  # noqa: S102
    try:
        next(function for name, function in scope.items() if name.startswith("test_"))()
    except AssertionError:
        return False
    return True


def test_python_example():
    status, report = checked("penalty", "--python", f"{EXAMPLES}/penalty.py:penalty")
    assert (status, report["verdict"]) == (0, "pass")
    assert report["diagnosis"] is report["counterexample"] is None
    assert passes(report["test"])


@pytest.mark.parametrize(("program", "name"), [("node", "penalty.js"), ("cc", "penalty.c")])
def test_example_passes_and_its_pasted_test_tells_a_fault(program, name):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")

    def install(source):
        Path(name).write_text(source)
        if program == "cc":
            subprocess.run(["cc", name, "-o", "penalty", "-lm"], check=True)

    command, source = (
        "./penalty" if program == "cc" else f"node {name}",
        (EXAMPLES / name).read_text(),
    )
    install(source.replace("sides * size", "sides"))
    status, report = checked("penalty", "--command", command)
    assert (status, report["verdict"], report["fault"]) == (1, "unsafe", "size-left-out")
    assert not passes(report["test"])
    install(source)
    assert passes(report["test"])
    assert checked("penalty", "--command", command)[0] == 0


@pytest.mark.parametrize("arrays", [[], ["--vectorised"], ["--array", "alpha"]])
def test_pasted_test_calls_as_the_check_did(arrays):
    options = ["--map", "0=n", "--map", "delta=alpha", "--fix", "scale=2", "--pick", "value"]
    Path("mine.py").write_text(MINE.replace("log(", "log2("))
    status, report = checked("penalty", "--python", "mine.py:radius", *options, *arrays)
    assert (status, report["verdict"], report["fault"]) == (1, "conservative", "log-base")
    assert not passes(report["test"])
    Path("mine.py").write_text(MINE)
    assert passes(report["test"])


def test_pasted_test_of_a_selector():
    Path("mine.py").write_text(MINE.replace("SCALE", "1"))
    status, report = checked("select", "--python", "mine.py:choose")
    assert (status, report["fault"], passes(report["test"])) == (1, "n-for-2n", False)
    Path("mine.py").write_text(MINE.replace("SCALE", "0.5**0.5"))
    assert passes(report["test"])


def test_a_selector_as_a_command():
    code = "import sys\nfor line in sys.stdin: print(0)"
    Path("first.py").write_text(code)
    status, report = checked("select", "--command", f"{sys.executable} first.py")
    assert (status, report["verdict"], report["counterexample"]["got"]) == (1, "unsafe", "0")


def test_baseline():
    Path("mine.py").write_text("def f(n, alpha): return 0.0")
    arguments = ["check", "penalty", "--python", "mine.py:f"]
    assert run(*arguments).exit_code == 1
    assert run(*arguments, "--save-baseline", "old.json").exit_code == 0
    done = run(*arguments, "--baseline", "old.json")
    assert (done.exit_code, "new since the baseline: none" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    "table",
    [
        "n,alpha,output\n100,0.05,0.13581015157406195\n1000,0.05,nan\n",
        "N;Alpha;Output\r\n100;0,05;0,13581015157406195\r\n1000;0,05;\r\n",
        '{"n": 100, "alpha": 0.05, "output": 0.13581015157406195}\n'
        '{"n": 1e3, "alpha": 0.05, "output": null}\n',
    ],
)
def test_records_as_people_save_them(table):
    Path("record").write_text(table)
    status, report = checked("penalty", "--recorded", "record")
    assert (status, report["cases"]) == (1, {"pass": "1", "error": "1"})
    assert report["counterexample"]["inputs"] == {"n": "1000", "alpha": "0.05"}


@pytest.mark.parametrize(
    ("name", "column"), [("hoeffding_bentkus", "hex_nearest"), ("select", "minimizers")]
)
def test_vectors_serve_as_a_record(name, column):
    run("vectors", name, "--tier", "examples", "--tier", "counts", "--csv", "-o", "cases.csv")
    status, report = checked(name, "--recorded", "cases.csv", "--pick", column, "--ulps", 0)
    assert (status, list(report["cases"])) == (0, ["pass"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("n,alpha,output\n100,2,0.1\n", "record 1: penalty needs alpha < 1"),
        ("n,alpha,output\n1.5,0.1,0.1\n", "whole number"),
        ("n,alpha,output\n100,,0.1\n", "missing"),
        ("n,alpha,output\n[1],0.1,0.1\n", "one number"),
        ("n,alpha,output\n1e999,0.1,0.1\n", "range of a float"),
        ("n,alpha,result\n100,0.1,0.1\n", "--pick"),
        ("n,delta,output\n100,0.1,0.1\n", "--map"),
    ],
)
def test_bad_record(table, message):
    Path("record.csv").write_text(table)
    done = run("check", "penalty", "--recorded", "record.csv")
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


def test_a_target_is_needed():
    done = run("check", "penalty")
    assert (done.exit_code, "--python" in done.stderr) == (2, True)


def test_an_expression_and_its_pasted_test():
    source = "from math import *\nclass Radius:\n def at(_, n, c): return sqrt(log({}/(1-c))/n/2)"
    Path("mine.py").write_text(source.format(3))
    words = ["--python", "mine.py", "--call", "Radius().at(n, 1 - alpha)", "alpha=1e-3..0.5"]
    status, report = checked("penalty", *words)
    assert (status, report["fault"], passes(report["test"])) == (1, "extra-factor", False)
    Path("mine.py").write_text(source.format("2.0"))
    assert passes(report["test"])


def test_every_domain_counts_and_a_formula_may_start_with_a_sign():
    call = ["--python", "math", "--call", "-a - b if a <= 1 and b <= 1 else 7"]
    assert checked("-a - b", "--domain", "a <= 1", "--domain", "b <= 1", *call)[0] == 0


@pytest.mark.parametrize("words", [["--rtol", "1", "--rtol=2"], ["--python", "a", "--python", "b"]])
def test_a_repeated_option_is_refused(words):
    done = run("check", "penalty", *words)
    assert (done.exit_code, "given twice" in done.stderr) == (2, True)


def test_a_column_of_numbers_is_mapped_or_ignored():
    Path("r.csv").write_text("n,alpha,M,output\n100,0.05,20,0.13581015157406195\n")
    statuses = [
        run("check", "penalty", "--recorded", "r.csv", *words).exit_code
        for words in ([], ["--map", "M=size"], ["--ignore", "M"])
    ]
    assert statuses == [2, 1, 0]
