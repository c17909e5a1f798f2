"""NumPy's .npy files, read a block at a time. Nothing is unpickled."""

import io
import math
import sys
from collections.abc import Iterator
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.tables.layout import Row

_BLOCK = 2**20


def is_npy(stream: io.BufferedReader) -> bool:
    start = stream.peek(6)[:6]
    return bool(start) and b"\x93NUMPY".startswith(start)


class Array:
    """The header of the file. Columns are named by their fields, or else numbered from 0."""

    def __init__(self, stream: io.BufferedReader) -> None:
        try:
            version, _ = npy_format.read_magic(stream)
            read = getattr(npy_format, f"read_array_header_{1 if version == 1 else 2}_0")
            shape, self._by_column, self.dtype = read(stream, limits.TABLE_LINE // 16)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError, TokenError):
            raise InputError("the header of this .npy file is damaged") from None
        if self.dtype.hasobject:
            raise InputError("this .npy file holds pickled objects; save an array of numbers")
        if len(shape) not in ((1,) if self.dtype.names else (1, 2)) or min(shape) < 1:
            raise InputError(f"needed an array of rows and columns, found the shape {shape}")
        self._stream, self._rows, self._width = stream, shape[0], math.prod(shape[1:])
        if self._width > limits.TABLE_COLUMNS:
            raise LimitError(f"an array may have {limits.TABLE_COLUMNS:,} columns")
        if not 0 < self._width * self.dtype.itemsize <= limits.TABLE_LINE:
            raise LimitError(f"a row may have from 1 to {limits.TABLE_LINE:,} bytes")
        self.header: list[str] = [*(self.dtype.names or map(str, range(self._width)))]
        if version == 3:  # it differs from version 2 only in being UTF-8
            self.header = [name.encode("latin-1").decode() for name in self.header]

    def __len__(self) -> int:
        return int(self._rows)

    def blocks(self) -> Iterator[tuple[int, int, NDArray[Any]]]:
        """Rectangles that cover the table, each after the index of its first row and column."""
        width = 1 if self._by_column else self._width
        step = max(1, _BLOCK // (width * self.dtype.itemsize))
        for column in range(0, self._width, width):
            for row in range(0, self._rows, step):
                size = min(step, self._rows - row) * width * self.dtype.itemsize
                if len(data := self._stream.read(size)) < size:
                    raise InputError("this .npy file is cut short")
                block = np.frombuffer(data, self.dtype).reshape(-1, width)
                for place, name in enumerate(self.dtype.names or [None], column):
                    if (part := block if name is None else block[name]).ndim > 2:
                        raise InputError(f"column {name}: needed one value in each row")
                    if part.dtype.kind == "U":  # NumPy fails badly on a code past Unicode's last
                        codes = np.frombuffer(part.tobytes(), f"{part.dtype.byteorder}u4")
                        if codes.max(initial=0) > sys.maxunicode:
                            raise InputError("the text in this .npy file is damaged")
                    yield row, place, part


def records(stream: io.BufferedReader) -> tuple[list[str], list[Row]]:
    """The header and the rows, counted from 1, of a record array. Floats keep their exact value."""
    array = Array(stream)
    if not array.dtype.names:
        raise InputError("this array does not name its columns; if it holds losses, add --losses")
    columns: list[list[str]] = [[] for _ in array.header]
    for _, place, block in array.blocks():
        columns[place] += map(_text, block.ravel().tolist())
    return array.header, list(enumerate(map(list, zip(*columns, strict=True)), 1))


def _text(x: object) -> str:
    if isinstance(x, float):
        return f"{x:.0f}" if x.is_integer() else x.hex()
    return x.decode() if isinstance(x, bytes) else str(x)
