"""Audits of the library and of steps about expectations, and how the time grows with the steps."""

from functools import partial
from pathlib import Path

from timing import EXACT, Row, best_of_three, race, run

import exact

EXPECTATIONS = Path(__file__).parents[1] / "tests/search/logic/tails.proof"


def one_chain(steps: int) -> str:
    links = "".join(f" <= {k + 2}*x + log(x)\n" for k in range(steps))
    return f"theorem t let x : real assume x > 1 show x{links}"


def one_assumption_a_step(steps: int) -> str:
    names = [f"x{k}" for k in range(steps + 1)]
    chain = " <= ".join(names)
    return f"theorem t let {', '.join(names)} : real assume {chain} show {chain}"


def citations(count: int) -> str:
    block = "theorem t{0} let x : real assume x > 1 show log(x) <= x + {0}"
    later = (f"{block.format(k)} by t{k - 1}" for k in range(1, count))
    return "\n".join([block.format(0), *later])


def proved(text: str) -> None:
    if not exact.audit_text(text):
        raise AssertionError("a true step was not proved")


def rows() -> list[Row]:
    library = best_of_three(partial(run, [EXACT, "audit"]))
    steps = best_of_three(partial(run, [EXACT, "audit", EXPECTATIONS]))
    count = EXPECTATIONS.read_text().count("\ntheorem ")
    table = [
        Row("`exact audit`, the whole library", library),
        Row(f"`exact audit`, {count} theorems about expectations", steps),
    ]
    for work, make in (("one assumption", one_chain), ("1,000 assumptions", one_assumption_a_step)):
        long, short = race(partial(proved, make(1000)), partial(proved, make(100)))
        table.append(Row(f"Audit 1,000 steps, {work}", long, "10 times 100 steps", 10 * short))
    long, short = race(partial(proved, citations(300)), partial(proved, citations(30)))
    table.append(Row("Audit a chain of 300 citations", long, "10 times a chain of 30", 10 * short))
    return table
