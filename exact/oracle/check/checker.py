"""One check from start to end: ask, judge, diagnose, shrink and report."""

from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import Any, Literal

from exact.base.arguments import by_name, real, switch, words
from exact.base.errors import InputError
from exact.base.files import Location
from exact.base.text import quoted
from exact.bounds.quantity import Quantity
from exact.oracle.cases.findings import FAULTS, Finding, Kind, Tolerance
from exact.oracle.cases.lookup import Specification
from exact.oracle.cases.subject import RANGE, Settings, Subject
from exact.oracle.check import snippet
from exact.oracle.check.baseline import Baseline
from exact.oracle.check.check_report import Report
from exact.oracle.check.conventions import explain
from exact.oracle.check.judgement import Answers, Judgement
from exact.oracle.targets import Recorded, Target, as_target

_CLEAR = 1e-6
_QUICK_COUNT = 10**4
"""Cases with an n up to this go first: slow code may use up its patience on the others."""


def check(
    quantity: Quantity | str,
    target: Target | Callable[..., Any] | str,
    *,
    ranges: Mapping[str, Any] | None = None,
    convention: Mapping[str, Any] | None = None,
    rtol: float | None = None,
    atol: float = 0.0,
    ulps: float | None = None,
    allow_conservative: bool = False,
    extremes: bool = False,
    baseline: Location | None = None,
    domain: str | Sequence[str] = "",
    integers: Sequence[str] = (),
    safe_side: Literal["up", "down"] | None = None,
    **calling: Any,
) -> Report:
    """Test an implementation of a quantity, a formula, "binomial_interval" or "select".

    `target` is a function, "MODULE:NAME", or a `Command` or `Recorded` of `exact.oracle.targets`.
    `ranges` gives a parameter one value or a pair. `convention` says what the target means by a
    parameter, as in {"alpha": "alpha/2"}. `rtol` is 1e-9 unless `ulps` is given. `extremes` makes
    faults beyond the ordinary region count. `domain`, `integers` and `safe_side` describe a
    formula. Other keywords say how to call a function: names, fixed, pick, arrays, vectorised,
    timeout, interpreter and call.

    >>> from math import log, sqrt
    >>> report = check("penalty", lambda n, alpha, size: sqrt(log(2 / alpha) / (2 * n)))
    >>> report.verdict, report.diagnosis, report.counterexample.inputs
    ('unsafe', 'size is left out', {'n': 1, 'alpha': 0.05, 'size': 2})
    """
    if not isinstance(safe_side, str | None) or safe_side not in ("up", "down", None):
        raise InputError(f'safe_side is "up" or "down", not {quoted(safe_side)}')
    tolerance = Tolerance(
        (1e-9 if ulps is None else 0.0) if rtol is None else real("rtol", rtol),
        0.0 if atol is None else real("atol", atol),
        None if ulps is None else real("ulps", ulps),
    )
    meanings = {name: str(x) for name, x in by_name("convention", convention).items()}
    integers = words("integers", integers)
    settings = Settings(by_name("ranges", ranges), meanings, tolerance, integers, safe_side)
    lenient = switch("allow_conservative", allow_conservative)
    extremes = switch("extremes", extremes)
    wanted = Specification(quantity, domain)
    with as_target(target, **calling) as opened:
        opened.shape = wanted.shape
        required = [name for name in wanted.required if name not in settings.ranges]
        optional = [name for name in wanted.parameters if name not in required]
        subjects = wanted.subjects(opened.accept(required, optional, [*settings.ranges]), settings)
        accepted = None if baseline is None else Baseline(baseline, subjects[0].name)
        return _run(subjects, opened, lenient, extremes, accepted)


def _run(
    subjects: list[Subject],
    target: Target,
    lenient: bool,
    extremes: bool,
    baseline: Baseline | None,
) -> Report:
    # A baseline knows the fixed cases only, so what a search adds would always look new.
    searching = not isinstance(target, Recorded) and baseline is None
    notes = []
    if isinstance(target, Recorded):
        answers = _recorded(subjects[0], target)
        if left_out := len(target.cases) - len(answers):
            notes.append(f"The ranges leave out {left_out} of {len(target.cases)} rows.")
    else:
        answers = _asked(subjects[0], target, searching, extremes)
    theirs = {ours: name for name, ours in target.keywords.items()} if target.declares_names else {}
    found = explain(Judgement(subjects, answers, extremes), theirs)
    shown, meant = found.shown, found.meant
    faults, subject = shown.faults, shown.subjects[0]
    if baseline:
        faults = [f for f in faults if not baseline.accepts(f, subject.settings.tolerance)]
    smallest = _smallest(shown, faults, target if searching else None)
    example = next(iter(smallest.values()), shown.findings[0])
    if meant is not shown:
        # The test must hold the code to the convention that the report names.
        same = [f for f in meant.findings if (f.inputs, f.end) == (example.inputs, example.end)]
        example = [*_smallest(meant, meant.faults, None).values(), *same, meant.findings[0]][0]
    # Outputs that were judged by a convention which nobody declared do not pass as they are.
    declared = meant is not shown or not found.convention
    declared |= bool(baseline and baseline.allows(shown.convention))
    only_convention = found.convention and meant.gravest == "pass"
    excused = all(f.kind == "conservative" and lenient and not found.convention for f in faults)
    skipped = any(f.kind == "skipped" and f.ordinary for f in shown.findings)
    return Report(
        quantity=subject.name,
        target=target.label,
        settings=subject.settings,
        safe_side=None if subject.end else subject.safe_side,
        verdict="other convention" if only_convention else shown.gravest,
        cause=found.cause if found.complete else None,
        mostly=None if found.complete else found.cause,
        convention=meant.convention,
        findings=tuple(shown.findings),
        faults=tuple(faults),
        smallest=smallest,
        passed=excused and declared and not skipped,
        baselined=baseline is not None,
        not_varied=_not_varied(subject, answers),
        tried=_tried(subject, shown.findings) if subject.is_formula else {},
        notes=(
            *found.notes,
            *notes,
            *([] if found.cause else _region(shown, smallest)),
            *_advice(shown),
        ),
        test=snippet.test(meant.subject_of(example), target, example),
    )


