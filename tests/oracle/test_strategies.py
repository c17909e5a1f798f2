"""The strategies give valid inputs, reach the ends of a domain, and arrange the ties they name."""

from fractions import Fraction

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from reference import mp

import exact
from exact.bounds.catalogue import QUANTITIES
from exact.strategies import parameters, selection_problems

COUNTS = {"k", "n", "size", "sides"}


@pytest.mark.parametrize("name", QUANTITIES)
@settings(max_examples=30)
@given(data=st.data())
def test_each_quantity_takes_what_is_drawn(name, data):
    point = data.draw(parameters(name))
    assert list(point) == list(QUANTITIES[name].parameters)
    assert all(type(x) is (int if key in COUNTS else float) for key, x in point.items())
    assert point.get("k", 0) <= point.get("n", 1) <= 10**9
    assert 1e-12 <= point.get("alpha", 0.5) < 1
    assert 0 <= point.get("true_risk", 0) <= point.get("loss_range", 1)
    assert float(QUANTITIES[name](**point)) >= (-40 if name == "normal_quantile" else 0)


@pytest.mark.parametrize(
    ("quantity", "wanted"),
    [
        ("binomial_cdf", lambda p: p["k"] == p["n"] > 1000),
        ("binomial_cdf", lambda p: p["p"] == 1),
        ("binary_kl", lambda p: p["p"] == p["q"] == 0),
        ("penalty", lambda p: p["alpha"] == 1 - 2**-53),
        ("penalty", lambda p: p["weight"] < 1e-15),
        ("oracle_bound", lambda p: p["true_risk"] == p["loss_range"]),
        ("x^3", lambda p: p["x"] < -1),
    ],
)
def test_the_ends_are_reached(quantity, wanted):
    search = settings(max_examples=2000, phases=[Phase.generate])
    assert wanted(find(parameters(quantity), wanted, settings=search))


@pytest.mark.parametrize(
    ("quantity", "valid"),
    [
        ("log(x - 1e9)", lambda x: x > 1e9),
        ("sqrt(-1e9 - 3*x)", lambda x: -3 * Fraction(x) >= 10**9),
        ("sqrt(1e-20 - x) + log(x)", lambda x: 0 < x <= 1e-20),
        ("sqrt(2*log(t)/n)", lambda t, n: t >= 1),
        ("1/(a - b)", lambda a, b: a != b),
        (
            exact.formula("x*y", domain="0 < x < y/1000, y < 1"),
            lambda x, y: 0 < x <= y / 1000 < 1e-3,
        ),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
@settings(max_examples=30)
@given(data=st.data())
def test_a_formula_brings_its_own_domain(quantity, valid, data):
    assert valid(**data.draw(parameters(quantity)))


@given(
    parameters(
        exact.penalty,
        n=(10**10, 10**12),
        alpha=("1e-300", "1e-20"),
        size=st.just(3),
        sides=None,
        weight="1/2",
    )
)
def test_choices(point):
    assert 10**10 <= point["n"] <= 10**12
    assert 1e-300 <= point["alpha"] <= 1e-20
    assert (point["size"], point["weight"], "sides" in point) == (3, "1/2", False)


@given(parameters("binomial_upper", k=(500, 600), alpha=0.1))
def test_a_choice_moves_the_parameters_that_depend_on_it(point):
    assert 500 <= point["k"] <= min(600, point["n"])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: parameters("penality"), "did you mean penalty"),
        (lambda: parameters("penalty", alfa=0.1), "did you mean alpha"),
        (lambda: parameters("penalty", alfa=None), "did you mean alpha"),
        (lambda: parameters("penalty", n=None), "needs a value for n"),
        (lambda: parameters("penalty", n=(5, 1)), "a range is"),
        (lambda: selection_problems(ties="some"), "ties is one of"),
        (lambda: selection_problems(ties="near", max_candidates=1), "at least 2"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(exact.InputError, match=message):
        make()


def sorted_scores(risks, n, alpha, sizes, weights):
    return sorted(
        risk + mp.sqrt(mp.log(2 * (mp.mpf(size) / weight) / alpha) / (2 * n))
        for risk, size, weight in zip(risks, sizes, weights, strict=True)
    )


@given(selection_problems(max_candidates=5))
def test_a_problem_is_valid_as_it_stands(problem):
    assert 1 <= len(problem["risks"]) <= 5
    assert all(0 <= risk <= 1 for risk in problem["risks"])
    assert sum(map(Fraction, problem["weights"])) <= 1
    assert abs(float(exact.select(**problem).bound) - sorted_scores(**problem)[0]) < 1e-14


@pytest.mark.parametrize(("ties", "gap"), [("exact", 0), ("near", 1e-15)])
@given(data=st.data())
def test_the_tie_is_for_the_least_score(ties, gap, data):
    problem = data.draw(selection_problems(ties=ties))
    first, second, *_ = sorted_scores(**problem)
    assert second - first <= gap
    assert all(0 <= risk <= 1 for risk in problem["risks"])


def test_near_ties_defeat_a_selector_in_floats():
    def differs(problem):
        rest = problem["n"], problem["alpha"]
        columns = zip(problem["risks"], problem["sizes"], problem["weights"], strict=True)
        scores = [risk + float(exact.penalty(*rest, size, w)) for risk, size, w in columns]
        return scores.index(min(scores)) not in exact.select(**problem).minimizers

    search = settings(max_examples=500, phases=[Phase.generate])
    assert differs(find(selection_problems(ties="near"), differs, settings=search))
