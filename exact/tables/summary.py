"""Selection from a table with a row for each candidate."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from exact.base.errors import InputError
from exact.base.text import brief
from exact.numbers.value import as_number, as_value, describe
from exact.selection.columns import CandidateError, Exact, exactly
from exact.selection.named import NamedSelection
from exact.selection.scales import Scales
from exact.selection.selector import select
from exact.tables import column_names
from exact.tables.advice import advised
from exact.tables.column_names import key
from exact.tables.layout import is_total
from exact.tables.numerals import PERCENT_OF_100, category, is_missing, is_numeric
from exact.tables.request import Request
from exact.tables.roles import ColumnsError
from exact.tables.small import Table, WholeTable

_RISKS = ("risk", "errors", "accuracy")
ROLES = ("name", *_RISKS, "size", "weight", "n", "penalty", "true_risk", "variance", "scale")
_ALIASES = dict.fromkeys(("candidate", "model"), "name")
_ALIASES |= dict.fromkeys(("empirical_risk", "error_rate", "mean_loss"), "risk")
_ALIASES |= dict.fromkeys(("error_count", "n_errors", "mistakes"), "errors")
_ALIASES |= {"population_risk": "true_risk"}
KNOWN = {key(word): role for word, role in ({x: x for x in ROLES} | _ALIASES).items()}
"""The role of each heading that needs no mapping."""

_COUNTS = ("size", "n", "errors")
_RECOMPUTED = ("penalizedcriterion", "penalisedcriterion", "penalizedscore", "penalisedscore")
_ARGUMENTS = {"risk": "risks", "size": "sizes", "weight": "weights", "penalty": "penalties"}
_ARGUMENTS |= {"true_risk": "true_risks", "variance": "variances"}
_FOLD_WORDS = {"cv", "fold", "folds", "kfold", "oof", "crossval"}


def from_summary(whole: WholeTable, request: Request) -> NamedSelection:
    column_names.refuse_cross_validation(whole.header, one_split=_has_one_split(whole))
    if not whole.lines:
        raise InputError("there is no candidate below the header")
    try:
        name_places, places, mapped = _layout(whole, request)
        names, table = whole.names(name_places), whole.picked(places, ["scale"])
        _check_names(names, whole, name_places[0])
    except ColumnsError as error:
        raise advised(error, whole, request, losses=False) from None
    labels = table.columns.pop("scale", None)
    if labels and "" in labels:
        raise table.refuse(labels.index(""), "scale", "the scale is missing")
    kept = _rows_with_a_result(table) if mapped else range(len(names))
    failed = sorted(set(range(len(names))).difference(kept)) if len(kept) < len(names) else []
    if failed:
        shown = ", ".join(brief(names[row]) for row in failed[:20]) + ", ..." * (len(failed) > 20)
        table.notes.append(f"no result, so left out, though their share of alpha stays: {shown}")
        columns = {name: [cells[row] for row in kept] for name, cells in table.columns.items()}
        table = replace(table, columns=columns, lines=[table.lines[row] for row in kept])
    given = _numbers(table, request)
    scales = _scales(table, given, request, names, labels, list(kept))
    given |= {name: scales.spread(x) for name, x in given.items() if isinstance(x, list)}
    if "penalty" not in given:
        given.setdefault("weight", scales.weights)
    _leave_out_unused(table, given, request)
    arguments = {_ARGUMENTS.get(name, name): x for name, x in given.items()}
    try:
        selection = select(**arguments, bound=request.bound, anytime=request.anytime)
    except CandidateError as error:
        raise table.refuse(scales.candidates[error.index], error.parameter, error.reason) from None
    choice = NamedSelection(selection, [names[row] for row in kept], scales)
    choice.higher_is_better, choice.notes = "accuracy" in places, table.notes
    choice.without_result = [names[row] for row in failed]
    return choice


def _has_one_split(whole: WholeTable) -> bool:
    """Whether scikit-learn's means are all those of its first split, as with one hold-out set."""
    columns = dict(zip(whole.header, whole.samples, strict=True))
    means = [heading for heading in columns if heading.startswith("mean_test_")]
    return bool(means) and all(columns[x] == columns.get(f"split0{x[4:]}") for x in means)


