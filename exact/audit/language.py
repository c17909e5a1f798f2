"""The derivation language: text to theorems whose steps are kernel problems. Trusted.

No word is reserved. A term never continues with a name, so a name that follows a whole term can
only be a connective, `by` or the start of the next statement.
"""

from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import pairwise, product

from exact.audit.data_rule import faults
from exact.audit.sizes import oversized
from exact.audit.theorems import Citable, Theorem, linked
from exact.base import limits
from exact.base.errors import InputError, LimitError, suggestion
from exact.base.text import brief
from exact.syntax.bindings import Binding, under
from exact.syntax.blocks import BLOCKS, Assumption, Block, Kind, Link, Origin, Span, Unread
from exact.syntax.statements import CONNECTIVES, StatementParser
from exact.syntax.tokens import ParseError, Problems, Source, Token
from exact.terms.binders import OUTCOME, applied, bind, family, for_every_outcome, function
from exact.terms.names import names_in
from exact.terms.sorts import NUMBERS, Sort
from exact.terms.term import PI, RELATIONS, TRUE, Term, apply, subterms, variable

_STEPS = ("assume", "show", "given")
_SORTS: dict[str, list[Sort]] = {"real": ["real"], "int": ["int"], "index": ["index"]}
_SORTS["set"] = ["index", "statement"]


def parse(text: str, name: str, citable: Citable = dict) -> list[Theorem]:
    """The blocks of one file. `citable` gives the theorems of other files, if any is cited.

    >>> [theorem] = parse("theorem t  let x : real  assume x > 0  show 0 < x < 2*x", "t.proof")
    >>> [step.text for step in theorem.steps]
    ['0 < x', 'x < 2*x']
    """
    source = Source.of(text, name)
    if source.has_latex():
        from exact.latex.inline import to_plain

        source = to_plain(source)
    reader = Reader(source)
    blocks, problems = reader.blocks(), reader.problems
    unreadable = bool(problems)
    for block in blocks:
        check(block, source, problems)
    if unreadable:
        problems.raise_any()  # a citation may name what could not be read
    # Citations wait for the whole file, so that a later theorem is told from an unknown one.
    stated: dict[str, Theorem | None] = {block.name: None for block in blocks}
    for block in blocks:
        stated[block.name] = linked(block, source, stated, citable, problems)
    problems.raise_any()
    return list(filter(None, stated.values()))


def check(block: Block, source: Source, problems: Problems) -> None:
    """Note what can be read and is still refused: a huge constant, or a restriction of the data."""
    if found := oversized(block.statements()):
        span = block.spans.get(found[0]) or next(iter(block.spans.values()))
        problems.add(span[0].line, LimitError(source.point_at(*span, found[1])))
    for span, fault in faults(block):
        problems.add(span[0].line, ParseError(source.point_at(*span, fault)))


