"""Results as text for a person."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from textwrap import indent

from exact.audit.causes import CAUSES
from exact.audit.results import Audit, StepResult, TheoremResult, written
from exact.audit.verdicts import FAILED, PASSED, UNDECIDED, VERDICTS
from exact.base.text import brief
from exact.syntax.blocks import Assumption
from exact.terms.term import unknowns

Paint = Callable[[str, int], str]
"""Marks a verdict, given the exit status that it stands for."""

CLASH = "no point meets these assumptions"


def describe(result: TheoremResult, paint: Paint = lambda text, status: text) -> str:
    theorem, verdict = result.theorem, verdict_of(result)
    lines: list[str] = []
    if result.verdict == "vacuous":
        clashing = result.assumptions(result.steps[0].rests_on)
        lines.append(f"{theorem.source.name}:{theorem.line}: {CLASH}:")
        lines += (f"  line {assumption.line}: {_stated(assumption)}" for assumption in clashing)
    else:
        for step in result.steps:
            lines.append(_heading(result, step))
            lines += (f"  {detail}" for detail in _details(result, step))
    body = indent("\n".join([*lines, *remarks(result)]), "  ")
    return f"{theorem.kind} {theorem.name}: {paint(verdict, result.status)}\n{body}"


def verdict_of(result: TheoremResult) -> str:
    if result.theorem.counterexample and result.status != UNDECIDED:
        return result.verdict + (", as intended" if result else ", but it was meant to be refuted")
    return result.verdict


def remarks(result: TheoremResult) -> Iterator[str]:
    yield from (f"conclusion: {conclusion}" for conclusion in result.conclusions)
    if result.unused:
        yield f"not needed: {', '.join(map(_stated, result.unused))}"
    yield from (f"note: {note}" for note in result.notes)


def explained(block: TheoremResult, result: StepResult) -> list[str]:
    """All that is said of a step beyond its verdict, for a report with headings of its own."""
    return [*_needs(block, result), *_details(block, result)]


def _needs(block: TheoremResult, result: StepResult) -> Iterator[str]:
    if result.failure:
        yield " needs ".join(brief(block.theorem.spelled(term), 200) for term in result.failure)


def _stated(assumption: Assumption) -> str:
    return f"{assumption.label}: {assumption.text}" if assumption.label else assumption.text


def _named(assumptions: Iterable[Assumption]) -> list[str]:
    return list(dict.fromkeys(assumption.label or assumption.text for assumption in assumptions))


def _heading(block: TheoremResult, result: StepResult) -> str:
    step, theorem = result.step, block.theorem
    if result.verdict in ("proved", "given"):
        return f"line {step.line}: {result.verdict}: {step.text}"
    if not result.failure:
        return theorem.source.point_at(*step.span, f"{result.verdict}: {brief(step.text, 200)}")
    span = step.spans.get(result.failure.subterm, step.span)
    return theorem.source.point_at(*span, f"undefined: {next(_needs(block, result))}")


def _details(block: TheoremResult, result: StepResult) -> Iterator[str]:
    claim = result.step.problem.claim
    yield from (f"cause: {CAUSES[name]}" for name in result.causes)
    if result.denied:
        yield "its opposite is proved, and a point meets the assumptions"
    if result.model:
        yield from result.model
    elif result.witness:
        yield "at " + ", ".join(f"{name} = {brief(x)}" for name, x in result.witness.items())
    for probability, exact in result.probabilities:
        if len(exact) <= 40:
            yield f"{brief(block.theorem.spelled(probability), 120)} is exactly {exact}"
    if result.values:
        left, right = result.values
        if result.failure:
            yield f"the condition reads {left} {result.failure.statement.op} {right}"
        elif claim.op == "~" or (
            claim.op == "=" and claim.args[1].op == "num" and not result.witness
        ):
            yield f"printed {result.step.right}, certified {left}"
        else:
            yield f"the left side is {left} and the right side is {right}"
    if result.failure:
        subterm, condition = result.failure
        if subterm.op == "^" and condition.op == ">=":
            yield f"the exponent {block.theorem.spelled(subterm.args[1])} is not of type int"
        if unknowns(condition) and condition.op != "or":
            yield f"if that is meant, add: assume {block.theorem.spelled(condition)}"
    if used := [*_named(written(block.assumptions(result.rests_on))), *result.theorems]:
        yield f"uses: {', '.join(used)}"
    if missing := _named(block.assumptions(result.uncited)):
        yield f"it is proved once it also cites: {', '.join(missing)}"
    if result.repair:
        yield f"this is proved instead: {result.repair}"
    yield from (f"note: {note}" for note in result.notes)
    if result.verdict == "unknown" and result.causes:
        yield "no small model was found in which the claim itself is false"
    elif result.open_condition:
        yield _open(block.theorem.spelled(result.open_condition), result.open_condition.op)
    elif result.verdict == "unknown" and not result.notes:
        yield "neither a proof nor a counterexample was found: try smaller steps or more time"


def _open(condition: str, op: str) -> str:
    what = {"summable": "a sum converges", "has_inf": "an infimum exists"}.get(op, "it is defined")
    remedy = "assume it, or prove it in an earlier theorem and cite that"
    return f"it was not proved that {what}, which needs {condition}: {remedy}"


def summary(audit: Audit) -> str:
    blocks = Counter(theorem.status for theorem in audit)
    steps = Counter(step.verdict for theorem in audit for step in theorem.steps)
    outcomes = {PASSED: "passed", FAILED: "failed", UNDECIDED: "undecided"}
    passed = ", ".join(f"{blocks[key]} {word}" for key, word in outcomes.items() if blocks[key])
    verdicts = ", ".join(f"{steps[word]} {word}" for word in reversed(VERDICTS) if steps[word])
    return f"Blocks: {passed}. Steps: {verdicts}."
