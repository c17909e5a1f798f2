"""Chooses instances of earlier theorems about numbers, and proves their hypotheses."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.arithmetic.context import Context
from exact.search.evidence import Known, is_plain
from exact.search.matching import Binding, match, match_all, unbound
from exact.search.retrieval import instance, supposed_by
from exact.terms.binders import replaced
from exact.terms.signature import BINDERS, FUNCTIONS
from exact.terms.term import RELATIONS, Term, subterms, unknowns

_MAX_BINDINGS = 40
_MAX_INSTANCES = 12


def _applications(*terms: Term) -> list[Term]:
    def applies(t: Term) -> bool:
        return (
            t.op in FUNCTIONS or bool(t.symbol.numerics) or (t.op == "^" and t.args[1].op != "num")
        )

    return [t for t in reversed(list(subterms(*terms))) if applies(t) and unknowns(t)]


def _cover(patterns: Sequence[Term], terms: Sequence[Term], binding: Binding) -> Iterator[Binding]:
    """Match each application of the conclusion that has a free variable to one of the step."""
    pattern = next((p for p in patterns if unbound(p, binding)), None)
    if pattern is None:
        yield binding
        return
    for term in terms:
        for more in match(pattern, term, binding, True) if term.op == pattern.op else ():
            yield from _cover(patterns, terms, more)


def _bindings(conclusion: Term, claim: Term, statements: Sequence[Term]) -> Iterator[Binding]:
    names = [t for t in subterms(claim, *statements) if t.op == "var"]
    whole = [
        list(zip(conclusion.args, args, strict=True)) for args in (claim.args, claim.args[::-1])
    ]
    partial = chain(
        *(match_all(pairs, {}, True) for pairs in whole),
        [{}] if set(unbound(conclusion, {})) <= set(names) else [],
        _cover(_applications(conclusion), _applications(claim, *statements), {}),
    )
    for binding in islice(partial, _MAX_BINDINGS):
        free = unbound(conclusion, binding)
        if set(free) <= set(names):
            yield binding
        for values in islice(permutations(unknowns(claim), len(free)), 24) if free else ():
            yield from match_all(zip(free, values, strict=True), binding)


def cite(ctx: Context, claim: Term, known: Sequence[Known]) -> Iterator[Proof]:
    """Instances of the theorems. One that is not cited must be mostly about the atoms at hand."""
    if claim.op not in RELATIONS or claim.op == "!=":
        return
    statements = [source.claim for source in ctx.sources]
    goal = ctx.ratio(by.gap(claim))
    spoken = {*goal.atoms(), *(atom for fact in ctx.facts for atom in fact.atoms)}
    spoken |= {variable for atom in spoken for variable in atom.variables}
    kinds = {term.op for term in _applications(claim, *statements)}
    candidates = []
    for theorem in (t for t in known if t.claim.op in RELATIONS and is_about_numbers(t)):
        if {term.op for term in _applications(theorem.claim)} <= kinds or theorem.cited:
            bindings = islice(_bindings(theorem.claim, claim, statements), _MAX_BINDINGS)
            changes = (tuple((x, y) for x, y in b.items() if x is not y) for b in bindings)
            candidates += [(theorem, terms) for terms in dict.fromkeys(changes)]
    seen, count = set(), 0
    # A theorem whose names stay as they are is the likeliest to be meant.
    for theorem, terms in sorted(candidates, key=lambda candidate: bool(candidate[1])):
        stated = replaced(theorem.claim, dict(terms))
        if not _seems_true(ctx, stated):
            continue
        p = ctx.ratio(by.gap(stated)).above.primitive()
        shared = sum(bool(atom.arguments and atom.variables) for atom in p.atoms if atom in spoken)
        foreign = shared < 3 and not spoken.issuperset(atom for atom in p.atoms if atom.variables)
        if p in seen or not p.atoms or (foreign and not theorem.cited):
            continue
        if (proof := theorem.proof()) and (found := _apply(ctx, proof, dict(terms))):
            seen.add(p)
            yield found
            if (count := count + 1) == _MAX_INSTANCES:
                return


def _seems_true(ctx: Context, statement: Term) -> bool:
    sampled = set(unknowns(statement)) <= ctx.samples.points.keys()
    return sampled and (statement.op in ("or", "!=") or ctx.samples.hold(statement))


def _apply(ctx: Context, proof: Proof, binding: Binding) -> Proof | None:
    def prove(need: Term) -> Proof | None:
        return next((s for s in ctx.sources if s.claim is need), None) or ctx.prove(need, 2)

    needs = [replaced(need, binding) for need in supposed_by(proof)]
    plausible = all(is_plain(need) and _seems_true(ctx, need) for need in needs)
    return instance(proof, binding, prove) if plausible else None


def is_about_numbers(theorem: Known) -> bool:
    """Whether it has no families or quantifiers. Only a cited theorem has its hypotheses read."""
    proof = theorem.proof() if theorem.cited else None
    written = subterms(theorem.claim, *theorem.hypotheses, *(supposed_by(proof) if proof else ()))
    return not any(
        t.op in ("at", "rank", "factorial", "choose", "not", "and", *BINDERS) for t in written
    )
