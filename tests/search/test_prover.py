"""The whole search on steps whose verdicts are known. The kernel checks all that it finds."""

import json
from pathlib import Path

import pytest

from exact import audit_files, audit_text
from exact.audit.language import parse
from exact.search.decide import find_evidence

STEPS = Path(__file__).with_name("steps")
KEY = json.loads((STEPS / "verdicts.json").read_text())
BEYOND_THE_SEARCH = {"bretagnolle_huber_two_point", "motzkin_form"}
AMPLE = 120
DECLARED = "let a, b, c, d, p, q, r, t, w, x, y, z : real  let k, m, n : int"


def verdict(assumptions, claim):
    assume = f"assume {assumptions}" if assumptions else ""
    [result] = audit_text(f"theorem t {DECLARED} {assume} show {claim}", timeout=AMPLE)
    assert [note for step in result.steps for note in step.notes] == []
    return result.verdict


@pytest.mark.parametrize("path", sorted(STEPS.glob("*.proof")), ids=lambda path: path.stem)
def test_steps_get_their_verdicts(path, tmp_path):
    blocks = [f"theorem {block}" for block in path.read_text().split("theorem ")[1:]]
    chosen = [block for block in blocks if block.split()[1] not in BEYOND_THE_SEARCH]
    (part := tmp_path / path.name).write_text("".join(chosen))
    for found in audit_files(part, timeout=AMPLE):
        assert found.verdict == KEY[found.name], found.name


