"""`exact select --losses` on files as programs write them and people save them."""

import io
import json

import numpy as np
import pytest
import reference
from commands import run

from exact.tables import sheet

CLEAN = "a,b\n0.25,1\n0.5,0\n0.125,0\n0,0.5\n"
ARRAY = np.array([[0.25, 1], [0.5, 0], [0.125, 0], [0, 0.5]])
RISKS = ["0.21875", "0.375"]
LINES = "".join(json.dumps({"a": a, "b": b}) + "\n" for a, b in ARRAY.tolist())
LONG = "a,b\n" + "0,1\n" * 2_000


@pytest.fixture(autouse=True)
def short_head(monkeypatch):
    """So that most of LONG is read in bulk, as the later rows of a large file are."""
    monkeypatch.setattr(sheet, "_HEAD", 2**12)


def select(table, *words):
    return run("select", "-", "--losses", "alpha=0.1", *words, input=table)


def report(table, *words):
    done = select(table, *words, "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def risks(table, *words):
    return {row["name"]: row["risk"] for row in report(table, *words)["candidates"]}


def after(heading, *cells):
    pairs = zip([heading, *cells], CLEAN.splitlines(), strict=True)
    return "".join(f"{cell},{line}\n" for cell, line in pairs)


def saved(array, save=np.save, **options):
    save(file := io.BytesIO(), array, **options)
    return file.getvalue()


def short(table):
    return repr(table[:24])


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("0.25", "25%").replace("0.125", "12.5 %").replace("0.5", "5E-1"),
        CLEAN.replace("0.25", '"0,25"').replace("0.125", "1/8").replace(",1", ",TRUE"),
        CLEAN.replace("\n", ",\n"),
        CLEAN + "\n,\n",
        "Losses on the test set\n\n" + CLEAN,
        "|a|b|\n|---|--:|\n" + "".join(f"|{a}|{b}|\n" for a, b in ARRAY),
        after("", 0, 1, 2, 3),
        after("", 7, 3, 4, 9),
        after("Unnamed: 0", 0, 1, 2, 3),
        after("Sample ID", 11, 12, 14, 15),
        after("file", "x.png", "y.png", '"two,\nlines"', "z.png"),
        after("prompt", *['"' + "Add 2 and 3, then 4.\n" * 20 + '"'] * 4),
        '"Losses" so far\n' + CLEAN,
        after("model", *["svm"] * 4),
        '"a","b"\n' + after("", '"1"', '"2"', '"3"', '"4"').partition("\n")[2],
        saved(ARRAY, np.savetxt, header="a b"),
        saved(ARRAY, np.savetxt, header="a,b", delimiter=","),
        saved(np.rec.fromarrays(ARRAY.T, names="a,b")),
        LINES,
        f"```json\n// losses\n{LINES}\n```\n",
        LINES.replace('"a": 0.5, "b": 0.0', '"b": false, "a": "0.5"'),
    ],
    ids=short,
)
def test_every_form_gives_the_same_means(table):
    assert risks(table) == dict(zip("ab", RISKS, strict=True))


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (saved(ARRAY), []),
        (saved(np.asfortranarray(ARRAY.astype(">f4"))), []),
        (saved(np.c_[ARRAY, -ARRAY[:, 0]]), ["--ignore", "2"]),
        (CLEAN.removeprefix("a,b\n"), ["--no-header"]),
        (CLEAN.replace("a,b", "0,1"), ["--header"]),
        (after("", 0, 1, 2, 3).replace("a,b", "0,1"), []),
    ],
    ids=short,
)
def test_numbered_candidates(table, words):
    assert risks(table, *words) == dict(zip("01", RISKS, strict=True))


def test_decimal_text_is_exact():
    table = f"a,b,c\n0.1,0.3,0.3\n0.2,0,0.{'0' * 40}1\n"
    assert report(table)["minimizers"] == ["a", "b"]


