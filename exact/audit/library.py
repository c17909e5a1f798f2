"""The bundled derivations, and the order in which files may cite each other."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

from exact.audit.language import parse
from exact.audit.saved import loads
from exact.audit.theorems import Citable, Theorem
from exact.audit.verdicts import Evidence
from exact.kernel.certificate import Certificate, Problem
from exact.syntax.tokens import Source

_INEQUALITIES, _CERTIFICATES = "inequalities.proof", "inequalities.json"
_ORDER = ["inequalities", "hoeffding", "kraft", "oracle_basic", "oracle_scales", "guarantees"]
_ORDER += ["rates", "findings", "sequential"]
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
def _texts() -> dict[str, str]:
    paths = [path for path in files("exact.proofs").iterdir() if path.name.endswith(".proof")]
    places = {f"{name}.proof": place for place, name in enumerate(_ORDER)}
    paths.sort(key=lambda path: (places.get(path.name, len(places)), path.name))
    return {path.name: path.read_text("utf-8-sig") for path in paths}


def _bundled(wanted: Callable[[str], bool]) -> list[Theorem]:
    chosen = ((text, f"proofs/{name}") for name, text in _texts().items() if wanted(name))
    return parse_files(chosen, dict)


@cache
def library() -> tuple[Theorem, ...]:
    return tuple(_bundled(lambda name: True))


@cache
def citable() -> dict[str, Theorem]:
    """Every bundled block by name."""
    return _by_name(library())


def inequalities() -> list[Theorem]:
    """The named inequalities, which every search may apply without a citation."""
    return _bundled(lambda name: name == _INEQUALITIES)


def stored_evidence(problem: Problem) -> Certificate | None:
    """The saved certificate of a step of the named inequalities, which spares searching again."""
    evidence = _stored().get(problem)
    return evidence if isinstance(evidence, Certificate) else None


@cache
def _stored() -> dict[Problem, Evidence]:
    text = files("exact.proofs").joinpath(_CERTIFICATES).read_text("utf-8")
    return {s.problem: s.evidence for theorem in loads(text, _CERTIFICATES) for s in theorem.steps}


@cache
def _inequality_lines() -> tuple[str, ...]:
    return Source.of(_texts().get(_INEQUALITIES, ""), _INEQUALITIES).lines


def is_named_inequality(theorem: Theorem) -> bool:
    return theorem.source.lines == _inequality_lines()
