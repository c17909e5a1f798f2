"""A point as the keys of a row of saved evidence. Whether it is a good one is not looked at here.

| Key | Content |
| --- | --- |
| `point` | Pairs of a name and its value |
| `factors` | For each factor of the probability space, the probabilities of its results |
| `random` | Triples of a random member, the numbers of its factors, and its values |
| `outcome` | The result of each factor, for a step about every outcome |
| `proofs`, `instances` | As in `Witness` |

Before version 3 there was only `point`, and the space was implied: see `_Tosses`.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import product
from math import comb, prod
from typing import Any, TypeVar

from exact.audit.evidence.proof_rows import TableReader, TableWriter
from exact.base.errors import ExactError, InputError
from exact.kernel.certificate import Problem
from exact.kernel.models import Model
from exact.kernel.quantifiers import MAX_INSTANCES
from exact.kernel.witness import Point, RandomVariable, Witness, as_witness
from exact.numbers.settle import settle
from exact.terms.binders import OUTCOME, applied
from exact.terms.term import FALSE, ONE, TRUE, Term, number, rebuild, subterms, variable

T = TypeVar("T")
_MOST_TOSSES = 1000
"""No file of version 1 or 2 needs the law of a longer sample, which is read as a constant."""


def point_row(point: Point, tables: TableWriter) -> dict[str, Any]:
    witness, term = as_witness(point), tables.term
    random = witness.random.items()
    optional = {
        "random": [[term(name), factors, [*map(term, own)]] for name, (factors, own) in random],
        "proofs": [*map(tables.proof, witness.proofs)],
        "instances": [*map(term, witness.instances)],
    }
    return {
        "point": [[*map(term, pair)] for pair in point.items()],
        "factors": [[*map(term, chances)] for chances in witness.factors],
        **{key: rows for key, rows in optional.items() if rows},
        **({} if witness.outcome is None else {"outcome": witness.outcome}),
    }


def read_point(row: Mapping[Any, Any], tables: TableReader, problem: Problem) -> Point:
    """Raises `InputError` if the row is malformed."""

    def terms(places: object) -> tuple[Term, ...]:
        return _each(tables.term, places)

    def random(item: object) -> tuple[Term, RandomVariable]:
        match item:
            case [name, factors, values]:
                return tables.term(name), RandomVariable(_each(_count, factors), terms(values))
        raise InputError("a random variable is a name, its factors and its values")

    pairs = _each(terms, row.get("point"))
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("a point is a list of pairs")
    point = {pair[0]: pair[1] for pair in pairs}
    if "factors" not in row:
        with suppress(ExactError):
            return _Tosses(problem, point).witness()
        return point
    return Witness(
        point,
        _each(terms, row["factors"]),
        dict(_each(random, row.get("random", []))),
        _each(_count, row["outcome"]) if "outcome" in row else None,
        _each(tables.proof, row.get("proofs", [])),
        terms(row.get("instances", [])),
    )


def _each(read: Callable[[Any], T], items: object) -> tuple[T, ...]:
    if not isinstance(items, list):
        raise InputError("a step lacks the evidence for its verdict")
    return tuple(map(read, items))


def _count(item: object) -> int:
    if type(item) is not int:
        raise InputError("factors and their results are numbered from 0")
    return item


class _Tosses(Model):
    """The space that a point of version 1 or 2 implies: independent coins for each sample mean.

    They are numbered as the assumptions bring them up, and the outcome at which two of them have
    1 and 0 heads is the variable `heads 1 0`.
    """

    def __init__(self, problem: Problem, point: Point) -> None:
        super().__init__(problem, point)
        self._factors: list[tuple[Term, ...]] = []
        self._means: dict[Term, RandomVariable] = {}
        for assumption in problem.assumptions:
            if any(t.op == "sample" for t in subterms(assumption)):
                self.value(assumption)

    def _binder(self, node: Term) -> Term:
        if node.op != "sample":
            return super()._binder(node)
        mean = applied(node.args[0], OUTCOME)
        sizes = [settle(self.value(x)) for x in node.args[1:]]
        if mean.op != "at" or any(x.op != "num" for x in sizes):
            return node
        n, low, high, expectation = (x.value for x in sizes)
        if n < 1 or not low <= expectation <= high:
            return FALSE
        name = rebuild(mean, [*(self._place(self.value(x)) for x in mean.args[:-1]), OUTCOME])
        if name not in self._means:
            faces: tuple[Term, ...] = (sizes[-1],)
            chances: tuple[Term, ...] = (ONE,)
            if (n := int(n)) <= _MOST_TOSSES:
                self.spend(n + n**2 // 100)
                p, heads = (expectation - low) / ((high - low) or 1), range(n + 1)
                faces = tuple(number(low + (high - low) * k / n) for k in heads)
                chances = tuple(number(comb(n, k) * p**k * (1 - p) ** (n - k)) for k in heads)
            self._means[name] = RandomVariable((len(self._factors),), faces)
            self._factors.append(chances)
        return TRUE

    def witness(self) -> Witness:
        sizes, outcomes = [*map(len, self._factors)], {}
        for heads in product(*map(range, sizes)) if prod(sizes) <= MAX_INSTANCES else ():
            outcomes[variable(f"heads {' '.join(map(str, heads))}", "outcome")] = heads
        fixed, listed = {}, dict[Term, dict[Term, Term]]()
        for name, value in self.point.items():
            if name.op == "at" and name.args[-1] in outcomes:
                key = rebuild(name, [*name.args[:-1], OUTCOME])
                listed.setdefault(key, {})[name.args[-1]] = value
            elif name is not OUTCOME:
                fixed[name] = value
        everything, random = tuple(range(len(sizes))), {}
        for key, values in listed.items():
            self.spend(len(outcomes))
            spare = next(iter(values.values()))
            random[key] = RandomVariable(everything, tuple(values.get(x, spare) for x in outcomes))
        outcome = outcomes.get(self.point.get(OUTCOME, OUTCOME))
        return Witness(fixed, tuple(self._factors), random | self._means, outcome)
