"""The proofs that a point needs, where a statement is still about infinitely many values at it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from math import floor, isfinite

import numpy as np
from flint import fmpq

from exact.kernel.certificate import Certificate, Problem, Proof, RuleError
from exact.kernel.models import Model
from exact.kernel.witness import Witness
from exact.search import inferences as by
from exact.search.counterexamples.approximation import CLEAR, approximate
from exact.search.counterexamples.grids import alternates
from exact.terms.binders import args_at, bind_guarded, function, guarded_at, implies, range_of
from exact.terms.signature import BINDERS, chain
from exact.terms.sorts import fits
from exact.terms.term import (
    FALSE,
    OPPOSITE,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    apply,
    both,
    log,
    negation,
    number,
    substitute,
    subterms,
    variable,
)

Prove = Callable[[Term], Certificate | None]
"""Looks for a certificate of a statement, with no assumptions."""

Wanted = Sequence[tuple[Term, bool]]
"""Statements, each with the truth value that it should have."""

_MOST_LIMITS, _PARTIAL_SUMS = 5, (0, 1, 3, 7, 15, 31)
_ROUNDING = 1e-6
_FAR = fmpq(10**9)
"""A bound that could as well be this large is not needed."""


def screened(problem: Problem, point: Witness, wanted: Wanted) -> Wanted:
    """What the kernel leaves open of the statements. Raises `RuleError` if one seems to fail."""
    model, left = Model(problem, point), []
    for statement, truth in wanted:
        left.append((model.value(statement), truth))
        if not _is_plausible(*left[-1]):
            raise RuleError("the point does not seem to fit")
    return left


def completed(problem: Problem, point: Witness, wanted: Wanted, prove: Prove) -> Witness:
    """The point with the proofs that give each statement its truth value, or `RuleError`."""
    left = screened(problem, point, wanted)
    # Once the events are decided, the kernel can compute their probabilities.
    indicators = (t for t in subterms(*(x for x, _ in left)) if t.op == "indicator")
    events = [t.args[0] for t in indicators if t.scopes and not t.loose]
    if events:
        guessed = [(event, approximate(event) > 0) for event in events]
        point = _with_proofs(point, guessed, prove)
        left = screened(problem, point, wanted)
    # The last statement is the claim, and the likeliest to fail.
    return _with_proofs(point, left[::-1], prove)


def _with_proofs(point: Witness, wanted: Wanted, prove: Prove) -> Witness:
    prover = _Prover(prove, point.instances)
    for statement, truth in wanted:
        if not prover.shows(statement, truth):
            raise RuleError(f"cannot tell whether {statement}")
    return replace(point, proofs=(*point.proofs, *prover.proofs.values()))


def _is_plausible(statement: Term, truth: bool) -> bool:
    """A statement that only just holds may be true, but it takes a clear failure to be false."""
    if statement in (TRUE, FALSE):
        return (statement is TRUE) == truth
    if statement.op == "not":
        return _is_plausible(statement.args[0], not truth)
    if statement.op in ("and", "or"):
        join = all if (statement.op == "and") == truth else any
        return join(_is_plausible(part, truth) for part in statement.args)
    slack = approximate(statement)
    if truth and [t.op for t in subterms(statement) if t.op in BINDERS] == ["fun", "forall"]:
        # One value at which it fails is enough. With two variables, cancellation may fake one.
        return not slack < -_ROUNDING
    if not truth and statement.op in ("<", ">", "!="):
        return not slack > CLEAR
    return not (slack < -CLEAR if truth else slack > -CLEAR)


class _Prover:
    """Collects proofs of the closed statements, between the connectives, that decide the whole."""

    def __init__(self, prove: Prove, instances: Sequence[Term]) -> None:
        self._prove, self._instances = prove, instances
        self.proofs: dict[Term, Proof] = {}

    def shows(self, statement: Term, truth: bool) -> bool:
        if statement.op == "not":
            return self.shows(statement.args[0], not truth)
        if statement.op in ("and", "or"):
            join = all if (statement.op == "and") == truth else any
            # The conclusion of an implication is tried before the denial of its premise.
            operands = reversed(statement.args)
            return join(_is_plausible(x, truth) and self.shows(x, truth) for x in operands)
        goal = statement if truth else negation(statement)
        if statement.op in RELATIONS and (bounds := _bounds_on_limits(statement, truth)):
            proof = self._from_bounds(bounds, goal)
        elif truth and statement.op == "exists" and alternates(statement):
            # The constant of a rate is 0 if its left side has come to 0.
            proof = self._proof(goal) or self._at(statement, ZERO)
        else:
            proofs = (self._by_way_of(lemma, goal) for lemma in self._lemmas(statement, truth))
            proof = next(filter(None, proofs), None) or self._proof(goal)
        self.proofs |= {goal: proof} if proof else {}
        return bool(proof)

    def _lemmas(self, statement: Term, truth: bool) -> Iterator[Term]:
        """Statements that are easier to prove, and from each of which the goal follows."""
        if statement.op == "forall" and truth:
            yield from _in_logarithms(statement)
        elif statement.op == ("exists" if truth else "forall"):
            values = (x for x in self._instances if fits(x.sort, statement.value))
            for [body] in (args_at(statement, value) for value in values):
                if approximate(lemma := body if truth else negation(body)) > -CLEAR:
                    yield lemma

    def _proof(self, statement: Term) -> Proof | None:
        certificate = self._prove(statement)
        return _unconditional(certificate) if certificate else None

    def _by_way_of(self, lemma: Term, goal: Term) -> Proof | None:
        premise = self._proof(lemma)
        rule = premise and self._proof(implies(lemma, goal))
        return _modus_ponens(rule, premise) if rule and premise else None

    def _at(self, existence: Term, value: Term) -> Proof | None:
        proof = self._proof(*args_at(existence, value))
        return by.lemma("exists_intro", (*existence.args, value), proof) if proof else None

    def _from_bounds(self, bounds: Sequence[Term], goal: Term) -> Proof | None:
        """The last step is arithmetic, in which a variable stands for each infimum or series."""
        names = {limit: variable(f"limit {i}") for i, limit in enumerate(_limits(goal))}
        rule = reduce(lambda rest, bound: implies(bound, rest), reversed(bounds), goal)
        if not (general := self._proof(substitute(rule, names))):
            return None
        values = tuple(x for limit, name in names.items() for x in (name, limit))
        proof = Proof("instantiate", rule, (general,), values)
        for bound in bounds:
            if not (premise := self._by_a_partial_sum(bound) or self._proof(bound)):
                return None
            proof = _modus_ponens(proof, premise)
        return proof

    def _by_a_partial_sum(self, bound: Term) -> Proof | None:
        """A series whose terms are not negative is at least the sum of its first ones."""
        (series, end), name = bound.args, variable("#place", "int")
        low, _ = range_of(guarded_at(series, name)[0], name)
        if series.op != "sum" or low is None or low.op != "num":
            return None
        for count in _PARTIAL_SUMS:
            first = function([name], both(*chain(low, "<=", name, "<=", number(low.value + count))))
            enough = apply(">=", apply("sum", first, series.args[1]), end)
            if approximate(enough) > CLEAR:
                premises, _ = by.lemma_at("sum_subset", (first, *series.args))
                *proofs, reached = map(self._proof, (*premises, enough))
                if not (reached and all(proofs)):
                    return None
                subset = by.lemma("sum_subset", (first, *series.args), *filter(None, proofs))
                return by.linear(bound, [*by.conjuncts(subset)][1], reached)
        return None


def _modus_ponens(rule: Proof, premise: Proof) -> Proof:
    denial, goal = rule.claim.args
    clash = by.lemma("not_elim", [premise.claim], premise, by.suppose(denial))
    return Proof("cases", goal, (rule, by.weaken(goal, clash), by.suppose(goal)))


def _limits(statement: Term) -> list[Term]:
    """The outermost infima and series."""
    return [t for t in subterms(statement, whole=BINDERS) if t.op in ("inf", "sum")]


def _bounds_on_limits(relation: Term, truth: bool) -> list[Term]:
    """Short fractions that bound infima and series closely enough to decide the relation.

    There are none if a series would need an upper bound, which is better left to the prover.
    """
    limits = _limits(relation)
    values = {node: approximate(node) for node in limits}
    if not 0 < len(limits) <= _MOST_LIMITS or not all(map(isfinite, values.values())):
        return []
    op = relation.op if truth else OPPOSITE[relation.op]
    if op == "!=":
        op = max("<>", key=lambda way: approximate(apply(way, *relation.args)))

    def holds_in(box: Mapping[Term, Sequence[fmpq]]) -> bool:
        corners = product(*([np.asarray(float(end)) for end in box[node]] for node in limits))
        at = (dict(zip(limits, corner, strict=True)) for corner in corners)
        return all(approximate(apply(op, *relation.args), known) > CLEAR for known in at)

    for unit in (fmpq(2) ** -power for power in range(-2, 16)):
        box = {x: [(floor(values[x] / float(unit)) + k) * unit for k in (-1, 2)] for x in limits}
        if holds_in(box):
            break
    else:
        return []
    bounds = []
    for node, (side, far) in product(limits, enumerate((-_FAR, _FAR))):
        end, box[node][side] = box[node][side], far
        if not holds_in(box):
            box[node][side] = end
            bounds.append(apply((">=", "<=")[side], node, end))
    return [] if any((x.args[0].op, x.op) == ("sum", "<=") for x in bounds) else bounds


def _in_logarithms(statement: Term) -> Iterator[Term]:
    """A bound on a moment generating function is proved as one on the cumulants."""
    name = variable("#bound", statement.value)
    match guarded_at(statement, name):
        case guard, Term("<=", (Term("+") as moment, Term("exp", (exponent,)))):
            yield bind_guarded("forall", name, guard, apply("<=", log(moment), exponent))


def _unconditional(certificate: Certificate) -> Proof:
    """The proof of a claim, with the conditions that it supposes discharged by their proofs."""
    proof = certificate.true
    for condition in reversed(certificate.defined):
        proof = Proof("instantiate", proof.claim, (proof, condition))
    return proof
