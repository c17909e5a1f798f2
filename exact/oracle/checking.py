"""`check` and `vectors`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from exact.base.arguments import by_name, plain, real, switch, words
from exact.base.errors import InputError, suggestion
from exact.base.files import Location
from exact.base.float_mode import require_default_mode
from exact.base.text import brief, quoted
from exact.bounds.catalogue import QUANTITIES
from exact.bounds.formulas import formula
from exact.bounds.quantity import Quantity
from exact.oracle import checker, selections
from exact.oracle.baseline import Baseline
from exact.oracle.check_report import Report
from exact.oracle.findings import Tolerance
from exact.oracle.subject import TIERS, Settings, Subject
from exact.oracle.targets import Target, as_target
from exact.oracle.values import Values
from exact.oracle.vector_files import DIGITS, Vectors


def check(
    quantity: Quantity | str,
    target: Target | Callable[..., Any] | str,
    *,
    ranges: Mapping[str, Any] | None = None,
    convention: Mapping[str, Any] | None = None,
    rtol: float | None = None,
    atol: float = 0.0,
    ulps: float | None = None,
    allow_conservative: bool = False,
    extremes: bool = False,
    baseline: Location | None = None,
    domain: str = "",
    integers: Sequence[str] = (),
    safe_side: Literal["up", "down"] | None = None,
    **calling: Any,
) -> Report:
    """Test an implementation of a quantity, of a formula or of "select".

    `target` is a function, "MODULE:NAME", or a `Command` or `Recorded` of `exact.oracle.targets`.
    `ranges` gives a parameter one value or a pair. `convention` says what the target means by a
    parameter, as in {"alpha": "alpha/2"}. `rtol` is 1e-9 unless `ulps` is given. `extremes` makes
    faults beyond the ordinary region count. `domain`, `integers` and `safe_side` describe a
    formula. Other keywords say how to call a function: names, fixed, pick, arrays, vectorised,
    timeout and interpreter.

    >>> from math import log, sqrt
    >>> report = check("penalty", lambda n, alpha, size: sqrt(log(2 / alpha) / (2 * n)))
    >>> report.verdict, report.diagnosis, report.counterexample.inputs
    ('unsafe', 'size is left out', {'n': 1, 'alpha': 0.05, 'size': 2})
    """
    if not isinstance(safe_side, str | None) or safe_side not in ("up", "down", None):
        raise InputError(f'safe_side is "up" or "down", not {quoted(safe_side)}')
    tolerance = Tolerance(
        (1e-9 if ulps is None else 0.0) if rtol is None else real("rtol", rtol),
        0.0 if atol is None else real("atol", atol),
        None if ulps is None else real("ulps", ulps),
    )
    meanings = {name: str(x) for name, x in by_name("convention", convention).items()}
    integers = words("integers", integers)
    settings = Settings(by_name("ranges", ranges), meanings, tolerance, integers, safe_side)
    policy = switch("allow_conservative", allow_conservative), switch("extremes", extremes)
    require_default_mode()
    found = _found(quantity, domain)
    with as_target(target, **calling) as opened:
        subject = _subject(found, opened.accept(*_parameters(found, settings)), settings)
        accepted = None if baseline is None else Baseline(baseline, subject.name)
        return checker.run(subject, opened, checker.Policy(*policy, accepted))


def vectors(
    quantity: Quantity | str,
    *,
    ranges: Mapping[str, Any] | None = None,
    tiers: Sequence[str] = TIERS,
    digits: int = DIGITS,
    integers: Sequence[str] = (),
) -> Vectors:
    """The fixed cases of `check` with their values, each confirmed by mpmath.

    >>> first = vectors("penalty", tiers=["examples"], digits=5).cases[0]
    >>> first["inputs"]["alpha"]["decimal"], first["value"]["decimal"]
    ('0.05', {'nearest': '1.3581e-1', 'down': '1.3581e-1', 'up': '1.3582e-1'})
    """
    tiers = TIERS if tiers is None else words("tiers", tiers)
    for tier in tiers:
        if tier not in TIERS:
            hint = suggestion(tier, TIERS, otherwise="the tiers are")
            raise InputError(f"there is no tier {brief(tier)}{hint}")
    settings = Settings(by_name("ranges", ranges), integers=words("integers", integers))
    found = _found(quantity)
    subject = _subject(found, _names(found), settings)
    cases = [x for x in checker.admissible(subject) if x[0] in tiers]
    return Vectors(subject, cases, plain(digits))


def parameters_of(quantity: Quantity | str) -> list[str]:
    return _names(_found(quantity))


def _names(found: Quantity | None) -> list[str]:
    return list(found.parameters) if found else [*selections.REQUIRED, *selections.OPTIONAL]


def _found(quantity: Any, domain: Any = "") -> Quantity | None:
    """None stands for the selector."""
    if not isinstance(domain, str | None) or domain:
        quantity = formula(quantity, domain)
    if isinstance(quantity, str) and quantity.isidentifier():
        known = [*QUANTITIES, "select"]
        if quantity not in known:
            hint = suggestion(quantity, known, otherwise="the quantities are")
            raise InputError(f"there is no quantity {brief(quantity)}{hint}")
        return QUANTITIES.get(quantity)
    if getattr(quantity, "__module__", None) == "exact.selection.selector":
        return None
    found = quantity if isinstance(quantity, Quantity) else formula(quantity)
    if not found.parameters:
        raise InputError("the formula has no parameter, so there is nothing to vary")
    return found


def _parameters(quantity: Quantity | None, settings: Settings) -> tuple[Sequence[str], ...]:
    """Those that a target must take, and those that it may. One that is pinned is of the latter."""
    if quantity is None:
        return selections.REQUIRED, selections.OPTIONAL
    free = [x for x, p in quantity.parameters.items() if p not in quantity.definition.defaults]
    required = [name for name in free if name not in settings.ranges]
    return required, [name for name in quantity.parameters if name not in required]


def _subject(quantity: Quantity | None, names: Sequence[str], settings: Settings) -> Subject:
    if quantity is None:
        return selections.Choices(names, settings)
    return Values(quantity, [name for name in quantity.parameters if name in names], settings)
