"""Statements written out over a few indices, as `and` and `or` of relations between unknowns."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, reduce
from itertools import count, islice, product
from typing import NamedTuple

from flint import fmpq

from exact.base.errors import ExactError, LimitError
from exact.kernel.certificate import Problem
from exact.kernel.quantifiers import free_variables
from exact.kernel.verdicts import hypotheses
from exact.numbers.settle import holds, settle
from exact.search.counterexamples.constraints import negation as opposite
from exact.search.counterexamples.equations import roots
from exact.search.counterexamples.recipes import names_in
from exact.terms.binders import OUTCOME, applied, args_at, guarded_at, range_of
from exact.terms.signature import BINDERS
from exact.terms.term import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    both,
    ceil,
    either,
    fold,
    number,
    rebuild,
    substitute,
    subterms,
    variable,
)

MOST_CHOICES, MOST_INSTANCES = 64, 2000
_ANY, _HUGE = variable("#any", "int"), number(10**100)
_guarded_at = lru_cache(maxsize=2**12)(guarded_at)

Choice = tuple[tuple[Term, Term], ...]
"""A value for each random index and whole number, by the `head` of its family."""


class Shape(NamedTuple):
    """The sizes to aim at. The assumptions and the indices that a step names may ask for others."""

    indices: int = 1
    length: int = 1
    """Of a range of whole numbers."""
    tosses: int = 1
    tied: bool = False
    """Whether the real members of a family are all equal."""
    cut: bool = False
    """Whether a range without end stops at `length`. Then what is written is only like the step."""


class Mean(NamedTuple):
    places: tuple[Term, ...]
    n: Term
    low: Term
    high: Term
    expectation: Term


class Measure(NamedTuple):
    """The probability of an event, or else how many outcomes it has."""

    events: tuple[Term, ...]
    """The event at each of the choices."""
    weighted: bool


class Gate(NamedTuple):
    guard: Term
    value: Term
    otherwise: Term


def parts(op: str, *statements: Term) -> list[Term]:
    """The operands of a nest of `and`, or of `or`."""
    found, stack = [], [*reversed(statements)]
    while stack:
        if (statement := stack.pop()).op == op:
            stack += reversed(statement.args)
        else:
            found.append(statement)
    return list(dict.fromkeys(found))


def joined(every: bool, statements: Sequence[Term]) -> Term:
    operands, decisive = parts("and" if every else "or", *statements), FALSE if every else TRUE
    if decisive in operands:
        return decisive
    if not every:
        return either(*operands)
    while len(operands) > 2:  # `both` would nest as deep as the list is long
        operands = [both(*operands[i : i + 2]) for i in range(0, len(operands), 2)]
    return both(*operands)


class Writer:
    """Writes out unfolded statements. Raises `LimitError` if they are too large or without end."""

    def __init__(self, problem: Problem, shape: Shape) -> None:
        assumptions = [problem.assumptions[place] for place in problem.usable]
        self.shape, self._everything = shape, (*assumptions, problem.claim)
        variables = free_variables(*problem.assumptions, problem.claim)
        self.about_an_outcome = OUTCOME in variables
        named, taken = [x for x in variables if x.sort == "index"], {x.value for x in variables}
        fresh = (variable(f"k{i}", "index") for i in count(1) if f"k{i}" not in taken)
        self.named = named
        self.indices = [*named, *islice(fresh, max(shape.indices - len(named), 0))]
        self.unknowns: dict[Term, Term] = {}
        """What stands for each key of a point. A random one is the same at every outcome."""
        self.fixed: dict[Term, Term] = {}
        """The unknowns that ranges, places and numbers of tosses depend on, with their values."""
        self.means: dict[Term, Mean] = {}
        """By the variable that stands for a sample mean."""
        self.derived: dict[Term, Measure | Gate] = {}
        """Variables that stand for what no term can say."""
        self.picked: dict[Term, Term] = {}
        """The random indices and whole numbers met so far, with their families."""
        self._wholes, self._left = {ONE: None}, MOST_INSTANCES
        self._done: dict[tuple[Term, bool, Choice], Term] = {}
        self._limits: list[Term] = []
        for given in (fact for assumption in assumptions for fact in hypotheses(assumption)):
            if _is_flat(given):
                self._limits += parts("and", self.statement(given))
        # Samples come first, so that their means are not taken for unknowns.
        for given in assumptions:
            if any(t.op == "sample" for t in subterms(given)):
                self.statement(hypotheses(given)[-1])

    @cached_property
    def choices(self) -> list[Choice]:
        """What the random indices and whole numbers may be at one outcome."""
        members = (t for t in subterms(*self._everything) if t.op == "at" and t.sort != "real")
        families = {t.function: t.sort for t in members if t.args[-1].sort == "outcome"}
        wholes = [*self._wholes] if len(self._wholes) > 1 or self.means else [ONE, ZERO, number(2)]
        options = [self.indices if sort == "index" else wholes for sort in families.values()]
        rows = islice(product(*options), MOST_CHOICES)
        return [tuple(zip(families, row, strict=True)) for row in rows]

    def statement(self, node: Term, true: bool = True, choice: Choice = ()) -> Term:
        """What says that `node` is true, or else that it is false."""
        if (node, true, choice) not in self._done:
            self._done[node, true, choice] = self._statement(node, true, choice)
        return self._done[node, true, choice]

    def _statement(self, node: Term, true: bool, choice: Choice) -> Term:
        match node.op:
            case "not":
                return self.statement(node.args[0], not true, choice)
            case "and" | "or":
                operands = [self.statement(arg, true, choice) for arg in node.args]
                return joined((node.op == "and") == true, operands)
            case "forall" if node.value == "outcome":
                return self._at_outcomes(args_at(node, OUTCOME)[0], true)
            case "forall" | "exists" | "has_inf":
                every, operands = (node.op == "forall") == true, []
                for guard, body in self.instances(node, choice):
                    pair = [self.statement(guard, not every, choice)]
                    pair.append(
                        self.statement(TRUE if node.op == "has_inf" else body, true, choice)
                    )
                    operands.append(joined(not every, pair))
                return joined(every, operands)
            case "summable" | "measurable":
                # The kernel reads the guards of a sum, so their unknowns need values.
                for guard, _ in self.instances(node, choice) if node.op == "summable" else ():
                    self.statement(guard, True, choice)
                return TRUE if true else FALSE
            case "sample":
                return self.statement(self._sample(node), true)
        relation = rebuild(node, [self.term(side, choice) for side in node.args])
        [relation] = [relation] if true else opposite(relation)
        if all(side.op == "num" for side in relation.args):
            return TRUE if holds(relation) else FALSE
        return _without_ceiling(relation)

    def _sample(self, node: Term) -> Term:
        mean = applied(node.args[0], OUTCOME)
        if mean.op != "at":
            raise LimitError("only a family has coins of its own")
        n, low, high, expectation = map(self.term, node.args[1:])
        places = self._places([*map(self.term, mean.args[:-1])])
        key = rebuild(mean, [*places, OUTCOME])
        self.unknowns[key] = variable(f"#{key}")
        tosses = self._whole(n, self.shape.tosses)
        self.means[self.unknowns[key]] = Mean(tuple(places), tosses, low, high, expectation)
        _, n, low, high, expectation = node.args
        return both(
            apply(">=", n, 1), apply("<=", low, expectation), apply("<=", expectation, high)
        )

    def _at_outcomes(self, body: Term, true: bool) -> Term:
        """That `body` holds at every outcome, or else that it fails at one."""
        if OUTCOME not in subterms(body):
            return self.statement(body, true)
        failing = tuple(self.statement(body, False, choice) for choice in self.choices)
        if len(set(failing)) == 1 and self.is_sure(failing[0]):
            return self.statement(body, true, self.choices[0])
        return apply("=" if true else ">", self._derive(Measure(failing, False)), 0)

    def is_sure(self, written: Term) -> bool:
        """Whether it speaks of unknowns alone."""
        return not any(name in self.means or name in self.derived for name in names_in(written))

    def _derive(self, meaning: Measure | Gate) -> Term:
        name = variable(f"#{len(self.derived)}")
        self.derived[name] = meaning
        return name

    def term(self, node: Term, choice: Choice = ()) -> Term:
        if (node, True, choice) not in self._done:
            written = fold(node, lambda t, args: self._term(t, args, choice), whole=BINDERS)
            self._done[node, True, choice] = written
        return self._done[node, True, choice]

    def _term(self, node: Term, args: list[Term], choice: Choice) -> Term:
        match node.op:
            case "var" if node.sort in ("real", "int"):
                return self.unknowns.setdefault(node, node)
            case "rank":
                rank = number(self.indices.index(args[0]) + 1)
                return self.unknowns.setdefault(rebuild(node, args), rank)
            case "at":
                return self._member(rebuild(node, self._places(args)), choice)
            case "P":
                [event] = args_at(node, OUTCOME)
                events = tuple(self.statement(event, True, other) for other in self.choices)
                return self._derive(Measure(events, True))
            case "sum" | "inf":
                op, neutral = ("+", ZERO) if node.op == "sum" else ("min", _HUGE)
                terms = [*self._summands(node, neutral, choice)] or [neutral]
                return reduce(lambda x, y: apply(op, x, y), terms)
        return rebuild(node, args)

    def _member(self, key: Term, choice: Choice) -> Term:
        if key.sort != "real" and key.args[-1] is OUTCOME:
            return dict(choice)[self.picked.setdefault(key, key.function)]
        if key.sort == "index":
            return self.unknowns.setdefault(key, self.indices[0])
        if key not in self.unknowns:
            tied = self.shape.tied and key.sort == "real"
            self.unknowns[key] = variable(f"{key.value}[]" if tied else str(key), key.sort)
        return self.unknowns[key]

    def _summands(self, node: Term, neutral: Term, choice: Choice) -> Iterator[Term]:
        for guard, body in self.instances(node, choice):
            if (met := self.statement(guard, True, choice)) is not FALSE:
                value = self.term(body, choice)
                yield value if met is TRUE else self._derive(Gate(met, value, neutral))

    def _places(self, args: Sequence[Term]) -> list[Term]:
        return [self._whole(x, 1) if x.sort == "int" else x for x in args]

    def instances(self, node: Term, choice: Choice = ()) -> list[tuple[Term, Term]]:
        """The guard and the body of a binder, at each value of its variable."""
        if node.value == "index":
            pairs = [_guarded_at(node, index) for index in self.indices]
        else:
            low, high = range_of(guard := _guarded_at(node, _ANY)[0], _ANY)
            if not (self.shape.cut or (low and high)):
                raise LimitError("a range has no end")
            first = int(self._whole(self.term(low or ONE, choice), 1).value)
            last = first + self.shape.length - 1
            last = int(self._whole(self.term(high, choice), last).value) if high else last
            values = [*map(number, range(first, last + 1)[: MOST_INSTANCES + 1])]
            self._wholes |= dict.fromkeys(values)
            pairs = [_guarded_at(node, value) for value in values]
            if len(parts("and", guard)) == bool(low) + bool(high):
                pairs = [(TRUE, body) for _, body in pairs]
        self._left -= len(pairs)
        if self._left < 0:
            raise LimitError(f"a step may be written out in {MOST_INSTANCES:,} instances")
        return pairs

    def _whole(self, written: Term, aim: int) -> Term:
        """The value of a term, once each of its unknowns is fixed as near to `aim` as it may be."""
        for name in names_in(written):
            if name not in self.fixed:
                known = {*self.fixed, name}
                own = [s for s in self._limits if name in names_in(s) and known >= {*names_in(s)}]
                self.fixed[name] = _nearest(name, aim, [substitute(s, self.fixed) for s in own])
        if (value := settle(substitute(written, self.fixed))).op != "num":
            raise LimitError("a whole number is too large to write out")
        return value


@lru_cache(maxsize=2**12)
def _is_flat(statement: Term) -> bool:
    """Whether it can be written out before any whole number is known."""
    return not any(
        (t.op in BINDERS and t.value != "index")
        or t.sort == "outcome"
        or (t.op == "at" and any(place.sort == "int" for place in t.args))
        for t in subterms(statement)
    )


def _without_ceiling(relation: Term) -> Term:
    """`n >= ceil(x)` as `n >= x`, whose boundary the search for points can find."""
    for (n, side), at_least in ((relation.args, ">="), (relation.args[::-1], "<=")):
        if side.op == "ceil" and n.sort == "int" and relation.op in (at_least, "="):
            upper = [apply("<", n, side.args[0] + 1)] * (relation.op == "=")
            return both(apply(">=", n, side.args[0]), *upper)
    return relation


def _nearest(name: Term, aim: int, limits: Sequence[Term]) -> Term:
    def fits(value: fmpq) -> bool:
        with suppress(ExactError):
            return all(holds(substitute(limit, {name: number(value)})) for limit in limits)
        return False

    if fits(fmpq(aim)):
        return number(aim)
    values = {*map(fmpq, range(9)), *[fmpq(1, 2), fmpq(1, 20)] * (name.sort == "real")}
    for relation in (part for limit in limits for part in parts("or", limit) if part.op != "and"):
        for root in roots(*relation.args, name):
            with suppress(ExactError):
                values |= {fmpq(settle(ceil(root)).value) + step for step in (-1, 0, 1)}
    return number(min(filter(fits, values), key=lambda x: (abs(x - aim), x), default=fmpq(aim)))
