import re
from fractions import Fraction

import pytest
import sympy
from sympy import Abs, Eq, Idx, IndexedBase, Ne, Symbol

from exact import InputError, audit_files, audit_text, prove

x, y = sympy.symbols("x y", real=True)
positive, n = Symbol("t", positive=True), Symbol("n", integer=True)
j, jhat, k = sympy.symbols("j jhat k", cls=Idx)
R, Rhat, p = (IndexedBase(name, real=True) for name in ("R", "Rhat", "p"))
ORACLE = [Abs(Rhat[k] - R[k]) <= p[k], Rhat[jhat] + p[jhat] <= Rhat[k] + p[k]]
W, COUNT = IndexedBase("W", positive=True), IndexedBase("M", integer=True)


@pytest.mark.parametrize(
    ("claim", "options", "verdict"),
    [
        (x**2 + y**2 >= 2 * x * y, {}, "proved"),
        (x**2 >= x, {"assuming": [x >= 1]}, "proved"),
        (x**2 >= x, {"assuming": x >= 1}, "proved"),
        (x**2 >= x, {}, "refuted"),
        (n**2 >= n, {}, "proved"),
        (sympy.log(x) <= x, {}, "undefined"),
        (sympy.log(positive) <= positive, {}, "proved"),
        (sympy.log(positive) <= positive, {"assuming": [positive > 0]}, "proved"),
        (Eq(x, 1), {"assuming": [x > 1, x < 0]}, "vacuous"),
        ((x > 0) & (x < 3), {"assuming": (x > 1) & (x < 2)}, "proved"),
        (x**2 > 0, {"assuming": [Ne(x, 0)]}, "proved"),
        (R[jhat] <= R[j] + 2 * p[j], {"assuming": ORACLE, "forall": k}, "proved"),
        (R[jhat] <= R[j] + 2 * p[j], {"assuming": ORACLE}, "refuted"),
        (sympy.log(W[j]) <= W[j], {}, "proved"),
        (COUNT[j] ** 2 >= COUNT[j], {"assuming": [COUNT[j] > 0]}, "proved"),
        ("0 < x < 2*x", {"assuming": "x > 0"}, "proved"),
        ("n^2 >= n", {"integers": "n"}, "proved"),
        ("n >= 1", {"assuming": [n > 0]}, "proved"),
        ("t > 0", {"assuming": [positive < 1]}, "proved"),
        (x > 0, {"assuming": ["x > y, y > 0"]}, "proved"),
        ("R[j] > 0", {"assuming": ["forall k: R[k] > 1"]}, "proved"),
        ("R[j] > 0", {"assuming": ["R[k] > 1"], "forall": ["k"]}, "proved"),
        ("x > 0 by a", {"assuming": ["a: x > -1", "b: x > 1"]}, "refuted"),
        ("x/x = 1", {}, "undefined"),
    ],
    ids=str,
)
def test_prove(claim, options, verdict):
    result = prove(claim, **options)
    assert (result.verdict, bool(result)) == (verdict, verdict == "proved")
    assert str(result).startswith(f"theorem claim: {verdict}\n")


@pytest.mark.parametrize(
    "equation", [Eq(y, sympy.sqrt(x**2 - x)), "\n\ny = sqrt(x^2 - x)", r"$y = \sqrt{x^2 - x}$"]
)
def test_an_equation_that_fixes_a_name_must_be_defined(equation):
    result = prove("y <= 1/100", [equation, "0 <= x <= 1"])
    assert result.verdict == "undefined"
    assert re.search(r"assumption:\d+:\d+: undefined: sqrt", str(result))


def test_the_witness_is_at_hand():
    assert 0 < Fraction(prove(x**2 >= x).witness["x"]) < 1


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        (positive > 0, {}, "SymPy has already reduced"),
        (x > 0, {"assuming": [positive < 0]}, "SymPy has already reduced"),
        ("t > 0", {"assuming": [positive > 0]}, "SymPy has already reduced"),
        (x == y, {}, "sympy.Eq"),
        (x**2 > 0, {"assuming": [x != 0]}, "sympy.Ne"),
        (x + 1, {}, "needed a relation"),
        (3, {}, "text or a SymPy relation"),
        (x > 0, {"assuming": [Symbol("x", positive=True) > 1]}, "two SymPy symbols"),
        (x > 0, {"integers": ["x"]}, "both as int and as real"),
        (R[k] > 0, {"assuming": [R[k] > 1], "forall": [k]}, "its own index"),
        (x > 0, {"assuming": [y > 0], "forall": [y]}, "index of no assumption"),
        ("x > 1 assume x > 2", {}, "claim:1:7"),
        ("x > 0", {"assuming": ["x >"]}, "assumption:1:4"),
        ("x > 0", {"timeout": float("nan")}, "positive number of seconds"),
    ],
    ids=str,
)
def test_prove_refuses(claim, options, message):
    with pytest.raises(InputError, match=message):
        prove(claim, **options)


def test_files_come_one_by_one_or_as_a_list(tmp_path):
    first, second = tmp_path / "a.proof", tmp_path / "b.proof"
    first.write_text("theorem a show 1 < 2")
    second.write_text("theorem b show 1 < 3 by a")
    for result in (audit_files(first, str(second)), audit_files([first, second])):
        assert [(t.name, t.verdict) for t in result] == [("a", "proved"), ("b", "proved")]


@pytest.mark.parametrize(
    ("function", "given"), [(audit_files, []), (audit_files, 0), (audit_text, b"")]
)
def test_other_arguments_are_refused(function, given):
    with pytest.raises(InputError):
        function(given)


@pytest.mark.parametrize(
    "index", [Idx("m", (0, 3)), Idx("m", 5), Symbol("m", even=True), Symbol("m", positive=True)]
)
def test_an_index_that_assumes_something_is_refused(index):
    with pytest.raises(InputError, match="an index has no range or sign"):
        prove(R[j] > 0, assuming=[R[index] > 0], forall=[index])


def test_a_complex_symbol_is_refused():
    with pytest.raises(InputError, match="real and integer variables only"):
        prove(Symbol("z", complex=True) ** 2 >= 0)


@pytest.mark.parametrize("integers", ["n, m", ["M"]])
def test_integers_must_be_variables_of_the_statements(integers):
    with pytest.raises(InputError, match="is in integers"):
        prove("m^2 >= m", integers=integers)


def test_the_greek_letter_is_the_constant_unless_it_is_declared():
    assert prove("π > 3").verdict == "proved"
    assert audit_text("theorem t let π : real show π > 3")["t"].verdict == "refuted"
