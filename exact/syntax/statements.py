"""The parser for connectives, quantifiers, sums, infima and probabilities. Trusted."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from types import MappingProxyType
from typing import NamedTuple

from exact.base import limits
from exact.syntax.parser import Parser
from exact.syntax.tokens import Token
from exact.terms import term as terms
from exact.terms.binders import OUTCOME, bind, bind_guarded, implies, range_of
from exact.terms.sorts import Sort
from exact.terms.term import FALSE, RELATIONS, TRUE, Term, apply, both, either, variable

CONNECTIVES = ("and", "or", "implies")
_PREDICATES = ("summable", "has_inf", "measurable", "sample")
_TOO_MANY = 2 * limits.NESTING + 2
"""Joining so many statements is refused, so there is no need to read on."""
_AFTER_A_TERM = (*"+-*/^~", *RELATIONS)


class Binding(NamedTuple):
    """A bound variable, and the statement that says which values it takes."""

    name: Term
    guard: Term


def under(op: str, bindings: Sequence[Binding], body: Term) -> Term:
    """One binder for each variable. An infimum is over all the tuples that meet the guards."""
    inhabited = TRUE
    for name, guard in reversed(bindings):
        if op == "inf":
            # A value that no later variable goes with is left out, as its own infimum has none.
            guard = _also(guard, inhabited)
            inhabited = _inhabited(name, guard)
        body = bind_guarded(op, name, guard, body)
    return body


def _also(guard: Term, extra: Term) -> Term:
    return both(*(part for part in (guard, extra) if part is not TRUE))


def _inhabited(name: Term, guard: Term) -> Term:
    """That some value meets the guard."""
    low, high = range_of(guard, name)
    if guard is TRUE or (low and guard.op == ">="):
        return TRUE
    if low and high and guard.args[0].op == "<=" and low.sort == high.sort == "int":
        return apply("<=", low, high)
    return bind_guarded("exists", name, guard, TRUE)


class StatementParser(Parser):
    """No word is reserved: `not`, `forall` and `exists` are variables where a term needs one."""

    sorts: Mapping[str, Sort] = MappingProxyType({"index": "index", "int": "int"})
    """The words that may come before a bound name."""

    _hidden = 0

    def statement(self, first: Term | None = None) -> Term:
        """`and` binds tighter than `or`, and that than `implies`. A quantifier reaches furthest."""
        with self.nested():
            cases = [self._conjunction(first)]
            while len(cases) < _TOO_MANY and self.accept("or"):
                cases.append(self._conjunction())
            result = cases.pop()
            while cases:
                result = either(cases.pop(), result)
            return implies(result, self.statement()) if self.accept("implies") else result

    def term_or_statement(self) -> Term:
        first = self.term() if self.at_chain() else None
        if first and not self.at_relation() and self.peek().text not in CONNECTIVES:
            return first
        return self.statement(first)

    def _conjunction(self, first: Term | None = None) -> Term:
        parts = [self._simple(first)]
        while len(parts) < _TOO_MANY and self.accept("and"):
            parts.append(self._simple())
        return both(*parts)

    def at_word(self, *words: str) -> bool:
        """Whether one of the words is next, and is not used as a variable."""
        word, after = self.peek().text, self.peek(1)
        opens = after.kind in ("name", "number") or after.text == "("
        return word in words and (word not in self.names or opens)

    def at_chain(self) -> bool:
        """Whether the next statement starts with a term."""
        if self.peek().text == "(":
            return not self._brackets_a_statement()
        if self.peek(1).text in _AFTER_A_TERM and (self.peek(1).text != "-" or not self.declared):
            return True
        words = ("forall", "exists", "not", "true", "false")
        return not self.at_word(*words, *_PREDICATES)

    def _brackets_a_statement(self) -> bool:
        """Whether a relation or a connective stands before the closing bracket, in no call."""
        calls, ahead = [False], 1
        while 0 < len(calls) <= limits.NESTING and (token := self.peek(ahead)).kind != "end":
            before = self.peek(ahead - 1)
            follows_a_term = before.kind in ("name", "number") or before.text in (")", "]")
            joins = token.text in CONNECTIVES and follows_a_term
            prefix = before.text in ("not", "forall", "exists") and token.kind == "name"
            prefix |= before.text in _PREDICATES and token.text == "("
            if not calls[-1] and (token.text in (*RELATIONS, "~") or joins or prefix):
                return True
            if token.text == "(":
                calls.append(calls[-1] or (before.kind == "name" and before.text != "not"))
            elif token.text == ")":
                calls.pop()
            ahead += 1
        return False

    def _simple(self, first: Term | None = None) -> Term:
        if first or self.at_chain():
            first = first or self.term()
            return first if first.sort == "statement" else both(*self.relations(first))
        word = self.take().text
        with self.nested():
            if word in ("forall", "exists"):
                with self.bindings() as bindings:
                    return under(word, bindings, self.statement())
            if word == "not":
                return terms.negation(self._simple())
            if word in ("true", "false"):
                return TRUE if word == "true" else FALSE
            result = self.statement() if word == "(" else self._predicate(word)
            self._close(")")
            return result

    def _predicate(self, word: str) -> Term:
        self.expect("(")
        if word in ("summable", "has_inf"):
            with self.bindings(whole=word == "summable") as bindings:
                whole = under("sum" if word == "summable" else "inf", bindings, self.term())
                return apply(word, *whole.args)
        if word == "measurable":
            return bind(word, OUTCOME, self.term_or_statement())
        mean, parameters = bind("fun", OUTCOME, self.term()), []
        while self.accept(","):
            parameters.append(self.term())
        return terms.build(word, mean, *parameters)

    def _call(self, token: Token) -> Term:
        if token.text == "P":
            result = bind("P", OUTCOME, self.statement())
        elif token.text == "rank":
            result = terms.rank(self.term())
        elif token.text in ("sum", "inf", "sup"):
            with self.bindings(whole=token.text == "sum") as bindings:
                body = self.term()
            flipped = token.text == "sup"
            result = (
                -under("inf", bindings, -body) if flipped else under(token.text, bindings, body)
            )
        else:
            return super()._call(token)
        self._close(")")
        return result

    @contextmanager
    def bindings(self, *, whole: bool = False, end: str = ":") -> Iterator[list[Binding]]:
        """Read bound variables up to `end`. Their names stand for them until the block is left.

        With `whole`, a range is plainly of whole numbers. Elsewhere `t > 0` could as well mean
        every real t, so the name must have been declared `int`.
        """
        bindings: list[Binding] = []
        with ExitStack() as scopes:
            while not bindings or self.accept(","):
                scopes.enter_context(self.nested())
                name, guard = scopes.enter_context(self._binding(whole))
                extra = self.statement() if self.accept("if") else TRUE
                bindings.append(Binding(name, _also(guard, extra)))
            self.expect(end)
            yield bindings

    @contextmanager
    def _binding(self, whole: bool) -> Iterator[Binding]:
        first, after = self.peek(), self.peek(1)
        typed = after.kind in ("name", "number") and after.text != "if"
        typed |= after.text == "(" or (after.text in ("-", "+") and first.text not in self.names)
        word = self.accept(*self.sorts) if typed else None
        token, low, high = self._range()
        sort = "int" if low else self.sorts[word.text] if word else "index"
        outer = self.names.get(token.text)
        said = self.sorts[word.text] if word else "int" if whole else outer and outer.sort
        if low and said != "int":
            fault = (
                f"a range is of whole numbers: put 'int' before it, or declare {token.text} : int"
            )
            raise self.error(token, fault)
        # A `define` that mentions a declared variable of this name must keep meaning that one.
        self._hidden += bool(outer)
        name = variable(token.text + "'" * self._hidden * bool(outer), sort)
        self.names[token.text] = name
        self.bound.append(token.text)
        try:
            if low and high:
                yield Binding(name, both(apply("<=", low, name), apply("<=", name, high)))
            else:
                yield Binding(name, apply(">=", name, low) if low else TRUE)
        finally:
            self._hidden -= bool(outer)
            del self.names[self.bound.pop()]
            self.names |= {token.text: outer} if outer else {}

    def _range(self) -> tuple[Token, Term | None, Term | None]:
        after = self.peek(1)
        alone = after.text in (":", ",", "]") or after.kind in ("name", "number", "end")
        if alone and self.peek().text not in ("-", "+", "("):
            return self.name(), None, None
        if after.text in (">=", ">"):
            name, strict = self.name(), self.take().text == ">"
            return name, self._whole(self.term(), +strict), None
        low = self.term()
        if not (relation := self.accept("<=", "<")):
            raise self.unexpected("a range such as 'j >= 1' or '1 <= i <= n'")
        low, name = self._whole(low, +(relation.text == "<")), self.name()
        if not (relation := self.accept("<=", "<")):
            if low.op != "num" and name.text in self.names:
                fault = "either side may be the one that varies: give both ends, as in"
                raise self.error(name, f"{fault} '1 <= i <= n', or write '{name.text} >= ...'")
            return name, low, None
        return name, low, self._whole(self.term(), -(relation.text == "<"))

    def _whole(self, end: Term, shift: int) -> Term:
        if end.sort != "int":
            raise self.error(self.previous(), f"a range ends at an int, and {end} is {end.sort}")
        if end.op == "num" or not shift:
            return terms.number(end.value + shift) if shift else end
        return end + 1 if shift > 0 else end - 1
