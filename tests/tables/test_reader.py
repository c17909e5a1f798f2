"""Random tables: the bulk reader agrees with fractions, and no input gives a traceback."""

import csv
import io
import json
import statistics
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from commands import run
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exact import select_losses
from exact.selection.loss_blocks import LossBlock, LossRange
from exact.selection.tally import LossTally
from exact.tables import loss_text, sheet
from exact.tables.decimals import read_decimals

NUMERAL = st.one_of(
    st.sampled_from(["0", "1", "True", "FALSE", "true", "-0.0", ".5", "+1", "1/3"]),
    st.floats(0, 99).map(repr),
    st.floats(0, 99).map("{:+.18e}".format),
    st.floats(0, 99).map("{:.70f}".format),
    st.sampled_from(["-0", "-0.000e+00", "-.0", f"-0.{'0' * 30}", f"99.{'9' * 130}"]),
    st.from_regex(r"[0-9]{1,2}(\.[0-9]{1,60})?([eE](-[0-9]{1,3}|\+?0)|%)?", fullmatch=True),
)
PIECES = [*'01.,;\t\n\r "|%-e#{}[]:/\0\x1b', "name", "risk", "n", "id", "scale", "0.5", "True"]
STARTS = [
    "",
    "a,b\n0,1\n",
    "name,risk\na,0.5\n",
    "name;scale;size;errors\n",
    '{"name": "a", "risk":',
]
MODES = pytest.mark.parametrize("mode", ["--losses", "n=9"])


def value(text):
    if text.isalpha():
        return Fraction(text.casefold() == "true")
    return Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def select(table, *words):
    return run("select", "-", "alpha=0.1", *words, input=table)


@given(st.lists(st.one_of(NUMERAL, st.text("0019.eE+-% x\xff", max_size=30)), min_size=1))
def test_a_cell_that_is_called_plain_has_its_value(cells):
    cells += [f"{cells[0]}True", f"false{cells[0]}"]
    digits, powers, plain, tails = read_decimals(",".join(cells) + "\n", ",", ".", len(cells))
    powers = np.broadcast_to(powers, digits.shape)
    for at in np.flatnonzero(plain[0]):
        parts = (Fraction(int(x[0, at]), 10 ** (19 * k)) for k, x in enumerate([digits, *tails]))
        assert sum(parts) * Fraction(10) ** int(powers[0, at]) == value(cells[at])


def test_signs_and_long_decimals_are_read_in_bulk():
    cells = ["-0.0", "-0", "+1", ".5", f"{0.1:.18e}", f"{-0.0:.18e}", f"{0.1:.55f}", f"{0.1:.30e}"]
    assert read_decimals(",".join(cells) + "\n", ",", ".", len(cells)).plain.all()


@pytest.mark.parametrize(
    ("cell", "bound"),
    [
        (f"1.{'0' * 18}1", "kl"),
        (f"1.{'0' * 50}1", "kl"),
        (f"10.{'0' * 30}1e-1", "kl"),
        (f"-0.{'0' * 50}1", "kl"),
        ("-0.5", "kl"),
        (f"0.{'0' * 50}1", "binomial"),
        (f"1.{'0' * 50}1", "binomial"),
    ],
)
def test_a_late_digit_or_a_sign_can_put_a_loss_out_of_range(cell, bound):
    done = select(f"a,b\n0,1.{'0' * 60}\n1,{cell}\n", "--losses", f"--bound={bound}")
    assert done.exit_code == 2
    assert "row 3, column b" in done.output


def test_sums_of_long_decimals_do_not_wrap():
    part, count = 2**63 - 1, 2**19
    digits = np.full((count, 1), part, np.uint64)
    tally = LossTally(1, LossRange(fmpq(1)), squares=True)
    for _ in range(2):
        tally.add([LossBlock(digits, 10, [-19], tails=[digits, digits])])
    assert tally.means() == [sum(fmpq(part, 10**k) for k in (19, 38, 57))]
    assert tally.variances() == [0]