TRUE = {
    "normal form": [
        ("", "floor(log(4)/log(2)) = 2"),
        ("", "sqrt(3 + 2*sqrt(2)) = 1 + sqrt(2)"),
        ("x != 0", "x/x = 1"),
        ("x >= 1, y >= 1", "(x/y)^(2/3)*y + x/sqrt((x/y)^(2/3)) = 2*y^(1/3)*x^(2/3)"),
        ("n >= 1, r > 0", "sqrt(n^(1/(2*r + 1))/n) = n^(-r/(2*r + 1))"),
        ("", "min(a, b) + max(a, b) = a + b"),
    ],
    "equations": [
        ("exp(x) = exp(y)", "x = y"),
        ("2^x = 3", "x = log2(3)"),
        ("a^2 + b^2 = 1", "a + b <= sqrt(2)"),
        ("a > 0, b > 0, c > 0, a*b*c = 1", "a + b + c >= 3"),
    ],
    "polynomials": [
        ("", "(a*w + b*x + c*y + d*z)^2 <= (a^2 + b^2 + c^2 + d^2)*(w^2 + x^2 + y^2 + z^2)"),
        ("a > 0, b > 0, c > 0", "a/(b + c) + b/(a + c) + c/(a + b) >= 3/2"),
        ("", "x^6 - x^5 + x^4 - x^3 + x^2 - x + 0.4 > 0"),
        ("x*y > 0", "x/y + y/x >= 2"),
        ("", "(x + y + z + 1)^40*(x - y + 2)^20 >= 0"),
        ("x >= 0, y >= 0", "(1 + x + y)^1000 >= (1 + x)^1000"),
    ],
    "cases": [
        ("", "abs(a + b + c + d + p + q + r + t + w) <= "
             "abs(a) + abs(b) + abs(c) + abs(d) + abs(p) + abs(q) + abs(r) + abs(t) + abs(w)"),
        ("", "abs(x + y)/(1 + abs(x + y)) <= abs(x)/(1 + abs(x)) + abs(y)/(1 + abs(y))"),
    ],
    "whole numbers": [
        ("", "floor(2*x) = floor(x) + floor(x + 1/2)"),
        ("n >= 1, k >= 1", "ceil(n/k) <= (n + k - 1)/k"),
        ("m >= 2, 0 < d <= 1, n >= 1, n >= ceil(8*log(m)/d^2)", "2*sqrt(2*log(m)/n) <= d"),
        ("", "(-1)^(n + 1) = -(-1)^n"),
        ("n >= 0, -1 <= x <= 1", "x^n <= 1"),
        ("n >= 0", "x^(n + 1) = x*x^n"),
        ("n >= 4", "2^n >= n^2"),
    ],
    "slopes": [
        ("x >= 0", "exp(x) >= 1 + x + x^2/2 + x^3/6 + x^4/24"),
        ("x <= 1", "exp(x) <= 1 + x + x^2"),
        ("x > 0", "(x + 1/2)*log(1 + 1/x) >= 1"),
        ("x > 0", "x^x >= exp(-1/exp(1))"),
        ("a > 0, b > 0, a != b", "(a - b)/(log(a) - log(b)) <= (a + b)/2"),
        ("y > 0", "x*y <= exp(x) + y*log(y) - y"),
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("assumptions", "claim"),
    [pytest.param(*case, id=f"{kind}: {case[1]}") for kind in TRUE for case in TRUE[kind]],
)
def test_true_steps_are_proved(assumptions, claim):
    assert verdict(assumptions, claim) == "proved"


def test_a_case_that_is_a_disequality_is_handled():
    assert verdict("n^n < -1", "0.5^y - 0.5 >= y") in ("refuted", "vacuous")


@pytest.mark.parametrize("alpha", ["0.05", "alpha"])
def test_facts_with_different_denominators_add_up(alpha):
    result = audit_text(f"""theorem t
      let a, b : index  let L, H, w : index -> real  let n : int  let alpha : real
      assume n >= 1, 0 < alpha < 1, forall k: 0 < w[k] <= 1
      assume forall k: abs(L[k] - H[k]) <= penalty(n, {alpha}, weight=w[k])
      assume forall k: H[a] + penalty(n, {alpha}, weight=w[a])
                    <= H[k] + penalty(n, {alpha}, weight=w[k])
      show L[a] <= L[b] + 2*penalty(n, {alpha}, weight=w[b])""", timeout=AMPLE)  # fmt: skip
    assert result["t"].verdict == "proved"


@pytest.mark.parametrize(
    ("extra", "last", "expected"),
    [("x0 >= 0", "x60", "proved"), ("x60 < x0", "x60", "vacuous"), ("x0 >= 0", "x0", "refuted")],
)
def test_a_block_with_many_assumptions(extra, last, expected):
    names = [f"x{i}" for i in range(61)]
    text = f"theorem t let {', '.join(names)} : real assume {' <= '.join(names)}, {extra}"
    result = audit_text(f"{text} show x0 <= x1 <= x2 <= x30 <= {last}", timeout=AMPLE)
    assert result["t"].verdict == expected


def test_a_search_repeats_exactly():
    text = f"theorem t {DECLARED} assume x >= 0 show log(1 + x) >= 2*x/(2 + x)"
    problem = parse(text, "t")[0].steps[0].problem

    def shape(proof):
        return proof.rule, proof.claim, proof.terms, [shape(p) for p in proof.premises]

    first, second = (find_evidence(problem, AMPLE).evidence.true for _ in range(2))
    assert shape(first) == shape(second)


@pytest.mark.parametrize(
    ("assumptions", "claim", "expected"),
    [
        ("", "kl_upper(0.1, 0.02) < 0.2", "proved"),
        ("", "binomial_cdf(1, 2, 1/2) > 3/4", "refuted"),
        ("0 <= r <= 1, t >= 0", "kl_upper(r, t) <= r", "refuted"),
        ("0 <= r <= 1", "kl_lower(r, t) <= 1", "undefined"),
        ("0 <= r <= 1, t > 0, x <= kl_upper(r, t)", "x < kl_upper(r, t) + 1", "proved"),
        ("0 <= k <= n, n >= 1, 0 < p < 1", "binomial_upper(k, n, p) < 1", "refuted"),
        ("0 < p < 1, 0 < q < 1", "binary_kl(p, q) = binary_kl(q, p)", "refuted"),
    ],
)
def test_quantities_without_a_formula_are_evaluated(assumptions, claim, expected):
    assert verdict(assumptions, claim) == expected
