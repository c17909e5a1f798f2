"""Text that could be read, but not as its writer meant it, is refused with the remedy."""

import pytest
import sympy

import exact
from exact.audit.language import parse
from exact.base.errors import InputError

START = """theorem t
  let n, M, g : int  let t, m, eps : real  let j, i : index  let R, p, w : index -> real
  sample Rhat[k] : mean of n in [0, 1] with expectation R[k]
  sample L[1 <= f <= M] : mean of n in [0, 1] with expectation m
  random jhat, khat : index  random fhat : int  random X, Y, D : real  random Z : index -> real  \
let H : set  let F : index -> set  let N : index -> int
"""


def read(text):
    [theorem] = parse(START + text, "f")
    return theorem


def beside_a_probability(assumptions):
    return read(f"assume {assumptions}\nshow P(Rhat[j] > t) <= 1")


RANGES = [
    "0 <= X <= 1",
    "abs(X) <= t",
    "X^2 <= 1",
    "forall k: -w[k] <= Z[k] <= w[k]",
    "X = 0 or X = 1",
    "1 <= fhat <= M, P(fhat = 1) >= t",
    "0 <= X <= Y, Y <= 1",
    "1 <= fhat <= N[jhat], forall k: Rhat[jhat] <= Rhat[k]",
    "jhat in H, khat in F[jhat], forall k in H: Rhat[jhat] <= Rhat[k]",
    "jhat in H, Rhat[jhat] = min(k in H: Rhat[k])",
    "E(X) = m, abs(X - m) <= t, abs(Y - E(Y)) <= t",
    "X + Y <= 1",
    "forall k: 0 <= Rhat[k] <= 1",
    "E(X) = m, forall int 1 <= f <= fhat: X <= f",
    "jhat in H, Rhat[jhat] = 0",
    "0 <= X <= Y, X <= t, P(Y > 1) <= t",
    "forall k: E(Z[k]) = R[k] and 0 <= Z[k] <= t, forall k: Z[jhat] <= Z[k]",
    "P(0 <= X <= 1) = 1, P(Rhat[j] > 1) = 0, P(Rhat[j] <= t) <= 1",
]
CHOICES = [
    "forall k: Rhat[jhat] <= Rhat[k]",
    "forall k: Rhat[k] + p[k] + eps >= p[jhat] + Rhat[jhat]",
    "forall k: Rhat[jhat] - Rhat[k] <= 0",
    "forall k: Rhat[jhat] - Rhat[k] <= 1/n",
    "Rhat[jhat] <= Rhat[j], Rhat[jhat] <= Rhat[i]",
    "Rhat[jhat] = inf(k: Rhat[k])",
    "Rhat[jhat] >= sup(k: Rhat[k]) - eps",
    "D = inf(k: Rhat[k]), Rhat[jhat] = D",
    "1 <= fhat <= M, forall int 1 <= f <= M: L[fhat] <= L[f]",
    "forall k: 2*Rhat[jhat]/w[jhat] <= 2*Rhat[k]/w[k]",
    "forall k: Rhat[jhat] <= Rhat[k], forall k: Rhat[khat] >= Rhat[k]",
    "forall k: Z[k] = abs(Rhat[k] - R[k])",
    "forall k: abs(Z[k] - Rhat[k]) <= eps",
    "0 <= D <= t*Rhat[j]",
    "forall k: Z[k] = (Rhat[k] - R[k])^2 + Rhat[k]/n, forall k: Z[k] >= 0",
    "Rhat[j] <= Rhat[i] implies jhat = j, Rhat[j] > Rhat[i] implies jhat = i",
    "D >= 0, abs(D - Rhat[j]) <= eps",
    "0 <= D <= 1, Rhat[j] > t implies D = 1",
    "1 <= fhat <= M, L[1] > L[2] implies fhat = 2",
    "P(forall k: Rhat[jhat] <= Rhat[k]) = 1",
    "P(exists k: Rhat[k] < Rhat[jhat]) = 0",
    "L[1] <= L[2] implies fhat = 1, L[1] > L[2] implies fhat = 2",
    r"$\forall k: \hat R_{\hat j} \le \hat R_k$",
]
RESTRICTIONS = [
    "forall k: abs(Rhat[k] - R[k]) <= p[k]",
    r"$\forall k: |\hat R_k - R_k| \le p_k$",
    "forall k: R[k] - p[k] <= Rhat[k]",
    "not (exists k: Rhat[k] > t)",
    "sup(k: Rhat[k] - R[k]) <= t",
    "n >= 1 and Rhat[j] <= t",
    "n >= 1 implies Rhat[j] <= t",
    "Rhat[j] <= t or t < 0",
    "abs(Rhat[jhat] - R[jhat]) <= t",
    "R[jhat] <= Rhat[jhat] + p[jhat]",
    "Rhat[jhat] <= t",
    "Rhat[j] = 0",
    "Rhat[j] < 1",
    "Rhat[j] >= 1",
    "abs(Z[jhat] - R[jhat]) <= t",
    "forall k: abs(Z[k] - R[k]) <= p[k]",
    "D = abs(Rhat[j] - R[j]), D <= t",
    "D <= t, abs(Rhat[j] - R[j]) <= D",
    "abs(Rhat[j] - R[j]) <= D, D <= Y, Y <= t",
    "forall k: Z[k] = abs(Rhat[k] - R[k]), forall k: Z[k] <= p[k]",
    "P(X > t) <= eps, P(Y > t) <= eps, X + Y <= t",
    "forall k: E(Z[k]) = R[k], forall k: R[k] - t <= Z[k], forall k: Z[jhat] <= Z[k]",
    "forall k: abs(Z[k] - E(Z[k])) <= t, forall k: Z[jhat] <= Z[k]",
    "forall k: E(Z[k]) = R[k], forall k: abs(Z[k] - R[k]) <= t, P(Z[jhat] > t) <= eps",
    "Rhat[j] > t implies D = 1, D <= eps",
    "Rhat[j] > t implies D = 1, D = 0",
    "forall k: Rhat[k] > t implies jhat != k",
    "forall k: Rhat[k] > t implies jhat = k",
    "jhat = j, Rhat[jhat] = 0",
    "P(jhat = j) = 1, forall k: Rhat[jhat] <= Rhat[k]",
    "forall k: Z[k] = Rhat[k] - R[k], forall k: Z[k] >= 0",
    "0 <= D, D + R[j] <= Rhat[j]",
    "P(abs(Rhat[j] - R[j]) <= t) = 1",
    # A fixed name is tied to the data.
    "P(forall k: Rhat[j] <= Rhat[k]) >= 1",
    "0 >= P(exists k: Rhat[k] < Rhat[j])",
    "forall k: Rhat[j] <= Rhat[k]",
    "forall k: Rhat[j] - Rhat[k] <= 0",
    "Rhat[j] <= Rhat[i]",
    "L[g] = inf(int 1 <= f <= M: L[f])",
    "t = sqrt(Rhat[jhat]/n)",
    "forall k: log(w[k]) = -n*Rhat[k]",
    "D = inf(k: Rhat[k]), Rhat[j] = D",
    "inf(k: Rhat[k]) >= D, Rhat[j] <= D",
    "fhat = g, forall int 1 <= f <= M: L[fhat] <= L[f]",
    "forall k: Rhat[jhat] <= Rhat[k], R[jhat] = R[j]",
    "forall k: Rhat[jhat] <= Rhat[k], rank(jhat) = rank(j)",
    # Not every outcome has such a choice.
    "forall k: Rhat[jhat] = Rhat[k]",
    "jhat in H, forall k: Rhat[jhat] <= Rhat[k]",
    "jhat = j, forall k in H: Rhat[jhat] <= Rhat[k]",
    "sum(k in H: Z[k]) = 1",
    "forall k: E(Z[k]) = R[k], forall k: abs(Z[k] - R[k]) <= t, forall k: Z[jhat] <= Z[k]",
    "Rhat[jhat] <= Rhat[j] - eps",
    "forall k: Rhat[jhat] <= Rhat[k], forall k: R[jhat] <= R[k]",
]


