"""The order of the methods, and the proofs that one step needs."""

from collections.abc import Sequence
from contextlib import suppress

from exact.errors import LimitError
from exact.kernel.binders import body_at, choices, indices_of
from exact.kernel.certificate import Certificate, Problem, Proof
from exact.kernel.verdicts import hypotheses, obligations
from exact.search.deadline import Deadline
from exact.search.evidence import Known
from exact.search.prover import (
    algebraic,
    boxes,
    combinations,
    logarithms,
    projection,
    slopes,
    splits,
)
from exact.search.prover import inferences as by
from exact.search.prover.atoms import tangents
from exact.search.prover.citing import cite
from exact.search.prover.context import Context, Method, OutOfWork, Search, Stuck
from exact.search.prover.normal import normal
from exact.search.prover.polynomials import TooLarge
from exact.terms.domain import unfold
from exact.terms.term import FALSE, RELATIONS, Term, subterms, unknowns

METHODS = (
    Method(boxes.closed, 0, costly=False),
    Method(combinations.sum_of_facts, 0, costly=False),
    Method(algebraic.factors, 0, costly=False),
    Method(splits.own_cases, 1),
    Method(algebraic.roots, 1, costly=False),
    Method(logarithms.take_logarithms, 1, costly=False),
    Method(logarithms.undo_logarithms, 1, costly=False),
    Method(algebraic.complete_square, 1, costly=False),
    Method(algebraic.shifted, 1, costly=False),
    Method(algebraic.bounds, 1),
    Method(logarithms.tangent_lines, 2),
    Method(slopes.monotone, 2),
    Method(boxes.over_box, 2),
    Method(slopes.cut_range, 2),
    Method(combinations.sum_of_products, 1),
    Method(algebraic.whole_numbers, 2),
    Method(splits.cases_of_facts, 2),
    Method(projection.without_bystanders, 2),
    Method(splits.turn_around, 2),
    Method(splits.order_of_variables, 2),
    Method(splits.least_integer, 3),
    Method(slopes.change_variable, 3),
)


_PREPARATION = 1000


class Prover:
    """Keeps what it has learnt about one step from each attempt to the next."""

    def __init__(self, problem: Problem, deadline: Deadline, known: Sequence[Known]) -> None:
        self.problem, self.known = problem, known
        self.search = Search(deadline, METHODS)
        written = subterms(*map(unfold, problem.assumptions))
        logs = (
            t for t in written if t.op in ("log", "log2") or (t.op == "^" and t.args[1].op != "num")
        )
        self.search.logged = unknowns(*logs)
        self.claim = unfold(problem.claim)
        self.conditions = obligations(problem.claim)
        self.defined: list[Proof] = []
        self._indices = indices_of(*problem.assumptions, problem.claim)
        self._contexts: dict[tuple[Term, ...], Context] = {}
        self._stages: set[tuple[Context, str]] = set()

    def contradiction(self, depth: int, work: float) -> Proof | None:
        return self._attempt(self._context(self.problem.assumptions), FALSE, depth, work)

    def is_defined(self, depth: int, work: float) -> bool:
        for condition in self.conditions[len(self.defined) :]:
            ctx = self._context(self.problem.assumptions)
            if not (proof := self._attempt(ctx, condition, depth, work)):
                return False
            self.defined.append(proof)
        return True

    def certificate(self, depth: int, work: float) -> Certificate | None:
        if not self.is_defined(depth, work):
            return None
        proof = self._attempt(self._usable(), self.claim, depth, work)
        return Certificate(tuple(self.defined), proof) if proof else None

    def _usable(self, *indices: Term) -> Context:
        usable = tuple(self.problem.assumptions[place] for place in self.problem.usable)
        return self._context(
            usable, () if usable == self.problem.assumptions else self.conditions, indices
        )

    def _context(
        self,
        assumptions: Sequence[Term],
        conditions: Sequence[Term] = (),
        extra: Sequence[Term] = (),
    ) -> Context:
        key = (*assumptions, *conditions, *extra)
        if key not in self._contexts:
            self.search.work_left = float("inf")
            sources = {condition: by.suppose(condition) for condition in conditions}
            for statement in (h for assumption in assumptions for h in hypotheses(assumption)):
                for indices in choices(statement, [*self._indices, *extra]):
                    instance, whole = body_at(statement, indices), by.suppose(statement)
                    proof = Proof("specialize", instance, (whole,), indices) if indices else whole
                    sources.setdefault(instance, proof)
            names = unknowns(*sources, self.claim, *self.conditions)
            ctx = Context.of(self.search, list(sources.values()), names)
            if any(t.op == "exp" or t.op == "^" for t in subterms(self.claim)) and unknowns(
                self.claim
            ):
                normal(ctx, by.gap(self.claim))
            if self.search.refined:  # exp(x/2) came after exp(x), which is now its square
                ctx, self.search.refined = Context(self.search, ctx.sources, ctx.samples), False
            self._contexts[key] = ctx
        return self._contexts[key]

    def _attempt(self, ctx: Context, statement: Term, depth: int, work: float) -> Proof | None:
        for attempt in (self._by_balls, self._by_methods):
            self.search.work_left = work
            with suppress(OutOfWork, Stuck, TooLarge, LimitError, RecursionError):
                if proof := attempt(ctx, statement, depth):
                    return proof
        return None

    def _by_balls(self, ctx: Context, statement: Term, depth: int) -> Proof | None:
        """The statement as it is written often encloses better than its normal form."""
        if statement.op in RELATIONS and not unknowns(statement):
            return boxes.evaluate_closed(statement, 256)
        if statement.op not in ("<", "<=", ">", ">=") or depth < 2:
            return None
        if not boxes.has_margin(ctx, normal(ctx, by.gap(statement)).ratio.above):
            return None
        return boxes.bisect(ctx, statement, 4 ** min(depth + 1, 7))

    def _by_methods(self, ctx: Context, statement: Term, depth: int) -> Proof | None:
        for stage, due in (("cited", statement is self.claim), ("widened", depth > 2)):
            if due and (ctx, stage) not in self._stages:
                self._stages.add((ctx, stage))
                work, self.search.work_left = self.search.work_left, _PREPARATION
                if stage == "widened":
                    self._widen(ctx)
                known = [theorem for theorem in self.known if theorem.cited == (stage == "cited")]
                for proof in (
                    cite(ctx, self.claim, known, self._usable)
                    if known and ctx is self._usable()
                    else ()
                ):
                    ctx.learn(proof)
                self.search.work_left = work
        return ctx.prove(statement, depth)

    def _widen(self, ctx: Context) -> None:
        """Add consequences of the assumptions that simple steps are quicker without."""
        stated = [ctx.known(s) for s in ctx.sources if s.claim.op not in ("or", "!=", "=")]
        proofs = [proof for fact in stated for proof in logarithms.other_forms(ctx, fact)]
        written = subterms(self.claim, *(source.claim for source in ctx.sources))
        proofs += [proof for term in written if unknowns(term) for proof in tangents(ctx, term)]
        for proof in filter(None, proofs):
            ctx.learn(proof)
