"""The worked examples, hard cases with known answers, and what `select` refuses."""

import json
import math
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import exact
from exact.base import limits

CASES = Path(__file__).with_name("selections.jsonl").read_text().splitlines()
SCALES = {"n": 100, "alpha": "0.1", "sizes": [1, 2, 4], "weights": ["0.5", "0.3", "0.2"]}


def printed(values, places):
    return [str(value.places(places)) for value in values]


def test_three_scales():
    choice = exact.select(["0.32", "0.28", "0.27"], **SCALES, true_risks=["0.30", "0.20", "0.12"])
    assert printed(choice.penalties, 4) == ["0.1358", "0.1564", "0.1731"]
    assert printed(choice.scores, 4) == ["0.4558", "0.4364", "0.4431"]
    assert printed(choice.oracle_bounds, 4) == ["0.5716", "0.5128", "0.4662"]
    assert (choice.index, choice.minimizers, choice.oracle_index) == (1, [1], 2)
    assert printed([choice.bound, choice.oracle_bound], 4) == ["0.4364", "0.4662"]
    assert (choice.violations, choice.event_holds, choice.rescaled) == ([], None, False)


def test_three_candidates_with_given_penalties():
    choice = exact.select(
        ["0.20", "0.23", "0.17"],
        penalties=["0.03", "0.02", "0.06"],
        true_risks=["0.22", "0.24", "0.21"],
    )
    assert (choice.index, choice.minimizers, choice.event_holds) == (0, [0, 2], True)
    assert list(choice.scores) == ["0.23", "0.25", "0.23"]
    assert list(choice.oracle_bounds) == ["0.28", "0.28", "0.33"]
    assert choice.oracle_bound == "0.28"


def test_kraft_weights():
    choice = exact.select([0, 0, 0], 100, "0.05", weights=["1/2", "1/4", "1/8"], true_risks=0)
    assert printed(choice.oracle_bounds, 6) == ["0.296041", "0.318596", "0.339656"]


def test_binary_losses():
    choice = exact.select(
        ["0.32", "0.20"], 100, "0.05", weights=["1/2", "1/4"], true_risks=["0.28", "0.30"]
    )
    assert printed(choice.scores, 6) == ["0.468021", "0.359298"]
    assert (choice.index, choice.event_holds) == (1, True)
    assert choice.oracle_bound.places(6) == Decimal("0.576041")


@pytest.mark.parametrize("padding", [0, 200])
@pytest.mark.parametrize("case", [*map(json.loads, CASES)], ids=range(len(CASES)))
def test_stored_cases(case, padding):
    rows = case["candidates"]
    # Worse copies of a candidate send the same case through the array stages.
    rows = rows + [rows[0] | {"weight": f"({rows[0]['weight']})/1e30"}] * padding
    risks, sizes, weights = ([row[key] for row in rows] for key in ("risk", "size", "weight"))
    choice = exact.select(risks, case["n"], case["alpha"], sizes, weights)
    assert [rows[index]["name"] for index in choice.minimizers] == case["minimizers"]


def test_tie_between_sample_sizes():
    # log(8)/10 = log(64)/20 = log(512)/30
    choice = exact.select([0] * 3, [10, 20, 30], "1/2", weights=["1/2", "1/16", "1/128"])
    assert choice.minimizers == [0, 1, 2]


def test_sizes_closer_than_the_precision_cap():
    assert exact.select([0, 0], 10, "0.1", ["2^1000000 + 1", "2^1000000"]).minimizers == [1]


def test_a_near_tie_past_the_cap_is_undecided(monkeypatch):
    gap = exact.penalty(50, "0.1", 2, "1/2") - exact.penalty(50, "0.1", 1, "1/2")
    arguments = [gap.places(400, round="up"), 0], 50, "0.1", [1, 2]
    assert exact.select(*arguments).minimizers == [1]
    monkeypatch.setattr(limits, "EXTRA_BITS", 256)
    with pytest.raises(exact.UndecidedError):
        exact.select(*arguments)


@pytest.mark.parametrize("copies", [1, 40])
def test_irrational_inputs(copies):
    weights = [f"6/(pi*{j})^2/{copies}" for j in (1, 2, 3)] * copies
    choice = exact.select(["1/pi", "0.3", "sqrt(2)/5"] * copies, 100, "0.1", weights=weights)
    scores = [
        risk + math.sqrt(math.log(20 * copies * (math.pi * j) ** 2 / 6) / 200)
        for j, risk in enumerate([1 / math.pi, 0.3, 2**0.5 / 5], 1)
    ]
    assert choice.minimizers == list(range(np.argmin(scores), 3 * copies, 3))
    assert float(choice.bound) == pytest.approx(min(scores), rel=1e-14)
    assert exact.select([0, 0], 9, "0.1", weights=["1/pi", "1/3"]).minimizers == [1]


@pytest.mark.parametrize("copies", [1, 100])
def test_boundaries_of_slack_and_event_are_included(copies):
    tiny = Fraction(1, 10**80)
    risks = [Fraction(1, 5), Fraction(3, 10), Fraction(3, 10) + tiny] * copies
    choice = exact.select(risks, 50, "0.1", eta="0.1")
    assert choice.admissible == [i for i in range(3 * copies) if i % 3 < 2]
    assert choice.admissible_bound == choice.bound + "0.1"
    choice = exact.select(risks, penalties="0.1", true_risks="0.2")
    assert choice.violations == list(range(2, 3 * copies, 3))
    assert choice.event_holds is False


