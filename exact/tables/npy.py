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
from exact.base.containers import Frame
from exact.base.errors import InputError, LimitError

_BLOCK = 2**20


def is_npy(stream: io.BufferedReader) -> bool:
    start = stream.peek(6)[:6]
    return bool(start) and b"\x93NUMPY".startswith(start)


class ArrayFile:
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

    def chunks(self) -> Iterator[list[NDArray[Any]]]:
        """Yield the rows in turn, as `Frame.parts` holds them. Columns in turn are read whole."""
        row_bytes = self._width * self.dtype.itemsize
        step = self._rows if self._by_column else max(1, _BLOCK // row_bytes)
        for row in range(0, self._rows, step):
            data = self._read(min(step, self._rows - row) * row_bytes)
            flat = np.frombuffer(data, self.dtype)
            block = flat.reshape(-1, self._width, order="F" if self._by_column else "C")
            parts = [block[name] for name in self.dtype.names or ()] or [block]
            for name, part in zip(self.header, parts, strict=False):
                if part.ndim > 2:
                    raise InputError(f"column {name}: needed one value in each row")
                if part.dtype.kind == "U":  # NumPy fails badly on a code past Unicode's last
                    codes = np.frombuffer(part.tobytes(), f"{part.dtype.byteorder}u4")
                    if codes.max(initial=0) > sys.maxunicode:
                        raise InputError("the text in this .npy file is damaged")
            yield parts

    def _read(self, size: int) -> bytearray:
        """The header may promise more than there is, so no memory is taken before it is needed."""
        data = bytearray()
        while len(data) < size:
            if not (more := self._stream.read(min(_BLOCK, size - len(data)))):
                raise InputError("this .npy file is cut short")
            data += more
        return data


def records(stream: io.BufferedReader) -> Frame:
    """Read the whole of a record array."""
    array = ArrayFile(stream)
    if not array.dtype.names:
        raise InputError("this array does not name its columns; if it holds losses, add --losses")
    return Frame(list(array.header), [*map(np.concatenate, zip(*array.chunks(), strict=True))])
