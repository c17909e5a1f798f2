"""Theorems to results: which step runs when, and what a block's steps add up to."""

import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial

from exact.audit.chains import exact_links, supposing
from exact.audit.judge import Job
from exact.audit.library import is_named_inequality
from exact.audit.results import Audit, Finding, StepResult, TheoremResult
from exact.audit.theorems import Step, Theorem
from exact.audit.workers import Progress, TaskFailed, Worker, fork_ahead, pack, run_jobs
from exact.base import arguments
from exact.kernel.rules import check

SEARCH = "exact.search.decide:find_evidence"
TIMEOUT = 10.0
_LOOK_BACK = 8
"""The steps before it in which the cause of a failed step is looked for."""
_SETUP = "exact.audit.judge:setup"


def start_quickly() -> None:
    """For the command line, which owns its process and so may fork it."""
    fork_ahead((_SETUP, SEARCH))


def audit(
    theorems: Sequence[Theorem],
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
    search: str = SEARCH,
) -> Audit:
    """Decide every step. Theorems that are only cited are audited too, and not reported."""
    timeout = arguments.seconds(timeout)
    steps = {step: theorem for theorem in _with_cited(theorems) for step in theorem.steps}
    futures: dict[Step, Future[Finding]] = {step: Future() for step in steps}
    blocks = (theorem.steps for theorem in dict.fromkeys(steps.values()))
    earlier = {s: b[max(i - _LOOK_BACK, 0) : i] for b in blocks for i, s in enumerate(b)}

    @cache
    def result(theorem: Theorem) -> TheoremResult:
        return _assembled(theorem, [futures[step].result() for step in theorem.steps])

    @cache
    def block(theorem: Theorem) -> bytes:
        return pack((theorem.steps[0].problem.assumptions, theorem.abbreviations))

    @cache
    def lemma(theorem: Theorem) -> bytes:
        proofs = {found.step: found.packed_evidence for found in result(theorem).steps}
        chains = [[(s.problem.claim, proofs[s]) for s in chain] for chain in theorem.chains]
        return pack((theorem.name, chains))

    def decide(step: Step, worker: Worker) -> Finding:
        if step.given:
            return Finding(verdict="given")
        theorem, cited = steps[step], [result(other) for other in step.cited]
        job = Job(
            search,
            timeout,
            block(theorem),
            step.problem.usable,
            step.problem.claim,
            cited=tuple(lemma(other.theorem) for other in cited if other.verdict == "proved"),
            before=theorem.name if is_named_inequality(theorem) else None,
            repairs=not theorem.counterexample,
            earlier=tuple(link.problem.claim for link in earlier[step]),
        )
        return _citing(_finding(job, worker), cited)

    jobs = {future: partial(decide, step) for step, future in futures.items()}
    run_jobs(jobs, (_SETUP, search), progress)
    return Audit(tuple(map(result, theorems)))


def _with_cited(theorems: Sequence[Theorem]) -> list[Theorem]:
    """Each theorem after those that it cites."""
    order: dict[Theorem, None] = {}
    stack = [*reversed(theorems)]
    while stack:
        if waiting := [t for step in stack[-1].steps for t in step.cited if t not in order]:
            stack += waiting
        else:
            order[stack.pop()] = None
    return list(order)


def _finding(job: Job, worker: Worker) -> Finding:
    started = time.perf_counter()
    findings: list[Finding] = []
    try:
        for finding in worker.run("exact.audit.judge:judge", job):
            findings.append(finding)
    except TaskFailed as failure:
        seconds = time.perf_counter() - started
        cause = "was stopped at the timeout" if seconds > job.timeout else f"failed: {failure}"
        findings.insert(0, Finding(seconds=seconds, notes=(f"the search {cause}",)))
    return findings[-1]


def _citing(finding: Finding, cited: Iterable[TheoremResult]) -> Finding:
    """A step that cites an unproved theorem is not proved, even if it could do without."""
    unproved = [other for other in cited if other.verdict != "proved"]
    notes = [f"it cites {other.name}, which is not proved ({other.verdict})" for other in unproved]
    if notes and finding.verdict == "proved":
        notes.append("it holds without that: remove the citation")
        finding = Finding(seconds=finding.seconds)
    return replace(finding, notes=(*finding.notes, *notes))


def _assembled(theorem: Theorem, findings: Sequence[Finding]) -> TheoremResult:
    # The steps share their assumptions, so one step's contradiction is that of all.
    if clash := next((found for found in findings if found.verdict == "vacuous"), None):
        findings = [replace(clash, seconds=found.seconds) for found in findings]
    pairs = zip(theorem.steps, findings, strict=True)
    results = tuple(StepResult(**vars(found), step=step) for step, found in pairs)
    proved = {found.step for found in results if found.verdict == "proved"}
    return TheoremResult(theorem, results, tuple(_conclusions(theorem, proved)))


def _conclusions(theorem: Theorem, proved: set[Step]) -> Iterator[str]:
    for chain in theorem.chains:
        links = chain[: exact_links([step.problem.claim for step in chain])]
        if len(links) > 1 and proved.issuperset(links):
            [fact] = check(supposing([step.problem.claim for step in links]))
            yield f"{links[0].left} {fact.claim.op} {links[-1].right}"
