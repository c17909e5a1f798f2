import pytest
from audit.damage import assert_read_or_refused_with_a_position
from hypothesis import given
from hypothesis import strategies as st

from exact.audit.language import parse
from exact.audit.library import parse_files
from exact.base.errors import InputError
from exact.terms.binders import forall
from exact.terms.term import PI, apply, member, variable

ORACLE = """\
theorem oracle                        # a comment
  let j, jhat : index
  let R, Rhat, p : index -> real
  assume forall k: 0 <= p[k] <= 1
  assume event: forall k: abs(Rhat[k] - R[k]) <= p[k]
  assume minimal: forall k: Rhat[jhat] + p[jhat] <= Rhat[k] + p[k]
  define twice = 2*p[j]
  show R[jhat] <= Rhat[jhat] + p[jhat]   by event
               <= Rhat[j] + p[j]         by minimal
               <= R[j] + twice
  show penalty(n=100, alpha=0.1) ~ 0.1224
"""
x = variable("x")


def block(body):
    [theorem] = parse(f"theorem t\n{body}", "t.proof")
    return theorem


def assumed(body):
    return list(block(f"{body} show 0 < 1").steps[0].problem.assumptions)


def test_each_link_is_a_step_with_its_line_and_usable_assumptions():
    [theorem] = parse(ORACLE, "f")
    assert [(step.line, step.problem.usable) for step in theorem.steps] == [
        (8, (0, 1, 2)),
        (9, (0, 1, 3)),
        (10, (0, 1, 2, 3)),
        (11, (0, 1, 2, 3)),
    ]
    assert theorem.steps[2].text == "Rhat[j] + p[j] <= R[j] + twice"
    assert str(theorem.steps[2].problem.claim) == "Rhat[j] + p[j] <= R[j] + 2*p[j]"


def test_a_label_covers_its_line():
    theorem = block("let x : real assume a: 0 < x < 1, x != 2 assume b: x > 0 show x < 1 by a")
    assert theorem.steps[0].problem.usable == (0, 1, 2)


def test_every_show_sees_all_assumptions_of_its_block_and_no_other():
    text = "theorem a let x : real show x > 0 assume x > 1 theorem b show 1 > 0"
    first, second = parse(text, "f")
    assert first.steps[0].problem.assumptions == (apply(">", x, 1),)
    assert second.steps[0].problem.assumptions == ()


KEYWORDS = "by let show assume define theorem counterexample forall real index"


@pytest.mark.parametrize("name", [*KEYWORDS.split(), "E", "lambda", "α", "pi", "log", "penalty"])
def test_any_name_may_be_a_variable_and_a_label(name):
    theorem = block(
        f"let {name} : real\nassume {name}: {name} > 0\nassume {name} < 2\n"
        f"show {name} <= {name} by {name}"
    )
    v = variable(name)
    assert theorem.steps[0].problem.assumptions == (apply(">", v, 0), apply("<", v, 2))
    assert theorem.steps[0].problem.claim is apply("<=", v, v)


def test_pi_is_the_constant_unless_declared():
    assert block("show pi > 3").steps[0].problem.claim is apply(">", PI, 3)


def test_forall_reaches_to_the_next_comma():
    j = variable("j", "index")
    positive = apply(">", member("R", j), 0)
    statements = assumed("let j : index let R : index -> real assume forall j: R[j] > 0, R[j] > 0")
    assert statements == [forall(j, positive), positive]


@pytest.mark.parametrize("prefix", ["forall i: forall k:", "forall i, k:"])
def test_nested_forall(prefix):
    i, k = variable("i", "index"), variable("k", "index")
    expected = forall(i, forall(k, apply("<=", member("R", i), member("R", k))))
    assert assumed(f"let R : index -> real assume {prefix} R[i] <= R[k]") == [expected]


def test_a_bound_name_hides_a_declared_one_only_inside():
    statements = assumed("let x : real let R : index -> real assume forall x: R[x] > 0, x > 0")
    assert statements[1] is apply(">", x, 0)


def test_typography_reads_as_plain_text():
    typed = (
        ORACLE.replace("<=", "≤").replace(" - ", " − ").replace("\n", "\r\n").replace("  ", "\t")
    )
    [clean], [other] = parse(ORACLE, "f"), parse(typed, "f")
    assert [(s.problem, s.line) for s in clean.steps] == [(s.problem, s.line) for s in other.steps]


