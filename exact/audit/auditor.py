"""Theorems to results: which step runs when, and what it may use."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from exact.audit.assembly import assembled
from exact.audit.domains import domain_steps
from exact.audit.evidence.store import stored
from exact.audit.explain.doubts import doubts
from exact.audit.grading import confirm_instance
from exact.audit.library import as_open_theorem, open_theorems, stored_with
from exact.audit.results import Audit, Decision, TheoremResult
from exact.audit.scheduling.channel import Shared
from exact.audit.scheduling.deciding import Decider, Proved, checked, kernel_lock
from exact.audit.scheduling.messages import SHORT, Job, Offer, ProvedStep, ProvedTheorem, Question
from exact.audit.scheduling.workers import SEARCH, TIMEOUT, Progress, Worker, run_jobs, start_search
from exact.audit.theorems import Step, Theorem
from exact.base import arguments
from exact.kernel.certificate import Certificate
from exact.kernel.quantifiers import free_variables
from exact.kernel.witness import Point
from exact.terms.term import INEQUALITIES, ONE, ZERO, Term, apply

_LOOK_BACK = 8
"""The cause of a failed step is looked for in so many of the steps before it."""


def audit(
    theorems: Sequence[Theorem],
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
    search: str = SEARCH,
) -> Audit:
    """Decide every step. Theorems that are only cited are audited too, and not reported."""
    timeout = arguments.seconds(timeout)
    start_search(search)
    blocks: dict[Theorem, _BlockInProgress] = {}
    for theorem in _with_cited(theorems):
        blocks[theorem] = _BlockInProgress(theorem, blocks, search, timeout)
    _library()
    jobs = {
        future: partial(block.decide, step)
        for block in blocks.values()
        for step, future in block.futures.items()
    }
    run_jobs(jobs, search, progress)
    return Audit(tuple(blocks[theorem].result() for theorem in theorems))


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


@cache
def _library() -> Shared[list[ProvedTheorem]]:
    """The open theorems for the search. A labelled step is part of a proof, and is left out."""
    theorems = []
    for theorem, file in open_theorems().items():
        numbers = {step: number for number, step in enumerate(theorem.steps)}
        chains = [
            [ProvedStep(step.problem.claim, numbers[step]) for step in chain]
            for chain in theorem.chains
            if not chain[0].label
        ]
        assumptions = theorem.steps[0].problem.assumptions
        theorems.append(ProvedTheorem(theorem.name, assumptions, chains, file))
    return Shared(theorems)


class _BlockInProgress:
    """The steps of one theorem while they are decided. Several threads share it."""

    def __init__(
        self,
        theorem: Theorem,
        blocks: Mapping[Theorem, "_BlockInProgress"],
        search: str,
        timeout: float,
    ) -> None:
        self.theorem, self.blocks, self.search, self.timeout = theorem, blocks, search, timeout
        self.checks = domain_steps(theorem)
        self.futures = {step: Future[Decision]() for step in (*self.checks, *theorem.steps)}
        self.numbers = {step: number for number, step in enumerate(theorem.steps)}
        self.assumptions = Shared(theorem.steps[0].problem.assumptions)
        self.abbreviations = Shared(theorem.abbreviations)
        self.emptiness = {chain[-1]: _emptiness(chain) for chain in theorem.chains}
        self.open, self.file = as_open_theorem(theorem), stored_with(theorem)
        self.instance: Point | None = None
        self.result, self.proved = cache(self._result), cache(self._proved)

    def decide(self, step: Step, worker: Worker) -> Decision:
        if step.given:
            return Decision(verdict="given")
        cited = [self.blocks[theorem] for theorem in step.cited]
        decision = self._stored(step) or self._searched(step, cited, worker)
        if decision is None:
            return Decision(verdict="proved")  # a check of a domain that is not needed or reported
        # The citations of a draft are guesses, so only what the proof uses of them matters.
        return decision if step.origin else _citing(decision, (block.result() for block in cited))

    def _stored(self, step: Step) -> Decision | None:
        saved = self.file and stored(self.file, self.theorem.name)
        if saved and (own := next((s for s in saved.steps if s.problem == step.problem), None)):
            decision = checked(step.problem, Offer(own.verdict, own.evidence, saved.instance))
            self._note_instance(decision)
            return decision if decision.verdict == "proved" and self.instance is not None else None
        return None

    def _searched(
        self, step: Step, cited: Sequence["_BlockInProgress"], worker: Worker
    ) -> Decision | None:
        problem, is_check = step.problem, step in self.checks
        job = Job(
            self.search,
            Shared(problem.assumptions) if is_check else self.assumptions,
            problem.usable,
            problem.claim,
            tuple(block.proved() for block in cited),
            _library(),
            [*open_theorems(), None].index(self.open),
        )
        if is_check and (edge := self.checks[step].only_if):
            short = Decider(job._replace(claim=edge.claim), worker, self.timeout)
            if short.alone(self.timeout, SHORT).verdict != "proved":
                return None
        decider = Decider(job, worker, self.timeout)
        decision = self._found(step, decider)
        if not is_check:
            self._note_instance(decision)
        with kernel_lock:
            accused = decision.verdict in ("refuted", "undefined")
            reasons = doubts(self.theorem, step, decision.point) if accused else ()
        if question := self._question(step, decision, repairs=not reasons):
            decision = decider.explained(decision, question)
        if reasons:
            return replace(decision, verdict="unknown", doubts=reasons, causes=(), uncited=())
        return decision

    def _found(self, step: Step, decider: Decider) -> Decision:
        if step.origin and step.cited:  # so that it rests on no more than it must
            own = tuple(i for i in step.problem.usable if not self.theorem.assumptions[i].theorem)
            bare = replace(decider, job=decider.job._replace(usable=own, cited=()))
            if (decision := bare.alone(self.timeout / 4, SHORT)).verdict == "proved":
                return decision
        if step.builds_on or (step.builds_on is None and self.numbers[step]):
            return decider.building_on(partial(self._earlier, step), cited=bool(step.builds_on))
        return decider.alone(self.timeout)

    def _earlier(self, step: Step) -> Proved:
        steps = step.builds_on or self.theorem.steps[: self.numbers[step]]
        found = ((other, self.futures[other].result().evidence) for other in steps)
        return [(other, proof) for other, proof in found if isinstance(proof, Certificate)]

    def _note_instance(self, decision: Decision) -> None:
        """Keep the first point that the kernel finds to meet the assumptions."""
        point = {} if decision.offered_instance is None else decision.offered_instance
        if self.instance is None:
            with kernel_lock, suppress(Exception):
                confirm_instance(self.assumptions.value, point)
                self.instance = point

    def _question(self, step: Step, decision: Decision, *, repairs: bool) -> Question | None:
        """What to ask about the verdict, if there may be anything to say."""
        claim, proved = step.problem.claim, decision.verdict == "proved"
        emptiness = self.emptiness.get(step) if proved else None
        has_values = not claim.scopes and not free_variables(claim)
        if decision.verdict == "vacuous" or (proved and not (emptiness or has_values)):
            return None
        number = self.numbers.get(step, 0)
        before = self.theorem.steps[max(number - _LOOK_BACK, 0) : number]
        return Question(
            decision.verdict,
            self.instance if emptiness else decision.point,
            decision.failure.statement if decision.failure else claim,
            tuple(other.problem.claim for other in before),
            self.abbreviations,
            repairs and not self.theorem.counterexample,
            emptiness,
        )

    def _result(self) -> TheoremResult:
        decisions = {step: future.result() for step, future in self.futures.items()}
        return assembled(self.theorem, decisions, self.checks, self.instance)

    def _proved(self) -> Shared[ProvedTheorem]:
        """Its runs of proved links, for a search that cites it. Givens come as assumptions."""
        proved = {
            found.step: ProvedStep(found.step.problem.claim, found.evidence)
            for found in self.result().steps
            if isinstance(found.evidence, Certificate)
        }
        runs = (run for chain in self.theorem.chains for run in groupby(chain, proved.__contains__))
        chains = [[proved[step] for step in steps] for is_proved, steps in runs if is_proved]
        return Shared(ProvedTheorem(self.theorem.name, self.assumptions.value, chains))


def _emptiness(chain: Sequence[Step]) -> Term | None:
    """If a chain bounds a probability, the statement that every probability meets that bound."""
    claims = [step.problem.claim for step in chain]
    signs = [claim.op for claim in claims if claim.op in INEQUALITIES]
    if not signs or any(claim.op == "~" for claim in claims):
        return None
    first, last = claims[0].args[0], claims[-1].args[1]
    low, high = (first, last) if signs[0][0] == "<" else (last, first)
    if low.op == "P" and high.op != "P" and high is not ONE:
        return apply(">=", high, 1)
    return apply("<=", low, 0) if high.op == "P" and low.op != "P" and low is not ZERO else None


def _citing(decision: Decision, cited: Iterable[TheoremResult]) -> Decision:
    """A step that cites an unproved theorem is not proved, even if it could do without."""
    unproved = [other for other in cited if other.verdict not in ("proved", "given")]
    notes = [f"it cites {other.name}, which is not proved ({other.verdict})" for other in unproved]
    if notes and decision.verdict == "proved":
        notes.append("it holds without that: remove the citation")
        decision = Decision(seconds=decision.seconds)
    return replace(decision, notes=(*decision.notes, *notes))
