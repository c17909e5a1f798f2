"""Exact points from formulas, and simpler ones from those."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np
from flint import arb, fmpq

from exact.errors import ExactError
from exact.kernel.verdicts import Point
from exact.numbers.closed_forms import simplified
from exact.numbers.settle import settle
from exact.search.deadline import Deadline, OutOfTime
from exact.search.points.arithmetic import Fine
from exact.search.points.goals import Goal
from exact.terms.literals import write_rational
from exact.terms.term import ONE, PI, Term, exp, fold, log, number, rebuild, sqrt, substitute

_PLAIN = [
    *map(fmpq, (0, 1, 2, 3, 4, 5, 10, 100, -1, -2)),
    *(fmpq(1, q) for q in (2, 3, 4, 10, 100)),
]
_LARGEST_BITS = 2**17


def exactly(formulas: Mapping[Term, Term]) -> Point | None:
    """The closed value of each formula, if they all have one that is fit to print."""
    point: dict[Term, Term] = {}
    try:
        for name, formula in formulas.items():
            value = substitute(formula, point)
            if value.op != "num" and _bits(_ball(value)) > _LARGEST_BITS:
                return None
            value = settle(value)
            point[name] = (
                min(value, fold(simplified(value), _tidy), key=_length) if value.args else value
            )
    except ExactError:
        return None
    return point


def _tidy(node: Term, args: list[Term]) -> Term:
    if node.op == "^" and args[1] is number(fmpq(1, 2)):
        return sqrt(args[0])
    return args[1] if node.op == "*" and args[0] is ONE else rebuild(node, args)


def _ball(value: Term) -> arb:
    with np.errstate(all="ignore"):
        ball: arb = Fine({}).value(value).item()
    return ball


def _bits(ball: arb) -> float:
    return abs(int(ball.mid().man_exp()[1])) if ball.is_finite() else math.inf


def _length(value: Term) -> float:
    """Roughly the printed length. Among equals, small and positive is simpler."""
    if value.op != "num":
        return 100 + len(str(value))
    return len(write_rational(value.value)) + math.log(int(abs(value.value.p) + value.value.q)) / 9


def _convergents(x: fmpq) -> Iterator[fmpq]:
    p, q, old_p, old_q = x.floor(), x.q**0, x.q**0, 0 * x.q
    yield fmpq(p)
    while x != x.floor():
        x = 1 / (x - x.floor())
        p, q, old_p, old_q = x.floor() * p + old_p, x.floor() * q + old_q, p, q
        yield fmpq(p, q)


def recognised(x: float) -> Term:
    """The simplest closed form within about a millionth of `x`, or zero if `x` is tiny."""
    forms = [
        (x, lambda r: r),
        (x * x, lambda r: sqrt(r) if x > 0 else -sqrt(r)),
        (np.log(x), exp),
        (np.exp(x), log),
        (x / np.pi, lambda r: r * PI),
    ]
    found = []
    for y, undo in forms:
        if abs(y) < 1e30:
            near = _convergents(fmpq(*float(y).as_integer_ratio()))
            r = next(r for r in near if abs(float(r) - y) <= 1e-6 * abs(y) + 1e-7)
            if r or not found:
                found.append((abs(r.p) * r.q * (20 if found else 1), undo(number(r))))
    return min(found, key=lambda pair: pair[0])[1] if found else number(0)


def _simpler(name: Term, value: Term) -> list[Term]:
    """Plain numbers, and roundings of `value` to few digits or to short fractions."""
    near = list(_PLAIN)
    x = value.value if value.op == "num" else _ball(value).mid().fmpq()
    for origin in dict.fromkeys([0, (x + fmpq(1, 2)).floor()]):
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


def shrink(goal: Goal, formulas: Mapping[Term, Term], point: Point, deadline: Deadline) -> Point:
    """A witness at least as simple as `point`, which `formulas` give."""
    with suppress(OutOfTime):
        for _ in range(6):
            before = point
            for name in point:
                deadline.left()
                values = _simpler(name, point[name])
                # The later unknowns either follow their formulas, as on a boundary, or stay.
                for rest in (formulas, point)[formulas == point :] if values else ():
                    if found := _replace(goal, rest, name, values, point):
                        formulas, point = {**rest, name: found[name]}, found
                        break
            if point is before:
                break
    return point


def _replace(
    goal: Goal, formulas: Mapping[Term, Term], name: Term, values: list[Term], point: Point
) -> Point | None:
    points = Fine({})
    for other, formula in formulas.items():
        own = other is name
        points.values[other] = (
            np.stack([*map(points.value, values)]) if own else points.value(formula)
        )
    met = np.broadcast_to(points.meets(goal.statements), len(values))
    for place in met.nonzero()[0][:3]:
        trial = exactly({**formulas, name: values[place]})
        simpler = trial and sum(map(_length, trial.values())) < sum(map(_length, point.values()))
        if trial and simpler and goal.accepts(trial):
            return trial
    return None
