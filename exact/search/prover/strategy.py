"""The order of the methods, and the proofs that one step needs."""

from collections.abc import Sequence

from exact.kernel.binders import body_at, choices, indices_of
from exact.kernel.certificate import Certificate, Problem, Proof
from exact.kernel.verdicts import hypotheses, obligations
from exact.search.deadline import Deadline
from exact.search.evidence import Known
from exact.search.prover import algebraic, boxes, combinations, logarithms, slopes, splits
from exact.search.prover import inferences as by
from exact.search.prover.atoms import tangents
from exact.search.prover.context import Context, Method, OutOfWork, Search, Stuck
from exact.search.prover.normal import normal
from exact.search.prover.polynomials import TooLarge
from exact.terms.domain import unfold
from exact.terms.term import FALSE, RELATIONS, Term, subterms, unknowns

METHODS: Sequence[tuple[int, Method]] = (
    (0, boxes.closed),
    (0, combinations.sum_of_facts),
    (0, algebraic.factors),
    (1, splits.own_cases),
    (1, algebraic.roots),
    (1, logarithms.take_logarithms),
    (1, logarithms.undo_logarithms),
    (1, algebraic.complete_square),
    (1, algebraic.bounds),
    (2, slopes.monotone),
    (1, combinations.sum_of_products),
    (2, algebraic.whole_numbers),
    (2, boxes.over_box),
    (2, splits.cases_of_facts),
    (2, splits.turn_around),
    (4, slopes.change_variable),
)


class Prover:
    """Keeps what it has learnt about one step from each attempt to the next."""

    def __init__(self, problem: Problem, deadline: Deadline, known: Sequence[Known]) -> None:
        self.problem, self.known = problem, known
        self.search = Search(deadline, METHODS)
        self.claim = unfold(problem.claim)
        self.conditions = obligations(problem.claim)
        self.defined: list[Proof] = []
        self._indices = indices_of(*problem.assumptions, problem.claim)
        self._contexts: dict[tuple[Term, ...], Context] = {}
        self._widened: set[Context] = set()
        self._true: Proof | None = None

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
        usable = tuple(self.problem.assumptions[place] for place in self.problem.usable)
        ctx = self._context(usable, () if usable == self.problem.assumptions else self.conditions)
        proof = self._attempt(ctx, self.claim, depth, work)
        return proof and Certificate(tuple(self.defined), proof)

    def _context(self, assumptions: Sequence[Term], conditions: Sequence[Term] = ()) -> Context:
        key = (*assumptions, *conditions)
        if key not in self._contexts:
            self.search.work_left = float("inf")
            sources = {condition: by.suppose(condition) for condition in conditions}
            for statement in (h for assumption in assumptions for h in hypotheses(assumption)):
                for indices in choices(statement, self._indices):
                    instance, whole = body_at(statement, indices), by.suppose(statement)
                    proof = Proof("specialize", instance, (whole,), indices) if indices else whole
                    sources.setdefault(instance, proof)
            names = unknowns(*sources, self.claim, *self.conditions)
            ctx = Context.of(self.search, list(sources.values()), names)
            for term in subterms(self.claim):
                if term.op in ("exp", "^") and unknowns(term):
                    normal(ctx, term)
            if self.search.refined:  # exp(x/2) came after exp(x), which is now its square
                ctx, self.search.refined = Context(self.search, ctx.sources, ctx.samples), False
            self._contexts[key] = ctx
        return self._contexts[key]

    def _attempt(self, ctx: Context, statement: Term, depth: int, work: float) -> Proof | None:
        self.search.work_left = work
        try:
            if statement.op in RELATIONS and not unknowns(statement):
                if proof := boxes.evaluate_closed(statement, 256):
                    return proof
            if depth > 2 and ctx not in self._widened:
                self._widen(ctx)
            proof = ctx.prove(statement, depth)
            if not proof and statement.op in ("<", "<=", ">", ">=") and depth > 1:
                if boxes.has_margin(ctx, normal(ctx, by.gap(statement)).ratio.above):
                    proof = boxes.bisect(ctx, statement, 4 ** min(depth + 1, 7))
            return proof
        except (OutOfWork, Stuck, TooLarge):
            return None

    def _widen(self, ctx: Context) -> None:
        """Add consequences of the assumptions that simple steps are quicker without."""
        stated = [ctx.known(s) for s in ctx.sources if s.claim.op not in ("or", "!=", "=")]
        proofs = [proof for fact in stated for proof in logarithms.other_forms(ctx, fact)]
        written = subterms(self.claim, *(source.claim for source in ctx.sources))
        proofs += [proof for term in written if unknowns(term) for proof in tangents(ctx, term)]
        for proof in filter(None, proofs):
            ctx.learn(proof)
        self._widened.add(ctx)
