"""Reading and printing LaTeX beside SymPy, and `exact draft` as a process in processor time.

SymPy's parser needs antlr4-python3-runtime 4.11.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import sympy
from sympy.parsing.latex import parse_latex
from timing import EXACT, Row, measure, race

from exact.numbers.reading import plain_formula
from exact.syntax.parser import parse_term
from exact.terms.latex import to_latex
from exact.terms.term import Term

PENALTY = r"\sqrt{\frac{\log(2 M/(\alpha w))}{2 n}}"
FORMULAS = {
    "a penalty": PENALTY,
    "a sum of 50 penalties": " + ".join(PENALTY.replace("2 M", f"{k} M") for k in range(2, 52)),
}
PREAMBLE = r"\newtheorem{lemma}{Lemma} \newcommand{\abs}[1]{\left|#1\right|}"
PAGE = (
    r"""
\section{A bound} Let $X_1, \dots, X_n$ be i.i.d. with values in $[0,1]$ and mean $\mu$. Fix
$\delta \in (0,1)$, and put $S := \frac1n \sum_{i=1}^n X_i$ and $t := \sqrt{\log(2/\delta)/n}$.
\begin{lemma} With probability at least $1 - \delta$, we have $\abs{S - \mu} \le t$. \end{lemma}
\begin{proof} Take any $\lambda > 0$. By Markov's inequality and independence,
\begin{align*}
  \Pr(S - \mu \ge t) &\le e^{-\lambda n t} \prod_{i=1}^n \mathbb E e^{\lambda (X_i - \mu)} \\
    &\le \exp\left(-\lambda n t + \frac{n \lambda^2}{8}\right) && \text{(Hoeffding)}
\end{align*}
and so \[ \Pr(\abs{S - \mu} \ge t) \le 2 e^{-2 n t^2} \le \delta. \] Moreover
\[ \mathbb E \abs{S - \mu} = \int_0^1 \Pr(\abs{S - \mu} > u) \, du \le \frac{1}{\sqrt n}. \]
\end{proof}
"""
    + "This sentence has no formula in it, like most of those in a paper. " * 35
)


def _read(latex: str) -> Term:
    return parse_term(plain_formula(f"${latex}$", "formula"))


def rows() -> list[Row]:
    found = []
    for name, latex in FORMULAS.items():
        read = partial(_read, latex)
        ours, theirs = race(read, partial(parse_latex, latex))
        found.append(Row(f"Read {name}", ours, "SymPy's parse_latex", theirs))
        ours, theirs = race(partial(to_latex, read()), partial(sympy.latex, parse_latex(latex)))
        found.append(Row(f"Print {name}", ours, "SymPy's latex", theirs))
    with TemporaryDirectory() as folder:
        paper = Path(folder, "paper.tex")
        for pages in (10, 100):
            paper.write_text(PREAMBLE + PAGE * pages)
            seconds = min(measure([EXACT, "draft", paper])[0] for _ in range(2))
            found.append(Row(f"`exact draft`, {pages} pages", seconds))
    return found
