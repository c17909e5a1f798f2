"""Guesses for sums of a formula: a known series to compare with, or a value for a rule."""

from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived
from exact.search.logic.ranges import ends, is_formula, outer_ends
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import threshold
from exact.search.matching import Binding, variables
from exact.search.retrieval import Rule
from exact.terms.binders import args_at, bind, replaced
from exact.terms.sorts import Arrow
from exact.terms.term import Term, apply, number, substitute, subterms


def is_closed_form(rule: Rule) -> bool:
    """Whether it speaks of the sum of one formula, and not of an unknown function."""
    return not any(isinstance(name.sort, Arrow) for name in rule.parameters)


def known_series(scope: Scope, j: Term) -> dict[Term, Term]:
    """The term of each series whose value a rule gives outright, with the sum itself."""
    if j.sort != "int":
        return {}
    valued = (rule.conclusion.args[0] for rule in scope.rules("sum") if not rule.parameters)
    return {args_at(x, j)[1]: x for x in valued if x.op == "sum" and x.value == j.sort}


def likely_terms(scope: Scope, piece: Term, j: Term) -> Iterator[Term]:
    """Terms of known series that the piece may be a multiple of."""
    if j.sort != "int" or not is_formula(piece, j):
        return
    if any(t.op in ("^", "exp") and j in subterms(t.args[-1]) for t in subterms(piece)):
        ratio = scope.simplified(substitute(piece, {j: j + 1}) / piece, apply(">", piece, 0))
        yield from [] if j in subterms(ratio) else [ratio**j]
    yield from known_series(scope, j)


def whole_series(scope: Scope, node: Term) -> Term | None:
    """The same terms, summed as a rule sums them, or from the start of the guard if geometric."""
    body, low = args_at(node, j := derived.local(node))[1], outer_ends(node)[0]
    if low and body.op == "^" and body.args[1] is j:
        return bind("sum", j, apply(">=", j, low), body)
    return known_series(scope, j).get(body) if j.sort == "int" else None


def usual_majorants(body: Term, j: Term) -> list[Term]:
    if j.sort != "int" or not is_formula(body, j):
        return []
    factors = body.args[: 2 if body.op == "*" else 1] if body.op in ("*", "/") else ()
    return [*(x for x in factors if j in subterms(x)), number(fmpq(1, 2)) ** j, 1 / j**2]


def at_the_ends(node: Term, j: Term) -> list[Term]:
    """The term of a finite sum with the index at an end, in its logarithms or else throughout."""
    (low, high), body = ends(node), args_at(node, j)[1]
    if not (low and high and is_formula(body, j)):
        return []
    logs = {t: substitute(t, {j: high}) for t in subterms(body) if t.op in ("log", "log2")}
    return [substitute(body, change) for change in (logs, {j: high}, {j: low})]


def summable_from_elsewhere(scope: Scope, goal: Term) -> Attempts:
    """Where a series starts has no bearing on its convergence."""
    low, high = ends(goal)
    if not low or high:
        return
    whole = whole_series(scope, goal)
    for other in (
        *scope.stated("summable"),
        *([derived.recast("summable", whole)] if whole else []),
    ):
        start, stop = ends(other)
        if start and not stop and other.args[1] is goal.args[1] and (known := scope.prove(other)):
            yield by.lemma("summable_rest", (start, low, goal.args[1]), known)


@dataclass
class Guesses:
    """Values for the one parameter of a rule about `node` that matching has left open.

    `asked` is the bound that the goal asks for, if any, and `up` tells whether it is an upper one.
    """

    scope: Scope
    node: Term
    asked: Term | None
    up: bool

    def __call__(self, rule: Rule, binding: Binding, name: Term) -> Iterator[Term]:
        single = rule.name == "sum_single" and self.node.bodies[0].op == "="
        if name.sort == "real":
            yield from self._numbers(rule, binding, name)
        elif name.sort == self.node.value and (single or name in _places(rule.conclusion)):
            yield from self.scope.candidates(self.node)

    def _numbers(self, rule: Rule, binding: Binding, name: Term) -> Iterator[Term]:
        """The value at which the rule gives just what is asked."""
        if self.asked and name in variables(rule.conclusion):
            claim = replaced(rule.conclusion, binding | {name: (x := fresh("wanted"))})
            yield from filter(None, [threshold(substitute(claim, {self.node: self.asked}), x)])


def _places(statement: Term) -> list[Term]:
    return [place for term in subterms(statement) if term.op == "at" for place in term.args]
