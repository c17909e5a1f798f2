"""Values and quantities as LaTeX, for Jupyter."""

from decimal import Decimal
from typing import TYPE_CHECKING

from exact.base.errors import InputError
from exact.bounds.quantity import Quantity
from exact.display.labels import NO_DIGITS, rounded
from exact.numbers.value import Value
from exact.terms.latex import for_reading
from exact.terms.term import ONE, Term, fold, rebuild

if TYPE_CHECKING:
    from exact.selection.rate_example import Rate


_DIGITS = 12
_LONGEST = 600


def value(shown: Value) -> str | None:
    """The formula, if it is short, and its digits."""
    if (digits := rounded(shown, "nearest", _DIGITS)) == NO_DIGITS:
        return None
    mantissa, e, exponent = digits.partition("e")
    number = rf"{mantissa} \times 10^{{{int(exponent)}}}" if e else digits
    formula = ""
    floats: list[float] = []
    try:
        # This refuses if the digits are not also those of the floats as they print.
        shown.digits(_DIGITS)
        term = fold(shown._as_printed(floats).term, _without_ones)
        formula = for_reading(term) if term.size <= _LONGEST else ""
        exactly = not floats and shown.is_exactly(Decimal(digits))
    except InputError:
        exactly = False
    if exactly and term.op == "num":
        return rf"$\displaystyle {number}$"
    formula = formula if len(formula) <= _LONGEST and formula != number else ""
    relation = "=" if exactly else r"\approx"
    return rf"$\displaystyle {formula} {relation} {number}$"


def _without_ones(node: Term, args: list[Term]) -> Term:
    """Parameters left at their default of 1 would clutter the formula."""
    if (node.op in ("*", "/") and args[1] is ONE) or (node.op == "^" and args[0] is ONE):
        return args[0]
    return args[1] if node.op == "*" and args[0] is ONE else rebuild(node, args)


def quantity(shown: Quantity) -> str | None:
    """The formula and its domain."""
    formula = for_reading(shown.definition.body)
    if shown.name.isidentifier() and shown.definition.body.op != shown.name:
        name = shown.name.replace("_", r"\_")
        formula = rf"\operatorname{{{name}}} = {formula}"
    domain = ", ".join(f"${for_reading(rule)}$" for rule in shown.rules)
    text = rf"$\displaystyle {formula}$" + (domain and f" for {domain}")
    return text if len(text) <= 4 * _LONGEST else None


def rate(shown: "Rate") -> str:
    import sympy

    bound, scale = (sympy.latex(x) for x in (shown.bound, shown.scale))
    return rf"$\displaystyle \text{{bound}} \sim {bound}, \quad \text{{scale}} \sim {scale}$"
