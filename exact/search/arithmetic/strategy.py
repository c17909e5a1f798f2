"""The arithmetic prover: its methods, in the order in which they are tried."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from math import inf

import numpy as np

from exact.base.errors import LimitError
from exact.kernel.certificate import Proof
from exact.kernel.rules import disjuncts
from exact.search import inferences as by
from exact.search.arithmetic import (
    algebraic,
    bisection,
    combinations,
    logarithms,
    projection,
    slopes,
    splits,
    substitutions,
)
from exact.search.arithmetic.atoms import rounding_ratio, tangents
from exact.search.arithmetic.context import ArithmeticSearch, Context, Method
from exact.search.arithmetic.generalization import generalized, without_divergences
from exact.search.arithmetic.goals import OutOfWork, Stuck
from exact.search.arithmetic.instantiation import cite
from exact.search.arithmetic.learning import as_bound, learn, read
from exact.search.arithmetic.normal import normal
from exact.search.arithmetic.polynomials import TooLarge
from exact.search.arithmetic.summands import term_by_term
from exact.search.deadline import Deadline
from exact.search.evidence import Known
from exact.terms.term import FALSE, INEQUALITIES, RELATIONS, Term, subterms, unknowns

METHODS = (
    Method(bisection.closed, 0, costly=False, share=1),
    Method(combinations.sum_of_facts, 0, costly=False, share=1),
    Method(algebraic.factors, 0, costly=False, share=1),
    Method(combinations.sum_of_fractions, 1),
    Method(splits.own_cases, 1, share=1),
    Method(projection.eliminate_unknowns, 2, share=1),
    Method(substitutions.squares, 2, share=1),
    Method(algebraic.roots, 1, costly=False),
    Method(logarithms.take_logarithms, 1, costly=False),
    Method(logarithms.undo_logarithms, 1, costly=False),
    Method(algebraic.complete_square, 1, costly=False),
    Method(algebraic.shifted, 1, costly=False),
    Method(algebraic.bounds, 1),
    Method(logarithms.tangent_lines, 2),
    Method(slopes.monotone, 2),
    Method(bisection.over_box, 2),
    Method(slopes.cut_range, 2),
    Method(combinations.sum_of_products, 1),
    Method(algebraic.whole_numbers, 2),
    Method(combinations.whole_differences, 1),
    Method(splits.cases_of_facts, 2),
    Method(splits.contraposition, 2),
    Method(splits.order_of_variables, 2),
    Method(splits.least_integer, 3),
    Method(substitutions.reciprocal, 3),
)

_WIDE_DEPTH = 3
"""From this depth on, the context gains the consequences that simple steps are quicker without."""

_PREPARATION = 1000
"""The work allowed for adding them, or for applying cited theorems."""


def new_search(deadline: Deadline, logged: Sequence[Term] = ()) -> ArithmeticSearch:
    return ArithmeticSearch(deadline, METHODS, normal, read, logged=logged)


class ArithmeticProver:
    """Proves relations and their disjunctions from such facts. It reads no quantifiers.

    `claim` is the statement that the earlier theorems in `known` are matched against.
    """

    def __init__(
        self, facts: Sequence[Proof], claim: Term, deadline: Deadline, known: Sequence[Known] = ()
    ) -> None:
        self.facts, self.claim, self.known = facts, claim, known
        written = subterms(*(fact.claim for fact in facts))
        self.search = new_search(deadline, unknowns(*filter(_is_logarithmic, written)))
        self._prepared: set[tuple[Context, str]] = set()
        self._with_lemmas: Context | None = None

    def prove(self, statement: Term, depth: int, work: float) -> Proof | None:
        return self._attempt(lambda: self._context, statement, depth, work)

    def contradiction(self, depth: int, work: float) -> Proof | None:
        return self._attempt(self._without_points, FALSE, depth, work)

    def _without_points(self) -> Context:
        """No point was certified, so any that floats show may be rounding errors."""
        ctx = self._context
        return ctx.given(samples=ctx.samples.where(np.zeros(ctx.samples.count, dtype=bool)))

    @cached_property
    def _context(self) -> Context:
        names = unknowns(*(fact.claim for fact in self.facts), self.claim)
        ctx = Context.of(self.search, self.facts, names)
        if unknowns(self.claim) and any(t.op in ("exp", "^") for t in subterms(self.claim)):
            for case in disjuncts(self.claim):
                normal(ctx, case.args[0] - case.args[1] if case.op == "!=" else by.gap(case))
        if self.search.refined:  # exp(x/2) came after exp(x), which is now its square
            ctx, self.search.refined = Context(self.search, ctx.sources, ctx.samples), False
        return ctx

    def _attempt(
        self, context: Callable[[], Context], statement: Term, depth: int, work: float
    ) -> Proof | None:
        with suppress(LimitError):
            closed = statement.op in RELATIONS and not unknowns(statement)
            if closed and (proof := bisection.evaluate_closed(statement, 256)):
                return proof
        if statement is self.claim and depth > 1 and (proof := self._in_general(depth, work)):
            return proof
        direct = self._by_balls, self._by_citations, self._by_monotonicity, self._term_by_term
        for attempt in (*direct, self._by_named_lemmas, self._by_methods):
            with suppress(OutOfWork, Stuck, TooLarge, LimitError, RecursionError):
                self.search.work_left = inf
                ctx, self.search.work_left = context(), work
                if proof := attempt(ctx, statement, depth):
                    return proof
        return None

    def _in_general(self, depth: int, work: float) -> Proof | None:
        def prove(facts: Sequence[Proof], claim: Term) -> Proof | None:
            prover = ArithmeticProver(facts, claim, self.search.deadline, self.known)
            proof = prover.prove(claim, depth, min(work, _PREPARATION))
            self.search.spent += prover.search.spent
            return proof

        attempts = chain(
            without_divergences(self.claim, self.facts, self.known, prove),
            generalized(self.claim, self.facts, prove),
        )
        return next(filter(None, attempts), None)

    def _by_balls(self, ctx: Context, statement: Term, depth: int) -> Proof | None:
        """The statement as it is written often encloses better than its normal form."""
        if statement.op not in INEQUALITIES or depth < 2:
            return None
        if not bisection.has_margin(ctx, ctx.ratio(by.gap(statement)).above):
            return None
        return bisection.bisect(ctx, statement, 4 ** min(depth + 1, 7))

    def _by_citations(self, ctx: Context, statement: Term, depth: int) -> Proof | None:
        cited = [theorem for theorem in self.known if theorem.cited]
        if cited and statement is self.claim and self._first(ctx, "cited"):
            self.search.work_left = _PREPARATION
            for instance in cite(ctx, statement, cited):
                learn(ctx, instance)
                if proof := ctx.prove(statement, 1):
                    return proof
        return None

    def _by_named_lemmas(self, ctx: Context, statement: Term, depth: int) -> Proof | None:
        """Library theorems get a context of their own: most that match only distract."""
        if statement is not self.claim or depth < _WIDE_DEPTH:
            return None
        if self._first(ctx, "named"):
            named = [theorem for theorem in self.known if not theorem.cited]
            if instances := list(cite(ctx, statement, named)):
                self._with_lemmas = Context(self.search, instances, ctx.samples, ctx)
        self.search.work_left /= 3
        return self._with_lemmas.prove(statement, depth - 1) if self._with_lemmas else None

    def _by_monotonicity(self, ctx: Context, statement: Term, depth: int) -> Proof | None:
        if depth < 2 or not (ends := slopes.arguments(statement)):
            return None
        self._widen_once(ctx)
        return slopes.by_derivative(ctx, statement, *ends, depth)

    def _term_by_term(self, ctx: Context, statement: Term, depth: int) -> Proof | None:
        if depth < _WIDE_DEPTH:
            return None
        self._widen_once(ctx)
        return term_by_term(ctx, statement, depth)

    def _by_methods(self, ctx: Context, statement: Term, depth: int) -> Proof | None:
        if depth >= _WIDE_DEPTH:
            self._widen_once(ctx)
        return ctx.prove(statement, depth)

    def _widen_once(self, ctx: Context) -> None:
        if self._first(ctx, "widened"):
            work, self.search.work_left = self.search.work_left, _PREPARATION
            _widen(ctx, self.claim)
            self.search.work_left = work

    def _first(self, ctx: Context, stage: str) -> bool:
        first = (ctx, stage) not in self._prepared
        self._prepared.add((ctx, stage))
        return first


def _is_logarithmic(term: Term) -> bool:
    return term.op in ("log", "log2") or (term.op == "^" and term.args[1].op != "num")


def _widen(ctx: Context, claim: Term) -> None:
    stated = [as_bound(ctx, s) for s in ctx.sources if s.claim.op not in ("or", "!=")]
    equal = [p for fact in stated if fact.op == "=" for p in (fact.poly, -fact.poly)]
    stated = [f for f in stated if f.op != "="] + [ctx.facts[p] for p in equal if p in ctx.facts]
    proofs = [proof for fact in stated for proof in logarithms.other_forms(ctx, fact)]
    written = subterms(claim, *(source.claim for source in ctx.sources))
    proofs += [proof for term in written if unknowns(term) for proof in tangents(ctx, term)]
    proofs += [rounding_ratio(ctx, term) for term in subterms(claim) if unknowns(term)]
    before = set(ctx.facts)
    for proof in filter(None, proofs):
        learn(ctx, proof)
    ctx.redundant = ctx.facts.keys() - before
