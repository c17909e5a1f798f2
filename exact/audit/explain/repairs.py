"""What would be true in place of a refuted step. Only what the kernel accepts is offered."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from flint import fmpq

from exact.audit.grading import Evidence
from exact.audit.theorems import abbreviated, written_out
from exact.base.errors import ExactError
from exact.kernel.certificate import Certificate, Problem
from exact.kernel.models import Model
from exact.kernel.witness import Point
from exact.numbers.balls import Program
from exact.numbers.settle import settle
from exact.numbers.value import Value
from exact.syntax.parser import parse_statements
from exact.terms.term import (
    ONE,
    ZERO,
    Term,
    apply,
    number,
    rebuild,
    subterms,
    unknowns,
)

Attempt = Callable[[Problem], Evidence]

_MOST_ATTEMPTS = 40
_DIGITS = 3
"""A changed constant has as many places as it was written with, and at least this many digits."""

_MOST_PLACES = 100
_WEAK = {"<": "<=", ">": ">="}
_FACTORS = [fmpq(k) ** sign for k in (2, 3, 4, 8) for sign in (1, -1)]
_OTHER_RELATIONS = {
    "<": ("<=", ">", ">="),
    ">": (">=", "<", "<="),
    "<=": (">=",),
    ">=": ("<=",),
    "=": ("<=", ">="),
}


def repair(
    problem: Problem, point: Point, names: Mapping[str, Term], attempt: Attempt
) -> tuple[Term, Certificate] | None:
    """The first nearby step that is proved, written with `names`, and its certificate.

    Each witness rules out later candidates. The work is counted, so the result always repeats.
    """
    if problem.claim.op not in (*_OTHER_RELATIONS, "~"):
        return None
    points, tried = [point], dict[Term, Certificate | None]()

    def proved(candidate: Term) -> bool:
        with suppress(ExactError):
            other = replace(problem, claim=written_out(candidate, names))
            fresh = candidate not in tried and len(tried) < _MOST_ATTEMPTS
            if fresh and all(Model(other, seen).holds(other.claim) for seen in points):
                evidence = attempt(other)
                points.extend([evidence] if isinstance(evidence, Mapping) else [])
                tried[candidate] = evidence if isinstance(evidence, Certificate) else None
        return bool(tried.get(candidate))

    shown = abbreviated(problem.claim, names)
    nearby = list(_nearby(shown, problem.claim, Model(problem, point)))
    found = next(filter(proved, nearby), None)
    found = found and _tightened(shown, found, proved)
    if found and found.args[0] is found.args[1]:  # such a constant mends nothing
        found = next(filter(proved, (x for x in nearby if x.args == shown.args)), None)
    return (found, certificate) if found and (certificate := tried[found]) else None


def _nearby(shown: Term, claim: Term, model: Model) -> Iterator[Term]:
    """Other steps, from the likeliest slip on. The relation is turned round last."""
    left, right = shown.args
    if shown.op == "~":
        yield from _roundings(left, claim.args[0], shown.value)
        return
    near: list[Term] = []
    far: list[Term] = []
    with suppress(ExactError):
        near, far = _other_constants(shown, claim, model)
    relations = [apply(op, left, right) for op in _OTHER_RELATIONS[shown.op]]
    weak = relations[: shown.op in _WEAK]
    yield from (*weak, *near)
    if shown.op == "=" and right.op == "num" and "." in str(right) and not unknowns(claim):
        yield from _roundings(left, claim.args[0], str(right))
    # Between two fixed numbers some factor always works, and tells nothing.
    for factor in _FACTORS if unknowns(claim) else ():
        yield from (apply(shown.op, left, side) for side in _rescaled(right, factor))
        yield from (apply(shown.op, side, right) for side in _rescaled(left, factor))
    yield from (*far, *relations[len(weak) :])


def _roundings(shown: Term, value: Term, printed: str) -> Iterator[Term]:
    """The value to as many places as were printed."""
    with suppress(ExactError):
        digits = Value(Program(settle(value))).places(-int(Decimal(printed).as_tuple().exponent))
        yield parse_statements(f"x ~ {digits}", {"x": shown})[0]


def _constant(term: Term) -> fmpq | None:
    """The value of a numeral, or of a fraction of numerals."""
    written = all(node.op in ("num", "neg", "/") for node in subterms(term))
    return fmpq(settle(term).value) if written else None


def _other_constants(shown: Term, claim: Term, model: Model) -> tuple[list[Term], list[Term]]:
    """Where just one side is a constant: the step with others, close to it and further off."""
    constants = [*map(_constant, shown.args)]
    place = int(constants[0] is None)
    if (old := constants[place]) is None or constants[1 - place] is not None:
        return [], []

    def at(x: fmpq) -> Term:
        sides = [shown.args[0], number(x)] if place else [number(x), shown.args[1]]
        return apply(_WEAK.get(shown.op, shown.op), *sides)

    seen = settle(model.value(claim.args[1 - place]))
    if shown.op == "=":
        short = seen.op == "num" and seen.value.height_bits() < 40
        return [at(seen.value)] if short else [], []
    sign = 1 if (shown.op[0] == "<") == bool(place) else -1
    value = Value(Program(seen))
    places = _places(old, value)
    new = fmpq(*value.places(places, "up" if sign > 0 else "down").as_integer_ratio())
    furthest = at(fmpq((old + 10 * sign * (abs(old) + abs(new))).floor() + (sign > 0)))
    # Of two fixed numbers, that the other relation holds says no more than the refutation did.
    close = abs(new - old) <= abs(old) * (1 if unknowns(claim) else 10**6)
    return ([at(new)], [furthest]) if close else ([], [at(new), furthest])


def _places(old: fmpq, new: Value) -> int:
    written = next((k for k in range(_MOST_PLACES) if (old * 10**k).q == 1), 0)
    needed = _DIGITS - 1 - abs(new).digits(1, "down").adjusted() if new else 0
    return min(max(written, needed), _MOST_PLACES)


def _dial(old: Term, new: Term) -> tuple[fmpq, fmpq, Callable[[fmpq], Term]] | None:
    """If the two differ in one constant: its two values, and `new` with any other in its place."""
    if (before := _constant(old)) is not None and (after := _constant(new)) is not None:
        return before, after, number
    if _WEAK.get(old.op, old.op) != _WEAK.get(new.op, new.op):
        return None
    changed = [i for i, (x, y) in enumerate(zip(old.args, new.args, strict=True)) if x is not y]
    if len(changed) != 1 or not (inner := _dial(old.args[changed[0]], new.args[changed[0]])):
        return None
    [place], (before, after, part) = changed, inner
    head, tail = new.args[:place], new.args[place + 1 :]
    return before, after, lambda x: rebuild(new, [*head, part(x), *tail])


def _tightened(shown: Term, found: Term, proved: Callable[[Term], bool]) -> Term:
    """`found`, with its changed constant as close to the written one as can be proved."""
    if shown.op in ("=", "~") or not (dial := _dial(shown, found)):
        return found
    old, new, at = dial
    places = _places(old, Value(Program(number(new))))
    step = fmpq(1 if new > old else -1, 10**places)
    # In steps: the constant fails at `bad` or before it, and is proved at `good` or before it.
    bad, good = (old / step).floor(), (new / step).ceil()
    # A slip is mostly in the last digit, or else the constant that was found is already the best.
    probes = [bad + 1, good - 1]
    while good - bad > 1:
        middle = probes.pop(0) if probes else (bad + good) // 2
        if proved(candidate := at(middle * step)):
            good, found = middle, candidate
        else:
            bad = middle
    if _places(old, Value(Program(number(good * step)))) > places:
        return _tightened(shown, found, proved)  # A smaller constant has room for more places.
    strict = apply(shown.op, *found.args)
    return strict if strict is not found and proved(strict) else found


def _rescaled(side: Term, factor: fmpq) -> Iterator[Term]:
    """`side` with one summand times the factor, the last one first, and then all of it."""
    tail: list[tuple[str, Term]] = []
    head = side
    while head.op in ("+", "-"):
        tail.insert(0, (head.op, head.args[1]))
        head = head.args[0]
    for chosen in reversed(range(len(tail) + 1)):
        total = head if chosen else _times(factor, head)
        for place, (op, summand) in enumerate(tail, 1):
            total = apply(op, total, _times(factor, summand) if place == chosen else summand)
        if total is not side:
            yield total
    if tail:
        yield _times(factor, side)


def _times(factor: fmpq, term: Term) -> Term:
    """The product, with the factor merged into the constant that the term already has."""
    match term:
        case Term("num"):
            return ZERO if term is ZERO else number(factor * term.value)
        case Term("/", (x, Term("num") as y)) if (y.value / factor).q == 1:
            return x if y.value == factor else x / number(y.value / factor)
        case Term("/", (x, Term("num") as y)) if (factor / y.value).q == 1:
            return _times(factor / y.value, x)
        case Term("*" | "/", (x, y)) if factor.q == 1 or x.op in ("num", "*"):
            x = _times(factor, x)
            return y if x is ONE and term.op == "*" else apply(term.op, x, y)
    return number(factor) * term if factor.q == 1 else term / number(1 / factor)