@given(
    rows=st.lists(st.tuples(NUMERAL, NUMERAL), min_size=2, max_size=8),
    dialect=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", "|."]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
    label=st.sampled_from([None, 777, "x.png", 'a, "b";\tc\nd']),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_means_and_variances_are_exact_in_any_dialect(rows, dialect, quoting, label, end):
    delimiter, mark = dialect
    label = "x" if delimiter == " " and "\n" in str(label) else label
    rows = [("0.5", "0.5")] * 3 + rows * 6
    text, start = io.StringIO(), int(label is None)
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=end)
    writer.writerow(["file", "a", "b"][start:])
    writer.writerows([label, *(x.replace(".", mark) for x in row)][start:] for row in rows)
    options = {"loss_range": 101, "bound": "bernstein", "ignore": "file"}
    with patch.multiple(sheet, _HEAD=1, _HEAD_LINES=5), patch.object(loss_text, "_CELLS", 1):
        choice = select_losses(io.BytesIO(text.getvalue().encode()), "0.1", **options)
    columns = [[*map(value, column)] for column in zip(*rows, strict=True)]
    assert choice.names == ["a", "b"]
    assert choice.risks == [*map(statistics.mean, columns)]
    assert choice.variances == [*map(statistics.variance, columns)]


@MODES
@given(st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_gives_a_result_or_a_message(mode, start, pieces):
    done = select(start + "".join(pieces), mode)
    assert done.exit_code in (0, 2), repr(done.exception)
    assert done.output.replace("\n", "").isprintable()


@MODES
@given(
    st.integers(6, 150), st.one_of(st.binary(max_size=2), st.sampled_from([b"9" * 9, b"(", b"-"]))
)
def test_a_damaged_array_gives_a_result_or_a_message(mode, at, new):
    array = np.array([("a", 0.5)], [("name", "U1"), ("risk", "f8")])
    np.save(file := io.BytesIO(), np.eye(2) if mode == "--losses" else array)
    data = file.getvalue()
    done = select(data[:at] + new + data[at + len(new) :], mode)
    assert done.exit_code in (0, 2), repr(done.exception)


@MODES
@pytest.mark.parametrize(
    ("table", "message"),
    [
        (b"", "the file is empty"),
        (b"\xef\xbb\xbf \r\n", "the file is empty"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\xa7\xff", "not UTF-8 text"),
        (b"\x1f\x8b\x08\x00", "not UTF-8 text"),
        (bytes(100), "not UTF-8 text"),
        ("a,b\n0,1\n".encode("utf-16-le"), "not UTF-8 text"),
        (b"a" * 2**25, "a line may have"),
        (
            ",mean_fit_time,param_C,params,split0_test_score,mean_test_score,rank_test_score\n"
            "0,0.01,1,\"{'C': 1}\",0.9,0.91,1\n",
            "mean_test_score comes from cross-validation, which carries no such guarantee",
        ),
        ('{"name": "a", "mean_test_score": 0.9}\n', "cross-validation"),
    ],
    ids=lambda x: repr(x[:20]),
)
def test_what_is_no_table_of_results(mode, table, message):
    done = select(table, mode)
    assert (done.exit_code, message in done.stderr) == (2, True)


@pytest.mark.parametrize("name", ["\x1b[2J", "a\nselected: b", "a\0", "\u202eb", "\ud800", "=A1"])
def test_names_stay_text(name):
    for record, mode in (({name: 0}, "--losses"), ({"name": name, "risk": 0}, "n=9")):
        table = json.dumps(record)
        assert json.loads(select(table, mode, "--json").stdout)["selected"] == name
        lines = select(table, mode).stdout.split("\n")
        assert all(map(str.isprintable, lines))
        assert f"selected: {ascii(name)[1:-1]}" in lines
    refusal = select(json.dumps({name: 2}), "--losses").stderr
    assert refusal.removesuffix("\n").isprintable()
