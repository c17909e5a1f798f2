"""When a point does not convict a step, because the block says less than its paper does."""

from exact.audit.theorems import Step, Theorem
from exact.terms.mentions import names_in


def doubts(theorem: Theorem, step: Step) -> tuple[str, ...]:
    """The reasons why a point at which the step fails may be no counterexample to the paper."""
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
