"""Derivatives, and enclosures over boxes. Trusted."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, fmpq

from exact.kernel.certificate import RuleError
from exact.numbers.balls import Program, at_precision, ball_sign
from exact.terms.term import FALSE, ONE, ZERO, Term, subterms

MAX_WORK = 2**30
"""For one bisection: its cuts, times the subterms to evaluate, times the bits of precision."""

Box = Sequence[tuple[fmpq, fmpq]]


class Derivative(NamedTuple):
    """A function is continuous where `continuous` hold. Where `smooth` hold too, it has `slope`."""

    slope: Term
    continuous: tuple[Term, ...]
    smooth: tuple[Term, ...]


def derivative(function: Term, t: Term) -> Derivative:
    slopes = {t: ONE}
    continuous: list[Term] = []
    smooth: list[Term] = []
    for node in subterms(function):
        if not any(arg in slopes for arg in node.args):
            continue
        symbol, inner = node.symbol, [slopes.get(arg, ZERO) for arg in node.args]
        if not (slope := symbol.slope and symbol.slope(node, *inner)):
            raise RuleError(f"no derivative is known for {node}")
        slopes[node] = slope
        continuous += symbol.domain(*node.args)
        smooth += symbol.smooth(*node.args)
    return Derivative(slopes.get(function, ZERO), tuple(continuous), tuple(smooth))


def box_ball(program: Program, box: Box, bits: int) -> arb | None:
    """A ball that holds the program's value at every point of the box, or None."""
    balls = at_precision(bits, lambda: [arb(low).union(arb(high)) for low, high in box])
    return program.ball(bits, balls)


def check_signs(
    program: Program, box: Box, cuts: Sequence[Term], bits: int, allowed: Sequence[int]
) -> None:
    """The program's sign must be an allowed one all over the box.

    `cuts` walks a bisection, lower halves first: `x <= c` cuts the current box, `false` ends it.
    """
    if len(cuts) * len([*subterms(program.term)]) * bits > MAX_WORK:
        raise RuleError("the bisection is too large to check")
    boxes = [box]
    for cut in cuts:
        if not boxes:
            raise RuleError("there are cuts left over")
        box = boxes.pop()
        match cut:
            case Term("<=", (x, Term("num") as c)) if x in program.inputs:
                # The two parts cover the box wherever c lies.
                i = program.inputs.index(x)
                for side in ((c.value, box[i][1]), (box[i][0], c.value)):
                    boxes.append([*box[:i], side, *box[i + 1 :]])
            case _ if cut is not FALSE or ball_sign(box_ball(program, box, bits)) not in allowed:
                raise RuleError("a ball does not settle the claim")
    if boxes:
        raise RuleError("a part of the box is left unchecked")
