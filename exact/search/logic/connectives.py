"""Proves a statement by its connective or quantifier, and splits what is known into cases."""

from itertools import islice

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.logic import derived, witnesses
from exact.search.logic.relevance import COMPOUND, atoms, is_arithmetic
from exact.search.logic.scope import Attempts, Scope, is_implication, some
from exact.search.matching import match, variables
from exact.terms.binders import args_at, forall, guarded_at, range_of
from exact.terms.sorts import NUMBERS
from exact.terms.term import FALSE, RELATIONS, TRUE, Term, either, negation, subterms

_ALTERNATIVES = 3
_MAX_SPLITS = 10


def for_all(scope: Scope, goal: Term) -> Attempts:
    if not goal.bodies[0].loose and (proof := scope.prove(goal.bodies[0])):
        yield derived.generalized(derived.local(goal), proof)
    guard, body = guarded_at(goal, name := derived.local(goal))
    if guard is not TRUE and name not in subterms(body) and (proof := scope.evident(body)):
        yield derived.generalized(name, derived.implication(guard, body, proof))
    inner, name = scope.inside(goal.value)
    proof = inner.prove(*args_at(goal, name))
    yield proof and derived.generalized(name, proof)


def conjunction(scope: Scope, goal: Term) -> Attempts:
    if (first := scope.prove(goal.args[0])) and (second := scope.prove(goal.args[1])):
        yield by.lemma("and_intro", goal.args, first, second)


def denial(scope: Scope, goal: Term) -> Attempts:
    [statement] = goal.args
    if statement.op in ("forall", "exists", "and") and _ranges_over_reals(statement):
        for part in statement.args if statement.op == "and" else ():
            if proof := scope.prove(negation(part)):
                stated = next(x for x in derived.halves(by.suppose(statement)) if x.claim is part)
                yield derived.denied(statement, derived.absurd(stated, proof))
        proof = None if statement.op == "and" else scope.prove(derived.opposite(statement))
        clash = proof and derived.clash(by.suppose(statement), proof)
        yield clash and derived.denied(statement, clash)
    opposite = [derived.opposite(statement)] if statement.op in RELATIONS else []
    if proof := scope.search.within(0.5, map(scope.prove, opposite)):
        scope.learn(proof)
    proof = supposing(scope, goal.args[0], FALSE)
    yield proof and derived.denied(goal.args[0], proof)


def _ranges_over_reals(statement: Term) -> bool:
    return any(t.op == "fun" and t.value == "real" for t in subterms(statement))


def disjunction(scope: Scope, goal: Term) -> Attempts:
    yield from (by.weaken(goal, proof) for proof in map(scope.lookup, goal.args) if proof)
    first, rest = goal.args[0], either(*goal.args[1:])
    if first.op == "not" and len(goal.args) == 2:
        proof = supposing(scope, first.args[0], rest)
        yield proof and derived.implication(first.args[0], rest, proof)
        return
    if is_arithmetic(goal):
        yield scope.calculate(goal)
    for one, other in (first, rest), (rest, first):
        if proof := supposing(scope, negation(one), other):
            yield derived.either_way(one, goal, by.suppose(one), proof)


def evident_existence(scope: Scope, goal: Term) -> Attempts:
    """A range is not empty, since it holds one of its ends."""
    for value in witnesses.guesses(goal, False)[:3] if goal.value in NUMBERS else ():
        [body] = args_at(goal, value)
        if not any(atom.args for atom in atoms(body)):
            proof = scope.evident(body)
            yield proof and derived.witnessed(goal, value, proof)


def existence(scope: Scope, goal: Term) -> Attempts:
    values = scope.candidates(goal)[::-1]
    if goal.value in NUMBERS:
        guesses = witnesses.guesses(goal, scope.search.depth > 2)
        values = values + guesses if goal.value == "int" else guesses + values
        values = [*_matched(scope, goal), *values]
    for value in dict.fromkeys(values or [some("index")]):
        proof = scope.prove(*args_at(goal, value))
        yield proof and derived.witnessed(goal, value, proof)


def _matched(scope: Scope, goal: Term) -> list[Term]:
    """The values at which the body of an `exists` is a known relation."""
    body = guarded_at(goal, name := derived.local(goal))[1]
    fixed = {x: x for x in variables(body) if x is not name}
    found = (binding for fact in scope.relations for binding in match(body, fact.claim, fixed))
    return [binding[name] for binding in found if name in binding]


def apart(scope: Scope, goal: Term) -> Attempts:
    """`x != y`, since x is the greater. A divisor that holds a sum is most often positive."""
    if any(atom.op in COMPOUND for atom in atoms(goal)):
        yield scope.rule("ne_of_gt", *goal.args)


