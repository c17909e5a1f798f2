"""The rules of inference: the only source of a `Fact`. Trusted.

Facts are about total functions: outside its domain an operation has some fixed value, on which no
rule or lemma depends. That a step stays inside its domain is proved apart, in `verdicts`.

Each rule takes the claim, the facts of its premises and its terms. It returns what the claim
supposes, or raises `RuleError`.
"""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from exact.base import limits
from exact.base.errors import ExactError
from exact.kernel.algebra import constant_sum
from exact.kernel.calculus import check_signs, derivative
from exact.kernel.certificate import Fact, Proof, RuleError, in_order
from exact.kernel.lemmas import LEMMAS
from exact.kernel.quantifiers import body_at, free_variables, opened
from exact.numbers.balls import Program
from exact.terms.binders import replaced
from exact.terms.term import (
    FALSE,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    is_elementary,
    substitute,
    unknowns,
)

MAX_SUPPOSED = 10_000
"""What one fact may suppose. Each use of `instantiate` can double it."""

Supposed = frozenset[Term]
Facts = Sequence[Fact]
Terms = Sequence[Term]

_facts: WeakKeyDictionary[Proof, Fact] = WeakKeyDictionary()
"""An inference cannot change, so it is checked once, however many certificates hold it."""


def check(*proofs: Proof) -> list[Fact]:
    """Replay the proofs and return what each one shows."""
    steps = in_order(*proofs, done=_facts)
    if any(term.abbreviated for step in steps for term in (step.claim, *step.terms)):
        raise RuleError("a proof must have its abbreviations written out")
    for step in steps:
        premises = [_facts[premise] for premise in step.premises]
        try:
            if step.rule in RULES:
                supposed = RULES[step.rule](step.claim, premises, step.terms)
            else:
                supposed = _lemma(step.rule, step.claim, premises, step.terms)
            _need(len(supposed) <= MAX_SUPPOSED, "fewer suppositions")
        except ExactError as error:
            raise RuleError(f"{step.rule}: {error}") from None
        _facts[step] = Fact(step.claim, supposed)
    return [_facts[proof] for proof in proofs]


def _need(met: object, what: str) -> None:
    if not met:
        raise RuleError(f"needs {what}")


def _joined(facts: Facts) -> Supposed:
    return frozenset().union(*(fact.supposed for fact in facts))


def _claims(facts: Facts) -> list[Term]:
    return [fact.claim for fact in facts]


def disjuncts(statement: Term) -> tuple[Term, ...]:
    return statement.args if statement.op == "or" else (statement,)


def sides(relation: Term) -> tuple[Term, Term]:
    """The side that is said to be greater or equal, then the other."""
    _need(relation.op in ("<=", "<", "=", ">=", ">"), "an equation or an inequality")
    left, right = relation.args
    return (right, left) if relation.op in ("<=", "<") else (left, right)


