"""Methods that `exact.display` supplies to the classes of the layers below it."""

from collections.abc import Callable
from importlib import import_module
from types import MethodType
from typing import Any


class Hook:
    """The function "MODULE:NAME" of `exact.display` as a method, imported when it is first used."""

    def __init__(self, place: str) -> None:
        self._module, _, self._name = place.partition(":")

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., Any]:
        module = import_module(f"exact.display.{self._module}")
        function: Callable[..., Any] = getattr(module, self._name)
        return function if instance is None else MethodType(function, instance)