@pytest.mark.parametrize("text", RANGES + CHOICES)
def test_a_range_or_a_choice_may_be_assumed(text):
    assert beside_a_probability(text).assumptions[-1].kind == "assume"


@pytest.mark.parametrize("text", RESTRICTIONS)
def test_anything_else_about_the_data_must_be_marked_as_meant(text):
    with pytest.raises(InputError, match=r"^f:6:\d+: this holds at every outcome.*assume always"):
        beside_a_probability(text)
    unmarked = read(f"assume {text} show t <= t").assumptions
    marked = beside_a_probability(f"always {text}").assumptions
    assert [a.statement for a in marked] == [a.statement for a in unmarked]


@pytest.mark.parametrize("text", ["always event: Rhat[j] <= t", "event: always Rhat[j] <= t"])
def test_always_may_stand_on_either_side_of_the_label(text):
    assert beside_a_probability(text).assumptions[-1].label == "event"


def test_always_is_not_reserved():
    theorem = read("let always : real assume always > 0, always - 1 < 1 show always > 0")
    assert [a.text for a in theorem.assumptions[-2:]] == ["always > 0", "always - 1 < 1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("define ok = Rhat[j] <= t assume ok show P(ok) = 1", "holds at every outcome"),
        ("define q = P(Rhat[j] > t) assume Rhat[j] <= t show q = 0", "holds at every outcome"),
        ("show (forall k: Rhat[j] <= Rhat[k]) implies P(Rhat[j] > t) <= eps", "the premise"),
        ("assume abs(Rhat[j] - R[j]) <= t show E(Rhat[j]) <= 1", "holds at every outcome"),
        ("assume Var(X) <= t, Var(Y) <= t, X <= Y show Var(X + Y) <= t", "holds at every outcome"),
        ("show (exists k: Rhat[j] > Rhat[k]) or P(Rhat[j] > t) <= eps", "the premise"),
        ("show exists k: k = jhat and P(Rhat[k] > t) <= eps", "the premise"),
        (
            "assume forall k: E(Z[k]) = R[k] and abs(Z[k] - R[k]) <= t show P(Z[jhat] > t) = 0",
            "holds at every outcome",
        ),
        ("assume forall k, l: independent(Z[k], Z[l]) show t > 0", "independent of itself"),
        ("assume forall k in H, l in H: independent(Z[k], Z[l]) show t > 0", "of itself"),
        ("assume independent(k in H: Z[j]) show t > 0", "independent of itself"),
        ("assume independent(X, X) show t > 0", "independent of itself"),
        ("show t = g implies t = O(1) as int g -> infinity", "ties t to the declared g"),
        ("given t = g show t = O(1) as int g -> infinity", "ties t to the declared g"),
        ("assume m > 0 and R[j] = m show sum(j: m*w[j]) > 0", "m was defined"),
        ("show log(n + 1) = log(n) + O(1/n) as int n -> infinity", r"f - g = O\(h\)"),
        ("show g^2 = O(g) as int f -> infinity", "neither side depends on f"),
        ("assume n >= 1\n -t ~ 0.5 show t > 0", "could be a new statement"),
        (
            "random B : set assume j in B, Rhat[j] > t implies j not in B show P(X > 0) < 1",
            "holds at",
        ),
        ("show P(X > 0 | Y > 0) <= 1", "'given'"),
        ("show E(t^2) = E(t)^2", "is random"),
        ("show P(t > 0 given m > 0) <= 1", "is random"),
        ("define q[real s] = P(X > s) show q(Y) <= eps", "the place is random"),
        ("define d = t*n show d = O(n) as real t -> infinity", "d was defined"),
        ("show P(R[j] > t) <= eps", "f:6:6: nothing in this is random"),
        (r"show $\Pr(R_j > t) \le 1$", "is random"),
        ("define q[k] = P(Rhat[k] > t) show q[jhat] <= eps", "the place is random"),
        ("define d = R[j] show sum(j: d) > 0", r"write 'define d\[j\] = ...'"),
        (
            "define d = R[j] define e = 2*d show exists j: e > 0",
            "e was defined",
        ),
        ("define d = R[j] define e[j] = d show e[i] > 0", "d was defined"),
        ("assume D = abs(Rhat[j] - R[j]) show P(exists j: D > t) <= eps", "D was defined"),
        ("assume R[j] = m show sum(j: m*w[j]) > 0", "m was defined"),
        ("define d = 1/n show sum(n >= 1: d^2) > 0", r"define d\[int n\]"),
        ("define d[k] = R[k] - R[j] assume forall j: d[j] > 0 show t > 0", "d was defined"),
        ("define a = 2 define b = 1/a show sum(1 <= a <= n: b) > 0", "b was defined"),
        (r"define d = $R_j$ show $\sum_j d > 0$", "d was defined"),
        ("assume n >= 1\n -1 <= t <= 1 show t > 0", "f:7:2: this line could be a new statement"),
        ("assume n >= 1 # n\n\n - t < 1 show t > 0", "could be a new statement"),
        ("assume forall k: R[k] <= w[k]\n +1 > t show t > 0", "could be a new statement"),
        ("assume $n \\ge 1$\n -1 <= t show t > 0", "f:7:2"),
        ("assume $n \\ge 1$\n $-1 \\le t$ show t > 0", "f:7:"),
        ("show 0 <= n\n -1 <= t", "start a new 'show'"),
    ],
)
def test_two_readings_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("show t <= m\n - eps", "t <= m - eps"),
        ("show t\n -m <= eps", "t - m <= eps"),
        ("show t <= m\n + eps <= 1", "m + eps <= 1"),
        ("assume t <= m -\n eps <= 1, t >\n -1 show t > 0", "t > 0"),
        ("assume t <= (m\n - eps) <= 1 show t > 0", "t > 0"),
        ("define d = R[j] show sum(k: d*w[k]) > 0", "sum(k: R[j]*w[k]) > 0"),
        ("define d[j] = R[j] show sum(j: d[j]) > 0", "sum(k: R[k]) > 0"),
        ("assume forall k, l: k != l implies independent(Z[k], Z[l]) show t > 0", None),
        ("assume forall k in H, l in F[j]: independent(Z[k], Z[l]) show t > 0", None),
        ("show P(X > t) > 0 or P(X <= t) > 0", None),
        ("show E(X) <= t implies X - t <= X - E(X)", None),
        ("show X > E(X) implies X^2 > E(X)", None),
        ("show sum(2^g <= f < 2^n: f) > 0", "sum(ceil(2^g) <= i <= ceil(2^n) - 1: i) > 0"),
        ("show sum(n/2 < f <= M/2: f) > 0", "sum(floor(n/2) + 1 <= i <= floor(M/2): i) > 0"),
        (
            "random W : index, int -> real assume"
            " forall k: E(W[k, 1]) = R[k] and abs(W[k, 1] - R[k]) <= t show P(W[jhat, 1] > t) < 1",
            None,
        ),
        ("define d = sum(j: R[j]) show exists j: d > w[j]", None),
        ("define miss[k] = Rhat[k] > t show P(miss[jhat]) <= 1", "P(Rhat[jhat] > t) <= 1"),
    ],
)
def test_one_reading_is_accepted(text, claim):
    assert str(read(text).steps[-1].problem.claim) == claim or claim is None


