"""Proves a statement for any value of a long formula that it repeats, such as a defined radius."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice, permutations

from exact.kernel.certificate import Proof, in_order
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.arithmetic.context import samples_of
from exact.search.evidence import Known
from exact.search.fresh import fresh, has_role
from exact.search.matching import Binding, match, unbound
from exact.search.retrieval import instance
from exact.terms.binders import replaced
from exact.terms.sorts import NUMBERS
from exact.terms.term import INEQUALITIES, Term, apply, substitute, subterms, unknowns

Prove = Callable[[Sequence[Proof], Term], Proof | None]
"""Proves a statement from these facts."""

_ROLE = "formula"
_LONG = 6
_CHOICES = 3
_BOUNDS = ([(">", 1), (">=", 1), (">", 0), (">=", 0)], [("<", 1), ("<=", 1)])
"""From below and from above, each with the strongest first."""


def generalized(claim: Term, facts: Sequence[Proof], prove: Prove) -> Iterator[Proof | None]:
    """All that is kept of a formula is its sign and its order with 1."""
    if claim.op not in INEQUALITIES or any(has_role(x, _ROLE) for x in unknowns(claim)):
        return
    statements = tuple(fact.claim for fact in facts)
    for formulas in islice(_choices(claim, statements), _CHOICES):
        names = {x: fresh(_ROLE, x.sort, place) for place, x in enumerate(formulas)}
        bounds = {
            bound: partial(prove, _about(x, facts), bound)
            for x in formulas
            for bound in _likely_bounds(x, tuple(fact.claim for fact in _about(x, facts)))
        }
        yield _for_any(names, claim, facts, bounds, prove)


def without_divergences(
    claim: Term, facts: Sequence[Proof], known: Sequence[Known], prove: Prove
) -> Iterator[Proof | None]:
    """Of a divergence that only the facts speak of, the bounds in the library are kept."""
    found = _divergences(*(fact.claim for fact in facts))
    if not found or _divergences(claim):
        return
    others = [fact for fact in facts if not _divergences(fact.claim)]
    if chained := [link for x in found for link in _across(x, facts)]:
        yield _from_some(claim, [*others, *chained], prove)
    names = {x: fresh("divergence", "real", place) for place, x in enumerate(found)}
    yield _for_any(names, claim, facts, {}, prove)
    for theorem in known:
        patterns = _divergences(theorem.claim) if theorem.claim.op in INEQUALITIES else []
        bindings = (b for x in patterns[:1] for y in found for b in match(x, y, {}))
        bounds = {
            replaced(theorem.claim, binding): partial(_instance, theorem, binding, others, prove)
            for binding in bindings
            if not unbound(theorem.claim, binding)
        }
        yield _for_any(names, claim, facts, bounds, prove) if bounds else None


def _across(middle: Term, facts: Sequence[Proof]) -> Iterator[Proof]:
    """That each lower bound on the term is at most each upper bound."""
    bounds = [(fact, *sides(fact.claim)) for fact in facts if fact.claim.op in INEQUALITIES]
    for (below, high, least), (above, most, low) in permutations(bounds, 2):
        if high is low is middle and not _divergences(least, most):
            yield by.linear(apply("<=", least, most), below, above)


def _from_some(claim: Term, facts: Sequence[Proof], prove: Prove) -> Proof | None:
    """A proof from fewer facts, unless a point shows that they are too few."""
    samples = samples_of(facts, unknowns(claim, *(fact.claim for fact in facts)))
    return None if claim.op in INEQUALITIES and samples.refute(claim) else prove(facts, claim)


def _divergences(*statements: Term) -> list[Term]:
    return [term for term in subterms(*statements) if term.op == "binary_kl" and unknowns(term)]


def _instance(
    theorem: Known, binding: Binding, facts: Sequence[Proof], prove: Prove
) -> Proof | None:
    proof = theorem.proof()
    return proof and instance(proof, binding, lambda need: prove(_about(need, facts), need))


def _for_any(
    names: dict[Term, Term],
    claim: Term,
    facts: Sequence[Proof],
    bounds: Mapping[Term, Callable[[], Proof | None]],
    prove: Prove,
) -> Proof | None:
    """Prove the claim with a name for each formula. A bound is proved only if it was used."""
    general, stated = substitute(claim, names), {fact.claim: fact for fact in facts}
    given = _linked(general, {substitute(x, names): x for x in (*stated, *bounds)})
    sources = [*map(by.suppose, given)]
    samples = samples_of(sources, unknowns(*given, general))
    is_refuted = general.op in INEQUALITIES and samples.refute(general)
    if not samples.count or is_refuted or not (proof := prove(sources, general)):
        return None
    supposed = {step.claim for step in in_order(proof) if step.rule == "suppose"}
    premises = [stated.get(x) or bounds[x]() for key, x in given.items() if key in supposed]
    terms = tuple(term for formula, name in names.items() for term in (name, formula))
    shown = (proof, *filter(None, premises))
    return Proof("instantiate", claim, shown, terms) if all(premises) else None


def _choices(claim: Term, statements: Sequence[Term]) -> Iterator[list[Term]]:
    """The outermost of the repeated formulas: all at once, each alone, and then those in them."""
    uses = Counter(arg for term in subterms(claim, *statements) for arg in term.args)
    candidates = (x for x in subterms(claim) if x.sort in NUMBERS and x not in claim.args)
    repeated = [x for x in candidates if uses[x] > 1 and x.size >= _LONG and unknowns(x)]
    while repeated:
        inside = {*subterms(*(arg for x in repeated for arg in x.args))}
        outermost = [x for x in repeated if x not in inside]
        yield outermost
        yield from ([x] for x in outermost if len(outermost) > 1)
        repeated = [x for x in repeated if x in inside]


def _about(term: Term, facts: Sequence[Proof]) -> list[Proof]:
    """The facts that speak of its unknowns and no others."""
    own = {*unknowns(term)}
    return [fact for fact in facts if own.issuperset(unknowns(fact.claim))]


@lru_cache(maxsize=256)
def _likely_bounds(formula: Term, statements: tuple[Term, ...]) -> list[Term]:
    samples = samples_of([*map(by.suppose, statements)], unknowns(formula))
    found: list[Term] = []
    for side in _BOUNDS if samples.count else ():
        bounds = (apply(op, formula, end) for op, end in side)
        found += islice((x for x in bounds if samples.meeting(x).count == samples.count), 1)
    return found


def _linked(claim: Term, statements: dict[Term, Term]) -> dict[Term, Term]:
    """The entries whose keys a chain of shared unknowns leads to."""
    reached, count = {*unknowns(claim)}, -1
    while len(reached) > count:
        count = len(reached)
        reached.update(*(own for own in map(unknowns, statements) if not reached.isdisjoint(own)))
    return {key: x for key, x in statements.items() if not reached.isdisjoint(unknowns(key))}
