"""Evidence of the wrong shape or of too great a size raises `RuleError`, and nothing else."""

import ast
from copy import copy
from functools import reduce
from importlib.resources import files

import pytest
from kernel.notation import infer, point, problem, read

from exact.kernel import algebra, calculus, models, rules
from exact.kernel.certificate import Certificate, Problem, Proof, RuleError, in_order
from exact.kernel.point_verdicts import check_meets, check_refuted, check_undefined
from exact.kernel.rules import check
from exact.kernel.verdicts import check_proved, check_vacuous
from exact.terms.term import FALSE, ONE, Term, apply, number, substitute, variable

GOOD = infer("suppose", "x > 0")
STEP = problem("x > 0", "x > 0")


@pytest.mark.parametrize(
    "proof",
    [
        None,
        Proof(["suppose"], FALSE),
        Proof("suppose", "false"),
        Proof("suppose", ONE),
        Proof("weaken", FALSE, (FALSE,)),
        Proof("weaken", GOOD.claim, [GOOD]),
        Proof("linear", FALSE, (GOOD,), (1,)),
        Proof("suppose", FALSE, (), None),
    ],
)
def test_an_ill_formed_proof_is_refused(proof):
    with pytest.raises(RuleError, match="inference"):
        check_vacuous((FALSE,), proof)


@pytest.mark.parametrize("certificate", [None, GOOD, Certificate(None, GOOD)])
def test_an_ill_formed_certificate_is_refused(certificate):
    with pytest.raises(RuleError, match="not a certificate"):
        check_proved(STEP, certificate)


@pytest.mark.parametrize("check_point", [check_refuted, check_undefined])
@pytest.mark.parametrize("value", [1, FALSE, read("1 > 0"), read("j")])
def test_a_value_that_is_not_a_number_is_refused(check_point, value):
    with pytest.raises(RuleError, match=r"not a point|no value"):
        check_point(STEP, {read("x"): value})


def test_a_point_is_a_mapping():
    with pytest.raises(RuleError, match="not a point"):
        check_refuted(STEP, None)


def test_a_proof_cannot_rest_on_itself():
    proof = Proof("weaken", FALSE)
    object.__setattr__(proof, "premises", (Proof("weaken", FALSE, (proof,)),))
    with pytest.raises(RuleError, match="rests on itself"):
        check(proof)


def test_a_deep_proof_with_shared_premises_is_walked_once():
    steps = [GOOD]
    for _ in range(1200):
        steps.append(Proof("cases", GOOD.claim, (steps[-1], steps[-1])))
    assert in_order(steps[-1], GOOD) == steps


def test_no_check_is_lost_under_optimisation():
    sources = [p.read_text() for p in files("exact.kernel").iterdir() if p.name.endswith(".py")]
    assert sources
    for source in sources:
        assert "__debug__" not in source
        assert not any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(source)))


def tower(base, height):
    return "(" * height + base + ")^32" * height


@pytest.mark.parametrize(
    ("claim", "divisors", "reason"),
    [
        (f"({tower('x', 6)} - 1)/(x - 1) = 0", ["x - 1 != 0"], "too large"),
        (f"({tower('x', 15)} - 1)/(x - 1) = 0", ["x - 1 != 0"], "too large"),
        ("3^9000000000 > 0", [], "do not cancel"),
        ("3^-9000000000 > 0", [], "do not cancel"),
        ("1e9000^1000 > 0", [], "do not cancel"),
    ],
)
def test_a_short_term_with_a_huge_expansion_is_refused(claim, divisors, reason):
    with pytest.raises(RuleError, match=reason):
        check(infer("linear", claim, *divisors))


def test_a_quotient_with_a_huge_expansion_is_left_uncancelled():
    above, below = ("*".join(f"({x}^{n} - 1)" for x in "abcxyz") for n in (32, 1))
    claim = f"{above}/({below}*2) + 1 > {above}*(1/({below}*2))"
    proof = infer("linear", claim, f"{below}*2 != 0")
    assert check(proof)[0].claim is proof.claim


def test_an_identity_does_not_depend_on_cancelling(monkeypatch):
    monkeypatch.setattr(algebra._Field, "reduced", lambda field, above, below: (above, below))
    assert algebra.constant_sum([(ONE, read("3*x/(2*x)"))], [read("2*x")]) == read("1.5").value


LARGE = {
    "monomials": "(a + b + c + x)^15",
    "a coefficient that does not lead": "(x + 2^9000)^9",
    "a common denominator": " + ".join(f"x^{n}*(1/{2**999 + n})" for n in range(13)),
    "atoms": " + ".join(f"exp({n})" for n in range(60)),
    "negations": "-" * 60 + "(x + 2^9000)",
}


@pytest.mark.parametrize("kind", LARGE)
def test_the_budget_of_an_identity_counts(kind, monkeypatch):
    proof = infer("linear", f"0*({LARGE[kind]}) = 0")
    assert check(proof)
    monkeypatch.setattr(algebra, "MAX_BITS", 2**19)
    with pytest.raises(RuleError, match="too large"):
        check(copy(proof))


def cost(operation, left=10**6):
    """What an operation on polynomials in x and y takes from the budget, and its result."""
    field = algebra._Field(2)
    field.left = left
    result = operation(field, *field.ring.gens())
    return left - field.left, result, field.ring.gens()


