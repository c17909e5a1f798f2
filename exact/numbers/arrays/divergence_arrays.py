"""The binary divergence and its inverses, in the quick and in the careful arithmetic. Trusted.

An inverse is a guess in plain doubles, on which nothing rests, and then one interval Newton step.
The slope of binary_kl(p, q) in q is (q - p)/(q*(1 - q)), so there is one root on each side of p.
`side` is 1 for the upper one and -1 for the lower.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from exact.numbers.arrays import careful, elementary, pairs
from exact.numbers.arrays.careful import ONE, ZERO, Ball, add, choose, divide, multiply, subtract
from exact.numbers.arrays.doubles import Floats, two_sum
from exact.numbers.arrays.newton import newton_step
from exact.numbers.arrays.pairs import STEP, Pair
from exact.numbers.arrays.tape import maximum


def drop(p: Floats, rest: Floats, level: Floats) -> Floats:
    """Roughly the t with binary_kl(p, p*exp(-t)) = level, by Halley's method. `rest` is 1 - p."""
    t = (0.85 * level + np.sqrt(2 * p * rest * level)) / p
    for _ in range(3):
        gap = -p * np.expm1(-t)
        excess, span = p * t - rest * np.log1p(gap / rest) - level, rest + gap
        t = t - excess * span / (gap - excess * rest * (p - gap) / (2 * gap))
    return t


def _guess_upper(risk: Floats, level: Floats, out: Floats | None = None) -> Floats:
    rest = 1 - risk
    return np.subtract(risk, rest * np.expm1(-drop(rest, risk, level)), out=out)


def _guess_lower(risk: Floats, level: Floats, out: Floats | None = None) -> Floats:
    return np.multiply(risk, np.exp(-drop(risk, 1 - risk, level)), out=out)


def _quick_terms(p: Pair, q: Pair) -> tuple[Pair, Pair]:
    """The two summands of the divergence."""
    ones, zeros = (
        pairs.multiply(x, pairs.log(pairs.divide(x, y)))
        for x, y in ((p, q), map(pairs.complement, (p, q)))
    )
    return ones, zeros


def _quick_inverse(side: int, p: Pair, level: Pair) -> Pair:
    tape = p.tape
    q = tape.apply(_guess_upper if side > 0 else _guess_lower, p.near, level.near)
    tape.guard(q, 2.0**-800, 1)
    a, b = _quick_terms(p, pairs.exactly(q, 2.0**-800, 1, True))
    total, lost = two_sum(a.hi, b.hi)
    shortfall = (level.hi - total) + (level.lo - ((a.lo + b.lo) + lost))
    # Those sums cost 2u|shortfall|, which `bend` covers, and 4uT < STEP of the size of each part.
    doubt = pairs.doubt(a) + pairs.doubt(b) + pairs.doubt(level)
    gap, spread = q - p.near if side > 0 else p.near - q, q * (1 - q)
    tape.guard(gap, low=2.0**-900)
    run = spread / gap
    step, blur = shortfall * run * side, doubt * run
    reach = abs(step) + blur
    # Within 2*reach of q, the slope is side/run up to the relative error `bend`. Each of its three
    # factors moves by at most 2*reach, p.near is within 2^-49 of p, and the roundings cost 7u,
    # where gap < p + q. So a small `bend` puts the root in that region, on the right side of p,
    # within blur + reach*bend of q + step. It also keeps |step| below 2Tq/3.
    bend = (3 * reach + (p.near + q) * 2.0**-48) / gap + 3 * reach / spread
    tape.guard(bend, high=2.0**-22)
    # An underflow in that bound is far below STEP*q, which a gain of 1 already allows.
    gain = (blur + reach * bend) * (1.01 / STEP) / q
    return Pair(q, step, q + step, tape.apply(maximum, gain, 1), STEP, 2.0**-801, 1, True)


def _careful_divergence(p: Ball, q: Ball) -> Ball:
    ones, zeros = (
        choose(x.is_zero(), ZERO, multiply(x, elementary.log(divide(x, y))))
        for x, y in ((p, q), (subtract(ONE, p), subtract(ONE, q)))
    )
    return choose(subtract(p, q).is_zero(), ZERO, add(ones, zeros))


def _careful_inverse(side: int, risk: Ball, level: Ball) -> Ball:
    # The upper root is 1 minus the lower root at 1 - risk.
    other = subtract(ONE, risk)
    p, rest = (other, risk) if side > 0 else (risk, other)
    near, far = p.roughly(), rest.roughly()
    t = drop(near, np.maximum(far, 1e-300), level.roughly())
    # Solve for the lower root or for 1 minus it, whichever is smaller and so is held more finely.
    flip = near * np.exp(-t) > 0.5
    halvings = np.where(flip, 0, np.floor(t / np.log(2)))
    mantissa = np.where(flip, far - near * np.expm1(-t), near * np.exp(halvings * np.log(2) - t))
    q = careful.exactly(mantissa)
    q = q._replace(exponent=q.exponent - halvings.clip(0, 2**32).astype(np.int64))
    start = choose(flip, rest, p)
    excess = subtract(_careful_divergence(start, q), level)
    root = newton_step(
        q, excess, lambda x: divide(multiply(x, subtract(ONE, x)), subtract(x, start))
    )
    root = root.only(careful.compare(root, start) == np.where(flip, 1, -1))
    root = choose(flip == (side > 0), root, subtract(ONE, root))
    return choose(p.is_zero() | level.is_zero(), risk, root)


QUICK: dict[str, Callable[..., Pair]] = {
    "binary_kl": lambda p, q: pairs.add(*_quick_terms(p, q)),
    "kl_upper": partial(_quick_inverse, 1),
    "kl_lower": partial(_quick_inverse, -1),
}
CAREFUL: dict[str, Callable[..., Ball]] = {
    "binary_kl": _careful_divergence,
    "kl_upper": partial(_careful_inverse, 1),
    "kl_lower": partial(_careful_inverse, -1),
}
"""The caller checks the domain."""
