"""Assumptions that describe a name as chosen from the data, although it is declared fixed.

They have a meaning, that the same choice is right at every outcome, but hardly the intended one.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from exact.terms.binders import OUTCOME, args_at
from exact.terms.signature import BINDERS
from exact.terms.term import RELATIONS, Term, subterms, variable


def chosen_from_data(assumption: Term) -> str | None:
    """In a statement about every outcome, a fixed name that is described by what is random.

    It equals a random term, or is a candidate that is compared with every other.
    """
    for relation, depth in _asserted(args_at(assumption, OUTCOME)[0]):
        for one, other in permutations(relation.args):
            measured = any(t.sort == "real" and OUTCOME in t.args for t in subterms(other))
            equated = relation.op == "=" and measured and not _random(one)
            if name := (equated and _declared(one)) or _compared(one, other, depth):
                return name
    return None


def _asserted(statement: Term, depth: int = 0) -> Iterator[tuple[Term, int]]:
    """The relations that it says hold whatever the data are, and how many binders hold each."""
    match statement:
        case Term("forall"):
            [body] = args_at(statement, variable(f"#{depth}", statement.value))
            yield from _asserted(body, depth + 1)
        case Term("and", parts):
            for part in parts:
                yield from _asserted(part, depth)
        case Term("or", (Term("not", (guard,)), body)) if not _random(guard):
            yield from _asserted(body, depth)
        case Term(op) if op in RELATIONS:
            yield statement, depth


def _compared(one: Term, other: Term, depth: int) -> str | None:
    rivals = defaultdict(set)
    for key, place in _places(other, depth):
        if place.op == "var" and not _declared(place):
            rivals[key].add(place)
    for key, place in _places(one, depth):
        if rivals[key] - {*subterms(place)} and not _random(place) and _declared(place):
            return _declared(place)
    return None


def _places(term: Term, depth: int) -> Iterator[tuple[tuple[str, int], Term]]:
    """What stands in each place of a random family, by the family and the number of the place."""
    for node in subterms(term, whole=BINDERS):
        if OUTCOME in node.args:
            yield from (((node.value, number), x) for number, x in enumerate(node.args[:-1]))
        elif node.op in BINDERS and node.value != "outcome":
            for arg in args_at(node, variable(f"#{depth}", node.value)):
                yield from _places(arg, depth + 1)


def _random(term: Term) -> bool:
    return OUTCOME in subterms(term)


def _declared(term: Term) -> str | None:
    """The name of a declared variable, or of the family of a member."""
    return term.value if term.op in ("var", "at") and term.value[0] != "#" else None
