"""Constants past the stated limits, found before a search spends its time on them."""

from collections.abc import Iterable

from flint import arb

from exact.base import limits
from exact.base.errors import LimitError
from exact.numbers.balls import OPERATIONS, at_precision
from exact.terms.domain import unfold
from exact.terms.term import Term, subterms

_SMALL = 2**64


def oversized(statements: Iterable[Term]) -> tuple[Term, str] | None:
    """The first subterm without variables that is certainly too large to evaluate, and why."""
    nodes = list(subterms(*statements))
    # An argument of exp that is near the limit must be known to about its last whole digit.
    for bits in (128, limits.EXP_ARGUMENT_BITS + 128):
        balls: dict[Term, arb] = {}
        found = at_precision(bits, _oversized, nodes, balls)
        if found or all(-_SMALL < ball < _SMALL for ball in balls.values()):
            break
    return found


def _oversized(nodes: list[Term], balls: dict[Term, arb]) -> tuple[Term, str] | None:
    for node in nodes:
        try:
            if (ball := _ball(node, balls)) is not None and ball.is_finite():
                balls[node] = ball
        except LimitError as error:
            return node, str(error)
    return None


def _ball(node: Term, balls: dict[Term, arb]) -> arb | None:
    if node.op in ("num", "pi"):
        return arb(node.value) if node.op == "num" else arb.pi()
    if parameters := node.symbol.parameters:
        given = dict(zip(parameters, node.args, strict=True))
        large = given.get("n") in balls and balls[given["n"]] > limits.BINOMIAL_TRIALS
        if large and any(t.symbol.numerics == "binomial" for t in subterms(unfold(node))):
            raise LimitError(f"a binomial quantity needs n <= {limits.BINOMIAL_TRIALS:,}")
    if node.op not in OPERATIONS or not all(arg in balls for arg in node.args):
        return None
    args = [balls[arg] for arg in node.args]
    if node.op == "^" and args[0] < 0:
        size = OPERATIONS["^"](-args[0], args[1])
        return size.union(-size)
    return OPERATIONS[node.op](*args)
