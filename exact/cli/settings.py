"""The `name=value` arguments that several commands take."""

from collections.abc import Iterable

from exact.base.errors import InputError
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
