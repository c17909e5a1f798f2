"""The symbols of the language, apart from the quantities. Trusted.

An entry gives a symbol's types, its domain, and what it abbreviates or how it is differentiated.
Parsers, printers, evaluators and the Coq export all read it. The rows of `proofs/*.table` give the
meaning of a symbol that abbreviates nothing.
"""

from collections.abc import Callable, Iterable
from functools import partial

from exact.terms.binders import applied, implies, lambda_of
from exact.terms.sorts import BINDABLE, COUNTABLE, NUMBERS, Arrow, Sort
from exact.terms.term import (
    ONE,
    RELATIONS,
    SIGNATURE,
    ZERO,
    Operand,
    Symbol,
    Term,
    abstraction,
    apply,
    both,
    either,
    rank,
)

Types = list[list[Sort]]


def chain(*links: Operand | str) -> list[Term]:
    """The relations of a chain such as `chain(0, "<", x, "<=", 1)`."""
    triples = zip(links[::2], links[1::2], links[2::2], strict=False)
    return [apply(op, left, right) for left, op, right in triples]  # type: ignore[arg-type]


def whole(*numbers: Term) -> list[Term]:
    """That each is a whole number, unless its sort says so."""
    return [apply("=", apply("floor", x), x) for x in numbers if x.sort != "int"]


# Arithmetic


def _numeric(arity: int, result: Sort = "real") -> Types:
    takes: list[Sort] = ["real"] * arity
    return [[*takes, result]]


def _keeping_integers(arity: int) -> Types:
    integers: list[Sort] = ["int"] * (arity + 1)
    return [integers, *_numeric(arity)]


def _positive(x: Term) -> list[Term]:
    return chain(x, ">", 0)


def _power_domain(x: Term, y: Term) -> list[Term]:
    if y.sort != "int":
        return [apply(">=", x, 0), either(apply(">", x, 0), apply(">", y, 0))]
    if y.op == "num" and y.value >= 0:
        return []
    return [either(apply("!=", x, 0), apply(">=", y, 0))]


def _counting_domain(n: Term, *others: Term) -> list[Term]:
    return [*whole(n, *others), apply(">=", n, 0)]


def _product_slope(node: Term, dx: Term, dy: Term) -> Term:
    x, y = node.args
    return dx * y if dy is ZERO else x * dy if dx is ZERO else dx * y + x * dy


def _power_slope(node: Term, dx: Term, dy: Term) -> Term | None:
    x, y = node.args
    literal = y.op == "num" and y.sort == "int" and y.value >= 1
    return y * x ** (y.value - 1) * dx if literal else None


SIGNATURE |= {
    "pi": Symbol(_numeric(0), latex=r"\pi", coq="PI"),
    "+": Symbol(_keeping_integers(2), slope=lambda node, dx, dy: dx + dy, sympy="Add"),
    "-": Symbol(_keeping_integers(2), slope=lambda node, dx, dy: dx - dy),
    "neg": Symbol(_keeping_integers(1), slope=lambda node, dx: -dx),
    "*": Symbol(_keeping_integers(2), slope=_product_slope, sympy="Mul"),
    "/": Symbol(
        _numeric(2),
        lambda x, y: chain(y, "!=", 0),
        slope=lambda node, dx, dy: (dx - node * dy) / node.args[1],
    ),
    # `apply` lets a power of integers be an integer only if its exponent is a literal.
    "^": Symbol(_keeping_integers(2), _power_domain, slope=_power_slope, coq="power", sympy="Pow"),
    **{op: Symbol(_numeric(2, "statement")) for op in RELATIONS},
}

