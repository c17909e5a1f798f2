"""Finds the constant and the threshold of a rate, and numbers that are large or small enough."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.floats import evaluate
from exact.search.logic import derived, ranges, series
from exact.search.logic.connectives import split
from exact.search.logic.growth import RATIOS, START, Limit, law
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope, first
from exact.search.matching import variables
from exact.terms.binders import args_at, function, guarded_at
from exact.terms.sorts import NUMBERS, Sort, fits
from exact.terms.term import ONE, Term, apply, both, ceil, log, substitute, subterms

_QUANTIFIERS = ("forall", "exists")


def is_about_formulas(goal: Term) -> bool:
    """Whether it says that a statement with no unknown function holds from some point on."""
    statement = goal
    while statement.op == "exists" and statement.value in NUMBERS:
        statement = guarded_at(statement, end := derived.local(statement))[1]
    if statement.op != "forall" or statement is goal or statement.value not in NUMBERS:
        return False
    guard, body = guarded_at(statement, x := derived.local(statement))
    late = guard in (apply(">=", x, end), _near(x, end)) and end not in variables(body)
    return late and all(t.op != "at" for t in subterms(goal))


def from_known_rates(scope: Scope, goal: Term) -> Attempts:
    """For a rate, name the constant and the threshold of a known one about a part of it."""
    for known in scope.alternatives if (wanted := _bounded(goal)) else ():
        part = known.claim.value == "real" and _bounded(known.claim)
        if part and wanted and part in subterms(wanted):
            yield split(scope, known, goal)
            return


def _bounded(statement: Term) -> Term | None:
    """The f of `exists ...: forall n >= N: abs(f) <= ...`, in which n has no name."""
    while statement.op == "exists":
        [statement] = statement.bodies
    match statement.bodies if statement.op == "forall" else None:
        case [Term("or", (_, Term("<=", (Term("abs", (bounded,)), _))))]:
            return bounded
    return None


def with_constant(scope: Scope, goal: Term) -> Attempts:
    """`exists real C` such that in the limit `abs(f) <= C*abs(g)`, or `abs(f) > C*abs(g)`."""
    statement, c = goal, derived.local(goal)
    while (inner := guarded_at(statement, name := derived.local(statement)))[1].op in _QUANTIFIERS:
        statement = inner[1]
    match inner:
        case guard, Term("<=" | ">", (Term("abs"), Term("*", (factor, Term("abs"))))) as relation:
            if factor is c and statement is not goal:
                limit = Limit(scope, name.sort, guard.op == "and")
                wanted = substitute(relation, {name: limit.x})
                found = first(limit.by_laws(RATIOS, wanted))
                constant = found.claim.args[1].args[0] if found else ONE
                proof = scope.prove(*args_at(goal, constant))
                yield proof and derived.witnessed(goal, constant, proof)


def eventually(scope: Scope, goal: Term) -> Attempts:
    """`exists N: forall n >= N: A`, or `exists d > 0: forall 0 < x < d: A`."""
    sign, every = guarded_at(goal, end := derived.local(goal))
    if every.op != "forall" or goal.value not in NUMBERS or every.value not in NUMBERS:
        return
    guard, body = guarded_at(every, x := derived.local(every))
    at_zero = guard is _near(x, end) and sign is apply(">", end, 0)
    late = guard in (apply(">=", x, end), apply(">", x, end))
    if end in variables(body) or not (at_zero or late):
        return
    if found := _from_some_point(scope, x.sort, at_zero, lambda y: substitute(body, {x: y})):
        value, proof, large = found
        if at_zero:
            positive = law("x >= 16 => 1/x > 0", large)
            proof = by.lemma("and_intro", (positive.claim, proof.claim), positive, proof)
        if not fits(value.sort, goal.value):
            value = ceil(value)
        if proof.claim is not args_at(goal, value)[0]:
            scope.learn(proof, large)
        whole = scope.prove(*args_at(goal, value)) if proof.claim in scope.known else proof
        yield whole and derived.witnessed(goal, value, whole)


def far_enough(scope: Scope, goal: Term) -> Attempts:
    """`exists n: A`, since A holds of all large numbers, or of all small positive ones."""
    if goal.value not in NUMBERS or any(t.op in _QUANTIFIERS for t in subterms(*goal.bodies)):
        return
    bounded = goal.value == "int" and ranges.outer_ends(goal)[1]
    if bounded or any(t.op == "at" and t.loose for t in subterms(goal)):
        return
    for at_zero in (False, True)[: 1 + (goal.value == "real")]:
        if found := _from_some_point(scope, goal.value, at_zero, lambda x: args_at(goal, x)[0]):
            value, every, large = found
            if at_zero:
                sides = law("x >= 16 => 0 < 1/(2*x)", large), law("x >= 16 => 1/(2*x) < 1/x", large)
                inside = by.lemma("and_intro", [side.claim for side in sides], *sides)
                value = sides[1].claim.args[0]
            else:
                inside = by.linear(apply(">=", value, value))
            proof = derived.detached(derived.specialized(every, value), inside)
            yield derived.witnessed(goal, value, proof)


def seems_false(goal: Term) -> bool:
    """Whether a late term of a series with no parameters belies the goal about its convergence."""
    node = goal.args[0] if goal.op == "not" else goal
    if node.op != "summable" or variables(node.args[1]) or node.bodies[1].scopes:
        return False
    (low, high), j = ranges.ends(node), derived.local(node)
    if not low or high:
        return False
    size = abs(float(evaluate(j * args_at(node, j)[1], {j: np.asarray(1e60)})))
    return size >= 1e-1 if node is goal else size < 1e-12


def convergence(scope: Scope, goal: Term) -> Attempts:
    """The limit comparison test, for terms that are a formula or of which a rate is known."""
    (low, high), body = ranges.ends(goal), args_at(goal, j := derived.local(goal))[1]
    formula = all(x is j or x.op == "factorial" for x in atoms(body) if j in subterms(x))
    if not low or high or not (formula or _has_a_rate(scope, body)):
        return
    if body in series.known_series(scope, j) or (body.op == "^" and body.args[1] is j):
        return
    stated = any(other.args[1] is goal.args[1] for other in scope.stated("summable"))
    if stated or "comparison" in scope.search.methods_in_use:
        return
    powers = [t.args[1] for t in subterms(body) if t.op == "^" and j not in subterms(t.args[1])]
    exponents = [
        q for p in powers if variables(p) for q in (p, -p) if scope.prove(apply(">", q, 1))
    ]
    tests = [1 / j**2, *(1 / j ** ((p + 1) / 2) for p in exponents), 1 / (j * log(j) ** 2)]
    others = [args_at(s, j)[1] for s in scope.stated("summable") if s.value == "int"]
    for test in tests if formula else [*others, *tests]:
        with scope.search.using("comparison"):
            g = function([j], test)
            proof = scope.theorem("summable_of_big_o", a=low, f=goal.args[1], g=g)
        yield proof


def divergence(scope: Scope, goal: Term) -> Attempts:
    (low, high), j = ranges.ends(node := goal.args[0]), derived.local(goal.args[0])
    if low and not high:
        for test in 1 / j, 1 / (j * log(j)):
            g = function([j], test)
            yield scope.theorem("not_summable_of_big_o", a=low, f=node.args[1], g=g)


def _has_a_rate(scope: Scope, term: Term) -> bool:
    """Whether a known statement that starts as a rate does speaks of one of its functions."""
    rates = [claim for claim in scope.stated("exists") if claim.value == "real"]
    return any(t.function in variables(rate) for t in subterms(term) for rate in rates)


def _near(x: Term, end: Term) -> Term:
    return both(apply("<", 0, x), apply("<", x, end))


def _from_some_point(
    scope: Scope, sort: Sort, at_zero: bool, statement: Callable[[Term], Term]
) -> tuple[Term, Proof, Proof] | None:
    """The point, that the statement holds beyond it, and that the threshold is at least `START`."""
    limit = Limit(scope, sort, at_zero)
    x, claim = limit.x, statement(limit.x)
    limit.scope.notice(claim)
    if not (proof := limit.holds(claim)):
        return None
    largest = reduce(lambda rest, c: apply("max", c, rest), limit.thresholds, START)
    if at_zero:
        value, guard = 1 / largest, _near(x, 1 / largest)
        positive, small = by.conjuncts(by.suppose(guard))
        large = _maxima(by.linear(apply(">=", largest, largest)))[-1]
        reached = _maxima(law("0 < x, x < 1/y, y >= 16 => 1/x >= y", positive, small, large))
        tiny = law("0 < x, 1/x >= 16 => x <= 0.0625", positive, reached[-1])
        reached.append(by.lemma("and_intro", limit.start.args, positive, tiny))
    else:
        value = ceil(largest) if sort == "int" else largest
        guard, large = apply(">=", x, value), _maxima(by.linear(apply(">=", largest, largest)))[-1]
        given = by.suppose(guard)
        reached = _maxima(law("x >= ceil(y) => x >= y", given) if sort == "int" else given)
    for fact in reached:
        proof = Proof("cases", claim, (fact, proof))
    return value, derived.generalized(x, derived.implication(guard, claim, proof)), large


def _maxima(bound: Proof) -> list[Proof]:
    """From x >= max(a, max(b, ...)), that x is at least each, down to `START`."""
    facts = []
    while bound.claim.args[1] is not START:
        facts.append(law("x >= max(y, z) => x >= y", bound))
        bound = law("x >= max(y, z) => x >= z", bound)
    return [*facts, bound]
