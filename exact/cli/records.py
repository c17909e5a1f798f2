"""A table of recorded outputs, read as a target."""

from collections.abc import Collection
from typing import BinaryIO

import click

from exact.oracle.cases.lookup import Specification
from exact.oracle.targets import Calling, Recorded
from exact.oracle.targets.recorded import output_columns
from exact.tables.output_records import read_outputs


def read_record(
    file: BinaryIO, wanted: Specification, calling: Calling, ignored: Collection[str]
) -> Recorded:
    inputs = {name: name for name in wanted.parameters} | dict(calling.names)
    table, columns = read_outputs(file, inputs, output_columns(calling, wanted.shape), ignored)
    for note in table.notes:
        click.echo(f"exact: {table.source}: {note}", err=True)
    return Recorded(columns, calling, table.source)
