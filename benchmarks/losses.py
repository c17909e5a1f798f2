"""`exact select --losses` beside pandas, each as a whole process in CPU time, and `select_losses`.

usage: python benchmarks/losses.py [ROWS]   also shows peak memory and standard input
"""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from random import Random

from timing import EXACT, Row, measure, race

CANDIDATES, DISTINCT_ROWS = 50, 10_000
KINDS = {"0 or 1": "%d", "True or False": "%s", "six decimals": "%.6f", "17 digits": "%s"}
KINDS |= {"NumPy's default": "%.18e", "25 decimals": "%.25f"}
SELECT = [EXACT, "select", "--losses"]
PANDAS = [sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1]).mean()"]
AVERAGED = "groupby(['model', 'doc_id']).loss.mean().groupby('model').mean()"
PANDAS_LONG = [*PANDAS[:2], f"import sys, pandas; pandas.read_csv(sys.argv[1]).{AVERAGED}"]


def write(path, kind, count, width=CANDIDATES):
    import numpy as np

    losses = np.random.default_rng(0).random((DISTINCT_ROWS, width))
    block = io.BytesIO()
    np.savetxt(block, losses < 0.3 if " or " in kind else losses**2, KINDS[kind], ",")
    with path.open("wb") as file:
        file.write(",".join(f"m{j}" for j in range(width)).encode() + b"\n")
        for _ in range(count // DISTINCT_ROWS):
            file.write(block.getbuffer())


def files(count):
    with tempfile.TemporaryDirectory() as folder:
        for kind in KINDS:
            write(path := Path(folder, "losses.csv"), kind, count)
            yield kind, path


def in_memory():
    """Imports come late: a child's peak memory starts at that of this process."""
    import numpy as np
    import pandas as pd

    import exact

    array = np.random.default_rng(0).random((10**6, CANDIDATES)) ** 2
    for kind, losses in (("array", array), ("data frame", pd.DataFrame(array))):
        ours, theirs = race(
            partial(exact.select_losses, losses, 0.05), partial(losses.mean, axis=0)
        )
        yield Row(f"Losses, 1e6 by 50, {kind}", ours, "its rounded mean", theirs)


def write_long(path, kind):
    """Ten million rows: each of 20 models in turn on half a million questions."""
    random = Random(0)
    cells = [str(random.random() if kind == "17 digits" else k % 2) for k in range(9_973)]
    with path.open("w") as file:
        file.write("doc_id,model,loss\n")
        for model in range(20):
            losses = random.choices(cells, k=500_000)
            file.writelines(f"{k},model{model},{x}\n" for k, x in enumerate(losses))


def long_tables():
    roles = ["--map=doc_id=id", "--map=model=name", "--map=loss=loss"]
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("0 or 1", "17 digits"):
            write_long(path := Path(folder, "long.csv"), kind)
            ours, megabytes = measure([*SELECT, path, "alpha=0.05", *roles])
            work = f"Long table, 1e7 rows, {kind} ({megabytes:.0f} MB)"
            yield Row(work, ours, "pandas", measure([*PANDAS_LONG, path])[0])


def plausible():
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("0 or 1", "six decimals"):
            write(path := Path(folder, "losses.csv"), kind, 10**5, 200)
            ours = measure([*SELECT, path, "alpha=0.05", "--plausible"])[0]
            work = f"`--plausible`, 1e5 by 200, {kind}"
            yield Row(work, ours, "pandas, means alone", measure([*PANDAS, path])[0])


def rows():
    yield from long_tables()
    for kind, path in files(10**6):
        ours, megabytes = measure([*SELECT, path, "alpha=0.05"])
        work = f"Loss file, 1e6 by 50, {kind} ({megabytes:.0f} MB)"
        yield Row(work, ours, "pandas", measure([*PANDAS, path])[0])
    yield from plausible()
    yield from in_memory()


if __name__ == "__main__":
    count = int(float(sys.argv[1])) if sys.argv[1:] else 10**6
    for kind, path in files(count):
        found = {"file": measure([*SELECT, path, "alpha=0.05"])}
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as pipe:
            found["pipe"] = measure([*SELECT, "-", "alpha=0.05"], pipe.stdout)
        if count <= 10**6:  # pandas holds the whole table
            found["pandas"] = measure([*PANDAS, path])
        print(kind, *(f"{x}: {s:.2f} s, {mb:.0f} MB" for x, (s, mb) in found.items()), sep="; ")
