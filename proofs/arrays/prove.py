"""Prove in Coq what the array arithmetic records, then show that planted changes break the proof.

usage: python proofs/arrays/prove.py

It needs Coq 8.16 with Flocq and Interval. The exit status is 0 only if every theorem is proved from
the standard axioms and every change is rejected. docs/trust.md says what is left out.

A lemma spells out the operations that it is about, so even a harmless change to the arithmetic
needs the same change in its lemma. To work on one file, run `statements.py` on a copy of this
folder, and compile there with `coqc -Q . Exact FILE.v` in the order of `STAGES`.
"""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from statements import THEOREMS

import exact
from exact.audit.coq.axioms import check_axioms
from exact.audit.coq.programs import Programs, Rejected

HERE, PACKAGE = Path(__file__).parent, Path(exact.__file__).parent

STAGES = [
    ["Doubles", "Tables"],
    ["Invariant", "Series"],
    ["Exponential", "Arithmetic", "Logarithm", "Midpoints", "Selections", "Rounding", "Ranges"],
    ["Statements"],
    ["Operations"],
]
"""A file needs only those of earlier stages."""


class Change(NamedTuple):
    """A replacement in a module of `exact.numbers.arrays`, and the theorem that must then fail."""

    theorem: str
    module: str
    old: str
    new: str


CHANGES = [
    Change("add", "pairs", "rest + (x.lo + y.lo)", "rest + x.lo"),
    Change("multiply", "pairs", "a * d + b * y.near", "a * d + b * c"),
    Change("divide", "pairs", "return x & -(2**27)", "return x & -(2**26)"),
    Change("add_whole", "pairs", "x.positive and (y.positive or", "x.positive and (True or"),
    Change("sqrt", "pairs", "STEP = 2.0**-73", "STEP = 2.0**-76"),
    Change("log", "pairs", "(-1 / 2, 1 / 3, -1 / 4, 1 / 5)", "(-1 / 2, 1 / 3, -1 / 4)"),
    Change("exp", "pairs", "tape.guard(x.near, -620, 620)", "tape.guard(x.near, -720, 620)"),
    Change("exp", "pairs", "1 / 24, 1 / 120", "1 / 24, 1 / 121"),
    Change("divide_range", "pairs", "x.least / y.most", "x.least / y.least"),
    Change("round_nearest", "pairs", "1.02 * x.error", "0.5 * x.error"),
    Change("round_up", "pairs", "1.25 * 2.0**-53", "2.0**-53"),
    Change("two_product", "doubles", "2.0**27 + 1", "2.0**26 + 1"),
    # One entry of the table, by 2^-80.
    Change("log", "constants", "SIZE).log(),", "SIZE).log() + (j == 1234) * 2.0**-80,"),
]


def generate(folder: Path, package: Path) -> None:
    """Write the statements and tables that this copy of the package records."""
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    subprocess.run([sys.executable, HERE / "statements.py", folder], env=environment, check=True)


def prove(programs: Programs, folder: Path) -> set[str]:
    """Compile everything, and give the axioms on which the theorems rest."""
    for source in HERE.glob("*.v"):
        shutil.copy(source, folder)
    generate(folder, PACKAGE)
    for stage in STAGES:
        list(programs.pool.map(partial(programs.compile, folder), [f"{x}.v" for x in stage]))
    with programs.session(folder) as coq:
        coq.ask("From Exact Require Import Statements Operations.")
        for name in THEOREMS:
            coq.ask(f"Check ({name}_correct : {name}_statement).")
        return check_axioms(coq, [f"{name}_correct" for name in THEOREMS])


def plant(programs: Programs, proved: Path, change: Change) -> str:
    """Make one change in a copy of the package, and say where Coq rejects the proof."""
    with TemporaryDirectory() as scratch:
        folder, package = Path(scratch, "coq"), Path(scratch, "exact")
        shutil.copytree(proved, folder)
        shutil.copytree(PACKAGE, package)
        module = package / "numbers" / "arrays" / f"{change.module}.py"
        if module.read_text().count(change.old) != 1:
            sys.exit(f"{change.module}.py should have `{change.old}` exactly once")
        module.write_text(module.read_text().replace(change.old, change.new))
        generate(folder, package)
        if (folder / "Tables.v").read_text() != (proved / "Tables.v").read_text():
            generated, proof, name = "Tables.v", "Logarithm.v", f"{change.theorem}_table"
        else:
            generated, proof, name = "Statements.v", "Operations.v", f"{change.theorem}_correct"
            others = re.compile(rf"^Theorem (?!{name} ).*?Qed\.$", re.DOTALL | re.MULTILINE)
            (folder / proof).write_text(others.sub("", (folder / proof).read_text()))
        programs.compile(folder, generated)
        try:
            programs.compile(folder, proof)
        except Rejected as error:
            if failing_proof(folder / proof, str(error)) == name:
                return name
            raise
    sys.exit(f"the proof survives the change from `{change.old}` to `{change.new}`")


def failing_proof(file: Path, message: str) -> str | None:
    """The lemma or theorem at the line that a message such as `File.v:12: ...` names."""
    before = file.read_text().splitlines()[: int(message.split(":")[1])]
    names = re.findall(r"^(?:Lemma|Theorem) (\w+)", "\n".join(before), re.MULTILINE)
    return names[-1] if names else None


def main() -> None:
    with TemporaryDirectory() as scratch, Programs() as programs:
        axioms = prove(programs, Path(scratch))
        logical = sorted(x for x in axioms if x.startswith(("Coq.Logic.", "Coq.Reals.")))
        print(
            f"Proved {len(THEOREMS)} theorems from Coq's machine numbers and", *logical, sep="\n  "
        )
        places = programs.pool.map(partial(plant, programs, Path(scratch)), CHANGES)
        for change, place in zip(CHANGES, places, strict=True):
            print(f"Rejected in {place}: `{change.old}` changed to `{change.new}`", flush=True)


if __name__ == "__main__":
    main()
