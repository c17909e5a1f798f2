"""`exact select` on tables as people save and type them."""

import io
import json
from decimal import Decimal

import numpy as np
import pytest
import reference
from commands import run

CLEAN = "name,risk,size,weight\na,0.32,1,0.5\nb,0.28,2,0.3\nc,0.27,4000,0.2\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SETTINGS = ("n=100", "alpha=0.1")
PASTED = (
    "Candidate\tEmpirical risk\tPenalty\tPopulation risk\tPenalized criterion\n"
    "1\t0.20\t0.03\t0.22\t0.23\n2\t0.23\t0.02\t0.24\t0.25\n3\t0.17\t0.06\t0.21\t0.23\n"
)


def select(table, *words):
    return run("select", "-", *words, input=table)


def report(table, *words):
    done = select(table, *words, "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def with_column(heading, *cells):
    pairs = zip(CLEAN.splitlines(), [heading, *cells], strict=True)
    return "".join(f"{line},{cell}\n" for line, cell in pairs)


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace("4000", "4.000"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace(",", "\t").replace("4000", "4,000"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", " , ").replace("4000", "4 000"),
        CLEAN.replace("0.28", '"0,28"').replace("4000", "4000.0"),
        CLEAN.replace("0.28", "28 %").replace("0.3\n", "3/10\n").replace("4000", "2^2*10^3"),
        CLEAN.replace("0.27", "0.27" + "0" * 200_000),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        "Risk, by name of the model\nname and risk\n\n" + CLEAN,
        CLEAN.replace("name,risk", " Name ,Empirical RISK"),
        "Model,results,of,today\n" + CLEAN.replace("name", ""),
        "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
        "|name|risk|size|weight|\n|---|---|--:|-|\n|a|.32|1|.5|\n|b|.28|2|.3|\n|c|.27|4e3|.2|",
        with_column("comment", "first", "", '"two\nlines"'),
        CLEAN.replace("risk", "Risk (%)").replace("0.32", "32").replace("0.2", "2", 2),
        CLEAN.replace("risk", "errors").replace("0.32", "32").replace("0.2", "2", 2),
        '{"name": "a", "risk": 0.32, "size": 1, "weight": 0.5}\n\n'
        '{"name": "b", "risk": "28%", "size": 2, "weight": 0.3}\n'
        '{"weight": 0.2, "name": "c", "risk": 2.7e-1, "size": 4000}',
    ],
    ids=lambda table: repr(table[:30]),
)
def test_every_form_gives_the_same_scores(table):
    found = report(table, *SETTINGS)
    assert (found["selected"], found["minimizers"]) == ("b", ["b"])
    assert found["bound"] == found["candidates"][1]["score"]
    rows = [("a", "0.32", 1, "0.5"), ("b", "0.28", 2, "0.3"), ("c", "0.27", 4000, "0.2")]
    real = reference.real
    for candidate, (name, risk, size, weight) in zip(found["candidates"], rows, strict=True):
        score = real(risk) + reference.penalty(100, real("0.1"), size, real(weight))
        assert (candidate["name"], candidate["risk"]) == (name, risk)
        assert 0 < real(candidate["score"]) - score < 1e-20


@pytest.mark.parametrize("table", [PASTED, PASTED.replace("\t", "    ")])
def test_the_table_of_three_candidates(table):
    found = report(table, "eta=0.01")
    assert (found["selected"], found["minimizers"], found["bound"]) == ("1", ["1", "3"], "0.23")
    assert (found["admissible"], found["admissible_bound"]) == (["1", "3"], "0.24")
    assert (found["event_holds"], found["oracle_bound"]) == (True, "0.29")


def test_plain_text_from_a_file(tmp_path):
    path = tmp_path / "table.tsv"
    path.write_text(PASTED.replace("0.21", "0.3"))
    lines = run("select", str(path), "eta=0").stdout.splitlines()
    assert lines[0] == "selected: 1"
    assert ["3", "0.17", "0.06", "0.23", "0.42"] in map(str.split, lines)
    assert "within eta: 1, 3" in lines
    assert {"selected: 1", "tied exactly: 1, 3", "outside their penalty: 3"} <= set(lines)


def test_range_and_sample_sizes():
    found = report("name,risk,n\na,3,10\nb,4,1000\n", "alpha=5%", "loss_range=10", "--digits=4")
    assert (found["selected"], Decimal(found["bound"])) == ("b", Decimal("4.469"))


@pytest.mark.parametrize(
    ("table", "note"),
    [
        (CLEAN.replace("0.5", "0.5000000000001"), "divided by their sum"),
        (CLEAN.replace("0.32", "1").replace("0.28", "1").replace("0.27", "1"), "no better"),
        (with_column("variance", 0, 0, 0), "only --bound bernstein"),
        (with_column("comment", "x", "y", "z"), "comment is not read"),
        ("Results\n" + CLEAN, "row 1 is taken for a title"),
    ],
)
def test_notes_go_to_standard_error(table, note):
    done = select(table, *SETTINGS, "--json")
    assert note in done.stderr
    assert "selected" in json.loads(done.stdout)


def test_scales_in_a_column():
    table = "name,scale,risk,weight\na,few,0.3,0.25\nb,many,0.25,0.75\nc,many,0.2,0.75\n"
    found, real = report(table, *SETTINGS), reference.real
    assert (found["selected"], found["scale"]) == ("c", "many")
    score = real("0.2") + reference.penalty(100, real("0.1"), 2, real("0.75"))
    assert 0 < real(found["bound"]) - score < 1e-20


def test_a_record_array():
    file = io.BytesIO()
    np.save(file, np.rec.fromrecords([("a", 0.5, 3), ("b", 2**-30, 1)], names="name,risk,size"))
    found = report(file.getvalue(), *SETTINGS, "--digits=30")
    assert Decimal(found["candidates"][1]["risk"]) == Decimal(2**-30)


def test_percentages_are_not_mixed_with_a_range_of_100():
    done = select("name,accuracy %\na,95\n", *SETTINGS, "loss_range=100", "--higher-is-better")
    assert "leave out loss_range=100" in done.stderr


def test_a_column_can_be_ignored():
    table = with_column("Train time", 1, 2, 3)
    assert report(table, *SETTINGS, "--ignore", "train_time")["selected"] == "b"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CLEAN.replace("weight", "wieght"), "unknown column wieght; did you mean weight?"),
        (with_column("n", 100, 5000, 100), "the column n disagrees with n=100"),
        (with_column("penalty", 0, 0, 0), "leaves no use for alpha"),
        (CLEAN.replace("weight", "prior"), "unknown column prior"),
        (CLEAN.replace("weight", ""), "unknown column column4"),
        (CLEAN.replace("risk", "rsik"), "did you mean risk?"),
        (CLEAN.replace("weight", "Risk"), "two columns give risk"),
        (with_column("log M", "log(2)", "log(3)", "log(4)"), "unknown column log M"),
        (CLEAN.replace("0.28", ""), "row 3, column risk: the value is missing"),
        (CLEAN.replace("0.28", "NaN"), "row 3, column risk: the value is missing (NaN)"),
        (CLEAN.replace("0.28", "#REF!"), "row 3, column risk"),
        ("Title\n\n" + CLEAN.replace("0.28", "28"), "row 5, column risk: select needs 0 <= risk"),
        (CLEAN.replace(",0.2\n", "\n"), "row 4, column weight: the value is missing"),
        (CLEAN.replace("4000", "2.5"), "row 4, column size"),
        (CLEAN.replace("b,", "a,"), "row 3, column name: a is also the name in row 2"),
        (CLEAN.replace("b,", ","), "row 3, column name: the name is missing"),
        (CLEAN.replace("0.28", "0,28"), "row 3 has 5 cells"),
        (CLEAN.replace("0.5", "1/2/2024"), "date"),
        (CLEAN.replace("0.28", "0.28 +- 0.01"), "range"),
        (CLEAN.replace("0.5", "0.6"), "sum to 1.1"),
        (CLEAN.replace("b,", '"b,'), "row 3: check its quotation marks"),
        (CLEAN + "Total,0.87,4003,1\n", "summary"),
        ("d,0.1,1,0.1\n" + CLEAN, "above the header"),
        ("name;risk;size\na;1/3;1.000\n", "may mean 1000 or 1;"),
        (SEMICOLONS.replace("4000", "4,000"), "row 4, column size: 4,000 may mean 4000 or 4;"),
        ("risk,size\n0.1,1\n", "no column name"),
        ("name,risk\n", "no candidate"),
        (PASTED.replace("\t", "    ").replace("0.02", ""), "spaces do not show which is missing"),
        ("name;risk\na;1.234\n", "may mean 1234 or 1.2340"),
        ('{"name": null, "risk": 0.1}', "row 1, column name: the name is missing"),
        ("name,errors\na,2.5\n", "row 2, column errors: needed a whole number"),
        ("name,errors\na,101\n", "row 2, column errors: needed a whole number"),
        ("name,accuracy\na,0.9\n", "--higher-is-better"),
        ("name,scale,risk,weight\na,s,0,0.5\nb,s,0,0.4\n", "row 3, column weight"),
        ("name,scale,risk,size\na,s,0,9\nb,s,0,9\n", "row 2, column size"),
        ("a,b\n0,1\n", "--losses --map '*=loss'"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_tables(table, message):
    done = select(table, *SETTINGS)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["n=100"], "needs alpha=VALUE"),
        (["n=100", "alhpa=0.1"], "did you mean alpha?"),
        (["n=1,000", "alpha=0.1"], "may mean"),
        (["n=0", "alpha=0.1"], "n >= 1"),
    ],
)
def test_bad_settings(words, message):
    done = select(CLEAN, *words)
    assert done.exit_code == 2
    assert message in done.stderr


def test_ties_among_many_decimal_risks_under_one_penalty():
    risks = ["0.5"] * 200
    risks[7], risks[90], risks[150] = "0.250", "0.2500000000000000000000001", "0.25"
    table = "name,risk\n" + "".join(f"m{row},{risk}\n" for row, risk in enumerate(risks))
    words = ["select", "-", "n=50", "alpha=0.04", "--json", "--digits=6"]
    found = json.loads(run(*words, input=table).stdout)
    assert found["minimizers"] == ["m7", "m150"]
    # sqrt(log(10000)/100) = 0.3034854...
    assert {row["penalty"] for row in found["candidates"]} == {"0.303486"}
    assert {row["score"] for row in found["candidates"]} == {"0.553486", "0.803486"}
