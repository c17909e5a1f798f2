"""An audit as one HTML page, which needs no network and no script."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from itertools import groupby, pairwise, zip_longest
from pathlib import PureWindowsPath

from exact.audit.coq.outcome import Replay
from exact.audit.grading import FAILED, PASSED, VERDICTS
from exact.audit.results import Audit, StepResult, TheoremResult
from exact.audit.theorems import Theorem, abbreviated
from exact.base.files import Location, refuse_overwriting, write_text
from exact.base.text import brief
from exact.display import audit_report, steps, trust
from exact.display.coq_report import coq_summary
from exact.display.markup import Content, Html, badge, block_badge, step_badge, tag
from exact.syntax.blocks import Assumption
from exact.terms.term import apply, variable

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
_SORTS = {"real": "Real", "int": "Integer", "index": "Index"}


def to_html(result: Audit | Replay, file: Location | None = None, *, source: bool = False) -> str:
    """The report as one self-contained page, which is also written to `file` if that is given.

    Only with `source` does it hold the text of the blocks, their comments, and names of folders.
    """
    audit, replay = (result, None) if isinstance(result, Audit) else (result.audit, result)
    names = list(dict.fromkeys(block.theorem.source.name for block in audit))
    if file is not None:
        refuse_overwriting(file, names, "the report")
    title = f"Audit of {_file(names[0], source) if len(names) == 1 else f'{len(names)} files'}"
    style = Html(files("exact.display").joinpath("page.css").read_text("utf-8"))
    following = dict(zip_longest((b.theorem for b in audit), audit.theorems[1:]))
    blocks = _in_order_of_paper(audit.theorems)
    parts = _parts(blocks)

    def written(block: TheoremResult) -> Html | None:
        return _source(block.theorem, following[block.theorem]) if source else None

    def shown(part: Sequence[TheoremResult]) -> Content:
        if all(x.theorem.origin and x.verdict != "vacuous" for x in part):
            return _from_paper([(x, written(x)) for x in part], replay)
        return [_block(block, written(block), replay) for block in part]

    body = (
        tag("h1", title),
        tag("p", audit_report.summary_of_counts(audit)),
        (tag("p", line) for line in (() if replay is None else coq_summary(replay))),
        tag("p", f"Checked by exact {version('exact-bounds')}.", class_="faint"),
        _contents(parts, audit) if len(parts) > 1 else (),
        (
            tag("section", _heading(part, audit), shown(part), id=f"block-{place}")
            for place, part in enumerate(parts)
        ),
        trust.sections(audit, replay),
    )
    head = tag("head", _HEAD, tag("title", title), tag("style", style))
    page = f"<!DOCTYPE html>\n{tag('html', head, tag('body', body), lang='en')}\n"
    if file is not None:
        write_text(file, page)
    return page


def _file(name: str, folders: bool) -> str:
    return name if folders else PureWindowsPath(name).name  # it takes both separators


def _in_order_of_paper(blocks: Sequence[TheoremResult]) -> list[TheoremResult]:
    """By their lines in the paper. A block from no paper stays after the one before it."""
    ordered: list[TheoremResult] = []
    file, line, keys = None, 0, {}
    for block in blocks:
        file, line = block.theorem.place_in_paper or (file, line)
        keys[block.theorem] = file, line
    # Which file of a paper comes first is known only from the order of the draft.
    for _, run in groupby(blocks, lambda block: keys[block.theorem][0]):
        ordered += sorted(run, key=lambda block: keys[block.theorem][1])
    return ordered


def _parts(blocks: Sequence[TheoremResult]) -> list[list[TheoremResult]]:
    """The blocks of one title stand together, and any other stands alone."""
    return [list(part) for _, part in groupby(blocks, lambda x: x.theorem.title or x.theorem)]


def _worst(part: Sequence[TheoremResult]) -> TheoremResult:
    return min(part, key=lambda x: (x.status != FAILED, VERDICTS.index(x.verdict), bool(x)))


def _contents(parts: Sequence[Sequence[TheoremResult]], audit: Audit) -> Content:
    """Those that need attention come first, and the rest are folded away."""
    groups: dict[bool, list[Html]] = {False: [], True: []}
    for place, part in enumerate(parts):
        block = _worst(part)
        link = tag("a", block.theorem.title or block.name, href=f"#block-{place}")
        said = audit_report.standing(part, audit) if block.theorem.title else ""
        groups[bool(block)].append(
            tag("li", link, " ", _badge(part), " ", tag("span", said, class_="faint"))
        )
    passed = tag("details", tag("summary", f"{len(groups[True])} passed"), tag("ul", groups[True]))
    return tag("nav", tag("ul", groups[False]), passed if groups[True] else ())


def _badge(part: Sequence[TheoremResult]) -> Html:
    block = _worst(part)
    if block.status != FAILED:
        block = next((x for x in part if x.theorem.is_placeholder), block)
    if block or block.theorem.is_placeholder or not block.theorem.origin:
        return block_badge(block)
    # A faulty step of a proof does not refute what the theorem states.
    return badge("fault" if block.status == FAILED else block.verdict, block.status)


def _heading(part: Sequence[TheoremResult], audit: Audit) -> Content:
    theorem = part[0].theorem
    said = f"{theorem.title} {audit_report.standing(part, audit)}." if theorem.title else ""
    heading = tag("h2", f"{theorem.title or f'{theorem.kind} {theorem.name}'} ", _badge(part))
    return heading, tag("p", said) if said else ()


def _block(block: TheoremResult, written: Html | None, replay: Replay | None) -> Content:
    theorem = block.theorem
    firsts = {chain[0] for chain in theorem.chains}
    clash: Content = ()
    if block.verdict == "vacuous":
        clashing = block.assumptions(block.steps[0].rests_on)
        clash = tag("h3", audit_report.CLASH), _assumed(theorem, clashing)
    return (
        _setting(theorem, written is not None),
        clash,
        tag("h3", "Steps"),
        (_step(block, found, found.step in firsts, replay) for found in block.steps),
        _remarks(block, written),
    )


def _from_paper(
    part: Sequence[tuple[TheoremResult, Html | None]], replay: Replay | None
) -> Iterator[Content]:
    """The steps of several blocks in the paper's order, and what each block assumes below them."""
    placeholders = [block for block, _ in part if block.theorem.is_placeholder]
    yield from (_remarks(block, None) for block in placeholders)
    part = [(block, written) for block, written in part if not block.theorem.is_placeholder]
    found = [(block, step) for block, _ in part for step in block.steps]
    found.sort(key=lambda x: x[1].step.origin.line if x[1].step.origin else 0)
    given: set[object] = set()
    last: object = None
    for block, result in found:
        step, chains = result.step, block.theorem.chains
        if result.verdict != "given" or step.origin not in given or not step.origin:
            follows = any(pair == (last, step) for chain in chains for pair in pairwise(chain))
            yield _step(block, result, not follows, replay)
        given |= {step.origin} if result.verdict == "given" else set()
        last = step
    for block, written in part:
        shown = (x.step.origin for x in block.steps if x.verdict != "given")
        lines = ", ".join(dict.fromkeys(str(x.line) for x in shown if x))
        if lines or written or not all(x.step.origin for x in block.steps):
            summary = tag("summary", "What was assumed", f" for line {lines}" * bool(lines))
            setting = _setting(block.theorem, written is not None), _remarks(block, written)
            yield tag("details", summary, setting, **{"open": ""} if block.status == FAILED else {})


