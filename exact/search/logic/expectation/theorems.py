"""Applies the library's bounds on tails and expectations, with parameters that are worked out."""

import operator
from collections.abc import Iterator
from functools import partial
from itertools import islice, takewhile

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, events
from exact.search.logic.backchaining import from_premises
from exact.search.logic.connectives import supposing
from exact.search.logic.expectation import pointwise
from exact.search.logic.expectation.at_outcome import METHOD, relate_sums, with_atoms
from exact.search.logic.expectation.estimation import GUESSES, Estimates, completions
from exact.search.logic.expectation.markov import is_about_every_rate
from exact.search.logic.expectation.thresholds import restated, two_sides
from exact.search.logic.monomials import canonical
from exact.search.logic.relevance import COMPOUND, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.search.matching import Binding, match, unbound
from exact.search.retrieval import Rule
from exact.terms.binders import args_at, bind, guarded_at, replaced
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    RELATIONS,
    Term,
    apply,
    binder,
    negation,
    subterms,
)


def as_stated(scope: Scope, goal: Term) -> Attempts:
    """The quickest use: a theorem about expectations that leaves no parameter to estimate."""
    nodes = [x for x in atoms(goal) if x.op == "E"]
    if METHOD in scope.search.methods_in_use or goal.op not in INEQUALITIES or not nodes:
        return
    facts = pointwise.equations(scope, nodes)
    yield scope.calculate(goal, facts)
    wanted = dict.fromkeys(needs(goal, ("E",)) + needs(pointwise.written_out(goal, facts), ("E",)))
    starts = [(rule, x) for rule in scope.rules("E") for x in match(rule.conclusion, goal, {})]
    starts += (x for node, up in wanted for x in _matches(scope, node, "<=" if up else ">="))
    for rule, binding in starts:
        is_complete = binding.keys() >= {*rule.parameters} and not isinstance(rule.source, str)
        premises = (replaced(premise, binding) for premise in rule.premises)
        is_likely = is_complete and all(_may_hold(scope, premise) for premise in premises)
        if is_likely and (bound := rule.applied(binding, scope.prove)):
            more = pointwise.equations(scope, atoms(bound.claim))
            yield scope.calculate(goal, [*facts, bound, *more])


def of_families(scope: Scope, goal: Term, estimates: Estimates) -> Attempts:
    """For a goal about a sum or a maximum of many variables, where a theorem is most likely."""
    return _relation(scope, goal, estimates) if _is_about_a_family(goal) else iter(())


def of_variables(scope: Scope, goal: Term, estimates: Estimates) -> Attempts:
    """For the other goals, after a pointwise argument has failed."""
    return iter(()) if _is_about_a_family(goal) else _relation(scope, goal, estimates)


def _is_about_a_family(goal: Term) -> bool:
    inside = (t for atom in atoms(goal) if atom.op in ("E", "P") for t in subterms(atom))
    return any(t.op in ("sum", "count", "inf", "forall", "exists") for t in inside)


def _relation(scope: Scope, goal: Term, estimates: Estimates) -> Attempts:
    """Bound a mean of a known shape, as it is written or in its simplest form."""
    if METHOD in scope.search.methods_in_use or goal.op not in INEQUALITIES:
        return
    nodes = [x for x in atoms(goal) if x.op == "E"]
    if not (nodes or (pointwise.means(goal) and _speaks_of_means(scope))):
        return
    yield scope.calculate(goal)
    if not (scope.search.nesting or scope.splits or nodes):
        yield from _degenerate_case(scope, goal)
    yield from _by_both_tails(scope, goal)
    facts = pointwise.equations(scope, nodes)
    simpler = pointwise.written_out(goal, facts)
    if nodes and not any(atom.op in ("E", "prod") for atom in atoms(simpler)):
        return
    yield from _with_a_bound(scope, goal, goal, [], estimates)
    if needs(simpler, ("E",)) != needs(goal, ("E",)):
        yield from _with_a_bound(scope, goal, simpler, facts, estimates)


def _is_exponential(term: Term) -> bool:
    powers = (t.args[1] for t in subterms(term) if t.op == "^")
    return any(t.op in ("exp", "log") for t in subterms(term)) or any(x.op != "num" for x in powers)


def _suits(scope: Scope, rule: Rule, *goals: Term) -> bool:
    """A bound that falls like a power seldom serves for one that falls exponentially."""
    is_wanted = any(map(_is_exponential, goals))
    return scope.search.depth > 3 or _is_exponential(rule.conclusion) == is_wanted


