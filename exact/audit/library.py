"""The bundled derivations, and the order in which files may cite each other."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import PurePath

from exact.audit.language import parse
from exact.audit.theorems import Citable, Theorem

OPEN = ["inequalities", "sums", "asymptotics", "chance", "moments", "tails"]
OPEN += ["validity", "learning"]
"""The files whose theorems every step may apply. Each has its certificates stored beside it."""

_CITED = ["kraft", "guarantees", "observations", "rates", "findings", "sequential"]
STORED = [*OPEN, *_CITED]
"""The files with stored certificates. The search for those of any other is quick."""

_ORDER = [*OPEN, "hoeffding", "oracle_basic", "oracle_scales", *_CITED]
"""A file may cite those before it. Any others come last."""


def parse_files(texts: Iterable[tuple[str, str]], others: Citable) -> list[Theorem]:
    """Texts, each with its name, that may cite those before them and then `others`."""
    theorems: list[Theorem] = []

    def earlier() -> dict[str, Theorem]:
        return {**others(), **_by_name(theorems)}

    for text, name in texts:
        theorems += parse(text, name, cache(earlier))
    return theorems


def _by_name(theorems: Iterable[Theorem]) -> dict[str, Theorem]:
    return {theorem.name: theorem for theorem in theorems}


@cache
def _files() -> list[str]:
    names = (path.name for path in files("exact.proofs").iterdir())
    found = {name.removesuffix(".proof") for name in names if name.endswith(".proof")}
    return [name for name in _ORDER if name in found] + sorted(found.difference(_ORDER))


@cache
def bundled(file: str) -> list[Theorem]:
    """The blocks of `proofs/FILE.proof`."""
    before = _files()[: _files().index(file)]
    earlier = cache(lambda: _by_name(theorem for name in before for theorem in bundled(name)))
    text = files("exact.proofs").joinpath(f"{file}.proof").read_text("utf-8")
    return parse(text, f"proofs/{file}.proof", earlier)


def library() -> list[Theorem]:
    return [theorem for file in _files() for theorem in bundled(file)]


@cache
def citable() -> dict[str, Theorem]:
    """Every bundled block by name."""
    return _by_name(library())


@cache
def open_theorems() -> dict[Theorem, str]:
    """In order, the theorems that every search may apply without a citation, with their files."""
    found = ((theorem, file) for file in _files() if file in OPEN for theorem in bundled(file))
    return {theorem: file for theorem, file in found if not theorem.counterexample}


def stored_with(theorem: Theorem) -> str | None:
    """The bundled file that may have certificates for it, going by the name of its own file."""
    own = as_open_theorem(theorem)
    file = open_theorems()[own] if own else PurePath(str(theorem.source.name)).stem
    return file if file in STORED else None


def as_open_theorem(theorem: Theorem) -> Theorem | None:
    """The open theorem that this is, although it may have been read from a copy of its file."""
    own = _open_by_name().get(theorem.name)
    return own if own and (own is theorem or own.source.lines == theorem.source.lines) else None


@cache
def _open_by_name() -> dict[str, Theorem]:
    return _by_name(open_theorems())
