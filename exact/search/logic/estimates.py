"""Proves a relation by gathering bounds on its sums, infima and probabilities."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

from exact.kernel.certificate import Proof
from exact.kernel.rules import sides
from exact.search import inferences as by
from exact.search.logic import derived, events, infima, sums
from exact.search.logic.relevance import COMPOUND, atoms, is_arithmetic
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import Wish, moving, wishes
from exact.terms.term import RELATIONS, Term, substitute

_MAX_WISHES = 24
_MAX_STEPS = 6
_COMBINED = 4


def _offers(statement: Term) -> list[Wish]:
    """The bounds that would make a known statement useful."""
    return [(atom, not up) for atom, up in wishes(statement)]


def _always(scope: Scope, *statements: Term) -> list[Proof]:
    """The bounds that atoms have by their kind."""
    spoken = dict.fromkeys(atom for statement in statements for atom in atoms(statement))
    facts = [fact for atom in spoken if atom.op == "P" for fact in events.always(atom)]
    outer = atoms(statements[0], whole=True)
    if any(atom.op in ("at", *COMPOUND) for atom in outer):
        facts += [by.lemma("exp_pos", atom.args) for atom in outer if atom.op == "exp"]
        facts += filter(None, (scope.rule("sqrt_nonneg", *x.args) for x in outer if x.op == "sqrt"))
    return facts


def relation(scope: Scope, goal: Term) -> Attempts:
    facts: dict[Term, Proof] = {}
    for group in chain([[]], _Gathering(scope, goal).groups()):
        facts |= {fact.claim: fact for fact in group}
        yield scope.calculate(goal, [*facts.values(), *_always(scope, goal, *facts)])


class _Gathering:
    """Follows each wish for a bound, and those that the bounds found give rise to."""

    def __init__(self, scope: Scope, goal: Term) -> None:
        self.scope, self.goal, self.wanted = scope, goal, wishes(goal)
        self.stated = [*dict.fromkeys(self.wanted + _offered(scope))]
        self.wishes = [*self.stated]

    def groups(self) -> Iterator[list[Proof]]:
        about_events = any(atom.op == "P" for atom, _ in self.wanted)
        first = [
            (atom, up)
            for atom, up in self.stated
            if (atom, up) in self.wanted
            or (atom.op == "P" and about_events)
            or (atom.op == "inf" and up)
        ]
        # What stands on both sides of an inequality will probably cancel.
        shared = [(x, up) for x, up in first if self.goal.op != "=" and (x, not up) in self.wanted]
        likely = deque((wish, self._likely(*wish)) for wish in first if wish not in shared)
        unlikely = deque((wish, self._unlikely(*wish)) for wish in first)
        unlikely += ((wish, self._likely(*wish)) for wish in shared)
        held: list[Proof] = []
        while queue := likely or unlikely:
            (atom, up), bounds = queue.popleft()
            if not (group := next(bounds, None)):
                continue
            queue.append(((atom, up), bounds))
            held, complete = [*held, *group], True
            for wish in (w for fact in group for w in _next_wishes(fact.claim, atom, up)):
                if wish not in self.wishes and len(self.wishes) < _MAX_WISHES:
                    complete &= any(wish[0] is known for known, _ in self.wishes)
                    self.wishes.append(wish)
                    likely.appendleft((wish, self._likely(*wish)))
                    unlikely.append((wish, self._unlikely(*wish)))
            # A bound by a new atom is of no use until that has a bound too.
            if complete:
                yield held
                held = []
        yield from [held] if held else []

    def _likely(self, atom: Term, up: bool) -> Iterator[list[Proof]]:
        """First of all by the other atoms at hand."""
        scope = self.scope
        if atom.op == "P" and up:
            yield from _groups([events.of_either(atom)])
        for other in _rivals(self.wishes, atom, up):
            low, high = (atom, other) if up else (other, atom)
            if atom.op == "P" and not events.are_opposite(low, high):
                yield from _groups([events.compare(scope, low, high)])
            elif atom.op == "sum":
                equal = (low, False) in self.wishes and (high, True) in self.wishes
                yield from _together(sums.compare(scope, low, high, equal))
        if atom.op == "P" and 2 <= len(rivals := _rivals(self.stated, atom, up)) <= _COMBINED:
            yield from _groups([events.combined(scope, atom, rivals, up)])
        if (atom, up) in self.wanted or (atom, up) not in self.stated:
            yield from _own_bounds(scope, atom, up)
        if atom.op == "inf":
            yield from _groups(
                infima.upper(scope, atom) if up else infima.lower(scope, atom, self.goal)
            )
        if atom.op == "P" and not up and self._leads(atom):
            yield from _groups(events.complements(scope, atom, up))

    def _leads(self, probability: Term) -> bool:
        """Whether the goal would not more likely be met by comparing another event with it."""
        return not _rivals(self.wanted, probability, False)

    def _unlikely(self, atom: Term, up: bool) -> Iterator[list[Proof]]:
        if atom.op == "P" and not up and not self._leads(atom):
            yield from _groups(events.complements(self.scope, atom, up))
        if atom.op == "P" and up:
            if _rivals(self.stated, atom, not up):
                yield from _groups(events.complements(self.scope, atom, up))
            yield from _groups([events.impossible(self.scope, atom)])


def _rivals(others: list[Wish], atom: Term, up: bool) -> list[Term]:
    return [x for x, way in others if x.op == atom.op and x is not atom and way != up]


def _offered(scope: Scope) -> list[Wish]:
    return [wish for fact in scope.relations if fact.claim.scopes for wish in _offers(fact.claim)]


def _next_wishes(fact: Term, atom: Term, up: bool) -> list[Wish]:
    """The bounds that would make a bound on the atom useful."""
    if fact.op == "=" and fact.args[0] is atom:
        return [*moving(fact.args[1], up)]
    return [wish for wish in _offers(fact) if wish[0] is not atom]


def _own_bounds(scope: Scope, atom: Term, up: bool) -> Iterator[list[Proof]]:
    if atom.op == "sum":
        yield from _together(scope.once(sums.equations, atom))
        yield from _groups(sums.upper(scope, atom, majorants) if up else sums.lower(scope, atom))
    elif atom.op == "P" and up:
        yield from _groups(events.upper(scope, atom))


def _relations(proof: Proof | None) -> list[Proof]:
    return [part for part in derived.conjuncts(proof) if is_arithmetic(part.claim)] if proof else []


def _groups(proofs: Attempts | list[Proof | None]) -> Iterator[list[Proof]]:
    return filter(None, map(_relations, proofs))


def _together(proofs: Attempts | list[Proof]) -> list[list[Proof]]:
    group = [part for proof in proofs for part in _relations(proof)]
    return [group] if group else []


def majorants(scope: Scope, term: Term, steps: int = _MAX_STEPS) -> Iterator[Term]:
    """Terms that should be at least this one, the first ones with its compound parts bounded."""
    compound = [atom for atom, up in moving(term, True) if up]
    if not compound:
        yield term
    members = [*_members(term)] if steps == _MAX_STEPS else []
    for atom in (compound[:1] or members) if steps else ():
        scope.notice(atom)
        for bound in _upper_ends(scope, atom):
            yield from majorants(scope, substitute(term, {atom: bound}), steps - 1)
    if compound and all(atom.op != "P" for atom in compound):
        yield term


def _members(term: Term) -> Iterator[Term]:
    """The family members that the term grows with, if the other factors are positive."""
    if term.op == "at":
        yield term
    for arg in term.args[: {"+": 2, "*": 2, "-": 1, "/": 1, "^": 1}.get(term.op, 0)]:
        yield from _members(arg)


def _upper_ends(scope: Scope, atom: Term) -> Iterator[Term]:
    def ends(statement: Term) -> Iterator[Term]:
        if statement.op in RELATIONS and statement.op != "!=":
            pairs = [statement.args, statement.args[::-1]][statement.op != "=" :]
            for high, low in pairs if statement.op == "=" else [sides(statement)]:
                if atom in (low, *low.args[: low.op == "abs"]) and atom not in atoms(high):
                    yield high

    stated = [end for fact in scope.relations for end in ends(fact.claim)]
    yield from sorted(stated, key=lambda end: not any(a.op != "var" for a in atoms(end)))
    if atom.op == "P":
        yield from (proof.claim.args[1] for proof in [events.of_either(atom)] if proof)
        for other, up in _offered(scope):
            if other.op == "P" and not up and other is not atom:
                yield from [other] if events.compare(scope, atom, other) else []
    if atom.op in COMPOUND:
        for group in _own_bounds(scope, atom, True):
            yield from ends(group[0].claim)
