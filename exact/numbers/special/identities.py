"""What no ball can tell about the special functions: endpoints and exact boundaries. Trusted.

A settled term keeps a special function only where it is continuous and strictly between 0 and 1:
at 0 < risk < 1 and level > 0, or at 0 < p < 1 and k < n for the binomial tail in question.
The normal quantile is the exception: it is kept where it is negative.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from flint import arb, fmpq, fmpz

from exact.base import limits
from exact.numbers.balls import Program
from exact.numbers.closed_forms import simplified
from exact.terms.term import ONE, ZERO, Term, apply, exp, fold, log, number, rebuild

Compare = Callable[[Term, Term], int]
"""The sign of the difference of two settled terms."""

_HALF = number(fmpq(1, 2))
_EXPANDED_TRIALS = 24
_EXACT_TERMS = 2**16


def elementary(op: str, args: list[Term], compare: Compare) -> Term | None:
    """An equal elementary term, if any. The arguments are settled, and counts are literals."""
    if op == "binary_kl":
        p, q = args
        if q.op in ("kl_upper", "kl_lower") and q.args[0] is p:
            return q.args[1]
        if compare(p, q) == 0:
            return ZERO
        if compare(p, ZERO) == 0:
            return -log(1 - q)
        return -log(q) if compare(p, ONE) == 0 else _divergence(p, q)
    if op in ("kl_upper", "kl_lower"):
        risk, level = args
        if compare(level, ZERO) == 0:
            return risk
        if compare(risk, ZERO) == 0:
            return 1 - exp(-level) if op == "kl_upper" else ZERO
        if compare(risk, ONE) == 0:
            return ONE if op == "kl_upper" else exp(-level)
        return None
    if op in ("normal_cdf", "normal_quantile"):
        return _normal(op, simplified(args[0]), compare)
    k, n, x = int(args[0].value.p), int(args[1].value.p), args[2]
    if op == "binomial_cdf":
        if k == n or compare(x, ZERO) == 0:
            return ONE
        if compare(x, ONE) == 0:
            return ZERO
        if x.op == "binomial_upper" and x.args[:2] == (number(k), number(n)):
            return x.args[2]
        if x.op == "binomial_lower" and x.args[:2] == (number(k + 1), number(n)):
            return 1 - x.args[2]
        return None
    root = fmpq(1, n)
    if op == "binomial_upper":
        return ONE if k == n else 1 - x**root if k == 0 else (1 - x) ** root if k == n - 1 else None
    return ZERO if k == 0 else x**root if k == n else 1 - (1 - x) ** root if k == 1 else None


def _normal(op: str, x: Term, compare: Compare) -> Term | None:
    """Only the lower half is kept, so that mirror images cancel and a far tail keeps its digits."""
    if op == "normal_cdf":
        if x.op == "normal_quantile":
            return x.args[0]
        side = compare(x, ZERO)
        return _HALF if side == 0 else 1 - apply(op, simplified(-x)) if side > 0 else None
    if x.op == "normal_cdf":
        return x.args[0]
    side = compare(x, _HALF)
    return ZERO if side == 0 else -apply(op, simplified(1 - x)) if side > 0 else None


def _divergence(p: Term, q: Term) -> Term:
    return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


def side_of_inverse(node: Term, point: Term, compare: Compare) -> int:
    """The sign of an inverse minus a point, from the function that it inverts."""
    low, high = ZERO, ONE
    if node.op.startswith("kl"):
        low, high = (node.args[0], ONE) if node.op == "kl_upper" else (ZERO, node.args[0])
    if compare(point, low) <= 0:
        return 1
    if compare(point, high) >= 0:
        return -1
    match node.op, node.args:
        case "kl_upper", (risk, level):
            return compare(level, _divergence(risk, point))
        case "kl_lower", (risk, level):
            return compare(_divergence(risk, point), level)
        case "binomial_upper", (k, n, alpha):
            return compare(apply("binomial_cdf", k, n, point), alpha)
    k, n, alpha = node.args
    return compare(alpha, apply("binomial_cdf", number(n.value - k.value), n, 1 - point))


def pinned(term: Term, bits: int, compare: Compare) -> Term:
    """An equal settled term in which special functions have the best chance to cancel.

    Each becomes a rational if it is found to be one. Otherwise one above 1/2 becomes 1 minus its
    mirror image, whose ball is narrow in proportion however small it is.
    """

    def pin(node: Term, args: list[Term]) -> Term:
        if not node.symbol.numerics:
            return rebuild(node, args)
        # Equal arguments should be written alike, or equal values would not cancel.
        node = rebuild(node, [*map(simplified, args)])
        if node.symbol.numerics == "gaussian":
            return node
        if node.op == "binomial_cdf" and (written := _written_out(node, compare)):
            return written
        if (ball := Program(node).ball(bits)) is None:
            return node
        near = None if node.op == "binomial_cdf" else _short_fraction(ball)
        if near and side_of_inverse(node, near, compare) == 0:
            return near
        return 1 - _mirrored(node) if ball > 0.5 else node

    return fold(term, pin)


def _mirrored(node: Term) -> Term:
    """1 minus the node."""
    if node.op == "binomial_cdf":
        k, n, p = node.args
        return apply(node.op, n.value - k.value - 1, n, simplified(1 - p))
    family, side = node.op.split("_")
    other = f"{family}_{'lower' if side == 'upper' else 'upper'}"
    if family == "kl":
        return apply(other, simplified(1 - node.args[0]), node.args[1])
    k, n, alpha = node.args
    return apply(other, n.value - k.value, n, alpha)


def _short_fraction(ball: arb) -> Term | None:
    """A fraction in the ball that is too short to be there by chance."""
    if not ball > 2.0**-1000 or (bits := min(ball.rel_accuracy_bits(), 4096)) < 64:
        return None
    middle = ball.mid().fmpq()
    near = Fraction(int(middle.p), int(middle.q)).limit_denominator(2 ** (bits // 2 - 16))
    found = fmpq(near.numerator, near.denominator)
    return number(found) if abs(found - middle) <= middle / 2 ** (bits - 2) else None


def _written_out(node: Term, compare: Compare) -> Term | None:
    """The distribution function as a rational or as a polynomial, if that is small enough."""
    successes, trials, p = node.args
    k, n = int(successes.value.p), int(trials.value.p)
    if 2 * k + 1 == n and compare(p, _HALF) == 0:
        return _HALF
    if p.op != "num":
        if n > _EXPANDED_TRIALS:
            return (1 - p) ** n if k == 0 else 1 - p**n if k == n - 1 else None
        terms = [fmpz.bin_uiui(n, j) * p**j * (1 - p) ** (n - j) for j in range(k + 1)]
        return reduce(Term.__add__, terms)
    if n * p.value.height_bits() > limits.RATIONAL_BITS // 2 or min(k, n - k) > _EXACT_TERMS:
        return None
    return number(_sum(k, n, p.value) if 2 * k < n else 1 - _sum(n - k - 1, n, 1 - p.value))


def _sum(k: int, n: int, p: fmpq) -> fmpq:
    """P(Bin(n, p) <= k), by binary splitting."""

    def split(start: int, stop: int) -> tuple[fmpz, fmpz, fmpz]:
        """P(stop)/P(start) as above/below, and P(start + 1..stop)/P(start) as total/below."""
        if stop - start == 1:
            above = (n - start) * p.p
            return above, stop * (p.q - p.p), above
        middle = (start + stop) // 2
        (a, b, s), (c, d, t) = split(start, middle), split(middle, stop)
        return a * c, b * d, s * d + a * t

    _, below, total = split(0, k) if k else (0, fmpz(1), fmpz(0))
    return fmpq((below + total) * (p.q - p.p) ** n // below, p.q**n)
