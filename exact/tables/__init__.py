"""Tables as people save or type them. `read_table` gives the named columns of a small one."""

from exact.tables.small import Table, read_table

__all__ = ["Table", "read_table"]
