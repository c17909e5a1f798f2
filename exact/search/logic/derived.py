"""Derived rules for connectives and binders. None of them searches or checks anything."""

from collections.abc import Sequence
from functools import cache, lru_cache

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.terms.binders import args_at, forall, guarded_at, implies
from exact.terms.term import (
    FALSE,
    INEQUALITIES,
    OPPOSITE,
    RELATIONS,
    Term,
    apply,
    binder,
    both,
    either,
    negation,
    number,
    variable,
)

_X, _Y = variable("x"), variable("y")


def recast(op: str, node: Term) -> Term:
    """Another binder around the same arguments."""
    return apply(op, *node.args)


def local(node: Term) -> Term:
    """A name for the variable of a binder, to be bound again before any search sees it."""
    return fresh("local", node.value, node.scopes)


@lru_cache(maxsize=2**12)
def core(statement: Term) -> Term:
    """What a statement says under its leading quantifiers and their guards."""
    while statement.op in ("forall", "exists"):
        statement = guarded_at(statement, local(statement))[1]
    return statement


def cases(options: Proof, claim: Term, branches: Sequence[Proof]) -> Proof:
    """Each branch shows the claim, one of its cases, or a contradiction."""
    return Proof("cases", claim, (options, *(by.weaken(claim, branch) for branch in branches)))


def cut(lemma: Proof, proof: Proof) -> Proof:
    """The proof, no longer supposing what the lemma shows. That must be no disjunction."""
    return Proof("cases", proof.claim, (lemma, proof))


def either_way(statement: Term, claim: Term, if_so: Proof, if_not: Proof) -> Proof:
    return cases(by.lemma("excluded_middle", (statement,)), claim, (if_so, if_not))


def absurd(proof: Proof, denial: Proof) -> Proof:
    return by.lemma("not_elim", (proof.claim,), proof, denial)


def denied(statement: Term, contradiction: Proof) -> Proof:
    """`not statement`, from a contradiction that supposes the statement."""
    denial = negation(statement)
    return either_way(statement, denial, contradiction, by.suppose(denial))


def affirmed(statement: Term, proof: Proof) -> Proof:
    """The statement, from a proof of it or of a contradiction that may suppose its negation."""
    return either_way(statement, statement, by.suppose(statement), proof)


def implication(premise: Term, conclusion: Term, proof: Proof) -> Proof:
    """`proof` may suppose the premise."""
    claim, shown = implies(premise, conclusion), by.weaken(conclusion, proof)
    return either_way(premise, claim, shown, by.suppose(negation(premise)))


def detached(rule: Proof, premise: Proof) -> Proof:
    """From `A implies B` and from A, conclude B."""
    denial, conclusion = rule.claim.args
    return cases(rule, conclusion, (absurd(premise, by.suppose(denial)), by.suppose(conclusion)))


def as_cases(rule: Proof) -> Proof:
    """From `A implies B` for a relation A, that the opposite relation holds or else B."""
    denial, conclusion = rule.claim.args
    [flipped] = pushed(by.suppose(denial))
    return cases(rule, either(flipped.claim, conclusion), (flipped, by.suppose(conclusion)))


def generalized(name: Term, proof: Proof) -> Proof:
    return Proof("generalize", forall(name, proof.claim), (proof,), (name,))


def specialized(proof: Proof, value: Term) -> Proof:
    return Proof("specialize", args_at(proof.claim, value)[0], (proof,), (value,))


def witnessed(claim: Term, value: Term, proof: Proof) -> Proof:
    return by.lemma("exists_intro", (*claim.args, value), proof)


def opposite(statement: Term) -> Term:
    """The negation, moved inward as far as it goes. Guards stay guards."""
    match statement:
        case Term("not", (inner,)):
            return inner
        case Term("and" | "or" as op, args):
            return (either if op == "and" else both)(*map(opposite, args))
        case Term("exists", (Term("fun", (Term("and", (guard, body)),)),)):
            return binder("forall", statement.value, implies(guard, opposite(body)))
        case Term("exists" | "forall" as op) if statement.value != "outcome":
            dual = "forall" if op == "exists" else "exists"
            return binder(dual, statement.value, opposite(*statement.bodies))
        case Term(op, args) if op in RELATIONS:
            return apply(OPPOSITE[op], *args)
    return negation(statement)


