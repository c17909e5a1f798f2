"""Named candidates grouped into scales, each of which shares its weight among its members."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from flint import fmpq

from exact.base.arguments import plain
from exact.base.errors import InputError, suggestion
from exact.base.text import brief, quoted
from exact.numbers.value import as_number, describe
from exact.selection.columns import Exact, exactly


class Scales:
    """One entry for each member of each scale, since nested scales share candidates.

    An entry with size 1 and weight w/M has the budget alpha*w/M, as in a scale of size M and weight
    w. So the least score over the entries is the least over the scales of the least within each.
    """

    def __init__(self, names: Sequence[Hashable], scales: Any = None, weights: Any = None) -> None:
        self.grouped = scales is not None
        self.candidates: Sequence[int] = range(len(names))
        """For each entry, the index of its candidate."""
        self.labels = list(names)
        """For each entry, the name of its scale."""
        self.weights: Any = fmpq(1, len(names))
        """For each entry its share of alpha, or one share for all."""
        if scales is not None or weights is not None:
            members = _members(names, names if scales is None else scales)
            shares = _weights(list(members), weights)
            self.candidates = [index for group in members.values() for index in group]
            self.labels = [label for label, group in members.items() for _ in group]
            self.weights = [shares[label] / len(members[label]) for label in self.labels]

    def keep(self, kept: Sequence[int]) -> None:
        """Drop all other candidates, whose shares stay unspent, and number these from 0."""
        places = {index: place for place, index in enumerate(kept)}
        entries = [entry for entry, index in enumerate(self.candidates) if index in places]
        self.candidates = [places[self.candidates[entry]] for entry in entries]
        self.labels = [self.labels[entry] for entry in entries]
        if isinstance(self.weights, list):
            self.weights = [self.weights[entry] for entry in entries]

    def spread(self, values: Sequence[Any]) -> list[Any]:
        """A value for each candidate, as one for each entry."""
        return [values[index] for index in self.candidates]


def _listed(given: Any, name: str, needed: str) -> list[Any]:
    if isinstance(given, str | bytes) or not isinstance(plain(given), Iterable):
        raise InputError(f"{name}: needed {needed}, got {quoted(given)}")
    return list(given)


def _members(names: Sequence[Hashable], scales: Any) -> dict[Hashable, list[int]]:
    members: dict[Hashable, list[int]] = {}
    if not hasattr(scales, "items"):
        labels = _listed(scales, "scales", "a label for each candidate, or a mapping")
        if len(labels) != len(names) or not all(isinstance(x, Hashable) for x in labels):
            raise InputError(
                f"scales: needed a label for each of the {len(names):,} candidates, "
                "or a mapping from each scale's name to its candidates"
            )
        for index, label in enumerate(labels):
            members.setdefault(label, []).append(index)
        return members
    places = {name: index for index, name in enumerate(names)}
    for label, group in scales.items():
        where = f"scale {brief(str(label))}"
        if not (listed := _listed(group, where, "a list of candidates")):
            raise InputError(f"{where} has no candidate")
        listed = [name for word in listed for name in _matches(word, places)]
        for name in listed:
            if not isinstance(name, Hashable) or name not in places:
                hint = suggestion(str(name), map(str, names))
                raise InputError(f"{where}: there is no candidate {quoted(name)}{hint}")
        members[label] = sorted({places[name] for name in listed})
    if outside := set(places.values()).difference(*members.values()):
        raise InputError(f"the candidate {brief(str(names[min(outside)]))} is in no scale")
    return members


def _matches(word: Any, names: Collection[Hashable]) -> list[Any]:
    """Return the names that a wildcard matches, or else the word itself."""
    if not isinstance(word, str) or word in names:
        return [word]
    return [name for name in names if fnmatchcase(str(name), word)] or [word]


def _weights(labels: list[Hashable], weights: Any) -> Mapping[Hashable, Exact]:
    if weights is None:
        return dict.fromkeys(labels, fmpq(1, len(labels)))
    if hasattr(weights, "items"):
        given = dict(weights.items())
    elif len(listed := _listed(weights, "weights", "one for each scale")) == len(labels):
        given = dict(zip(labels, listed, strict=True))
    else:
        raise InputError(f"there are {len(labels):,} scales, but {len(listed):,} weights")
    known = set(labels)
    for label in given:
        if label not in known:
            hint = suggestion(str(label), map(str, labels))
            raise InputError(f"weights: there is no scale {quoted(label)}{hint}")
    shares = {}
    for label in labels:
        name = f"the weight of {brief(str(label))}"
        if label not in given:
            raise InputError(f"{name} is missing; give a weight to every scale or to none")
        shares[label] = exactly(weight := as_number(given[label], name))
        if not 0 < shares[label] <= 1:
            raise InputError(f"{name} must be above 0 and at most 1, but is {describe(weight)}")
    return shares
