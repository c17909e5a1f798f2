"""`exact coverage`: each kind of target, the JSON fields and the exit statuses."""

import json
import shlex
import sys

import pytest
from commands import run

SOURCE = """
import json, math, random, sys

def tight(k, n): return (k + 1) / n
def pair(k, n): return (k - 1) / n, (k + 1) / n
def broken(k, n): return 1 + 1 / (n - k)
def quarter(n): return 0.25
def three(n): return 3 / n
def negative(n): return -1
def endless(n, size): return math.inf
def mean(sample): return sum(sample) / len(sample)
def one(sample): return 1
def fixed(k, n, delta=0.001): return 1
def confident(k, n, alpha): return (k + 1) / n if alpha == 0.75 else 0
DRAWN, SEEDED = random.random(), random.Random(0)
def drawn(k): return 1 + DRAWN
def seeded(k): return 1 + SEEDED.random()
def rarely(k): return 1 + (k == 0) * random.random()

if __name__ == "__main__":
    for line in sys.stdin:
        case = json.loads(line)
        print(json.dumps(globals()[sys.argv[1]](case["k"], case["n"])))
"""
PROGRAM = f"{shlex.quote(sys.executable)} f.py"


@pytest.fixture
def coverage(tmp_path, monkeypatch):
    (tmp_path / "f.py").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)
    return lambda line: run("coverage", *shlex.split(line))


@pytest.mark.parametrize(
    ("line", "status", "verdict", "miss", "risk"),
    [
        ("--python f.py:tight n=2 alpha=0.25", 0, "pass", 0.25, 0.5),
        ("--python f.py:tight --vectorised n=2 alpha=1/5", 1, "unsafe", 0.25, 0.5),
        (f'--command "{PROGRAM} tight" n=2 alpha=0.2', 1, "unsafe", 0.25, 0.5),
        (f'--command "{PROGRAM} pair" --side both n=2 alpha=0.3', 0, "pass", 0.25, 0.5),
        ("--python f.py:pair --side lower --pick 0 n=2 alpha=0.3", 0, "pass", 0.25, 0.5),
        ("--python f.py:broken n=3 alpha=0.1", 1, "error", 1, 1),
        (
            "--python f.py:quarter --penalty n=2 alpha=0.1 size=3 true_risk=1/2",
            1,
            "unsafe",
            0.875,
            0.5,
        ),
        # The float 0.3 is below 3/10, which must not turn k = 2 and k = 8 into misses.
        ("--python f.py:three --penalty n=10 alpha=0.05 true_risk=1/2", 0, "pass", 22 / 1024, 0.5),
        ("--python f.py:endless --penalty n=2 alpha=0.1", 0, "pass", 0, 0.5),
        ("--python f.py --call pair(k,n)[1] n=2 alpha=0.25", 0, "pass", 0.25, 0.5),
        ("--python f.py:tight --anytime n=2 alpha=0.25", 0, "pass", 0.25, 0.5),
        ("--python f.py:tight n=2 alpha=0.4 --convention alpha=alpha/2", 1, "unsafe", 0.25, 0.5),
        ("--python f.py:confident n=2 alpha=3/4 --convention alpha=1-alpha", 0, "pass", 0.25, 0.5),
        ("--python f.py:confident n=2 alpha=1/4 --convention alpha=1-alpha", 0, "pass", 0.25, 0.5),
        # Each of two candidates misses with probability 1/4, and either with 7/16 to 1/2.
        ("penalty=1/n n=2 alpha=0.45 size=2 --side upper", 3, "unknown", 7 / 16, 0.5),
        ("penalty=1/n n=2 alpha=0.45 size=2 --side upper --independent", 0, "pass", 7 / 16, 0.5),
        ("penalty=1/n n=2 alpha=0.3 --side upper", 0, "pass", 0.25, 0.5),
        ("--python f.py:one --sample n=3 alpha=0.1 true_risk=0.3 trials=9", 3, "unknown", 0, 0.3),
    ],
)
def test_results(coverage, line, status, verdict, miss, risk):
    result = coverage(line + " --json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["verdict"]) == (status, verdict)
    assert {type(report[key]) for key in ("worst_miss", "at_risk")} == {str}
    assert (float(report["worst_miss"]), float(report["at_risk"])) == pytest.approx((miss, risk))
    assert coverage(line).stdout.startswith(f"{verdict}: ")


@pytest.mark.parametrize("name", ["drawn", "seeded", "rarely"])
def test_answers_that_vary_are_not_certified(coverage, name):
    result = coverage(f"--python f.py:{name} n=30 alpha=0.05")
    assert (result.exit_code, "vary" in result.stdout) == (3, True)


def test_a_penalty_without_an_answer_is_at_fault(coverage):
    result = coverage("--python f.py:negative --penalty n=2 alpha=0.1")
    assert result.exit_code == 1
    assert "negative" in result.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("n=10 alpha=0.1", "give one of"),
        ("--python f.py:quarter penalty=0.1 n=10 alpha=0.1", "give one of"),
        ("--python f.py:tight n=10", "needs alpha"),
        ("--python f.py:tight n=10 alfa=0.1", "did you mean alpha?"),
        ("--python f.py:tight n=10 alpha=0.1 size=3", "it goes with --penalty"),
        ("--python f.py:mean n=10 alpha=0.1", "needs sample"),
        ("--python f.py:mean --sample --penalty n=10 alpha=0.1", "not both"),
        ("--python f.py:fixed n=10 alpha=0.1", "--map delta=alpha"),
        ("--python f.py:tight n=10 alpha=0.1 --convention sides=1", "--side"),
        ("penalty=1/n n=10 alpha=0.1 --anytime", "--anytime with a bound"),
        ("penalty=1/M n=10 alpha=0.1", "not in M"),
    ],
)
def test_bad_input(coverage, line, message):
    result = coverage(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
