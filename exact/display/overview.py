"""The audit of the bundled library on one screen."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from exact.audit.results import Audit, TheoremResult
from exact.display.audit_report import Paint, describe, summary_of_counts, unpainted, verdict_of
from exact.terms.mentions import names_in


def overview(audit: Audit, paint: Paint = unpainted) -> str:
    """A line for each file and for each block with a title, and all about any that fails."""
    lines = []
    for name, group in groupby(audit, lambda block: block.theorem.source.name):
        blocks = list(group)
        lines.append(f"{name}: {', '.join(_counts(blocks))}")
        lines += (
            f"  {paint(verdict_of(block), block.status)}: {block.theorem.title}"
            for block in blocks
            if block.theorem.title
        )
    faults = [describe(block, paint) for block in audit if not block]
    ending = f"{summary_of_counts(audit)} --verbose shows every step."
    return "\n\n".join(["\n".join(lines), *faults, ending])


def _counts(blocks: Sequence[TheoremResult]) -> Iterator[str]:
    proved = [block for block in blocks if block and not block.theorem.counterexample]
    claims = (found.step.problem.claim for block in proved for found in block.steps)
    counts = {
        "theorem{} proved": len(proved),
        "number{} reproduced": sum(not claim.scopes and not names_in(claim) for claim in claims),
        "mistake{} refuted": sum(bool(block) for block in blocks) - len(proved),
        "block{} not passed": sum(not block for block in blocks),
    }
    return (f"{n} {words.format('s' * (n > 1))}" for words, n in counts.items() if n)
