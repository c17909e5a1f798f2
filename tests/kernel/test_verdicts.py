"""Each verdict needs evidence about this very step, from the assumptions that it may use."""

from itertools import product

import pytest
from kernel.notation import infer, point, problem, read, read_all
from reference import holds

from exact.bounds.catalogue import QUANTITIES
from exact.kernel.certificate import Certificate, Problem, Proof, RuleError
from exact.kernel.point_verdicts import check_meets, check_refuted, check_undefined
from exact.kernel.quantifiers import free_variables
from exact.kernel.verdicts import check_proved, check_vacuous, hypotheses, obligations
from exact.terms.binders import forall
from exact.terms.domain import conditions
from exact.terms.term import substitute, unknowns, variable

FIRST, SECOND = variable("#0", "index"), variable("#1", "index")


def supposing(true, *defined):
    return Certificate(tuple(infer("suppose", d) for d in defined), infer("suppose", true))


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("x^2 + 0^0 >= abs(x)", ""),
        ("0*log(1/x) = x/x - 1", "x != 0; 1/x > 0"),
        ("x^n > 0", "x != 0 or n >= 0"),
        ("x^y > 0", "x >= 0; x > 0 or y > 0"),
        ("1/hoeffding_tail(x, t) ~ 0.5",
         "floor(x) = x; x >= 1; 1 > 0; 1 <= 2; 2 <= 2; t >= 0; 2*exp(-2*x*t^2/1^2) != 0"),
    ],
)  # fmt: skip
def test_the_obligations_are_the_conditions_once_each(claim, expected):
    assert obligations(read(claim)) == list(read_all(expected))


def test_an_assumption_gives_its_conditions_under_its_binders():
    names = {read("k"): FIRST, read("j"): SECOND}
    bodies = [substitute(s, names) for s in read_all("R[k] > 0; abs(log(R[k])*R[j] - 1) <= 0.5")]
    expected = tuple(forall(FIRST, forall(SECOND, body)) for body in bodies)
    assert hypotheses(read("forall k: forall j: log(R[k])*R[j] ~ 1")) == expected


def test_an_index_is_free_wherever_its_own_statement_does_not_bind_it():
    statements = read_all("forall k: forall i: R[k] + R[i] > x + 1; R[k] > n")
    assert free_variables(*statements) == list(read_all("x; k; n"))


@pytest.mark.parametrize("definition", [q.definition for q in QUANTITIES.values()], ids=QUANTITIES)
def test_the_domain_of_a_quantity_keeps_its_formula_defined(definition):
    # The conditions of a call are those of its domain alone, so the kernel relies on this.
    special = [-1, 0, 0.5, 1, 2]
    allowed = [
        [
            value
            for value in special
            if all(
                holds(rule, {name: value}) for rule in definition.domain if unknowns(rule) == [name]
            )
            and (name.sort == "real" or value != 0.5)
        ]
        for name in definition.parameters
    ]
    points = [dict(zip(definition.parameters, row, strict=True)) for row in product(*allowed)]
    inside = [p for p in points if all(holds(rule, p) for rule in definition.domain)]
    assert inside
    assert all(holds(c.statement, p) for c in conditions(definition.body) for p in inside)


@pytest.mark.parametrize(
    ("step", "certificate", "used"),
    [
        (("y > 0; x > 0; x > 0", "x > 0"), ("x > 0",), {1}),
        (("x > 0; x > 0", "x > 0", (1,)), ("x > 0",), {1}),
        (("log(x) < y", "x > 0"), ("x > 0",), {0}),
        (("abs(x - 0.5) <= 0.05", "x ~ 0.5"), ("abs(x - 0.5) <= 0.05",), {0}),
        (("x > 0; y > 0; log(x) > 1", "log(x) > 1", (2,)), ("log(x) > 1", "x > 0"), {0, 2}),
    ],
)
def test_a_proof_reports_the_assumptions_that_it_used(step, certificate, used):
    assert check_proved(problem(*step), supposing(*certificate)) == used


def test_a_proof_may_suppose_the_conditions_that_are_already_proved():
    later = infer("linear", "x >= 0", "x > 0", terms="1")
    true = infer("linear", "0*log(x)*sqrt(x) < x", "x > 0", terms="1")
    step = problem("x > 0", "0*log(x)*sqrt(x) < x", usable=())
    assert check_proved(step, Certificate((infer("suppose", "x > 0"), later), true)) == {0}


@pytest.mark.parametrize(
    ("step", "certificate", "reason"),
    [
        (("x > 0", "x > 1"), ("x > 0",), "another step"),
        (("log(x) > 1", "log(x) > 1"), ("log(x) > 1",), "another step"),
        (("log(x) > 1; y > 0", "log(x) > 1"), ("log(x) > 1", "y > 0"), "another step"),
        (("x > 0", "x > 0"), ("x > 0", "x > 0"), "another step"),
        (("", "x > 0"), ("x > 0",), "may not use"),
        (("x > 0; y > 0", "x > 0", (1,)), ("x > 0",), "may not use"),
        (("log(x) > 0; y > 0", "x > 0", (1,)), ("x > 0",), "may not use"),
        (("forall k: R[k] > 0", "R[k] > 0"), ("R[k] > 0",), "may not use"),
    ],
)
def test_a_proof_of_something_else_or_from_something_else_is_refused(step, certificate, reason):
    with pytest.raises(RuleError, match=reason):
        check_proved(problem(*step), supposing(*certificate))


def test_a_condition_rests_neither_on_itself_nor_on_a_later_one():
    claim = "0*sqrt(x)*log(x) = 0"
    true, positive = infer("linear", claim), infer("suppose", "x > 0")
    for first, assumed in [("suppose", "x > 0"), ("linear", "x >= 0")]:
        root = Proof(first, read("x >= 0"), (positive,), (read("1"),))
        with pytest.raises(RuleError, match="may not use"):
            check_proved(problem(assumed, claim), Certificate((root, positive), true))


