"""Matching: values for the variables of a pattern under which it becomes a given term.

A function variable at bound variables, as in `sum(k: f[k])`, matches any body. Sums, products and
relations also match with their arguments exchanged, so an instance may only be equal to the term
and not identical with it. A match is a guess: the caller proves or compares the instance.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

from exact.search.fresh import fresh, has_role
from exact.terms.binders import args_at, function, replaced
from exact.terms.sorts import fits, parts
from exact.terms.term import ONE, Term, application, subterms

Binding = dict[Term, Term]
"""A value for each variable of a pattern. That of a function variable is a lambda."""

_MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "=": "=", "!=": "!="}
_MIRRORED |= {op: op for op in ("+", "*", "min", "max")}
_INVERSES: dict[tuple[str, int], Callable[[Term, Term], Term]] = {
    ("+", 0): lambda value, other: value - other,
    ("+", 1): lambda value, other: value - other,
    ("-", 0): lambda value, other: value + other,
    ("-", 1): lambda value, other: other - value,
    ("*", 0): lambda value, other: value / other,
    ("*", 1): lambda value, other: value / other,
    ("/", 0): lambda value, other: value * other,
    ("/", 1): lambda value, other: other / value,
    ("neg", 0): lambda value, other: -value,
}


@lru_cache(maxsize=2**14)
def variables(term: Term) -> tuple[Term, ...]:
    """The free variables, function variables among them."""
    found = (t.function or t for t in subterms(term) if t.op in ("var", "at"))
    return tuple(name for name in dict.fromkeys(found) if not has_role(name, "match"))


def unbound(pattern: Term, binding: Binding) -> list[Term]:
    return [name for name in variables(pattern) if name not in binding]


def match(pattern: Term, term: Term, binding: Binding, loosely: bool = False) -> Iterator[Binding]:
    """Each way to extend the binding.

    `loosely` is for callers that compare normal forms afterwards. A part with no unbound variable
    then matches anything, and a part such as `x + 1` is solved for its one variable.
    """
    return _Matcher(loosely, ()).match(pattern, term, binding)


def match_all(
    pairs: Iterable[tuple[Term, Term]], binding: Binding, loosely: bool = False
) -> Iterator[Binding]:
    return _Matcher(loosely, ()).match_all(list(pairs), binding)


class _Matcher(NamedTuple):
    loosely: bool
    bound: tuple[Term, ...]
    """Names for the variables of the lambdas that have been opened."""

    def match_all(self, pairs: list[tuple[Term, Term]], binding: Binding) -> Iterator[Binding]:
        if not pairs:
            yield binding
            return
        for more in self.match(*pairs[0], binding):
            yield from self.match_all(pairs[1:], more)

    def match(self, pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
        free = unbound(pattern, binding)
        if not free and (self.loosely or replaced(pattern, binding) is term):
            yield binding
        elif pattern.op == "var":
            yield from self._assign(pattern, term, binding) if free else ()
        elif pattern.op == "at":
            yield from self._member(pattern, term, binding)
        elif pattern.op == term.op == "fun" and pattern.value == term.value:
            name = fresh("match", pattern.value, len(self.bound))
            inner = _Matcher(self.loosely, (*self.bound, name))
            yield from inner.match(args_at(pattern, name)[0], args_at(term, name)[0], binding)
        elif pattern is term and all(binding.get(x, x) is x for x in variables(term)):
            yield binding | {name: name for name in free}
        elif pattern.args and pattern.op != "fun":
            for args in self._arguments(pattern, term):
                yield from self.match_all(list(zip(pattern.args, args, strict=True)), binding)
            if self.loosely and len(free) == 1:
                yield from self._solved(pattern, term, binding)

    def _arguments(self, pattern: Term, term: Term) -> Iterator[tuple[Term, ...]]:
        """The ways to read the term as the operation of the pattern."""
        if (pattern.op, len(pattern.args)) == (term.op, len(term.args)):
            yield term.args
        if _MIRRORED.get(pattern.op) == term.op:
            yield term.args[::-1]
        if not self.bound or term.sort not in ("real", "int"):
            return
        # Under a binder, a weight such as `w[k]` stands for all the other factors, or for none.
        if pattern.op == "*" and pattern.args[0].op == "at" != pattern.args[1].op:
            above, below = _factors(term)
            for place, factor in enumerate(above):
                rest = reduce(Term.__mul__, [*above[:place], *above[place + 1 :]] or [ONE])
                yield reduce(Term.__truediv__, below, rest), factor
        if pattern.op == "/" != term.op and pattern.args[1].op == "at":
            yield term, ONE

    def _solved(self, pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
        places = [place for place, arg in enumerate(pattern.args) if unbound(arg, binding)]
        if len(places) == 1 and (inverse := _INVERSES.get((pattern.op, places[0]))):
            other = replaced(pattern.args[places[0] - 1], binding)
            yield from self.match(pattern.args[places[0]], inverse(term, other), binding)

    def _assign(self, name: Term, value: Term, binding: Binding) -> Iterator[Binding]:
        escapes = self.bound and not set(self.bound).isdisjoint(subterms(value))
        if fits(value.sort, name.sort) and not escapes and binding.get(name, value) is value:
            yield binding | {name: value}

    def _member(self, pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
        places, sorts = pattern.args, parts(pattern.function.sort)[:-1]
        if binding.get(pattern.function) is pattern.function is term.function:
            yield from self.match_all(list(zip(places, term.args, strict=True)), binding)
        elif set(places) <= set(self.bound) and len(set(places)) == len(places):
            yield from self._assign(pattern.function, function(places, term), binding)
        elif term.op == "at" and sorts == parts(term.function.sort)[:-1][: len(places)]:
            # The places that are left over, such as the outcome, belong to the family.
            names = [fresh("place", sort, serial) for serial, sort in enumerate(sorts)]
            value = function(names, application(term.function, *names, *term.args[len(places) :]))
            for more in self.match_all(list(zip(places, term.args, strict=False)), binding):
                yield from self._assign(pattern.function, value, more)
        elif pattern.function not in binding or unbound(pattern, binding):
            yield binding  # another part may determine the family


def _factors(term: Term) -> tuple[list[Term], list[Term]]:
    """The factors above the line and those below it."""
    if term.op not in ("*", "/"):
        return [term], []
    above, below = _factors(term.args[0])
    more, fewer = _factors(term.args[1]) if term.op == "*" else ([], [term.args[1]])
    return above + more, below + fewer