FUNCTIONS = {
    "sqrt": Symbol(
        _numeric(1),
        lambda x: chain(x, ">=", 0),
        slope=lambda node, dx: dx / (2 * node),
        smooth=_positive,
        latex=r"\sqrt{{{}}}",
    ),
    "log": Symbol(
        _numeric(1), _positive, slope=lambda node, dx: dx / node.args[0], coq="ln", sympy="log"
    ),
    "log2": Symbol(_numeric(1), _positive),
    "exp": Symbol(_numeric(1), slope=lambda node, dx: node * dx, sympy="exp"),
    "abs": Symbol(_keeping_integers(1), latex=r"\left|{}\right|", coq="Rabs", sympy="Abs"),
    "ceil": Symbol(_numeric(1, "int"), latex=r"\left\lceil {}\right\rceil", sympy="ceiling"),
    "floor": Symbol(_numeric(1, "int"), latex=r"\left\lfloor {}\right\rfloor", sympy="floor"),
    "min": Symbol(_keeping_integers(2), coq="Rmin", sympy="Min"),
    "max": Symbol(_keeping_integers(2), coq="Rmax", sympy="Max"),
    "factorial": Symbol(_numeric(1, "int"), _counting_domain, sympy="factorial"),
    "choose": Symbol(
        _numeric(2, "int"), _counting_domain, latex=r"\binom{{{}}}{{{}}}", sympy="binomial"
    ),
}
"""The symbols of numbers that are written as calls and are not quantities."""

SIGNATURE |= FUNCTIONS


# Logic, sums and infima


def _over(sorts: Iterable[Sort], *results: Sort) -> Types:
    """Binders of each sort, whose lambdas give all but the last of `results`."""
    return [[*(Arrow(sort, body) for body in results[:-1]), results[-1]] for sort in sorts]


def _needs(op: str) -> Callable[..., list[Term]]:
    return lambda *args: [apply(op, *args)]


def finite(guard: Term, *_: Term) -> list[Term]:
    """That finitely many values meet a guard, which is that a sum of ones over them converges."""
    return [apply("summable", guard, abstraction(guard.value, ONE))]


def _attained(guard: Term, f: Term) -> list[Term]:
    def is_least(k: Term) -> Term:
        return both(applied(guard, k), apply("=", applied(f, k), apply("inf", guard, f)))

    return [apply("has_inf", guard, f), _exists(guard.value, is_least)]


def _exists(sort: Sort, body: Callable[[Term], Term]) -> Term:
    return apply("exists", lambda_of(sort, body))


def _forall(sort: Sort, body: Callable[[Term], Term]) -> Term:
    return apply("forall", lambda_of(sort, body))


_RANGING: tuple[Sort, ...] = (*COUNTABLE, "real")

SIGNATURE |= {
    "not": Symbol([["statement", "statement"]]),
    "indicator": Symbol([["statement", "int"]], latex=r"\mathbf{{1}}\left\{{{}\right\}}"),
    "forall": Symbol(_over(BINDABLE, "statement", "statement")),
    "exists": Symbol(_over(_RANGING, "statement", "statement")),
    "rank": Symbol([["index", "int"]]),
    "same": Symbol(
        [["index", "index", "statement"]], definition=lambda j, k: apply("=", rank(j), rank(k))
    ),
    "summable": Symbol(_over(COUNTABLE, "statement", "real", "statement"), guarded=True),
    "sum": Symbol(_over(COUNTABLE, "statement", "real", "real"), _needs("summable"), guarded=True),
    "prod": Symbol(_over(COUNTABLE, "statement", "real", "real"), finite, guarded=True),
    "count": Symbol(_over(COUNTABLE, "statement", "int"), finite),
    "has_inf": Symbol(_over(_RANGING, "statement", "real", "statement"), guarded=True),
    "inf": Symbol(_over(_RANGING, "statement", "real", "real"), _needs("has_inf"), guarded=True),
    "minimum": Symbol(
        _over(_RANGING, "statement", "real", "real"),
        _attained,
        definition=partial(apply, "inf"),
        guarded=True,
    ),
}


# Rates


def _eventually(holds: Term) -> Term:
    def from_on(start: Term) -> Term:
        return _forall(holds.value, lambda n: implies(apply(">=", n, start), applied(holds, n)))

    return _exists(holds.value, from_on)


