"""The special functions in mpmath, by other methods than those of `numbers.special`.

Each takes an mpmath context first, and gives None outside its domain.
"""

from collections.abc import Callable
from itertools import count
from typing import Any

from mpmath.libmp import MPZ

from exact.base.errors import UndecidedError

_STEPS = 2_000


def binary_kl(mp: Any, p: Any, q: Any) -> Any:
    if not (0 <= p <= 1 and 0 <= q <= 1) or (q in (0, 1) and p != q):
        return None
    with mp.workprec(2 * mp.prec):
        ones = p * mp.log(p / q) if p else mp.zero
        return ones + ((1 - p) * (mp.log1p(-p) - mp.log1p(-q)) if p < 1 else 0)


def kl_lower(mp: Any, risk: Any, level: Any) -> Any:
    if not (0 <= risk <= 1 and level >= 0):
        return None
    return risk if 0 in (risk, level) else risk * mp.exp(-_kl_drop(mp, risk, 1 - risk, level))


def kl_upper(mp: Any, risk: Any, level: Any) -> Any:
    if not (0 <= risk <= 1 and level >= 0):
        return None
    if risk == 1 or level == 0:
        return risk
    return risk - (1 - risk) * mp.expm1(-_kl_drop(mp, 1 - risk, risk, level))


def _kl_drop(mp: Any, p: Any, rest: Any, level: Any) -> Any:
    """The t > 0 with binary_kl(p, p*exp(-t)) = level, where `rest` is 1 - p."""
    if not rest:
        return level

    def step(t: Any) -> Any:
        gap = -p * mp.expm1(-t)
        return (p * t - rest * mp.log1p(gap / rest) - level) * (rest + gap) / gap

    tolerance = +mp.eps
    with mp.workprec(mp.prec + 40 + max(0, -mp.mag(level / (p * rest))) // 2):
        return _newton(step, (level + mp.sqrt(2 * p * rest * level)) / p, tolerance)


def _newton(step: Callable[[Any], Any], x: Any, tolerance: Any) -> Any:
    for _ in range(_STEPS):
        change = step(x)
        x -= change
        if change * change <= tolerance * x * x / 2**64:
            return x
    raise UndecidedError("mpmath found no root")


def _counts(mp: Any, k: Any, n: Any) -> bool:
    return bool(mp.isint(k) and mp.isint(n) and 0 <= k <= n and n >= 1)


def binomial_cdf(mp: Any, k: Any, n: Any, p: Any) -> Any:
    if not (_counts(mp, k, n) and 0 <= p <= 1):
        return None
    if k == n or p in (0, 1):
        return mp.mpf(k == n or p == 0)
    with mp.workprec(mp.prec + 128):
        return _beta(mp, int(n - k), int(k) + 1, 1 - p, p)[0]


def binomial_lower(mp: Any, k: Any, n: Any, alpha: Any) -> Any:
    if not (_counts(mp, k, n) and 0 < alpha < 1):
        return None
    return _beta_quantile(mp, int(k), int(n - k) + 1, alpha)[0] if k else mp.zero


def binomial_upper(mp: Any, k: Any, n: Any, alpha: Any) -> Any:
    if not (_counts(mp, k, n) and 0 < alpha < 1):
        return None
    return _beta_quantile(mp, int(n - k), int(k) + 1, alpha)[1] if k < n else mp.one


def _beta(mp: Any, a: int, b: int, x: Any, rest: Any) -> tuple[Any, Any]:
    """The regularised incomplete beta function, and its derivative times x*(1 - x)."""
    scale = mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b)
    front = mp.exp(scale + a * mp.log(x) + b * mp.log(rest))
    if x * (a + b + 2) < a + 1:
        return front * _fraction(mp, a, b, x) / a, front
    return 1 - front * _fraction(mp, b, a, rest) / b, front


def _fraction(mp: Any, a: int, b: int, x: Any) -> Any:
    """The continued fraction of DLMF 8.17.22, by the recurrence for its convergents in fixed point.

    Level j is multiplied through by a + j, which leaves no division. The fraction ends at b.
    """
    bits = mp.prec + 64
    scaled, one = MPZ(int(mp.ldexp(x, bits))), MPZ(1) << bits
    last_top, top, last_bottom, bottom = one, a * one, MPZ(0), a * one
    for j in count(1):
        m = j // 2
        term = (-(a + m) * (a + b + m) if j % 2 else m * (b - m)) * scaled
        last_top, top = top, (a + j) * top + (term * last_top >> bits)
        last_bottom, bottom = bottom, (a + j) * bottom + (term * last_bottom >> bits)
        if j % 8 == 1 or not term:
            cross = top * last_bottom
            if not term or abs(cross - last_top * bottom) < abs(cross) >> mp.prec:
                break
            spare = max(min(last_top.bit_length(), last_bottom.bit_length()) - bits, 0)
            last_top, top = last_top >> spare, top >> spare
            last_bottom, bottom = last_bottom >> spare, bottom >> spare
    return mp.mpf(bottom) / top


def _beta_quantile(mp: Any, a: int, b: int, alpha: Any) -> tuple[Any, Any]:
    """The x at which the incomplete beta function is alpha, and 1 - x."""
    if alpha > 0.5:
        rest, x = _beta_quantile(mp, b, a, 1 - alpha)
        return x, rest

    def step(t: Any) -> Any:
        value, front = _beta(mp, a, b, mp.exp(-t), rest := -mp.expm1(-t))
        return mp.log(alpha / value) * value * rest / front

    # The start is Chernoff's bound, which is near the root and on the steep side of it.
    n, precision = a + b - 1, mp.prec
    with mp.workprec(128):
        drop = _kl_drop(mp, mp.mpf(a) / n, mp.mpf(b - 1) / n, -mp.log(alpha) / n)
        t = drop + mp.log1p(mp.mpf(b - 1) / a)
    for bits in (64, precision):
        with mp.workprec(bits + 128):
            t = _newton(step, t, mp.ldexp(1, -bits))
    return mp.exp(-t), -mp.expm1(-t)


def normal_cdf(mp: Any, x: Any) -> Any:
    with mp.workprec(mp.prec + 2 * max(mp.mag(x), 0)):
        return mp.ncdf(x)


def normal_quantile(mp: Any, p: Any) -> Any:
    if not 0 < p < 1:
        return None
    if p >= 0.5:
        return -normal_quantile(mp, 1 - p) if p > 0.5 else mp.zero

    def step(x: Any) -> Any:
        tail = normal_cdf(mp, x)
        return mp.log(tail / p) * tail / mp.npdf(x)

    # The start is Chernoff's bound, which lies below the root, and the logarithm is concave.
    start, tolerance = -mp.sqrt(-2 * mp.log(p)), +mp.eps
    with mp.workprec(mp.prec + 64 + 2 * mp.mag(start)):
        return _newton(step, start, tolerance)