def _setting(theorem: Theorem, folders: bool) -> Content:
    assumed = (a for a in theorem.assumptions if a.kind != "given" or a.theorem)
    given = [*_definitions(theorem), *_assumed(theorem, assumed), *_not_read(theorem)]
    where = f"{_file(theorem.source.name, folders)}, line {theorem.line}"
    where = f"{theorem.name} in {where}" if theorem.title else where
    return (
        tag("p", f"{theorem.origin.name}; " if theorem.origin else "", where, class_="faint"),
        _declarations(theorem),
        (tag("h3", "Assumed"), given) if given else (),
    )


def _remarks(block: TheoremResult, written: Html | None) -> Content:
    return (
        [tag("p", remark) for remark in audit_report.remarks(block)],
        tag("details", tag("summary", "As it was written"), written) if written else (),
    )


def _declarations(theorem: Theorem) -> Html:
    """A verdict may hinge on whether a name is an integer."""
    sentences = []
    for sort, title in _SORTS.items():
        if alike := [
            steps.term(theorem, variable(x.value)) for x in steps.names(theorem) if x.sort == sort
        ]:
            sentences.append([f"{title}: ", Html(", ".join(alike)), ". "])
    return tag("p", sentences, class_="faint")


def _definitions(theorem: Theorem) -> Iterator[Html]:
    for name, body in theorem.abbreviations.items():
        if body.sort in ("real", "int"):
            shown = apply("=", variable(name), abbreviated(body, theorem.abbreviations))
            yield _row("define", steps.term(theorem, shown))
        else:
            yield _row(
                "define",
                (steps.term(theorem, variable(name)), " stands for ", steps.term(theorem, body)),
            )


