"""The replay as files that a user can read and compile."""

import re
from collections.abc import Mapping
from pathlib import Path

from exact.audit.coq.axioms import bundle
from exact.audit.coq.sentences import Sentence, in_order
from exact.audit.coq.theory import Sources, preamble
from exact.base.errors import InputError
from exact.base.files import Location, write_text

_MARK = "# Written by exact audit. Build with: coq_makefile -f _CoqProject -o Makefile && make\n"


def claim_folder(location: Location) -> Path:
    """A folder in which nothing is lost: a new one, an empty one, or that of an earlier replay."""
    folder = Path(location)
    project = folder / "_CoqProject"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        ours = project.is_file() and project.read_bytes().startswith(_MARK.encode())
        if not ours and any(folder.iterdir()):
            raise InputError(f"{location}: this folder has other files: name a new or empty one")
    except OSError as error:
        raise InputError(f"{location}: cannot be used as a folder: {error.strerror}") from None
    return folder


def comment(text: str) -> str:
    """Coq reads brackets and strings even inside a comment, so none is left to be read."""
    plain = text.encode("unicode_escape").decode("ascii").replace('"', "'")
    return "(* " + re.sub(r"(?<=\()(?=\*)|(?<=\*)(?=\))", " ", plain) + " *)"


def write_project(folder: Path, theory: Sources, goals: Mapping[Sentence, str]) -> None:
    """`goals` gives what to say of each. The sentences are the very ones that are put to Coq."""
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