def halves(conjunction: Proof) -> list[Proof]:
    return [
        by.lemma(name, conjunction.claim.args, conjunction) for name in ("and_left", "and_right")
    ]


def clash(one: Proof, other: Proof) -> Proof | None:
    """A contradiction from a statement and its `opposite`, in either order."""
    if one.claim.op in ("forall", "or", "not"):
        one, other = other, one
    if other.claim is negation(one.claim):
        return absurd(one, other)
    match one.claim:
        case Term("exists") as claim if other.claim.op == "forall":
            [body] = args_at(claim, name := fresh("clash", claim.value, claim.scopes))
            proof = clash(by.suppose(body), specialized(other, name))
            each = proof and generalized(name, implication(body, FALSE, proof))
            return each and by.lemma("exists_elim", (*claim.args, FALSE), one, each)
        case Term("and", (_, _)) if len(other.claim.args) == 2:
            branches = [*map(clash, halves(one), map(by.suppose, other.claim.args))]
            return cases(other, FALSE, [*filter(None, branches)]) if all(branches) else None
        case Term(op) if op in INEQUALITIES:
            return by.linear(FALSE, one, other)
    return None


def pushed(denial: Proof) -> list[Proof]:
    """What a negation says once it has moved past one connective, quantifier or relation."""
    [statement] = denial.claim.args

    def against(proof: Proof) -> Proof:
        return absurd(by.weaken(statement, proof), denial)

    match statement:
        case Term("not", (inner,)):
            return [affirmed(inner, against(by.suppose(statement)))]
        case Term("or", args):
            return [denied(case, against(by.suppose(case))) for case in args]
        case Term("and", ()):
            return [against(by.lemma("true_intro", ()))]
        case Term("and", (first, second)):
            whole = by.lemma("and_intro", statement.args, *map(by.suppose, statement.args))
            return [implication(first, negation(second), denied(second, against(whole)))]
        case Term("exists"):
            [body] = args_at(statement, name := local(statement))
            found = witnessed(statement, name, by.suppose(body))
            return [generalized(name, denied(body, against(found)))]
        case Term("forall") if statement.value != "outcome":
            [body] = args_at(statement, name := local(statement))
            claim = binder("exists", statement.value, negation(*statement.bodies))
            found = witnessed(claim, name, by.suppose(negation(body)))
            holds = affirmed(body, absurd(found, by.suppose(negation(claim))))
            return [affirmed(claim, against(generalized(name, holds)))]
        case Term(op, (x, y)) if op in RELATIONS:
            premises = _opposite_relation(op), denial
            return [Proof("instantiate", opposite(statement), premises, (_X, x, _Y, y))]
    return []


@cache
def _opposite_relation(op: str) -> Proof:
    relation, options = apply(op, _X, _Y), by.lemma("lt_trichotomy", (_X, _Y))
    branches = [
        absurd(weakened(by.suppose(option), relation), by.suppose(negation(relation)))
        if sign in RELATIONS[op]
        else weakened(by.suppose(option), opposite(relation))
        for sign, option in zip((-1, 0, 1), options.claim.args, strict=True)
    ]
    return cases(options, opposite(relation), branches)


def weakened(proof: Proof, relation: Term) -> Proof:
    """From x < y, x = y or x > y, a weaker relation between x and y."""
    if relation.op == "!=":
        return by.lemma("ne_of_lt" if proof.claim.op == "<" else "ne_of_gt", relation.args, proof)
    # The kernel reads an equation from left to right, as it does `>=`.
    backward = (proof.claim.op, relation.op) == ("=", "<=")
    return by.linear(relation, (number(-1), proof) if backward else proof)
