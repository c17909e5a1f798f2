"""A table of recorded outputs, read as a target."""

from collections.abc import Collection
from typing import BinaryIO

import click

from exact.oracle.cases.lookup import Specification
from exact.oracle.targets import Calling, Recorded
from exact.oracle.targets.recorded import output_columns
from exact.tables import read_table
from exact.tables.numerals import is_numeric

_COUNTS = ("k", "n", "size")


def read_record(
    file: BinaryIO, wanted: Specification, calling: Calling, ignored: Collection[str]
) -> Recorded:
    """An output that is no number stays as it is, to count as a failure of its case."""
    outputs = output_columns(calling, wanted.shape)
    names = [name for name in (*wanted.parameters, *calling.names) if name not in ignored]
    table = read_table(file, [*names, *outputs], needed=outputs)
    cells = table.columns
    kept = {}
    for name, column in cells.items():
        plain = is_numeric if name in outputs else lambda cell: not cell.startswith("[")
        kept[name] = {at: cell for at, cell in enumerate(column) if not plain(cell)}
        cells[name] = ["0" if at in kept[name] else cell for at, cell in enumerate(column)]
    columns = {}
    for name in cells:
        numbers = table.numbers(name, whole=calling.names.get(name, name) in _COUNTS)
        columns[name] = [kept[name].get(at, number) for at, number in enumerate(numbers)]
    unused = {
        heading: cells for heading, cells in table.others if heading and heading not in ignored
    }
    for note in [*table.notes, *([f"not used: {', '.join(unused)}"] if unused else [])]:
        click.echo(f"exact: {table.source}: {note}", err=True)
    # The record refuses a column of numbers that may be an input under another name.
    return Recorded(unused | columns, calling, table.source)