def _by_both_tails(scope: Scope, goal: Term) -> Attempts:
    """An exponential bound on a deviation either way gives half of itself to each."""
    for probability, up in needs(goal, ("P",)) if _is_exponential(goal) else ():
        bad = probability if up else binder("P", "outcome", derived.opposite(*probability.bodies))
        [event] = args_at(bad, outcome := derived.local(bad))
        if not (cases := two_sides(event, outcome)) or not (asked := threshold(goal, probability)):
            continue
        half = canonical((asked if up else 1 - asked) / 2)
        tails = (apply("<=", bind("P", outcome, case), half) for case in cases.args)
        if len(facts := [*takewhile(bool, map(scope.prove, tails))]) == len(cases.args):
            union = bind("P", outcome, cases)
            facts += [events.compare(scope, bad, union), events.of_either(union)]
            facts += [] if up else events.complements(scope, probability, False)
            yield scope.calculate(goal, [*filter(None, facts)])


def _degenerate_case(scope: Scope, goal: Term) -> Attempts:
    """Theorems leave out a parameter that is 0, where a bound on a probability is just 1."""
    for probability in (atom for atom, up in needs(goal, ("P",)) if up):
        trivial = with_atoms(goal, {probability: ONE})
        names = [x for x in atoms(trivial) if x.op == "var" and x.sort == "real"]
        for positive in (apply(">", name, 0) for name in names if not trivial.scopes):
            if scope.evident(positive):
                continue
            edge = scope.assuming(negation(positive))
            if at_least_one := edge.calculate(trivial):
                easy = edge.calculate(goal, [at_least_one, *events.always(probability)])
                cases = by.lemma("excluded_middle", (positive,))
                rest = easy and supposing(scope, positive, goal, cases)
                yield easy and rest and derived.either_way(positive, goal, rest, easy)
                return


def _with_a_bound(
    scope: Scope, goal: Term, form: Term, facts: list[Proof], estimates: Estimates
) -> Attempts:
    """Each rule has an allowance of work, so that those which do not fit starve no other method."""

    def met(bound: Proof) -> Proof | None:
        more = [*facts, bound, *pointwise.equations(scope, atoms(bound.claim.args[1]))]
        if proof := scope.calculate(goal, more):
            return proof
        rest = with_atoms(form, {bound.claim.args[0]: bound.claim.args[1]})
        enough = any(x.op in COMPOUND for x in atoms(rest)) and scope.prove(
            pointwise.isolated(scope, rest)
        )
        return scope.calculate(goal, [*more, enough], hard=True) if enough else None

    search = scope.search
    run = operator.call if search.nesting else search.aside
    for node, up in needs(form, ("E", "P")):
        if node.op == "E":
            attempts = _attempts(
                scope, node, "<=" if up else ">=", estimates, threshold(form, node)
            )
        else:
            attempts = _for_an_event(scope, node, up, estimates)
        for rule, attempt in attempts:
            if node.op == "P" and not _suits(scope, rule, goal):
                continue
            if bound := run(partial(next, search.nested(attempt), None)):
                yield run(partial(met, bound))


def _for_an_event(
    scope: Scope, probability: Term, up: bool, estimates: Estimates
) -> Iterator[tuple[Rule, Attempts]]:
    """The attempts of each rule that may bound the probability."""
    if not up:
        yield from _attempts(scope, probability, ">=", estimates)
        opposite = binder("P", "outcome", derived.opposite(*probability.bodies))
        for rule, attempt in _for_an_event(scope, opposite, True, estimates):
            yield rule, (_complemented(scope, probability, bound) for bound in attempt if bound)
        return
    [event] = args_at(probability, outcome := derived.local(probability))
    for wider in restated(event, outcome):
        for rule, attempt in _attempts(scope, bind("P", outcome, wider), "<=", estimates):
            yield rule, (_through(scope, probability, bound) for bound in attempt if bound)


def _through(scope: Scope, probability: Term, bound: Proof) -> Proof | None:
    """The bound on a restated event, moved to the given one."""
    relate_sums(scope, probability, bound.claim.args[0])
    return events.through(scope, probability, bound)


def _complemented(scope: Scope, probability: Term, bound: Proof) -> Proof | None:
    """A lower bound on the probability, from an upper bound on that of the opposite event."""
    total = next(events.complements(scope, probability, False), None)
    return total and by.linear(apply(">=", probability, 1 - bound.claim.args[1]), total, bound)


def bounds(scope: Scope, probability: Term, up: bool, estimates: Estimates) -> Attempts:
    if not _speaks_of_means(scope):
        return
    [event] = args_at(probability, outcome := derived.local(probability))
    if up and (sides := two_sides(event, outcome)):
        yield events.compare(scope, probability, bind("P", outcome, sides))
    for rule, attempt in _for_an_event(scope, probability, up, estimates) if up else ():
        yield from attempt if _suits(scope, rule, *scope.search.stated) else ()


