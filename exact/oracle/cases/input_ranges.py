"""The values that one parameter takes in a check.

Draws use whole numbers and IEEE arithmetic only, so they are the same on every platform.
"""

import math
import struct
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from exact.base.errors import InputError
from exact.base.text import quoted
from exact.numbers.value import as_value

Number = int | float


def ordinal(x: float) -> int:
    """The place of a float >= 0 among the floats, which is nearly linear in its logarithm."""
    return int(struct.unpack("<q", struct.pack("<d", x))[0])


def at_ordinal(place: int) -> float:
    return float(struct.unpack("<d", struct.pack("<q", place))[0])


def one_of(random: Random, items: Any) -> Any:
    """Python promises a stable sequence for `random()` alone, and not for `choice`."""
    return items[int(random.random() * len(items))]


@dataclass(frozen=True)
class InputRange:
    """Ordinary values lie from `low` to `high` or among `ends`. `usual` has the simplest first."""

    low: Number
    high: Number
    usual: tuple[Number, ...]
    ends: tuple[Number, ...] = ()
    extremes: tuple[Number, ...] = ()
    whole: bool = False

    def __contains__(self, x: Number) -> bool:
        return self.low <= x <= self.high or x in self.ends

    def cast(self, x: Number) -> Number:
        return round(x) if self.whole else float(x)

    def endpoints(self) -> list[Number]:
        return list(dict.fromkeys([*self.ends, self.low, self.high]))

    def draw(self, random: Random) -> Number:
        """Mostly even in the logarithm; otherwise a usual value, or even on the line."""
        kind, u = random.random(), random.random()
        if kind < 0.15:
            return self.cast(one_of(random, self.usual))
        if kind < (0.5 if self.high <= 1 else 0.2) or self.low < 0:
            x = self.low * (1 - u) + self.high * u
        else:
            first, last = ordinal(self.low or min(0.5, self.high)), ordinal(self.high)
            x = at_ordinal(first + int(u * (last - first)))
        return min(max(self.cast(x), self.low), self.high)

    def round_numbers(self, leads: str = "125") -> list[Number]:
        """Such as 0.02 and 500, in rising order."""
        found = (float(f"{lead}e{power}") for power in range(-18, 19) for lead in leads)
        return [self.cast(x) for x in found if x in self and (x >= 1 or not self.whole)]

    def sweep(self) -> list[Number]:
        """Small whole numbers, round numbers, and powers of 2 with their neighbours."""
        twos = [2.0**power for power in range(-60, 63)]
        if self.whole:
            near = [int(x) + step for x in twos if x > 1 for step in (0, -1, 1)]
            others: list[Number] = [*range(int(self.low), int(self.low) + 130), *near]
            return [*self.round_numbers(), *(x for x in others if x in self)]
        others = [*twos[::3], *(k / 20 for k in range(1, 20)), *map(float, range(1, 11))]
        return [*self.round_numbers(), *(x for x in others if x in self)]

    def simpler(self, x: Number) -> Any:
        """A sequence of values that get less simple and end with x."""
        if self.whole:
            return range(max(int(min(self.low, x)), int(x) - 2**62), int(x) + 1)
        shorter = (float(f"{x:.{digits}g}") for digits in range(1, 17))
        ladder = [y for y in dict.fromkeys([*self.usual, *self.ends, *shorter]) if y in self]
        return [*ladder[: ladder.index(x) if x in ladder else None], x]

    def strategy(self) -> Any:
        """A Hypothesis strategy for the ordinary values."""
        from hypothesis import strategies as st

        between: Any = st.integers if self.whole else st.floats
        return between(self.low, self.high) | st.sampled_from([*self.usual, *self.ends])

    def narrowed(self, name: str, wanted: Any) -> "InputRange":
        """With one value, a pair, or the text "LOW..HIGH", which may go past the ordinary ones."""
        listed = isinstance(wanted, list | tuple) or getattr(wanted, "ndim", 0) == 1
        parts = wanted.split("..") if isinstance(wanted, str) else wanted if listed else [wanted]
        if len(parts) not in (1, 2):
            raise InputError(f"{name} takes one value, a pair or LOW..HIGH, not {quoted(wanted)}")
        low, high = (self._read(name, part) for part in (parts[0], parts[-1]))
        if low > high:
            raise InputError(f"the range of {name} is empty: {low} is above {high}")
        ends = tuple(x for x in (*self.ends, low) if low <= x <= high)
        if low == 0 < self.low <= high:
            low = self.low
        usual = tuple(x for x in self.usual if low <= x <= high)
        usual = usual or tuple(dict.fromkeys([low, self.cast(low / 2 + high / 2), high]))
        usual = tuple(x for x in usual if low <= x <= high)
        return replace(self, low=low, high=high, usual=usual, ends=ends, extremes=())

    def _read(self, name: str, given: Any) -> Number:
        value = as_value(given, name)
        if not math.isfinite(float(value)):
            raise InputError(f"{name} must be within the range of a float, not {quoted(given)}")
        if self.whole and value != int(value):
            raise InputError(f"{name} is a whole number, not {quoted(given)}")
        return int(value) if self.whole else float(value)


