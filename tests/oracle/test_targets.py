"""A target's misbehaviour costs one case, and leaves no process behind."""

import math
import os
import subprocess
import sys
import threading
import time
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import exact
from exact.base.errors import InputError
from exact.oracle.targets import Calling, Command, Failure, Function, Recorded, as_target
from exact.oracle.targets.target import LOSSES

CASES = [{"n": n, "alpha": 0.5} for n in range(1, 8)]
QUICK = Calling(timeout=0.7)


def outcomes(target, cases=CASES):
    with target:
        target.accept(["n"], ["alpha"])
        return [x.kind if isinstance(x, Failure) else x for x in target.ask(cases)]


def program(tmp_path, at_three, before=""):
    path = tmp_path / "program.py"
    path.write_text(
        f"import json, os, subprocess, sys, time\n{before}\nfor line in sys.stdin:\n"
        f"    n = json.loads(line)['n']\n    if n == 3: {at_three}\n    print(2 * n)\n"
    )
    return Command([sys.executable, "-S", path], QUICK)


@pytest.mark.parametrize(
    ("act", "third"),
    [
        (lambda: 1 / 0, "exception"),
        (lambda: sys.exit(0), "exception"),
        (lambda: os._exit(3), "crash"),
        (lambda: time.sleep(60), "hang"),
        (lambda: math.nan, "nan"),
        (lambda: None, "answer"),
        (lambda: (1, 2), "answer"),
        (lambda: True, "answer"),
        (lambda: print(17) or os.write(1, b"18\n") + 3, 6),
        (lambda: Decimal(6), 6),
        (lambda: np.array([6.0]), 6),
        (lambda: 10**400, math.inf),
    ],
)
def test_function_loses_one_case(act, third):
    target = Function(lambda n: act() if n == 3 else 2 * n, QUICK)
    assert outcomes(target) == [2, 4, third, 8, 10, 12, 14]


@pytest.mark.parametrize(
    ("act", "third"),
    [
        ("1 / 0", "crash"),
        ("sys.exit(0)", "answer"),
        ("time.sleep(60)", "hang"),
        ("print('NaN'); continue", "nan"),
        ("print('undefined'); continue", "answer"),
        ("continue", "answer"),
        ("print(99)", "answer"),
        ("print('working...')", 6),
    ],
)
def test_command_loses_one_case(tmp_path, act, third):
    assert outcomes(program(tmp_path, act)) == [2, 4, third, 8, 10, 12, 14]


def test_command_may_buffer_its_output(tmp_path):
    buffered = "sys.stdout = open(1, 'w', 65536)"
    assert outcomes(program(tmp_path, "os._exit(1)", buffered)) == [2, 4, "crash", 8, 10, 12, 14]
    with program(tmp_path, "pass", buffered) as target:
        target.accept(["n"])
        assert [target.ask([{"n": n}]) for n in (1, 2, 3)] == [[2], [4], [6]]


def test_what_a_command_starts_ends_with_it(tmp_path):
    note = tmp_path / "pid"
    start = f"open({str(note)!r}, 'w').write(str(subprocess.Popen(['sleep', '60']).pid))"
    assert outcomes(program(tmp_path, start))[2] == 6
    state = Path(f"/proc/{note.read_text()}/stat")
    time.sleep(0.2)
    assert not state.exists() or state.read_text().split()[2] == "Z"


def test_a_crash_or_hang_among_many_cases_costs_one_and_repeats_none(tmp_path):
    def bound(n):
        with (tmp_path / "calls").open("a") as calls:
            print(n, file=calls)
        if n in (0, 255, 256, 700):
            os._exit(3)
        return time.sleep(60) if n == 400 else n / 7

    lost = dict.fromkeys((0, 255, 256, 700), "crash") | {400: "hang"}
    found = outcomes(Function(bound, QUICK), [{"n": n} for n in range(701)])
    assert found == [lost.get(n, n / 7) for n in range(701)]
    assert (tmp_path / "calls").read_text().split() == [*map(str, range(701))]