@pytest.mark.parametrize("table", [",a\n0,0.5\n1,0.25\n", "a\n0,5\n0,25\n", "a\n0.5\n0.25\n"])
def test_one_candidate(table):
    assert risks(table) == {"a": "0.375"}


def test_any_names_will_do():
    assert list(risks("x,y,z\n0,1,0\n")) == ["x", "y", "z"]
    with pytest.warns(UserWarning, match="format 3.0"):
        table = saved(np.rec.fromarrays(ARRAY.T, names="α,β"))
    assert list(risks(table)) == ["α", "β"]


def test_thousands_follow_the_decimal_mark():
    assert risks("a;b\n1.234;0,5\n", "loss_range=2000") == {"a": "1234", "b": "0.5"}
    assert risks("a;b\n1.234;0.5\n", "loss_range=2000") == {"a": "1.234", "b": "0.5"}


@pytest.mark.parametrize("bound", ["hoeffding", "kl", "binomial", "bernstein"])
def test_each_bound_from_losses_and_from_their_summary(bound):
    real = reference.real
    risk, variance, share = real("1/5"), real("8/49"), real("1/20")
    expected = {
        "hoeffding": risk + reference.penalty(50, share),
        "kl": reference.kl_upper(risk, -reference.mp.log(share) / 50),
        "binomial": reference.binomial_upper(10, 50, share),
        "bernstein": reference.empirical_bernstein(risk, variance, 50, share),
    }[bound]
    words = ["select", "-", "alpha=0.1", "--bound", bound, "--json"]
    for table, *more in (
        ("a,b\n" + "1,1\n" * 10 + "1,0\n0,0\n" * 20, "--losses"),
        ("a,b\n" + "0,0\n" * 10 + "0,1\n1,1\n" * 20, "--losses", "--higher-is-better"),
        ("name,risk,variance\na,0.6,12/49\nb,0.2,8/49\n", "n=50"),
        ("name,errors,n,variance\na,30,50,12/49\nb,10,50,8/49\n",),
        ("name,accuracy (%),variance\na,40,12/49\nb,80,8/49\n", "n=50", "--higher-is-better"),
    ):
        found = json.loads(run(*words, *more, input=table).stdout)
        assert (found["selected"], found["method"], found["trivial"]) == ("b", bound, False)
        assert 0 <= real(found["bound"]) - expected < 1e-20
        assert "With probability at least 1 - 0.1" in found["guarantee"]
        if "--higher-is-better" in more:
            assert 0 <= 1 - expected - real(found["accuracy_bound"]) < 1e-20


def test_a_useless_bound_is_called_so():
    found = report("a\n1\n1\n")
    assert found["trivial"]
    assert "no better than the loss range" in found["remark"]
    text = select("a\n1\n1\n").stdout
    assert "no better than the loss range" in text
    assert "guarantee: With probability" in text


def test_scales_by_pattern():
    table = "t1,t2,svm\n" + "0,0.5,0.25\n" * 8
    words = ["--scale", "trees=t*", "--scale", "rest=svm", "--weight", "trees=80%"]
    found = report(table, *words, "--weight", "rest=0.2")
    assert (found["selected"], found["scale"]) == ("t1", "trees")
    real = reference.real
    assert 0 <= real(found["bound"]) - reference.penalty(8, real("0.1"), 2, real("0.8")) < 1e-20


@pytest.mark.parametrize(
    ("table", "note"),
    [
        (after("file", *"wxyz"), "they hold text or ids: file"),
        (after("id", 5, 6, 7, 8), "they hold text or ids: id"),
        (CLEAN.replace("0.5,0\n", ",\n"), "the first is row 3"),
        (CLEAN.replace("0.5,0\n", "--,--\n"), "the first is row 3"),
        (LONG + ",\n0,1\n", "the first is row 2002"),
    ],
    ids=short,
)
def test_what_is_left_out_is_said(table, note):
    done = select(table)
    assert (done.exit_code, note in done.stderr) == (0, True)