class Reader(StatementParser):
    """Reads statements into `block`."""

    def __init__(self, source: Source, *, declared: bool = True) -> None:
        super().__init__(source, declared=declared)
        self.problems, self._hopeless = Problems(), False
        self._start(Block(""))

    def _start(self, block: Block) -> None:
        self.block, self.names = block, {}
        self._defined: dict[Term, Span] = {}
        self._mentions: dict[str, set[str]] = {}
        """For each `define`, the declared and defined names in its text and in theirs."""
        self._mentioned: set[str] = set()
        self._labels: set[str] = set()
        self._pi: Token | None = None
        self._varied: list[Token] = []
        """The variables of rates that hide a declared name."""

    def blocks(self) -> list[Block]:
        """Read the whole file. What cannot be read is noted in `problems`, and skipped."""
        blocks: dict[str, Block] = {}
        while not self._place or not self._at_end():
            with self._skipping(BLOCKS):
                name = self._heading()
                if other := blocks.get(name.text):
                    fault = f"is already stated on line {other.line}"
                    raise self.error(name, f"{brief(name.text)} {fault}")
                blocks[name.text], before = Block(name.text, name.line), len(self.problems)
                self._statements()
                if not self.block.chains and len(self.problems) == before:
                    raise self.error(name, f"{brief(name.text)} has no step: add a 'show' line")
                if self._pi and PI in subterms(*self.block.statements()):
                    fault = "this block also uses the constant pi: choose another name"
                    raise self.error(self._pi, fault)
                self._refuse_tied_rates()
                blocks[name.text] = self.block
        return list(blocks.values())

    def rate_variable(self, name: Token, sort: Token) -> AbstractContextManager[Term]:
        self._varied += [name] if name.text in self.names else []
        return super().rate_variable(name, sort)

    def _refuse_tied_rates(self) -> None:
        """Under `assume t = sqrt(n)`, `t = O(1) as int n -> infinity` would hold: `t` is fixed."""
        for token, assumption in product(self._varied, self.block.assumptions):
            names = names_in(assumption.statement)
            if token.text in names and (tied := min(names - {token.text}, default=None)):
                raise self.error(
                    token,
                    f"line {assumption.line} ties {tied} to the declared {token.text}, but here "
                    f"{tied} would stay fixed while {token.text} varies: make it a function, "
                    f"{tied}[{token.text}], or let the rate bind another name",
                )

    def _at_end(self) -> bool:
        return self._hopeless or self.peek().kind == "end"

    @contextmanager
    def _skipping(self, words: tuple[str, ...]) -> Iterator[None]:
        """Note an error, and skip to the next line that starts with one of the words."""
        start = self._place
        try:
            yield
        except InputError as error:
            self.problems.add(self.peek().line, error)
            self._place = start + 1
            self._hopeless |= isinstance(error, LimitError) or len(self.problems) >= limits.PROBLEMS
            while not self._at_end():
                if self.peek().text in words and self.peek().line > self.previous().line:
                    break
                self._place += 1

    def _heading(self) -> Token:
        if not (kind := self.accept(*BLOCKS)):
            raise self._not_a_statement("'theorem' or 'counterexample'", BLOCKS)
        name = self.name()
        self._start(Block(name.text, name.line, kind.text == "counterexample"))
        self.block.title = self._quoted() if self.peek().kind == "text" else None
        self.block.origin = self._origin()
        return name

    def _quoted(self) -> str:
        if self.peek().kind != "text":
            raise self.unexpected("text in double quotes")
        return "".join(c if c.isprintable() else " " for c in self.take().text[1:-1])

    def _origin(self) -> Origin | None:
        if not self.accept("from"):
            return None
        file, _, line = self._quoted().rpartition(":")
        if not (file and line.isdecimal() and len(line) < 10):
            raise self.error(self.previous(), 'a place in a paper is written "paper.tex:12"')
        return Origin(file, int(line))

    def _statements(self) -> None:
        readers: dict[str, Callable[[], object]] = {
            "let": self._let,
            "random": self._random,
            "sample": self._sample,
            "opaque": self._opaque,
            "define": self._define,
            "assume": self.assume,
            "unread": self._unread_hypothesis,
            "show": self.show,
            "given": lambda: self.show(given=True),
        }
        while not self._at_end() and self.peek().text not in BLOCKS:
            if (word := self.peek().text) not in readers:
                wanted = "an operator, 'let', 'assume', 'define' or 'show'"
                raise self._not_a_statement(wanted, (*readers, *BLOCKS))
            # After a faulty declaration the rest of the block would only repeat that fault.
            with self._skipping((*readers, *BLOCKS)) if word in _STEPS else ExitStack():
                self.take()
                self.spans = {}
                readers[word]()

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

    def _sort(self) -> list[Sort]:
        """The sorts of the arguments and of the result that one word stands for."""
        if not (word := self.accept(*_SORTS)):
            raise self.unexpected("'real', 'int', 'index', 'set' or 'index -> real'")
        return _SORTS[word.text]

    def _declare(self, *, random: bool) -> list[tuple[Token, list[Sort]]]:
        names = self._name_list()
        self.expect(":")
        sorts, separator = self._sort(), None
        while following := self.accept(",", "->"):
            if sorts[-1] == "statement" or len(sorts) > limits.NESTING:
                raise self.error(following, "a function takes a few numbers or indices, and no set")
            sorts, separator = sorts + self._sort(), following.text
        if separator == ",":
            raise self.unexpected("'->'")
        for name in map(self._unused, names):
            self.names[name] = family(name, sorts[:-1], sorts[-1], random)
        return [(name, sorts[:-1]) for name in names]

    def _let(self) -> None:
        self._declare(random=False)

    def _random(self) -> list[tuple[Token, list[Sort]]]:
        declared = self._declare(random=True)
        for name, places in declared:
            bindings = [Binding(variable(f"#{i}", sort), TRUE) for i, sort in enumerate(places)]
            member = applied(self.names[name.text], *(binding.name for binding in bindings))
            statement = under("forall", bindings, bind("measurable", OUTCOME, member))
            self._add(statement, f"{name.text} is measurable", name, "random")
        return declared

    def _opaque(self) -> None:
        random = self.peek(1).kind == "name" and self.accept("random")
        declared = self._random() if random else self._declare(random=False)
        self.block.opaque |= {name.text for name, _ in declared}

    def _unread_hypothesis(self) -> None:
        text, about = self._quoted(), set[str]()
        for name in self._name_list() if self.accept("about") else ():
            if name.text not in self.names:
                hint = suggestion(name.text, self.names)
                raise self.error(name, f"{brief(name.text)} is not declared{hint}")
            about |= names_in(self.names[name.text])
        self.block.unread.append(Unread(text, frozenset(about), self._origin()))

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
        self._add(under("forall", bindings, statement), self._text(start), name, "sample")

    def _after(self, *words: str) -> Term:
        for word in words:
            self.expect(word)
        return self.term()

    def _places(self, scope: ExitStack) -> list[Binding]:
        indexed = self.accept("[")
        return scope.enter_context(self.bindings(whole=True, end="]")) if indexed else []

    def _define(self) -> None:
        token = self.name()
        name, self._mentioned = self._unused(token), set()
        with ExitStack() as scope:
            bindings = self._places(scope)
            if any(binding.guard is not TRUE for binding in bindings):
                raise self.error(
                    token, f"a define takes no range: write {name}[k] or {name}[int j]"
                )
            self.expect("=")
            body = function([binding.name for binding in bindings], self.term_or_statement())
        self.names[name], self._mentions[name] = body, self._mentioned
        self._mentioned = set()
        self.block.abbreviations |= {} if bindings else {name: body}
        self._defined |= {t: span for t, span in self.spans.items() if t not in self._defined}

    def _atom(self) -> Term:
        token = self.peek()
        if token.kind != "name" or token.text in self.bound:
            return super()._atom()
        inside = self._mentions.get(token.text, set())
        if hidden := [name for name in self.bound if name in inside]:
            raise self.error(token, self._capture(token.text, hidden[-1]))
        self._mentioned |= {token.text, *inside}
        term = super()._atom()
        if token.text in self._mentions and _is_random_inside_chance(term):
            raise self.error(
                token,
                f"{token.text} is a probability or expectation at a fixed place, and here the "
                "place is random: write it out, so that it is plain what the chance is taken over",
            )
        return term

    def _capture(self, defined: str, name: str) -> str:
        sort = self.names[name].sort
        place = name if sort == "index" else f"{sort} {name}"
        return (
            f"{defined} was defined with the declared {name}, not the {name} that is bound here: "
            f"write 'define {defined}[{place}] = ...' and {defined}[{name}], or bind another name"
        )

    def _at_label(self) -> bool:
        return self.peek().kind == "name" and self.peek(1).text == ":"

    def _label(self) -> str | None:
        if not self._at_label():
            return None
        label = self.name().text
        if label in self._labels:
            raise self.error(self.previous(), f"the label {brief(label)} is already in use")
        self._labels.add(label)
        self.take()
        return label

    def _always(self) -> bool:
        is_word = self.at_word("always") and self.peek(1).text not in (*RELATIONS, *"*/^~:")
        return is_word and bool(self.take())

    def assume(self) -> None:
        always = self._always()
        label, start = self._label(), self._place
        while True:
            always = self._always() or always
            self._quantified(label, "always" if always else "assume")
            if not self.accept(","):
                break
            if self._at_label():
                raise self.error(self.peek(), "a label covers its line: start a new 'assume'")
        self._refuse_joined_lines(start, spaced_too=True)

    def _quantified(self, label: str | None, kind: Kind) -> None:
        """Add a chain under any number of `forall` to the assumptions, one for each link."""
        start, bound = self._place, list[Binding]()
        with ExitStack() as scope:
            while self.peek().text == "forall" and not self.at_chain() and self.take():
                bound += scope.enter_context(self.bindings())
            prefix = self._text(start) + " " * bool(bound)
            with self.nested():
                for link in self._links(cites=False):
                    statement = for_every_outcome(under("forall", bound, link.claim))
                    text, line = prefix + link.text, link.relation.line
                    self.block.assumptions.append(
                        Assumption(statement, text, label, line, kind, link)
                    )

    def _add(self, statement: Term, text: str, token: Token, kind: Kind) -> None:
        self.block.assumptions.append(Assumption(statement, text, None, token.line, kind))

    def _refuse_joined_lines(self, start: int, *, spaced_too: bool) -> None:
        """Refuse a line such as `-1 <= x` after `n >= 1`, which could be a statement of its own.

        In a `show`, a sign with a space after it plainly goes on with the chain.
        """
        depth, related, sign = 0, False, None
        for before, token, after in zip(
            *(self._tokens[start + shift : self._place + shift] for shift in (-1, 0, 1)),
            strict=False,
        ):
            depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
            if depth:
                continue
            if token.text in RELATIONS and sign and sign.line == token.line:
                fault = "this line could be a new statement, or go on with the line above"
                advice = "end that line with a comma or with this sign"
                if not spaced_too:
                    advice = "start a new 'show', or end that line with this sign"
                raise self.error(sign, f"{fault}: {advice}")
            if token.text in (*RELATIONS, ",", ":", *CONNECTIVES):
                related, sign = token.text in RELATIONS, None
            elif token.text in ("+", "-") and related and token.line > before.line:
                binary = before.kind in ("name", "number") or before.text in (")", "]")
                tight = after.start == token.stop
                sign = token if binary and (spaced_too or tight) else None

    def show(self, *, given: bool = False) -> None:
        label, start = self._label(), self._place
        self._show_chain(label, given)
        self._refuse_joined_lines(start, spaced_too=given)

    def _show_chain(self, label: str | None, given: bool) -> None:
        links, direction = self._links(cites=not given), None
        for token in (link.relation for link in links if link.right):
            if token.text == "!=" and len(links) > 1:
                raise self.error(token, "a chain with '!=' shows nothing: start a new 'show'")
            if token.text[0] in "<>":
                direction = direction or token.text
                if token.text[0] != direction[0]:
                    mixed = f"this chain mixes '{direction}' and '{token.text}'"
                    raise self.error(token, f"{mixed}, so it shows nothing: start a new 'show'")
        self.block.chains.append([link._replace(label=label, given=given) for link in links])

    def _links(self, *, cites: bool) -> list[Link]:
        """The links of a chain, or any other statement as one link."""
        start, first, self.spans = self._place, self.peek(), {}
        if self.at_chain() and (left := self.term()).sort in NUMBERS:
            links = self._chain(first, left, self._text(start), cites)
            if self.peek().text not in CONNECTIVES:
                return links
        self._place = start
        claim, text, span = self.statement(), self._text(start), (first, self.previous())
        spans = ChainMap(self.spans, self._defined)
        return [Link(claim, text, "", span, spans, first, self._citations(cites), self._origin())]

    def _citations(self, allowed: bool) -> tuple[Token, ...]:
        names = [self.name()] if allowed and self.accept("by") else []
        while names and self.accept(","):
            names.append(self.name())
        return tuple(names)

    def _chain(self, first: Token, left: Term, left_text: str, cites: bool) -> list[Link]:
        links: list[Link] = []
        while not links or self.at_relation():
            start, relation, before, self.spans = self._place, self.peek(), self.spans, {}
            claim, right_text = self.link(left), self._text(start + 1)
            span = first if first.line == relation.line else relation, self.previous()
            by, origin = self._citations(cites), self._origin()
            spans = ChainMap(before, self.spans, self._defined)
            links.append(Link(claim, left_text, right_text, span, spans, relation, by, origin))
            first, left, left_text = self._tokens[start + 1], claim.args[1], right_text
        return links

    def _mark(self, first: Token, term: Term) -> Term:
        self.block.spans.setdefault(term, (first, self.previous()))
        # A mere name is not where a defined term stands: that is in its `define`.
        return term if first is self.previous() and term.args else super()._mark(first, term)

    def _text(self, start: int) -> str:
        """The tokens read since `start`, on one line."""
        tokens = self._tokens[start : self._place]
        gaps = ["", *(" " * _apart(a, b) for a, b in pairwise(tokens))]
        return "".join(gap + token.text for gap, token in zip(gaps, tokens, strict=False))


def _is_random_inside_chance(term: Term) -> bool:
    """Whether the outcome of the whole statement has got into a probability or an expectation."""
    lambdas = (node for node in subterms(term) if (node.op, node.value) == ("fun", "outcome"))
    return OUTCOME in subterms(*lambdas)


def _apart(first: Token, second: Token) -> bool:
    return (first.line, first.stop) != (second.line, second.start)