def _assumed(theorem: Theorem, assumptions: Iterable[Assumption]) -> Iterator[Html]:
    for (where, label), alike in groupby(
        assumptions, lambda given: (audit_report.place(given.line, given.origin), given.label)
    ):
        formulas = (("always " * (a.kind == "always"), steps.assumption(theorem, a)) for a in alike)
        listed = ",&emsp;".join(tag("span", formula, class_="group") for formula in formulas)
        yield _row(where, Html(listed), tag("code", label or ""))


def _not_read(theorem: Theorem) -> Iterator[Html]:
    if theorem.opaque:
        yield _row("opaque", f"nothing else is known of {', '.join(sorted(theorem.opaque))}")
    for text, _, origin in theorem.unread:
        yield _row(origin.name if origin else "", f"not read, and not used: {text}")


def _step(block: TheoremResult, found: StepResult, first: bool, replay: Replay | None) -> Html:
    step, theorem = found.step, block.theorem
    lines = [] if block.verdict == "vacuous" else audit_report.explained(block, found)
    unusable = {*range(len(step.problem.assumptions))} - {*step.problem.usable, *step.stated_later}
    if found.verdict == "refuted" and unusable:
        others = dict.fromkeys(a.label or a.text for a in block.assumptions((*sorted(unusable),)))
        lines.append(f"it does not cite, so the point need not meet: {', '.join(others)}")
    items = [tag("li", line) for line in lines]
    # The text abridges a long value, and a reader needs all of it to check the point.
    witness = found.witness or {}
    if not found.model and any(brief(x) != x for x in witness.values()):
        values = ", ".join(f"{name} = {x}" for name, x in witness.items())
        items.append(tag("li", f"in full: {values}"))
    if replay is not None:
        outcome = replay.outcome(found)
        word = outcome.result if outcome.status == PASSED else badge(outcome.result, outcome.status)
        items.append(tag("li", "Coq: ", word, outcome.reason and f": {outcome.reason}"))
    # A link at fault shows both of its sides, so that it can be read alone.
    continued = not first and found.verdict == "proved"
    return _row(
        audit_report.place(step.line, step.origin),
        steps.claim(theorem, step, continued=continued),
        step_badge(block, found),
        tag("ul", items) if items else (),
        kind="step" if found.verdict == "proved" else "step open",
        continued=continued,
    )


def _row(
    place: str, formula: Content, *rest: Content, kind: str = "", continued: bool = False
) -> Html:
    cell = tag("div", formula, class_="formula continued" if continued else "formula")
    return tag("div", tag("span", place, class_="faint"), cell, rest, class_=f"row {kind}")


def _source(theorem: Theorem, after: TheoremResult | None) -> Html:
    """The lines of the block, with the comments just above it."""
    lines = theorem.source.lines

    def start(line: int) -> int:
        while line > 1 and lines[line - 2].lstrip().startswith("#"):
            line -= 1
        return line

    end = len(lines)
    if after is not None and after.theorem.source is theorem.source:
        end = max(start(after.theorem.line) - 1, theorem.steps[-1].span[1].line)
    while end > theorem.line and not lines[end - 1].strip():
        end -= 1
    numbers = range(start(theorem.line), end + 1)
    width = len(str(end))
    return tag("pre", "\n".join(f"{n:{width}}  {lines[n - 1].expandtabs()}" for n in numbers))
