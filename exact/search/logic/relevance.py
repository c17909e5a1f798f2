"""Which of the known relations can bear on a claim."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from exact.kernel.certificate import Proof
from exact.kernel.rules import disjuncts, sides
from exact.terms.term import INEQUALITIES, RELATIONS, SIGNATURE, Term, subterms

_SPECIAL = [op for op, symbol in SIGNATURE.items() if symbol.numerics and op != "binary_kl"]
COMPOUND = tuple(
    dict.fromkeys(
        ("P", "E", "sum", "prod", "count", "inf", "indicator", "factorial", "choose", *_SPECIAL)
    )
)
"""The operations that the arithmetic prover does not look into, and that rules give bounds on."""

ATOMS = frozenset((*COMPOUND, "var", "at", "rank"))
WHOLE = ATOMS | {"sqrt", "log", "log2", "exp", "binary_kl"}


def is_arithmetic(statement: Term) -> bool:
    return all(case.op in RELATIONS for case in disjuncts(statement))


@lru_cache(maxsize=2**14)
def atoms(term: Term, whole: bool = False) -> tuple[Term, ...]:
    """With `whole`, roots, logarithms and exponentials are atoms too."""
    ops = WHOLE if whole else ATOMS
    return tuple(t for t in subterms(term, whole=ops) if t.op in ops)


def _spoken(statements: Iterable[Term], whole: bool) -> set[Term]:
    return {atom for statement in statements for atom in atoms(statement, whole)}


def near(facts: Iterable[Proof], statements: Iterable[Term], whole: bool = False) -> list[Proof]:
    """The facts about the atoms of these statements and no others."""
    spoken = _spoken(statements, whole)
    return [fact for fact in facts if spoken.issuperset(atoms(fact.claim, whole))]


def connected(
    facts: Sequence[Proof], statements: Iterable[Term], wide: bool = False, whole: bool = False
) -> list[Proof]:
    """The facts that a chain of shared atoms leads to.

    A plain variable such as n would lead to all of them, so unless `wide` it leads to no family.
    """
    reached, count = _spoken(statements, whole), -1
    while len(reached) > count:
        count = len(reached)
        for own in (atoms(fact.claim, whole) for fact in facts):
            links = [] if wide else [atom for atom in own if atom.op in ATOMS - {"var"}]
            if not reached.isdisjoint(links or own):
                reached.update(own)
    return near(facts, reached, whole)


@lru_cache(maxsize=2**14)
def _eased_by(statement: Term) -> frozenset[tuple[Term, int]]:
    """Each atom with 1 if a large value makes the statement true, -1 if a small one, else both."""

    def walk(term: Term, sign: int) -> Iterator[tuple[Term, int]]:
        if term.op in ATOMS:
            yield term, sign
        elif term.op in ("+", "-", "neg"):
            for place, arg in enumerate(term.args):
                subtracted = term.op == "neg" or (term.op, place) == ("-", 1)
                yield from walk(arg, -sign if subtracted else sign)
        else:
            yield from ((atom, way) for atom in atoms(term) for way in (1, -1))

    if statement.op not in INEQUALITIES:
        return frozenset((atom, way) for atom in atoms(statement) for way in (1, -1))
    high, low = sides(statement)
    return frozenset((*walk(high, 1), *walk(low, -1)))


def _binding(facts: Sequence[Proof], claim: Term) -> list[Proof] | None:
    """Without the facts that an extreme value of some atom meets. None if one breaks the claim."""
    against = {(atom, -way) for atom, way in _eased_by(claim)}
    while True:
        ways = against.union(*(_eased_by(fact.claim) for fact in facts))
        loose = {(atom, way) for atom, way in ways if (atom, -way) not in ways}
        if not loose.isdisjoint(against):
            return None
        if not loose:
            return list(facts)
        facts = [fact for fact in facts if loose.isdisjoint(_eased_by(fact.claim))]


def selections(
    known: Sequence[Proof], claim: Term, about: Sequence[Term], wide: bool
) -> Iterator[tuple[Sequence[Proof], bool]]:
    """Sets of facts worth a try, the cheapest first, and whether to leave functions whole."""
    if (facts := _binding(known, claim)) is None:
        return
    kept = {claim, *(fact.claim for fact in facts)}
    about = [statement for statement in (claim, *about) if statement in kept and statement.args]
    if not about:
        yield facts, False
        return
    linked = connected(facts, about, whole=True)
    spoken = _spoken((fact.claim for fact in linked), True)
    if any(a.op not in ATOMS for a in spoken) and spoken.issuperset(atoms(claim, True)):
        yield linked, True
    sets = [near(facts, about), connected(facts, about), *[connected(facts, about, True)] * wide]
    yield from ((chosen, False) for chosen in dict.fromkeys(map(tuple, sets)))