def test_the_nearest_earlier_name_is_cited():
    files = [
        ("theorem a show 1 < 2 theorem b show 1 < 3", "first"),
        ("theorem a show 1 < 4", "second"),
        ("theorem c show 1 < 5 by a, b  theorem d assume a: 1 < 6 show 1 < 7 by a", "third"),
    ]
    _, b, a, c, d = parse_files(files, dict)
    assert c.steps[0].cited == (a, b)
    assert d.steps[0].cited == ()


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [
        ("", "1:1", "expected 'theorem' or 'counterexample', found the end"),
        ("# only a comment\n", "1:1", "expected 'theorem'"),
        ("\0\1\2", "1:1", "expected 'theorem'"),
        ("theorm t", "1:1", "did you mean theorem"),
        ("theorem t\n let x : real", "1:9", "has no step"),
        ("theorem t show 1 < 2\ntheorem t show 1 < 2", "2:9", "already stated on line 1"),
        ("theorem t let x, x : real", "1:18", "already declared"),
        ("theorem t let x : real define x = 1", "1:31", "already declared"),
        ("theorem t let x : complex", "1:19", "expected 'real', 'int'"),
        ("theorem t let x : set -> int", "1:23", "a function takes"),
        ("theorem t assume a: 1 < 2\nassume a: 1 < 3", "2:8", "already in use"),
        ("theorem t assume a: 1 < 2, b: 1 < 3", "1:28", "a label covers its line"),
        ("theorem t\nasume 1 < 2", "2:1", "did you mean assume"),
        ("theorem t show x < 1", "1:16", "x is not declared"),
        ("theorem t let x : real show 2 x < 1", "1:31", "expected an operator or a relation"),
        ("theorem t show 1 < 2 = 2 >= 0", "1:26", "mixes '<' and '>='"),
        ("theorem t show 1 != 2 < 3", "1:18", "a chain with '!='"),
        ("theorem t show 1 ~ 1/3", "1:21", "expected an operator"),
        ("theorem t show 1 < 2 by", "1:24", "expected a name"),
        ("theorem t assume event: 1 < 2 show 1 < 2 by evnt", "1:45", "did you mean event"),
        ("theorem t show 1 < 2 by t", "1:25", "cannot cite itself"),
        ("theorem a show 1 < 2 by b\ntheorem b show 1 < 2 by a", "1:25", "stated later"),
        ("counterexample a show 2 < 1\ntheorem b show 1 < 2 by a", "2:25", "is a counterexample"),
        ("theorem t let j : index show j < 1", "1:32", "of type index"),
        ("theorem t let R : index -> real assume forall k: R[k] > 0, R[k] < 1", "1:62", "declared"),
        ("theorem t show " + "(" * 100_000, "1:116", "levels deep"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_have_a_position(text, position, message):
    with pytest.raises(InputError) as caught:
        parse(text, "f")
    assert str(caught.value).startswith(f"f:{position}: ")
    assert message in str(caught.value)


WORDS = sorted({*ORACLE.split(), *KEYWORDS.split(), *"()[],:~^-\n", "!=", "1e999999999"})
EDITS = st.tuples(
    st.integers(0, len(ORACLE)), st.integers(0, 8), st.sampled_from(WORDS) | st.text()
)


@given(st.lists(EDITS, min_size=1, max_size=3))
def test_damaged_text_is_read_or_refused_with_a_position(edits):
    assert_read_or_refused_with_a_position(ORACLE, edits)


def test_a_variable_named_pi_cannot_meet_the_constant():
    with pytest.raises(InputError, match="also uses the constant pi"):
        block("define c = pi let pi : real assume pi = 3 show c > pi")


def test_a_bound_index_never_prints_like_a_variable_inside_it():
    theorem = block("let k : real let R : index -> real define c = k\n"
                    "assume forall j: R[j] <= c show c = c")  # fmt: skip
    assert str(theorem.assumptions[0].statement) == "forall l: R[l] <= k"


@pytest.mark.parametrize(
    "tie",
    [
        "let t : real assume t = sqrt(n)",
        "let t : real assume 0 <= t <= n",
        "sample t : mean of n in [0, 1] with expectation 0",
    ],
)
def test_a_rate_does_not_hold_fixed_what_depends_on_its_variable(tie):
    with pytest.raises(InputError, match="ties t to the declared n"):
        parse(f"theorem r let n : int {tie} show t = O(1) as int n -> infinity", "t.proof")


def test_a_rate_may_hide_a_name_that_nothing_depends_on():
    text = "theorem r let n : int assume n >= 1 show n = O(n^2) as int n -> infinity"
    [theorem] = parse(text, "t.proof")
    assert str(theorem.steps[0].problem.claim) == "i = O(i^2) as int i -> infinity"


@pytest.mark.parametrize(
    ("declared", "use"),
    [
        ("let f : real, int -> real", "f(1/2, 3) > 0"),
        ("let f : real -> int -> real", "f[1/2, 3] > 0"),
        ("let H : index -> set let j : index", "j in H[j]"),
        ("random H : set", "P(finite(H)) <= 1"),
        ("define g[real s] = s^2", "g(1/2) != g[1]"),
    ],
)
def test_functions_and_sets_can_be_declared(declared, use):
    [theorem] = parse(f"theorem t {declared} show {use}", "t.proof")
    assert [step.text for step in theorem.steps] == [use]
