"""What the decisions of a block's steps add up to. Trusted."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from exact.audit.chains import exact_links, supposing
from exact.audit.domains import DomainCheck
from exact.audit.results import Decision, StepResult, TheoremResult
from exact.audit.scheduling.deciding import kernel_lock
from exact.audit.theorems import Step, Theorem
from exact.kernel.rules import check
from exact.kernel.witness import Point


def assembled(
    theorem: Theorem,
    decisions: Mapping[Step, Decision],
    checks: Mapping[Step, DomainCheck],
    instance: Point | None,
) -> TheoremResult:
    """The steps among `checks` are reported only if they fail."""
    own = {step: decisions[step] for step in theorem.steps}
    faulty = {s: decisions[s] for s in checks if decisions[s].verdict in ("undefined", "unknown")}
    # The steps share their assumptions, so one step's contradiction is that of all.
    if clash := next((found for found in own.values() if found.verdict == "vacuous"), None):
        own, faulty = {s: replace(clash, seconds=found.seconds) for s, found in own.items()}, {}
    for failed in (step for step, found in faulty.items() if found.verdict == "undefined"):
        note = f"it rests on the assumption of line {failed.line}, which is not always defined"
        own |= {
            step: Decision(seconds=found.seconds, notes=(note,))
            for step, found in own.items()
            if checks[failed].place in found.rests_on
        }
    results = tuple(StepResult(**vars(found), step=step) for step, found in (faulty | own).items())
    proved = {found.step for found in results if found.verdict == "proved"}
    return TheoremResult(theorem, results, tuple(_conclusions(theorem, proved)), instance)


def _conclusions(theorem: Theorem, proved: set[Step]) -> Iterator[str]:
    for chain in theorem.chains:
        links = chain[: exact_links([step.problem.claim for step in chain])]
        if len(links) > 1 and proved.issuperset(links):
            whole = supposing([step.problem.claim for step in links])
            with kernel_lock:
                [fact] = check(whole)
            yield f"{links[0].left} {fact.claim.op} {links[-1].right}"
