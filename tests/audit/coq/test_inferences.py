"""Whatever inference the kernel accepts, Coq accepts, and from the same suppositions."""

import pytest
from flint import fmpq
from kernel.inferences import RIGHT, inference, rows
from kernel.notation import infer, read

from exact.audit.coq import brackets, translation
from exact.audit.coq.obligations import Goal
from exact.audit.coq.programs import Rejected
from exact.audit.coq.sentences import in_order
from exact.kernel import rules
from exact.kernel.certificate import Proof
from exact.kernel.lemmas import LEMMAS, read_row
from exact.terms.binders import applied, function, places_of
from exact.terms.term import apply, both, member, number, rank, variable

MORE = {
    "weaken": [
        ("x > 0 or y > 0 or z > 0", "z > 0 or x > 0", ""),
        ("x > 0 or not (y > 0 or z > 0)", "not (y > 0 or z > 0)", ""),
        ("x > 0 or forall k: R[k] > 0", "forall k: R[k] > 0", ""),
    ],
    "specialize": [
        ("u[floor(x) + n^2] > 0", "forall int m: u[m] > 0", "floor(x) + n^2"),
        ("u[rank(j)] > R[j]", "forall int m: forall k: u[m] > R[k]", "rank(j); j"),
        ("u[-3] > 0", "forall int m: u[m] > 0", "-3"),
        ("x > 0", "forall k: x > 0", "j"),
        ("X[J] > 0", "forall k: X[k] > 0", "J"),
    ],
    "generalize": [
        ("forall int m: u[m] > 0", "u[n] > 0", "n"),
        ("forall int m: forall k: u[m] > R[k]", "x > 0 |- u[n] > R[j]", "n; j"),
        ("forall k: x > 0", "x > 0", "j"),
        ("forall k: P(X[k] > 0) < 1", "P(X[j] > 0) < 1", "j"),
    ],
    "instantiate": [
        ("sum(k: S[k]) < 1", "summable(k: R[k]) |- sum(k: R[k]) < 1", "R; S"),
        ("P(X[i] > n) < 1", "P(X[j] > x) < 1", "j; i; x; n"),
        ("u[rank(j)] > 0", "n > 0 |- u[n] > 0", "n; rank(j)"),
        ("P(X[j] > 0) > 0", "x > 0", "x; P(X[j] > 0)"),
        ("sum(k: R[k]*sum(j: S[j])) > 0", "sum(k: R[k]*x) > 0", "x; sum(j: S[j])"),
        ("x > 0", "x > 0", "y; z"),
    ],
    "rewrite": [
        ("sum(k: R[k]*x) = sum(k: R[k]*y)", "x = y", ""),
        ("P(X[j] > x) = P(X[j] > 2*y)", "x = 2*y", ""),
        ("u[n + 1] = u[m]", "n + 1 = m", ""),
        ("x^2 + 1 = x^y + 1", "2 = y", ""),
        ("exp(x) + x = z + y", "x = y & exp(x) = z", ""),
        ("sum(1 <= m <= n: u[m]) = sum(1 <= m <= 3: u[m])", "n = 3", ""),
    ],
    "linear": [
        ("P(X[j] > 0) <= sum(k: R[k]) + 1", "P(X[j] > 0) - 1 <= sum(k: R[k])", "1"),
        ("x/(1/y) = x*y", "1/y != 0 & y != 0", ""),
        ("x/(2*y)*y = x/2", "2*y != 0", ""),
        ("x/-2 = -0.5*x", "", ""),
        ("x*1e-400 < x*1e-400 + 1e-2000", "", ""),
    ],
    "enclose": [
        ("floor(x) < 1.5", "0 <= x & x <= 1", "64; false"),
        ("ceil(pi) = 4", "", "64; false"),
        ("floor(sqrt(4)) = 2", "", "64; false"),
        ("(-2)^(1 + 2) < 0", "", "64; false"),
        ("2^n < 9", "0 <= n & n <= 3", "64; false"),
        ("max(x, log2(3)) < 2", "-1 <= x & x <= 1", "64; false"),
        ("exp(-1e6) > 0", "", "64; false"),
        ("exp(x) > 2*x - 2.5", "0 <= x & x <= 1", "64; false"),
        ("log(min(x, x^0.5)) > -0.1", "1 <= x & x <= 2", "64; false"),
        ("max(-0.1, ceil(x)) > -0.2", "-1 <= x & x <= 0.5", "64; false"),
        ("(-2)^floor(x) < 0", "1.2 <= x & x <= 1.5", "64; false"),
        ("log(1) = 0", "", "64; false"),
        ("exp(0) = 1", "", "64; false"),
        *(
            (claim, "", "64; false")
            for claim in (
                *("factorial(5) = 120", "log(factorial(300)) > 1414.9", "choose(3, 5) = 0"),
                *("choose(10, 7) = 120", "choose(1000, 400) > 1e290", "choose(4, -1) = 0"),
                *("binary_kl(0.1, 0.2) < 0.03669001403475059", "binary_kl(0, 0.5) > 0.69"),
                *("binary_kl(1, 0.5) > 0.69", "binary_kl(1, 1) = 0", "binary_kl(0, 0) = 0"),
                *("binary_kl(0.5, 0.5 + 1e-9) > 1e-18", "binary_kl(0.3, 0.3) < 1e-9"),
                *("kl_upper(0.1, log(20)/100) < 0.1889", "kl_upper(0.5, 0) = 0.5"),
                *("kl_upper(1, 3) = 1", "kl_upper(0, 1) > 0.63", "kl_upper(0.5, 1000) > 0.9"),
                *("kl_lower(0.5, 0.2) > 0.2129", "kl_lower(0, 1) = 0", "kl_lower(0.1, 20) > 0"),
                *("binomial_cdf(1, 3, 0.1) < 0.9721", "binomial_cdf(3, 3, 0.4) = 1"),
                *("binomial_cdf(2, 3, 0) = 1", "binomial_cdf(1, 5, 1) = 0"),
                *("binomial_cdf(60, 100, 0.999) > 0", "binomial_cdf(3, 1000000, 1e-6) < 0.99"),
                *("binomial_upper(1, 49, 0.025) < 0.1086", "binomial_upper(4, 4, 0.1) = 1"),
                *("binomial_lower(0, 9, 0.1) = 0", "binomial_lower(5, 1000000, 0.05) > 1.9e-6"),
                *("normal_cdf(0) = 0.5", "normal_cdf(1.96) > 0.975", "normal_cdf(-12) > 1e-33"),
                *("normal_quantile(0.975) < 1.96", "normal_quantile(1e-20) < -9"),
                "kl_upper(binomial_cdf(ceil(pi), 10, 0.5), normal_cdf(-2)) < 0.49",
            )
        ),
        ("kl_upper(x, y) < 0.6", "0.1 <= x & x <= 0.2 & 0.1 <= y & y <= 0.3", "64; false"),
        ("binary_kl(x, 1 - x) < 0.9", "0.45 <= x & x <= 0.6", "64; x <= 0.55; false; false"),
        ("binomial_cdf(2, n, x/2) > 0.9", "5 <= n & n <= 5 & 0.1 <= x & x <= 0.4", "64; false"),
    ],
    "mean_value": [
        ("a*sum(k: R[k]) <= b*sum(k: R[k])", "a <= b & 1*sum(k: R[k]) >= 0", "t*sum(k: R[k]); t"),
        ("0^3 <= n^3", "0 <= n & 3*t^2*1 >= 0", "t^3; t"),
        (
            "normal_cdf(a) <= normal_cdf(b)",
            "a <= b & 1*(exp(-t^2/2)/sqrt(2*pi)) >= 0",
            "normal_cdf(t); t",
        ),
        (
            "normal_quantile(a) <= normal_quantile(b)",
            "a <= b & 1/(exp(-normal_quantile(t)^2/2)/sqrt(2*pi)) >= 0 & 0 < t & t < 1",
            "normal_quantile(t); t",
        ),
    ],
}