def _layout(whole: WholeTable, request: Request) -> tuple[list[int], dict[str, int], bool]:
    """Return the places of the names and of each other role, and whether the risk was mapped."""
    ignored = whole.ignored(request.ignore, whole.notes)
    roles = whole.roles(request.columns, ignored)
    names = [place for place, role in roles.items() if role == "name"]
    places: dict[str, int] = {}
    for place, role in roles.items():
        if role != "name" and places.setdefault(role, place) != place:
            raise ColumnsError(f"two columns give {role}")
    mapped, passed = any(role in places for role in _RISKS), {*ignored, *roles}
    known = {word: role for word, role in KNOWN.items() if role not in roles.values()}
    if mapped:
        unread = [x for at, x in enumerate(whole.header) if at not in passed and key(x) in known]
        if unread := [x for x in unread if known[key(x)] not in ("name", *_RISKS)]:
            whole.notes.append(f"not mapped, and so not read: {', '.join(unread)}")
        known = {word: role for word, role in known.items() if role == "name"}
    places |= whole.places_of(known, passed)
    if not names and (role := "name" if "name" in places else "scale") in places:
        names = [places.pop(role)]
    for role in ("errors", "accuracy", "variance") if "risk" in places and not mapped else ():
        if role in places and not any(map(is_numeric, whole.samples[places[role]])):
            del places[role]
    # Of two indices, the later is the one that the table had before it was saved again.
    names = names or [at for at in whole.places if at < whole.indices and at not in passed][-1:]
    for place in whole.places if not mapped else ():
        if place not in {*passed, *names, *places.values()}:
            _pass_over(whole, place)
    _check_risks(whole, places, request, mapped=mapped)
    for place in sorted({*whole.places} - {*ignored, *places.values()}):
        _check_beside_risks(whole, place, None if "n" in places else request.settings.get("n"))
    if not names:
        raise ColumnsError("the header has no column name")
    return names, places, mapped


def _pass_over(whole: WholeTable, place: int) -> None:
    """Note a column that cannot have been meant as input, and refuse any other."""
    title, cells = whole.titles[place], whole.samples[place]
    if key(title) in _RECOMPUTED:
        whole.notes.append(f"the column {title} is not read: scores are computed")
    elif place >= whole.indices or not all(map(str.isdigit, cells)):
        hint = f"; did you mean {role}?" if (role := column_names.misspelt(title, ROLES)) else ""
        if any(map(is_numeric, cells)):
            raise ColumnsError(f"unknown column {brief(title)}{hint}")
        whole.notes.append(f"the column {brief(title)} is not read{hint}")


def _check_risks(
    whole: WholeTable, places: dict[str, int], request: Request, *, mapped: bool
) -> None:
    risks = [role for role in _RISKS if role in places]
    if not risks:
        raise ColumnsError("the header has no column risk")
    if len(risks) > 1:
        raise ColumnsError(f"{risks[0]} and {risks[1]} both give the risk")
    if _FOLD_WORDS.intersection(column_names.words(title := whole.titles[places[risks[0]]])):
        raise column_names.cross_validation(title)
    if request.higher_is_better and risks != ["accuracy"]:
        raise ColumnsError(f"higher is not better for {risks[0]}")
    if risks == ["accuracy"] and not (request.higher_is_better or mapped):
        raise ColumnsError("a column accuracy needs --higher-is-better, or to be mapped")


def _check_beside_risks(whole: WholeTable, place: int, n: Any) -> None:
    """Refuse a column that shows training data among the rows, or fewer examples than `n`."""
    title, cells = whole.titles[place], whole.samples[place]
    if column_names.names_split(title):
        column_names.refuse_training_rows(title, cells)
    if n is not None and (key(title) == "n" or column_names.gives_sample_size(title)):
        stated = exactly(as_number(n, "n"))
        counts = (x for x in map(category, cells) if x and x.isdecimal())
        if fewer := [count for count in counts if as_value(count) < stated]:
            raise InputError(
                f"the column {brief(title)} holds {brief(fewer[0])}, which is less than "
                f"n={describe(stated)}; if it counts the examples, map it to n and leave out the "
                "setting, or else --ignore it"
            )


def _check_names(names: list[Hashable], whole: WholeTable, place: int) -> None:
    def at(index: int) -> str:
        return f"row {whole.lines[index]}, column {brief(whole.titles[place])}"

    first: dict[Hashable, int] = {}
    for index, name in enumerate(names):
        if name == "":
            raise ColumnsError(f"{at(index)}: the name is missing")
        if first.setdefault(name, index) != index:
            row = whole.lines[first[name]]
            raise ColumnsError(f"{at(index)}: {brief(name)} is also the name in row {row}")
    if index and is_total(str(name)):
        raise InputError(f"{at(index)}: {name} looks like a summary; remove or rename the row")


def _rows_with_a_result(table: Table) -> list[int]:
    [role] = (role for role in _RISKS if role in table.columns)
    if not (kept := [row for row, cell in enumerate(table.columns[role]) if not is_missing(cell)]):
        raise InputError(f"no row has a result in the column {brief(table.headings[role])}")
    return kept


