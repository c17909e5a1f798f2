"""The result of `exact select`, as JSON and as text."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from decimal import Decimal
from json.encoder import encode_basestring_ascii
from typing import Any

from exact.display.candidates import best_places
from exact.display.labels import event_status, visible
from exact.numbers.rounding import Mode
from exact.numbers.value import Value, trimmed
from exact.selection.named import LossSelection, NamedSelection

_TRIVIAL = "the bound is no better than the loss range, which bounds every risk anyway"
_NAMES = 20
"""Text lists so many names in a line."""


def notes(choice: NamedSelection, *, as_json: bool) -> Iterator[str]:
    yield from choice.notes
    if choice.rescaled:
        yield "the weights sum to just over 1, so they were divided by their sum"
    if choice.trivial and as_json:
        yield _TRIVIAL


def as_json(choice: NamedSelection, digits: int) -> str:
    """Return the answer, and a line for each candidate. The standard encoder is slow to indent."""
    columns = _columns(choice, digits, None)
    line = "    {" + ", ".join(f'"{key}": %s' for key in columns) + "}"
    rows = zip(*(map(encode_basestring_ascii, cells) for cells in columns.values()), strict=True)
    members = [f'  "{key}": {json.dumps(x)}' for key, x in _answer(choice, digits).items()]
    members.append('  "candidates": [\n' + ",\n".join(map(line.__mod__, rows)) + "\n  ]")
    return "{\n" + ",\n".join(members) + "\n}"


def as_text(choice: NamedSelection, digits: int, top: int) -> str:
    """Return the answer, the `top` best candidates, and the guarantee."""
    found, count = _answer(choice, digits), len(choice.entries)
    lines = [*_answer_lines(found, len(choice.names)), ""]
    if top:
        places = best_places(choice.selection.scores, choice.selection.minimizers, top)
        columns = [[key, *map(visible, x)] for key, x in _columns(choice, digits, places).items()]
        widths = [max(map(len, column)) for column in columns]
        for row in zip(*columns, strict=True):
            lines.append("  ".join(map(str.ljust, row, widths)).rstrip())
        lines += [f"... and {count - top:,} more, which --top or --json shows"] * (count > top)
        lines.append("")
    for key, title in (("guarantee", "guarantee"), ("plausible_guarantee", "plausible set")):
        if key in found:
            lines += textwrap.wrap(f"{title}: {found[key]}", 100, subsequent_indent="  ")
    return "\n".join(map(visible, lines))


def _answer(choice: NamedSelection, digits: int) -> dict[str, Any]:
    selection, named = choice.selection, choice.named

    def shown(value: Value, mode: Mode = "up") -> str:
        return trimmed(value.digits(digits, mode))

    found: dict[str, Any] = {"selected": choice.selected}
    if choice.grouped:
        found["scale"] = choice.scale
    found |= {"minimizers": named(selection.minimizers), "bound": shown(choice.bound)}
    if choice.higher_is_better:
        found["accuracy_bound"] = shown(selection.loss_range - choice.bound, "down")
    if isinstance(choice, LossSelection):
        found["n"] = str(choice.n)
        if choice.plausible is not None:
            found["plausible"] = choice.plausible
            found["plausible_guarantee"] = choice.plausible_guarantee
    found |= {"method": choice.method, "guarantee": choice.guarantee, "trivial": choice.trivial}
    if choice.trivial:
        found["remark"] = _TRIVIAL
    found["weights_rescaled"] = choice.rescaled
    if choice.without_result:
        found["without_result"] = choice.without_result
    if selection.has_eta:
        found["admissible"] = named(selection.admissible)
        found["admissible_bound"] = shown(selection.admissible_bound)
    if selection.has_true_risks:
        found |= {"event_holds": selection.event_holds, "violations": named(selection.violations)}
    if selection.has_oracle_bounds:
        [found["oracle"]] = named([selection.oracle_index])
        found["oracle_bound"] = shown(selection.oracle_bound)
    return found


def _columns(choice: NamedSelection, digits: int, places: list[int] | None) -> dict[str, list[str]]:
    """Return the table of these entries, or of all. Risks are rounded to nearest, the rest up."""
    selection, rows = choice.selection, range(len(choice.entries)) if places is None else places
    columns = {"name": [str(choice.entries[row][1]) for row in rows]}
    if choice.grouped:
        columns["scale"] = [str(choice.entries[row][0]) for row in rows]

    def rounded(values: Sequence[Value], mode: Mode = "up") -> list[Decimal]:
        return [values[row].digits(digits, mode) for row in rows]

    if places is None:
        risks, penalties, scores = selection.digits(digits)
    else:
        risks = rounded(selection.risks, "nearest")
        penalties, scores = rounded(selection.penalties), rounded(selection.scores)
    numbers = {"risk": risks, "penalty": penalties, "score": scores}
    if selection.has_oracle_bounds:
        numbers["oracle_bound"] = rounded(selection.oracle_bounds)
    return columns | {key: _texts(column) for key, column in numbers.items()}


def _texts(column: list[Decimal]) -> list[str]:
    if column[0] is column[-1] and column.count(column[0]) == len(column):
        return [trimmed(column[0])] * len(column)
    return [*map(trimmed, column)]


def _answer_lines(found: dict[str, Any], count: int) -> Iterator[str]:
    def listed(key: str) -> str:
        more = len(found[key]) - _NAMES
        return ", ".join(found[key][:_NAMES]) + f" and {more:,} more" * (more > 0)

    yield f"selected: {found['selected']}"
    if "scale" in found:
        yield f"from the scale: {found['scale']}"
    if len(found["minimizers"]) > 1:
        yield f"tied exactly: {listed('minimizers')}"
    yield f"bound on its true risk: {found['bound']}"
    if "accuracy_bound" in found:
        yield f"lower bound on its true accuracy: {found['accuracy_bound']}"
    if "remark" in found:
        yield f"remark: {found['remark']}"
    if "plausible" in found:
        yield f"may be the best, {len(found['plausible']):,} of {count:,}: {listed('plausible')}"
    if "admissible" in found:
        yield f"within eta: {listed('admissible')}"
        yield f"bound on the true risk of each: {found['admissible_bound']}"
    if "oracle" in found:
        yield f"least oracle bound: {found['oracle_bound']}, from {found['oracle']}"
    if "event_holds" in found:
        yield f"simultaneous event: {event_status(found['event_holds'])}"
        if found["violations"]:
            yield f"outside their penalty: {listed('violations')}"
    if "n" in found:
        yield f"observations: {found['n']}"
