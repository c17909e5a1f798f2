"""Audits from Python."""

from collections.abc import Iterable
from typing import Any

from exact.audit.auditor import audit
from exact.audit.claims import theorem_of
from exact.audit.language import parse
from exact.audit.library import citable, library, parse_files
from exact.audit.results import Audit, TheoremResult
from exact.audit.scheduling.workers import TIMEOUT, Progress, start_search
from exact.base import limits
from exact.base.arguments import several
from exact.base.errors import InputError, LimitError
from exact.base.files import Location, read_text


def audit_text(text: str, name: str = "text", *, timeout: float = TIMEOUT) -> Audit:
    """Audit a derivation. `timeout` is in seconds for each step, and `name` is for messages.

    >>> result = audit_text("theorem half  let x : real  assume x > 0  show x/2 < x")
    >>> result["half"].verdict, result.status
    ('proved', 0)
    """
    if not isinstance(text, str):
        raise InputError(
            f"a derivation is text, not {type(text).__name__}; audit_files reads files"
        )
    if len(text) > limits.FILE_BYTES:
        raise LimitError(f"{name}: the text may have {limits.FILE_BYTES:,} characters")
    return audit(parse(text, name, citable), timeout)


def audit_files(
    *paths: Location | Iterable[Location],
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> Audit:
    """Audit files, each of which may cite those before it, or else the bundled library."""
    if not (progress is None or callable(progress)):
        raise InputError("progress is a function of the steps done and their total")
    start_search()
    if not paths:
        return audit(library(), timeout, progress)
    names = [name for path in paths for name in several(path)]
    if not names or not all(isinstance(name, str) or hasattr(name, "__fspath__") for name in names):
        raise InputError("audit_files takes paths, or no argument for the bundled library")
    texts = ((read_text(name, limits.FILE_BYTES), str(name)) for name in names)
    return audit(parse_files(texts, citable), timeout, progress)


def prove(
    claim: Any,
    assuming: Any = (),
    *,
    integers: Any = (),
    forall: Any = (),
    timeout: float = TIMEOUT,
) -> TheoremResult:
    """Decide one claim. It and each assumption is a SymPy relation, or text as in a `.proof` file.

    A name is real unless it is in `integers` or is an integer symbol. An assumption that mentions
    an index in `forall` holds for all indices. What SymPy symbols assume is assumed too.

    >>> prove("x^2 >= x", assuming=["x >= 1"]).verdict
    'proved'
    >>> bool(prove("x^2 >= x")), bool(prove("n^2 >= n", integers=["n"]))
    (False, True)
    """
    theorem = theorem_of(claim, several(assuming), several(integers), several(forall))
    return audit([theorem], timeout).theorems[0]
