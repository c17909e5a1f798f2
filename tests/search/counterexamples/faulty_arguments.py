"""Arguments about chance that make a known mistake, and others that only look so."""

UNION, WEIGHTS, SIDED = "union_left_out", "weights_past_one", "one_sided_tail"
RANGE, CHOSEN = "unit_range", "chosen_from_data"

START = """theorem t  let n, M : int  let alpha, t, B, m : real  assume n >= 1, 0 < alpha < 1, t > 0
  assume M >= 1, B > 0  let j, i : index  let w, c : index -> real
"""
FAMILY = """let R : index -> real  sample X[k] : mean of n in [0, {}] with expectation R[k]
  define d[k] = abs(X[k] - R[k])  random J : index
"""
SETTINGS = {
    "one": "sample X : mean of n in [0, 1] with expectation m",
    "wide": "sample X : mean of n in [0, B] with expectation m",
    "signed": "sample X : mean of n in [-1, 1] with expectation m",
    "100": "sample X : mean of 100 in [0, 1] with expectation m",
    "many": FAMILY.format(1),
    "many wide": FAMILY.format("B"),
    "counted": FAMILY.format(1) + "assume sum(k: 1) <= M",
    "best": FAMILY.format(1) + "assume forall k: X[J] <= X[k]",
    "weights": FAMILY.format(1) + "assume forall k: 0 < w[k] <= 1",
    "kraft": FAMILY.format(1) + "assume forall k: 0 < w[k] <= 1  assume kraft: sum(k: w[k]) <= 1",
    "twice": FAMILY.format(1) + "assume forall k: 0 < w[k] <= 1, sum(k: w[k]) <= 2",
    "range": """let R : int -> real
      sample X[1 <= f <= M] : mean of n in [0, 1] with expectation R[f]
      define d[int f] = abs(X[f] - R[f])  random F : int  assume 1 <= F <= M""",
    "series": """let R : int -> real  sample X[s >= 1] : mean of n in [0, 1] with expectation R[s]
      define d[int s] = abs(X[s] - R[s])""",
    "scales": """let N : index -> int  let R : index, int -> real
      sample X[k, 1 <= f <= N[k]] : mean of n in [0, 1] with expectation R[k, f]
      assume forall k: N[k] >= 1, forall k: 0 < w[k] <= 1
      define d[k, int f] = abs(X[k, f] - R[k, f])""",
    "none": "assume forall k: 0 < w[k] <= 1",
}
SETTINGS["kraft scales"] = SETTINGS["scales"] + " assume sum(k: w[k]) <= 1"
SCALES = "P(exists k, int 1 <= f <= N[k]: d[k, f] > pen({})) <= alpha"
RANGED = "P(exists int 1 <= f <= M: d[f] > pen({})) <= alpha"
WIDE_TAIL = "2*exp(-2*n*pen()^2/B^2)"
SERIES = "P(exists int s >= 1: d[s] > {}) <= alpha"
BY_STEPS = (
    "P(exists k: d[k] > {0}) <= sum(k: P(d[k] > {0})) <= sum(k: 2*exp(-2*n*({0})^2)) <= alpha"
)
ORACLE = """assume forall k: X[J] <= X[k] + {0}
  show P(forall k: R[J] <= R[k] + 2*{0}) >= 1 - alpha"""

