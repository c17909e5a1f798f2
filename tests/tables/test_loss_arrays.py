"""`select_losses` on arrays, data frames and mappings, against fractions and mpmath."""

import statistics
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from exact import InputError, select_losses
from exact.selection import tally

ERRORS = {"stump": [1] * 30 + [0] * 70, "tree": [0] * 78 + [1] * 22, "net": [1] * 20 + [0] * 80}
MEANS = [Fraction(30, 100), Fraction(22, 100), Fraction(20, 100)]
ARRAY = np.array(list(ERRORS.values())).T


@given(st.data(), st.sampled_from([16, 32, 64]))
def test_means_and_variances_of_floats_are_exact(data, width):
    shape = st.tuples(st.integers(2, 40), st.integers(1, 3))
    losses = data.draw(arrays(f"float{width}", shape, elements=st.floats(0, 8, width=width)))
    choice = select_losses(losses, "0.1", loss_range=8, bound="bernstein")
    columns = [[*map(Fraction, column)] for column in losses.T.tolist()]
    assert choice.risks == [*map(statistics.mean, columns)]
    assert select_losses(losses, "0.1", loss_range=8).risks == [*map(statistics.mean, columns)]
    assert choice.variances == [*map(statistics.variance, columns)]


@pytest.mark.parametrize("top", [1, 2**37, 2**38, 2**70])
def test_sums_of_floats_do_not_round(top):
    count, most = 2 * tally._ROWS + 99_999, top * (1 - 2.0**-53)
    losses = np.full(count, most)
    losses[:2] = 5e-324, -0.0
    total = (count - 2) * Fraction(most) + Fraction(5e-324)
    assert select_losses(losses, "0.1", loss_range=top).risks == [total / count]


@pytest.mark.parametrize("loss", [0.1, -5e-324, np.nan, np.inf])
def test_a_float_just_out_of_range_is_refused(loss):
    with pytest.raises(InputError, match="row 1 "):
        select_losses(np.array([0, loss]), "0.1", loss_range="0.1")


def test_sums_do_not_wrap():
    count, big = 2 * tally._ROWS + 99_999, 2**64 - 2
    losses = np.full(count, big, np.uint64)
    losses[0] = big + 1
    choice = select_losses(losses, "0.1", loss_range=2**64, bound="bernstein")
    assert (choice.risks, choice.variances) == ([big + Fraction(1, count)], [Fraction(1, count)])


@pytest.mark.parametrize(
    "losses",
    [
        ERRORS,
        {"id": range(5, 105)} | ERRORS,
        ARRAY,
        ARRAY.tolist(),
        ARRAY.astype(bool).tolist(),
        np.asfortranarray(ARRAY),
        np.rec.fromarrays(ARRAY.T, names=list(ERRORS)),
        np.ma.array(ARRAY),
        *(ARRAY.astype(kind) for kind in (bool, "u1", ">i4", ">f8", np.longdouble, str, object)),
    ],
)
def test_every_container_gives_the_same_choice(losses):
    choice = select_losses(losses, "0.1")
    assert (choice.risks, choice.index, choice.n) == (MEANS, 2, 100)


def test_data_frames():
    frame = pytest.importorskip("pandas").DataFrame(ERRORS)
    mixed = frame.astype({"stump": "boolean", "tree": "Int64", "net": "category"})
    for losses in (frame, frame.reset_index(), mixed):
        choice = select_losses(losses, "0.1")
        assert (choice.names, choice.risks, choice.selected) == (list(ERRORS), MEANS, "net")
    for name in ("stump", "tree"):
        with pytest.raises(InputError, match=rf"row 3 \(from 0\), column {name}"):
            select_losses(mixed.assign(**{name: mixed[name].mask(mixed.index == 3)}), "0.1")


def test_text_and_big_integers_stay_exact():
    losses = {"a": ["0.1", Decimal("0.2")], "b": [Fraction(3, 10), 0], "c": [0.1, 0.2]}
    assert select_losses(losses, "0.1").minimizers == [0, 1]
    choice = select_losses([[2**53 + 1], [0.5]], "0.1", loss_range=2**54)
    assert choice.risks == [Fraction(2**54 + 3, 4)]


