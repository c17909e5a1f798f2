"""A table of the inputs and outputs that were recorded from another implementation."""

from collections.abc import Collection, Mapping
from typing import BinaryIO

from exact.tables.numerals import is_numeric
from exact.tables.small import Table, read_table

_COUNTS = ("k", "n", "size")


def read_outputs(
    file: BinaryIO, inputs: Mapping[str, str], outputs: Collection[str], ignored: Collection[str]
) -> tuple[Table, dict[str, list[str]]]:
    """Return the table, and each column that is not ignored. `inputs` maps headings to parameters.

    An output that is no number stays as it is, to count as a failure of its case. Columns of no
    parameter are returned too, since one may be an input under another name.
    """
    table = read_table(file, [*(x for x in inputs if x not in ignored), *outputs], needed=outputs)
    kept = {}
    for name, cells in table.columns.items():
        plain = is_numeric if name in outputs else lambda cell: not cell.startswith("[")
        kept[name] = {at: cell for at, cell in enumerate(cells) if not plain(cell)}
        table.columns[name] = ["0" if at in kept[name] else cell for at, cell in enumerate(cells)]
    columns = {heading: x for heading, x in table.others if heading and heading not in ignored}
    if columns:
        table.notes.append(f"not used: {', '.join(columns)}")
    for name in table.columns:
        numbers = table.numbers(name, whole=inputs.get(name) in _COUNTS)
        columns[name] = [kept[name].get(at, number) for at, number in enumerate(numbers)]
    return table, columns
