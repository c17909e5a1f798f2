"""Shows that an event cannot happen at an outcome, by taking it apart with little search.

Most guesses at the deviations are wrong, so a failure has to be quick.
"""

from collections.abc import Iterator
from itertools import chain, takewhile

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.fresh import fresh, has_role
from exact.search.logic import derived, sums
from exact.search.logic.backchaining import by_rules
from exact.search.logic.cases import congruence
from exact.search.logic.relevance import COMPOUND, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.search.matching import variables
from exact.terms.binders import args_at, bind_guarded
from exact.terms.term import (
    FALSE,
    INEQUALITIES,
    RELATIONS,
    Term,
    apply,
    both,
    negation,
    substitute,
    subterms,
)


def established(scope: Scope, statement: Term) -> Proof | None:
    """A proof of the statement, with no more search than `impossible` makes."""
    match statement:
        case Term("forall"):
            inside, name = scope.inside(statement.value)
            proof = established(inside, *args_at(statement, name))
            return proof and derived.generalized(name, proof)
        case Term("or", (Term("not", (premise,)), conclusion)):
            proof = established(scope.assuming(premise), conclusion)
            return proof and derived.implication(premise, conclusion, proof)
        case Term("and", (first, second)):
            one = established(scope, first)
            other = one and established(scope, second)
            return one and other and by.lemma("and_intro", statement.args, one, other)
        case Term("not", (inner,)):
            proof = impossible(scope, inner)
            return proof and derived.denied(inner, proof)
    if statement.op not in RELATIONS:
        return scope.prove(statement)
    return next(filter(None, _relation(scope, statement)), None)


def _relation(scope: Scope, goal: Term) -> Attempts:
    scope.notice(goal)
    for node, up in needs(goal, ("abs",)) if goal.op in INEQUALITIES else ():
        if up and any(atom.op == "inf" for atom in atoms(node)):
            cases = (substitute(goal, {node: x}) for x in (*node.args, -node.args[0]))
            found = [*filter(None, takewhile(bool, (established(scope, x) for x in cases)))]
            yield scope.calculate(goal, found)
            return
    for node, up in needs(goal, ("inf",)) if goal.op in ("<=", ">=") else ():
        if not up and (bound := threshold(goal, node)):
            terms = *node.args, bound
            if each := established(scope, by.lemma_at("le_inf", terms)[0][1]):
                scope.remember(each)
                below = scope.rule("le_inf", *terms)
                yield below and scope.calculate(goal, [*by.conjuncts(below)][1:])
            return
    for node, up in needs(goal, ("inf",)) if goal.op in ("<", ">") else ():
        if not up:  # a strict bound needs the place where the infimum is attained
            least = node.value != "real" and sums.is_finite(scope, node)
            yield _at_the_least(scope, goal, node) if least else None
            return
    yield scope.calculate(goal, signs_of_roots(scope, goal))
    is_late = scope.search.depth > 3 and not scope.seems_false(goal)
    if is_late or any(_needs_bounds(scope, x) for x in atoms(goal)):
        yield scope.prove(goal)


def _at_the_least(scope: Scope, goal: Term, node: Term) -> Proof | None:
    if not (least := scope.rule("inf_finite", *node.args)):
        return None
    [_, attained], (inside, name) = by.conjuncts(least), scope.inside(node.value)
    inside = inside.assuming(args_at(attained.claim, name)[0])
    there = established(inside, substitute(goal, {node: args_at(node, name)[1]}))
    proof = there and inside.calculate(goal, [there])
    return proof and _eliminated(attained, name, proof)


def _needs_bounds(scope: Scope, atom: Term) -> bool:
    """Whether the known relations will not do for the atom, so that the other methods must."""
    if atom.op == "sum":  # unless it is that of a sample mean
        means = (x for x in scope.stated("sample") if x.args[0].bodies[0].op == "/")
        return next(means, None) is None
    return (
        atom.op in COMPOUND
        and atom.op != "inf"
        and not any(atom in atoms(x.claim) for x in scope.relations)
    )


def signs_of_roots(scope: Scope, *statements: Term) -> list[Proof]:
    """That the roots in the statements are not negative, where they are known to be defined."""
    roots = {x: None for statement in statements for x in atoms(statement, True) if x.op == "sqrt"}
    signs = ((root, scope.lookup(apply(">=", *root.args, 0))) for root in roots)
    return [by.lemma("sqrt_nonneg", root.args, sign) for root, sign in signs if sign]


