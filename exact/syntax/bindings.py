"""The parser for what a quantifier, a sum or an infimum ranges over. Trusted."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from exact.syntax.parser import Parser
from exact.syntax.tokens import Token
from exact.terms.binders import applied, bind_guarded, range_of
from exact.terms.sorts import SET, Sort
from exact.terms.term import TRUE, Term, apply, both, number, unknowns, variable

_MIRRORED = {"<": ">", "<=": ">="}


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
            guard = also(guard, inhabited)
            inhabited = _inhabited(name, guard)
        body = bind_guarded(op, name, guard, body)
    return body


def also(guard: Term, extra: Term) -> Term:
    """The conjunction, without a part that is plainly true."""
    return both(*(part for part in (guard, extra) if part is not TRUE))


def _inhabited(name: Term, guard: Term) -> Term:
    """That some value meets the guard."""
    low, high = range_of(guard, name)
    if guard is TRUE or (low and guard.op == ">="):
        return TRUE
    if low and high and guard.args[0].op == "<=" and low.sort == high.sort == "int":
        return apply("<=", low, high)
    return bind_guarded("exists", name, guard, TRUE)


class _End(NamedTuple):
    """One end of a range, which `relation`, `<` or `<=`, puts in order with the variable."""

    term: Term
    relation: str


class BindingParser(Parser):
    _hidden = 0

    def set_(self) -> Term:
        """A set of indices, as the lambda that says which belong to it."""
        token = self.peek()
        with self.nested():
            found = self._atom()
        if found.sort != SET:
            raise self.error(token, f"{found} is not a set: declare one with 'let H : set'")
        return found

    @contextmanager
    def bindings(self, *, whole: bool = False, end: str = ":") -> Iterator[list[Binding]]:
        """Read bound variables up to `end`. Their names stand for them until the block is left.

        With `whole`, a range is plainly of whole numbers. Elsewhere `t > 0` could as well mean
        every real t, so the type must be given, or the name must have been declared `int`.
        """
        bindings: list[Binding] = []
        with ExitStack() as scopes:
            while not bindings or self.accept(","):
                scopes.enter_context(self.nested())
                name, guard = scopes.enter_context(self._binding(whole))
                extra = self.statement() if self.accept("if") else TRUE
                bindings.append(Binding(name, also(guard, extra)))
            self.expect(end)
            yield bindings

    @contextmanager
    def bound_name(self, text: str, sort: Sort) -> Iterator[Term]:
        """Let a name stand for a bound variable until the block is left."""
        outer = self.names.get(text)
        # A `define` that mentions a declared variable of this name must keep meaning that one.
        self._hidden += bool(outer)
        self.names[text] = variable(text + "'" * self._hidden * bool(outer), sort)
        self.bound.append(text)
        try:
            yield self.names[text]
        finally:
            self._hidden -= bool(outer)
            del self.names[self.bound.pop()]
            self.names |= {text: outer} if outer else {}

    @contextmanager
    def _binding(self, whole: bool) -> Iterator[Binding]:
        first, after = self.peek(), self.peek(1)
        typed = after.kind in ("name", "number") and after.text not in ("if", "in")
        typed |= after.text == "(" or (after.text in ("-", "+") and first.text not in self.names)
        word = self.accept(*self.sorts) if typed else None
        token, low, high = self._range(real=bool(word) and first.text == "real")
        members = self.set_() if not (low or high) and self.accept("in") else None
        sort = self.sorts[word.text] if word else "int" if low else "index"
        outer = self.names.get(token.text)
        is_whole = whole or (outer and outer.sort == "int")
        if (low or high) and (sort == "index" or not (word or is_whole)):
            fault = "a range is of whole numbers: put 'int' before it, or declare"
            raise self.error(token, f"{fault} {token.text} : int; for reals, put 'real' before it")
        if sort == "int":
            low, high = low and self._closed(low, +1), high and self._closed(high, -1)
        with self.bound_name(token.text, sort) as name:
            yield Binding(name, applied(members, name) if members else _between(low, name, high))

    def _range(self, *, real: bool) -> tuple[Token, _End | None, _End | None]:
        """The name and the ends of a range. Only one of reals may lack its lower end."""
        after = self.peek(1)
        alone = after.text in (":", ",", "]") or after.kind in ("name", "number", "end")
        if alone and self.peek().text not in ("-", "+", "("):
            return self.name(), None, None
        if after.text in (">=", ">"):
            name, relation = self.name(), self.take().text.replace(">", "<")
            return name, _End(self.term(), relation), None
        is_new = self.peek().kind == "name" and self.peek().text not in (*self.names, "pi", "π")
        if real and self.declared and is_new and after.text in _MIRRORED:
            name, relation = self.name(), self.take().text
            return name, None, _End(self.term(), relation)
        term = self.term()
        if not (sign := self.accept(*_MIRRORED)):
            raise self.unexpected("a range such as 'j >= 1' or '1 <= i <= n'")
        low, name = _End(term, sign.text), self.name()
        if sign := self.accept(*_MIRRORED):
            return name, low, _End(self.term(), sign.text)
        if term.op != "num" and name.text in self.names:
            fault = "either side may be the one that varies: give both ends, as in"
            raise self.error(name, f"{fault} '1 <= i <= n', or write '{name.text} >= ...'")
        return name, low, None

    def _closed(self, end: _End, inward: int) -> _End:
        """An end of a range of whole numbers, moved so that it belongs to the range."""
        term = end.term
        if term.sort != "int":
            # A real name is most likely a whole number that was declared wrongly; `2^j` is not.
            if term.sort != "real" or any(x.sort == "real" for x in unknowns(term)):
                fault = f"a range ends at an int, and {term} is {term.sort}"
                raise self.error(self.previous(), f"{fault}: declare it 'int', or round it")
            term = apply("ceil" if (inward > 0) == (end.relation == "<=") else "floor", term)
        if end.relation == "<=":
            return _End(term, "<=")
        if term.op == "num":
            return _End(number(term.value + inward), "<=")
        return _End(term + 1 if inward > 0 else term - 1, "<=")


def _between(low: _End | None, name: Term, high: _End | None) -> Term:
    if low and high:
        return both(apply(low.relation, low.term, name), apply(high.relation, name, high.term))
    if low:
        return apply(_MIRRORED[low.relation], name, low.term)
    return apply(high.relation, name, high.term) if high else TRUE
