"""Applies the rows and theorems whose conclusion matches a goal or bounds one of its atoms.

Matching the conclusion gives some of a rule's parameters. The others come from the remaining atoms
at hand, from premises that match known statements, and last from a guess.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from exact.kernel.certificate import Proof
from exact.search import inferences as by
from exact.search.logic import derived
from exact.search.logic.ranges import ends, spelling
from exact.search.logic.relevance import COMPOUND, atoms, is_arithmetic
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import Need, needs
from exact.search.matching import Binding, match, unbound
from exact.search.retrieval import Rule
from exact.terms.binders import replaced
from exact.terms.term import RELATIONS, Term, subterms

Guess = Callable[[Rule, Binding, Term], Iterable[Term]]
"""Gives values to try for one parameter of a rule."""

_MAX_BINDINGS = 8

_STEERED = (
    "sum_add_mul",
    "sum_congr_guard",
    "sum_whole",
    "expectation_add_mul",
    "measurable_member",
    "expectation_null",
    "expectation_le",
    "expectation_mul",
    "measurable_choice",
    "sum_shift",
    "sum_le_of_telescoping",
    "le_sum_of_telescoping",
    "series_le_of_telescoping",
    "le_series_of_telescoping",
    "summable_of_big_o",
    "not_summable_of_big_o",
    "cauchy_schwarz",
    "prod_le_exp_of_le",
    "jensen_exp",
    "jensen_log",
    "log_sum_inequality",
    "gibbs_inequality",
)
"""Rules that match almost anything, and help only at arguments that a method works out."""


_ON_SETS = ("sum_split", "sum_congr_set")
"""Theorems that have cheaper counterparts for ranges."""


def no_guess(rule: Rule, binding: Binding, name: Term) -> Iterable[Term]:
    return ()


def by_rules(
    scope: Scope, goal: Term, guess: Guess = no_guess, only: Callable[[Rule], bool] = bool
) -> Attempts:
    """For a goal that is no relation. The rules that say most about its shape come first."""
    for rule in sorted(
        filter(only, _rules(scope, goal.op)), key=lambda rule: -rule.conclusion.size
    ):
        for start in match(rule.conclusion, goal, {}):
            for binding in islice(completed(scope, rule, start, guess, True), _MAX_BINDINGS):
                if replaced(rule.conclusion, binding) is goal:
                    yield part_of(rule.applied(binding, scope.prove), goal)


def as_stated(scope: Scope, goal: Term) -> Attempts:
    """For a relation that is the conclusion of a theorem, or its mirror image."""
    for head in dict.fromkeys(atom.op for atom in atoms(goal) if atom.op in COMPOUND):
        for rule in scope.rules(head) if head not in ("P", "E") else ():
            general = isinstance(rule.source, str) or all(x.op in COMPOUND for x in goal.args)
            general |= any(side.op == "var" for side in rule.conclusion.args)
            for binding in () if general else islice(match(rule.conclusion, goal, {}), 1):
                if all(name in binding for name in rule.parameters):
                    proof = rule.applied(binding, scope.prove)
                    facts = (
                        [x for x in by.conjuncts(proof) if is_arithmetic(x.claim)] if proof else []
                    )
                    yield scope.calculate(goal, facts) if facts else None


def part_of(proof: Proof | None, claim: Term) -> Proof | None:
    return proof and next((x for x in by.conjuncts(proof) if x.claim is claim), None)


def _rules(scope: Scope, head: str) -> list[Rule]:
    return [rule for rule in scope.rules(head) if rule.name not in _STEERED]


def _by_indicators(scope: Scope, need: Need, pool: Sequence[Need]) -> list[Rule]:
    """A guard is traded for an indicator only where there is one."""
    written = [need[0], *(atom for atom, _ in pool), *scope.stated("forall")]
    if need[0].op != "sum" or all(t.op != "indicator" for t in subterms(*written)):
        return []
    return [rule for rule in scope.rules("sum") if rule.source == "sum_congr_guard"]


@lru_cache(maxsize=2**10)
def _gives(conclusion: Term) -> list[Need]:
    return needs(conclusion) if is_arithmetic(conclusion) else []


def bounding(
    scope: Scope, need: Need, pool: Sequence[Need], guess: Guess = no_guess
) -> Iterator[tuple[Rule, Binding, list[Term]]]:
    """Instances that bound an atom, each with the atoms that it adds to those of the pool."""
    atom, up = need
    at_hand, found = {atom, *(other for other, _ in pool)}, set()
    for rule in _rules(scope, atom.op) + _by_indicators(scope, need, pool):
        if rule.name in _ON_SETS and atom.op == "sum" and ends(atom)[0]:
            continue
        gives = _gives(rule.conclusion)
        for pattern in (x for x, way in gives if way == up and x.op == atom.op):
            others = [*dict.fromkeys(x for x, _ in gives if x is not pattern)]
            for start in match(pattern, atom, {}):
                for paired in _paired(gives, others, pool, start, {atom}):
                    for binding in islice(completed(scope, rule, paired, guess), _MAX_BINDINGS):
                        claim = replaced(rule.conclusion, binding)
                        spoken = [x for x in atoms(claim) if x.op in COMPOUND]
                        if claim not in found and len(spoken) > len(others):
                            found.add(claim)
                            yield rule, binding, [x for x in spoken if x not in at_hand]


def _paired(
    gives: list[Need], patterns: list[Term], pool: Sequence[Need], binding: Binding, used: set[Term]
) -> Iterator[Binding]:
    """Match each pattern to an atom that needs the bound which the rule gives, or leave it."""
    if not patterns:
        yield binding
        return
    pattern, rest = patterns[0], patterns[1:]
    fitting = (x for x, way in pool if x.op == pattern.op and (pattern, way) in gives)
    for atom in dict.fromkeys(fitting) if unbound(pattern, binding) else ():
        for more in match(pattern, atom, binding) if atom not in used else ():
            yield from _paired(gives, rest, pool, more, {*used, atom})
    yield from _paired(gives, rest, pool, binding, used)


def completed(
    scope: Scope, rule: Rule, binding: Binding, guess: Guess, by_existence: bool = False
) -> Iterator[Binding]:
    """Values for all parameters. That some sum exists suggests one only `by_existence`."""
    idle = () if by_existence else ("summable", "has_inf", "integrable", "measurable")
    telling = [premise for premise in rule.premises if premise.op not in idle]
    for known in from_premises(scope, telling, binding):
        missing = [name for name in rule.parameters if name not in known]
        if not missing:
            yield known
        elif len(missing) == 1:
            yield from (known | {missing[0]: value} for value in guess(rule, known, missing[0]))


def from_premises(scope: Scope, premises: Sequence[Term], binding: Binding) -> Iterator[Binding]:
    """Extend a binding by solving the premises that are equations and matching the others."""
    if not premises:
        yield binding
        return
    premise, matches = premises[0], []
    if (missing := unbound(premise, binding)) and premise.op == "=" and not premise.scopes:
        for side, other in premise.args, premise.args[::-1]:
            for more in () if unbound(other, binding) else _solved(side, other, binding):
                matches.append(more | {name: spelling(more[name]) for name in missing})
    elif missing and (premise.op not in RELATIONS or premise.scopes) and not _is_pointwise(premise):
        stated = scope.statements(premise.op)
        matches = [m for s in stated for m in islice(match(premise, s, binding), 1) if m != binding]
    for more in matches or [binding]:
        yield from from_premises(scope, premises[1:], more)


def _solved(pattern: Term, value: Term, binding: Binding) -> list[Binding]:
    found = match(pattern, replaced(value, binding), binding, loosely=True)
    return [more for more in found if not unbound(pattern, more)][-1:]


@lru_cache(maxsize=2**10)
def _is_pointwise(premise: Term) -> bool:
    """Whether it relates two unknown functions, as `forall k in G: k in H` does.

    Nearly any known `forall` would match it.
    """
    core = derived.core(premise)
    if core is not premise and core.op == "at":
        return True
    if core is premise or core.op not in RELATIONS:
        return False
    return all(any(atom.op == "at" for atom in atoms(side)) for side in core.args)
