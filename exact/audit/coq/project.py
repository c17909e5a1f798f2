"""The replay as files that a user can read and compile."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from exact.audit.coq.axioms import bundle
from exact.audit.coq.sentences import Sentence, in_order
from exact.audit.coq.theory import Sources, preamble
from exact.base.errors import InputError
from exact.base.files import Location, write_text

_MARK = "# Written by exact audit. Build with: coq_makefile -f _CoqProject -o Makefile && make\n"


@contextmanager
def _using(location: Location) -> Iterator[Path]:
    try:
        yield Path(location)
    except OSError as error:
        raise InputError(f"{location}: cannot be used as a folder: {error.strerror}") from None


def check_folder(location: Location) -> None:
    """Refuse a folder unless it is new, empty or from an earlier replay. Nothing is made."""
    with _using(location) as folder, suppress(FileNotFoundError):
        project = folder / "_CoqProject"
        ours = project.is_file() and project.read_bytes().startswith(_MARK.encode())
        if not ours and any(folder.iterdir()):
            raise InputError(f"{location}: this folder has other files: name a new or empty one")


def comment(text: str) -> str:
    """Coq reads brackets and strings even inside a comment, so none is left to be read."""
    plain = text.encode("unicode_escape").decode("ascii").replace('"', "'")
    return "(* " + re.sub(r"(?<=\()(?=\*)|(?<=\*)(?=\))", " ", plain) + " *)"


def write_project(location: Location, theory: Sources, goals: Mapping[Sentence, str]) -> None:
    """`goals` gives what to say of each. The sentences are the very ones that are put to Coq."""
    check_folder(location)
    with _using(location) as folder:
        folder.mkdir(parents=True, exist_ok=True)
    parts = ["\n".join(preamble(theory))]
    for sentence in in_order(goals):
        heading = f"{comment(goals[sentence])}\n" if sentence in goals else ""
        parts.append(f"{heading}{sentence}")
    parts += [bundle([goal.name for goal in goals]), "Print Assumptions everything.\n"]
    modules = {**theory, "Replay": "\n\n".join(parts)}
    listed = "".join(f"{name}.v\n" for name in modules)
    write_text(folder / "_CoqProject", f"{_MARK}-Q . Exact\n{listed}")
    for name, text in modules.items():
        write_text(folder / f"{name}.v", text)
