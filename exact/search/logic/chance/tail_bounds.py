"""Bounds the probability of a relation about one random number, by the tail bound that fits."""

from collections.abc import Iterator, Sequence
from itertools import islice

from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, events
from exact.search.logic.backchaining import from_premises
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import threshold
from exact.search.matching import Binding, match
from exact.search.retrieval import Rule
from exact.terms.binders import args_at, bind, function, guarded_at, replaced
from exact.terms.term import INEQUALITIES, RELATIONS, Term, apply, sqrt, substitute, subterms


def tails(scope: Scope, probability: Term) -> Attempts:
    """Bounds that need no goal: those of the rows."""
    [event] = args_at(probability, outcome := derived.local(probability))
    yield from _by_rare_values(scope, probability)
    if len(_random_atoms(event, outcome)) == 1 and not events.chosen_place(event, outcome):
        rules = [rule for rule in scope.rules("P") if isinstance(rule.source, str)]
        found = (
            events.through(scope, probability, x) for x in _by_tails(scope, probability, rules)
        )
        yield from islice(filter(None, found), 1 + (event.op == "="))


def within(scope: Scope, probability: Term, asked: Term) -> Attempts:
    """That the probability is at most what is asked, by any row or theorem."""
    claim = apply("<=", probability, asked)
    for bound in filter(None, _by_tails(scope, probability, scope.rules("P"))):
        link = events.through(scope, probability, bound)
        if link and (enough := scope.prove(apply("<=", bound.claim.args[1], asked))):
            yield by.linear(claim, link, enough)


def _random_atoms(term: Term, outcome: Term) -> list[Term]:
    return [atom for atom in atoms(term) if outcome in subterms(atom)]


def _by_tails(scope: Scope, probability: Term, rules: Sequence[Rule]) -> Attempts:
    """Each rule `P(relation) <= bound`, at the relation that the event seems to imply."""
    [event] = args_at(probability, outcome := derived.local(probability))
    for rule in rules if event.op in RELATIONS and event.op != "!=" else ():
        tail = rule.conclusion.args[0]
        if rule.conclusion.op == "<=" and tail.op == "P" and tail.bodies[0].op in INEQUALITIES:
            for binding in islice(_tail_bindings(scope, rule, event, outcome), 4):
                yield rule.applied(binding, scope.prove)


def _by_rare_values(scope: Scope, probability: Term) -> Attempts:
    """From a known `forall real x if A[x]: P(X <= x) <= s`, if the event implies `A[X]`."""
    for stated in (x for x in scope.stated("forall") if x.value == "real"):
        guard, bound = guarded_at(stated, name := derived.local(stated))
        if bound.op == "<=" and (tail := bound.args[0]).op == "P":
            [event] = args_at(tail, outcome := derived.local(tail))
            if event.op == "<=" and event.args[1] is name:
                terms = function([outcome], event.args[0]), function([name], guard), bound.args[1]
                if not any(name in subterms(term) for term in terms):
                    rare = scope.rule("probability_of_tails", *terms)
                    yield events.through(scope, probability, rare)


def _tail_bindings(scope: Scope, rule: Rule, event: Term, outcome: Term) -> Iterator[Binding]:
    tail = rule.conclusion.args[0]
    op = tail.bodies[0].op
    alike = apply(op, *(sides(event) if op in (">", ">=") else sides(event)[::-1]))
    for start in match(tail, bind("P", outcome, alike), {}):
        for binding in from_premises(scope, rule.premises, start):
            yield from [binding] if binding.keys() >= {*rule.parameters} else []
    for binding in from_premises(scope, rule.premises, {}):
        match [name for name in rule.parameters if name not in binding]:
            case [name] if name.sort == "real":
                [pattern] = args_at(
                    replaced(tail, binding | {name: (t := fresh("wanted"))}), outcome
                )
                edge = _at_the_edge(pattern, event, outcome)
                if edge and (value := threshold(edge, t)) and outcome not in subterms(value):
                    yield binding | {name: scope.simplified(value)}


def _at_the_edge(pattern: Term, event: Term, outcome: Term) -> Term | None:
    """The pattern with its random part replaced by the value at which the event begins."""
    if len(random := _random_atoms(pattern, outcome)) != 1 or random[0] not in atoms(event):
        return None

    def folded(statement: Term) -> Term | None:
        around = (t for t in subterms(statement) if t.op in ("abs", "^") and random[0] in atoms(t))
        return next(around, None)

    own, theirs = folded(pattern), folded(event)
    if not (end := threshold(event, theirs or random[0])):
        return None
    if not theirs:
        return substitute(pattern, {random[0]: end})
    distance = end if theirs.op == "abs" else sqrt(end)
    return own and substitute(pattern, {own: distance if own.op == "abs" else distance**2})
