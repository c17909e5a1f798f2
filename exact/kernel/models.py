"""The value of a term, and the truth of a statement, at a point. Trusted.

A term is *reduced* to one that has the same value at the point, wherever it is defined: values
replace names, binders with a finite range are written out, and closed relations are decided
exactly. What cannot be reduced, such as a series, is left as it is. Such a statement is true or
false only if the point brings a proof of it, or of its negation, that supposes nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, count
from typing import TYPE_CHECKING

from exact.base.errors import DomainError, LimitError, UndecidedError
from exact.kernel.certificate import Problem, RuleError, is_tuple_of
from exact.kernel.quantifiers import MAX_INSTANCES, combined, indices_of, is_closed
from exact.kernel.rules import check
from exact.kernel.witness import Point, as_witness
from exact.numbers.settle import holds, settle
from exact.terms.binders import OUTCOME, applied, args_at, bind, guarded_at, range_of
from exact.terms.domain import unfold
from exact.terms.signature import BINDERS
from exact.terms.sorts import NUMBERS, Sort, fits
from exact.terms.term import (
    FALSE,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    apply,
    fold,
    number,
    rebuild,
    substitute,
    subterms,
    variable,
)

if TYPE_CHECKING:
    from exact.kernel.spaces import Space

MAX_WORK = 10**6
"""The instances of all binders together."""

_LAZY = BINDERS | {"and", "or", "sample"}
"""Their arguments are not reduced beforehand."""
_QUANTIFIERS = {"forall": "and", "exists": "or"}
_DECISIVE = {"and": FALSE, "or": TRUE}
_ACCUMULATORS = {"sum": ("+", [ZERO]), "prod": ("*", [ONE]), "inf": ("min", [])}
"""The operation of each, and what it is over an empty range."""


class Model:
    def __init__(self, problem: Problem, point: Point) -> None:
        if not isinstance(point, Mapping):
            raise RuleError("the evidence is not a point")
        self.point = point = as_witness(point)
        tables = [term for name, table in point.random.items() for term in (name, *table.values)]
        written = (*point.fixed, *point.fixed.values(), *tables, *point.instances)
        if not is_tuple_of(Term, written) or any(term.loose for term in written):
            raise RuleError("the evidence is not a point")
        written += (*problem.assumptions, problem.claim)
        self.indices = [index for index in indices_of(*written) if index not in point]
        ranks = [self._checked(name, point[name]) for name in point if name.op == "rank"]
        if len({r for r in ranks if r.op == "num" and r.value >= 1}) < len(ranks):
            raise RuleError("ranks are different positive whole numbers")
        facts = check(*point.proofs)
        if not self.indices or any(fact.supposed for fact in facts):
            raise RuleError("a point has an index, and its proofs suppose nothing")
        self._proved = {fact.claim: TRUE for fact in facts}
        self._proved |= {fact.claim.args[0]: FALSE for fact in facts if fact.claim.op == "not"}
        self._listed: dict[Term, list[Term]] = {}
        for name in (*point, *point.random):
            if name.op == "at":
                self._listed.setdefault(name.function, []).append(name)
        taken = {term.value for term in subterms(*written) if term.op == "var"}
        self._names = (f"#{i}" for i in count() if f"#{i}" not in taken)
        self._lowest: dict[Term, Term] = {}
        """The variables of the binders that were opened, each with the lower end of its range."""
        self._reduced: dict[Term, Term] = {}
        self._work = MAX_WORK

    def holds(self, statement: Term) -> bool:
        if (truth := self.value(statement)) not in (TRUE, FALSE):
            raise RuleError(f"cannot tell whether {truth}")
        return truth is TRUE

    def value(self, term: Term) -> Term:
        if term not in self._reduced:
            result = fold(unfold(term), self._reduce, whole=_LAZY)
            self._reduced[term] = self._reduced[result] = result
        return self._reduced[term]

    def fresh(self, sort: Sort) -> Term:
        """A variable that stands for any value, and so reduces to itself."""
        name = variable(next(self._names), sort)
        self._lowest[name] = name
        return name

    def spend(self, instances: int) -> None:
        self._work -= instances
        if self._work < 0:
            raise LimitError(f"a point may take {MAX_WORK:,} instances to check")

    @cached_property
    def space(self) -> "Space":
        from exact.kernel.spaces import Space  # Only a step about chance rests on it.

        space = Space(self.point, self.value, self.fresh, self.spend)
        space.check()
        return space

    def _reduce(self, node: Term, args: list[Term]) -> Term:
        if node in self._reduced:
            return self._reduced[node]
        if node.op in _DECISIVE:
            return self._connective(node.op, node.args)
        if node.op in _LAZY:
            result = self._binder(node)
        elif node.op == "var":
            result = self._variable(node)
        elif node.op in ("at", "rank"):
            result = self._member(rebuild(node, [*map(self._place, args)]))
        else:
            result = _computed(rebuild(node, args))
        self._reduced[node] = result = self._decided(result)
        return result

    def _decided(self, term: Term) -> Term:
        return self._proved.get(term, term)

    def _connective(self, op: str, operands: Iterable[Term]) -> Term:
        left: dict[Term, None] = {}
        for operand in map(self.value, operands):
            if operand is _DECISIVE[op]:
                return operand
            if operand not in (TRUE, FALSE):
                left[operand] = None
        return combined(op, [*left]) if left else _DECISIVE["or" if op == "and" else "and"]

    # Names

    def _variable(self, name: Term) -> Term:
        if name in self._lowest or name in self.indices:
            return name
        return self.space.named_outcome() if name is OUTCOME else self._given(name)

    def _place(self, place: Term) -> Term:
        """Equal places should be the same term."""
        return settle(place) if place.sort in NUMBERS and is_closed(place) else place

    def _member(self, member: Term) -> Term:
        *places, last = member.args
        random = last.sort == "outcome"
        name = rebuild(member, [*places, OUTCOME]) if random else member
        exact = all(x.op == "num" or x in self.indices for x in (places if random else name.args))
        if exact and random and (table := self.point.random.get(name)):
            value = self.space.value(member, table)
            return self._checked(name, value) if value else self.space.narrowed(member, table)
        if exact and (name in self.point or member.function not in self.point):
            return self._given(name)
        listed = self._listed.get(member.function, ())
        if member.function in self.point and not any(self._may_be(name, x) for x in listed):
            return self.value(applied(self._given(member.function), *member.args))
        return member

    def _may_be(self, member: Term, listed: Term) -> bool:
        """Whether the places of two members of one family can be the same."""
        for place, other in zip(member.args, listed.args, strict=True):
            low = self._lowest.get(place, place)
            if low.op == other.op == "num" and low.value > other.value:
                return False
            if place is not other and (place.op == other.op == "num" or place in self.indices):
                return False
        return True

    def _given(self, name: Term) -> Term:
        if name not in self.point:
            raise RuleError(f"{name} has no value")
        return self._checked(name, self.point[name])

    def _checked(self, name: Term, value: Term) -> Term:
        if name.sort in NUMBERS:
            # Settling shows that a value is defined, and gives a whole one its sort.
            allowed = value.sort in NUMBERS and is_closed(value)
            value = settle(value) if allowed else value
        elif value.op == "fun":
            names = (t for t in subterms(value) if t.op in ("var", "at"))
            allowed = all(t in self.indices for t in names)
        else:
            allowed = value in (TRUE, FALSE, *self.indices)
        if not (allowed and fits(value.sort, name.sort)):
            raise RuleError(f"{name} is given no value of type {name.sort}")
        return value

    # Binders

    def _binder(self, node: Term) -> Term:
        if node.op == "sample" or node.value == "outcome":
            return self.space.reduced(node)
        values, rest = self._range(node)
        self.spend(len(values))
        if node.op == "independent":
            return self._independent(node, values, rest)
        tail = map(self._left_open, rest)
        instances = (args_at(node, value) for value in values)
        match node.op:
            case "forall" | "exists":
                bodies = (body for [body] in instances)
                return self._connective(_QUANTIFIERS[node.op], chain(bodies, tail))
            case "summable":
                return next(tail, TRUE)
            case "has_inf":
                return next(tail, None) or self._connective("or", (x for x, _ in instances))
            case "count":
                ones = [apply("indicator", guard) for [guard] in instances]
                return self.value(combined("+", [*ones, *tail] or [ZERO]))
            case op if op in _ACCUMULATORS and (terms := self._terms(node, values)) is not None:
                operation, empty = _ACCUMULATORS[op]
                if terms := [*terms, *tail] or empty:
                    return self.value(combined(operation, terms))
        return node

    def _range(self, node: Term) -> tuple[Sequence[Term], list[Term]]:
        """Values of the bound variable, and a binder over the rest of its range if there is one."""
        if node.value == "index":
            return self.indices, []
        name = self.fresh(node.value)
        guard = guard_at(node, name)
        low, high = self._ends(guard, name)
        if low is not None and high is not None and high - low < MAX_INSTANCES:
            return [*map(number, range(low, high + 1))], []
        if low is not None and guard.op == ">=":
            # Past the members that the point lists, only formulas are left.
            listed = (x for t in subterms(node) for x in self._listed.get(t.function, ()))
            places = [int(t.value) for x in listed for t in x.args if t.op == "num"]
            if places and low <= max(places) < low + MAX_INSTANCES:
                return self._split(node, name, low, max(places))
        return [], [node]

    def _split(self, node: Term, name: Term, low: int, high: int) -> tuple[list[Term], list[Term]]:
        """For the guard `name >= low`: the values up to `high`, and a binder over those above."""
        later = {guard_at(node, name): apply(">=", name, high + 1)}
        rest = bind(node.op, name, *(substitute(body, later) for body in args_at(node, name)))
        return [*map(number, range(low, high + 1))], [rest]

    def _ends(self, guard: Term, name: Term) -> list[int | None]:
        """The first and the last whole number that a guard can allow, where they are known."""
        ends: list[int | None] = []
        for end, rounding in zip(range_of(guard, name), ("ceil", "floor"), strict=True):
            known = end and name.sort == "int" and self._place(self.value(apply(rounding, end)))
            ends.append(int(known.value) if known and known.op == "num" else None)
        return ends

    def _terms(self, node: Term, values: Sequence[Term]) -> list[Term] | None:
        """The bodies at the values that meet the guard, or None if it is open at one of them."""
        bodies = []
        for guard, body in (args_at(node, value) for value in values):
            if self.value(guard) is TRUE:
                bodies.append(self.value(body))
            elif self.value(guard) is not FALSE:
                return None
        return bodies

    def _opened(self, node: Term) -> tuple[Term, list[Term]]:
        """The bodies of a binder at a variable that is known to be in its range."""
        name = self.fresh(node.value)
        low, _ = self._ends(guard_at(node, name), name)
        self._lowest[name] = name if low is None else number(low)
        return name, args_at(node, name)

    def _instances(self, node: Term) -> list[Term]:
        """The body of a quantifier, at the numbers that the point offers."""
        self.spend(len(self.point.instances))
        values = (x for x in self.point.instances if fits(x.sort, node.value) and is_closed(x))
        return [body for value in values for body in args_at(node, value)]

    def _left_open(self, node: Term) -> Term:
        """A binder that cannot be written out, with the values of the point inside it."""
        if node.op in _QUANTIFIERS:
            decisive = _DECISIVE[_QUANTIFIERS[node.op]]
            if any(self.value(instance) is decisive for instance in self._instances(node)):
                return decisive
        name, bodies = self._opened(node)
        bodies = [*map(self.value, bodies)]
        if node.op in _QUANTIFIERS and name not in subterms(*bodies):
            return bodies[0]  # No type is empty.
        result = bind(node.op, name, *bodies)
        return self._reduced.setdefault(result, self._decided(result))

    def _independent(self, node: Term, values: Sequence[Term], rest: Sequence[Term]) -> Term:
        """The members that are not written out must be constants, which depend on nothing."""
        members = self._terms(node, values)
        constant = all(len(self.space.law(self._opened(x)[1][1])) == 1 for x in rest)
        return (constant and members is not None and self.space.independence(members)) or node


def guard_at(node: Term, value: Term) -> Term:
    """The statement that says whether a binder ranges over the value."""
    return guarded_at(node, value)[0] if node.op in _QUANTIFIERS else args_at(node, value)[0]


def _computed(node: Term) -> Term:
    """The value of one operation whose arguments are reduced, if it can be had exactly."""
    if node.op in ("not", "indicator") and node.args[0] in (TRUE, FALSE):
        true, false = (FALSE, TRUE) if node.op == "not" else (ONE, ZERO)
        return true if node.args[0] is TRUE else false
    # What is undefined or undecided stays, in case a connective around it is decided without it.
    with suppress(DomainError, UndecidedError):
        if node.op in RELATIONS:
            return (TRUE if holds(node) else FALSE) if is_closed(node) else node
        if all(arg.op == "num" for arg in node.args):
            return settle(node)
    return node
