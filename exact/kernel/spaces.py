"""Probability in a finite product space, in which every set of outcomes is an event. Trusted.

An outcome is a result for each of some independent factors. The distribution of a term is found by
letting the factors fall one at a time, and merging the cases that reduce to the same term. So a
union of many separate events costs the sum of their sizes, and not the product.
"""

from collections.abc import Callable, Sequence
from math import comb, prod

from exact.base.errors import LimitError
from exact.kernel.certificate import RuleError, is_tuple_of
from exact.kernel.quantifiers import MAX_INSTANCES, combined, is_closed
from exact.kernel.witness import RandomVariable, Witness
from exact.terms.binders import applied
from exact.terms.sorts import Sort
from exact.terms.term import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    both,
    number,
    rebuild,
    substitute,
    subterms,
)

Law = dict[tuple[Term, ...], Term]
"""The values that some terms take together, each with its probability, which may be 0."""

_NODES = 25
"""So many nodes of a term count as one instance in the work of a model."""

_Results = tuple[tuple[int, int | None], ...]
"""Factors, each with its result, or with None if it has not fallen yet."""


class Space:
    """`reduce`, `fresh` and `spend` are those of the model whose space it is."""

    def __init__(
        self,
        point: Witness,
        reduce: Callable[[Term], Term],
        fresh: Callable[[Sort], Term],
        spend: Callable[[int], None],
    ) -> None:
        self._point, self._reduce, self._fresh, self._spend = point, reduce, fresh, spend
        self._names: dict[tuple[object, _Results], Term] = {}
        self._known: dict[Term, tuple[object, _Results]] = {}
        """For each variable of an outcome: the binder that it belongs to, and what has fallen."""

    def check(self) -> None:
        """Raise `RuleError` unless the point describes a probability space."""
        for chances in self._point.factors:
            if not (chances and is_tuple_of(Term, chances) and all(map(is_closed, chances))):
                raise RuleError("a factor is a list of probabilities")
            rules = [apply("=", combined("+", chances), 1), *(apply(">=", x, 0) for x in chances)]
            if any(self._reduce(rule) is not TRUE for rule in rules):
                raise RuleError("the probabilities of a factor are at least 0 and add up to 1")
        sizes = dict(enumerate(map(len, self._point.factors)))
        for name, (factors, values) in self._point.random.items():
            if len(sizes.keys() & factors) < len(factors):
                raise RuleError(f"{name} depends on different factors of the space")
            if len(values) != prod(sizes[factor] for factor in factors):
                raise RuleError(f"{name} has one value for each way in which its factors fall")
        if (results := self._point.outcome) is not None and not (
            len(results) == len(sizes) and all(x in range(sizes[i]) for i, x in enumerate(results))
        ):
            raise RuleError("an outcome is one result for each factor")

    def named_outcome(self) -> Term:
        if self._point.outcome is None:
            raise RuleError("the point names no outcome")
        return self._outcome(None, tuple(enumerate(self._point.outcome)))

    def _outcome(self, binder: object, results: _Results) -> Term:
        if (binder, results) not in self._names:
            name = self._names[binder, results] = self._fresh("outcome")
            self._known[name] = binder, results
        return self._names[binder, results]

    def value(self, member: Term, table: RandomVariable) -> Term | None:
        """A random variable at the outcome in its last place, if its factors have fallen."""
        results, row = dict(self._known[member.args[-1]][1]), 0
        for factor in table.factors:
            if (result := results[factor]) is None:
                return None
            row = row * len(self._point.factors[factor]) + result
        return table.values[row]

    def narrowed(self, member: Term, table: RandomVariable) -> Term:
        """The same member, at an outcome that forgets the factors which it does not depend on."""
        binder, results = self._known[member.args[-1]]
        own = tuple(pair for pair in results if pair[0] in table.factors)
        return rebuild(member, [*member.args[:-1], self._outcome(binder, own)])

    def law(self, *functions: Term) -> Law:
        """The joint distribution of some functions of the outcome."""
        return self._fall(*self._at_any_outcome(functions))

    def _at_any_outcome(self, functions: Sequence[Term]) -> tuple[object, tuple[Term, ...]]:
        """A new binder, and the values of the functions while none of its factors has fallen."""
        binder = object()
        outcome = self._outcome(binder, tuple((i, None) for i in range(len(self._point.factors))))
        return binder, tuple(self._reduce(applied(function, outcome)) for function in functions)

    def _fall(self, binder: object, terms: tuple[Term, ...]) -> Law:
        law, cases = Law(), {terms: ONE}
        while cases:
            later = Law()
            for case, chance in cases.items():
                parts = [*subterms(*case)]
                known = {t: self._known[t][1] for t in parts if self._is_of(t, binder)}
                waiting = (i for results in known.values() for i, x in results if x is None)
                if (factor := next(waiting, None)) is None:
                    self._add(law, case, chance)
                    continue
                self._spend(len(self._point.factors[factor]) * (1 + len(parts) // _NODES))
                for result, weight in enumerate(self._point.factors[factor]):
                    fallen = {
                        name: self._outcome(binder, tuple((dict(old) | {factor: result}).items()))
                        for name, old in known.items()
                        if (factor, None) in old
                    }
                    values = tuple(self._reduce(substitute(x, fallen)) for x in case)
                    self._add(later, values, chance * weight)
            cases = later
        return law

    def _is_of(self, term: Term, binder: object) -> bool:
        return term in self._known and self._known[term][0] is binder

    def _add(self, law: Law, case: tuple[Term, ...], chance: Term) -> None:
        law[case] = self._reduce(law[case] + chance if case in law else chance)
        if len(law) > MAX_INSTANCES:
            raise LimitError(f"a point may tell {MAX_INSTANCES:,} outcomes apart")

    def reduced(self, node: Term) -> Term:
        """What a symbol that takes functions of the outcome comes to in this space."""
        match node.op:
            case "measurable" | "integrable":
                return TRUE
            case "forall":
                binder, (statement,) = self._at_any_outcome(node.args)
                laws = (self._fall(binder, (part,)) for part in _conjuncts(statement))
                return self._reduce(combined("and", [TRUE, *(x for law in laws for (x,) in law)]))
            case "P":
                law = self.law(*node.args)
                return self._mean({(apply("indicator", x),): law[x,] for (x,) in law})
            case "E":
                return self._mean(self.law(*node.args))
            case "independent_pair":
                return self.independence(node.args) or node
            case "sample":
                return self._sample(node)
        return node

    def _mean(self, law: Law) -> Term:
        values = ((self._reduce(x), chance) for (x,), chance in law.items())
        terms = [x if p is ONE else p if x is ONE else p * x for x, p in values if x is not ZERO]
        return self._reduce(combined("+", terms or [ZERO]))

    def independence(self, functions: Sequence[Term]) -> Term | None:
        """Whether they are mutually independent, as `TRUE` or `FALSE`, or None if that is open."""
        if self._share_no_factor(functions):
            return TRUE
        joint, margins = self.law(*functions), [self.law(x) for x in functions]
        rules = []
        for case, chance in joint.items():
            alone = [margin.get((x,), ZERO) for margin, x in zip(margins, case, strict=True)]
            rules.append(apply("=", chance, combined("*", alone)))
        # The products for the values that never come together must then be 0, as the total is 1.
        truth = self._reduce(combined("and", rules))
        # Terms that are independent have independent values, but different terms may be equal.
        literal = all(x.op == "num" for case in joint for x in case)
        return truth if truth is TRUE or (truth is FALSE and literal) else None

    def _share_no_factor(self, functions: Sequence[Term]) -> bool:
        binder, values = self._at_any_outcome(functions)
        outcomes = ([t for t in subterms(x) if self._is_of(t, binder)] for x in values)
        factors = [i for own in outcomes for i in {i for t in own for i, _ in self._known[t][1]}]
        return len(set(factors)) == len(factors)

    def _sample(self, node: Term) -> Term:
        """A constant is a mean of constants, and a binomial variable is a mean of coins.

        The space need not show the coins. Splitting each outcome by the order of the heads gives
        one that does, and in which nothing else has another distribution or other values.
        """
        law, (n, low, high, expectation) = self.law(node.args[0]), node.args[1:]
        rules = [apply(">=", n, 1), apply("=", self._mean(law), expectation)]
        rules += (both(apply("<=", low, x), apply("<=", x, high)) for (x,) in law)
        needed = self._reduce(combined("and", rules))
        if needed is FALSE or len(law) == 1 or is_binomial(law, self._reduce(n)):
            return needed
        return node


def _conjuncts(statement: Term) -> list[Term]:
    if statement.op != "and":
        return [statement]
    return [part for operand in statement.args for part in _conjuncts(operand)]


def is_binomial(law: Law, tosses: Term) -> bool:
    """Whether it is the law of the mean of so many independent coins, with its ends as faces."""
    if any(x.op != "num" for x in (tosses, *law.values(), *(x for (x,) in law))):
        return False
    chances = {x.value: chance.value for (x,), chance in law.items()}
    n, low, high = int(tosses.value), min(chances), max(chances)
    p = (sum(x * chance for x, chance in chances.items()) - low) / (high - low)
    return len(law) == n + 1 and all(
        law.get((number(low + (high - low) * k / n),))
        is number(comb(n, k) * p**k * (1 - p) ** (n - k))
        for k in range(n + 1)
    )
