"""A point in words: its values, its formulas, and how what is random falls."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from math import prod

from flint import fmpq

from exact.base.errors import ExactError
from exact.base.text import brief
from exact.kernel.models import Model
from exact.kernel.spaces import is_binomial
from exact.kernel.witness import Point, as_witness
from exact.numbers.settle import settle
from exact.terms.binders import OUTCOME, applied, function, places_of
from exact.terms.term import FALSE, TRUE, Term, number, subterms, variable

_MOST_LISTED, _MOST_OUTCOMES = 4, 8
_LETTERS = {"index": "klm", "int": "jih", "real": "xyz"}

_Law = tuple[tuple[Term, Term], ...]
"""The values of one variable, each with its probability."""


def named_values(point: Point) -> dict[str, str]:
    """The whole point as text, with the factors of its probability space and every table."""
    witness = as_witness(point)
    values = {str(name): str(value) for name, value in _with_formulas(point).items()}
    for factor, chances in enumerate(witness.factors, 1):
        values |= {f"P(factor{factor} = {i})": str(chance) for i, chance in enumerate(chances)}
    for name, (factors, own) in witness.random.items():
        rows = product(*(range(len(witness.factors[factor])) for factor in factors))
        for row, value in zip(rows, own, strict=True):
            where = " and ".join(f"factor{i + 1} = {x}" for i, x in zip(factors, row, strict=True))
            values[f"{name} where {where}" if where else str(name)] = str(value)
    values |= {f"factor{i}": str(x) for i, x in enumerate(witness.outcome or (), 1)}
    return dict(sorted(values.items()))


def _with_formulas(point: Point) -> dict[Term, Term]:
    """The point, with `w[j]` and `2^-j` in place of a family and its lambda."""
    values, taken = {}, {t.value for t in subterms(*point, *point.values()) if t.op == "var"}
    for name, value in point.items():
        places: list[Term] = []
        for sort in places_of(value):
            spellings = (x + "'" * i for i in range(99) for x in _LETTERS.get(str(sort), ""))
            letters = (variable(x, sort) for x in spellings if x not in taken)
            unused = (letter for letter in letters if letter not in places)
            places.append(next(unused, OUTCOME))
        values[applied(name, *places)] = applied(value, *places)
    return values


def in_words(model: Model) -> tuple[str, ...]:
    """A few lines, however many outcomes there are. None if the values alone say it all."""
    point = model.point
    values = {name: x for name, x in point.items() if x.op != "fun" and x.sort != "statement"}
    lines = [*_sets(point), *_formulas(point)]
    with suppress(ExactError):
        laws = {name: _law(model, name) for name in _in_order(point.random)}
        values |= {name: law[0][0] for name, law in laws.items() if len(law) == 1}
        lines += _chance(model, {name: law for name, law in laws.items() if len(law) > 1})
    if lines or any(OUTCOME in name.args for name in values):
        return (*[f"at {_equations(values)}"] * bool(values), *lines)
    return ()


def _sets(point: Point) -> Iterator[str]:
    members: dict[str, list[str]] = {}
    for name in _in_order(name for name in point if point[name] in (TRUE, FALSE) and name.args):
        others = f"[{', '.join(map(str, name.args[:-1]))}]" * (len(name.args) > 1)
        own = members.setdefault(name.value + others, [])
        own += [str(name.args[-1])] * (point[name] is TRUE)
    return (f"{name} = {{{brief(', '.join(own))}}}" for name, own in members.items())


def _formulas(point: Point) -> Iterator[str]:
    listed = {name.function for name in (*point, *as_witness(point).random)}
    for name, value in _with_formulas({x: point[x] for x in point if point[x].op == "fun"}).items():
        yield f"{name} = {brief(value, 120)}{' elsewhere' * (name.function in listed)}"


def _equations(values: Mapping[Term, Term]) -> str:
    """Members of one family that have one value share it."""
    groups: dict[tuple[object, Term], list[Term]] = {}
    for name in _in_order(values):
        groups.setdefault((name.value or name, values[name]), []).append(name)
    equal = (f"{_listed(names, values, ' = ')} = {brief(x)}" for (_, x), names in groups.items())
    return ", ".join(equal)


def _in_order(names: Iterable[Term]) -> list[Term]:
    return sorted(names, key=lambda name: (name.value or name.op, len(str(name)), str(name)))


def _listed(names: Sequence[Term], among: Iterable[Term], joint: str) -> str:
    """The middle of a long list is left out, if that list is a whole family."""
    texts, family = [*map(str, names)], [x for x in among if x.value == names[0].value]
    if len(names) > _MOST_LISTED and set(names) == set(family):
        texts[1:-1] = ["..."]
    return joint.join(texts)


def _joint(model: Model, *names: Term) -> dict[tuple[Term, ...], Term]:
    return model.space.law(*(function([OUTCOME], name) for name in names))


def _law(model: Model, name: Term) -> _Law:
    law = [(x, settle(chance)) for (x,), chance in _joint(model, name).items()]
    return tuple(sorted(law, key=lambda pair: pair[0].value if pair[0].op == "num" else 0))


def _chance(model: Model, laws: Mapping[Term, _Law]) -> Iterator[str]:
    """Laws for the variables that are independent or too many to list, and else a table."""
    tables = model.point.random
    numbers = [name for name in laws if name.sort == "real" or len(tables[name].factors) == 1]
    factors = [factor for name in numbers for factor in tables[name].factors]
    independent = len(set(factors)) == len(factors)
    size = prod(map(len, model.point.factors))
    if not independent and size <= _MOST_OUTCOMES and len(laws) <= _MOST_OUTCOMES:
        joint = _joint(model, *laws)
        yield f"the outcomes have probabilities {_row(map(settle, joint.values()))}, and at them"
        for name, column in zip(laws, zip(*joint, strict=True), strict=True):
            yield f"  {name} is {_row(column)}"
    else:
        yield from _laws({name: laws[name] for name in numbers})
        if len(numbers) > 1:
            are_coins = all(_tosses(laws[name]) for name in numbers)
            apart = "all coins are independent" if are_coins else "they are independent"
            yield apart if independent else f"they depend on each other, over {size} outcomes"
        if model.point.outcome is None:
            yield from (_choice(model, x, laws[x], numbers) for x in laws if x not in numbers)
    if laws and model.point.outcome is not None:
        yield f"at the outcome where {_equations({name: model.value(name) for name in laws})}"


def _row(values: Iterable[Term]) -> str:
    return ", ".join(brief(value, 24) for value in values)


def _tosses(law: _Law) -> int:
    """How many independent coins it is the mean of, or 0."""
    return (len(law) - 1) * is_binomial({(x,): chance for x, chance in law}, number(len(law) - 1))


def _laws(laws: Mapping[Term, _Law]) -> Iterator[str]:
    alike: dict[_Law, list[Term]] = {}
    for name, law in laws.items():
        alike.setdefault(law, []).append(name)
    for law, names in alike.items():
        subject = f"{_listed(names, laws, ', ')} {'are each' if names[1:] else 'is'}"
        if not (n := _tosses(law)):
            yield f"{subject} {_values(law)}"
            continue
        p = number(sum((k * chance.value for k, (_, chance) in enumerate(law)), fmpq(0)) / n)
        coins = "one coin" if n == 1 else f"the mean of {n} independent coins"
        faces = f"{law[-1][0]} with probability {brief(p)}, and otherwise {law[0][0]}"
        yield f"{subject} {coins}: {faces}"


def _values(law: _Law) -> str:
    shown = sorted(law, key=lambda pair: str(pair[0]))[:_MOST_LISTED]
    listed = [f"{brief(x)} with probability {brief(chance, 24)}" for x, chance in shown]
    return ", ".join(listed) + ", ..." * (len(law) > _MOST_LISTED)


def _choice(model: Model, name: Term, law: _Law, means: Sequence[Term]) -> str:
    for word, best in (("least", min), ("greatest", max)):
        if means and _is_at_best(model, name, means, best):
            return f"{name} picks a candidate whose {means[0].value} is {word}"
    return f"{name} depends on the coins, and is {_values(law)}"


def _is_at_best(model: Model, name: Term, means: Sequence[Term], best: Callable[..., Term]) -> bool:
    """Whether the means are one family, and the value of `name` is always the place of its best."""
    if any(x.function is not means[0].function or len(x.args) != 2 for x in means):
        return False
    for place, *values in _joint(model, name, *means):
        scores = {x.args[0]: value.value for x, value in zip(means, values, strict=True)}
        if any(x.op != "num" for x in values) or scores.get(place) != best(scores.values()):
            return False
    return True
