"""The statement that Coq is given says what the source says."""

import random
from fractions import Fraction

import pytest

from exact.audit.coq import obligations
from exact.audit.coq.notation import Notation
from exact.audit.coq.programs import Rejected
from exact.audit.coq.project import comment
from exact.audit.language import parse


def stated(text):
    [theorem] = parse(f"theorem t {text}", "t.proof")
    return obligations.proved(theorem.steps[-1].problem).statement(Notation())


def same(coq, printed, expected):
    """Coq reads both texts as one term, but for the names of bound variables."""
    check = f"ltac:(constr_eq ({printed}) ({expected}); exact I)"
    coq.define("same", f"Definition same : True := {check}.")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "let x, y, z : real show x - (y - z) - x/(2*3)/4*y <= -x^2 + (-x)^3",
            """forall x y z : R,
               ((Rmult 2 3 <> 0) /\\ 4 <> 0) /\\ (Rmult 2 3 <> 0 -> 4 <> 0 ->
               Rle (Rminus (Rminus x (Rminus y z)) (Rmult (Rdiv (Rdiv x (Rmult 2 3)) 4) y))
                   (Rplus (Ropp (power x 2)) (power (Ropp x) 3)))""",
        ),
        (
            "let x : real show log(x) <= x",
            "forall x : R, x > 0 /\\ (x > 0 -> ln x <= x)",
        ),
        (
            "let x : real assume sqrt(x) < 1 show x < 1",
            "forall x : R, x >= 0 -> sqrt x < 1 -> x < 1",
        ),
        (
            "let x : real assume a: x > 1 assume b: x > 2 show log(x) > 0 by a",
            "forall x : R, x > 1 -> (x > 2 -> x > 0) /\\ (x > 0 -> ln x > 0)",
        ),
        (
            "let n : int assume n > 0 show n >= 1",
            "forall n : R, (whole n) -> n > 0 -> n >= 1",
        ),
        (
            "let x, y : real show x^y >= 0",
            """forall x y : R, (x >= 0 /\\ (x > 0 \\/ y > 0))
               /\\ (x >= 0 -> x > 0 \\/ y > 0 -> power x y >= 0)""",
        ),
        ("show pi ~ 3.14", "Rabs (PI - 157 / 50) <= 1 / 200"),
        (
            "let forall, fun, Qed, R, PI, ln, α, β : real show forall+fun+Qed+R+PI < ln*α*β",
            "forall a b c d e f g h : R, a + b + c + d + e < f * g * h",
        ),
        (
            "let x_1, x1, x, k1, h1, Index : real show x_1 + x1 + x < k1 + h1 + Index",
            "forall a b c d e f : R, a + b + c < d + e + f",
        ),
        (
            "let k1 : index let f : index -> real show forall j: exists i: f[i] < f[j] + f[k1]",
            """forall (I : Indices) (f : I -> R) (k : I),
               forall j : I, exists i : I, f i < f j + f k""",
        ),
        (
            "let x : real show not (x > 0 and x < 1) or (x > 2 or x > 3) and x > 4 implies x > 5",
            """forall x : R,
               or (not (or (not (and (x > 0) (x < 1))) (and (or (x > 2) (x > 3)) (x > 4))))
                  (x > 5)""",
        ),
        (
            "let w : int -> real show sum(j >= 1: w[j]) <= 1",
            """forall w : R -> R, summable_int (fun j => j >= 1) (fun j => w j) /\\
               (summable_int (fun j => j >= 1) (fun j => w j) ->
                sum_int (fun j => j >= 1) (fun j => w j) <= 1)""",
        ),
        (
            "let M : int -> int show exists int j: M[j] > 0",
            """forall M : R -> R, (forall j, whole j -> whole (M j)) ->
               exists j, whole j /\\ M j > 0""",
        ),
        (
            "let m : real sample X : mean of 5 in [0, 1] with expectation m show P(X > m) <= 1",
            """forall (Omega : Space) (X : Omega -> R) (m : R),
               sample (fun w => X w) 5 0 1 m -> P (fun w => X w > m) <= 1""",
        ),
        (
            "random X : real show E(X) < 1",
            """forall (Omega : Space) (X : Omega -> R), random_variable (fun w => X w) ->
               Integral.integrable (fun w => X w) /\\
               (Integral.integrable (fun w => X w) -> Integral.E (fun w => X w) < 1)""",
        ),
        (
            "random X : int -> real show independent(int 1 <= i <= 3: X[i] > i)",
            """forall (Omega : Space) (X : R -> Omega -> R),
               (forall i, whole i -> random_variable (fun w => X i w)) ->
               independent_int (fun i => 1 <= i /\\ i <= 3) (fun i w => indicator (X i w > i))""",
        ),
        (
            "let H : set let j : index show count(k in H: k != j) > 0",
            """forall (I : Indices) (H : I -> Prop) (j : I),
               summable (fun k => H k /\\ ~ rank k = rank j) (fun _ => 1) /\\
               (summable (fun k => H k /\\ ~ rank k = rank j) (fun _ => 1) ->
                Products.count (fun k => H k /\\ ~ rank k = rank j) > 0)""",
        ),
        (
            "let f : real -> real show exists real x > 0: f(x) = normal_cdf(x)",
            "forall f : R -> R, exists x, x > 0 /\\ f x = Normal.normal_cdf x",
        ),
    ],
)
def test_against_a_statement_written_by_hand(coq, source, expected):
    same(coq, stated(source), expected)


