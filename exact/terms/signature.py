"""The symbols of the language, apart from the quantities. Trusted.

An entry gives a symbol's types, its domain, and what it abbreviates or how it is differentiated.
Parsers, printers, evaluators and the Coq export all read it. The rows of `proofs/*.table` give the
meaning of a symbol that abbreviates nothing.
"""

from collections.abc import Callable, Iterable

from exact.terms.sorts import COUNTABLE, Arrow, Sort
from exact.terms.term import (
    RELATIONS,
    SIGNATURE,
    ZERO,
    Operand,
    Symbol,
    Term,
    apply,
    either,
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
}
"""The symbols of numbers that are written as calls and are not quantities."""

SIGNATURE |= FUNCTIONS


# Logic, sums and infima


def _over(sorts: Iterable[Sort], *results: Sort) -> Types:
    """Binders of each sort, whose lambdas give all but the last of `results`."""
    return [[*(Arrow(sort, body) for body in results[:-1]), results[-1]] for sort in sorts]


def _needs(op: str) -> Callable[..., list[Term]]:
    return lambda *args: [apply(op, *args)]


SIGNATURE |= {
    "not": Symbol([["statement", "statement"]]),
    "forall": Symbol(_over((*COUNTABLE, "outcome"), "statement", "statement")),
    "exists": Symbol(_over(COUNTABLE, "statement", "statement")),
    "rank": Symbol([["index", "int"]]),
    "summable": Symbol(_over(COUNTABLE, "statement", "real", "statement"), guarded=True),
    "sum": Symbol(_over(COUNTABLE, "statement", "real", "real"), _needs("summable"), guarded=True),
    "has_inf": Symbol(_over(COUNTABLE, "statement", "real", "statement"), guarded=True),
    "inf": Symbol(_over(COUNTABLE, "statement", "real", "real"), _needs("has_inf"), guarded=True),
}


# Probability

_EVENT, _RANDOM = Arrow("outcome", "statement"), Arrow("outcome", "real")

SIGNATURE |= {
    "P": Symbol([[_EVENT, "real"]]),
    "measurable": Symbol([[x, "statement"] for x in (_EVENT, _RANDOM, Arrow("outcome", "index"))]),
    "sample": Symbol([[_RANDOM, "int", "real", "real", "real", "statement"]]),
}

BINDERS = frozenset(
    name
    for name, symbol in SIGNATURE.items()
    if (takes := symbol.types[0][:-1]) and all(isinstance(sort, Arrow) for sort in takes)
) | {"fun"}
"""A lambda, and each symbol whose arguments are all lambdas."""
