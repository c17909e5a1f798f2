"""The verdicts, the kernel check behind each, and how they add up. Trusted."""

from collections.abc import Iterable
from typing import Literal, cast

from exact.base.errors import ExactError
from exact.kernel.certificate import Certificate, Denial, Problem, Proof
from exact.kernel.point_verdicts import check_meets, check_refuted, check_undefined
from exact.kernel.verdicts import check_proved, check_vacuous
from exact.kernel.witness import Point
from exact.terms.domain import Condition
from exact.terms.term import TRUE, Term

Verdict = Literal["vacuous", "undefined", "refuted", "unknown", "given", "proved"]
Evidence = Certificate | Proof | Point | Denial | None

VERDICTS: tuple[Verdict, ...] = ("vacuous", "undefined", "refuted", "unknown", "given", "proved")
"""A block has the first of these that any of its steps has."""

PASSED, FAILED, UNDECIDED = 0, 1, 3


def confirm(
    problem: Problem, verdict: Verdict, evidence: Evidence
) -> tuple[tuple[int, ...], Condition | None]:
    """Raise `RuleError` unless the kernel accepts the evidence for this verdict.

    Returns the assumptions that a proof rests on, and the condition that an undefined step breaks.
    """
    used: Iterable[int] = ()
    if verdict == "proved":
        used = check_proved(problem, cast(Certificate, evidence))
    elif verdict == "vacuous":
        used = check_vacuous(problem.assumptions, cast(Proof, evidence))
    elif verdict == "refuted":
        check_refuted(problem, cast(Point | Denial, evidence))
    elif verdict == "undefined":
        return (), check_undefined(problem, cast(Point, evidence))
    return tuple(sorted(used)), None


def confirm_instance(assumptions: tuple[Term, ...], point: Point) -> None:
    """Raise `RuleError` unless the point shows that the assumptions can be met."""
    everything = tuple(range(len(assumptions)))
    check_meets(Problem(assumptions, everything, TRUE), everything, point)


def is_instance(assumptions: tuple[Term, ...], point: Point | None) -> bool:
    """Whether the kernel finds that the point, or for None the empty one, meets the assumptions."""
    try:
        confirm_instance(assumptions, {} if point is None else point)
    except ExactError:
        return False
    return True


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=VERDICTS.index)


def status(verdict: Verdict, counterexample: bool, *, founded: bool = True) -> int:
    """The exit status of one block.

    It is `founded` if it takes nothing on trust and, being proved, its assumptions can be met.
    """
    if verdict in ("unknown", "given"):
        return UNDECIDED
    if verdict != ("refuted" if counterexample else "proved"):
        return FAILED
    return PASSED if founded else UNDECIDED


def worst(statuses: Iterable[int]) -> int:
    return min(statuses, key=(FAILED, UNDECIDED, PASSED).index)