def test_a_scale_can_refute_the_event():
    assert exact.select(["0.9"], 100, "0.1", [5], true_risks=["0.1"]).event_holds is False


def test_floats_are_binary_and_remember_their_spelling():
    assert exact.select([0.1, "0.1"], 10, "0.1").minimizers == [1]
    for risks in ([0.1, 0.5], np.linspace(0.1, 0.5, 99), np.linspace(0.1, 0.5, 99, dtype="f4")):
        with pytest.raises(exact.InputError, match="binary"):
            exact.select(risks, 10, "0.1").bound.digits(30)


@pytest.mark.parametrize("form", [list, np.array, lambda sizes: [*sizes[:-1], float(sizes[-1])]])
def test_large_integers_are_not_rounded(form):
    sizes = [2**62 + 1] * 50 + [2**62] + [2**62 + 1] * 50 + [2**62 + 2**20]
    assert exact.select(np.zeros(102), np.arange(102) // 60 * -1 + 9, 0.1, form(sizes)).index == 50


def test_later_changes_to_the_input_do_not_reach_the_result():
    risks = np.linspace(0.25, 0.5, 100)
    choice = exact.select(risks, penalties=0)
    risks[:] = 1
    assert choice.bound == "1/4"
    assert choice.scores[-1] == choice.scores[98:][1] == "1/2"


def test_given_penalties_that_nearly_cancel():
    penalties = np.random.default_rng(2).random(3000) / 4
    risks = 0.5 - penalties
    scores = [Fraction(r) + Fraction(p) for r, p in zip(risks, penalties, strict=True)]
    least = min(scores)
    choice = exact.select(risks, penalties=penalties, eta=2.0**-55, true_risks=0.5)
    assert choice.minimizers == [i for i, x in enumerate(scores) if x == least]
    assert choice.admissible == [i for i, x in enumerate(scores) if x - least <= 2.0**-55]
    assert choice.violations == [i for i, x in enumerate(scores) if x < 0.5]
    assert choice.oracle_index == penalties.argmin()


def test_a_million_exact_ties():
    risks = np.tile([0.25, 0.25, 0.25, 0.5], 250_000)
    sizes, weights = np.tile([1, 2, 3, 1], 250_000), np.tile([1, 2, 2, 1], 250_000) * 2.0**-22
    choice = exact.select(risks, 100, 0.05, sizes, weights)
    assert choice.minimizers == [i for i in range(10**6) if i % 4 < 2]
    assert len(exact.select(np.full(10**6, 0.3), 100, 0.05).minimizers) == 10**6


@pytest.mark.parametrize("count", [3, 100])
@pytest.mark.parametrize(
    ("argument", "good", "bad"),
    [
        *(("risks", 0.5, bad) for bad in (math.nan, math.inf, -1e-300, 1 + 2**-52, None, "x")),
        *(("sizes", 2, bad) for bad in (0, 2.5, math.nan, True)),
        *(("n", 9, bad) for bad in (-1, 9.5)),
        *(("weights", 0.001, bad) for bad in (0.0, -0.1, 1.5, math.nan)),
        ("true_risks", 0.5, 1.5),
    ],
)
def test_a_bad_element_is_named(count, argument, good, bad):
    values = [good + (good < 1) * 1e-9 * i for i in range(count)]
    values[1] = bad
    with pytest.raises(exact.InputError, match="at index 1: "):
        exact.select(**{"risks": [0.5] * count, "n": 9, "alpha": 0.1, argument: values})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"risks": []}, "at least one"),
        ({"risks": 0.5}, "sequence"),
        ({"risks": {0.5, 0.2}}, "in order"),
        ({"risks": np.zeros((2, 2))}, "shape"),
        ({"risks": np.ma.array([0.5, 0.1], mask=[0, 1])}, "index 1: the value is masked"),
        ({"sizes": [1]}, "2 risks, but 1 values of size"),
        ({"n": None}, "needs n"),
        ({"alpha": 1}, "alpha < 1"),
        ({"alpha": [0.1, 0.1]}, "one number"),
        ({"loss_range": 0}, "loss_range > 0"),
        ({"loss_range": "0.3"}, "risk = 0.5 and loss_range = 0.3"),
        ({"eta": -1}, "eta >= 0"),
        ({"weights": "0.6"}, "sum to 1.2"),
        ({"penalties": [0, 0]}, "no use for n"),
        ({"penalties": [0, -1], "n": None, "alpha": None}, "penalty >= 0"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(exact.InputError, match=message):
        exact.select(**{"risks": [0.5, 0.2], "n": 9, "alpha": 0.1} | change)


def test_the_event_needs_true_risks():
    with pytest.raises(exact.InputError, match="true_risks"):
        _ = exact.select([0.5], 9, 0.1).event_holds


def test_a_number_past_the_limits_is_refused_with_its_place():
    with pytest.raises(exact.InputError, match=r"at index 1: .*too large"):
        exact.select(["0.1", "9^9^9^9"], n=10, alpha="0.1")
