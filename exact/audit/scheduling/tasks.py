"""What a child process does: search, and explain. Untrusted: the auditor checks what it sends."""

import gc
import pkgutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from exact.audit.chains import exact_links, from_hypotheses, joined, supposing
from exact.audit.evidence.store import stored
from exact.audit.explain.outcomes import in_words
from exact.audit.explain.repairs import repair
from exact.audit.explain.values import probabilities, sides
from exact.audit.grading import Evidence, Verdict, is_instance
from exact.audit.scheduling.channel import Shared
from exact.audit.scheduling.messages import (
    SHORT,
    Job,
    Offer,
    ProvedStep,
    ProvedTheorem,
    Question,
    Suggestion,
)
from exact.base.errors import ExactError
from exact.kernel.certificate import Certificate, Denial, Problem, Proof
from exact.kernel.models import Model
from exact.kernel.verdicts import obligations
from exact.search.counterexamples.mistakes import find_mistakes
from exact.search.evidence import Contradiction, FalseAt, Found, Known, UndefinedAt, is_plain_step
from exact.terms.domain import unfold
from exact.terms.term import RELATIONS, Term


class _Applicable:
    """A theorem as a search sees it. A certificate is read only when a conclusion matches."""

    def __init__(self, theorem: ProvedTheorem, *, cited: bool) -> None:
        self.theorem, self.known = theorem, list[Known]()
        self.handed_out: list[Proof] = []
        hypotheses = tuple(map(unfold, theorem.assumptions))
        known = partial(Known, cited=cited, hypotheses=hypotheses, name=theorem.name)
        for chain in theorem.chains:
            claims = [step.claim for step in chain]
            links = [known(unfold(step.claim), cache(partial(self._link, step))) for step in chain]
            if (count := exact_links(claims)) > 1:
                whole = cache(partial(self._chain, links[:count]))
                self.known.append(known(supposing(claims[:count]).claim, whole))
            # Without a citation, a theorem offers only what it concludes.
            self.known += links if cited or count < 2 else ()
            self.known += (
                known(need, cache(partial(self._link, step, place)))
                for step in chain
                for place, need in enumerate(obligations(step.claim) if cited else ())
                if need.op not in (*RELATIONS, "or", "forall")
            )

    def _link(self, step: ProvedStep, place: int | None = None) -> Proof | None:
        """The proof of a step, or of its condition at `place`."""
        certificate: Evidence | int = step.certificate
        if isinstance(certificate, int):
            saved = stored(self.theorem.file or "", self.theorem.name)
            steps = saved.steps[certificate : certificate + 1] if saved else []
            certificate = next((s.evidence for s in steps if s.problem.claim is step.claim), None)
        if not isinstance(certificate, Certificate):
            return None
        if place is not None:
            certificate = Certificate(certificate.defined[:place], certificate.defined[place])
        self.handed_out.append(from_hypotheses(certificate))
        return self.handed_out[-1]

    def _chain(self, links: Sequence[Known]) -> Proof | None:
        proofs = [proof for link in links if (proof := link.proof())]
        return joined(proofs) if len(proofs) == len(links) else None


@lru_cache(maxsize=64)
def _cited(theorem: Shared[ProvedTheorem]) -> _Applicable:
    return _Applicable(theorem.value, cited=True)


@lru_cache(maxsize=1)
def _library(theorems: Shared[list[ProvedTheorem]]) -> list[_Applicable]:
    return [_Applicable(theorem, cited=False) for theorem in theorems.value]


def _applicable(job: Job) -> list[_Applicable]:
    return [*map(_cited, job.cited), *_library(job.library)[: job.visible]]


def _find(job: Job, problem: Problem, seconds: float, rounds: int | None) -> Found:
    known = [known for theorem in _applicable(job) for known in theorem.known]
    options = {} if rounds is None else {"rounds": rounds}
    options |= {"proof_only": True} if job.facts else {}
    found: Found = pkgutil.resolve_name(job.search)(problem, seconds, known, **options)
    return found


def _offered(found: Found) -> tuple[Verdict, Evidence]:
    match found.evidence:
        case Certificate() as certificate:
            return "proved", certificate
        case Contradiction(proof):
            return "vacuous", proof
        case UndefinedAt(point):
            return "undefined", point
        case Denial() as denial:
            return "refuted", denial
        case FalseAt(point):
            return "refuted", point
    return "unknown", None


def _applied(certificate: Certificate, theorems: Sequence[_Applicable]) -> tuple[str, ...]:
    """The theorems whose proofs the certificate holds, without those that they hold in turn."""
    names = {proof: other.theorem.name for other in theorems for proof in other.handed_out}
    stack, seen = [*certificate.defined, certificate.true], set()
    while names and stack:
        if isinstance(proof := stack.pop(), Proof) and proof not in seen:
            seen.add(proof)
            stack += () if proof in names else proof.premises
    return tuple(dict.fromkeys(name for proof, name in names.items() if proof in seen))


def setup(search: str) -> Iterator[None]:
    """Load the search ahead of the first step, whose time should be its own."""
    pkgutil.resolve_name(search)
    # The search makes many small objects and few cycles, and this process is its own.
    gc.freeze()
    gc.set_threshold(50_000)
    yield from ()


def search(job: Job, seconds: float, rounds: int | None) -> Iterator[Offer]:
    theorems, started = _applicable(job), time.perf_counter()
    found = _find(job, job.problem, seconds, rounds)
    verdict, evidence = _offered(found)
    applied = _applied(evidence, theorems) if isinstance(evidence, Certificate) else ()
    why = found.open_condition, found.open_goal, found.stopped
    yield Offer(verdict, evidence, found.instance, applied, *why, time.perf_counter() - started)


def explain(job: Job, question: Question, seconds: float) -> Iterator[dict[str, Any] | Suggestion]:
    """Fields of a `Decision`, and suggestions. The cheapest come first, so a stall loses least."""
    problem, point, end = job.problem, question.point, time.monotonic() + seconds

    def attempt(other: Problem) -> Evidence:
        left = end - time.monotonic()
        return _offered(_find(job, other, left, SHORT))[1] if left > 0 else None

    model = None if point is None else Model(problem, point)
    if model and question.verdict != "proved":
        exact = tuple(probabilities(question.statement, model))
        yield {"model": in_words(model), "probabilities": exact}
    yield {"values": sides(question.statement, None if question.verdict == "proved" else model)}
    unrestricted = replace(problem, usable=tuple(range(len(problem.assumptions))))
    if (empty := question.emptiness) and _may_hold(empty, model):
        found = attempt(replace(unrestricted, claim=empty))
        if isinstance(found, Certificate):
            yield Suggestion("emptiness", empty, found)
    causes: tuple[str, ...] = ()
    if question.verdict in ("refuted", "unknown") and not is_plain_step(problem):
        yield {"causes": (causes := find_mistakes(problem, question.earlier))}
    if question.verdict == "refuted" and point is not None and not causes:
        found = None if is_instance(problem.assumptions, point) else attempt(unrestricted)
        names = question.abbreviations.value
        if isinstance(found, Certificate):
            yield Suggestion("uncited", problem.claim, found)
        elif question.repairs and (mended := repair(problem, point, names, attempt)):
            yield Suggestion("repair", *mended)


def _may_hold(statement: Term, model: Model | None) -> bool:
    with suppress(ExactError):
        return model is None or model.holds(statement)
    return True