def test_the_comparison_tells_statements_apart(coq):
    with pytest.raises(Rejected):
        same(coq, stated("let α, β : real show α < β"), "forall a b : R, a < a")


@pytest.mark.parametrize(
    ("literal", "above", "below"),
    [
        ("1e400", "10 ^ 400", "1"),
        ("3e-5000", "3", "10 ^ 5000"),
        ("0x1p70000", "Z.shiftl 1 70000", "1"),
        ("0." + "9" * 4400, "10 ^ 4400 - 1", "10 ^ 4400"),
        ("9007199254740993", "2 ^ 53 + 1", "1"),
    ],
    ids=lambda text: text[:12],
)
def test_a_huge_literal_keeps_every_digit(coq, literal, above, below):
    value = stated(f"show {literal} = 0").removesuffix(" = 0")
    parts = f"lazymatch constr:({value}) with IZR ?p / IZR ?q => exact (p, q) | IZR ?p => "
    coq.define("parts", f"Definition parts : Z * Z := ltac:({parts} exact (p, 1%Z) end).")
    claim = f"(fst parts =? {above})%Z = true /\\ (snd parts =? {below})%Z = true"
    proof = "ltac:(split; vm_cast_no_check (eq_refl true))"
    coq.define("equal", f"Definition equal : {claim} := {proof}.")


def expression(draw, depth):
    """Text with every bracket written, and its value by Python's own arithmetic."""
    if not depth:
        text = draw.choice(["1", "2", "7", "0.5", "0.3", "-3", "-0.25"])
        return f"({text})", Fraction(text)
    (a, x), (b, y) = expression(draw, depth - 1), expression(draw, draw.randrange(depth))
    options = [(f"{a} + {b}", x + y), (f"{a} - {b}", x - y), (f"{a}*{b}", x * y), (f"-{a}", -x)]
    options += [(f"abs({a})", abs(x)), (f"min({a}, {b})", min(x, y)), (f"{a}^2", x**2)]
    options += [(f"max({a}, {b})", max(x, y)), *([(f"{a}/{b}", x / y)] * 2 if y else [])]
    text, value = draw.choice(options)
    return f"({text})", value


def test_random_terms_keep_their_values(coq):
    draw, notation = random.Random(0), Notation()
    for case in range(100):
        text, value = expression(draw, 3)
        [theorem] = parse(f"theorem t show {text} = 0", "t.proof")
        printed = notation.text(theorem.steps[0].problem.claim.args[0])
        claim = f"Rabs (({printed}) - ({value})) < 1 / 1000000000"
        coq.define(f"v{case}", f"Definition v{case} : {claim} := ltac:(settle 100%positive).")


@pytest.mark.parametrize(
    "text", ["*) Axiom bad : False. (*", "(*", "(*)", '"', "a\n*)\nAxiom bad : False.", "α*", "*"]
)
def test_text_in_a_comment_stays_there(coq, text):
    coq.define("after", f"{comment(text)} Definition after := tt.", 5)
    with pytest.raises(Rejected):
        coq.ask("Check bad.")
