"""Results as compact HTML tables, for Jupyter. Only the badges have colours of their own."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from exact.audit.coq.outcome import Replay
from exact.audit.grading import FAILED, PASSED
from exact.audit.results import Audit, TheoremResult
from exact.audit.theorems import Step, Theorem
from exact.base.text import brief
from exact.display import audit_report, steps
from exact.display.coq_report import coq_summary
from exact.display.labels import event_status, rounded
from exact.display.markup import Content, Html, badge, block_badge, step_badge, tag

if TYPE_CHECKING:
    from exact.display.candidates import AnySelection
    from exact.oracle.check.check_report import Report
    from exact.oracle.outline import Outline
    from exact.selection.rate_example import BestScale

_ROWS, _STEPS, _WIDTH = 12, 30, 400
_CELL = "text-align:left;vertical-align:baseline"
_MATH_FONT = (
    '<style>.exact math{font-size:1.2em;font-family:"Latin Modern Math","STIX Two Math",'
    '"Cambria Math","Noto Sans Math","DejaVu Math TeX Gyre",math}</style>'
)
_WORD = 24
"""Only a cell with a longer text than this may break inside a word."""


def _style(cell: Content) -> str:
    short = isinstance(cell, str) and len(re.sub("<[^>]*>", "", cell)) <= _WORD
    return f"{_CELL};{'white-space:nowrap' if short else 'overflow-wrap:anywhere'}"


def _table(head: Sequence[str], rows: Iterable[Sequence[Content]]) -> Html:
    def row(name: str, cells: Sequence[Content]) -> Html:
        span = {"colspan": "2"} if len(cells) == 1 else {}
        return tag("tr", (tag(name, cell, style=_style(cell), **span) for cell in cells))

    body = tag("tbody", (row("td", cells) for cells in rows))
    return tag("table", tag("thead", row("th", head)) if head else (), body, style="margin-left:0")


def _output(*content: Content) -> str:
    # MathJax would otherwise typeset whatever stands between two dollar signs in a name.
    html = tag("div", content, class_="exact tex2jax_ignore mathjax_ignore")
    return _MATH_FONT * ("<math" in html) + html


def _lines(lines: Iterable[str]) -> list[Html]:
    listed = list(lines)
    shown = [*listed[:_ROWS], *["..."] * (len(listed) > _ROWS)]
    return [tag("div", brief(line, _WIDTH)) for line in shown]


def selection(choice: "AnySelection") -> str:
    """All the candidates in order, or the best few of many."""
    from exact.display.candidates import best_places, candidates
    from exact.selection.selector import Selection

    shown = candidates(choice)
    count, (best, *tied) = len(shown.scores), shown.minimizers
    places: Sequence[int] = range(count)
    if count > _ROWS:
        places = best_places(shown.scores, shown.minimizers, _ROWS)

    # Penalties and bounds are rounded up, and what was given to nearest.
    columns: dict[str, Callable[[int], str]] = {
        shown.kind: lambda i: brief(shown.name(i)),
        "risk": lambda i: rounded(shown.risks[i], "nearest"),
        "penalty": lambda i: rounded(shown.scores[i] - shown.risks[i]),
        "score": lambda i: rounded(shown.scores[i]),
    }
    notes = [f"Bound on the true risk: {rounded(choice.bound)}"]
    notes += ["That is no better than the loss range."] * choice.trivial
    notes += [f"Candidates tied exactly for the least score: {len(tied) + 1:,}"] * bool(tied)
    outside: set[int] = set()
    if isinstance(choice, Selection) and choice.has_true_risks:
        columns["true risk"] = lambda i: rounded(choice.true_risks[i], "nearest")
        if choice.has_oracle_bounds:
            columns["oracle bound"] = lambda i: rounded(choice.oracle_bounds[i])
            least = rounded(choice.oracle_bound)
            notes.append(f"Least oracle bound: {least}, from index {choice.oracle_index}")
        notes.append(f"Simultaneous event: {event_status(choice.event_holds)}")
        if outside := {*choice.violations}:
            indices = ", ".join(map(str, choice.violations))
            notes.append(f"Indices outside their penalty: {brief(indices)}")
    notes += [f"These are the best {_ROWS} of {count:,}."] * (count > _ROWS)

    def row(i: int) -> list[Content]:
        marks = [badge("tied" if i != best else "selected", PASSED)] * (i in shown.minimizers)
        marks += [badge("outside", FAILED)] * (i in outside)
        return [*(cell(i) for cell in columns.values()), Html(" ".join(marks))]

    return _output(
        _table([*columns, ""], map(row, places)),
        _lines(notes),
        tag("p", tag("small", choice.guarantee)),
    )


def best_scale(best: "BestScale") -> str:
    numbers = map(rounded, (best.approximation, best.penalty, best.bound))
    head = ["best scale", "approximation", "penalty", "oracle bound"]
    return _output(_table(head, [[brief(best.scale), *numbers]]))


def audit(result: Audit | Replay) -> str:
    """Each step of a short audit. Of a long one each block, and first those that did not pass."""
    replay = result if isinstance(result, Replay) else None
    whole = result.audit if isinstance(result, Replay) else result
    blocks = list(whole)
    totals = _lines([audit_report.summary(whole), *(() if replay is None else coq_summary(replay))])
    if sum(len(block.steps) for block in blocks) <= _STEPS and len(blocks) <= _ROWS:
        return _output(map(_block, blocks), tag("p", totals))
    rows = [
        [brief(block.name), str(len(block.steps)), block_badge(block)]
        for block in sorted(blocks, key=bool)[:_ROWS]
    ]
    more = tag("p", f"And {len(blocks) - _ROWS:,} more.") if len(blocks) > _ROWS else ()
    return _output(_table(["block", "steps", "verdict"], rows), more, tag("p", totals))


def theorem(block: TheoremResult) -> str:
    return _output(_block(block))


def _block(block: TheoremResult) -> Content:
    verdict = block_badge(block)
    heading = tag("p", tag("b", f"{block.theorem.kind} {brief(block.name)}"), " ", verdict)
    if block.verdict == "vacuous":
        clashing = block.assumptions(block.steps[0].rests_on)
        listed = (steps.assumption(block.theorem, x, paper=False) for x in clashing[:_ROWS])
        more = ["..."] * (len(clashing) > _ROWS)
        return heading, [tag("div", line) for line in (f"{audit_report.CLASH}:", *listed, *more)]
    kept = {
        found.step for found in sorted(block.steps, key=lambda f: f.verdict == "proved")[:_STEPS]
    }
    rows = [
        [
            str(found.step.line),
            (_claim(block.theorem, found.step), _lines(audit_report.explained(block, found))),
            step_badge(block, found),
        ]
        for found in block.steps
        if found.step in kept
    ]
    more = [f"And {len(block.steps) - _STEPS:,} more steps."] * (len(block.steps) > _STEPS)
    return (
        heading,
        _table(["line", "step", "verdict"], rows),
        _lines([*more, *audit_report.remarks(block)]),
    )


def _claim(theorem: Theorem, step: Step) -> Html:
    """Typeset, with its text as the tooltip. A very long one is abridged as text."""
    if len(step.text) > _WIDTH:
        return tag("code", brief(step.text, _WIDTH))
    shown = steps.claim(theorem, step, paper=False)
    return tag("div", shown, title=step.text, style="margin:.2em 0")


def check(result: "Report") -> str:
    test = tag("details", tag("summary", "A test to paste"), tag("pre", brief(result.test, 4_000)))
    return _output(_outline(result.outline(), PASSED if result else FAILED), test)


def coverage(result: Any) -> str:
    """Any of the three tests of validity."""
    from exact.oracle.coverage.claim import STATUS

    return _output(_outline(result.outline(), STATUS[result.verdict]))


def _outline(outline: "Outline", status: int) -> Content:
    rows: list[list[Content]] = []
    for name, text, details in outline.entries[:_STEPS]:
        cell = (brief(text, _WIDTH), _lines(details)) if details else brief(text, _WIDTH)
        rows.append([cell] if name is None else [brief(name.strip(), _WIDTH), cell])
    rows += [["..."]] * (len(outline.entries) > _STEPS)
    heading = tag("p", badge(outline.verdict, status), " ", brief(outline.title, _WIDTH))
    return heading, _table([], rows)
