"""Writes an expectation as a combination of simpler ones, and proves the two equal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived
from exact.search.logic.expectation.at_outcome import at_an_outcome
from exact.search.logic.monomials import pieces
from exact.search.logic.scope import Attempts, Scope
from exact.search.matching import match, variables
from exact.terms.binders import args_at, bind, function, replaced
from exact.terms.signature import BINDERS
from exact.terms.sorts import NUMBERS
from exact.terms.term import ONE, ZERO, Term, apply, binder, exp, substitute, subterms

Combination = Sequence[tuple[Term, Term]]
"""Pairs of a fixed coefficient and a random number, which is written at one outcome."""

_CORES = BINDERS | {"at"}
_NOTHING = binder("fun", "outcome", ZERO)


class Evaluated(NamedTuple):
    """That a random number is integrable, and an equation with its expectation on the left."""

    integrable: Proof
    equation: Proof

    @classmethod
    def of(cls, conjunction: Proof | None) -> "Evaluated | None":
        if not conjunction:
            return None
        integrable, *_, equation = by.conjuncts(conjunction)
        return cls(integrable, equation)


def combined(scope: Scope, outcome: Term, parts: Combination) -> Evaluated | None:
    """The expectation of the sum of the parts, as the same combination of their expectations."""
    value = next((c for c, x in parts if x is ONE), ZERO)
    integrable, equation = by.conjuncts(by.lemma("expectation_const", (value,)))
    equations = [equation]
    for c, x in parts:
        if x is ONE or c is ZERO:
            continue
        if not (also := scope.prove(bind("integrable", outcome, x))):
            return None
        total = args_at(integrable.claim, outcome)[0] + c * x
        same = derived.generalized(outcome, by.reflexive(total))
        terms = function([outcome], total), integrable.claim.args[0], c, also.claim.args[0]
        step = by.lemma("expectation_add_mul", terms, integrable, also, same)
        integrable, equation = by.conjuncts(step)
        equations.append(equation)
        value = value + c * bind("E", outcome, x)
    return Evaluated(integrable, by.linear(apply("=", equation.claim.args[0], value), *equations))


def as_combination(scope: Scope, node: Term, parts: Combination) -> Evaluated | None:
    """The same for a random number that equals the sum. The parts are at the scope's outcome."""
    inner, outcome = scope.inside("outcome")
    if not (total := combined(scope, outcome, parts)):
        return None
    terms = *node.args, *total.integrable.claim.args, ZERO, _NOTHING
    *_, everywhere = by.lemma_at("expectation_add_mul", terms)[0]
    if not (equal := at_an_outcome(inner, args_at(everywhere, outcome)[0], outcome)):
        return None
    nothing = next(by.conjuncts(by.lemma("expectation_const", (ZERO,))))
    premises = total.integrable, nothing, derived.generalized(outcome, equal)
    integrable, same = by.conjuncts(by.lemma("expectation_add_mul", terms, *premises))
    claim = apply("=", same.claim.args[0], total.equation.claim.args[1])
    return Evaluated(integrable, by.linear(claim, same, total.equation))


def evaluated(scope: Scope, node: Term) -> Evaluated | None:
    """One step towards the simplest form of `E(X)`, given that or `integrable(X)`."""
    return scope.once(_evaluated, derived.recast("E", node))


def _evaluated(scope: Scope, node: Term) -> Evaluated | None:
    [x] = args_at(node, outcome := scope.inside("outcome")[1])
    if outcome not in subterms(x):
        return Evaluated.of(by.lemma("expectation_const", (x,)))
    by_row = (Evaluated.of(proof) for proof in _by_rows(scope, x, outcome))
    by_form = (as_combination(scope, node, parts) for parts in _forms(scope, x, outcome))
    return next(filter(None, by_row), None) or next(filter(None, by_form), None)


def learn_at_its_rate(scope: Scope, node: Term) -> None:
    """For `exp(c*X)`, take at c what is known of X for every real, such as a bound on its mean."""
    [x] = args_at(node, outcome := derived.local(node))
    scope.notice(x)
    for rate, y in pieces(x.args[0], outcome) if x.op == "exp" else ():
        for stated in scope.stated("forall"):
            if stated.value == "real" and y is not ONE and {*variables(y)} & {*variables(stated)}:
                scope.learn(derived.specialized(scope.known[stated], rate))


def _by_rows(scope: Scope, x: Term, outcome: Term) -> Attempts:
    if x.op == "indicator":
        yield scope.rule("expectation_indicator", function([outcome], *x.args))
    elif x.op in ("sum", "prod") and outcome not in subterms(x.args[0]):
        each = function([name := derived.local(x), outcome], args_at(x, name)[1])
        if x.op == "sum" or scope.stated("independent"):
            yield scope.rule(f"expectation_{x.op}", x.args[0], each)
    elif x.op == "*" and has_independence(scope):
        yield _independent_factors(scope, x, outcome)


def has_independence(scope: Scope) -> bool:
    stated = (derived.core(statement).op for statement in scope.known)
    return any(op in ("independent", "independent_pair") for op in stated)


