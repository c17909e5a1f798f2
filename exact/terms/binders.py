"""Binding a variable, and giving a bound variable a value. Trusted."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from exact.base.errors import InputError
from exact.terms.sorts import Arrow, Sort, arrow, fits, parts
from exact.terms.term import (
    TRUE,
    Term,
    abstraction,
    application,
    binder,
    both,
    bound,
    either,
    fold,
    negation,
    rebuild,
    subterms,
    variable,
)

OUTCOME = variable("#outcome", "outcome")
"""The outcome that a random quantity is taken at, until `P` or a quantifier binds it."""


def _mapped(term: Term, change: Callable[[Term, int], Term | None]) -> Term:
    """Rebuild `term`. Given a subterm and the lambdas around it, `change` may give its image."""
    done: dict[tuple[Term, int], Term] = {}
    stack = [(term, 0, False)]
    while stack:
        node, depth, ready = stack.pop()
        inner = depth + (node.op == "fun")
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
    """`term` under `shift` more lambdas, with `value` for the variable of the innermost one."""

    def change(node: Term, depth: int) -> Term | None:
        if len(node.loose) <= depth:
            return node
        if node.op != "bound":
            return None
        if value and node.value == depth:
            return _moved(value, depth)
        return bound(node.value + shift, node.sort)

    return _mapped(term, change)


def _closed_over(name: Term, body: Term) -> Term:
    """`body` under one more lambda, whose variable takes the place of `name`."""

    def change(node: Term, depth: int) -> Term | None:
        return bound(depth, name.sort) if node is name else None

    return _mapped(_moved(body, 1) if body.loose else body, change)


def bind(op: str, name: Term, *bodies: Term) -> Term:
    """The binder `op` of the variable `name`."""
    if name.op != "var":
        raise InputError(f"{op} binds a variable")
    return binder(op, name.sort, *(_closed_over(name, body) for body in bodies))


def lambda_of(sort: Sort, body: Callable[[Term], Term]) -> Term:
    """The lambda that a Python function on terms describes."""
    name = variable(object(), sort)  # type: ignore[arg-type]  # no other variable is this one
    return abstraction(sort, _closed_over(name, body(name)))


def args_at(node: Term, value: Term) -> list[Term]:
    """The bodies of a binder or of a lambda, with `value` for its variable."""
    if not fits(value.sort, node.value):
        raise InputError(f"needed a term of type {node.value}, but {value} is of type {value.sort}")
    return [_moved(body, -1, value) for body in node.bodies]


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
    """What a declared name stands for: a lambda for each of its places, if it has any."""
    names = [variable(f"#{number}", place) for number, place in enumerate(places)]
    at = [*names, *[OUTCOME] * random]
    return function(names, applied(variable(name, arrow(*(x.sort for x in at), sort)), *at))


def places_of(fun: Term) -> list[Sort]:
    return parts(fun.sort)[:-1]


def applied(fun: Term, *values: Term) -> Term:
    """A lambda at some of its arguments, or a function variable at all of them."""
    if fun.op == "var" and values:
        return application(fun, *values)
    for value in values:
        if not isinstance(fun.sort, Arrow):
            raise InputError(f"{fun} is not a function")
        [fun] = args_at(fun, value)
    return fun


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """Give values to variables, function variables among them, all at once."""
    for old, new in values.items():
        if old.op != "var" or new.loose or not fits(new.sort, old.sort):
            raise InputError(f"{old} cannot stand for {new}")

    def replace(node: Term, args: list[Term]) -> Term:
        if node.function in values:
            return applied(values[node.function], *args)
        return values.get(node) or rebuild(node, args)

    return fold(term, replace)
