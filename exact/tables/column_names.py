"""How headings are compared, and what one suggests about its column.

A suggestion never decides how a table is read. It only leads to a refusal, and to the advice in it.
"""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import Enum
from functools import lru_cache
from itertools import takewhile

from exact.base.errors import InputError
from exact.base.text import brief

_INDEX = re.compile(r"|index|level\d+|unnamed:\d+")
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|\d+|#")
_FOLDS = re.compile(r"(cv|k)?fold(id|idx|\d*)|split[1-9]\d*(test|train).+")
_OVER_FOLDS = re.compile(
    r"(mean|std|rank|split0)(test|train).+|(mean)?scoretime"
    r"|(mean)?cv(mean|score|error|accuracy|risk|loss)"
)
_SPLIT = re.compile(
    r"(.* )?(split|set|subset|dataset|partition|phase|stage|mode)( name)?|(is |in )train(ing)?"
)
_SAMPLE_SIZE = re.compile(
    r"(n|num|number of|#) ((test|eval|val) )?(examples|questions|items|obs|observations)"
    r"|(n|num) (test|eval|val)( samples)?|(test|eval|val)( set)? (n|size|samples|examples)"
)

HELD_OUT = {"test", "val", "valid", "validation", "eval", "dev", "holdout"}
TRAINING = {"train", "training"}


class Hint(Enum):
    """What a column seems to hold."""

    NAME = "names of candidates"
    OTHER = "other data"
    ID = "the ids of examples"
    LOSS = "losses"
    PREDICTION = "predictions"
    LABEL = "true labels"
    SCORE = "scores, where higher is better"


_HEADINGS = {
    Hint.NAME: r"(model|candidate|method|algorithm|estimator|classifier|predictor|system"
    r"|checkpoint)"
    r"( name| id)?|(run )?name",
    Hint.OTHER: r"(sample )?weight|risk|date|timestamp"
    r"|(seed|epoch|step|run|trial|attempt|rep|repeat|repetition)( id| idx| index)?",
    Hint.ID: r"(.* )?(id|idx|index|uid|uuid|qid)|i|#|no|nr"
    r"|(row|obs|observation|example|sample|item|case|question|prompt|problem|query|doc|patient"
    r"|image|instance|user)"
    r"( ?(id|no|number))?",
    Hint.LOSS: r"(.* )?(loss(es)?|err(ors?)?|mistakes?|wrong|incorrect|wer|risk|mse|mae)( .*)?",
    Hint.PREDICTION: r"(.* )?(y?pred(s|icted|ictions?)?\d*|y ?hat|prob(s|a|ability)?)( .*)?",
    Hint.LABEL: r".*(labels?|truth)|(.* )?(targets?|true|gold|gt|actual|answer|class|outcome)"
    r"|(true|gold|actual|expected|reference)( .*)?|y ?(true|test|val|valid|obs)?",
    Hint.SCORE: r".*(accura(cy|cies|te)|correct|score).*"
    r"|(.* )?(acc\d*|match|em|pass(ed)?|f1|auc|top ?\d|rewards?|success|solved|resolved|right|hits?"
    r"|wins?|precision|recall|bleu|rouge\d?|dice|iou)( .*)?",
}


def key(heading: str) -> str:
    """The heading without case, spaces, or a percent sign for its unit."""
    return re.sub(r"[\s_-]|[(\[]?%[)\]]?\s*$", "", heading).casefold()


def words(heading: str) -> list[str]:
    """Split a heading at signs and capitals.

    >>> words("metrics.valTop1_err")
    ['metrics', 'val', 'top1', 'err']
    """
    return [word.casefold() for word in _WORD.findall(heading)]


@lru_cache(maxsize=2**12)
def hint(heading: str) -> Hint | None:
    if re.fullmatch(_HEADINGS[Hint.NAME], " ".join(words(heading.rpartition(".")[2]))):
        return Hint.NAME  # also at the end of a path, such as meta.model
    spaced = " ".join(words(heading))
    return next((kind for kind, form in _HEADINGS.items() if re.fullmatch(form, spaced)), None)


def misspelt(heading: str, roles: Iterable[str]) -> str | None:
    """Return the role that the heading spells, or spells but for a slip of the hand."""
    return next(iter(get_close_matches(heading.casefold(), list(roles), 1, 0.75)), None)


def is_index(heading: str) -> bool:
    """Whether pandas heads an index so."""
    return bool(_INDEX.fullmatch(key(heading)))


def leading_indices(header: Sequence[str]) -> int:
    """How many of the first columns are headed as pandas heads an index."""
    return len(list(takewhile(is_index, header)))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether these are the whole numbers from 0 or from 1, in order."""
    return any(all(x == str(i) for i, x in enumerate(cells, start)) for start in (0, 1))


def gives_sample_size(heading: str) -> bool:
    """Whether the heading is that of a number of held-out examples."""
    return bool(_SAMPLE_SIZE.fullmatch(" ".join(words(heading))))


def names_split(heading: str) -> bool:
    """Whether the column may say which rows were trained on, and which were held out."""
    return bool(_SPLIT.fullmatch(" ".join(words(heading))))


def refuse_training_rows(heading: str, cells: Iterable[str]) -> None:
    """Refuse if a column that `names_split` marks some rows as trained on, and others as not."""
    kinds = set(cells)
    trained = {cell for cell in kinds if TRAINING.intersection(words(cell))}
    if len(kinds) > 1 and (TRAINING.intersection(words(heading)) or set() < trained < kinds):
        raise InputError(
            f"the column {brief(heading)} marks some rows as training data, and the bound holds "
            "only on examples that had no part in making a candidate; keep just the held-out "
            "rows, or --ignore the column if no candidate was trained on any"
        )


def refuse_cross_validation(header: Iterable[str], *, one_split: bool = False) -> None:
    """Refuse a table with folds, or with means over splits unless there was just one split."""
    forms = [_FOLDS] if one_split else [_FOLDS, _OVER_FOLDS]
    if found := [x for x in header if any(form.fullmatch(key(x)) for form in forms)]:
        raise cross_validation(min(found, key=lambda x: not x.startswith("mean_test")))


def cross_validation(heading: str) -> InputError:
    return InputError(
        f"the column {brief(heading)} comes from cross-validation, which carries no such "
        "guarantee: each fold scores a different predictor, fitted on the observations of the "
        "other folds, so the losses are not independent draws for one fixed predictor. Fit "
        "each candidate once, and give its losses on observations that none was fitted on"
    )