EXPONENTS = 64 + 2 * 16


def test_what_a_product_and_a_sum_cost():
    # 1/3 and 1/5 have three bits and their common denominator four; 1 has one of each.
    assert cost(lambda f, x, y: f.times(x / 3 + y / 5, x + y + 1))[0] == 6 * (EXPONENTS + 7 + 2)
    assert cost(lambda f, x, y: f.add((x + y, f.one), (x, f.one)))[0] == 3 * (EXPONENTS + 4)
    assert cost(lambda f, x, y: f.add((x, y), (x, y)), left=2 * (EXPONENTS + 4))[0] == 2 * (
        EXPONENTS + 4
    )
    assert cost(lambda f, x, y: f.add((x, f.one), (x * 0, f.one)))[0] == EXPONENTS + 2 + 1
    assert cost(lambda f, x, y: f.times(f.one, x) * f.times(x, f.one), left=0)[0] == 0
    assert cost(lambda f, x, y: f.times(x, y), left=EXPONENTS + 4)[0] == EXPONENTS + 4
    with pytest.raises(RuleError, match="too large"):
        cost(lambda f, x, y: f.times(x, y), left=EXPONENTS + 3)


def test_the_degree_of_a_product_is_limited():
    _, result, (x, y) = cost(lambda f, x, y: f.times(x**32767, y))
    assert result == x**32767 * y
    with pytest.raises(RuleError, match="too large"):
        cost(lambda f, x, y: f.times(x**32768, y))


def test_a_quotient_is_cancelled_only_if_the_worst_case_fits():
    def cubes(field, x, y):
        return field.reduced(x**3 * y**9 - y**9, 2 * x - 2)

    def monomial(field, x, y):
        return field.reduced(x**9 + x, x)

    width = EXPONENTS + 2 + 3
    spent, result, (x, y) = cost(cubes, left=4 * 4 * width)
    assert (spent, result) == (4 * width, ((x * x + x + 1) * y**9 / 2, 1))
    assert cost(cubes, left=4 * 4 * width - 1)[:2] == (0, (x**3 * y**9 - y**9, 2 * x - 2))
    assert cost(monomial, left=3 * (EXPONENTS + 4))[1] == (x**8 + 1, 1)


def test_too_many_atoms_are_refused_before_they_are_built(monkeypatch):
    monkeypatch.setattr(algebra, "MAX_BITS", 2**16)
    monkeypatch.setattr(algebra, "fmpq_mpoly_ctx", None)
    total = reduce(Term.__add__, [variable(f"x{n}") for n in range(64)])
    with pytest.raises(RuleError, match="too large"):
        check(Proof("linear", apply("=", total, 0)))


def test_suppositions_cannot_double_without_end(monkeypatch):
    monkeypatch.setattr(rules, "MAX_SUPPOSED", 16)
    x, true = read("x"), read("0 = 0")
    proofs = [infer("instantiate", "0 = 0", infer("linear", "0 = 0"), GOOD)]
    for level in range(5):
        proofs.append(Proof("instantiate", true, (proofs[-1],) * 2, (x, x + number(level))))
    assert len(check(proofs[4])[0].supposed) == 16
    with pytest.raises(RuleError, match="fewer suppositions"):
        check(proofs[5])


def test_the_work_of_a_bisection_is_limited(monkeypatch):
    proof = infer("enclose", "x < 2", "0 <= x", "x <= 1", terms="64; x <= 0.5; false; false")
    monkeypatch.setattr(calculus, "MAX_WORK", 3 * 3 * 64)
    assert check(proof)
    monkeypatch.setattr(calculus, "MAX_WORK", 3 * 3 * 64 - 1)
    with pytest.raises(RuleError, match="too large"):
        check(copy(proof))


def test_the_instances_of_a_forall_are_limited(monkeypatch):
    step = problem("forall i: forall j: forall k: R[i] + R[j] + R[k] > 0", "R[i] > R[j]")
    monkeypatch.setattr(models, "MAX_WORK", 2 + 4 + 8)
    check_meets(step, [0], point("R[i] = 1; R[j] = 1"))
    monkeypatch.setattr(models, "MAX_WORK", 13)
    with pytest.raises(RuleError, match="13 instances"):
        check_meets(step, [0], point("R[i] = 1; R[j] = 1"))


@pytest.mark.parametrize(
    "check_step",
    [
        lambda step: check_proved(step, Certificate((), GOOD)),
        lambda step: check_vacuous([step.claim], Proof("suppose", FALSE)),
        lambda step: check_refuted(step, {}),
        lambda step: check_undefined(step, {}),
    ],
)
def test_a_condition_past_the_size_limit_is_refused(check_step):
    large = reduce(lambda x, _: x + x, range(15), read("x"))
    claim = apply(">", substitute(read("penalty(x, a)"), {read("x"): large}), 0)
    with pytest.raises(RuleError, match="nodes"):
        check_step(Problem((), (), claim))


@pytest.mark.parametrize(
    ("term", "opened"), [("2", True), ("2^4194304", True), ("2^4194305", False)]
)
def test_a_literal_power_is_opened_up_to_the_limit_on_bits(term, opened):
    assert algebra.is_arithmetic(read(term), ()) is opened
