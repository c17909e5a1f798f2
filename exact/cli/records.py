"""A table of recorded outputs, read as a target."""

from typing import BinaryIO

import click

from exact.oracle.targets import Calling, Recorded
from exact.oracle.targets.recorded import OUTPUT
from exact.tables import read_table
from exact.tables.numerals import is_numeric

_COUNTS = ("k", "n", "size")


def read_record(file: BinaryIO, parameters: list[str], calling: Calling) -> Recorded:
    """An output that is no number stays as it is, to count as a failure of its case."""
    output = OUTPUT if calling.pick is None else str(calling.pick)
    table = read_table(file, [*parameters, *calling.names, output], needed=[output])
    cells = table.columns
    kept = {}
    for name, column in cells.items():
        plain = is_numeric if name == output else lambda cell: not cell.startswith("[")
        kept[name] = {at: cell for at, cell in enumerate(column) if not plain(cell)}
        cells[name] = ["0" if at in kept[name] else cell for at, cell in enumerate(column)]
    columns = {}
    for name in cells:
        numbers = table.numbers(name, whole=calling.names.get(name, name) in _COUNTS)
        columns[name] = [kept[name].get(at, number) for at, number in enumerate(numbers)]
    unused = [heading for heading, _ in table.others if heading]
    for note in [*table.notes, *([f"not used: {', '.join(unused)}"] if unused else [])]:
        click.echo(f"exact: {table.source}: {note}", err=True)
    return Recorded(columns, calling, table.source)
