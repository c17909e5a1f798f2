"""The bundled derivations, by the auditor and again by mpmath. New blocks are picked up unasked."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import Undefined, evaluate, holds, holds_at_many_digits, mp

from exact import audit_files, audit_text
from exact.audit.auditor import audit
from exact.audit.library import citable, library
from exact.bounds.catalogue import QUANTITIES
from exact.kernel.quantifiers import indices_of
from exact.search.evidence import is_plain_step
from exact.search.instances import instances
from exact.terms.term import unknowns

THEOREMS = [theorem for theorem in library() if not theorem.counterexample]
# test_enumeration.py checks the blocks with sums, infima, connectives or probabilities.
PLAIN = [theorem for theorem in library() if all(is_plain_step(s.problem) for s in theorem.steps)]
COUNTEREXAMPLES = [theorem for theorem in PLAIN if theorem.counterexample]
EXAMPLES = settings().max_examples // 2


def written_out(problem, chosen):
    """The chosen assumptions, with each forall at every free index of the step."""
    indices = indices_of(*problem.assumptions, problem.claim)
    return instances([problem.assumptions[place] for place in chosen], indices)


def meets(statements, point):
    with suppress(Undefined):
        return all(holds(statement, point) for statement in statements)
    return False


def anywhere(random):
    size = random.choice([random.random(), 10 ** random.uniform(-3, 3), random.randrange(5) / 2])
    return mp.mpf(-size if random.random() < 0.2 else size)


def candidate(random, name, statements, point):
    """A value at random, or at or near the place where a secant says that a statement turns."""
    value = anywhere(random)
    if name.sort == "int":
        value = mp.fmod(value, 200)  # so that 1 - 2^-j stays clear of 1 in the reference's digits
    if statements and random.random() < 0.5:
        (left, right), other = random.choice(statements).args, anywhere(random)
        with suppress(Undefined, ZeroDivisionError):
            here, there = (evaluate(left - right, point | {name: x}) for x in (value, other))
            root = value - here * (other - value) / (there - here)
            value = (
                root + random.choice([0, 1, -1]) * anywhere(random) if abs(root) < 1e9 else value
            )
    return mp.nint(value) if name.sort == "int" else value


def instance(random, statements, names):
    """A point that meets the statements, one unknown at a time, or None."""
    due = {name: [] for name in names}
    for statement in statements:
        if inside := unknowns(statement):
            due[max(inside, key=names.index)].append(statement)
    for _ in range(30):
        point = {}
        for name in names:
            values = (candidate(random, name, due[name], point) for _ in range(20))
            point[name] = next((x for x in values if meets(due[name], point | {name: x})), None)
            if point[name] is None:
                break
        else:
            return point if meets(statements, point) else None
    return None


def on_random_instances(theorem, chosen, steps, check):
    """Calls `check(claim, point)` at points that meet the chosen assumptions."""
    statements = [s for step in steps for s in written_out(step.problem, chosen)]
    statements = list(dict.fromkeys(statements))
    claims = [step.problem.claim for step in steps]
    names, points = unknowns(*statements, *claims), set()

    @settings(max_examples=EXAMPLES if names else 1)
    @given(st.randoms(use_true_random=True))
    def sample(random):
        if (point := instance(random, statements, names)) is not None:
            points.add(tuple(point.values()))
            for claim in claims:
                check(claim, point)

    sample()
    # Few whole numbers are drawn, so points that have nothing else repeat.
    repeats = len(names) == 1 or all(name.sort == "int" for name in names)
    enough = 1 if not names else 5 if repeats else EXAMPLES // 2
    assert len(points) >= enough, f"too few points meet the assumptions of {theorem.name}"


def assert_steps(theorem):
    def true(claim, point):
        is_true = holds(claim, point) or holds_at_many_digits(claim, point)
        assert is_true, f"{claim} fails at {point}"

    def true_if_defined(claim, point):
        with suppress(Undefined):
            true(claim, point)

    everything = tuple(range(len(theorem.assumptions)))
    on_random_instances(theorem, everything, theorem.steps, true)
    for usable in dict.fromkeys(step.problem.usable for step in theorem.steps):
        if usable != everything:
            steps = [step for step in theorem.steps if step.problem.usable == usable]
            on_random_instances(theorem, usable, steps, true_if_defined)


@pytest.mark.parametrize(
    "theorem", [t for t in THEOREMS if t in PLAIN], ids=lambda theorem: theorem.name
)
def test_steps_hold_on_random_instances(theorem):
    assert_steps(theorem)


def test_random_instances_can_catch_a_false_step():
    with pytest.raises(AssertionError, match="fails at"):
        assert_steps(citable()["selected_index_taken_for_the_best"])


@pytest.mark.parametrize("theorem", COUNTEREXAMPLES, ids=lambda theorem: theorem.name)
def test_witnesses_are_confirmed(theorem):
    [result] = audit([theorem], timeout=60)
    refuted = [step for step in result.steps if step.verdict == "refuted"]
    assert refuted
    for found in refuted:
        problem, point = found.step.problem, {x: evaluate(v) for x, v in found.evidence.items()}
        assert all(mp.isint(value) for name, value in point.items() if name.sort == "int")
        assert meets(written_out(problem, problem.usable), point)
        assert not holds(problem.claim, point)


def test_the_whole_library_passes():
    result = audit_files()
    assert [repr(theorem) for theorem in result if not theorem or theorem.notes] == []
    assert len(result.theorems) == len(citable()), "two bundled blocks share a name"


@pytest.mark.parametrize("definition", [q.definition for q in QUANTITIES.values()], ids=QUANTITIES)
def test_a_domain_makes_its_formula_defined(definition):
    """The kernel takes a quantity to be defined wherever its stated domain holds."""
    lines = [f"let {name} : {name.sort}" for name in definition.parameters]
    lines += [f"assume {rule}" for rule in definition.domain]
    lines += [f"show {definition.body} = {definition.body}"]
    assert audit_text("\n".join(["theorem defined", *lines]))["defined"].verdict == "proved"


@pytest.mark.parametrize("quantity", QUANTITIES.values(), ids=QUANTITIES)
def test_theorems_named_in_docstrings_exist(quantity):
    for names in re.findall(r"Proved in: ([\w, ]+)", quantity.__doc__) or [""]:
        assert set(re.findall(r"\w+", names)) <= {theorem.name for theorem in THEOREMS}
