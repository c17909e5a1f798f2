"""Exact points from formulas, and simpler ones from those."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from operator import itemgetter

import numpy as np
from flint import fmpq

from exact.base.errors import ExactError
from exact.kernel.witness import Point
from exact.numbers.closed_forms import simplified
from exact.numbers.settle import settle
from exact.search.counterexamples.anchorings import Stage, formulas, names_in, points_of
from exact.search.counterexamples.batches import Fine, Rough
from exact.search.counterexamples.connected import closed_value
from exact.search.counterexamples.constraints import Goal
from exact.search.counterexamples.equations import roots
from exact.search.deadline import Deadline, OutOfTime
from exact.search.floats import Floats
from exact.terms.literals import write_rational
from exact.terms.term import (
    ONE,
    PI,
    Term,
    exp,
    fold,
    log,
    number,
    rebuild,
    sqrt,
    substitute,
    subterms,
)

Formulas = Mapping[Term, Term]
"""A term for each unknown, in the unknowns before it."""

_PLAIN = [
    *map(fmpq, (0, 1, 2, 3, 4, 5, 10, 100, -1, -2)),
    *(fmpq(1, q) for q in (2, 3, 4, 10, 100)),
]
_LARGEST_BITS = 2**17


def exactly(rules: Formulas) -> Point | None:
    """The closed value of each formula, if they all have one that is fit to print."""
    point: dict[Term, Term] = {}
    try:
        for name, formula in rules.items():
            value = closed_value(substitute(formula, point))
            if name.sort == "int" and _middle(value) is None:
                return None
            value = settle(value)
            forms = [fold(x, _tidy) for x in (value, simplified(value))] if value.args else [value]
            point[name] = min(forms, key=_length)
    except ExactError:
        return None
    return point


def _tidy(node: Term, args: list[Term]) -> Term:
    match node.op, args:
        case "^", [x, y] if y is number(fmpq(1, 2)):
            return sqrt(x)
        case "^", [Term("exp", (x,)), y] if x is ONE:
            return exp(y)
        case "*" | "/" | "^", [x, y] if y is ONE:
            return x
        case "*", [x, y] if x is ONE:
            return y
        case "+", [x, Term("neg", (y,))]:
            return x - y
    return rebuild(node, args)


def _middle(value: Term) -> fmpq | None:
    """A rational very near a closed term, unless that would be too long to work with."""
    if value.op == "num":
        return fmpq(value.value)
    ball = Fine({}).value(value).item().mid()
    return ball.fmpq() if ball.is_finite() and abs(ball.man_exp()[1]) < _LARGEST_BITS else None


def _length(value: Term) -> float:
    """Roughly the printed length. Odd fractions count as longer, and ties go to small digits."""
    if value.op != "num":
        return 100 + value.size + sum(_length(t) for t in subterms(value) if t.op == "num")
    text, x = write_rational(value.value), value.value
    odd = "/" in text and x.q > 12
    return len(text) + 3 * odd + math.log(1 + math.log(int(abs(x.p) + x.q))) / 3


def _convergents(x: fmpq) -> Iterator[fmpq]:
    p, q, old_p, old_q = x.floor(), x.q**0, x.q**0, 0 * x.q
    yield fmpq(p)
    while x != x.floor():
        x = 1 / (x - x.floor())
        p, q, old_p, old_q = x.floor() * p + old_p, x.floor() * q + old_q, p, q
        yield fmpq(p, q)


def recognised(goal: Goal, stages: Sequence[Stage], anchoring: Floats) -> dict[Term, Term]:
    """Formulas for the exact point that an anchoring may be approaching.

    Where two sides touch, an unknown, a power of it or a subterm is most often a short fraction.
    """
    exact = formulas(stages, anchoring)
    points, subjects = (
        points_of(stages, anchoring[:, :, None], Rough),
        list(subterms(*goal.statements)),
    )
    for rank, (x, *_) in enumerate(stages):
        if x.sort == "int" or not anchoring[rank, 2]:
            continue
        known = list(exact)[: rank + 1]
        own = [t for t in subjects if t.sort == "real" and x in names_in(t)]
        guesses = []
        for term in (x, x**2, x**3, log(x), exp(x), x / PI, *own):
            if all(name in known for name in names_in(term)):
                y = points.value(term).item()
                if abs(y) < 1e30 and (term is x or abs(y) > 1e-4):
                    near = _convergents(fmpq(*y.as_integer_ratio()))
                    r = next(r for r in near if abs(float(r) - y) <= 1e-6 * abs(y) + 1e-8)
                    guesses.append((abs(r.p) * r.q * (1 if term is x else 20), term, number(r)))
        solved = (
            root for _, term, r in sorted(guesses, key=itemgetter(0)) for root in roots(term, r, x)
        )
        value = points.values[x]
        close = (r for r in solved if abs(points.value(r) - value) <= 1e-5 * abs(value) + 1e-8)
        exact[x] = next(close, exact[x])
    return exact


def _simpler(name: Term, value: Term) -> list[Term]:
    """Plain numbers, and roundings of `value` to few digits or to short fractions."""
    near = list(_PLAIN)
    x = _middle(value) or fmpq(0)
    for origin in dict.fromkeys(
        [fmpq(0), next(r for r in _convergents(x) if abs(r - x) < fmpq(1, 1000))]
    ):
        if offset := x - origin:
            power = fmpq(10) ** math.floor(
                math.log10(int(abs(offset.p))) - math.log10(int(offset.q))
            )
            near += [origin + power * (1 if offset > 0 else -1)]
            for digits in (-1, 0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30):
                unit = power / fmpq(10) ** digits
                near += [
                    origin + unit * (offset / unit).floor(),
                    origin + unit * (offset / unit).ceil(),
                ]
    near += [r for r, _ in zip(_convergents(x), range(6), strict=False)] + [x / 2, x - 1]
    fit = [number(r) for r in dict.fromkeys(near) if r.q == 1 or name.sort != "int"]
    longest = _length(value)
    return sorted((t for t in fit if _length(t) < longest), key=_length)


def length(point: Point) -> float:
    return sum(map(_length, point.values()))


def shrink(goal: Goal, rules: Formulas, point: Point, deadline: Deadline) -> Point:
    """A witness at least as simple as `point`, which `rules` give."""
    with suppress(OutOfTime):
        for _ in range(6):
            before = point
            for name in point:
                values = _simpler(name, point[name])
                # The later unknowns either follow their formulas, as on a boundary, or stay.
                for rest in (rules, point)[rules == point :] if values else ():
                    deadline.left()
                    if found := _replace(goal, rest, name, values, length(point)):
                        rules, point = {**rest, name: found[name]}, found
                        break
            if point is before:
                break
    return point


def _replace(
    goal: Goal, rules: Formulas, name: Term, values: list[Term], most: float
) -> Point | None:
    points = Fine({})
    for other, rule in rules.items():
        own = other is name
        points.values[other] = np.stack([*map(points.value, values)]) if own else points.value(rule)
    met = np.broadcast_to(points.meets(goal.statements), len(values))
    for place in met.nonzero()[0][:3]:
        trial = exactly({**rules, name: values[place]})
        if trial and length(trial) < most and goal.accepts(trial):
            return trial
    return None
