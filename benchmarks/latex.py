"""Reading and printing LaTeX, beside SymPy. Its reader needs antlr4-python3-runtime 4.11."""

from functools import partial

import sympy
from sympy.parsing.latex import parse_latex
from timing import Row, race

from exact.numbers.reading import plain_formula
from exact.syntax.parser import parse_term
from exact.terms.latex import to_latex
from exact.terms.term import Term

PENALTY = r"\sqrt{\frac{\log(2 M/(\alpha w))}{2 n}}"
FORMULAS = {
    "a penalty": PENALTY,
    "a sum of 50 penalties": " + ".join(PENALTY.replace("2 M", f"{k} M") for k in range(2, 52)),
}


def _read(latex: str) -> Term:
    return parse_term(plain_formula(f"${latex}$", "formula"))


def rows() -> list[Row]:
    found = []
    for name, latex in FORMULAS.items():
        read = partial(_read, latex)
        ours, theirs = race(read, partial(parse_latex, latex))
        found.append(Row(f"Read {name}", ours, "SymPy's parse_latex", theirs, 2))
        ours, theirs = race(partial(to_latex, read()), partial(sympy.latex, parse_latex(latex)))
        found.append(Row(f"Print {name}", ours, "SymPy's latex", theirs, 2))
    return found
