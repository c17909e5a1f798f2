"""Long, nested, repeated and prediction tables give the losses that fractions give."""

import csv
import io
import json
import statistics
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exact import InputError, select_losses, select_table
from exact.tables import loss_text, repeats, sheet

CELLS = ["0", "1", "True", "0.5", "0.12345678901234567", "1/3", "3e-40", f"0.{'3' * 45}", "7%"]
LONG = {"q": "id", "llm": "name", "x": "loss"}


def value(cell):
    return Fraction(cell.replace("True", "1").rstrip("%")) / (100 if "%" in cell else 1)


def as_csv(records):
    writer = csv.DictWriter(text := io.StringIO(), list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return io.BytesIO(text.getvalue().encode())


def as_json_lines(records):
    return io.BytesIO("".join(json.dumps(record) + "\n" for record in records).encode())


FORMS = [as_csv, as_json_lines, pd.DataFrame, pl.DataFrame, list]
EVERY_FORM = pytest.mark.parametrize("form", FORMS, ids=["csv", "json", "pandas", "polars", "list"])


def in_small_pieces(table, **options):
    with (
        patch.multiple(sheet, _HEAD=1, _HEAD_LINES=4),
        patch.object(loss_text, "_CELLS", 1),
        patch.object(repeats, "_CELLS", 4),
    ):
        return select_losses(table, "0.1", bound="bernstein", **options)


@settings(max_examples=60)
@given(st.data(), st.integers(2, 9), st.integers(2, len(CELLS)), st.integers(1, 3))
def test_the_rows_of_an_id_are_averaged_exactly(data, ids, kinds, most_repeats):
    cell = st.sampled_from(CELLS[:kinds])
    several = st.lists(cell, min_size=1, max_size=most_repeats)
    cells = {(q, name): data.draw(several) for q in range(ids) for name in "ab"}
    records = [{"q": q, "llm": name, "x": x} for (q, name), xs in cells.items() for x in xs]
    remark = st.sampled_from(["", 'a, "b"', "two\nlines"][: data.draw(st.integers(1, 3))])
    records = [x | {"remark": data.draw(remark)} for x in data.draw(st.permutations(records))]
    choice = in_small_pieces(data.draw(st.sampled_from(FORMS[:2]))(records), columns=LONG)
    for place, name in enumerate(choice.names):
        means = [statistics.mean(map(value, cells[q, name])) for q in range(ids)]
        assert choice.risks[place] == statistics.mean(means)
        assert choice.variances[place] == statistics.variance(means)
    assert (choice.n, choice.names[0]) == (ids, records[0]["llm"])


@EVERY_FORM
def test_repeats_in_a_wide_table(form):
    rows = [("x", 0.25, 1), ("y", 0.5, 0), ("x", 0.5, 0), ("z", 2.0**-3, 1), ("x", 0.0, 0)]
    records = [{"id": q, "a": a, "b": b} for q, a, b in rows]
    choice = in_small_pieces(form(records), columns={"id": "id"})
    assert (choice.n, choice.risks) == (3, [Fraction(7, 24), Fraction(4, 9)])
    assert "5 rows give 3 observations" in choice.notes[0]
    with pytest.raises(InputError, match="3 values in 5 rows"):
        select_losses(form(records), "0.1")


@EVERY_FORM
def test_several_columns_make_an_id_and_a_name(form):
    records = [
        {"task": task, "doc": doc, "model": "m", "shots": shots, "ok": bool(shots or doc)}
        for task in "st"
        for doc in (0, 1)
        for shots in (0, 5)
    ]
    columns = {"task": "id", "doc": "id", "model": "name", "shots": "name", "ok": "accuracy"}
    choice = select_losses(form(records), "0.1", columns=columns)
    assert (choice.n, choice.names, choice.risks) == (4, ["m, 0", "m, 5"], ["1/2", 0])


@EVERY_FORM
@pytest.mark.parametrize(
    "classes", [(["cat", "dog"], ["cat", "dog"]), ([0, 1], [0.0, 1.0]), ([0, 1], [False, True])]
)
def test_predictions_have_the_zero_one_loss(form, classes):
    labels, guesses = classes
    rows = [(0, 0, 1), (1, 1, 1), (1, 0, 0), (0, 0, 1)]
    records = [{"a": guesses[a], "truth": labels[y], "b": guesses[b]} for y, a, b in rows]
    choice = in_small_pieces(form(records * 20), columns={"truth": "label"})
    assert (choice.names, choice.risks) == (["a", "b"], ["1/4", "3/4"])


def with_row(classes, at, cells):
    rows = [(classes[q % 3], classes[q % 2], classes[q // 2 % 3]) for q in range(24)]
    rows.insert(at, cells)
    return [dict(zip(("truth", "a", "b"), row, strict=True)) for row in rows]


@pytest.mark.parametrize("form", [as_csv, pd.DataFrame])
@pytest.mark.parametrize("classes", ["012", ("cat", "dog", "eel")])
@pytest.mark.parametrize(
    ("at", "cells", "message"),
    [
        (0, ("(class)", "(class)", "(class)"), "units, descriptions"),
        (0, ("True species", "First model", "Second model"), "units, descriptions"),
        (24, ("Total", "17", "19"), "or totals"),
        (12, ("truth", "a", "b"), "repeats the header"),
    ],
)
def test_a_row_that_is_no_example_is_not_taken_for_classes(form, classes, at, cells, message):
    with pytest.raises(InputError, match=message):
        in_small_pieces(form(with_row(classes, at, cells)), columns={"truth": "label"})


@pytest.mark.parametrize(
    "records",
    [
        with_row(("cat", "dog", "eel"), 0, ("fox", "fox", "dog")),
        with_row(("cat", "dog", "eel"), 1, ("fox", "fox", "fox")),
        with_row("012", 0, ("7", "7", "7")),
        [{"truth": f"city{q}", "a": f"city{q}"} for q in range(25)],
    ],
)
def test_a_rare_label_is_an_example(records):
    assert in_small_pieces(as_csv(records), columns={"truth": "label"}).n == 25


@pytest.mark.parametrize("gap", ["n/a", "null", "?", "#REF!"])
def test_a_missing_label_does_not_match_a_missing_prediction(gap):
    with pytest.raises(InputError, match="seems to be a missing one"):
        in_small_pieces(as_csv(with_row("012", 9, [gap] * 3)), columns={"truth": "label"})


@pytest.mark.parametrize("one", ["1E+00", "\N{FULLWIDTH DIGIT ONE}"])
def test_a_class_is_its_number_however_that_is_written(one):
    records = [{"truth": one, "a": "1"}, {"truth": "0", "a": "1"}, {"truth": "1", "a": one}]
    assert in_small_pieces(as_csv(records), columns={"truth": "label"}).risks == ["1/3"]


def test_paths_into_objects_and_keys_that_come_late():
    records = [{"id": q, "meta": {}, "scores": {"a": q % 2, "b": 1}} for q in range(12)]
    records[-1]["meta"] = {"retried": True}
    options = {"columns": {"id": "id", "scores.*": "accuracy"}}
    choice = in_small_pieces(as_json_lines(records), **options)
    assert (choice.names, choice.risks) == (["scores.a", "scores.b"], ["1/2", 0])
    records[-1]["scores"]["c"] = 1
    with pytest.raises(InputError, match=r"row 12, column scores\.c: the first rows lack it"):
        in_small_pieces(as_json_lines(records), **options)


@pytest.mark.parametrize("form", FORMS[1:])
def test_objects_in_any_container(form):
    records = [{"id": q, "eval": {"scores": {"a": q % 2, "b": 1}}} for q in range(4)]
    choice = select_losses(form(records), "0.1", columns={"eval.*": "accuracy"})
    assert (choice.selected, choice.risks) == ("eval.scores.b", ["1/2", 0])


def test_an_index_is_kept():
    frame = pd.DataFrame({"q": [7, 7, 8, 8], "llm": [*"abab"], "x": [0, 1, 0, 0.5]})
    indexed = frame.set_index(["q", "llm"])
    assert select_losses(indexed, "0.1", columns=LONG).risks == [0, "3/4"]
    for repeated in (indexed, frame.set_index("q").x, pd.concat([frame[["x"]]] * 2)):
        with pytest.raises(InputError, match=r"not independent|pooled"):
            select_losses(repeated, "0.1")


def test_labelled_rows_and_columns_are_paired_by_label():
    rows = [pd.Series({"a": 0, "b": 1}), pd.Series({"b": 1, "a": 0})]
    assert select_losses(rows, "0.1").risks == [0, 1]
    columns = {"y": pd.Series([0, 1]), "a": pd.Series([1, 0], [1, 0])}
    assert select_losses(columns, "0.1", columns={"y": "label"}).risks == [0]


def test_each_column_keeps_its_type():
    for kind in (pd.DataFrame, pl.DataFrame):
        choice = select_losses(kind({"a": [2**53 + 1], "b": [0.5]}), "0.1", loss_range=2**54)
        assert choice.risks == [2**53 + 1, "1/2"]


def long(*rows):
    return [dict(zip(LONG, row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (long((0, "a", 0), (0, "b", 0), (1, "b", 0)), {}, "a has no result for the id 1"),
        (long((0, "a", 0), (1, "b", 0)), {}, "b has no result for the id 0"),
        (long((0, "a", 0), (None, "a", 0)), {}, "row 1 .*column q: the value is missing"),
        (long((0, "a", 0), (1, "a", None)), {}, "row 1 .*column x: the value is missing"),
        (long((0, "a", 0), (0, "a", 1)), {"bound": "binomial"}, "average over the rows"),
        (long((0, "a", 0)), {"columns": {"llm": "name", "x": "loss"}}, "needs an id"),
        (long((0, "a", 0), (0, "b", 1)), {"columns": {"q": "id", "x": "loss"}}, "pooled"),
        (long((0, "a", 0)), {"higher_is_better": True}, "higher is not better"),
        (long((0, "a", 0)), {"columns": {"id": "q"}}, "write your heading first"),
        (long((0, "a", 0)), {"columns": {"lml": "name"}}, "no column lml; did you mean llm"),
        ({"y": [0, 1], "a": [0, 0.93]}, {"columns": {"y": "label"}}, "needed a class"),
        ({"y": ["a", "b"], "a": ["a", "B."]}, {"columns": {"y": "label"}}, "may mean the label b"),
        ({"y": ["cat"], "a": [0]}, {"columns": {"y": "label"}}, "no value in common"),
        ({"y": [0, 1], "label": [0, 1]}, {"columns": {"y": "label"}}, "label seems to hold"),
        (list(np.ma.masked_equal([[0.5, 0]] * 2, 0)), {"columns": {}}, "column 1: .* masked"),
        (pd.Series([0, 1], name="tree_acc"), {"columns": {}}, "seems to hold scores"),
        (pl.LazyFrame({"a": [0]}), {}, "needed a table in memory"),
        (pl.DataFrame({"a": [0, None]}), {"columns": {}}, "row 1 .*missing"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        select_losses(table, "0.1", **{"columns": LONG} | options)


@EVERY_FORM
def test_a_failed_trial_is_named_and_keeps_its_share(form):
    records = [{"number": k, "value": x, "size": 9} for k, x in enumerate([0.25, None, 0.5])]
    choice = select_table(form(records), 50, "0.3", columns={"number": "name", "value": "risk"})
    assert [*map(str, (choice.selected, *choice.without_result))] == ["0", "1"]
    assert float(choice.bound) == pytest.approx(0.25 + np.sqrt(np.log(2 * 3 / 0.3) / 100))
    assert "not mapped, and so not read: size" in choice.notes


def test_a_failed_row_still_counts_in_its_scale():
    table = {"run": [*"abc"], "group": [*"sst"], "err": [None, 0, 1]}
    choice = select_table(
        table, 50, "0.4", columns={"run": "name", "group": "scale", "err": "risk"}
    )
    assert choice.entries == [("s", "b"), ("t", "c")]
    assert float(choice.bound) == pytest.approx(np.sqrt(np.log(2 * 4 / 0.4) / 100))


@pytest.mark.parametrize(
    ("more", "valid"),
    [
        ({"split0_test_score": [0.8, 0.9]}, True),
        ({"split0_test_score": [0.8, 0.9], "split1_test_score": [0.8, 0.9]}, False),
        ({"split0_test_score": [0.7, 0.9]}, False),
        ({}, False),
    ],
)
def test_a_grid_search_is_read_only_with_one_split(more, valid):
    table = {"params": [{"C": 1}, {"C": 2}], "mean_test_score": [0.8, 0.9]} | more
    options = {"columns": {"params": "name", "mean_test_score": "accuracy"}}
    if valid:
        assert select_table(table, 50, "0.1", **options).selected == "{'C': 2}"
    else:
        with pytest.raises(InputError, match="cross-validation"):
            select_table(table, 50, "0.1", ignore="split1*", **options)
