"""The binomial distribution function and its limits, in the quick arithmetic. Trusted.

With a = k + 1, b = n - k and c = a + b, the tail falls with the log-odds of q at the rate

    density = sqrt(a*b/c)*exp(a*log(q*c/a) + b*log((1 - q)*c/b) + stirling),

where `stirling` is the error of Stirling's formula at c, less those at a and b, less log(2*pi)/2.
The smaller tail is a multiple of the density. Errors are added up here as absolute `doubts`, since
the one `gain` of a pair would charge each small term with the cancellation of the large ones.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from exact.numbers.arrays import binomial_sums, constants, pairs
from exact.numbers.arrays.doubles import Floats, fast_two_sum, plus, two_sum
from exact.numbers.arrays.pairs import STEP, Pair, as_given, divide, multiply, with_doubt
from exact.numbers.arrays.tape import Node, Unsuitable

_MOST = 2**24


def _counts(k: Pair, n: Pair) -> tuple[Node, Node]:
    if not (k.exact and n.exact):
        raise Unsuitable
    for x in k.hi, n.hi:
        k.tape.guard(x, 0, _MOST)
        k.tape.guard(x - k.tape.apply(np.rint, x), 0, 0)
    return k.hi, n.hi


def _whole(x: Node) -> Pair:
    x.tape.guard(x, low=1)
    return pairs.exactly(x, 1, 2 * _MOST, True)._replace(short=True)


def _stirling(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Within 2^-64, and between -1.2 and -0.9."""
    (p, q), (r, s) = binomial_sums.stirling_error(a), binomial_sums.stirling_error(b)
    total, lost = two_sum(p, r)
    hi, lo = plus(constants.LOG_ROOT_TAU, (total, lost + (q + s)))
    return plus((-hi, -lo), binomial_sums.stirling_error(a + b))


def _density(a: Pair, b: Pair, q: Pair, rest: Pair) -> tuple[Pair, Node]:
    """The density, and a relative error that comes on top of its own."""
    tape, c = a.tape, _whole(a.hi + b.hi)
    x, y = (multiply(i, pairs.log(multiply(p, divide(c, i)))) for i, p in ((a, q), (b, rest)))
    hi, lo = tape.call(_stirling, (a.hi, b.hi), 2)
    stirling = Pair(hi, lo, hi, tape.constant(1), STEP, 0.9, 1.2, False)
    # x + y is at most 0, so the first sum is within STEP of the sizes and the second cannot cancel.
    exponent = pairs.add(as_given(pairs.add(x, y)), stirling)
    root = pairs.sqrt(divide(multiply(a, b), c))
    return multiply(root, pairs.exp(exponent)), 1.01 * (pairs.doubt(x) + pairs.doubt(y) + 2.0**-64)


def _tail(a: Pair, b: Pair, q: Pair, rest: Pair, bits: int, share: float) -> tuple[Pair, Pair]:
    """P(Bin(n, q) <= k), and the density."""
    tape, (density, blur) = a.tape, _density(a, b, q, rest)
    # Either way is sound: the other tail has a and b, and q and 1 - q, exchanged.
    flip = (q.near * b.hi - rest.near * a.hi) >> 63
    a, b = _whole(pairs.pick(flip, b.hi, a.hi)), _whole(pairs.pick(flip, a.hi, b.hi))
    q, rest = pairs.select(flip, rest, q), pairs.select(flip, q, rest)
    odds, summed = divide(rest, q), partial(binomial_sums.ratio_sum, bits, share)
    hi, lo, error = tape.call(summed, (a.hi, b.hi, odds.hi, odds.lo), 3)
    total = Pair(hi, lo, hi + lo, tape.constant(1), STEP, 0.5, 2 * _MOST, True, short=True)
    tape.guard(total.near, 0.5, 2 * _MOST)
    small = multiply(divide(density, multiply(b, q)), total)
    lost = blur + error / total.near + total.near * (pairs.doubt(odds) / odds.near)
    tape.guard(lost, high=2.0**-45)  # so products of errors are within the 1.01
    tape.guard(small.near, high=0.75)  # so taking it from 1 costs at most 4*STEP of what is left
    doubt = pairs.doubt(small) + 1.01 * lost * small.near
    tail = pairs.select(flip, pairs.complement(as_given(small)), as_given(small))
    return with_doubt(tail, doubt + 4 * STEP * tail.near), density


def _cdf(successes: Pair, trials: Pair, p: Pair) -> Pair:
    (k, n), rest = _counts(successes, trials), pairs.complement(p)
    return _tail(_whole(k + 1), _whole(n - k), p._replace(positive=True), rest, 64, 0.44)[0]


def _guess(side: int, a: Floats, b: Floats, alpha: Floats) -> list[Any]:
    return [1 / (1 + np.exp(-side * binomial_sums.guess_log_odds(30, a, b, alpha)))]


def _limit(side: int, successes: Pair, trials: Pair, alpha: Pair) -> Pair:
    """The upper limit, or if `side` is negative the lower: 1 minus the upper limit of n - k."""
    tape, (k, n) = alpha.tape, _counts(successes, trials)
    k = k if side > 0 else n - k
    a, b = _whole(k + 1), _whole(n - k)
    [limit] = tape.call(partial(_guess, side), (a.hi, b.hi, alpha.near), 1)
    tape.guard(limit, 2.0**-200, 1)
    guess = pairs.exactly(limit, 2.0**-200, 1, True)
    q, rest = (guess, pairs.complement(guess)) if side > 0 else (pairs.complement(guess), guess)
    tail, density = _tail(a, b, q, rest, 58, 0.25)
    pairs.require_sign(density, 1)
    # One interval Newton step. The excess costs 2u of itself and less than STEP of each side.
    spread = q.near * rest.near
    run = spread / density.near
    step = ((tail.hi - alpha.hi) + (tail.lo - alpha.lo)) * run
    blur = (pairs.doubt(tail) + pairs.doubt(alpha)) * run
    reach = (abs(step) + blur) / spread
    # The slope is q^k*(1 - q)^(b - 1) times a constant. Within 2*reach*spread of q, its logarithm
    # moves by at most 2.1*reach*(|k*(1 - q) - (b - 1)*q| + 2*reach*n). The 1 and the 2^-44 cover
    # the roundings and the error of the density. So a small `bend` puts the root in that region.
    drift = abs(k * rest.near - (b.hi - 1) * q.near) + 2 * reach * n + 1
    bend = 2.2 * reach * drift + 2.0**-44
    tape.guard(bend, high=2.0**-22)
    hi, lo = fast_two_sum(limit, step * side)
    return with_doubt(guess._replace(hi=hi, lo=lo, near=hi), blur + reach * spread * bend)


QUICK: dict[str, Callable[..., Pair]] = {
    "binomial_cdf": _cdf,
    "binomial_upper": partial(_limit, 1),
    "binomial_lower": partial(_limit, -1),
}
