"""The derivation language: text to theorems whose steps are kernel problems. Trusted.

No word is reserved. A term never continues with a name, so a name that follows a whole term can
only be a connective, `by` or the start of the next statement.
"""

from collections import ChainMap
from contextlib import ExitStack
from itertools import pairwise

from exact.audit.choices import chosen_from_data
from exact.audit.sizes import oversized
from exact.audit.theorems import BLOCKS, Assumption, Citable, Draft, Link, Span, Theorem
from exact.base.errors import LimitError, suggestion
from exact.base.text import brief
from exact.syntax.statements import CONNECTIVES, Binding, StatementParser, under
from exact.syntax.tokens import Source, Token
from exact.terms.binders import OUTCOME, applied, bind, family, for_every_outcome, function
from exact.terms.sorts import Sort
from exact.terms.term import PI, TRUE, Term, apply, subterms, variable

_SORTS: dict[str, Sort] = {"real": "real", "int": "int", "index": "index"}


def parse(text: str, name: str, citable: Citable = dict) -> list[Theorem]:
    """The blocks of one file. `citable` gives the theorems of other files, if any is cited.

    >>> [theorem] = parse("theorem t  let x : real  assume x > 0  show 0 < x < 2*x", "t.proof")
    >>> [step.text for step in theorem.steps]
    ['0 < x', 'x < 2*x']
    """
    return Reader(Source.of(text, name)).theorems(citable)


