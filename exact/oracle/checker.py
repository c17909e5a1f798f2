"""One check from start to end: ask, judge, search, diagnose, shrink."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from exact.base.errors import ExactError, InputError
from exact.oracle import snippet
from exact.oracle.baseline import Baseline
from exact.oracle.check_report import Report, Verdict, options
from exact.oracle.diagnosis import Diagnosis, diagnose, nearly
from exact.oracle.findings import FAULTS, Finding, Kind
from exact.oracle.ranges import ANY
from exact.oracle.subject import Subject
from exact.oracle.targets import Case, Failure, Recorded, Target

_RANGE = "NAME=LOW..HIGH (in Python, ranges={NAME: (LOW, HIGH)})"
_CLEAR = 1e-6
_QUICK_COUNT = 10**4
"""Cases with an n up to this go first: slow code may use up its patience on the others."""


@dataclass(frozen=True)
class Policy:
    """What makes a check fail."""

    allow_conservative: bool = False
    extremes: bool = False
    baseline: Baseline | None = None


def run(subject: Subject, target: Target, policy: Policy) -> Report:
    # A baseline knows the fixed cases only, so what a search adds would always look new.
    searching = not isinstance(target, Recorded) and policy.baseline is None
    if isinstance(target, Recorded):
        findings = _recorded(subject, target)
    else:
        findings = _asked(subject, target, searching, policy.extremes)
    theirs = {ours: name for name, ours in target.keywords.items()} if target.declares_names else {}
    subject, findings, cause, notes = _explained(subject, findings, theirs, policy)
    counted = _counted(findings, policy)
    verdict = _verdict(counted, cause)
    faults = [f for f in counted if f.faulty]
    if policy.baseline:
        faults = [f for f in faults if not policy.baseline.accepts(f, subject.settings.tolerance)]
    smallest = _smallest(subject, faults, target if searching else None)
    tested, shown = subject, next(iter(smallest.values()), findings[0])
    if cause and verdict == "other convention":
        tested = subject.under(cause.convention)
        shown = _judged(tested, [shown, *findings[:100]])[0]
    return Report(
        quantity=subject.name,
        target=target.label,
        settings=subject.settings,
        safe_side=subject.safe_side,
        verdict=verdict,
        cause=cause,
        findings=tuple(counted if policy.extremes else findings),
        faults=tuple(faults),
        smallest=smallest,
        passed=all(f.kind == "conservative" and policy.allow_conservative for f in faults)
        and not any(f.kind == "skipped" for f in counted),
        baselined=policy.baseline is not None,
        notes=tuple(notes),
        test=snippet.test(tested, target, shown),
    )


def _explained(
    subject: Subject, findings: list[Finding], theirs: Mapping[str, str], policy: Policy
) -> tuple[Subject, list[Finding], Diagnosis | None, list[str]]:
    """The subject that the target is best judged as, the findings then, their cause, and notes."""
    for reading, note in subject.other_readings() if _wrong(findings) else ():
        if not _wrong(again := _judged(reading, findings)):
            return reading, again, diagnose(reading, _counted(again, policy), theirs), [note]
    counted = _counted(findings, policy)
    cause = diagnose(subject, counted, theirs)
    usual = cause or nearly(subject, counted, theirs)
    if not (usual and usual.convention):
        notes = [f"All but a few outputs fit this: {usual.text}."] if usual and not cause else []
        return subject, findings, cause, notes
    other = subject.under(usual.convention)
    again = _judged(other, findings)
    if not _wrong(_counted(again, policy)):
        cause = Diagnosis(usual.fault, usual.text, usual.convention)
        if any(isinstance(f.got, Failure) for f in counted):
            return other, again, cause, []
        return subject, findings, cause, []
    if cause := diagnose(other, _counted(again, policy), theirs):
        cause = Diagnosis(f"{usual.fault}+{cause.fault}", f"{usual.text}; and {cause.text}")
    note = f"All but a few outputs are right with {options(usual.convention)}: {usual.text}."
    if _gravest(counted) == _gravest(_counted(again, policy)) == "unsafe":
        return other, again, cause, [note]
    return subject, findings, cause, [note]


def _smallest(
    subject: Subject, faults: Sequence[Finding], target: Target | None
) -> dict[Kind, Finding]:
    """Of each kind. An error that barely passes the tolerance would convince nobody."""
    smallest: dict[Kind, Finding] = {}
    for kind in FAULTS:
        if not (alike := [f for f in faults if f.kind == kind]):
            continue
        clear = min(_CLEAR, max(abs(f.error or 0) for f in alike) / 4)
        alike = [f for f in alike if abs(f.error or 0) >= clear]
        first = min(alike, key=lambda f: subject.complexity(f.inputs))
        if target and not smallest and getattr(first.got, "kind", "") not in ("hang", "crash"):
            from exact.oracle.search import shrunk

            target.hurry()
            first = shrunk(subject, target, first, clear)
        smallest[kind] = first
    return smallest


def _counted(findings: Sequence[Finding], policy: Policy) -> list[Finding]:
    return [f._replace(ordinary=True) for f in findings if f.ordinary or policy.extremes]


def _wrong(findings: Sequence[Finding]) -> bool:
    return any(f.ordinary and f.kind in ("unsafe", "conservative") for f in findings)


def _gravest(findings: Sequence[Finding]) -> Kind:
    kinds = {"error" if f.kind == "skipped" else f.kind for f in findings}
    return next((kind for kind in FAULTS if kind in kinds), "pass")


def _verdict(findings: Sequence[Finding], cause: Diagnosis | None) -> Verdict:
    if cause and cause.convention and not any(isinstance(f.got, Failure) for f in findings):
        return "other convention"
    return _gravest(findings)  # type: ignore[return-value]


def _judged(subject: Subject, findings: Sequence[Finding]) -> list[Finding]:
    return [subject.judge(f.tier, f.inputs, f.got) for f in findings if subject.admits(f.inputs)]


def _asked(subject: Subject, target: Target, searching: bool, patient: bool) -> list[Finding]:
    cases = admissible(subject)
    if searching:
        from exact.oracle.search import proposals

        known = {repr(case) for _, case in cases}
        cases += [("search", case) for case in proposals(subject) if repr(case) not in known]
    ordinary = [(tier, case) for tier, case in cases if tier != "extremes"]
    ordinary.sort(key=lambda pair: pair[1].get("n", 0) > _QUICK_COUNT)
    outcomes = target.ask([case for _, case in ordinary])
    if not patient:
        target.hurry()
    extreme = [(tier, case) for tier, case in cases if tier == "extremes"]
    outcomes += target.ask([case for _, case in extreme])
    return [
        subject.judge(*pair, got) for pair, got in zip(ordinary + extreme, outcomes, strict=True)
    ]


def admissible(subject: Subject) -> list[tuple[str, Case]]:
    """The fixed cases. Refuses ranges that leave none."""
    cases = subject.cases()
    if all(tier == "extremes" for tier, _ in cases):
        reason = ""
        try:
            subject.expected({name: scale.usual[0] for name, scale in subject.scales.items()})
        except ExactError as error:
            reason = f" ({error})" if subject.name != "select" else ""
        raise InputError(f"no case is in the domain{reason}; give ranges as {_RANGE}")
    return cases


def _recorded(subject: Subject, record: Recorded) -> list[Finding]:
    """A range selects rows. A formula's own names have no ordinary region to leave."""
    narrowed = [name for name in subject.settings.ranges if name in subject.scales]
    bounded = [name for name, scale in subject.scales.items() if scale is not ANY]
    findings = []
    for row, (given, got) in enumerate(zip(record.cases, record.outcomes, strict=True), 1):
        try:
            case = {name: subject.typed(name, given[name]) for name in subject.scales}
            subject.expected(case)
        except InputError as error:
            raise InputError(f"{record.label}: record {row}: {error}") from None
        if subject.in_range(case, narrowed):
            tier = "recorded" if subject.in_range(case, bounded) else "extremes"
            findings.append(subject.judge(tier, case, got))
    if not any(f.ordinary for f in findings):
        raise InputError(f"{record.label} has no ordinary case; widen a range with {_RANGE}")
    return findings
