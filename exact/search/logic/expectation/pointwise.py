"""Proves a relation between expectations from one that holds at every outcome.

Write the relation as g(E(X), E(Y), ...) >= 0, where a probability is the expectation of an
indicator. The tangent plane of g at those expectations, taken at (X, Y, ...), is a random number
whose expectation is g itself. So it is enough that the plane is never negative. If g is linear this
is the monotonicity of expectation, as in Markov's inequality. If not, it is Jensen's argument.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, permutations, takewhile

from exact.kernel.calculus import derivative
from exact.kernel.certificate import Proof, RuleError
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, events, ranges, sums
from exact.search.logic.expectation.at_outcome import METHOD, at_an_outcome, relate_sums, with_atoms
from exact.search.logic.expectation.linearity import (
    by_theorems,
    combined,
    evaluated,
    has_independence,
    learn_at_its_rate,
)
from exact.search.logic.expectation.magnitudes import fixed_ends, magnitude
from exact.search.logic.monomials import canonical, pieces
from exact.search.logic.relevance import ATOMS, atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import bounds_in, linear_root, moving, needs, threshold
from exact.terms.binders import args_at, bind, function
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    apply,
    binder,
    substitute,
    subterms,
)

_MAX_FACTS = 24
_MAX_MEANS = 4
_MAX_SUBSTITUTIONS = 4


def means(*statements: Term) -> list[Term]:
    """The expectations and probabilities, and the sums of them, that stand in no other."""
    found = (atom for statement in statements for atom in atoms(statement))
    return [atom for atom in dict.fromkeys(found) if _is_a_mean(atom)]


def _is_a_mean(atom: Term) -> bool:
    if atom.op == "sum":
        body = args_at(atom, derived.local(atom))[1]
        return bool(means(body)) and _is_linear(body)
    return atom.op in ("E", "P")


def _expectations(*statements: Term) -> list[Term]:
    """The outermost expectations, and the sums that hold one or a probability."""
    found = dict.fromkeys(atom for statement in statements for atom in atoms(statement))
    return [x for x in found if _is_worked_out(x)]


def _is_worked_out(atom: Term) -> bool:
    return atom.op in ("E", "sum", "prod") and any(t.op in ("E", "P") for t in subterms(atom))


def comparison(scope: Scope, goal: Term) -> Attempts:
    """One mean against another, which most often holds because it does at every outcome."""
    if METHOD in scope.search.methods_in_use or goal.op not in ("<=", "=", ">="):
        return
    left, right = (means(side) for side in goal.args)
    if all(side.op == "P" for side in goal.args):
        relate_sums(scope, *goal.args)
        ways = {"<=": [goal.args], ">=": [goal.args[::-1]], "=": [goal.args, goal.args[::-1]]}
        facts = [*takewhile(bool, (events.compare(scope, *pair) for pair in ways[goal.op]))]
        yield scope.calculate(goal, [*filter(None, facts)]) if facts else None
    elif len(left) == len(right) == 1 and {left[0].op, right[0].op} == {"P", "E"}:
        yield by_tangent(scope, goal) if goal.op != "=" else None


def of_expectations(scope: Scope, goal: Term) -> Attempts:
    """For a goal with an expectation or a probability that stands in no sum."""
    if not _is_termwise(goal):
        yield from relation(scope, goal)
    elif METHOD not in scope.search.methods_in_use and (totals := _expectations(goal)):
        stated = (x for x in _expectations(*hypotheses(scope, goal)) if x.op == "sum")
        if facts := equations(scope, stated):
            scope.learn(*facts)
            parts = (
                part for x in atoms(goal) if x.op == "sum" for part in sums.expansion(scope, x)
            )
            yield scope.calculate(goal, [*parts])
        yield in_simplest_form(scope, goal, equations(scope, totals))


def of_sums(scope: Scope, goal: Term) -> Attempts:
    """For the other goals, which a comparison of the terms is more likely to meet."""
    return relation(scope, goal) if _is_termwise(goal) else iter(())


def _is_termwise(goal: Term) -> bool:
    return all(mean.op == "sum" for mean in means(goal))


def relation(scope: Scope, goal: Term) -> Attempts:
    """At one outcome an expectation is just a number, so this method is not nested in itself."""
    if METHOD in scope.search.methods_in_use:
        return
    if any(x.op == "E" for x in atoms(goal)):
        scope.learn(*_sample_means(scope, goal))
    known = hypotheses(scope, goal) if means(goal) else []
    if not any(t.op == "E" for t in subterms(goal, *known)):
        return
    yield scope.calculate(goal)
    facts = equations(scope, _expectations(goal, *known))
    yield scope.calculate(goal, facts)
    is_about_sums = all(atom.op != "E" for atom in atoms(written_out(goal, facts)))
    yield in_simplest_form(scope, goal, facts) if is_about_sums else None
    for fact in scope.search.nested(_discoveries(scope, goal, known)):
        yield scope.calculate(goal, [fact])
        facts += [fact, *equations(scope, _expectations(fact.claim))]
        yield scope.calculate(goal, [*dict.fromkeys(facts)])
    yield in_simplest_form(scope, goal, facts)


def _sample_means(scope: Scope, goal: Term) -> Iterator[Proof]:
    """That a number in the goal is the expectation of a sample mean."""
    for stated in scope.stated("sample"):
        if stated.args[4] in atoms(goal):
            yield next(by.conjuncts(by.lemma("sample_moments", stated.args, scope.known[stated])))


def hypotheses(scope: Scope, goal: Term) -> list[Term]:
    """The known relations about the means of the random things that the goal speaks of."""
    names = {t.function or t for t in subterms(goal) if t.op in ("var", "at")}
    relations = (fact.claim for fact in scope.relations if fact.claim.op in RELATIONS)
    about_means = (claim for claim in relations if claim.scopes and means(claim))
    return [s for s in about_means if any((t.function or t) in names for t in subterms(s))]


def equations(scope: Scope, nodes: Iterable[Term]) -> list[Proof]:
    """What linearity, independence and the samples say of these, and of those that this brings."""
    facts: list[Proof] = []
    queue = [*filter(_is_worked_out, nodes)]
    for node in queue:
        new = scope.once(_equations if node.op == "E" else _termwise, node)
        facts += new
        if len(facts) < _MAX_FACTS:
            queue += (x for x in _expectations(*(f.claim for f in new)) if x not in queue)
    return facts


def _termwise(scope: Scope, total: Term) -> list[Proof]:
    """The value of a sum or a product by a theorem, or from known values of its terms."""
    if proof := next(filter(None, by_theorems(scope, total)), None):
        return [proof]
    inner, name, body = scope.under(total)
    if (value := _known_value(inner, body)) is None:
        return []
    simpler = bind(total.op, name, args_at(total, name)[0], canonical(value))
    same = scope.rule(f"{total.op}_congr", *total.args, simpler.args[1])
    if not same or total.op == "prod":
        return [*filter(None, [same])]
    if simpler.bodies[1] is ZERO:
        return [[*by.conjuncts(x)][-1] for x in (same, by.lemma("sum_zero", total.args[:1]))]
    low, high = ranges.ends(total)
    size = scope.rule("sum_range_const", low, high, ONE) if low and high else None
    return [[*by.conjuncts(same)][-1], *sums.expansion(scope, simpler), *filter(None, [size])]


def _known_value(scope: Scope, term: Term) -> Term | None:
    """A guess at a term without expectations that the known equations make equal to this one."""
    written, stated = term, [x for x in hypotheses(scope, term) if x.op == "="]
    stated = [x for x in stated if all(atom.op != "sum" for atom in atoms(x))]
    for chance in (x for x in means(*stated) if x.op == "P"):
        if (opposite := binder("P", "outcome", derived.opposite(*chance.bodies))) in means(term):
            totals = (events.complements(scope, chance, up) for up in (True, False))
            scope.learn(*filter(None, chain(*totals)))
            term = with_atoms(term, {opposite: 1 - chance})
    facts = equations(scope, _expectations(term, *stated))
    term, stated = written_out(term, facts), [written_out(x, facts) for x in stated]
    while stated and means(term):
        stated.sort(key=lambda equation: len(means(equation)))
        first = stated.pop(0)
        gap = first.args[0] - first.args[1]
        roots = ({node: root} for node in means(first) if (root := linear_root(gap, node)))
        for value in islice(roots, 1):
            term, stated = with_atoms(term, value), [with_atoms(x, value) for x in stated]
    is_simpler = term is not written and all(t.op != "E" for t in subterms(canonical(term)))
    return term if is_simpler else None


def _equations(scope: Scope, node: Term) -> list[Proof]:
    learn_at_its_rate(scope, node)
    if proof := next(filter(None, by_theorems(scope, node)), None):
        return [proof]
    if found := evaluated(scope, node):
        return [found.equation]
    is_positive = node.bodies[0].op == "exp" and has_independence(scope)
    sign = by_tangent(scope, apply(">=", node, 0)) if is_positive else None
    return [*_of_samples(scope, node), *filter(None, [sign])]


def _of_samples(scope: Scope, node: Term) -> list[Proof]:
    [x] = args_at(node, outcome := derived.local(node))
    scope.notice(x)
    for stated in scope.stated("sample"):
        [mean], known = args_at(stated.args[0], outcome), scope.known[stated]
        if x is mean or x is mean**2:
            moments = by.lemma("sample_moments", stated.args, known)
            return [*by.conjuncts(moments)][: 1 + (x is not mean)]
        if x.op == "exp" and [y for _, y in pieces(x.args[0], outcome)] == [mean]:
            [(rate, _)] = pieces(x.args[0], outcome)
            return [*filter(None, [scope.rule("sample_mgf", *stated.args, rate)])]
    return []


def _discoveries(scope: Scope, goal: Term, known: list[Term]) -> Iterator[Proof]:
    """Relations that may give the goal, the most likely first."""
    own, others = means(goal), means(*known)
    for variant in reversed([goal, *_with_hypotheses(goal, known)]):
        for inequality in _smooth_inequalities(variant):
            yield from filter(None, [by_tangent(scope, inequality)])
    for x in own:
        for y in (y for y in others if y not in own and "E" in (x.op, y.op)):
            yield from filter(None, (by_tangent(scope, apply(op, x, y)) for op in ("<=", ">=")))
    wanted = needs(written_out(goal, equations(scope, own)), ("E",))
    for (x, up), (y, way) in permutations(wanted, 2) if len(wanted) <= _MAX_MEANS else ():
        if up and not way and x is not y:
            yield from filter(None, [by_tangent(scope, apply("<=", x, y))])
    for node in (x for x in means(goal, *known) if x.op == "E"):
        yield from _range(scope, node)


def _with_hypotheses(goal: Term, known: list[Term]) -> Iterator[Term]:
    """The goal with a mean in place of a number that a hypothesis compares with that mean."""
    variant = goal
    for hypothesis in known[:_MAX_SUBSTITUTIONS]:
        shared = [x for x in atoms(hypothesis) if x in atoms(goal) and x.op in ("var", "at")]
        for name in (
            shared[-1:] if {*means(hypothesis)} - {*means(goal)} or hypothesis.op == "=" else ()
        ):
            if value := threshold(hypothesis, name):
                yield (variant := with_atoms(variant, {name: value}))


def _smooth_inequalities(goal: Term) -> Iterator[Term]:
    """The goal as inequalities, with each way of resolving an `abs`, `min` or `max` of means."""
    if goal.op not in INEQUALITIES:
        for op in ("<=", ">=") if goal.op == "=" else ():
            yield from _smooth_inequalities(apply(op, *goal.args))
        return
    kinks = (t for t in subterms(goal, whole=ATOMS) if t.op in ("abs", "min", "max") and means(t))
    if not (kink := next(kinks, None)):
        yield apply(goal.op[0] + "=", *goal.args)
        return
    for branch in (kink.args[0], -kink.args[0]) if kink.op == "abs" else kink.args:
        yield from _smooth_inequalities(with_atoms(goal, {kink: branch}))


def _range(scope: Scope, node: Term) -> Iterator[Proof]:
    inner, outcome = scope.inside("outcome")
    inner.notice(x := args_at(node, outcome)[0])
    for end in dict.fromkeys([ZERO, *fixed_ends(inner, x, outcome)]):
        yield from filter(None, (by_tangent(scope, apply(op, node, end)) for op in (">=", "<=")))


def by_tangent(scope: Scope, inequality: Term) -> Proof | None:
    """A divisor that is a mean is multiplied out first, if that leaves the inequality linear."""
    divisors = [t.args[1] for t in subterms(inequality, whole=ATOMS) if t.op == "/"]
    divisors = [x for x in divisors if x.op in ("E", "P")]
    for factor in [ONE, *divisors] if divisors else ():
        if _is_linear(cleared := canonical(by.gap(inequality) * factor)):
            proof = scope.once(_by_tangent, apply(">=", cleared, 0))
            return proof and scope.calculate(inequality, [proof])
    return scope.once(_by_tangent, inequality)


def _is_linear(term: Term) -> bool:
    parts = ((x, c, y) for x in means(term) for c, y in pieces(term, x))
    return all(y is ONE or (y is x and not means(c)) for x, c, y in parts)


def _by_tangent(scope: Scope, inequality: Term) -> Proof | None:
    inner, outcome = scope.inside("outcome")
    gap, nodes = by.gap(inequality), means(inequality)
    names = {node: fresh("mean", "real", serial) for serial, node in enumerate(nodes)}
    general, back = with_atoms(gap, names), {name: node for node, name in names.items()}
    try:
        slopes = [substitute(derivative(general, name).slope, back) for name in names.values()]
    except RuleError:
        return None
    slopes = [*map(canonical, slopes)]
    rest = canonical(gap - sum((c * x for c, x in zip(slopes, nodes, strict=True)), ZERO))
    parts = [(c, _realised(node, outcome)) for c, node in zip(slopes, nodes, strict=True)]
    if not nodes or not (plane := combined(scope, outcome, [(rest, ONE), *parts])):
        return None
    [value] = args_at(plane.integrable.claim, outcome)
    if not (holds := at_an_outcome(inner, apply("<=", ZERO, value), outcome)):
        return None
    zero = [*by.conjuncts(by.lemma("expectation_const", (ZERO,)))]
    terms = function([outcome], ZERO), plane.integrable.claim.args[0]
    premises = zero[0], plane.integrable, derived.generalized(outcome, holds)
    facts = [by.lemma("expectation_le", terms, *premises), zero[1], plane.equation]
    for node, (_, x) in zip(nodes, parts, strict=True):
        if (mean := bind("E", outcome, x)) is not node:
            facts += filter(None, [_mean_of_realised(scope, mean, node)])
    return scope.calculate(inequality, facts)


def _realised(term: Term, outcome: Term) -> Term:
    """The random number whose expectation is the term, if the term is linear in its means."""
    if term.op in ("E", "P"):
        [body] = args_at(term, outcome)
        return body if term.op == "E" else apply("indicator", body)
    if term.op == "sum" and _is_a_mean(term):
        guard, body = args_at(term, name := derived.local(term))
        return bind("sum", name, guard, _realised(body, outcome))
    return with_atoms(term, {node: _realised(node, outcome) for node in means(term)})


def _mean_of_realised(scope: Scope, mean: Term, node: Term) -> Proof | None:
    if not (found := evaluated(scope, mean)):
        return None
    same = scope.prove(apply("=", found.equation.claim.args[1], node))
    return same and by.transitive(found.equation, same)


def in_simplest_form(scope: Scope, goal: Term, facts: list[Proof]) -> Proof | None:
    """Prove the goal with its expectations written out, as other methods may then apply."""
    if (simpler := written_out(goal, facts)) is goal:
        return None
    proof = scope.prove(isolated(scope, apply(goal.op, *map(canonical, simpler.args))))
    return scope.calculate(goal, [*facts, proof], hard=True) if proof else None


def isolated(scope: Scope, goal: Term) -> Term:
    """A goal about a single sum or expectation, as the bound that it asks of that."""
    match needs(goal) if goal.op in ("<=", ">=") else []:
        case [(Term("sum" | "E") as node, up)] if asked := threshold(goal, node):
            return apply("<=" if up else ">=", node, scope.simplified(asked))
    return goal


def written_out(term: Term, facts: list[Proof]) -> Term:
    values = {fact.claim.args[0]: fact.claim.args[1] for fact in facts if fact.claim.op == "="}
    for _ in values:
        term = with_atoms(term, values)
    return term


def ends(scope: Scope, node: Term, up: bool) -> Iterator[Term]:
    """Guesses at a bound on an expectation: its simplest form, or what a hypothesis implies."""
    if METHOD in scope.search.methods_in_use:
        return
    learn_at_its_rate(scope, node)
    known = hypotheses(scope, node)
    facts = equations(scope, _expectations(node, *known))
    if (simpler := written_out(node, facts)) is not node:
        simpler = canonical(simpler)
        for chance, way in moving(simpler, up, ("P",)):
            stated = (end for x in known for end in bounds_in(x, chance, way))
            yield from (with_atoms(simpler, {chance: end}) for end in stated)
        yield simpler
        return
    for hypothesis in known:
        yield from bounds_in(written_out(hypothesis, facts), node, up)
    for fact in facts:
        yield from bounds_in(written_out(fact.claim, facts), node, up)
    inner, outcome = scope.inside("outcome")
    [x] = args_at(node, outcome)
    if up and x.op != "at" and not x.scopes and (size := magnitude(inner, x, outcome)):
        yield size.claim.args[1]
