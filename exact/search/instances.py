"""A `forall` written out over finitely many indices."""

from collections.abc import Sequence
from itertools import product

from exact.base.errors import LimitError
from exact.kernel.quantifiers import MAX_INSTANCES, body_at, opened
from exact.terms.term import Term


def choices(statement: Term, indices: Sequence[Term]) -> list[tuple[Term, ...]]:
    """Every way to give the bound indices values among `indices`."""
    count = len(opened(statement)[0])
    if len(indices) ** count > MAX_INSTANCES:
        raise LimitError(f"a forall may have {MAX_INSTANCES:,} instances")
    return list(product(indices, repeat=count))


def instances(assumptions: Sequence[Term], indices: Sequence[Term]) -> list[Term]:
    return [body_at(a, choice) for a in assumptions for choice in choices(a, indices)]
