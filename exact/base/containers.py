"""The one reader of users' containers: lists, mappings, NumPy arrays, pandas, polars and Arrow.

A plain conversion to NumPy drops labels and masks, and gives all columns one type. This keeps them.
"""

import io
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.text import brief, quoted

_UNLABELLED = {int, float, str, list, np.ndarray}


def labels_of(given: Any) -> Any:
    """Return the keys of a mapping or the index of a pandas Series, and None for anything else."""
    if isinstance(given, Mapping):
        return list(given)
    is_series = getattr(given, "ndim", None) == 1 and hasattr(given, "keys")
    return given.keys() if is_series else None


def unwrapped(given: Any, name: str) -> Any:
    """Return the elements as a list or an array, masked if they were, or else `given` itself."""
    if isinstance(given, list | np.ndarray | str):
        return given
    if isinstance(given, Mapping):
        return list(given.values())
    if isinstance(given, Set | bytes | bytearray):
        raise InputError(f"{name}: needed numbers in order, got a {type(given).__name__}")
    if type(getattr(given, "dtype", None)).__name__ == "Struct":  # NumPy would drop its field names
        return list(given)
    if hasattr(given, "__array__"):
        return np.asanyarray(given)
    return list(given) if isinstance(given, Iterable) else given


def first_masked(array: NDArray[Any]) -> list[int] | None:
    """Return the index of the first masked element, if there is one."""
    if type(array) is np.ndarray or not np.ma.is_masked(array):
        return None
    return list(np.argwhere(np.ma.getmaskarray(array))[0].tolist())