@pytest.fixture
def accept(coq, monkeypatch):
    """Put an inference to the kernel and then to Coq. Both take its premises for granted."""

    def granted(scope, claim, premises, terms):
        for statement in terms:
            scope.suppose(statement)
        return "granted _"

    monkeypatch.setitem(rules.RULES, "granted", lambda claim, premises, terms: frozenset(terms))
    monkeypatch.setitem(translation._RULES, "granted", granted)
    coq.ask("Axiom granted : forall A : Prop, A.")

    def check(proof):
        [fact] = rules.check(proof)
        goal = Goal(tuple(sorted(fact.supposed, key=str)), (), (), fact.claim)
        for sentence in in_order([translation.Translation().step(goal, (), proof)]):
            coq.define(sentence.name, str(sentence), 30)

    return check


@pytest.mark.parametrize("row", [row[:4] for row in rows(RIGHT)] + rows(MORE), ids=" ".join)
def test_each_use_of_a_rule(accept, row):
    accept(inference(*row)[0])


def test_each_rule_is_translated():
    assert translation._RULES.keys() == rules.RULES.keys()


def compound(parameter, number_of):
    """An argument that is no mere name, and that uses each place of the parameter."""
    places = [variable(f"place{i}", sort) for i, sort in enumerate(places_of(parameter))]
    sort = applied(parameter, *places).sort
    if sort == "index":
        return function(places, member(f"pick{number_of}", *places, read("j"), sort=sort))
    whole = member(f"count{number_of}", *places, read("n"), sort="int") - rank(read("j"))
    real = whole * read("sum(k: R[k])") + number(-1) / 3
    bodies = {"int": whole, "real": real, "statement": both(apply("<", real, 1), read("x > 0"))}
    return function(places, bodies[sort])


