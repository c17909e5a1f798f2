"""The cases of a quantity, tier by tier. The subject drops those outside its ranges or domain."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, product
from random import Random
from typing import Any

from flint import arb

from exact.numbers.balls import Program, at_precision
from exact.oracle.cases.input_ranges import Number, at_ordinal, one_of, ordinal
from exact.oracle.cases.reference import Reference
from exact.oracle.targets import Case
from exact.terms.term import Term, subterms

_EXAMPLES: list[dict[str, Number]] = [
    {"n": 100, "alpha": 0.1, "size": 1, "weight": 0.5, "true_risk": 0.3},
    {"n": 100, "alpha": 0.1, "size": 2, "weight": 0.3, "true_risk": 0.2},
    {"n": 100, "alpha": 0.1, "size": 4, "weight": 0.2, "true_risk": 0.12},
    {"n": 100, "alpha": 0.05, "weight": 0.5, "true_risk": 0.28},
    {"n": 100, "alpha": 0.05, "weight": 0.25, "true_risk": 0.3},
    {"n": 100, "alpha": 0.05, "weight": 0.125},
]
"""The worked examples of the two oracle inequalities."""

_HARD_PENALTIES: list[dict[str, Number]] = [
    {"n": 363497, "alpha": 0.1, "size": 609, "weight": 0.5},
    {"n": 725782, "alpha": 0.001, "size": 1899, "weight": 2**-8},
]
"""Each is within 2^-79, relative, of the midpoint of two floats."""

_MOST = 600
"""Cases of one grid."""

_PATIENCE = 500
"""If so many draws all miss the domain, no more are made."""


def cases(tier: str, subject: Reference) -> Iterable[Case]:
    return _TIERS[tier](subject, Random(tier))


def _at(subject: Reference, *changes: Case) -> Case:
    """The usual case, with those changes that concern it."""
    case = {name: span.usual[0] for name, span in subject.varied.items()}
    for change in changes:
        case |= {name: x for name, x in change.items() if name in case}
    return case


def folded(case: Case) -> Case:
    """With each number that must not exceed another brought below it."""
    inside = dict(case)
    if "k" in case and case["k"] > case.get("n", math.inf) >= 0:
        inside["k"] %= case["n"] + 1
    if case.get("true_risk", 0) > case.get("loss_range", 1) > 0:
        inside["true_risk"] %= case.get("loss_range", 1)
    return inside


def _grid(subject: Reference, axes: dict[str, Sequence[Any]], random: Random) -> Iterator[Case]:
    """Every combination, or as many as are allowed at random."""
    points: Iterable[Sequence[Any]] = product(*axes.values())
    if math.prod(map(len, axes.values())) > _MOST:
        points = ([one_of(random, axis) for axis in axes.values()] for _ in range(_MOST))
    return (_at(subject, dict(zip(axes, point, strict=True))) for point in points)


def _drawn(subject: Reference, random: Random) -> Case:
    """Independent draws mostly give a tail of 0 or 1, so most are moved to where it is neither."""
    varied = subject.varied
    case: dict[str, Any] = {name: span.draw(random) for name, span in varied.items()}

    def move(name: str, x: float, share: float) -> None:
        if random.random() < share and name in case and varied[name].cast(x) in varied[name]:
            case[name] = varied[name].cast(x)

    n, reach = max(case.get("n", 10 ** int(7 * random.random())), 1), case.get("loss_range", 1)
    u, z = random.random(), (2 * random.random() - 1) * one_of(random, (2, 6, 25))
    case = dict(folded(case))
    move("k", n * u, 0.3)
    move("k", n - case.get("k", 0), 0.2)
    move("risk", round(n * case.get("risk", 0)) / n, 0.5)
    move("true_risk", reach * u, 0.7)
    move("t", reach * abs(z) / math.sqrt(4 * n), 0.8)
    centre = case["k"] / n if "k" in case else case.get("risk", case.get("q", u))
    move("p", centre + z * math.sqrt(abs(centre * (1 - centre)) / n + 1 / n / n), 0.75)
    return case


def _sample(subject: Reference, random: Random, count: int = 400) -> Iterator[Case]:
    drawn = (_drawn(subject, random) for _ in range(10 * count))
    first = next(filter(subject.admits, islice(drawn, _PATIENCE)), None)
    if first is not None:
        yield first
        yield from islice(filter(subject.admits, drawn), count - 1)


def _examples(subject: Reference, random: Random) -> Iterator[Case]:
    yield from (_at(subject, example) for example in [{}, *_EXAMPLES])
    for name, span in subject.varied.items():
        yield from (_at(subject, {name: x}) for x in span.usual)


def _endpoints(subject: Reference, random: Random) -> Iterator[Case]:
    varied = subject.varied
    for name, span in varied.items():
        yield from (_at(subject, {name: x}) for x in span.endpoints())
    for case in _grid(
        subject, {x: [s.usual[0], *s.endpoints()] for x, s in varied.items()}, random
    ):
        yield folded(case)
        if "k" in case and "n" in case:
            yield from ({**case, "k": case["n"] - less} for less in (0, 1))
        if "true_risk" in case:
            yield {**case, "true_risk": case.get("loss_range", 1.0)}


def _sweeps(subject: Reference, random: Random) -> Iterator[Case]:
    varied = subject.varied
    for name, span in varied.items():
        yield from (folded(_at(subject, {name: x})) for x in span.sweep())
    if "k" in varied and "n" in varied:
        yield from (_at(subject, {"k": k, "n": n}) for n in range(1, 17) for k in range(n + 1))
        ks, ns = [0, *varied["k"].round_numbers("15")], varied["n"].round_numbers("1")
        others = [(x, y) for x, span in varied.items() if not span.whole for y in span.usual[:4]]
        for n, k, other in product(ns, ks, others or [("", 0)]):
            if k <= n:
                yield _at(subject, {"k": k, "n": n}, dict([other]))
        return
    tens = {x: span.round_numbers("1") or span.usual for x, span in varied.items()}
    yield from map(folded, _grid(subject, dict(tens), random))


def breaking_counts() -> Iterator[tuple[int, int]]:
    """The k and n at which n*(k/n) is not k in floats."""
    for n in (*range(2, 51), 100, 1000):
        yield from islice(((k, n) for k in range(n) if n * (k / n) != k), 8)


def _counts(subject: Reference, random: Random) -> Iterator[Case]:
    names = list(subject.counts.values())
    if not names and not ("k" in subject.varied and "n" in subject.varied):
        return
    for k, n in [*breaking_counts(), *((k, 100) for k in range(1, 7))]:
        shares = [{count: n, share: k / n} for count, share in names] or [{"k": k, "n": n}]
        case = _at(subject, *shares)
        yield case
        if "p" in case:
            yield {**case, "p": round(min(k / n + 0.25, 0.5 + k / n / 2), 2)}


def _hard_roundings(subject: Reference, random: Random) -> Iterator[Case]:
    """Of many values, those nearest to a float or to the midpoint of two."""
    if subject.name == "penalty":
        yield from (_at(subject, case) for case in _HARD_PENALTIES)

    def distance(case: Case) -> float:
        nearest, ball = subject.expected(case), subject.value(case).ball(128)
        if ball is None or not 1e-250 < abs(nearest) < 1e250:
            return 1.0
        halves = float(at_precision(128, lambda: (ball - nearest) * 2 / math.ulp(nearest)))
        gap = round(abs(halves - round(halves)), 9)
        # What is closer than a search this short can come is a float, or tends to one.
        return gap if gap > 1e-6 else 1.0

    slow = any(node.symbol.numerics for node in subterms(subject.term))
    drawn = [(distance(case), case) for case in _sample(subject, random, 100 if slow else 1000)]
    yield from (case for gap, case in sorted(drawn, key=lambda x: x[0])[:8] if gap < 1)


def _near_ties(subject: Reference, random: Random) -> Iterator[Case]:
    """Two inputs that nearly agree, and both sides of each step of the formula."""
    varied = subject.varied
    shares = [name for name, span in varied.items() if name in ("p", "q", "risk")]
    for (a, b), x in product(combinations(shares, 2), (0.5, 0.1, 0.001)):
        for gap in (0, 2**-52, 1e-9, 1e-6, 1e-3):
            yield from (_at(subject, {a: x, b: x * (1 + side * gap)}) for side in (1, -1))
    steps = [node for node in subterms(subject.term) if node.op in ("ceil", "floor")][:4]
    reals = [name for name, span in varied.items() if not span.whole]
    for step, case in product(steps, [_at(subject), *_sample(subject, random, 8 if steps else 0)]):
        for name in [name for name in reals if subject.parameters[name] in subterms(step)][:2]:
            for x in _edge(subject, step, case, name):
                yield from ({**case, name: x * factor} for factor in (1, 1 - 1e-5, 1 + 1e-5))


def _edge(subject: Reference, step: Term, case: Case, name: str) -> list[float]:
    """Two neighbouring floats between which a step changes, if one does near the case."""
    program = Program(step, list(subject.known(case)))

    def height(place: int) -> float | None:
        known: dict[Term, Any] = subject.known({**case, name: at_ordinal(place)})
        ball = program.ball(256, [arb(x) for x in known.values()])
        return None if ball is None else float(ball)

    if not 1e-300 < case[name] < 1e300:
        return []
    low, high = ordinal(case[name] / 2), ordinal(case[name])
    if (top := height(high)) == height(low):
        return []
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if height(middle) == top else (middle, high)
    return [at_ordinal(low), at_ordinal(high)]


def _extremes(subject: Reference, random: Random) -> Iterator[Case]:
    far = [{name: x} for name, span in subject.varied.items() for x in span.extremes]
    yield from (folded(_at(subject, change)) for change in far)
    if "k" in subject.varied:
        yield from (_at(subject, change, {"k": 0}) for change in far)
    for _ in range(min(len(far), 30)):
        yield folded(_at(subject, one_of(random, far), one_of(random, far)))


_TIERS = {
    "examples": _examples,
    "endpoints": _endpoints,
    "sample": _sample,
    "sweeps": _sweeps,
    "counts": _counts,
    "hard-roundings": _hard_roundings,
    "near-ties": _near_ties,
    "extremes": _extremes,
}
