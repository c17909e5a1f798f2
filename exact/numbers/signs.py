"""The sign of a settled term: by balls, exact cancellation and then more precision. Trusted.

A settled term is closed, is defined, and is built from `+ - * / ^ sqrt log exp` at points where
they are continuous from both sides, so its balls shrink to its value. `settle` makes one.
"""

from collections.abc import Iterator

from flint import arb

from exact import limits
from exact.errors import UndecidedError
from exact.numbers.balls import Program, ball_sign
from exact.numbers.closed_forms import simplified
from exact.terms.printer import brief
from exact.terms.term import Term


def enclosures(term: Term, bits: int) -> Iterator[tuple[arb, int]]:
    """Balls of a settled term, each with its precision, from `bits` up to the cap."""
    program, extra = Program(term), 0
    while extra <= limits.EXTRA_BITS:
        if (ball := program.ball(bits + extra)) is not None:
            yield ball, bits + extra
        if extra == 256:
            program = Program(simplified(term))
        extra = 4 * extra or 256


def sign(term: Term) -> int:
    """-1, 0 or 1. Raises `UndecidedError` at the precision cap."""
    if term.op == "num":
        return int(term.value > 0) - int(term.value < 0)
    for ball, _ in enclosures(term, 64):
        if (found := ball_sign(ball)) is not None:
            return found
    raise undecided(f"the sign of {brief(term)}")


def undecided(question: str) -> UndecidedError:
    return UndecidedError(f"undecided: {limits.EXTRA_BITS:,} extra bits do not settle {question}")
