"""The quantities written out again from their definitions, in mpmath.

Terms are evaluated by the product's mpmath evaluator, which shares no arithmetic with its Arb path,
with these formulas in place of the product's.
"""

import mpmath

from exact.base.errors import DomainError as Undefined
from exact.numbers.second_opinion import Evaluator
from exact.terms.term import SIGNATURE

mp = mpmath.mp.clone()
mp.dps = 120


def need(condition):
    if not condition:
        raise Undefined


def _budget_log(alpha, size, weight, loss_range, sides):
    need(0 < alpha < 1 and size >= 1 and mp.isint(size) and 0 < weight <= 1)
    need(loss_range > 0 and sides in (1, 2))
    return mp.log(sides) + mp.log(size) - mp.log(alpha) - mp.log(weight)


def penalty(n, alpha, size=1, weight=1, loss_range=1, sides=2):
    need(n >= 1 and mp.isint(n))
    return loss_range * mp.sqrt(_budget_log(alpha, size, weight, loss_range, sides) / n / 2)


def hoeffding_tail(n, t, loss_range=1, sides=2):
    need(n >= 1 and mp.isint(n) and t >= 0 and loss_range > 0 and sides in (1, 2))
    return sides / mp.exp(2 * n * (t / loss_range) ** 2)


def sample_size(t, alpha, size=1, weight=1, loss_range=1, sides=2):
    need(t > 0)
    logarithm = _budget_log(alpha, size, weight, loss_range, sides)
    return mp.ceil(snap(logarithm * (loss_range / t) ** 2 / 2))


def oracle_bound(true_risk, n, alpha, size=1, weight=1, loss_range=1, eta=0):
    need(0 <= true_risk <= loss_range and eta >= 0)
    return true_risk + eta + 2 * penalty(n, alpha, size, weight, loss_range)


def comparator_bound(true_risk, n, alpha, size=1, weight=1, loss_range=1, eta=0):
    need(0 <= true_risk <= loss_range and eta >= 0)
    own = penalty(n, alpha, loss_range=loss_range)
    return true_risk + eta + own + penalty(n, alpha, size, weight, loss_range)


def binary_kl(p, q):
    need(0 <= p <= 1 and 0 <= q <= 1 and (0 < q < 1 or p == q))
    return mp.fsum(a * mp.log(mp.mpf(a) / b) for a, b in ((p, q), (1 - p, 1 - q)) if a)


def _bisect(inside, start, end):
    """The last point from `start` towards `end` that is inside."""
    if start == end:
        return mp.mpf(start)
    start, end = mp.mpf(start), mp.mpf(end)
    for _ in range(mp.prec - 8):
        middle = (start + end) / 2
        if middle == end:
            break
        start, end = (middle, end) if inside(middle) else (start, middle)
    return start


def kl_upper(risk, level):
    need(0 <= risk <= 1 and level >= 0)
    return _bisect(lambda q: binary_kl(risk, q) <= level, risk, 1 if level else risk)


def kl_lower(risk, level):
    need(0 <= risk <= 1 and level >= 0)
    return _bisect(lambda q: binary_kl(risk, q) <= level, risk, 0 if level else risk)


def binomial_cdf(k, n, p):
    need(mp.isint(k) and mp.isint(n) and 0 <= k <= n and n >= 1 and 0 <= p <= 1)
    if k == n or p == 1:
        return mp.mpf(k == n)
    masses = [(1 - mp.mpf(p)) ** int(n)]
    for j in range(int(k)):
        masses.append(masses[-1] * (n - j) * p / (j + 1) / (1 - p))
    return mp.fsum(masses)


def binomial_upper(k, n, alpha):
    need(0 < alpha < 1 and binomial_cdf(k, n, 0))
    return mp.one if k == n else _bisect(lambda p: binomial_cdf(k, n, p) >= alpha, 0, 1)


def binomial_lower(k, n, alpha):
    need(0 < alpha < 1 and binomial_cdf(k, n, 0))
    return _bisect(lambda p: 1 - binomial_cdf(k - 1, n, p) >= alpha, 1, 0) if k else mp.zero


def hoeffding_bentkus(risk, n, p):
    need(0 <= risk <= 1 and 0 <= p <= 1)
    bentkus = mp.e * binomial_cdf(mp.ceil(snap(n * risk)), n, p)
    if risk < p == 1:
        return mp.zero
    return min(bentkus, mp.exp(-n * binary_kl(risk, p)) if risk < p else mp.one)


def empirical_bernstein(risk, variance, n, alpha):
    need(0 <= risk <= 1 and variance >= 0 and n >= 2 and mp.isint(n) and 0 < alpha < 1)
    logarithm = mp.log(2) - mp.log(alpha)
    return risk + mp.sqrt(variance) * mp.sqrt(logarithm * 2 / n) + logarithm * 7 / 3 / (n - 1)


def normal_cdf(x):
    """By the incomplete gamma function, since the second opinion uses the error function."""
    tail = mp.gammainc(mp.one / 2, mp.mpf(x) ** 2 / 2, regularized=True) / 2
    return tail if x < 0 else 1 - tail


def normal_quantile(p):
    need(0 < p < 1)
    with mp.workprec(mp.prec - mp.mag(p * (1 - p))):
        return mp.sqrt(2) * mp.erfinv(2 * mp.mpf(p) - 1)


QUANTITIES = {
    f.__name__: f
    for f in (
        *(penalty, hoeffding_tail, sample_size, oracle_bound, comparator_bound),
        *(binary_kl, kl_upper, kl_lower, binomial_cdf, binomial_upper, binomial_lower),
        *(hoeffding_bentkus, empirical_bernstein, normal_cdf, normal_quantile),
    )
}
# Bisection is slow and good only to a fixed number of places, so in a term the special functions
# are the evaluator's own. `test_sharper.py` holds those to the definitions above.
_FORMULAS = {op: f for op, f in QUANTITIES.items() if not SIGNATURE[op].numerics}
_evaluator = Evaluator(mp, _FORMULAS)
evaluate, holds, real, snap = _evaluator.value, _evaluator.holds, _evaluator.real, _evaluator.snap
NOISE = _evaluator.noise
"""Two sides closer than this, relative to their size, count as equal."""


def holds_at_many_digits(statement, point):
    """For a strict inequality whose sides are closer than `NOISE`, as in `1 - p^200 < 1`."""
    with mp.workdps(3000):
        return Evaluator(mp, _FORMULAS).holds(statement, point)
