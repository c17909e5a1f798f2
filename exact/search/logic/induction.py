"""Recurrences of sums, products and factorials, and induction on a whole number by them."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations, permutations, product

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.fresh import fresh
from exact.search.logic import derived, ranges, sums, termwise
from exact.search.logic.monomials import difference, pieces
from exact.search.logic.relevance import COMPOUND, atoms
from exact.search.logic.scope import Attempts, Scope, first
from exact.search.logic.shapes import bounds_in, needs
from exact.search.matching import variables
from exact.terms.binders import args_at, bind, function, guarded_at, implies
from exact.terms.term import ZERO, Term, apply, substitute, subterms

_Step = Callable[[Scope, Term, list[Proof]], Proof | None]
"""Proves the goal at m + 1, given the recurrences of its atoms."""

_MAX_UNFOLDED = 8
_WEAK = ("<=", "=", ">=")


def direct(scope: Scope, goal: Term) -> Attempts:
    """The step must follow by arithmetic, so a goal that is not inductive costs little."""
    if goal.op != "!=" and scope.search.nesting < 2:
        yield from _induction(scope, goal, lambda s, x, facts: s.calculate(x, facts, hard=True))


def strengthened(scope: Scope, goal: Term) -> Attempts:
    """Keep the last term that a telescoping sum leaves, which the goal has dropped by its sign."""
    for node, up in needs(goal, ("sum",)) if goal.op != "=" and not scope.search.nesting else ():
        if not (high := ranges.ends(node)[1]):
            continue
        inner, j, body = scope.under(node)
        stated = (end for fact in inner.relations for end in bounds_in(fact.claim, body, up))
        for term in dict.fromkeys([body, *stated]):
            parts = [c * m for c, m in pieces(term, j) if _looks_ahead(m, j)]
            if parts and len(parts) < len(pieces(term, j)):
                left = substitute(reduce(Term.__add__, parts), {j: high})
                scope.notice(stronger := substitute(goal, {node: node - left}))
                proof = first(direct(scope, stronger))
                yield proof and scope.calculate(goal, [proof], hard=True)


def by_potential(scope: Scope, goal: Term) -> Attempts:
    """A term that is known not to rise from t to t + 1 stays below its first value."""
    counters = _counters(scope, goal) if not scope.search.nesting else []
    for stated, n in product(scope.statements("forall"), counters):
        low = ranges.outer_ends(stated)[0] if stated.value == "int" else None
        relation = guarded_at(stated, t := derived.local(stated))[1]
        for later, earlier in permutations(relation.args) if low and relation.op in _WEAK else ():
            moved = ranges.spelled(substitute(earlier, {t: t + 1}))
            if low and t in subterms(later) and difference(moved, ranges.spelled(later)) == 0:
                ends = {later: substitute(earlier, {t: n}), earlier: substitute(earlier, {t: low})}
                scope.notice(claim := apply(relation.op, *(ends[x] for x in relation.args)))
                proof = first(direct(scope, claim))
                yield proof and scope.calculate(goal, [proof], hard=True)


def _looks_ahead(term: Term, j: Term) -> bool:
    places = (x.args[0] for x in atoms(term) if x.op == "at" and x.args[0].sort == "int")
    return any(difference(place, j) == 1 for place in places)


def with_search(scope: Scope, goal: Term) -> Attempts:
    def step(inner: Scope, claim: Term, facts: list[Proof]) -> Proof | None:
        inner.learn(*facts)
        return inner.prove(claim)

    if scope.search.leeway > 1:
        yield from _induction(scope, goal, step)


def factorials(scope: Scope, goal: Term) -> Attempts:
    """Write binomial coefficients in factorials, and relate those whose arguments are close."""
    binomials = [atom for atom in atoms(goal) if atom.op == "choose"]
    if any(atom.op not in ("choose", "factorial", "var") for atom in atoms(goal)):
        return
    facts = [*filter(None, (scope.rule("choose_eq", *atom.args) for atom in binomials))]
    for fact in facts:
        scope.notice(fact.claim)
    spoken = (x for s in (goal, *(f.claim for f in facts)) for x in atoms(s) if x.op == "factorial")
    places = dict.fromkeys(ranges.spelling(x.args[0]) for x in spoken)
    for n in places:
        gaps = (difference(n, other) for other in (*places, ZERO))
        count = min((gap for gap in gaps if gap and 0 < gap <= _MAX_UNFOLDED), default=0)
        # The row that leads to the next factorial also says that this one is at least 1.
        for step in range(int(count) + 1):
            ends = ranges.spelling(n - step), ranges.spelling(n - step + 1)
            facts += filter(None, [scope.rule("factorial_succ", *ends)])
    if places:
        facts.append(by.lemma("factorial_zero", (ZERO,), by.reflexive(ZERO)))
        yield scope.calculate(goal, [part for x in facts for part in by.conjuncts(x)], hard=True)


def _induction(scope: Scope, goal: Term, step: _Step) -> Attempts:
    """Show the goal for each value of a counter from its least up to the one at hand."""
    if "induction" in scope.search.methods_in_use or any(x.op in ("P", "E") for x in atoms(goal)):
        return
    for n in _counters(scope, goal):
        for least in _starts(scope, n):
            with scope.search.using("induction"):
                proof = _from(scope, goal, n, least, step)
            yield proof


def _from(scope: Scope, goal: Term, n: Term, least: Term, step: _Step) -> Proof | None:
    def at(value: Term) -> Term:
        return substitute(goal, {n: value})

    inner, m = scope.inside("int")
    started, before, within = apply(">=", m, least), apply("<=", m, n), apply("<=", m + 1, n)
    inner = inner.assuming(started).assuming(within).assuming(at(m))
    facts = _recurrences(inner, at(m + 1), at(m), m)
    facts += filter(None, [_increment(inner, at(m + 1), at(m), facts)])
    if not (later := step(inner, at(m + 1), facts)):
        return None
    scope.learn(*(fact for atom in atoms(at(least)) for fact in _values(scope, atom)))
    if not (base := scope.prove(at(least))) or not (reached := scope.prove(apply(">=", n, least))):
        return None
    earlier = implies(before, at(m))
    hypothesis = derived.detached(by.suppose(earlier), by.linear(before, by.suppose(within)))
    later = derived.implication(within, at(m + 1), derived.cut(hypothesis, later))
    later = derived.implication(earlier, later.claim, later)
    every = by.lemma(
        "induction",
        (function([m], earlier), least),
        derived.implication(apply("<=", least, n), at(least), base),
        derived.generalized(m, derived.implication(started, later.claim, later)),
    )
    at_n = derived.detached(derived.specialized(every, n), reached)
    return derived.detached(at_n, by.linear(apply("<=", n, n)))


def _increment(scope: Scope, later: Term, earlier: Term, facts: list[Proof]) -> Proof | None:
    """That the gap of an inequality does not shrink, if its sums cancel in the difference."""
    sides = (fact.claim.args for fact in facts if fact.claim.op == "=")
    unfolded = {left: right for left, right in sides if left.op == "sum"}
    if later.op == "=" or not unfolded:
        return None
    gain = ranges.spelled(substitute(by.gap(later), unfolded) - by.gap(earlier))
    gain = scope.simplified(gain)
    if any(atom.op in COMPOUND for atom in atoms(gain)):
        return None
    return scope.calculate(apply(">=", gain, 0), hard=True)


def _recurrences(scope: Scope, later: Term, earlier: Term, m: Term) -> list[Proof]:
    """Each sum, product, factorial and power at m + 1 in terms of itself at m, and their signs."""
    known = [t for t in subterms(earlier) if not t.loose]
    facts: list[Proof] = []
    queue = [t for t in subterms(later) if not t.loose and m in subterms(t)]
    seen = {*queue, *known}
    tails = (t for t in known if t.op == "sum" and m in subterms(ranges.ends(t)[0] or ZERO))
    facts += filter(None, (sums.first_term(scope, tail) for tail in tails))
    falling = [t for t in known if t.op == "factorial" and _falls(t.args[0], m)]
    facts += filter(None, (_unfolded(scope, term, queue) for term in falling))
    queue = [t for t in queue if t.op != "factorial" or not _falls(t.args[0], m)]
    for term in queue:
        if len(facts) < _MAX_UNFOLDED and (fact := _unfolded(scope, term, known)):
            facts.append(fact)
            new = [t for t in subterms(fact.claim) if not t.loose and t not in seen]
            # The last term of a sum may hold one that ends at m + 1 too.
            queue += [t for t in new if t.op == "sum" and t.args[1] is not term.args[-1]]
            queue += [t for t in new if t.op == "factorial" and _is_just_above(t, known)]
            seen.update(new)
    for statement in later, *(fact.claim for fact in facts):
        scope.notice(statement)
    spoken = dict.fromkeys(atom for fact in facts for atom in atoms(fact.claim))
    signs = [sign for atom in spoken for sign in termwise.signs(scope, atom)]
    return [*(part for fact in facts for part in by.conjuncts(fact)), *signs]


def _is_just_above(factorial: Term, known: list[Term]) -> bool:
    gaps = (difference(factorial.args[0], t.args[0]) for t in known if t.op == "factorial")
    return any(gap in (1, 2) for gap in gaps)


def _falls(place: Term, m: Term) -> bool:
    return difference(substitute(place, {m: m + 1}), place) == -1


def _unfolded(scope: Scope, term: Term, known: list[Term]) -> Proof | None:
    """One step of the recurrence of a term, which leads to a known term if it can."""

    def before(end: Term, others: list[Term | None]) -> Term:
        exact = (other for other in others if other and difference(end, other) == 1)
        return next(exact, ranges.spelling(end - 1))

    alike = [other for other in known if other.op == term.op]
    if term.op in ("sum", "prod"):
        (low, high), f = ranges.ends(term), term.args[1]
        if not (low and high):
            return None
        last = before(high, [ranges.ends(other)[1] for other in alike if other.args[1] is f])
        if term.op == "sum" and not term.bodies[1].loose:
            return scope.rule("sum_range_const", low, high, term.bodies[1])
        if term.op == "sum":
            return scope.rule("sum_range_last", low, last, high, f)
        return scope.theorem("prod_range_last", a=low, c=last, b=high, f=f)
    if term.op == "factorial":
        [n] = term.args
        return scope.rule("factorial_succ", before(n, [other.args[0] for other in alike]), n)
    if term.op == "^" and term.args[1].sort == "int" and variables(term.args[1]):
        x, n = term.args
        if not scope.prove(apply(">", x, 0)):
            last = before(n, [other.args[1] for other in alike if other.args[0] is x])
            return scope.theorem("pow_succ", x=x, m=last, n=n)
    return None


def _values(scope: Scope, atom: Term) -> Iterator[Proof]:
    """The equations that evaluate a short product or a small factorial."""
    if atom.op == "factorial" and (n := difference(atom.args[0], ZERO)) is not None:
        if n == 0:
            yield from filter(None, [scope.rule("factorial_zero", *atom.args)])
        elif 0 < n <= _MAX_UNFOLDED and (fact := _unfolded(scope, atom, [])):
            yield fact
            yield from _values(scope, apply("factorial", ranges.spelling(atom.args[0] - 1)))
    low, high = ranges.ends(atom) if atom.op == "prod" else (None, None)
    if low and high and (span := difference(high, low)) is not None and span < _MAX_UNFOLDED:
        if span < 0:
            yield from filter(None, [scope.rule("prod_empty", *atom.args)])
        elif fact := _unfolded(scope, atom, []):
            yield fact
            j = fresh("factor", "int")
            shorter = ranges.between(low, j, ranges.spelling(high - 1))
            yield from _values(scope, bind("prod", j, shorter, args_at(atom, j)[1]))


def _counters(scope: Scope, goal: Term) -> list[Term]:
    """The whole numbers in which some atom of the goal has a recurrence."""
    recurrent = {
        x.function
        for statement in scope.stated("forall")
        for x, y in combinations(subterms(derived.core(statement)), 2)
        if x.function and x.function is y.function and _is_a_shift(x.args[0], y.args[0])
    }
    places: list[Term] = []
    fixed: set[Term] = set()
    for atom in atoms(goal):
        if atom.op in ("sum", "prod") and all(ends := ranges.ends(atom)):
            places += filter(None, ends[1:])
            fixed.update(variables(atom.args[1]))
        elif atom.op == "sum" and ranges.ends(atom)[0]:
            fixed.update(variables(atom.args[1]))
        elif atom.op == "factorial" or (atom.function and atom.function in recurrent):
            places.append(atom.args[0])
        elif atom.op in COMPOUND:
            fixed.update(variables(atom))
    names = dict.fromkeys(name for place in places for name in variables(place))
    return [name for name in names if name.sort == "int" and name not in fixed]


def _is_a_shift(x: Term, y: Term) -> bool:
    return x.sort == y.sort == "int" and bool(difference(x, y))


def _starts(scope: Scope, n: Term) -> list[Term]:
    """The stated lower bounds: the greatest literal, and the last that is none."""
    lows = [
        ranges.spelling(low + 1 if by.is_strict(fact.claim) else low)
        for fact in scope.relations
        if fact.claim.op != "="
        for low in bounds_in(fact.claim, n, False)
        if low.sort == "int" and n not in subterms(low) and not low.scopes
    ]
    literals = sorted((low for low in lows if low.op == "num"), key=lambda low: low.value)
    return [*literals[-1:], *[low for low in lows if low.op != "num"][-1:]]
