"""To SymPy and back, with the value and the domain kept."""

from fractions import Fraction

import pytest
import reference
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.base.errors import InputError, LimitError
from exact.syntax.parser import parse_term
from exact.syntax.sympy_bridge import from_sympy, stated_facts, to_sympy
from exact.terms import term as terms

X, N = terms.variable("x"), terms.variable("n", "int")
LEAVES = st.sampled_from([X, N, *map(parse_term, ["0", "1", "-1", "2", "0.5", "pi"])])
TERMS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(terms.apply, st.sampled_from([*"+-*/^", "min", "max"]), inner, inner)
        | st.builds(terms.apply, st.sampled_from(["neg", "sqrt", "log", "log2", "abs"]), inner)
        | st.builds(terms.apply, st.sampled_from(["exp", "floor", "ceil"]), LEAVES)
    ),
    max_leaves=5,
)


def outcome(term, x, n):
    try:
        return reference.mp.nstr(reference.evaluate(term, {X: x, N: n}), 30)
    except reference.Undefined:
        return "undefined"


@given(TERMS)
def test_the_round_trip_keeps_value_and_domain(term):
    back = from_sympy(to_sympy(term))
    for x in (-2, 0, Fraction(1, 2), 1):
        for n in (-1, 0, 2):
            assert outcome(back, x, n) == outcome(term, x, n)


@pytest.mark.parametrize("text", ["x/x", "0*log(x)", "exp(log(x))", "1/(1/x)", "log(x) - log(x)"])
def test_what_sympy_would_cancel_stays_undefined(text):
    assert outcome(from_sympy(to_sympy(parse_term(text))), 0, 0) == "undefined"


def test_expressions_as_sympy_holds_them():
    x, j = sympy.Symbol("x"), sympy.Idx("j")
    assert from_sympy(sympy.log(x, 3)) is parse_term("log(x)/log(3)")
    assert from_sympy(sympy.Lt(x, sympy.E)) is terms.apply("<", X, terms.exp(1))
    assert from_sympy(sympy.Float(-0.1)) is parse_term((-0.1).hex())
    assert from_sympy(sympy.IndexedBase("R")[j]) is terms.member("R", terms.variable("j", "index"))
    assert from_sympy(sympy.Dummy("x")) is not from_sympy(sympy.Dummy("x"))


@pytest.mark.parametrize(
    "expression",
    [sympy.I, sympy.oo, sympy.nan, sympy.zoo, sympy.sin(10**5000), sympy.Function("log")(2), "x"],
    ids=lambda expression: type(expression).__name__,
)
def test_what_has_no_counterpart_is_refused(expression):
    with pytest.raises(InputError, match="no counterpart"):
        from_sympy(expression)


def test_limits():
    with pytest.raises(LimitError):
        from_sympy(sympy.Float(2) ** 10**12)
    deep = sympy.Symbol("x")
    for _ in range(120):
        deep = sympy.log(deep, evaluate=False)
    with pytest.raises(LimitError):
        from_sympy(deep)


def test_names_are_never_evaluated():
    name = "1/0"
    index = terms.variable(name, "index")
    for term in (terms.variable(name), terms.member(name, index)):
        assert from_sympy(to_sympy(term)) is term


@pytest.mark.parametrize("text", ["9^9^9", "exp(1e9*log(3))", "(1 + 1e-9)^1e9", "sqrt(7^9999 + 2)"])
def test_sympy_is_not_left_to_work_out_a_huge_number(text):
    term = parse_term(text)
    assert outcome(from_sympy(to_sympy(term, evaluate=True)), 0, 0) == outcome(term, 0, 0)


