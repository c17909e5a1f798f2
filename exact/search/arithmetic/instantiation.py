"""Applies earlier theorems: matches their conclusions to the step, then proves their hypotheses."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, permutations

from exact.kernel.certificate import Proof
from exact.kernel.rules import check, instantiated
from exact.search import inferences as by
from exact.search.arithmetic.context import Context
from exact.search.evidence import Known, is_plain
from exact.terms.signature import BINDERS, FUNCTIONS
from exact.terms.sorts import fits
from exact.terms.term import RELATIONS, Term, substitute, subterms, unknowns

Binding = dict[Term, Term]
"""A value for each variable."""

_MAX_BINDINGS = 40
_MAX_INSTANCES = 12
_INVERSES: dict[tuple[str, int], Callable[[Term, Term], Term]] = {
    ("+", 0): lambda value, other: value - other,
    ("+", 1): lambda value, other: value - other,
    ("-", 0): lambda value, other: value + other,
    ("-", 1): lambda value, other: other - value,
    ("*", 0): lambda value, other: value / other,
    ("*", 1): lambda value, other: value / other,
    ("/", 0): lambda value, other: value * other,
    ("/", 1): lambda value, other: other / value,
    ("neg", 0): lambda value, other: -value,
}


def _free(pattern: Term, binding: Binding) -> list[Term]:
    return [t for t in subterms(pattern) if t.op == "var" and t not in binding]


def _match(pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
    """Bindings under which the pattern may equal the term. Normal forms have the last word."""
    if pattern.op == "at":
        family, value = pattern.function, term.function
        if value and binding.get(family, value) is value:
            yield from _match(pattern.args[0], term.args[0], binding | {family: value})
    elif not (free := _free(pattern, binding)):
        yield binding
    elif pattern.op == "var":
        if fits(term.sort, pattern.sort):
            yield binding | {pattern: term}
    elif pattern is term and all(binding.get(x, x) is x for x in subterms(term) if x.op == "var"):
        yield binding | {name: name for name in free}
    else:
        if pattern.op == term.op:
            commutes = term.op in ("+", "*", "min", "max")
            for args in [term.args, term.args[::-1]][: 1 + commutes]:
                yield from _match_all(list(zip(pattern.args, args, strict=True)), binding)
        open_places = [i for i, arg in enumerate(pattern.args) if _free(arg, binding)]
        if len(free) == len(open_places) == 1 and (pattern.op, open_places[0]) in _INVERSES:
            other = substitute(pattern.args[open_places[0] - 1], binding)
            value = _INVERSES[pattern.op, open_places[0]](term, other)
            yield from _match(pattern.args[open_places[0]], value, binding)


def _match_all(pairs: Sequence[tuple[Term, Term]], binding: Binding) -> Iterator[Binding]:
    if not pairs:
        yield binding
        return
    for more in _match(*pairs[0], binding):
        yield from _match_all(pairs[1:], more)


def _applications(*terms: Term) -> list[Term]:
    def applies(t: Term) -> bool:
        return t.op in FUNCTIONS or t.op == "at" or (t.op == "^" and t.args[1].op != "num")

    return [t for t in reversed(list(subterms(*terms))) if applies(t) and unknowns(t)]


def _cover(patterns: Sequence[Term], terms: Sequence[Term], binding: Binding) -> Iterator[Binding]:
    """Match each application of the conclusion that has a free variable to one of the step."""
    pattern = next((p for p in patterns if _free(p, binding)), None)
    if pattern is None:
        yield binding
        return
    for term in terms:
        for more in _match(pattern, term, binding) if term.op == pattern.op else ():
            yield from _cover(patterns, terms, more)


def _bindings(conclusion: Term, claim: Term, statements: Sequence[Term]) -> Iterator[Binding]:
    names = [t for t in subterms(claim, *statements) if t.op == "var"]
    whole = [
        list(zip(conclusion.args, args, strict=True)) for args in (claim.args, claim.args[::-1])
    ]
    partial = chain(
        *(_match_all(pairs, {}) for pairs in whole),
        [{}] if set(_free(conclusion, {})) <= set(names) else [],
        _cover(_applications(conclusion), _applications(claim, *statements), {}),
    )
    for binding in islice(partial, _MAX_BINDINGS):
        free = _free(conclusion, binding)
        if set(free) <= set(names):
            yield binding
        for values in islice(permutations(unknowns(claim), len(free)), 24) if free else ():
            yield from _match_all(list(zip(free, values, strict=True)), binding)


@lru_cache(maxsize=256)
def supposed_by(proof: Proof) -> list[Term]:
    return sorted(check(proof)[0].supposed, key=str)


def cite(ctx: Context, claim: Term, known: Sequence[Known]) -> Iterator[Proof]:
    """Instances of the theorems. One that is not cited must be mostly about the atoms at hand."""
    if claim.op not in RELATIONS or claim.op == "!=":
        return
    statements = [source.claim for source in ctx.sources]
    goal = ctx.ratio(by.gap(claim))
    spoken = {*goal.atoms(), *(atom for fact in ctx.facts for atom in fact.atoms)}
    spoken |= {variable for atom in spoken for variable in atom.variables}
    kinds = {term.op for term in _applications(claim, *statements)} | {"at"}
    candidates = []
    for theorem in (t for t in known if t.claim.op in RELATIONS and is_about_numbers(t)):
        if {term.op for term in _applications(theorem.claim)} <= kinds or theorem.cited:
            bindings = islice(_bindings(theorem.claim, claim, statements), _MAX_BINDINGS)
            changes = ([t for x, y in b.items() if x is not y for t in (x, y)] for b in bindings)
            candidates += [(theorem, terms) for terms in dict.fromkeys(map(tuple, changes))]
    seen, count = set(), 0
    # A theorem whose names stay as they are is the likeliest to be meant.
    for theorem, terms in sorted(candidates, key=lambda candidate: bool(candidate[1])):
        instance = instantiated(theorem.claim, terms)
        if not _seems_true(ctx, instance):
            continue
        p = ctx.ratio(by.gap(instance)).above.primitive()
        shared = sum(bool(atom.arguments and atom.variables) for atom in p.atoms if atom in spoken)
        foreign = shared < 3 and not spoken.issuperset(atom for atom in p.atoms if atom.variables)
        if p in seen or not p.atoms or (foreign and not theorem.cited):
            continue
        if (proof := theorem.proof()) and (found := _apply(ctx, proof, terms)):
            seen.add(p)
            yield found
            if (count := count + 1) == _MAX_INSTANCES:
                return


def _seems_true(ctx: Context, statement: Term) -> bool:
    sampled = set(unknowns(statement)) <= ctx.samples.points.keys()
    return sampled and (statement.op in ("or", "!=") or ctx.samples.hold(statement))


def _apply(ctx: Context, proof: Proof, terms: tuple[Term, ...]) -> Proof | None:
    needs = [instantiated(supposed, terms) for supposed in supposed_by(proof)]
    if not all(is_plain(need) and _seems_true(ctx, need) for need in needs):
        return None
    premises = [proof]
    for need in needs:
        stated = next((source for source in ctx.sources if source.claim is need), None)
        if not (shown := stated or ctx.prove(need, 2)):
            return None
        premises.append(shown)
    return Proof("instantiate", instantiated(proof.claim, terms), tuple(premises), terms)


def is_about_numbers(theorem: Known) -> bool:
    """Whether it has no families or quantifiers. Only a cited theorem has its hypotheses read."""
    proof = theorem.proof() if theorem.cited else None
    written = subterms(theorem.claim, *(supposed_by(proof) if proof else ()))
    return not any(t.op in ("at", "rank", "not", "and", *BINDERS) for t in written)