def ends(scope: Scope, mean: Term, up: bool, estimates: Estimates) -> Iterator[Term]:
    """The library's bounds on an exponential moment, as guesses for a sum or a product of them."""
    if METHOD not in scope.search.methods_in_use and mean.bodies[0].op == "exp" and up:
        found = (x for _, attempt in _attempts(scope, mean, "<=", estimates) for x in attempt if x)
        for bound in (x.claim.args[1] for x in found if x.claim.args[1].op == "exp"):
            yield pointwise.written_out(bound, pointwise.equations(scope, atoms(bound)))


def _speaks_of_means(scope: Scope) -> bool:
    """Whether anything is said of an expectation or of independence, as each bound needs."""
    statements = (*scope.known, *scope.search.stated)
    return any(term.op in ("E", "integrable", "independent") for term in subterms(*statements))


def _attempts(
    scope: Scope, node: Term, op: str, estimates: Estimates, asked: Term | None = None
) -> Iterator[tuple[Rule, Attempts]]:
    for rule, binding in _matches(scope, node, op):
        yield rule, _instances(scope, rule, binding, estimates, asked)


def _matches(scope: Scope, node: Term, op: str) -> Iterator[tuple[Rule, Binding]]:
    """The rules that bound a mean, with those first that say most about its shape."""
    rules = [rule for rule in scope.rules(node.op) if _is_a_bound(rule, node.op, op)]
    for rule in sorted(rules, key=_specificity, reverse=True):
        samples = [premise for premise in rule.premises if premise.op == "sample"]
        for start in islice(match(rule.conclusion.args[0], node, {}), 1):
            binding = next(from_premises(scope, samples, start))
            if not any(map(_is_fixed, start.values())) and not any(
                unbound(x, binding) for x in samples
            ):
                yield rule, binding


def _specificity(rule: Rule) -> tuple[int, bool]:
    return rule.conclusion.args[0].size, any(premise.op == "sample" for premise in rule.premises)


def _is_fixed(value: Term) -> bool:
    """Whether a random parameter was given a value that does not depend on the outcome."""
    return value.op == "fun" and value.value == "outcome" and not value.args[0].loose


def _instances(
    scope: Scope, rule: Rule, start: Binding, estimates: Estimates, asked: Term | None
) -> Attempts:
    """The first instance whose premises hold, if the premises that need no estimate do."""
    needs_rates = any(map(is_about_every_rate, rule.premises))
    if needs_rates and not any(map(is_about_every_rate, scope.known)):
        # Nothing stated suggests the parameter, so take the one that the goal asks for.
        start = _as_asked(scope, rule, start, asked) if asked else {}
        if not start:
            return
    closed = (replaced(x, start) for x in rule.premises if not unbound(x, start))
    if all(_may_hold(scope, premise) for premise in closed):
        bindings = islice(completions(scope, rule, start, estimates), GUESSES)
        yield next(filter(None, (rule.applied(x, scope.prove) for x in bindings)), None)


def _as_asked(scope: Scope, rule: Rule, binding: Binding, asked: Term) -> Binding:
    """With the one parameter of the rule's bound that makes it the asked one, or else empty."""
    if len(missing := unbound(rule.conclusion, binding)) != 1:
        return {}
    unknown = fresh("parameter", missing[0].sort)
    bound = replaced(rule.conclusion.args[1], binding | {missing[0]: unknown})
    value = threshold(apply("=", bound, asked), unknown)
    return binding | {missing[0]: scope.simplified(value)} if value else {}


def _may_hold(scope: Scope, premise: Term) -> bool:
    """A quick test of a premise, which leaves out those that may need a long search."""
    if premise.op != "forall":
        return premise.op in RELATIONS or bool(scope.prove(premise))
    while premise.op == "forall" and premise.value != "real":
        scope, name = scope.inside(premise.value)
        guard, premise = guarded_at(premise, name)
        scope = scope.assuming(guard)
    is_plain = premise.op in RELATIONS and all(x.op not in COMPOUND for x in atoms(premise))
    scope.notice(premise)
    return not is_plain or bool(scope.calculate(premise))


def _is_a_bound(rule: Rule, head: str, op: str) -> bool:
    """The tails of samples, and the rows about any event, have methods of their own."""
    if rule.conclusion.op != op or (node := rule.conclusion.args[0]).op != head:
        return False
    if head == "E":
        return node.bodies[0].op != "at" and rule.source != "sample_mgf"
    return not isinstance(rule.source, str) and all(x.op != "sample" for x in rule.premises)
