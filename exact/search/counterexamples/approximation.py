"""Closed terms and statements with binders, in floats. These are hints, not proofs.

Each binder adds a first axis to the arrays, along which its variable takes many values.
"""

import numpy as np

from exact.search.counterexamples.grids import alternates, bounds
from exact.search.floats import Floats, evaluate
from exact.terms.binders import guarded_at
from exact.terms.signature import BINDERS
from exact.terms.term import RELATIONS, Term, apply, subterms, variable

CLEAR = 1e-3
"""A slack that is smaller than this in size may be an error of the approximation."""

_Values = dict[Term, Floats]
_SMALL = 1e-3
"""Sides that are much smaller than this count as equal."""
_POINTS, _TERMS = (200, 40, 8, 4), (2048, 128, 16, 8)
"""The values for a variable, and the terms for a sum, by how deeply the binders nest."""
_ZOOMS = (3, 3, 0, 0)
_UNKNOWN = np.asarray(np.nan)


@np.errstate(all="ignore")
def approximate(term: Term, known: _Values | None = None) -> float:
    """The value of a number, or the slack of a statement. It is NaN if there is no telling.

    A slack is from -1 to 1: the share of their size by which the sides are in the right order.
    `known` gives some subterms other values.
    """
    nesting = min(_nesting(term), len(_POINTS)) - 1
    return float(_Approximation(nesting).at(term, dict(known or {}), 0))


def _nesting(term: Term) -> int:
    outermost = (t for t in subterms(term, whole=BINDERS) if t.op in BINDERS)
    return max((1 + _nesting(body) for t in outermost for body in t.bodies), default=0)


class _Approximation:
    def __init__(self, nesting: int) -> None:
        self._points, self._terms, self._zooms = _POINTS[nesting], _TERMS[nesting], _ZOOMS[nesting]

    def at(self, term: Term, values: _Values, depth: int) -> Floats:
        """The value or the slack, where `depth` variables have their arrays in `values`."""
        if term.sort != "statement":
            return self._exactly(term, values, depth)
        if term.op in BINDERS:
            return self._binder(term, values, depth)
        args = [self.at(arg, values, depth) for arg in term.args]
        if term.op in RELATIONS:
            gap = np.tanh(np.subtract(*args) / (np.minimum(*map(abs, args)) + _SMALL))
            return np.asarray(
                {"=": -abs(gap), "!=": abs(gap), ">": gap, ">=": gap}.get(term.op, -gap)
            )
        if term.op == "not":
            return -args[0]
        sign = -1.0 if term.op == "or" else 1.0
        signed = np.broadcast_arrays(np.asarray(1.0), *(sign * x for x in args))
        return np.asarray(sign * np.min(signed, axis=0))

    def _exactly(self, term: Term, values: _Values, depth: int) -> Floats:
        """As `evaluate`, in which a statement is 1 or 0."""
        for node in subterms(term, whole=BINDERS):
            if node.op in BINDERS and node not in values:
                value = self._binder(node, values, depth)
                is_statement = node.sort == "statement"
                values[node] = (value > -CLEAR).astype(float) if is_statement else value
            elif node.op in ("var", "at", "rank") and node not in values:
                return _UNKNOWN
        return evaluate(term, values)

    def _binder(self, node: Term, values: _Values, depth: int) -> Floats:
        if node.value not in ("int", "real") or depth >= len(_POINTS):
            return _UNKNOWN
        if node.op == "has_inf":
            infimum = self._binder(apply("inf", *node.args), values, depth)
            return np.where(abs(infimum) < 1 / _SMALL, 1.0, np.nan)
        if node.sort == "statement" and alternates(node):
            return _UNKNOWN
        name = variable(f"#depth {depth}", node.value)
        guard, body = guarded_at(node, name)
        low, high = (self.at(end, values, depth) if end else None for end in bounds(guard, name))

        def over(places: Floats, neutral: float, sign: int = 1) -> Floats:
            inner = values | {name: places}
            is_in = self._exactly(guard, inner, depth + 1) * np.ones_like(places)
            return np.where(is_in > 0, sign * self.at(body, inner, depth + 1), neutral)

        if node.op in ("forall", "exists", "inf"):
            sign = -1 if node.op == "exists" else 1
            places = _spread(low, high, self._points, node.value == "int", depth)
            least = _UNKNOWN
            for _ in range(1 + self._zooms * (node.value == "real")):
                heights = np.nan_to_num(over(places, np.inf, sign), nan=np.inf, posinf=np.inf)
                least = np.fmin(least, heights.min(axis=0))
                places = _around(places, heights.argmin(axis=0)[None], self._points)
            return least if node.op == "inf" else np.asarray(sign * np.minimum(least, 1))
        if low is None or node.op not in ("sum", "summable"):
            return _UNKNOWN
        terms = over(low + _column(np.arange(self._terms, dtype=float), depth), 0)
        if node.op == "sum":
            is_whole = True if high is None else high - low < self._terms
            return np.where(is_whole, terms.sum(axis=0), np.nan)
        # A series seems to converge if each doubling of the index adds less than the one before.
        doublings = self._terms // 4, self._terms // 2
        _, early, late = (abs(x).sum(axis=0) for x in np.split(terms, doublings))
        return np.where((late < 0.97 * early) | (late == 0) | (high is not None), 1.0, -1.0)


def _column(steps: Floats, depth: int) -> Floats:
    return steps.reshape(-1, *[1] * depth)


def _spread(low: Floats | None, high: Floats | None, count: int, whole: bool, depth: int) -> Floats:
    """Values in order: evenly spaced ones, and others of all sizes from the ends."""
    if whole:
        steps = np.union1d(np.arange(count), np.geomspace(count, 1e6, count // 4).round())
    else:
        steps = np.union1d(np.linspace(0, 4, count // 2 + 1), np.geomspace(1e-6, 1e4, count // 2))
    if low is None:
        column = _column(np.union1d(-steps, steps) if high is None else steps, depth)
        return column if high is None else high - column
    if high is None or whole:
        return low + _column(steps, depth)
    shares = np.union1d(np.linspace(0, 1, count + 1), [1e-6, 1 - 1e-6])
    return low + _column(shares, depth) * (high - low)


def _around(places: Floats, best: np.ndarray, count: int) -> Floats:
    """Evenly spaced values between the neighbours of the best place."""
    places = np.broadcast_to(places, (len(places), *best.shape[1:]))
    low, high = (
        np.take_along_axis(places, (best + step).clip(0, len(places) - 1), 0) for step in (-1, 1)
    )
    return np.asarray(np.linspace(low[0], high[0], count + 1))