FAULTY = [
    (UNION, "many", "P(exists k: d[k] > pen()) <= alpha"),
    (UNION, "many", "alpha >= P(exists k: d[k] >= sqrt(log(2/alpha)/(2*n)))"),
    (UNION, "many", "P(forall k: d[k] <= pen()) >= 1 - alpha"),
    (UNION, "many", "1 - P(forall k: -pen() <= X[k] - R[k] <= pen()) <= alpha"),
    (UNION, "many", "P(not forall k: (X[k] - R[k])^2 <= t^2) <= hoeffding_tail(n=n, t=t)"),
    (UNION, "many", "P(sup(k: d[k]) > t) <= 2*exp(-2*n*t^2)"),
    (UNION, "many", "P(exists k: R[k] > X[k] + pen(sides=1)) <= alpha"),
    (UNION, "many", "P(d[i] > t or d[j] > t) <= 2*exp(-2*n*t^2)"),
    (UNION, "many", "P(exists k: d[k] > t) <= P(d[j] > t)"),
    (UNION, "many", "P(exists k: d[k] > t) <= sup(k: P(d[k] > t))"),
    (UNION, "many", "sum(k: P(d[k] > pen())) <= alpha"),
    (UNION, "many", "sum(k: alpha) <= alpha"),
    (UNION, "counted", BY_STEPS.format("pen()")),
    (UNION, "counted", "P(exists k: d[k] > pen()) <= M*alpha <= alpha"),
    (UNION, "weights", "P(exists k: d[k] > pen(weight=w[k])) <= P(d[j] > pen(weight=w[j]))"),
    (UNION, "range", "P(forall int 1 <= f <= M: d[f] < pen()) >= 1 - alpha"),
    (UNION, "series", SERIES.format("pen()")),
    (UNION, "kraft scales", SCALES.format("weight=w[k]")),
    (UNION, "scales", SCALES.format("size=N[k]")),
    (WEIGHTS, "weights", "P(exists k: d[k] > pen(weight=w[k])) <= alpha"),
    (WEIGHTS, "weights", "P(d[J] > pen(weight=w[J])) <= alpha"),
    (WEIGHTS, "weights", BY_STEPS.format("pen(weight=w[k])")),
    (WEIGHTS, "twice", "P(forall k: d[k] <= sqrt(log(2/(alpha*w[k]))/(2*n))) >= 1 - alpha"),
    (WEIGHTS, "twice", "sum(k: alpha*w[k]) <= alpha"),
    (WEIGHTS, "many", "P(exists k: d[k] > pen(weight=1/rank(k))) <= alpha"),
    (WEIGHTS, "many", "P(exists k: d[k] > pen(weight=1/2)) <= alpha"),
    (WEIGHTS, "many", "P(exists k: d[k] > sqrt((abs(c[k]) + log(2/alpha))/(2*n))) <= alpha"),
    (WEIGHTS, "series", SERIES.format("pen(weight=1/s^2)")),
    (WEIGHTS, "series", SERIES.format("pen(weight=0.7/s^2)")),
    (WEIGHTS, "series", SERIES.format("pen(weight=2^(1 - s))")),
    (WEIGHTS, "series", SERIES.format("sqrt(log(2*s^2/alpha)/(2*n))")),
    (WEIGHTS, "scales", SCALES.format("size=N[k], weight=w[k]")),
    (WEIGHTS, "none", "sum(s >= 1: 1/s^2) <= 1"),
    (WEIGHTS, "none", "1 >= sum(s >= 0: 2^-s)"),
    (SIDED, "one", "P(abs(X - m) > t) <= exp(-2*n*t^2)"),
    (SIDED, "one", "P(X > m + t or X < m - t) <= hoeffding_tail(n=n, t=t, sides=1)"),
    (SIDED, "one", "P(m - pen(sides=1) <= X <= m + pen(sides=1)) >= 1 - alpha"),
    (SIDED, "one", "P(abs(X - m) > t) <= P(X - m > t)"),
    (SIDED, "one", "define p = pen(sides=1) show P(abs(X - m) > p) <= 2*exp(-2*n*p^2) = alpha"),
    (SIDED, "one", "assume n >= log(1/alpha)/(2*t^2) show P(abs(X - m) > t) <= alpha"),
    (
        SIDED,
        "one",
        "assume n >= sample_size(t=t, alpha=alpha, sides=1) show P(abs(X - m) > t) <= alpha",
    ),
    (SIDED, "100", "P(abs(X - m) > 0.1224) <= 0.05"),
    (SIDED, "wide", "P(abs(X - m) > t) <= exp(-2*n*t^2/B^2)"),
    (SIDED, "many", "forall k: P(d[k] > t) <= exp(-2*n*t^2)"),
    (SIDED, "counted", "P(exists k: d[k] > sqrt(log(M/alpha)/(2*n))) <= alpha"),
    (SIDED, "kraft", "P(exists k: d[k] > pen(weight=w[k], sides=1)) <= alpha"),
    (SIDED, "kraft", BY_STEPS.format("pen(weight=w[k], sides=1)")),
    (SIDED, "kraft", "sum(k: P(d[k] > w[k])) <= sum(k: exp(-2*n*w[k]^2))"),
    (SIDED, "series", SERIES.format("pen(weight=2^-s, sides=1)")),
    (SIDED, "series", SERIES.format("sqrt(log(s*(s + 1)/alpha)/(2*n))")),
    (SIDED, "kraft scales", SCALES.format("size=N[k], weight=w[k], sides=1")),
    (RANGE, "wide", "P(abs(X - m) > pen()) <= alpha"),
    (RANGE, "wide", "P(m <= X + sqrt(log(1/alpha)/(2*n))) >= 1 - alpha"),
    (RANGE, "wide", "P(abs(X - m) > pen()) <= 2*exp(-2*n*pen()^2/B^2) <= alpha"),
    (RANGE, "signed", "P(abs(X - m) >= t) <= 2*exp(-2*n*t^2)"),
    (RANGE, "many wide", "P(exists k: d[k] > pen(weight=2^-rank(k))) <= alpha"),
    (CHOSEN, "many", "P(d[J] > pen()) <= alpha"),
    (CHOSEN, "many", "P(d[J] > t) <= P(d[j] > t)"),
    (CHOSEN, "best", "P(R[J] <= X[J] + pen(sides=1)) >= 1 - alpha"),
    (CHOSEN, "best", "P(d[J] > t) <= 2*exp(-2*n*t^2)"),
    (CHOSEN, "kraft", "P(d[J] > pen(weight=w[J])) <= alpha*w[J]"),
    (CHOSEN, "range", "P(d[F] <= sqrt(log(2/alpha)/(2*n))) >= 1 - alpha"),
    (UNION, "best", "P(R[J] <= R[j] + 2*pen()) >= 1 - alpha"),
    (UNION, "best", "P(R[J] > inf(k: R[k]) + sqrt(2*log(2/alpha)/n)) <= alpha"),
    (WEIGHTS, "weights", ORACLE.format("pen(weight=w[k])")),
    (RANGE, "many wide", ORACLE.format("pen(weight=2^-rank(k))")),
    (UNION, "many", "t < 1 implies P(exists k: d[k] > pen()) <= alpha"),
    (UNION, "range", "assume M = 2^20 show P(exists int 1 <= f <= M: d[f] > pen()) <= alpha"),
    (
        UNION,
        "kraft scales",
        "assume forall k: N[k] = 2^rank(k) show " + SCALES.format("weight=w[k]"),
    ),
    (SIDED, "range", f"assume M = 2 show {RANGED.format('size=M, sides=1')}"),
    (SIDED, "range", f"assume M >= 1000 show {RANGED.format('size=M, sides=1')}"),
    (WEIGHTS, "weights", "1 - alpha*sum(k: w[k]) >= 1 - alpha"),
    (WEIGHTS, "many", "P(d[i] > pen(weight=0.6) or d[j] > pen(weight=0.7)) <= alpha"),
    (RANGE, "wide", f"show P(abs(X - m) > pen()) <= {WIDE_TAIL} show {WIDE_TAIL} <= alpha"),
    (f"{UNION} {SIDED}", "many", "P(exists k: d[k] > t) <= exp(-2*n*t^2)"),
    (f"{CHOSEN} {RANGE}", "many wide", "P(d[J] > pen()) <= alpha"),
]