def aligned(containers: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    """Unwrap the labelled containers, in the order of the first of them, and return its labels too.

    >>> aligned({"risk": {"a": 1, "b": 2}, "size": {"b": 20, "a": 10}, "n": 5})
    ({'risk': [1, 2], 'size': [10, 20], 'n': 5}, ['a', 'b'])
    """
    others = (name for name, x in containers.items() if type(x) not in _UNLABELLED)
    labelled = {name: x for name in others if (x := labels_of(containers[name])) is not None}
    if not labelled:
        return dict(containers), None
    first, order = next(iter(labelled.items()))
    found = dict(containers)
    for name, labels in labelled.items():
        found[name] = values = unwrapped(containers[name], name)
        if labels is order or _same_order(labels, order):
            continue
        places = _places(labels, order, f"{name} and {first}")
        if first != next(iter(containers)):
            raise InputError(
                f"{name} and {first} have their labels in different orders, and "
                f"{next(iter(containers))} has none to tell which is meant"
            )
        found[name] = [values[x] for x in places] if isinstance(values, list) else values[places]
    return found, order


def _same_order(labels: Any, order: Any) -> bool:
    if isinstance(labels, list) or isinstance(order, list):
        return list(labels) == list(order)
    return bool(labels.equals(order))


def _places(labels: Iterable[Hashable], order: Sequence[Hashable], both: str) -> list[int]:
    listed = list(labels)
    places = {label: place for place, label in enumerate(listed)}
    if unpaired := places.keys() ^ set(order):
        lone = next(label for label in (*order, *listed) if label in unpaired)
        raise InputError(f"{both} are paired by label, but only one of them has {quoted(lone)}")
    if not len(listed) == len(places) == len(order):
        raise InputError(f"{both} are paired by label, but a label repeats")
    return [places[label] for label in order]


class Frame(NamedTuple):
    """A table in memory, as arrays of rows that stand side by side, each with a type of its own."""

    header: list[Hashable]
    parts: list[NDArray[Any]]
    """Either one array with all the columns, or an array of one column for each."""
    labels: Any = None
    """The labels of the rows, such as a pandas index, unless they are among the columns."""
    levels: int = 0
    """How many of the first columns were an index."""

    def column(self, place: int) -> NDArray[Any]:
        return self.parts[place][:, 0] if len(self.parts) > 1 else self.parts[0][:, place]

    def flattened(self) -> "Frame":
        """Return the table with a column such as `a.b` for each key of a column `a` of mappings."""
        if all(part.dtype != object or not len(part) for part in self.parts):
            return self
        header, parts = list[Hashable](), list[NDArray[Any]]()
        for place, heading in enumerate(self.header):
            column = self.column(place)
            if not isinstance(column[0], Mapping):
                header.append(heading)
                parts.append(column[:, np.newaxis])
                continue
            records = [x if isinstance(x, Mapping) else {} for x in column]
            for key in dict.fromkeys(key for record in records for key in record):
                header.append(f"{heading}.{key}")
                parts.append(_matrix([record.get(key) for record in records], str(key), 1))
        return self if header == self.header else Frame(header, parts, *self[2:]).flattened()

    def with_labels(self) -> "Frame":
        """Return the table with the labels of its rows as a first column without a heading."""
        columns = [self.column(place)[:, np.newaxis] for place in range(len(self.header))]
        return Frame(["", *self.header], [_matrix(self.labels, "index", 1), *columns], levels=1)


def read_frame(given: Any, name: str) -> Frame:
    """Read a data frame, a record array, a mapping of columns, a matrix, or a list of rows."""
    if isinstance(given, io.TextIOBase) or type(given).__name__ == "LazyFrame":
        raise InputError(f"{name}: needed a table in memory or a path, got {type(given).__name__}")
    if isinstance(given, Sequence) and any(labels_of(row) is not None for row in given):
        rows, labels = aligned({f"row {place}": row for place, row in enumerate(given)})
        return Frame(list(labels), [_matrix(list(rows.values()), name, 2)])
    header = _header(given)
    if header is None:
        matrix = _matrix(given, name, 2)
        title = getattr(given, "name", None)  # that of a Series
        header = [title] if title and isinstance(title, str) else [*range(matrix.shape[1])]
        return Frame(header, [matrix], labels_of(given))
    if len(set(header)) < len(header):
        twice = next(heading for heading in header if header.count(heading) > 1)
        raise InputError(f"{name}: two columns are named {brief(twice)}")
    columns, labels = aligned({f"column {quoted(x)}": given[x] for x in header})
    parts = [_matrix(column, where, 1) for where, column in columns.items()]
    for heading, part in zip(header, parts, strict=True):
        if len(part) != len(parts[0]):
            first, other = brief(header[0]), brief(heading)
            raise InputError(f"{first} has {len(parts[0]):,} rows, but {other} has {len(part):,}")
    # The named levels of a pandas index are columns that `set_index` has set aside.
    levels = [x for x in getattr(labels, "names", ()) if x is not None and x not in header]
    if levels and len(levels) == labels.nlevels:
        level_parts = [_matrix(labels.get_level_values(level), name, 1) for level in levels]
        return Frame([*levels, *header], [*level_parts, *parts], levels=len(levels))
    return Frame(header, parts, labels)


def _header(given: Any) -> list[Hashable] | None:
    """Arrow's tables, the other data frames and record arrays each list their columns their way."""
    if isinstance(given, Mapping):
        return list(given)
    if getattr(given, "ndim", None) == 1 and hasattr(given, "keys"):
        return None  # a Series takes any label for an attribute
    fields = getattr(getattr(given, "dtype", None), "names", None)
    for found in (getattr(given, "column_names", None), getattr(given, "columns", None), fields):
        if isinstance(found, Iterable):
            return list(found)
    return None


def _matrix(given: Any, name: str, most_dimensions: int) -> NDArray[Any]:
    """Return an array of rows. A flat container becomes one column."""
    elements = unwrapped(given, name)
    array: NDArray[Any]
    try:
        # Left to choose a type for a list, NumPy would round big integers or turn floats to text.
        if not isinstance(elements, list):
            array = np.asanyarray(elements)
        elif most_dimensions == 1:
            array = np.fromiter(elements, object, len(elements))
        elif any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, elements))):
            array = np.ma.stack([np.ma.array(row, object) for row in elements])
        else:
            array = np.array(elements, object)
    except ValueError:
        raise InputError(f"{name}: needed rows of equal length") from None
    if not 1 <= array.ndim <= most_dimensions:
        found = f"the shape {array.shape}" if array.ndim else quoted(given)
        raise InputError(f"{name}: needed a value for each row and column, got {found}")
    if array.ndim < most_dimensions and len(array) and np.ndim(array[0]):
        raise InputError(f"{name}: needed rows of equal length, with one number in each place")
    return array if array.ndim == 2 else array[:, np.newaxis]
