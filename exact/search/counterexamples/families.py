"""Formulas for the families that have infinitely many members, such as `w[j] = 2^-j`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import cycle, product

from exact.kernel.models import guard_at
from exact.kernel.quantifiers import combined, is_closed
from exact.kernel.witness import Point
from exact.search.counterexamples.connected import parts, without_neutral
from exact.search.floats import evaluate
from exact.terms.binders import OUTCOME, applied, args_at, function, guarded_at, range_of, replaced
from exact.terms.domain import unfold
from exact.terms.signature import BINDERS, RATES
from exact.terms.sorts import NUMBERS, Sort
from exact.terms.sorts import parts as sorts_of
from exact.terms.term import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    apply,
    both,
    ceil,
    exp,
    fold,
    number,
    rebuild,
    sqrt,
    substitute,
    subterms,
    variable,
)

_Template = Callable[[Term, Term, Term], Term]
"""A formula in a place and two unknown coefficients."""

_TWO = number(2)
_SEQUENCES: list[_Template] = [
    lambda j, a, b: a,
    lambda j, a, b: _TWO**-j,
    lambda j, a, b: j,
    lambda j, a, b: a * _TWO**-j,
    lambda j, a, b: a * j + b,
    lambda j, a, b: a / j**2,
    lambda j, a, b: a / j + b,
    lambda j, a, b: a * _TWO**j,
    lambda j, a, b: a / sqrt(j),
]
_FUNCTIONS: list[_Template] = [
    lambda x, a, b: a,
    lambda x, a, b: a * x + b,
    lambda x, a, b: apply("abs", x),
    lambda x, a, b: a * x**2 + b,
    lambda x, a, b: apply("min", apply("max", x, 0), 1),
    lambda x, a, b: a * sqrt(apply("abs", x)),
    lambda x, a, b: a * apply("abs", x - b),
    lambda x, a, b: apply("indicator", apply(">=", x, a)),
    lambda x, a, b: 1 / (1 + exp(-x)),
]
_FOR_WEIGHTS = (1, 2, 3, 0, 4)
"""The order of `_SEQUENCES` for a family that is added up."""


def places(family: Term) -> list[Sort]:
    return sorts_of(family.sort)[:-1]


def definitions(assumptions: Sequence[Term]) -> dict[Term, Term]:
    """The formulas that assumptions give: `w[j] = ...`, or its expectation for a sample mean."""
    found: dict[Term, Term] = {}
    for assumption in assumptions:
        for member, value, names in _equations(unfold(assumption), []):
            own = [*names, OUTCOME] if member.args[-1] is OUTCOME else names
            used = {t.function for t in subterms(value)}
            # A formula may use the earlier ones, so that none rests on itself.
            is_new = member.function not in (*used, *found) and not any(
                t.function is member.function for t in subterms(*found.values())
            )
            if is_new and sorted(member.args, key=str) == sorted(own, key=str):
                value = ceil(value) if (member.sort, value.sort) == ("int", "real") else value
                found[member.function] = function(member.args, value)
    return found


def _equations(statement: Term, names: list[Term]) -> Iterator[tuple[Term, Term, list[Term]]]:
    for part in parts("and", statement):
        if part.op == "forall" and part.value != "outcome":
            name = variable(f"#place {len(names)}", part.value)
            yield from _equations(guarded_at(part, name)[1], [*names, name])
        elif part.op == "sample" and (mean := applied(part.args[0], OUTCOME)).op == "at":
            yield mean, part.args[-1], names
        elif part.op == "=":
            yield from ((x, y, names) for x, y in (part.args, part.args[::-1]) if x.op == "at")


def endless(statements: Sequence[Term], defined: Mapping[Term, Term], most: int) -> list[Term]:
    """The families that are taken at real places, or at more than `most` whole ones."""
    found = [family for x in statements for family in _endless(unfold(x), most)]
    for family in found:
        if family in defined:
            used = (t for t in subterms(defined[family]) if t.op == "at")
            found += (t.function for t in used if len(t.args) == len(_without_outcome(family)))
    return [*dict.fromkeys(found)]


def _without_outcome(family: Term) -> list[Sort]:
    return [sort for sort in places(family) if sort != "outcome"]


@lru_cache(maxsize=2**10)
def _endless(term: Term, most: int) -> list[Term]:
    found = []
    for node in subterms(term, whole=BINDERS):
        if node.op == "at" and "real" in places(node.function):
            found.append(node.function)
        elif node.op in BINDERS and node.op != "measurable":
            name = variable(f"#bound {node.scopes}", node.value)
            bodies = args_at(node, name)
            found += (family for body in bodies for family in _endless(body, most))
            if node.value in NUMBERS and not _is_short(guard_at(node, name), name, most):
                members = (t for t in subterms(*bodies, whole=["measurable"]) if t.op == "at")
                found += (t.function for t in members if name in subterms(*t.args))
    return found


def _is_short(guard: Term, name: Term, most: int) -> bool:
    low, high = range_of(guard, name)
    if low is None or high is None or name.sort == "real":
        return False
    return bool((evaluate(high - low, {}) if is_closed(high - low) else 0) < most)


def guesses(
    families: Sequence[Term],
    assumptions: Sequence[Term],
    attempt: int,
    unknown: Callable[[str, Sort], Term],
) -> dict[Term, Term]:
    """A formula for each family, in coefficients that `unknown` makes. Each attempt gives others.

    The first attempts vary only the families that an assumption adds up, such as weights.
    """
    series = (t for t in subterms(*assumptions) if t.op in ("sum", "summable"))
    summed = {t.function for t in subterms(*series)}.intersection(families)
    turns, formulas = _turns(min(len(families), 3))[attempt % len(_SEQUENCES) ** len(families)], {}
    for family, turn in zip(families, cycle(turns), strict=False):
        *sorts, sort = sorts_of(family.sort)
        names = [variable(f"#place {i}", x) for i, x in enumerate(sorts)]
        templates = _FUNCTIONS if "real" in sorts else _SEQUENCES
        if summed and attempt < len(_FOR_WEIGHTS):
            turn = _FOR_WEIGHTS[attempt] if family in summed else 0
        body = unknown(f"a of {family.value}", sort)
        if sort in NUMBERS:
            numbers = [name for name in names if name.sort in NUMBERS]
            place = combined("-" if "real" in sorts else "+", numbers)
            body = templates[turn](place, body, unknown(f"b of {family.value}", sort))
            body = ceil(body) if (sort, body.sort) == ("int", "real") else body
        formulas[family] = function(names, body)
    return formulas


def like_bounds(
    families: Sequence[Term], assumptions: Sequence[Term], unknown: Callable[[str, Sort], Term]
) -> dict[Term, Term]:
    """For each family that an assumption compares with a formula, a multiple of that formula."""
    found: dict[Term, Term] = {}
    for member, side, names in (x for given in assumptions for x in _comparisons(given, [])):
        member = member.args[0] if member.op == "abs" else member
        inside = [*subterms(side)]
        is_formula = any(t in names for t in inside) and all(t.op != "at" for t in inside)
        if is_formula and member.function in families and {*member.args} == {*names}:
            value = unknown(f"a of {member.value}", "real") * unfold(side)
            value = ceil(value) if member.sort == "int" else value
            found.setdefault(member.function, function(member.args, value))
    return found


def _comparisons(statement: Term, names: list[Term]) -> Iterator[tuple[Term, Term, list[Term]]]:
    """The two sides of each inequality and rate, in both orders, with the names bound there."""
    for part in parts("and", statement):
        if part.op == "forall" and part.value != "outcome":
            name = variable(f"#place {len(names)}", part.value)
            yield from _comparisons(guarded_at(part, name)[1], [*names, name])
        elif part.op in RATES:
            name = variable(f"#place {len(names)}", part.value)
            yield from _comparisons(apply("<=", *args_at(part, name)), [*names, name])
        elif part.op in INEQUALITIES:
            yield from ((x, y, names) for x, y in (part.args, part.args[::-1]))


@cache
def _turns(families: int) -> list[tuple[int, ...]]:
    """Every way to give so many families a template each, those with early templates first."""
    ways = product(range(len(_SEQUENCES)), repeat=families)
    return sorted(ways, key=lambda way: (max(way, default=0), len(set(way)), way))


def closed(formulas: Mapping[Term, Term], point: Point, values: Point) -> dict[Term, Term]:
    """The formulas with the values of their coefficients, and of other families, written in."""
    numbers = {name: x for name, x in {**values, **point}.items() if name.op == "var"}

    def written(formula: Term) -> Term:
        others = {t.function for t in subterms(formula) if t.op == "at"}
        inner = {x: written(formulas[x]) if x in formulas else _table(x, point) for x in others}
        formula = substitute(replaced(formula, inner), numbers)
        idle = (t for t in subterms(formula) if t.op == "var" and t.sort in NUMBERS)
        return fold(substitute(formula, dict.fromkeys(idle, ONE)), _tidied)

    return {family: written(formula) for family, formula in formulas.items()}


def _tidied(node: Term, args: list[Term]) -> Term:
    return without_neutral(node, args) or rebuild(node, args)


def _table(family: Term, point: Point) -> Term:
    """A formula that agrees with the members that a point lists."""
    names = [variable(f"#place {i}", sort) for i, sort in enumerate(places(family))]
    listed = {key: value for key, value in point.items() if key.function is family}
    if len(set(listed.values())) < 2:
        return function(names, next(iter(listed.values()), ZERO))
    terms = []
    for key, value in listed.items():
        pairs = (pair for pair in zip(names, key.args, strict=True) if pair[0].sort != "outcome")
        same = (unfold(apply("same" if x.sort == "index" else "=", x, y)) for x, y in pairs)
        terms.append(apply("indicator", both(*same)) * value)
    return function(names, combined("+", terms))
