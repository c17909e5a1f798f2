"""Guesses a term or a factor that the code has and the formula lacks.

Going down from the whole formula, each operation is undone to get the value that a subterm must
have had in each wrong output. Its ratio to the true value, or their difference, is fitted to a
constant times powers of the parameters and logarithms. A guess counts only once it is verified.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.text import brief
from exact.oracle.cases.findings import Finding
from exact.oracle.cases.noise import Noisy
from exact.oracle.cases.quantity_subject import QuantitySubject
from exact.oracle.cases.variants import Variant
from exact.terms.term import ONE, Term, log, number, rebuild, sqrt, subterms, unknowns

_CASES, _PLACES = 200, 200
_DIGITS = 1e-6
"""The relative precision that is asked of a fit. A smaller difference is not used."""

# For each argument of an operation: its value, from the result and the other argument.
_UNDO: dict[str, Sequence[Callable[[Any, Any], Any]]] = {
    "+": (np.subtract, np.subtract),
    "-": (np.add, lambda result, x: x - result),
    "*": (np.divide, np.divide),
    "/": (np.multiply, lambda result, x: x / result),
    "^": (lambda result, y: result ** (1 / y), lambda result, x: np.log(result) / np.log(x)),
    "neg": (lambda result, _: -result,),
    "sqrt": (lambda result, _: result**2,),
    "log": (lambda result, _: np.exp(result),),
    "log2": (lambda result, _: np.exp2(result),),
    "exp": (lambda result, _: np.log(result),),
    # Where the output is wrong, it is mostly the faulty argument that was taken.
    "min": (lambda result, y: np.where(result < y, result, np.nan),) * 2,
    "max": (lambda result, y: np.where(result > y, result, np.nan),) * 2,
}

_Values = dict[Term, Any]
_Place = tuple[Term, Any, Callable[[Term], Term]]
"""A subterm, the values that it must have had, and the formula with another in its place."""


def extras(subject: QuantitySubject, wrong: Sequence[Finding]) -> list[Variant]:
    """The guesses, those with the fewest parameters first, and a factor before a term."""
    noisy, term = Noisy(subject.term), subject.term
    rows = [(noisy.values(subject.known(f.inputs)), f.got) for f in wrong[:_CASES]]
    defined = [(row, got) for row, got in rows if row]
    values = {node: np.array([row[node] for row, _ in defined]) for node in subterms(term)}
    outputs = np.array([got for _, got in defined], float)
    found = []
    with np.errstate(all="ignore"):
        bases = _bases([subject.parameters[name] for name in subject.varied], values)
        for node, needed, put in islice(_places(term, outputs, values), _PLACES):
            true, place = values[node], "the result" if node is term else brief(node)
            needed = np.where(abs(needed - true) > _DIGITS * abs(true), needed, np.nan)
            for atoms in bases:
                if extra := _monomial(needed / true, atoms):
                    text = f"an extra factor: {place} is multiplied by {brief(extra)}"
                    found.append((extra, Variant("extra-factor", text, {term: put(node * extra)})))
                if extra := _monomial(needed - true, atoms):
                    text = f"an extra term: {brief(extra)} is added to {place}"
                    found.append((extra, Variant("extra-term", text, {term: put(node + extra)})))
    found.sort(
        key=lambda pair: (len(unknowns(pair[0])), pair[1].fault == "extra-term", pair[0].size)
    )
    return [variant for _, variant in found]


def _places(term: Term, outputs: Any, values: _Values) -> Iterator[_Place]:
    """The outer ones first."""
    waiting: list[_Place] = [(term, outputs, lambda whole: whole)]
    for node, needed, put in waiting:
        yield node, needed, put
        for at, undo in enumerate(_UNDO.get(node.op, ())):

            def put_inside(new: Term, node: Term = node, at: int = at, put: Any = put) -> Any:
                return put(rebuild(node, [*node.args[:at], new, *node.args[at + 1 :]]))

            waiting.append((node.args[at], undo(needed, values[node.args[at - 1]]), put_inside))


def _bases(parameters: Sequence[Term], values: _Values) -> list[_Values]:
    """What a factor may be made of: the parameters alone, and then with more besides."""
    plain = {x: values[x] for x in parameters if len({*values.get(x, ())}) > 1}
    more = {node: xs for node, xs in values.items() if node.op == "log" and len({*xs}) > 8}
    for x, xs in plain.items():
        if len({*xs}) > 8:
            more |= {1 - x: 1 - xs} if xs.max() <= 1 else {x - 1: xs - 1, log(x): np.log(xs)}
            more[x + 1] = xs + 1
    return [plain, plain | more]


def _monomial(wanted: Any, atoms: _Values) -> Term | None:
    """A constant times whole or half powers of the atoms that has these values, if there is one."""
    logs = np.log(abs(np.array([wanted, np.full(len(wanted), np.e), *atoms.values()]))).T
    usable = np.isfinite(logs).all(axis=1)
    if usable.sum() < 2 * logs.shape[1] + 4:
        return None
    powers = np.round(2 * np.linalg.lstsq(logs[usable, 1:], logs[usable, 0])[0][1:]) / 2
    product = np.prod([xs**power for xs, power in zip(atoms.values(), powers, strict=True)], axis=0)
    constants = (wanted / product)[usable]
    constant = float(np.median(constants))
    if not (0 < abs(constant) < np.inf and np.mean(abs(constants / constant - 1) < _DIGITS) > 0.8):
        return None
    above, below = _constant(abs(constant))
    for atom, power in zip(atoms, powers, strict=True):
        size = abs(Fraction(power))
        factor = {0: ONE, 0.5: sqrt(atom), 1: atom}.get(float(size)) or atom ** _number(size)
        (above if power > 0 else below).append(factor)
    quotient = _product(above) if _product(below) is ONE else _product(above) / _product(below)
    return -quotient if constant < 0 else quotient


def _constant(x: float) -> tuple[list[Term], list[Term]]:
    """The factors above and below the line: a small fraction, the root of one, or ten digits."""
    for power, root in ((1, lambda term: term), (2, sqrt)):
        simple = Fraction(min(x, 1e9) ** power).limit_denominator(1000)
        if abs(simple - min(x, 1e10) ** power) <= 1e-9 * simple < 1e-4:
            top, bottom = (ONE if y == 1 else root(number(y)) for y in simple.as_integer_ratio())
            return [top], [bottom]
    return [_number(Fraction(f"{x:.10g}"))], []


def _number(x: Fraction) -> Term:
    return number(fmpq(*x.as_integer_ratio()))


def _product(factors: Sequence[Term]) -> Term:
    return reduce(Term.__mul__, [factor for factor in factors if factor is not ONE] or [ONE])
