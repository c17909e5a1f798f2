"""Guards that are ranges of whole numbers, and the spelling of their ends."""

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.logic import derived
from exact.search.logic.monomials import canonical
from exact.search.logic.relevance import atoms
from exact.terms.binders import args_at, guarded_at, range_of
from exact.terms.sorts import NUMBERS
from exact.terms.term import ONE, Term, abstraction, apply, both, substitute, subterms

_RANGING = ("sum", "prod", "count", "inf")


def ends(node: Term) -> tuple[Term | None, Term | None]:
    """The ends of a guard that is a range and nothing more."""
    if node.value != "int":
        return None, None
    guard = args_at(node, j := derived.local(node))[0]
    low, high = range_of(guard, j)
    return (low, high) if low and guard is between(low, j, high) else (None, None)


def outer_ends(node: Term) -> tuple[Term | None, Term | None]:
    """The ends of the range with which the guard of a binder starts."""
    name = derived.local(node)
    return range_of(guarded_at(node, name)[0], name)


def between(low: Term, j: Term, high: Term | None) -> Term:
    return both(apply("<=", low, j), apply("<=", j, high)) if high else apply(">=", j, low)


def ones(node: Term) -> Term:
    """The sum of ones under the guard of a binder."""
    return apply("sum", node.args[0], abstraction(node.value, ONE))


def size(node: Term) -> Term:
    """How many values meet the guard of a binder, if that is finite and not 0."""
    low, high = ends(node)
    return canonical(high - low + 1) if low and high else ones(node)


def is_formula(term: Term, name: Term) -> bool:
    """Whether it depends on a number through arithmetic alone."""
    return name.sort in NUMBERS and [x for x in atoms(term) if name in subterms(x)] == [name]


def respelled(atom: Term) -> Proof | None:
    """An equation such as `x[n + 1 - 1] = x[n]`, if a place or an end is not in canonical form."""
    if atom.op in _RANGING:
        places = [*filter(None, ends(atom))]
    elif atom.op in ("at", "factorial", "choose") and atom.sort in NUMBERS:
        places = [place for place in atom.args if place.sort in NUMBERS]
    else:
        return None
    same = [apply("=", x, spelling(x)) for x in places if spelling(x) is not x]
    return by.rewrite(atom, [by.linear(equation) for equation in same]) if same else None


def spelled(term: Term) -> Term:
    """The term with the places of its families in canonical form. It comes with no proof."""
    places = (x for t in subterms(term) if t.op == "at" and not t.loose for x in t.args)
    return substitute(term, {place: spelling(place) for place in places})


def spelling(place: Term) -> Term:
    """The canonical form of a number, unless that could cancel a divisor that may be 0."""
    if place.sort not in NUMBERS or not place.args:
        return place
    divides = any(
        (t.op == "/" and t.args[1].op != "num") or (t.op == "^" and t.sort != "int")
        for t in subterms(place)
    )
    return place if divides else canonical(place)
