"""From the name or formula that a user gives to the subjects of a check."""

from collections.abc import Sequence
from typing import Any

from exact.base.arguments import words
from exact.base.errors import InputError, suggestion
from exact.base.float_mode import require_default_mode
from exact.base.text import brief
from exact.bounds.catalogue import QUANTITIES
from exact.bounds.quantity import Quantity
from exact.bounds.user_formulas import formula
from exact.oracle.cases.findings import End
from exact.oracle.cases.quantity_subject import QuantitySubject
from exact.oracle.cases.reference import INTERVAL
from exact.oracle.cases.selector_subject import OPTIONAL, REQUIRED, SelectorSubject
from exact.oracle.cases.subject import Settings, Subject

_ENDS: tuple[End, ...] = ("lower", "upper")


class Specification:
    """What a target is to compute: a quantity, a formula, "select" or "binomial_interval".

    `parameters` are all that it may take, and `required` those without a default. `shape` is that
    of one answer.
    """

    def __init__(self, given: Any, domain: str | Sequence[str] = "") -> None:
        require_default_mode()
        if rules := ", ".join(filter(None, words("domain", domain))):
            given = formula(given, rules)
        if isinstance(given, str) and given.isidentifier():
            if given not in (known := [*QUANTITIES, INTERVAL, "select"]):
                hint = suggestion(given, known, otherwise="the quantities are")
                raise InputError(f"there is no quantity {brief(given)}{hint}")
            given = QUANTITIES.get(given, given)
        name = given if isinstance(given, str) else None
        self._quantities: dict[End | None, Quantity] = {}
        self.shape = (2,) if name == INTERVAL else ()
        if name == "select" or getattr(given, "__module__", None) == "exact.selection.selector":
            self.parameters, self.required = [*REQUIRED, *OPTIONAL], [*REQUIRED]
            return
        for end in _ENDS if name == INTERVAL else ():
            self._quantities[end] = formula(f"binomial_{end}(k, n, alpha/2)", "0 < alpha < 1")
        if not self._quantities:
            self._quantities[None] = given if isinstance(given, Quantity) else formula(given)
        first, *_ = self._quantities.values()
        self.parameters, defaults = list(first.parameters), first.definition.defaults
        self.required = [name for name, x in first.parameters.items() if x not in defaults]
        if not self.parameters:
            raise InputError("the formula has no parameter, so there is nothing to vary")

    def subjects(self, taken: Sequence[str], settings: Settings) -> list[Subject]:
        """One for each number of an answer, for a target that takes these parameters."""
        names = [name for name in self.parameters if name in taken]
        if not self._quantities:
            if missing := [name for name in REQUIRED if name not in names]:
                raise InputError(f"a selector takes {missing[0]}")
            return [SelectorSubject(names, settings)]
        if self.shape and settings.safe_side:
            raise InputError("each end of an interval has its own safe side")
        return [QuantitySubject(x, names, settings, end) for end, x in self._quantities.items()]
