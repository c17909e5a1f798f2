"""Statements written out over a few indices, as `and` and `or` of relations between unknowns.

This is the kernel's own evaluation, at a point whose values are variables. Only the whole numbers
that ranges and places depend on are chosen beforehand. A range without end is replaced by a few of
its values, so that what is written is then only like the statement, and a proof has to confirm it.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count, islice
from random import Random

from flint import fmpq

from exact.base.errors import ExactError, LimitError
from exact.kernel.certificate import Problem
from exact.kernel.models import Model, guard_at
from exact.kernel.quantifiers import free_variables
from exact.kernel.verdicts import hypotheses
from exact.kernel.witness import Point, Witness
from exact.numbers.settle import settle
from exact.search.counterexamples import families
from exact.search.counterexamples.anchorings import names_in
from exact.search.counterexamples.connected import (
    closed_value,
    joined,
    normal,
    parts,
    without_neutral,
)
from exact.search.counterexamples.equations import roots
from exact.search.counterexamples.grids import (
    alternates,
    by_a_margin,
    grid,
    seems_summable,
    with_room,
)
from exact.search.counterexamples.schedule import Shape
from exact.terms.binders import OUTCOME, applied, args_at, range_of
from exact.terms.sorts import NUMBERS, Sort
from exact.terms.term import (
    FALSE,
    INEQUALITIES,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    both,
    ceil,
    negation,
    number,
    rank,
    rebuild,
    substitute,
    subterms,
    variable,
)

Charge = Callable[[int], None] | None
"""Is told of the work as it is done, and may stop it by raising."""

MOST_INSTANCES, _LONGEST_RANGE = 15_000, 1000
_NOT_ARITHMETIC = ("at", "rank", "indicator")
_MARGIN = fmpq(1, 10)
_NEUTRAL = {"sum": ZERO, "prod": ONE, "inf": number(10**100)}


class Expansion(Model):
    """Raises `LimitError` if a statement is too large to write out."""

    def __init__(self, problem: Problem, shape: Shape, charge: Charge = None) -> None:
        super().__init__(problem, {})
        self._charge = charge
        self.shape, self._work, self._dice = shape, MOST_INSTANCES, Random(shape.seed)
        self.assumptions = [problem.assumptions[place] for place in problem.usable]
        self.statements = (*self.assumptions, problem.claim)
        variables = free_variables(*problem.assumptions, problem.claim)
        self.about_an_outcome = OUTCOME in variables
        self.unknowns: dict[Term, Term] = {}
        """What stands for each key of a point."""
        self.named = [x for x in variables if x.sort == "index"]
        if shape.seed % 2 and any(t.op == "same" for t in subterms(*self.statements)):
            self.unknowns = dict.fromkeys(self.named[1:], *self.named[:1])
        taken = {x.value for x in variables}
        others = (variable(f"k{i}", "index") for i in count(1) if f"k{i}" not in taken)
        self.indices = [x for x in self.named if x not in self.unknowns]
        self.indices += islice(others, max(shape.indices - len(self.indices), 0))
        self.variables: dict[Term, None] = {}
        """The numbers that a search has to find, and those of them that are `fixed`."""
        self.fixed: dict[Term, Term] = {}
        self.examples: list[Term] = []
        """The Skolem constants of the quantifiers over numbers."""
        self.is_exact = True
        """Whether what was written says just what the statements say."""
        self.is_wary = False
        """Whether a guess from a few values should be clear, so that few wrong ones are made."""
        self.definitions = families.definitions(self.assumptions)
        self.formulas = {} if shape.cut else self._formulas()
        self._limits: list[Term] = []
        self._may_fix, self._on_grids = False, False
        self._gridded: dict[Term, Term] = {}

    def spend(self, instances: int) -> None:
        if self._charge:
            self._charge(instances)
        super().spend(instances)

    def learn_limits(self, facts: Iterable[Term]) -> None:
        """Note what can be said of whole numbers before any of them is fixed."""
        for fact in facts:
            with suppress(LimitError):
                written = parts("and", normal(self.value(fact)))
                self._limits += (x for x in written if not any(t.loose for t in subterms(x)))
        self._may_fix = True

    def facts(self) -> list[Term]:
        return [fact for assumption in self.assumptions for fact in hypotheses(assumption)]

    def free(self) -> list[Term]:
        return [name for name in self.variables if name not in self.fixed]

    def unknown(self, label: str, sort: Sort = "real") -> Term:
        name = variable(label, sort)
        self.variables[name] = None
        return name

    def _formulas(self) -> dict[Term, Term]:
        most = 0 if self.shape.unlisted else _LONGEST_RANGE
        endless = families.endless(self.statements, self.definitions, most)
        guessed = [family for family in endless if family not in self.definitions]
        formulas = families.guesses(guessed, self.assumptions, self.shape.formula, self.any_value)
        if self.shape.like_bounds:
            formulas |= families.like_bounds(guessed, self.assumptions, self.any_value)
        return formulas | {x: self.definitions[x] for x in endless if x in self.definitions}

    # Statements

    def statement(self, node: Term, true: bool = True, skolemize: bool = True) -> Term:
        """What says that `node` is true, or else that it is false."""
        return self._finite(normal(self.value(node), true), skolemize)

    def _finite(self, statement: Term, skolemize: bool) -> Term:
        """A statement in negation normal form, without its binders."""
        if statement.op in ("and", "or"):
            return joined(statement.op, [self._finite(x, skolemize) for x in statement.args])
        if not any(t.op == "fun" for t in subterms(statement)):
            return statement
        self.is_exact = False
        true = statement.op != "not"
        atom = statement if true else statement.args[0]
        if atom.op == ("exists" if true else "forall") and skolemize:
            self.examples.append(self.unknown(f"#example {len(self.examples)}", atom.value))
            return self.statement(args_at(atom, self.examples[-1])[0], true)
        if atom.op == "summable":
            return self.statement(seems_summable(atom, true), true, skolemize)
        if atom.op == "has_inf" or alternates(statement):
            return TRUE  # A few values say nothing about these.
        if atom.op == "=":
            return self._nearly_equal(*map(self.term, atom.args))
        written = normal(self.term(atom), true)
        if atom.op == "forall" or (atom.op == "exists" and true) or not skolemize:
            return written
        if names_in(written):
            # The search would be drawn to where the values that were left out tip the balance.
            return by_a_margin(written, _MARGIN / (4 if self.is_wary else 100))
        if written is FALSE and atom.op in INEQUALITIES:
            return self.statement(self.term(with_room(atom, _MARGIN / 10)))
        return written

    def _nearly_equal(self, left: Term, right: Term) -> Term:
        share = fmpq(1, 10**7) if names_in(left - right) else _MARGIN
        ways = (with_room(apply(op, left, right), share) for op in ("<=", ">="))
        return self.statement(both(*ways))

    def term(self, node: Term) -> Term:
        """Its value, with each range that has no end replaced by a few of its values."""
        value = self.value(node)
        if self._on_grids or not any(t.op == "fun" for t in subterms(value)):
            return value
        exact, self._reduced, self._on_grids = self._reduced, self._gridded, True
        try:
            self.is_exact = False
            value = self.value(value)
        finally:
            self._reduced, self._on_grids = exact, False
        if any(t.op == "fun" for t in subterms(value)):
            raise LimitError("a binder cannot be written out")
        return value

    def _reduce(self, node: Term, args: list[Term]) -> Term:
        if self.shape.cut and args and node.sort in NUMBERS and node.op not in _NOT_ARITHMETIC:
            return rebuild(node, args)  # Mistakes are told by their wording, so that is kept.
        args = [*map(normal, args)] if node.op == "indicator" else args
        return without_neutral(node, args) or super()._reduce(node, args)

    # Names

    def _variable(self, name: Term) -> Term:
        if name.sort in NUMBERS and name not in self._lowest:
            if not name.value.startswith("#") and name not in self.variables:
                self.unknowns[name] = self.unknown(name.value, name.sort)
            return self.fixed.get(name, name)
        return self.unknowns.get(name, name)

    def _member(self, member: Term) -> Term:
        places = [place for place in member.args if place.sort != "outcome"]
        is_exact = all(place.op == "num" or place in self.indices for place in places)
        if member.function in self.formulas and not (is_exact and self._is_listed(member)):
            return self.value(applied(self.formulas[member.function], *member.args))
        if not is_exact:
            return member
        if member.op == "rank":
            return self.unknowns.setdefault(member, self._rank(places[0]))
        if member.args[-1].sort == "outcome":
            return self._random(member, rebuild(member, [*places, OUTCOME]))
        return self._constant(member)

    def _rank(self, index: Term) -> Term:
        order = self.indices[::-1] if self.shape.seed % 2 else self.indices
        return number(order.index(index) + 1)

    def _is_listed(self, member: Term) -> bool:
        return (
            self.shape.listed
            and all(
                place.value <= self.shape.length if place.op == "num" else place.sort != "real"
                for place in member.args
            )
            and "real" not in families.places(member.function)
        )

    def _random(self, member: Term, key: Term) -> Term:
        """The value of a random member, whose last place says at which outcome."""
        raise NotImplementedError

    def _constant(self, key: Term) -> Term:
        if key not in self.unknowns:
            is_apart = self.shape.first_apart and key.args[0] in (ONE, self.indices[0])
            tied = self.shape.tied and key.sort == "real" and not is_apart
            self.unknowns[key] = self.any_value(f"{key.value}[]" if tied else str(key), key.sort)
        return self.value(self.unknowns[key])

    def any_value(self, label: str, sort: Sort) -> Term:
        """An unknown number, or an index or a truth value that the seed picks."""
        if sort in NUMBERS:
            return self.unknown(f"#{label}", sort)
        options = self.indices if sort == "index" else [TRUE, TRUE, FALSE]
        if self.shape.seed < 2:
            return options[-self.shape.seed]
        return self._dice.choice(options)

    # Whole numbers

    def _place(self, place: Term) -> Term:
        if place.sort != "int" or place.op == "num" or self.is_open(place):
            return place
        return self.whole(place, 1)

    def is_open(self, written: Term) -> bool:
        """Whether it depends on more than the unknowns, such as on the variable of a binder."""
        names = (t for t in subterms(written) if t.op in ("var", "at", "fun"))
        return any(name not in self.variables for name in names)

    def whole(self, written: Term, aim: int) -> Term:
        """The value of a term, once each of its unknowns is fixed as near to `aim` as it may be."""
        for name in names_in(written):
            if name not in self.fixed:
                if not self._may_fix:
                    raise LimitError("a whole number is not known yet")
                self.fixed[name] = self._nearest(name, self._aim(name, aim))
                self._reduced.clear()
        if (value := settle(closed_value(substitute(written, self.fixed)))).op != "num":
            raise LimitError("a whole number is too large to write out")
        return value

    def _aim(self, name: Term, aim: int) -> int:
        return self._dice.randint(1, self.shape.length) if aim == 1 and self.shape.seed else aim

    def _nearest(self, name: Term, aim: int) -> Term:
        known = {*self.fixed, name}
        own = (x for x in self._limits if name in names_in(x) and known.issuperset(names_in(x)))
        limits = [substitute(limit, self.fixed) for limit in own]

        def fits(value: fmpq) -> bool:
            with suppress(ExactError):
                at = {name: number(value)}
                return all(closed_value(substitute(limit, at)) is TRUE for limit in limits)
            return False

        if fits(fmpq(aim)):
            return number(aim)
        values = {*map(fmpq, range(9)), *[fmpq(1, 2), fmpq(1, 20)] * (name.sort == "real")}
        for relation in (x for limit in limits for x in parts("or", limit) if x.op != "and"):
            for root in roots(*relation.args, name):
                with suppress(ExactError):
                    values |= {fmpq(settle(ceil(root)).value) + step for step in (-1, 0, 1)}
        return number(min(filter(fits, values), key=lambda x: (abs(x - aim), x), default=fmpq(aim)))

    # Binders

    def _ends(self, guard: Term, name: Term) -> list[int | None]:
        low, high = (end and self.value(end) for end in range_of(guard, name))
        if name.sort != "int" or low is None or self.is_open(low):
            return [None, None]
        first = int(self.whole(ceil(low), 1).value)
        if high is None or self.is_open(high):
            return [first, None]
        return [first, int(self.whole(apply("floor", high), first + self.shape.length - 1).value)]

    def _range(self, node: Term) -> tuple[Sequence[Term], list[Term]]:
        if node.value == "index":
            return self.indices, []
        name = self.fresh(node.value)
        guard = guard_at(node, name)
        low, high = self._ends(guard, name)
        if low is not None and high is not None and high - low < _LONGEST_RANGE:
            return [*map(number, range(low, high + 1))], []
        if self.shape.cut and name.sort == "int" and high is None:
            first = 1 if low is None else low
            return [*map(number, range(first, first + self.shape.length))], []
        if self._on_grids:
            return grid(node, guard, name), []
        if self.shape.listed and low is not None and guard.op == ">=" and low <= self.shape.length:
            return self._split(node, name, low, self.shape.length)
        return [], [node]

    def _terms(self, node: Term, values: Sequence[Term]) -> list[Term] | None:
        """Under a guard that is open, a term is switched on by an indicator."""
        if node.op not in _NEUTRAL:
            return super()._terms(node, values)
        terms = []
        for guard, body in (args_at(node, value) for value in values):
            if self.value(guard) is TRUE:
                terms.append(self.value(body))
            elif self.value(guard) is not FALSE:
                on, off = apply("indicator", guard), apply("indicator", negation(guard))
                terms.append(self.value(on * body + off * _NEUTRAL[node.op]))
        return terms or [_NEUTRAL[node.op]]

    # Points

    def exactly(self, written: Term, values: Point) -> Term:
        """Something that was written, at these values of the free unknowns."""
        value = closed_value(substitute(written, {**values, **self.fixed}))
        return settle(value) if value.sort in NUMBERS else value

    def witness(self, values: Point, mentioned: Iterable[Term] = ()) -> Witness:
        """The part of the point that is not random. `mentioned` are the terms of the other part."""
        point = {key: self.exactly(x, values) for key, x in self.unknowns.items()}
        known = {**values, **self.fixed}
        point |= families.closed(self.formulas, point, known)
        # An index belongs to the model only if the step or the point mentions it.
        seen = {*self.named, *subterms(*point, *point.values(), *mentioned)}
        ranked = any(t.op == "rank" for t in subterms(*(point[x] for x in self.formulas)))
        for index in self.indices:
            if ranked or (index not in seen and len(self.indices) > 1):
                point[rank(index)] = self._rank(index)
        return Witness(point, instances=tuple(self.exactly(x, values) for x in self.examples))
