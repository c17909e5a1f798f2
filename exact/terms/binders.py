"""Binding a variable, and giving a bound variable a value. Trusted."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from exact.base.errors import InputError
from exact.terms.term import (
    BINDERS,
    TRUE,
    Sort,
    Term,
    binder,
    both,
    bound,
    either,
    fold,
    member,
    negation,
    rebuild,
    subterms,
    variable,
)

OUTCOME = variable("#outcome", "outcome")
"""The outcome that a random quantity is taken at, until `P` or a quantifier binds it."""


def _mapped(term: Term, change: Callable[[Term, int], Term | None]) -> Term:
    """Rebuild `term`. Given a subterm and the binders around it, `change` may give its image."""
    done: dict[tuple[Term, int], Term] = {}
    stack = [(term, 0, False)]
    while stack:
        node, depth, ready = stack.pop()
        inner = depth + (node.op in BINDERS)
        if ready:
            done[node, depth] = rebuild(node, [done[arg, inner] for arg in node.args])
        elif (node, depth) not in done:
            if image := change(node, depth):
                done[node, depth] = image
            else:
                stack += [(node, depth, True), *((arg, inner, False) for arg in node.args)]
    return done[term, 0]


@lru_cache(maxsize=2**12)
def _moved(term: Term, shift: int, value: Term | None = None) -> Term:
    """`term` under `shift` more binders, with `value` for the variable of the innermost one."""

    def change(node: Term, depth: int) -> Term | None:
        if len(node.loose) <= depth:
            return node
        if node.op != "bound":
            return None
        if value and node.value == depth:
            return _moved(value, depth)
        return bound(node.value + shift, node.sort)

    return _mapped(term, change)


def bind(op: str, name: Term, *args: Term) -> Term:
    """The binder `op` of the variable `name`."""
    if name.op != "var" or any(arg.loose for arg in args):
        raise InputError(f"{op} binds a variable in whole terms")

    def change(node: Term, depth: int) -> Term | None:
        return bound(depth, name.sort) if node is name else None

    return binder(op, name.sort, *(_mapped(arg, change) for arg in args))


def args_at(node: Term, value: Term) -> list[Term]:
    """The arguments of a binder, with `value` for its variable."""
    if value.sort != node.value:
        raise InputError(f"needed a term of type {node.value}, but {value} is of type {value.sort}")
    return [_moved(arg, -1, value) for arg in node.args]


def forall(name: Term, statement: Term) -> Term:
    return bind("forall", name, statement)


def implies(premise: Term, conclusion: Term) -> Term:
    return either(negation(premise), conclusion)


def bind_guarded(op: str, name: Term, guard: Term, body: Term) -> Term:
    """A binder that ranges over the values at which `guard` holds."""
    if op not in ("forall", "exists"):
        return bind(op, name, guard, body)
    join = implies if op == "forall" else both
    return bind(op, name, body if guard is TRUE else join(guard, body))


def guarded_at(node: Term, value: Term) -> tuple[Term, Term]:
    """The guard and the body of a binder, with `value` for its variable."""
    match node.op, args_at(node, value):
        case "forall", [Term("or", (Term("not", (guard,)), body))]:
            return guard, body
        case ("exists", [Term("and", (guard, body))]) | (_, [guard, body]):
            return guard, body
        case _, args:
            return TRUE, args[0]


def range_of(guard: Term, name: Term) -> tuple[Term | None, Term | None]:
    """The bounds of a guard that starts with `name >= low` or with `low <= name <= high`."""
    match guard:
        case Term(">=", (x, low)) if x is name and name not in subterms(low):
            return low, None
        case Term("and", (Term("<=", (low, x)), Term("<=", (y, high)))) if (
            x is y is name and name not in subterms(low, high)
        ):
            return low, high
        case Term("and", (first, _)):
            return range_of(first, name)
    return None, None


def for_every_outcome(statement: Term) -> Term:
    return forall(OUTCOME, statement) if OUTCOME in subterms(statement) else statement


def function(names: Sequence[Term], body: Term) -> Term:
    for name in reversed(names):
        body = bind("fun", name, body)
    return body


def family(name: str, places: Sequence[Sort], sort: Sort = "real", random: bool = False) -> Term:
    """What a declared name stands for: a `fun` of its places, if it has any."""
    names = [variable(f"#{number}", place) for number, place in enumerate(places)]
    at = [*names, *[OUTCOME] * random]
    return function(names, member(name, *at, sort=sort) if at else variable(name, sort))


def places_of(fun: Term) -> list[Sort]:
    places = []
    while fun.op == "fun":
        places.append(fun.value)
        fun = fun.args[0]
    return places


def applied(fun: Term, *values: Term) -> Term:
    for value in values:
        [fun] = args_at(fun, value)
    return fun


@lru_cache(maxsize=2**10)
def head(node: Term) -> Term:
    """The family that a member belongs to, as a `fun` of all its places, the outcome too."""
    return family(node.value, [arg.sort for arg in node.args], node.sort)


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """Give values to variables, and to families by their `head`, all at once."""
    for old, new in values.items():
        if not _fits(old, new):
            raise InputError(f"{old} cannot stand for {new}")
    families = {_innermost(old).value for old in values if old.op == "fun"}

    def replace(node: Term, args: list[Term]) -> Term:
        if node.op == "at" and node.value in families and head(node) in values:
            return applied(values[head(node)], *args)
        return (node.op == "var" and values.get(node)) or rebuild(node, args)

    return fold(term, replace)


def _innermost(fun: Term) -> Term:
    while fun.op == "fun":
        fun = fun.args[0]
    return fun


def sort_fits(name: Term, value: Term) -> bool:
    """Whether the value is of a sort that the name can stand for."""
    return name.sort == value.sort or (name.sort, value.sort) == ("real", "int")


def _fits(old: Term, new: Term) -> bool:
    name, value = _innermost(old), _innermost(new)
    return (
        (old.op == "var" or (name.op == "at" and head(name) is old))
        and not new.loose
        and places_of(old) == places_of(new)
        and sort_fits(name, value)
    )
