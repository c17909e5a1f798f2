"""Methods that restate a relation before bounds are gathered: cases and congruence."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, ranges, sums
from exact.search.logic.connectives import split
from exact.search.logic.relevance import COMPOUND, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs
from exact.search.matching import variables
from exact.search.retrieval import conjuncts_of
from exact.terms.binders import args_at, bind, function
from exact.terms.sorts import NUMBERS
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    Term,
    apply,
    negation,
    number,
    rank,
    rebuild,
    substitute,
    subterms,
)

_MAX_PAIRS = 24
_MAX_SHIFTED = 4


def _is_compound(term: Term) -> bool:
    return any(atom.op in COMPOUND for atom in atoms(term))


def both_ways(scope: Scope, goal: Term) -> Attempts:
    if goal.op == "=" and _is_compound(goal):
        yield scope.rule("le_antisymm", *goal.args)


def whole_sum(scope: Scope, goal: Term) -> Attempts:
    """A sum of whole numbers is whole, as a count of errors must be."""
    total = goal.args[1]
    if total.op == "sum" and goal is apply("=", apply("floor", total), total):
        yield scope.rule("sum_whole", *total.args)


def branches(scope: Scope, goal: Term) -> Attempts:
    """Prove an inequality with each branch in place of an `abs`, `min` or `max` around a sum."""
    for node, up in needs(goal, ("abs", "min", "max")) if goal.op in INEQUALITIES else ():
        if _is_compound(node):
            values = (node.args[0], -node.args[0]) if node.op == "abs" else node.args
            found = (scope.prove(substitute(goal, {node: value})) for value in values)
            if up == (node.op == "min"):
                yield from (scope.calculate(goal, [proof]) for proof in found if proof)
            elif (first := next(found)) and (second := next(found)):
                yield scope.calculate(goal, [first, second])
            return


def indicators(scope: Scope, goal: Term) -> Attempts:
    """Restate the counts and the conditions of sums, so that sums have their range in common."""
    totals = [atom for atom in atoms(goal) if atom.op in ("count", "sum")]
    chance = any(t.op in ("P", "E") for t in subterms(goal))
    for atom in totals if not chance else ():
        if same := sums.with_indicators(scope, atom):
            proof = scope.prove(substitute(goal, {atom: same.claim.args[1]}))
            yield proof and scope.calculate(goal, [proof, same])
            return


def cleared(scope: Scope, goal: Term) -> Attempts:
    """Multiply both sides by a positive sum that divides one of them, as in a weighted mean."""
    for side in goal.args:
        if side.op == "/" and (total := side.args[1]).op == "sum":
            sides = [side.args[0] if x is side else x * total for x in goal.args]
            positive = scope.prove(apply(">", total, 0))
            proof = positive and scope.prove(apply(goal.op, *sides))
            yield positive and proof and scope.calculate(goal, [positive, proof])
            return


def shifted(scope: Scope, goal: Term) -> Attempts:
    """Shift the index of a sum, so that it has the terms of another."""
    totals = [x for x in atoms(goal) if x.op == "sum" and ranges.ends(x)[0]]
    for (node, other), shift in product(permutations(totals[:_MAX_SHIFTED], 2), (1, -1, 2, -2)):
        (low, high), j = ranges.ends(node), derived.local(node)
        body = args_at(other, j)[1]
        if low and node.args[1] is not other.args[1]:
            moved = ranges.spelled(args_at(other, j + shift)[1])
            if moved is ranges.spelled(args_at(node, j)[1]):
                start, stop = ranges.spelling(low + shift), high and ranges.spelling(high + shift)
                new = bind("sum", j, ranges.between(start, j, stop), body)
                if both := scope.rule("sum_reindex", *node.args, *new.args, ONE, number(shift)):
                    proof = scope.prove(substitute(goal, {node: new}))
                    yield proof and scope.calculate(goal, [proof, [*by.conjuncts(both)][1]])
                return


def degenerate(scope: Scope, goal: Term) -> Attempts:
    """Split off the case of an empty range, or of a geometric series whose ratio is 0."""
    nodes = [goal] if goal.op == "summable" else [x for x in atoms(goal) if x.op == "sum"]
    for node in nodes if scope.splits < scope.search.depth and not scope.search.nesting else ():
        for statement in _proper(scope, node):
            if not (scope.prove(statement) or scope.lookup(negation(statement))):
                yield split(scope, by.lemma("excluded_middle", (statement,)), goal)
                return


def _proper(scope: Scope, node: Term) -> Iterator[Term]:
    (low, high), j = ranges.ends(node), derived.local(node)
    if low and high and ranges.is_formula(args_at(node, j)[1], j):
        if not scope.prove(apply("<=", low, high + 1)):
            yield apply("<=", low, high)
    elif low and not high:
        powers = (t for t in subterms(args_at(node, j)[1]) if t.op == "^")
        bases = [t.args[0] for t in powers if j in subterms(t.args[1]) and not t.args[0].loose]
        bases = [x for x in bases if j not in subterms(x) and variables(x)]
        yield from (apply(">", x, 0) for x in bases if scope.prove(apply(">=", x, 0)))


def open_conditions(scope: Scope, goal: Term) -> Attempts:
    """Split on a statement that decides the value of an atom, as emptiness does that of a sum."""
    for statement in _conditions(goal) if scope.splits < scope.search.depth else ():
        if not (scope.prove(statement) or scope.prove(negation(statement))):
            yield split(scope, by.lemma("excluded_middle", (statement,)), goal)
            return


def _conditions(goal: Term) -> Iterator[Term]:
    for atom in atoms(goal):
        if atom.op == "indicator":
            yield atom.args[0]
        elif atom.op == "P":
            [event] = args_at(atom, outcome := derived.local(atom))
            yield from (part for part in conjuncts_of(event) if outcome not in subterms(part))
        elif atom.op in ("sum", "prod"):
            low, high = ranges.ends(atom)
            yield from [apply("<=", low, high)] if low and high else []


def congruence(scope: Scope, goal: Term) -> Attempts:
    """A function has equal values at arguments that known equations make equal."""
    equated = {t for f in scope.relations if f.claim.op == "=" for t in subterms(f.claim)}
    statements = [goal, *(fact.claim for fact in scope.relations)]
    statements += [x for x in scope.known if x.op == "at"]
    members = [t for t in subterms(*statements) if _is_opaque(t) and not t.loose]
    pairs = [
        (x, y)
        for x, y in combinations(members, 2)
        if (x.op, x.function) == (y.op, y.function)
        and all(
            a is b or not equated.isdisjoint({*variables(a), *variables(b), a, b})
            for a, b in zip(x.args, y.args, strict=True)
        )
    ]
    found = [proof for x, y in pairs[:_MAX_PAIRS] if (proof := _transported(scope, x, y))]
    if new := [proof for proof in found if proof.claim not in scope.known]:
        scope.learn(*new)
        yield scope.lookup(goal) or (scope.calculate(goal, new) if goal.op != "at" else None)


def same_function(scope: Scope, goal: Term) -> Attempts:
    """For `f(x) = f(y)`, equal arguments are far more likely the reason than anything about f."""
    x, y = goal.args
    if goal.op == "=" and x.op == y.op != "at" and _is_opaque(x):
        yield _transported(scope, x, y)


def _is_opaque(term: Term) -> bool:
    return term.op in ("at", "factorial", "choose") or bool(term.symbol.numerics)


def _transported(scope: Scope, x: Term, y: Term) -> Proof | None:
    """That two members are equal, or that one holds since the other does."""
    if x.sort == "statement":
        x, y = (x, y) if x in scope.known else (y, x)
        proof = scope.known.get(x)
    else:
        proof = by.reflexive(x if x.sort in NUMBERS else rank(x))
    current = [*x.args]
    for place, (old, new) in enumerate(zip(x.args, y.args, strict=True)):
        if old is new or not proof:
            continue
        if old.sort == "outcome":
            return None
        same = apply("=", old, new) if old.sort in NUMBERS else apply("=", rank(old), rank(new))
        if not (equal := scope.evident(same)):
            return None
        current[place] = name = fresh("place", old.sort if old.sort == new.sort else "real")
        moved = rebuild(x, current)
        if x.sort != "statement":
            moved = apply("=", proof.claim.args[0], moved if x.sort in NUMBERS else rank(moved))
        proof = by.lemma("congruence", (function([name], moved), old, new), equal, proof)
        current[place] = new
    return proof
