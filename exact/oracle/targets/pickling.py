"""A function of this process in a form that a fresh interpreter can load."""

import decimal
import dis
import io
import pkgutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from exact.base.errors import InputError
from exact.base.text import brief

_CACHED = type(lru_cache(abs))

_WITHOUT_SETTINGS = {"builtins", "cloudpickle", "math", "decimal", "fractions", "statistics"}
_WITHOUT_SETTINGS |= {"functools", "itertools", "operator", "_operator", "typing", "types"}
"""Packages that have no settings, or only those that `_Pickler.text` sends along."""

_MAY_IMPORT = {"__import__", "eval", "exec"}


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file)
        self.packages: set[str | None] = set()
        """The packages that the pickled objects come from. None stands for any package."""

    def text(self, function: Callable[..., Any]) -> str:
        """The pickle in hexadecimal, with the settings that scripts make once for the process."""
        bits = sys.modules["mpmath"].mp.prec if "mpmath" in sys.modules else None
        limits = sys.getrecursionlimit(), sys.get_int_max_str_digits()
        self.dump((function, decimal.getcontext(), bits, *limits))
        return self._file.getvalue().hex()

    def reducer_override(self, item: Any) -> Any:
        self.packages.add(_package(item))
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


def _package(item: Any) -> str | None:
    """The package that an object comes from, or None if it is unknown or may import others."""
    if isinstance(item, CodeType):
        imports = any(step.opname == "IMPORT_NAME" for step in dis.get_instructions(item))
        return None if imports or _MAY_IMPORT.intersection(item.co_names) else "builtins"
    name = item.__name__ if isinstance(item, ModuleType) else getattr(item, "__module__", None)
    return str(name or type(item).__module__).partition(".")[0]


def pickled(function: Callable[..., Any], label: str) -> tuple[str, list[str], str | None]:
    """The arguments of `function_server.load_pickled`.

    A function of a package goes by name. One of a script, a notebook or a single file goes with
    the present values of the globals that it reads, if they can be pickled. Its module is named
    for import only if the function reaches a library, which that import may configure.
    """
    inner = function.func if isinstance(function, partial) else function
    module = sys.modules.get(getattr(inner, "__module__", None) or "")
    name = module.__name__ if module and _importable(module) else None
    path = [*map(str, sys.path)]
    if module and not (name and module.__package__):
        with suppress(Exception):
            text = _by_value(pickler := _Pickler(), function, module)
            self_contained = pickler.packages <= {module.__name__, *_WITHOUT_SETTINGS}
            return text, path, None if self_contained else name
    try:
        return _Pickler().text(function), path, name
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


def _by_value(pickler: _Pickler, function: Callable[..., Any], module: ModuleType) -> str:
    if module.__name__ in cloudpickle.list_registry_pickle_by_value():
        return pickler.text(function)
    cloudpickle.register_pickle_by_value(module)
    try:
        return pickler.text(function)
    finally:
        cloudpickle.unregister_pickle_by_value(module)
