"""A term and its domain, compiled to a quick pass and a careful pass over arrays. Trusted.

A pass only ever vouches for an element: it gives the correctly rounded value where that and every
rule of the domain are certain, and leaves the rest undecided. Call the passes, and build them,
under `np.errstate(all="ignore")`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exact.base.errors import DomainError, ExactError
from exact.numbers.arrays import (
    binomial_arrays,
    binomial_pairs,
    careful,
    divergence_arrays,
    elementary,
    gaussian_arrays,
    pairs,
)
from exact.numbers.arrays.branches import Branch, branches
from exact.numbers.arrays.careful import Ball
from exact.numbers.arrays.doubles import Floats
from exact.numbers.arrays.pairs import Pair
from exact.numbers.arrays.tape import Node, Tape, TapePlayer, Unsuitable
from exact.numbers.rounding import Mode
from exact.numbers.settle import holds, settle
from exact.terms.domain import unfold
from exact.terms.term import (
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    fold,
    number,
    rebuild,
    substitute,
    subterms,
    unknowns,
    variable,
)

T = TypeVar("T")

_HALF = number(fmpq(1, 2))
_WORTH_A_PASS = 48
_MOST_BRANCHES = 4
_QUICK = pairs.OPERATIONS | divergence_arrays.QUICK | binomial_pairs.QUICK | gaussian_arrays.QUICK
_CAREFUL = elementary.OPERATIONS | divergence_arrays.CAREFUL | binomial_arrays.CAREFUL
_CAREFUL |= gaussian_arrays.CAREFUL


class Relation(NamedTuple):
    """Holds where the sign of left - right is one of `signs`. A constant side is on the right."""

    left: Term
    right: Term
    signs: tuple[int, ...]


class Extent(NamedTuple):
    """What is known or guessed of an input. The quick pass leaves elements beyond the bounds open.

    In return it needs no further test of the signs and sizes that follow from them.
    """

    whole: bool
    low: float = -math.inf
    high: float = math.inf

    def checked(self) -> tuple[float, float]:
        """The bounds to guard. An integer that converts to less than 2^53 converts exactly."""
        limit = 2.0**53 - 1 if self.whole else math.inf
        return max(float(self.low), -limit), min(float(self.high), limit)


class Passes:
    """`body` as a function of `inputs`, where `rules` hold. They must imply that it is defined.

    Raises what `settle` raises on a constant part, `DomainError` if a rule always fails, and
    `Unsuitable` if an operation has no form for arrays.
    """

    def __init__(
        self, body: Term, rules: Sequence[Term], inputs: Mapping[Term, Extent], mode: Mode
    ) -> None:
        # Fresh names, so that none can be taken for the name of a constant.
        self._names = {x: variable(f"input {i}", x.sort) for i, x in enumerate(inputs)}
        self._inputs, self._mode = list(self._names.values()), mode
        self._whole, self._given = Branch(unfold(body), tuple(map(unfold, rules))), inputs
        self._constants: dict[Term, Term] = {}
        clauses = [self._alternatives(rule) for rule in dict.fromkeys(self._whole.rules)]
        self._clauses = [clause for clause in clauses if clause]
        self._body = self._lower(self._whole.body)
        sides = [side for clause in self._clauses for r in clause for side in r[:2]]
        nodes = [*subterms(self._body, *sides)]
        if any(node.args and node.op not in _CAREFUL for node in nodes):
            raise Unsuitable
        self.block = min(max(2**21 // len(nodes), 64), 6_144)
        """How many elements the careful pass should take at once. It keeps a ball for each node."""
        self._extents = {self._names[x]: extent for x, extent in inputs.items()}
        self._replay = self._record(lambda value: pairs.rounded(value(self._body), mode))

    def quick(self, columns: Sequence[NDArray[Any]], out: Floats) -> NDArray[np.intp]:
        """Fill `out` from flat arrays of integers or floats, and give the places left undecided."""
        left = self._replay(columns, out).nonzero()[0] if self._replay else np.arange(len(out))
        if len(left) > _WORTH_A_PASS and self._vanishing:
            doubtful = self._vanishing([column[left] for column in columns], np.empty(len(left)))
            # This is how all that lies between 0 and half the least double rounds.
            out[left[~doubtful]] = math.ulp(0) if self._mode == "up" else 0
            left = left[doubtful]
        for branch in self._branches if len(left) > _WORTH_A_PASS else ():
            if len(left):
                found = np.empty(len(left))
                still_left = branch.quick([column[left] for column in columns], found)
                out[left], left = found, left[still_left]
        return left

    @cached_property
    def _branches(self) -> list["Passes"]:
        found = []
        for body, rules in islice(branches(self._whole), _MOST_BRANCHES):
            with suppress(ExactError, Unsuitable):
                found.append(Passes(body, rules, self._given, self._mode))
        return found

    @cached_property
    def _vanishing(self) -> TapePlayer | None:
        """Guards that hold only where the body is a positive multiple of `exp` that underflows."""
        if (split := _split_exp(self._body)) is None:
            return None

        def record(value: Callable[[Term], Pair]) -> Node:
            factor, x = map(value, split)
            pairs.require_vanishing(factor, x)
            return x.near

        return self._record(record)

    def careful(self, columns: Sequence[Ball]) -> Floats:
        """The rounded values, with NaN for those left undecided."""
        values = dict(zip(self._inputs, columns, strict=True))
        value = partial(self._value, values, _CAREFUL, self._enclosure)
        inside = np.logical_and.reduce([column.radius >= 0 for column in columns])
        for clause in self._clauses:
            met = np.zeros_like(inside)
            for left, right, signs in clause:
                found = careful.compare(value(left), value(right))
                for sign in signs:
                    met |= found == sign
            inside &= met
        result = careful.rounded(value(self._body), self._mode, _sign(self._body, values))
        return np.where(inside, result, np.nan)

    def _alternatives(self, rule: Term) -> list[Relation]:
        """Relations of which one must hold; none if the rule holds for all inputs."""
        relations = []
        for part in rule.args if rule.op == "or" else [rule]:
            if unknowns(part):
                (left, right), signs = map(self._lower, part.args), RELATIONS[part.op]
                if self._is_constant(left):
                    left, right, signs = right, left, tuple(-sign for sign in signs)
                relations.append(Relation(left, right, signs))
            elif holds(part):
                return []
        if not relations:
            raise DomainError(f"{rule} is false")
        return relations

    def _is_constant(self, term: Term) -> bool:
        return term.op == "num" or term in self._constants

    def _enclosure(self, constant: Term) -> Ball:
        return _enclose(self._constants.get(constant, constant))

    def _lower(self, term: Term) -> Term:
        """An equal term in which each constant part is one leaf, and neutral operands are gone."""
        closed: set[Term] = set()

        def leaf(node: Term) -> Term:
            if node not in closed or (node := settle(node)).op == "num":
                return node
            known = (name for name, constant in self._constants.items() if constant is node)
            name = next(known, variable(f"constant {len(self._constants)}"))
            self._constants[name] = node
            return name

        def lower(node: Term, args: list[Term]) -> Term:
            if node.op != "var" and closed.issuperset(node.args):
                closed.add(node)
                return node
            args = [leaf(a) if a in closed else b for a, b in zip(node.args, args, strict=True)]
            neutral = {"+": ZERO, "-": ZERO, "*": ONE, "/": ONE}.get(node.op)
            if neutral and args[1] is neutral:
                return args[0]
            if node.op in ("+", "*") and args[0] is neutral:
                return args[1]
            if node.op == "^" and args[1] is _HALF:
                return apply("sqrt", args[0])
            return rebuild(node, args)

        return leaf(fold(substitute(term, self._names), lower))

    def _value(
        self,
        values: dict[Term, T],
        operations: Mapping[str, Callable[..., T]],
        constant: Callable[[Term], T],
        term: Term,
    ) -> T:
        """Evaluate a lowered term in either arithmetic. `values` keeps what is known so far."""
        for node in subterms(term):
            if node in values:
                continue
            if self._is_constant(node):
                values[node] = constant(node)
            elif node.op == "^" and (count := _small_whole(node.args[1])):
                base = result = values[node.args[0]]
                for bit in f"{abs(count):b}"[1:]:
                    result = operations["*"](result, result)
                    result = operations["*"](result, base) if bit == "1" else result
                values[node] = result if count > 0 else operations["/"](constant(ONE), result)
            else:
                operation = operations.get(f"{node.sort} {node.op}") or operations[node.op]
                values[node] = operation(*(values[arg] for arg in node.args))
        return values[term]

    def _double(self, term: Term) -> float | None:
        """The value of a constant that is exactly a double of modest size."""
        if term is ZERO:
            return 0
        if not self._is_constant(term) or not (x := self._enclosure(term)).is_double():
            return None
        return math.ldexp(x.hi.item(), x.exponent.item()) if abs(x.exponent) < 1000 else None

    def _record(self, result: Callable[[Callable[[Term], Pair]], Node]) -> TapePlayer | None:
        """The guards of the domain, then `result`. None if no element could meet the guards."""
        tape = Tape()
        try:
            return TapePlayer(tape, result(self._guard_domain(tape)))
        except Unsuitable:
            return None

    def _guard_domain(self, tape: Tape) -> Callable[[Term], Pair]:
        """Record the inputs and the rules, and give the means to record further terms."""
        ranges, joint = {x: extent.checked() for x, extent in self._extents.items()}, []
        # One alternative of each clause is enough to vouch for it.
        for left, right, signs in (clause[0] for clause in self._clauses):
            if (
                left in self._inputs
                and 1 in {len(signs), abs(sum(signs))}
                and (edge := self._double(right)) is not None
            ):
                (a, b), (c, d) = ranges[left], _interval(edge, signs)
                ranges[left] = max(a, c), min(b, d)
            else:
                joint.append((left, right, signs))
        values = {
            x: pairs.column(tape, *ranges[x], whole=self._extents[x].whole) for x in self._inputs
        }
        value: Callable[[Term], Pair] = partial(
            self._value,
            values,
            _QUICK,
            lambda c: pairs.constant(tape, self._enclosure(c)),
        )
        for left, right, signs in joint:
            x, y = value(left), None if right is ZERO else value(right)
            if y and x.exact and y.exact:
                # A rounded difference of doubles has the sign of the true one.
                gap, unequal = x.hi - y.hi, set(signs) == {-1, 1}
                tape.guard(abs(gap) if unequal else gap, *_interval(0, (1,) if unequal else signs))
            elif signs == (0,):
                raise Unsuitable
            else:
                pairs.require_sign(pairs.subtract(x, y) if y else x, sum(signs))
        return value


@lru_cache(maxsize=256)
def _enclose(constant: Term) -> Ball:
    return careful.enclose([constant])


def _split_exp(term: Term) -> tuple[Term, Term] | None:
    """A factor and an x, if the term is factor*exp(x) by the way its products are written."""

    def split(node: Term, args: list[tuple[Term, Term] | None]) -> tuple[Term, Term] | None:
        if node.op == "exp":
            return ONE, node.args[0]
        if node.op in ("*", "/") and (left := args[0]):
            return apply(node.op, left[0], node.args[1]), left[1]
        if node.op == "*" and (right := args[1]):
            return node.args[0] * right[0], right[1]
        return None

    return fold(term, split)


def _small_whole(term: Term) -> int | None:
    small = (
        term.op == "num" and term.sort == "int" and abs(term.value) <= elementary.WHOLE_POWER_LIMIT
    )
    return int(term.value.p) if small else None


def _interval(edge: float, signs: tuple[int, ...]) -> tuple[float, float]:
    """The least and greatest double x with the sign of x - edge in `signs`, which is not `!=`."""
    low, high = (
        side * math.inf
        if side in signs
        else edge
        if 0 in signs
        else math.nextafter(edge, -side * math.inf)
        for side in (-1, 1)
    )
    return low, high


def _sign(term: Term, values: Mapping[Term, Ball]) -> Floats:
    """The sign of a defined term. Far enough down, the ball of exp(x) no longer shows it."""

    def sign(node: Term, args: list[Floats]) -> Floats:
        if node.op == "exp":
            return np.ones_like(args[0])
        if node.op in ("*", "/"):
            return args[0] * args[1]
        return -args[0] if node.op == "neg" else values[node].sign()

    shown = values[term].sign()
    return np.where(np.isnan(shown), fold(term, sign), shown) if np.isnan(shown).any() else shown
