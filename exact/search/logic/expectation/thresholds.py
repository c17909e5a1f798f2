"""Restates an event as one that a tail bound speaks of: a random number reaches a threshold."""

from collections.abc import Iterator

from exact.search.logic import derived
from exact.search.logic.expectation.linearity import as_sum
from exact.search.logic.monomials import canonical
from exact.search.logic.relevance import atoms
from exact.search.logic.shapes import needs, threshold
from exact.terms.binders import args_at, bind, bind_guarded, guarded_at
from exact.terms.term import (
    INEQUALITIES,
    Term,
    apply,
    either,
    sqrt,
    substitute,
    subterms,
)


def random_atom(relation: Term, outcome: Term) -> Term | None:
    random = [atom for atom in atoms(relation) if outcome in subterms(atom)]
    return random[0] if relation.op in INEQUALITIES and len(random) == 1 else None


def two_sides(event: Term, outcome: Term) -> Term | None:
    """That a random number is far from something, as the union of its two tails."""
    if atom := random_atom(event, outcome):
        for node, up in needs(event, ("abs",)):
            if not up and atom in subterms(node):
                return either(*(substitute(event, {node: x}) for x in (*node.args, -node.args[0])))
    return None


def restated(event: Term, outcome: Term) -> Iterator[Term]:
    """Events `random >= threshold` that this one seems to imply, also under one `exists`."""
    if event.op == "exists" and event.value == "int":
        guard, body = guarded_at(event, name := derived.local(event))
        yield from (bind_guarded("exists", name, guard, x) for x in restated(body, outcome))
    if event.op == "forall":
        yield event
    if not (atom := random_atom(event, outcome)):
        return
    if atom.op == "inf":
        guard, body = args_at(atom, name := derived.local(atom))
        largest = body.args[0] if body.op == "neg" else -body
        each = substitute(substitute(event, {-atom: largest}), {atom: body})
        quantifier = "exists" if (atom, True) in needs(event) else "forall"
        yield from restated(bind_guarded(quantifier, name, guard, each), outcome)
        return
    for node, up in needs(event, ("abs", "^")):
        if not up and atom in subterms(node) and (end := threshold(event, node)):
            yield apply(">=", apply("abs", node.args[0]), end if node.op == "abs" else sqrt(end))
            return
    if not (end := threshold(event, atom)):
        return
    end = canonical(end)
    [(_, is_small)] = needs(event, (atom.op,))[:1] or [(atom, False)]
    if total := as_sum(atom, outcome):
        guard, body = args_at(total, name := derived.local(total))
        flipped = bind("sum", name, guard, -body), -end
        yield apply(">=", *(flipped if is_small else (total, end)))
        yield from [apply("<=", total, end)] if is_small else []
    else:
        yield apply(">=", -atom, -end) if is_small else apply(">=", atom, end)
