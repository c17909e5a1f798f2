"""Grids of a million values and tables at the default 20 digits, as whole processes in CPU time.

The peer is `by_hand.py` on the same rows, which gives uncertified floats.
"""

import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from timing import EXACT, Row, measure

VALUE = [EXACT, "value"]
SCRIPT = [sys.executable, Path(__file__).with_name("by_hand.py")]
PEER = "NumPy, SciPy script"


def grids(path):
    for work, words in {
        "1,000 by 1,000, 20 digits": ["n=1..1000", "alpha=0.0001..0.1:0.0001"],
        "1e6 by 1, floats as JSON": ["n=1..1e6", "alpha=0.05", "--float=64", "--json"],
    }.items():
        ours, megabytes = measure([*VALUE, "penalty", *words])
        with path.open("w") as file:
            file.write("n,alpha\n")
            file.writelines(f"{n},0.05\n" for n in range(1, 10**6 + 1))
        theirs = measure([*SCRIPT, "penalty", path])[0]
        yield Row(f"Grid of {work} ({megabytes:.0f} MB)", ours, PEER, theirs)


def tables(path):
    random = Random(0)

    def counts():
        n = random.randint(100, 3_000)
        return f"{int(n * random.uniform(0.1, 0.5))},{n}"

    for name, header, start in [
        ("penalty", "n", lambda: random.randint(100, 10**6)),
        ("binomial_upper", "k,n", counts),
    ]:
        lines = (f"{start()},{random.uniform(0.01, 0.1):.6f}\n" for _ in range(20_000))
        path.write_text("".join([f"{header},alpha\n", *lines]))
        for style, options in ("floats", ["--float=64"]), ("20 digits", []):
            commands = [*VALUE, name, "--table", path, *options], [*SCRIPT, name, path]
            turns = [[measure(command)[0] for command in commands] for _ in range(3)]
            ours, theirs = map(min, zip(*turns, strict=True))
            yield Row(f"{name}, file of 20,000, {style}", ours, PEER, theirs)


def rows():
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        yield from grids(path)
        yield from tables(path)
