"""Checks of the arguments of Python calls that are not exact numbers: switches, names, mappings."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from exact.base.errors import InputError
from exact.base.text import quoted


def plain(given: Any) -> Any:
    """A NumPy scalar as the Python value that it holds. Anything else as it is."""
    return given.item() if getattr(given, "shape", None) == () else given


def switch(name: str, given: Any) -> bool:
    """Text is refused, since "False" would count as true."""
    given = plain(given)
    if given is not None and not (isinstance(given, int) and given in (0, 1)):
        raise InputError(f"{name} is True or False, not {quoted(given)}")
    return bool(given)


def real(name: str, given: Any) -> float:
    """A setting, such as a tolerance or a time, that need not be exact."""
    if isinstance(given, numbers.Number | str) and not isinstance(given, bool):
        try:
            return float(given)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            pass
    raise InputError(f"{name} is a number, not {quoted(given)}")


def seconds(given: Any) -> float:
    """A timeout. One of more than eleven days is cut to that, which every timer can hold."""
    if not (timeout := real("the timeout", given)) > 0:
        raise InputError(f"the timeout is a positive number of seconds, not {quoted(given)}")
    return min(timeout, 1e6)


def several(given: Any) -> list[Any]:
    """The items of a collection, or else the one thing that was given."""
    given = plain(given)
    many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return list(given) if many else [given]


def words(name: str, given: Any) -> list[str]:
    """One name, several or None."""
    found = [] if given is None else several(given)
    if not all(isinstance(word, str) for word in found):
        raise InputError(f"{name} is a name or a list of names, not {quoted(given)}")
    return [*map(str, found)]


def by_name(name: str, given: Any) -> dict[str, Any]:
    """A mapping or None. A key is a name, or a position, which becomes text."""
    given = {} if given is None else given
    if not (isinstance(given, Mapping) and all(type(plain(key)) in (str, int) for key in given)):
        raise InputError(f"{name} is a dictionary by parameter name, not {quoted(given)}")
    found = {str(key): plain(x) for key, x in given.items()}
    if len(found) < len(given):
        raise InputError(f"{name} has a position twice, as a number and as text")
    return found
