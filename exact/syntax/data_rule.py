"""What a block that shows a probability may assume about every outcome. Trusted.

An assumption that mentions something random outside `P` and `E` holds at every outcome. If it
restricts the data, the probabilities of the block are about a world in which the bad event cannot
happen, or in which a fixed candidate is always the best. So only these forms are allowed:

| Form                                  | Example                                     |
| ------------------------------------- | ------------------------------------------- |
| The range of a `random` name          | `0 <= X[i] <= 1`, `jhat in H`               |
| A `random` name that is a best choice | `forall k: Rhat[jhat] <= Rhat[k] + eps`     |
| A `random` name that fits perfectly   | `Rhat[jhat] = 0`                            |
| A `random` name given by other things | `S = X + Y`, `abs(Y - X) <= eps`            |

The data are the samples, and the `random` names whose distribution an assumption describes. What
is said of one name must not add up to a restriction, as `D >= abs(X - m)` and `D <= t` do. To
assume that an event about samples or selectors has probability 1 is to assume the event.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from exact.syntax.blocks import Block, Span
from exact.terms.binders import OUTCOME, args_at, bind_guarded, guarded_at
from exact.terms.clauses import Clause, clauses
from exact.terms.mentions import has_chance, names_in, names_under_chance, random_members
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    OPPOSITE,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    apply,
    negation,
    number,
    substitute,
    subterms,
    variable,
)

_RESTRICTS = (
    "this holds at every outcome, so it restricts the data or ties a fixed name to them. Declare "
    "what is chosen from the data with 'random', and put an event that is only likely inside "
    "P(...). If no outcome can break it, write 'assume always'"
)
_PREMISE = (
    "the premise of this step is about one outcome, and does not bear on the probability after "
    "it: put it inside P(...), or assume it"
)
_FIXED = "nothing in this is random: declare what depends on the data with 'sample' or 'random'"
_ITSELF = (
    "this says that a variable is independent of itself, which only a constant is: let the "
    "members differ, as in 'independent(int 1 <= i <= n: X[i])' or 'i != j implies ...'"
)
_CHANCE = ("P", "E", "Var", "P_given", "E_given", "independent", "independent_pair")
_LOWER, _UPPER = -1, 1


def faults(block: Block) -> Iterator[tuple[Span, str]]:
    """Where the block breaks the rule or takes a chance of what is fixed, with a message."""
    for link in (*filter(None, (a.link for a in block.assumptions)), *block.links):
        for node in subterms(link.claim):
            if node.op in _CHANCE and not has_chance(node):
                yield link.spans.get(node, link.span), _FIXED
                break
    for assumption in block.assumptions:
        if assumption.link and any(map(_is_of_itself, clauses(assumption.statement))):
            yield assumption.link.span, _ITSELF
    if not has_chance(*(link.claim for link in block.links)):
        return
    yield from ((link.span, _PREMISE) for link in block.links if _has_idle_premise(link.claim))
    rule = _DataRule(block)
    said = [
        (assumption.link, sure)
        for assumption in block.assumptions
        if assumption.link and assumption.kind == "assume"
        for clause in clauses(assumption.statement)
        for sure in rule.without_certainty(clause)
    ]
    refused = rule.refused([clause for _, clause in said])
    yield from dict.fromkeys((said[place][0].span, _RESTRICTS) for place in refused)


def _is_of_itself(clause: Clause) -> bool:
    """Whether two of the variables that it calls independent can be the same one."""
    if clause.body.op == "independent":
        name = variable("#member", clause.body.value)
        return name not in subterms(args_at(clause.body, name)[1])
    if clause.body.op != "independent_pair":
        return False
    first, second = clause.body.args
    for i, j in permutations(clause.bound, 2):
        kept_apart = any({i, j} <= {*subterms(guard)} for guard in clause.guards)
        is_same = i.sort == j.sort and substitute(first, {j: i}) is substitute(second, {j: i})
        if is_same and not kept_apart and _have_one_range(i, j, clause.guards):
            return True
    return first is second


def _have_one_range(i: Term, j: Term, guards: Sequence[Term]) -> bool:
    own = ({substitute(x, {j: i}) for x in guards if name in subterms(x)} for name in (i, j))
    return next(own) == next(own)


def _has_idle_premise(claim: Term) -> bool:
    """Whether a probability is shown only in the cases that one outcome decides."""
    for node in subterms(claim):
        cases = node.bodies[0] if node.op == "exists" else node
        if cases.op == ("and" if node.op == "exists" else "or"):
            shown = (x for x in cases.args if x.op != "not" and not random_members(x))
            if has_chance(*shown) and random_members(*cases.args):
                return True
    return False


class _RangeEnd(NamedTuple):
    """That a name is at least or at most `term`, which is None if it is not written out."""

    side: int
    term: Term | None
    on_data: bool


class _DataRule:
    """Remembers what the clauses that it has allowed say of each `random` name."""

    def __init__(self, block: Block) -> None:
        statements = [assumption.statement for assumption in block.assumptions]
        self.declared = names_in(*(a.statement for a in block.assumptions if a.kind == "random"))
        bodies = [clause.body for statement in statements for clause in clauses(statement)]
        self.data = names_under_chance(*bodies)
        equations = [body for body in bodies if body.op == "="]
        self.means = names_in(*(body for body in equations if has_chance(body)))
        """The fixed names that stand for an expectation, as `m` does in `E(X) = m`."""
        members = (t for t in subterms(*block.statements()) if _is_random_member(t))
        self.candidates = {
            x.value
            for x in members
            if x.args[:-1] and all(any(map(_is_random_member, subterms(t))) for t in x.args[:-1])
        }
        """The random families of which a member is chosen, in all its places."""
        self.ends = {
            name: {_LOWER: body.args[2], _UPPER: body.args[3]}
            for body in bodies
            if body.op == "sample"
            for name in names_under_chance(body.args[0])
        }
        """The range of each sample."""
        self.dependent = set(self.data)
        """The data, and the names that are related to them."""
        self.ranges: dict[str, list[Term]] = defaultdict(list)
        self.bounds: dict[str, list[_RangeEnd]] = defaultdict(list)
        self.criteria: dict[str, frozenset[tuple[Term, int]]] = {}

    def without_certainty(self, clause: Clause) -> Iterator[Clause]:
        """The clauses of a certain event about samples or selectors, or else the clause."""
        body = clause.body
        for chance, value in (body.args, body.args[::-1]) if body.op in ("=", "<=", ">=") else ():
            greater = body.args[body.op == "<="]
            is_sure = value is ONE and (body.op == "=" or chance is greater)
            is_null = value is ZERO and (body.op == "=" or value is greater)
            if chance.op == "P" and (is_sure or is_null):
                [event] = args_at(chance, OUTCOME)
                if any(x.value in self.ends or x.sort == "index" for x in random_members(event)):
                    return clauses(event if is_sure else _denial(event), clause)
        return iter([clause])

    def refused(self, said: Sequence[Clause]) -> list[int]:
        """The places of the clauses that are not allowed."""
        said = self._without_definitions(said)
        groups = [_random(clause.body, *clause.guards) for clause in said]
        while joined := [g for g in groups if g & self.dependent and g - self.dependent]:
            self.dependent = self.dependent.union(*joined)
        others = [i for i, clause in enumerate(said) if groups[i] and not self._is_range(clause)]
        forms = (
            self._is_at_an_end,
            self._is_unrelated,
            self._is_choice,
            self._is_bound,
            self._is_case,
        )
        return [i for i in others if not any(form(said[i]) for form in forms)]

    def _without_definitions(self, said: Sequence[Clause]) -> Sequence[Clause]:
        """Write out each random number that an equation defines, as `define` would."""
        for place in range(len(said)):
            body, _, guards = said[place]
            if body.op == "=" and not guards and (pair := self._definition(*body.args)):
                name, value = pair
                if name.value in self.data:
                    self.data |= _random(value)
                    self.dependent |= _random(value)
                said = [c._replace(body=substitute(c.body, {name: value})) for c in said]
                said[place] = Clause(TRUE)
        return said

    def _definition(self, left: Term, right: Term) -> tuple[Term, Term] | None:
        for name, value in ((left, right), (right, left)):
            is_number = name.args == (OUTCOME,) and name.sort == "real"
            if is_number and _random(value) and name.value in self.declared - _random(value):
                return name, value
        return None

    def _is_range(self, clause: Clause) -> bool:
        """Whether it compares one `random` thing, as such, with what is fixed."""
        # The variable of a `forall` may have random ends, as in `1 <= i <= N`.
        in_a_case = any(x.sort == "real" for x in random_members(*clause.guards))
        in_a_case |= bool(random_members(*clause.guards)) and not clause.bound
        if in_a_case or not (member := self._ranged(clause.body)):
            return False
        self.ranges[member.value].append(clause.body)
        sides = dict(_bounds_on(member, clause.body)) or {_LOWER: None, _UPPER: None}
        self.bounds[member.value] += (_RangeEnd(side, sides[side], False) for side in sides)
        return True

    def _ranged(self, body: Term) -> Term | None:
        # A range may depend on a choice: `fhat <= M[jhat]`, or `fhat in H[jhat]`.
        if body.op == "at" and OUTCOME not in body.args and OUTCOME in body.args[-1].args:
            return body.args[-1] if body.args[-1].value in self.declared else None
        ends = [side for side in body.args if side.op == "at" and OUTCOME not in side.args]
        if body.op in INEQUALITIES and all(side.sort == "int" for side in body.args):
            body = substitute(body, dict.fromkeys(ends, ZERO))
        members = random_members(body)
        if len(members) != 1 or members[0].loose or members[0].value not in self.declared:
            return None
        relations = (node for node in subterms(body) if node.op in RELATIONS)
        sides = [side for node in relations for side in node.args if random_members(side)]
        # Of one variable `abs(X - m) <= b` is a range. Of candidates it is the good event.
        own, means = names_in(members[0]), self.means
        if members[0].value in self.candidates:
            if has_chance(body) or (names_in(body) - own) & means:
                return None
            means = set()
        return members[0] if names_in(*sides) <= own | means else None

    def _is_at_an_end(self, clause: Clause) -> bool:
        """Whether it repeats a sample's range, or chooses a perfect fit: `Rhat[jhat] = 0`."""
        for member in (x for x in clause.body.args if x.op == "at" and x.value in self.ends):
            said, ends = dict(_bounds_on(member, clause.body)), self.ends[member.value]
            if said and clause.body.op in ("<=", ">=") and said.items() <= ends.items():
                return True
            is_chosen = _random(*member.args) and _random(*member.args) <= self.declared
            ranges = (body for name in _random(*member.args) for body in self.ranges[name])
            is_chosen = is_chosen and not any(body.op in ("=", "same") for body in ranges)
            if is_chosen and clause.body.op in ("=", "<=") and said.get(_UPPER) is ends[_LOWER]:
                return True
        return False

    def _is_unrelated(self, clause: Clause) -> bool:
        """Whether it relates several `random` names, none of which has to do with the data."""
        names = _random(clause.body, *clause.guards)
        places = [place for member in random_members(clause.body) for place in member.args]
        return len(names) > 1 and not names & self.dependent and not random_members(*places)

    def _is_choice(self, clause: Clause) -> bool:
        """Whether it says that a selector does as well as a rival, up to some slack.

        That is: the summands on its smaller side are those on its larger side with the selector in
        place of the rival, and the larger side may have more that are fixed.
        """
        if clause.body.op not in ("<=", ">=", "="):
            return False
        left, right = clause.body.args
        at_most = clause.body.op != ">=" and self._is_best(clause, right - left)
        return at_most or (clause.body.op != "<=" and self._is_best(clause, left - right))

    def _is_best(self, clause: Clause, gap: Term) -> bool:
        rivals, guards = list(clause.bound), list(clause.guards)
        excess = Counter[Term]()
        summands = list(_summands(gap, 1))
        for term, sign in summands:
            if term.op in ("inf", "minimum") and sign > 0:
                rivals.append(variable(f"#{len(rivals)}", term.value))
                guard, body = guarded_at(term, rivals[-1])
                guards += [guard] * (guard is not TRUE)
                summands += _summands(body, sign)
            else:
                excess[term] += sign
        selectors: set[str] = set()
        criterion = set()
        for term in [term for term in excess if random_members(term)]:
            for other in excess:
                if excess[term] == -excess[other] != 0 and (
                    found := self._selectors(term, other, rivals)
                ):
                    selectors |= found
                    criterion.add((term, excess[term]))
                    excess[term] = excess[other] = 0
        slack = [term for term in excess if excess[term]]
        if not selectors or random_members(*slack) or any(excess[term] < 0 for term in slack):
            return False
        if clause.body.op == "=" and len(rivals) == len(clause.bound):
            return False  # only an infimum can be equalled
        # A minimiser over all candidates need not lie in a smaller range, nor be a given one.
        everywhere = any(rival.sort != "real" for rival in rivals) and not guards
        ranges = [body for name in selectors for body in self.ranges[name]]
        if any(everywhere or body.op in ("=", "same") for body in ranges):
            return False
        best = frozenset(criterion)
        return all(self.criteria.setdefault(name, best) == best for name in selectors)

    def _selectors(self, term: Term, other: Term, rivals: Sequence[Term]) -> set[str] | None:
        """The selectors in `term`, if it is `other` with them in place of rivals."""
        selectors: set[str] = set()
        stack = [(term, other, False)]
        while stack:
            x, y, is_place = stack.pop()
            if x is y:
                continue
            if x.args and (x.op, x.value, len(x.args)) == (y.op, y.value, len(y.args)):
                stack += ((*pair, x.op == "at") for pair in zip(x.args, y.args, strict=True))
            # In a place of a family, the rival may also be a fixed candidate.
            elif (is_place or y in rivals) and self._may_select(x, y):
                selectors.add(x.value)
            else:
                return None
        return selectors

    def _may_select(self, term: Term, rival: Term) -> bool:
        is_declared = OUTCOME in term.args and term.value in self.declared
        return is_declared and term.value not in _random(rival)

    def _is_bound(self, clause: Clause) -> bool:
        """Whether it bounds a `random` number that is not data by other random things."""
        body = clause.body
        for member in reversed(random_members(body)):
            name, sides = member.value, dict(_bounds_on(member, body))
            free = sides and name in self.declared - self.data - {*self.criteria}
            if free and _random(body, *clause.guards) - _random(member):
                new = [_RangeEnd(side, sides[side], True) for side in sides]
                # A name that is near another thing is at least 0 where that thing is.
                is_near = any(side.op == "abs" and member in subterms(side) for side in body.args)
                olds = [x for x in self.bounds[name] if not (is_near and x[:2] == (_LOWER, ZERO))]
                if not any(self._squeeze(a, b) for a in new for b in olds):
                    self.bounds[name] += new
                    return True
        return False

    def _squeeze(self, new: _RangeEnd, old: _RangeEnd) -> bool:
        """Whether two bounds on a name say more of the data than a range may."""
        if new.side == old.side:
            return False
        if (old.side, old.term) == (_LOWER, ZERO) and new.term and self._is_nonnegative(new.term):
            return False
        # Between a fixed bound and a `random` name, the name in between only gives that a range.
        members = random_members(new.term) if new.term else []
        ranged = members == [new.term] and members[0].value in self.declared & self.data
        return old.on_data or not ranged

    def _is_nonnegative(self, term: Term) -> bool:
        """Whether the data cannot make it negative, if what is fixed in it is positive."""
        if term.op in ("abs", "sqrt", "exp", "indicator", "count") or not random_members(term):
            return True
        if term.op in ("+", "*", "/", "min", "max"):
            return all(map(self._is_nonnegative, term.args))
        if term.op == "sum":
            return self._is_nonnegative(term.bodies[1])
        if term.op == "^":
            return term.args[1] is number(2) or self._is_nonnegative(term.args[0])
        if term.op == "at" and term.value in self.ends:
            return self.ends[term.value][_LOWER] is ZERO
        return term.op == "at"

    def _is_case(self, clause: Clause) -> bool:
        """Whether it gives a name that is not data its value in one case: `X > 0 implies Y = 1`."""
        member = self._ranged(clause.body)
        taken = self.data | {*self.criteria} | _random(*clause.guards)
        if not member or member.value in taken:
            return False
        if member.sort == "index":
            # To rule a candidate out, or to choose each of many, may leave nothing to choose.
            names = {*subterms(clause.body)}.intersection(clause.bound)
            return clause.body.op == "same" and names <= {*subterms(member)}
        if member.sort == "statement":
            return not self.ranges[member.value]
        values = [_RangeEnd(*bound, False) for bound in _bounds_on(member, clause.body)]
        ends = [end for end in self.bounds[member.value] if not end.on_data]
        return all(_fits(value, end) for value in values for end in ends)


