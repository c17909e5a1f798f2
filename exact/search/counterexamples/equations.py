"""Solves an equation for one unknown. The roots are guesses: some are spurious, some are missed."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, zip_longest

from flint import fmpq

from exact.terms.term import ONE, ZERO, Term, apply, exp, log, sqrt, substitute, subterms

_MOST_ROOTS, _LARGEST_TERM, _MOST_SPLITS = 6, 300, 3
_Polynomial = list[Term]
"""Coefficients, from the constant one up."""


@lru_cache(maxsize=4096)
def roots(left: Term, right: Term, name: Term) -> tuple[Term, ...]:
    """Terms in the other unknowns: the values of `name` at which the two sides may meet."""
    if left.size + right.size > _LARGEST_TERM:
        return ()
    return tuple(dict.fromkeys(islice(_solve(left, right, name, _MOST_SPLITS), _MOST_ROOTS)))


def _solve(left: Term, right: Term, name: Term, splits: int) -> Iterator[Term]:
    varying: dict[Term, None] = {}
    for node in subterms(left, right):
        if node is name or any(arg in varying for arg in node.args):
            varying[node] = None
    if right in varying:
        left, right = (left - right, ZERO) if left in varying else (right, left)
        varying[left] = None
    goals = [(left, right)] if left in varying else []
    for term, target in goals:
        if target.size > 10 * _LARGEST_TERM or term.op == "indicator":
            continue
        places = [place for place, arg in enumerate(term.args) if arg in varying]
        if term is name:
            yield target
        elif len(places) == 1:
            goals += [(term.args[places[0]], t) for t in _inverses(term, places[0], target)]
        elif term.op in ("min", "max") or (target is ZERO and term.op in "*/"):
            goals += [(arg, target) for arg in term.args]
        elif kinks := [t for t in subterms(term) if t in varying and t.op in ("abs", "min", "max")]:
            kink = kinks[-1]
            for branch in (*kink.args, -kink.args[0])[: 2 if splits else 0]:
                yield from _solve(substitute(term, {kink: branch}), target, name, splits - 1)
        elif term.op != "^":
            goals += _solve_rational(term, target, varying)


def _inverses(term: Term, place: int, target: Term) -> list[Term]:
    other = term.args[place - 1]
    match term.op:
        case "+":
            return [_plus(target, -other)]
        case "-":
            return [_plus(other, -target) if place else _plus(target, other)]
        case "*":
            return [ZERO if target is ZERO else target / other]
        case "/":
            return [other / target if place else _times(target, other)]
        case "neg":
            return [-target]
        case "abs":
            return [target, -target]
        case "sqrt":
            return [_times(target, target)]
        case "log":
            return [ONE if target is ZERO else exp(target)]
        case "log2":
            return [apply("^", 2, target)]
        case "exp":
            return [log(target)]
        case "^" if place:
            return [log(target) / log(other)]
        case "^":
            root = target if target is ZERO else apply("abs", target) ** (1 / other)
            return [root, -root] if other.sort == "int" else [root]
        case "ceil" | "floor":
            whole = apply("floor", target)
            return [whole, whole + 1, whole - 1]
    return [target]


def _solve_rational(term: Term, target: Term, varying: dict[Term, None]) -> list[tuple[Term, Term]]:
    """Values of the one varying atom of `term`, if clearing fractions leaves a quadratic in it."""
    atoms: dict[Term, None] = {}

    def fraction(node: Term) -> tuple[_Polynomial, _Polynomial]:
        if node not in varying:
            return [node], [ONE]
        if node.op == "^" and node.args[1].op == "num" and node.args[1].value == 2:
            p, q = fraction(node.args[0])
            return _product(p, p), _product(q, q)
        if node.op == "neg":
            p, q = fraction(node.args[0])
            return [-c for c in p], q
        if node.op not in ("+", "-", "*", "/"):
            atoms[node] = None
            return [ZERO, ONE], [ONE]
        (p, q), (r, s) = map(fraction, node.args)
        if len(atoms) > 1 or max(map(len, (p, q, r, s))) > 3:
            return [ONE] * 4, [ONE]
        if node.op in "*/":
            r, s = (r, s) if node.op == "*" else (s, r)
            return _product(p, r), _product(q, s)
        r = r if node.op == "+" else [-c for c in r]
        return (_sum(p, r), q) if q == s else (_sum(_product(p, s), _product(r, q)), _product(q, s))

    top, bottom = fraction(term)
    coefficients = top if target is ZERO else _sum(top, _product([-target], bottom))
    match list(atoms), coefficients:
        case [atom], [c, b]:
            return [(atom, -c / b)]
        case [atom], [c, b, a]:
            # The vertex is where a double root is, which rounding would turn into none.
            vertex, reach = -b / (2 * a), sqrt(b * b * fmpq(1, 4) - a * c) / a
            return [(atom, vertex + reach), (atom, vertex - reach), (atom, vertex), (atom, -c / b)]
    return []


def _plus(x: Term, y: Term) -> Term:
    return y if x is ZERO else x if y is ZERO else x + y


def _times(x: Term, y: Term) -> Term:
    return ZERO if ZERO in (x, y) else y if x is ONE else x if y is ONE else x * y


def _sum(p: _Polynomial, q: _Polynomial) -> _Polynomial:
    return [_plus(x, y) for x, y in zip_longest(p, q, fillvalue=ZERO)]


def _product(p: _Polynomial, q: _Polynomial) -> _Polynomial:
    total: _Polynomial = []
    for degree, x in enumerate(p):
        total = _sum(total, [ZERO] * degree + [_times(x, y) for y in q])
    return total
