"""The results of an audit as text for a person."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from textwrap import indent

from exact.audit.explain.causes import CAUSES
from exact.audit.grading import FAILED, PASSED, UNDECIDED, VERDICTS
from exact.audit.results import Audit, StepResult, TheoremResult, written
from exact.audit.theorems import Theorem
from exact.base.text import brief
from exact.syntax.blocks import Assumption, Origin
from exact.terms.term import unknowns

Paint = Callable[[str, int], str]
"""Marks a verdict, given the exit status that it stands for."""

_EXISTS = {
    "summable": "a sum converges",
    "has_inf": "an infimum exists",
    "integrable": "an expectation exists",
}
CLASH = "no point meets these assumptions"
NOT_READ = "not read in full"


def unpainted(text: str, status: int) -> str:
    return text


def report(result: Audit | TheoremResult, paint: Paint = unpainted) -> str:
    if isinstance(result, TheoremResult):
        return describe(result, paint)
    return "\n\n".join([*(describe(block, paint) for block in result), summary(result)])


def describe(result: TheoremResult, paint: Paint = unpainted) -> str:
    theorem, verdict = result.theorem, verdict_of(result)
    lines: list[str] = []
    if result.verdict == "vacuous":
        clashing = result.assumptions(result.steps[0].rests_on)
        lines.append(f"{theorem.source.name}:{theorem.line}: {CLASH}:")
        lines += (f"  line {assumption.line}: {_stated(assumption)}" for assumption in clashing)
    elif not theorem.is_placeholder:
        for step in result.steps:
            lines.append(_heading(result, step))
            lines += (f"  {detail}" for detail in _details(result, step))
    body = indent("\n".join([*lines, *remarks(result)]), "  ")
    return f"{heading(theorem)}: {paint(verdict, result.status)}\n{body}"


def heading(theorem: Theorem) -> str:
    paper = ", ".join(filter(None, (theorem.title, theorem.origin and theorem.origin.name)))
    return f"{theorem.kind} {theorem.name}" + f" ({paper})" * bool(paper)


def verdict_of(result: TheoremResult) -> str:
    if result.theorem.is_placeholder:
        return NOT_READ
    if result.verdict == "given":
        return follows_from(len(result.given))
    if result.theorem.counterexample and result.status != UNDECIDED:
        return result.verdict + (", as intended" if result else ", but it was meant to be refuted")
    if result.verdict in ("proved", "refuted") and result.status == UNDECIDED:
        return f"{result.verdict}, but undecided"
    return result.verdict


def follows_from(given: int) -> str:
    return f"follows from {given} given step{'s' * (given != 1)}"


def remarks(result: TheoremResult) -> Iterator[str]:
    drafted = result.theorem.origin  # its chains and hypotheses were put together by a guess
    yield from (f"conclusion: {conclusion}" for conclusion in result.conclusions if not drafted)
    for given, users in result.given:
        where = f"{given.theorem}, " * bool(given.theorem) + place(given.line, given.origin)
        resting = ", ".join(dict.fromkeys(place(x.step.line, x.step.origin) for x in users))
        used = f"what rests on it: {resting}" if users else "no proved step here rests on it"
        yield f"taken on trust: {given.label or given.text} ({where}); {used}"
    if result.unused and not drafted:
        yield f"not needed: {', '.join(map(_stated, result.unused))}"
    yield from (f"note: {note}" for note in result.notes)


def place(line: int, origin: Origin | None) -> str:
    return origin.name if origin else f"line {line}"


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
    paper = f" ({step.origin.name})" if step.origin else ""
    if result.verdict in ("proved", "given"):
        return f"line {step.line}{paper}: {result.verdict}: {step.text}"
    span, what = step.span, brief(step.text, 200)
    if result.failure:
        span, what = step.spans.get(result.failure.subterm, span), next(_needs(block, result))
    return (step.source or theorem.source).point_at(*span, f"{result.verdict}{paper}: {what}")


def _details(block: TheoremResult, result: StepResult) -> Iterator[str]:
    claim = result.step.problem.claim
    yield from (f"cause: {CAUSES[name]}" for name in result.causes)
    if result.doubts:
        yield "it fails as it is stated here, which may not be all that is meant"
        yield from result.doubts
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
    steps = dict.fromkeys(step.label or f"line {step.line}" for step in result.built_on)
    if used := [*steps, *_named(written(block.assumptions(result.rests_on))), *result.theorems]:
        yield f"uses: {', '.join(used)}"
    if result.says_nothing:
        reason = brief(block.theorem.spelled(result.says_nothing), 200)
        yield f"this bound holds of every event, since {reason}"
    if missing := _named(block.assumptions(result.uncited)):
        yield f"it is proved once it also cites: {', '.join(missing)}"
    if result.repair:
        yield f"this is proved instead: {result.repair}"
    yield from (f"note: {note}" for note in result.notes)
    if result.verdict == "unknown" and result.causes:
        yield "no small model was found in which the claim itself is false"
    elif result.verdict == "unknown" and not result.doubts:
        yield from _why_unknown(block.theorem, result)


def _why_unknown(theorem: Theorem, result: StepResult) -> Iterator[str]:
    if condition := result.open_condition:
        what = _EXISTS.get(condition.op, "it is defined")
        remedy = "assume it, or show it in an earlier step"
        yield f"it was not proved that {what}, which needs {theorem.spelled(condition)}: {remedy}"
    elif result.open_goal:
        yield f"this part stayed open: {brief(theorem.spelled(result.open_goal), 300)}"
    if result.stopped == "time":
        yield "the time ran out before a proof or a counterexample: try a longer --timeout"
    elif result.stopped == "methods":
        yield "every method was tried, so more time will not help: try smaller steps"
    elif not (result.notes or condition):
        yield "neither a proof nor a counterexample was found"


def summary(audit: Audit) -> str:
    """The totals, and then a line for each result of a paper that has a title."""
    standings = (f"{title} {standing(blocks, audit)}" for title, blocks in titled(audit).items())
    return "\n".join([summary_of_counts(audit), *standings])


def titled(blocks: Iterable[TheoremResult]) -> dict[str, list[TheoremResult]]:
    found: dict[str, list[TheoremResult]] = {}
    for block in blocks:
        if block.theorem.title:
            found.setdefault(block.theorem.title, []).append(block)
    return found


def summary_of_counts(audit: Audit) -> str:
    blocks = Counter(theorem.status for theorem in audit)
    steps = Counter(step.verdict for theorem in audit for step in theorem.steps)
    outcomes = {PASSED: "passed", FAILED: "failed", UNDECIDED: "undecided"}
    passed = ", ".join(f"{blocks[key]} {word}" for key, word in outcomes.items() if blocks[key])
    verdicts = ", ".join(f"{steps[word]} {word}" for word in reversed(VERDICTS) if steps[word])
    return f"Blocks: {passed}. Steps: {verdicts}."


def standing(blocks: Sequence[TheoremResult], audit: Audit) -> str:
    """Such as "follows from 2 given steps; 12 proved", of the blocks that have one title."""
    steps = [found for block in blocks for found in block.steps]
    given = dict.fromkeys(
        (place(a.line, a.origin), "" if a.origin else a.text)
        for block in blocks
        for a, users in block.given
        if users or all(x.verdict == "given" for x in block.steps) or not a.origin
    )
    counts = []
    for verdict in reversed(VERDICTS):
        places = [place(x.step.line, x.step.origin) for x in steps if x.verdict == verdict]
        if places and verdict != "given":
            at = f" at {_some(places)}"
            counts.append(f"{len(places)} {verdict}{at * (verdict != 'proved')}")
    in_part = any(block.theorem.is_placeholder for block in blocks)
    if not counts and not in_part:
        return "is taken on trust"
    if any(block.verdict == "vacuous" for block in blocks):
        stands = "has hypotheses that contradict each other as they are stated here"
    elif any(block.status == FAILED for block in blocks):
        stands = "has a fault"
    elif not all(block or block.verdict == "given" for block in blocks):
        stands = "is undecided"
    else:
        stands = follows_from(len(given)) if given else "passes as it is stated here"
    if in_part:
        faulty = any(block.status == FAILED or block.verdict == "vacuous" for block in blocks)
        stands = f"{stands}, and " * faulty + f"was {NOT_READ}"
    titles = {block.name: block.theorem.title for block in audit}
    cited = {titles.get(name) for found in steps for name in found.theorems}
    grounds = sorted(filter(None, cited - {blocks[0].theorem.title}))
    if given:
        grounds.append(f"what is given at {_some(where for where, _ in given)}")
    guesses = [place(x.theorem.line, at) for x in blocks for _, at in x.theorem.guesses]
    if guesses and any(found.verdict == "proved" for found in steps):
        grounds.append(f"what was guessed from {_some(guesses)}")
    basis = [f"it rests on {' and '.join(grounds)}"] if grounds else []
    return "; ".join([stands, *counts, *basis])


def _some(places: Iterable[str], most: int = 5) -> str:
    listed = list(dict.fromkeys(places))
    return ", ".join(listed[:most]) + f" and {len(listed) - most} more" * (len(listed) > most)