@pytest.mark.parametrize(
    "slip",
    ["forall k: p[k] >= sqrt(log(t*w[k]))", "P(X > sqrt(log(t))) <= 1", "E(X*log(t)^0.5) <= 1"],
)
def test_a_root_that_leaves_one_point_is_noticed_under_a_binder(slip):
    text = "theorem a let t : real  let p, w : index -> real  random X : real  assume 0 < t <= 1,"
    [result] = exact.audit_text(f"{text} forall k: 0 < w[k] <= 1, {slip} show t <= 1", timeout=60)
    assert result.verdict == "undefined"


def test_prove_refuses_a_probability_of_fixed_names():
    with pytest.raises(InputError, match="is random"):
        exact.prove("P(X - m >= t) <= exp(-2*t^2)", assuming=["t > 0"])


@pytest.mark.parametrize("value", [0.1, 1 / 3, 1e23, sympy.Float("0.1", 30), sympy.Float("1e999")])
def test_prove_refuses_a_float_that_is_not_what_it_shows(value):
    x = sympy.Symbol("x")
    for claim, assuming in ((10 * x > 1, [x >= value]), (x >= value, [x >= 1])):
        with pytest.raises(InputError, match=r"sympy\.Rational"):
            exact.prove(claim, assuming)


def test_prove_takes_an_exact_float():
    x = sympy.Symbol("x")
    assert exact.prove(4 * x >= 1.0, [x >= 0.25]).verdict == "proved"


def test_a_counterexample_meets_the_assumptions_that_it_does_not_cite():
    text = "counterexample c let x : real assume a: x > 1 assume b: x < 5 show x > 0 by b"
    assert exact.audit_text(text).status == 1


def test_all_problems_of_a_file_are_reported_at_once():
    text = """theorem a
      let x : real
      assume x >
      show y > 0
      show x > 0
    theorem b
      let z : complex
      show z > 0
    theorem c
      sample X : mean of 2 in [0, 1] with expectation 1/2
      assume X < 1
      show P(X = 1) = 0 by b
    """
    with pytest.raises(InputError) as caught:
        parse(text, "f")
    lines = [line for line in str(caught.value).splitlines() if line.startswith("f:")]
    assert [line.split(":")[1] for line in lines] == ["4", "4", "7", "11"]


def test_all_unknown_citations_are_reported_at_once():
    with pytest.raises(InputError, match=r"(?s)f:1:25: x is neither.*f:2:25: y is neither"):
        parse("theorem a show 1 < 2 by x\ntheorem b show 1 < 2 by y", "f")
