"""Text to terms, by recursive descent. Nothing in the text is ever run. Trusted."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from types import MappingProxyType

from exact.base import limits
from exact.base.errors import InputError, LimitError, suggestion
from exact.base.text import brief
from exact.syntax.tokens import ParseError, Source, Token
from exact.terms import term as terms
from exact.terms.binders import applied, places_of
from exact.terms.literals import NUMERAL, read_numeral
from exact.terms.quantities import FORMULAS
from exact.terms.signature import FUNCTIONS
from exact.terms.sorts import SET, Sort
from exact.terms.term import RELATIONS, SIGNATURE, Term, apply

_USUAL_NAMES = {"ln": "log", "ceiling": "ceil", "binom": "choose", "comb": "choose"}


class Parser:
    """Reads terms and relations from a token stream. Line ends count as spaces.

    `names` maps a name to its term, which is a `fun` if the name takes an index. With `declared`
    unset, any other name becomes a real variable; with it set, that is an error.
    """

    sorts: Mapping[str, Sort] = MappingProxyType({"index": "index", "int": "int", "real": "real"})
    """The words that name a type."""

    def __init__(self, source: Source, *, declared: bool) -> None:
        self.source, self.declared = source, declared
        self.names: dict[str, Term] = {}
        self.spans: dict[Term, tuple[Token, Token]] = {}
        """The first and last token of each term, where it was first read."""
        self.bound: list[str] = []
        """The names that binders around the next token have bound."""
        self._tokens: list[Token] = []
        self._unread, self._place, self.nesting = source.tokens(), 0, 0

    def peek(self, ahead: int = 0) -> Token:
        try:
            return self._tokens[self._place + ahead]
        except IndexError:
            self._tokens += islice(self._unread, ahead + 16)
            return self._tokens[self._place + ahead]

    def previous(self) -> Token:
        return self._tokens[self._place - 1]

    def take(self) -> Token:
        token = self.peek()
        self._place += token.kind != "end"
        return token

    def accept(self, *texts: str) -> Token | None:
        """Take the next token if it is one of `texts`."""
        return self.take() if self.peek().text in texts else None

    def expect(self, text: str) -> Token:
        if token := self.accept(text):
            return token
        raise self.unexpected(f"'{text}'")

    def name(self) -> Token:
        if self.peek().kind != "name" or not self.peek().text.isidentifier():
            raise self.unexpected("a name")
        return self.take()

    def finish(self) -> None:
        if self.peek().kind != "end":
            raise self.unexpected("an operator or the end")

    def error(self, token: Token, message: str) -> ParseError:
        return ParseError(self.source.point_at(token, token, message))

    def unexpected(self, wanted: str) -> ParseError:
        token = self.peek()
        found = "the end" if token.kind == "end" else repr(brief(token.text))
        return self.error(token, f"expected {wanted}, found {found}")

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Go one level down, and give a position to the errors raised there."""
        first = self.peek()
        self.nesting += 1
        try:
            if self.nesting > limits.NESTING:
                raise LimitError(f"text may nest {limits.NESTING} levels deep")
            yield
        except InputError as error:
            if isinstance(error, ParseError) or error.__cause__:
                raise
            kind = LimitError if isinstance(error, LimitError) else ParseError
            raise kind(self.source.point_at(first, self.previous(), str(error))) from error
        finally:
            self.nesting -= 1

    def statement(self, first: Term | None = None) -> Term:
        """Chains of relations joined by `or`. `StatementParser` reads the rest of the language."""
        case = terms.both(*self.relations(first))
        return terms.either(case, self.statement()) if self.accept("or") else case

    def relations(self, first: Term | None = None) -> list[Term]:
        """The links of a chain such as `0 < x <= 1`, whose first term may have been read."""
        links = [self.link(first or self.term())]
        while self.at_relation():
            links.append(self.link(links[-1].args[1]))
        return links

    def at_relation(self) -> bool:
        return self.peek().text in RELATIONS or self.peek().text == "~"

    def link(self, left: Term) -> Term:
        """A relation and its right side."""
        if not self.at_relation():
            raise self.unexpected("an operator or a relation")
        with self.nested():
            if (op := self.take().text) != "~":
                return apply(op, left, self.term())
            sign = "-" if self.accept("-") else ""
            if self.peek().kind != "number" or "x" in self.peek().text.lower():
                raise self.unexpected("a decimal number after '~'")
            value = self._atom().value
            printed = sign + self.previous().text
            return terms.rounds_to(left, terms.number(-value if sign else value), printed)

    def term(self) -> Term:
        with self.nested():
            first, result = self.peek(), self._product()
            while op := self.accept("+", "-"):
                result = self._mark(first, apply(op.text, result, self._product()))
            return result

    def _mark(self, first: Token, term: Term) -> Term:
        self.spans.setdefault(term, (first, self.previous()))
        return term

    def _product(self) -> Term:
        first, result = self.peek(), self._factor()
        while op := self.accept("*", "/"):
            result = self._mark(first, apply(op.text, result, self._factor()))
        return result

    def _factor(self) -> Term:
        first = self.peek()
        if sign := self.accept("-", "+"):
            with self.nested():
                operand = self._factor()
            if sign.text == "+":
                return operand
            return terms.number(-operand.value) if operand.op == "num" else -operand
        base = self._mark(first, self._atom())
        if not self.accept("^"):
            return base
        with self.nested():
            return self._mark(first, base ** self._factor())

    def _atom(self) -> Term:
        token = self.peek()
        if token.kind == "number" and (numeral := NUMERAL.fullmatch(self.take().text)):
            return terms.number(read_numeral(numeral))
        if self.accept("("):
            inner = self.term()
            self._close(")")
            return inner
        if token.kind != "name":
            raise self.unexpected("a number, a name or '('")
        name = self.name().text
        is_function = name in self.names and self.names[name].op == "fun"
        if self.peek().text == "(" and not (is_function and self._calls_declared(token)):
            self.take()
            return self._call(token)
        if is_function:
            return self._member(self.names[name])
        if self.peek().text == "[":
            raise self.error(token, f"{name} takes no index: it is not of type index -> real")
        if name in self.names:
            return self.names[name]
        if name in ("pi", "π"):
            return terms.PI
        if self.declared:
            hint = suggestion(name, self.names)
            raise self.error(token, f"{brief(name)} is not declared{hint}")
        return self.names.setdefault(name, terms.variable(name))

    def _calls_declared(self, token: Token) -> bool:
        """Whether `name(` applies the declared function, which cannot hide one of ours."""
        if token.text not in (*FUNCTIONS, *FORMULAS, "P", "sum", "inf", "sup", "rank"):
            return True
        if "real" in places_of(self.names[token.text]):
            fault = f"{token.text} is both declared and built in: write {token.text}[...] for yours"
            raise self.error(token, f"{fault}, or choose another name")
        return False

    def _member(self, family: Term) -> Term:
        """A function at its arguments. A set is left as it is, to be asked for its members."""
        if family.sort == SET and self.peek().text not in ("[", "("):
            return family
        opening = self.accept("(") or self.expect("[")
        closing = ")" if opening.text == "(" else "]"
        family = applied(family, self.term())
        while family.op == "fun" and not (family.sort == SET and self.peek().text == closing):
            self.expect(",")
            family = applied(family, self.term())
        self._close(closing)
        return family

    def _close(self, bracket: str) -> None:
        if not self.accept(bracket):
            raise self.unexpected(f"an operator or '{bracket}'")

    def _call(self, token: Token) -> Term:
        name = token.text
        if name in FORMULAS:
            return self._quantity(token)
        if name not in FUNCTIONS:
            hint = suggestion(_USUAL_NAMES.get(name, name), [*FUNCTIONS, *FORMULAS])
            if name in self.names:
                hint = f"; for a product write {name}*(...)"
            raise self.error(token, f"{brief(name)} is not a function{hint}")
        args = [self.term()]
        while self.accept(","):
            args = [apply(name, *args)] if len(args) == 2 and name in ("min", "max") else args
            args.append(self.term())
        self._close(")")
        return apply(name, *args)

    def _quantity(self, token: Token) -> Term:
        parameters = SIGNATURE[token.text].parameters
        given: dict[str, Term] = {}
        named = False
        while not given or self.accept(","):
            at = self.peek()
            if self.peek(1).text == "=":
                key, named = self.name().text, True
                self.expect("=")
            elif named or len(given) == len(parameters):
                raise self.unexpected("name=value")
            else:
                key = [*parameters][len(given)]
            if key not in parameters:
                hint = suggestion(key, parameters)
                raise self.error(at, f"{token.text} has no parameter {brief(key)}{hint}")
            if key in given:
                raise self.error(at, f"{key} is given twice")
            given[key] = self.term()
        self._close(")")
        args = {**parameters, **given}
        if missing := [key for key, arg in args.items() if arg is None]:
            raise self.error(token, f"{token.text} needs {' and '.join(missing)}")
        return apply(token.text, *filter(None, args.values()))


def _source(text: str | Source, name: str) -> Source:
    return Source.of(text, name) if isinstance(text, str) else text


def parse_term(text: str | Source) -> Term:
    """One term, whose names are real variables.

    >>> parse_term("x/x + 0*log(x)")
    <Term x/x + 0*log(x)>
    """
    parser = Parser(_source(text, "formula"), declared=False)
    term = parser.term()
    parser.finish()
    return term


def parse_statements(text: str | Source, variables: Mapping[str, Term]) -> tuple[Term, ...]:
    """Chains of relations over `variables`, separated by commas."""
    parser = Parser(_source(text, "domain"), declared=True)
    parser.names |= variables
    statements = parser.relations()
    while parser.accept(","):
        statements += parser.relations()
    parser.finish()
    return tuple(statements)