def test_misbehaviour_costs_a_check_its_own_case():
    def moody(n, alpha):
        print("working")
        if n == 70:
            os._exit(1)
        if n == 71:
            time.sleep(60)
        return math.nan if n == 72 else math.sqrt(math.log(2 / alpha) / (2 * n))

    report = exact.check("penalty", moody, timeout=1)
    kinds = {f.inputs["n"]: f.got.kind for f in report.faults}
    assert (report.verdict, kinds) == ("error", {70: "crash", 71: "hang", 72: "nan"})


def test_floats_come_back_bit_for_bit():
    floats = [-0.0, 5e-324, 0.1, 1e22, 2.0, math.inf, -math.inf]
    assert repr(outcomes(Function(lambda n: floats[n - 1]))) == repr(floats)


def test_endless_crashes_are_cut_short():
    found = outcomes(Function(lambda n: os._exit(1)), CASES * 10)
    assert found == ["crash"] * LOSSES + ["skipped"] * (70 - LOSSES)


def test_a_command_line_meets_no_shell(tmp_path):
    outcomes(Command(f"echo 1; touch {tmp_path}/made"), CASES[:1])
    assert not list(tmp_path.iterdir())


def test_names_fixed_values_and_picking():
    def interval(count, level, method):
        return (count, count * level if method == "beta" else 0)

    target = as_target(
        interval, names={"0": "n", "level": "alpha"}, fixed={"method": "beta"}, pick=1
    )
    assert outcomes(target, CASES[:2]) == [0.5, 1]


def test_arrays_are_split_until_the_bad_case_is_alone():
    def doubled(n, alpha):
        assert isinstance(alpha, float)
        assert 3 not in n
        return 2 * n

    assert outcomes(as_target(doubled, arrays=["n"])) == [2, 4, "exception", 8, 10, 12, 14]


def test_lists_stay_whole():
    samples = [{"n": [1, 2], "alpha": 0.5}, {"n": [3], "alpha": 0.5}]
    assert outcomes(Function(lambda n: sum(n)), samples) == [3, 3]
    assert outcomes(as_target(lambda n, alpha: n.mean() * alpha, vectorised=True), samples) == [
        0.75,
        1.5,
    ]


def test_a_file_runs_in_the_named_interpreter(tmp_path):
    (tmp_path / "mine.py").write_text(
        "print('hello')\nclass A:\n    f = staticmethod(lambda n: -n)"
    )
    assert outcomes(Function(f"{tmp_path}/mine.py:A.f", None, sys.executable), CASES[:1]) == [-1]
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Function("math:sqr"), "did you mean sqrt"),
        (lambda: Function("no_such_module:f"), "--interpreter"),
        (lambda: Function("math"), "MODULE:NAME"),
        (lambda: Function(lambda count: 0), "--map count=n"),
        (lambda: Function(lambda alpha: 0), "no parameter n"),
        (lambda: as_target(lambda n: 0, fixed={"m": 1}), "no parameter m"),
        (lambda: as_target(lambda n: 0, names={"n": "alpah"}), "did you mean alpha"),
        (lambda: Command("no-such-program"), "cannot be run"),
        (lambda: Command("'open"), "split"),
        (lambda: Recorded({"n": ["1"]}), "no column output"),
    ],
)
def test_a_target_that_cannot_be_called_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        outcomes(make())


def test_recorded_outputs_are_looked_up():
    record = Recorded({"n": ["2", "1"], "output": ["0x1p-1", "nan"]})
    assert outcomes(record, CASES[:3]) == ["nan", 0.5, "skipped"]


def test_a_first_answer_may_be_slow(tmp_path):
    calls = []
    slow = Function(lambda n: (calls or time.sleep(1), calls.append(n), 2 * n)[2], QUICK)
    assert outcomes(slow) == [2, 4, 6, 8, 10, 12, 14]
    assert outcomes(program(tmp_path, "pass", "time.sleep(1)")) == [2, 4, 6, 8, 10, 12, 14]


