"""When a point does not convict a step, because the block may say less than was meant."""

from collections.abc import Iterator

from exact.audit.theorems import Step, Theorem
from exact.kernel.certificate import RuleError
from exact.kernel.point_verdicts import check_meets
from exact.kernel.witness import Point
from exact.terms.mentions import names_in


def doubts(theorem: Theorem, step: Step, point: Point | None) -> tuple[str, ...]:
    """The reasons why a point at which the step fails may be no counterexample to what is meant."""
    later = () if point is None else dict.fromkeys(_stated_later(theorem, step, point))
    return (*later, *_not_read(theorem, step))


def _stated_later(theorem: Theorem, step: Step, point: Point) -> Iterator[str]:
    for place in step.stated_later:
        try:
            check_meets(step.problem, [place], point)
        except RuleError:
            line = theorem.assumptions[place].line
            yield f"the assumption of line {line} may exclude it: if it is meant here, move it up"


def _not_read(theorem: Theorem, step: Step) -> tuple[str, ...]:
    if not (theorem.opaque or theorem.unread):
        return ()
    linked = names_in(step.problem.claim)
    groups = [names_in(statement) for statement in step.problem.assumptions]
    while joined := [group for group in groups if group & linked and group - linked]:
        linked = linked.union(*joined)
    opaque = sorted(theorem.opaque & linked)
    unread = [x for x in theorem.unread if linked & (x.about or linked)]
    return (
        *(f"{name} is opaque, and may never have such a value" for name in opaque),
        *(
            f'a hypothesis that was not read may exclude it: "{x.text}"'
            + (f" ({x.origin.name})" if x.origin else "")
            for x in unread
        ),
    )
