"""The proof of one sentence as it is being written. Coq checks it, so it is not trusted."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from exact.audit.coq.notation import ATOM, CoqVariable, Notation, ordered
from exact.audit.coq.sentences import Sentence
from exact.terms.term import Term

IS_WHOLE = "ltac:(is_whole)"
_ANY = {
    "real": "0",
    "int": "0",
    "statement": "True",
    "index": "some_index Index",
    "outcome": "some_outcome Omega",
    "Indices": "some_indices",
    "Space": "some_space",
}


class CoqLemma(NamedTuple):
    """`claim` holds for all values of `symbols` at which `supposed` do."""

    sentence: Sentence
    symbols: tuple[CoqVariable, ...]
    supposed: tuple[Term, ...]
    claim: Term


class Scope:
    """Notes the symbols, hypotheses and sentences that the text it hands out refers to."""

    def __init__(self, name: str, notation: Notation, hypotheses: dict[Term, str]) -> None:
        self.name, self.notation, self._hypotheses = name, notation, hypotheses
        self.supposed: dict[Term, None] = {}
        self._symbols: dict[CoqVariable, None] = {}
        self._needs: dict[Sentence, None] = {}

    def term(self, term: Term) -> str:
        self._symbols |= dict.fromkeys(self.notation.symbols(term))
        return self.notation.text(term, ATOM)

    def label(self, statement: Term) -> str:
        """The name of a hypothesis, which is the same wherever it is bound."""
        return self._hypotheses.setdefault(statement, f"h{len(self._hypotheses) + 1}")

    def suppose(self, statement: Term) -> str:
        self.supposed[statement] = None
        return self.label(statement)

    def cite(self, sentence: Sentence) -> str:
        self._needs[sentence] = None
        return sentence.name

    def use(self, lemma: CoqLemma, discharged: Collection[Term] = ()) -> str:
        """A proof of the lemma's claim. The caller binds the hypotheses that are `discharged`."""
        proofs = [self.label(s) if s in discharged else self.suppose(s) for s in lemma.supposed]
        return self.use_at(lemma, {}, proofs)

    def use_at(
        self, lemma: CoqLemma, values: Mapping[CoqVariable, Term], proofs: Iterable[str]
    ) -> str:
        """The lemma with values for some of its symbols, and a proof of all that it supposes."""
        name = self.notation.name
        self._symbols |= {s: None for s in lemma.symbols if s not in values}
        given = [self.term(values[s]) if s in values else name(s) for s in lemma.symbols]
        integers = (s for s in lemma.symbols if s.sort == "int")
        whole = [IS_WHOLE if s in values else f"{name(s)}_whole" for s in integers]
        return f"({' '.join([self.cite(lemma.sentence), *given, *whole, *proofs])})"

    def binding(self, symbols: Sequence[CoqVariable], hypotheses: Iterable[Term], body: str) -> str:
        names = [self.notation.name(symbol) for symbol in symbols]
        names += [f"{self.notation.name(s)}_whole" for s in symbols if s.sort == "int"]
        names += map(self.label, hypotheses)
        return f"(fun {' '.join(names)} => {body})" if names else body

    def sentence(
        self, statement: str, symbols: Sequence[CoqVariable], hypotheses: Iterable[Term], body: str
    ) -> Sentence:
        """A symbol that only the proof mentions gets any value: no type is empty."""
        idle = "".join(self._chosen(s) for s in ordered(self._symbols) if s not in symbols)
        proof = self.binding(symbols, hypotheses, idle + body)
        return Sentence(self.name, statement, proof, tuple(self._needs))

    def _chosen(self, symbol: CoqVariable) -> str:
        name, value = (
            self.notation.name(symbol),
            "fun _ => " * len(symbol.places) + _ANY[symbol.sort],
        )
        text = f"let {name} : {self.notation.type(symbol)} := {value} in "
        if symbol.sort == "int":
            proof = "ltac:(intros; exact (whole_IZR 0))"
            text += f"let {name}_whole : {self.notation.wholeness(symbol)} := {proof} in "
        return text
