"""Terms: immutable trees that stay exactly as they were written. Trusted.

Nothing here simplifies: `x/x` is a quotient and `0*log(x)` keeps its logarithm. Terms are
interned, so two terms are equal exactly when they are the same object.

| `op`                                    | `args`                  | `value`                 |
| --------------------------------------- | ----------------------- | ----------------------- |
| `num`                                   |                         | the rational            |
| `var`                                   |                         | the name                |
| `at`                                    | indices, ints, outcomes | the name of the family  |
| `pi`, `neg`, `+ - * / ^`, `FUNCTIONS`   | numbers                 |                         |
| `SPECIAL`                               | numbers                 |                         |
| `rank`                                  | an index                |                         |
| `call`                                  | one per parameter       | the `Definition`        |
| `RELATIONS`                             | two numbers             |                         |
| `~`                                     | number, decimal         | the decimal as printed  |
| `or`, `and`, `not`                      | statements              |                         |
| `forall`, `exists`, `P`                 | a statement             | the sort that it binds  |
| `sum`, `summable`, `inf`, `has_inf`     | a guard and a number    | the sort that it binds  |
| `measurable`, `fun`                     | anything                | the sort that it binds  |
| `sample`                                | a `fun`, n, a, b, mean  |                         |
| `bound`                                 |                         | binders up to its own   |

A bound variable has no name, so terms that differ only in such names are the same term, and
substitution cannot capture. `exact.terms.binders` opens and closes binders.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal, NoReturn, TypeVar

from flint import fmpq, fmpz

from exact.base import limits
from exact.base.errors import InputError, LimitError

Sort = Literal["real", "int", "index", "outcome", "statement", "fun"]
T = TypeVar("T")

NUMBERS = ("real", "int")
COUNTABLE = ("index", "int")
BINDABLE = (*COUNTABLE, "outcome")
_VALUES = ("real", *BINDABLE, "statement")

FUNCTIONS = dict.fromkeys(("sqrt", "log", "log2", "exp", "abs", "ceil", "floor"), 1)
FUNCTIONS |= {"min": 2, "max": 2}
RELATIONS = {"<=": (-1, 0), "<": (-1,), "=": (0,), ">=": (0, 1), ">": (1,), "!=": (-1, 1)}
"""Each relation, with the signs of left - right at which it holds."""

INEQUALITIES = ("<=", "<", ">=", ">")
OPPOSITE = {"<=": ">", "<": ">=", "=": "!=", ">=": "<", ">": "<=", "!=": "="}

SPECIAL = {"binary_kl": 2, "kl_upper": 2, "kl_lower": 2}
SPECIAL |= {"binomial_cdf": 3, "binomial_upper": 3, "binomial_lower": 3}
"""The bodies of the quantities of the same names. No rule or lemma speaks of them."""

_STATEMENT = ("statement",)
# For each binder: the sorts that it may bind, those of each argument, and its own.
BINDERS: dict[str, tuple[Sequence[str], Sequence[Sequence[str]], Sort]] = {
    "forall": (BINDABLE, [_STATEMENT], "statement"),
    "exists": (COUNTABLE, [_STATEMENT], "statement"),
    "sum": (COUNTABLE, [_STATEMENT, NUMBERS], "real"),
    "inf": (COUNTABLE, [_STATEMENT, NUMBERS], "real"),
    "summable": (COUNTABLE, [_STATEMENT, NUMBERS], "statement"),
    "has_inf": (COUNTABLE, [_STATEMENT, NUMBERS], "statement"),
    "P": (["outcome"], [_STATEMENT], "real"),
    "measurable": (["outcome"], [(*NUMBERS, "index", "statement")], "statement"),
    "fun": (BINDABLE, [(*_VALUES, "fun")], "fun"),
}
SCOPES = frozenset((*BINDERS, "or", "and"))
"""Their arguments need not be defined everywhere."""

_ARITY = FUNCTIONS | SPECIAL | {"pi": 0, "neg": 1} | dict.fromkeys([*"+-*/^", *RELATIONS], 2)
_KEEP_INTEGERS = frozenset(("+", "-", "*", "neg", "abs", "min", "max"))


class Term:
    """A number, an index or a statement. Build one with the functions of this module."""

    __slots__ = ("__weakref__", "args", "depth", "loose", "op", "scopes", "size", "sort", "value")
    __match_args__ = ("op", "args")

    op: str
    args: tuple[Term, ...]
    value: Any
    sort: Sort
    depth: int
    size: int
    scopes: int
    """How deeply `SCOPES` nest in it."""
    loose: tuple[Sort | None, ...]
    """The sorts of the variables that binders around it must supply, innermost first."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a term is immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a term is immutable")

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[object, ...]]:
        # A flat list, so that pickling does not recurse as deep as the term is.
        places = {node: place for place, node in enumerate(subterms(self))}
        return _unpickle, tuple(
            (t.op, [places[a] for a in t.args], t.value, t.sort) for t in places
        )

    def __str__(self) -> str:
        from exact.terms.printer import show

        return show(self)

    def __repr__(self) -> str:
        return f"<Term {self}>"

    def __add__(self, other: Operand) -> Term:
        return apply("+", self, other)

    def __radd__(self, other: Operand) -> Term:
        return apply("+", other, self)

    def __sub__(self, other: Operand) -> Term:
        return apply("-", self, other)

    def __rsub__(self, other: Operand) -> Term:
        return apply("-", other, self)

    def __mul__(self, other: Operand) -> Term:
        return apply("*", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return apply("*", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return apply("/", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return apply("/", other, self)

    def __pow__(self, other: Operand) -> Term:
        return apply("^", self, other)

    def __neg__(self) -> Term:
        return apply("neg", self)


Operand = Term | int | fmpz | fmpq


@dataclass(frozen=True, eq=False)
class Definition:
    """A named formula. A call is defined where its arguments meet `domain`."""

    name: str
    parameters: tuple[Term, ...]
    defaults: Mapping[Term, Term]
    domain: tuple[Term, ...]
    body: Term

    def __post_init__(self) -> None:
        _definitions.setdefault(self._content(), self)

    def __reduce__(self) -> tuple[Callable[..., Definition], tuple[Any, ...]]:
        # Calls are interned by the identity of their definition, so a copy must be the original.
        return _find_definition, self._content()

    def _content(self) -> tuple[Any, ...]:
        return self.name, self.parameters, tuple(self.defaults.items()), self.domain, self.body


def _find_definition(*content: Any) -> Definition:
    name, parameters, defaults, domain, body = content
    return _definitions.get(content) or Definition(name, parameters, dict(defaults), domain, body)


_definitions: weakref.WeakValueDictionary[object, Definition] = weakref.WeakValueDictionary()
_interned: weakref.WeakValueDictionary[object, Term] = weakref.WeakValueDictionary()
_interning = threading.RLock()


def _intern(op: str, args: tuple[Term, ...], value: Any, sort: Sort) -> Term:
    key = (op, args, (int(value.p), int(value.q)) if op == "num" else value, sort)
    with _interning:
        term = _interned.get(key)
        if term is None:
            depth, size = 0, 1 + (value.height_bits() // 1024 if op == "num" else 0)
            scopes, loose = 0, (None,) * value + (sort,) if op == "bound" else ()
            for arg in args:
                depth, size = max(depth, arg.depth), size + arg.size
                if arg.scopes or arg.loose:
                    scopes, loose = max(scopes, arg.scopes), _merged(loose, arg.loose)
            if op in SCOPES:
                scopes += 1
                loose = _merged(loose, (value,))[1:] if op in BINDERS else loose
                if scopes > 2 * limits.NESTING:
                    raise LimitError(f"binders and connectives may nest {2 * limits.NESTING} deep")
            if depth >= limits.TERM_DEPTH or size > limits.TERM_SIZE:
                raise LimitError(
                    f"a term may have {limits.TERM_SIZE:,} nodes and {limits.TERM_DEPTH:,} levels "
                    "once its definitions are written out"
                )
            term, fill = Term(), object.__setattr__
            fill(term, "op", op)
            fill(term, "args", args)
            fill(term, "value", value)
            fill(term, "sort", sort)
            fill(term, "depth", depth + 1)
            fill(term, "size", size)
            fill(term, "scopes", scopes)
            fill(term, "loose", loose)
            _interned[key] = term
        return term


def _merged(*needs: Sequence[Sort | None]) -> tuple[Sort | None, ...]:
    levels = [set(sorts) - {None} for sorts in zip_longest(*needs)]
    if any(len(sorts) > 1 for sorts in levels):
        raise InputError("a bound variable has two types")
    return tuple(next(iter(sorts), None) for sorts in levels)


def _unpickle(*rows: tuple[str, list[int], Any, Sort]) -> Term:
    nodes: list[Term] = []
    for op, places, value, sort in rows:
        nodes.append(_intern(op, tuple(nodes[place] for place in places), value, sort))
    return nodes[-1]


def number(value: int | fmpz | fmpq) -> Term:
    """The literal with this exact value. Its sort is `int` if the value is whole."""
    rational = fmpq(value)
    return _intern("num", (), rational, "int" if rational.q == 1 else "real")


def variable(name: str, sort: Sort = "real") -> Term:
    if sort not in _VALUES:
        raise InputError(f"no variable is of type {sort}")
    return _intern("var", (), name, sort)


def bound(place: int, sort: Sort) -> Term:
    """The variable of the binder that has `place` others between it and here."""
    return _intern("bound", (), place, sort)


def _numbers(user: str, operands: Sequence[Operand]) -> tuple[Term, ...]:
    args = tuple([arg if isinstance(arg, Term) else number(arg) for arg in operands])
    for arg in args:
        if arg.sort not in NUMBERS:
            raise InputError(f"{user} needs a number, but {arg} is of type {arg.sort}")
    return args


def _expect(term: Term, *sorts: str) -> Term:
    if term.sort not in sorts:
        wanted = " or ".join(sorts)
        raise InputError(f"needed a term of type {wanted}, but {term} is of type {term.sort}")
    return term


def apply(op: str, *operands: Operand) -> Term:
    """An operator, function or relation applied to numbers.

    A term of sort `int` has a whole value wherever it is defined; the kernel relies on that.
    """
    if _ARITY.get(op) != len(operands):
        raise InputError(f"{op} does not take {len(operands)} arguments")
    args = _numbers(op, operands)
    if op in RELATIONS:
        return _intern(op, args, None, "statement")
    keeps = op in _KEEP_INTEGERS or (op == "^" and args[1].op == "num" and args[1].value >= 0)
    whole = op in ("ceil", "floor") or (keeps and args[0].sort == args[-1].sort == "int")
    return _intern(op, args, None, "int" if whole else "real")


def member(family: str, *places: Term, sort: Sort = "real") -> Term:
    """`family[places]`. Whatever is random is a family whose last place is the outcome."""
    if not places or sort not in (*NUMBERS, "index", "statement"):
        raise InputError(f"{family} needs an index, and a type that a family can have")
    return _intern("at", tuple(_expect(place, *BINDABLE) for place in places), family, sort)


def rank(index: Term) -> Term:
    return _intern("rank", (_expect(index, "index"),), None, "int")


def call(definition: Definition, *operands: Operand) -> Term:
    """A named formula at one argument for each of its parameters."""
    return _intern("call", _numbers(definition.name, operands), definition, definition.body.sort)


def rounds_to(term: Term, decimal: Term, printed: str) -> Term:
    """`term ~ printed`, where `decimal` is the value of the printed digits."""
    return _intern("~", _numbers("~", (term, decimal)), printed, "statement")


def either(*statements: Term) -> Term:
    """The disjunction. With no statement it is false."""
    args = tuple(_expect(statement, "statement") for statement in statements)
    return args[0] if len(args) == 1 else _intern("or", args, None, "statement")


def both(*statements: Term) -> Term:
    """The conjunction, nested to the right. With no statement it is true."""
    if not statements:
        return _intern("and", (), None, "statement")
    result = _expect(statements[-1], "statement")
    for statement in statements[-2::-1]:
        result = _intern("and", (_expect(statement, "statement"), result), None, "statement")
    return result


def negation(statement: Term) -> Term:
    return _intern("not", (_expect(statement, "statement"),), None, "statement")


def binder(op: str, sort: Sort, *args: Term) -> Term:
    """A binder around arguments that already refer to its variable as `bound(0, sort)`."""
    binds, takes, gives = BINDERS[op]
    if sort not in binds or len(args) != len(takes):
        raise InputError(f"{op} binds a variable of type {' or '.join(binds)} in its arguments")
    return _intern(op, tuple(_expect(x, *s) for x, s in zip(args, takes, strict=True)), sort, gives)


def sample(mean: Term, n: Term, low: Term, high: Term, expectation: Term) -> Term:
    """`mean`, a function of the outcome, averages n independent variables in [low, high]."""
    if (mean.op, mean.value) != ("fun", "outcome") or mean.args[0].sort not in NUMBERS:
        raise InputError("a sample mean is a number for each outcome")
    args = mean, _expect(n, "int"), *_numbers("sample", (low, high, expectation))
    return _intern("sample", args, None, "statement")


def build(op: str, *args: Term) -> Term:
    """A term of any kind that has no `value`."""
    if op in ("or", "and"):
        return (either if op == "or" else both)(*args)
    if (op, len(args)) in _OTHERS:
        return _OTHERS[op, len(args)](*args)
    return apply(op, *args)


_OTHERS: dict[tuple[str, int], Callable[..., Term]]
_OTHERS = {("not", 1): negation, ("rank", 1): rank, ("sample", 5): sample}


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """`term` with other arguments."""
    if tuple(args) == term.args:
        return term
    match term.op:
        case op if op in _ARITY:
            return apply(op, *args)
        case "at":
            # One name with places of other types would be another family.
            places = (_expect(new, old.sort) for old, new in zip(term.args, args, strict=True))
            return member(term.value, *places, sort=term.sort)
        case "call":
            return call(term.value, *args)
        case "~":
            return rounds_to(args[0], args[1], term.value)
        case op if op in BINDERS:
            return binder(op, term.value, *args)
    return build(term.op, *args)


def subterms(*terms: Term, whole: Collection[str] = ()) -> Iterator[Term]:
    """Each distinct subterm once, after its arguments and from left to right.

    A term whose `op` is in `whole` is not looked into.
    """
    seen: set[Term] = set()
    stack = [(term, False) for term in reversed(terms)]
    while stack:
        term, ready = stack.pop()
        if ready:
            yield term
        elif term not in seen:
            seen.add(term)
            if term.args and term.op not in whole:
                stack.append((term, True))
                for arg in term.args[::-1]:
                    stack.append((arg, False))
            else:
                yield term


def fold(term: Term, combine: Callable[[Term, list[T]], T], whole: Collection[str] = ()) -> T:
    """Compute `combine(node, results of its arguments)` from the leaves up, without recursion."""
    results: dict[Term, T] = {}
    for node in subterms(term, whole=whole):
        args = [] if node.op in whole else [results[arg] for arg in node.args]
        results[node] = combine(node, args)
    return results[term]


def substitute(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms, all at once."""
    return fold(term, lambda node, args: replacements.get(node) or rebuild(node, args))


def unknowns(*terms: Term) -> list[Term]:
    """The numeric variables and family members, in order of first appearance."""
    return [t for t in subterms(*terms) if t.op in ("var", "at") and t.sort in NUMBERS]


def is_elementary(term: Term) -> bool:
    """Whether it is arithmetic on numeric variables and on real families of one index."""
    return not term.scopes and all(
        t.op not in ("not", "rank")
        and t.sort != "outcome"
        and (t.op != "at" or (t.sort, *(arg.sort for arg in t.args)) == ("real", "index"))
        and (t.op != "var" or t.sort != "statement")
        for t in subterms(term)
    )


def sqrt(x: Operand) -> Term:
    return apply("sqrt", x)


def log(x: Operand) -> Term:
    return apply("log", x)


def exp(x: Operand) -> Term:
    return apply("exp", x)


def ceil(x: Operand) -> Term:
    return apply("ceil", x)


ZERO, ONE, PI, TRUE, FALSE = number(0), number(1), apply("pi"), both(), either()
