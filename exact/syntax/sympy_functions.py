"""The special functions as SymPy functions of the same names.

`N` evaluates them, `diff` knows all but the binomial limits, and `rewrite(log)` and `rewrite(Sum)`
write out the divergence and the distribution function.
"""

from typing import Any

import sympy
from sympy.core.function import ArgumentIndexError

from exact.base.errors import DomainError
from exact.syntax.sympy_hook import EVALUATORS
from exact.terms.term import SIGNATURE


class _Special(sympy.Function):  # type: ignore[misc]
    def _eval_evalf(self, prec: int) -> Any:
        if self.free_symbols:
            return None
        try:
            return sympy.Float(EVALUATORS["mpf"](self, prec), precision=prec)
        except DomainError:
            return None

    def _eval_is_real(self) -> bool:
        return True


class binary_kl(_Special):
    nargs = 2

    def fdiff(self, argindex: int = 1) -> Any:
        p, q = self.args
        return sympy.log(p * (1 - q) / (q * (1 - p))) if argindex == 1 else (q - p) / (q * (1 - q))

    def _eval_rewrite_as_log(self, p: Any, q: Any, **hints: Any) -> Any:
        return sum(
            sympy.Piecewise((0, sympy.Eq(a, 0)), (a * sympy.log(a / b), True))
            for a, b in ((p, q), (1 - p, 1 - q))
        )


class _KlInverse(_Special):
    nargs = 2

    def fdiff(self, argindex: int = 1) -> Any:
        inverted = binary_kl(self.args[0], self)
        return (-inverted.fdiff(1) if argindex == 1 else 1) / inverted.fdiff(2)


class kl_upper(_KlInverse):
    pass


class kl_lower(_KlInverse):
    pass


class binomial_cdf(_Special):
    nargs = 3

    def fdiff(self, argindex: int = 3) -> Any:
        if argindex != 3:
            raise ArgumentIndexError(self, argindex)
        k, n, p = self.args
        return (k - n) * sympy.binomial(n, k) * p**k * (1 - p) ** (n - k - 1)

    def _eval_rewrite_as_Sum(self, k: Any, n: Any, p: Any, **hints: Any) -> Any:
        j = sympy.Dummy("j", integer=True)
        return sympy.Sum(sympy.binomial(n, j) * p**j * (1 - p) ** (n - j), (j, 0, k))


class normal_cdf(_Special):
    nargs = 1

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)


class normal_quantile(_Special):
    nargs = 1

    def fdiff(self, argindex: int = 1) -> Any:
        return 1 / normal_cdf(self).fdiff()


def special(name: str) -> Any:
    """The class of a special function: one from above, or else one that can only be evaluated."""
    if name not in globals():
        nargs = len(SIGNATURE[name].parameters)
        globals()[name] = type(name, (_Special,), {"nargs": nargs, "__module__": __name__})
    return globals()[name]
