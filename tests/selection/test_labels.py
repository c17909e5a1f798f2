"""Labelled containers are paired by their labels, and the result keeps the names."""

import numpy as np
import pandas as pd
import pytest

import exact

RISKS = {"a": "0.10", "b": "0.12"}
SIZES = {"b": 1, "a": 10**6}


@pytest.mark.parametrize("first", [dict, pd.Series])
@pytest.mark.parametrize("second", [dict, pd.Series])
def test_labels_pair_the_columns(first, second):
    choice = exact.select(first(RISKS), 100, "0.05", sizes=second(SIZES))
    assert (choice.index, choice.selected, choice.names) == (1, "b", ["a", "b"])


def test_a_sorted_column_still_belongs_to_its_rows():
    frame = pd.DataFrame({"risk": [0.12, 0.1], "size": [1, 10**6]})
    assert exact.select(frame.risk.sort_values(), 100, 0.05, frame["size"]).selected == 0


@pytest.mark.parametrize(
    ("risks", "more", "message"),
    [
        (RISKS, {"sizes": {"a": 1, "c": 1}}, "only one of them has 'b'"),
        (RISKS, {"sizes": pd.Series([1, 2])}, "only one of them has 'a'"),
        (RISKS, {"sizes": pd.Series([1, 2, 3], [*"bab"])}, "a label repeats"),
        ([0, 0], {"sizes": SIZES, "true_risks": RISKS}, "different orders"),
        (np.ma.masked_equal([0.5, 0], 0), {}, "index 1: the value is masked"),
        (list(np.ma.masked_equal([0.5, 0], 0)), {}, "index 1"),
        (pd.Series([0, None], dtype="Int64"), {}, "index 1"),
    ],
)
def test_what_cannot_be_paired_is_refused(risks, more, message):
    with pytest.raises(exact.InputError, match=message):
        exact.select(risks, 100, "0.05", **more)


def test_arrays_of_values_are_paired_by_label_too():
    found = exact.hoeffding_tail.float64(
        n=pd.Series({"a": 1, "b": 2}), t=pd.Series({"b": 1, "a": 0})
    )
    assert found.tolist() == pytest.approx([2, 2 * np.exp(-4)])
