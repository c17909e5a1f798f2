"""Float evaluation, roots and sampling, against mpmath."""

import numpy as np
import pytest
import reference

from exact.search.counterexamples.batches import Rough
from exact.search.counterexamples.equations import roots
from exact.search.counterexamples.sampling import sample
from exact.search.floats import evaluate, noise
from exact.syntax.parser import parse_statements
from exact.terms.term import FALSE, TRUE, apply, both, either, negation, unknowns, variable

NAMES = {name: variable(name) for name in ["x", "y", "z", *(f"a{i}" for i in range(12))]}
NAMES["n"] = variable("n", "int")
x, y, n = NAMES["x"], NAMES["y"], NAMES["n"]
DOUBLING = ", ".join(f"a{i + 1} >= 2*a{i}, a{i + 1} <= 3*a{i}" for i in range(11))


def statements(text):
    return parse_statements(text, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        *("x/y", "x^y", "x^n", "log(x)^0", "1^log(y)", "sqrt(x)*log2(y)", "exp(x) - 1 - x"),
        *("log(1 + x) - x", "min(x, log(y))", "max(abs(x), -pi)", "floor(x) + ceil(y/2)"),
    ],
)
def test_floats_are_within_their_noise_and_nan_outside_the_domain(text):
    [term, _] = statements(f"{text} = 0")[0].args
    reals = [-2, -0.5, 0, 1e-9, 1, 3]
    grid = [axis.ravel() for axis in np.meshgrid(reals, reals, [-1.0, 0, 3])]
    values = dict(zip((x, y, n), grid, strict=True))
    results, errors = evaluate(term, values), noise(term, values, {})
    for result, error, *point in zip(results, errors, *grid, strict=True):
        try:
            expected = reference.evaluate(term, dict(zip((x, y, n), point, strict=True)))
        except reference.Undefined:
            assert np.isnan(result)
        else:
            assert abs(expected - result) <= error


@pytest.mark.parametrize(
    "text",
    [
        "2*exp(-2*y*x^2) = 1/y",
        "y = sqrt(log(2/x)/8)",
        "x + 1/x = y",
        "abs(x - y) = 2*x",
        "log(x)^2 - log(x) = y",
        "max(x, y)/(1 + x) = 2",
    ],
)
def test_an_equation_has_a_root_among_the_guesses(text):
    [equation] = statements(text)

    def solves(root):
        try:
            return reference.holds(equation, {x: reference.evaluate(root, {y: 3}), y: 3})
        except reference.Undefined:
            return False

    assert any(map(solves, roots(*equation.args, x)))


@pytest.mark.parametrize(
    "text",
    [
        "0 < x <= y < 1",
        "x + y + z = 1, x > 0, y > 0, z > 0",
        "x^2 + y^2 = 1",
        "n >= 1, 0 < x < 1e-6, n >= log(2/x)/y^2, 0 < y < 1",
        "1000 <= x <= 1000.001, abs(y - x) <= 1e-4",
        f"a0 = 1, {DOUBLING}, a11 <= 2100",
    ],
)
def test_samples_meet_the_statements_and_vary(text):
    given = statements(text)
    points = sample(given, unknowns(*given))
    rows = set(zip(*(column.tolist() for column in points.values()), strict=True))
    assert len(rows) >= 20
    for row in rows:
        point = dict(zip(points, row, strict=True))
        assert point.get(n, 0) % 1 == 0
        for statement in given:
            left, right = (reference.evaluate(side, point) for side in statement.args)
            close = statement.op in ("<=", "=", ">=") and abs(left - right) <= 1e-12 * abs(right)
            assert close or reference.holds(statement, point)


def test_samples_reach_every_corner_and_every_case():
    box = sample(statements("1 <= x <= 7, -2 <= y <= 3"), [x, y])
    assert {(1, -2), (1, 3), (7, -2), (7, 3)} <= set(zip(box[x], box[y], strict=True))
    cases = sample([either(*statements("x < -5, x = 2"))], [x])[x]
    assert set(np.maximum(cases, -5)) == {-5, 2}


@pytest.mark.parametrize("text", ["x < y, y < x", "0 < n < 1", "2 < 1", "exp(-x) <= 0"])
def test_an_empty_set_has_no_samples(text):
    assert len(sample(statements(text), [x])[x]) == 0


@pytest.mark.parametrize(
    ("statement", "met"),
    [
        (TRUE, [True, True]),
        (FALSE, [False, False]),
        (negation(TRUE), [False, False]),
        (negation(apply(">", x, 0)), [True, False]),
        (either(FALSE, both(TRUE, negation(negation(apply(">", x, 0))))), [False, True]),
        (negation(variable("A", "statement")), [False, False]),
    ],
    ids=str,
)
def test_a_statement_that_is_no_relation_has_a_slack(statement, met):
    points = Rough({x: np.array([-1.0, 1.0])})
    assert [*np.broadcast_to(points.meets([statement]), 2)] == met
    assert [*np.broadcast_to(points.slack(statement)[0] > 0, 2)] == met