def _not_varied(subject: Subject, answers: Sequence[Answers]) -> dict[str, Any]:
    first = answers[0].case
    constant = {x: first[x] for x in first if all(a.case[x] == first[x] for a in answers)}
    return constant | subject.not_varied()


def _tried(subject: Subject, findings: Sequence[Finding]) -> dict[str, tuple[Any, Any]]:
    columns = {name: [f.inputs[name] for f in findings if f.ordinary] for name in subject.varied}
    return {name: (min(xs), max(xs)) for name, xs in columns.items() if len({*xs}) > 1}


def _region(judged: Judgement, smallest: Mapping[Kind, Finding]) -> list[str]:
    """Where no cause is known, it helps to know that the faults lie at one end of a range."""
    notes, subject = [], judged.subjects[0]
    for name in subject.varied if len(judged.faults) >= 10 and not subject.lists else ():
        middle = median(f.inputs[name] for f in judged.findings if f.ordinary)
        faulty = [f.inputs[name] for f in (*judged.faults, *smallest.values())]
        if min(faulty) > middle:
            notes.append(f"Every fault that was found has {name} >= {min(faulty)}.")
        elif max(faulty) < middle:
            notes.append(f"Every fault that was found has {name} <= {max(faulty)}.")
    return notes


def _advice(judged: Judgement) -> list[str]:
    subject, notes = judged.subjects[0], []
    if judged.crossed:
        notes.append(f"The lower end is above the upper one in {judged.crossed} cases.")
    if judged.gravest == "unsafe" and not subject.safe_side and not subject.lists:
        notes.append(
            "It has no safe side, so any mismatch is unsafe; "
            "--safe-side (in Python, safe_side=) gives it one."
        )
    if any(f.kind == "skipped" and f.ordinary for f in judged.findings):
        notes.append(
            "Cases were skipped after too many crashes or hangs; "
            "try n=1..10000 (in Python, ranges={'n': (1, 10000)})."
        )
    return notes


def _smallest(
    judged: Judgement, faults: Sequence[Finding], target: Target | None
) -> dict[Kind, Finding]:
    """Of each kind. An error that barely passes the tolerance would convince nobody."""
    smallest: dict[Kind, Finding] = {}
    for kind in FAULTS:
        if not (alike := [f for f in faults if f.kind == kind]):
            continue
        clear = min(_CLEAR, max(abs(f.error or 0) for f in alike) / 4)
        alike = [f for f in alike if abs(f.error or 0) >= clear]
        first = min(alike, key=lambda f: judged.subjects[0].complexity(f.inputs))
        if target and not smallest and getattr(first.got, "kind", "") not in ("hang", "crash"):
            from exact.oracle.check.shrinking import shrunk

            target.hurry()
            first = shrunk(judged.subject_of(first), target, first, clear)
        smallest[kind] = first
    return smallest


def _asked(subject: Subject, target: Target, searching: bool, patient: bool) -> list[Answers]:
    cases = subject.cases()
    if searching:
        from exact.oracle.check.shrinking import proposals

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
        Answers(tier, case, outcomes[at * target.width : (at + 1) * target.width])
        for at, (tier, case) in enumerate(ordinary + extreme)
    ]


def _recorded(subject: Subject, record: Recorded) -> list[Answers]:
    """Every row counts, however far out it lies, unless a range leaves it out."""
    narrowed = [name for name in subject.settings.ranges if name in subject.varied]
    answers, width = [], record.width
    for row, given in enumerate(record.cases):
        try:
            case = {name: subject.typed(name, given[name]) for name in subject.varied}
            if subject.in_range(case, narrowed):
                subject.expected(case)
                outcomes = record.outcomes[row * width : (row + 1) * width]
                answers.append(Answers("recorded", case, outcomes))
        except InputError as error:
            raise InputError(f"{record.label}: record {row + 1}: {error}") from None
    if not answers:
        raise InputError(f"{record.label} has no row within the ranges; widen one with {RANGE}")
    return answers
