"""Reading and writing whole files, with errors that a user can act on."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from exact.base.errors import InputError, LimitError

Location = str | os.PathLike[str]


def _check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"needed the path of a file, not {type(path).__name__}")


def read_text(path: Location, most_bytes: int) -> str:
    _check_path(path)
    try:
        with Path(path).open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > most_bytes:
        raise LimitError(f"{path}: the file may have {most_bytes:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
        line, column = before.count(b"\n") + 1, len(before) - before.rfind(b"\n")
        raise InputError(f"{path}:{line}:{column}: this is not UTF-8 text") from None


def check_writable(path: Location) -> None:
    """Refuse, before any long work, a path that plainly cannot be written."""
    target = os.path.realpath(path)
    folder = os.fspath(path).endswith(os.sep) or os.path.isdir(target)
    if folder or not os.path.isdir(os.path.dirname(target)):
        raise InputError(f"{path}: cannot be written: it is no file in a folder that exists")


def refuse_overwriting(path: Location, others: Iterable[Location], option: str) -> None:
    """Refuse an output that is one of these files under any name, or is a derivation."""
    same = Path(os.path.realpath(path)).suffix.lower() == ".proof"
    for other in others:
        with suppress(OSError, ValueError):  # it need not name a file
            same = same or os.path.realpath(path) == os.path.realpath(other)
            same = same or os.path.samefile(path, other)
    if same:
        raise InputError(f"{option} would overwrite {path}: give it a name of its own")


def write_text(path: Location, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Location, data: bytes) -> None:
    """Write the file whole or not at all."""
    _check_path(path)
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.parent / f".exact-{os.urandom(8).hex()}"
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: cannot be written: it is not a regular file")
        try:
            draft.touch()
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
