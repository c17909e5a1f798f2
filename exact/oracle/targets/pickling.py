"""A function of this process in a form that a fresh interpreter can load."""

import decimal
import io
import pkgutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from types import ModuleType
from typing import Any

import cloudpickle

from exact.base.errors import InputError
from exact.base.text import brief

_CACHED = type(lru_cache(abs))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, item: Any) -> Any:
        # A cached function pickles as its name, which finds nothing if it is a script's.
        if isinstance(item, _CACHED) and not _importable(sys.modules.get(item.__module__)):
            return lru_cache(**item.cache_parameters()), (item.__wrapped__,)
        # A ufunc has no module, and pickle would take the first that has imported it.
        if not hasattr(item, "__module__") and type(item).__name__ == "ufunc":
            own = item.__name__
            for name, module in [*sys.modules.items()]:
                if getattr(module, "__dict__", {}).get(own) is item and _importable(module):
                    return pkgutil.resolve_name, (f"{name}:{own}",)
        return super().reducer_override(item)


def pickled(function: Callable[..., Any], label: str) -> tuple[str, list[str], str | None]:
    """The arguments of `function_server.load_pickled`.

    A function of a package goes by name. One of a script, a notebook or a single file goes with
    the present values of the globals that it reads, if they can be pickled.
    """
    inner = function.func if isinstance(function, partial) else function
    module = sys.modules.get(getattr(inner, "__module__", None) or "")
    name = module.__name__ if module and _importable(module) else None
    path = [*map(str, sys.path)]
    if module and not (name and module.__package__):
        with suppress(Exception):
            return _by_value(function, module), path, name
    try:
        return _dumped(function), path, name
    except Exception as error:
        raise InputError(
            f"{label} cannot be sent to a fresh interpreter ({brief(error)}); "
            'put it in a file and name it as "FILE.py:NAME"'
        ) from None


def _importable(module: ModuleType | None) -> bool:
    """False also for a module that calls us while it is imported, and would do so again."""
    spec = getattr(module, "__spec__", None)
    if spec is None or module is sys.modules["__main__"] or getattr(spec, "_initializing", False):
        return False
    return any(finder.find_spec(spec.name.partition(".")[0], None) for finder in sys.meta_path)


def _by_value(function: Callable[..., Any], module: ModuleType) -> str:
    if module.__name__ in cloudpickle.list_registry_pickle_by_value():
        return _dumped(function)
    cloudpickle.register_pickle_by_value(module)
    try:
        return _dumped(function)
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def _dumped(function: Callable[..., Any]) -> str:
    """With the precisions of `decimal` and mpmath, which scripts set once for the process."""
    bits = sys.modules["mpmath"].mp.prec if "mpmath" in sys.modules else None
    _Pickler(file := io.BytesIO()).dump((function, decimal.getcontext(), bits))
    return file.getvalue().hex()
