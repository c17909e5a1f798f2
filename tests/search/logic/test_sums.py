"""One step for each method on sums, products, infima and rates, and a near miss beside it."""

import pytest

from exact import audit_text

DECLARED = """let k, n : int  let a, c, r : real  let H : set
  let d, p, q, x, y : int -> real  let f, g : index -> real"""
DISTRIBUTIONS = """n >= 1, forall int 1 <= i <= n: p[i] > 0 and q[i] > 0,
  S(p[i]) = 1, S(q[i]) = 1"""
POSITIVE = "n >= 1, forall int 1 <= i <= n: x[i] > 0"

# Each row: the assumptions, a true claim with a place for a constant, and that constant.
# The claim is false with the last column in its place. S( is the sum over i from 1 to n.
STEPS = {
    "termwise": ("n >= 1", "{}*S(x[i]*y[i]) <= S(x[i]^2) + S(y[i]^2)", "2", "3"),
    "equal shares": ("n >= 1, forall int i >= 1: abs(x[i]) <= 1", "S(x[i]) <= {}*n", "1", "1/2"),
    "a multiple of a known sum": (DISTRIBUTIONS, "S(min(p[i], q[i])) <= {}", "1", "1/2"),
    "summed hypothesis": (
        "n >= 1, forall int t >= 1: d[t] >= 0 and x[t] <= d[t] - d[t + 1] + 1",
        "S(x[i]) <= d[1] + {}*n", "1", "0",
    ),
    "Cauchy-Schwarz": (POSITIVE, "S(x[i])*S(1/x[i]) >= {}*n^2", "1", "2"),
    "Minkowski": (
        "n >= 1", "{}*sqrt(S((x[i] - y[i])^2)) <= sqrt(S(x[i]^2)) + sqrt(S(y[i]^2))", "1", "2",
    ),
    "tangent line": (DISTRIBUTIONS, "S(p[i]*log(1/p[i])) <= {}*log(n)", "1", "1/2"),
    "tangent plane": (DISTRIBUTIONS, "S(p[i]*log(p[i]/q[i])) >= {}", "0", "1/10"),
    "one term": ("1 <= k <= n", "log(S(exp(x[i]))) >= x[k] + {}", "0", "1"),
    "count": (POSITIVE, "{}*count(int 1 <= i <= n: x[i] >= 2) <= S(x[i])", "2", "3"),
    "shift": ("n >= 1", "S(x[i - 1]) = {}*sum(0 <= i <= n - 1: x[i])", "1", "2"),
    "induction": ("n >= 0", "S(i^3) = (n*(n + 1))^2/{}", "4", "2"),
    "recurrence": ("n >= 0, forall int t >= 0: d[t + 1] = d[t]", "d[n] = d[0] + {}*n", "0", "1"),
    "antiderivative": ("n >= 1", "S(1/sqrt(i)) <= {}*sqrt(n)", "2", "1"),
    "empty range": ("k >= 1", "sum(k + 1 <= i <= n: 1/i^2) <= {}/k", "1", "1/4"),
    "ratio test": ("a >= 1", "sum(j >= 1: exp(-a*j^2)) <= {}*exp(-a)", "2", "1"),
    "later start": ("0 < 1", "sum(j >= 3: 1/(j*(j + 1))) = 1/{}", "3", "2"),
    "logarithms": (POSITIVE, "prod(1 <= i <= n: x[i]) <= {}*(S(x[i])/n)^n", "1", "1/2"),
    "factorials": ("n >= 2", "choose(n, 2) = n*(n - 1)/{}", "2", "3"),
    "near an infimum": ("forall j: f[j] >= 0", "exists j: f[j] < inf(i: f[i]) + {}", "1", "0"),
    "stationary point": ("a > 0", "inf(real s > 0: a/s + s) = {}*sqrt(a)", "2", "3"),
    "attained": (
        "finite(H), count(H) >= 1", "exists j in H: f[j] = max(i in H: f[i]) + {}", "0", "1",
    ),
    "comparison": ("0 < 1", "summable(j >= 1: log(j)/j^{})", "2", "1"),
    "rate of a sum": ("0 < 1", "S(1/i) = O(log(n)^{}) as int n -> infinity", "1", "0.5"),
}  # fmt: skip

SLOW_TO_REFUTE = ("ratio test", "empty range", "antiderivative")


def step(name, constant):
    assumptions, claim, *_ = STEPS[name]
    text = f"theorem t {DECLARED} assume {assumptions} show {claim.format(f'({constant})')}"
    [found] = audit_text(text.replace("S(", "sum(1 <= i <= n: "), timeout=120)["t"].steps
    assert found.notes == ()
    return found


@pytest.mark.parametrize("name", STEPS)
def test_a_true_step_is_proved(name):
    assert step(name, STEPS[name][2]).verdict == "proved"


@pytest.mark.parametrize("name", [name for name in STEPS if name not in SLOW_TO_REFUTE])
def test_a_near_miss_is_refuted(name):
    assert step(name, STEPS[name][3]).verdict == "refuted"
