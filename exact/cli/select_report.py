"""The result of `exact select`, as JSON data and as text."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from exact.display.labels import event_status, visible
from exact.numbers.rounding import Mode
from exact.numbers.value import Value, as_value, trimmed
from exact.selection.selector import Selection

TRIVIAL = "the bound is no better than the loss range, which bounds every risk anyway"


class Outcome(NamedTuple):
    """A selection, with the name and the scale of each entry. Nested scales repeat a name."""

    choice: Selection
    names: Sequence[str]
    scales: Sequence[Any] | None
    n: int | None = None
    true_risks: bool = False


def report(
    outcome: Outcome, digits: int, settings: Mapping[str, str], *, higher_is_better: bool
) -> dict[str, Any]:
    choice, names, scales = outcome.choice, outcome.names, outcome.scales

    def shown(value: Value, mode: Mode = "up") -> str:
        return trimmed(value.digits(digits, mode))

    def named(indices: Iterable[int]) -> list[str]:
        return [*dict.fromkeys(names[index] for index in indices)]

    found: dict[str, Any] = {"selected": names[choice.index]}
    if scales:
        found["scale"] = scales[choice.index]
    found |= {"minimizers": named(choice.minimizers), "bound": shown(choice.bound)}
    if higher_is_better:
        top = as_value(settings.get("loss_range", 1))
        found["accuracy_bound"] = shown(top - choice.bound, "down")
    if outcome.n:
        found["n"] = str(outcome.n)
    found |= {"method": choice.method, "guarantee": choice.guarantee, "trivial": choice.trivial}
    if choice.trivial:
        found["remark"] = TRIVIAL
    found["weights_rescaled"] = choice.rescaled
    columns = {"penalty": choice.penalties, "score": choice.scores}
    if "eta" in settings:
        found["admissible"] = named(choice.admissible)
        found["admissible_bound"] = shown(choice.admissible_bound)
    if outcome.true_risks:
        found |= {"event_holds": choice.event_holds, "violations": named(choice.violations)}
    if choice.has_oracle_bounds:
        columns["oracle_bound"] = choice.oracle_bounds
        found |= {"oracle": names[choice.oracle_index], "oracle_bound": shown(choice.oracle_bound)}
    risks = choice.risks
    found["candidates"] = [
        {"name": name}
        | ({"scale": scales[index]} if scales else {})
        | {"risk": shown(risks[index], "nearest")}
        | {key: shown(values[index]) for key, values in columns.items()}
        for index, name in enumerate(names)
    ]
    return found


def as_text(found: dict[str, Any]) -> Iterator[str]:
    return map(visible, _lines(found))


def _lines(found: dict[str, Any]) -> Iterator[str]:
    candidates = found["candidates"]
    rows = [list(candidates[0]), *([*map(visible, row.values())] for row in candidates)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    yield ""
    if "n" in found:
        yield f"observations: {found['n']}"
    yield f"selected: {found['selected']}"
    if "scale" in found:
        yield f"from the scale: {found['scale']}"
    if len(found["minimizers"]) > 1:
        yield f"tied exactly: {', '.join(found['minimizers'])}"
    yield f"bound on its true risk: {found['bound']}"
    if "accuracy_bound" in found:
        yield f"lower bound on its true accuracy: {found['accuracy_bound']}"
    if "remark" in found:
        yield f"remark: {found['remark']}"
    if "admissible" in found:
        yield f"within eta: {', '.join(found['admissible'])}"
        yield f"bound on the true risk of each: {found['admissible_bound']}"
    if "oracle" in found:
        yield f"least oracle bound: {found['oracle_bound']}, from {found['oracle']}"
    if "event_holds" in found:
        yield f"simultaneous event: {event_status(found['event_holds'])}"
        if found["violations"]:
            yield f"outside their penalty: {', '.join(found['violations'])}"
    yield from textwrap.wrap(f"guarantee: {found['guarantee']}", 100, subsequent_indent="  ")
