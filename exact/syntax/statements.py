"""The parser for connectives, quantifiers, rates, sums, infima and probabilities. Trusted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import reduce
from itertools import count

from exact.base import limits
from exact.base.errors import InputError
from exact.syntax.bindings import Binding, BindingParser, also, under
from exact.syntax.tokens import Token
from exact.terms.binders import OUTCOME, applied, bind, bind_guarded, implies, lambda_of
from exact.terms.mentions import names_in
from exact.terms.signature import RATES, chain, finite
from exact.terms.sorts import NUMBERS
from exact.terms.term import FALSE, RELATIONS, TRUE, Term, apply, both, either, negation, subterms

CONNECTIVES = ("and", "or", "implies")
_PREDICATES = ("summable", "has_inf", "finite", "measurable", "integrable", "independent", "sample")
_TOO_MANY = 2 * limits.NESTING + 2
"""Joining so many statements is refused, so there is no need to read on."""
_IN = ("in", "not")
_AFTER_A_TERM = (*"+-*/^~", *RELATIONS)


class StatementParser(BindingParser):
    """No word is reserved: `not`, `forall` and `exists` are variables where a term needs one."""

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
        if first and not self.at_relation() and self.peek().text not in (*CONNECTIVES, *_IN):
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
        """Whether the next statement starts with a term, and is not a rate."""
        return self._at_term() and not self._place_of_as()

    def _at_term(self) -> bool:
        word, after = self.peek().text, self.peek(1).text
        if word == "(":
            return not self._brackets_a_statement()
        if after in _AFTER_A_TERM and (after != "-" or not self.declared):
            return True
        if word in _PREDICATES and word in self.names and self.names[word].op == "fun":
            return True
        return not self.at_word("forall", "exists", "not", "true", "false", *_PREDICATES)

    def _outside_brackets(self) -> Iterator[int]:
        """How far ahead each token is that no bracket holds, until one closes that is open now."""
        depth = 0
        for ahead in count():
            token = self.peek(ahead)
            depth -= token.text in (")", "]")
            if token.kind == "end" or not 0 <= depth <= limits.NESTING:
                return
            if not depth:
                yield ahead
            depth += token.text in ("(", "[")

    def _place_of_as(self) -> int | None:
        """How far ahead the `as` of a rate is, which binds a variable in what comes before it."""
        relations = 0
        for ahead in self._outside_brackets():
            token = self.peek(ahead)
            relations += token.text in RELATIONS
            if relations > 1 or token.text in (",", ":"):
                break
            if token.kind == "name" and ahead and self.peek(ahead - 1).ends_a_term:
                return ahead if token.text == "as" else None
        return None

    def _at_binding(self) -> bool:
        """Whether the arguments of a call start with a binding."""
        return any(self.peek(ahead).text == ":" for ahead in self._outside_brackets())

    def _brackets_a_statement(self) -> bool:
        """Whether a relation or a connective stands before the closing bracket, in no call."""
        calls, ahead = [False], 1
        while 0 < len(calls) <= limits.NESTING and (token := self.peek(ahead)).kind != "end":
            before = self.peek(ahead - 1)
            joins = token.text in (*CONNECTIVES, "in") and before.ends_a_term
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
        if not first and self._at_term() and (ahead := self._place_of_as()):
            return self._rate(ahead)
        if first or self._at_term():
            first = first or self.term()
            if first.sort == "index":
                return self._about_index(first)
            return first if first.sort == "statement" else both(*self.relations(first))
        word = self.take().text
        with self.nested():
            if word in ("forall", "exists"):
                with self.bindings() as bindings:
                    return under(word, bindings, self.statement())
            if word == "not":
                return negation(self._simple())
            if word in ("true", "false"):
                return TRUE if word == "true" else FALSE
            result = self.statement() if word == "(" else self._predicate(word)
            self._close(")")
            return result

    def _about_index(self, index: Term) -> Term:
        """`k in H`, `k not in H`, `j = k` or `j != k`."""
        with self.nested():
            if relation := self.accept("=", "!="):
                statement, denied = apply("same", index, self.term()), relation.text == "!="
            elif self.peek().text in _IN:
                denied = bool(self.accept("not"))
                self.expect("in")
                statement = applied(self.set_(), index)
            else:
                return both(*self.relations(index))
        return negation(statement) if denied else statement

    def _rate(self, ahead: int) -> Term:
        """`f = O(g) as int n -> infinity`, whose `as` is so far ahead."""
        word, name = self.peek(ahead + 1), self.peek(ahead + 2)
        if word.text not in NUMBERS or name.kind != "name":
            raise self.error(word, "a rate ends in 'as int n -> infinity' or 'as real x -> 0'")
        with self.nested(), self.rate_variable(name, word) as varied:
            f = self.term()
            if not (order := self.accept("=") and self.accept("O", "o", "Omega", "Theta")):
                orders = "'O', 'o', 'Omega' or 'Theta'"
                raise self.unexpected(f"{orders} alone after '=', as in 'f - g = O(h)'")
            self.expect("(")
            g = self.term()
            self._close(")")
            for text in ("as", word.text, name.text, "->"):
                self.expect(text)
            if not (limit := self.accept("infinity", *["0"] * (word.text == "real"))):
                raise self.unexpected("'infinity', or '0' for a real")
            if names_in(g) and varied not in subterms(f, g):
                fault = f"neither side depends on {name.text}, so the constant can be anything"
                raise self.error(name, f"{fault}: name the variable that moves")
            spelling = "o" if order.text == "o" else "O", limit.text
            op = next(op for op in RATES if RATES[op] == spelling)
            above, below = bind(op, varied, f, g), bind(op, varied, g, f)
            return {"Omega": below, "Theta": both(above, below)}.get(order.text, above)

    def rate_variable(self, name: Token, sort: Token) -> AbstractContextManager[Term]:
        return self.bound_name(name.text, self.sorts[sort.text])

    def _predicate(self, word: str) -> Term:
        self.expect("(")
        match word:
            case "summable" | "has_inf":
                with self.bindings(whole=word == "summable") as bindings:
                    whole = under("sum" if word == "summable" else "inf", bindings, self.term())
                    return apply(word, *whole.args)
            case "finite":
                return finite(self._collection())[0]
            case "measurable" | "integrable":
                return bind(word, OUTCOME, self.term_or_statement())
            case "independent":
                return self._independent()
        return apply(word, _random(self.term()), *self._more(self.term))

    def _more(self, read: Callable[[], Term]) -> Iterator[Term]:
        while self.accept(","):
            yield read()

    def _collection(self) -> Term:
        """A set, or a binding with a statement, as the lambda that says what belongs."""
        if not self._at_binding():
            return self.set_()
        with self.bindings(whole=True) as bindings:
            name, guard = _only(bindings)
            return bind("fun", name, also(guard, self.statement()))

    def _independent(self) -> Term:
        if self._at_binding():
            with self.bindings(whole=True) as bindings:
                name, guard = _only(bindings)
                if OUTCOME in subterms(guard):
                    raise InputError("which variables are independent cannot depend on the data")
                return bind("independent", name, guard, _random(self._number_or_event()))
        listed = [self._number_or_event(), *self._more(self._number_or_event)]
        if len(listed) == 1:
            raise InputError("independent needs two or more variables, or a binding")
        if len(listed) == 2:
            return apply("independent_pair", *map(_random, listed))

        def chosen(i: Term) -> Term:
            cases = (apply("indicator", apply("=", i, j)) * x for j, x in enumerate(listed, 1))
            return _random(reduce(Term.__add__, cases))

        places = lambda_of("int", lambda i: both(*chain(1, "<=", i, "<=", len(listed))))
        return apply("independent", places, lambda_of("int", chosen))

    def _number_or_event(self) -> Term:
        found = self.term_or_statement()
        return apply("indicator", found) if found.sort == "statement" else found

    def _call(self, token: Token) -> Term:
        match word := token.text:
            case "P" | "E":
                inner = self.statement() if word == "P" else self.term()
                if self.peek().text == "|":
                    raise self.unexpected("'given' before a condition")
                if self.accept("given"):
                    result = bind(f"{word}_given", OUTCOME, inner, self.statement())
                else:
                    result = bind(word, OUTCOME, inner)
            case "Var":
                result = bind(word, OUTCOME, self.term())
            case "rank":
                result = apply(word, self.term())
            case "indicator":
                result = apply(word, self.statement())
            case "count":
                result = apply(word, self._collection())
            case "sum" | "prod" | "inf" | "sup":
                result = self._over_a_range(word)
            case "min" | "max" if self._at_binding():
                result = self._over_a_range(word)
            case _:
                return super()._call(token)
        self._close(")")
        return result

    def _over_a_range(self, word: str) -> Term:
        """The greatest of some values is minus the least of their negatives."""
        with self.bindings(whole=word in ("sum", "prod")) as bindings:
            body = -self.term() if word in ("sup", "max") else self.term()
        if word in ("min", "max"):
            result = bind_guarded("minimum", *_only(bindings), body)
        else:
            result = under("inf" if word == "sup" else word, bindings, body)
        return -result if word in ("sup", "max") else result


def _random(number: Term) -> Term:
    """A number as a function of the outcome."""
    return bind("fun", OUTCOME, number)


def _only(bindings: Sequence[Binding]) -> Binding:
    if len(bindings) > 1:
        raise InputError("this takes one bound variable, not several")
    return bindings[0]
