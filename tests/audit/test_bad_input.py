"""Derivations and certificate files that are damaged or past the limits."""

import json
from contextlib import suppress

import pytest
from audit.damage import assert_read_or_refused_with_a_position
from commands import run
from hypothesis import given
from hypothesis import strategies as st

from exact import InputError
from exact.audit.claims import theorem_of
from exact.audit.evidence.saved import SavedStep, SavedTheorem, dumps
from exact.audit.grading import worst
from exact.audit.language import parse
from exact.audit.recheck import recheck
from exact.base import limits
from exact.base.errors import LimitError

HEAD = "theorem t let x : real let R : index -> real\n"
MANY = 100_000


PAST_A_LIMIT = {
    "tower": ("show 1 < 9^9^9^9", 10, "too large"),
    "negative base": ("show (-9)^9^9^9 < 1", 6, "too large"),
    "in LaTeX": ("show $1 < 9^{9^{9^9}}$", 11, "too large"),
    "assumed": ("assume x < exp(exp(exp(100))) show x < 1", 12, "too large"),
    "defined": ("define c = 2^1e1300 show x < c", 12, "too large"),
    "under a binder": ("show forall k: R[k] < 9^9^9^9", 23, "too large"),
    "binomial": ("show binomial_cdf(1, 1e30, 0.5) < 1", 6, "needs n <="),
    "numeral": ("show 1e99999999999 > 1", 6, "bits"),
    "brackets": ("show " + "(" * MANY, 106, "levels deep"),
    "braces": ("show $" + "{" * MANY + "$", 106, "levels deep"),
    "prefixes": ("show $" + r"\log" * 1000 + " x$", 399, "levels deep"),
    "symbols": ("show $" + "x+" * MANY + "$", 7 + limits.LATEX_SYMBOLS, "symbols"),
    "conjunction": ("show " + "x > 0 and " * MANY, 6, "may nest"),
    "disjunction": ("show " + "x > 0 or " * MANY, 6, "may nest"),
    "arguments": ("show min(" + "x, " * MANY, 6, "levels"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_status_2_with_one_message(tmp_path, case):
    text, column, message = PAST_A_LIMIT[case]
    (path := tmp_path / "f.proof").write_text(HEAD + text)
    done = run("audit", path)
    assert (done.exit_code, done.stdout) == (2, "")
    first, _, _ = done.stderr.splitlines()
    assert f"f.proof:2:{column}: " in first
    assert message in first
    with pytest.raises(LimitError):
        parse(HEAD + text, "f")


def test_a_claim_in_text_has_the_same_limits():
    with pytest.raises(LimitError, match=r"claim:1:5: .*too large"):
        theorem_of("x < 9^9^9^9", [], [], [])


@pytest.mark.parametrize("term", ["9^9^9", "exp(1e1000)", "2^-1e1300", "x^9^9^9", "log(-1)^(1/0)"])
def test_a_large_or_undefined_constant_within_the_limits_is_read(term):
    assert len(parse(f"{HEAD} show {term} > 0", "f")[0].steps) == 1


@pytest.mark.parametrize(
    ("outer", "inner"), [(r"\sqrt{", "}"), (r"\sum_k (1 + ", ")"), (r"\Pr(Z < ", ")"), ("u_{", "}")]
)
@pytest.mark.parametrize("plain", [0, 45, 90])
def test_the_limit_on_nesting_comes_before_pythons(outer, inner, plain):
    def depth_is_read(levels):
        latex = f"${outer * levels}1{inner * levels}$"
        try:
            names = f"{HEAD} let u : int -> int random Z : real"
            parse(f"{names} show {'abs(' * plain}{latex}{')' * plain} > 0", "f")
        except LimitError:
            return False
        return True

    outcomes = [depth_is_read(levels) for levels in range(0, 40, 3)]
    assert (outcomes[0], outcomes[-1]) == (True, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "1:1: expected 'theorem'"),
        (b"theorem t\n\xff\xfe", "2:1: this is not UTF-8"),
        (b"theorem t show $1 < 2", "1:16: LaTeX needs a dollar sign at each end"),
        (rb"theorem t show \frac12 < 1", "1:16: LaTeX needs a dollar sign at each end"),
        (rb"theorem t show \begin{align} 1 < 2", "1:16: this environment is never ended"),
        (rb"theorem t show \begin{cases} 1 < 2 \end{cases}", "cases are not"),
        (b"theorem t show $1 <\n 2$ show y < 1", "2:10: y is not declared"),
    ],
)
def test_unreadable_files(tmp_path, content, message):
    (path := tmp_path / "f.proof").write_bytes(content)
    done = run("audit", path)
    assert done.exit_code == 2
    assert message in done.stderr