def _fits(value: _RangeEnd, end: _RangeEnd) -> bool:
    """Whether what a case says of a name plainly keeps to its range, so that the case can arise."""
    if value.side == end.side or not (value.term and end.term) or value.term is end.term:
        return True
    if value.term.op == end.term.op == "num":
        return bool((end.term.value - value.term.value) * end.side >= 0)
    return value.term.sort == end.term.sort == "int"  # as 2 is one of the candidates 1 to M


def _denial(event: Term) -> Term:
    """That an event fails, with `not` moved inside an `exists` or a relation."""
    if event.op == "exists":
        name = variable(f"#denied {event.scopes}", event.value)
        guard, body = guarded_at(event, name)
        return bind_guarded("forall", name, guard, _denial(body))
    return apply(OPPOSITE[event.op], *event.args) if event.op in OPPOSITE else negation(event)


def _is_random_member(term: Term) -> bool:
    """Whether it is a random name, inside a probability or outside."""
    return term.op == "at" and term.args[-1].sort == "outcome"


def _random(*terms: Term) -> set[str]:
    return {member.value for member in random_members(*terms)}


def _summands(term: Term, sign: int) -> Iterator[tuple[Term, int]]:
    """The terms that are added, each with its sign. No literal is negative."""
    stack = [(term, sign)]
    while stack:
        term, sign = stack.pop()
        if term.op in ("+", "-", "neg"):
            stack += [(term.args[0], sign)] * (term.op != "neg")
            stack.append((term.args[-1], sign if term.op == "+" else -sign))
        elif term.op == "num" and term.value < 0:
            yield number(-term.value), -sign
        elif term is not ZERO:
            yield term, sign


def _bounds_on(member: Term, relation: Term) -> Iterator[tuple[int, Term | None]]:
    """The sides from which a relation bounds a number that stands in it once, as a summand."""
    if relation.op not in (*INEQUALITIES, "="):
        return
    low, high = reversed(relation.args) if relation.op[0] == ">" else relation.args
    if low.op == "abs" and relation.op != "=":
        summands, sides = [*_summands(low.args[0], 1), (high, 1)], [_LOWER, _UPPER]
    else:
        summands = list(_summands(low - high, 1))
        sides = [_LOWER, _UPPER] if relation.op == "=" else [s for t, s in summands if t is member]
    if [term for term, _ in summands if member.value in _random(term)] == [member]:
        other = high if low is member else low if high is member else None
        yield from ((side, other) for side in sides)
