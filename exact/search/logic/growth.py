"""Proves what holds of a variable that is large enough, or near enough to 0, by orders of growth.

Each term gets bounds `abs(x) <= exp(a)` and `x >= exp(a)`. The exponents are sums, so comparing
two of them is a simpler problem of the same kind. It ends at multiples of the scales n, log(n),
log(log(n)) and so on, which are ordered from an explicit threshold on.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from math import inf, isfinite, log2

import numpy as np
from flint import fmpq

from exact.kernel.algebra import is_arithmetic
from exact.kernel.certificate import Proof
from exact.kernel.lemmas import Lemma, read_row
from exact.search import inferences as by
from exact.search.arithmetic.strategy import ArithmeticProver
from exact.search.deadline import Deadline
from exact.search.floats import evaluate
from exact.search.logic import derived, estimates, ranges
from exact.search.logic.monomials import pieces
from exact.search.logic.relevance import COMPOUND
from exact.search.logic.scope import Attempts, Scope
from exact.search.matching import Binding, match, unbound, variables
from exact.search.retrieval import instance
from exact.terms.binders import guarded_at, replaced
from exact.terms.sorts import Sort
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    apply,
    both,
    exp,
    log,
    number,
    subterms,
)

START = number(16)
"""The least threshold. From here on log(log(n)) is positive."""

_MAX_DEPTH = 5
_MAX_BOUNDS = 6

# In these laws, a premise with a variable that the conclusion's left side lacks computes it.
_UPPER = (
    "abs(x) <= exp(a) => abs(-x) <= exp(a)",
    "abs(x) <= exp(a) => abs(abs(x)) <= exp(a)",
    "abs(x) <= exp(a), abs(y) <= exp(b) => abs(x*y) <= exp(a + b)",
    "abs(x) <= exp(a), abs(y) >= exp(b) => abs(x/y) <= exp(a - b)",
    "abs(x) <= exp(a), abs(y) <= exp(b), b - a <= k => abs(x + y) <= exp(a + log(1 + exp(k)))",
    "abs(abs(x) + abs(y)) <= exp(a) => abs(max(x, y)) <= exp(a)",
    "abs(x) <= exp(a), abs(y) <= exp(b), x >= 0, y >= 0, a - b <= k => abs(min(x, y)) <= exp(a)",
    "abs(abs(x) + abs(y)) <= exp(a) => abs(min(x, y)) <= exp(a)",
    "abs(x) <= exp(a), x >= 0 => abs(sqrt(x)) <= exp(a/2)",
    "abs(x) <= exp(a) => abs(x^2) <= exp(2*a)",
    "x > 0 => abs(x^y) <= exp(y*log(x))",
    "=> abs(exp(x)) <= exp(x)",
    "abs(abs(x) + 1) <= exp(a) => abs(floor(x)) <= exp(a)",
    "abs(abs(x) + 1) <= exp(a) => abs(ceil(x)) <= exp(a)",
    "abs(log(x)) <= exp(a), x > 0 => abs(log2(x)) <= exp(a + 1)",
    "abs(x - 1) <= exp(a), a <= -1 => abs(log(x)) <= exp(a + 1)",
    "x >= exp(a), abs(x) <= exp(b), abs(abs(a) + abs(b)) <= exp(c) => abs(log(x)) <= exp(c)",
)
_LOWER = (
    "x >= exp(a) => abs(x) >= exp(a)",
    "-x >= exp(a) => abs(x) >= exp(a)",
    "x >= exp(a), y >= exp(b) => x*y >= exp(a + b)",
    "-x >= exp(a), -y >= exp(b) => x*y >= exp(a + b)",
    "-x >= exp(a), y >= exp(b) => -(x*y) >= exp(a + b)",
    "x >= exp(a), y > 0, abs(y) <= exp(b) => x/y >= exp(a - b)",
    "-x >= exp(a), y > 0, abs(y) <= exp(b) => -(x/y) >= exp(a - b)",
    "x >= exp(a), y >= exp(b), b - a <= k => max(x, y) >= exp(a)",
    "x >= exp(a) => max(x, y) >= exp(a)",
    "x >= exp(a), y >= exp(b), b - a <= k => min(x, y) >= exp(b - abs(k))",
    "x >= exp(a) => sqrt(x) >= exp(a/2)",
    "abs(x) >= exp(a) => x^2 >= exp(2*a)",
    "x > 0 => x^y >= exp(y*log(x))",
    "=> exp(x) >= exp(x)",
    "x - 1 >= exp(a) => floor(x) >= exp(a)",
    "x >= exp(a) => ceil(x) >= exp(a)",
    "log(x) >= exp(a), x > 0 => log2(x) >= exp(a)",
    "x - 1 >= exp(a), abs(x) <= exp(b), b <= k => log(x) >= exp(a - k)",
    "x >= exp(b), b >= exp(a) => log(x) >= exp(a)",
    "x > 0, abs(x) <= exp(b), -b >= exp(a) => -log(x) >= exp(a)",
    "x > 0, 1 - x >= exp(a) => -log(x) >= exp(a)",
)
_LEADING = (
    "x >= exp(a), y >= exp(b), b - a <= k => x + y >= exp(a)",
    "x >= exp(a), abs(y) <= exp(b), b - a <= -1 => x + y >= exp(a - 1)",
    "x >= exp(a), y >= 0 => x + y >= exp(a)",
)
"""Lower bounds on a sum by its first term."""

_WITHIN_A_CONSTANT = (
    "x > 0, abs(x) <= exp(a) => log(x) <= a",
    "x >= exp(a) => log(x) >= a",
    "x > 0 => log2(x) <= log(x)/log(2)",
    "x > 0 => log2(x) >= log(x)/log(2)",
    "=> floor(x) <= x",
    "=> floor(x) >= x - 1",
    "=> ceil(x) <= x + 1",
    "=> ceil(x) >= x",
)
"""Simpler terms that may stand in an exponent."""

_COMMUTES = {
    "+": "=> x + y = y + x",
    "*": "=> x*y = y*x",
    "min": "=> min(x, y) = min(y, x)",
    "max": "=> max(x, y) = max(y, x)",
}

RATIOS = (
    "abs(x) <= exp(a), abs(y) >= exp(b), a - b <= k => abs(x) <= exp(k)*abs(y)",
    "abs(x) >= exp(a), abs(y) <= exp(b), b - a <= k => abs(x) > exp(-k - 1)*abs(y)",
)
"""Comparisons that supply their own constant."""


@cache
def _law(text: str) -> Lemma:
    return read_row(f"law(x, y, z, a, b, c, k): {text}")


@cache
def proof_of(text: str) -> Proof | None:
    """A law is proved when it is first used."""
    _, premises, conclusion = _law(text)
    prover = ArithmeticProver([*map(by.suppose, premises)], conclusion, Deadline(inf))
    return next(filter(None, (prover.prove(conclusion, depth, 2000) for depth in (2, 3, 4))), None)


def law(text: str, *premises: Proof, **values: Term) -> Proof:
    """A law at the terms that its premises speak of, and at the values of any other variables."""
    parameters, patterns, _ = _law(text)
    binding = {name: values[name.value] for name in parameters if name.value in values}
    for pattern, premise in zip(patterns, premises, strict=True):
        binding = next(match(pattern, premise.claim, binding))
    proof = _instance(text, binding, premises)
    if not proof:
        raise ValueError(f"no proof of the law {text}")
    return proof


def _instance(text: str, binding: Binding, premises: Sequence[Proof]) -> Proof | None:
    proof = proof_of(text)
    return proof and instance(proof, binding, {premise.claim: premise for premise in premises}.get)


class Limit:
    """A variable on its way to infinity, or to 0 from above.

    Its proofs suppose `start`, and that `scale` is at least each of `thresholds`.
    """

    def __init__(self, outer: Scope, sort: Sort, at_zero: bool) -> None:
        inner, x = outer.inside(sort)
        self.outer, self.x, self.at_zero = outer, x, at_zero
        self.scale = 1 / x if at_zero else x
        small = both(apply("<", 0, x), apply("<=", x, number(1 / START.value)))
        self.start = small if at_zero else apply(">=", x, START)
        self.scope = inner.assuming(self.start)
        self.thresholds: dict[Term, None] = {}
        self._found: dict[tuple[object, ...], Proof | None] = {}
        self._depth = 0

    def _once(self, attempts: Callable[..., Attempts], *terms: Term) -> Proof | None:
        if (key := (attempts.__name__, *terms)) not in self._found:
            self.outer.search.spend(1)
            self._found[key] = None
            self._found[key] = next(filter(None, attempts(*terms)), None)
        return self._found[key]

    def _is_constant(self, term: Term) -> bool:
        return self.x not in variables(term)

    def holds(self, statement: Term) -> Proof | None:
        if self._is_constant(statement):
            return self.outer.prove(statement)
        return self._once(self._holds, statement)

    def _holds(self, statement: Term) -> Attempts:
        if statement.op == "and":
            first, second = statement.args
            if (one := self.holds(first)) and (other := self.holds(second)):
                yield by.lemma("and_intro", statement.args, one, other)
            return
        if statement.op == "or":
            yield from (by.weaken(statement, x) for x in map(self.holds, statement.args) if x)
        elif statement.op == "!=":
            for op, name in (">", "ne_of_gt"), ("<", "ne_of_lt"):
                proof = self.holds(apply(op, *statement.args))
                yield proof and by.lemma(name, statement.args, proof)
        elif statement.op in INEQUALITIES:
            yield from (x for x in self.by_laws(RATIOS, statement) if x and x.claim is statement)
            if proof := self.lower(by.gap(statement)):
                positive = by.lemma("exp_pos", proof.claim.args[1].args)
                yield by.linear(statement, proof, positive)
            if statement.args[1] is not ZERO:
                yield self.scope.calculate(statement)
                return
        yield self.scope.prove(statement)

    def by_laws(self, laws: Sequence[str], wanted: Term) -> Attempts:
        """Try each law whose conclusion has the relation and the left side that are wanted."""
        for text in laws:
            _, premises, conclusion = _law(text)
            starts = match(conclusion.args[0], wanted.args[0], {})
            for binding in starts if conclusion.op == wanted.op else ():
                if laws is RATIOS and wanted.args[1].op == "*":
                    right = match(conclusion.args[1].args[1], wanted.args[1].args[1], binding)
                    binding = next(right, binding)
                proof = self._applied(text, premises, binding)
                yield proof and _about(wanted.args[0], proof)

    def _applied(self, text: str, premises: Sequence[Term], binding: Binding) -> Proof | None:
        proofs = []
        for premise in premises:
            left, right = premise.args
            if unbound(left, binding):
                return None
            if not unbound(right, binding):
                stated = replaced(premise, binding)
                proof = self.below(*stated.args) if premise.op == "<=" else self.holds(stated)
            elif right.op != "exp":
                proof = self.bounded(replaced(left, binding))
            elif premise.op == "<=":
                proof = self.upper(replaced(left.args[0], binding))
            else:
                proof = self.lower(replaced(left, binding))
            if not proof:
                return None
            binding = next(match(right, proof.claim.args[1], binding))
            proofs.append(proof)
        return _instance(text, binding, proofs)

    # Bounds on a term

    def upper(self, term: Term) -> Proof | None:
        """That abs(term) <= exp(a), for some a."""
        return self._once(self._upper, term)

    def _upper_by_known_rates(self, term: Term) -> Attempts:
        for stated in self.outer.stated("forall") if not self.at_zero else ():
            match guarded_at(stated, self.x) if stated.value == self.x.sort else None:
                case Term(">=", (_, start)), Term("<=", (Term("abs", (bounded,)), _)):
                    if bounded is term and self._is_constant(start):
                        every = derived.specialized(self.outer.known[stated], self.x)
                        yield self._through(derived.detached(every, self._at_least(self.x, start)))

    def _upper(self, term: Term) -> Attempts:
        yield from self._upper_by_known_rates(term)
        if self._is_constant(term):
            yield law("=> abs(x) <= exp(abs(x))", x=term)
        elif self._level(term) is not None:
            yield law("x >= 1 => abs(x) <= exp(log(x))", self._at_least(term, ONE))
        elif term is self.x:
            yield law(
                "0 < x => abs(x) <= exp(-log(1/x))", next(by.conjuncts(by.suppose(self.start)))
            )
        elif term.op in (*COMPOUND, "at"):
            yield from self._upper_by_facts(term)
        elif term.op == "binary_kl":
            yield self._near_leading(term)
        elif term.op in ("+", "-"):
            yield self._near_leading(term)
            parts = [c * m for c, m in pieces(term, self.x, False)] or [ZERO]
            for split in _splits(parts):
                for proof in (
                    self.by_laws(_UPPER, apply("<=", apply("abs", split), 0))
                    if len(parts) > 1
                    else [self.upper(split)]
                ):
                    same = proof and self._linear(apply("=", term, split))
                    yield proof and same and law("x = y, abs(y) <= z => abs(x) <= z", same, proof)
        else:
            yield from self.by_laws(_UPPER, apply("<=", apply("abs", term), 0))

    def _near_leading(self, term: Term) -> Proof | None:
        if not (leading := self._after_cancellation(term)):
            return None
        close = self.scope.prove(apply("<=", apply("abs", term), 2 * apply("abs", leading)))
        return close and self._through(close)

    def _through(self, bound: Proof) -> Proof | None:
        proof = self.upper(bound.claim.args[1])
        return proof and law("abs(x) <= y, abs(y) <= z => abs(x) <= z", bound, proof)

    def _upper_by_facts(self, atom: Term) -> Attempts:
        self.scope.notice(atom)
        size = apply("abs", atom)
        for fact in [*self.scope.relations]:
            if fact.claim.op == "<=" and fact.claim.args[0] is size:
                yield self._through(fact)
        if sign := self.scope.prove(apply(">=", atom, 0)):
            for bound in self._bounds(atom, True):
                yield self._through(law("x >= 0, x <= y => abs(x) <= y", sign, bound))

    def _bounds(self, atom: Term, up: bool) -> Iterator[Proof]:
        """Proofs of atom <= y, or of atom >= y, by the methods for sums and the like."""
        if atom.op == "factorial":
            name = "factorial_le_pow" if up else "pow_le_factorial"
            if power := self.scope.theorem(name, n=atom.args[0]):
                yield by.linear(apply("<=" if up else ">=", atom, power.claim.args[up]), power)
        found = estimates.bounds(self.scope, atom, up)
        for _, (fact, end) in zip(range(_MAX_BOUNDS), found, strict=False):
            backward = fact.claim.op == "=" and (fact.claim.args[0] is atom) == up
            claim = apply("<=" if up else ">=", atom, end)
            if end is not ZERO:
                yield by.linear(claim, by.reverse(fact) if backward else fact)

    def lower(self, term: Term) -> Proof | None:
        """That term >= exp(a), for some a."""
        return self._once(self._lower, term)

    def _lower(self, term: Term) -> Attempts:
        inner = term.args[0] if term.op == "neg" else term
        if self._is_constant(term) and term.op != "exp":
            if positive := self.outer.prove(apply(">", term, 0)):
                yield law("x > 0 => x >= exp(log(x))", positive)
        elif self._level(term) is not None:
            yield law("x >= 1 => x >= exp(log(x))", self._at_least(term, ONE))
        elif term is self.x:
            yield law("0 < x => x >= exp(-log(1/x))", next(by.conjuncts(by.suppose(self.start))))
        elif inner.op in ("+", "-", "neg", "at", "binary_kl", *COMPOUND):
            yield from self._lower_of_sum(term)
        else:
            yield from self.by_laws(_LOWER, apply(">=", term, 0))

    def _lower_of_sum(self, term: Term) -> Attempts:
        found = pieces(term, self.x, False)
        if (leading := self._after_cancellation(term)) and leading.args[0].value > 0:
            yield self._beyond(self.scope.prove(apply(">=", term, leading / 2)))
        # A sum gives way to its bound first, since that may cancel with the other terms.
        for c, m in [(c, m) for c, m in found if m.op in (*COMPOUND, "at")][:1]:
            up = not self.outer.prove(apply(">=", c, 0))
            for bound in self._bounds(m, up):
                if product := self._scaled(-c, bound):
                    claim = apply(">=", term, term - c * m + c * bound.claim.args[1])
                    yield self._beyond(self._linear(claim, product))
        parts = [c * m for c, m in found]
        if len(parts) == 1 and found[0][1].op not in (*COMPOUND, "at", "binary_kl"):
            yield self._beyond(self._linear(apply(">=", term, parts[0])))
        for text in _LEADING if len(parts) > 1 else ():
            names = _law(text).parameters[:2]
            for split in _splits(parts):
                proof = self._applied(
                    text, _law(text).premises, dict(zip(names, split.args, strict=True))
                )
                yield proof and self._linear(apply(">=", term, proof.claim.args[1]), proof)

    def _beyond(self, bound: Proof | None) -> Proof | None:
        proof = bound and self.lower(bound.claim.args[1])
        return bound and proof and law("x >= y, y >= z => x >= z", bound, proof)

    def _after_cancellation(self, term: Term) -> Term | None:
        """A guess c*x^p at a sum with no parameters that floats show to be far below its terms."""
        if variables(term) != (self.x,) or not ranges.is_formula(term, self.x):
            return None
        points = {self.x: 2.0 ** (np.array([9, 10]) * (-1 if self.at_zero else 1))}
        near, far = map(float, evaluate(term, points))
        largest = max(
            abs(float(evaluate(c * m, points).flat[-1]))
            for c, m in pieces(term, self.x, False) or [(ZERO, ONE)]
        )
        largest = 1.0 if term.op == "binary_kl" else largest
        if not (
            isfinite(largest) and 1e-14 * largest < abs(far) < largest / 100 and near / far > 0
        ):
            return None
        p = fmpq(round(2 * log2(far / near)), 2) * (-1 if self.at_zero else 1)
        c = far / float(points[self.x][1]) ** float(p)
        rounded = fmpq(2) ** round(log2(abs(c)))
        return number(rounded if c > 0 else -rounded) * self.x ** number(p)

    # Bounds on an exponent

    def below(self, term: Term, bound: Term) -> Proof | None:
        """That term <= bound."""
        return self._deeper(self._below, term, bound)

    def bounded(self, term: Term) -> Proof | None:
        """That term <= k, for some constant k."""
        return self._deeper(self._bounded, term)

    def _deeper(self, attempts: Callable[..., Attempts], *terms: Term) -> Proof | None:
        self._depth += 1
        try:
            return self._once(attempts, *terms) if self._depth <= _MAX_DEPTH else None
        finally:
            self._depth -= 1

    def _below(self, term: Term, bound: Term) -> Attempts:
        facts, constant, rest = self._reduced(term - bound)
        levels = {self._level(m): c for c, m in rest}
        if None in levels:
            total = reduce(Term.__add__, [c * m for c, m in rest], constant)
            last = [self.holds(apply("<", total, 0))]
        elif levels:
            last = self._by_scales({level or 0: c for level, c in levels.items()}, constant)
        else:
            last = [self.outer.prove(apply("<=", constant, 0)) if constant.size < 20 else None]
        if all(last):
            yield self._linear(apply("<=", term, bound), *facts, *filter(None, last))

    def _bounded(self, term: Term) -> Attempts:
        facts, constant, rest = self._reduced(term)
        signs = [
            None if self._level(m) is None else self.outer.prove(apply("<=", c, 0)) for c, m in rest
        ]
        if all(signs):
            for (_, m), sign in zip(rest, filter(None, signs), strict=True):
                facts.append(law("c <= 0, x >= 1 => c*x <= 0", sign, self._at_least(m, ONE)))
            yield self._linear(apply("<=", term, constant), *facts)
            return
        total = reduce(Term.__add__, [c * m for c, m in rest])
        if proof := self.below(total, ZERO):
            yield self._linear(apply("<=", term, constant), *facts, proof)
        size = self.upper(total) if all(self._level(m) is None for _, m in rest) else None
        if size and (limit := self.bounded(size.claim.args[1].args[0])):
            proof = law("abs(x) <= exp(a), a <= k => x <= exp(k)", size, limit)
            claim = apply("<=", term, constant + proof.claim.args[1])
            yield self._linear(claim, *facts, proof)

    def _reduced(self, term: Term) -> tuple[list[Proof], Term, list[tuple[Term, Term]]]:
        """Facts that put the term below a constant plus the rest, a list of simple pieces."""
        facts: list[Proof] = []
        while True:
            found = pieces(term, self.x)
            steps = ((c, m, self._simpler(c, m)) for c, m in found if m is not ONE)
            if not (step := next((step for step in steps if step[2]), None)) or not step[2]:
                constant = next((c for c, m in found if m is ONE), ZERO)
                return facts, constant, [(c, m) for c, m in found if m is not ONE]
            facts.append(step[2])
            others = (c * m for c, m in found if m is not step[1])
            term = reduce(Term.__add__, others, step[2].claim.args[1])

    def _simpler(self, c: Term, monomial: Term) -> Proof | None:
        """That c*monomial is at most a simpler term, and within a constant of it."""
        if c.op != "num" and (zero := self.outer.prove(apply("=", c, 0))):
            return law("c = 0 => c*x <= 0", zero, x=monomial)
        if self._level(monomial) is not None or monomial.op not in ("log", "log2", "floor", "ceil"):
            return None
        op = "<=" if self.outer.prove(apply(">=", c, 0)) else ">="
        bound = next(filter(None, self.by_laws(_WITHIN_A_CONSTANT, apply(op, monomial, 0))), None)
        return bound and self._scaled(c, bound)

    def _scaled(self, c: Term, bound: Proof) -> Proof | None:
        """c*x <= c*y, from the bound on x that the sign of c calls for."""
        if bound.claim.op == "<=":
            sign = self.outer.prove(apply(">=", c, 0))
            return sign and law("c >= 0, x <= y => c*x <= c*y", sign, bound)
        sign = self.outer.prove(apply("<=", c, 0))
        return sign and law("c <= 0, x >= y => c*x <= c*y", sign, bound)

    def _by_scales(self, coefficients: dict[int, Term], constant: Term) -> list[Proof | None]:
        """Facts that add up to: the constant plus these multiples of the scales is at most 0."""
        first, scales = min(coefficients), [self.scale]
        for _ in range(max(coefficients)):
            scales.append(log(scales[-1]))
        if not (positive := self.outer.prove(apply(">", share := -coefficients[first] / 2, 0))):
            return [None]
        reached = self._at_least(scales[first], constant / share)
        facts = [law("a > 0, x >= c/a => c <= a*x", positive, reached)]
        # Each scale is absorbed by the one before it, until the leading one has taken them all.
        carried = ZERO
        for level in range(max(coefficients), first, -1):
            c = coefficients.get(level, ZERO) + carried
            reached = self._at_least(scales[level - 1], 4 * (c / share) ** 2 + 1)
            facts.append(law("a > 0, x >= 4*(c/a)^2 + 1 => c*log(x) <= a*x", positive, reached))
            carried = share
        if carried is ZERO:
            reached = self._at_least(scales[first], ZERO / share)
            facts.append(law("a > 0, x >= c/a => c <= a*x", positive, reached))
        return [*facts]

    def _level(self, term: Term) -> int | None:
        """How many logarithms of the variable a scale is. Any other term has no level."""
        if term is self.scale:
            return 0
        inner = self._level(term.args[0]) if term.op == "log" else None
        return None if inner is None else inner + 1

    def _at_least(self, scale: Term, constant: Term) -> Proof:
        if scale is not self.scale:
            return law("x >= exp(a) => log(x) >= a", self._at_least(scale.args[0], exp(constant)))
        self.thresholds[constant] = None
        return by.suppose(apply(">=", scale, constant))

    def _linear(self, claim: Term, *added: Proof) -> Proof | None:
        """The claim as the sum of these facts, if the divisors in them are not 0."""
        divisors = _divisors(
            [x for statement in (claim, *(p.claim for p in added)) for x in statement.args]
        )
        proofs = [self.holds(apply("!=", divisor, 0)) for divisor in divisors]
        return by.linear(claim, *added, divisors=filter(None, proofs)) if all(proofs) else None


def _about(left: Term, proof: Proof) -> Proof:
    """The same bound on a term that a law has matched with two of its arguments exchanged."""
    own, right = proof.claim.args
    if own is left:
        return proof
    node = left.args[0] if left.op in ("abs", "neg") else left
    same = by.rewrite(left, [law(_COMMUTES[node.op], x=node.args[0], y=node.args[1])])
    claim = apply(proof.claim.op, left, right)
    return by.linear(claim, proof, by.reverse(same) if claim.op == "<=" else same)


def _splits(parts: Sequence[Term]) -> Iterator[Term]:
    """The sum of the parts, with each of them in turn as its first term."""
    for place, part in enumerate(parts):
        rest = [*parts[:place], *parts[place + 1 :]]
        yield part + reduce(Term.__add__, rest) if rest else part


def _divisors(terms: Sequence[Term]) -> list[Term]:
    """Those that the kernel must know not to be 0 in order to multiply the terms out."""
    opaque = {t.op for t in subterms(*terms)} - {"+", "-", "neg", "*", "/", "^"}
    found, stack = [], list(terms)
    while stack:
        term = stack.pop()
        if term.op not in opaque and is_arithmetic(term, term.args):
            if not is_arithmetic(term, ()):
                found.append(term.args[term.op == "/"])
            stack += term.args
    return [*dict.fromkeys(found)]