def test_vacuous_needs_false_from_the_assumptions():
    clash = infer("linear", "false", "x > 0", "x < 0", terms="1; 1")
    assert check_vacuous(read_all("log(x) > 1; y > 0; x < 0"), clash) == {0, 2}
    with pytest.raises(RuleError, match="supposes x < 0"):
        check_vacuous(read_all("x > 0"), clash)
    with pytest.raises(RuleError, match="no contradiction"):
        check_vacuous(read_all("x > 0"), infer("suppose", "x > 0"))


@pytest.mark.parametrize(
    ("step", "at"),
    [
        (("", "1 < 1"), ""),
        (("x >= 0", "x > 0"), "x = 0"),
        (("x^2 = 2", "x < 1.4142"), "x = sqrt(2)"),
        (("", "log(1 + x) >= x"), "x = 1e-60"),
        (("x > 0; x > 1", "x > 1", (0,)), "x = 1"),
        (("", "x^n > 0"), "x = -1; n = 3"),
        (("", "n < 2"), "n = 4/2"),
        (("", "x^n = 0"), "x = 0; n = 0"),
        (("forall k: R[k] >= R[j]", "R[i] = R[j]"), "R[i] = 1; R[j] = 0"),
        (("forall j: R[j] > x", "x > 0"), "R[k] = 1; x = 0"),
        (("", "x ~ 0.12"), "x = 0.12501"),
        (("", "penalty(n, a) < 0.1"), "n = 1; a = 0.5"),
    ],
)
def test_a_counterexample_is_accepted_and_is_not_undefined(step, at):
    check_refuted(problem(*step), point(at))
    with pytest.raises(RuleError, match=r"is defined|does not meet"):
        check_undefined(problem(*step), point(at))


@pytest.mark.parametrize(
    ("step", "at", "reason"),
    [
        (("", "x >= 0"), "x = 0", "not false"),
        (("", "x^2 <= 2"), "x = sqrt(2)", "not false"),
        (("", "x ~ 0.12"), "x = 0.125", "not false"),
        (("", "x/x = 1"), "x = 0", "not false"),
        (("", "x^y > 0"), "x = -1; y = 3", "not false"),
        (("", "penalty(x, a) < 0"), "x = 1.5; a = 0.5", "not false"),
        (("x > 0", "x > 0"), "x = 0", "does not meet"),
        (("0*log(x) = 0", "x > 0"), "x = 0", "does not meet"),
        (("x^y > 0", "x > 0"), "x = -1; y = 2", "does not meet"),
        (("forall k: R[k] > 0", "R[j] > R[i] - R[i]"), "R[j] = 0; R[i] = 1", "does not meet"),
        (("forall k: R[k] > 0; R[i] < 1", "x > 0"), "R[i] = 0; R[k] = 1; x = 0", "does not meet"),
        (("forall k: x > 0", "x > 0"), "x = 0", "does not meet"),
        (("forall i: forall k: R[i] = R[k]", "R[i] = R[j]"), "R[i] = 0; R[j] = 1", "does not meet"),
        (("", "floor(n) = n"), "n = 0.5", "no value of type int"),
        (("", "floor(n) = n"), "n = sqrt(2)", "no value of type int"),
        (("", "x < x*1"), "", "has no value"),
        (("", "x < y"), "x = y; y = 0", "no value of type"),
        (("", "x < 0"), "x = 0*log(0)", "needs 0 > 0"),
        (("", "exp(x) > 0"), "exp(x) = -1; x = 0", "not false"),
    ],
)
def test_a_point_that_refutes_nothing_is_refused(step, at, reason):
    with pytest.raises(RuleError, match=reason):
        check_refuted(problem(*step), point(at))


@pytest.mark.parametrize(
    ("claim", "at", "subterm", "condition"),
    [
        ("log(1/x) > 0", "x = 0", "1/x", "x != 0"),
        ("log(1/x) > 0", "x = -1", "log(1/x)", "1/x > 0"),
        ("x^y > 0", "x = -1; y = 2", "x^y", "x >= 0"),
        ("x^y > 0", "x = 0; y = 0", "x^y", "x > 0 or y > 0"),
        ("x^n > 0", "x = 0; n = -1", "x^n", "x != 0 or n >= 0"),
        ("penalty(n, a) > 0", "n = 1; a = 1.5", "penalty(n, a)", "a < 1"),
    ],
)
def test_undefined_names_the_first_condition_that_fails(claim, at, subterm, condition):
    assert check_undefined(problem("", claim), point(at)) == (read(subterm), read(condition))


def test_undefined_needs_every_assumption_and_not_only_the_usable_ones():
    with pytest.raises(RuleError, match="does not meet x > 0"):
        check_undefined(problem("x > 0", "log(x) < x", usable=()), point("x = 0"))


def test_a_point_meets_the_chosen_assumptions():
    step = problem("x > 0; x > 1", "x > 2")
    check_meets(step, [0], point("x = 1"))
    with pytest.raises(RuleError, match="does not meet x > 1"):
        check_meets(step, [0, 1], point("x = 1"))


@pytest.mark.parametrize(
    ("assumptions", "usable", "claim"),
    [
        ("", (), "x"),
        ("x", (), "x > 0"),
        ("x > 0", (1,), "x > 0"),
        ("x > 0", (-1,), "x > 0"),
    ],
)
def test_an_ill_formed_problem_cannot_be_built(assumptions, usable, claim):
    with pytest.raises(RuleError):
        Problem(read_all(assumptions), usable, read(claim))
