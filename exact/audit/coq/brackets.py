"""Bounds on the functions that Interval lacks. Arb proposes them and `Brackets.v` checks them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from flint import arb, fmpq

from exact.audit.coq.notation import ATOM, Notation, integer
from exact.audit.coq.programs import Exhausted
from exact.numbers.balls import OPERATIONS, Program, Unsettled, at_precision, special_function
from exact.terms.term import Term, substitute, subterms, variable

Span = tuple[fmpq, fmpq]

_COUNTS = {"factorial": 1, "choose": 2, "binomial_cdf": 2, "binomial_upper": 2, "binomial_lower": 2}
"""How many leading arguments are whole numbers, which the kernel knew exactly."""
_MARGIN = 8
"""Bits by which a bound is tighter than the kernel's ball, and looser than what Coq can verify."""
_LONGEST = 2**17
"""Bits of a bound. Coq compares fractions in quadratic time."""


def is_special(node: Term) -> bool:
    return bool(node.symbol.numerics) or node.op in _COUNTS


def brackets(claim: Term, box: Mapping[Term, Span], bits: int, notation: Notation) -> Iterator[str]:
    """Tactics that each put a bounded variable in the place of an innermost special function."""
    box = dict(box)
    while node := next(filter(is_special, subterms(claim)), None):
        try:
            spans = [_span(arg, box, bits) for arg in node.args]
            value = at_precision(bits + 2 * _MARGIN, _range, node.op, spans, bits)
        except Unsettled:
            raise Exhausted(f"{node.op} is too near the edge of its domain for Coq") from None
        counts = _COUNTS.get(node.op, 0)
        given = [f"({integer(low.floor())})" for low, _ in spans[:counts]]
        given += map(_written, [*spans[counts:], value])
        hole = variable(f"#hole{len(box)}", node.sort)
        yield (
            f"bracket {notation.text(node, ATOM)} {notation.text(hole)} "
            f"(Brackets.{node.op}_bounds {' '.join(given)}) "
            f"{_precision([*spans, value], bits)}%positive {bits + 4 * _MARGIN}%positive"
        )
        claim, box[hole] = substitute(claim, {node: hole}), value


def _span(term: Term, box: Mapping[Term, Span], bits: int) -> Span:
    if term in box or term.op == "num":
        return box.get(term, (term.value, term.value))

    def compute() -> Span:
        balls = [arb(low).union(arb(high)) for low, high in box.values()]
        return _ends(Program(term, [*box]).run(balls), bits)

    return at_precision(bits + 2 * _MARGIN, compute)


def _range(op: str, spans: Sequence[Span], bits: int) -> Span:
    """The extremes are at corners, except that the divergence is 0 where its arguments meet."""
    function = OPERATIONS.get(op) or special_function(op)
    corners = dict.fromkeys(product(*spans))
    ends = [end for corner in corners for end in _ends(function(*map(arb, corner)), bits)]
    if op == "binary_kl" and spans[0][0] <= spans[1][1] and spans[1][0] <= spans[0][1]:
        ends.append(fmpq(0))
    low, high = min(ends), max(ends)
    if op.startswith(("kl_", "binomial_")):
        return max(low, fmpq(0)), min(high, fmpq(1))
    return low, high


def _ends(ball: arb, bits: int) -> Span:
    if not ball.is_exact():
        ball += arb(0, 1) * ball.abs_upper() / 2 ** (bits + _MARGIN)
    low, high = (ball.mid(), ball.mid()) if ball.is_exact() else (ball.lower(), ball.upper())
    if any(abs(end.man_exp()[1]) > _LONGEST for end in (low, high)):
        raise Exhausted("a value is too large or too small for Coq to write out")
    return low.fmpq(), high.fmpq()


def _precision(spans: Sequence[Span], bits: int) -> int:
    """Bits for Coq, whose formulas cancel where a number is near 0 or 1."""
    gaps = [abs(end - edge) for span in spans for end in span for edge in (0, 1)]
    lost = max(gap.q.bit_length() - gap.p.bit_length() for gap in gaps)
    return 2 * bits + 8 * _MARGIN + int(lost)


def _written(span: Span) -> str:
    low, high = (f"QArith_base.Qmake ({integer(end.p)}) {integer(end.q)}" for end in span)
    return f"({low}, {high})"
