"""The families of events that are known to be unlikely, each with a bound on its members."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search.fresh import fresh
from exact.search.logic import derived, events, ranges
from exact.search.logic.expectation.magnitudes import fixed_ends
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs
from exact.search.matching import match, variables
from exact.search.retrieval import Rule, conjuncts_of
from exact.terms.binders import args_at, bind, bind_guarded, function, guarded_at, replaced
from exact.terms.term import INEQUALITIES, ONE, TRUE, ZERO, Term, apply, binder, subterms

PARAMETER = fresh("tail")
"""What a tail bound leaves open: a radius, or a level such as `log(1/delta)`."""

Range = tuple[Term, Term]
"""A variable with its guard, which may mention the variables before it."""


class Family(NamedTuple):
    """A known statement, opened: for all values in the ranges, `core` holds."""

    source: Proof
    ranges: tuple[Range, ...]
    core: Term

    @classmethod
    def of(cls, source: Proof) -> "Family":
        opened: list[Range] = []
        core = source.claim
        while core.op == "forall" and core.value != "outcome":
            name = PARAMETER if core.value == "real" else fresh("member", core.value, len(opened))
            guard, core = guarded_at(core, name)
            opened.append((name, guard))
        return cls(source, tuple(opened), core)

    def member(self, scope: Scope, places: Sequence[Term]) -> Proof | None:
        """The core at these values, if they can be shown to lie in the ranges."""
        proof = self.source
        for place in places:
            guard = guarded_at(proof.claim, place)[0]
            proof = derived.specialized(proof, place)
            if guard is not TRUE:
                if not (inside := scope.prove(guard)):
                    return None
                proof = derived.detached(proof, inside)
        return proof


class Tail(NamedTuple):
    """`P(event) <= bound` for each member of a family, by a rule about samples or as assumed."""

    family: Family
    claim: Term
    rule: Rule | None = None
    directions: frozenset[bool] = frozenset()
    """For a sample: True if the mean is too large in the event, and False if too small."""

    @property
    def has_radius(self) -> bool:
        """Whether the parameter is the threshold that something random reaches."""
        [event] = self.claim.args[0].bodies
        return event.op in INEQUALITIES and sides(event)[1] is PARAMETER

    def proved(self, scope: Scope, places: Sequence[Term], claim: Term, at: Term) -> Proof | None:
        """The claim for one member, with the parameter `at` some value."""
        if not (member := self.family.member(scope, places)):
            return None
        if not self.rule:
            bad = claim.args[0]
            opposite = () if bad in member.claim.args else events.complements(scope, bad, True)
            scope.notice(member.claim)
            return scope.calculate(claim, [member, *filter(None, opposite)])
        binding = next(match(_sample_of(self.rule), member.claim, {}))
        scope.remember(member)
        return self.rule.applied(dict.fromkeys(self.rule.parameters, at) | binding, scope.prove)


def quantified(quantifier: str, over: Sequence[Range], body: Term) -> Term:
    for name, guard in reversed(over):
        body = bind_guarded(quantifier, name, guard, body)
    return body


def assumed(scope: Scope) -> list[Tail]:
    """The known bounds on a probability. One from below bounds the opposite event."""
    found = []
    for family in _families(scope, INEQUALITIES):
        high, low = sides(family.core)
        if low.op == "P" and not has_chance(high):
            found.append(Tail(family, apply("<=", low, high)))
        elif high.op == "P" and not has_chance(low):
            bad = binder("P", "outcome", derived.opposite(*high.bodies))
            found.append(Tail(family, apply("<=", bad, complement(low))))
    return [tail for tail in found if tail.claim.args[1] is not ONE]


def complement(bound: Term) -> Term:
    """One minus the bound."""
    is_a_difference = bound.op == "-" and bound.args[0] is ONE
    return bound.args[1] if is_a_difference else ranges.spelling(1 - bound)


def has_chance(term: Term) -> bool:
    return any(part.op == "P" for part in subterms(term))


def _families(scope: Scope, heads: Sequence[str]) -> list[Family]:
    """The statements with such a core, apart from those that are members of the others."""
    stated = (
        proof
        for claim, proof in scope.known.items()
        if claim.op != "exists" and claim.scopes and derived.core(claim).op in heads
    )
    families = [x for x in map(Family.of, stated) if x.core.op in heads]
    return [x for x in families if not any(_covers(other, x) for other in families)]


def _covers(family: Family, other: Family) -> bool:
    larger = len(family.ranges) > len(other.ranges)
    return larger and next(places_in(family, family.core, other.core), None) is not None


def places_in(family: Family, pattern: Term, term: Term) -> Iterator[tuple[Term, ...]]:
    """The values of the family's variables at which the pattern becomes the term."""
    names = [name for name, _ in family.ranges]
    fixed = {x: x for x in variables(pattern) if x not in names}
    for binding in match(pattern, term, fixed) if pattern.op == term.op else ():
        if binding.keys() >= {*names} - {PARAMETER} and replaced(pattern, binding) is term:
            yield tuple(binding.get(name, name) for name in names)


# Samples


