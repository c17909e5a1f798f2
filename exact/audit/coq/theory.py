"""The files of `proofs/coq/`, compiled once and kept in the user's cache."""

import hashlib
import os
import re
import shutil
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from graphlib import TopologicalSorter
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from exact.audit.coq.obligations import MODULES
from exact.audit.coq.programs import Programs
from exact.audit.coq.sentences import Sentence
from exact.base.errors import InputError

Sources = Mapping[str, str]
"""The text of each module, by name."""


def bundled() -> dict[str, str]:
    paths = [p for p in files("exact.proofs").joinpath("coq").iterdir() if p.name.endswith(".v")]
    return dict(sorted((path.name.removesuffix(".v"), path.read_text("utf-8")) for path in paths))


def _imports(text: str) -> list[str]:
    lists = re.findall(r"^From Exact Require (?:Import |Export )?([\w\s]+)\.", text, re.MULTILINE)
    return " ".join(lists).split()


def theorems(sources: Sources) -> dict[str, Sentence]:
    """Each `Theorem` that is not a row's, so that Coq lists what it assumes."""
    names = [
        f"{module}.{name}"
        for module, text in sources.items()
        if module not in MODULES
        for name in re.findall(r"^Theorem (\w+)", text, re.MULTILINE)
    ]
    return {name: Sentence(name.replace(".", "_"), "_", f"@Exact.{name}") for name in names}


def preamble(sources: Sources) -> list[str]:
    """The words of the statements are imported last, so that nothing hides them."""
    return [
        "From Coq Require Import List Reals.",
        f"From Exact Require {' '.join(sources)}.",
        "From Exact Require Import Sorts Linear Slopes Enclosure Tactics Witnesses Vocabulary.",
        "Import ListNotations.",
        "Open Scope R_scope.",
    ]


def compiled(sources: Sources, installation: str, programs: Programs) -> Path:
    """A folder with the compiled modules. It appears whole, so replays can share the cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "exact", "coq")
    digest = hashlib.sha256(repr((installation, *sources.items())).encode()).hexdigest()
    folder = cache / digest[:24]
    try:
        if folder.is_dir() and not all((folder / f"{name}.vo").is_file() for name in sources):
            shutil.rmtree(folder)  # a cleaner of caches has taken some of it
        if not folder.is_dir():
            cache.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as scratch:
                _build(sources, draft := Path(scratch, "draft"), programs)
                draft.rename(folder)
    except OSError as error:
        if not os.path.isdir(folder):  # or else another replay was first
            raise InputError(
                f"{cache}: the compiled theory cannot be kept here: {error.strerror}; "
                "set XDG_CACHE_HOME to a folder that you can write"
            ) from None
    return folder


def _build(sources: Sources, folder: Path, programs: Programs) -> None:
    folder.mkdir()
    for name, text in sources.items():
        (folder / f"{name}.v").write_text(text, "utf-8")
    order = TopologicalSorter({name: _imports(text) for name, text in sources.items()})
    order.prepare()
    running: dict[Future[None], str] = {}
    while order.is_active():
        for name in order.get_ready():
            running[programs.pool.submit(programs.compile, folder, f"{name}.v")] = name
        for finished in wait(running, return_when=FIRST_COMPLETED).done:
            finished.result()
            order.done(running.pop(finished))