@pytest.mark.parametrize(
    ("scales", "weights", "chosen", "size", "weight"),
    [
        (["s", "s", "l"], None, ("net", "l"), 1, "1/2"),
        (["s", "s", "l"], ["0.99", "0.01"], ("tree", "s"), 2, "0.99"),
        ({"s": ["tree"], "l": list(ERRORS)}, {"l": "0.1", "s": "0.9"}, ("tree", "s"), 1, "0.9"),
        ({"s": ["stump"], "l": list(ERRORS)}, None, ("net", "l"), 3, "1/2"),
    ],
)
def test_scales(scales, weights, chosen, size, weight):
    choice = select_losses(ERRORS, "0.1", scales=scales, weights=weights)
    assert (choice.selected, choice.scale) == chosen
    real = reference.real
    score = real(MEANS[choice.index]) + reference.penalty(100, real("0.1"), size, real(weight))
    assert abs(real(str(choice.bound.digits(30))) - score) < 1e-29


def test_scores_where_higher_is_better():
    choice = select_losses(5 - 5 * ARRAY, "0.1", loss_range=5, higher_is_better=True)
    assert (choice.risks, choice.index) == ([5 * mean for mean in MEANS], 2)


@pytest.mark.parametrize("name", ["id", "gini_index", "no"])
@pytest.mark.parametrize("losses", [[0, 1, 1], [0.5, 0, 1], [1e-9, 0, 0]])
def test_a_candidate_may_be_named_like_a_label(name, losses):
    table = {name: losses, "b": [1, 1, 1]}
    assert select_losses(table, "0.1", columns={"*": "loss"}).names == [name, "b"]
    with pytest.raises(InputError, match="may label the rows or hold losses"):
        select_losses(table, "0.1")


@pytest.mark.parametrize(
    ("losses", "options", "message"),
    [
        ([[0, 1], [np.nan, 0]], {}, r"row 1 \(from 0\), column 0: the value is missing"),
        ({"a": [0, None]}, {}, "row 1 .*missing"),
        ([[0, np.inf]], {}, "column 1: needed a finite"),
        ([[0, -1e-300]], {}, "from 0 to loss_range"),
        ([[0, np.nextafter(1, 2)]], {}, "from 0 to loss_range"),
        (np.array([[-1]]), {"loss_range": 2**70}, "from 0 to loss_range"),
        (np.ma.array([[0, 1]], mask=[[0, 1]]), {}, "column 1: the value is masked"),
        ([[0, 0.5]], {"bound": "binomial"}, "binomial bound needs each loss to be 0 or 1"),
        ([[0, 1]], {"bound": "bernstein"}, "at least 2"),
        ([[0, 1]], {"bound": "binomal"}, "did you mean binomial"),
        ([[0, 1], [0]], {}, "equal length"),
        ({"a": [0, 1], "b": [0]}, {}, "a has 2 rows, but b has 1"),
        (np.zeros((0, 2)), {}, "at least one observation"),
        (np.zeros((2, 0)), {}, "found none"),
        (np.zeros((2, 2, 2)), {}, "shape"),
        (np.zeros((2, 2), complex), {"columns": {"*": "loss"}}, "needed numbers"),
        ({"mean_test_score": [0.9], "params": [{}]}, {}, "cross-validation"),
        ({"y_true": [0, 1], "a": [0, 1]}, {}, "y_true seems to hold true labels"),
        ({"gini_index": [2, 0, 2], "a": [0, 1, 3]}, {"loss_range": 3}, "2 values in 3 rows"),
        (ERRORS, {"scales": {"s": ["tree"]}}, "stump is in no scale"),
        (ERRORS, {"scales": {"s": ["tre"]}}, "did you mean tree"),
        (ERRORS, {"scales": ["s", "l"]}, "a label for each of the 3"),
        (ERRORS, {"weights": {"net": 1}}, "weight of stump is missing"),
        (ERRORS, {"scales": [*"ssl"], "weights": ["0.6", "0.6"]}, "sum to 1.2"),
    ],
)
def test_refusals(losses, options, message):
    with pytest.raises(InputError, match=message):
        select_losses(losses, "0.1", **options)