def of_samples(scope: Scope) -> list[list[Tail]]:
    """For each family of samples its tail bounds, Hoeffding's first."""
    families = _families(scope, ["sample"])
    rules = [rule for rule in scope.rules("P") if _is_a_sample_tail(rule)] if families else []
    return [[tail for rule in rules for tail in _tails(family, rule)] for family in families]


def _sample_of(rule: Rule) -> Term:
    return next(premise for premise in rule.premises if premise.op == "sample")


def _is_a_sample_tail(rule: Rule) -> bool:
    claim = rule.conclusion
    bounds_above = claim.op == "<=" and claim.args[0].op == "P" and not claim.args[1].scopes
    return bounds_above and any(premise.op == "sample" for premise in rule.premises)


def _tails(family: Family, rule: Rule) -> Iterator[Tail]:
    for binding in match(_sample_of(rule), family.core, {}):
        if [name.sort for name in rule.parameters if name not in binding] == ["real"]:
            claim = replaced(rule.conclusion, dict.fromkeys(rule.parameters, PARAMETER) | binding)
            yield Tail(family, claim, rule, _directions(rule.conclusion.args[0]))
            return


def _directions(probability: Term) -> frozenset[bool]:
    """A confidence limit rises with the mean, and a divergence does so on both sides."""
    [event] = args_at(probability, outcome := derived.local(probability))
    if any(part.op == "binary_kl" for part in subterms(event)):
        return frozenset((True, False))
    moving = (need for part in conjuncts_of(event) for need in needs(part, _ops(part)))
    return frozenset(not small for atom, small in moving if outcome in subterms(atom))


def _ops(statement: Term) -> list[str]:
    return [atom.op for atom in atoms(statement)]


def null_events(scope: Scope) -> Attempts:
    """That a mean of losses is almost surely 0, if its expectation is said to be."""
    equations = {frozenset(fact.claim.args) for fact in scope.relations if fact.claim.op == "="}
    for mean, n, low, high, m in (sample.args for sample in scope.stated("sample")):
        if low is ZERO and {m, ZERO} in equations:
            yield scope.theorem("no_loss_almost_surely", X=mean, n=n, b=high, m=m)


def averages(scope: Scope, event: Term) -> Iterator[Proof]:
    """That the means of bounded independent observations with one expectation are samples."""
    for family in _families(scope, ["="]) if _speaks_of_independence(scope) else ():
        if family.ranges and family.core.args[0].op == "E":
            *outer, (i, guard) = family.ranges
            low, high = ranges.ends(bind("sum", i, guard, ONE))
            if low is ONE and i not in subterms(family.core.args[1]):
                size = fresh("member", "int", len(family.ranges))
                growing = (size, ranges.between(ONE, size, high))
                guards = {t.args[0] for t in subterms(event, *scope.known) if t.op == "sum"}
                if high and function([i], guard) in guards:
                    yield from _average(scope, family, outer, high)
                else:
                    yield from _average(scope, family, [*outer, growing], size)


def _speaks_of_independence(scope: Scope) -> bool:
    return any(derived.core(claim).op == "independent" for claim in scope.known)


def _average(scope: Scope, family: Family, over: Sequence[Range], size: Term) -> Iterator[Proof]:
    expectation, mean = family.core.args
    i, outcome = family.ranges[-1][0], derived.local(expectation)
    [each] = args_at(expectation, outcome)
    total = bind("sum", i, ranges.between(ONE, i, size), each)
    for low, high in _ranges_of(scope, [*over, (i, ranges.between(ONE, i, size))], expectation):
        sample = apply("sample", function([outcome], total / size), size, low, high, mean)
        if proof := _sampled(scope, quantified("forall", over, sample)):
            yield proof
            return


def _ranges_of(scope: Scope, over: Sequence[Range], expectation: Term) -> list[tuple[Term, Term]]:
    """Pairs of numbers between which an observation may lie."""
    node = quantified("forall", over, apply("=", expectation, 0))
    for _ in over:
        scope, name = scope.inside(node.value)
        guard, node = guarded_at(node, name)
        scope = scope.assuming(guard)
    inner, outcome = scope.inside("outcome")
    inner.notice(each := args_at(node.args[0], outcome)[0])
    ends = fixed_ends(inner, each, outcome)
    ends += [-end for end in ends if len(ends) == 1]
    lows = [end for end in ends if inner.calculate(apply("<=", end, each))]
    return [(x, y) for x in lows for y in ends if inner.calculate(apply("<=", each, y))]


def _sampled(scope: Scope, goal: Term) -> Proof | None:
    if goal.op == "sample":
        [mean] = args_at(goal.args[0], outcome := derived.local(goal.args[0]))
        each = function([i := derived.local(mean.args[0]), outcome], args_at(mean.args[0], i)[1])
        return scope.rule("sample_of_independent", *goal.args, each)
    inner, name = scope.inside(goal.value)
    guard, body = guarded_at(goal, name)
    proof = _sampled(inner.assuming(guard), body)
    if proof and guard is not TRUE:
        proof = derived.implication(guard, body, proof)
    return proof and derived.generalized(name, proof)
