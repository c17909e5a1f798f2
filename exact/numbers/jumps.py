"""The refusal of a float that sits on a jump of `floor` or `ceil`.

The float 0.07 is a little above 7/100, so `ceil(100*0.07)` is 8. Elsewhere the last bit of an input
moves the last bits of a result, but here it changes the first. A float that is exactly the decimal
that it prints as, such as 0.25, has one reading and is never refused.
"""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import fmpq

from exact.base.errors import AmbiguousFloatError, DomainError, UndecidedError
from exact.numbers.reading import as_printed, spacing, to_fmpq
from exact.numbers.rounding import INTEGER, round_term
from exact.numbers.settle import settle
from exact.numbers.signs import compare
from exact.terms.domain import unfold
from exact.terms.literals import write_rational
from exact.terms.term import Term, fold, number, rebuild, substitute, subterms, unknowns

_LARGEST = 2**40
"""Beyond this, a step of 1 is no more than the rounding errors of floats."""

_NOISE, _MOST_NOISE = 2.0**-42, 2.0**-30
"""What a little arithmetic in floats leaves, as in 1 - 0.97: relatively, and at most."""


def steps(term: Term) -> list[Term]:
    """Each `floor` and `ceil` in the term that can jump, with quantities written out."""
    rounding = (node for node in subterms(unfold(term)) if node.op in ("floor", "ceil"))
    return [node for node in rounding if node.args[0].sort != "int" and unknowns(node)]


def may_be_on_jump(x: Any, spacing: float) -> Any:
    """A quick screen for the argument of a step, given as a float or an array of floats."""
    size, fraction = abs(x), abs(x) % 1
    reach = _MOST_NOISE + 16 * spacing * size
    return (size < _LARGEST) & ((fraction <= reach) | (fraction >= 1 - reach))


def refuse_floats_on_jumps(term: Term, floats: Mapping[Term, float]) -> None:
    """Refuse a float that lies just past a jump of the term, if the side changes the result."""
    term, binary = unfold(term), {name: number(to_fmpq(x)) for name, x in floats.items()}
    meant = {}
    for step in steps(term):
        if (whole := _jump_just_passed(step, floats, binary)) is not None:
            meant[step] = whole
    if not meant:
        return
    on_jumps = fold(term, lambda node, args: meant.get(node) or rebuild(node, args))
    with suppress(DomainError, UndecidedError):  # then there is no other result to mistake it for
        if compare(*(settle(substitute(t, binary)) for t in (term, on_jumps))):
            culprits = [floats[name] for name in unknowns(*meant)]
            advice = "; ".join(map(_spellings, culprits[:4]))
            raise AmbiguousFloatError(
                "the result jumps within the rounding error of a float. Pass the number you mean "
                f"as a Fraction or a string: {advice}"
            )


def _spellings(x: float) -> str:
    """The simple fraction that `x` was rounded from, since 5/6 as printed is past the jump too."""
    fractions = (Fraction(x).limit_denominator(10**digits) for digits in range(10))
    near = (y for y in fractions if abs(y - x) <= abs(x) * max(spacing(x), _NOISE))
    meant = next((write_rational(fmpq(*y.as_integer_ratio())) for y in near), repr(x))
    return f'for {x!r}, "{meant}" or "{float(x).hex()}"'


def _jump_just_passed(
    step: Term, floats: Mapping[Term, float], binary: Mapping[Term, Term]
) -> Term | None:
    """The whole number that the step would give, had the floats not overshot it by a rounding."""
    x = settle(substitute(step.args[0], binary))
    with suppress(DomainError, UndecidedError):
        if compare(x, number(_LARGEST)) >= 0 or compare(x, number(-_LARGEST)) <= 0:
            return None
        whole = number(round_term(x, INTEGER, "nearest")[0])
        if compare(x, whole) != (1 if step.op == "ceil" else -1):
            return None
        if x.op == "num":
            size, gap = abs(float(whole.value)), max(spacing(floats[y]) for y in unknowns(step))
            if abs(x.value - whole.value) < to_fmpq(size * gap + min(size * _NOISE, _MOST_NOISE)):
                return whole
        printed = {name: number(to_fmpq(as_printed(y))) for name, y in floats.items()}
        if compare(settle(substitute(step.args[0], printed)), whole) == 0:
            return whole
    return None
