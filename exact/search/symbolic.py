"""Guesses by computer algebra: antiderivatives, antidifferences and roots. None is a proof.

SymPy is imported when it is first needed, and is asked only what it answers quickly.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from exact.search.fresh import fresh
from exact.terms.term import Term, fold, rebuild, substitute, subterms, unknowns

_ELEMENTARY = ("num", "+", "-", "neg", "*", "/", "^", "sqrt", "log", "log2", "exp")
_LARGEST = 60


@lru_cache(maxsize=256)
def antidifferences(term: Term, name: Term) -> list[Term]:
    """g with g(name + 1) - g(name) = term, by Gosper's algorithm."""

    def gosper(sympy: Any, f: Any, x: Any) -> list[Any]:
        ratio = sympy.concrete.gosper.gosper_term(f, x)
        if ratio is None:
            return []
        g = sympy.factor(f * ratio)
        # A series needs the antidifference that tends to 0.
        return [sympy.apart(g, x).as_independent(x)[1] if g.is_rational_function(x) else g]

    moving = [t for t in subterms(term) if t.args and name in subterms(t)]
    return _guessed(gosper, term, name) if all(_keeps_ratio(t, name) for t in moving) else []


def _keeps_ratio(node: Term, name: Term) -> bool:
    """Whether the operation may stand in a term whose ratio to the next one is rational."""
    if node.op == "^":
        base, exponent = node.args
        return name not in subterms(base) or (exponent.op == "num" and exponent.sort == "int")
    return node.op not in ("sqrt", "log", "log2")


@lru_cache(maxsize=256)
def antiderivatives(term: Term, name: Term) -> list[Term]:
    def integral(sympy: Any, f: Any, x: Any) -> list[Any]:
        found = sympy.integrate(sympy.powsimp(f), x, manual=True, conds="none")
        return [found.replace(sympy.Piecewise, lambda *cases: cases[0][0])]

    return _guessed(integral, term, name)


@lru_cache(maxsize=256)
def zeros(term: Term, name: Term) -> list[Term]:
    """Values of `name` at which the term is 0."""
    return _guessed(_solved, term, name)


@lru_cache(maxsize=256)
def stationary_points(term: Term, name: Term) -> list[Term]:
    return _guessed(lambda sympy, f, x: _solved(sympy, f.diff(x), x), term, name)


def _solved(sympy: Any, f: Any, x: Any) -> list[Any]:
    """The roots of each factor that is of degree 1 or 2 in x or in one function of x."""
    roots = []
    for power in sympy.Mul.make_args(sympy.factor(sympy.numer(sympy.together(f)))):
        factor = power.base if power.is_Pow else power
        polynomial = factor.as_poly(x)
        if factor.count(x) == 1 or (polynomial is not None and polynomial.degree() in (1, 2)):
            roots += sympy.solve(factor, x, check=False, simplify=False)
    return sorted(map(sympy.factor, roots), key=lambda x: (x.count_ops(), str(x)))


def _guessed(ask: Callable[[Any, Any, Any], Iterable[Any]], term: Term, name: Term) -> list[Term]:
    """The answers, with a positive symbol for each part that does not depend on `name`."""
    opaque = {t.op for t in subterms(term)} - {*_ELEMENTARY}
    leaves = [t for t in subterms(term, whole=opaque) if t.op in opaque]
    if name not in leaves or any(name in subterms(*t.args) for t in leaves):
        return []
    names = {leaf: fresh("symbol", "real", serial) for serial, leaf in enumerate(leaves)}
    plain = fold(term, lambda node, args: names.get(node) or rebuild(node, args), whole=opaque)
    if plain.size > _LARGEST:
        return []
    import sympy

    from exact.syntax.sympy_bridge import from_sympy, to_sympy

    positive = {to_sympy(x): sympy.Symbol(x.value, positive=True) for x in unknowns(plain)}
    back = {symbol: leaf for leaf, symbol in names.items()}
    try:
        f = to_sympy(plain, evaluate=True).xreplace(positive)
        answers = [x for x in ask(sympy, f, positive[to_sympy(names[name])]) if not x.has(sympy.I)]
        return [substitute(from_sympy(answer), back) for answer in answers]
    except Exception:  # SymPy fails in many ways, and each only means that there is no guess
        return []
