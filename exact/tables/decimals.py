"""Plain decimals such as 1, 0.25 and 3.5e-07, read exactly from a block of text with NumPy.

This is only a short cut. A cell of any other form is marked, and read by `exact.tables.numerals`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exact.selection.loss_blocks import TAIL_DIGITS, Words
from exact.tables.numerals import TRUTHS

Places = NDArray[np.intp]

_DIGITS = 19
"""So many digits always fit in 64 bits."""
_LONGEST = 24
_MOST_DECIMALS = 120
_TENS = np.array([10 ** min(k, _DIGITS) for k in range(_LONGEST + 1)], np.uint64)
_LAST = np.array([(0x0F0F0F0F0F0F0F0F >> 8 * (8 - k)) << 8 * (8 - k) for k in range(9)], np.uint64)
"""For each k, the mask that leaves the values of the last k digits of a little-endian word."""
_NEWLINE = ord("\n")
_FALSE = 0xFE
"""This byte and the next stand for false and true. UTF-8 has neither."""


class Decimals(NamedTuple):
    """Where `plain`, a cell is `digits * 10^powers`, with any further digits in `tails`.

    The arrays have the shape of the table. `powers` may be one integer for all.
    """

    digits: Words
    powers: Any
    plain: NDArray[np.bool_]
    tails: tuple[Words, ...] = ()

    def columns(self, places: list[int]) -> "Decimals":
        arrays: tuple[Any, ...] = self.digits, self.powers, self.plain, *self.tails
        digits, powers, plain, *tails = (x.take(places, 1) if np.ndim(x) else x for x in arrays)
        return Decimals(digits, powers, plain, tuple(tails))


def read_decimals(text: str, delimiter: str, mark: str, width: int) -> Decimals | None:
    """`text` is whole lines, each with its end. None unless each has exactly `width` cells."""
    data = b"\n" * _LONGEST + text.encode(errors="replace")
    data = _truths_as_digits(data, ord(delimiter))
    body = np.frombuffer(data, np.uint8, offset=_LONGEST)
    # Everything but a digit is a sign, and between two signs lies a run of digits, maybe empty.
    places = np.flatnonzero(body - ord("0") > 9)
    signs = body.take(places)
    runs = np.diff(places, prepend=-1) - 1
    newlines = signs == _NEWLINE
    closes = newlines | (signs == ord(delimiter))
    last = np.flatnonzero(closes)
    rows = np.count_nonzero(newlines)
    if len(last) != rows * width or not newlines.take(last[width - 1 :: width]).all():
        return None
    if len(last) == len(places):
        digits, plain = _run(data, places, runs)
        return Decimals(digits.reshape(rows, width), 0, (plain & (runs > 0)).reshape(rows, width))
    first = np.concatenate(([0], last[:-1] + 1))
    leading = signs.take(first)
    negative = leading == ord("-")
    first += (negative | (leading == ord("+"))) & (runs.take(first) == 0)
    before = runs.take(first)
    whole, plain = _run(data, places.take(first), before)
    marked = signs.take(first) == ord(mark) if mark != delimiter else False
    after = first + marked
    ends, count = places.take(after), runs.take(after) * marked
    plain &= (before + count > 0) & ((count > 0) == marked) & (count <= _MOST_DECIMALS)
    digits, fits = _run(data, ends, count)
    fits &= (whole == 0) | (before + count <= _DIGITS)
    tails = []
    # A fraction that does not fit is cut after `_DIGITS` digits, and the rest read in pieces.
    if (long := plain & ~fits).any():
        rest = (count - np.maximum(_DIGITS - before, 0)) * long
        ends, count = ends - rest, count - rest
        digits = _run(data, ends, count)[0]
        while rest.any():
            taken = np.minimum(rest, TAIL_DIGITS)
            ends, rest = ends + taken, rest - taken
            tails.append(_run(data, ends, taken)[0] * _TENS.take(TAIL_DIGITS - taken))
    digits += whole * _TENS.take(count, mode="clip")
    for part in (digits, *tails):  # a minus sign is plain only on zero
        plain &= ~negative | (part == 0)
    powers = -np.minimum(count, _LONGEST)
    if len(longer := np.flatnonzero(after != last)):
        # What may follow is % alone, or e, maybe a sign, and at most three digits.
        at, end = after[longer], last[longer]
        percent = (signs[at] == ord("%")) & (end == at + 1) & (runs[end] == 0)
        minus = signs[at + 1] == ord("-")
        signed = (minus | (signs[at + 1] == ord("+"))) & (runs[at + 1] == 0)
        exponent = (signs[at] | 32 == ord("e")) & (end == at + 1 + signed)
        exponent &= (runs[end] > 0) & (runs[end] <= 3)
        size = _run(data, places[end], runs[end] * exponent)[0].astype(np.intp)
        powers[longer] += np.where(minus, -size, size) - 2 * percent
        plain[longer] &= percent | exponent
    shape = rows, width
    further = tuple(tail.reshape(shape) for tail in tails)
    return Decimals(digits.reshape(shape), powers.reshape(shape), plain.reshape(shape), further)


def _truths_as_digits(data: bytes, delimiter: int) -> bytes:
    """Each cell that is just true or false becomes 1 or 0. Any other with those words is spoilt."""
    marked = data
    for word, digit in TRUTHS.items():
        for spelling in (word.encode(), word.title().encode(), word.upper().encode()):
            if all(byte in marked for byte in spelling):  # much quicker to find than a word
                marked = marked.replace(spelling, bytes([_FALSE + int(digit)]))
    if len(marked) == len(data):
        return data
    x = np.frombuffer(marked, np.uint8).copy()
    edge = (x == delimiter) | (x == _NEWLINE)
    x[1:-1] -= ((x[1:-1] >= _FALSE) & edge[:-2] & edge[2:]) * np.uint8(_FALSE - ord("0"))
    return x.tobytes()


def _run(data: bytes, ends: Places, lengths: Places) -> tuple[Words, NDArray[np.bool_]]:
    """The number in the `lengths` digits before each of `ends`, and whether it is below 10^19."""
    longest = int(lengths.max())
    fits = lengths <= _LONGEST
    if longest <= 1:
        last = np.frombuffer(data, np.uint8, offset=_LONGEST - 1).take(ends)
        return ((last & 15) * (lengths > 0)).astype(np.uint64), fits
    words = min(-(-longest // 8), _LONGEST // 8)
    size = 8 * words
    windows = np.ndarray(len(data) - _LONGEST, f"V{size}", data, _LONGEST - size, (1,))
    x = windows[ends].view("<u8").reshape(-1, words)
    kept = np.arange(size + 1)[:, np.newaxis] - np.arange(size - 8, -1, -8)
    x &= _LAST[kept.clip(0, 8)].take(lengths, axis=0, mode="clip")
    # Neighbouring groups of 1, 2 and then 4 digits merge: the earlier is scaled, and both added.
    for bits, mask in ((8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, 0xFFFFFFFF)):
        x *= 10 ** (bits // 8) << bits | 1
        x >>= bits
        x &= mask
    total = x[:, 0]
    if size > _DIGITS:
        fits &= total < 10 ** (_DIGITS - size + 8)
    for word in range(1, words):
        total = total * 10**8 + x[:, word]
    return total, fits
