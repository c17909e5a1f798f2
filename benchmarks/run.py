"""Time `exact` beside its peers and print one Markdown table.

usage: python benchmarks/run.py [PART]...    where a part is another file of this folder
"""

import sys
from importlib import import_module

# A child's peak memory starts at that of this process, so the parts that report it come first.
PARTS = ["tabulation", "losses", "values", "quantities", "inversions", "arrays", "selection"]
PARTS += ["audit", "coq", "check", "coverage", "latex", "display"]


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def main() -> None:
    print("| Work | exact | Peer | Peer's time | Speed-up | Target |")
    print("| --- | --- | --- | --- | --- | --- |")
    for part in sys.argv[1:] or PARTS:
        for row in import_module(part).rows():
            ratio = row.theirs / row.ours
            target = ""
            if row.target:
                target = f"{row.target:.2g}x, {'met' if ratio >= row.target else 'missed'}"
            cells = [row.work, duration(row.ours), row.peer, duration(row.theirs)]
            print("|", " | ".join([*cells, f"{float(f'{ratio:.3g}'):g}x", target]), "|", flush=True)


if __name__ == "__main__":
    main()
