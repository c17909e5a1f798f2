"""What is known under the binders and suppositions around one goal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from exact.kernel.certificate import Proof
from exact.kernel.rules import disjuncts
from exact.search import inferences as by
from exact.search.arithmetic.goals import OutOfWork
from exact.search.deadline import Deadline
from exact.search.evidence import Known
from exact.search.fresh import fresh
from exact.search.logic import abstraction, derived, ranges, relevance, witnesses
from exact.search.logic.relevance import COMPOUND, atoms, is_arithmetic
from exact.search.matching import match, variables
from exact.search.retrieval import Rule, conjuncts_of, rules_about, rules_named
from exact.terms.binders import args_at, bind_guarded, guarded_at
from exact.terms.sorts import NUMBERS, Sort, fits
from exact.terms.term import FALSE, RELATIONS, TRUE, Term, negation, subterms

T = TypeVar("T")
Attempts = Iterator[Proof | None]
Tactic = Callable[["Scope", Term], Attempts]

_GENERATIONS = 2
"""An instance may name a new index, and that index give a new instance, this many times."""

_QUESTION = 4
"""The work that it takes to put a question to the arithmetic prover, in its units."""

_SHARE = 0.5
_AMPLE = 1e5
_TRIGGERS = (*COMPOUND, "binary_kl")
_PLACED = ("at", "factorial", "choose")
_ALLOWANCE, _MOST_WORK = 4, 6000
_MAX_LEVEL = 24
_BRIEFLY = 1, 100


@dataclass
class LogicSearch:
    """What all the scopes of one step share."""

    deadline: Deadline
    methods: Callable[[Term], Sequence[Tactic]]
    formulas: Sequence[Known] = ()
    """Earlier theorems about numbers alone, which the arithmetic prover applies."""
    theorems: Sequence[Known] = ()
    """The cited theorems."""
    library: tuple[Known, ...] = ()
    """The others, which are found by the head of their conclusion."""
    depth: int = 2
    work: float = 0
    """For each question to the arithmetic prover."""
    work_left: float = 0
    stated: set[Term] = field(default_factory=set)
    """The goals that cited theorems are meant for."""
    pursued: set[Term] = field(default_factory=set)
    methods_in_use: set[str] = field(default_factory=set)
    """The methods that must not be nested in themselves."""
    nesting: int = 0
    """How many goals are gathering bounds, each on behalf of the one before."""

    @property
    def leeway(self) -> int:
        """How many guesses in a row a goal may make here."""
        return self.depth - 1 - self.nesting

    def nested(self, found: Iterator[T]) -> Iterator[T]:
        """The same items, each computed with one more level of nesting."""
        while True:
            self.nesting += 1
            try:
                item = next(found)
            except StopIteration:
                return
            finally:
                self.nesting -= 1
            yield item

    @contextmanager
    def using(self, method: str) -> Iterator[None]:
        self.methods_in_use.add(method)
        try:
            yield
        finally:
            self.methods_in_use.discard(method)

    def within(self, share: float, attempts: Attempts) -> Proof | None:
        """The first proof that the attempts find with this share of the work that is left."""
        held = min(self.work_left, _AMPLE) * (1 - share)
        self.work_left -= held
        try:
            return first(attempts)
        except OutOfWork:
            return None
        finally:
            self.work_left += held

    @property
    def allowance(self) -> float:
        return min(_ALLOWANCE * self.work, _MOST_WORK)

    def aside(self, attempt: Callable[[], T]) -> T | None:
        """Run a guess on an allowance of its own, so that a wrong one starves nothing."""
        left, self.work_left = self.work_left, self.allowance
        try:
            return attempt()
        except OutOfWork:
            return None
        finally:
            self.work_left = left

    def spend(self, work: float) -> None:
        self.deadline.left()
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfWork


class Scope:
    """Proved statements, with each `forall` taken at the indices that have come up."""

    def __init__(self, search: LogicSearch, sources: Sequence[Proof]) -> None:
        self.search, self.level, self.splits = search, 0, 0
        self.variable = some("index")
        """The variable of the innermost binder."""
        self.known: dict[Term, Proof] = {}
        self.relations: list[Proof] = []
        self.supposed: list[Term] = []
        """The relations that suppositions gave, in which a contradiction is to be sought."""
        self.alternatives: list[Proof] = []
        """Disjunctions and existence claims that are still to be split."""
        self.values: dict[Term, int] = {}
        """What a bound variable may be taken at, with the generation of each."""
        self.seen: dict[Term, None] = {}
        """The compound atoms that have come up, the relations that hold one, and each `exists`."""
        self._proved: dict[Term, Proof] = {}
        """Goals that were met. Nothing more is drawn from them."""
        self._universals: list[Proof] = []
        self._waiting: list[Proof] = []
        self._taken: set[tuple[Proof, Term]] = set()
        self._noticed: set[Term] = set()
        self._doubted: set[tuple[Term, int]] = set()
        self._forget()
        self.learn(by.lemma("true_intro", ()), *sources)

    def _forget(self) -> None:
        self._memory: dict[tuple[object, ...], object] = {}
        self._children: dict[tuple[object, ...], Scope] = {}
        self._failed: dict[Term, tuple[int, tuple[int, ...]]] = {}

    def _child(self, key: tuple[object, ...], prepare: Callable[[Scope], object]) -> Scope:
        if key not in self._children:
            self.search.deadline.left()
            child = copy(self)
            vars(child).update(
                {
                    name: copy(x)
                    for name, x in vars(self).items()
                    if isinstance(x, list | dict | set)
                }
            )
            child._forget()
            child.level += 1
            prepare(child)
            self._children[key] = child
        child = self._children[key]
        child.learn(*(proof for claim, proof in self.known.items() if claim not in child.known))
        child._proved.update(self._proved)
        return child

    def inside(self, sort: Sort) -> tuple[Scope, Term]:
        """The scope with one more variable, of which nothing is known."""
        name = fresh("any", sort, self.level)

        def prepare(child: Scope) -> None:
            child.variable, child.values[name] = name, 0

        return self._child((sort,), prepare), name

    def visited(self, *key: object) -> Scope | None:
        """The scope that `inside` or `assuming` has made for these arguments, if any."""
        return self._children.get(key)

    def assuming(self, statement: Term, split: Proof | None = None) -> Scope:
        """The scope that also supposes the statement, which may be one case of `split`."""

        def prepare(child: Scope) -> None:
            child.alternatives = [other for other in child.alternatives if other is not split]
            child.splits += bool(split)
            child.learn(by.suppose(statement))
            child.supposed += [fact.claim for fact in child.relations[len(self.relations) :]]

        return self if statement is TRUE and not split else self._child((statement, split), prepare)

    def under(self, node: Term) -> tuple[Scope, Term, Term]:
        """Inside a sum or an infimum: the scope where its guard holds, its variable, its body."""
        inner, name = self.inside(node.value)
        guard, body = args_at(node, name)
        inner = inner.assuming(guard)
        inner.notice(body)
        return inner, name, body

    def once(self, compute: Callable[..., T], *terms: Term) -> T:
        key = compute, self.search.depth, *terms
        if key not in self._memory:
            self._memory[key] = compute(self, *terms)
        return self._memory[key]  # type: ignore[return-value]

    def stated(self, op: str) -> list[Term]:
        return [claim for claim in self.known if claim.op == op]

    def statements(self, op: str) -> list[Term]:
        """As `stated`, with a `forall` of a conjunction also taken apart."""
        return [part for claim in self.stated(op) for part in _distributed(claim)]

    def rules(self, head: str) -> list[Rule]:
        return rules_about(head, self.search.library)

    # Learning

    def learn(self, *proofs: Proof) -> None:
        for proof in proofs:
            self._add(proof, 0)
        if proofs:
            self._saturate()

    def note(self, *proofs: Proof) -> None:
        """As `learn`, but no `forall` is taken at the places that they mention."""
        for proof in proofs:
            self._add(proof, _GENERATIONS + 1)

    def notice(self, term: Term) -> None:
        if term not in self._noticed:
            self._collect(term, 0)
            self._saturate()

    def _collect(self, term: Term, generation: int) -> None:
        self._noticed.add(term)
        for node in subterms(term):
            places = node.args if node.op == "at" else ()
            named = (node,) if node.sort in ("index", "outcome") else ()
            if not node.loose and node.op in _PLACED and (same := ranges.respelled(node)):
                self._add(same, generation)
                continue
            for value in (*places, *named) if generation <= _GENERATIONS else ():
                if not value.loose and not (generation and _is_iterated(value)):
                    self.values[value] = min(generation, self.values.get(value, generation))
            if node.op == "rank" and not node.loose and generation <= _GENERATIONS:
                self._add(by.lemma("one_le_rank", node.args), _GENERATIONS + 1)
            compound = node.op in _TRIGGERS or (node.op in RELATIONS and node.scopes)
            if (compound or node.op == "exists") and not node.loose:
                self.seen[node] = None

    def _add(self, proof: Proof, generation: int) -> None:
        while proof.claim.op == "forall" and not proof.claim.bodies[0].loose:
            proof = derived.specialized(proof, derived.local(proof.claim))
        if (claim := proof.claim) in self.known:
            return
        self.known[claim] = proof
        if claim.op not in ("forall", "and") and not is_implication(claim):
            self._collect(claim, generation)
        for consequence in self._consequences(proof):
            self._add(consequence, generation)

    def _consequences(self, proof: Proof) -> Iterator[Proof]:
        claim = proof.claim
        if denial := self.known.get(negation(claim)):
            yield derived.absurd(proof, denial)
        match claim:
            case Term("and", (_, _)):
                yield from by.conjuncts(proof)
            case Term("not", (inner,)) if inner in self.known:
                yield derived.absurd(self.known[inner], proof)
            case Term("not"):
                yield from derived.pushed(proof)
            case Term("forall"):
                self._universals.append(proof)
            case Term("sample", args):
                yield by.lemma("sample_parameters", args, proof)
                yield by.lemma("sample_range", args, proof)
            case Term("has_inf"):
                inhabited = by.lemma("exists_of_has_inf", claim.args, proof)
                self.remember(inhabited)
                name = derived.local(claim)
                guard, terms = args_at(claim, name)[0], (*claim.args, name)
                below = by.lemma("inf_le", terms, proof, by.suppose(guard))
                yield derived.generalized(name, derived.implication(guard, below.claim, below))
            case _ if is_implication(claim):
                self._waiting.append(proof)
                # The arithmetic prover takes the cases of one that is stated between relations.
                between = all(x.op in RELATIONS for x in (*claim.args[0].args, claim.args[1]))
                yield from [derived.as_cases(proof)] if between and proof.rule == "suppose" else ()
            case _ if is_arithmetic(claim) and not _is_idle(claim):
                self.relations.append(proof)
                for named in (x for x in claim.args if x.op == "P" and claim.op == "="):
                    yield by.lemma("probability_nonneg", named.args)
                    yield by.lemma("probability_le_one", named.args)
        if claim.op in ("or", "exists") and claim is not FALSE:
            self.alternatives.append(proof)

    def _saturate(self) -> None:
        while True:
            size = len(self.known)
            for universal in self._universals:
                for value in self.candidates(universal.claim):
                    if (universal, value) not in self._taken:
                        self._taken.add((universal, value))
                        generation = self.values.get(value, 0) + 1
                        self._add(derived.specialized(universal, value), generation)
            for rule in self._waiting[:] if len(self.known) == size else ():
                if premise := self.evident(rule.claim.args[0].args[0]):
                    self._waiting.remove(rule)
                    self.alternatives = [x for x in self.alternatives if x is not rule]
                    ages = (self.values.get(t, 0) for t in subterms(rule.claim.args[0]))
                    self._add(derived.detached(rule, premise), max(ages) + 1)
            if len(self.known) == size:
                return

    def candidates(self, quantified: Term) -> list[Term]:
        """Values worth giving to the variable of a quantifier."""
        sort, deep = quantified.value, self.search.depth > 2
        values = [value for value in self.values if fits(value.sort, sort)]
        if sort == "real" and (found := _of_divergences(quantified, self.seen)) is not None:
            return found
        if sort == "real":
            values += (value for term in self.seen for value in _triggered(quantified, term))
        if sort in NUMBERS and not _is_a_place(quantified):
            spoken = (atom for term in self._noticed for atom in atoms(term) if not term.scopes)
            values += sorted({x for x in spoken if x.sort == sort} - {*values}, key=str)
            values += witnesses.guesses(quantified, True) if deep and sort == "real" else []
        # A forall says something even of what does not depend on its variable, such as n >= 1.
        if deep or (not values and _is_a_range_of_samples(quantified)):
            values += [*filter(None, ranges.outer_ends(quantified))] if sort == "int" else []
            values += [] if values else [some(sort)]
        return values

    def evident(self, statement: Term) -> Proof | None:
        """A proof by lookup and simple arithmetic alone, which learns nothing on the way."""
        if proof := self.lookup(statement):
            return proof
        if statement.op == "and":
            left = self.evident(statement.args[0])
            right = left and self.evident(statement.args[1])
            return left and right and by.lemma("and_intro", statement.args, left, right)
        if statement.op not in RELATIONS:
            return None
        sorts = {atom.sort for atom in atoms(statement)}
        simple = [
            f for f in self.relations if {atom.sort for atom in atoms(f.claim, True)} <= sorts
        ]
        simple = [f for f in simple if f.claim.size <= statement.size + 6]
        if (statement, len(simple)) in self._doubted:
            return None
        self._doubted.add((statement, len(simple)))
        deadline = self.search.deadline
        for facts, whole in relevance.selections(simple, statement, (), wide=False):
            if proof := abstraction.follows(statement, facts, (), _BRIEFLY, deadline, whole)[0]:
                self.remember(proof)
                return proof
        return None

    # Proving

    def remember(self, proof: Proof) -> None:
        self._proved[proof.claim] = proof

    def lookup(self, statement: Term) -> Proof | None:
        return self.known.get(statement) or self._proved.get(statement)

    def prove(self, goal: Term) -> Proof | None:
        search = self.search
        self.notice(goal)
        if proof := self.lookup(goal) or self.known.get(FALSE):
            return by.weaken(goal, proof)
        effort = search.depth, -search.nesting, -len(search.methods_in_use)
        if goal in search.pursued or self.level > _MAX_LEVEL or self._has_failed(goal, effort):
            return None
        search.spend(1)
        search.pursued.add(goal)
        # A goal that may be a wrong guess gets a share of the work, lest it starve the rest.
        speculative = (
            search.nesting and goal.scopes and goal.op in (*RELATIONS, "summable", "exists")
        )
        attempts = (found for method in search.methods(goal) for found in method(self, goal))
        try:
            proof = search.within(_SHARE, attempts) if speculative else first(attempts)
        finally:
            search.pursued.remove(goal)
        if not proof:
            self._failed[goal] = len(self.relations), effort
        elif goal.op in ("summable", "has_inf"):
            self.learn(proof)
        else:
            self.remember(proof)
        return proof

    def _has_failed(self, goal: Term, effort: tuple[int, ...]) -> bool:
        """Whether it was tried in vain from the same relations, with at least this effort."""
        count, spent = self._failed.get(goal, (-1, ()))
        return count == len(self.relations) and spent >= effort

    def rule(self, name: str, *terms: Term) -> Proof | None:
        """A row of the table, if its premises can be proved."""
        proofs = []
        for premise in by.lemma_at(name, terms)[0]:
            if not (proof := self.prove(premise)):
                return None
            proofs.append(proof)
        return by.lemma(name, terms, *proofs)

    def theorem(self, name: str, **values: Term) -> Proof | None:
        """A theorem of the library at these values of its names, if its premises can be proved."""
        for rule in rules_named(name, self.search.library):
            binding = {x: values[x.value.rstrip("'")] for x in rule.parameters}
            if all(fits(value.sort, x.sort) for x, value in binding.items()):
                return rule.applied(binding, self.prove)
        return None

    def seems_false(self, claim: Term) -> bool:
        """Whether floats break it at points that meet the known relations between its atoms."""
        self.search.spend(_QUESTION)
        return abstraction.seems_false(claim, relevance.connected(self.relations, [claim]))

    def calculate(
        self, claim: Term, extra: Sequence[Proof] = (), hard: bool = False
    ) -> Proof | None:
        """A proof by arithmetic from the known relations and the extra ones.

        A `hard` claim, which is the crux of some method, gets the effort of the next round.
        """
        extra = [fact for fact in extra if is_arithmetic(fact.claim)]
        search, facts = self.search, [*extra, *self.relations]
        about = [*(self.supposed if claim is FALSE else ()), *(fact.claim for fact in extra)]
        wide, effort = search.depth > 2, (search.depth + hard, search.work * (1 + hard))
        for chosen, whole in relevance.selections(facts, claim, about, wide):
            search.spend(_QUESTION + len(chosen))
            known = () if whole else search.formulas
            proof, spent = abstraction.follows(claim, chosen, known, effort, search.deadline, whole)
            search.work_left -= spent
            if proof:
                return proof
        return None

    def simplified(self, term: Term, *supposed: Term) -> Term:
        self.search.spend(_QUESTION)
        facts = relevance.near(self.relations, [term])
        statements = [*supposed, *(fact.claim for fact in facts)]
        return abstraction.simplified(term, statements, self.search.deadline)


def first(attempts: Iterable[Proof | None]) -> Proof | None:
    return next(filter(None, attempts), None)


def limited(method: Tactic, share: float) -> Tactic:
    """The method with only a share of the work, so that those after it get their turn."""

    def attempts(scope: Scope, goal: Term) -> Attempts:
        yield scope.search.within(share, method(scope, goal))

    return attempts


def some(sort: Sort) -> Term:
    """There is always an index, and an outcome."""
    return fresh("some", sort)


def _is_iterated(value: Term) -> bool:
    """Whether it is like `f[f[k]]`, which an instance at `f[k]` brings and which leads nowhere."""
    return value.op == "at" and any(t.function is value.function for t in subterms(*value.args))


def _is_a_place(quantified: Term) -> bool:
    """Whether some family is taken at the bound variable."""
    bodies = args_at(quantified, name := derived.local(quantified))
    return any(t.op == "at" and name in variables(t) for t in subterms(*bodies))


@lru_cache(maxsize=2**15)
def _triggered(quantified: Term, seen: Term) -> list[Term]:
    """The values at which the body, or an atom of it, becomes a term that has come up."""
    body = guarded_at(quantified, name := derived.local(quantified))[1]
    fixed = {x: x for x in variables(body) if x is not name}
    inside = [x for x in atoms(body) if x.op in COMPOUND] if is_arithmetic(body) else []
    patterns = [body, *(x for x in inside if name in subterms(x))]
    found = (binding for pattern in patterns for binding in match(pattern, seen, fixed))
    return [binding[name] for binding in found if name in binding]


def _of_divergences(quantified: Term, seen: Iterable[Term]) -> list[Term] | None:
    """A statement about a divergence is taken only at those that have come up. Else None."""
    if not (patterns := _divergences_at(quantified)):
        return None
    pairs = (zip(x.args, y.args, strict=True) for x in patterns for y in seen if y.op == x.op)
    name = derived.local(quantified)
    return [value for pair in pairs for argument, value in pair if argument is name]


@lru_cache(maxsize=2**10)
def _divergences_at(quantified: Term) -> list[Term]:
    """The divergences that have the bound variable as an argument, under any binders."""
    bodies = args_at(quantified, name := derived.local(quantified))
    return [t for t in subterms(*bodies) if t.op == "binary_kl" and name in t.args]


@lru_cache(maxsize=2**10)
def _distributed(statement: Term) -> list[Term]:
    if statement.op != "forall":
        return conjuncts_of(statement)
    guard, body = guarded_at(statement, name := derived.local(statement))
    parts = (bind_guarded("forall", name, guard, part) for part in _distributed(body))
    return [*dict.fromkeys([statement, *parts])]


def _is_a_range_of_samples(statement: Term) -> bool:
    body = guarded_at(statement, derived.local(statement))[1]
    return statement.value == "int" and body.op == "sample"


def is_implication(statement: Term) -> bool:
    return statement.op == "or" and len(statement.args) == 2 and statement.args[0].op == "not"


def _is_idle(statement: Term) -> bool:
    """Whether it is true by its literals, as the conditions on default arguments are."""
    for case in disjuncts(statement):
        x, y = case.args
        if (
            x.op == y.op == "num"
            and (x.value > y.value) - (x.value < y.value) in RELATIONS[case.op]
        ):
            return True
    return False