def by_theorems(scope: Scope, node: Term) -> Attempts:
    """The library's equations that have such a mean, or such a sum of means, on their left."""
    for rule in scope.rules(node.op):
        about_means = any(t.op in ("E", "P") for t in subterms(rule.conclusion))
        if rule.conclusion.op == "=" and about_means and not isinstance(rule.source, str):
            for binding in match(rule.conclusion.args[0], node, {}):
                is_same = replaced(rule.conclusion.args[0], binding) is node
                if is_same and binding.keys() >= {*rule.parameters}:
                    yield rule.applied(binding, scope.prove)


def _independent_factors(scope: Scope, x: Term, outcome: Term) -> Proof | None:
    """Each factor must be a function of one random thing."""
    randoms, functions = [], []
    for factor in x.args:
        if not (core := _only_core(factor, outcome)):
            return None
        randoms.append(function([outcome], core))
        functions.append(abstracted(factor, core))
    return scope.rule("expectation_mul", *randoms, *functions)


def _only_core(x: Term, outcome: Term) -> Term | None:
    """The one random number that x is a function of, if there is just one."""
    found = subterms(x, whole=_CORES)
    cores = [t for t in found if t.op in _CORES and outcome in subterms(t)]
    return cores[0] if len(cores) == 1 and cores[0].sort in NUMBERS else None


def abstracted(term: Term, part: Term) -> Term:
    """The function of a real that gives the term at that part."""
    name = fresh("argument")
    return function([name], substitute(term, {part: name}))


def _forms(scope: Scope, x: Term, outcome: Term) -> Iterator[Combination]:
    """Other ways to write x, whose parts are simpler."""
    for distribute in (True, False):
        if (parts := pieces(x, outcome, distribute)) != [(ONE, x)]:
            yield parts
    yield from _two_valued_forms(scope, x, outcome)
    if x.op == "exp":
        yield from _exponential_forms(scope, x.args[0], outcome)
    elif x.op == "^" and x.args[0].op == "indicator":
        yield [(ONE, x.args[0])]
    elif x.op == "count" and (total := as_sum(x, outcome)):
        yield [(ONE, total)]
    elif x.op == "*" or (x.op == "^" and x is x.args[0] ** 2):
        factors = x.args if x.op == "*" else x.args[:1] * 2
        for one, other in factors, factors[::-1]:
            if one.op == "sum" and outcome not in subterms(one.args[0]):
                guard, body = args_at(one, name := derived.local(one))
                yield [(ONE, bind("sum", name, guard, body * other))]
        if x.op == "*" and scope.stated("independent_pair"):
            yield [(ONE, factors[1] * factors[0])]


def _two_valued_forms(scope: Scope, x: Term, outcome: Term) -> Iterator[Combination]:
    """A function of a variable with two values is linear in it, and in the indicator of either."""
    if not (core := _only_core(x, outcome)) or x.op == "indicator":
        return
    inner = scope.inside("outcome")[0]
    inner.notice(core)
    for cases in (fact.claim.args for fact in inner.relations if fact.claim.op == "or"):
        values = [case.args[1] for case in cases if case.op == "=" and case.args[0] is core]
        if len(values) == len(cases) == 2 and all(value.op == "num" for value in values):
            for a, b in values, values[::-1]:
                at_a, at_b = (substitute(x, {core: value}) for value in (a, b))
                if bind("P", outcome, event := apply("=", core, b)) in scope.seen:
                    yield [(at_a, ONE), (at_b - at_a, apply("indicator", event))]
            if x is not core and a is not b:
                slope = (at_b - at_a) / (b - a)
                yield [(at_a - a * slope, ONE), (slope, core)]


def as_sum(x: Term, outcome: Term) -> Term | None:
    """A sum as it is, or a count within a fixed range as a sum of indicators."""
    if x.op == "count" and x.bodies[0].op == "and":
        guard, event = args_at(x, name := derived.local(x))[0].args
        x = bind("sum", name, guard, apply("indicator", event))
    return x if x.op == "sum" and outcome not in subterms(x.args[0]) else None


def _exponential_forms(scope: Scope, exponent: Term, outcome: Term) -> Iterator[Combination]:
    """A fixed factor is taken out, and a sum of independent variables gives a product."""
    parts = pieces(exponent, outcome)
    fixed = [c for c, y in parts if y is ONE]
    moving = [y if c is ONE else c * y for c, y in parts if y is not ONE]
    if len(parts) == 1 and parts[0][1].op != "sum" and exponent is not parts[0][0] * parts[0][1]:
        yield [(ONE, exp(parts[0][0] * parts[0][1]))]  # as the rows and the theorems spell it
    elif fixed and moving:
        yield [(exp(fixed[0]), exp(sum(moving[1:], moving[0])))]
    elif len(parts) == 1 and parts[0][1].op == "sum" and scope.stated("independent"):
        [(c, total)] = parts
        guard, body = args_at(total, name := derived.local(total))
        yield [(ONE, bind("prod", name, guard, exp(body if c is ONE else c * body)))]
    elif len(moving) == 2 and scope.stated("independent_pair"):
        yield [(ONE, exp(moving[0]) * exp(moving[1]))]
