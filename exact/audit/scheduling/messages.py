"""What the auditor asks of the search in a child process, and what it is offered."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from exact.audit.grading import Evidence, Verdict
from exact.audit.scheduling.channel import Shared
from exact.kernel.certificate import Certificate, Problem
from exact.kernel.witness import Point
from exact.terms.term import Term

SHORT = 2
"""The rounds of a search on the side. They are counted, so its result always repeats."""


class ProvedStep(NamedTuple):
    claim: Term
    certificate: Certificate | int
    """Or the number of the step in its block, if the certificate is stored with the library."""


class ProvedTheorem(NamedTuple):
    """A theorem that the search may apply."""

    name: str
    assumptions: tuple[Term, ...]
    chains: list[list[ProvedStep]]
    file: str | None = None
    """The file of the library with which its certificates are stored."""


class Job(NamedTuple):
    """A step, and all that a search for it may use."""

    search: str
    """The name of the search function, which only the child imports."""
    assumptions: Shared[tuple[Term, ...]]
    usable: tuple[int, ...]
    claim: Term
    cited: tuple[Shared[ProvedTheorem], ...]
    library: Shared[list[ProvedTheorem]]
    visible: int
    """How many theorems of the library it may apply. One of them sees only those before it."""
    facts: tuple[Term, ...] = ()
    """The claims of earlier steps, as further assumptions."""

    @property
    def problem(self) -> Problem:
        count = len(self.assumptions.value)
        usable = self.usable + tuple(range(count, count + len(self.facts)))
        return Problem(self.assumptions.value + self.facts, usable, self.claim)


class Offer(NamedTuple):
    """What a search says that it found. Nothing follows from it unchecked."""

    verdict: Verdict = "unknown"
    evidence: Evidence = None
    instance: Point | None = None
    theorems: tuple[str, ...] = ()
    open_condition: Term | None = None
    open_goal: Term | None = None
    stopped: Literal["time", "methods"] | None = None
    seconds: float = 0.0


class Question(NamedTuple):
    """A checked verdict that is to be explained."""

    verdict: Verdict
    point: Point | None
    statement: Term
    """The claim, or the condition that an undefined step breaks."""
    earlier: tuple[Term, ...]
    """The last few claims before this one in its block."""
    abbreviations: Shared[Mapping[str, Term]]
    repairs: bool
    emptiness: Term | None
    """For a bound on a probability, the statement that it says nothing, such as `bound >= 1`."""


class Suggestion(NamedTuple):
    """Another step that is said to be proved, written with the abbreviations of its block."""

    kind: Literal["repair", "uncited", "emptiness"]
    claim: Term
    certificate: Certificate
