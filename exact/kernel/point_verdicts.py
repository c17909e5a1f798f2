"""The verdicts that rest on a point: `refuted`, `undefined`, and that assumptions can be met.

Trusted. Each check raises `RuleError` unless the verdict is established.
"""

from collections.abc import Iterable
from dataclasses import replace

from exact.kernel.certificate import (
    Denial,
    Problem,
    RuleError,
    refusing,
)
from exact.kernel.models import Model
from exact.kernel.verdicts import check_proved
from exact.kernel.witness import Point
from exact.terms.domain import Condition, conditions
from exact.terms.term import Term, negation


@refusing()
def check_meets(problem: Problem, chosen: Iterable[int], point: Point) -> Model:
    """The chosen assumptions are defined and true at the point."""
    model = Model(problem, point)
    for statement in (problem.assumptions[place] for place in chosen):
        if _first_failure(statement, model) or not model.holds(statement):
            raise RuleError(f"the point does not meet {statement}")
    return model


@refusing()
def check_undefined(problem: Problem, point: Point) -> Condition:
    """The point meets all assumptions and a term of the step has no value. Returns the reason."""
    model = check_meets(problem, range(len(problem.assumptions)), point)
    if failure := _first_failure(problem.claim, model):
        return failure
    raise RuleError("the step is defined at the point")


@refusing()
def check_refuted(problem: Problem, evidence: Point | Denial) -> None:
    """A point meets the usable assumptions, and the step is defined and false there."""
    if isinstance(evidence, Denial):
        check_meets(problem, range(len(problem.assumptions)), evidence.point)
        check_proved(replace(problem, claim=negation(problem.claim)), evidence.certificate)
        return
    model = check_meets(problem, problem.usable, evidence)
    if _first_failure(problem.claim, model) or model.holds(problem.claim):
        raise RuleError("the step is not false at the point")


def _first_failure(statement: Term, model: Model) -> Condition | None:
    # Conditions are taken before the values go in: a whole value must not make a real exponent
    # count as an integer one.
    return next((c for c in conditions(statement) if not model.holds(c.statement)), None)
