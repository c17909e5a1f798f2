"""The text of a `.proof` file to its blocks. Trusted.

No word is reserved. A term never continues with a name, so a name that follows a whole term can
only be a connective, `by`, `from` or the start of the next statement.
"""

from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from exact.base import limits
from exact.base.errors import InputError, LimitError, suggestion
from exact.base.text import brief
from exact.syntax.bindings import Binding, under
from exact.syntax.blocks import BLOCKS, Assumption, Block, Kind, Link
from exact.syntax.declarations import DeclarationParser
from exact.syntax.statements import CONNECTIVES
from exact.syntax.tokens import Problems, Source, Token
from exact.terms.binders import for_every_outcome
from exact.terms.sorts import NUMBERS
from exact.terms.term import RELATIONS, Term

_STEPS = ("assume", "show", "given")


class DerivationParser(DeclarationParser):
    """Reads statements into `block`."""

    def __init__(self, source: Source, *, declared: bool = True) -> None:
        super().__init__(source, declared=declared)
        self.problems, self._hopeless = Problems(), False
        self._start(Block(""))

    def _start(self, block: Block) -> None:
        super()._start(block)
        self._labels: set[str] = set()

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
                self._check_names()
                blocks[name.text] = self.block
        return list(blocks.values())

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

    def _statements(self) -> None:
        readers: dict[str, Callable[[], object]] = {
            "let": self._let,
            "random": self._random,
            "sample": self._sample,
            "opaque": self._opaque,
            "define": self._define,
            "assume": self.assume,
            "unread": self._unread_hypothesis,
            "guessed": self._guessed,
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
                        Assumption(statement, text, label, line, kind, link, len(self.block.chains))
                    )
                    self._note_equation(link.claim)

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
            if token.text in (*RELATIONS, "~") and sign and sign.line == token.line:
                fault = "this line could be a new statement, or go on with the line above"
                advice = "end that line with a comma or with this sign"
                if not spaced_too:
                    advice = "start a new 'show', or end that line with this sign"
                raise self.error(sign, f"{fault}: {advice}")
            if token.text in (*RELATIONS, ",", ":", *CONNECTIVES):
                related, sign = token.text in RELATIONS, None
            elif token.text in ("+", "-") and related and token.line > before.line:
                tight = after.start == token.stop
                sign = token if before.ends_a_term and (spaced_too or tight) else None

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
        rounded: tuple[Term, str] | None = None
        while not links or self.at_relation():
            start, relation, before, self.spans = self._place, self.peek(), self.spans, {}
            if rounded and relation.text != "=":
                # In `x ~ 1.41 <= 1.41`, what a reader takes away is about x, not about the digits.
                (left, left_text), rounded = rounded, None
            claim, right_text = self.link(left), self._text(start + 1)
            rounded = (left, left_text) if claim.op == "~" else rounded
            span = first if first.line == relation.line else relation, self.previous()
            by, origin = self._citations(cites), self._origin()
            spans = ChainMap(before, self.spans, self._defined)
            links.append(Link(claim, left_text, right_text, span, spans, relation, by, origin))
            first, left, left_text = self._tokens[start + 1], claim.args[1], right_text
        return links