_TINY = (1e-17, 1e-30, 1e-170, 1e-300, 5e-324)
_ALMOST_ONE = (1 - 1e-9, 1 - 2**-53)
_ALPHA = InputRange(1e-12, 0.999, (0.05, 0.1, 0.025, 0.01, 0.5), (), (*_TINY, *_ALMOST_ONE))
_SHARE = InputRange(1e-6, 0.999999, (0.5, 0.1, 0.2, 0.05, 0.9), (0.0, 1.0), (*_TINY, *_ALMOST_ONE))
_CHANCE = replace(_SHARE, low=1e-9)

COUNT = InputRange(1, 10**9, (100, 10, 1000), (), (2**31, 2**32, 10**12, 10**15), whole=True)
ANY = InputRange(1e-3, 1e3, (1.0, 2.0, 0.5, 10.0, 0.1), (0.0,), (1e-170, 1e-17, 1e17, 1e170, -1.0))
"""For a name in a user's formula that is not in the vocabulary."""
SIGNED = replace(ANY, ends=(0.0, -1.0, -0.5, -1e-3, -10.0, -1e3))

VOCABULARY = {
    "n": COUNT,
    "k": InputRange(0, 10**9, (1, 5, 10), whole=True),
    "size": InputRange(1, 2**40, (1, 4, 20), (), (2**53 + 1, 2**62, 2**64, 10**30), whole=True),
    "sides": InputRange(1, 2, (2, 1), whole=True),
    "alpha": _ALPHA,
    "delta": _ALPHA,
    "weight": InputRange(2**-60, 1.0, (1.0, 0.5, 0.25, 0.1), (), (2**-100, 2**-1000, 5e-324)),
    "loss_range": InputRange(1e-3, 1e3, (1.0, 2.0, 0.5, 10.0), (), (1e-170, 1e-9, 1e9, 1e170)),
    "risk": _SHARE,
    "true_risk": replace(_SHARE, high=1e3, usual=(0.1, 0.5, 0.0), ends=(0.0,), extremes=_TINY),
    "p": _CHANCE,
    "q": replace(_CHANCE, usual=(0.1, 0.5, 0.2, 0.05, 0.9)),
    "eta": InputRange(1e-6, 1.0, (0.0, 0.01, 0.1), (0.0,), (1e-300, 1e9)),
    "variance": InputRange(1e-9, 0.25, (0.02, 0.1, 0.25), (0.0,), (1e-300, 1e9)),
    "level": InputRange(1e-9, 30.0, (0.1, 0.2, 0.01, 1.0), (0.0,), (*_TINY, 100.0, 1e3, 1e300)),
}

_DEVIATION = InputRange(1e-6, 1e3, (0.1, 0.05, 0.01, 0.5), (), (1e-170, 1e-12, 1e9))
PARTICULAR = {
    ("normal_cdf", "x"): InputRange(
        -37.0, 8.0, (-1.96, 1.0, -3.0, -6.0, -10.0), (0.0,), (-38.0, -1e170, 1e170)
    ),
    ("normal_quantile", "p"): replace(_ALPHA, high=1 - 1e-6, usual=(0.975, 0.95, 0.05, 0.5)),
    ("sample_size", "t"): _DEVIATION,
    ("hoeffding_tail", "t"): replace(_DEVIATION, ends=(0.0,)),
    # No risk can be certified to be below 0, so libraries refuse p = 0 on purpose. At p = 1 the
    # published formula has only a limit.
    ("hoeffding_bentkus", "p"): replace(
        _CHANCE, usual=(0.2, 0.5, 0.1, 0.05, 0.9), ends=(), extremes=(0.0, 1.0, *_CHANCE.extremes)
    ),
}
"""Where a quantity's parameter departs from the vocabulary."""
