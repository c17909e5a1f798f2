"""Bounds the probability of a relation about one random number, by the tail bound that fits."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, product

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, events
from exact.search.logic.backchaining import completed, from_premises, no_guess
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.search.matching import Binding, match
from exact.search.retrieval import Rule, rules_named
from exact.terms.binders import args_at, bind, function, guarded_at, replaced
from exact.terms.term import INEQUALITIES, RELATIONS, ZERO, Term, apply, sqrt, substitute, subterms

_LONG = 24


def relation(scope: Scope, goal: Term) -> Attempts:
    """Before any wider search, what is known of a probability beside the goal's quantities."""
    for probability in (atom for atom, up in needs(goal) if up and atom.op == "P"):
        found = chain(_by_rare_values(scope, probability), _by_quantities(scope, probability, goal))
        yield from (scope.calculate(goal, [proof]) for proof in found if proof)


def by_long_formulas(scope: Scope, probability: Term, asked: Term) -> Attempts:
    """The theorems about an event with the same sums, such as a divergence, however it is spelled.

    A number that these and the bound leave open is guessed to be one of the event's.
    """
    [event] = args_at(probability, outcome := derived.local(probability))
    totals = [atom for atom in _random_atoms(event, outcome) if atom.op == "sum"]
    numbers = [atom for atom in atoms(event) if atom.op == "var" and atom.sort == "real"]
    for rule in scope.rules("P") if totals else ():
        tail, bound = rule.conclusion.args
        if rule.conclusion.op != "<=" or tail.op != "P" or tail.size <= _LONG or bound.op != "var":
            continue
        patterns = [x for x in _random_atoms(args_at(tail, outcome)[0], outcome) if x.op == "sum"]
        for pattern, total in product(patterns[-1:], totals):
            pair = bind("fun", outcome, pattern), bind("fun", outcome, total)
            for start in islice(match(*pair, {bound: asked}), 1):
                for binding in completed(scope, rule, start, lambda *_: numbers):
                    yield events.through(scope, probability, rule.applied(binding, scope.prove))


def of_limits(scope: Scope, probability: Term) -> Attempts:
    """For an event about several confidence limits, the chance that each one misses."""
    [event] = args_at(probability, outcome := derived.local(probability))
    for part in (t for t in subterms(event) if t.op in INEQUALITIES and not t.loose):
        for miss in (part, derived.opposite(part)) if quantities(part) else ():
            yield from _by_quantities(scope, bind("P", outcome, miss), part)


def quantities(term: Term) -> set[str]:
    """The functions with no elementary formula that it mentions, such as `kl_upper`."""
    return {part.op for part in subterms(term) if part.symbol.numerics}


def _by_quantities(scope: Scope, probability: Term, context: Term) -> Attempts:
    """The rules about this very event that have a long formula, or the quantities at hand."""
    spoken = quantities(context)
    for rule in scope.rules("P"):
        pattern, own = rule.conclusion.args[0], quantities(rule.conclusion)
        if own <= spoken and (own or pattern.size > _LONG):
            for start in islice(match(pattern, probability, {}), 1):
                for binding in islice(completed(scope, rule, start, no_guess), 2):
                    yield _about(scope, probability, rule.applied(binding, scope.prove))


def _about(scope: Scope, probability: Term, proof: Proof | None) -> Proof | None:
    """A match may spell the event the other way round."""
    is_the_same = proof and proof.claim.args[0] is probability
    return proof if is_the_same else events.through(scope, probability, proof)


def tails(scope: Scope, probability: Term) -> Attempts:
    """Bounds that need no goal: Hoeffding's, and a sharper one for a sample with no loss."""
    [event] = args_at(probability, outcome := derived.local(probability))
    yield from _by_quantities(scope, probability, probability)
    if len(_random_atoms(event, outcome)) == 1 and not events.chosen_place(event, outcome):
        rules = [rule for rule in scope.rules("P") if isinstance(rule.source, str)]
        if event.op in ("=", "<=") and event.args[1] is ZERO:
            rules = [*rules_named("sample_zero_tail", scope.search.library), *rules]
        found = (
            events.through(scope, probability, x) for x in _by_tails(scope, probability, rules)
        )
        yield from islice(filter(None, found), 1 + (event.op == "="))


def within(scope: Scope, probability: Term, asked: Term) -> Attempts:
    """That the probability is at most what is asked, by any row or theorem."""
    claim = apply("<=", probability, asked)
    for bound in filter(None, _by_tails(scope, probability, scope.rules("P"))):
        suffices = apply("<=", bound.claim.args[1], asked)
        link = not scope.seems_false(suffices) and events.through(scope, probability, bound)
        if link and (enough := scope.prove(suffices)):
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