@pytest.mark.parametrize(("name", "sort"), [(x, s) for x in LEMMAS for s in LEMMAS[x].sorts])
def test_each_row_at_compound_arguments(accept, name, sort):
    arguments = tuple(
        compound(p, i) for i, p in enumerate(read_row(LEMMAS[name].text, sort).parameters)
    )
    premises, claim = LEMMAS[name].at(arguments)
    accept(Proof(name, claim, tuple(Proof("suppose", p) for p in premises), arguments))


def test_a_proof_may_mention_what_its_statement_does_not(accept):
    """Coq then needs some number, family, index, outcome and probability space."""
    idle = "u[n] + R[j] + X[J] + P(X[j] > 0) + y"
    split = infer("le_total", f"{idle} <= 0 or {idle} >= 0", terms=f"{idle}; 0")
    branch = infer("linear", "0 < 1")
    accept(Proof("cases", branch.claim, (split, branch, branch)))


@pytest.mark.parametrize(
    "term",
    [
        *("factorial(5)", "choose(9, 4)", "binary_kl(0.1, 0.2)", "binary_kl(0.9, 0.2)"),
        *("kl_upper(0.1, 0.2)", "kl_lower(0.6, 0.2)", "binomial_cdf(1, 9, 0.2)"),
        *("binomial_cdf(7, 9, 0.2)", "binomial_upper(1, 9, 0.2)", "binomial_lower(4, 9, 0.2)"),
        *("normal_cdf(-1)", "normal_quantile(0.7)"),
    ],
)
@pytest.mark.parametrize("error", [fmpq(1, 10**15), fmpq(-1, 10**15)], ids=["above", "below"])
def test_a_wrong_bound_from_arb_is_refused(accept, monkeypatch, term, error):
    right = brackets._range
    monkeypatch.setattr(brackets, "_range", lambda *given: [end + error for end in right(*given)])
    with pytest.raises(Rejected):
        accept(infer("enclose", f"{term} > 0", terms="64; false"))