@pytest.mark.parametrize("start", ["a,b\n0,1\n", LONG], ids=["early", "late"])
@pytest.mark.parametrize(
    "cell",
    [
        *("", "NaN", "n/a", "-", "inf", "#DIV/0!", "0.5 kg", "\uff10.5", "1.0000000000000000001"),
        *("-0.1", "2", "1e1", "101%", "0.1.2", "1e", "0 1", "0.True", "True0", "1/2/24", '0"1"'),
    ],
)
def test_a_bad_cell_is_refused_by_row_and_column(start, cell):
    done = select(f"{start}0,{cell}\n0,1\n")
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert f"row {start.count(chr(10)) + 1}, column b: " in done.stderr


@pytest.mark.parametrize(
    ("table", "words", "message"),
    [
        ("a,b,a\n0,0,0\n", "", "column 3: a is also the name of column 1"),
        ("0.5,1\n0,1\n", "", "add --header or --no-header"),
        ("nan,0.5\n0,1\n", "", "add --header or --no-header"),
        ("1,2,3\n4,0,2\n", "loss_range=5", "add --header or --no-header"),
        ('a\n0\n""\n1\n', "", "row 3, column a: the value is missing"),
        ("a\n0\n\n1\n", "", "row 3, column a: the value is missing"),
        ("a,b\n0,tensor(0.5)\n", "", "row 2, column b: needed a number"),
        ("a,b\n0,#REF!\n", "", "row 2, column b: needed a number"),
        ("a,b\n0,0.5 ± 0.1\n", "", "row 2, column b: needed a number"),
        ("[0, 1, 0]\n[1, 1, 0]\n", "--no-header", "needed a number"),
        ("a,b,\n1,0,5\n1,0,25\n", "", "column 3 has no name"),
        (",b\n0.5,1\n0.25,1\n", "", "may label the rows or hold losses"),
        (after("label", 0, 1, 1, 0), "", "label seems to hold true labels"),
        ("scale,risk\ns,0.5\n", "", "risk seems to hold other data"),
        ("Title\n0,1\n0,0\n", "", "add --header or --no-header"),
        ("method,loss\nsvm,0\nknn,1\n", "", "must not be pooled"),
        (after("", *"wxyz") + "Mean,0.2,0.4\n", "", "row 6: Mean looks like a summary"),
        (after("note", "", "", "", "Total"), "", "row 5: Total looks like a summary"),
        ("a;b\n1.234;7\n", "loss_range=2000", "may mean 1234 or 1.2340"),
        (LONG.replace(",", "\t") + "1.234\t0\n", "loss_range=2000", "may mean 1234"),
        ("a\n95%\n", "loss_range=100", "leave out loss_range=100"),
        (LONG + "0,1,1\n", "", "row 2002 has 3 cells"),
        (LONG + "0,0.5\n", "--bound binomial", "row 2002, column b: the binomial bound"),
        (CLEAN, "n=5", "4 observations, but n=5"),
        (CLEAN, "--scale s=a", "b is in no scale"),
        ("a,b\n", "", "no observation"),
        (LINES + '{"a": null, "b": null}\n', "", "row 5, column a: the value is missing"),
        (LINES + '{"a": 0}\n', "", "row 5, column b: the value is missing"),
        (LINES + '{"a": 0, "a": 1}\n', "", "row 5, column a: it is given twice"),
        (LINES + '{"a": 0,', "", "row 5: JSON Lines needs one whole object"),
        (json.dumps([{"a": 0}], indent=1), "", "row 1: JSON Lines needs one whole object"),
        (saved(ARRAY)[:-1], "", "cut short"),
        (saved(ARRAY)[:20], "", "damaged"),
        (saved(ARRAY.astype(object)), "", "pickled"),
        (saved(np.zeros((2, 2, 2))), "", "shape"),
        (saved(np.array([[0, 0], [0, np.nan]])), "", "row 2, column 1: the value is missing"),
    ],
    ids=short,
)
def test_bad_tables(table, words, message):
    done = select(table, *words.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