def impossible(scope: Scope, event: Term) -> Proof | None:
    """A contradiction that supposes the event. Its last part is denied as a goal of its own."""
    supposed = by.suppose(event)
    match event:
        case Term("not", (inner,)):
            proof = established(scope, inner)
            return proof and derived.absurd(proof, supposed)
        case Term("and", (first, second)):
            proof = impossible(scope.assuming(first), second)
            for part, row in (first, "and_left"), (second, "and_right"):
                rule = proof and derived.implication(part, FALSE, proof)
                proof = rule and derived.detached(rule, by.lemma(row, event.args, supposed))
            return proof
        case Term("or", cases):
            found = [*filter(None, takewhile(bool, (impossible(scope, case) for case in cases)))]
            return derived.cases(supposed, FALSE, found) if len(found) == len(cases) else None
        case Term("exists"):
            inside, name = scope.inside(event.value)
            proof = impossible(inside, *args_at(event, name))
            return proof and _eliminated(supposed, name, proof)
    return next(filter(None, chain(_denials(scope, event), _by_peeling(scope, event))), None)


def _denials(scope: Scope, event: Term) -> Attempts:
    supposed = by.suppose(event)
    if event.op not in RELATIONS:
        denial = scope.prove(negation(event))
        yield denial and derived.absurd(supposed, denial)
        return
    if event.op != "=" and (opposite := established(scope, derived.opposite(event))):
        yield scope.calculate(FALSE, [supposed, opposite])
    inside = scope.assuming(event)
    yield inside.calculate(FALSE)
    yield from congruence(inside, FALSE)
    if event.op == "=" and scope.search.depth > 2:
        yield inside.prove(FALSE)


def relations_in(statement: Term) -> Iterator[Term]:
    """Under its connectives and quantifiers, and with the body of each infimum in its place."""
    if statement.op in ("forall", "exists"):
        yield from relations_in(args_at(statement, derived.local(statement))[0])
    elif statement.op in ("and", "or", "not"):
        yield from chain(*map(relations_in, statement.args))
    elif statement.op in RELATIONS:
        if node := next((atom for atom in atoms(statement) if atom.op == "inf"), None):
            body = args_at(node, derived.local(node))[1]
            yield from relations_in(substitute(statement, {node: body}))
        else:
            yield statement


def _by_peeling(scope: Scope, event: Term) -> Attempts:
    """If something is known of each shell `q^j <= x < q^(j + 1)`, name the one that x is in."""
    if not (grid := next(_grids(scope), None)):
        return
    (base, x), j, scope = grid, fresh("shell", "int"), scope.assuming(event)
    for inner, outer in ("<=", "<"), ("<", "<="):
        shell = both(apply(inner, base**j, x), apply(outer, x, base ** (j + 1)))
        some = bind_guarded("exists", j, apply(">=", j, 0), shell)
        if found := next(filter(None, by_rules(scope, some)), None):
            inside, name = scope.inside("int")
            inside.values[name + 1] = 0  # the shells may be numbered from 1
            [body] = args_at(some, name)
            proof = inside.assuming(body).prove(FALSE)
            yield proof and _eliminated(found, name, proof)


def _grids(scope: Scope) -> Iterator[tuple[Term, Term]]:
    """A base whose powers are compared with a number, and that number."""
    for stated in (x for x in scope.stated("forall") if x.value == "int"):
        j = derived.local(stated)
        for relation in (x for x in relations_in(stated) if x.op in INEQUALITIES):
            for power in subterms(relation, whole=(*COMPOUND, "at", "sqrt", "log", "exp")):
                is_a_grid = power.op == "^" and j in subterms(power.args[1])
                if is_a_grid and (x := threshold(relation, power)) and j not in subterms(x):
                    bound = (name for name in variables(x) if has_role(name, "local"))
                    moves = dict.fromkeys(bound, scope.variable)
                    if all(name.sort == scope.variable.sort for name in moves):
                        yield power.args[0], substitute(x, moves)


def _eliminated(existence: Proof, name: Term, proof: Proof) -> Proof:
    """The same claim, from a proof that supposes the name to be a witness."""
    [body] = args_at(existence.claim, name)
    each = derived.generalized(name, derived.implication(body, proof.claim, proof))
    return by.lemma("exists_elim", (*existence.claim.args, proof.claim), existence, each)
