"""The certificates that are stored with the library, which spare searching for its theorems."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

from exact.audit.evidence.saved import SavedTheorem, index


def stored(file: str, name: str) -> SavedTheorem | None:
    """The saved block of this name in `proofs/FILE.json`. It is unchecked, and may be stale."""
    return _index(file)(name)


@cache
def _index(file: str) -> Callable[[str], SavedTheorem | None]:
    path = files("exact.proofs").joinpath(f"{file}.json")
    return index(path.read_text("utf-8")) if path.is_file() else lambda name: None


def forget() -> None:
    """Read the files again at the next use."""
    _index.cache_clear()
