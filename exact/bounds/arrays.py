"""A quantity over arrays: a quick pass, a careful pass on what is left, then the scalar path.

The scalar path has the last word. It computes whatever the passes do not vouch for, and it is the
one that refuses an element outside the domain.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exact.base.containers import aligned
from exact.base.errors import ExactError, InputError
from exact.base.float_mode import require_default_mode
from exact.bounds.scalar import ScalarQuantity
from exact.numbers.arrays.doubles import Floats
from exact.numbers.arrays.operands import InputArray, is_array, located, read_column, read_number
from exact.numbers.arrays.passes import Extent, Passes
from exact.numbers.arrays.tape import Unsuitable
from exact.numbers.jumps import may_be_on_jump
from exact.numbers.reading import read, spacing, to_fmpq
from exact.numbers.rounding import Mode, check_mode
from exact.numbers.value import Value
from exact.terms.term import Term, apply, number, substitute, unknowns, variable

FEW = 12
"""Up to this many elements, the scalar path is quicker than setting a pass in motion."""


def evaluate(quantity: ScalarQuantity, args: tuple[Any, ...], given: Mapping[str, Any]) -> Floats:
    """Each element of the broadcast inputs, correctly rounded.

    >>> from exact import sample_size
    >>> sample_size.float64(t=["0.05", 0.1], alpha=[[0.05], [0.01]])
    array([[ 738.,  185.],
           [1060.,  265.]])
    """
    named = dict(given)
    mode: Mode = "nearest" if "round" in quantity.parameters else named.pop("round", "nearest")
    check_mode(mode)
    named = quantity.bind(args, named)
    quantity.plan(tuple(named))  # refuses names that are unknown or missing
    require_default_mode()
    # Infinities and NaN mark the undecided elements, so they are no cause for a warning.
    with np.errstate(all="ignore"):
        scalars, columns, shape = _read(named)
        out = _evaluate(quantity, scalars, columns, shape, mode)
        if quantity.steps:
            _refuse_floats_on_jumps(quantity, scalars, columns, shape)
    return out.reshape(shape)


def _evaluate(
    quantity: ScalarQuantity,
    scalars: Mapping[str, Any],
    columns: Mapping[str, InputArray],
    shape: tuple[int, ...],
    mode: Mode,
) -> Floats:
    out = np.empty(math.prod(shape))
    known: dict[tuple[Any, ...], float] = {}
    names, fixed = (*scalars, *columns), tuple(scalars.values())
    listed = any(column.listed for column in columns.values())
    for places in _undecided(quantity, scalars, columns, mode, out):
        entries = [column.entries[places].tolist() for column in columns.values()]
        results: list[float] = []
        for row in zip(*entries, strict=True) if columns else [()]:
            if row not in known:
                numbers = map(InputArray.number, columns.values(), row) if listed else row
                try:
                    value = quantity.at(names, (*fixed, *numbers))
                    known[row] = float(value) if mode == "nearest" else value.float64(mode)
                except ExactError as error:
                    raise located(error, places[len(results)], shape) from None
            results.append(known[row])
        out[places] = results
    return out


def _refuse_floats_on_jumps(
    quantity: ScalarQuantity,
    scalars: Mapping[str, Any],
    columns: Mapping[str, InputArray],
    shape: tuple[int, ...],
) -> None:
    """Call the quantity on each element that may lie just past a jump, so that it may refuse."""
    samples = {name: [x] for name, x in scalars.items()}
    samples |= {name: [*(x.listed or x.entries[:1])] for name, x in columns.items()}
    suspects = np.zeros(math.prod(shape), bool)
    for direction, step in quantity.steps:
        given = (x for p in unknowns(step.definition.body) for x in samples.get(p.value, ()))
        if floats := [x for x in given if isinstance(x, float | np.floating | Value)]:
            # Rounded this way, an argument on the jump is whole, and one just past it is not.
            x = _evaluate(step, scalars, columns, shape, direction)
            past = x > np.rint(x) if direction == "up" else x < np.rint(x)
            widest = max(spacing(y if isinstance(y, Value) else read(y, "")) for y in floats)
            suspects |= past & may_be_on_jump(x, widest)
    seen = set()
    for place in np.flatnonzero(suspects):
        if (row := tuple(column.entries[place] for column in columns.values())) not in seen:
            seen.add(row)
            numbers = map(InputArray.number, columns.values(), row)
            try:
                quantity(**scalars, **dict(zip(columns, numbers, strict=True)))
            except ExactError as error:
                raise located(error, int(place), shape) from None


def _read(
    named: Mapping[str, Any],
) -> tuple[dict[str, Any], dict[str, InputArray], tuple[int, ...]]:
    """The inputs that are one number, the others laid out flat, and the shape of the result."""
    arrays, _ = aligned({name: x for name, x in named.items() if is_array(x)})
    columns = {name: read_column(x, name) for name, x in arrays.items()}
    scalars = {name: x for name, x in named.items() if name not in columns}
    for name, x in scalars.items():
        read_number(x, name)
    shapes = {column.entries.shape for column in columns.values()}
    try:
        shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        found = ", ".join(f"{name} {column.entries.shape}" for name, column in columns.items())
        raise InputError(f"needed shapes that broadcast together, got {found}") from None
    for name in [name for name, column in columns.items() if column.entries.size == 1]:
        column = columns.pop(name)
        scalars[name] = column.number(column.entries.flat[0])
    return scalars, {name: column.flat(shape) for name, column in columns.items()}, shape


def _undecided(
    quantity: ScalarQuantity,
    scalars: Mapping[str, Any],
    columns: Mapping[str, InputArray],
    mode: Mode,
    out: Floats,
) -> Iterator[NDArray[np.intp]]:
    """Fill in what the passes vouch for, and yield the other places in order."""
    passes = None
    if len(out) > FEW:
        # If a constant is at fault, the scalar path will say how.
        with suppress(ExactError, Unsuitable):
            fixed = tuple((name, _term(x, name)) for name, x in scalars.items())
            extents = tuple((name, column.extent()) for name, column in columns.items())
            passes = _compile(quantity, fixed, extents, mode)
    if passes is None or any(column.listed for column in columns.values()):
        left = np.arange(len(out))
    else:
        left = passes.quick([column.entries for column in columns.values()], out)
    block = passes.block if passes else 4_096
    for start in range(0, len(left), block):
        places = left[start : start + block]
        if passes and len(places) > 4 * FEW:
            out[places] = results = passes.careful([c.balls(places) for c in columns.values()])
            places = places[np.isnan(results)]
        yield places


def _term(given: Any, name: str) -> Term:
    exact = read_number(given, name)
    return exact if isinstance(exact, Term) else number(to_fmpq(exact))


@lru_cache(maxsize=128)
def _compile(
    quantity: ScalarQuantity,
    scalars: tuple[tuple[str, Term], ...],
    columns: tuple[tuple[str, Extent], ...],
    mode: Mode,
) -> Passes:
    """The passes for these scalars, and for columns of these extents."""
    definition, parameters = quantity.definition, quantity.parameters
    inputs = {parameters[name]: variable(name, "int" if x.whole else "real") for name, x in columns}
    point = {**definition.defaults, **{parameters[name]: x for name, x in scalars}, **inputs}
    checks, values = quantity.checks(point)
    rules = [
        apply("=", apply("floor", x), x) for p, x in point.items() if p.sort == "int" != x.sort
    ]
    rules += [substitute(rule, values) for _, rule in checks]
    body = substitute(definition.body, point)
    return Passes(body, rules, {inputs[parameters[name]]: x for name, x in columns}, mode)