def _lemma(name: str, claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """An entry of the table at `terms`."""
    _need(name in LEMMAS, "to be a rule or a lemma")
    _need(LEMMAS[name].at(terms) == (_claims(premises), claim), "the table's premises and claim")
    return _joined(premises)


def suppose(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """A statement holds where it is supposed."""
    return frozenset([claim])


def weaken(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """From A conclude A or B. From false conclude anything."""
    _need(len(premises) == 1, "one premise")
    given, allowed = premises[0].claim, set(disjuncts(claim))
    _need(given in allowed or allowed.issuperset(disjuncts(given)), "each case in the claim")
    return premises[0].supposed


def cases(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """From A or B, the claim supposing A, and the claim supposing B, conclude the claim."""
    _need(premises, "a disjunction")
    options, branches = disjuncts(premises[0].claim), premises[1:]
    _need(_claims(branches) == [claim] * len(options), "the claim in each case")
    rest = (branch.supposed - {case} for case, branch in zip(options, branches, strict=True))
    return premises[0].supposed.union(*rest)


def specialize(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """From forall k: A(k), conclude A at the values in `terms`."""
    _need(len(premises) == 1 and body_at(premises[0].claim, terms) is claim, "an instance")
    return premises[0].supposed


def generalize(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """From A at the variables in `terms`, of which nothing is supposed, conclude forall k: A(k)."""
    _need(_claims(premises) == [body_at(claim, terms)], "an instance")
    taken = free_variables(claim, *premises[0].supposed)
    fresh = {term for term in terms if term.op == "var"} - set(taken)
    _need(len(fresh) == len(terms), "distinct, fresh indices")
    # An instance at every integer shows nothing about every real.
    for name, term in zip(opened(claim)[0], terms, strict=False):
        _need(name.sort == term.sort, "variables of the types that are bound")
    return premises[0].supposed


def instantiated(statement: Term, terms: Terms) -> Term:
    """`terms` alternate variables and their values."""
    _need(len(terms) % 2 == 0, "pairs of terms")
    return replaced(statement, dict(zip(terms[::2], terms[1::2], strict=True)))


def instantiate(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """A fact holds at all values of its variables. Later premises show what it then supposes."""
    _need(premises and instantiated(premises[0].claim, terms) is claim, "an instance")
    supposed = {instantiated(statement, terms) for statement in premises[0].supposed}
    return _joined(premises[1:]).union(supposed - set(_claims(premises[1:])))


def rewrite(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """From equations l = r, conclude t = (t with each l replaced by its r)."""
    _need(all(statement.op == "=" for statement in (claim, *_claims(premises))), "equations")
    replacements = {fact.claim.args[0]: fact.claim.args[1] for fact in premises}
    _need(substitute(claim.args[0], replacements) is claim.args[1], "the rewritten term")
    return _joined(premises)


def linear(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """Add up multiples of the first premises, one for each term. The rest are divisors, d != 0.

    Write each relation as gap >= 0, gap > 0 or gap = 0, and false as 0 > 0. The claim's gap must
    exceed the sum by a constant. An inequality takes a positive literal, an equation any term.
    """
    added, divisors = _claims(premises[: len(terms)]), _claims(premises[len(terms) :])
    _need(len(added) == len(terms), "a premise for each multiplier")
    _need(all(term.sort in ("real", "int") for term in terms), "numbers as multipliers")
    _need(all(d.op == "!=" and d.args[1] is ZERO for d in divisors), "divisors that are not 0")
    goal = apply(">", 0, 0) if claim is FALSE else claim
    high, low = sides(goal)
    products = [(ONE, high - low)]
    for relation, multiplier in zip(added, terms, strict=True):
        positive = multiplier.op == "num" and multiplier.value > 0
        _need(relation.op == "=" or (positive and goal.op != "="), "a multiplier that keeps order")
        high, low = sides(relation)
        products.append((multiplier, low - high))
    slack = constant_sum(products, {d.args[0] for d in divisors})
    if goal.op == "=":
        _need(slack == 0, "equal sides")
    elif goal.op in ("<", ">") and not any(relation.op in ("<", ">") for relation in added):
        _need(slack > 0, "a strict premise or some slack")
    else:
        _need(slack >= 0, "a sum that does not exceed the claim")
    return _joined(premises)


def enclose(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """Check a relation in ball arithmetic, from premises low <= x, x <= high for each unknown x.

    `terms` are the precision in bits and the cuts of a bisection.
    """
    _need(claim.op in RELATIONS and is_elementary(claim), "a relation")
    names, bounds = unknowns(claim), _claims(premises)
    _need(len(bounds) == 2 * len(names), "two bounds for each unknown")
    box = []
    for name, lower, upper in zip(names, bounds[::2], bounds[1::2], strict=True):
        _need(lower.op == upper.op == "<=", "bounds")
        (low, x), (y, high) = lower.args, upper.args
        _need(x is y is name and low.op == high.op == "num", f"literal bounds on {name}")
        box.append((low.value, high.value))
    _need(
        terms and terms[0].op == "num" and 2 <= terms[0].value <= limits.EXTRA_BITS, "a precision"
    )
    program = Program(claim.args[0] - claim.args[1], names)
    check_signs(program, box, terms[1:], int(terms[0].value), RELATIONS[claim.op])
    return _joined(premises)


def mean_value(claim: Term, premises: Facts, terms: Terms) -> Supposed:
    """From a <= b and f'(t) >= 0 between them, conclude f(a) <= f(b); with both strict, strictly.

    `terms` are f and t. After those two premises come the conditions for f to be smooth, which
    like the slope may suppose a < t < b, then those for it to be continuous, which may only
    suppose a <= t <= b.
    """
    _need(len(terms) == 2 and terms[1].op == "var" and terms[1].sort == "real", "f and a real t")
    _need(premises and premises[0].claim.op in ("<=", "<"), "a <= b or a < b")
    (f, t), order = terms, premises[0].claim
    a, b = order.args
    _need(claim is apply(order.op, substitute(f, {t: a}), substitute(f, {t: b})), "f(a) and f(b)")
    slope, continuous, smooth = derivative(f, t)
    inside = [apply(">" if order.op == "<" else ">=", slope, 0), *smooth]
    _need(_claims(premises[1:]) == [*inside, *continuous], "the slope and its conditions")
    supposed = _joined(premises[1 : 1 + len(inside)]) - {apply("<", a, t), apply("<", t, b)}
    supposed |= _joined(premises[1 + len(inside) :])
    supposed -= {apply("<=", a, t), apply("<=", t, b)}
    _need(t not in free_variables(order, *supposed), "a fresh variable")
    return supposed | premises[0].supposed


_ALL = suppose, weaken, cases, specialize, generalize, instantiate, rewrite, linear, enclose
RULES: dict[str, Callable[[Term, Facts, Terms], Supposed]] = {
    rule.__name__: rule for rule in (*_ALL, mean_value)
}
