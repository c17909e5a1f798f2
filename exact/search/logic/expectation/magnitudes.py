"""Finds a bound on the absolute value of a random number that is the same at every outcome."""

from collections.abc import Iterator
from functools import reduce
from itertools import permutations

from exact.kernel.certificate import Proof
from exact.kernel.rules import disjuncts
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import abstraction, derived, ranges
from exact.search.logic.backchaining import by_rules
from exact.search.logic.expectation.at_outcome import at_an_outcome
from exact.search.logic.expectation.measurability import random_place
from exact.search.logic.scope import Scope
from exact.terms.binders import applied, args_at, bind, function, replaced
from exact.terms.signature import chain
from exact.terms.term import (
    ONE,
    ZERO,
    Term,
    apply,
    exp,
    log,
    number,
    rebuild,
    substitute,
    subterms,
)

_X, _Y, _A, _B, _C = (fresh("magnitude", "real", serial) for serial in range(5))
_EFFORT = 4, 2000


def _abs(x: Term) -> Term:
    return apply("abs", x)


_BOUNDS: dict[str, tuple[Term, list[Term]]] = {
    **dict.fromkeys(("+", "-", "min", "max"), (_A + _B, [])),
    **dict.fromkeys(("neg", "abs"), (_A, [])),
    **dict.fromkeys(("floor", "ceil"), (_A + 1, [])),
    "*": (_A * _B, []),
    "exp": (exp(_A), []),
    "sqrt": (_A + 1, chain(_X, ">=", 0)),
    "log": (_A + _abs(log(_C)), chain(0, "<", _C, "<=", _X)),
    "/": (_A / _C, chain(0, "<", _C, "<=", _abs(_Y))),
}
"""For each operation on x and y with |x| <= a and |y| <= b: its bound, and what that needs."""


def magnitude(scope: Scope, x: Term, outcome: Term) -> Proof | None:
    """`abs(x) <= bound`, in a scope that has the outcome, for a bound that is free of it."""
    return scope.once(_magnitude, x, outcome)


def _magnitude(scope: Scope, x: Term, outcome: Term) -> Proof | None:
    if outcome not in subterms(x):
        return by.linear(apply("<=", _abs(x), _abs(x)))
    scope.notice(x)
    for bound in _guesses(scope, x, outcome):
        if proof := at_most(scope, x, bound, outcome):
            return proof
    if x.op in _BOUNDS or (x.op == "^" and x.args[1].op == "num" and x.args[1].value > 0):
        return _from_arguments(scope, x, outcome)
    return None


def at_most(scope: Scope, x: Term, bound: Term, outcome: Term) -> Proof | None:
    """`abs(x) <= bound`. For a sum or an infimum this is one of the library's theorems."""
    claim = apply("<=", _abs(x), bound)
    if x.op in ("sum", "inf") and bound.op == "sum":
        return next(filter(None, by_rules(scope, claim)), None)
    return at_an_outcome(scope, claim, outcome)


def fixed_ends(scope: Scope, x: Term, outcome: Term) -> list[Term]:
    """What the known relations compare x with, apart from what is random."""
    cases = (case for fact in scope.relations for case in disjuncts(fact.claim))
    pairs = (pair for case in cases for pair in (case.args, case.args[::-1]))
    ends = (end for side, end in pairs if side in (x, _abs(x)) and outcome not in subterms(end))
    return list(dict.fromkeys(ends))


def _guesses(scope: Scope, x: Term, outcome: Term) -> Iterator[Term]:
    if x.op == "indicator":
        yield ONE
    elif ends := [end for end in fixed_ends(scope, x, outcome) if end is not ZERO]:
        are_literals = all(end.op == "num" for end in ends)
        largest = number(max(abs(end.value) for end in ends)) if are_literals else None
        yield largest or reduce(Term.__add__, map(_abs, ends))
    if x.op == "exp":  # a range on one side may be enough
        random = [t for t in subterms(x) if t.op == "at" and outcome in subterms(t) and not t.loose]
        ends = fixed_ends(scope, random[0], outcome) if len(random) == 1 else []
        yield from [substitute(x, {random[0]: ends[0]})] if len(ends) == 1 else []
    elif x.op in ("sum", "inf") and x.value != "real":
        guard, body = x.args
        for fixed in (
            [guard] if outcome not in subterms(guard) else finite_ranges(scope, x, outcome)
        ):
            yield from _total(scope, fixed, body, outcome)
    elif x.op == "count":
        yield from (apply("count", fixed) for fixed in finite_ranges(scope, x, outcome))
    elif x.op == "at" and (place := random_place(x, outcome)):
        name = fresh("chosen", place.sort, scope.level)
        for fixed in ranges_of(scope, place, outcome):
            yield from _total(scope, fixed, function([name], substitute(x, {place: name})), outcome)


