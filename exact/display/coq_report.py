"""What Coq made of an audit, as text for a person."""

from collections import Counter
from collections.abc import Iterator

from exact.audit.coq.outcome import STATUS, Outcome, Replay
from exact.audit.grading import PASSED
from exact.audit.results import TheoremResult
from exact.display.audit_report import Paint, describe, summary, unpainted


def with_coq(replay: Replay, paint: Paint = unpainted) -> str:
    """The report of the audit, with Coq's word on each block and on the whole."""
    blocks = ("\n".join([describe(b, paint), *_lines(replay, b, paint)]) for b in replay.audit)
    return "\n\n".join([*blocks, "\n".join([summary(replay.audit), *coq_summary(replay, paint)])])


def _described(outcome: Outcome, paint: Paint) -> str:
    word = outcome.result if outcome.result == "skipped" else paint(outcome.result, outcome.status)
    return word + (outcome.reason and f": {outcome.reason}")


def _lines(replay: Replay, block: TheoremResult, paint: Paint) -> Iterator[str]:
    lines: dict[Outcome, list[str]] = {}
    for found in block.steps:
        lines.setdefault(replay.outcome(found), []).append(str(found.step.line))
    for outcome, numbers in lines.items():
        which = f"line{'s' * (len(set(numbers)) > 1)} {', '.join(dict.fromkeys(numbers))}"
        yield f"  Coq, {which}: {_described(outcome, paint)}"


def coq_summary(replay: Replay, paint: Paint = unpainted) -> Iterator[str]:
    totals = []
    for kind, outcomes in (("table row", replay.rows), ("theorem", replay.theory)):
        faults: dict[Outcome, list[str]] = {}
        for name, outcome in outcomes.items():
            if outcome.status != PASSED:
                faults.setdefault(outcome, []).append(name)
        for outcome, names in faults.items():
            which = f"{kind} {names[0]}" if len(names) == 1 else f"{len(names)} {kind}s"
            yield f"Coq, {which}: {_described(outcome, paint)}"
        proved = len(outcomes) - sum(map(len, faults.values()))
        totals.append(f"{proved} of {len(outcomes)} {kind}s")
    counts = Counter(outcome.result for outcome in replay.steps.values())
    steps = ", ".join(f"{counts[result]} {result}" for result in STATUS if counts[result])
    yield f"Coq, steps: {steps or 'none'}. Proved: {', '.join(totals)}."