RICH = r"""theorem rich
  let n : int
  let alpha : real
  let R, w : index -> real
  sample Rhat[k] : mean of n in [0, 1] with expectation R[k]
  assume n >= 1, $0 < \alpha < 1$, forall k: 0 < w[k] <= 1, has_inf(int i >= 1: 1/i)
  assume kraft: $\sum_{k \in J} w_k \leq 1$
  define p[k] = penalty(n=n, alpha=alpha, weight=w[k])
  show \begin{align}
    \Pr(\exists k: |\hat R_k - R_k| > p_k) &\le \sum_k 2e^{-2np_k^2} \\
      &\le \alpha && \text{by kraft}
  \end{align}
  show not (n < 0 or sup(k if w[k] > 0: rank(k)) ~ 1.0) implies sum(-1 <= i <= n: i) > 0
"""


def test_a_file_as_windows_and_a_word_processor_save_it_reads_the_same():
    typed = RICH.replace("<=", "≤").replace(r"\leq", "≤").replace(r"\le", "≤").replace("-2", "−2")
    typed = "\ufeff" + typed.replace("\n", "\r\n").replace("  ", "\t").replace(" > ", "\xa0> ")
    [clean], [other] = parse(RICH, "f"), parse(typed, "f")
    assert [(s.problem, s.line) for s in clean.steps] == [(s.problem, s.line) for s in other.steps]


WORDS = st.sampled_from(["", *sorted({*RICH.split(), *"$(){}[]|,:^_\\\n#%"})]) | st.text(max_size=2)


@given(st.lists(st.tuples(st.integers(0, len(RICH)), st.integers(0, 6), WORDS), max_size=3))
def test_a_damaged_derivation_is_read_or_refused_with_a_position(edits):
    assert_read_or_refused_with_a_position(RICH, edits)


def unproved():
    """A certificate file with every kind of term, and no evidence."""
    steps = [SavedStep(s.line, s.problem, "unknown", None) for s in parse(RICH, "f")[0].steps]
    return dumps([SavedTheorem("rich", False, steps)])


SAVED = unproved()
ROWS = json.loads(SAVED)["terms"]
PLACES = st.integers(0, len(ROWS) - 1)
CELLS = st.sampled_from(sorted({cell for row in ROWS for cell in row if isinstance(cell, str)}))
POINTS = st.lists(st.tuples(PLACES, PLACES), max_size=3)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "saved.json"


@given(
    st.lists(st.tuples(PLACES, st.integers(0, 3), PLACES | CELLS | st.none()), max_size=2),
    st.sampled_from(["unknown", "refuted", "undefined"]),
    POINTS,
)
def test_damaged_terms_in_a_certificate_file_never_crash_or_pass(saved, edits, verdict, point):
    document = json.loads(SAVED)
    for place, column, cell in edits:
        document["terms"][place][column : column + 1] = [] if cell is None else [cell]
    document["theorems"][0]["steps"][-1] |= {"verdict": verdict, "point": point}
    saved.write_text(json.dumps(document))
    with suppress(InputError):
        assert worst(result.shown().status for result in recheck(saved)) in (1, 3)
