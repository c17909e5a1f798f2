"""Proves that a random number is integrable: it is bounded, a combination, or dominated."""

from collections.abc import Iterator

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived
from exact.search.logic.backchaining import by_rules
from exact.search.logic.expectation.linearity import as_combination, evaluated, learn_at_its_rate
from exact.search.logic.expectation.magnitudes import at_most, magnitude, ranges_of
from exact.search.logic.expectation.measurability import random_place
from exact.search.logic.monomials import canonical, pieces
from exact.search.logic.scope import Attempts, Scope
from exact.terms.binders import applied, args_at, bind, function
from exact.terms.signature import BINDERS
from exact.terms.sorts import NUMBERS
from exact.terms.term import ONE, Term, apply, exp, substitute, subterms


def _abs(x: Term) -> Term:
    return apply("abs", x)


def integrable(scope: Scope, goal: Term) -> Attempts:
    inner, outcome = scope.inside("outcome")
    [x] = args_at(goal, outcome)
    if outcome not in subterms(x) or x.op == "indicator":
        yield (found := evaluated(scope, goal)) and found.integrable
        return
    learn_at_its_rate(scope, goal)
    yield scope.lookup(goal)
    is_a_multiple = x.op == "*" and any(outcome not in subterms(factor) for factor in x.args)
    if is_a_multiple or x.op in ("count", "sum"):
        yield (found := evaluated(scope, goal)) and found.integrable
    if x.op == "abs" and (proof := scope.rule("integrable_abs", function([outcome], x.args[0]))):
        yield [*by.conjuncts(proof)][1]
    yield from by_rules(scope, goal, only=lambda rule: not isinstance(rule.source, str))
    if not scope.prove(derived.recast("measurable", goal)):
        return
    if bounded := magnitude(inner, x, outcome):
        scope.remember(derived.generalized(outcome, bounded))
        yield _dominated(scope, goal, outcome, bounded.claim.args[1])
    for other in _alike(scope, x, outcome):
        yield (found := as_combination(scope, goal, [(ONE, other)])) and found.integrable
    if x.op != "*" or len(pieces(x, outcome)) > 1 or pieces(x, outcome)[0][0] is not ONE:
        yield (found := evaluated(scope, goal)) and found.integrable
    for bound in _majorants(scope, inner, x, outcome):
        if proof := at_most(inner, x, bound, outcome):
            scope.remember(derived.generalized(outcome, proof))
            yield _dominated(scope, goal, outcome, bound)
    yield (found := evaluated(scope, goal)) and found.integrable


def _dominated(scope: Scope, goal: Term, outcome: Term, bound: Term) -> Proof | None:
    return scope.rule("integrable_of_abs_le", *goal.args, function([outcome], bound))


def _alike(scope: Scope, x: Term, outcome: Term) -> list[Term]:
    """What is known to be integrable and seems to be another spelling of x."""
    known = (args_at(stated, outcome)[0] for stated in scope.stated("integrable"))
    return [y for y in known if y is not x and _seem_equal(x, y)]


def _seem_equal(x: Term, y: Term) -> bool:
    if x is y or (x.sort in NUMBERS and y.sort in NUMBERS and canonical(x) is canonical(y)):
        return True
    if x.op != y.op or x.op in ("var", "at", "num") or len(x.args) != len(y.args):
        return False
    if x.op in BINDERS:
        name = derived.local(x)
        return x.value == y.value and all(map(_seem_equal, args_at(x, name), args_at(y, name)))
    return all(map(_seem_equal, x.args, y.args))


def _majorants(scope: Scope, inner: Scope, x: Term, outcome: Term) -> Iterator[Term]:
    """Random numbers that should be at least `abs(x)`, and whose integrability is simpler."""
    for fact in inner.relations if x.op != "inf" else ():
        if fact.claim.op in ("<=", "<", ">=", ">"):
            high, low = sides(fact.claim)
            if low in (x, _abs(x)) and outcome in subterms(high):
                yield high
    match x:
        case Term("min" | "max", (y, z)):
            yield _abs(y) + _abs(z)
        case Term("^", (Term("min" | "max", (y, z)), two)) if x is x.args[0] ** 2:
            yield y**two + z**two
        case Term("sqrt" | "floor" | "ceil", (y,)):
            yield 1 + _abs(y)
        case Term("*", (y, z)) if outcome in subterms(y) and outcome in subterms(z):
            if bounded := magnitude(inner, y, outcome) or magnitude(inner, z, outcome):
                inner.learn(bounded)
                size, bound = bounded.claim.args
                yield bound * _abs(z if size is _abs(y) else y)
            else:
                yield y**2 + z**2
        case Term("at") if any(s.value == "real" for s in scope.stated("forall")):
            yield exp(1 * x) + exp(-1 * x)
        case Term("inf", (guard, _)) if x.value != "real" and outcome not in subterms(guard):
            guard, body = args_at(x, name := derived.local(x))
            yield bind("sum", name, guard, _abs(body))
    if place := random_place(x, outcome):
        name = fresh("chosen", place.sort, inner.level)
        for guard in ranges_of(inner, place, outcome):
            yield bind("sum", name, applied(guard, name), _abs(substitute(x, {place: name})))
    for stated in scope.stated("integrable"):
        [y] = args_at(stated, outcome)
        if y.op == "^" and y.args[0] is x:
            yield 1 + y
        elif y.op == x.op == "^" and y.args[0] is x.args[0]:
            yield 1 + _abs(y)
