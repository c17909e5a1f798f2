"""A point with coins, in words: its values, its coins, and what depends on how they fall."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from flint import fmpq

from exact.base.errors import LimitError
from exact.base.text import brief
from exact.kernel.models import Coins, Model
from exact.terms.binders import OUTCOME
from exact.terms.term import Term, number, rebuild

_MOST_LISTED = 4


def in_words(model: Model) -> tuple[str, ...]:
    """A few lines, however many outcomes there are. No line if nothing in the point is random."""
    fixed: dict[Term, Term] = {}
    random: dict[Term, dict[Term, Term]] = {}
    for name, value in model.point.items():
        if name.op == "at" and name.args[-1].sort == "outcome":
            random.setdefault(rebuild(name, [*name.args[:-1], OUTCOME]), {})[name.args[-1]] = value
        elif name.sort != "outcome":
            fixed[name] = value
    if not model.coins:
        # With one outcome, nothing varies.
        fixed |= {name: value for name, values in random.items() for value in values.values()}
        return (_at(fixed),) if fixed and model.point.keys() - fixed.keys() else ()
    lines = [_at(fixed)] * bool(fixed) + [*_coins(model.coins)]
    try:
        if outcome := model.point.get(OUTCOME):
            heads = model.outcomes.get(outcome, {})
            values = {mean: number(model.coins[mean].mean(heads[mean])) for mean in heads}
            values |= {name: each[outcome] for name, each in random.items() if outcome in each}
            lines.append(f"at the outcome where {_equations(values)}")
        else:
            lines += (_choice(model, name, values) for name, values in random.items())
    except LimitError:
        pass  # The kernel had no need of the outcomes, and there are too many to list.
    return tuple(lines)


def _at(values: Mapping[Term, Term]) -> str:
    return f"at {_equations(values)}"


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


def _coins(coins: Mapping[Term, Coins]) -> Iterator[str]:
    alike: dict[Coins, list[Term]] = {}
    for mean in _in_order(coins):
        alike.setdefault(coins[mean], []).append(mean)
    for own, means in alike.items():
        low, high, p = map(number, (own.low, own.high, own._replace(n=1).chance(1)))
        tosses = "one coin" if own.n == 1 else f"the mean of {own.n} independent coins"
        subject = f"{_listed(means, coins, ', ')} {'are each' if means[1:] else 'is'}"
        yield f"{subject} {tosses}: {high} with probability {brief(p)}, and otherwise {low}"
    if len(coins) > 1:
        yield "all coins are independent"


def _choice(model: Model, name: Term, values: Mapping[Term, Term]) -> str:
    chances: dict[Term, fmpq] = {}
    for outcome in values.keys() & model.outcomes.keys():
        chances[values[outcome]] = chances.get(values[outcome], fmpq(0)) + model.chance(outcome)
    if len(chances) == 1:
        return f"{name} is always {brief(next(iter(chances)))}"
    for word, best in (("least", min), ("greatest", max)):
        if family := _ranked_by(model, values, best):
            return f"{name} picks a candidate whose {family} is {word}"
    shown = sorted(chances, key=str)[:_MOST_LISTED]
    listed = [f"{brief(x)} with probability {brief(number(chances[x]), 24)}" for x in shown]
    more = ", ..." * (len(chances) > _MOST_LISTED)
    return f"{name} depends on the coins, and is {', '.join(listed)}{more}"


def _ranked_by(model: Model, values: Mapping[Term, Term], best: Callable[..., fmpq]) -> str | None:
    """The family of sample means, if there is just one and the value is always at its `best`."""
    means = {mean.args[0]: mean for mean in model.coins if len(mean.args) == 2}
    if len(means) < len(model.coins) or len({mean.value for mean in model.coins}) > 1:
        return None
    for outcome, heads in model.outcomes.items():
        scores = {place: model.coins[mean].mean(heads[mean]) for place, mean in means.items()}
        if outcome not in values or scores.get(values[outcome]) != best(scores.values()):
            return None
    return str(next(iter(model.coins)).value)
