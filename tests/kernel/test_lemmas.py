"""Every row of the lemma table is true and defined wherever its premises hold, says mpmath."""

import subprocess
import sys
from fractions import Fraction
from importlib.resources import files
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel.notation import read_all
from reference import Undefined, evaluate, holds, real

from exact.base.errors import InputError
from exact.kernel import lemmas
from exact.kernel.rules import RULES, disjuncts
from exact.terms.term import subterms

LEMMAS = {name: lemmas.read_row(row.text) for name, row in lemmas.rows("lemmas.table").items()}
ENOUGH = 5
WHOLE = [0, 1, -1, 2, -2, 3, -3, 4]
GRID = {"int": WHOLE, "real": [*WHOLE, *(Fraction(n, 4) for n in (1, 2, -2, 6, -6))]}
VALUES = {
    "int": st.integers(-30, 30),
    "real": st.floats(-40, 40, width=16) | st.integers(-30, 30),
}


def applies(lemma, point):
    """Whether no premise is false. If so, the whole row must be defined and true."""
    undefined = []
    for premise in lemma.premises:
        try:
            if not holds(premise, point):
                return False
        except Undefined:
            undefined.append(premise)
    assert not undefined, point
    truths = [holds(case, point) for case in disjuncts(lemma.conclusion)]
    assert any(truths), point
    return True


def meeting_equations(lemma, point):
    """The point, moved onto each premise that equates a real parameter with another term."""
    point = dict(point)
    for premise in lemma.premises:
        for name, other in (premise.args, premise.args[::-1]):
            if premise.op == "=" and name in point and name.sort == "real":
                try:
                    point[name] = evaluate(other, point)
                except Undefined:
                    return point
    return point


def instances_on_the_grid(lemma):
    grid = product(*(GRID[name.sort] for name in lemma.parameters))
    points = (dict(zip(lemma.parameters, map(real, row), strict=True)) for row in grid)
    return sum(applies(lemma, meeting_equations(lemma, point)) for point in points)


@pytest.mark.parametrize("name", LEMMAS)
def test_a_row_is_true_at_the_special_values(name):
    lemma = LEMMAS[name]
    assert instances_on_the_grid(lemma) >= min(ENOUGH, 1 + 4 * len(lemma.parameters))


@pytest.mark.parametrize("name", [name for name in LEMMAS if LEMMAS[name].parameters])
def test_a_row_is_true_at_random_values(name):
    lemma = LEMMAS[name]

    @settings(max_examples=settings().max_examples // 4)
    @given(st.tuples(*(VALUES[parameter.sort] for parameter in lemma.parameters)))
    def is_true(values):
        for signs in product((1, -1), repeat=len(values)):
            signed = (real(sign * value) for sign, value in zip(signs, values, strict=True))
            point = dict(zip(lemma.parameters, signed, strict=True))
            applies(lemma, meeting_equations(lemma, point))

    is_true()


@pytest.mark.parametrize(
    "row",
    [
        "f(x): x > 0 => log(x) < x - 1",
        "f(x, y): x^2 <= y^2 => x <= y",
        "f(x, y): x < y => x + 1 <= y",
        "f(x): x >= 0 => 0*log(x) = 0",
        "f(x): sqrt(x) >= 0 => x >= 0",
        "f(x): => x <= 0 or 1/x > 0",
    ],
)
def test_a_false_or_undefined_row_would_be_noticed(row):
    with pytest.raises((AssertionError, Undefined)):
        instances_on_the_grid(lemmas.read_row(row))


def test_each_row_has_a_name_of_its_own_and_no_stray_variable():
    lines = files("exact.proofs").joinpath("lemmas.table").read_text("utf-8").splitlines()
    assert len(LEMMAS) == sum(line[:1].isalpha() for line in lines)
    assert LEMMAS.keys().isdisjoint(RULES)
    for lemma in LEMMAS.values():
        used = {t for t in subterms(*lemma.premises, lemma.conclusion) if t.op == "var"}
        assert used == set(lemma.parameters)


def test_reading_a_row():
    lemma = lemmas.read_row("f(x, n: int): x > 0, n < x => x = n or x < 1")
    assert (*lemma.parameters, *lemma.premises, lemma.conclusion) == read_all(
        "x; n; x > 0; n < x; x = n or x < 1"
    )


@pytest.mark.parametrize(
    "row", ["f(x): => y > 0", "f(x): => 0 < x, x < 1", "f(x: complex): => x > 0"]
)
def test_reading_refuses_a_row_that_it_would_misread(row):
    with pytest.raises(InputError):
        lemmas.read_row(row)


def test_a_row_is_read_at_each_type_that_its_words_allow():
    assert lemmas.Row("f(g[each]): => 0 < 1").sorts == ("index", "int", "real")
    [g] = lemmas.read_row("f(g[any, real]): => 0 < 1", "int").parameters
    assert str(g.sort) == "int -> real -> real"


@pytest.mark.parametrize("name", LEMMAS)
def test_the_small_parser_reads_a_row_of_arithmetic_as_the_whole_one_does(name):
    # With a space added it is no longer a row of that table.
    assert lemmas.read_row(lemmas.LEMMAS[name].text + " ") == LEMMAS[name]


def test_rows_of_arithmetic_load_no_printer_and_no_parser_of_binders():
    script = (
        "import sys; from exact.kernel import lemmas, verdicts\n"
        "[[*row.lemmas()] for row in lemmas.rows('lemmas.table').values()]; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "exact.syntax.parser" in loaded
    assert not {"exact.syntax.statements", "exact.terms.printer"} & {*loaded}
