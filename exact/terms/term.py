"""Terms: immutable, simply typed trees that stay exactly as they were written. Trusted.

Nothing here simplifies: `x/x` is a quotient and `0*log(x)` keeps its logarithm. Terms are
interned, so two terms are equal exactly when they are the same object.

| `op`                  | `args`        | `value`                                           |
| --------------------- | ------------- | ------------------------------------------------- |
| `num`                 |               | the rational                                      |
| `var`                 |               | the name                                          |
| `bound`               |               | its de Bruijn index                               |
| `fun`                 | the body      | the sort that it binds                            |
| `at`                  | the arguments | the name of the variable `function`               |
| a name in `SIGNATURE` | the arguments | for a binder, the sort that its lambdas bind      |

Only a lambda binds. A binder, such as `sum` or `P`, is a symbol that is applied to lambdas. A bound
variable has no name, so terms that differ only in such names are the same term, and substitution
cannot capture. A lambda is never left applied, and a function variable is never left unapplied
inside a term. `exact.terms.binders` opens and closes binders.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from typing import Any, ClassVar, NoReturn, TypeVar

from flint import fmpq, fmpz

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.terms.sorts import BASES, BINDABLE, NUMBERS, Arrow, Sort, arrow, fits, parts

T = TypeVar("T")

RELATIONS = {"<=": (-1, 0), "<": (-1,), "=": (0,), ">=": (0, 1), ">": (1,), "!=": (-1, 1)}
"""Each relation, with the signs of left - right at which it holds."""

INEQUALITIES = ("<=", "<", ">=", ">")
OPPOSITE = {"<=": ">", "<": ">=", "=": "!=", ">=": "<", ">": "<=", "!=": "="}


@dataclass(frozen=True, eq=False)
class Symbol:
    """All that is known of one operation, apart from its numerics and the rows about it."""

    types: Sequence[Sequence[Sort]]
    """Each lists the sorts of the arguments and then of the result. The first that fits is used."""
    domain: Callable[..., Iterable[Term]] = lambda *args: ()
    """What must hold of the arguments, each statement being defined where those before it hold."""
    definition: Callable[..., Term] | None = None
    """What it abbreviates. `domain` must imply that this is defined."""
    slope: Callable[..., Term | None] | None = None
    """The derivative of a node from those of its arguments, valid where `smooth` holds."""
    smooth: Callable[..., Iterable[Term]] = lambda *args: ()
    """Where it is differentiable inside its domain, on all of which it must be continuous."""
    guarded: bool = False
    """Whether the first argument says where the second must be defined."""
    quantifier: str = "forall"
    """For a binder, the values of its variable at which its arguments must be defined."""
    numerics: str = ""
    """For a special function, its module in `exact.numbers.special`."""
    parameters: Mapping[str, Term | None] = field(default_factory=dict)
    """For a quantity, the name of each parameter, with its default."""
    latex: str = ""
    """A format for its arguments, if it is not typeset as an operator with brackets."""
    coq: str = ""
    """Its name in Coq, if that is not its own."""
    sympy: str = ""
    """Its class in SymPy, if it has one."""


SIGNATURE: dict[str, Symbol] = {}
"""Every symbol by name. `exact.terms.signature` and `exact.terms.quantities` hold the entries."""


class Term:
    """A number, an index or a statement. Build one with the functions of this module."""

    __slots__ = (
        *("__weakref__", "op", "args", "value", "sort", "function"),
        *("abbreviated", "depth", "loose", "scopes", "size"),
    )
    __match_args__ = ("op", "args")

    op: str
    args: tuple[Term, ...]
    value: Any
    sort: Sort
    function: Term
    """The function variable that it applies. Any other term has none."""
    abbreviated: bool
    """Whether it has a symbol with a definition."""
    depth: int
    loose: tuple[Sort | None, ...]
    """The sorts of the variables that lambdas around it must supply, innermost first."""
    scopes: int
    """How deeply lambdas, conjunctions and disjunctions nest in it."""
    size: int

    printer: ClassVar[Callable[[Term], str]]

    @property
    def symbol(self) -> Symbol:
        """Its entry in the signature, which is an empty one unless it applies a symbol."""
        return SIGNATURE.get(self.op, _NO_SYMBOL)

    @property
    def bodies(self) -> tuple[Term, ...]:
        """The bodies of a binder's lambdas, or of a lambda, in which its variable is loose."""
        return self.args if self.op == "fun" else tuple(arg.args[0] for arg in self.args)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a term is immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a term is immutable")

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[object, ...]]:
        # A flat list, so that pickling does not recurse as deep as the term is.
        places = {node: place for place, node in enumerate(subterms(self))}
        return _unpickle, tuple(
            (t.op, [places[a] for a in t.args], t.value, t.sort, t.function) for t in places
        )

    def __str__(self) -> str:
        return Term.printer(self)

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


