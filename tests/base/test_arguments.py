"""An argument of any type either works or is refused with `InputError`."""

import inspect
import math
from contextlib import suppress

import numpy as np
import pytest

import exact

ODD = [None, [], [None], [[1]], {1: 2}, {"n": ["n"]}, "zz", b"n", True, object(), 1j, math.nan]
ODD += [np.int64(2), np.float32(0.5), np.array([1, 2]), np.array(1)]
CALLING = ["names", "fixed", "pick", "arrays", "vectorised", "timeout"]


def tail(n, t):
    return 2 * math.exp(-2 * n * t * t)


CALLS = {
    "audit_text": {"text": "theorem t show 1 < 2"},
    "best_scale": {"n": 100, "alpha": "0.1", "A": 1, "a": 2, "c": 1},
    # The target lacks t, so each call ends once its arguments have been read.
    "check": {"quantity": "hoeffding_tail", "target": lambda n: 0},
    "coverage": {"bound": lambda k: 1.0, "n": 3, "alpha": "0.1"},
    "formula": {"expression": "x"},
    "prove": {"claim": "1 < 2"},
    "select": {"risks": [0.1, 0.2], "n": 10, "alpha": "0.1"},
    "select_countable": {"scale": lambda j: (0, 2**j), "n": 10, "alpha": "0.1"},
    "select_losses": {"losses": {"a": [0, 1], "b": [1, 1]}, "alpha": "0.1"},
    "simulate_coverage": {"bound": lambda sample: 1.0, "n": 2, "alpha": "0.1", "trials": 3},
    "simultaneous_miss": {"penalties": "0.25", "n": 2, "alpha": "0.1", "true_risks": "0.5"},
    "vectors": {"quantity": "hoeffding_tail", "ranges": {"n": 9, "t": 0.1}, "tiers": "examples"},
}


@pytest.mark.parametrize("name", CALLS)
def test_no_other_error_escapes(name):
    function = getattr(exact, name)
    parameters = [*inspect.signature(function).parameters]
    for parameter in [*parameters[:-1], *CALLING] if "calling" in parameters else parameters:
        for odd in ODD:
            with suppress(exact.InputError):
                function(**{**CALLS[name], parameter: odd})


def test_positions_single_names_and_numpy_scalars_work():
    report = exact.check(
        "hoeffding_tail",
        lambda *given: [given[2] * tail(*given[:2])],
        names={0: "n", np.int64(1): "t"},
        fixed={2: np.int64(1)},
        pick=np.int64(0),
        ranges={"n": np.array([1, 9]), "t": np.float32(0.5)},
        rtol=np.float32(1e-6),
        timeout=np.int64(5),
        extremes=np.False_,
    )
    assert report.verdict == "pass"
    assert {f.inputs["n"] for f in report.findings} == {*range(1, 10)}
    report = exact.check("1/steps", lambda steps: 1 / steps, integers="steps", domain="steps >= 5")
    assert (report.verdict, min(f.inputs["steps"] for f in report.findings)) == ("pass", 5)
    assert exact.prove("1 < 2", timeout=np.int64(5))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"extremes": "False"}, "True or False"),
        ({"names": {0: "n", "0": "t"}}, "twice"),
        ({"fixed": {"t": object()}}, "functools.partial"),
        ({"baseline": 3}, "path of a file"),
    ],
)
def test_what_has_no_one_meaning_is_refused(options, message):
    with pytest.raises(exact.InputError, match=message):
        exact.check("hoeffding_tail", tail, **options)


@pytest.mark.parametrize(
    ("target", "hint"),
    [(lambda count, t: 0, "names={'count': 'n'}"), (lambda t: 0, "names={THEIRS: 'n'}")],
)
def test_a_hint_names_the_python_argument(target, hint):
    with pytest.raises(exact.InputError) as refusal:
        exact.check("hoeffding_tail", target)
    assert hint in str(refusal.value)
