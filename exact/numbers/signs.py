"""The sign of a settled term: by balls, exact cancellation and then more precision. Trusted.

A settled term is closed, is defined, and is built from `+ - * / ^ sqrt log exp` and special
functions at points where they are continuous from both sides, so its balls shrink to its value.
`settle` makes one.
"""

from collections.abc import Iterator

from flint import arb

from exact.base import limits
from exact.base.errors import UndecidedError
from exact.base.text import brief
from exact.numbers.balls import Program, ball_sign
from exact.numbers.closed_forms import simplified
from exact.numbers.radicals import zero_gap
from exact.terms.term import ONE, ZERO, Term, subterms

_INVERSES = ("kl_upper", "kl_lower", "binomial_upper", "binomial_lower")
_BELOW_ONE = ("binomial_cdf", "normal_cdf", *_INVERSES)
_POSITIVE = ("exp", *_BELOW_ONE)


def enclosures(term: Term, bits: int) -> Iterator[tuple[arb, int]]:
    """Balls of a settled term, each with its precision, from `bits` up to the cap."""
    program, extra, gap = Program(term), 0, None
    while extra <= limits.EXTRA_BITS:
        if (ball := program.ball(bits + extra)) is not None:
            is_zero = gap is not None and -arb((1, -gap)) < ball < arb((1, -gap))
            yield arb(0) if is_zero else ball, bits + extra
        if extra == 256:
            if any(node.symbol.numerics for node in subterms(term)):
                from exact.numbers.special.identities import pinned

                term = pinned(term, bits + extra, compare)
            term = simplified(term)
            program, gap = Program(term), zero_gap(term)
        extra = 4 * extra or 256


def compare(x: Term, y: Term) -> int:
    """The sign of x - y."""
    if x.op == y.op == "num":
        return int(x.value > y.value) - int(x.value < y.value)
    return 0 if x is y else sign(x if y is ZERO else x - y)


def sign(term: Term) -> int:
    """-1, 0 or 1. Raises `UndecidedError` at the precision cap."""
    # These are positive even where they are too small for any ball to show that.
    flip = 1
    while term.op == "neg" or (term.op in ("*", "/") and term.args[1].op in _POSITIVE):
        flip, term = -flip if term.op == "neg" else flip, term.args[0]
    return flip if term.op in _POSITIVE else flip * _sign(term)


def _sign(term: Term) -> int:
    if term.op == "num":
        return int(term.value > 0) - int(term.value < 0)
    if term.op == "-" and term.args[0].op in _BELOW_ONE and term.args[1] is ONE:
        return -1
    for ball, _ in enclosures(term, 64):
        if (found := ball_sign(ball)) is not None:
            return found
        if term.op == "-" and (term.args[0].op in _INVERSES) != (term.args[1].op in _INVERSES):
            from exact.numbers.special.identities import side_of_inverse

            x, y = term.args
            if x.op in _INVERSES:
                return side_of_inverse(x, y, compare)
            return -side_of_inverse(y, x, compare)
    raise undecided(f"the sign of {brief(term)}")


def undecided(question: str) -> UndecidedError:
    return UndecidedError(f"undecided: {limits.EXTRA_BITS:,} extra bits do not settle {question}")
