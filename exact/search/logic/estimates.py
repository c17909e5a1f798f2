"""Proves a relation by gathering bounds on its sums, infima, probabilities and the like."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.logic import events, infima, ranges, series, sums, telescoping
from exact.search.logic.backchaining import bounding
from exact.search.logic.chance import tail_bounds
from exact.search.logic.expectation import independence, pointwise, theorems
from exact.search.logic.relevance import COMPOUND, atoms, is_arithmetic
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import Need, bounds_in, moving, needs, threshold
from exact.terms.term import Term, apply, number, substitute

_MAX_NEEDS = 24
_MAX_STEPS = 6
_MAX_AGE = 3
_COMBINED = 4

Groups = Iterator[list[Proof]]
"""Each group holds relations that are of use only together."""


def _offers(statement: Term) -> list[Need]:
    """The bounds that would make a known statement useful."""
    return [(atom, not up) for atom, up in needs(statement)]


def _always(scope: Scope, *statements: Term) -> list[Proof]:
    """The bounds that atoms have by their kind."""
    spoken = dict.fromkeys(atom for statement in statements for atom in atoms(statement))
    facts = [fact for atom in spoken if atom.op == "P" for fact in events.always(atom)]
    outer = atoms(statements[0], whole=True)
    if any(atom.op in ("at", *COMPOUND) for atom in outer):
        facts += [by.lemma("exp_pos", atom.args) for atom in outer if atom.op == "exp"]
        facts += filter(None, (scope.rule("sqrt_nonneg", *x.args) for x in outer if x.op == "sqrt"))
    return facts


def at_once(scope: Scope, goal: Term) -> Attempts:
    """Most side conditions need no method, and should not wait for the costly ones to fail."""
    match atoms(goal):
        case [Term("P") as probability]:
            yield scope.calculate(goal, events.always(probability))
        case spoken if all(atom.op not in COMPOUND for atom in spoken):
            yield scope.evident(goal)


def as_it_stands(scope: Scope, goal: Term) -> Attempts:
    """By arithmetic, with no bounds but those that the atoms have by their kind."""
    if goal.args[0] is goal.args[1] and goal.op in ("=", "<=", ">="):
        yield by.linear(goal)
    yield scope.calculate(goal, _always(scope, goal))


def relation(scope: Scope, goal: Term) -> Attempts:
    facts: dict[Term, Proof] = {}
    for group in chain(
        _first_groups(scope, goal), scope.search.nested(_Gathering(scope, goal).groups())
    ):
        if all(fact.claim in facts for fact in group):
            continue
        facts |= {fact.claim: fact for fact in group}
        yield scope.calculate(goal, [*facts.values(), *_always(scope, goal, *facts)])


def _first_groups(scope: Scope, goal: Term) -> Groups:
    """The sign of a sum of squares, and for an equation what linearity says."""
    for node, up in needs(goal, ("sum",)):
        if not up and (body := node.bodies[1]).op == "^" and body.args[1] is number(2):
            yield from _groups([sums.nonnegative(scope, node)])
    if goal.op == "=":
        totals = (atom for atom in atoms(goal) if atom.op == "sum")
        yield from filter(None, [[fact for x in totals for fact in sums.expansion(scope, x)]])


def bounds(scope: Scope, atom: Term, up: bool) -> Iterator[tuple[Proof, Term]]:
    """Relations with the atom alone on one side that bound it, each with its other side."""
    gathering = _Gathering(scope, apply("<=" if up else ">=", atom, 0))
    gathering.targets.clear()
    stated = [[*scope.relations]]
    closed = _groups(telescoping.bounds(scope, atom, up, None) if atom.op == "sum" else ())
    for group in chain(stated, closed, gathering.likely(atom, up), gathering.unlikely(atom, up)):
        for fact in group:
            yield from (
                (fact, end) for end in bounds_in(fact.claim, atom, up) if atom in fact.claim.args
            )


class _Gathering:
    """Looks for each bound that is needed, and for those that the bounds found need in turn."""

    def __init__(self, scope: Scope, goal: Term) -> None:
        self.scope, self.goal, self.wanted = scope, goal, needs(goal)
        self.stated = [*dict.fromkeys(self.wanted + _offered(scope))]
        self.needs = [*self.stated]
        self.leeway = scope.search.leeway
        """How many rules in a row may bring in new atoms."""
        self.outermost = not scope.search.nesting
        self.targets = {atom: goal for atom, _ in self.wanted}
        """The goal as it reads with this atom in place of the one that it bounds."""
        self.parents: dict[Term, Term] = {}
        """The atom in whose bound each new one first stood."""
        self.ages: dict[Term, int] = {}
        """How many rules that bring in new atoms it took to reach each."""

    def groups(self) -> Groups:
        first = [need for need in self.stated if self._is_promising(*need)]
        # What stands on both sides of an inequality will probably cancel.
        shared = [(x, up) for x, up in first if self.goal.op != "=" and self._cancels(x)]
        late = [(x, up) for x, up in self.stated if x.op != "P" and (x, up) not in first]
        likely = deque((need, self.likely(*need)) for need in first if need not in shared)
        unlikely = deque((need, self.unlikely(*need)) for need in first)
        unlikely += ((need, self.likely(*need)) for need in shared)
        if self.outermost and (self.wanted or self.leeway > 1):
            unlikely += ((need, chain(self.likely(*need), self.unlikely(*need))) for need in late)
        held: list[Proof] = []
        while queue := likely or unlikely:
            (atom, up), found = queue.popleft()
            if not (group := next(found, None)):
                if held and not likely:
                    yield held
                    held = []
                continue
            # The first bound is most often the right one, so it is followed to its end.
            (queue.appendleft if queue is likely else queue.append)(((atom, up), found))
            held, complete = [*held, *group], True
            for fact in group:
                self.scope.notice(fact.claim)
                for need in self._further(fact.claim, atom, up):
                    complete &= any(need[0] is known for known, _ in self.needs)
                    self.needs.append(need)
                    likely.appendleft((need, self.likely(*need)))
                    unlikely.append((need, self.unlikely(*need)))
            # A bound by a new atom is of no use until that has a bound too.
            if complete:
                yield held
                held = []
        yield from [held] if held else []

    def _is_promising(self, atom: Term, up: bool) -> bool:
        about_events = any(other.op == "P" for other, _ in self.wanted)
        return (
            (atom, up) in self.wanted
            or (atom.op == "P" and about_events)
            or (atom.op, up) == ("inf", True)
        )

    def _cancels(self, atom: Term) -> bool:
        return all(atom in atoms(side) for side in self.goal.args)

    def _further(self, fact: Term, atom: Term, up: bool) -> list[Need]:
        """The new bounds that would make a bound on the atom useful."""
        if fact.op == "=" and fact.args[0] is atom:
            found = [*moving(fact.args[1], up)]
        else:
            found = [need for need in _offers(fact) if need[0] is not atom]
        end, target = next(bounds_in(fact, atom, up), None), self.targets.get(atom)
        for other, _ in found:
            self.ages.setdefault(other, self.ages.get(atom, 0))
            if all(other is not known for known, _ in self.needs):
                self.parents[other] = atom
            if end and target:
                self.targets.setdefault(other, substitute(target, {atom: end}))
        new = [need for need in dict.fromkeys(found) if need not in self.needs]
        return new[: max(0, _MAX_NEEDS - len(self.needs))]

    def _pool(self, atom: Term) -> list[Need]:
        """The atoms to compare this one with: not those that it came from or has led to."""

        def lineage(x: Term) -> Iterator[Term]:
            yield x
            yield from lineage(self.parents[x]) if x in self.parents else ()

        above = {*lineage(atom)}
        return [(x, up) for x, up in self.needs if x not in above and atom not in lineage(x)]

    def _asked(self, atom: Term) -> Term | None:
        """The bound on the atom that would just meet the goal."""
        return threshold(self.targets[atom], atom) if atom in self.targets else None

    def likely(self, atom: Term, up: bool) -> Groups:
        """First of all by the other atoms at hand."""
        scope = self.scope
        if respelled := ranges.respelled(atom):
            yield [respelled]
            return
        if atom.op == "P":
            yield from _groups(self._by_other_events(atom, up))
        elif atom.op != "inf":
            yield from filter(None, [sums.expansion(scope, atom)]) if atom.op == "sum" else ()
            if atom.op == "sum" and all(ranges.ends(atom)):
                yield from _groups(telescoping.bounds(scope, atom, up, self._asked(atom)))
            yield from _groups(self._by_rules(atom, up, inventive=False))
            if atom.op == "sum" and atom.value == "int":
                yield from _groups(sums.reindexed(scope, atom, _rivals(self._pool(atom), atom, up)))
        if (atom, up) in self.wanted or (atom, up) not in self.stated or atom.op != "P":
            yield from _own_bounds(scope, atom, up, self._asked(atom))
        if atom.op == "inf":
            found = (
                infima.upper(scope, atom) if up else infima.lower(scope, atom, self._asked(atom))
            )
            yield from _groups(found)
        if atom.op == "P" and not up and self._leads(atom):
            yield from _groups(events.complements(scope, atom, up))

    def unlikely(self, atom: Term, up: bool) -> Groups:
        scope = self.scope
        if atom.op != "P":
            if atom.op == "sum" and not ranges.ends(atom)[1]:
                yield from _groups(telescoping.bounds(scope, atom, up, self._asked(atom)))
            if not ranges.respelled(atom) and self.ages.get(atom, 0) < min(self.leeway, _MAX_AGE):
                yield from _groups(self._by_rules(atom, up, inventive=True))
        elif not up:
            yield from () if self._leads(atom) else _groups(events.complements(scope, atom, up))
        else:
            if _rivals(self.stated, atom, not up):
                yield from _groups(events.complements(scope, atom, up))
            yield from _groups([events.impossible(scope, atom)])
            if self.leeway > 0 and (asked := self._asked(atom)) and not _has_chance(asked):
                yield from _groups(tail_bounds.within(scope, atom, asked))

    def _by_other_events(self, atom: Term, up: bool) -> Attempts:
        if up:
            yield events.of_either(atom)
        for other in _rivals(self._pool(atom), atom, up):
            low, high = (atom, other) if up else (other, atom)
            if not events.are_opposite(low, high):
                yield events.compare(self.scope, low, high)
        if 2 <= len(rivals := _rivals(self.stated, atom, up)) <= _COMBINED:
            yield events.combined(self.scope, atom, rivals, up)

    def _by_rules(self, atom: Term, up: bool, inventive: bool) -> Attempts:
        """Instances about the atoms at hand, or if `inventive` with new atoms or a guess."""
        scope, pool = self.scope, self._pool(atom)
        if not inventive:
            found = [x for x in bounding(scope, (atom, up), pool) if not x[2] or atom.op == "count"]
        else:
            if atom.op == "sum" and sums.is_finite(scope, atom):
                pool += [(ranges.ones(atom), way) for way in (True, False)]
            guesses = series.Guesses(scope, atom, self._asked(atom), up)
            found = sorted(bounding(scope, (atom, up), pool, guesses), key=lambda x: len(x[2]))
        for rule, binding, new in found:
            # Termwise equality is hard to show, and of no more use than an inequality.
            if rule.source in ("sum_congr", "prod_congr") and (atom, not up) not in self.wanted:
                continue
            if rule.name == "inf_le_of_approximation" and self.leeway < 2:
                continue
            if proof := rule.applied(binding, scope.prove):
                for other in new:
                    self.ages.setdefault(other, self.ages.get(atom, 0) + 1)
                yield proof

    def _leads(self, probability: Term) -> bool:
        """Whether the goal would not more likely be met by comparing another event with it."""
        return not _rivals(self.wanted, probability, False)


def _has_chance(term: Term) -> bool:
    return any(atom.op == "P" for atom in atoms(term))


def _rivals(others: list[Need], atom: Term, up: bool) -> list[Term]:
    return [x for x, way in others if x.op == atom.op and x is not atom and way != up]


def _offered(scope: Scope) -> list[Need]:
    return [need for fact in scope.relations for need in _offers(fact.claim)]


def _own_bounds(scope: Scope, atom: Term, up: bool, asked: Term | None = None) -> Groups:
    if atom.op == "sum":
        yield from filter(None, [sums.expansion(scope, atom)])
        yield from _groups(sums.compared(scope, atom, up, estimated, asked))
    elif atom.op == "P" and up:
        yield from _groups(events.upper(scope, atom))
        yield from _groups(tail_bounds.tails(scope, atom))
        yield from _groups(theorems.bounds(scope, atom, up, estimated))
        yield from _groups(independence.product_rule(scope, atom))
    elif atom.op == "P":
        yield from _groups(independence.product_rule(scope, atom))
        yield from _groups(theorems.bounds(scope, atom, up, estimated))


def _relations(proof: Proof | None) -> list[Proof]:
    return [part for part in by.conjuncts(proof) if is_arithmetic(part.claim)] if proof else []


def _groups(proofs: Iterable[Proof | None]) -> Groups:
    return filter(None, map(_relations, proofs))


def estimated(scope: Scope, term: Term, up: bool, steps: int = _MAX_STEPS) -> Iterator[Term]:
    """Terms that should be at least this one, or at most, the first ones with no compound atom."""
    compound = [(atom, way) for atom, way in moving(term, up) if way or atom.op != "P"]
    if not compound and steps < _MAX_STEPS:
        yield term
    members = (
        [*dict.fromkeys(moving(term, up, ("at",)))] if steps == _MAX_STEPS and not compound else []
    )
    for atom, way in (compound[:1] or members) if steps else ():
        scope.notice(atom)
        for bound in _known_ends(scope, atom, way):
            yield from estimated(
                scope, substitute(term, {atom: bound}), up, steps - 1 if atom.op != "at" else 0
            )
    if compound and all(atom.op != "P" for atom, _ in compound) and steps < _MAX_STEPS:
        yield term


def _known_ends(scope: Scope, atom: Term, up: bool) -> Iterator[Term]:
    facts = sorted(scope.relations, key=lambda fact: atom not in fact.claim.args)
    stated = dict.fromkeys(end for fact in facts for end in bounds_in(fact.claim, atom, up))
    yield from sorted(stated, key=lambda end: not any(a.op != "var" for a in atoms(end)))
    if atom.op == "P":
        yield from (proof.claim.args[1] for proof in [events.of_either(atom)] if proof)
        for other, way in _offered(scope):
            if other.op == "P" and not way and other is not atom:
                yield from [other] if events.compare(scope, atom, other) else []
    if atom.op == "E":
        yield from theorems.ends(scope, atom, up, estimated)
        yield from pointwise.ends(scope, atom, up)
    if atom.op == "sum":
        for rule, binding, _ in bounding(scope, (atom, up), ()):
            if series.is_closed_form(rule):
                for fact in _relations(rule.applied(binding, scope.prove)):
                    yield from bounds_in(fact.claim, atom, up)
    if atom.op in COMPOUND:
        for group in _own_bounds(scope, atom, up):
            yield from bounds_in(group[0].claim, atom, up)
