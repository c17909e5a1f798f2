"""Certificates as Coq sentences: one closed lemma for each inference, shared among the steps."""

from collections.abc import Callable
from functools import reduce
from itertools import count

from exact.audit.coq import analysis, deduction, obligations
from exact.audit.coq.deduction import Lemmas
from exact.audit.coq.notation import Notation, symbol_of
from exact.audit.coq.obligations import Goal, RowAt
from exact.audit.coq.script import CoqLemma, Scope
from exact.audit.coq.sentences import Sentence
from exact.kernel.certificate import Proof, in_order
from exact.kernel.lemmas import LEMMAS
from exact.kernel.rules import Terms
from exact.terms.term import Term

_RULES: dict[str, Callable[[Scope, Term, Lemmas, Terms], str]] = {
    rule.__name__: rule
    for rule in (
        *(
            deduction.suppose,
            deduction.weaken,
            deduction.cases,
            deduction.specialize,
            deduction.generalize,
        ),
        *(
            deduction.instantiate,
            deduction.rewrite,
            analysis.linear,
            analysis.enclose,
            analysis.mean_value,
        ),
    )
}


class Translation:
    def __init__(self) -> None:
        self._notation, self._theorems = Notation(), obligations.all_rows()
        self._hypotheses: dict[Term, str] = {}
        self._lemmas: dict[object, CoqLemma] = {}
        self._rows: dict[RowAt, CoqLemma] = {}
        self._numbers, self._steps = count(1), count(1)

    def step(self, goal: Goal, defined: tuple[Proof, ...], true: Proof) -> Sentence:
        """The goal, with a proof that leaves unbound any hypothesis that the goal does not give."""
        notation, scope = self._notation, self._scope(f"step_{next(self._steps)}")
        statement = goal.statement(notation)
        lemmas: dict[Proof, CoqLemma] = {}
        for proof in in_order(*defined, true):
            lemmas[proof] = self._lemma(proof, [lemmas[premise] for premise in proof.premises])
        body = scope.use(lemmas[true])
        if goal.conditions:
            labels = [scope.label(condition) for condition in goal.conditions]
            pairs = zip(labels, defined, strict=True)
            shown = "".join(f"let {label} := {scope.use(lemmas[p])} in " for label, p in pairs)
            shown += reduce(lambda rest, label: f"(conj {label} {rest})", reversed(labels))
            halves = scope.binding((), goal.others, shown), scope.binding((), goal.conditions, body)
            body = f"conj ({halves[0]}) {halves[1]}"
        return scope.sentence(statement, goal.symbols(notation), goal.usable, body)

    def rows(self) -> dict[str, Sentence]:
        """Every row of the tables, whether or not a step uses it."""
        return {row.name: self._row(row).sentence for row in self._theorems.values()}

    def _scope(self, name: str) -> Scope:
        return Scope(name, self._notation, self._hypotheses)

    def _row(self, row: RowAt) -> CoqLemma:
        if row not in self._rows:
            notation, (_, premises, conclusion) = self._notation, row.lemma()
            symbols = row.symbols(notation)
            self._rows[row] = CoqLemma(row.sentence(notation), symbols, premises, conclusion)
        return self._rows[row]

    def _lemma(self, proof: Proof, premises: Lemmas) -> CoqLemma:
        key = proof.rule, proof.claim, proof.terms, *(premise.sentence for premise in premises)
        if key not in self._lemmas:
            scope = self._scope(f"{proof.rule}_{next(self._numbers)}")
            body, supposed = self._inference(scope, proof, premises), tuple(scope.supposed)
            symbols = self._notation.symbols(*supposed, proof.claim)
            statement = self._notation.closed(symbols, supposed, self._notation.text(proof.claim))
            sentence = scope.sentence(statement, symbols, supposed, body)
            self._lemmas[key] = CoqLemma(sentence, symbols, supposed, proof.claim)
        return self._lemmas[key]

    def _inference(self, scope: Scope, proof: Proof, premises: Lemmas) -> str:
        if proof.rule in _RULES:
            return _RULES[proof.rule](scope, proof.claim, premises, proof.terms)
        row = LEMMAS[proof.rule]
        lemma = row.fitting(proof.terms)
        sort = row.sorts[[*row.lemmas()].index(lemma)]
        theorem = self._row(self._theorems[proof.rule, sort])
        values = zip(map(symbol_of, lemma.parameters), proof.terms, strict=True)
        return scope.use_at(theorem, dict(values), map(scope.use, premises))
