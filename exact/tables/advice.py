"""The refusal of a table whose columns are unclear, with the readings that are most likely right.

Everything here is a guess. So each reading states what it assumes, and the user has to ask for it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from glob import escape
from itertools import islice, product, takewhile

from exact.base.errors import InputError
from exact.base.text import brief
from exact.numbers.value import as_value
from exact.tables.column_names import HELD_OUT, TRAINING, Hint, hint, key, misspelt, words
from exact.tables.numerals import TRUTHS, category, is_value, standard_cell
from exact.tables.request import Request
from exact.tables.roles import SAMPLE, ColumnsError, Preview

_SHOWN = 60
_NO_RESULT = {"std", "stderr", "diff", "rank", "time", "param", "params"}
_EXTREMES = {"best", "max", "min"}
_NO_MEANS = {"auc", "auroc", "f1", "precision", "recall", "bleu", "rmse", "r2", "mcc", "map"}
_UNBOUNDED = {"loss", "logloss", "mse", "mae", "wer"}
_EXAMPLES = {"doc", "question", "example", "sample", "item", "problem", "prompt", "query"}
_TASKS = {"task", "dataset", "benchmark", "subject"}
_DATES = {"time", "date", "datetime", "timestamp", "created", "duration"}
_KEPT_ROLES = ("size", "weight", "n", "scale", "variance", "penalty", "true_risk")
_METRICS = {"acc", "accuracy", "correct", "exactmatch", "score", "loss", "error"}
"""Headings that name no candidate, so that a similar one beside them is another metric."""
_SURELY_SCORES = {"acc", "accuracy", "correct", "match", "pass", "passed", "scores"}


@dataclass
class Reading:
    """One way to read a table, which is right if its `condition` holds."""

    condition: str
    losses: bool
    columns: dict[str, str]
    ignore: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)

    def as_call(self) -> str:
        arguments = {"columns": self.columns, "ignore": self.ignore} | self.settings
        shown = ", ".join(f"{name}={x!r}" for name, x in arguments.items() if x)
        return f"select_{'losses' if self.losses else 'table'}(..., {shown})"


class UnclearTableError(InputError):
    """A table cannot be read as it is. `readings` are the likeliest ways in which it can."""

    def __init__(
        self, problem: str, titles: list[str], readings: list[Reading], doubt: str = ""
    ) -> None:
        super().__init__(problem, titles, readings, doubt)
        self.reason, self.titles, self.readings, self.doubt = problem, titles, readings, doubt

    def lines(self, remedies: Sequence[str]) -> Iterator[str]:
        """Yield the message, given a command or a call for each of the readings."""
        more = f" and {len(self.titles) - _SHOWN:,} more" * (len(self.titles) > _SHOWN)
        yield super().__str__()
        yield f"The columns are {', '.join(map(brief, self.titles[:_SHOWN]))}{more}."
        for reading, remedy in zip(self.readings, remedies, strict=True):
            yield f"If {reading.condition}:"
            yield f"  {remedy}"
        if self.doubt:
            yield self.doubt

    def __str__(self) -> str:
        return "\n".join(self.lines([reading.as_call() for reading in self.readings]))


def advised(
    error: ColumnsError, table: Preview, request: Request, *, losses: bool
) -> UnclearTableError:
    """Return the refusal with its remedies. `losses` says that the user took rows for examples."""
    guess, titles = _RoleGuesser(table, request), [table.titles[at] for at in table.places]
    readings = guess.of_candidates(surely=losses)
    if not readings and not losses and (doubt := guess.doubt()):
        return UnclearTableError(error.reason, titles, [], doubt)
    if not readings and error.pooled:
        readings = guess.of_pooled(error.pooled)
    return UnclearTableError(error.reason, titles, readings or guess.of_losses())


def _common_start(texts: list[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


class _RoleGuesser:
    def __init__(self, table: Preview, request: Request) -> None:
        self._table, self._request, self._titles = table, request, table.titles
        self._cells = {at: table.samples[at] for at in table.places}
        self._hints = {at: hint(self._titles[at]) for at in table.places}
        self._hints |= {at: self._hints[at] or Hint.ID for at in table.places if at < table.indices}
        self._hints |= dict.fromkeys(table.named("risk"), Hint.LOSS)
        self._kinds = {at: len(set(cells)) for at, cells in self._cells.items()}
        self._rows = max(map(len, self._cells.values()), default=0)
        self._numeric = [
            at
            for at, cells in self._cells.items()
            if any(map(is_value, cells)) and all(is_value(x, or_missing=True) for x in cells)
        ]

    def of_candidates(self, *, surely: bool) -> list[Reading]:
        """Return the readings with a row for each candidate, unless the rows may be examples."""
        filled = [at for at, cells in self._cells.items() if all(cells)]
        results = [at for at in self._numeric if not self._says(at, _NO_RESULT)]
        results = [at for at in results if self._hints[at] in (Hint.SCORE, Hint.LOSS, None)]
        if unfit := self._unfit():
            results = [at for at in results if self._hints[at] and at not in unfit]
        results = self._mapped("risk", "errors", "accuracy") or results
        if not results or self._has_examples():
            return []
        result = max(results, key=self._promise_as_result)
        names = self._names([at for at in filled if at != result], surely=surely)
        if not names or (self._rows > 2 and set(self._numbers(result)) <= {0, 1}):
            return []
        columns = {self._titles[at]: "name" for at in names}
        for at in (at for at in filled if at not in (*names, result)):
            role = misspelt(self._titles[at], _KEPT_ROLES)
            if role and self._titles[at].islower() and (at in self._numeric or role == "scale"):
                columns[self._titles[at]] = role
        settings = {} if "n" in (*columns.values(), *self._request.settings) else {"n": "N"}
        title = self._titles[result]
        rows = (
            ""
            if "size" in columns.values()
            else "each row is one predictor, fixed in advance, and "
        )
        if key(title) in ("errors", "nerrors", "errorcount", "mistakes"):
            condition = f"{rows}{title} counts its errors on n held-out examples"
            return [Reading(condition, False, columns | {title: "errors"}, [], settings)]
        if self._says(result, _UNBOUNDED) and "loss_range" not in self._request.settings:
            settings["loss_range"] = "GREATEST_POSSIBLE"  # a small mean does not bound each loss
        settings |= self._range([result], self._hints[result])
        return [
            Reading(
                f"{rows}{title} is a mean over n held-out examples, where {better} is better",
                False,
                columns | {title: "risk" if better == "lower" else "accuracy"},
                settings=settings,
            )
            for better in self._directions(result)
        ]

    def doubt(self) -> str:
        """Say why no reading is offered, if the rows seem to be candidates with unfit results."""
        unfit = [] if self._has_examples() or not self._hinted(Hint.NAME) else self._unfit()
        if not unfit:
            return ""
        return (
            "The bound needs a mean of bounded scores on examples that had no part in making "
            f"the candidate. By the heading, {self._listed(unfit)} no such mean."
        )

    def of_pooled(self, title: str) -> list[Reading]:
        """Return the readings in which this column names the candidates, or does not."""
        named = replace(self._request, columns={**self._request.columns, title: "name"})
        [place, *_], ids = self._table.named(title), self._mapped("id")
        if self._hints[place] is Hint.NAME:
            return _RoleGuesser(self._table, named).of_losses()
        condition = f"the rows of one id are repeats, whatever {brief(title)} holds"
        kept = Reading(condition, True, {**self._request.columns}, [*self._request.ignore, title])
        if self._kinds[place] > 1 and self._distinct(*ids, place) == self._distinct(*ids):
            return [kept]
        return [*_RoleGuesser(self._table, named).of_losses(), kept]

    def of_losses(self) -> list[Reading]:
        """Return the readings with a row for each example, or for each example and candidate."""
        names = [at for at in self._hinted(Hint.NAME) if self._kinds[at] < self._rows][:1]
        names = self._mapped("name") or names
        labels = self._mapped("label") or sorted(self._hinted(Hint.LABEL), key=self._is_answer)
        alike = [at for at in self._cells if labels and self._share_a_value(at, labels[0])]
        ids = self._mapped("id") or self._id(names + [x for x in alike if not self._hints[x]])
        plain = [x for x in self._hinted(Hint.LOSS, Hint.SCORE, None) if x not in (*ids, *names)]
        plain = [at for at in plain if at in self._numeric]
        plain = [at for at in plain if not self._says(at, _NO_RESULT) and self._held_out(at)]
        values = self._mapped("loss", "accuracy") or self._results(plain, bool(labels))
        readings = []
        if labels and not values:
            readings += self._of_predictions(ids, names, labels[0])
        # Beside a label that the user has named, plain numbers are predictions, in whatever code.
        if not (values := values or ([] if self._mapped("label") else plain)):
            return readings
        if names or len(values) == 1:
            names += self._factor(ids, names, values)
        if names:
            values = [max(values, key=self._promise_as_result)]
        return readings + self._of_values(ids, names, values)

    def _names(self, usable: list[int], *, surely: bool) -> list[int]:
        """Return a column that tells the rows apart, or else a name and a setting that do."""
        distinct = [at for at in usable if self._kinds[at] == self._rows]
        if named := [at for at in distinct if self._promise_as_name(at) >= (4 if surely else 1)]:
            return [max(named, key=self._promise_as_name)]
        if surely or self._hinted(Hint.ID):
            return []
        names = [at for at in usable if self._hints[at] is Hint.NAME]
        pairs = product(names, (at for at in usable if self._hints[at] in (None, Hint.OTHER)))
        return next(([*pair] for pair in pairs if self._tell_apart(*pair)), [])

    def _share_a_value(self, place: int, other: int) -> bool:
        classes = set(map(category, self._cells[place]))
        return not classes.isdisjoint(map(category, self._cells[other]))

    def _tell_apart(self, *places: int) -> bool:
        return self._distinct(*places) == self._rows

    def _distinct(self, *places: int) -> int:
        return len(set(zip(*(self._cells[at] for at in places), strict=True)))

    def _says(self, place: int, some: set[str]) -> bool:
        return not some.isdisjoint(words(self._titles[place]))

    def _has_examples(self) -> bool:
        return any(self._says(at, _EXAMPLES) for at in self._hinted(Hint.ID))

    def _held_out(self, place: int) -> bool:
        """Whether the heading allows it. A tracker may put train/ before every metric."""
        last = set(words(self._titles[place].rpartition("/")[2]))
        trained = last & TRAINING or (self._says(place, TRAINING) and not last & HELD_OUT)
        return not (trained or self._says(place, _EXTREMES))

    def _unfit(self) -> list[int]:
        """Return the results that are headed as no mean, or as not held out."""
        found = [at for at in self._numeric if self._says(at, _NO_MEANS)]
        results = (at for at in self._hinted(Hint.SCORE, Hint.LOSS) if at in self._numeric)
        return sorted({*found, *(at for at in results if not self._held_out(at))})

    def _of_predictions(self, ids: list[int], names: list[int], label: int) -> list[Reading]:
        others = [at for at in self._cells if at not in (*ids, *names, label)]
        others = [at for at in others if self._hints[at] not in (Hint.ID, Hint.OTHER)]
        alike = [at for at in others if self._share_a_value(at, label)]
        chosen = [at for at in alike if self._hints[at] is Hint.PREDICTION] or alike
        if not chosen or (names and (chosen[1:] or not ids)):
            return []
        title = self._titles[label]
        columns = {self._titles[at]: "id" for at in ids} | {title: "label"}
        columns |= {self._titles[at]: "name" for at in names}
        condition = f"{title} is the true label and {self._listed(chosen)} predictions of it"
        return [self._reading(condition, columns, chosen, "prediction")]

    def _of_values(self, ids: list[int], names: list[int], values: list[int]) -> list[Reading]:
        columns = {self._titles[at]: "id" for at in ids}
        rows = f"{self._titles[ids[0]]} tells" if ids else "the rows tell"
        if names and not ids:
            columns["COLUMN"], rows = "id", "a COLUMN, which you have to add, tells"
        columns |= {self._titles[at]: "name" for at in names}
        readings, varied = [], []
        if ids and not (names or values[1:] or self._tell_apart(*ids)):
            varied = [x for x in self._hinted(None) if self._kinds[x] > 1 and x not in ids]
            varied = [at for at in varied if self._table.holds_text(at)]
        for better in self._directions(values[0]):
            role, held = ("loss", "losses") if better == "lower" else ("accuracy", "scores")
            condition = f"{rows} independent examples apart and {self._listed(values)} {held}"
            condition += " of one candidate" * bool(varied)
            readings.append(self._reading(condition, columns, values, role))
            readings[-1].settings = self._range(values, None)
            readings[-1].ignore += [self._titles[at] for at in varied]
        return readings

    def _reading(
        self, condition: str, columns: dict[str, str], chosen: list[int], role: str
    ) -> Reading:
        """Give the chosen columns a role, by a wildcard if that is shorter."""
        titles = [self._titles[at] for at in chosen]
        free = [self._titles[at] for at in self._cells if at >= self._table.indices]
        others = [title for title in free if title not in {*titles, *columns}]
        start = _common_start(titles)
        end = _common_start([title[len(start) :][::-1] for title in titles])[::-1]
        wildcard = f"{escape(start)}*{escape(end)}"
        ignore = [title for title in others if fnmatchcase(title, wildcard)]
        if len(ignore) + 1 < len(titles):
            return Reading(condition, True, columns | {wildcard: role}, ignore)
        return Reading(condition, True, columns | dict.fromkeys(titles, role))

    def _id(self, taken: list[int]) -> list[int]:
        """Prefer a column that repeats, since repeats must not count as new examples."""
        texts = [at for at in self._hinted(None) if self._table.holds_text(at)]
        texts += self._table.named("name")
        for group in (self._hinted(Hint.ID), texts):
            if varied := [at for at in group if at not in taken and self._kinds[at] > 1]:
                repeated = [at for at in varied if self._kinds[at] < self._rows]
                repeated = [at for at in repeated if self._hints[at] or len(varied) == 1]
                return [max(repeated or varied, key=self._kinds.__getitem__)]
        return []

    def _factor(self, ids: list[int], names: list[int], values: list[int]) -> list[int]:
        """Return a column of a few values that tells apart what would be averaged as repeats."""
        few = [at for at in self._cells if self._kinds[at] <= self._rows // 2 and at not in values]
        known = [*ids, *names, *(at for at in few if self._hints[at] in (Hint.OTHER, Hint.ID))]
        if not ids or self._tell_apart(*known):
            return []
        few = [at for at in few if not (self._hints[at] or self._says(at, _TASKS))]
        return [at for at in few if self._tell_apart(*known, at)][:1]

    def _results(self, plain: list[int], labelled: bool) -> list[int]:
        """Return the columns that are headed as losses, or else those headed as scores."""
        scores = [at for at in plain if self._hints[at] is Hint.SCORE]
        if labelled:  # beside a label, a score may be a predicted probability
            scores = [at for at in scores if _SURELY_SCORES & {*words(self._titles[at])}]
        found = [at for at in plain if self._hints[at] is Hint.LOSS] or scores
        return [at for at in found if key(self._titles[at]) in _METRICS][:1] or found

    def _directions(self, place: int) -> list[str]:
        if self._hints[place] is Hint.LOSS:
            return ["lower"]
        if self._hints[place] is Hint.SCORE or self._request.higher_is_better:
            return ["higher"]
        return ["lower", "higher"]

    def _range(self, places: list[int], kind: Hint | None) -> dict[str, str]:
        most = max((x for place in places[:_SHOWN] for x in self._numbers(place)), default=0)
        if most <= 1 or "loss_range" in self._request.settings:
            return {}
        counts = all(x.is_integer() for x in self._numbers(places[0]))
        percent = kind and most <= 100 and not (counts or self._says(places[0], _UNBOUNDED))
        return {"loss_range": "100" if percent else "GREATEST_POSSIBLE"}

    def _promise_as_result(self, place: int) -> tuple[bool, ...]:
        found = set(words(self._titles[place]))
        hinted = self._hints[place] is not None or found == {"value"}
        # What is called a loss is often a log loss, which has no range.
        return hinted, bool(found & HELD_OUT), "loss" not in found, "split0" not in found

    def _promise_as_name(self, place: int) -> int:
        if self._hints[place] is Hint.NAME or key(self._titles[place]) in ("params", "number"):
            return 4
        if words(self._titles[place])[-1:] == ["name"]:
            return 3
        if self._table.holds_text(place):
            return 1 if self._says(place, _DATES) else 2
        return self._hints[place] in (Hint.ID, Hint.OTHER)

    def _is_answer(self, place: int) -> bool:
        return "answer" in words(self._titles[place])

    def _hinted(self, *kinds: Hint | None) -> list[int]:
        return [place for place, kind in self._hints.items() if kind in kinds]

    def _mapped(self, *roles: str) -> list[int]:
        """Return the columns that the user has named for these roles."""
        named = (theirs for theirs, ours in self._request.columns.items() if ours in roles)
        return [place for theirs in named for place in self._table.named(theirs)]

    def _numbers(self, place: int) -> Iterator[float]:
        for cell in set(islice(self._cells[place], SAMPLE)):
            with suppress(InputError):
                text = TRUTHS.get(cell.casefold()) or standard_cell(cell, None, whole=False)
                yield float(as_value(text)) / (100 if "%" in self._titles[place] else 1)

    def _listed(self, places: list[int]) -> str:
        shown = ", ".join(brief(self._titles[place]) for place in places[:4])
        return f"{shown}{', ...' * (len(places) > 4)} {'hold' if places[1:] else 'holds'}"
