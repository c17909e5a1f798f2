"""One step to one verdict: ask a child for evidence, and have the kernel check it here. Trusted.

This process never imports the search, so nothing that the search does can sway the kernel.
"""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from exact.audit.chains import without_steps
from exact.audit.explain.values import with_names
from exact.audit.grading import confirm
from exact.audit.results import Decision
from exact.audit.scheduling.messages import Job, Offer, Question, Suggestion
from exact.audit.scheduling.workers import TaskFailed, TaskStopped, Worker
from exact.audit.theorems import Step, written_out
from exact.base.errors import ExactError
from exact.base.text import brief
from exact.kernel.certificate import Certificate, Problem
from exact.kernel.rules import check
from exact.terms.binders import for_every_outcome
from exact.terms.domain import conditions, unfold
from exact.terms.term import Term, subterms

GRACE = 1.0
"""Seconds past its deadline in which a search must return."""

_EXPLAINING = 3.0
"""Seconds in which to evaluate a witness and to find the cause, whatever the timeout."""
_ALONE = 4
"""The rounds of search before the earlier steps are brought in. They try every kind of point."""

kernel_lock = threading.Lock()
"""The kernel remembers what it has checked, so one thread at a time may use it."""

Proved = Sequence[tuple[Step, Certificate]]


def checked(problem: Problem, offer: Offer) -> Decision:
    """What the kernel makes of an offer. Whatever goes wrong gives `unknown`."""
    started, evidence = time.perf_counter(), offer.evidence
    try:
        with kernel_lock:
            started = time.perf_counter()
            rests_on, failure = confirm(problem, offer.verdict, evidence)
    except Exception as error:
        note = f"the kernel rejected the evidence for '{offer.verdict}': {brief(error, 200)}"
        return Decision(seconds=offer.seconds, notes=(note,))
    decision = Decision(
        verdict=offer.verdict,
        evidence=evidence,
        seconds=offer.seconds + time.perf_counter() - started,
        rests_on=rests_on,
        failure=failure and failure._replace(subterm=with_names(failure.subterm)),
        theorems=offer.theorems,
        offered_instance=offer.instance,
    )
    if offer.verdict != "unknown":
        return decision
    written = {unfold(c.statement): c.statement for c in conditions(problem.claim)}
    condition = offer.open_condition and written.get(offer.open_condition)
    goal = _as_written(offer.open_goal, problem.claim) if offer.open_goal else None
    goal = None if condition or goal is problem.claim else goal
    return replace(decision, stopped=offer.stopped, open_condition=condition, open_goal=goal)


def _as_written(goal: Term, claim: Term) -> Term:
    """The goal as a part of the claim, with its abbreviations, if it is one."""
    parts = (part for part in subterms(claim) if part.sort == "statement" and not part.loose)
    return next((part for part in parts if unfold(part) is goal), goal)


@dataclass
class Decider:
    """Decides and explains the step of one job."""

    job: Job
    worker: Worker
    timeout: float

    def alone(self, seconds: float, rounds: int | None = None) -> Decision:
        """Search with the assumptions and the theorems, and no earlier step."""
        offer = self._offer(self.job, seconds, rounds)
        return offer if isinstance(offer, Decision) else checked(self.job.problem, offer)

    def building_on(self, earlier: Callable[[], Proved], *, cited: bool) -> Decision:
        """Search with the earlier steps that are proved, first if they are `cited`.

        Otherwise a short search goes first, as most steps need no other and so need not wait.
        """
        first = Decision() if cited else self.alone(self.timeout / 2, _ALONE)
        if first.verdict != "unknown":
            return first
        spent = first.seconds
        if proved := earlier():
            decision = self._with(proved, (self.timeout - spent) * 2 / 3)
            spent += decision.seconds
            if decision.verdict == "proved":
                return replace(decision, seconds=spent)
        decision = self.alone(max(self.timeout - spent, self.timeout / 10))
        return replace(decision, seconds=spent + decision.seconds)

    def _with(self, proved: Proved, seconds: float) -> Decision:
        facts = tuple(for_every_outcome(step.problem.claim) for step, _ in proved)
        job, count = self.job._replace(facts=facts), len(self.job.assumptions.value)
        if isinstance(offer := self._offer(job, seconds, None), Decision):
            return offer
        decision = checked(job.problem, offer) if offer.verdict == "proved" else None
        if not decision or not isinstance(certificate := decision.evidence, Certificate):
            return Decision(seconds=offer.seconds)
        # With the proofs of the earlier steps in place, the kernel checks the step as it stands.
        used = [proved[place - count] for place in decision.rests_on if place >= count]
        earlier = [(step.problem.claim, own) for step, own in used]
        with kernel_lock:
            proofs = *certificate.defined, certificate.true
            pairs = zip(proofs, check(*proofs), strict=True)
            *defined, true = (without_steps(x, earlier, fact.supposed) for x, fact in pairs)
        offer = offer._replace(evidence=Certificate(tuple(defined), true))
        return replace(checked(self.job.problem, offer), built_on=tuple(step for step, _ in used))

    def _offer(self, job: Job, seconds: float, rounds: int | None) -> Offer | Decision:
        """The offer, or else why there is none."""
        self.worker.prepare()
        started, task = time.perf_counter(), "exact.audit.scheduling.tasks:search"
        try:
            offers: list[Offer]
            offers = [*self.worker.run(task, job, seconds, rounds, seconds=seconds + GRACE)]
            return offers[0]
        except TaskStopped:
            return Decision(seconds=time.perf_counter() - started, stopped="time")
        except TaskFailed as failure:
            note = f"the search failed: {failure}"
            return Decision(seconds=time.perf_counter() - started, notes=(note,))

    def explained(self, decision: Decision, question: Question) -> Decision:
        """The decision with what the child can add in time. A suggested step is checked too."""
        task, allowed = "exact.audit.scheduling.tasks:explain", self.timeout + _EXPLAINING + GRACE
        replies = []
        with suppress(TaskFailed):
            for reply in self.worker.run(task, self.job, question, self.timeout, seconds=allowed):
                replies.append(reply)
        for reply in replies:
            if isinstance(reply, Suggestion):
                with suppress(ExactError):
                    decision = self._suggested(decision, reply, question.abbreviations.value)
            else:
                decision = replace(decision, **{key: reply[key] for key in _EXPLAINED & {*reply}})
        return decision

    def _suggested(
        self, decision: Decision, suggestion: Suggestion, abbreviations: Mapping[str, Term]
    ) -> Decision:
        problem = self.job.problem
        everything = tuple(range(len(problem.assumptions)))
        if suggestion.kind == "repair":
            problem = replace(problem, claim=written_out(suggestion.claim, abbreviations))
        else:
            problem = Problem(problem.assumptions, everything, suggestion.claim)
        with kernel_lock:
            used, _ = confirm(problem, "proved", suggestion.certificate)
        if suggestion.kind == "repair":
            return replace(decision, repair=str(suggestion.claim))
        if suggestion.kind == "uncited":
            return replace(decision, uncited=tuple(i for i in used if i not in self.job.usable))
        return replace(decision, says_nothing=suggestion.claim)


_EXPLAINED = {"model", "probabilities", "values", "causes"}
"""The fields of a decision that are taken from the child as they come. No verdict rests on them."""
