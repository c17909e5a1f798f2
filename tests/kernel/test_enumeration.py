"""The rows beyond arithmetic, and the bundled theorems, hold in small random worlds."""

from random import Random

import pytest
from hypothesis import settings
from kernel.enumeration import assert_steps, in_worlds
from kernel.worlds import World

from exact.audit.language import parse
from exact.audit.library import library
from exact.kernel import lemmas
from exact.terms.domain import unfold
from exact.terms.sorts import NUMBERS
from exact.terms.term import subterms

NARROWED = {
    # A world sees few of the whole numbers, so these must be decided within its window.
    "sum_reindex": [
        ("s^2 = 1", "s = 1 or s = -1, 0 <= c, c <= 3"),
        ("G[k]", "(0 <= k and k <= 1)"),
        ("H[k]", "(0 <= s*(k - c) and s*(k - c) <= 1)"),
        ("H[s*k + c]", "(0 <= k and k <= 1)"),
    ],
    "sum_le_of_partial_sums": [("=>", ", c <= 10 =>")],
    "independent_sums": [("=>", ", summable(any k if G[k]: 1) =>")],
    # Drawn freely, a variable is too seldom 0.
    "maurer_pontil": [("0 <= X[i] and X[i] <= 1", "X[i] = 0 or X[i] = 1")],
    "expectation_null": [("=>", ", X = 0 or X = 1 =>")],
}


def narrowed(name, text):
    for old, new in NARROWED.get(name, ()):
        assert old in text
        text = text.replace(old, new)
    return text


ROWS = {
    f"{name} at {sort}": lemmas.read_row(narrowed(name, row.text), sort)
    for table in lemmas.TABLES[1:]
    for name, row in lemmas.rows(table).items()
    for sort in row.sorts
}


def is_about_a_limit(theorem):
    """Whether it says that from some number on all will do, which no window of numbers can test."""
    statements = (x for s in theorem.steps for x in (*s.problem.assumptions, s.problem.claim))
    nodes = subterms(*map(unfold, statements))
    bodies = (node.bodies[0] for node in nodes if node.op == "exists" and node.value in NUMBERS)
    inner = (t.bodies[0] for t in subterms(*bodies) if t.op == "forall" and t.value in NUMBERS)
    return any(len(body.loose) > 1 for body in inner)


ENDLESS = {"all_sample_sizes_at_once"}
"""A world has finitely many observations. `anytime_deviation` is the same claim up to any size."""

THEOREMS = [
    t for t in library() if not (t.counterexample or is_about_a_limit(t) or t.name in ENDLESS)
]
WORLDS = settings().max_examples


def assert_row(lemma, count=WORLDS):
    in_worlds(lemma.premises, [lemma.conclusion], count)


