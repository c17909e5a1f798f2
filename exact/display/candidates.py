"""The three kinds of selection in the one shape that tables and pictures need."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.display.labels import scaled
from exact.numbers.value import Value
from exact.selection.countable import CountableSelection
from exact.selection.family import ValueSequence
from exact.selection.named import NamedSelection
from exact.selection.selector import Selection

AnySelection = Selection | NamedSelection | CountableSelection


class Candidates(NamedTuple):
    kind: str
    name: Callable[[int], str]
    risks: Sequence[Value]
    scores: Sequence[Value]
    minimizers: list[int]
    first: int = 0
    """The number by which the first candidate goes."""


def candidates(choice: AnySelection, names: Iterable[Any] | None = None) -> Candidates:
    if isinstance(choice, NamedSelection):
        if names is None:
            names = [scaled(name, scale) for scale, name in choice.entries]
        return candidates(choice.selection, names)
    if isinstance(choice, CountableSelection):
        places = [scale - 1 for scale in choice.minimizers]
        found = Candidates("scale", lambda i: str(i + 1), choice.risks, choice.scores, places, 1)
    else:
        found = Candidates("index", str, choice.risks, choice.scores, choice.minimizers)
        names = choice.names if names is None else names
    if names is None:
        return found
    if len(listed := list(names)) != len(found.scores):
        raise InputError(f"there are {len(found.scores):,} candidates, but {len(listed):,} names")
    return found._replace(kind="candidate", name=lambda i: str(listed[i]))


def best_places(scores: Sequence[Value], minimizers: list[int], count: int) -> list[int]:
    """Return the places of the least scores: the minimisers, then the rest by their floats."""
    ranked = floats(scores).argsort(kind="stable")[:count].tolist()
    return list(dict.fromkeys([*minimizers[:count], *ranked]))[:count]


def floats(values: Sequence[Value]) -> NDArray[np.float64]:
    return values.floats() if isinstance(values, ValueSequence) else np.array([*map(float, values)])
