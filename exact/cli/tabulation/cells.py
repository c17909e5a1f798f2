"""The result for each row: from the array path where that settles it, else one at a time."""

import math
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from exact.base.errors import ExactError
from exact.base.text import brief
from exact.bounds.definition import Definition
from exact.bounds.quantity import Quantity
from exact.cli.tabulation.inputs import Axis
from exact.cli.tabulation.style import Style
from exact.numbers.value import as_value
from exact.terms.term import PI, apply, number, variable

_FLOAT_DIGITS = 14
"""Up to so many digits, nearly every float settles the rounding."""

_PAIR_DIGITS, _WORTH_A_PASS = 21, 2_000
"""Up to so many digits, a second pass settles it, which pays for so many rows."""

_ROUNDINGS = {"nearest": np.rint, "up": np.ceil, "down": np.floor}
_TENS = np.array([float(f"1e{power}") for power in range(-300, 301)])


def results(
    quantity: Quantity, whole: Sequence[Axis], block: Sequence[range], style: Style
) -> list[str]:
    """One for each combination of the rows that `block` gives each axis. The last moves fastest."""
    axes = [*map(Axis.part, whole, block)]
    shape = [axis.length for axis in axes]
    names = tuple(name for axis in axes for name in axis.inputs)
    quantity.plan(names)  # refuses names that are unknown or missing
    style.write(as_value(1))  # refuses too many digits
    grids = {
        name: _array(cells).reshape([-1 if other is axis else 1 for other in axes])
        for axis in axes
        for name, cells in axis.inputs.items()
    }
    texts = [""] * math.prod(shape)
    # The loop below meets the same fault, and names its row.
    with suppress(ExactError):
        texts = _from_floats(quantity, grids, style) or texts
    left = [row for row, text in enumerate(texts) if not text]
    columns = [np.broadcast_to(grid, shape).flat[left].tolist() for grid in grids.values()]
    for row, *inputs in zip(left, *columns, strict=True):
        try:
            texts[row] = style.write(quantity.at(names, inputs))
        except ExactError as error:
            culprits = (error.argument, *error.parameters)
            index = map(range.__getitem__, block, np.unravel_index(row, shape))
            if where := _place(whole, [*index], culprits):
                in_table = any(axis.table and error.argument in axis.inputs for axis in whole)
                raise type(error)(f"{where}: {error.reason if in_table else error}") from None
            raise
    return texts


def _array(cells: list[str]) -> Any:
    """Machine integers where possible, since the array path is quickest for them."""
    digits = "".join(cells)
    if digits.isascii() and digits.isdecimal() and max(map(len, cells)) < 19:
        return np.array([*map(int, cells)])
    return np.array(cells, object)


def _from_floats(quantity: Quantity, grids: dict[str, Any], style: Style) -> list[str] | None:
    """The text for each row, or "" where its float leaves that open."""
    digits = style.digits if style.places is None else abs(style.places)
    if "round" in quantity.parameters:
        return None
    if style.width == "64":
        floats = quantity.float64(**grids, round=style.mode).ravel().tolist()
        return [*map(float.hex if style.as_hex else repr, floats)]
    if style.width or (digits > _FLOAT_DIGITS and not _worth_a_pass(grids, digits)):
        return None
    nearest = quantity.float64(**grids)
    usable = (np.abs(nearest) > 1e-280) & (np.abs(nearest) < 1e280)
    nearest[~usable] = 1
    if style.places is None:
        # The exponent of the first digit is a guess, which the size of the result confirms.
        places = style.digits - np.ceil(np.log10(np.abs(nearest))).astype(int)
    else:
        places = np.full(nearest.shape, style.places)
    scaled = nearest * _TENS[places + 300]
    if digits > _FLOAT_DIGITS:
        origin = np.rint(scaled)
        ends = _distance(quantity, grids, origin, places)
    else:
        # The float, the power and both products are each within 2^-53, relatively.
        origin, ends = None, (scaled * (1 - 2.0**-50), scaled * (1 + 2.0**-50))
    # The value lies strictly between the ends, and rounding is monotone. If they round alike it is
    # no tie, so it does not matter whether the origin is even.
    units, other = map(_ROUNDINGS[style.mode], ends)
    usable &= units == other
    units = np.where(usable, units, 0).astype(int)
    if origin is not None:
        units = np.frompyfunc(int, 1, 1)(origin) + units
    if style.places is None:
        usable &= (abs(units) > 10 ** (digits - 1)) & (abs(units) <= 10**digits)
        carried = abs(units) == 10**digits
        units, places = np.where(carried, units // 10, units), places - carried
    spec = "g" if style.places is None else "f"
    rows = zip(*(x.ravel().tolist() for x in (units, -places, usable)), strict=True)
    return [format(Decimal(f"{x}e{power}"), spec) if ok else "" for x, power, ok in rows]


def _worth_a_pass(grids: dict[str, Any], digits: int) -> bool:
    rows = math.prod(np.broadcast_shapes(*(grid.shape for grid in grids.values())))
    return digits <= _PAIR_DIGITS and rows >= _WORTH_A_PASS


def _distance(
    quantity: Quantity, grids: dict[str, Any], origin: Any, places: Any
) -> tuple[Any, Any]:
    """Two floats strictly between which lies each value times 10^places, less `origin`."""
    own, added = quantity.definition, (variable("the origin"), variable("the places", "int"))
    # The odd shift keeps round values off the steps of the floor, which are dear to decide.
    body = apply("floor", 256 * (own.body * number(10) ** added[1] - added[0]) + 1 / PI)
    distance = Quantity(Definition(own.name, own.parameters + added, own.defaults, (), body), ())
    distance.steps = []  # its floats are exact
    steps = distance.float64(**grids, **{"the origin": origin, "the places": places})
    steps[np.abs(steps) > 2**52] = np.nan
    return (steps - 1) / 256, (steps + 1) / 256


def _place(axes: Sequence[Axis], index: Sequence[Any], culprits: Sequence[str]) -> str:
    """The row of the file, with the columns at fault, and the listed values."""
    parts = []
    for axis, row in zip(axes, index, strict=True):
        if table := axis.table:
            named = [name for name in axis.inputs if name in culprits]
            columns = " and ".join(table.headings[name] for name in named or axis.inputs)
            parts.append(f"{table.source}: row {table.lines[row]}, column {columns}")
        elif axis.length > 1:
            parts += [f"at {name}={brief(cells[row])}" for name, cells in axis.inputs.items()]
    return ", ".join(parts)