def _total(scope: Scope, guard: Term, body: Term, outcome: Term) -> Iterator[Term]:
    """The sum of the bounds of finitely many numbers. The scope learns each of those bounds."""
    inner, name, each = scope.under(apply("sum", guard, body))
    finite = apply("summable", guard, function([name], ONE))
    if scope.prove(finite) and (proof := magnitude(inner, each, outcome)):
        premise = applied(guard, name)
        scope.learn(derived.generalized(name, derived.implication(premise, proof.claim, proof)))
        yield bind("sum", name, premise, proof.claim.args[1])


def finite_ranges(scope: Scope, node: Term, outcome: Term) -> Iterator[Term]:
    """Fixed guards that a random one may imply."""
    inner, name = scope.inside(node.value)
    inner = inner.assuming(args_at(node, name)[0])
    return ranges_of(inner, name, outcome)


def ranges_of(scope: Scope, place: Term, outcome: Term) -> Iterator[Term]:
    """Guards that are free of the outcome and that hold of the place."""
    name = fresh("range", place.sort, scope.level)
    guards = [s.args[0] for s in scope.stated("summable") if s.value == place.sort]
    if place.sort == "int":
        ends = [x for x in _reachable_ends(scope, place, outcome) if x.sort == "int"]
        pairs = permutations(ends, 2)
        guards += (function([name], ranges.between(low, name, high)) for low, high in pairs)
    usable = (guard for guard in guards if outcome not in subterms(guard))
    return (guard for guard in usable if scope.prove(applied(guard, place)))


def _reachable_ends(scope: Scope, place: Term, outcome: Term) -> list[Term]:
    """The fixed ends of a number and of those that it is compared with, as in `i <= N <= n`."""
    related = (x for fact in scope.relations if place in fact.claim.args for x in fact.claim.args)
    numbers = dict.fromkeys(x for x in (place, *related) if x is place or outcome in subterms(x))
    ends = (end for x in numbers if x.sort == "int" for end in fixed_ends(scope, x, outcome))
    return [end for end in dict.fromkeys(ends) if place not in subterms(end)]


def _from_arguments(scope: Scope, x: Term, outcome: Term) -> Proof | None:
    """The rule is proved for variables, so the prover never sees the arguments themselves."""
    if x.op == "^":
        args, pattern = x.args[:1], _X ** x.args[1]
    else:
        args, pattern = x.args, rebuild(x, [_X, _Y][: len(x.args)])
    bound, needs = _BOUNDS.get(x.op) or (_A ** x.args[1], [])
    values, premises, given = dict(zip((_X, _Y), args, strict=False)), [], []
    for (name, arg), most in zip([*values.items()], (_A, _B), strict=False):
        if most in subterms(bound):
            if not (proof := magnitude(scope, arg, outcome)):
                return None
            values[most] = proof.claim.args[1]
            premises.append(proof)
            given.append(by.suppose(apply("<=", _abs(name), most)))
    given += map(by.suppose, needs)
    claim = apply("<=", _abs(pattern), bound)
    if not (rule := abstraction.follows(claim, given, (), _EFFORT, scope.search.deadline)[0]):
        return None
    fixed = outcome not in subterms(args[-1])
    for least in [_abs(args[-1])] if fixed else fixed_ends(scope, args[-1], outcome) or [ONE]:
        values[_C] = least
        if all(shown := [scope.prove(replaced(need, values)) for need in needs]):
            terms = tuple(term for pair in values.items() for term in pair)
            proofs = rule, *premises, *filter(None, shown)
            return Proof("instantiate", replaced(claim, values), proofs, terms)
    return None
