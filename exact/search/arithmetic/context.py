"""What is known at one place in a proof, and the loop that tries each method on a goal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import NamedTuple

from flint import fmpq

from exact.base.errors import ExactError
from exact.kernel.algebra import MAX_POWER
from exact.kernel.certificate import Proof
from exact.kernel.rules import disjuncts
from exact.numbers.settle import settle
from exact.search import inferences as by
from exact.search.arithmetic.goals import Bound, Equivalent, NormalForm, OutOfWork, SignGoal, Stuck
from exact.search.arithmetic.polynomials import (
    UNIT,
    Atom,
    Poly,
    Powers,
    Ratio,
    TooLarge,
    is_final,
)
from exact.search.arithmetic.samples import Samples
from exact.search.counterexamples.sampling import sample
from exact.search.deadline import Deadline
from exact.search.fresh import fresh
from exact.search.retrieval import Rule
from exact.terms.sorts import fits
from exact.terms.term import (
    FALSE,
    INEQUALITIES,
    ZERO,
    Term,
    number,
    subterms,
    unknowns,
)

SIDE_DEPTH = 2
"""How deep a side condition is pursued."""

_FEW_POINTS = 40


class Method(NamedTuple):
    attempts: Callable[[Context, SignGoal], Iterator[Proof | None]]
    """Yields the outcome of each attempt."""
    least_depth: int
    costly: bool = True
    share: float = 0.7
    """How much of the remaining work it may use."""


@dataclass
class ArithmeticSearch:
    """What all the contexts of one step share."""

    deadline: Deadline
    methods: Sequence[Method]
    normal: Callable[[Context, Term], NormalForm]
    """Simplifies a term. It needs signs, so it and the methods call each other."""
    read: Callable[[Context, Sequence[Proof]], None]
    """Turns proved statements into the facts of a new context."""
    atoms: dict[Term, Atom] = field(default_factory=dict)
    exponent_steps: dict[Term, fmpq] = field(default_factory=dict)
    refined: bool = False
    logged: Sequence[Term] = ()
    """The unknowns whose logarithms the assumptions speak of."""
    asides: int = 0
    """How many side conditions are being pursued, one inside another."""
    work_left: float = float("inf")
    spent: float = 0

    def spend(self, work: float) -> None:
        """Count work, in units of about one goal."""
        self.deadline.left()
        self.work_left -= work
        self.spent += work
        if self.work_left < 0:
            raise OutOfWork

    def exponent_step(self, unit: Term, c: fmpq) -> fmpq:
        """A step g that divides c, so that exp(c*unit) is a small power of the atom exp(g*unit)."""
        old = self.exponent_steps.setdefault(unit, c)
        step = old.gcd(c)
        if max(old, c) > 8 * step:
            return c
        self.refined |= step != old
        self.exponent_steps[unit] = step
        return step


class Context:
    """Proved statements, as polynomial facts, with points that meet them."""

    def __init__(
        self,
        search: ArithmeticSearch,
        sources: Sequence[Proof],
        samples: Samples,
        parent: Context | None = None,
    ) -> None:
        """`sources` are the statements that this context adds to those of its parent."""
        self.search, self.samples = search, samples
        self.sources: list[Proof] = [*parent.sources, *sources] if parent else list(sources)
        self.level: int = parent.level + 1 if parent else 0
        self.purposes: tuple[str, ...] = parent.purposes if parent else ()

        self.facts: dict[Poly, Bound] = {}
        self.redundant: set[Poly] = set()
        """Facts that only restate others."""
        self.alternatives: list[Proof] = []
        """Disjunctions that are still to be split."""
        self.unfinished: list[Proof] = []
        """Statements that a case split may let the next context simplify further."""
        self.solved: dict[Term, Proof] = dict(parent.solved) if parent else {}
        """For each eliminated variable, the equation that gives it."""
        self.described: set[object] = set()
        self.describing = 0

        self.denominators: dict[Poly, Powers] = dict(parent.denominators) if parent else {}
        """The denominator that was cleared from each goal or fact."""
        self.forms: dict[Term, NormalForm] = {}
        self.roots: dict[Atom, tuple[int, Poly, Proof]] = dict(parent.roots) if parent else {}
        self.proved: dict[tuple[Poly, bool], Proof] = {}
        self.failed: dict[tuple[Poly, bool, bool], int] = {}
        """The depth to which a goal was tried in vain, with or without the costly methods."""
        self._open: set[tuple[Poly, bool]] = set()
        self._children: dict[tuple[object, ...], Context] = {}
        self._divisors: dict[Powers, Proof] = {}
        if parent:
            self.facts = {p: known for p, known in parent.facts.items() if is_final(p.atoms)}
            self.forms = {t: f for t, f in parent.forms.items() if is_final(f.ratio.atoms())}
            self.alternatives = [a for a in parent.alternatives if not self.has_case_of(a)]
            self.proved, self._divisors = dict(parent.proved), dict(parent._divisors)
        search.read(self, [*sources, *(parent.unfinished if parent else ())])

    @staticmethod
    def of(search: ArithmeticSearch, sources: Sequence[Proof], names: Sequence[Term]) -> Context:
        return Context(search, sources, samples_of(sources, names))

    def has_case_of(self, alternative: Proof) -> bool:
        return any(source.claim in alternative.claim.args for source in self.sources)

    def given(self, *statements: Term, samples: Samples | None = None) -> Context:
        """The context that also supposes these statements."""
        if statements not in self._children:
            sources = [by.suppose(statement) for statement in statements]
            kept = samples or reduce(Samples.meeting, statements, self.samples)
            child = None if kept.count else Context(self.search, sources, kept, self)
            few = not samples and kept.count < min(_FEW_POINTS, self.samples.count)
            if few and not (child and child.goal(-UNIT, False, 0)):
                drawn = samples_of([*self.sources, *sources], list(kept.points))
                if drawn.count > kept.count:
                    kept, child = drawn, None
            self._children[statements] = child or Context(self.search, sources, kept, self)
        return self._children[statements]

    def restarted(self, sources: Sequence[Proof], purpose: str, *key: Term) -> Context:
        """A context with just these statements, made once for each purpose and key."""
        name = (purpose, *key)
        if name not in self._children:
            self._children[name] = Context.of(self.search, sources, list(self.samples.points))
            self._children[name].purposes = (*self.purposes, purpose)
        return self._children[name]

    @contextmanager
    def describing_atoms(self) -> Iterator[None]:
        """While atoms get their facts, costly methods are skipped and no failure is recorded."""
        self.describing += 1
        try:
            yield
        finally:
            self.describing -= 1

    def fresh(self, place: int = 0) -> Term:
        """A real variable that is new in this context."""
        return fresh("t", "real", len(self.samples.points) + place)

    # Proving statements

    def prove(self, statement: Term, depth: int | None = None) -> Proof | None:
        """A proof of just this statement. Without a depth, it is taken for a side condition."""
        if depth is None:
            with self._aside() as allowed:
                return self.prove(statement, allowed)
        if statement is FALSE:
            absurd = self.goal(-UNIT, False, depth)
            return absurd and by.linear(FALSE, absurd)
        if statement.op in ("or", "!="):
            return self.any_case(statement, depth) or self._each_sign(statement, depth)
        if statement.op == "=":
            ratio, equation = self.search.normal(self, statement.args[0] - statement.args[1])
            if not ratio.above:
                return by.linear(statement, equation)
            return self.lemma("le_antisymm", *statement.args, depth=depth)
        strict = by.is_strict(statement)
        ratio, equation = self.search.normal(self, by.gap(statement))
        if ratio.below:
            self.denominators.setdefault(ratio.above.primitive(), ratio.below)
        proof = self.goal(ratio.above, strict, depth)
        if proof and ratio.below:
            positive = self.divisor(ratio.below).premises[0]
            proof = by.lemma(
                "div_pos" if strict else "div_nonneg", ratio.term.args, proof, positive
            )
        return proof and (
            proof if proof.claim is statement else by.linear(statement, proof, equation)
        )

    def any_case(self, statement: Term, depth: int) -> Proof | None:
        if statement.op == "!=":
            args = statement.args
            return self.lemma("ne_of_gt", *args, depth=depth) or self.lemma(
                "ne_of_lt", *args, depth=depth
            )
        for case in statement.args:
            if proof := self.any_case(case, depth) if case.op == "!=" else self.prove(case, depth):
                return by.weaken(statement, proof)
        return None

    def _each_sign(self, statement: Term, depth: int) -> Proof | None:
        if depth == 0:
            return None
        first = disjuncts(statement)[0]
        trichotomy = by.lemma("lt_trichotomy", first.args)
        return self.cases(trichotomy, statement, depth, lambda c: c.any_case(statement, depth))

    def need(self, statement: Term) -> Proof:
        if proof := self.prove(statement):
            return proof
        raise Stuck

    def ratio(self, term: Term) -> Ratio:
        return self.search.normal(self, term).ratio

    def plausible(self, statement: Term) -> bool:
        if statement.op not in INEQUALITIES:
            return True
        return self.samples.allow(self.ratio(by.gap(statement)).above)

    def lemma(self, name: str, *terms: Term, depth: int | None = None) -> Proof | None:
        """An entry of the table, if its premises can be proved."""
        premises, proofs = by.lemma_at(name, terms)[0], []
        if len(premises) > 1 and not all(map(self.plausible, premises)):
            return None
        for premise in premises:
            if not (proof := self.prove(premise, depth)):
                return None
            proofs.append(proof)
        return by.lemma(name, terms, *proofs)

    def apply(self, rule: Rule, application: Term) -> Proof | None:
        """One of `rows_on` at the arguments of a function, if its premises can be proved."""
        pairs = zip(application.args, rule.parameters, strict=True)
        if not all(fits(argument.sort, name.sort) for argument, name in pairs):
            return None
        return self.lemma(str(rule.source), *application.args)

    def fact(self, name: str, *terms: Term) -> Proof:
        if proof := self.lemma(name, *terms):
            return proof
        raise Stuck

    def cases(
        self, options: Proof, claim: Term, depth: int, then: Callable[[Context], Proof | None]
    ) -> Proof | None:
        """Prove the claim in each case of a proved disjunction."""
        branches = []
        for option in disjuncts(options.claim):
            child = self.given(option)
            branch = None if child.samples.count else child.prove(FALSE, min(depth, SIDE_DEPTH))
            if not (branch := branch or then(child)):
                return None
            branches.append(by.weaken(claim, branch))
        return Proof("cases", claim, (options, *branches))

    def split(self, on: Term, claim: Term, depth: int, zero: bool = False) -> Proof | None:
        """Prove the claim for each sign of a term."""
        options = by.lemma("lt_trichotomy" if zero else "le_total", (on, ZERO))
        if self.has_case_of(options):
            return None
        return self.cases(options, claim, depth, lambda child: child.prove(claim, depth))

    def has_split(self, on: Term) -> bool:
        return any(
            source.claim.args == (on, ZERO)
            for source in self.sources
            if source.claim.op in ("<", "=", ">")
        )

    # Proving signs

    def goal(self, p: Poly, strict: bool, depth: int) -> Proof | None:
        """A proof of `p.term > 0` or `p.term >= 0`."""
        if not p.atoms and p.constant >= 0 and (p or not strict):
            return by.linear(by.signed(p.term, strict))
        if p.content != 1:
            proof = self.goal(p.primitive(), strict, depth)
            return proof and by.linear(by.signed(p.term, strict), (p.content, proof))
        key = p, strict
        if key not in self.proved and (p, True) in self.proved:
            self.proved[key] = by.loosen(self.proved[p, True])
        if key in self.proved:
            return self.proved[key]
        if key in self._open or not self.samples.allow(p):
            return None
        thrifty = bool(self.describing or self.search.asides > 1)
        # A zero in floats may be an underflow, so the simplest methods still get their turn.
        depth = depth if self.samples.allow(p, strict) else 0
        tried = max(self.failed.get((*key, mode), -1) for mode in (False, thrifty))
        self._open.add(key)
        try:
            for level in range(max(tried + 1, min(depth, 1)), depth + 1):
                if proof := self._attempt(SignGoal(p, strict, level), thrifty):
                    self.proved[key] = proof
                    return proof
                if not self.describing:
                    self.failed[*key, thrifty] = level
        finally:
            self._open.remove(key)
        return None

    def _attempt(self, goal: SignGoal, thrifty: bool) -> Proof | None:
        search, cut_short = self.search, False
        search.spend(1)
        for method, least, costly, share in search.methods:
            if goal.depth < least or (costly and thrifty):
                continue
            # Some work is held back, so that a method that goes astray cannot starve the rest.
            held = min(search.work_left, 1e9) * (1 - share) if goal.depth > 1 else 0
            search.work_left -= held
            try:
                if proof := next(filter(None, method(self, goal)), None):
                    return proof
            except (Stuck, TooLarge):
                continue
            except Equivalent:
                break
            except OutOfWork:
                if held <= 0:
                    raise
                cut_short = True
            finally:
                search.work_left += held
        if cut_short:
            raise OutOfWork
        return None

    def side(self, p: Poly, strict: bool = True) -> Proof | None:
        with self._aside() as depth:
            return self.goal(p, strict, depth)

    @contextmanager
    def _aside(self) -> Iterator[int]:
        """Gives the depth for a side condition: less inside another, and none without samples."""
        depth = SIDE_DEPTH - self.search.asides - bool(self.describing)
        self.search.asides += 1
        try:
            yield max(depth, 0) if self.samples.count else 0
        finally:
            self.search.asides -= 1

    def sign(self, p: Poly, strict: bool) -> int:
        """1 or -1 if p is shown to keep to that side of 0, else 0."""
        return 1 if self.side(p, strict) else -1 if self.side(-p, strict) else 0

    def divisor(self, positive: Powers) -> Proof:
        """That a product of positive factors is not 0. Its one premise is that it is positive."""
        if positive not in self._divisors:
            factors = []
            for f, e in positive:
                if e > MAX_POWER or not (proof := self.side(f)):
                    raise Stuck
                factors.append(proof if e == 1 else by.lemma("pow_pos", (f.term, number(e)), proof))
            self._divisors[positive] = by.nonzero(reduce(by.multiply, factors))
        return self._divisors[positive]

    def only_value(self, term: Term) -> Term | None:
        """The value that a whole-valued term seems to have throughout."""
        if not unknowns(term):
            try:
                return settle(term)
            except ExactError:
                return None
        values = self.samples.term(term)
        same = len(values) and (values == values[0]).all() and abs(values[0]) < 2**53
        return number(int(values[0])) if same else None


_points = lru_cache(maxsize=8)(sample)


def samples_of(sources: Sequence[Proof], names: Sequence[Term]) -> Samples:
    # A point needs at least one coordinate, or there would be no telling one point from none.
    statements = [source.claim for source in sources]
    samples = Samples(_points(tuple(statements), tuple(names or [fresh("coordinate")])))
    # Points meet a statement to within rounding, which beside a jump is a whole unit.
    jumping = [
        s
        for s in statements
        if s.op != "or" and any(t.op in ("floor", "ceil") for t in subterms(s))
    ]
    return reduce(Samples.meeting, jumping, samples)
