"""Terms stay as written, and know their sort and their domain."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from flint import fmpq

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.syntax.parser import parse_statements, parse_term
from exact.terms import term as terms
from exact.terms.binders import forall
from exact.terms.domain import conditions, half_unit, unfold

X, Y = terms.variable("x"), terms.variable("y")
N, J = terms.variable("n", "int"), terms.variable("j", "index")


def statement(text):
    return parse_statements(text, {"x": X, "y": Y, "n": N})[0]


def term(text):
    return statement(f"{text} = 0").args[0]


def test_equal_terms_are_one_object_in_every_thread():
    with ThreadPoolExecutor(4) as pool:
        built = list(pool.map(lambda _: [X + k for k in range(1000, 1300)], range(4)))
    assert all(row == built[0] for row in built)
    assert X + 1 is not 1 + X
    assert terms.variable("n") is not N


def test_a_term_is_immutable():
    with pytest.raises(AttributeError):
        X.op = "num"
    with pytest.raises(AttributeError):
        del X.op


@pytest.mark.parametrize("text", ["n + 1", "-n*n", "n^2", "n^0", "floor(x)", "min(n, abs(n))"])
def test_integer_sort(text):
    assert term(text).sort == "int"


@pytest.mark.parametrize("text", ["n/1", "n^(-1)", "2^n", "n^0.5", "n*x", "sqrt(n)", "max(n, 0.5)"])
def test_real_sort(text):
    assert term(text).sort == "real"


@pytest.mark.parametrize(
    "build",
    [
        lambda: J + 1,
        lambda: terms.apply("<", X, 1) * 2,
        lambda: terms.member("R", terms.FALSE),
        lambda: terms.either(X),
        lambda: forall(terms.variable("A", "statement"), terms.FALSE),
        lambda: terms.apply("sqrt", X, Y),
        lambda: terms.apply("sin", X),
        lambda: terms.variable("x", "complex"),
    ],
)
def test_ill_sorted_terms_are_refused(build):
    with pytest.raises(InputError):
        build()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x/x", ["x != 0"]),
        ("0*log(x)", ["x > 0"]),
        ("log2(sqrt(x))", ["x >= 0", "sqrt(x) > 0"]),
        ("x^2 + x^0", []),
        ("x^n", ["x != 0 or n >= 0"]),
        ("x^-1", ["x != 0 or -1 >= 0"]),
        ("x^y", ["x >= 0", "x > 0 or y > 0"]),
        (
            "hoeffding_tail(x, y)",
            ["floor(x) = x", "x >= 1", "1 > 0", "1 <= 2", "2 <= 2", "y >= 0"],
        ),
    ],
)
def test_conditions(text, expected):
    assert [str(condition.statement) for condition in conditions(term(text))] == expected


def test_unfolding():
    assert unfold(term("hoeffding_tail(n, x)")) is term("2*exp(-2*n*x^2/1^2)")
    assert unfold(statement("x ~ -0.130")) is statement("abs(x - -0.13) <= 0.0005")
    assert half_unit("1.5e3") == 50


def test_substitution_is_simultaneous():
    assert terms.substitute(X - 2 * Y, {X: Y, Y: X}) is Y - 2 * X


def test_depth_and_size_are_limited_and_nothing_recurses():
    deep = X
    for _ in range(limits.TERM_DEPTH - 1):
        deep += 1
    assert pickle.loads(pickle.dumps(deep)) is deep
    assert parse_term(str(deep)) is deep
    with pytest.raises(LimitError):
        deep + 1
    wide = X
    while 2 * wide.size < limits.TERM_SIZE:
        wide *= wide
    with pytest.raises(LimitError):
        wide * wide


@pytest.mark.parametrize(
    "original",
    [
        term("penalty(n, x) + 1e5000"),
        terms.number(fmpq(1, 7**9000)),
        forall(J, terms.apply("<", terms.member("R", J), 1)),
        statement("x ~ 0.10"),
    ],
)
def test_a_copy_is_the_term_itself(original):
    assert pickle.loads(pickle.dumps(original)) is original
    assert copy.deepcopy(original) is original


def test_a_call_keeps_its_definition_in_another_process():
    script = (
        "import exact.terms.term, pickle, sys\n"
        "print(pickle.load(sys.stdin.buffer).symbol is exact.terms.term.SIGNATURE['penalty'])"
    )
    sent = pickle.dumps(term("penalty(n, x)"))
    done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True)
    assert done.stdout.strip() == b"True"


def test_a_huge_literal_counts_towards_the_size_of_a_term():
    term = terms.number(2**2**22)
    with pytest.raises(LimitError):  # noqa: PT012
        for _ in range(6):
            term = term + term
