"""Which declared names a term mentions, and which of its parts are random."""

from exact.terms.binders import OUTCOME
from exact.terms.term import Term, subterms


def names_in(*terms: Term) -> set[str]:
    """The names of the variables and families."""
    return {t.value for t in subterms(*terms) if t.op in ("var", "at") and t is not OUTCOME}


def random_members(*terms: Term) -> list[Term]:
    """The random things that are taken at `OUTCOME`, and so stand in no probability."""
    return [node for node in subterms(*terms) if OUTCOME in node.args]


def names_under_chance(*terms: Term) -> set[str]:
    """The random names whose distribution is spoken of, as in `P`, `E` or `sample`."""
    nodes = subterms(*terms, whole=("measurable", "integrable"))
    return {t.value for t in nodes if t.op == "at" and t.args[-1].loose[-1:] == ("outcome",)}


def has_chance(*terms: Term) -> bool:
    return bool(names_under_chance(*terms))