def _numbers(table: Table, request: Request) -> dict[str, Any]:
    """The settings and the columns of numbers, with errors or accuracies turned into risks."""
    given: dict[str, Any] = dict(request.settings)
    given |= {name: table.exact(name, whole=name in _COUNTS) for name in table.columns}
    top = exactly(as_number(given.get("loss_range", 1), "loss_range"))
    for name in {"risk", "accuracy"} & given.keys() if top == 100 else ():
        for index, cell in enumerate(table.columns[name]):
            if "%" in cell + table.headings[name]:
                raise table.refuse(index, name, PERCENT_OF_100)
    if "accuracy" in given:
        scores = given.pop("accuracy")
        for index, score in enumerate(scores):
            if not 0 <= score <= top:
                reason = f"needed a value from 0 to {describe(top)}, found {describe(score)}"
                raise table.refuse(index, "accuracy", f"{reason}; for percent, add loss_range=100")
        given["risk"] = [top - score for score in scores]
    if "errors" in given:
        if "n" not in given or top != 1:
            raise InputError("a column errors needs n, as a column or n=VALUE, and loss_range=1")
        counts = given.pop("errors")
        shared = "n" not in table.columns and [exactly(as_number(given["n"], "n"))] * len(counts)
        pairs = list(zip(counts, shared or given["n"], strict=True))
        for index, (count, n) in enumerate(pairs):
            if not (0 <= count <= n and n > 0 and count == int(count)):
                reason = f"needed a whole number from 0 to n = {describe(n)}"
                raise table.refuse(index, "errors", f"{reason}, found {describe(count)}")
        given["risk"] = [count / n for count, n in pairs]
    return given


def _scales(
    table: Table,
    given: dict[str, Any],
    request: Request,
    names: list[Hashable],
    labels: list[str] | None,
    kept: list[int],
) -> Scales:
    """Share alpha among all the rows, then keep those with a result.

    Whether a trial fails or is pruned may depend on the data, so it still counts as a candidate.
    """
    present = [*table.columns, *(["scale"] if labels else [])]
    for option, used, columns in (
        ("--scale", request.scales, ("scale", "size", "weight")),
        ("--weight", request.weights, ("weight", "penalty")),
    ):
        if used is not None and (both := [column for column in columns if column in present]):
            raise InputError(f"{option} leaves no use for the column {both[0]}; give only one")
    if labels is None:
        scales = Scales(names, request.scales, request.weights)
    else:
        own, weights = [labels[row] for row in kept], request.weights
        if "weight" in given:
            weights = _scale_weights(table, given.pop("weight"), own)
            if lost := set(labels).difference(weights):
                raise InputError(f"no row of the scale {brief(min(lost))} has a result")
        if "size" in given:
            counts = Counter(labels)
            given["size"] = _row_sizes(table, given["size"], [counts[x] for x in own])
        scales = Scales(names, labels, weights)
    if len(kept) < len(names):
        scales.keep(kept)
    return scales


def _scale_weights(table: Table, cells: list[Exact], labels: list[str]) -> dict[str, Exact]:
    """The rows of a scale all give that scale's weight."""
    weights: dict[str, Exact] = {}
    for index, weight in enumerate(cells):
        if weights.setdefault(label := labels[index], weight) != weight:
            row = table.lines[labels.index(label)]
            reason = f"the scale {brief(label)} has one weight, but row {row} gives another"
            raise table.refuse(index, "weight", reason)
    return weights


def _row_sizes(table: Table, sizes: list[Exact], counts: list[int]) -> list[Any]:
    """A scale of several rows lists its members, so a size may only repeat their number."""
    for index, size in enumerate(sizes):
        if counts[index] > 1 and size not in (1, counts[index]):
            reason = f"the scale has {counts[index]} rows; list all its members, or only its best"
            raise table.refuse(index, "size", reason)
    return [size if count == 1 else 1 for size, count in zip(sizes, counts, strict=True)]


def _leave_out_unused(table: Table, given: dict[str, Any], request: Request) -> None:
    notes = table.notes
    if request.bound != "bernstein" and given.pop("variance", None):
        notes.append("the column variance is not read: only --bound bernstein uses it")
    if "penalty" in given:
        if "alpha" in given:
            raise InputError(
                "a column penalty leaves no use for alpha, and gives no probability; leave out "
                "alpha, or --ignore the column"
            )
        if unused := [name for name in ("n", "weight") if given.pop(name, None)]:
            notes.append(f"the penalties are given, which leaves out {', '.join(unused)}")
    elif missing := [name for name in ("n", "alpha") if name not in given]:
        raise InputError(f"select needs {missing[0]}=VALUE after the table, or a column penalty")
    elif "n" in request.settings and "n" in table.columns:
        stated = exactly(as_number(request.settings["n"], "n"))
        if any(n != stated for n in given["n"]):
            raise InputError(
                f"the column n disagrees with n={describe(stated)}; leave out the setting, or "
                "--ignore the column"
            )
