"""Time `exact` beside its peers and print one Markdown table.

usage: python benchmarks/run.py [PART]...    where a part is another file of this folder
"""

import sys
from importlib import import_module

from timing import Row

# A child's peak memory starts at that of this process, so the parts that report it come first.
PARTS = ["tabulation", "losses", "values", "quantities", "inversions", "arrays", "selection"]
PARTS += ["audit", "coq", "check", "coverage", "latex", "display"]


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def comparison(row: Row) -> list[str]:
    if row.theirs is None:
        return ["", "", ""]
    return [row.peer, duration(row.theirs), f"{float(f'{row.theirs / row.ours:.3g}'):g}x"]


def main() -> None:
    print("| Work | exact | Peer | Peer's time | Speed-up |")
    print("| --- | --- | --- | --- | --- |")
    for part in sys.argv[1:] or PARTS:
        for row in import_module(part).rows():
            cells = [row.work, duration(row.ours), *comparison(row)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