@pytest.mark.parametrize(
    ("assumptions", "facts"),
    [
        ({}, []),
        ({"real": True}, []),
        ({"positive": True}, ["x > 0"]),
        ({"nonpositive": True, "integer": True}, ["x <= 0"]),
        ({"nonzero": True}, ["x != 0"]),
        ({"zero": True}, ["x = 0", "x - 2*floor(x/2) = 0"]),
        ({"odd": True, "positive": True}, ["x > 0", "x - 2*floor(x/2) = 1"]),
    ],
)
def test_assumptions_become_facts(assumptions, facts):
    assert [*map(str, stated_facts(sympy.Symbol("x", **assumptions)))] == facts


def test_a_family_gives_facts_about_its_members_only():
    member = sympy.IndexedBase("M", positive=True, integer=True)[sympy.Symbol("k", integer=True)]
    assert [*map(str, stated_facts(member))] == ["M[k] > 0", "floor(M[k]) = M[k]"]


@pytest.mark.parametrize("kind", ["prime", "composite", "rational", "irrational", "imaginary"])
def test_an_assumption_that_would_be_lost_is_refused(kind):
    with pytest.raises(InputError):
        stated_facts(sympy.Symbol("x", **{kind: True}))


def test_two_symbols_of_one_name_are_refused():
    with pytest.raises(InputError, match="named x"):
        stated_facts(sympy.Symbol("x") + sympy.Symbol("x", integer=True))


SPECIAL_CALLS = [
    ("normal_cdf", ("1/10",)),
    ("normal_quantile", ("9/10",)),
    ("binary_kl", ("1/10", "1/5")),
    ("kl_upper", ("1/10", "1/5")),
    ("kl_lower", ("1/2", "1/5")),
    ("binomial_cdf", ("3", "20", "1/5")),
    ("binomial_upper", ("3", "20", "1/5")),
    ("binomial_lower", ("3", "20", "1/5")),
    ("hoeffding_bentkus", ("1/10", "20", "2/5")),
    ("empirical_bernstein", ("1/10", "1/50", "20", "1/5")),
]


@pytest.mark.parametrize(("name", "texts"), SPECIAL_CALLS)
def test_a_sharper_quantity_goes_to_sympy_and_back(name, texts):
    quantity, numbers = getattr(exact, name), [*map(sympy.Rational, texts)]
    expected = reference.QUANTITIES[name](*map(reference.real, numbers))
    general, point = quantity.to_sympy(), dict(zip(quantity.parameters, numbers, strict=True))
    filled = general.subs({symbol: point[symbol.name] for symbol in general.free_symbols})
    for found in (
        sympy.N(filled, 50),
        sympy.N(quantity(*texts).to_sympy(), 50),
        exact.formula(general)(**point).to_mpmath(50),
    ):
        assert abs(reference.mp.mpf(found) - expected) < expected * 1e-48


@pytest.mark.parametrize(("name", "texts"), SPECIAL_CALLS[:6])
def test_sympy_differentiates_a_special_function(name, texts):
    head, numbers = getattr(exact, name).to_sympy().func, [*map(sympy.Rational, texts)]
    x, step = sympy.Symbol("x"), sympy.Rational(1, 10**30)
    for place in (place for place, number in enumerate(numbers) if not number.is_integer):
        before, at, after = numbers[:place], numbers[place], numbers[place + 1 :]
        high, low = (
            reference.QUANTITIES[name](*map(reference.real, [*before, at + shift, *after]))
            for shift in (step, -step)
        )
        slope = sympy.N(head(*before, x, *after).diff(x).subs(x, at), 50)
        assert abs(reference.mp.mpf(slope) - (high - low) * 10**30 / 2) < 1e-45


def test_sympy_writes_out_the_divergence_and_the_tail():
    half, x = sympy.S.Half, sympy.Symbol("x")
    divergence, tail = exact.binary_kl.to_sympy().func, exact.binomial_cdf.to_sympy().func
    assert divergence(0, half).rewrite(sympy.log) == sympy.log(2)
    assert tail(1, 3, x).rewrite(sympy.Sum).doit().expand() == 2 * x**3 - 3 * x**2 + 1
    assert sympy.N(divergence(half, 0)) == divergence(half, 0)
