"""SymPy's sums, products, connectives and unknown functions in claims."""

import pytest
import sympy
from sympy import Function, Implies, IndexedBase, Or, Product, Sum, Symbol, oo

import exact
from exact.syntax.sympy_bridge import stated_facts
from exact.syntax.sympy_claims import claim_from_sympy

i, j = sympy.symbols("i j", integer=True)
n, k = sympy.symbols("n k", integer=True, positive=True)
x, y = sympy.symbols("x y", real=True)
f = Function("f")


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        (Sum(f(i), (i, 1, n)) <= x, "sum(1 <= i <= n: f[i]) <= x"),
        (Sum(x**i, (i, 0, oo)) <= y, "sum(i >= 0: x^i) <= y"),
        (Product(f(k), (k, 1, n)) <= k, "prod(int 1 <= i <= n: f[i]) <= k"),
        (Sum(f(i, j), (i, 0, 2), (j, 1, n)) < 0, "sum(1 <= i <= n: sum(0 <= j <= 2: f[j, i])) < 0"),
        (Sum(x, (x, 1, 3)) < x, "sum(1 <= i <= 3: i) < x"),
        (Implies(x > 1, y > 1), "x > 1 implies y > 1"),
        (sympy.binomial(n, k) <= sympy.factorial(n), "choose(n, k) <= factorial(n)"),
    ],
)
def test_the_reading(claim, text):
    assert str(claim_from_sympy(claim)) == text


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        (Sum(f(i), (i, 1, j)), "may run backward"),
        (Sum(f(k), (k, 0, n)), "no more than its range"),
        (Sum(f(i), (i, 1, Symbol("t", positive=True))), "ends at an integer"),
        (Sum(IndexedBase("a")[i], (i, 1, n)), "write a Function"),
        (Function("g", positive=True)(x), "what the function g assumes"),
    ],
)
def test_what_sympy_means_otherwise_is_refused(term, reason):
    with pytest.raises(exact.InputError, match=reason):
        claim_from_sympy(sympy.Le(term, y, evaluate=False))


def test_what_an_index_assumes_is_not_assumed_of_a_free_name():
    claim = Sum(f(k), (k, 1, 3)) <= Symbol("k", integer=True)
    assert stated_facts(claim, convert=claim_from_sympy) == []


def test_they_are_decided():
    assert exact.prove(sympy.Le(Sum(1 / k**2, (k, 1, oo)), 2, evaluate=False)).verdict == "proved"
    assert exact.prove(Or(x > 1, x < 2)).verdict == "proved"
    assert exact.prove(Or(x > 2, x < 1)).verdict == "refuted"


def test_one_name_is_one_thing():
    with pytest.raises(exact.InputError, match="is used both"):
        exact.prove(f(x) <= f(x, y))
