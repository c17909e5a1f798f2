"""Count the lines that a verdict rests on, from the modules that each job loads.

usage: python benchmarks/trusted.py [--files]
Each job adds to those before it, and every line of a loaded file counts, blank or not.
"""

import sys
from pathlib import Path

import exact

ROOT = Path(exact.__file__).parent
STEP = "theorem t  let x : real  assume x > 0  show x + 1/x >= 2"


def check_a_proof():
    from exact.kernel.certificate import Certificate, Problem, Proof
    from exact.kernel.lemmas import LEMMAS
    from exact.kernel.verdicts import check_proved
    from exact.terms.term import variable

    x = variable("x", "real")
    _, claim = LEMMAS["exp_pos"].at([x])
    check_proved(Problem((), (), claim), Certificate((), Proof("exp_pos", claim, (), (x,))))


def read_the_other_rows():
    from exact.kernel.lemmas import LEMMAS

    for row in LEMMAS.values():
        [*row.lemmas()]


def read_a_file():
    from exact.audit.language import parse

    parse(STEP, "step.proof")


def check_a_point():
    from exact.audit.grading import confirm_instance

    confirm_instance((), {})


def audit_a_file():
    assert exact.audit_text(STEP)


def read_latex():
    assert exact.audit_text(STEP.replace("x + 1/x >= 2", r"$x + \frac{1}{x} \ge 2$"))


JOBS = {
    "Checking an elementary proof: terms, rules, and the reader of its rows": check_a_proof,
    "Checking any proof: the reader of rows with binders": read_the_other_rows,
    "Reading a `.proof` file, with its refusals": read_a_file,
    "Checking a point": check_a_point,
    "The whole auditing process, with its scheduling, saved evidence and results": audit_a_file,
    "LaTeX formulas": read_latex,
}


def loaded() -> dict[Path, int]:
    paths = (Path(module.__file__) for name, module in sys.modules.items() if _is_ours(name))
    return {path: len(path.read_text("utf-8").splitlines()) for path in paths}


def _is_ours(name: str) -> bool:
    return name.partition(".")[0] == "exact"


def main() -> None:
    print("| Job | Adds | Lines in all |\n| --- | --- | --- |")
    before: dict[Path, int] = {}
    for name, job in JOBS.items():
        job()
        now = loaded()
        added = {path: lines for path, lines in now.items() if path not in before}
        print(f"| {name} | {sum(added.values()):,} | {sum(now.values()):,} |")
        if "--files" in sys.argv:
            for path, lines in sorted(added.items()):
                print(f"    {path.relative_to(ROOT.parent)} {lines}")
        before = now


if __name__ == "__main__":
    main()