def unproved_part(scope: Scope, goal: Term) -> Term:
    """The first conjunct that was not proved, under the quantifiers and premises around it."""
    if goal.op == "and" and goal.args:
        return unproved_part(scope, goal.args[bool(scope.lookup(goal.args[0]))])
    if goal.op == "forall" and (inner := scope.visited(goal.value)):
        name = inner.variable
        return forall(name, unproved_part(inner, *args_at(goal, name)))
    if is_implication(goal) and (inner := scope.visited(goal.args[0].args[0], None)):
        return either(goal.args[0], unproved_part(inner, goal.args[1]))
    return goal


def at_issue(scope: Scope) -> list[Term]:
    """What has been supposed, or before that what is assumed."""
    return scope.supposed if scope.level else [fact.claim for fact in scope.relations]


def indirectly(scope: Scope, goal: Term) -> Attempts:
    """The value may differ from case to case, or be one near an infimum that no term names."""
    proof = supposing(scope, negation(goal), FALSE)
    yield proof and derived.affirmed(goal, proof)


def contradiction(scope: Scope, goal: Term) -> Attempts:
    yield scope.calculate(FALSE)
    # Inside a proof it is seldom a sum or a probability that gives one.
    suspects = ("inf",) if scope.level else COMPOUND
    for relation in at_issue(scope) if scope.search.leeway >= 0 else ():
        if relation.op in RELATIONS and any(atom.op in suspects for atom in atoms(relation)):
            proof = scope.prove(derived.opposite(relation))
            yield proof and scope.calculate(FALSE, [proof])


def supposing(scope: Scope, statement: Term, goal: Term, case: Proof | None = None) -> Proof | None:
    """The goal or a contradiction, supposing the statement. Its own cases are split at once."""
    inner = scope.assuming(statement, case)
    own = [x for x in inner.alternatives if x not in scope.alternatives and _is_plain_case(x)]
    scope.search.spend(1)
    if own and goal not in inner.known and inner.splits < _MAX_SPLITS:
        return split(inner, own[0], goal)
    # The same goal is a new one in another scope.
    pursued, scope.search.pursued = scope.search.pursued, scope.search.pursued - {goal, FALSE}
    try:
        return inner.prove(goal) or (None if inner is scope else inner.prove(FALSE))
    finally:
        scope.search.pursued = pursued


def _is_plain_case(alternative: Proof) -> bool:
    """Whether it is part of a supposition, and no instance of a `forall` that came with it."""
    proof = alternative
    while proof.rule != "suppose" and proof.premises and proof.rule != "specialize":
        proof = proof.premises[-1]
    return proof.rule != "specialize"


def concluded(scope: Scope, goal: Term) -> Attempts:
    """The goal is what several known implications conclude, whose premises may cover all cases."""
    rules = [x for x in scope.alternatives if is_implication(x.claim) and x.claim.args[1] is goal]
    if len(rules) > 1:
        yield split(scope, rules[0], goal)


def by_cases(scope: Scope, goal: Term) -> Attempts:
    def useful(alternative: Proof) -> bool:
        claim = alternative.claim
        if claim.op == "exists":
            return True
        # The arithmetic prover splits its own cases.
        shared = not names(claim).isdisjoint(names(goal)) or goal is FALSE
        numeric = is_arithmetic(claim) and is_arithmetic(goal)
        return shared and not numeric and not _has_a_range(alternative) and not is_idle(claim)

    def is_idle(claim: Term) -> bool:
        """Whether it holds in any case, as the conditions for a definition often do."""
        if not is_implication(claim):
            return False
        cases = claim.args[1].args if claim.args[1].op == "or" else claim.args[1:]
        return any(map(scope.evident, cases))

    def names(statement: Term) -> set[str]:
        return {t.value for t in subterms(statement) if t.op in ("at", "var")}

    if scope.splits < scope.search.depth - 1:
        for alternative in islice(filter(useful, scope.alternatives[::-1]), _ALTERNATIVES):
            yield split(scope, alternative, goal)


def _has_a_range(alternative: Proof) -> bool:
    """Outside its range a `forall` says nothing, so there is no point in that case."""
    taken_at = alternative.terms[0] if alternative.rule == "specialize" else None
    if not taken_at or (denial := alternative.claim.args[0]).op != "not":
        return False
    [guard] = denial.args
    is_a_set = guard.op == "at" and taken_at in guard.args
    return is_a_set or bool(range_of(guard, taken_at)[0])


def split(scope: Scope, alternative: Proof, goal: Term) -> Proof | None:
    claim = alternative.claim
    if claim.op == "exists":
        inner, name = scope.inside(claim.value)
        [body] = args_at(claim, name)
        if not (proof := supposing(inner, body, goal, alternative)):
            return None
        each = derived.generalized(name, derived.implication(body, goal, proof))
        terms = *claim.args, goal
        return by.lemma("exists_elim", terms, alternative, each)
    branches = []
    for case in claim.args:
        if not (proof := supposing(scope, case, goal, alternative)):
            return None
        branches.append(by.weaken(goal, proof))
    return derived.cases(alternative, goal, branches)