_NO_SYMBOL = Symbol(())
_interned: weakref.WeakValueDictionary[object, Term] = weakref.WeakValueDictionary()
_interning = threading.RLock()


def _intern(
    op: str, args: tuple[Term, ...], value: Any, sort: Sort, function: Term | None = None
) -> Term:
    key = (op, args, (int(value.p), int(value.q)) if op == "num" else function or value, sort)
    with _interning:
        term = _interned.get(key)
        if term is None:
            depth, size = 0, 1 + (value.height_bits() // 1024 if op == "num" else 0)
            scopes, loose = 0, (None,) * value + (sort,) if op == "bound" else ()
            abbreviated = op == "~" or SIGNATURE.get(op, _NO_SYMBOL).definition is not None
            for arg in args:
                depth, size = max(depth, arg.depth), size + arg.size
                abbreviated |= arg.abbreviated
                if arg.scopes or arg.loose:
                    scopes, loose = max(scopes, arg.scopes), _merged(loose, arg.loose)
            if op in ("fun", "and", "or"):
                scopes += 1
                loose = _merged(loose, (value,))[1:] if op == "fun" else loose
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
            fill(term, "function", function)
            fill(term, "abbreviated", abbreviated)
            fill(term, "depth", depth + 1)
            fill(term, "loose", loose)
            fill(term, "scopes", scopes)
            fill(term, "size", size)
            _interned[key] = term
        return term


def _merged(*needs: Sequence[Sort | None]) -> tuple[Sort | None, ...]:
    levels = [set(sorts) - {None} for sorts in zip_longest(*needs)]
    if any(len(sorts) > 1 for sorts in levels):
        raise InputError("a bound variable has two types")
    return tuple(next(iter(sorts), None) for sorts in levels)


def _unpickle(*rows: tuple[str, list[int], Any, Sort, Term | None]) -> Term:
    nodes: list[Term] = []
    for op, places, *rest in rows:
        nodes.append(_intern(op, tuple(nodes[place] for place in places), *rest))  # type: ignore[arg-type]
    return nodes[-1]


def number(value: int | fmpz | fmpq) -> Term:
    """The literal with this exact value. Its sort is `int` if the value is whole."""
    rational = fmpq(value)
    return _intern("num", (), rational, "int" if rational.q == 1 else "real")


def variable(name: str, sort: Sort = "real") -> Term:
    """A free variable. One of a function sort is a family, a set or something random."""
    *places, result = parts(sort)
    if result not in BASES or any(place not in BINDABLE for place in places):
        raise InputError(f"no variable is of type {sort}")
    return _intern("var", (), name, sort)


def bound(place: int, sort: Sort) -> Term:
    """The variable of the lambda that has `place` others between it and here."""
    return _intern("bound", (), place, sort)


def abstraction(sort: Sort, body: Term) -> Term:
    """The lambda whose body already refers to its variable as `bound(0, sort)`."""
    if sort not in BINDABLE or _is_function_variable(body):
        raise InputError(f"no function binds a variable of type {sort} in {body}")
    return _intern("fun", (body,), sort, Arrow(sort, body.sort))


def _is_function_variable(term: Term) -> bool:
    return term.op == "var" and isinstance(term.sort, Arrow)


def application(function: Term, *args: Term) -> Term:
    """A function variable at all its arguments. Whatever is random takes the outcome last."""
    *places, result = parts(function.sort)
    if not _is_function_variable(function) or len(args) != len(places):
        raise InputError(f"{function} does not take {len(args)} arguments")
    return _intern("at", tuple(map(_expect, args, places)), function.value, result, function)


def member(name: str, *places: Term, sort: Sort = "real") -> Term:
    """`name[places]`, for the family whose places have just the sorts of these."""
    return application(variable(name, arrow(*(place.sort for place in places), sort)), *places)


def _expect(term: Term, sort: Sort) -> Term:
    if not fits(term.sort, sort):
        raise InputError(f"needed a term of type {sort}, but {term} is of type {term.sort}")
    return term


@cache
def _typing(op: str, *given: Sort) -> tuple[Sort, Sort | None] | None:
    """The sort of an application, and the sort that it binds if it is a binder."""
    for *wanted, result in SIGNATURE.get(op, _NO_SYMBOL).types:
        if len(wanted) == len(given) and all(map(fits, given, wanted)):
            bound_sorts = [sort.argument for sort in wanted if isinstance(sort, Arrow)]
            return result, bound_sorts[0] if wanted and len(bound_sorts) == len(wanted) else None
    return None


def _type_error(op: str, args: Sequence[Term]) -> InputError:
    types = [wanted for *wanted, _ in SIGNATURE.get(op, _NO_SYMBOL).types]
    if not (types := [wanted for wanted in types if len(wanted) == len(args)]):
        return InputError(f"{op} does not take {len(args)} arguments")
    for place, arg in enumerate(args):
        allowed = dict.fromkeys(wanted[place] for wanted in types)
        if not (types := [wanted for wanted in types if fits(arg.sort, wanted[place])]):
            needed = "a term of type " + " or ".join(map(str, allowed))
            needed = "a number" if "real" in allowed else needed
            return InputError(f"{op} needs {needed}, but {arg} is of type {arg.sort}")
    return InputError(f"{op} needs a lambda in place of a function variable")


def apply(op: str, *operands: Operand) -> Term:
    """A symbol of the signature at its arguments.

    A term of sort `int` has a whole value wherever it is defined; the kernel relies on that.
    """
    args = tuple([arg if isinstance(arg, Term) else number(arg) for arg in operands])
    typing = _typing(op, *[arg.sort for arg in args])
    if not typing or (args and isinstance(args[0].sort, Arrow) and _any_variable(args)):
        raise _type_error(op, args)
    sort, binds = typing
    if op == "^" and (args[1].op != "num" or args[1].value < 0):
        sort = "real"
    return _intern(op, args, binds, sort)


def _any_variable(args: Sequence[Term]) -> bool:
    return any(map(_is_function_variable, args))


def binder(op: str, sort: Sort, *bodies: Term) -> Term:
    """A binder around bodies that already refer to its variable as `bound(0, sort)`."""
    lambdas = [abstraction(sort, body) for body in bodies]
    return lambdas[0] if op == "fun" and len(lambdas) == 1 else apply(op, *lambdas)


def rounds_to(term: Term, decimal: Term, printed: str) -> Term:
    """`term ~ printed`, where `decimal` is the value of the printed digits."""
    return _intern("~", apply("=", term, decimal).args, printed, "statement")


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
    return apply("not", statement)


def build(op: str, *args: Term) -> Term:
    """A symbol or a connective at its arguments."""
    return either(*args) if op == "or" else both(*args) if op == "and" else apply(op, *args)


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """`term` with other arguments."""
    if tuple(args) == term.args:
        return term
    match term.op:
        case "at":
            return application(term.function, *args)
        case "fun":
            return abstraction(term.value, *args)
        case "~":
            return rounds_to(args[0], args[1], term.value)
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
        t.op not in ("not", "rank", "same", "indicator")
        and t.sort != "outcome"
        and (t.op != "at" or t.function.sort == arrow("index", "real"))
        and (t.op != "var" or t.sort in (*NUMBERS, "index"))
        for t in subterms(term)
    )


def rank(index: Term) -> Term:
    return apply("rank", index)


def sqrt(x: Operand) -> Term:
    return apply("sqrt", x)


def log(x: Operand) -> Term:
    return apply("log", x)


def exp(x: Operand) -> Term:
    return apply("exp", x)


def ceil(x: Operand) -> Term:
    return apply("ceil", x)


ZERO, ONE, TRUE, FALSE = number(0), number(1), both(), either()
PI = _intern("pi", (), None, "real")
