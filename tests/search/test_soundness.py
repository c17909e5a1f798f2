"""The search and the kernel together, against mpmath: no verdict is ever wrong.

Its effort is counted and not timed, and it must answer often, or there would be nothing to check.
"""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel.notation import problem, read, read_all
from kernel.random_terms import SIMPLE, TERMS, applied
from reference import Undefined, evaluate, holds

from exact.kernel.certificate import Certificate, Problem, RuleError, in_order
from exact.kernel.lemmas import LEMMAS
from exact.kernel.point_verdicts import check_meets, check_refuted, check_undefined
from exact.kernel.rules import RULES, check
from exact.kernel.verdicts import check_proved, check_vacuous
from exact.search.decide import find_evidence
from exact.search.evidence import Contradiction, FalseAt, UndefinedAt
from exact.terms.binders import args_at, forall
from exact.terms.term import (
    RELATIONS,
    apply,
    number,
    rebuild,
    substitute,
    subterms,
    unknowns,
    variable,
)

AMPLE, ROUNDS = 600, 2
TRUE = [
    problem(*row)
    for row in [
        ("", "x*y <= (x^2 + y^2)/2"),
        ("x > 0", "log(x) <= x - 1"),
        ("x > 0; y > 0", "x/y + y/x >= 2"),
        ("x >= 0; y >= 0", "sqrt(x + y) <= sqrt(x) + sqrt(y)"),
        ("x >= 0", "exp(x) >= 1 + x + x^2/2"),
        ("x > 0", "log(1 + x) >= x/(1 + x)"),
        ("0 < x; x < y", "1/y < 1/x"),
        ("", "abs(x - y) <= abs(x) + abs(y)"),
        ("x <= y", "min(x, 1) <= max(y, 0)"),
        ("n < x; x < n + 1", "ceil(x) = n + 1"),
        ("n > 0", "n^2 >= n"),
        ("x > 1; n >= 1", "x^n > 1"),
        ("", "sqrt(log(40)/200) < 0.14"),
        ("0 <= x; x <= 1", "exp(x) - x^2 < 2"),
        ("n >= 1; 0 < x; x < 1", "hoeffding_tail(n, penalty(n, x)) = x"),
        ("forall k: abs(R[k] - S[k]) <= x; S[i] <= S[j]", "R[i] <= R[j] + 2*x"),
    ]
]
INDICES = read_all("i; j; k")
WHOLE = [0, 1, -1, 2, -2, 3]
VALUES = {"int": WHOLE, "real": [*WHOLE, *(Fraction(n, 8) for n in (1, 4, 7, 9, 12, -1, -4, -12))]}


def written_out(statement, indices):
    if statement.op != "forall":
        return [statement]
    return [s for index in indices for s in written_out(*args_at(statement, index), indices)]


def truth(statement, point):
    """True, False, or None where it is undefined."""
    try:
        return holds(statement, point)
    except Undefined:
        return None


def meets(statements, point):
    return all(truth(statement, point) for statement in statements)


def setting(step):
    """All assumptions and the usable ones, where the free indices are the only ones."""
    plain = [s for s in (*step.assumptions, step.claim) if s.op != "forall"]
    indices = [index for index in INDICES if index in set(subterms(*plain))] or INDICES[-1:]
    each = [written_out(assumption, indices) for assumption in step.assumptions]
    return [s for part in each for s in part], [s for place in step.usable for s in each[place]]


def samples(*statements):
    names, generator = unknowns(*statements), random.Random(0)
    choices = [VALUES[name.sort] for name in names]
    rows = product(*choices)
    if len(names) > 2:
        rows = ([*map(generator.choice, choices)] for _ in range(200))
    return [dict(zip(names, row, strict=True)) for row in rows]


def assert_true(step):
    assumed, usable = setting(step)
    for point in samples(*assumed, step.claim):
        if meets(usable, point):
            assert truth(step.claim, point) in ((True,) if meets(assumed, point) else (True, None))


def assert_sound(step):
    """Whatever the search offers passes the kernel, and is right. Returns its kind."""
    evidence, instance, *_ = find_evidence(step, AMPLE, rounds=ROUNDS)
    assumed, usable = setting(step)
    if instance is not None:
        check_meets(step, range(len(step.assumptions)), instance)
        assert meets(assumed, values(instance))
    match evidence:
        case Certificate():
            check_proved(step, evidence)
            assert_true(step)
        case Contradiction(proof):
            check_vacuous(step.assumptions, proof)
            assert not any(meets(assumed, point) for point in samples(*assumed))
        case FalseAt(point):
            check_refuted(step, point)
            assert meets(usable, values(point))
            assert truth(step.claim, values(point)) is False
        case UndefinedAt(point):
            check_undefined(step, point)
            assert meets(assumed, values(point))
            assert truth(step.claim, values(point)) is None
    return type(evidence)


