"""Vector files: their values, their schema, and what stays the same between releases."""

import csv
import json
import math
import os
import subprocess
import sys
from decimal import Decimal, localcontext
from fractions import Fraction
from pathlib import Path

import pytest
from commands import run
from jsonschema import Draft202012Validator
from oracle.implementations import pen

import exact
from exact.base.errors import InputError, UndecidedError
from exact.bounds.catalogue import QUANTITIES
from exact.numbers import second_opinion
from exact.oracle.vectors.vector_files import schema

VALIDATOR = Draft202012Validator(json.loads(schema()))
VERSION_1 = json.loads(Path(__file__).with_name("vectors_version1.json").read_text())


def inputs(case):
    given = case["inputs"].items()
    return {x: float.fromhex(y["hex"]) if "hex" in y else int(y["decimal"]) for x, y in given}


@pytest.mark.parametrize("name", [*QUANTITIES, "select", "sqrt(2*log(t)/n) - 1"])
def test_files_follow_the_schema(name):
    vectors = exact.vectors(name, tiers=["examples", "extremes"])
    document = json.loads(vectors.json())
    VALIDATOR.validate(document)
    assert document == vectors.document
    ids = [case["id"] for case in document["cases"]]
    assert ids == [row["id"] for row in csv.DictReader(vectors.csv().splitlines())]
    assert len(set(ids)) == len(ids) > 5
    assert {flag for case in document["cases"] for flag in case["flags"]} == set(document["flags"])


def test_schema_refuses_a_number_that_is_no_string():
    Draft202012Validator.check_schema(VALIDATOR.schema)
    spoilt = json.loads(json.dumps(VERSION_1))
    spoilt["cases"][0]["value"]["decimal"]["up"] = 0.5
    assert not VALIDATOR.is_valid(spoilt)


def test_version_1_is_still_valid_and_keeps_its_ids_and_values():
    VALIDATOR.validate(VERSION_1)
    for old in VERSION_1["cases"]:
        (new,) = exact.vectors("penalty", ranges=inputs(old)).cases
        assert [new[key] for key in ("id", "inputs", "value")] == [
            old[key] for key in ("id", "inputs", "value")
        ]


def test_values_agree_with_the_decimal_module():
    for case in exact.vectors("penalty", tiers=["examples", "hard-roundings"], digits=30).cases:
        n, alpha, size, weight, reach, sides = map(Decimal, inputs(case).values())
        with localcontext(prec=80):
            true = reach * ((sides * size / (alpha * weight)).ln() / (2 * n)).sqrt()
        nearest, down, up = map(float.fromhex, case["value"]["hex"].values())
        assert (nearest, up) == (float(true), math.nextafter(down, math.inf))
        assert down < true < up
        for mode, rounding in (("nearest", "HALF_EVEN"), ("down", "FLOOR"), ("up", "CEILING")):
            with localcontext(prec=30, rounding=f"ROUND_{rounding}"):
                assert Decimal(case["value"]["decimal"][mode]) == +true


def test_a_flag_is_set_exactly_where_the_fault_shows():
    for case in exact.vectors("penalty", tiers=["examples", "endpoints"]).cases:
        given = inputs(case)
        for flag, wrong in (("size-left-out", {"size": 1}), ("n-for-2n", {"n": given["n"] / 2})):
            shows = not math.isclose(pen(**given | wrong), pen(**given))
            assert (flag in case["flags"]) == shows


def test_a_count_is_written_with_its_fraction():
    cases = exact.vectors("hoeffding_bentkus", ranges={"n": 100, "p": 0.2}, tiers=["counts"]).cases
    (case,) = [case for case in cases if case["inputs"]["risk"].get("fraction") == "7/100"]
    p = Fraction(0.2)
    tail = sum(math.comb(100, i) * p**i * (1 - p) ** (100 - i) for i in range(8))
    assert float(case["value"]["decimal"]["nearest"]) == pytest.approx(math.e * tail, rel=1e-14)
    assert "count-in-floats" in case["flags"]


def test_the_worked_examples_select_their_second_candidate():
    cases = exact.vectors("select", tiers=["examples"]).cases
    assert [case["minimizers"] for case in cases] == [["1"], ["1"]]


def test_output_is_the_same_byte_for_byte():
    command = [Path(sys.executable).with_name("exact"), "vectors", "kl_upper"]
    runs = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": x}) for x in "12"}
    assert len(runs) == 1


def test_nothing_is_written_if_mpmath_disagrees(monkeypatch, tmp_path):
    honest = second_opinion.evaluate
    monkeypatch.setattr(second_opinion, "evaluate", lambda *x: (y := honest(*x)) + y * 1e-23)
    with pytest.raises(UndecidedError, match="does not confirm"):
        exact.vectors("penalty", tiers=["examples"])
    done = run("vectors", "penalty", "-o", str(tmp_path / "out.json"))
    assert (done.exit_code, list(tmp_path.iterdir())) == (3, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"tiers": ["sweep"]}, "did you mean sweeps"), ({"digits": 0}, "digits")],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        exact.vectors("penalty", **options)
