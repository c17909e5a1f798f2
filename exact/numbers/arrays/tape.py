"""Array arithmetic recorded once, then replayed block by block in reused buffers. Trusted.

The tape never reorders or regroups arithmetic. It shares equal operations, computes those on
constants, and drops what no result depends on, as well as `+ 0`, `* 1` and `* 0`. The last is
exact on finite numbers, and the guards of the caller see to it that the numbers are finite.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exact.numbers.arrays.doubles import Flags, Floats

BLOCK = 16_384
"""Elements at a time: enough to hide the cost of a call, and few enough to stay in cache."""

Function = Callable[..., Any]
_ON_BITS = (np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.left_shift, np.right_shift)


class Unsuitable(Exception):
    """No element could meet the guards."""


def _operator(function: Function, *, flipped: bool = False) -> Callable[[Node, Node | float], Node]:
    if flipped:
        return lambda self, other: self.tape.apply(function, other, self)
    return lambda self, other: self.tape.apply(function, self, other)


class Node:
    """64 bits for each element: a double to arithmetic, and an int64 to `& | ^ << >>`."""

    def __init__(self, tape: Tape, function: Any, args: tuple[Node, ...]) -> None:
        self.tape, self.function, self.args = tape, function, args
        self.fixed: Floats | None = None
        """A constant, or the entries of a table."""
        self.value = math.nan
        """The constant as a float, if this is one."""

    def __abs__(self) -> Node:
        return self.tape.apply(np.absolute, self)

    def __neg__(self) -> Node:
        return self.tape.apply(np.negative, self)

    __add__, __radd__ = _operator(np.add), _operator(np.add, flipped=True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, flipped=True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, flipped=True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, flipped=True)
    __and__, __or__, __xor__, __lshift__, __rshift__ = map(_operator, _ON_BITS)


def _take(table: Floats, index: Floats, out: Floats | None = None) -> Floats:
    return table.take(index.view(np.int64), None, out, "wrap")


def maximum(x: Floats, y: Floats, out: Floats | None = None) -> Floats:
    return np.maximum(x, y, out=out)


class _Routine(NamedTuple):
    """A function from whole blocks to several new arrays, for work whose length varies."""

    function: Function


def _pick(place: int, results: Sequence[Floats], out: Floats) -> None:
    out[...] = results[place]


class Tape:
    """The operations so far, in order, and the ranges in which their results must lie."""

    def __init__(self) -> None:
        self.nodes: dict[object, Node] = {}
        self.inputs: list[Node] = []
        self.guards: dict[Node, tuple[float, float]] = {}

    def input(self) -> Node:
        self.inputs.append(Node(self, None, ()))
        return self.inputs[-1]

    def constant(self, value: Any, dtype: type = np.float64) -> Node:
        fixed = np.asarray(value, dtype).view(np.float64)
        node = self.nodes.setdefault(fixed.tobytes(), Node(self, None, ()))
        node.fixed, node.value = fixed, math.nan if fixed.ndim else fixed.item()
        return node

    def look_up(self, table: Node, index: Node) -> Node:
        return self.apply(_take, table, index)

    def apply(self, function: Function, *operands: Node | float) -> Node:
        dtype = np.int64 if function in _ON_BITS else np.float64
        args = tuple(x if isinstance(x, Node) else self.constant(x, dtype) for x in operands)
        x, y = args[0], args[-1]
        fixed = [arg.fixed.view(dtype) for arg in args if arg.fixed is not None]
        if len(fixed) == len(args):
            return self.constant(function(*fixed), dtype)
        if function in (np.add, np.subtract) and y.value == 0:
            return x
        if function is np.add and x.value == 0:
            return y
        if function is np.multiply and (x.value == 0 or y.value == 1):
            return x
        if function is np.multiply and (y.value == 0 or x.value == 1):
            return y
        return self.nodes.setdefault((function, args), Node(self, function, args))

    def call(self, function: Function, args: tuple[Node, ...], count: int) -> list[Node]:
        """The `count` arrays that a routine returns. It must bear elements that fail a guard."""
        results = Node(self, _Routine(function), args)
        picks = [Node(self, partial(_pick, place), (results,)) for place in range(count)]
        self.nodes |= {node: node for node in (results, *picks)}
        return picks

    def guard(self, node: Node, low: float = -math.inf, high: float = math.inf) -> None:
        """Leave undecided each element at which `low <= node <= high` fails, as NaN does."""
        if node.fixed is None:
            before = self.guards.get(node, (low, high))
            self.guards[node] = max(low, before[0]), min(high, before[1])
        elif not low <= node.value <= high:
            raise Unsuitable


class TapePlayer:
    """A finished tape. It holds no buffers, so several threads may run it at once.

    Slot 2i holds the doubles of a buffer and slot 2i + 1 the same memory as integers. Constants
    have negative slots, and the slot before them holds what the last routine returned.
    """

    def __init__(self, tape: Tape, result: Node) -> None:
        last_use: dict[Node, Node | None] = {result: None}
        operations = []
        for node in reversed(tape.nodes.values()):
            if node.function and (node in last_use or node in tape.guards):
                operations.append(node)
                for arg in node.args:
                    last_use.setdefault(arg, node)
        self._constants: list[NDArray[Any]] = []
        self._steps: list[tuple[Any, Any, Any, int]] = []
        self._buffers = len(tape.inputs)
        slots = {node: 2 * place for place, node in enumerate(tape.inputs)}
        for node in last_use:
            if node.fixed is not None:
                self._constants[:0] = node.fixed, node.fixed.view(np.int64)
                slots[node] = -len(self._constants)
        free: list[int] = []
        for node in [*tape.inputs, *reversed(operations)]:
            if node.function:
                spent = [a for a in dict.fromkeys(node.args) if last_use[a] is node]
                spent_slots = [slots[a] for a in spent if slots[a] >= 0]
                if isinstance(node.function, _Routine):
                    free, slots[node] = free + spent_slots, -len(self._constants) - 1
                    self._steps.append(
                        (node.function, [*map(slots.get, node.args)], None, slots[node])
                    )
                    continue
                # Writing over an operand is quickest, but `take` would copy to allow it.
                if node.function is not _take:
                    free, spent_slots = free + spent_slots, []
                if not free:
                    free.append(2 * self._buffers)
                    self._buffers += 1
                slots[node] = free.pop()
                free += spent_slots
                *args, out = (slots[a] + (node.function in _ON_BITS) for a in (*node.args, node))
                self._steps.append((node.function, args[0], args[1] if args[1:] else None, out))
            if node in tape.guards:
                self._steps.append((None, *tape.guards[node], slots[node]))
            if node not in last_use:
                free.append(slots[node])
        if result.fixed is not None:
            raise Unsuitable
        self._result = slots[result]
        """This buffer is the block of the output itself."""

    def __call__(self, columns: Sequence[NDArray[Any]], out: Floats) -> Flags:
        """Fill `out` from one flat column for each input, and say where a guard failed."""
        doubtful = np.zeros(len(out), np.bool_)
        # Rows that start on a cache line keep vector loads and stores from straddling two.
        width = -(-min(len(out), BLOCK) // 8) * 8
        memory = np.empty(self._buffers * width + 8)
        rows = memory[-memory.ctypes.data % 64 // 8 :][: self._buffers * width].reshape(-1, width)
        slots: list[Any] = []
        for start in range(0, len(out), BLOCK):
            block = slice(start, start + BLOCK)
            if start == 0 or block.stop > len(out):
                used = rows[:, : len(out[block])]
                slots = [
                    view for views in zip(used, used.view(np.int64), strict=True) for view in views
                ]
                slots += [None, *self._constants]
            slots[self._result : self._result + 2] = out[block], out[block].view(np.int64)
            for place, column in enumerate(columns):
                slots[2 * place][...] = column[block]
            for function, x, y, target in self._steps:
                if function is None:
                    _check(slots[target], x, y, doubtful, block)
                elif y is not None:
                    function(slots[x], slots[y], slots[target])
                elif type(function) is not _Routine:
                    function(slots[x], slots[target])
                elif doubtful[block].all():
                    break
                else:
                    slots[target] = function.function(*np.broadcast_arrays(*(slots[i] for i in x)))
        return doubtful


def _check(values: Floats, low: float, high: float, doubtful: Flags, block: slice) -> None:
    # `argmin` and `argmax` point at a NaN if there is one.
    if low > -math.inf and not values[values.argmin()] >= low:
        doubtful[block] |= ~(values >= low)
    if high < math.inf and not values[values.argmax()] <= high:
        doubtful[block] |= ~(values <= high)
