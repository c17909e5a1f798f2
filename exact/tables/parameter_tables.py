"""A table with a column for some parameters of a quantity, and a row for each value to compute."""

from collections.abc import Collection
from typing import BinaryIO

from exact.base.errors import InputError, suggestion
from exact.base.text import brief
from exact.bounds.quantity import Quantity
from exact.tables.column_names import key
from exact.tables.numerals import is_value
from exact.tables.small import Table, read_table


def read_parameters(
    file: BinaryIO, quantity: Quantity, given: Collection[str], keep: Collection[str]
) -> tuple[Table, dict[str, list[str]]]:
    """Return the table and its inputs. `given` are set elsewhere, and `keep` may be copied."""
    parameters, defaults = quantity.parameters, quantity.definition.defaults
    needed = [name for name, p in parameters.items() if p not in defaults and name not in given]
    table = read_table(file, parameters, needed=needed)
    headings = [heading for heading, _ in table.others]
    unused = [name for name in parameters if name not in table.columns and name not in given]
    for name in filter(table.columns.__contains__, given):
        raise InputError(f"{table.source}: {name} is both a column and a setting; give only one")
    if missing := [name for name in needed if name in unused]:
        found = ", ".join([*table.headings.values(), *filter(None, headings)])
        raise InputError(
            f"{table.source}: needed a column {missing[0]}, or {missing[0]}=VALUE; "
            f"the columns are {brief(found)}"
        )
    if not table.columns or not table.lines:
        raise InputError(f"{table.source}: needed rows with a value for a parameter")
    # A column under another name for a parameter would leave that at its default, unnoticed.
    copied = {"", "id", "name", *map(key, keep)}
    for heading, cells in table.others:
        if unused and any(map(is_value, cells)) and key(heading) not in copied:
            hint = suggestion(heading.casefold(), unused) or f" ({', '.join(unused)})."
            raise InputError(
                f"{table.source}: the column {brief(heading)} is none of the other parameters"
                f"{hint} Rename it, or copy it with --keep"
            )
    inputs = {x: table.numbers(x, whole=parameters[x].sort == "int") for x in table.columns}
    return table, inputs