# These are true, or false for another reason.
OTHERS = [
    ("one", "P(abs(X - m) > t) <= 2*exp(-2*n*t^2)"),
    ("one", "P(X - m > t) <= exp(-2*n*t^2)"),
    ("one", "P(X - m > t) <= exp(-2*n*t^2)/2"),
    ("one", "P(abs(X - m) > t) <= 2*exp(-4*n*t^2)"),
    ("one", "P(abs(X - m) > t) <= 1.2*exp(-2*n*t^2)"),
    ("one", "P(abs(X - m) > t) <= 2*exp(-2*n*t)"),
    ("one", "P(abs(X - m) > c[j]) <= 2*exp(-2*n*c[j]^2)"),
    ("one", "P(abs(X - m) > pen()) >= alpha"),
    ("one", "P(abs(X - m) <= pen()) <= 1 - alpha"),
    ("one", "P(abs(X - m) > pen()/2) <= alpha"),
    ("one", "P(abs(X - m) > t) <= exp(-2*n*t^2) <= alpha"),
    ("wide", "P(abs(X - m) > pen(loss_range=B)) <= alpha"),
    ("wide", "assume B <= 1 show P(abs(X - m) > pen()) <= alpha"),
    ("wide", "assume B >= 1 show P(abs(X - m) > sqrt(B)*pen()) <= alpha"),
    ("signed", "P(X - m > t) <= exp(-n*t^2)"),
    ("many", "P(d[j] > pen()) <= alpha"),
    ("many", "P(forall k: d[k] > pen()) <= alpha"),
    ("many", "P(X[i] - R[i] + R[j] - X[j] > t) <= exp(-2*n*t^2)"),
    ("many", "P(exists k: d[k] > pen(size=3)) <= alpha"),
    ("many", "P(exists k: d[k] > t) <= sum(k: P(d[k] > t))"),
    ("many", "P(exists k: d[k] > pen(weight=2^-rank(k))) <= alpha"),
    ("counted", "P(d[J] > pen(size=M)) <= alpha"),
    ("range", "assume F = 1 show P(d[F] > pen()) <= alpha"),
    ("range", "assume M = 1 show P(exists int 1 <= f <= M: d[f] > pen()) <= alpha"),
    ("kraft", "P(d[J] > pen(weight=w[J])) <= alpha"),
    ("kraft", "P(exists k: d[k] > pen(weight=w[k])/2) <= alpha"),
    ("kraft", "P(exists k: d[k] > pen(weight=w[k])) <= alpha/3"),
    ("kraft", "sum(k: alpha*w[k]) <= alpha by union_bound"),
    ("kraft", "sum(k: alpha*w[k]) <= alpha/2"),
    ("series", SERIES.format("pen(weight=6/(pi^2*s^2))")),
    ("kraft scales", SCALES.format("size=N[k], weight=w[k]")),
    ("kraft", ORACLE.format("pen(weight=w[k])")),
    ("kraft", "P(R[J] <= R[j] + 2*pen(weight=w[j])) >= 1 - alpha"),
    ("counted", "P(R[J] <= R[j] + pen(size=M) + pen()) >= 1 - alpha"),
    ("counted", "P(R[J] <= R[j] + 2*pen(size=M, sides=1)) >= 1 - alpha"),
    ("range", f"assume M = 1000 show {RANGED.format('size=1000')}"),
    ("many", "show P(exists k: d[k] > pen()) <= 1 show t <= alpha"),
    ("none", "sum(k: w[k]) >= 1"),
    ("none", "sum(1 <= s <= n: 1/s) <= 1"),
    ("none", "sum(s >= 1: 1/s^2) <= 1.5"),
    ("none", "sum(k: c[k]) <= 1"),
    ("none", "sum(k: w[k]) <= sum(k: w[k]^2)"),
]


def block(setting, text):
    text = text.replace("pen(", "penalty(n=n, alpha=alpha, ").replace(", )", ")")
    return f"{START} {SETTINGS[setting]} {'show ' * ('show' not in text)}{text}"