def values(point):
    return {name: evaluate(value) for name, value in point.items()}


ORDERS = ["<=", "<", ">=", ">", "="]
ASSUMPTIONS = applied([*ORDERS, "!="], st.sampled_from(read_all("x; y; n")) | TERMS, SIMPLE)


@st.composite
def random_steps(draw):
    assumptions = tuple(draw(st.lists(ASSUMPTIONS, max_size=3)))
    usable = tuple(range(draw(st.integers(0, 1)), len(assumptions)))
    return Problem(assumptions, usable, draw(applied(ORDERS, TERMS, TERMS)))


def near(node):
    """Terms of the same type that differ a little from this one."""
    if node.op in RELATIONS:
        return [apply(op, *node.args) for op in ORDERS if op != node.op]
    if node.op == "num":
        return [number(node.value + 1), number(node.value - 1), number(node.value / 2)]
    if node.sort not in ("real", "int"):
        return [index for index in INDICES[:2] if node.sort == "index"] or [read("false")]
    swapped = [rebuild(node, node.args[::-1])] if len(node.args) == 2 else []
    # A smaller nudge would cancel more digits than the reference keeps in reserve.
    return [*swapped, -node, node + read("1e-6"), apply("abs", node), read("y")]


def changed(draw, term):
    """The term with one subterm changed, and its bound indices kept."""
    if term.op == "forall":
        name = variable(f"bound{term.scopes}", "index")
        return forall(name, changed(draw, *args_at(term, name)))
    nodes = [node for node in subterms(term) if node.sort != "index" or node is term]
    node = draw(st.sampled_from(nodes[::-1]))
    return substitute(term, {node: draw(st.sampled_from(near(node)))})


@st.composite
def changed_steps(draw, step):
    statements = [step.claim, *step.assumptions]
    place = draw(st.integers(0, len(statements) - 1))
    if place and draw(st.booleans()):
        return replace(step, usable=tuple(p for p in step.usable if p != place - 1))
    statements[place] = changed(draw, statements[place])
    return Problem(tuple(statements[1:]), step.usable, statements[0])


@pytest.mark.parametrize(
    "steps",
    [random_steps(), st.sampled_from(TRUE).flatmap(changed_steps)],
    ids=["random steps", "true steps with one change"],
)
def test_most_steps_get_a_verdict_and_none_is_wrong(steps):
    kinds = Counter()

    @settings(derandomize=True)
    @given(steps)
    def decide(step):
        kinds[assert_sound(step)] += 1

    decide()
    assert kinds[type(None)] <= 0.2 * kinds.total()
    assert min(kinds[Certificate], kinds[FalseAt]) >= 0.05 * kinds.total()


@cache
def certificate(step):
    return find_evidence(step, AMPLE).evidence


@pytest.mark.parametrize("step", TRUE, ids=lambda step: str(step.claim))
def test_a_true_step_is_proved(step):
    assert check_proved(step, certificate(step)) <= set(step.usable)
    assert_true(step)


@given(st.data())
def test_a_certificate_proves_a_changed_step_only_if_that_is_true(data):
    step = data.draw(st.sampled_from(TRUE))
    other = data.draw(changed_steps(step))
    try:
        check_proved(other, certificate(step))
    except RuleError:
        return
    assert other.claim is step.claim
    assert_true(other)


def tampered(draw, proof, others):
    place = draw(st.integers(0, max(len(proof.premises), len(proof.terms))))

    def spliced(items, *new):
        return (*items[:place], *new, *items[place + 1 :])

    match draw(st.sampled_from(["claim", "term", "premise", "rule", "fewer"])):
        case "claim":
            return replace(proof, claim=changed(draw, proof.claim))
        case "term":
            old = proof.terms[place] if place < len(proof.terms) else proof.claim
            return replace(proof, terms=spliced(proof.terms, changed(draw, old)))
        case "premise":
            return replace(proof, premises=spliced(proof.premises, draw(st.sampled_from(others))))
        case "rule":
            rules = st.sampled_from([*RULES]) | st.sampled_from([*LEMMAS])
            return replace(proof, rule=draw(rules))
    return replace(proof, premises=spliced(proof.premises), terms=spliced(proof.terms))


@settings(max_examples=5 * settings().max_examples)
@given(st.data())
def test_a_tampered_inference_is_refused_or_still_true(data):
    steps = in_order(certificate(data.draw(st.sampled_from(TRUE))).true)
    inferences = [step for step in steps if step.rule != "suppose"]
    try:
        [fact] = check(tampered(data.draw, data.draw(st.sampled_from(inferences)), steps))
    except RuleError:
        return
    supposed = [s for statement in fact.supposed for s in written_out(statement, INDICES)]
    claims = written_out(fact.claim, INDICES)
    for point in samples(*sorted(supposed, key=str), *claims):
        assert not meets(supposed, point) or False not in [truth(c, point) for c in claims]
