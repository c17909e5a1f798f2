"""Sets, real binders, expectations and rates: how each is read, printed, unfolded and defined."""

import pytest

from exact import InputError
from exact.syntax.statements import StatementParser
from exact.syntax.tokens import Source
from exact.terms.binders import family
from exact.terms.domain import conditions, unfold
from exact.terms.latex import to_latex

NAMES = {
    **{name: family(name, [], "real") for name in "abt"},
    **{name: family(name, [], "int") for name in "mn"},
    **{name: family(name, [], "index") for name in "jk"},
    **{name: family(name, [], random=True) for name in "XYZ"},
    "H": family("H", ["index"], "statement"),
    "F": family("F", ["index", "index"], "statement"),
    "R": family("R", ["index"]),
    "f": family("f", ["real"]),
    "L": family("L", ["int"], random=True),
    "J": family("J", [], "index", random=True),
}


def read(text, **more):
    parser = StatementParser(Source.of(text, "test"), declared=True)
    parser.names = NAMES | more
    found = parser.term_or_statement()
    parser.finish()
    return found


MEANINGS = {
    "f(a) + f(n)": "f[a] + f[n]",
    "k not in F[j]": "not F[j, k]",
    "(J in H)": "H[J]",
    "j != k": "not rank(j) = rank(k)",
    "finite(F[j])": "summable(k if F[j, k]: 1)",
    "finite(int i: f(i) > 0)": "summable(int i if f(i) > 0: 1)",
    "count(H)": "count(k: k in H)",
    "count(k in H: R[k] > 0)": "count(k: k in H and R[k] > 0)",
    "min(k in H: R[k])": "inf(k if k in H: R[k])",
    "max(real 0 <= x < 1: x)": "-inf(real x if 0 <= x and x < 1: -x)",
    "max(sum(k: R[k]), 1, 2)": "max(max(sum(k: R[k]), 1), 2)",
    "forall real 0 < s: s > a": "forall real s if s > 0: s > a",
    "exists real s < a: s > b": "exists real s: s < a and s > b",
    "prod(0 < i < n: i)": "prod(int i if 1 <= i and i <= n - 1: i)",
    "Var(X)": "E((X - E(X))^2)",
    "P(X > 0 given Y > 0)": "P(X > 0 and Y > 0)/P(Y > 0)",
    "E(X given Y > 0)": "E(X*indicator(Y > 0))/P(Y > 0)",
    "independent(X > 0, Y)": "independent(indicator(X > 0), Y)",
    "independent(1 <= i <= n: L[i] = 1)": "independent(int 1 <= i <= n: indicator(L[i] = 1))",
    "independent(X, Y, Z)": "independent(1 <= i <= 3: "
    "indicator(i = 1)*X + indicator(i = 2)*Y + indicator(i = 3)*Z)",
    "a*i = O(i^2) as int i -> infinity": "exists real c: exists int s: forall int i: "
    "i >= s implies abs(a*i) <= c*abs(i^2)",
    "x = Omega(f(x)) as real x -> infinity": "exists real c: exists real s: forall real x: "
    "x >= s implies abs(f(x)) <= c*abs(x)",
    "x^2 = o(x) as real x -> 0": "forall real c > 0: exists real d > 0: "
    "forall real 0 < x < d: abs(x^2) <= c*abs(x)",
    "i = Theta(2*i) as int i -> infinity": "i = O(2*i) as int i -> infinity "
    "and 2*i = O(i) as int i -> infinity",
    "Var(X + Var(Y))": "E((X + E((Y - E(Y))^2) - E(X + E((Y - E(Y))^2)))^2)",
    "sum(k: Var(R[k]*X))": "sum(k: E((R[k]*X - E(R[k]*X))^2))",
    "forall k: i*R[k] = O(i) as int i -> infinity": "forall k: exists real c: exists int s: "
    "forall int i: i >= s implies abs(i*R[k]) <= c*abs(i)",
}


@pytest.mark.parametrize("text", MEANINGS)
def test_the_meaning(text):
    assert unfold(read(text)) is unfold(read(MEANINGS[text]))


@pytest.mark.parametrize("text", [*MEANINGS, *MEANINGS.values(), "choose(n, m)*factorial(n)"])
def test_the_printed_text_reads_back(text):
    assert read(str(read(text))) is read(text)


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("count(H)", ["finite(H)"]),
        ("prod(k in H: 1/R[k])", ["forall k in H: R[k] != 0", "finite(H)"]),
        ("choose(a, n)", ["floor(a) = a", "a >= 0"]),
        ("E(log(X))", ["X > 0", "integrable(log(X))"]),
        ("Var(X)", ["integrable(X^2)", "integrable(X)"]),
        ("P(1/X > 0 given X > 0)", ["X != 0", "P(X > 0) > 0"]),
        ("E(X given Y > 0)", ["P(Y > 0) > 0", "integrable(X*indicator(Y > 0))"]),
        ("min(k: R[k])", ["has_inf(k: R[k])", "exists k: true and R[k] = inf(l: R[l])"]),
        ("log(i) = O(i) as int i -> infinity", ["exists int s: forall int i >= s: i > 0"]),
        ("1/x = o(1) as real x -> 0", ["exists real d > 0: forall real 0 < x < d: x != 0"]),
    ],
)
def test_the_domain(text, needs):
    found = [str(unfold(condition.statement)) for condition in conditions(read(text))]
    assert found == [str(read(need)) for need in needs]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("k in R[j]", "is not a set"),
        ("H + 1", "needs a number"),
        ("j < k", "needs a number"),
        ("j = 1", "of type index"),
        ("sum(real x: x)", "index -> statement or int -> statement"),
        ("max(1 <= i <= n: i)", "put 'real' before it"),
        ("min(j, k: R[j] + R[k])", "one bound variable"),
        ("choose(n, m, 1)", "does not take 3"),
        ("independent(X)", "two or more"),
        ("independent(k if k = J: X)", "cannot depend on the data"),
        ("n = O(n) as n -> infinity", "a rate ends in"),
        ("i = O(i) as int i -> 0", "'0' for a real"),
        ("i <= O(i) as int i -> infinity", "alone after '='"),
        ("i = O(i) + 1 as int i -> infinity", "expected 'as'"),
        ("forall real a < b: a > 0", "either side may be the one that varies"),
    ],
)
def test_what_has_no_single_reading_is_refused(text, reason):
    with pytest.raises(InputError, match=reason):
        read(text)


@pytest.mark.parametrize("word", ["E", "Var", "count", "prod", "indicator", "finite", "O"])
def test_no_word_is_reserved(word):
    own = family(word, ["real"])
    assert read(f"{word}(a) > 0", **{word: own}) is read(f"{word}[a] > 0", **{word: own})
    assert str(read(f"{word} > 0", **{word: family(word, [])})) == f"{word} > 0"


def test_a_declared_function_does_not_silently_lose_to_a_built_in_one():
    with pytest.raises(InputError, match="both declared and built in"):
        read("log(a)", log=family("log", ["real"]))


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("E(X given Y > 0)", r"\mathbb{E}(X \mid Y > 0)"),
        ("max(k in H: R[k])", r"\max_{k \in H} R_{k}"),
        ("factorial(n + 1)*choose(n, m)", r"(n + 1)! \binom{n}{m}"),
        ("prod(1 <= i <= n: i)", r"\prod_{i = 1}^{n} i"),
        ("x = o(1) as real x -> 0", r"x = o(1) \text{ as } x \in \mathbb{R} \to 0^{+}"),
    ],
)
def test_typesetting(text, typeset):
    assert to_latex(read(text)) == typeset
