"""The statements of a `.proof` file that declare and define names. Trusted."""

from contextlib import AbstractContextManager, ExitStack
from itertools import pairwise, product

from exact.base import limits
from exact.base.errors import suggestion
from exact.base.text import brief, printable
from exact.syntax.bindings import Binding, under
from exact.syntax.blocks import Assumption, Block, Guess, Kind, Origin, Span, Unread
from exact.syntax.statements import StatementParser
from exact.syntax.tokens import Token
from exact.terms.binders import OUTCOME, applied, bind, family, function
from exact.terms.clauses import clauses
from exact.terms.mentions import names_in
from exact.terms.sorts import Sort
from exact.terms.term import PI, TRUE, Term, apply, subterms, variable

_SORTS: dict[str, list[Sort]] = {
    "real": ["real"],
    "int": ["int"],
    "index": ["index"],
    "set": ["index", "statement"],
}


class DeclarationParser(StatementParser):
    """Reads declarations into `block`, and refuses a use of a name that has two readings."""

    def _start(self, block: Block) -> None:
        self.block, self.names = block, {}
        self._defined: dict[Term, Span] = {}
        self._mentions: dict[str, set[str]] = {}
        """For each `define`, the declared and defined names in its text and in theirs."""
        self._mentioned: set[str] = set()
        self._pi: Token | None = None
        self._varied: list[Token] = []
        """The variables of rates that hide a declared name."""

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

    def _guessed(self) -> None:
        self.block.guesses.append(Guess(self._quoted(), self._origin()))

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

    def _note_equation(self, assumed: Term) -> None:
        """A name that an equation fixes can be captured just as a defined one can."""
        equations = (x.body.args for x in clauses(assumed) if x.body.op == "=" and not x.bound)
        for name, value in (pair for sides in equations for pair in (sides, sides[::-1])):
            if name.op == "var" or (name.op, name.args) == ("at", (OUTCOME,)):
                free = names_in(value).difference(self.bound)
                self._mentions.setdefault(name.value, set()).update(free)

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

    def rate_variable(self, name: Token, sort: Token) -> AbstractContextManager[Term]:
        self._varied += [name] if name.text in self.names else []
        return super().rate_variable(name, sort)

    def _check_names(self) -> None:
        """Refuse a finished block in which a name has two readings."""
        if self._pi and PI in subterms(*self.block.statements()):
            raise self.error(self._pi, "this block also uses the constant pi: choose another name")
        # Under `assume t = sqrt(n)`, `t = O(1) as int n -> infinity` would hold: `t` is fixed.
        ties = [(given.statement, given.line) for given in self.block.assumptions]
        for link in self.block.links if self._varied else ():
            premises = (guard for clause in clauses(link.claim) for guard in clause.guards)
            ties += ((x, link.relation.line) for x in ([link.claim] if link.given else premises))
        for token, (statement, line) in product(self._varied, ties):
            names = {name for name in names_in(statement) if name in self.names}
            if token.text in names and (tied := min(names - {token.text}, default=None)):
                raise self.error(
                    token,
                    f"line {line} ties {tied} to the declared {token.text}, but here "
                    f"{tied} would stay fixed while {token.text} varies: make it a function, "
                    f"{tied}[{token.text}], or let the rate bind another name",
                )

    def _add(self, statement: Term, text: str, token: Token, kind: Kind) -> None:
        self.block.assumptions.append(Assumption(statement, text, None, token.line, kind))

    def _quoted(self) -> str:
        if self.peek().kind != "text":
            raise self.unexpected("text in double quotes")
        return printable(self.take().text[1:-1])

    def _origin(self) -> Origin | None:
        if not self.accept("from"):
            return None
        file, _, line = self._quoted().rpartition(":")
        if not (file and line.isdecimal() and len(line) < 10):
            raise self.error(self.previous(), 'a place in a paper is written "paper.tex:12"')
        return Origin(file, int(line))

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