def _near_zero(holds: Term) -> Term:
    def below(end: Term) -> Term:
        return _forall(
            "real", lambda x: implies(both(*chain(0, "<", x, "<", end)), applied(holds, x))
        )

    return _exists("real", lambda end: both(*_positive(end), below(end)))


def _rates(big: str, little: str, limit: str, *sorts: Sort) -> dict[str, Symbol]:
    """`f = O(g)` and `f = o(g)` at the points that the quantifier `limit` speaks of."""

    def within(f: Term, g: Term, c: Term) -> Term:
        def at(x: Term) -> Term:
            return apply("<=", apply("abs", applied(f, x)), c * apply("abs", applied(g, x)))

        return apply(limit, lambda_of(f.value, at))

    def some_multiple(f: Term, g: Term) -> Term:
        return _exists("real", partial(within, f, g))

    def every_multiple(f: Term, g: Term) -> Term:
        return _forall("real", lambda c: implies(apply(">", c, 0), within(f, g, c)))

    types = _over(sorts, "real", "real", "statement")
    return {
        big: Symbol(types, definition=some_multiple, quantifier=limit),
        little: Symbol(types, definition=every_multiple, quantifier=limit),
    }


SIGNATURE |= {
    "eventually": Symbol(_over(NUMBERS, "statement", "statement"), definition=_eventually),
    "near_zero": Symbol(_over(["real"], "statement", "statement"), definition=_near_zero),
    **_rates("big_o", "little_o", "eventually", *NUMBERS),
    **_rates("big_o_at_zero", "little_o_at_zero", "near_zero", "real"),
}

RATES = {
    "big_o": ("O", "infinity"),
    "little_o": ("o", "infinity"),
    "big_o_at_zero": ("O", "0"),
    "little_o_at_zero": ("o", "0"),
}
"""The letter and the limit with which each rate is written."""


# Probability

_EVENT, _RANDOM = Arrow("outcome", "statement"), Arrow("outcome", "real")


def _pointwise(combine: Callable[..., Term], *random: Term) -> Term:
    return lambda_of("outcome", lambda outcome: combine(*(applied(x, outcome) for x in random)))


def _variance(x: Term) -> Term:
    return apply("E", _pointwise(lambda value: (value - apply("E", x)) ** 2, x))


def _square_integrable(x: Term) -> list[Term]:
    return [apply("integrable", _pointwise(lambda value: value**2, x)), apply("integrable", x)]


def _on(x: Term, event: Term) -> Term:
    """The random number that is `x` on the event and 0 off it."""
    return _pointwise(lambda value, holds: value * apply("indicator", holds), x, event)


SIGNATURE |= {
    "P": Symbol([[_EVENT, "real"]]),
    "measurable": Symbol([[x, "statement"] for x in (_EVENT, _RANDOM, Arrow("outcome", "index"))]),
    "sample": Symbol([[_RANDOM, "int", "real", "real", "real", "statement"]]),
    "integrable": Symbol([[_RANDOM, "statement"]]),
    "E": Symbol([[_RANDOM, "real"]], _needs("integrable")),
    "Var": Symbol([[_RANDOM, "real"]], _square_integrable, _variance),
    "P_given": Symbol(
        [[_EVENT, _EVENT, "real"]],
        lambda event, given: _positive(apply("P", given)),
        lambda event, given: apply("P", _pointwise(both, event, given)) / apply("P", given),
    ),
    "E_given": Symbol(
        [[_RANDOM, _EVENT, "real"]],
        lambda x, given: [*_positive(apply("P", given)), apply("integrable", _on(x, given))],
        lambda x, given: apply("E", _on(x, given)) / apply("P", given),
    ),
    "independent": Symbol(_over(COUNTABLE, "statement", _RANDOM, "statement"), guarded=True),
    "independent_pair": Symbol([[_RANDOM, _RANDOM, "statement"]]),
}

BINDERS = frozenset(
    name
    for name, symbol in SIGNATURE.items()
    if (takes := symbol.types[0][:-1]) and all(isinstance(sort, Arrow) for sort in takes)
) | {"fun"}
"""A lambda, and each symbol whose arguments are all lambdas."""
