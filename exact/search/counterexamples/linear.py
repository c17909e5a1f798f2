"""Goals that are piecewise linear once some unknowns are fixed, solved exactly by branching."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

import numpy as np
from flint import fmpq

from exact.base.errors import ExactError
from exact.kernel.witness import Point
from exact.numbers.settle import settle
from exact.search.counterexamples.anchorings import formulas, names_in
from exact.search.counterexamples.batches import STRICT
from exact.search.counterexamples.connected import closed_value
from exact.search.counterexamples.scatter import Scatter
from exact.search.counterexamples.simplest import exactly
from exact.search.deadline import Deadline
from exact.search.floats import evaluate
from exact.search.simplex import LinearForm, Tableau, add_multiple, restrict, solution
from exact.terms.term import Term, number, substitute, subterms

_ONE: LinearForm = {0: fmpq(1)}
_MARGINS = [fmpq(1, 10**digits) for digits in (60, 0, 1, 2, 3, 6, 12, 24)]
_BRANCHES = 40
_LINEAR = ("+", "-", "neg", "abs", "min", "max")


def linear_solutions(
    statements: Sequence[Term],
    order: Sequence[Term],
    fixings: int,
    random: np.random.Generator,
    deadline: Deadline,
) -> Iterator[Point]:
    """Solutions in the unknowns that occur linearly, for some sampled values of the others."""
    free = _linear_in(statements, sorted(order, key=lambda name: name.op == "at")[::-1])
    if len(free) < 2:
        return
    rest = [name for name in order if name not in free]
    apart = [s for s in statements if not any(name in free for name in names_in(s))]
    coupled = [s for s in statements if s not in apart]
    stages, anchorings, values = Scatter(300, 6).run(apart, rest, [], random)
    ends = [int(end) for x in values.values() for end in (x.argmax(), x.argmin())]
    # The first points have the plainest values; a slim failure is more likely at an extreme.
    places = list(dict.fromkeys([1, *ends, *range(fixings)]))[: fixings if rest else 1]
    for place in places if anchorings.shape[-1] else ():
        if (fixed := exactly(formulas(stages, anchorings[:, :, place]))) is not None:
            # A fixed subterm may have no value, or none that fits a float.
            with suppress(ExactError, ArithmeticError, ValueError):
                work = _BRANCHES * (1 if rest else fixings)
                yield from _System(coupled, free, fixed).solve(work, deadline)


def _linear_in(statements: Sequence[Term], names: Sequence[Term]) -> list[Term]:
    """As many of `names` as can vary together, the earlier ones preferred."""
    nodes = [node for node in subterms(*statements) if node.args and node.sort != "statement"]
    switched = {name for node in nodes if node.op == "indicator" for name in names_in(node)}
    free: list[Term] = []
    for name in (name for name in names if name not in switched):
        varying = {*free, name}
        for node in nodes:
            if any(uses := [arg in varying for arg in node.args]):
                scaled = (node.op == "*" and not all(uses)) or (node.op == "/" and not uses[1])
                if node.op not in _LINEAR and not scaled:
                    break
                varying.add(node)
        else:
            free.append(name)
    return free


class _System:
    """Statements that are piecewise linear in `free`, with the other unknowns at `fixed`."""

    def __init__(self, statements: Sequence[Term], free: Sequence[Term], fixed: Point) -> None:
        self._free, self._fixed, self._statements = free, fixed, statements
        self._forms: dict[Term, LinearForm] = {x: {-1 - i: fmpq(1)} for i, x in enumerate(free)}
        self._kinks: dict[Term, list[LinearForm]] = {}
        """For each abs, min and max, two forms that are >= 0, and of which one is 0."""
        self._rounded: set[Term] = set()
        varying = set(free)
        for node in subterms(*statements):
            if node.sort != "statement" and any(arg in varying for arg in node.args):
                varying.add(node)
                self._forms[node] = self._combine(node, *map(self._form, node.args))

    def _form(self, term: Term) -> LinearForm:
        if term not in self._forms:
            value = settle(closed_value(substitute(term, self._fixed)))
            if value.op != "num":
                self._rounded.add(term)
                value = number(fmpq(*float(evaluate(value, {})).as_integer_ratio()))
            self._forms[term] = {0: value.value}
        return self._forms[term]

    def _combine(self, node: Term, x: LinearForm, y: LinearForm | None = None) -> LinearForm:
        y = add_multiple({}, x, -1) if y is None else y
        match node.op:
            case "+" | "-":
                return add_multiple(x, y, 1 if node.op == "+" else -1)
            case "neg":
                return y
            case "*":
                return (
                    add_multiple({}, x, y.get(0, 0)) if any(x) else add_multiple({}, y, x.get(0, 0))
                )
            case "/":
                return add_multiple({}, x, 1 / y[0])
        result, sign = {-1 - len(self._forms): fmpq(1)}, -1 if node.op == "min" else 1
        self._kinks[node] = [
            add_multiple(add_multiple({}, result, sign), arg, -sign) for arg in (x, y)
        ]
        return result

    def _options(self, statement: Term, margin: fmpq) -> list[list[LinearForm]]:
        """The ways to meet a statement, each as forms that must be >= 0."""
        if statement.op == "or":
            return [way for part in statement.args for way in self._options(part, margin)]
        if statement.op == "and":
            each = product(*(self._options(part, margin) for part in statement.args))
            return [[form for way in ways for form in way] for ways in islice(each, _BRANCHES)]
        gap = add_multiple(self._form(statement.args[0]), self._form(statement.args[1]), -1)
        room = margin if statement.op in STRICT else fmpq(0)
        if self._rounded and not self._rounded.isdisjoint(subterms(statement)):
            room = max(room, margin, fmpq(1, 10**12)) * (statement.op != "=")
        above, below = (add_multiple({0: -room}, gap, sign) for sign in (1, -1))
        ways = {"=": [[above, below]], "!=": [[above], [below]]}
        return ways.get(statement.op, [[above if ">" in statement.op else below]])

    def solve(self, work: int, deadline: Deadline) -> Iterator[Point]:
        """Solutions: with wide margins in the strict statements first, as those are simpler."""
        if narrowest := self._search(_MARGINS[0], work, deadline):
            yield from filter(None, (self._search(m, work, deadline) for m in _MARGINS[1:]))
            yield narrowest

    def _search(self, margin: fmpq, work: int, deadline: Deadline) -> Point | None:
        options = {statement: self._options(statement, margin) for statement in self._statements}
        sure = [form for ways in options.values() if len(ways) == 1 for form in ways[0]]
        stack: list[tuple[Tableau, list[LinearForm]]] = [({}, sum(self._kinks.values(), sure))]
        while stack and (work := work - 1):
            rows = restrict(*stack.pop(), deadline)
            if rows is not None:
                at = solution(rows) | _ONE
                point = {x: number(_value(self._forms[x], at)) for x in self._free}
                if (ways := self._branch(options, at, point)) is None:
                    return {**self._fixed, **point}
                stack += [(rows, way) for way in ways]
        return None

    def _branch(
        self, options: dict[Term, list[list[LinearForm]]], at: LinearForm, point: Point
    ) -> list[list[LinearForm]] | None:
        """Cases that exclude a relaxed solution, or None if it is a true one."""
        true = dict(at)
        for kink, sides in self._kinks.items():
            [key] = self._forms[kink]
            true[key] = true.get(key, 0) - min(_value(s, true) for s in sides) * sides[0][key]
        for statement, ways in options.items():
            if not any(all(_value(form, true) >= 0 for form in way) for way in ways):
                if not any(all(_value(form, at) >= 0 for form in way) for way in ways):
                    return ways
                kinks = [self._kinks[t] for t in subterms(statement) if t in self._kinks]
                loose = [sides for sides in kinks if all(_value(s, at) for s in sides)]
                return [[add_multiple({}, side, -1)] for side in loose[-1]]
        for name, value in point.items():
            if name.sort == "int" and value.sort != "int":
                x, low = self._forms[name], fmpq(value.value.floor())
                return [[add_multiple({0: low}, x, -1)], [add_multiple({0: -low - 1}, x, 1)]]
        return None


def _value(form: LinearForm, at: LinearForm) -> fmpq:
    return sum((value * at.get(key, 0) for key, value in form.items()), fmpq(0))