@pytest.mark.parametrize("name", ROWS)
def test_a_row_holds(name):
    if name.startswith("not_elim "):  # its premises cannot be met, which is what it says
        assert not any(World.meeting(Random(seed), ROWS[name].premises) for seed in range(20))
    else:
        dear = "independent" in str(ROWS[name]) or name.split()[0] in NARROWED
        assert_row(ROWS[name], WORLDS // (5 if dear else 2))


SAMPLE = "f(random X, n: int, a, b, m, t): sample(X, n, a, b, m), a < b, "
SUMMABLE = "f(G[any]: statement, f[any], t: any): summable(any k if G[k]: f[k]), "


@pytest.mark.parametrize(
    "row",
    [
        SAMPLE + "t >= 0 => P(abs(X - m) >= t) <= exp(-2*n*t^2/(b - a)^2)",
        SAMPLE + "t >= 0 => P(X - m >= t) <= exp(-2*n*t^2)",
        SAMPLE + "t >= 0 => P(X - m >= t) <= exp(-8*n*t^2/(b - a)^2)",
        SAMPLE + "t < 1 => P(X - m >= t) <= exp(-2*n*t^2/(b - a)^2)",
        SAMPLE + "t >= 0 => X <= m",
        "f(random E: statement, random F: statement): => P(E and F) = P(E)*P(F)",
        "f(random E: statement, random F: statement): E implies F => P(F) <= P(E)",
        "f(random E[any]: statement, b): forall any k: P(E[k]) <= b => P(exists any k: E[k]) <= b",
        "f(random J: any, random E[any]: statement, b): forall any k: P(E[k]) <= b => P(E[J]) <= b",
        SUMMABLE + "G[t] => f[t] <= sum(any k if G[k]: f[k])",
        "f(f[int]): => summable(j >= 1: f[j])",
        "f(): => sum(j >= 1: 1/j^2) = 1.6449",
        "f(random X, random Y): => E(X*Y) = E(X)*E(Y)",
        "f(random X, random Y): independent(X, Y) => E(X*Y) = E(X)*E(X)",
        "f(random X, random Y): independent(X, Y) => independent(X, X + Y)",
        "f(random X[int]): independent(X[1], X[2]), independent(X[1], X[3]),"
        " independent(X[2], X[3]) => independent(int 1 <= i <= 3: X[i])",
        "f(random X): X = 0 or X = 1, P(X != 0) = 0 => X = 0",
        "f(random X, A[real]: statement, s):"
        " s >= 0, forall real x if A[x]: P(X < x) <= s => P(A[X]) <= s",
        "f(random X[int], t): forall int 1 <= i <= 2: E(X[i]) = 0 => E((X[1] + X[2] - t)"
        "*indicator(exists int 1 <= m <= 2: sum(1 <= i <= m: X[i]) >= t)) >= 0",
        "f(random X, m): 0 <= X, X <= 1, E(X) = m => sample(X, 2, 0, 1, m)",
        "f(f[index], g[index]): forall k: f[k] <= g[k] => prod(k: f[k]) <= prod(k: g[k])",
        "f(a: int, b: int, c): => sum(a <= i <= b: c) = (b - a + 1)*c",
        "f(G[any]: statement, f[any], t: any): => inf(any k if G[k]: f[k]) <= f[t]",
    ],
)
def test_a_false_row_would_be_noticed(row):
    with pytest.raises(AssertionError):
        assert_row(lemmas.read_row(row), 1000)


def test_premises_that_are_seldom_met_fail_the_test():
    with pytest.raises(pytest.fail.Exception, match="only 0 worlds"):
        assert_row(lemmas.read_row("f(x): x > 100 => x < 0"), 2)


@pytest.mark.parametrize("theorem", THEOREMS, ids=lambda theorem: theorem.name)
def test_a_bundled_theorem_holds(theorem):
    assert_steps(theorem, WORLDS // 10)


ORACLE = """theorem oracle
  let n : int  let alpha : real  let M : index -> int  let w : index -> real
  let R : index, int -> real
  sample Rhat[j, 1 <= f <= M[j]] : mean of n in [0, 1] with expectation R[j, f]
  random jhat : index  random fhat : int
  assume n >= 1, 0 < alpha < 1, forall j: M[j] >= 1, forall j: 0 < w[j] <= 1, sum(j: w[j]) <= 1
  define p[j] = {}*penalty(n=n, alpha=alpha, size=M[j], weight=w[j])
  assume 1 <= fhat <= M[jhat]
  assume forall j, int 1 <= f <= M[j]: Rhat[jhat, fhat] + p[jhat] <= Rhat[j, f] + p[j]
  show P(R[jhat, fhat] <= inf(j, int 1 <= f <= M[j]: R[j, f] + 2*p[j])) >= 1 - alpha
"""


def test_worlds_tell_the_oracle_inequality_from_one_with_too_small_a_penalty():
    assert_steps(*parse(ORACLE.format(1), "true"), 10)
    with pytest.raises(AssertionError, match="fails at"):
        assert_steps(*parse(ORACLE.format(0.01), "false"), 200)
