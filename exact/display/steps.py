"""The statements of a block, typeset with its own names and abbreviations."""

import re
from collections import Counter
from functools import lru_cache

from exact.audit.theorems import Step, Theorem
from exact.display.markup import Html
from exact.display.mathml import typeset
from exact.syntax.blocks import Assumption
from exact.terms import typography
from exact.terms.term import Term, rebuild, substitute, subterms, variable


def claim(theorem: Theorem, step: Step, *, continued: bool = False, paper: bool = True) -> Html:
    """A step that is `continued` leaves out its left side."""
    shown = step.problem.claim
    if step.right:
        sides = zip(shown.args, (step.left, step.right), strict=True)
        shown = rebuild(shown, [_as_written(theorem, *side) for side in sides])
    else:
        shown = _as_written(theorem, shown, step.text)
    after = shown.args[0] if continued else None
    return typeset(shown, *_confusable(theorem), after=after, paper=paper)


def assumption(theorem: Theorem, given: Assumption, *, paper: bool = True) -> Html:
    shown = _as_written(theorem, given.statement, given.text)
    return typeset(shown, *_confusable(theorem), paper=paper)


def term(theorem: Theorem, shown: Term) -> Html:
    return typeset(shown, *_confusable(theorem))


def names(theorem: Theorem) -> list[Term]:
    """One use of each name."""
    statements = [*theorem.steps[0].problem.assumptions, *(s.problem.claim for s in theorem.steps)]
    return list({t.value: t for t in subterms(*statements) if t.op in ("var", "at")}.values())


@lru_cache(maxsize=1)
def _confusable(theorem: Theorem) -> list[Term]:
    """The names that another could be taken for, as `R_j` for `R[j]` or `α` for `alpha`."""
    used = [*names(theorem), *map(variable, theorem.abbreviations)]
    looks = Counter(typography.typeset(name.value) for name in used)
    return [
        x for x in used if x.args or x.sort == "index" or looks[typography.typeset(x.value)] > 1
    ]


def _as_written(theorem: Theorem, term: Term, text: str) -> Term:
    """`term` with just those abbreviations that its text uses."""
    known = theorem.abbreviations
    used = [name for name in re.findall(r"\w+", text) if name in known and known[name].args]
    return substitute(term, {known[name]: variable(name, known[name].sort) for name in used})
