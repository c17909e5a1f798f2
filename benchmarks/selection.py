"""Certified selection, checks included, beside uncertified NumPy, SciPy, mpmath and Arb loops."""

import sys
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import by_hand
import numpy as np
from flint import arb, ctx
from mpmath import mp
from quantities import PEER, commands
from timing import EXACT, Row, race, run

import exact

COUNT, SAMPLE = 10**6, 20_000
N, ALPHA, VARIANCE = 1000, 0.05, 0.05
PANDAS = """
import sys, numpy, pandas
table = pandas.read_csv(sys.argv[1])
table["penalty"] = numpy.sqrt(numpy.log(2 * len(table) / 0.05) / 20_000)
table["score"] = table.risk + table.penalty
table.to_json(sys.stdout, orient="records", indent=2, double_precision=15)
"""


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
    return Row(work, ours, "NumPy", theirs)


def against_arb(work, risks, sizes, weights):
    """The loop takes the same time for each candidate, so it runs on a sample."""
    lists = [column[:SAMPLE].tolist() for column in (risks, sizes, weights)]
    ours, theirs = race(
        lambda: exact.select(risks, N, ALPHA, sizes, weights).index, lambda: arb_loop(*lists)
    )
    return Row(work, ours, "Arb loop", theirs * len(risks) / len(lists[0]))


PEERS = {
    "kl": lambda risks, budgets: by_hand.kl_upper(risks, -np.log(budgets) / N),
    "binomial": lambda risks, budgets: by_hand.binomial_upper(np.rint(risks * N), N, budgets),
    "bernstein": lambda risks, budgets: by_hand.empirical_bernstein(risks, VARIANCE, N, budgets),
}


def sharper(bound, sample, risks, sizes, weights):
    scores = PEERS[bound]
    variances = VARIANCE if bound == "bernstein" else None
    ours, theirs = race(
        lambda: exact.select(risks, N, ALPHA, sizes, weights, bound=bound, variances=variances),
        lambda: np.argmin(scores(risks[:sample], ALPHA * weights[:sample] / sizes[:sample])),
    )
    return Row(f"Select among 1e6, {bound} bound", ours, PEER, theirs * COUNT / sample)


def violations(risks, sizes, weights):
    truths = (risks + np.random.default_rng(1).normal(0, 0.05, COUNT)).clip(0, 1)
    select = partial(exact.select, risks, N, ALPHA, sizes, weights, bound="binomial")
    budgets = (ALPHA * weights / sizes)[:SAMPLE]
    ours, theirs = race(
        lambda: select(true_risks=truths).violations,
        lambda: np.flatnonzero(truths[:SAMPLE] > PEERS["binomial"](risks[:SAMPLE], budgets)),
    )
    return Row("Violations among 1e6, binomial bound", ours, PEER, theirs * COUNT / SAMPLE)


def command(risks):
    work, words = f"`exact select`, {len(risks):,} rows", [f"n={N}", f"alpha={ALPHA}"]
    columns = {"name": np.arange(len(risks)), "risk": risks.round(6)}
    return commands(work, lambda path: ["select", path, *words], "select", columns)


def reports(risks):
    """Whole processes: JSON beside a pandas script, and the binomial bound beside the default."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        words = [EXACT, "select", path, "n=10000", f"alpha={ALPHA}"]

        def timed(work, column, values, ours, peer, theirs):
            path.write_text(
                f"name,{column}\n" + "".join(f"{k},{x}\n" for k, x in enumerate(values))
            )
            times = race(partial(run, [*words, *ours]), partial(run, theirs))
            return Row(f"`exact select {' '.join(ours)}`, {work}", times[0], peer, times[1])

        script, errors = [sys.executable, "-c", PANDAS, path], (risks[: 10**4] * 10**4).astype(int)
        return [
            timed("1e5 rows", "risk", risks[: 10**5].round(6), ["--json"], "pandas script", script),
            timed("1e4 rows", "errors", errors, ["--bound=binomial"], "the default bound", words),
        ]


def countable():
    n = 10**6

    def scale(j):
        return 1 / (2 * j), 2**j

    def loop():
        with ctx.workprec(128):
            best = arb("inf")
            for j in count(1):
                risk, size = scale(j)
                width = ((2 * size * arb(2) ** j / ALPHA).log() / (2 * n)).sqrt()
                if width > best:
                    return best
                best = min(best, (width + risk).upper())

    ours, theirs = race(lambda: exact.select_countable(scale, n, ALPHA, sizes_grow=True), loop)
    return Row("Select in a countable family", ours, "Arb loop", theirs)


def best_scale():
    n = 10**100

    def stationary_point():
        with mp.workdps(60):

            def total(x):
                return mp.exp(-2 * x) + mp.sqrt(2 * (mp.exp(x) * (1 + mp.ln2) + mp.log(40)) / n)

            return mp.exp(mp.findroot(lambda x: mp.diff(total, x) / total(x), mp.log(n) / 5))

    ours, theirs = race(lambda: exact.best_scale(n, "0.05", A=1, a=2, c=1), stationary_point)
    return Row("Best scale at n = 1e100", ours, "mpmath `findroot`", theirs)


def rows() -> list[Row]:
    random = np.random.default_rng(0)
    risks, sizes = random.uniform(0.1, 0.5, COUNT), random.integers(1, 10**6, COUNT)
    weights = random.random(COUNT)
    weights /= weights.sum()
    level = 0.5 - penalties(sizes, weights)
    same = np.full(COUNT, 0.3), np.full(COUNT, 5), np.full(COUNT, 1 / COUNT)
    counted = np.rint(risks * N) / N, sizes, weights
    return [
        against_numpy("Select among 1e6, sizes and weights", risks, sizes, weights),
        against_numpy("Select among 1e6, equal penalties", risks),
        against_numpy("Select among 1e6, all identical", *same),
        against_arb("Select among 1e6, all nearly tied", level, sizes, weights),
        against_arb("Select among 3", risks[:3], sizes[:3], weights[:3]),
        sharper("kl", COUNT, *counted),
        sharper("binomial", SAMPLE, *counted),
        sharper("bernstein", COUNT, *counted),
        violations(*counted),
        command(risks[:3]),
        command(risks[:100_000]),
        *reports(risks),
        countable(),
        best_scale(),
    ]
