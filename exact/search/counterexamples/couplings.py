"""Binomial variables that depend on each other, because one uniform number decides them all.

The functions take arrays of floats, with an axis for many points, or arrays of exact rationals.
"""

from collections.abc import Sequence
from math import comb

import numpy as np

from exact.search.counterexamples.batches import Array


def binomial(n: int, p: Array) -> Array:
    """The probabilities of 0 to n heads, along a new first axis."""
    ways = [comb(n, k) if p.dtype == object else float(comb(n, k)) for k in range(n + 1)]
    return np.array([ways[k] * p**k * (1 - p) ** (n - k) for k in range(n + 1)])


def coupled(laws: Sequence[Array], coupling: str) -> tuple[Array, list[Array]]:
    """The probability of each outcome, and the heads of each variable there.

    The heads rise with the uniform number. With "opposed" those of every second variable fall, and
    with "spread" each variable starts at another part of the unit circle, so that rare events of
    different variables do not meet.
    """
    one, spread = laws[0][:1] * 0 + 1, coupling == "spread"
    shifts = [one * (i * spread) / len(laws) for i in range(len(laws))]
    falls = [coupling == "opposed" and i % 2 == 1 for i in range(len(laws))]
    ordered = (law[::-1] if fall else law for law, fall in zip(laws, falls, strict=True))
    steps = [np.cumsum(law, axis=0)[:-1] for law in ordered]
    turned = (_wrapped(step + shift) for step, shift in zip(steps, shifts, strict=True))
    cuts = np.sort(np.concatenate([*turned, *(shifts if spread else shifts[:1]), one]), axis=0)
    middles, heads = (cuts[1:] + cuts[:-1]) / 2, []
    for step, shift, fall in zip(steps, shifts, falls, strict=True):
        passed = (step[:, None] < _wrapped(middles - shift)).sum(axis=0)
        heads.append(len(step) - passed if fall else passed)
    return np.diff(cuts, axis=0), heads


def _wrapped(x: Array) -> Array:
    return np.where(x < 0, x + 1, np.where(x > 1, x - 1, x))
