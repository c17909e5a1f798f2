"""One step to one checked verdict. This runs in a child process, beside the untrusted search."""

import gc
import pkgutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import NamedTuple

from exact.audit import explain
from exact.audit.chains import exact_links, from_hypotheses, joined, supposing
from exact.audit.library import inequalities, stored_evidence
from exact.audit.outcomes import in_words, named_values
from exact.audit.repairs import repair
from exact.audit.results import Finding
from exact.audit.verdicts import Evidence, Verdict, confirm
from exact.audit.workers import allow, pack, unpack
from exact.base.text import brief
from exact.kernel.certificate import Certificate, Denial, Problem, Proof
from exact.kernel.models import Model
from exact.kernel.verdicts import check_meets, obligations
from exact.kernel.witness import Point
from exact.search.evidence import (
    Contradiction,
    FalseAt,
    Found,
    Known,
    UndefinedAt,
    is_plain_step,
    whole_block,
)
from exact.terms.domain import conditions, unfold
from exact.terms.term import Term

Search = Callable[[Problem, float, Sequence[Known]], Found]

GRACE = 1.0
"""Seconds past its deadline in which a search must return and the kernel must check it."""

_EXPLAINING = 3.0
"""Seconds in which to evaluate a witness and to find the cause, whatever the timeout."""


class Job(NamedTuple):
    search: str
    """The name of the search function, which only the child imports."""
    timeout: float
    block: bytes
    """The packed assumptions and abbreviations, which the steps of a block share."""
    usable: tuple[int, ...]
    claim: Term
    cited: tuple[bytes, ...]
    """Each proved theorem cited: its name, and for each link its claim and packed certificate."""
    before: str | None
    """Of the named inequalities, only those before this one may be applied."""
    repairs: bool
    earlier: tuple[Term, ...] = ()
    """The last few claims before this one in its block."""


class _Lemma:
    """A theorem as a search sees it: each chain's conclusion and each link, read when used."""

    def __init__(
        self, name: str, chains: Sequence[Sequence[tuple[Term, Callable[[], Evidence]]]]
    ) -> None:
        self.name = name
        self.known: list[Known] = []
        self.given: list[Proof] = []
        for chain in chains:
            claims = [claim for claim, _ in chain]
            links = [
                Known(unfold(claim), cache(partial(self._link, find))) for claim, find in chain
            ]
            if (count := exact_links(claims)) > 1:
                whole = cache(partial(self._chain, links[:count]))
                self.known.append(Known(supposing(claims[:count]).claim, whole))
            self.known += links
            self.known += (
                Known(need, cache(partial(self._link, find, place)))
                for claim, find in chain
                for place, need in enumerate(obligations(claim) if claim.scopes else ())
                if need.op in ("summable", "has_inf")
            )

    def _link(self, find: Callable[[], Evidence], place: int | None = None) -> Proof | None:
        """The proof of a step, or of its condition at `place`."""
        if not isinstance(certificate := find(), Certificate):
            return None
        if place is not None:
            certificate = Certificate(certificate.defined[:place], certificate.defined[place])
        self.given.append(from_hypotheses(certificate))
        return self.given[-1]

    def _chain(self, links: Sequence[Known]) -> Proof | None:
        proofs = [proof for link in links if (proof := link.proof())]
        return joined(proofs) if len(proofs) == len(links) else None


def _known(cited: Sequence[_Lemma], named: Sequence[_Lemma]) -> list[Known]:
    lemmas = dict.fromkeys([*cited, *named])
    return [known._replace(cited=lemma in cited) for lemma in lemmas for known in lemma.known]


@lru_cache(maxsize=64)
def _cited(packed: bytes) -> _Lemma:
    name, chains = unpack(packed)
    return _Lemma(name, [[(claim, partial(unpack, c)) for claim, c in chain] for chain in chains])


@cache
def _named() -> dict[str, _Lemma]:
    return {
        theorem.name: _Lemma(
            theorem.name,
            [
                [(s.problem.claim, partial(stored_evidence, s.problem)) for s in c]
                for c in theorem.chains
            ],
        )
        for theorem in inequalities()
    }


_block = lru_cache(maxsize=4)(unpack)


