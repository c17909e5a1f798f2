"""Every quantity as one value, on arrays and through the command line, beside `by_hand.py`.

The small cases differ little between quantities, so only the worst of each has a row.
"""

import sys
from functools import partial
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory

import by_hand
import numpy as np
from timing import EXACT, Row, race, run

from exact.bounds.catalogue import QUANTITIES

ARRAY, TABLE, PEER = 100_000, 20_000, "NumPy, SciPy"


def inputs(name):
    random = np.random.default_rng(0)
    n, size = random.integers(100, 3000, (2, ARRAY))
    risk, q, small = random.uniform(0.1, 0.5, (3, ARRAY)).round(6)
    columns = {"n": n, "size": size, "k": (n * risk).astype(int), "p": q, "q": risk}
    columns |= {"x": -10 * risk, "risk": risk, "true_risk": risk, "level": (small / 50).round(6)}
    columns |= dict.fromkeys(("alpha", "t", "variance"), (small / 5).round(6))
    return {x: columns[x] for x in signature(getattr(by_hand, name)).parameters if x in columns}


def commands(work, ours, name, columns):
    """Times both as whole processes on one file, whose path `ours` turns into words."""
    with TemporaryDirectory() as folder:
        lines = [columns, *zip(*(x.tolist() for x in columns.values()), strict=True)]
        path = Path(folder, "table.csv")
        path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
        script = [sys.executable, by_hand.__file__, name, path]
        times = race(partial(run, [EXACT, *ours(path)]), partial(run, script))
    return Row(work, times[0], f"{PEER} script", times[1])


def cases(name):
    """The rows that are always shown, and the small cases."""
    quantity, peer, columns = QUANTITIES[name], getattr(by_hand, name), inputs(name)
    if name == "hoeffding_bentkus":  # a float that makes n*risk whole is refused
        columns["risk"] = (columns["risk"] + 1e-7).round(7)
    one = {key: x[0].item() for key, x in columns.items()}
    if not np.allclose(quantity.float64(**columns), peer(**columns), rtol=1e-6):
        raise AssertionError(f"exact and its peer disagree on {name}")

    def first(count):
        return {key: x[:count] for key, x in columns.items()}

    def row(work, ours, given):
        times = race(partial(ours, **given), partial(peer, **given))
        return Row(f"{name}, {work}", times[0], PEER, times[1])

    words, settings = ["value", name, "--float=64"], [f"{key}={x}" for key, x in one.items()]
    shown = [
        row("one value", lambda **given: float(quantity(**given)), one),
        row(f"array of {ARRAY:,}", quantity.float64, columns),
        commands(
            f"{name}, file of {TABLE:,}", lambda x: [*words, "--table", x], name, first(TABLE)
        ),
    ]
    small = [
        row("array of 10", quantity.float64, first(10)),
        commands(f"{name}, one command", lambda _: words + settings, name, first(1)),
    ]
    return shown, small


def rows():
    smalls = []
    for name in QUANTITIES:
        own, small = cases(name)
        smalls.append(small)
        yield from own
    for kind in zip(*smalls, strict=True):
        worst = min(kind, key=lambda row: row.theirs / row.ours)
        yield worst._replace(work=f"Worst case: {worst.work}")