class Reader(StatementParser):
    """Reads statements into `draft`."""

    def __init__(self, source: Source, *, declared: bool = True) -> None:
        super().__init__(source, declared=declared)
        self._start(Draft(""))

    def _start(self, draft: Draft) -> None:
        self.draft, self.names, self.spellings = draft, {}, {}
        self._defined: dict[Term, Span] = {}
        self._read: dict[Term, Span] = {}
        self._labels: set[str] = set()
        self._about_data: list[tuple[Term, Token]] = []
        self._pi: Token | None = None

    def theorems(self, citable: Citable) -> list[Theorem]:
        drafts: dict[str, Draft] = {}
        while not drafts or self.peek().kind != "end":
            if not (kind := self.accept(*BLOCKS)):
                raise self._not_a_statement("'theorem' or 'counterexample'", BLOCKS)
            name = self.name()
            if other := drafts.get(name.text):
                raise self.error(name, f"{brief(name.text)} is already stated on line {other.line}")
            self._start(Draft(name.text, name.line, kind.text == "counterexample"))
            self._statements()
            if not self.draft.chains:
                raise self.error(name, f"{brief(name.text)} has no step: add a 'show' line")
            if self._pi and PI in subterms(*self.draft.statements()):
                raise self.error(
                    self._pi, "this block also uses the constant pi: choose another name"
                )
            self.check_sizes(name)
            self._check_choices()
            drafts[name.text] = self.draft
        # Citations wait for the whole file, so that a later theorem is told from an unknown one.
        stated: dict[str, Theorem | None] = dict.fromkeys(drafts)
        for key, draft in drafts.items():
            stated[key] = draft.finished(self.source, stated, citable)
        return list(filter(None, stated.values()))

    def check_sizes(self, otherwise: Token) -> None:
        """Refuse a constant that is past the limits, where it stands or else at `otherwise`."""
        if found := oversized(self.draft.statements()):
            span = self._read.get(found[0], (otherwise, otherwise))
            raise LimitError(self.source.point_at(*span, found[1]))

    def _check_choices(self) -> None:
        """A bound for a fixed candidate would be proved of one that is meant to be a selector."""
        claims = (link.claim for chain in self.draft.chains for link in chain)
        if self._about_data and any(t.op == "P" for t in subterms(*claims)):
            for statement, token in self._about_data:
                if name := chosen_from_data(statement):
                    fault = f"this chooses {brief(name)} from the data, but 'let' fixes it before"
                    raise self.error(token, f"{fault} they are seen: declare it with 'random'")

    def _statements(self) -> None:
        readers = {"let": self._let, "random": self._random, "sample": self._sample}
        readers |= {"define": self._define, "assume": self.assume, "show": self.show}
        while self.peek().kind != "end" and self.peek().text not in BLOCKS:
            if not (word := self.accept(*readers)):
                wanted = "an operator, 'let', 'assume', 'define' or 'show'"
                raise self._not_a_statement(wanted, (*readers, *BLOCKS))
            self.spans = {}
            readers[word.text]()

    def _not_a_statement(self, wanted: str, words: tuple[str, ...]) -> Exception:
        token = self.peek()
        if token.kind == "name" and (hint := suggestion(token.text, words)):
            return self.error(token, f"{brief(token.text)} starts no statement{hint}")
        return self.unexpected(wanted)

    def _name_list(self) -> list[Token]:
        names = [self.name()]
        while self.accept(","):
            names.append(self.name())
        return names

    def _unused(self, name: Token) -> str:
        if name.text in self.names:
            raise self.error(name, f"{brief(name.text)} is already declared")
        if name.text == "pi":
            self._pi = name
        return name.text

    def _sort(self) -> Sort:
        if not (word := self.accept(*_SORTS)):
            raise self.unexpected("'real', 'int', 'index' or 'index -> real'")
        return _SORTS[word.text]

    def _declare(self, *, random: bool) -> list[tuple[Token, list[Sort]]]:
        names = self._name_list()
        self.expect(":")
        sorts = [self._sort()]
        while self.accept(","):
            sorts.append(self._sort())
        if len(sorts) > 1 or self.peek().text == "->":
            if "real" in sorts:
                raise self.error(self.previous(), "a family takes an 'index' or an 'int'")
            self.expect("->")
            sorts.append(self._sort())
        for name in map(self._unused, names):
            self.names[name] = family(name, sorts[:-1], sorts[-1], random)
        return [(name, sorts[:-1]) for name in names]

    def _let(self) -> None:
        self._declare(random=False)

    def _random(self) -> None:
        for name, places in self._declare(random=True):
            bindings = [Binding(variable(f"#{i}", sort), TRUE) for i, sort in enumerate(places)]
            member = applied(self.names[name.text], *(binding.name for binding in bindings))
            statement = under("forall", bindings, bind("measurable", OUTCOME, member))
            self._add(statement, f"{name.text} is measurable", None, name)

    def _sample(self) -> None:
        start, name = self._place - 1, self.name()
        self._unused(name)
        with ExitStack() as scope:
            bindings = self._places(scope)
            names = [binding.name for binding in bindings]
            declared = family(name.text, [x.sort for x in names], random=True)
            parameters = [self._after(":", "mean", "of"), self._after("in", "["), self._after(",")]
            parameters.append(self._after("]", "with", "expectation"))
            if OUTCOME in subterms(*parameters, *(binding.guard for binding in bindings)):
                raise self.error(name, "what describes a sample cannot depend on the data")
            with self.nested():
                statement = apply(
                    "sample", bind("fun", OUTCOME, applied(declared, *names)), *parameters
                )
        self.names[name.text] = declared
        self._add(under("forall", bindings, statement), self._text(start), None, name)

    def _after(self, *words: str) -> Term:
        for word in words:
            self.expect(word)
        return self.term()

    def _places(self, scope: ExitStack) -> list[Binding]:
        indexed = self.accept("[")
        return scope.enter_context(self.bindings(whole=True, end="]")) if indexed else []

    def _define(self) -> None:
        token = self.name()
        name = self._unused(token)
        with ExitStack() as scope:
            bindings = self._places(scope)
            if any(binding.guard is not TRUE for binding in bindings):
                raise self.error(
                    token, f"a define takes no range: write {name}[k] or {name}[int j]"
                )
            self.expect("=")
            body = function([binding.name for binding in bindings], self.term_or_statement())
        self.names[name] = body
        self.draft.abbreviations |= {} if bindings else {name: body}
        self._defined |= {t: span for t, span in self.spans.items() if t not in self._defined}

    def _at_label(self) -> bool:
        return self.peek().kind == "name" and self.peek(1).text == ":"

    def assume(self) -> None:
        label = None
        if self._at_label():
            label = self.name().text
            if label in self._labels:
                raise self.error(self.previous(), f"the label {brief(label)} is already in use")
            self._labels.add(label)
            self.take()
        self._quantified(label)
        while self.accept(","):
            if self._at_label():
                raise self.error(self.peek(), "a label covers its line: start a new 'assume'")
            self._quantified(label)

    def _quantified(self, label: str | None) -> None:
        """Add a chain under any number of `forall` to the assumptions, one for each link."""
        start, bound = self._place, list[Binding]()
        with ExitStack() as scope:
            while self.peek().text == "forall" and not self.at_chain() and self.take():
                bound += scope.enter_context(self.bindings())
            prefix = self._text(start) + " " * bool(bound)
            with self.nested():
                for link in self._links(cites=False):
                    statement = for_every_outcome(under("forall", bound, link.claim))
                    self._add(statement, prefix + link.text, label, link.relation)

    def _add(self, statement: Term, text: str, label: str | None, token: Token) -> None:
        self.draft.assumptions.append(Assumption(statement, text, label, token.line))
        if (statement.op, statement.value) == ("forall", "outcome"):
            self._about_data.append((statement, token))

    def show(self) -> None:
        self._show_chain()
        # LaTeX may hold several chains, in rows or with commas.
        while self.peek().shown and self.accept(","):
            self._show_chain()

    def _show_chain(self) -> None:
        links, direction = self._links(cites=True), None
        for token in (link.relation for link in links if link.right):
            if token.text == "!=":
                raise self.error(token, "a step cannot be '!=': show '<' or '>' instead")
            if token.text[0] in "<>":
                direction = direction or token.text
                if token.text[0] != direction[0]:
                    mixed = f"this chain mixes '{direction}' and '{token.text}'"
                    raise self.error(token, f"{mixed}, so it shows nothing: start a new 'show'")
        self.draft.chains.append(links)

    def _links(self, *, cites: bool) -> list[Link]:
        """The links of a chain, or any other statement as one link."""
        start, first, self.spans = self._place, self.peek(), {}
        if self.at_chain() and (left := self.term()).sort != "statement":
            links = self._chain(first, left, self._text(start), cites)
            if self.peek().text not in CONNECTIVES:
                return links
        self._place = start
        claim, text, span = self.statement(), self._text(start), (first, self.previous())
        spans = ChainMap(self.spans, self._defined)
        return [Link(claim, text, "", span, spans, first, self._citations(cites))]

    def _citations(self, allowed: bool) -> list[Token]:
        names = [self.name()] if allowed and self.accept("by") else []
        # In LaTeX, the comma that starts another chain does not stand where the `by` does.
        while names and (not names[0].shown or self.peek()[2:4] == names[0][2:4]):
            if not self.accept(","):
                break
            names.append(self.name())
        return names

    def _chain(self, first: Token, left: Term, left_text: str, cites: bool) -> list[Link]:
        links: list[Link] = []
        while not links or self.at_relation():
            start, relation, before, self.spans = self._place, self.peek(), self.spans, {}
            claim, right_text = self.link(left), self._text(start + 1)
            span = first if first.line == relation.line else relation, self.previous()
            by = self._citations(cites)
            spans = ChainMap(before, self.spans, self._defined)
            links.append(Link(claim, left_text, right_text, span, spans, relation, by))
            first, left, left_text = self._tokens[start + 1], claim.args[1], right_text
        return links

    def _mark(self, first: Token, term: Term) -> Term:
        self._read.setdefault(term, (first, self.previous()))
        # A mere name is not where a defined term stands: that is in its `define`.
        return term if first is self.previous() and term.args else super()._mark(first, term)

    def _text(self, start: int) -> str:
        """The tokens read since `start`, on one line."""
        tokens = self._tokens[start : self._place]
        gaps = ["", *(" " * _apart(a, b) for a, b in pairwise(tokens))]
        texts = (token.text if token.shown is None else token.shown for token in tokens)
        return "".join(gap + text for gap, text in zip(gaps, texts, strict=False)).strip()


def _apart(first: Token, second: Token) -> bool:
    """Whether a space is shown between them, apart from those that LaTeX's tokens carry."""
    match first.shown, second.shown:
        case None, None:
            return (first.line, first.stop) != (second.line, second.start)
        case None, _:
            return first.text not in "([*/^"
        case _, None:
            return second.text not in ")]*/^,:"
    return False