def _attempt(
    search: str,
    known: Sequence[Known],
    problem: Problem,
    seconds: float,
    stored: Certificate | None = None,
) -> tuple[Finding, Evidence]:
    """Search, and let the kernel say what was found. Whatever goes wrong gives `unknown`."""
    try:
        find: Search = pkgutil.resolve_name(search)
        if stored:
            found = find(whole_block(problem), seconds, known)._replace(evidence=stored)
        else:
            found = find(problem, seconds, known)
        verdict, evidence = _offered(found)
    except Exception as error:
        return Finding(notes=(f"the search failed: {brief(repr(error), 200)}",)), None
    try:
        rests_on, failure = confirm(problem, verdict, evidence)
    except Exception as error:
        note = f"the kernel rejected the evidence for '{verdict}': {brief(error, 200)}"
        return Finding(notes=(note,)), None
    failure = failure and failure._replace(subterm=explain.with_names(failure.subterm))
    satisfiable = verdict == "proved" and _meets_all(problem, found.instance)
    finding = Finding(verdict=verdict, rests_on=rests_on, failure=failure, satisfiable=satisfiable)
    if verdict == "unknown" and found.open_condition:
        written = {unfold(c.statement): c.statement for c in conditions(problem.claim)}
        finding = replace(finding, open_condition=written.get(found.open_condition))
    return replace(finding, denied=isinstance(evidence, Denial)), evidence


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


def _meets_all(problem: Problem, point: Point | None) -> bool:
    with suppress(Exception):
        block = whole_block(problem)
        check_meets(block, block.usable, {} if point is None else point)
        return True
    return False


def _applied(certificate: Certificate, lemmas: Sequence[_Lemma]) -> tuple[str, ...]:
    """The theorems whose proofs the certificate holds, without those that they hold in turn."""
    names = {proof: lemma.name for lemma in lemmas for proof in lemma.given}
    stack, seen = [*certificate.defined, certificate.true], set()
    while names and stack:
        if (proof := stack.pop()) not in seen:
            seen.add(proof)
            stack += () if proof in names else proof.premises
    return tuple(dict.fromkeys(name for proof, name in names.items() if proof in seen))


def setup(search: str) -> Iterator[None]:
    """Load the search ahead of the first step, whose time should be its own."""
    pkgutil.resolve_name(search)
    _named()
    # The search makes many small objects and few cycles, and this process is its own.
    gc.freeze()
    gc.set_threshold(50_000)
    yield from ()


def judge(job: Job) -> Iterator[Finding]:
    """The verdict, and then the same with more explained, so that a stall cannot lose it."""
    allow(job.timeout + GRACE)
    started = time.perf_counter()
    assumptions, abbreviations = _block(job.block)
    problem = Problem(assumptions, job.usable, job.claim)
    named = _named()
    count = [*named].index(job.before) if job.before in named else len(named)
    cited, earlier = [*map(_cited, job.cited)], [*named.values()][:count]
    attempt = partial(_attempt, job.search, _known(cited, earlier))
    stored = stored_evidence(problem) if job.before else None
    finding, evidence = attempt(problem, job.timeout, stored)
    point = evidence if isinstance(evidence, Mapping) else None
    finding = replace(
        finding,
        seconds=time.perf_counter() - started,
        packed_evidence=None if evidence is None else pack(evidence),
        witness=None if point is None else named_values(point),
        theorems=_applied(evidence, cited + earlier) if isinstance(evidence, Certificate) else (),
    )
    yield finding
    budget = explain.budget(job.timeout)
    allow(2 * budget + _EXPLAINING + GRACE)
    statement = finding.failure.statement if finding.failure else problem.claim
    model = None if point is None else Model(problem, point)
    if model:
        exact = tuple(explain.probabilities(statement, model))
        finding = replace(finding, model=in_words(model), probabilities=exact)
    if finding.verdict != "vacuous" and (values := explain.sides(statement, model)):
        finding = replace(finding, values=values)
    if finding.values or finding.model:
        yield finding
    if finding.verdict in ("refuted", "unknown") and not is_plain_step(problem):
        # Like the search, this is loaded only in the child.
        from exact.search.counterexamples.mistakes import find_mistakes

        yield (finding := replace(finding, causes=find_mistakes(problem, job.earlier)))
    if finding.verdict == "refuted" and point is not None and not finding.causes:
        if not _meets_all(problem, point) and (places := explain.uncited(problem, attempt, budget)):
            yield replace(finding, uncited=places)
        elif job.repairs:
            yield replace(finding, repair=repair(problem, point, abbreviations, attempt, budget))
