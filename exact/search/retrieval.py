"""Finds the rows of the tables and the theorems of the library by the head of their conclusion.

The heads of a relation are its outermost operations other than arithmetic: those of
`abs(sum(k: f[k])) <= sum(k: abs(f[k]))` are `abs` and `sum`. Any other statement is its own head.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain
from typing import NamedTuple

from exact.base.errors import ExactError
from exact.kernel.certificate import Proof, in_order
from exact.kernel.lemmas import LEMMAS
from exact.kernel.rules import check
from exact.search import inferences as by
from exact.search.evidence import Known
from exact.search.matching import Binding, variables
from exact.terms.binders import replaced
from exact.terms.signature import BINDERS
from exact.terms.sorts import Sort, arrow, parts
from exact.terms.term import (
    RELATIONS,
    Term,
    abstraction,
    application,
    bound,
    fold,
    rebuild,
    subterms,
    variable,
)

Prove = Callable[[Term], Proof | None]


class Rule(NamedTuple):
    """One conjunct of the conclusion of a row or a theorem, with the premises that imply it."""

    conclusion: Term
    premises: tuple[Term, ...]
    parameters: tuple[Term, ...]
    source: str | Known
    """The name of the row, or the theorem."""

    @property
    def name(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.name

    def applied(self, binding: Binding, prove: Prove) -> Proof | None:
        """The whole conclusion at a value for each parameter, if `prove` shows the premises."""
        proofs = _all(prove, [replaced(premise, binding) for premise in self.premises])
        if proofs is None:
            return None
        if isinstance(self.source, str):
            return by.lemma(self.source, [binding[name] for name in self.parameters], *proofs)
        proof = self.source.proof()
        return proof and instance(proof, binding, prove)


def _all(prove: Prove, statements: Sequence[Term]) -> list[Proof] | None:
    proofs = []
    for statement in statements:
        if not (proof := prove(statement)):
            return None
        proofs.append(proof)
    return proofs


@lru_cache(maxsize=256)
def supposed_by(proof: Proof) -> list[Term]:
    return sorted(check(proof)[0].supposed, key=lambda need: (need.size, str(need)))


def instance(proof: Proof, binding: Binding, prove: Prove) -> Proof | None:
    """A theorem at other values of its variables, if `prove` shows what it then supposes."""
    changes = {name: value for name, value in binding.items() if name is not value}
    premises = _all(prove, [replaced(need, changes) for need in supposed_by(proof)])
    if premises is None:
        return None
    claim = replaced(proof.claim, changes)
    return Proof("instantiate", claim, (proof, *premises), tuple(chain(*changes.items())))


def conjuncts_of(statement: Term) -> list[Term]:
    if statement.op != "and" or not statement.args:
        return [statement]
    return [part for arg in statement.args for part in conjuncts_of(arg)]


def _heads(statement: Term) -> set[str]:
    if statement.op not in RELATIONS:
        return {statement.op}
    return {term.op for term in subterms(statement, whole=BINDERS)}


@cache
def rows_about(head: str) -> list[Rule]:
    """Only a row whose text has the word is parsed."""
    word = re.compile(rf"\b{re.escape(head)}\b")
    return [
        Rule(part, lemma.premises, lemma.parameters, name)
        for name, row in LEMMAS.items()
        if word.search(row.text.partition("=>")[2])
        for lemma in row.lemmas()
        for part in conjuncts_of(lemma.conclusion)
        if head in _heads(part)
    ]


@cache
def rows_on(op: str) -> list[Rule]:
    """The relations about one application of a function to the row's parameters, in their order."""

    def applications(rule: Rule) -> list[tuple[Term, ...]]:
        return [term.args for term in subterms(rule.conclusion) if term.op == op]

    relations = (rule for rule in rows_about(op) if rule.conclusion.op in RELATIONS)
    plain = (rule for rule in relations if not rule.conclusion.scopes)
    return [rule for rule in plain if applications(rule) == [rule.parameters]]


@lru_cache(maxsize=256)
def rules_about(head: str, theorems: tuple[Known, ...]) -> list[Rule]:
    """The rows, and then the theorems. One about indices also serves for numbers."""
    about = [t for t in theorems if any(head in _heads(x) for x in conjuncts_of(t.claim))]
    return rows_about(head) + [
        Rule(part, theorem.hypotheses, _parameters(theorem), theorem)
        for stated in about
        for theorem in _at_each_sort(stated)
        for part in conjuncts_of(theorem.claim)
        if head in _heads(part)
    ]


@lru_cache(maxsize=256)
def rules_named(name: str, theorems: tuple[Known, ...]) -> list[Rule]:
    """The whole conclusion of one theorem, over each sort that it serves for."""
    return [
        Rule(theorem.claim, theorem.hypotheses, _parameters(theorem), theorem)
        for stated in theorems
        if stated.name == name
        for theorem in _at_each_sort(stated)
    ]


def _parameters(theorem: Known) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(chain(*map(variables, (theorem.claim, *theorem.hypotheses)))))


@lru_cache(maxsize=2**10)
def _at_each_sort(theorem: Known) -> list[Known]:
    sorts: list[Sort] = ["int", "real"]
    copies = [theorem]
    for sort in (
        sorts if any(_sort(t.sort, "int") != t.sort for t in subterms(theorem.claim)) else ()
    ):
        with suppress(ExactError):  # there are no sums over the reals
            claim, *hypotheses = (_over(sort, x) for x in (theorem.claim, *theorem.hypotheses))
            proof = cache(partial(_proof_over, sort, theorem))
            copies.append(theorem._replace(claim=claim, proof=proof, hypotheses=tuple(hypotheses)))
    return copies


def _proof_over(sort: Sort, theorem: Known) -> Proof | None:
    """The same inferences. They fail if one uses a row that holds for indices alone."""
    if not (whole := theorem.proof()):
        return None
    copies: dict[Proof, Proof] = {}
    with suppress(ExactError):
        for step in in_order(whole):
            premises = tuple(copies[premise] for premise in step.premises)
            terms = tuple(_over(sort, term) for term in step.terms)
            copies[step] = Proof(step.rule, _over(sort, step.claim), premises, terms)
        check(copies[whole])
        return copies[whole]
    return None


def _sort(old: Sort, for_index: Sort) -> Sort:
    return arrow(*(for_index if part == "index" else part for part in parts(old)))


@lru_cache(maxsize=2**12)
def _over(sort: Sort, term: Term) -> Term:
    """The term with numbers of this sort in place of indices."""

    def renamed(name: Term) -> Term:
        new = _sort(name.sort, sort)
        return name if new == name.sort else variable(f"{name.value}'", new)

    def image(node: Term, args: list[Term]) -> Term:
        match node.op:
            case "var":
                return renamed(node)
            case "bound":
                return bound(node.value, _sort(node.sort, sort))
            case "fun":
                return abstraction(_sort(node.value, sort), *args)
            case "at":
                return application(renamed(node.function), *args)
            case "rank":
                return args[0]
        return rebuild(node, args)

    return fold(term, image)
