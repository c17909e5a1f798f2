"""The `name=value` arguments that several commands take."""

from collections.abc import Iterable, Sequence

from exact.base.errors import InputError, suggestion
from exact.base.text import brief


def read_settings(words: Iterable[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for word in words:
        name, equals, text = (part.strip() for part in word.partition("="))
        if not (name and equals and text):
            raise InputError(f"expected name=value without spaces, found {brief(word)!r}")
        if name in settings:
            raise InputError(f"{brief(name)} is given twice")
        settings[name] = text
    return settings


def refuse_unknown_settings(names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            hint = suggestion(name.casefold(), known, otherwise="there are")
            raise InputError(f"there is no setting {brief(name)}{hint}")