def test_a_function_meets_no_lock_that_this_process_holds(tmp_path, monkeypatch):
    (package := tmp_path / "locking").mkdir()
    (package / "__init__.py").write_text(
        "import threading\nLOCK = threading.Lock()\ndef f(n):\n    with LOCK: return n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with (module := __import__("locking")).LOCK:
        assert outcomes(Function(module.f), CASES[:2]) == [1, 2]


def test_a_script_sends_its_globals_caches_and_precision(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import decimal, functools, mpmath\nfrom exact.oracle.targets import Function\n"
        "mpmath.mp.prec, decimal.getcontext().prec, base = 200, 50, 0\n"
        "@functools.cache\ndef total(n): return total(n - 1) + 1 if n else base\n"
        "base = 1000\n"
        "with Function(lambda n: total(n) + mpmath.mp.prec + decimal.getcontext().prec) as f:\n"
        "    f.accept(['n']); print(f.ask([{'n': 3}]))"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "[1253]\n"


@pytest.mark.parametrize(
    ("body", "answer", "imports"),
    [
        ("return math.comb(n + 4, 2) + int(Fraction(6, 3)) + depth(1500)", 1512, 1),
        ("return library.setting", 7, 2),
        ("import library as late; return late.setting", 7, 2),
        ("return __import__('library').setting", 7, 2),
        ("return helper()", 7, 2),
    ],
)
def test_a_file_is_imported_again_only_for_a_library_that_it_may_set(
    tmp_path, body, answer, imports
):
    (tmp_path / "library.py").write_text("setting = 0\ndef read(): return setting")
    (tmp_path / "own.py").write_text(
        "import math, sys, library\nfrom fractions import Fraction\nfrom library import read\n"
        "library.setting = 7\nsys.setrecursionlimit(2000)\n"
        "with open('imports', 'a') as log: log.write('x')\n"
        "def depth(n): return n and depth(n - 1) + 1\ndef helper(): return read()\n"
        f"def f(n): {body}"
    )
    script = (
        "import own\nfrom exact.oracle.targets import Function\n"
        "with Function(own.f) as f: f.accept(['n']); print(f.ask([{'n': 1}]))"
    )
    shown = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path)
    assert shown == f"[{answer}]\n"
    assert len((tmp_path / "imports").read_text()) == imports


def test_a_function_that_cannot_be_sent_is_refused():
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"FILE\.py:NAME"):
        Function(lambda n: lock.locked())


def test_an_expression_has_our_names_before_the_modules(tmp_path):
    (tmp_path / "mine.py").write_text("alpha = 99\nclass A:\n    def at(self, x): return 10 * x")
    call = "sum(A().at(i) for i in range(n)) + alpha"
    assert outcomes(as_target(f"{tmp_path}/mine.py", call=call), CASES[:3]) == [0.5, 10.5, 30.5]
    assert outcomes(as_target("os.path", call="len(os.path.sep * n)"), CASES[:2]) == [1, 2]


@pytest.mark.parametrize(
    ("source", "call", "message"),
    [
        ("math", "sqr(n)", "did you mean sqrt"),
        ("math", "n * alpah", "did you mean alpha"),
        ("math", "sqrt(n", "SyntaxError"),
        ("math:sqrt", "n", "MODULE or FILE.py alone"),
    ],
)
def test_an_expression_that_cannot_be_called_is_refused(source, call, message):
    with pytest.raises(InputError, match=message):
        outcomes(as_target(source, call=call))


@pytest.mark.parametrize(
    ("call", "vectorised"), [("(n, -n)", False), ("(n, -n)", True), ("array([[n], [-n]])", False)]
)
def test_a_pair_comes_from_one_call(call, vectorised):
    target = as_target("numpy", call=call, vectorised=vectorised)
    target.shape = (2,)
    assert outcomes(target, CASES[:3]) == [1, -1, 2, -2, 3, -3]


@pytest.mark.parametrize(
    ("line", "pair"), [("[1, 2.5]", [1, 2.5]), ("1 2.5", [1, 2.5]), ("1,2,3", ["answer"] * 2)]
)
def test_a_command_may_print_a_pair(line, pair):
    target = Command([sys.executable, "-Sc", f"print({line!r}, end='')"])
    target.shape = (2,)
    assert outcomes(target, CASES[:1]) == pair
