"""Certified selection, checks included, beside uncertified NumPy and a hand-written Arb loop."""

import numpy as np
from flint import arb, ctx
from timing import Row, race

import exact

COUNT, SAMPLE = 10**6, 20_000
N, ALPHA = 1000, 0.05


def penalties(sizes, weights):
    return np.sqrt(np.log(2 * sizes / (ALPHA * weights)) / (2 * N))


def arb_loop(risks, sizes, weights):
    """The candidates whose ball reaches below the least upper end."""
    with ctx.workprec(128):
        scale, twice_n = 2 / arb(ALPHA), arb(2 * N)
        scores = [
            ((scale * size / weight).log() / twice_n).sqrt() + risk
            for risk, size, weight in zip(risks, sizes, weights, strict=True)
        ]
        top = min(score.upper() for score in scores)
        return [index for index, score in enumerate(scores) if not score > top]


def against_numpy(work, risks, sizes=None, weights=None):
    plain = 1 if sizes is None else sizes, 1 / COUNT if weights is None else weights
    ours, theirs = race(
        lambda: exact.select(risks, N, ALPHA, sizes, weights).index,
        lambda: np.argmin(risks + penalties(*plain)),
    )
    return Row(work, ours, "NumPy, uncertified", theirs, 0.5)


def against_arb(work, risks, sizes, weights, target=None):
    """The loop takes the same time for each candidate, so it runs on a sample."""
    lists = [column[:SAMPLE].tolist() for column in (risks, sizes, weights)]
    ours, theirs = race(
        lambda: exact.select(risks, N, ALPHA, sizes, weights).index, lambda: arb_loop(*lists)
    )
    return Row(work, ours, "Arb loop", theirs * len(risks) / len(lists[0]), target)


def rows() -> list[Row]:
    random = np.random.default_rng(0)
    risks, sizes = random.uniform(0.1, 0.5, COUNT), random.integers(1, 10**6, COUNT)
    weights = random.random(COUNT)
    weights /= weights.sum()
    level = 0.5 - penalties(sizes, weights)
    same = np.full(COUNT, 0.3), np.full(COUNT, 5), np.full(COUNT, 1 / COUNT)
    return [
        against_numpy("Select among 1e6, sizes and weights", risks, sizes, weights),
        against_numpy("Select among 1e6, equal penalties", risks),
        against_numpy("Select among 1e6, all identical", *same),
        against_arb("Select among 1e6, all nearly tied", level, sizes, weights, 20),
        against_arb("Select among 3", risks[:3], sizes[:3], weights[:3]),
    ]
