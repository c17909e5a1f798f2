"""Steps about chance for which the search has to invent the event. The kernel checks each proof."""

import pytest

from exact import audit_text

CLASS = """let n, M, j : int  let delta, eps : real  let R : int -> real  random h : int
  sample Rhat[1 <= f <= M] : mean of n in [0, 1] with expectation R[f]
  assume n >= 1, 1 <= j <= M, 1 <= h <= M, 0 < delta < 1, eps > 0 """
ERM = CLASS + "assume forall int 1 <= f <= M: Rhat[h] <= Rhat[f] "
WEIGHTED = """let n : int  let delta : real  let R, w : index -> real  random h : index
  sample Rhat[k] : mean of n in [0, 1] with expectation R[k]
  assume n >= 1, 0 < delta < 1, forall k: 0 < w[k] <= 1, sum(k: w[k]) <= 1 """
ONE = """let n : int  let p, t, delta : real  sample X : mean of n in [0, 1] with expectation p
  assume n >= 1, t > 0, 0 < delta < 1 """
TWO = ONE + "let m : int  let q : real  sample Y : mean of m in [0, 1] with expectation q "
EVENTS = "random X, Y : real  let a, b, delta : real "

STEPS = {
    "a fixed rival counts once": ERM + "show P(R[h] - R[j] > eps) <= (M + 1)*exp(-n*eps^2/2)",
    "a sample size": ERM
    + """assume n >= 2*log(2*M/delta)/eps^2
      show P(R[h] <= min(int 1 <= f <= M: R[f]) + eps) >= 1 - delta""",
    "a penalty for each rule": WEIGHTED
    + """define pen[k] = sqrt((log(1/w[k]) + log(2/delta))/(2*n))
      assume forall k: Rhat[h] + pen[h] <= Rhat[k] + pen[k]
      show P(R[h] <= inf(k: R[k] + 2*pen[k])) >= 1 - delta""",
    "one gap for each rival": ERM
    + """assume forall int 2 <= f <= M: R[f] > R[1]
      show P(h != 1) <= sum(2 <= f <= M: 2*exp(-n*(R[f] - R[1])^2/2))""",
    "no training error": CLASS + "assume Rhat[h] = 0  show P(R[h] > eps) <= M*exp(-n*eps)",
    "a rule of risk 0": ERM + "assume R[j] = 0  show P(R[h] > eps) <= M*exp(-n*eps)",
    "a penalty in two parts": WEIGHTED
    + """show P(forall k: R[k] <= Rhat[k] + sqrt(log(1/w[k])/(2*n)) + sqrt(log(1/delta)/(2*n)))
      >= 1 - delta""",
    "a penalty with a name": WEIGHTED
    + """let pen : index -> real  assume forall k: pen[k] >= sqrt(log(1/(delta*w[k]))/(2*n))
      show P(R[h] <= Rhat[h] + pen[h]) >= 1 - delta""",
    "equal shares": CLASS
    + "show P(exists int 1 <= f <= M: R[f] >= eps and Rhat[f] <= eps/2) <= M*exp(-n*eps/8)",
    "a relative deviation": CLASS + "show P(R[h] <= 2*Rhat[h] + 2*log(M/delta)/n) >= 1 - delta",
    "a confidence limit": WEIGHTED
    + "show P(R[h] > kl_upper(Rhat[h], log(1/(w[h]*delta))/n)) <= delta",
    "both limits": ONE
    + """define level = log(2/delta)/n
      show P(kl_lower(X, level) <= p and p <= kl_upper(X, level)) >= 1 - delta""",
    "Chebyshev's radius": ONE + "show P(abs(X - p) < 1/(2*sqrt(n*delta))) >= 1 - delta",
    "unequal sizes": TWO + "show P(X + Y - p - q >= t) <= exp(-n*t^2/2) + exp(-m*t^2/2)",
    "a stopping time": """let mu, delta : real  random T : int
      sample X[t >= 1] : mean of t in [0, 1] with expectation mu  assume 0 < delta < 1, T >= 1
      show P(abs(X[T] - mu) > sqrt(log(4*T^2/delta)/(2*T))) <= delta""",
    "running means": """let mu, delta : real  random Z : int -> real
      assume 0 < delta < 1, independent(int i >= 1: Z[i])
      assume forall int i >= 1: 0 <= Z[i] <= 1, forall int i >= 1: E(Z[i]) = mu
      show P(exists int t >= 1: sum(1 <= i <= t: Z[i])/t - mu > sqrt(log(t*(t + 1)/delta)/(2*t)))
        <= delta""",
    "bounds assumed at every level": EVENTS
    + """assume 0 < delta < 1, forall real 0 < d < 1: P(X > a*log(1/d)) <= d
      assume forall real 0 < d < 1: P(Y <= b/d) >= 1 - d
      show P(X + Y <= a*log(2/delta) + 2*b/delta) >= 1 - delta""",
    "peeling": """let delta : real  random S : int -> real  let b : int -> real
      define bad[int t] = S[t] > b[t]
      assume delta > 0, forall int j >= 0:
        P(exists int t >= 1 if 2^j <= t and t < 2^(j + 1): bad[t]) <= delta/2^(j + 1)
      show P(exists int t >= 1: bad[t]) <= delta""",
    "pigeonholes": """let K : int  let t : real  random X : int -> real  assume K >= 1
      show P(sum(1 <= k <= K: X[k]) > t) <= sum(1 <= k <= K: P(X[k] > t/K))""",
    "inclusion and exclusion": EVENTS
    + "show P(X > a or Y > b) = P(X > a) + P(Y > b) - P(X > a and Y > b)",
    "independent events": EVENTS
    + "assume independent(X, Y)  show P(X > a and Y > b) = P(X > a)*P(Y > b)",
    "a known rate": """let f : int -> real
      show (f[n] = O(1/n) as int n -> infinity)
        implies (f[n] + 1/sqrt(n) = O(1/sqrt(n)) as int n -> infinity)""",
    "a count that is a whole real": """let n : int  let x, p : real
      assume n >= 1, 0 <= x <= n, floor(x) = x, 0 <= p <= 1
      show binomial_cdf(floor(x), n, p) = binomial_cdf(x, n, p)""",
}


@pytest.mark.parametrize("lines", STEPS.values(), ids=STEPS)
def test_the_step_is_proved(lines):
    [step] = audit_text(f"theorem t {lines}", timeout=120)["t"].steps
    assert (step.verdict, step.notes) == ("proved", ())
